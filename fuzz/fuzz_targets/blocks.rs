//! Any text, each line of it a block of one action.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let world = serde_json::json!({
        "player": {"start_room": "hall", "start_action": "main", "mana": 5},
        "variables": {"n": 0, "bag": [1, 2], "sheet": {"hp": 3}},
        "rooms": [{"id": "hall", "items": ["lamp"]}],
        "items": [{"id": "lamp", "oil": 2}],
        "actions": [
            {"id": "main", "sequence": text.lines().collect::<Vec<_>>()},
            {"id": "double <x>", "sequence": ["return x * 2"]},
        ],
    });
    clew_fuzz::load_and_play("world.json", &world.to_string());
});
