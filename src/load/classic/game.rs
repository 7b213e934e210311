//! The `GAME` section.

use crate::load::json::Json;
use crate::load::keys::{ending, game};
use crate::load::link::Linker;
use crate::source::Severity;
use crate::world::{Dialect, Ending, EntityKind, Op};

impl Linker<'_> {
    /// Tells whether a start is given.
    pub fn define_game(&mut self, games: &[Json<'_>]) -> bool {
        self.report.dialect = Dialect::Classic;
        let mut has_start = false;
        for &body in games {
            self.report.check_keys(body, game::KEYS);
            if let Some(start) = body.get(game::START) {
                has_start = self.report.id(start).is_some();
                self.set_start_room(start);
            }
            body.get(game::INTRO).into_iter().for_each(|intro| self.set_intro(intro));
        }
        self.report.dialect = Dialect::Modern;
        has_start
    }

    /// The end room's own action on entry must be known by now, since it runs before the win.
    pub fn define_end(&mut self, games: &[Json<'_>]) {
        self.report.dialect = Dialect::Classic;
        for end in games.iter().filter_map(|body| body.get(game::END)) {
            self.set_end_room(end);
        }
        self.report.dialect = Dialect::Modern;
    }

    fn set_end_room(&mut self, end: Json<'_>) -> Option<()> {
        self.report.check_keys(end, ending::KEYS);
        let id = self.report.required_id(end, "`end`", ending::ROOM)?;
        let room = self.report.entity(&self.world, &[EntityKind::Room], id, Severity::Warning)?;
        let on_entry = self.world.entity(room.index).on_entry;
        let win = self.routine("GAME.end", end.span(), |compiler| {
            if let Some(routine) = on_entry {
                compiler
                    .builder
                    .emit(Op::Call { routine, args: Box::default(), into: None }, id.span());
            }
            compiler.builder.stop(Op::End(Ending::Won), id.span());
        });
        self.entity_mut(room.index).on_entry = Some(win);
        Some(())
    }
}
