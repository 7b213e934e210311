//! What is needed of every value in a world: the part of a state that states are compared on.
//!
//! Needs flow backwards from conditions, and from whatever could fault, through assignments. What
//! Lua reads, and names that are only worked out in play, are learnt as glances during the search.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::need::Need;
use super::things;
use super::uses::{Slot, Use, entity};
use crate::engine::{Glance, Key};
use crate::world::{
    ATTR, BinaryOp, Builtin, EntityId, Expr, Function, Op, RoutineId, Speech, Value, World,
};

#[derive(Default)]
pub struct Needs {
    slots: FxHashMap<Slot, Need>,
    /// All that is needed of an attribute, whoever has it.
    attributes: FxHashMap<Ustr, Need>,
    /// The entities whose attributes Lua goes through.
    listed: BTreeSet<EntityId>,
    has_grown: bool,
}

impl Needs {
    pub fn new(world: &World, uses: &[(RoutineId, Use<'_>)], glances: &BTreeSet<Glance>) -> Self {
        let mut needs = Self::default();
        needs.add_the_engines(world);
        glances.iter().for_each(|&glance| needs.add_glance(glance));
        while std::mem::take(&mut needs.has_grown) {
            for &(routine, it) in uses {
                Flow { needs: &mut needs, routine, is_stored: false }.follow(it);
            }
            for thing in things::whose_place_matters(world, &needs) {
                needs.raise(Slot::Location(Some(thing)), Need::WHOLE);
            }
        }
        needs
    }

    /// What is needed of a value that is stored here.
    pub fn of(&self, slot: Slot) -> Option<Need> {
        let own = self.slots.get(&slot).copied();
        let also = match slot {
            Slot::Opaque | Slot::Once(_) | Slot::Location(Some(EntityId::PLAYER)) => {
                Some(Need::WHOLE)
            }
            Slot::Attr(Some(owner), _) if self.listed.contains(&owner) => Some(Need::WHOLE),
            Slot::Attr(None, _) if !self.listed.is_empty() => Some(Need::WHOLE),
            Slot::Attr(None, name) => self.attributes.get(&name).copied(),
            Slot::Attr(_, name) => self.slots.get(&Slot::Attr(None, name)).copied(),
            Slot::Location(_) => self.slots.get(&Slot::Location(None)).copied(),
            Slot::Visits(_) => self.slots.get(&Slot::Visits(None)).copied(),
            _ => None,
        };
        own.into_iter().chain(also).reduce(Need::join)
    }

    /// Whether states are already compared on all that was glanced at.
    pub fn cover(&self, glance: Glance) -> bool {
        match glance {
            Glance::Value(key) => slot_of(key).and_then(|it| self.of(it)) == Some(Need::WHOLE),
            Glance::Attributes(owner) => self.listed.contains(&owner),
            Glance::Contents => self.of(Slot::Location(None)).is_some(),
            Glance::Dice => true,
        }
    }

    fn add_glance(&mut self, glance: Glance) {
        match glance {
            Glance::Value(key) => {
                slot_of(key).into_iter().for_each(|it| self.raise(it, Need::WHOLE))
            }
            Glance::Attributes(owner) => _ = self.listed.insert(owner),
            Glance::Contents => self.raise(Slot::Location(None), Need::WHOLE),
            Glance::Dice => {}
        }
    }

    fn add_the_engines(&mut self, world: &World) {
        for name in [ATTR.hidden, ATTR.portable, ATTR.can_enter] {
            self.raise(Slot::Attr(None, name), Need::TYPE);
        }
        self.raise(Slot::Attr(None, ATTR.environment), Need::WHOLE);
        // A description that play has replaced, or a text that is not this one's turn, cannot fault.
        for entity in &world.entities {
            for (name, ..) in entity.templates.iter().filter(|it| !things::is_harmless(&it.1)) {
                self.raise(Slot::Attr(Some(entity.this.index), *name), Need::WHOLE);
            }
        }
        for instr in world.routines.iter().flat_map(|routine| &routine.code) {
            if let Op::Say(Speech::Cycle(counter, texts) | Speech::Shuffle(counter, texts), _) =
                &instr.op
                && !texts.iter().all(things::is_harmless)
            {
                self.raise(Slot::Said(*counter), Need::to_divide_by(texts.len() as i64));
            }
        }
    }

    fn raise(&mut self, slot: Slot, need: Need) {
        let need = match slot {
            Slot::Turns | Slot::Visits(_) => need.before_adding(1.0),
            Slot::Location(_) => Need::WHOLE,
            _ => need,
        };
        let raised = self.slots.get(&slot).map_or(need, |old| old.join(need));
        self.has_grown |= self.slots.insert(slot, raised) != Some(raised);
        if let Slot::Attr(_, name) = slot {
            self.attributes.entry(name).and_modify(|all| *all = all.join(need)).or_insert(need);
        }
    }
}

/// Roll counters have none: every outcome of a roll is tried, whatever was rolled before.
pub fn slot_of(key: Key) -> Option<Slot> {
    Some(match key {
        Key::Var(id) => Slot::Var(id),
        Key::Attr(owner, name) => Slot::Attr(Some(owner), name),
        Key::Location(thing) => Slot::Location(Some(thing)),
        Key::Visits(room) => Slot::Visits(Some(room)),
        Key::Turns => Slot::Turns,
        Key::LastChoiceIndex => Slot::LastChoiceIndex,
        Key::Once(mark) => Slot::Once(mark),
        Key::Said(counter) => Slot::Said(counter),
        Key::Rolls(_) => return None,
    })
}

/// Passes a need from an expression to the values that it reads.
struct Flow<'a> {
    needs: &'a mut Needs,
    routine: RoutineId,
    is_stored: bool,
}

impl Flow<'_> {
    fn follow(mut self, it: Use<'_>) {
        match it {
            Use::Shown(expr) => self.demand(expr, None),
            Use::Tested(expr) => self.demand(expr, Some(Need::TYPE)),
            Use::Obeyed(expr) => self.demand(expr, Some(Need::WHOLE)),
            Use::Stored(expr, slot) => {
                self.is_stored = true;
                self.demand(expr, self.needs.of(slot));
            }
            Use::Copied(from, to) => self.raise(from, self.needs.of(to)),
        }
    }

