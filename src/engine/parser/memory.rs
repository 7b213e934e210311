//! What the parser remembers from one line to the next.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {}

impl Memory {
    pub fn drop_rest(&mut self) {}
}

#[derive(Clone, Debug)]
pub struct Pending {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {}
