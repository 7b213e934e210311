//! Every expression of a world, with what becomes of its value.

use ustr::Ustr;

use crate::source::{FileKind, fold};
use crate::world::{
    ATTR, ArgPattern, BinaryOp, Builtin, Command, Condition, EntityId, EntityKind, Expr, Instr,
    LocalId, Op, OptionKind, Param, ParamKind, PatternPart, Routine, RoutineId, Shape, SlotKind,
    Speech, Value, VarId, WaitOption, World,
};

/// Something that holds values, as far as the code tells before it runs. `None` is any entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Var(VarId),
    Attr(Option<EntityId>, Ustr),
    Location(Option<EntityId>),
    /// What an NPC holds. Unlike a room's, nothing built in can add to it.
    Stock(EntityId),
    Visits(Option<EntityId>),
    Turns,
    LastChoiceIndex,
    Once(Ustr),
    Said(Ustr),
    Local(RoutineId, u32),
    /// The result of any call.
    Returned,
    /// An event's argument, or else the list of them all. The name is folded.
    Argument(Ustr, Option<usize>),
    /// Stands for Lua, and for the insides of lists and maps: all that goes here is needed whole.
    Opaque,
}

impl Slot {
    pub fn argument(event: &str, position: Option<usize>) -> Self {
        Self::Argument(Ustr::from(&fold(event)), position)
    }

    /// The slot that an expression reads or fills, if it names one.
    pub fn named_by(expr: &Expr, routine: RoutineId) -> Option<Self> {
        Some(match expr {
            Expr::Local(id) => Self::Local(routine, id.0),
            Expr::Var(id) => Self::Var(*id),
            Expr::Attr(base, name) if *name == ATTR.location => Self::Location(entity(base)),
            Expr::Attr(base, name) if *name == ATTR.contents => match **base {
                Expr::Const(Value::Entity(it)) if it.kind == EntityKind::Npc => {
                    Self::Stock(it.index)
                }
                _ => Self::Location(None),
            },
            Expr::Attr(base, name) => Self::Attr(entity(base), *name),
            Expr::Builtin(Builtin::Inventory) => Self::Location(None),
            Expr::Builtin(Builtin::Turns) => Self::Turns,
            Expr::Builtin(Builtin::LastChoiceIndex) => Self::LastChoiceIndex,
            _ => return None,
        })
    }
}

