//! A loader that has seen earlier versions gives just what a fresh one gives.

use std::sync::Arc;

use proptest::prelude::*;

use crate::engine::testing::{seeded, sources};
use crate::load::{Loaded, Loader, load};

/// The actions of `z.json` use all that `world.json` declares.
const WORLD: &str = r#"{"player": {"start_action": "main"}, "variables": {"gold": 0, "rank": 0},
    "items": [{"id": "lamp"}, {"id": "rope"}], "events": [{"id": "hit", "params": ["who"]}],
    "global_events": [{"id": "ring", "params": ["times"], "action": "bell"}],
    "actions": [{"id": "pay <n>", "sequence": ["say 'Paid.'"]}]}
--- z.json
{"actions": [
    {"id": "main", "sequence": ["call pay 1", "give rope", "generate_rand dice 1 rank", "say dice",
        {"block": "event_input", "options": [{"event": "hit"}, {"event": "ring"}]}]},
    {"id": "bell", "sequence": ["say 1"]},
    {"id": "warned", "sequence": ["say 'open"]},
    {"id": "scripted", "sequence": ["lua 'x.lua' 'f'"]},
    {"action": "wave", "sequence": ["say 2"]}]}
--- x.lua
function f() end"#;

const EDITS: &[(&str, &str)] = &[
    ("Paid.", "Paid in full."),
    ("say 1", "say 3"),
    (r#""gold": 0,"#, ""),
    (r#""variables": {"#, r#""variables": {"dice": 0, "#),
    (r#"{"id": "lamp"},"#, ""),
    (r#"{"id": "rope"}"#, r#"{"id": "ROPE"}"#),
    (r#"["who"]"#, r#"["who", "how"]"#),
    (r#"["times"]"#, r#"["count"]"#),
    ("pay <n>", "pay <n> <m>"),
    (r#"{"id": "pay"#, r#"{"id": "new", "sequence": []}, {"id": "pay"#),
    ("function f()", "function g()"),
    (") end", ") end end"),
    ("\n--- z.json", "\n--- a.lua\n\n--- z.json"),
    (r#"{"player""#, r#"{"player"#),
];

fn outcome(loaded: Loaded) -> String {
    let code = loaded.world.map(|world| format!("{:?} {:?}", world.routines, world.commands));
    format!("{:?} {code:?}", loaded.diagnostics)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn through_any_edits(toggles in prop::collection::vec(0..EDITS.len(), 1..4)) {
        let (mut loader, mut is_made) = (Loader::default(), [false; EDITS.len()]);
        loader.load(&sources(WORLD));
        for &toggle in toggles.iter().chain(&toggles) {
            is_made[toggle] ^= true;
            let made = EDITS.iter().zip(is_made).filter(|(_, is_made)| *is_made);
            let edited = sources(&made.fold(WORLD.into(), |text: String, ((a, b), _)| text.replace(a, b)));
            prop_assert_eq!(outcome(loader.load(&edited)), outcome(load(&edited)));
        }
    }
}

#[test]
fn an_edit_to_one_file_keeps_the_code_of_the_others() {
    let mut loader = Loader::default();
    let [before, after] = [WORLD.into(), WORLD.replace("Paid.", "Thanks.")]
        .map(|text| loader.load(&sources(&text)).world.unwrap());
    let is_kept =
        |name| Arc::ptr_eq(before.find_routine(name).unwrap(), after.find_routine(name).unwrap());
    assert_eq!(["main", "bell", "pay"].map(is_kept), [true, true, false]);
}
