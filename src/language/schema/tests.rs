//! Holds the schema to what the loader accepts.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use super::{FILE_OF_SECTIONS, Holds, schema};
use crate::load::{Role, SymbolKind, index, load};
use crate::source::Sources;

/// The text of each of the project's files that is under a folder and has an extension.
fn texts(folder: &str, extension: &str) -> Vec<String> {
    let entries = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    paths.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Knows just the keywords that the schema uses, and fails on any other.
fn is_valid(value: &Value, rule: &Value, root: &Value) -> bool {
    let passes = |value: &Value, rule: &Value| is_valid(value, rule, root);
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let fields = || value.as_object().into_iter().flatten();
    let is_listed = |key: &str| {
        let mut patterns = rule["patternProperties"].as_object().into_iter().flat_map(Map::keys);
        !rule["properties"][key].is_null()
            || patterns.any(|it| Regex::new(it).unwrap().is_match(key))
    };
    let Some(keywords) = rule.as_object() else { return rule != false };
    keywords.iter().all(|(keyword, with)| match keyword.as_str() {
        "$ref" => passes(value, root.pointer(&with.as_str().unwrap()[1..]).unwrap()),
        "if" => passes(value, &rule[if passes(value, with) { "then" } else { "else" }]),
        "anyOf" => list(with).iter().any(|rule| passes(value, rule)),
        "allOf" => list(with).iter().all(|rule| passes(value, rule)),
        "const" => value == with,
        "type" => list(with).iter().any(|kind| is_of_type(value, kind.as_str().unwrap())),
        "required" => list(with).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
        "items" => value.as_array().into_iter().flatten().all(|item| passes(item, with)),
        "properties" => fields().all(|(key, field)| passes(field, &with[key])),
        "additionalProperties" => {
            fields().all(|(key, field)| is_listed(key) || passes(field, with))
        }
        "then" | "else" | "patternProperties" | "definitions" | "examples" | "description" => true,
        "$schema" | "title" | "allowComments" | "allowTrailingCommas" => true,
        _ => unreachable!("{keyword}"),
    })
}

fn is_of_type(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || kind == "integer" && number.is_i64(),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

#[test]
fn every_sample_file_is_valid() {
    let (schema, files) = (schema(), texts("sample_worlds", "json"));
    assert!(files.len() > 10);
    for text in files {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let file = serde_json::from_str(&lines.collect::<String>()).unwrap();
        assert!(is_valid(&file, &schema, &schema), "{text}");
    }
}

#[test]
fn the_schema_and_the_loader_judge_alike() {
    let schema = schema();
    for (is_right, file) in [
        (true, json!({"$schema": "clew.json", "rooms": [{"id": 7, "anything": [1]}]})),
        (true, json!({"action": "SING", "if": ["true"], "sequence": [{"block": "end"}]})),
        (true, json!({"rooms": [{"id": "b", "action_on_entry": ["end"]}], "events": ["bell"]})),
        (true, json!({"ITEMS": {"gem": {"in": "a", "actions": [{"action": "TAKE"}]}}})),
        (false, json!({"rooms": [{"short_desc": "No id."}]})),
        (false, json!({"rooms": [{"id": "b", "connections": [{"direction": "up"}]}]})),
        (false, json!({"items": [{"id": "gem", "portable": "yes"}]})),
        (false, json!({"id": "x", "sequence": [{"block": "end", "parms": ""}]})),
        (false, json!({"id": "x", "sequence": [[]]})),
        (false, json!({"actions": [{"id": "x"}]})),
        (false, json!({"clew": 1, "room": []})),
    ] {
        let (start, text) =
            (r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}]}"#, file.to_string());
        let loaded = load(&Sources::from_texts([("a.json", start), ("b.json", &text)]));
        assert_eq!(loaded.diagnostics.is_empty(), is_right, "{file} {:?}", loaded.diagnostics);
        assert_eq!(is_valid(&file, &schema, &schema), is_right, "{file}");
    }
}

