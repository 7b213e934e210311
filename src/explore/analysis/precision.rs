//! How finely a value must be told from others, and the classes of values that follow from that.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use crate::source::fold;
use crate::world::Value;

/// Numbers this large are kept apart, so that an overflow close at hand is found.
const HUGE: i64 = 1 << 40;
/// No more classes than this are listed for one input.
const MOST_CLASSES: usize = 128;

/// Divides all values into classes, such that the values of one class lead to the same play.
///
/// The least precision tells only types apart, and true from false. [`Self::join`] gives the
/// classes that both of its sides need.
#[derive(Clone, Debug, PartialEq)]
pub struct Precision {
    /// Every value is a class of its own, and the other fields are unused.
    is_exact: bool,
    /// The numbers that it is compared with, in order. Each is a class, as is each gap.
    bounds: Vec<f64>,
    /// It may be added to, so every number up to the highest bound is a class.
    rises: bool,
    falls: bool,
    /// Integers are also told apart by their remainders after dividing by this.
    period: i64,
    /// The strings and ids that it is tested for being equal to, in order.
    texts: Vec<Arc<str>>,
    /// One of those is an entity, which equals its id in any case of letters.
    names_entity: bool,
    /// Something is done with it that faults on the wrong type.
    is_typed: bool,
    /// Ink uses it, which turns strings into numbers and finds truth in lists, so those are exact.
    is_in_ink: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Class<'a> {
    Exactly(&'a Value),
    Type(Discriminant<Value>),
    /// A number between two bounds, or beyond them all.
    Gap {
        is_float: bool,
        bounds_below: usize,
        remainder: i64,
    },
}

impl Precision {
    pub const TYPE: Self = Self::plain(false);
    pub const EXACT: Self = Self::plain(true);

    const fn plain(is_exact: bool) -> Self {
        Self {
            is_exact,
            bounds: Vec::new(),
            rises: false,
            falls: false,
            period: 1,
            texts: Vec::new(),
            names_entity: false,
            is_typed: false,
            is_in_ink: false,
        }
    }

    /// Enough to tell whether a value equals a constant.
    pub fn to_equal(constant: &Value) -> Self {
        match constant {
            Value::Nil | Value::Bool(_) => Self::TYPE,
            Value::Str(text) => Self { texts: vec![text.clone()], ..Self::TYPE },
            Value::Entity(entity) => {
                Self { texts: vec![entity.id.as_str().into()], names_entity: true, ..Self::TYPE }
            }
            other => match other.as_float().filter(|number| number.abs() < HUGE as f64) {
                Some(number) => Self { bounds: vec![number], ..Self::TYPE },
                None => Self::EXACT,
            },
        }
    }

    /// Enough to tell whether a value is below a constant, or above it.
    pub fn to_order(constant: &Value) -> Self {
        if constant.as_float().is_some() { Self::to_equal(constant).typed() } else { Self::EXACT }
    }

    pub fn to_divide_by(period: i64) -> Self {
        if period > 0 { Self { period, ..Self::TYPE }.typed() } else { Self::EXACT }
    }

    pub fn typed(self) -> Self {
        Self { is_typed: !self.is_exact, ..self }
    }

    pub fn in_ink(self) -> Self {
        Self { is_in_ink: !self.is_exact, ..self }.typed()
    }

