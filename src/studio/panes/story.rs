//! The transcript. It is laid out backwards from its last visible row, so its length costs nothing.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::NOT_LOADED;
use crate::debug::{Entry, StoryView, Transcript};
use crate::engine::Output;
use crate::host::View;
use crate::studio::theme::Theme;
use crate::studio::widgets::{Motion, Styled, draw_scrollbar};
use crate::world::Translation;

/// A row on screen: a line of the transcript, and one of the rows that it wraps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    line: usize,
    row: usize,
}

#[derive(Default)]
pub struct StoryPane {
    /// The last visible row. With none, the pane follows the end.
    bottom: Option<Place>,
    text_area: Rect,
}

impl StoryPane {
    pub fn follow(&mut self) {
        self.bottom = None;
    }

    pub fn is_scrolled(&self) -> bool {
        self.bottom.is_some()
    }

    pub fn go(&mut self, motion: Motion, view: &View) {
        match motion {
            Motion::First => self.bottom = Some(Place { line: 0, row: 0 }),
            Motion::Last => self.follow(),
            _ => self.scroll(motion.rows(self.text_area.height), view),
        }
    }

    pub fn scroll(&mut self, rows: isize, view: &View) {
        let Some(story) = &view.story else { return };
        let page = Page::new(story, self.text_area);
        let (bottom, distance) = (page.settle(self.bottom), rows.unsigned_abs() + 1);
        let reached = if rows < 0 {
            page.upwards(bottom).take(distance).last()
        } else {
            page.downwards(bottom).take(distance).last()
        };
        self.bottom = reached.map(|(place, _)| place).filter(|&place| place < page.end());
    }

    pub fn draw(&mut self, buffer: &mut Buffer, inside: Rect, theme: &Theme, view: &View) {
        self.text_area = inside.inner(ratatui::layout::Margin::new(1, 0));
        let Some(story) = &view.story else {
            return Styled::new("ui.dim", NOT_LOADED).draw_wrapped(buffer, self.text_area, theme);
        };
        let page = Page::new(story, self.text_area);
        let height = usize::from(self.text_area.height);
        let rows: Vec<_> = page.upwards(page.settle(self.bottom)).take(height).collect();
        for ((place, text), area) in rows.iter().rev().zip(self.text_area.rows()) {
            text.draw(buffer, area, theme);
            if story.transcript.is_changed(place.line) && !text.text().is_empty() {
                let margin = Rect { x: inside.x, width: 1, ..area };
                Styled::new("story.changed", "▌").draw(buffer, margin, theme);
            }
        }
        if let (Some((last, _)), Some((first, _))) = (rows.first(), rows.last()) {
            draw_scrollbar(
                buffer,
                inside,
                theme,
                first.line..last.line + 1,
                story.transcript.len(),
            );
        }
    }
}

struct Page<'a> {
    transcript: &'a Transcript,
    translation: &'a Translation,
    area: Rect,
}

impl<'a> Page<'a> {
    fn new(story: &'a StoryView, area: Rect) -> Self {
        Self { transcript: &story.transcript, translation: &story.world.translation, area }
    }

    fn end(&self) -> Place {
        let line = self.transcript.len().saturating_sub(1);
        self.rows(line).last().map_or(Place { line, row: 0 }, |(place, _)| *place)
    }

    /// The last row to show: no further than the end, and far enough to fill the page.
    fn settle(&self, wanted: Option<Place>) -> Place {
        let Some(wanted) = wanted else { return self.end() };
        let first_page = self.downwards(Place { line: 0, row: 0 }).take(self.area.height.into());
        first_page.last().map_or(wanted, |(least, _)| wanted.max(least)).min(self.end())
    }

    fn upwards(&self, from: Place) -> impl Iterator<Item = (Place, Styled)> {
        let rows = (0..=from.line).rev().flat_map(|line| self.rows(line).into_iter().rev());
        rows.filter(move |(place, _)| *place <= from)
    }

    fn downwards(&self, from: Place) -> impl Iterator<Item = (Place, Styled)> {
        let rows = (from.line..self.transcript.len()).flat_map(|line| self.rows(line));
        rows.filter(move |(place, _)| *place >= from)
    }

    fn rows(&self, line: usize) -> Vec<(Place, Styled)> {
        let Some(entry) = self.transcript.get(line).map(|line| &line.entry) else { return vec![] };
        let (marker, body) = styled(entry, self.translation);
        let is_roomy = self.area.height >= 14;
        let gap =
            (is_roomy && line > 0 && !matches!(entry, Entry::Output(_))).then(Styled::default);
        let indent = Styled::new("ui.text", " ".repeat(marker.width().into()));
        let wrapped = body.wrap(self.area.width.saturating_sub(marker.width()));
        let rows = wrapped.iter().enumerate().map(|(index, text)| {
            let mut row = if index == 0 { marker.clone() } else { indent.clone() };
            row.append(text);
            row
        });
        gap.into_iter()
            .chain(rows)
            .enumerate()
            .map(|(row, text)| (Place { line, row }, text))
            .collect()
    }
}

/// Each kind of line has a marker of its own, so that colour is never the only difference.
fn styled(entry: &Entry, translation: &Translation) -> (Styled, Styled) {
    let marked = |role, marker, text: &str| (Styled::new(role, marker), Styled::new(role, text));
    match entry {
        Entry::Player(text) => marked("story.input", "> ", text),
        Entry::Event(text) => marked("story.event", "! ", text),
        Entry::Debugger(text) => marked("story.debugger", ": ", text),
        Entry::Output(Output::Note(text)) => marked("story.note", "# ", text),
        Entry::Output(emit @ Output::Emit { .. }) => marked("story.emit", "~ ", &emit.to_string()),
        Entry::Output(Output::Say { text, voice, .. }) => {
            let speaker = voice.as_ref().and_then(|voice| voice.speaker.as_ref()?.as_str());
            let speaker =
                speaker.map_or_else(String::new, |it| format!("{}: ", translation.show_str(it)));
            (Styled::default(), Styled::new("story.speaker", speaker).with("story.text", text))
        }
    }
}
