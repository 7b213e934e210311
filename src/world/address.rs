//! Where code is: which routine, and where in it.

use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoutineId(pub u32);

/// One write of a type that nothing else has, so that a hasher of code can number routines anew.
impl Hash for RoutineId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i128(self.0.into());
    }
}

impl RoutineId {
    /// Code typed into the debugger, which is no part of the world.
    pub const TYPED: Self = Self(u32::MAX);
    /// One that an edit has removed.
    pub const REMOVED: Self = Self(u32::MAX - 1);
}

/// A position in a routine's code.
pub type Pc = u32;

/// One operation of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub routine: RoutineId,
    pub pc: Pc,
}
