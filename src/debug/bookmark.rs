//! A block or a Lua line, kept with an outline of the code around it so that it can be followed through edits.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Place;
use crate::identity::{Mapping, Outline};
use crate::script::{self, Line};
use crate::source::FileId;
use crate::world::{Routine, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bookmark {
    within: Within,
    #[serde(flatten)]
    around: Around,
    index: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Within {
    Action(Arc<str>),
    File(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Around {
    Outline(Arc<Outline>),
    /// From a stored state of version 1: the text of each stop or line.
    Texts(Arc<[String]>),
}

/// The first line from this one on that Lua can stop at.
pub(super) fn lua_place(world: &World, file: FileId, line: u32) -> Option<Place> {
    let line =
        *script::summary(world.sources.file(file)).lines.iter().find(|&&other| other >= line)?;
    Some(Place::Line(Line { file, line, is_setup: false }))
}

/// Whether two places are one, however each was reached.
pub(super) fn is_same(a: Place, b: Place) -> bool {
    match (a, b) {
        (Place::Line(a), Place::Line(b)) => (a.file, a.line) == (b.file, b.line),
        _ => a == b,
    }
}

impl Bookmark {
    pub fn new(world: &World, place: Place) -> Option<Self> {
        let (within, mut outline, index) = match place {
            Place::Line(Line { file, line, .. }) => {
                let file = world.sources.file(file);
                let index = line.saturating_sub(1) as usize;
                (Within::File(file.path().into()), Outline::of_lines(file.text().lines()), index)
            }
            Place::Block(span) => world.routines.iter().find_map(|routine| {
                let (pc, _) = routine.stops().find(|(_, instr)| instr.span == span)?;
                let outline = Outline::of_routine(routine, &world.sources);
                Some((Within::Action(routine.key.clone()), outline, pc as usize))
            })?,
        };
        outline.keep_only(|at| at.item == index);
        Some(Self { within, around: Around::Outline(outline.into()), index })
    }

    /// Where its code now is, or else what came after it, and whether that is certain.
    pub fn follow(&self, world: &World) -> Option<(Place, bool)> {
        let old = match &self.around {
            Around::Outline(outline) => outline.clone(),
            Around::Texts(texts) => Outline::of_lines(texts.iter().map(String::as_str)).into(),
        };
        match &self.within {
            Within::File(path) => {
                let file = world.sources.find(path)?;
                let lines = world.sources.file(file).text().lines();
                let (index, is_certain) = self.index_in(&old, Outline::of_lines(lines));
                Some((lua_place(world, file, index as u32 + 1)?, is_certain))
            }
            Within::Action(key) => self.follow_block(&old, old.find_routine(key, world)?.0, world),
        }
    }

    fn follow_block(
        &self,
        old: &Outline,
        routine: &Routine,
        world: &World,
    ) -> Option<(Place, bool)> {
        let (stop, is_certain) = match self.around {
            Around::Outline(_) => {
                let (pc, is_certain) =
                    self.index_in(old, Outline::of_routine(routine, &world.sources));
                (routine.stops().find(|&(at, _)| at as usize >= pc), is_certain)
            }
            Around::Texts(_) => {
                let texts = routine.stops().map(|(_, instr)| world.sources.text(instr.span));
                let (index, is_certain) = self.index_in(old, Outline::of_lines(texts));
                (routine.stops().nth(index), is_certain)
            }
        };
        Some((Place::Block(stop?.1.span), is_certain))
    }

    fn index_in(&self, old: &Outline, new: Outline) -> (usize, bool) {
        let mapping = Mapping::new(old, new);
        match mapping.find(self.index.into()) {
            Some(found) => (found.at.item, found.is_certain),
            None => (mapping.after_gap(self.index), false),
        }
    }
}
