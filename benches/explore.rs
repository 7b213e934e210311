//! The explorer at scale: `clew explore` on worlds of a million distinct states.

mod support;

use std::error::Error;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{is_selected, peak_mib, row};

const MOST_MIB: f64 = 1024.0;

fn main() -> Result<(), Box<dyn Error>> {
    // One is deep and narrow. The other is wide, and has many more moves between its states.
    for (dials, notches) in [(6, 10_u64), (20, 2)] {
        let name = format!("Explore {dials} dials of {notches} notches");
        if is_selected(&name) {
            let Search { report, seconds, mib } = explore(&lock(dials, notches))?;
            let (states, mib) = (notches.pow(dials), mib.unwrap_or(f64::NAN));
            let is_complete = report["complete"] == true && report["states"] == states;
            let figures = format!(
                "{} states, {:.0}/s, {:.0} B each, {mib:.0} MiB",
                report["states"],
                states as f64 / seconds,
                mib * f64::from(1 << 20) / states as f64,
            );
            row(&name, &figures, "all, in 1 GiB", is_complete && mib < MOST_MIB);
        }
    }
    Ok(())
}

/// A lock that opens when every dial is at its last notch. Each setting of the dials is a state.
fn lock(dials: u32, notches: u64) -> Value {
    let names: Vec<_> = (0..dials).map(|dial| format!("dial{dial}")).collect();
    let turn = |name| json!({"option": format!("Turn {name}"), "sequence": [format!("set {name} ({name} + 1) % {notches}")]});
    let is_set: Vec<_> = names.iter().map(|name| format!("{name} == {}", notches - 1)).collect();
    let open = json!({"option": "Open", "if": is_set, "sequence": ["wingame"]});
    let options: Vec<_> = names.iter().map(turn).chain([open]).collect();
    json!({
        "player": {"start_action": "lock"},
        "variables": names.iter().map(|name| (name, 0)).collect::<Value>(),
        "actions": [{"id": "lock", "sequence": [{"block": "player_choice", "options": options}, "goto lock"]}],
    })
}

struct Search {
    report: Value,
    seconds: f64,
    /// The whole process at its peak.
    mib: Option<f64>,
}

fn explore(world: &Value) -> Result<Search, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("world.json"), world.to_string())?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
    command.args(["explore", "--json"]).arg(folder.path()).stdout(Stdio::piped());
    let (start, mut child, mut mib) = (Instant::now(), command.spawn()?, None);
    while child.try_wait()?.is_none() {
        mib = peak_mib(child.id()).or(mib);
        std::thread::sleep(Duration::from_millis(5));
    }
    let seconds = start.elapsed().as_secs_f64();
    Ok(Search { report: serde_json::from_slice(&child.wait_with_output()?.stdout)?, seconds, mib })
}
