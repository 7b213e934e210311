//! What ink has without any declaration.

use crate::ink::ExprKind;
use crate::world::{InkFn, Value};

/// The built-in functions that are not just an [`InkFn`], with how many arguments each takes.
const SPECIAL: [(&str, usize); 4] =
    [("RANDOM", 2), ("LIST_RANDOM", 1), ("SEED_RANDOM", 1), ("TURNS", 0)];

pub fn builtins() -> impl Iterator<Item = (&'static str, usize)> {
    InkFn::NAMED.into_iter().map(|(name, _, params)| (name, params)).chain(SPECIAL)
}

pub fn is_builtin(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase()) && builtins().any(|it| it.0 == name)
}

/// It changes no variable, and gives the same result ahead of the choices beside it.
pub fn is_pure_builtin(name: &str) -> bool {
    is_builtin(name) && name != "CHOICE_COUNT"
}

/// The value of a number or a truth value.
pub fn as_value(kind: &ExprKind) -> Option<Value> {
    match *kind {
        ExprKind::Bool(flag) => Some(flag.into()),
        ExprKind::Int(number) => Some(i64::from(number).into()),
        ExprKind::Float(number) => Value::ink_float(number),
        _ => None,
    }
}
