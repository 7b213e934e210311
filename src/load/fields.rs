//! Reads JSON of an expected shape, and reports any other.

use std::sync::Arc;

use super::Setting;
use super::json::{Json, Text};
use super::keys::Keys;
use super::report::Report;
use crate::source::fold;
use crate::world::{MAX_VALUE_DEPTH, Value};

impl Report {
    pub fn wrong_type(&mut self, json: Json<'_>, wanted: &str) {
        let message = format!("this should be {wanted}, not {}", json.describe());
        self.add(self.strictness(), "wrong-type", json.opening(), message);
    }

    /// A string, or a number as it is written.
    pub fn text<'a>(&mut self, json: Json<'a>) -> Option<Text<'a>> {
        let text = json.as_string().or_else(|| json.as_number());
        if text.is_none() {
            self.wrong_type(json, "text in double quotes");
        }
        text
    }

    pub fn text_at<'a>(&mut self, object: Json<'a>, key: &str) -> Option<Text<'a>> {
        self.text(object.get(key)?)
    }

    /// An id, or a classic store's reference to one. An empty id means none.
    pub fn id<'a>(&mut self, json: Json<'a>) -> Option<Text<'a>> {
        let is_reference =
            json.get("__type").and_then(Json::as_string).as_deref() == Some("reference");
        let id = match json.get("id").filter(|_| is_reference) {
            Some(path) => {
                let path = self.text(path)?;
                path.split_around('.').map_or(path, |(_, id)| id.within(Setting::Field))
            }
            None => self.text(json)?,
        };
        Some(id.trimmed()).filter(|id| !id.is_empty())
    }

    pub fn id_at<'a>(&mut self, object: Json<'a>, key: &str) -> Option<Text<'a>> {
        self.id(object.get(key)?)
    }

    /// `noun` is what the object is.
    pub fn required<'a>(&mut self, object: Json<'a>, noun: &str, key: &str) -> Option<Json<'a>> {
        if !object.is_object() {
            self.wrong_type(object, &format!("an object with `{key}`"));
            return None;
        }
        let is_blank =
            |json: &Json<'_>| json.as_string().is_some_and(|text| text.trim().is_empty());
        let value = object.get(key).filter(|value| !is_blank(value));
        if value.is_none() {
            let message = format!("this {noun} needs `{key}`");
            self.add(self.strictness(), "missing-key", object.opening(), message);
        }
        value
    }

    pub fn required_id<'a>(&mut self, object: Json<'a>, noun: &str, key: &str) -> Option<Text<'a>> {
        let value = self.required(object, noun, key)?;
        self.id(value)
    }

    pub fn flag_at(&mut self, object: Json<'_>, key: &str) -> Option<bool> {
        let json = object.get(key)?;
        if json.as_bool().is_none() {
            self.wrong_type(json, "true or false");
        }
        json.as_bool()
    }

    pub fn integer_at(&mut self, object: Json<'_>, key: &str) -> Option<i64> {
        let json = object.get(key)?;
        let number = json.as_number().and_then(|number| number.parse().ok());
        if number.is_none() {
            self.wrong_type(json, "an integer");
        }
        number
    }

    pub fn list<'a>(&mut self, json: Json<'a>) -> impl Iterator<Item = Json<'a>> + use<'a> {
        if !json.is_list() && !is_left_out(json) {
            self.wrong_type(json, "a list, in `[ ]`");
        }
        json.items().filter(|item| !item.is_null())
    }

    pub fn list_at<'a>(
        &mut self,
        object: Json<'a>,
        key: &str,
    ) -> impl Iterator<Item = Json<'a>> + use<'a> {
        object.get(key).map(|json| self.list(json)).into_iter().flatten()
    }

    pub fn object<'a>(&mut self, json: Json<'a>) -> Option<Json<'a>> {
        if !json.is_object() && !is_left_out(json) {
            self.wrong_type(json, "an object, in `{ }`");
        }
        json.is_object().then_some(json)
    }

    pub fn object_at<'a>(&mut self, object: Json<'a>, key: &str) -> Option<Json<'a>> {
        self.object(object.get(key)?)
    }

    /// A list of words in the form in which they are compared.
    pub fn folded_at(&mut self, object: Json<'_>, key: &str) -> Vec<Arc<str>> {
        let words = self.list_at(object, key).filter_map(|word| self.id(word));
        words.map(|word| phrase(&word)).collect()
    }

    /// Warns of each key that is not among these.
    pub fn check_keys(&mut self, object: Json<'_>, known: Keys) {
        for (key, _) in object.fields().filter(|(key, _)| !known.has(key)) {
            self.unknown_key(key, known.names());
        }
    }

    pub fn unknown_key(&mut self, key: Text<'_>, known: impl Iterator<Item = &'static str>) {
        // Authors and other tools use such keys for notes of their own.
        if !key.starts_with(['$', '_']) && *key != *"comment" {
            self.warn("unknown-key", key.span(), format!("{key} means nothing here"));
            self.suggest(key, known);
        }
    }

    pub fn value(&mut self, json: Json<'_>) -> Value {
        let value = self.any_value(json);
        if value.depth() > MAX_VALUE_DEPTH {
            let message = format!("a value may be nested {MAX_VALUE_DEPTH} deep at most");
            self.error("too-deep", json.opening(), message);
        }
        value
    }

    fn any_value(&mut self, json: Json<'_>) -> Value {
        if let Some(text) = json.as_string() {
            text.as_str().into()
        } else if let Some(number) = json.as_number() {
            self.number(number)
        } else if json.is_list() {
            Value::list(json.items().map(|item| self.any_value(item)).collect())
        } else if json.is_object() {
            let entry = |(key, value): (Text<'_>, _)| (key.as_str().into(), self.any_value(value));
            Value::map(json.entries().map(entry).collect())
        } else {
            json.as_bool().into()
        }
    }

    pub fn number(&mut self, text: Text<'_>) -> Value {
        let number = if text.contains(['.', 'e', 'E']) {
            text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float)
        } else {
            text.parse().ok().map(Value::Int)
        };
        number.unwrap_or_else(|| {
            let message = format!("{text} does not fit in 64 bits");
            self.add(self.strictness(), "number-too-large", text.span(), message);
            Value::Nil
        })
    }
}

/// A verb or a direction as it is compared: folded, with one space between its words.
pub fn phrase(text: &str) -> Arc<str> {
    let folded = fold(text);
    if !folded.contains(char::is_whitespace) {
        return folded.into();
    }
    folded.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// Classic files write `"NULL"`, or an empty container of either kind, for nothing.
pub fn is_left_out(json: Json<'_>) -> bool {
    match json.as_string() {
        Some(text) => text.is_empty() || text.eq_ignore_ascii_case("null"),
        None if json.is_list() => json.items().next().is_none(),
        None => json.is_null() || json.is_object() && json.entries().next().is_none(),
    }
}
