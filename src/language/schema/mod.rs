//! The shape of a world's files as a JSON Schema, for other editors.

#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

use crate::load::keys::{Key, Type, action, file_of_sections};
use crate::load::syntax::{BLOCKS, BlockInfo};

pub fn schema() -> Value {
    let line = |BlockInfo { name, syntax, summary, .. }: &BlockInfo| json!({"const": name, "description": format!("`{syntax}`: {summary}")});
    let lines: Vec<Value> = BLOCKS.iter().map(line).chain([json!({"type": "string"})]).collect();
    let mut block = object(Type::Block);
    block["properties"]["block"]["allOf"] = json!([reference("line")]);
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A WDL++ world",
        "description": "One file of a Clew world: any of its sections, or a single action",
        "allowComments": true,
        "allowTrailingCommas": true,
        "if": {"required": ["sequence"], "properties": {"sequence": {"type": "array"}}},
        "then": describe(Type::Object(action::KEYS)),
        "else": describe(Type::Object(file_of_sections::KEYS)),
        "definitions": {
            "line": {"anyOf": lines},
            "block": {"if": {"type": "object"}, "then": block, "else": reference("line")},
            "branch": object(Type::Branch),
        },
    })
}

fn describe(value: Type) -> Value {
    match value {
        Type::Any => json!({}),
        Type::Text | Type::Prose | Type::Params | Type::Id(_) => {
            json!({"type": ["string", "number"]})
        }
        Type::Expr | Type::Line(_) => json!({"type": ["string", "number", "boolean"]}),
        Type::Flag => json!({"type": "boolean"}),
        Type::Number => json!({"type": "integer"}),
        // These are offered, not enforced: directions are free text, and letter case is ignored.
        Type::OneOf(words) => json!({"type": "string", "examples": words}),
        // Before draft 2019, a `$ref` hides the description beside it.
        Type::Block => json!({"allOf": [reference("block")]}),
        Type::Branch => reference("branch"),
        Type::Object(_) | Type::Entity(_) => object(value),
        Type::List(element) => json!({"type": "array", "items": or_null(describe(*element))}),
        Type::Map(value) => {
            json!({"type": "object", "additionalProperties": or_null(describe(*value))})
        }
    }
}

fn object(value: Type) -> Value {
    let properties: Map<_, _> =
        value.keys().iter().map(|key| (key.name.into(), property(key))).collect();
    let required: Vec<_> =
        value.keys().iter().filter(|key| key.is_required).map(|key| key.name).collect();
    let mut object = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        object["required"] = required.into();
    }
    if !matches!(value, Type::Entity(_)) {
        object["patternProperties"] = json!({"^([$_]|comment$)": {"description": "A note"}});
        object["additionalProperties"] = json!({"type": "null"});
    }
    object
}

fn property(key: &Key) -> Value {
    let mut property = match key.other {
        Some(other) => json!({"anyOf": [describe(key.value), describe(other)]}),
        None => describe(key.value),
    };
    if !key.is_required {
        property = or_null(property);
    }
    property["description"] = key.help.into();
    property
}

/// `null` is the same as leaving a key or an element out.
fn or_null(mut rule: Value) -> Value {
    if rule == json!({}) {
        return rule;
    }
    match rule.get_mut("type") {
        Some(Value::Array(types)) => types.push("null".into()),
        Some(only) => *only = json!([only, "null"]),
        None => return json!({"if": {"type": "null"}, "else": rule}),
    }
    rule
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}
