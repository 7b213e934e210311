//! Where code is: which routine, and where in it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoutineId(pub u32);

impl RoutineId {
    /// Code typed into the debugger, which is no part of the world.
    pub const TYPED: Self = Self(u32::MAX);
}

/// A position in a routine's code.
pub type Pc = u32;

/// One operation of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub routine: RoutineId,
    pub pc: Pc,
}
