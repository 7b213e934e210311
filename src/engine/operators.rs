//! Operators and functions on plain values.

use std::cmp::Ordering;

use super::error::{RunResult, quoted, raise};
use super::meter::Meter;
use crate::source::fold;
use crate::world::{BinaryOp, Function, Value};

/// A value for a message: `nil`, `the integer 3`, `a list`.
pub(super) fn described(value: &Value) -> String {
    match value {
        Value::Nil | Value::Bool(_) => value.to_string(),
        Value::List(_) | Value::Map(_) => format!("a {}", value.type_name()),
        Value::Str(text) => format!("the string {}", quoted(text)),
        _ => format!("the {} {value}", value.type_name()),
    }
}

/// The text of a string, or the id of an entity.
pub(super) fn as_name(value: &Value) -> Option<&str> {
    value.as_entity().map(|entity| entity.id.as_str()).or(value.as_str())
}

pub(super) fn position(index: &Value, length: usize) -> RunResult<usize> {
    let Value::Int(number) = index else {
        return raise(format!("a list's index must be an integer, not {}", described(index)));
    };
    match usize::try_from(*number) {
        Ok(position) if position < length => Ok(position),
        _ => raise(format!("index {number} is outside a list of {length} (the first is 0)")),
    }
}

/// The language's `==`: numbers by value, and an entity with its id.
pub(super) fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(_), Value::Float(_)) | (Value::Float(_), Value::Int(_)) => {
            a.as_float() == b.as_float()
        }
        (Value::Entity(entity), Value::Str(id)) | (Value::Str(id), Value::Entity(entity)) => {
            fold(&entity.id) == fold(id)
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| equal(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && equal(a.1, b.1))
        }
        _ => a == b,
    }
}

pub(super) fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Str(a), Value::Str(b)) => Some(a.cmp(b)),
        _ => a.as_float()?.partial_cmp(&b.as_float()?),
    }
}

/// `None` when the operator does not apply to these types.
pub(super) fn apply(op: BinaryOp, a: &Value, b: &Value, meter: &Meter) -> RunResult<Option<Value>> {
    use BinaryOp::{
        Add, Equal, Greater, GreaterOrEqual, Has, Less, LessOrEqual, NotEqual, Subtract,
    };
    meter.handle_bytes(if op == Has { a.weight() } else { a.weight().min(b.weight()) })?;
    let ordered = |test: fn(Ordering) -> bool| compare(a, b).map(|order| test(order).into());
    Ok(match (op, a, b) {
        (Equal, ..) => Some(equal(a, b).into()),
        (NotEqual, ..) => Some((!equal(a, b)).into()),
        (Less, ..) => ordered(Ordering::is_lt),
        (LessOrEqual, ..) => ordered(Ordering::is_le),
        (Greater, ..) => ordered(Ordering::is_gt),
        (GreaterOrEqual, ..) => ordered(Ordering::is_ge),
        (Has, ..) => has(a, b).map(Value::Bool),
        (_, Value::Int(a), Value::Int(b)) => Some(integers(op, *a, *b)?),
        (Add, Value::Str(a), Value::Str(b)) => Some([&**a, b].concat().into()),
        (Add, Value::List(a), Value::List(b)) => Some(Value::list([&a[..], &b[..]].concat())),
        (Subtract, Value::List(items), _) => Some(without(items, b, a.weight(), meter)?),
        _ => a.as_float().zip(b.as_float()).map(|(a, b)| floats(op, a, b)).transpose()?,
    })
}

fn has(whole: &Value, part: &Value) -> Option<bool> {
    match whole {
        Value::List(items) => Some(items.iter().any(|item| equal(item, part))),
        Value::Map(map) => Some(map.contains_key(as_name(part)?)),
        Value::Str(text) => Some(text.contains(as_name(part)?)),
        _ => None,
    }
}

/// Removes one of each value, so that a list can count things.
fn without(items: &[Value], unwanted: &Value, weight: usize, meter: &Meter) -> RunResult<Value> {
    let mut items = items.to_vec();
    for value in unwanted.as_list().unwrap_or(std::slice::from_ref(unwanted)) {
        meter.handle_bytes(weight)?;
        if let Some(index) = items.iter().position(|item| equal(item, value)) {
            items.remove(index);
        }
    }
    Ok(Value::list(items))
}

/// Any operator but `has`, `and` and `or`.
#[inline]
pub(super) fn integers(op: BinaryOp, a: i64, b: i64) -> RunResult<Value> {
    if let Some(holds) = op.holds_for(a.cmp(&b)) {
        return Ok(holds.into());
    }
    // Rust rounds a quotient towards zero, and the language rounds it down.
    let rounds_up = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
    let result = match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        _ if b == 0 => return raise("division by zero"),
        BinaryOp::Divide => a.checked_div(b).map(|quotient| quotient - i64::from(rounds_up())),
        _ => Some(a.wrapping_rem(b) + if rounds_up() { b } else { 0 }),
    };
    result.map_or_else(|| overflow(format!("{a} {} {b}", op.symbol())), |number| Ok(number.into()))
}

