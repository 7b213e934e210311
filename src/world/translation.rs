//! What a world in another language needs as it runs.

use std::sync::Arc;

use super::{Expr, Value};

#[derive(Debug, Default, PartialEq, Hash)]
pub struct Translation {}

impl Translation {
    pub fn show(&self, text: &Arc<str>) -> Arc<str> {
        text.clone()
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Translated {
    pub args: Box<[Expr]>,
}

impl Translated {
    pub fn render(&self, values: &[Value], _: &Translation) -> String {
        values.iter().map(Value::to_string).collect()
    }
}
