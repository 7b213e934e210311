//! How much of a value can change the course of play.

use std::mem::{Discriminant, discriminant};

use crate::world::Value;

/// Any need tells types apart, and true from false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    /// Numbers in this range are told apart. All those below it are alike, as are all those above.
    low: i64,
    high: i64,
    /// Integers are also told apart by their remainders after dividing by this.
    period: i64,
    is_whole: bool,
}

/// Values of one class lead to the same play.
#[derive(PartialEq, Eq, Hash)]
pub enum Class<'a> {
    Exactly(&'a Value),
    Type(Discriminant<Value>),
    Integer { clamped: i64, remainder: i64 },
    FloatOutside { is_above: bool },
}

impl Need {
    pub const TYPE: Self = Self { low: i64::MAX, high: i64::MIN, period: 1, is_whole: false };
    pub const WHOLE: Self = Self { low: i64::MIN, high: i64::MAX, period: 1, is_whole: true };

    /// Enough to compare a value with a constant.
    pub fn to_compare_with(constant: &Value) -> Self {
        match *constant {
            Value::Nil | Value::Bool(_) => Self::TYPE,
            Value::Int(number) => Self { low: number, high: number, ..Self::TYPE },
            Value::Float(number) => {
                Self { low: number.floor() as i64, high: number.ceil() as i64, ..Self::TYPE }
            }
            _ => Self::WHOLE,
        }
    }

    pub fn to_divide_by(period: i64) -> Self {
        if period > 0 { Self { period, ..Self::TYPE } } else { Self::WHOLE }
    }

    pub fn join(self, other: Self) -> Self {
        let factor = other.period / greatest_common_divisor(self.period, other.period);
        match self.period.checked_mul(factor) {
            Some(period) if !self.is_whole && !other.is_whole => {
                let (low, high) = (self.low.min(other.low), self.high.max(other.high));
                Self { low, high, period, is_whole: false }
            }
            _ => Self::WHOLE,
        }
    }

    /// What is needed of a number that may have this added to it any number of times. A count
    /// that has risen past the range never comes back, but one below it may yet arrive.
    pub fn before_adding(self, amount: f64) -> Self {
        match amount {
            _ if self.period > 1 && amount.fract() != 0.0 => Self::WHOLE,
            _ if self.low > self.high => self,
            0.0.. => Self { low: i64::MIN, ..self },
            _ => Self { high: i64::MAX, ..self },
        }
    }

    /// Whether numbers above some bound are all alike.
    pub fn cap(self) -> Option<i64> {
        (self.low <= self.high && self.high < i64::MAX).then_some(self.high)
    }

    pub fn class(self, value: &Value) -> Class<'_> {
        // Numbers this large are kept apart, so that an overflow close at hand is found.
        const HUGE: u64 = 1 << 40;
        let has_range = self.low <= self.high;
        match *value {
            _ if self.is_whole => Class::Exactly(value),
            Value::Bool(_) => Class::Exactly(value),
            Value::Int(number) if number.unsigned_abs() > HUGE => Class::Exactly(value),
            Value::Int(number) => {
                let (low, high) = (self.low.saturating_sub(1), self.high.saturating_add(1));
                let clamped = if has_range { number.clamp(low, high) } else { 0 };
                Class::Integer { clamped, remainder: number.rem_euclid(self.period) }
            }
            Value::Float(number)
                if self.period > 1 || (self.low as f64..=self.high as f64).contains(&number) =>
            {
                Class::Exactly(value)
            }
            Value::Float(number) if has_range => {
                Class::FloatOutside { is_above: number > self.high as f64 }
            }
            _ => Class::Type(discriminant(value)),
        }
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