fn floats(op: BinaryOp, a: f64, b: f64) -> RunResult<Value> {
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        _ if b == 0.0 => return raise("division by zero"),
        BinaryOp::Divide => a / b,
        _ => a - b * (a / b).floor(),
    };
    if result.is_finite() {
        Ok(Value::Float(result))
    } else {
        overflow(format!("{a:?} {} {b:?}", op.symbol()))
    }
}

#[cold]
fn overflow(sum: String) -> RunResult<Value> {
    raise(format!("overflow: {sum} is too large a number"))
}

pub(super) fn negate(value: &Value) -> RunResult<Value> {
    match value {
        Value::Int(number) => integers(BinaryOp::Subtract, 0, *number),
        Value::Float(number) => Ok(Value::Float(-number)),
        other => raise(format!("`-` needs a number, not {}", described(other))),
    }
}

pub(super) fn function(function: Function, args: &[Value]) -> RunResult<Value> {
    let count = |length: usize| Ok(Value::Int(length as i64));
    match (function, args) {
        (Function::Len, [Value::Str(text)]) => count(text.chars().count()),
        (Function::Len, [Value::List(items)]) => count(items.len()),
        (Function::Len, [Value::Map(map)]) => count(map.len()),
        (Function::Abs, [number]) if compare(number, &Value::Int(0)) == Some(Ordering::Less) => {
            negate(number)
        }
        (Function::Abs, [number @ (Value::Int(_) | Value::Float(_))]) => Ok(number.clone()),
        (Function::Round, [number, Value::Int(digits)]) => round_to(number, *digits),
        (Function::Round, [_, digits]) => {
            raise(format!("`round` needs a whole number of digits, not {}", described(digits)))
        }
        (
            Function::Round | Function::Floor | Function::Ceil | Function::Int,
            [number @ Value::Int(_)],
        ) => Ok(number.clone()),
        (Function::Round, [Value::Float(number)]) => integer(number.round()),
        (Function::Floor, [Value::Float(number)]) => integer(number.floor()),
        (Function::Ceil, [Value::Float(number)]) => integer(number.ceil()),
        (Function::Int, [Value::Float(number)]) => integer(number.trunc()),
        (Function::Int, [Value::Str(text)]) => text
            .trim()
            .parse()
            .map_or_else(|_| misuse(function, args.first()), |number| Ok(Value::Int(number))),
        (Function::Min | Function::Max, [Value::List(items)]) => extreme(function, items),
        (Function::Min | Function::Max, _) => extreme(function, args),
        _ => misuse(function, args.first()),
    }
}

fn integer(whole: f64) -> RunResult<Value> {
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&whole);
    if fits { Ok(Value::Int(whole as i64)) } else { overflow(format!("{whole:?}")) }
}

/// Halves go away from zero. Negative digits round to tens, hundreds and so on.
fn round_to(number: &Value, digits: i64) -> RunResult<Value> {
    let scale = 10_f64.powi(digits.unsigned_abs().min(308) as i32);
    match *number {
        Value::Int(_) if digits >= 0 => Ok(number.clone()),
        Value::Int(number) => {
            let (wide, unit) =
                (i128::from(number), 10_i128.pow(digits.unsigned_abs().min(20) as u32));
            let rounded = (wide + wide.signum() * unit / 2) / unit * unit;
            i64::try_from(rounded)
                .map_or_else(|_| overflow(rounded.to_string()), |it| Ok(it.into()))
        }
        Value::Float(number) => {
            let rounded = if digits >= 0 {
                (number * scale).round() / scale
            } else {
                (number / scale).round() * scale
            };
            // A number that is too large to scale has no fraction. Adding zero turns -0.0 into 0.0.
            Ok(Value::Float(if rounded.is_finite() { rounded + 0.0 } else { number }))
        }
        _ => misuse(Function::Round, Some(number)),
    }
}

fn extreme(function: Function, values: &[Value]) -> RunResult<Value> {
    let better = if function == Function::Min { Ordering::Less } else { Ordering::Greater };
    let Some(mut best) = values.first() else { return misuse(function, None) };
    for value in values {
        match compare(value, best) {
            Some(order) if order == better => best = value,
            Some(_) => {}
            None => return misuse(function, Some(value)),
        }
    }
    Ok(best.clone())
}

fn misuse(function: Function, value: Option<&Value>) -> RunResult<Value> {
    let given = value.map_or("an empty list".into(), described);
    raise(format!("`{}` cannot be used on {given}", function.name()))
}
