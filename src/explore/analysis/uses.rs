//! Every expression of a world, with what becomes of its value.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{Cell, entity};
use super::constants::Constants;
use super::text::Text;
use crate::script::{Effect, Site};
use crate::source::Span;
use crate::world::{
    ArgPattern, BinaryOp, Builtin, Command, Condition, Expr, InkOp, Instr, LocalId, Op, OptionKind,
    Param, ParamKind, PatternPart, Pc, Routine, RoutineId, Sequence, Shape, SlotKind, Target,
    Transfer, Trigger, Value, WaitOption, World,
};

#[derive(Clone, Copy)]
pub enum Use<'w> {
    /// It is only shown, so all that matters is whether it faults.
    Shown(&'w Expr),
    Tested(&'w Expr),
    /// It says what to act on, or is a bound.
    Exact(&'w Expr),
    Stored(&'w Expr, Cell),
    Copied(Cell, Cell),
    /// It is given a value that no expression spells, which may be a negative number.
    Filled(Cell),
    /// It is shown, or becomes part of a string that ink is making.
    Written(&'w Expr),
    /// A cell is given a position in one of ink's sequences.
    Advanced(&'w Sequence, Cell),
    /// An option takes an event only if this argument equals the value.
    Matched(Cell, &'w Expr),
}

#[derive(Default)]
pub struct Uses<'w> {
    pub text: Text,
    pub constants: Constants,
    /// Each with the routine whose locals it sees.
    pub all: Vec<(RoutineId, Use<'w>)>,
    /// For the roll or prompt at a place: the cell that takes its value, and the target as written.
    pub fills: FxHashMap<Span, (Cell, RoutineId, &'w Expr)>,
}

impl<'w> Uses<'w> {
    /// `questions` are the author's conditions, which are tested at every wait.
    pub fn new(world: &'w World, scripts: &[Site], questions: &[&'w Expr]) -> Self {
        let (text, constants) = (Text::new(world), Constants::new(world, scripts));
        let (entities, uses) = (FxHashSet::default(), Self { text, constants, ..Self::default() });
        let mut found = Finder { world, routine: RoutineId::TYPED, entities, uses };
        found.add(questions.iter().copied().map(Use::Tested));
        found.outside_routines();
        world.all_commands().for_each(|(_, command)| found.command(command));
        for event in &world.events {
            for handler in &event.handlers {
                found.routine = handler.routine;
                found.condition(handler.condition.as_ref());
                let locals = (0..world.routine(handler.routine).params as u32).map(LocalId);
                found.bind(&event.name, locals.enumerate(), &handler.params);
            }
        }
        world.routines.iter().for_each(|routine| found.code(routine));
        if scripts.iter().any(|site| matches!(site.effect, Effect::Call(_))) {
            for routine in &world.routines {
                let params = (0..routine.params as u32).map(|at| Cell::Local(routine.id, at));
                found.add(params.map(Use::Filled));
            }
        }
        found.uses
    }
}

/// A constant that is a whole number, and not negative.
pub fn is_natural(expr: &Expr) -> bool {
    matches!(expr, Expr::Const(Value::Int(0..)))
}

/// A block that only guards the next, which moves the thing that it asks about. What it finds
/// matters only if something else reads where that thing is.
pub fn is_own_guard(code: &[Instr], pc: usize) -> bool {
    let [guard, Instr { op: Op::Move { thing, .. }, is_stop: false, .. }, ..] = &code[pc..] else {
        return false;
    };
    matches!(&guard.op, Op::JumpUnless(Expr::Binary(BinaryOp::Has, pair), to)
        if *to as usize == pc + 2 && pair[1] == *thing && entity(thing).is_some()
            && pair[0] == Expr::Builtin(Builtin::Inventory))
}

struct Finder<'w> {
    world: &'w World,
    routine: RoutineId,
    /// The locals that are known to hold entities, and so not maps.
    entities: FxHashSet<Cell>,
    uses: Uses<'w>,
}

impl<'w> Finder<'w> {
    fn add(&mut self, uses: impl IntoIterator<Item = Use<'w>>) {
        self.uses.all.extend(uses.into_iter().map(|it| (self.routine, it)));
    }

    fn local(&self, id: LocalId) -> Cell {
        Cell::Local(self.routine, id.0)
    }

    fn condition(&mut self, condition: Option<&'w Condition>) {
        let clauses = condition.into_iter().flat_map(|condition| &condition.clauses);
        self.add(clauses.map(|clause| Use::Tested(&clause.expr)));
    }

    fn outside_routines(&mut self) {
        let world = self.world;
        self.add(world.hooks.intro.iter().map(|(text, _)| Use::Shown(text)));
        world.global_conditions.iter().for_each(|it| self.condition(Some(&it.condition)));
        for entity in &world.entities {
            self.add(entity.templates.iter().map(|(_, text, _)| Use::Shown(text)));
            for exit in &entity.exits {
                self.condition(exit.condition.as_ref());
                self.add(exit.refusal.iter().map(Use::Shown));
            }
        }
    }

    fn command(&mut self, command: &'w Command) {
        self.routine = command.routine;
        self.condition(command.condition.as_ref());
        self.add(command.refusal.iter().map(Use::Shown));
        let Shape::Patterns(patterns) = &command.shape else { return };
        for part in patterns.iter().flatten() {
            match part {
                PatternPart::Slot(local, SlotKind::In(list)) => {
                    self.add([Use::Exact(list), Use::Filled(self.local(*local))]);
                }
                PatternPart::Slot(local, SlotKind::Int) => {
                    self.add([Use::Filled(self.local(*local))])
                }
                PatternPart::Slot(_, SlotKind::Text) | PatternPart::Word(_) => {}
                PatternPart::Slot(local, _) => _ = self.entities.insert(self.local(*local)),
            }
        }
    }

    fn bind(
        &mut self,
        event: &str,
        locals: impl Iterator<Item = (usize, LocalId)>,
        params: &[Param],
    ) {
        for (position, local) in locals {
            self.add([Use::Copied(Cell::argument(event, Some(position)), self.local(local))]);
            if params.get(position).is_some_and(|param| param.kind == Some(ParamKind::Entity)) {
                self.entities.insert(self.local(local));
            }
        }
    }

    fn code(&mut self, routine: &'w Routine) {
        self.routine = routine.id;
        for (pc, instr) in routine.code.iter().enumerate() {
            if let Op::Wait(wait) = &instr.op {
                wait.options.iter().for_each(|option| self.option(option));
            }
            if !is_own_guard(&routine.code, pc) {
                self.op(instr, pc as Pc);
            }
        }
    }

    fn op(&mut self, Instr { op, span, .. }: &'w Instr, pc: Pc) {
        let into = op.target().map(|target| self.filled_by(target));
        if let (Op::Roll(_) | Op::Prompt(_), Some((cell, target))) = (op, into.zip(op.target())) {
            // Two rolls at one place cannot be told apart as they are made.
            let fill = self.uses.fills.entry(*span).or_insert((cell, self.routine, target));
            fill.0 = if fill.0 == cell { cell } else { Cell::Opaque };
        }
        let is_known = match op {
            Op::Roll(roll) => is_natural(&roll.low),
            _ => matches!(op, Op::Set { .. }),
        };
        self.add(into.filter(|_| !is_known).map(Use::Filled));
        match op {
            Op::Say(..) | Op::Emit { .. } => self.add(op.inputs().into_iter().map(Use::Shown)),
            Op::Set { value, .. } => self.add(into.map(|cell| Use::Stored(value, cell))),
            Op::JumpUnless(test, _) => self.add([Use::Tested(test)]),
            Op::For(head) => self.add([
                Use::Exact(&head.list),
                Use::Filled(self.local(head.item)),
                Use::Copied(self.local(head.held), Cell::Opaque),
                Use::Copied(self.local(head.position), Cell::Opaque),
            ]),
            Op::Call { routine, args, .. }
            | Op::Goto { routine, args }
            | Op::Interrupt { then: Some(routine), args } => {
                self.add(
                    (0..).zip(args).map(|(at, arg)| Use::Stored(arg, Cell::Local(*routine, at))),
                );
                self.add(into.map(|cell| Use::Copied(Cell::Returned, cell)));
            }
            Op::Return(value) => self.add([Use::Stored(value, Cell::Returned)]),
            Op::Lua { call, .. } => {
                self.add(call.args.iter().map(|arg| Use::Stored(arg, Cell::Opaque)));
                self.add([Use::Copied(Cell::Returned, Cell::Opaque)]);
            }
            Op::Prompt(prompt) => {
                // An answer that goes into a map matters exactly, whatever its field is called.
                let named = Cell::named_by(&prompt.into, self.routine);
                self.add(named.zip(into).map(|(named, into)| Use::Copied(named, into)));
                self.add([
                    Use::Exact(&prompt.min),
                    Use::Exact(&prompt.max),
                    Use::Shown(&prompt.text),
                ]);
            }
            Op::Wait(wait) => {
                self.add(wait.ink.iter().flat_map(|it| &it.tags).map(|it| Use::Shown(&it.1)))
            }
            Op::Ink(op) => self.ink(op, pc, into),
            // A flow is known by its arguments. Any operation that is not above may do anything.
            _ => {
                self.add(op.inputs().into_iter().map(Use::Exact));
                for (routine, _) in op.transfers().into_iter().filter_map(Transfer::routine) {
                    let params = 0..self.world.routine(routine).params as u32;
                    self.add(params.map(|at| Use::Filled(Cell::Local(routine, at))));
                }
            }
        }
    }

    fn ink(&mut self, op: &'w InkOp, pc: Pc, into: Option<Cell>) {
        match op {
            InkOp::Write { text, .. } if self.uses.text.captured.contains(&(self.routine, pc)) => {
                self.add([Use::Written(text)]);
            }
            InkOp::Write { text, .. } => self.add([Use::Shown(text)]),
            InkOp::EndString { .. } => self.add(into.map(|cell| Use::Copied(Cell::Written, cell))),
            InkOp::Advance(sequence) => self.add(into.map(|cell| Use::Advanced(sequence, cell))),
            InkOp::Divert(divert) => {
                for place in self.world.ink.destinations(divert) {
                    let param = |(at, arg)| Use::Stored(arg, Cell::Local(place.routine, at));
                    self.add((0..).zip(&divert.args).map(param));
                }
                let target = if let Target::Value(it) = &divert.target { Some(it) } else { None };
                self.add(divert.args.iter().map(Use::Shown));
                self.add(divert.carried.iter().chain(target).map(Use::Exact));
                self.add(into.map(|cell| Use::Copied(Cell::Returned, cell)));
            }
            InkOp::Seed(seed) => self.add([Use::Exact(seed)]),
            InkOp::StartString | InkOp::Visit { .. } | InkOp::Stop(_) | InkOp::Unbound(_) => {}
        }
    }

    /// Also notes what says where the target is.
    fn filled_by(&mut self, target: &'w Expr) -> Cell {
        self.add(target.children().map(Use::Exact));
        let is_entity = |base: &Expr| match base {
            Expr::Const(_) | Expr::Builtin(_) | Expr::Lookup(..) => true,
            Expr::Local(id) => self.entities.contains(&self.local(*id)),
            _ => false,
        };
        match target {
            Expr::Attr(base, _) if !is_entity(base) => Cell::Opaque,
            _ => Cell::named_by(target, self.routine).unwrap_or(Cell::Opaque),
        }
    }

    fn option(&mut self, option: &'w WaitOption) {
        self.condition(option.condition.as_ref());
        if let Some((item, list)) = &option.each {
            self.add([Use::Exact(list), Use::Filled(self.local(*item))]);
        }
        match &option.kind {
            OptionKind::Text { label, .. } => self.add([Use::Shown(label)]),
            OptionKind::Event { event, pattern, params } => {
                let event = self.world.event(*event);
                let declared = event.params.as_deref().unwrap_or_default();
                self.bind(&event.name, params.iter().copied().enumerate(), declared);
                for (position, part) in pattern.iter().enumerate() {
                    match part {
                        ArgPattern::Equal(value) => {
                            let argument = Cell::argument(&event.name, Some(position));
                            self.add([Use::Exact(value), Use::Matched(argument, value)]);
                        }
                        ArgPattern::Bind(local) => {
                            self.bind(&event.name, [(position, *local)].into_iter(), declared);
                        }
                        ArgPattern::Any => {}
                    }
                }
            }
            OptionKind::Wild { name, args } => {
                self.add([Use::Copied(Cell::argument(name, None), self.local(*args))]);
            }
            OptionKind::Automatic(Trigger::After { duration, timer }) => {
                self.add([Use::Exact(duration), Use::Exact(timer)]);
            }
            OptionKind::Fallback | OptionKind::Automatic(_) => {}
        }
    }
}
