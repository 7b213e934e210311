//! The values that a state keeps out of every script's reach.

use mlua::ffi;

use super::Vm;

/// The places in Lua's registry.
#[derive(Clone, Copy)]
pub enum Registry {
    /// A copy of each of the library's tables as it was made, by name.
    Library = 16,
    /// Each file's compiled function, by its id.
    Chunks,
    /// Each entity's userdata, by its index.
    Entities,
    /// What each required file returned, by its id.
    Modules,
    /// How far `next` has got in each table, which it holds weakly.
    Cursors,
}

impl Vm {
    pub fn push_registry(self, place: Registry) {
        self.raw_get_at(ffi::LUA_REGISTRYINDEX, place as i64);
    }

    pub fn pop_into_registry(self, place: Registry) {
        self.raw_set_at(ffi::LUA_REGISTRYINDEX, place as i64);
    }

    /// Pops the table of tables in which Lua looks for a function's name, for its error messages.
    pub fn pop_into_loaded(self) {
        self.raw_set_field(ffi::LUA_REGISTRYINDEX, "_LOADED");
    }
}
