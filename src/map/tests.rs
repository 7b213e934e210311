use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::engine::testing::{seeded, world};

/// Each exit is `FROM DIRECTION TO`, and may go on with `BACK`, the way back, or with `?`.
fn rooms(exits: &str) -> Map {
    let mut rooms = serde_json::Map::new();
    let mut add = |from: &str, exit: Option<serde_json::Value>| {
        let room = rooms.entry(from).or_insert(json!({"id": from, "connections": []}));
        room["connections"].as_array_mut().unwrap().extend(exit);
    };
    for exit in exits.split(',') {
        let words: Vec<_> = exit.split_whitespace().collect();
        let mut there = json!({"direction": words[1], "to": words[2]});
        if words.get(3) == Some(&"?") {
            there["if"] = "turns > 1".into();
        }
        add(words[0], Some(there));
        let back = words.get(3).filter(|it| **it != "?");
        add(words[2], back.map(|back| json!({"direction": back, "to": words[0]})));
    }
    let rooms: Vec<_> = rooms.values().collect();
    let json = json!({"player": {"start_room": rooms[0]["id"]}, "rooms": rooms});
    Map::new(&world(&json.to_string()), Kind::Rooms)
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Without the legend.
fn text(map: &Map) -> String {
    let text = written(|out| map.write_text(out));
    let parts: Vec<_> = text.split("\n\n").filter(|part| !part.starts_with("@ start")).collect();
    parts.join("\n\n")
}

#[test]
fn rooms_lie_by_the_compass_and_arrows_mark_one_way_exits() {
    let map = rooms(
        "hall north attic south, hall east 東屋, well east hall ?, hall se pit, hall s gate n",
    );
    insta::assert_snapshot!(text(&map));
}

#[test]
fn a_corridor_stretches_to_close_a_loop() {
    insta::assert_snapshot!(text(&rooms("a e b w, b e c w, a n d s, d e f w, f s c n")));
}

#[test]
fn a_corridor_stretches_to_part_rooms_that_would_collide() {
    insta::assert_snapshot!(text(&rooms("a e b w, b n c s, a n d s, d e f w")));
}

#[test]
fn stairs_and_other_exits_take_a_free_side_and_the_rest_are_listed() {
    let exits = "a north b south, a up c down, a down d, a portal f, b north b, f west c, g east h";
    insta::assert_snapshot!(text(&rooms(exits)));
}

#[test]
fn a_grid_of_ten_thousand_rooms_has_a_line_for_every_exit() {
    let room = |x: usize, y: usize| format!("r{x}_{y}");
    let pairs = (0..100).flat_map(|a| (0..99).map(move |b| (a, b)));
    let exits = pairs.map(|(a, b)| {
        format!("{} e {} w, {} s {} n", room(b, a), room(b + 1, a), room(a, b), room(a, b + 1))
    });
    let picture = rooms(&exits.collect::<Vec<_>>().join(",")).picture();
    assert_eq!(
        (picture.boxes.len(), picture.height(), picture.listed_exits.len()),
        (10_000, 199, 0)
    );
}

const STORY: &str = r#"{
  "player": {"start_action": "gate"},
  "global_events": [{"id": "alarm", "sequence": ["interrupt flee"]}],
  "actions": [
    {"id": "gate", "sequence": [
      {"block": "event_input", "options": [
        {"option": "Knock", "if": "turns == 0", "sequence": ["goto yard"]},
        {"wild": "door slammed", "sequence": ["losegame"]},
        {"option": "Wait", "sequence": ["say 'Time passes.'"]}]},
      "goto gate"]},
    {"id": "yard", "sequence": ["call flee", "wingame"]},
    {"id": "flee", "sequence": ["say 'Run.'"]},
    {"id": "unused", "sequence": ["goto yard"]}]}"#;

#[test]
fn a_story_with_no_rooms_shows_its_flow() {
    let world = world(STORY);
    let map = Map::new(&world, Kind::of(&world));
    let (dot, mermaid) = (written(|out| map.write_dot(out)), map.mermaid().concat());
    insta::assert_snapshot!(format!("{}\n\n{dot}\n{mermaid}", text(&map)));
}

#[test]
fn a_long_chain_of_actions_stays_narrow() {
    let action =
        |n| json!({"id": format!("s{n}"), "sequence": [format!("goto s{}", (n + 1) % 3000)]});
    let actions: Vec<_> = (0..3000).map(action).collect();
    let world = world(&json!({"player": {"start_action": "s0"}, "actions": actions}).to_string());
    let picture = Map::new(&world, Kind::Flow).picture();
    assert!(picture.width < 60);
    assert!((0..3000).all(|node| picture.boxes[picture.homes[node]].node == node));
}

#[test]
fn names_stay_text_in_every_format() {
    let mut map = rooms("a east b");
    map.nodes[0].name = "\"]; \\N &lt; <b>`x`\n\x1b".into();
    let dot = written(|out| map.write_dot(out));
    assert!(dot.contains(r#"[label="\"]; \\N &amp;lt; <b>`x`↵␛", "#), "{dot}");
    let mermaid = map.mermaid().concat();
    let label = r##"[["#34;#93;#59; #92;N #38;lt#59; #60;b#62;#96;x#96;↵␛"]]"##;
    assert!(mermaid.contains(label), "{mermaid}");
    assert!(!text(&map).contains(char::is_control));
}

#[test]
fn mermaid_keywords_in_a_label_stay_text() {
    let mut map = rooms("a east b");
    (map.nodes[0].name, map.nodes[1].name) = ("Direction TB".into(), "1) (a)".into());
    let diagram = map.mermaid().concat();
    assert!(
        diagram.contains("\"#68;irection TB\"") && diagram.contains("\"1#41; (a)\""),
        "{diagram}"
    );
}

#[test]
fn a_map_past_the_limits_of_mermaid_keeps_every_edge() {
    let corridor = |length: usize| {
        let exits: Vec<_> = (0..length).map(|n| format!("r{n} east r{}", n + 1)).collect();
        rooms(&exits.join(",")).mermaid()
    };
    assert!(corridor(500)[0].starts_with("flowchart"));
    assert!(matches!(&corridor(501)[..], [only] if only.starts_with("stateDiagram")));
    let parts = corridor(3000);
    assert!(parts.iter().all(|part| part.len() < 50_000 && part.starts_with("---\ntitle: Part")));
    assert_eq!(parts.concat().matches(": east").count(), 3000);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn in_any_maze_nothing_overlaps_and_each_room_is_shown_once(
        exits in prop::collection::btree_map(
            (0..25, select(vec!["n", "s", "e", "w", "ne", "sw", "se", "up", "down", "in"])), 0..25, 1..60)
    ) {
        let exits: Vec<_> = exits.iter().map(|((from, way), to)| format!("r{from} {way} r{to}")).collect();
        let map = rooms(&exits.join(","));
        let picture = map.picture();
        prop_assert_eq!(picture.boxes.len(), map.nodes.len());
        for row in 0..picture.height() {
            let marks = picture.marks(row, 0..usize::MAX);
            prop_assert!(marks.windows(2).all(|pair| pair[0].columns.end <= pair[1].columns.start));
        }
    }
}
