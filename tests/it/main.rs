//! Tests of the binary, one module a topic.

#![allow(clippy::unwrap_used)]

mod command;
mod diagnostics;
#[cfg(unix)]
mod game;
mod headless;
mod layers;
#[cfg(unix)]
mod picture;
mod protocol;
#[cfg(unix)]
mod pty;
mod samples;
#[cfg(unix)]
mod studio;
mod testing;
#[cfg(unix)]
mod tutorial;
