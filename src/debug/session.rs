//! A story at one moment of its timeline. Every front end drives one of these.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::checkpoints::Checkpoints;
use super::ear::{Delivered, Ear};
use super::points::Points;
use super::reload::Goal;
use super::stepping::Pace;
use super::timeline::{Snapshot, Timeline};
use super::{
    AnswerLine, Entry, FrameView, LuaCallView, Moment, StateTree, StoryView, TimelineView,
    Transcript,
};
use crate::engine::{
    Assignments, Input, Machine, Recorded, Refusal, Settings, Status, Store, Unobserved,
};
use crate::world::{Callee, Value, World};

pub struct Session {
    pub(super) machine: Machine,
    /// The seed of a story that starts afresh. A snapshot has its own.
    pub(super) seed: u64,
    pub(super) timeline: Timeline,
    /// The number of the latest change that has been made.
    pub(super) cursor: usize,
    /// After stepping backwards: the last change that stepping forwards makes again.
    pub(super) horizon: usize,
    /// Where a replay that stopped early was going, and why it stopped.
    pub(super) stalled: Option<(Goal, String)>,
    pub(super) checkpoints: Checkpoints,
    pub(super) transcript: Transcript,
    pub(super) points: Points,
    pub(super) frame: usize,
    /// The next input stops at its first block.
    pub(super) is_armed: bool,
    /// The store before the last move.
    pub(super) before: Store,
    pub(super) remarks: Vec<AnswerLine>,
    pub(super) interrupt: Arc<AtomicBool>,
    pub(super) ear: Ear,
    serial: u64,
}

/// What the debugger has to say, apart from the story's output.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub lines: Vec<AnswerLine>,
    pub value: Option<Value>,
    pub frames: Option<Vec<FrameView>>,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            lines: vec![AnswerLine { text: text.into(), ..AnswerLine::default() }],
            ..Self::default()
        }
    }
}

impl Session {
    /// Starts the story and runs it to its first wait. Setting `interrupt` pauses any long run.
    pub fn new(world: Arc<World>, settings: Settings, interrupt: Arc<AtomicBool>) -> Self {
        let mut session = Self::unstarted(world, settings, interrupt);
        session.run(Pace::Run);
        session
    }

    pub(super) fn unstarted(
        world: Arc<World>,
        settings: Settings,
        interrupt: Arc<AtomicBool>,
    ) -> Self {
        Self {
            machine: Machine::new(world, settings),
            seed: settings.seed,
            timeline: Timeline::default(),
            cursor: 0,
            horizon: 0,
            stalled: None,
            checkpoints: Checkpoints::default(),
            transcript: Transcript::default(),
            points: Points::default(),
            frame: 0,
            is_armed: false,
            before: Store::default(),
            remarks: Vec::new(),
            interrupt,
            ear: Ear::default(),
            serial: 1,
        }
    }

