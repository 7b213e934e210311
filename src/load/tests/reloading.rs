//! A loader that has seen earlier versions gives just what a fresh one gives.

use std::sync::Arc;

use proptest::prelude::*;

use crate::engine::testing::{seeded, sources};
use crate::load::{Loaded, Loader, load};
use crate::world::{Routine, World};

/// The entries of `z.json` use all that `world.json` declares.
const WORLD: &str = r#"{"player": {"start_action": "main"}, "variables": {"gold": 0, "rank": 0},
    "items": [{"id": "lamp"}, {"id": "rope"}, {"id": "it's"}], "events": [{"id": "hit", "params": ["who"]}],
    "global_events": [{"id": "ring", "params": ["times"], "action": "bell"}],
    "actions": [{"id": "pay <n>", "sequence": ["say '\"Paid.\"'"]}, // A comment.
        {"id": "rest", "sequence": ["if rank > 0", "say 'Z\u00e9 {lamp.oil}'", "endif", "start pay 2"]}]}
--- z.json
{"actions": [
    {"id": "main", "sequence": ["call pay 1", "give rope", "generate_rand dice 1 rank", "say dice",
        {"block": "event_input", "options": [{"event": "hit", "if": "rank > 1"}, {"event": "ring"}]}]},
    {"id": "bell", "sequence": ["say 1", "give 'it''s'", "goto rest"]},
    {"id": "warned", "sequence": ["say 'open"]},
    {"id": "scripted", "sequence": ["lua 'x.lua' 'f' rank word"]},
    {"id": "asked", "sequence": ["say lua('x.lua', 'f')"]},
    {"action": "wave", "if": "rank", "sequence": ["say target"]}],
"rooms": [{"id": "hall", "action_on_entry": ["move rope cook"], "actions": [{"call": "sit", "action": "rest"}]}],
"npcs": [{"id": "cook", "actions": [{"action": "take", "text_success": "No."}], "dialogue": {
    "nodes": [{"id": "a", "npc_dialogue": "{rank}", "actions": [{"action": "TAKE_ITEM", "action_id": "rope"}]}]}}],
"globalconditions": [{"id": "rich", "conditions": ["rank > 3"], "actions": ["rest"]}]}
--- x.lua
function f() end"#;

