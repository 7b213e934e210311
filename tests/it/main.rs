//! Tests of the binary, one module a topic.

#![allow(clippy::unwrap_used)]

mod command;
mod diagnostics;
#[cfg(target_os = "linux")]
mod engines;
#[cfg(unix)]
mod game;
mod headless;
mod layers;
#[cfg(unix)]
mod picture;
mod play;
mod protocol;
#[cfg(unix)]
mod pty;
mod samples;
#[cfg(unix)]
mod studio;
mod testing;
#[cfg(unix)]
mod tutorial;