/// Gives each kind of object every word that the loader's source quotes, and sees which it takes.
#[test]
fn the_shape_has_the_keys_that_the_loader_has() {
    let quoted = Regex::new(r#""([A-Za-z][A-Za-z_]*( [A-Z][a-z]+)?)""#).unwrap();
    let source = texts("src/load", "rs").concat();
    let mut words: BTreeSet<&str> =
        quoted.captures_iter(&source).map(|found| found.get(1).unwrap().as_str()).collect();
    words.remove("comment");
    let mut places = Vec::new();
    find_objects(FILE_OF_SECTIONS, &mut Vec::new(), &mut places);
    assert!(places.len() > 40);
    // The loader passes over other keys in a classic condition or handover, as chiventure does.
    let unchecked =
        [&[Some("conditions"), None][..], &[Some("nodes"), None, Some("actions"), None]];
    places.retain(|(path, _)| !unchecked.iter().any(|end| path.ends_with(end)));
    for (path, holds) in places {
        let listed: BTreeSet<&str> = holds.keys().map(|key| key.name).collect();
        let words = &words | &listed;
        let blocks = if holds == Holds::Block { &["say", "event_input"][..] } else { &["x"] };
        let taken = blocks.iter().flat_map(|block| taken_keys(&path, &words, block));
        let mut taken: BTreeSet<&str> = taken.collect();
        if let Holds::Entity(_) = holds {
            // Some of its keys are attributes, and a classic one has its id outside.
            taken.remove("id");
            taken.extend(&listed);
        }
        let odd = &taken ^ &listed;
        assert!(odd.is_empty(), "shape.rs and the loader differ on {odd:?} at {path:?}");
    }
}

/// A step into a value: a key, or else the first element of a list.
type Step = Option<&'static str>;

fn find_objects(holds: Holds, path: &mut Vec<Step>, found: &mut Vec<(Vec<Step>, Holds)>) {
    let is_recursive = matches!(holds, Holds::Block | Holds::Branch);
    if is_recursive && found.iter().any(|(_, other)| *other == holds) {
        return;
    }
    let inside: Vec<(Step, Holds)> = match holds {
        Holds::List(element) => vec![(None, *element)],
        Holds::Map(value) => vec![(Some("x"), *value)],
        _ => holds.keys().map(|key| (Some(key.name), key.holds)).collect(),
    };
    found.extend(holds.keys().next().map(|_| (path.clone(), holds)));
    for (step, holds) in inside {
        path.push(step);
        find_objects(holds, path, found);
        path.pop();
    }
}

/// The words that, as keys of the object at `path`, are neither unknown nor made attributes.
fn taken_keys<'a>(path: &[Step], words: &BTreeSet<&'a str>, block: &str) -> Vec<&'a str> {
    let mut probe: Value = words.iter().map(|&word| (word, "x")).collect();
    probe["block"] = block.into();
    if path.is_empty() {
        // With this key, the file would be a single action.
        probe["sequence"] = Value::Null;
    }
    let text = path.iter().rev().fold(probe.clone(), |inner, step| match step {
        Some(key) => {
            let mut outer = json!({"id": "x", "call": "x", "block": "event_input", "nodes": [{"id": "x"}], "Quest Name": "x", "Task Name": "x"});
            outer[key] = inner;
            outer
        }
        None => json!([inner]),
    });
    let (text, probe) = (text.to_string(), probe.to_string());
    let start = text.find(&probe).unwrap();
    let sources = Sources::from_texts([("a.json", &*text)]);
    let index = index(&sources);
    let unknown = index.diagnostics.iter().filter(|it| it.code == "unknown-key").map(|it| it.span);
    let defined = index.mentions.iter().filter(|it| it.role == Role::Define);
    let attributes = defined.filter(|it| it.symbol.kind == SymbolKind::Attribute).map(|it| it.span);
    let spans = unknown.chain(attributes);
    let spans = spans.filter(|span| (start..start + probe.len()).contains(&(span.start as usize)));
    let refused: BTreeSet<&str> = spans.map(|span| sources.text(span).trim_matches('"')).collect();
    let is_taken =
        |word: &&str| !refused.contains(word) && (*word != "sequence" || !path.is_empty());
    words.iter().copied().filter(is_taken).collect()
}
