//! The functions of the standard library.

use super::error::RunResult;
use super::eval::Eval;
use crate::world::{StandardFunction, Value};

pub(super) fn call(_: &Eval, function: StandardFunction, _: &[Value]) -> RunResult<Value> {
    match function {}
}
