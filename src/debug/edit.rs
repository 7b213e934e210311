//! What an edit has changed, as far as replay needs to know.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::source::{Atom, FileKind};
use crate::world::{ATTR, Entity, EntityId, Expr, Routine, RoutineId, Value, World};

/// A change to some routines, descriptions and scripts, and to nothing else: every id means what it
/// did, so a checkpoint of the old world holds in the new one.
#[derive(Debug)]
pub(super) struct Edit {
    /// In order.
    pub routines: Vec<RoutineId>,
    /// The entities whose descriptions differ, in order.
    pub described: Vec<EntityId>,
    pub changes_lua: bool,
}

impl Edit {
    /// `None` if the worlds differ in more than that.
    pub fn between(old: &World, new: &World) -> Option<Self> {
        let files = || old.sources.iter().zip(new.sources.iter()).map(|((_, a), (_, b))| (a, b));
        let is_comparable = old.routines.len() == new.routines.len()
            && old.sources.iter().count() == new.sources.iter().count()
            && files().all(|(a, b)| a.path() == b.path())
            && old.flows() == new.flows()
            && Unplaced::of(|it| old.hash_declarations(it))
                == Unplaced::of(|it| new.hash_declarations(it));
        if !is_comparable {
            return None;
        }
        let mut routines = Vec::new();
        for (a, b) in old.routines.iter().zip(&new.routines).filter(|(a, b)| !Arc::ptr_eq(a, b)) {
            if signature(a) != signature(b) {
                return None;
            }
            if !has_same_code(a, b) {
                routines.push(b.id);
            }
        }
        let changes_lua = files().any(|(a, b)| a.kind() == FileKind::Lua && a != b);
        let entities = old.entities.iter().zip(&new.entities);
        let described = entities.filter(|(a, b)| !descriptions(a).eq(descriptions(b)));
        Some(Self {
            routines,
            described: described.map(|(_, it)| it.this.index).collect(),
            changes_lua,
        })
    }
}

pub(super) fn is_description(attribute: Atom) -> bool {
    attribute == ATTR.short_desc || attribute == ATTR.long_desc
}

fn descriptions(entity: &Entity) -> impl Iterator<Item = (&Value, Option<&Expr>)> {
    entity.attributes.iter().filter(|(name, _)| is_description(*name)).map(|(name, text)| {
        let template = entity.templates.iter().find(|(other, ..)| other == name);
        (text, template.map(|(_, template, _)| template))
    })
}

/// What can be known of a routine without running it.
fn signature(routine: &Routine) -> impl PartialEq {
    (&routine.name, &routine.key, routine.required, &routine.locals[..routine.params])
}

fn has_same_code(a: &Routine, b: &Routine) -> bool {
    let code = |routine: &Routine| Unplaced::of(|it| (&routine.locals, &routine.code).hash(it));
    a.stamp != 0 && a.stamp == b.stamp || code(a) == code(b)
}

/// The bytes of compiled data without its spans, so that code which has only moved is unchanged.
#[derive(PartialEq)]
struct Unplaced(Vec<u8>);

impl Unplaced {
    fn of(write: impl FnOnce(&mut Self)) -> Self {
        let mut bytes = Self(Vec::with_capacity(1 << 10));
        write(&mut bytes);
        bytes
    }
}

impl Hasher for Unplaced {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// A span hashes as a `u128`, and nothing else in a world does.
    fn write_u128(&mut self, _: u128) {}

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}