    /// A copy that can go about the timeline without disturbing this one. It is at the root.
    pub(super) fn scout(&self) -> Self {
        let settings = Settings { seed: self.seed, ..self.machine.settings() };
        let mut scout =
            Self::unstarted(self.machine.world().clone(), settings, self.interrupt.clone());
        scout.timeline = self.timeline.clone();
        scout.go_to_root();
        scout
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Changes whenever the story moves, so that a game can tell when its options are stale.
    pub fn wait_serial(&self) -> u64 {
        self.serial
    }

    pub fn moment(&self) -> Moment {
        let step = (self.machine.status() == Status::Paused).then(|| self.machine.step());
        Moment { input: self.cursor, step }
    }

    /// The author is in the middle of stepping: paused, or gone back over changes that will be made again.
    pub fn is_held(&self) -> bool {
        self.machine.status() == Status::Paused || self.cursor < self.horizon
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// The recorded change that replay could not make.
    pub fn diverged(&self) -> Option<&Recorded> {
        self.stalled.as_ref().and(self.timeline.change(self.cursor + 1))
    }

    pub fn take_output(&mut self) -> std::vec::Drain<'_, Delivered> {
        self.ear.pending.drain(..)
    }

    pub fn take_answer(&mut self) -> Answer {
        Answer { lines: std::mem::take(&mut self.remarks), ..Answer::default() }
    }

    /// Gives the story an input, after a game's values for its variables.
    pub fn play(&mut self, input: &Input, set: Assignments) -> Result<(), Refusal> {
        let recorded = self.interpret(input, set)?;
        self.play_recorded(recorded)
    }

    pub fn interpret(&mut self, input: &Input, set: Assignments) -> Result<Recorded, Refusal> {
        self.machine.interpret(input, set)
    }

    pub fn play_recorded(&mut self, recorded: Recorded) -> Result<(), Refusal> {
        self.commit(recorded, if self.is_armed { Pace::Into } else { Pace::Run })?;
        self.is_armed = false;
        Ok(())
    }

    /// Makes a new change, records it, and runs on.
    pub(super) fn commit(&mut self, recorded: Recorded, pace: Pace) -> Result<(), Refusal> {
        let (before, heard_ahead) = (self.machine.store().clone(), self.heard_ahead());
        self.enact(&recorded, &mut Unobserved)?;
        self.before = before;
        self.timeline.record(self.cursor - 1, recorded);
        self.timeline.drop_oldest_branches();
        self.transcript.stop_comparing_at(self.cursor);
        (self.horizon, self.stalled, self.frame) = (0, None, 0);
        self.ear.begin(self.cursor, heard_ahead);
        self.serial += 1;
        self.run(pace);
        if self.timeline.is_overgrown() {
            self.fold_history();
        }
        Ok(())
    }

    /// Called before any move that is not a new change.
    pub(super) fn set_out(&mut self) {
        self.before = self.machine.store().clone();
        self.frame = 0;
        self.serial += 1;
    }

    fn fold_history(&mut self) {
        let halfway = self.timeline.first.midpoint(self.cursor + 1);
        let Some(first) =
            (halfway..self.cursor).find(|&input| self.timeline.end_of(input).step.is_none())
        else {
            return;
        };
        let mut scout = self.scout();
        scout.seek(Moment { input: first, step: None });
        self.timeline.fold(
            first,
            Snapshot { label: "(older inputs are folded away)".into(), save: scout.machine.save() },
        );
        self.checkpoints.drop_before(first + 1);
    }

    pub(super) fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(AnswerLine { text: text.into(), ..AnswerLine::default() });
    }

    /// Moves the machine's output to the transcript, and to the front end unless this is a silent replay.
    pub(super) fn collect(&mut self, audience: Audience) {
        for output in self.machine.take_output() {
            let is_repeat = self.ear.hear(self.cursor, &output);
            if audience == Audience::Everyone {
                self.ear.pending.push(Delivered { output: output.clone(), is_repeat });
            }
            self.transcript.push(self.cursor, Entry::Output(output));
        }
    }

    pub fn view(&mut self) -> StoryView {
        let (frames, points) = (self.machine.stack(), self.point_views());
        let (machine, timeline) = (&self.machine, &self.timeline);
        let world = machine.world().clone();
        StoryView {
            seed: machine.settings().seed,
            status: machine.status(),
            at: machine.at(),
            fault: machine.fault().map(|fault| fault.message.clone()),
            is_stepping: self.is_armed,
            transcript: self.transcript.clone(),
            options: machine.candidates().into_iter().map(|candidate| candidate.listing).collect(),
            question: machine.question().cloned(),
            frames,
            selected_frame: self.frame,
            last_lua_call: machine.last_lua_call().map(|call| LuaCallView {
                name: callee_name(&call.callee, &world),
                span: call.span,
                args: call.args.clone(),
                result: call.result.clone(),
            }),
            state: StateTree::new(world.clone(), machine.store().clone(), self.before.clone()),
            points,
            timeline: TimelineView {
                first: timeline.first,
                line: timeline.line.clone(),
                cursor: self.cursor,
                branches: timeline.branches.clone(),
                diverged: self.stalled.as_ref().map(|(_, reason)| reason.clone()),
            },
            world,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Everyone,
    Transcript,
}

fn callee_name(callee: &Callee, world: &World) -> String {
    match callee {
        Callee::File(file) => world.sources.file(*file).path().into(),
        Callee::Function(file, name) => format!("{} {name}", world.sources.file(*file).path()),
        Callee::Snippet(_) => "do lua".into(),
    }
}
