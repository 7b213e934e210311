//! Amounts of story time.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Value;

/// Millionths of whatever unit the game counts in. They are whole, so that many short times add up
/// to exactly one long one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ticks(pub i64);

impl Ticks {
    const PER_UNIT: i64 = 1_000_000;
    /// The longest time, in units. Its ticks are exact in a float, and so in any JSON library.
    pub const LONGEST: i64 = 9_000_000_000;
    pub const MAX: Self = Self(Self::LONGEST * Self::PER_UNIT);

    /// Fails with what a time must be.
    pub fn from_value(value: &Value) -> Result<Self, String> {
        let units = value.as_float().filter(|units| (0.0..=Self::LONGEST as f64).contains(units));
        units.map(|units| Self((units * Self::PER_UNIT as f64).round() as i64)).ok_or_else(|| {
            format!("a time must be a number from 0 to {}, not {}", Self::LONGEST, value.brief())
        })
    }

    /// In units: an integer if it is whole.
    pub fn to_value(self) -> Value {
        match self.0 % Self::PER_UNIT {
            0 => Value::Int(self.0 / Self::PER_UNIT),
            _ => Value::Float(self.0 as f64 / Self::PER_UNIT as f64),
        }
    }
}

impl fmt::Display for Ticks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0 as f64 / Self::PER_UNIT as f64)
    }
}