    fn raise(&mut self, slot: Slot, need: Option<Need>) {
        need.into_iter().for_each(|need| self.needs.raise(slot, need));
    }

    fn demand_within(&mut self, expr: &Expr, need: Option<Need>) {
        expr.children().for_each(|child| self.demand(child, need));
    }

    /// With no need, what remains is whatever decides whether the expression faults.
    fn demand(&mut self, expr: &Expr, need: Option<Need>) {
        // The type of these results depends on no more than the types that go in.
        let in_full = need.filter(|&need| need != Need::TYPE).map(|_| Need::WHOLE);
        if let Some(slot) = Slot::named_by(expr, self.routine) {
            self.raise(slot, need);
        }
        match expr {
            Expr::Not(inner) => self.demand(inner, need.map(|_| Need::TYPE)),
            Expr::Binary(op, pair) => self.binary(*op, &pair[0], &pair[1], need),
            Expr::Choose(parts) => {
                let matters = need.is_some() || !parts[1..].iter().all(things::is_harmless);
                self.demand(&parts[0], matters.then_some(Need::TYPE));
                parts[1..].iter().for_each(|branch| self.demand(branch, need));
            }
            Expr::List(_) | Expr::Map(_) | Expr::Text(_) => self.demand_within(expr, in_full),
            Expr::Function(Function::Visited, args) => {
                self.raise(Slot::Visits(args.first().and_then(entity)), need);
                self.demand_within(expr, Some(Need::WHOLE));
            }
            Expr::Function(Function::Min | Function::Max, args) if args.len() == 1 => {
                self.demand_within(expr, Some(Need::WHOLE));
            }
            Expr::Negate(_) | Expr::Function(..) => {
                self.demand_within(expr, in_full.or(Some(Need::TYPE)));
            }
            _ => self.demand_within(expr, Some(Need::WHOLE)),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, need: Option<Need>) {
        use BinaryOp::*;
        let (typed, whole) = (need.or(Some(Need::TYPE)), Some(Need::WHOLE));
        let is_loose = typed == Some(Need::TYPE);
        let against =
            |other: &Expr| constant(other).map_or(whole, |it| Some(Need::to_compare_with(&it)));
        let number = |side: &Expr| constant(side)?.as_float();
        let shifted =
            |amount: Option<f64>| typed.zip(amount).map(|(it, by)| it.before_adding(by)).or(whole);
        let needs = match op {
            And | Or if need.is_none() && things::is_harmless(right) => [None, None],
            And | Or => [typed, need],
            Equal | NotEqual if need.is_none() => [None, None],
            Less | LessOrEqual | Greater | GreaterOrEqual if need.is_none() => [typed, typed],
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                [against(right), against(left)]
            }
            Has => {
                // Where the thing is not a constant, the engine glances at its location.
                entity(right).into_iter().for_each(|it| self.raise(Slot::Location(Some(it)), need));
                [whole.filter(|_| *left != Expr::Builtin(Builtin::Inventory)), whole]
            }
            // Doubling overflows within a few dozen inputs.
            Multiply if self.is_stored => [whole, whole],
            Add if self.is_stored && left == right => [whole, whole],
            Add | Subtract | Multiply if is_loose => [typed, typed],
            Add => [shifted(number(right)), shifted(number(left))],
            Subtract => [shifted(number(right).map(|amount| -amount)), whole],
            Divide | Remainder if is_loose => [typed, Some(Need::to_compare_with(&0.into()))],
            Remainder => [
                constant(right).and_then(|it| it.as_int()).map(Need::to_divide_by).or(whole),
                whole,
            ],
            Multiply | Divide => [whole, whole],
        };
        self.demand(left, needs[0]);
        self.demand(right, needs[1]);
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Const(value) => Some(value.clone()),
        Expr::Negate(inner) => constant(inner)?.as_int()?.checked_neg().map(Value::Int),
        _ => None,
    }
}
