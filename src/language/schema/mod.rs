//! The shape of a world's files as a JSON Schema, for other editors.

#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

use super::shape::{FILE_OF_SECTIONS, Holds, Key, LONE_ACTION};
use crate::load::{BLOCKS, BlockInfo};

pub fn schema() -> Value {
    let line = |BlockInfo { name, syntax, summary }: &BlockInfo| json!({"const": name, "description": format!("`{syntax}`: {summary}")});
    let lines: Vec<Value> = BLOCKS.iter().map(line).chain([json!({"type": "string"})]).collect();
    let mut block = object(Holds::Block);
    block["properties"]["block"]["allOf"] = json!([reference("line")]);
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A WDL++ world",
        "description": "One file of a Clew world: any of its sections, or a single action",
        "allowComments": true,
        "allowTrailingCommas": true,
        "if": {"required": ["sequence"]},
        "then": describe(LONE_ACTION),
        "else": describe(FILE_OF_SECTIONS),
        "definitions": {
            "line": {"anyOf": lines},
            "block": {"if": {"type": "object"}, "then": block, "else": reference("line")},
            "branch": object(Holds::Branch),
        },
    })
}

fn describe(holds: Holds) -> Value {
    match holds {
        Holds::Any => json!({}),
        Holds::Text | Holds::Prose | Holds::Params | Holds::Awaited | Holds::Id(_) => {
            json!({"type": ["string", "number"]})
        }
        Holds::Expr => json!({"type": ["string", "number", "boolean"]}),
        Holds::Flag => json!({"type": "boolean"}),
        Holds::Number => json!({"type": "integer"}),
        // These are offered, not enforced: directions are free text, and letter case is ignored.
        Holds::OneOf(words) => json!({"type": "string", "examples": words}),
        // Before draft 2019, a `$ref` hides the description beside it.
        Holds::Block => json!({"allOf": [reference("block")]}),
        Holds::Branch => reference("branch"),
        Holds::Object(_) | Holds::Entity(_) => object(holds),
        Holds::List(element) => json!({"type": "array", "items": describe(*element)}),
        Holds::Map(value) => json!({"type": "object", "additionalProperties": describe(*value)}),
    }
}

fn object(holds: Holds) -> Value {
    let properties: Map<_, _> = holds.keys().map(|key| (key.name.into(), property(key))).collect();
    let required: Vec<_> = holds.keys().filter(|key| key.is_required).map(|key| key.name).collect();
    let mut object = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        object["required"] = required.into();
    }
    if !matches!(holds, Holds::Entity(_)) {
        object["patternProperties"] = json!({"^([$_]|comment$)": {"description": "A note"}});
        object["additionalProperties"] = false.into();
    }
    object
}

fn property(key: &Key) -> Value {
    let mut property = match key.other {
        Some(other) => json!({"anyOf": [describe(key.holds), describe(other)]}),
        None => describe(key.holds),
    };
    property["description"] = key.help.into();
    property
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}
