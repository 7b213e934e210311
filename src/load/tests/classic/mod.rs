//! The upper-case sections.

#[cfg(feature = "studio")]
mod debugging;
mod dialogue;
mod items;
mod quests;
mod worlds;

use super::{play, problems};
pub use dialogue::purser;
pub use quests::errand;

/// A quay to start on, a shed to its north and a ferry that wins, with further sections.
fn harbour(sections: &str) -> String {
    format!(
        r#"{{"GAME": {{"start": "quay", "end": {{"in_room": "ferry"}}}},
        "ROOMS": {{
            "quay": {{"long_desc": "Quay.", "connections": [
                {{"to": "shed", "direction": "NORTH"}}, {{"to": "ferry", "direction": "ALL ABOARD"}}]}},
            "shed": {{"long_desc": "Shed.", "connections": [{{"to": "quay", "direction": "SOUTH"}}]}},
            "ferry": {{"long_desc": "Ferry."}}}},
        {sections}}}"#
    )
}

/// A dialogue of one line.
fn line(text: &str) -> String {
    format!(r#"{{"nodes": [{{"id": "1", "npc_dialogue": "{text}"}}], "edges": []}}"#)
}
