//! A block or a Lua line, described by the code around it so that it can be followed through edits.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::engine::Place;
use crate::script::{self, Line};
use crate::source::{FileId, Span};
use crate::world::{Routine, World};

/// Only the start of a long block or line is compared.
const LONGEST: usize = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bookmark {
    within: Within,
    /// The routine's blocks, or the file's lines.
    texts: Arc<[String]>,
    index: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Within {
    Action(Arc<str>),
    File(String),
}

fn gist(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST)].split_whitespace().collect::<Vec<_>>().join(" ")
}

fn block_texts(routine: &Routine, world: &World) -> Vec<String> {
    routine.stops().map(|(_, instr)| gist(world.sources.text(instr.span))).collect()
}

fn line_texts(file: FileId, world: &World) -> Vec<String> {
    world.sources.file(file).text().lines().map(gist).collect()
}

/// The first line from this one on that Lua can stop at.
pub(super) fn lua_place(world: &World, file: FileId, line: u32) -> Option<Place> {
    let line =
        script::outline(world.sources.file(file)).lines.into_iter().find(|&other| other >= line)?;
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
        match place {
            Place::Line(Line { file, line, .. }) => Some(Self {
                within: Within::File(world.sources.file(file).path().into()),
                texts: line_texts(file, world).into(),
                index: line.saturating_sub(1) as usize,
            }),
            Place::Block(span) => world.routines.iter().find_map(|routine| {
                let index = routine.stops().position(|(_, instr)| instr.span == span)?;
                Some(Self {
                    within: Within::Action(routine.key.clone()),
                    texts: block_texts(routine, world).into(),
                    index,
                })
            }),
        }
    }

    pub fn follow(&self, world: &World) -> Option<Place> {
        match &self.within {
            Within::File(path) => {
                let file = world.sources.find(path)?;
                lua_place(world, file, self.index_in(&line_texts(file, world))? as u32 + 1)
            }
            Within::Action(key) => self.follow_block(key, world).map(Place::Block),
        }
    }

    fn follow_block(&self, key: &str, world: &World) -> Option<Span> {
        let is_renamed = |routine: &&Arc<Routine>| {
            routine.stops().count() == self.texts.len()
                && *block_texts(routine, world) == *self.texts
        };
        let routine = world.find_routine(key).or_else(|| world.routines.iter().find(is_renamed))?;
        let index = self.index_in(&block_texts(routine, world))?;
        routine.stops().nth(index).map(|(_, instr)| instr.span)
    }

    /// Where its text now is, or its likeliest rewrite, or else what came after it.
    fn index_in(&self, now: &[String]) -> Option<usize> {
        let text = self.texts.get(self.index)?;
        let only = |texts: &[String]| {
            let mut alike = (0..texts.len()).filter(|&index| texts[index] == *text);
            alike.next().filter(|_| alike.next().is_none())
        };
        if let Some(index) = only(&self.texts).and(only(now)) {
            return Some(index);
        }
        let edits = capture_diff_slices(Algorithm::Myers, &self.texts, now);
        let (tag, old, new) = edits
            .iter()
            .map(|edit| edit.as_tag_tuple())
            .find(|(_, old, _)| old.contains(&self.index))?;
        let likeness =
            |index: &usize| (strsim::normalized_levenshtein(text, &now[*index]) * 1000.0) as u32;
        Some(match tag {
            DiffTag::Equal => new.start + (self.index - old.start),
            _ => new.clone().take(200).rev().max_by_key(likeness).unwrap_or(new.start),
        })
    }
}
