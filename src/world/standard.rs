//! What the standard library adds to a world.

#[derive(Debug, Default, Hash)]
pub struct Library {}

impl Library {
    /// The thing whose rule this routine is.
    pub fn owner(&self, _: super::RoutineId) -> Option<super::EntityRef> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StandardFunction {}

impl StandardFunction {
    pub fn name(self) -> &'static str {
        match self {}
    }
}
