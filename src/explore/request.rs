//! What is asked of the explorer, and within what limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::gaps::Gap;
use crate::debug::Route;
use crate::engine::{Machine, Settings};
use crate::source::Span;
use crate::world::{Expr, World};

#[derive(Clone, Copy)]
pub struct Explorer<'a> {
    pub world: &'a Arc<World>,
    pub settings: Settings,
    /// With none, there is a limit on the states that are listed one by one, and it falls if a
    /// value seems to grow without end.
    pub max_states: Option<u32>,
    /// When the search started, and how long it may take.
    pub time: Option<(Instant, Duration)>,
    /// Whether to try the built-in `drop`.
    pub drops: bool,
    /// The folded verbs and events that are not tried.
    pub skipped: &'a [String],
    /// Conditions that should hold at every wait.
    pub always: &'a [String],
    /// Recorded ways through the story. A search that cannot try everything starts from them too.
    pub guides: &'a [Route],
    /// Uses the search of sets even where the states are few enough to list, to test it.
    pub forces_sets: bool,
    /// Setting it ends the search, with what has been found so far.
    pub cancel: &'a AtomicBool,
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
    /// Is told of each ending and fault as it is found, perhaps more than once.
    pub on_found: &'a (dyn Fn(&str, Option<Span>) + Sync),
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub found: f64,
    /// The states whose every move has been tried.
    pub searched: f64,
}

/// A condition that is tested at every wait.
pub struct Question {
    pub text: String,
    pub expr: Expr,
    /// The search is for a state where it holds, and not for one where it fails.
    pub is_wanted: bool,
}

impl Question {
    pub fn new(world: &World, text: &str, is_wanted: bool) -> anyhow::Result<Self> {
        let expr = crate::load::expression(world, &[], text).map_err(anyhow::Error::msg)?;
        Ok(Self { text: text.trim().into(), expr, is_wanted })
    }

    /// A condition that cannot be worked out does not hold.
    pub fn is_answered_by(&self, machine: &Machine) -> bool {
        machine.value_of(&self.expr).is_ok_and(|value| value.is_truthy()) == self.is_wanted
    }
}

impl<'a> Explorer<'a> {
    pub fn new(world: &'a Arc<World>, settings: Settings, cancel: &'a AtomicBool) -> Self {
        Self {
            world,
            settings,
            max_states: None,
            time: None,
            drops: false,
            skipped: &[],
            always: &[],
            guides: &[],
            forces_sets: false,
            cancel,
            on_progress: &|_| {},
            on_found: &|_, _| {},
        }
    }

    /// Why the search must end now, if it must.
    pub(super) fn interruption(&self) -> Option<Gap> {
        let cancelled = self.cancel.load(Ordering::Relaxed).then_some(Gap::Cancelled);
        cancelled.or_else(|| self.has_used(1.0).then_some(Gap::Time))
    }

    /// A search of sets that does not finish shows nothing, so it leaves time for another.
    pub(super) fn must_stop_sets(&self) -> bool {
        self.cancel.load(Ordering::Relaxed) || self.has_used(0.7)
    }

    fn has_used(&self, share: f64) -> bool {
        self.time.is_some_and(|(start, time)| start.elapsed() >= time.mul_f64(share))
    }
}
