//! Damaged worlds never panic, and each problem and mention lies inside its file.
//!
//! `CLEW_FUZZ=200 cargo test fuzz` tries 200 times as many.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{classic, commands, running};
use crate::engine::testing::{seeded, sources};
use crate::engine::{Input, Limits, Machine, Settings, Unobserved};
use crate::load::{BLOCKS, index};
use crate::source::Sources;

const WORDS: &str = "gold bag lamp owl cook hall rusty-key add main x self target room inventory player items \
    rooms nil true not and or has eq in len( visited( lua( 'a.lua' 'f' 0 -1 2.5 1e999 9223372036854775808 \
    ' '' 'é' ( ) [ ] { } {{ }} , . : ? _ = == < > + - * / % -> \" \\ \n ’ 東 e\u{301} \u{a0} <x> <x:int>";

fn cases(usual: u32) -> ProptestConfig {
    seeded(usual * std::env::var("CLEW_FUZZ").map_or(1, |times| times.parse().unwrap()))
}

fn soup() -> impl Strategy<Value = String> {
    let word = (select(WORDS.split(' ').collect::<Vec<_>>()), select(&["", " ", " "][..]));
    let join = |words: Vec<(&str, &str)>| words.into_iter().flat_map(|(a, b)| [a, b]).collect();
    prop::collection::vec(word, 0..7).prop_map(join)
}

fn whole_world() -> impl Strategy<Value = String> {
    let events = json!({"player": {"start_action": [{"block": "event_input", "id": "w", "options": [
            {"option": "A {x}", "for": "x in [1]", "once": true, "sequence": [{"block": "say", "cycle": ["a"]}]},
            {"event": "hit _ ?n", "if": "n > 1"}, {"wild": "w"}, {"fallback": true}]}]},
        "events": [{"id": "hit", "params": ["who:entity", "damage"], "examples": [["player", 1]]}],
        "global_events": [{"id": "hit", "action": "a", "once": true}], "actions": [{"id": "a", "sequence": []}],
        "globalconditions": [{"id": "g", "conditions": ["turns > 0"], "actions": ["a"]}]});
    select(vec![commands::SHOP.into(), classic::purser(), classic::errand(), events.to_string()])
}

/// The pointer to each value in a document.
fn pointers(value: &Value, path: &str, found: &mut Vec<String>) {
    found.push(path.into());
    for (key, inner) in value.as_object().into_iter().flatten() {
        pointers(inner, &format!("{path}/{key}"), found);
    }
    for (at, inner) in value.as_array().into_iter().flatten().enumerate() {
        pointers(inner, &format!("{path}/{at}"), found);
    }
}

fn pick(document: &mut Value, at: Index) -> &mut Value {
    let mut all = Vec::new();
    pointers(document, "", &mut all);
    let pointer = Some(at.get(&all)).filter(|it| document.pointer(it).is_some());
    document.pointer_mut(pointer.map_or("", String::as_str)).unwrap()
}

fn survives(sources: &Sources) {
    let index = index(sources);
    let problems = index.diagnostics.iter();
    let spans = problems.flat_map(|it| it.related.iter().map(|related| related.0).chain([it.span]));
    for span in spans.chain(index.mentions.iter().map(|mention| mention.span)) {
        let text = sources.file(span.file).text();
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} in {text}");
    }
    assert_eq!(index.world.is_none(), index.diagnostics.iter().any(|it| it.is_error()));
    let Some(world) = index.world else { return };
    let limits = Limits { steps: 2_000, ..Limits::default() };
    let mut machine = Machine::new(world, Settings { seed: 0, limits });
    machine.run(&mut Unobserved);
    for turn in 0..12 {
        let count = machine.options().len().max(1);
        machine.play(&Input::Choose((turn * 5 + 3) % count), &mut Unobserved).ok();
    }
}

fn damage(bytes: &mut Vec<u8>, edits: &[(Index, usize, Vec<u8>)]) {
    for (at, cut, put) in edits {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + cut), put.iter().copied());
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn blocks_of_any_words(blocks in prop::collection::vec((0..BLOCKS.len(), soup()), 1..4), is_text: bool) {
        let block = |(at, params): &(usize, String)| match is_text {
            true => json!(format!("say '{{{params}}}'")).to_string(),
            false => json!(format!("{} {params}", BLOCKS[*at].name)).to_string(),
        };
        let blocks: Vec<_> = blocks.iter().map(block).collect();
        survives(&sources(&(running(&blocks.join(",")) + "\n--- a.lua\nfunction f() end")));
    }

    #[test]
    fn worlds_with_values_swapped(
        world in whole_world(),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..6_usize, soup()), 1..4),
        is_store: bool,
    ) {
        let mut document: Value = serde_json::from_str(&world).unwrap();
        for (to, from, kind, words) in edits {
            let copy = pick(&mut document, from).clone();
            let others = [json!(null), json!(-1), json!(words), json!([copy]), copy.clone(), copy];
            *pick(&mut document, to) = others[kind].clone();
        }
        let files = document.as_object().filter(|_| is_store).into_iter().flatten();
        let files: String = files.map(|(name, part)| format!("\n--- {name}.json\n{part}")).collect();
        survives(&sources(&if is_store { format!("{{}}{files}") } else { document.to_string() }));
    }

    #[test]
    fn worlds_with_bytes_changed(
        world in whole_world(),
        edits in prop::collection::vec((any::<Index>(), 0..9_usize, soup().prop_map(String::into_bytes)), 1..3),
    ) {
        let mut bytes = world.into_bytes();
        damage(&mut bytes, &edits);
        survives(&Sources::new([crate::source::SourceFile::from_bytes("w.json", bytes)]));
    }

    #[test]
    fn zips_with_bytes_changed(
        edits in prop::collection::vec((any::<Index>(), 0..2_usize, prop::collection::vec(any::<u8>(), 0..2)), 1..4),
    ) {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in [("k/GAME.json", r#"{"start": "a"}"#), ("k/ROOMS/a.json", "{}")] {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        let mut bytes = zip.finish().unwrap().into_inner();
        damage(&mut bytes, &edits);
        let mut file = tempfile::Builder::new().suffix(".wdz").tempfile().unwrap();
        file.write_all(&bytes).unwrap();
        survives(&crate::files::read(file.path()).unwrap().sources);
    }
}
