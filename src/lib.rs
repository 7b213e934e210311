//! Clew runs and debugs interactive stories written in WDL++ and Lua.

pub mod script;
pub mod source;
#[cfg(feature = "studio")]
pub mod studio;
pub mod world;