/// The entity that an expression always is.
pub fn entity(expr: &Expr) -> Option<EntityId> {
    match expr {
        Expr::Const(Value::Entity(entity)) => Some(entity.index),
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub enum Use<'w> {
    /// It is only shown, so all that matters is whether it faults.
    Shown(&'w Expr),
    Tested(&'w Expr),
    /// It says what to act on, or is a bound.
    Obeyed(&'w Expr),
    Stored(&'w Expr, Slot),
    Copied(Slot, Slot),
    /// It is given a value that no expression spells, which may be a negative number.
    Filled(Slot),
}

/// Each with the routine whose locals it sees.
pub fn uses(world: &World) -> Vec<(RoutineId, Use<'_>)> {
    let mut found =
        Finder { world, routine: RoutineId::TYPED, entities: Vec::new(), uses: Vec::new() };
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
    if world
        .sources
        .iter()
        .any(|(_, file)| file.kind() == FileKind::Lua && file.text().contains("call"))
    {
        for routine in &world.routines {
            found
                .add((0..routine.params as u32).map(|at| Use::Filled(Slot::Local(routine.id, at))));
        }
    }
    found.uses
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
    entities: Vec<Slot>,
    uses: Vec<(RoutineId, Use<'w>)>,
}

impl<'w> Finder<'w> {
    fn add(&mut self, uses: impl IntoIterator<Item = Use<'w>>) {
        self.uses.extend(uses.into_iter().map(|it| (self.routine, it)));
    }

    fn local(&self, id: LocalId) -> Slot {
        Slot::Local(self.routine, id.0)
    }

    fn condition(&mut self, condition: Option<&'w Condition>) {
        let clauses = condition.into_iter().flat_map(|condition| &condition.clauses);
        self.add(clauses.map(|clause| Use::Tested(&clause.expr)));
    }

    fn outside_routines(&mut self) {
        let world = self.world;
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
                    self.add([Use::Obeyed(list), Use::Filled(self.local(*local))]);
                }
                PatternPart::Slot(local, SlotKind::Int) => {
                    self.add([Use::Filled(self.local(*local))])
                }
                PatternPart::Slot(_, SlotKind::Text) | PatternPart::Word(_) => {}
                PatternPart::Slot(local, _) => self.entities.push(self.local(*local)),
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
            self.add([Use::Copied(Slot::argument(event, Some(position)), self.local(local))]);
            if params.get(position).is_some_and(|param| param.kind == Some(ParamKind::Entity)) {
                self.entities.push(self.local(local));
            }
        }
    }

    fn code(&mut self, routine: &'w Routine) {
        self.routine = routine.id;
        routine.waits().flat_map(|(_, wait)| &wait.options).for_each(|it| self.option(it));
        for (pc, instr) in routine.code.iter().enumerate() {
            if !is_own_guard(&routine.code, pc) {
                self.op(&instr.op);
            }
        }
    }

    fn op(&mut self, op: &'w Op) {
        let into = op.target().map(|target| self.filled_by(target));
        let is_known = match op {
            Op::Roll(roll) => is_natural(&roll.low),
            _ => matches!(op, Op::Set { .. }),
        };
        self.add(into.filter(|_| !is_known).map(Use::Filled));
        match op {
            Op::Say(Speech::One(text), _) => self.add([Use::Shown(text)]),
            Op::Say(..) | Op::Emit { .. } => self.add(op.inputs().into_iter().map(Use::Shown)),
            Op::Set { value, .. } => self.add(into.map(|slot| Use::Stored(value, slot))),
            Op::JumpUnless(test, _) => self.add([Use::Tested(test)]),
            Op::For(head) => self.add([
                Use::Obeyed(&head.list),
                Use::Filled(self.local(head.item)),
                Use::Copied(self.local(head.held), Slot::Opaque),
                Use::Copied(self.local(head.position), Slot::Opaque),
            ]),
            Op::Call { routine, args, .. }
            | Op::Goto { routine, args }
            | Op::Interrupt { then: Some(routine), args } => {
                self.add(
                    (0..).zip(args).map(|(at, arg)| Use::Stored(arg, Slot::Local(*routine, at))),
                );
                self.add(into.map(|slot| Use::Copied(Slot::Returned, slot)));
            }
            Op::Return(value) => self.add([Use::Stored(value, Slot::Returned)]),
            Op::Lua { call, .. } => {
                self.add(call.args.iter().map(|arg| Use::Stored(arg, Slot::Opaque)));
                self.add([Use::Copied(Slot::Returned, Slot::Opaque)]);
            }
            Op::Prompt(prompt) => {
                // An answer that goes into a map is needed whole, whatever its field is called.
                let named = Slot::named_by(&prompt.into, self.routine);
                self.add(named.zip(into).map(|(named, into)| Use::Copied(named, into)));
                self.add([
                    Use::Obeyed(&prompt.min),
                    Use::Obeyed(&prompt.max),
                    Use::Shown(&prompt.text),
                ]);
            }
            Op::Wait(_) => {}
            _ => self.add(op.inputs().into_iter().map(Use::Obeyed)),
        }
    }

    /// Also notes what says where the target is.
    fn filled_by(&mut self, target: &'w Expr) -> Slot {
        self.add(target.children().map(Use::Obeyed));
        let is_entity = |base: &Expr| match base {
            Expr::Const(_) | Expr::Builtin(_) | Expr::Lookup(..) => true,
            Expr::Local(id) => self.entities.contains(&self.local(*id)),
            _ => false,
        };
        match target {
            Expr::Attr(base, _) if !is_entity(base) => Slot::Opaque,
            _ => Slot::named_by(target, self.routine).unwrap_or(Slot::Opaque),
        }
    }

    fn option(&mut self, option: &'w WaitOption) {
        self.condition(option.condition.as_ref());
        if let Some((item, list)) = &option.each {
            self.add([Use::Obeyed(list), Use::Filled(self.local(*item))]);
        }
        match &option.kind {
            OptionKind::Text { label, .. } => self.add([Use::Shown(label)]),
            OptionKind::Event { event, pattern, params } => {
                let event = self.world.event(*event);
                let declared = event.params.as_deref().unwrap_or_default();
                self.bind(&event.name, params.iter().copied().enumerate(), declared);
                for (position, part) in pattern.iter().enumerate() {
                    match part {
                        ArgPattern::Equal(value) => self.add([Use::Obeyed(value)]),
                        ArgPattern::Bind(local) => {
                            self.bind(&event.name, [(position, *local)].into_iter(), declared);
                        }
                        ArgPattern::Any => {}
                    }
                }
            }
            OptionKind::Wild { name, args } => {
                self.add([Use::Copied(Slot::argument(name, None), self.local(*args))]);
            }
            OptionKind::Fallback | OptionKind::Automatic(_) => {}
        }
    }
}
