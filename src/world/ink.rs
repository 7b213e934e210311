//! The values that only ink has.

use std::fmt;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InkValue {
    /// The path of a knot, stitch or label.
    Divert(Ustr),
}

impl InkValue {
    /// As Lua and games see it.
    pub fn plain(&self) -> Value {
        match self {
            Self::Divert(path) => path.as_str().into(),
        }
    }
}

impl fmt::Display for InkValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plain().fmt(f)
    }
}
