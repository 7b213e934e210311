//! The rooms with their exits, or the actions.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::{Item, Source, Target};
use crate::host::View;
use crate::studio::theme::Theme;
use crate::studio::widgets::{List, Motion, Row, Styled};
use crate::world::EntityKind;

#[derive(Default)]
pub struct MapPane {
    shows_flow: bool,
    list: List,
    items: Vec<Item>,
}

impl MapPane {
    pub fn follow(&mut self, view: &View) {
        let Some(story) = &view.story else { return };
        let item = |text: Styled, span| Item {
            target: Target::Source,
            source: Some(Source::Span(span)),
            ..Row::new(Styled::default(), text).into()
        };
        self.items = if self.shows_flow {
            story
                .world
                .routines
                .iter()
                .map(|it| item(Styled::new("ui.text", &it.name), it.span))
                .collect()
        } else {
            let rooms = story.world.entities_of(EntityKind::Room).iter();
            rooms.map(|room| item(Styled::new("ui.text", room.this.id), room.span)).collect()
        };
    }

    pub fn switch(&mut self, view: &View) {
        self.shows_flow ^= true;
        self.follow(view);
    }

    pub fn selected(&self) -> Option<Item> {
        self.items.get(self.list.selected()).cloned()
    }

    pub fn go(&mut self, motion: Motion) {
        self.list.go(motion, self.items.len());
    }

    pub fn scroll(&mut self, rows: isize) {
        self.list.scroll(rows);
    }

    /// True if the click was on what was already selected.
    pub fn click(&mut self, at: Position) -> bool {
        let Some(row) = self.list.row_at(at) else { return false };
        let is_second = row == self.list.selected();
        self.list.select(row);
        is_second
    }

    pub fn caption(&self) -> Styled {
        Styled::new("ui.dim", if self.shows_flow { " actions " } else { " rooms " })
    }

    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        inside: Rect,
        theme: &Theme,
        _: &View,
        has_focus: bool,
    ) {
        let items = &self.items;
        self.list.draw(
            buffer,
            inside,
            theme,
            has_focus.then_some("ui.selected"),
            items.len(),
            |at| items[at].row.clone(),
        );
    }
}
