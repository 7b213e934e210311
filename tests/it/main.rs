//! Tests of the binary, one module a topic.

#![allow(clippy::unwrap_used)]

mod diagnostics;
#[cfg(unix)]
mod picture;
#[cfg(unix)]
mod pty;
mod samples;
#[cfg(unix)]
mod studio;
