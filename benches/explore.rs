//! The explorer at scale: `clew explore` on stories of many states, and on waits of many options.

mod support;

use std::error::Error;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{growth, is_selected, peak_mib, row, time};

const MOST_MIB: f64 = 1024.0;

fn main() -> Result<(), Box<dyn Error>> {
    // One is deep and narrow. The other is wide, and has many more moves between its states.
    for (dials, notches) in [(18, 10_u32), (60, 2)] {
        let name = format!("Explore {dials} dials of {notches} notches");
        if is_selected(&name) {
            let Search { report, seconds, mib } = explore(&lock(dials, notches), false)?;
            let (states, mib) = (f64::from(notches).powi(dials), mib.unwrap_or(f64::NAN));
            let found = report["states"].as_f64().unwrap_or(0.0);
            let is_complete = report["complete"] == true && (found / states - 1.0).abs() < 1e-9;
            let figures = format!("{found:.1e} states, {seconds:.2} s, {mib:.0} MiB");
            row(&name, &figures, "all, in 1 GiB", is_complete && mib < MOST_MIB);
        }
    }
    for (method, forces_sets) in [("listed", false), ("as sets", true)] {
        let name = format!("Explore 8 times the options, {method}");
        if is_selected(&name) {
            let (few, many) =
                (explore(&hub(1_000), forces_sets)?, explore(&hub(8_000), forces_sets)?);
            assert!(few.report["complete"] == true && many.report["complete"] == true);
            growth(&name, [few.seconds, many.seconds], time, 12.0);
        }
    }
    Ok(())
}

/// A lock that opens when every dial is at its last notch. Each setting of the dials is a state.
fn lock(dials: i32, notches: u32) -> Value {
    let names: Vec<_> = (0..dials).map(|dial| format!("dial{dial}")).collect();
    let turn = |name| json!({"option": format!("Turn {name}"), "sequence": [format!("set {name} ({name} + 1) % {notches}")]});
    let is_set: Vec<_> = names.iter().map(|name| format!("{name} == {}", notches - 1)).collect();
    let open = json!({"option": "Open", "if": is_set, "sequence": ["wingame"]});
    story(
        names.iter().map(|name| (name, 0)).collect(),
        names.iter().map(turn).chain([open]).collect(),
    )
}

/// One wait in 50 states, each of whose options leads to one of them.
fn hub(options: usize) -> Value {
    let step =
        |n| json!({"option": format!("Step {n}"), "sequence": [format!("set at (at + {n}) % 50")]});
    let leave = json!({"option": "Leave", "if": "at == 49", "sequence": ["wingame"]});
    story(json!({"at": 0}), (0..options).map(step).chain([leave]).collect())
}

/// A story that offers these options for ever.
fn story(variables: Value, options: Vec<Value>) -> Value {
    json!({
        "player": {"start_action": "main"},
        "variables": variables,
        "actions": [{"id": "main", "sequence": [{"block": "player_choice", "options": options}, "goto main"]}],
    })
}

struct Search {
    report: Value,
    seconds: f64,
    /// The whole process at its peak.
    mib: Option<f64>,
}

fn explore(world: &Value, forces_sets: bool) -> Result<Search, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("world.json"), world.to_string())?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
    command.args(["explore", "--json"]).arg(folder.path()).stdout(Stdio::piped());
    command.envs(forces_sets.then_some(("CLEW_FORCE_SETS", "1")));
    let (start, mut child, mut mib) = (Instant::now(), command.spawn()?, None);
    while child.try_wait()?.is_none() {
        mib = peak_mib(child.id()).or(mib);
        std::thread::sleep(Duration::from_millis(5));
    }
    let seconds = start.elapsed().as_secs_f64();
    Ok(Search { report: serde_json::from_slice(&child.wait_with_output()?.stdout)?, seconds, mib })
}
