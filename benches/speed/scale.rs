//! How costs grow with the world and its history.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use clew::bench::Driver;
use serde_json::json;

use crate::support::story::Story;
use crate::support::{growth, medians, peak_mib, row, seconds, time};
use crate::{INPUTS, SCENES, on_disk, play};

/// Enough to cross several checkpoints, so that no lucky distance from one decides the figure.
const STEPS_BACK: usize = 500;

pub fn back() {
    let mut desks = [1, 10].map(|times| {
        let mut driver = Driver::open(on_disk(Story::new(SCENES * times)).path());
        play(&mut driver, &Story::picks(INPUTS * times));
        driver
    });
    let step_back = |driver: &mut Driver| {
        seconds(|| (0..STEPS_BACK).for_each(|_| driver.line(":back"))) / STEPS_BACK as f64
    };
    let times = medians(9, || desks.each_mut().map(step_back));
    growth("One `back`, at 10x the world and history", times, time, 1.5);
}

pub fn load() {
    let folders = [1, 10].map(|times| on_disk(Story::new(SCENES * times)));
    let paths = folders.each_ref().map(|folder| folder.path());
    let times = medians(9, || paths.map(|path| seconds(|| Driver::open(path))));
    growth("Load time, at 10x the world", times, time, 12.0);
    if let [Some(small), Some(large)] = paths.map(peak_when_served) {
        growth("Peak memory, at 10x the world", [small, large], mib, 12.0);
    }
}

pub fn rooms() {
    const SIDE: usize = 100;
    let room = |at: usize| {
        let ways = [
            ("east", 1),
            ("south", SIDE),
            ("west", SIDE * SIDE - 1),
            ("north", SIDE * SIDE - SIDE),
        ];
        let exit = |(way, by)| json!({"direction": way, "to": format!("cell {}", (at + by) % (SIDE * SIDE))});
        json!({
            "id": format!("cell {at}"), "items": [format!("stone {at}")], "connections": ways.map(exit),
            "short_desc": format!("Cell {at} of the maze."),
            "long_desc": format!("Cell {at} has four doors, and looks very much like the last one."),
        })
    };
    let item = |at| json!({"id": format!("stone {at}"), "short_desc": "A smooth stone.", "portable": true});
    let world = json!({
        "player": {"start_room": "cell 0"},
        "rooms": (0..SIDE * SIDE).map(room).collect::<Vec<_>>(),
        "items": (0..SIDE * SIDE).map(item).collect::<Vec<_>>(),
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("maze.json"), world.to_string()).unwrap();
    if let Some(peak) = peak_when_served(folder.path()) {
        row("Peak memory, 10,000 rooms and items", &mib(peak), "under 45 MiB", peak < 45.0);
    }
}

/// The peak memory of the real binary, once it has reached the world's first wait.
fn peak_when_served(world: &Path) -> Option<f64> {
    let mut clew = Command::new(env!("CARGO_BIN_EXE_clew"));
    clew.arg("serve").arg(world).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut clew = clew.spawn().unwrap();
    let greeting = BufReader::new(clew.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(greeting.contains("waiting"), "{greeting}");
    let peak = peak_mib(clew.id());
    clew.wait().unwrap();
    peak
}

fn mib(mib: f64) -> String {
    format!("{mib:.1} MiB")
}
