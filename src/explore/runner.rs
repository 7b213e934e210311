//! Makes one move on the real machine, and follows it.

use rustc_hash::FxHashSet;

use super::analysis::Cell;
use super::moves::Move;
use super::outcome::{Action, Mark};
use super::plan::Plan;
use crate::engine::{
    Access, Change, Halt, Key, Machine, Observer, Place, Read, ReadLog, Status, Unobserved,
};
use crate::script::{Dice, Flow};
use crate::source::Span;
use crate::world::{Ending, EntityId, Value, WaitOption};

/// A wait with more options than this is worked out once for each state, not for each way there.
pub const MANY_OPTIONS: usize = 16;

/// Follows one run.
pub struct Recorder<'a> {
    plan: &'a Plan<'a>,
    log: ReadLog,
    /// The marks that need no noting.
    is_known: &'a dyn Fn(Mark) -> bool,
    /// The thing whose command this is.
    owner: Option<EntityId>,
    /// The rolls still to come that are forced.
    pub forced: usize,
    /// The run is given up at the first roll that is not forced, to be made again for each outcome.
    pub branches: bool,
    pub pauses_everywhere: bool,
    /// The latest block or Lua line.
    pub place: Option<Place>,
    /// The first roll that was not forced.
    pub free_roll: Option<(Dice, Span)>,
    /// The outcomes of all such rolls, which a route must force if it is to replay.
    pub free_rolls: Vec<Value>,
    /// Where the latest roll was made.
    roll_place: Span,
    is_at_text: bool,
    /// The input itself did nothing but use up a turn.
    pub is_idle: bool,
    /// What has happened, each with its stop.
    pub marks: Vec<(Mark, Option<u64>)>,
    marked: FxHashSet<Mark>,
    has_written: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(plan: &'a Plan<'a>, log: ReadLog, is_known: &'a dyn Fn(Mark) -> bool) -> Self {
        Self {
            plan,
            log,
            is_known,
            owner: None,
            forced: 0,
            branches: false,
            pauses_everywhere: false,
            place: None,
            free_roll: None,
            free_rolls: Vec::new(),
            roll_place: Span::default(),
            is_at_text: false,
            is_idle: false,
            marks: Vec::new(),
            marked: FxHashSet::default(),
            has_written: false,
        }
    }

    /// Forces rolls, then makes a move if there is one. It is false if the story refuses.
    /// `keeps_record` is for a machine that may be copied while it is inside Lua.
    pub fn start(
        &mut self,
        machine: &mut Machine,
        (rolls, it): (&[Value], Option<&Move>),
        keeps_record: bool,
    ) -> bool {
        self.forced = rolls.len();
        let force = |roll: &Value| {
            machine.apply(&Change::Roll(roll.clone()).into(), &mut Unobserved).is_ok()
        };
        if !rolls.iter().all(force) {
            return false;
        }
        let Some(it) = it else { return true };
        self.owner = it.owner;
        match (&it.action, &it.command) {
            (_, Some(command)) => {
                let is_made = machine.make_move(command, self);
                self.is_idle = !self.has_written && machine.has_only_a_turn_left();
                is_made
            }
            (Action::Option(option), _) if keeps_record && machine.is_inside_lua() => {
                let change = self.log.unlogged(|| machine.change_for(option));
                change.is_some_and(|change| machine.apply(&change.into(), self).is_ok())
            }
            (Action::Option(option), _) => {
                machine.take(option, self);
                true
            }
            (Action::Change(change), _) => {
                machine.prepare_for(Some(change), self.plan.counts_positions());
                machine.apply(&Change::clone(change).into(), self).is_ok()
            }
        }
    }

    /// Runs to the next halt, going past the blocks that only show text.
    pub fn run_to_halt(&mut self, machine: &mut Machine) -> Halt {
        loop {
            let halt = machine.run_to_halt(self);
            if !std::mem::take(&mut self.is_at_text) || self.must_branch() {
                return halt;
            }
            machine.skip_line(|at| self.plan.uses.text.shown.contains(&at));
        }
    }

    /// Runs until the story rests, or makes a roll that it must branch on.
    pub fn run(&mut self, machine: &mut Machine) {
        while self.run_to_halt(machine) != Halt::Rests && !self.must_branch() {
            machine.pass_halt(self);
        }
    }

    pub fn must_branch(&self) -> bool {
        self.branches && self.free_roll.is_some()
    }

    /// The ending or the fault that the story has come to.
    pub fn end(&self, machine: &Machine) -> Option<Mark> {
        let last = self.place.map(|place| place.span(&self.plan.world.sources));
        match machine.status() {
            Status::Won => Some(Mark::Ending(Ending::Won, last)),
            Status::Lost => Some(Mark::Ending(Ending::Lost, last)),
            Status::Ended => Some(Mark::Ending(Ending::Ended, last)),
            _ => machine.fault().map(|fault| Mark::Fault(fault.span)),
        }
    }

    /// Something else has put its commands within reach elsewhere, or it has joined a stock that is read.
    fn comes_to_matter(&self, thing: EntityId, place: &Value) -> bool {
        let has_commands = !self.plan.world.entity(thing).commands.is_empty();
        let stock = place.as_entity().and_then(|it| self.plan.relevance.of(Cell::Stock(it.index)));
        (has_commands && Some(thing) != self.owner) || stock.is_some()
    }

    fn mark(&mut self, mark: Mark, stop: Option<u64>) {
        if !(self.is_known)(mark) && self.marked.insert(mark) {
            self.marks.push((mark, stop));
        }
    }
}

impl Observer for Recorder<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.place = Some(place);
        self.mark(Mark::at(place), Some(step));
        self.is_at_text = self.log.is_on()
            && matches!(place, Place::Block(span) if self.plan.text_blocks.contains(&span));
        let pauses = self.is_at_text || self.pauses_everywhere || self.must_branch();
        if pauses { Flow::Pause } else { Flow::Run }
    }

    fn wrote(&mut self, place: Place, key: Key, _: &Value, new: &Value) {
        self.log.push(Access::Write(key));
        self.has_written = true;
        match key {
            Key::Rolls(_) => self.roll_place = place.span(&self.plan.world.sources),
            Key::Visits(room) => self.mark(Mark::Room(room), None),
            Key::Location(thing) if self.comes_to_matter(thing, new) => {
                self.log.push(Access::Unforeseen(Read::Value(key)));
            }
            _ => {}
        }
    }

    fn took(&mut self, option: &WaitOption) {
        self.mark(Mark::Option(option.span), None);
    }

    fn rolled(&mut self, dice: Dice, value: &Value) {
        match self.forced.checked_sub(1) {
            Some(left) => self.forced = left,
            None => {
                self.free_roll.get_or_insert((dice, self.roll_place));
                self.free_rolls.push(value.clone());
            }
        }
    }
}
