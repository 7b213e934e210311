//! Type the schema to what the loader accepts.

use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use super::schema;
use crate::load::load;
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
        "required" if !value.is_object() => true,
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
        (
            true,
            json!({"rooms": [null, {"id": "b", "hidden": null, "connections": null}], "x": null}),
        ),
        (
            true,
            json!({"id": "x", "if": null, "sequence": [null, {"block": "end", "params": null}]}),
        ),
        (true, json!({"sequence": null, "player": null, "ITEMS": {"gem": null}, "events": [null]})),
        (false, json!({"rooms": [{"id": null}]})),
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
