//! Follows one run of one move.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::graph::{Graph, Mark};
use super::search::Plan;
use super::uses::Slot;
use crate::engine::{Key, Observer, Place, Read};
use crate::script::{Dice, Flow};
use crate::source::Span;
use crate::world::{EntityId, Value, WaitOption};

#[derive(Default)]
pub struct Seen {
    /// The latest block or Lua line.
    pub place: Option<Place>,
    /// The first roll that was not forced.
    pub free_roll: Option<(Dice, Span)>,
    /// What has not run before, each with its stop.
    pub marks: Vec<(Mark, Option<u64>)>,
    marked: FxHashSet<Mark>,
    /// The things that have been moved in a way that makes their whereabouts matter.
    pub glances: BTreeSet<Read>,
}

pub struct Watch<'a> {
    pub plan: &'a Plan<'a>,
    pub graph: &'a Graph,
    /// The thing whose command this is.
    pub owner: Option<EntityId>,
    /// The rolls still to come that are forced.
    pub forced: usize,
    /// The run is given up at the first roll that is not forced, to be made again for each outcome.
    pub branches: bool,
    pub seen: Seen,
}

impl Watch<'_> {
    /// Something else has put its commands within reach elsewhere, or it has joined a stock that is read.
    fn comes_to_matter(&self, thing: EntityId, place: &Value) -> bool {
        let has_commands = !self.plan.world.entity(thing).commands.is_empty();
        let stock = place.as_entity().and_then(|it| self.plan.needs.of(Slot::Stock(it.index)));
        (has_commands && Some(thing) != self.owner) || stock.is_some()
    }

    fn mark(&mut self, mark: Mark, stop: Option<u64>) {
        if !self.graph.marks.contains_key(&mark) && self.seen.marked.insert(mark) {
            self.seen.marks.push((mark, stop));
        }
    }
}

impl Observer for Watch<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.seen.place = Some(place);
        self.mark(Mark::at(place), Some(step));
        if self.branches && self.seen.free_roll.is_some() { Flow::Pause } else { Flow::Run }
    }

    fn wrote(&mut self, _: Place, key: Key, _: &Value, new: &Value) {
        match key {
            Key::Visits(room) => self.mark(Mark::Room(room), None),
            Key::Location(thing) if self.comes_to_matter(thing, new) => {
                self.seen.glances.insert(Read::Value(key));
            }
            _ => {}
        }
    }

    fn took(&mut self, option: &WaitOption) {
        self.mark(Mark::Option(option.span), None);
    }

    fn rolled(&mut self, dice: Dice, _: &Value) {
        match self.forced.checked_sub(1) {
            Some(left) => self.forced = left,
            None => {
                let span = self.seen.place.map(|place| place.span(&self.plan.world.sources));
                self.seen.free_roll.get_or_insert((dice, span.unwrap_or_default()));
            }
        }
    }
}
