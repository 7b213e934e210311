//! JSON that any library gives back with its meaning whole.
//!
//! Libraries round large numbers, confuse `1` with `1.0` and `{}` with `[]`, drop nulls, cut strings at
//! a zero byte, and turn objects with numeric keys into arrays. So each such value is written as a
//! string: `~` and then its JSON text. Each such key gets a `~` before it.

use serde_json::{Number, Value as Json};

const ESCAPE: char = '~';

pub(super) fn encode(json: Json) -> Json {
    let is_safe = match &json {
        Json::Null => false,
        Json::Bool(_) => true,
        Json::Number(number) => number.as_i64().is_some_and(|it| i32::try_from(it).is_ok()),
        Json::String(text) => !text.starts_with(ESCAPE) && !text.contains('\0'),
        Json::Array(items) => !items.is_empty(),
        Json::Object(map) => !map.is_empty() && !map.keys().any(|key| key.contains('\0')),
    };
    match json {
        _ if !is_safe => format!("{ESCAPE}{json}").into(),
        Json::Array(items) => items.into_iter().map(encode).collect(),
        Json::Object(map) => {
            map.into_iter().map(|(key, it)| (encode_key(key), encode(it))).collect()
        }
        safe => safe,
    }
}

fn encode_key(key: String) -> String {
    if key.starts_with(char::is_alphabetic) { key } else { format!("{ESCAPE}{key}") }
}

pub(super) fn decode(json: &Json) -> Json {
    match json {
        Json::Number(number) => whole(number).into(),
        Json::String(text) => {
            let escaped = text.strip_prefix(ESCAPE).and_then(|it| serde_json::from_str(it).ok());
            escaped.unwrap_or_else(|| json.clone())
        }
        Json::Array(items) => items.iter().map(decode).collect(),
        Json::Object(map) => map
            .iter()
            .map(|(key, it)| (key.strip_prefix(ESCAPE).unwrap_or(key), decode(it)))
            .collect(),
        Json::Null | Json::Bool(_) => json.clone(),
    }
}

/// The number as an integer, if it is a float with no fraction that an integer can hold.
pub(super) fn whole(number: &Number) -> Number {
    let float = number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0);
    match float {
        Some(float) if float.abs() < i64::MAX as f64 => (float as i64).into(),
        _ => number.clone(),
    }
}
