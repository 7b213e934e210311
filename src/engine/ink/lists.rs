//! Ink's lists.

use super::operators::Problem;
use crate::world::{BinaryOp, InkFn, InkItem, InkList, InkStory, Value};

/// Tells whether any of the values is a list. The world, Lua and games give one as the names of its
/// items or, where only a list can be meant, as one name.
pub(super) fn adopt(function: InkFn, values: &mut [Value], story: &InkStory) -> bool {
    if story.lists.is_empty() {
        return values.iter().any(|value| value.as_ink_list().is_some());
    }
    let named = |names: &[Value]| -> Option<InkList> {
        names.iter().map(|name| story.item(name.as_str()?)).collect()
    };
    for value in values.iter_mut() {
        if let Some(list) = value.as_list().and_then(named) {
            *value = list.into();
        }
    }
    let has_list = |values: &[Value]| values.iter().any(|value| value.as_ink_list().is_some());
    if has_list(values) || values.len() == 1 && function.name().starts_with("LIST_") {
        for value in values.iter_mut().filter(|value| value.as_str().is_some()) {
            if let Some(list) = named(std::slice::from_ref(value)) {
                *value = list.into();
            }
        }
    }
    has_list(values)
}

/// At least one of the values is a list.
pub(super) fn apply(function: InkFn, values: &[Value], story: &InkStory) -> Result<Value, Problem> {
    let list = values.first().and_then(Value::as_ink_list).ok_or(Problem::Types);
    let result = match (values, list) {
        ([_], Ok(list)) => unary(function, list, story),
        ([_, Value::Int(number)], Ok(list)) => with_number(function, list, *number, story),
        ([_, other], Ok(list)) => {
            other.as_ink_list().and_then(|other| binary(function, list, other))
        }
        ([_, low, high], Ok(list)) if function == InkFn::ListRange => range(list, low, high),
        _ => None,
    };
    result.ok_or(Problem::Types)
}

fn of(items: impl IntoIterator<Item = InkItem>) -> Value {
    items.into_iter().collect::<InkList>().into()
}

fn lowest(list: &InkList) -> Option<i32> {
    list.items().first().map(|item| item.value)
}

fn highest(list: &InkList) -> Option<i32> {
    list.items().last().map(|item| item.value)
}

fn with_value(list: &InkList, value: i64) -> Option<InkItem> {
    list.items().iter().find(|item| i64::from(item.value) == value).copied()
}

fn unary(function: InkFn, list: &InkList, story: &InkStory) -> Option<Value> {
    let all = || {
        let origins = list.origins().into_iter().filter_map(|origin| story.lists.get(&origin));
        origins.flat_map(|origin| origin.items()).copied()
    };
    Some(match function {
        InkFn::ListValue => i64::from(highest(list).unwrap_or(0)).into(),
        InkFn::ListCount => (list.items().len() as i64).into(),
        InkFn::ListMin => of(list.items().first().copied()),
        InkFn::ListMax => of(highest(list).and_then(|value| with_value(list, value.into()))),
        InkFn::ListAll => of(all()),
        InkFn::ListInvert => of(all().filter(|item| !list.contains(item))),
        _ => return None,
    })
}

fn with_number(function: InkFn, list: &InkList, number: i64, story: &InkStory) -> Option<Value> {
    let shifted = |by: i64| {
        let shift = |item: &InkItem| {
            with_value(story.lists.get(&item.list)?, by.checked_add(item.value.into())?)
        };
        of(list.items().iter().filter_map(shift))
    };
    Some(match function {
        InkFn::Binary(BinaryOp::Add) => shifted(number),
        InkFn::Binary(BinaryOp::Subtract) => shifted(number.saturating_neg()),
        InkFn::ListItem => of(with_value(list, number)),
        InkFn::ListNth => {
            of(usize::try_from(number - 1).ok().and_then(|at| list.items().get(at)).copied())
        }
        _ => return None,
    })
}

fn binary(function: InkFn, a: &InkList, b: &InkList) -> Option<Value> {
    let items = || a.items().iter().copied();
    let op = match function {
        InkFn::Intersect => return Some(of(items().filter(|item| b.contains(item)))),
        InkFn::Binary(op) => op,
        _ => return None,
    };
    // An empty list is below every other, which is how `None` compares.
    let is_above = |a, b| lowest(a).is_some() && lowest(a) > highest(b);
    let is_no_lower =
        |a, b| lowest(a).is_some() && lowest(a) >= lowest(b) && highest(a) >= highest(b);
    Some(match op {
        BinaryOp::Add => {
            items().chain(b.items().iter().copied()).collect::<InkList>().or_origins_of(a).into()
        }
        BinaryOp::Subtract => {
            items().filter(|it| !b.contains(it)).collect::<InkList>().or_origins_of(a).into()
        }
        BinaryOp::Has => {
            (!b.items().is_empty() && b.items().iter().all(|it| a.contains(it))).into()
        }
        BinaryOp::Equal => (a.items() == b.items()).into(),
        BinaryOp::NotEqual => (a.items() != b.items()).into(),
        BinaryOp::Greater => is_above(a, b).into(),
        BinaryOp::Less => is_above(b, a).into(),
        BinaryOp::GreaterOrEqual => is_no_lower(a, b).into(),
        BinaryOp::LessOrEqual => is_no_lower(b, a).into(),
        _ => return None,
    })
}

/// Each bound is a number or a list. An empty list is no bound.
fn range(list: &InkList, low: &Value, high: &Value) -> Option<Value> {
    let bound = |value: &Value, end: fn(&InkList) -> Option<i32>, none: i64| {
        value.as_int().or_else(|| Some(end(value.as_ink_list()?).map_or(none, i64::from)))
    };
    if list.items().is_empty() {
        return Some(of([]));
    }
    let range = bound(low, lowest, 0)?..=bound(high, highest, i64::MAX)?;
    let within = list.items().iter().filter(|item| range.contains(&i64::from(item.value))).copied();
    Some(within.collect::<InkList>().or_origins_of(list).into())
}
