//! What a debugger may ask of all of a machine's Lua.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::engine::Machine;

impl Machine {
    /// While there is a flag and it is set, running Lua fails, and no script can catch that.
    pub fn interrupt_typed_lua_on(&self, flag: Option<Arc<AtomicBool>>) {
        self.env.runtime.set_interrupt(flag);
    }

    /// How many Lua calls have started, in blocks and in expressions.
    pub fn lua_calls(&self) -> u64 {
        self.env.runtime.calls()
    }
}
