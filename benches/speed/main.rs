//! Loading, playing, reloading and going back: beside bladeink, and at ten times the size.

#![allow(clippy::unwrap_used)]

mod flows;
#[cfg(unix)]
mod game;
mod ink;
mod lua;
#[cfg(unix)]
#[allow(dead_code)]
#[path = "../../tests/it/pty.rs"]
mod pty;
#[cfg(unix)]
mod save;
mod scale;
#[path = "../support/mod.rs"]
mod support;

use clew::bench::Driver;
use support::story::Story;

const SCENES: usize = 2_000;
const INPUTS: usize = 10_000;

fn main() {
    let measures: &[(&str, fn())] = &[
        ("open", ink::open),
        ("play", ink::play),
        ("edit", ink::edit),
        ("lua", lua::call),
        ("flows", flows::event),
        ("back", scale::back),
        ("load", scale::load),
        ("rooms", scale::rooms),
        #[cfg(unix)]
        ("save", save::to_frame),
        #[cfg(unix)]
        ("game", game::events),
    ];
    measures.iter().filter(|(name, _)| support::is_selected(name)).for_each(|(_, run)| run());
}

fn on_disk(story: Story) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    story.write(folder.path());
    folder
}

fn play(driver: &mut Driver, picks: &[usize]) -> usize {
    picks.iter().map(|&pick| driver.choose(pick)).sum()
}
