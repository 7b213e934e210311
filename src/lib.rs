//! Clew runs and debugs interactive stories written in WDL++ and Lua.

#[cfg(feature = "studio")]
pub mod analysis;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "studio")]
pub mod cli;
#[cfg(feature = "studio")]
pub mod debug;
pub mod engine;
pub mod files;
#[cfg(feature = "studio")]
pub mod host;
pub mod load;
pub mod script;
pub mod source;
#[cfg(feature = "studio")]
pub mod studio;
pub mod world;
