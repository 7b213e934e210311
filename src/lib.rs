//! Clew runs and debugs interactive stories written in WDL++ and Lua.
//!
//! A game loads a [`World`], starts a [`Story`] of it, sends it [`Input`] and takes its [`Output`].
//! Without the default `studio` feature, the crate has no terminal dependencies.
//!
//! ```
//! use clew::{Input, Output, Status, Story, World};
//!
//! let json = r#"{
//!   "player": {"start_action": "gate"},
//!   "actions": [{"id": "gate", "sequence": [{"block": "event_input", "options": [
//!     {"option": "Knock", "sequence": ["say 'Nobody comes.'", "losegame"]},
//!     {"wild": "rammed", "sequence": ["emit shake args[0]", "wingame"]}
//!   ]}]}]
//! }"#;
//! let mut story = Story::new(&World::from_files([("gate.json", json)])?);
//! let save = story.save();
//!
//! assert_eq!(story.options()[0].label, "Knock");
//! story.send(Input::choose(0))?;
//! assert!(matches!(&story.take_output()[0], Output::Say(line) if line.text == "Nobody comes."));
//!
//! story.restore(&save)?;
//! story.send(Input::event("rammed").arg(3))?;
//! assert!(matches!(&story.take_output()[0], Output::Emit { name, .. } if name == "shake"));
//! assert_eq!(story.status(), Status::Won);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(feature = "studio"),
    allow(dead_code, unused_imports, reason = "the runtime has hooks that only the debugger uses")
)]

#[warn(missing_docs)]
mod api;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "studio")]
mod cli;
#[cfg(feature = "studio")]
mod debug;
mod engine;
#[cfg(feature = "studio")]
mod explore;
#[cfg(feature = "studio")]
mod export;
mod ffi;
mod files;
#[cfg(feature = "studio")]
mod host;
mod identity;
mod ink;
#[cfg(feature = "studio")]
mod language;
#[cfg(feature = "studio")]
mod lints;
mod load;
mod locale;
#[cfg(feature = "studio")]
mod map;
mod player;
#[cfg(feature = "studio")]
mod playthrough;
mod script;
mod source;
#[cfg(feature = "studio")]
mod studio;
mod world;

pub use api::*;
/// For the binary alone. It is no part of the API.
#[cfg(feature = "studio")]
#[doc(hidden)]
pub use cli::main;

/// The manual's example runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
