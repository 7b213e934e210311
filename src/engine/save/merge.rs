//! Fits a saved map to the files: what play has changed is kept, and the other keys follow the files.

use std::collections::BTreeMap;

use crate::world::Value;

pub(super) fn holds_map(value: &Value) -> bool {
    matches!(value, Value::Map(_))
        || value.as_list().is_some_and(|items| items.iter().any(holds_map))
}

/// `was` and `is` are the value in the files, when the save was made and now.
pub(super) fn merge(saved: &Value, was: &Value, is: &Value) -> Value {
    merge_parts(saved, was, is, true)
}

/// An item of a list may have moved, so there keys are only added.
fn merge_parts(saved: &Value, was: &Value, is: &Value, may_follow: bool) -> Value {
    match (saved, was, is) {
        _ if was == is => saved.clone(),
        _ if saved == was && may_follow => is.clone(),
        (Value::Map(saved), Value::Map(was), Value::Map(is)) => {
            let added = is.iter().filter(|(key, _)| !was.contains_key(*key));
            let mut map: BTreeMap<_, _> =
                added.map(|(key, value)| (key.clone(), value.clone())).collect();
            for (key, value) in saved.iter() {
                let merged = match (was.get(key), is.get(key)) {
                    (Some(was), Some(is)) => merge_parts(value, was, is, may_follow),
                    (Some(was), None) if was == value && may_follow => continue,
                    _ => value.clone(),
                };
                map.insert(key.clone(), merged);
            }
            Value::map(map)
        }
        (Value::List(saved), Value::List(was), Value::List(is)) if was.len() == is.len() => {
            let item = |(at, item): (usize, &Value)| match was.get(at).zip(is.get(at)) {
                Some((was, is)) => merge_parts(item, was, is, false),
                None => item.clone(),
            };
            Value::list(saved.iter().enumerate().map(item).collect())
        }
        _ => saved.clone(),
    }
}

/// Whether the files have a key, at any depth of maps, that the saved value lacks.
pub(super) fn lacks_keys(saved: &Value, is: &Value) -> bool {
    let (Value::Map(saved), Value::Map(is)) = (saved, is) else { return false };
    is.iter().any(|(key, is)| saved.get(key).is_none_or(|saved| lacks_keys(saved, is)))
}
