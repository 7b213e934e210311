//! How running Lua reaches the story, and a record of what a file's top level told it.

use std::cell::{Cell, RefCell};

use super::raw::Lent;
use super::{Flow, Line, Story, StoryError, StoryResult};

/// Something that the story is told, and that leaves the script as it was.
#[derive(Clone, Copy)]
pub enum Report {
    Line(Line),
    Steps(u64),
}

impl Report {
    #[inline]
    pub fn send(self, story: &mut dyn Story) -> StoryResult<Flow> {
        match self {
            Self::Line(line) => story.line(line),
            Self::Steps(steps) => story.spend(steps).map(|()| Flow::Run),
        }
    }
}

#[derive(Default)]
enum Mode {
    #[default]
    Direct,
    /// The story has had only these reports so far.
    Recording(Vec<Report>),
    /// The story has already had this many of the next reports and one more, which it answered so.
    Skipping(usize, StoryResult<Flow>),
}

#[derive(Default)]
pub struct StoryLink {
    story: Lent,
    mode: RefCell<Mode>,
    /// The mode is not `Direct`. Every line asks, so it is kept apart.
    is_diverted: Cell<bool>,
}

impl StoryLink {
    /// Makes the story reachable during `work`.
    pub fn lend<T>(&self, story: &mut dyn Story, work: impl FnOnce() -> T) -> T {
        self.story.lend(story, work)
    }

    /// Asks or changes the story, which spoils any recording.
    pub fn story<T>(&self, ask: impl FnOnce(&mut dyn Story) -> StoryResult<T>) -> StoryResult<T> {
        if self.is_diverted.get() {
            self.take_recording();
        }
        self.reach(ask)
    }

    #[inline]
    pub fn report(&self, report: Report) -> StoryResult<Flow> {
        if self.is_diverted.get()
            && let Some(answer) = self.divert(report)
        {
            return answer;
        }
        self.reach(|story| report.send(story))
    }

    pub fn start_recording(&self) {
        self.set(Mode::Recording(Vec::new()));
    }

    /// Ends any recording or skipping. Gives the reports, if the story had nothing else.
    pub fn take_recording(&self) -> Option<Vec<Report>> {
        if let Mode::Recording(reports) = self.set(Mode::Direct) { Some(reports) } else { None }
    }

    pub fn skip(&self, count: usize, answer: StoryResult<Flow>) {
        self.set(Mode::Skipping(count, answer));
    }

    fn set(&self, mode: Mode) -> Mode {
        self.is_diverted.set(!matches!(mode, Mode::Direct));
        self.mode.replace(mode)
    }

    fn divert(&self, report: Report) -> Option<StoryResult<Flow>> {
        const MAX_RECORDED: usize = 100_000;
        match &mut *self.mode.borrow_mut() {
            Mode::Recording(reports) if reports.len() < MAX_RECORDED => {
                reports.push(report);
                return None;
            }
            Mode::Skipping(count @ 1.., _) => {
                *count -= 1;
                return Some(Ok(Flow::Run));
            }
            _ => {}
        }
        if let Mode::Skipping(_, answer) = self.set(Mode::Direct) { Some(answer) } else { None }
    }

    #[inline]
    fn reach<T>(&self, ask: impl FnOnce(&mut dyn Story) -> StoryResult<T>) -> StoryResult<T> {
        let gone = || Err(StoryError::Runaway("the story has left this Lua call".into()));
        self.story.with(ask).unwrap_or_else(gone)
    }
}