const EDITS: &[(&str, &str)] = &[
    ("Paid.", "Paid in full."),
    ("say 1", "say 3"),
    ("say target", "say self"),
    (r#""gold": 0,"#, ""),
    (r#""variables": {"#, r#""variables": {"dice": 0, "#),
    (r#""variables": {"#, r#""variables": {"who": 0, "#),
    (r#""variables": {"#, r#""variables": {"word": 0, "#),
    (r#""items": ["#, r#""items": [{"id": "new"}, "#),
    (r#""items": ["#, r#""items": [{"id": "cook"}, "#),
    (r#"{"id": "lamp"},"#, ""),
    (r#"{"id": "rope"}"#, r#"{"id": "ROPE"}"#),
    (r#"{"id": "it's"}"#, r#"{"id": "IT'S"}"#),
    (r#""events": ["#, r#""events": ["early", "#),
    (r#"["who"]"#, r#"["who", "how"]"#),
    (r#"["times"]"#, r#"["count"]"#),
    ("pay <n>", "pay <n> <m>"),
    (r#"{"id": "pay"#, r#"{"id": "new", "sequence": ["say '\t'"]}, {"id": "pay"#),
    (r#"{"id": "pay"#, r#"{"id": "give", "sequence": []}, {"id": "pay"#),
    (r#"{"id": "pay"#, r#"{"id": "pay 1", "sequence": []}, {"id": "pay"#),
    (r#""npcs""#, r#""items""#),
    (r#""npcs""#, r#""NPCS""#),
    ("function f()", "function g()"),
    (") end", ") end end"),
    ("\n--- z.json", "\n--- a.lua\n\n--- z.json"),
    (r#"{"player""#, r#"{"uses": ["standard"], "player""#),
    (r#"{"player""#, r#"{"player"#),
];

/// All that a load gives, with its spans. Only stamps may differ between equal worlds.
pub(in crate::load) fn outcome(loaded: Loaded) -> String {
    let code = loaded.world.map(|world| {
        let routines = world.routines.iter().map(|it| Routine { stamp: 0, ..Routine::clone(it) });
        let World { entities, variables, commands, events, global_conditions, hooks, .. } = &*world;
        let rest = (entities, variables, commands, events, global_conditions, hooks);
        let others = (&world.ink, &world.leads, &world.standard, world.flows());
        let texts = world.sources.iter().map(|(_, file)| file.text());
        format!("{:?} {rest:?} {others:?} {:?}", Vec::from_iter(routines), Vec::from_iter(texts))
    });
    format!("{:?} {code:?}", loaded.diagnostics)
}

const TYPED: &[&str] = &[
    "",
    "",
    "x",
    " ",
    "\n",
    ",",
    "\"",
    "\\\"",
    "]",
    "[",
    "}",
    "\"end\",",
    ", \"say 'é\\n'\"",
    "/*",
    "*/",
    "//",
    "null,",
    "True,",
    "[[]],",
];

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn through_edits_of_declarations(toggles in prop::collection::vec(0..EDITS.len(), 1..4)) {
        let (mut loader, mut is_made) = (Loader::default(), [false; EDITS.len()]);
        prop_assert!(loader.load(&sources(WORLD)).world.is_some());
        for &toggle in toggles.iter().chain(&toggles) {
            is_made[toggle] ^= true;
            let made = EDITS.iter().zip(is_made).filter(|(_, is_made)| *is_made);
            let edited = sources(&made.fold(WORLD.into(), |text: String, ((a, b), _)| text.replace(a, b)));
            prop_assert_eq!(outcome(loader.load(&edited)), outcome(load(&edited)));
        }
    }

    /// An edit that breaks the world is taken back, so that the next starts from one that loads.
    #[test]
    fn through_any_typing(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, prop::sample::select(TYPED)), 8),
    ) {
        let (mut loader, mut text) = (Loader::default(), WORLD.to_owned());
        for (place, cut, typed) in edits {
            let start = text.floor_char_boundary(place.index(text.find("\n--- x.lua").unwrap() - 3));
            let mut edited = text.clone();
            edited.replace_range(start..text.ceil_char_boundary(start + cut), typed);
            loader.load(&sources(&text));
            let loaded = loader.load(&sources(&edited));
            if loaded.world.is_some() {
                text.clone_from(&edited);
            }
            prop_assert_eq!(outcome(loaded), outcome(load(&sources(&edited))));
        }
    }
}

#[track_caller]
fn check_compiled(old: &str, new: &str, expected: &[&str]) {
    let mut loader = Loader::default();
    let [before, after] = [WORLD.into(), WORLD.replace(old, new)]
        .map(|text| loader.load(&sources(&text)).world.unwrap());
    let is_new = |it: &&Arc<Routine>| before.routines.iter().all(|old| old.stamp != it.stamp);
    let mut compiled = Vec::from_iter(after.routines.iter().filter(is_new).map(|it| &*it.name));
    // An entry with a warning is always compiled, since that is what reports it. So is a handler.
    compiled.retain(|name| !["warned", "scripted", "on ring"].contains(name));
    assert_eq!(compiled, expected);
}

#[test]
fn only_the_entries_that_an_edit_can_affect_are_compiled() {
    check_compiled("Paid.", "Paid in full.", &["pay"]);
    check_compiled("{rank}", "Rank {rank}", &["cook.dialogue"]);
    check_compiled(r#""gold": 0,"#, "", &[]);
    check_compiled(r#"{"id": "bell""#, r#"{"id": "new", "sequence": []}, {"id": "bell""#, &["new"]);
    check_compiled(") end", ") return 1 end", &["asked"]);
}

#[test]
fn an_entry_that_has_not_moved_is_shared() {
    let mut loader = Loader::default();
    let [before, after] = [WORLD.into(), WORLD.replace("Paid.", "Thanks.")]
        .map(|text| loader.load(&sources(&text)).world.unwrap());
    assert!(Arc::ptr_eq(before.find_routine("main").unwrap(), after.find_routine("main").unwrap()));
}