    pub fn is_for_ink(&self) -> bool {
        self.is_in_ink
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether one value of a type is as good as any other.
    pub fn is_by_type(&self) -> bool {
        !self.is_exact && self.bounds.is_empty() && self.texts.is_empty() && self.period == 1
    }

    /// Whether values of every type can be tried without a fault for their type.
    pub fn takes_any_type(&self) -> bool {
        !self.is_exact && !self.is_typed
    }

    pub fn join(&self, other: &Self) -> Self {
        let factor = other.period / greatest_common_divisor(self.period, other.period);
        let period = self.period.checked_mul(factor);
        let Some(period) = period.filter(|_| !self.is_exact && !other.is_exact) else {
            return Self::EXACT;
        };
        let mut bounds = [&self.bounds[..], &other.bounds].concat();
        bounds.sort_by(f64::total_cmp);
        bounds.dedup();
        let mut texts = [&self.texts[..], &other.texts].concat();
        texts.sort();
        texts.dedup();
        Self {
            is_exact: false,
            bounds,
            rises: self.rises || other.rises,
            falls: self.falls || other.falls,
            period,
            texts,
            names_entity: self.names_entity || other.names_entity,
            is_typed: self.is_typed || other.is_typed,
            is_in_ink: self.is_in_ink || other.is_in_ink,
        }
    }

    /// What is needed of a number that may have this added to it any number of times. A count
    /// that has risen past the bounds never comes back, but one below them may yet arrive.
    pub fn before_adding(self, amount: f64) -> Self {
        match amount {
            _ if self.period > 1 && amount.fract() != 0.0 => Self::EXACT,
            _ if self.bounds.is_empty() => self,
            0.0.. => Self { rises: true, ..self },
            _ => Self { falls: true, ..self },
        }
    }

    /// For the same quantity, counted in units that are this many times smaller.
    pub fn scaled(self, factor: i64) -> Self {
        let bounds: Vec<_> =
            self.bounds.iter().map(|bound| (bound * factor as f64).round()).collect();
        let fits = self.period == 1 && bounds.iter().all(|bound| bound.abs() < HUGE as f64);
        if fits { Self { bounds, ..self } } else { Self::EXACT }
    }

    /// The numbers that it is compared with.
    pub fn bounds(&self) -> &[f64] {
        &self.bounds
    }

    /// Whether all counts from 1 up are alike.
    pub fn is_full_at_one(&self) -> bool {
        !self.is_exact && !self.falls && self.period == 1 && self.bounds.iter().all(|&it| it < 1.0)
    }

    /// The number above which a rising count is not told apart.
    pub fn cap(&self) -> Option<f64> {
        self.bounds.last().copied().filter(|_| self.rises && !self.falls)
    }

    pub fn class<'a>(&self, value: &'a Value) -> Class<'a> {
        let is_named = |name: &str| self.texts.iter().any(|text| fold(text) == fold(name));
        let gap = |number: f64, is_float, remainder| {
            let bounds_below = self.bounds.partition_point(|&bound| bound < number);
            let is_own_class = self.bounds.get(bounds_below) == Some(&number)
                || (self.rises && bounds_below < self.bounds.len())
                || (self.falls && bounds_below > 0);
            (!is_own_class).then_some(Class::Gap { is_float, bounds_below, remainder })
        };
        let shared = match value {
            _ if self.is_exact => None,
            Value::Bool(_) | Value::Ink(_) => None,
            Value::Str(_) | Value::List(_) | Value::Entity(_) if self.is_in_ink => None,
            Value::Int(number) if number.unsigned_abs() > HUGE.unsigned_abs() => None,
            Value::Int(number) => gap(*number as f64, false, number.rem_euclid(self.period)),
            Value::Float(_) if self.period > 1 => None,
            Value::Float(number) => gap(*number, true, 0),
            Value::Str(text) if is_named(text) => None,
            Value::Entity(entity) if is_named(&entity.id) => None,
            _ => Some(Class::Type(discriminant(value))),
        };
        shared.unwrap_or(Class::Exactly(value))
    }

    /// One integer of each class in a range, unless there are too many classes.
    pub fn integers(&self, low: i64, high: i64) -> Option<Vec<i64>> {
        let (mut found, mut next) = (Vec::new(), low);
        while next <= high {
            let value = Value::Int(next);
            let last = match self.class(&value) {
                Class::Gap { bounds_below, .. } => {
                    let bound = self.bounds.get(bounds_below);
                    bound.map_or(HUGE, |bound| bound.ceil() as i64 - 1).min(high)
                }
                _ => next,
            };
            // The numbers nearest to 1 make the plainest routes.
            let first = 1.min(last.saturating_sub(self.period - 1)).max(next);
            let count = last.abs_diff(first).min(self.period.unsigned_abs() - 1);
            (found.len() as u64 + count < MOST_CLASSES as u64).then_some(())?;
            found.extend(first..=first + count as i64);
            let Some(after) = last.checked_add(1) else { break };
            next = after;
        }
        Some(found)
    }

    /// The same, for an input that may be any integer.
    pub fn all_integers(&self) -> Option<Vec<i64>> {
        self.integers(-HUGE, HUGE)
    }

    /// One float of each class in a range.
    pub fn floats(&self, low: f64, high: f64) -> Option<Vec<f64>> {
        if self.is_exact || self.rises || self.falls || self.period > 1 {
            return None;
        }
        let inside = self.bounds.iter().copied().filter(|&bound| low < bound && bound < high);
        let marks: Vec<_> = [low].into_iter().chain(inside).chain([high]).collect();
        let between = marks.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let mut found: Vec<Value> = Vec::new();
        for value in between.chain(marks.iter().copied()).map(Value::Float) {
            if found.iter().all(|other| self.class(other) != self.class(&value)) {
                found.push(value);
            }
        }
        (found.len() < MOST_CLASSES).then(|| found.iter().filter_map(Value::as_float).collect())
    }

    /// The same, for an input that may be any float.
    pub fn all_floats(&self) -> Option<Vec<f64>> {
        let (low, high) = (self.bounds.first().unwrap_or(&1.0), self.bounds.last().unwrap_or(&1.0));
        self.floats(low - 2.0, high + 2.0)
    }

    /// The strings that are classes of their own. All other strings are one class.
    pub fn texts(&self) -> Option<&[Arc<str>]> {
        (!self.is_exact && !self.names_entity && !self.is_in_ink).then_some(&self.texts)
    }
}

pub fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
