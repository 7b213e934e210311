//! Compares compiled data across an edit, which moves its text and may renumber its routines.

use std::cell::OnceCell;
use std::hash::Hasher;

use rustc_hash::FxHashMap;

use super::{PartMut, Routine, RoutineId, World};

/// The id in a new world of each routine of an old one. By default, none has changed.
#[derive(Debug, Default)]
pub struct Renumbering(Vec<RoutineId>);

impl Renumbering {
    /// Routines are matched by their keys.
    pub fn between(old: &World, new: &World) -> Self {
        let by_key = OnceCell::<FxHashMap<&str, RoutineId>>::new();
        let index = || new.routines.iter().map(|it| (&*it.key, it.id)).collect();
        let find = |old: &Routine| match new.routines.get(old.id.0 as usize) {
            Some(same) if same.key == old.key => old.id,
            _ => *by_key.get_or_init(index).get(&*old.key).unwrap_or(&RoutineId::REMOVED),
        };
        let ids: Vec<_> = old.routines.iter().map(|old| find(old)).collect();
        Self(if by_key.get().is_some() { ids } else { Vec::new() })
    }

    pub fn changes_any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn of(&self, old: RoutineId) -> RoutineId {
        self.0.get(old.0 as usize).copied().unwrap_or(old)
    }

    pub fn renumbered(&self, old: &Routine) -> Routine {
        let mut code = old.code.to_vec();
        for instr in &mut code {
            instr.visit_mut(&mut |part| {
                if let PartMut::Routine(id) = part {
                    *id = self.of(*id);
                }
            });
        }
        Routine { id: self.of(old.id), code: code.into(), ..old.clone() }
    }
}

/// Takes the bytes of compiled data without its spans, so that code which has only moved is unchanged.
pub struct Unplaced<'a> {
    bytes: Vec<u8>,
    renumbering: &'a Renumbering,
}

impl<'a> Unplaced<'a> {
    pub fn of(write: impl FnOnce(&mut Self)) -> Vec<u8> {
        static NONE: Renumbering = Renumbering(Vec::new());
        Self::renumbered(&NONE, write)
    }

    pub fn renumbered(renumbering: &'a Renumbering, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut hasher = Self { bytes: Vec::with_capacity(1 << 10), renumbering };
        write(&mut hasher);
        hasher.bytes
    }
}

impl Hasher for Unplaced<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// A span hashes as a `u128`, and nothing else in a world does.
    fn write_u128(&mut self, _: u128) {}

    /// Likewise a routine's id.
    fn write_i128(&mut self, id: i128) {
        self.write_u32(self.renumbering.of(RoutineId(id as u32)).0);
    }

    fn finish(&self) -> u64 {
        self.bytes.len() as u64
    }
}
