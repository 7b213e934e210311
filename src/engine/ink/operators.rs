//! Ink's arithmetic and comparisons, for all but lists. Its numbers have 32 bits.

use crate::world::{BinaryOp, InkFn, Value};

pub(super) enum Problem {
    /// The function does not take values of these types.
    Types,
    Other(String),
}

type Outcome<T = Value> = Result<T, Problem>;

/// A value as ink prints it.
pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::Int(number) => number.to_string(),
        Value::Float(number) => (*number as f32 + 0.0).to_string(),
        Value::List(items) => items.iter().map(shown).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// In arithmetic, true is 1.
fn whole(value: &Value) -> Option<i64> {
    match value {
        Value::Bool(flag) => Some(i64::from(*flag)),
        other => other.as_int(),
    }
}

fn int(number: i64) -> Outcome<i32> {
    i32::try_from(number)
        .map_err(|_| Problem::Other(format!("{number} does not fit in ink's 32 bits")))
}

fn float(value: &Value) -> Outcome<f32> {
    let number = whole(value).map(|number| number as f64).or(value.as_float());
    number.map(|number| number as f32).ok_or(Problem::Types)
}

fn from_float(number: f32) -> Outcome {
    Value::ink_float(number)
        .ok_or_else(|| Problem::Other("the result is too large, or is not a number".into()))
}

pub(super) fn apply(function: InkFn, values: &[Value]) -> Outcome {
    match values {
        [value] => unary(function, value),
        [a, b] => match (whole(a), whole(b), function) {
            (Some(a), Some(b), _) => integers(function, a, b),
            (.., InkFn::Binary(op))
                if [a, b].iter().any(|it| it.as_float().or(whole(it).map(|_| 0.0)).is_none()) =>
            {
                others(op, a, b)
            }
            _ => floats(function, float(a)?, float(b)?),
        },
        _ => Err(Problem::Types),
    }
}

fn unary(function: InkFn, value: &Value) -> Outcome {
    match (function, whole(value)) {
        (InkFn::Float, _) => from_float(float(value)?),
        (InkFn::Negate, Some(number)) => Ok(i64::from(int(number)?.wrapping_neg()).into()),
        (InkFn::Floor | InkFn::Ceiling | InkFn::Int, Some(number)) => Ok(number.into()),
        (InkFn::Negate, None) => from_float(-float(value)?),
        (InkFn::Floor, None) => from_float(float(value)?.floor()),
        (InkFn::Ceiling, None) => from_float(float(value)?.ceil()),
        (InkFn::Int, None) => Ok(i64::from(float(value)? as i32).into()),
        _ => Err(Problem::Types),
    }
}

fn by_zero() -> Problem {
    Problem::Other("cannot divide by zero".into())
}

#[inline]
pub(super) fn integers(function: InkFn, a: i64, b: i64) -> Outcome {
    let op = match function {
        InkFn::Binary(op) => op,
        InkFn::Min => return Ok(a.min(b).into()),
        InkFn::Max => return Ok(a.max(b).into()),
        InkFn::Pow => return power(int(a)?, int(b)?),
        _ => return Err(Problem::Types),
    };
    if let Some(holds) = op.holds_for(a.cmp(&b)) {
        return Ok(holds.into());
    }
    let (a, b) = (int(a)?, int(b)?);
    Ok(Value::Int(i64::from(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide | BinaryOp::Remainder if b == 0 => return Err(by_zero()),
        BinaryOp::Divide => a.wrapping_div(b),
        BinaryOp::Remainder => a.wrapping_rem(b),
        _ => return Err(Problem::Types),
    })))
}

/// It is whole where it can be.
fn power(base: i32, exponent: i32) -> Outcome {
    match u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)) {
        Some(power) => Ok(i64::from(power).into()),
        None => floats(InkFn::Pow, base as f32, exponent as f32),
    }
}

fn floats(function: InkFn, a: f32, b: f32) -> Outcome {
    from_float(match function {
        InkFn::Min => a.min(b),
        InkFn::Max => a.max(b),
        InkFn::Pow => f64::from(a).powf(f64::from(b)) as f32,
        InkFn::Binary(BinaryOp::Add) => a + b,
        InkFn::Binary(BinaryOp::Subtract) => a - b,
        InkFn::Binary(BinaryOp::Multiply) => a * b,
        InkFn::Binary(BinaryOp::Divide | BinaryOp::Remainder) if b == 0.0 => return Err(by_zero()),
        InkFn::Binary(BinaryOp::Divide) => a / b,
        InkFn::Binary(BinaryOp::Remainder) => a % b,
        InkFn::Binary(op) => {
            let holds = a.partial_cmp(&b).and_then(|order| op.holds_for(order));
            return holds.map(Value::Bool).ok_or(Problem::Types);
        }
        _ => return Err(Problem::Types),
    })
}

/// Beside a string, a number is a string. So is one of the world's entities, by its id.
fn others(op: BinaryOp, a: &Value, b: &Value) -> Outcome {
    let is_text = |value: &Value| matches!(value, Value::Str(_) | Value::Entity(_));
    let is_plain = |value: &Value| is_text(value) || float(value).is_ok();
    match (op, a) {
        (BinaryOp::Has, Value::List(items)) => {
            Ok(items.iter().any(|it| shown(it) == shown(b)).into())
        }
        (BinaryOp::Add, _) if is_plain(a) && is_plain(b) => Ok((shown(a) + &shown(b)).into()),
        (BinaryOp::Has, _) if is_plain(a) && is_plain(b) => Ok(shown(a).contains(&shown(b)).into()),
        (BinaryOp::Equal | BinaryOp::NotEqual, _) => {
            let is_equal = if is_plain(a) && is_plain(b) { shown(a) == shown(b) } else { a == b };
            Ok((is_equal == (op == BinaryOp::Equal)).into())
        }
        _ => Err(Problem::Types),
    }
}
