//! What each operation reads, writes, starts and leads to.
//!
//! The explorer, the map, the lints and `why` all ask here. No match has a `_` arm, so a new
//! operation does not compile until it has given its whole account.

use super::{
    ArgPattern, Divert, DivertKind, Ending, Expr, InkOp, LocalId, LuaCall, Op, OptionKind, Pc,
    RoutineId, SEED_COUNTERS, Speech, Target, Trigger, WaitOption,
};
use crate::source::Atom;

/// Something that an operation can change.
#[derive(Clone, Copy, Debug)]
pub enum Write<'a> {
    /// A local, a variable, an attribute or an element of one, as the code names it.
    Target(&'a Expr),
    /// A local that the operation fills by itself.
    Local(LocalId),
    /// Where a thing is. A nil place is out of play.
    Location {
        thing: &'a Expr,
        place: &'a Expr,
    },
    /// The player's room, and the visits to it.
    Room(&'a Expr),
    /// The counter of a `cycle` or `shuffle`, which it also reads.
    Said(Atom),
    /// The counter of a stream of rolls, which it also reads.
    Rolls(Atom),
    /// The mark of a `once` option, which it also reads. Under a `for`, each item has its own.
    Once(Atom),
    LastChoiceIndex,
    /// The flows of an action, which it also reads.
    Flow(RoutineId),
    /// The cooldown of an option of a `pick`, which it also reads.
    Cooldown(Atom),
    /// Which options of a `pick` ran last, which it also reads.
    Recent(Atom),
    /// One of ink's counters, which it also reads.
    Count(Atom),
    /// The read count of a place in ink, which it also reads, and that place's age.
    Visit(Atom),
    /// The read count and the age of any of ink's `targets`.
    VisitTarget,
    /// Ink's `turns` and `ages`, which it also reads.
    InkTurn,
}

/// Other code that an operation hands control to.
#[derive(Clone, Copy, Debug)]
pub enum Transfer<'a> {
    /// Runs a routine with these arguments, and comes back.
    Call(RoutineId, &'a [Expr]),
    /// Runs a routine in place of this one.
    Goto(RoutineId, &'a [Expr]),
    /// Runs a routine as a flow and comes back. What is after its first wait runs at later inputs.
    Start(RoutineId, &'a [Expr]),
    /// Drops every call, then runs the routine if there is one.
    Interrupt(Option<RoutineId>, &'a [Expr]),
    /// Runs a room's entry, and comes back.
    Enter(&'a Expr),
    /// Runs Lua, and comes back.
    Lua(&'a LuaCall),
    /// Waits for an input, during which global handlers and conditions may run.
    Wait,
    Return(&'a Expr),
    End(Ending),
    /// Goes to one of `InkStory::destinations`. A tunnel, a thread and a function come back.
    /// `->->` returns, or goes to its target in place of the caller.
    Divert(&'a Divert),
    /// Ends a thread of ink: goes on after the `<-` that started it, or else waits at the choices
    /// that have been gathered, or else drops ink's frames and returns.
    EndThread,
}

impl<'a> Transfer<'a> {
    /// The routine that it names, with the arguments for it.
    pub fn routine(self) -> Option<(RoutineId, &'a [Expr])> {
        match self {
            Self::Call(id, args) | Self::Goto(id, args) | Self::Start(id, args) => Some((id, args)),
            Self::Interrupt(id, args) => id.map(|id| (id, args)),
            Self::Enter(_)
            | Self::Lua(_)
            | Self::Wait
            | Self::Return(_)
            | Self::End(_)
            | Self::Divert(_)
            | Self::EndThread => None,
        }
    }
}

impl Op {
    /// Where its own routine can go on after the operation at `pc`. Past the end, it returns.
    pub fn successors(&self, pc: Pc) -> Vec<Pc> {
        match self {
            Self::Say(..)
            | Self::Set { .. }
            | Self::Roll(_)
            | Self::Call { .. }
            | Self::Move { .. }
            | Self::Teleport(_)
            | Self::Lua { .. }
            | Self::Emit { .. }
            | Self::Start { .. }
            | Self::Stop(_)
            | Self::Prompt(_) => vec![pc + 1],
            Self::Pick(pick) => {
                pick.wait.options.iter().map(|option| option.body).chain([pick.exit]).collect()
            }
            Self::Jump(to) => vec![*to],
            Self::JumpUnless(_, to) => vec![pc + 1, *to],
            Self::For(head) => vec![pc + 1, head.exit],
            Self::Wait(wait) => {
                let next = wait.ink.as_ref().filter(|ink| ink.stop.is_none()).map(|_| pc + 1);
                wait.options.iter().map(|option| option.body).chain(next).collect()
            }
            Self::Ink(op) => op.goes_on().then_some(pc + 1).into_iter().collect(),
            Self::Goto { .. } | Self::Return(_) | Self::Interrupt { .. } | Self::End(_) => vec![],
        }
    }

    pub fn transfers(&self) -> Vec<Transfer<'_>> {
        match self {
            Self::Call { routine, args, .. } => vec![Transfer::Call(*routine, args)],
            Self::Goto { routine, args } => vec![Transfer::Goto(*routine, args)],
            Self::Interrupt { then, args } => vec![Transfer::Interrupt(*then, args)],
            Self::Start { routine, args } => vec![Transfer::Start(*routine, args)],
            Self::Teleport(room) => vec![Transfer::Enter(room)],
            Self::Lua { call, .. } => vec![Transfer::Lua(call)],
            Self::Wait(wait) if wait.ink.as_ref().is_some_and(|ink| ink.stop.is_some()) => {
                vec![Transfer::Wait, Transfer::EndThread]
            }
            Self::Prompt(_) | Self::Wait(_) => vec![Transfer::Wait],
            Self::Ink(op) => op.transfer().into_iter().collect(),
            Self::Return(result) => vec![Transfer::Return(result)],
            Self::End(ending) => vec![Transfer::End(*ending)],
            Self::Say(..)
            | Self::Set { .. }
            | Self::Roll(_)
            | Self::Jump(_)
            | Self::JumpUnless(..)
            | Self::For(_)
            | Self::Move { .. }
            | Self::Pick(_)
            | Self::Stop(_)
            | Self::Emit { .. } => vec![],
        }
    }

    /// The expressions that it works out, apart from its target.
    pub fn inputs(&self) -> Vec<&Expr> {
        match self {
            Self::Say(Speech::One(expr), _)
            | Self::Set { value: expr, .. }
            | Self::JumpUnless(expr, _)
            | Self::Return(expr)
            | Self::Teleport(expr) => vec![expr],
            Self::Say(Speech::Cycle(_, args) | Speech::Shuffle(_, args), _)
            | Self::Call { args, .. }
            | Self::Goto { args, .. }
            | Self::Interrupt { args, .. }
            | Self::Start { args, .. }
            | Self::Emit { args, .. } => args.iter().collect(),
            Self::Roll(roll) => vec![&roll.low, &roll.high],
            Self::For(head) => vec![&head.list],
            Self::Move { thing, place } => vec![thing, place],
            Self::Lua { call, .. } => call.args.iter().collect(),
            Self::Prompt(prompt) => vec![&prompt.min, &prompt.max, &prompt.text],
            Self::Wait(wait) => {
                let tags = wait.ink.iter().flat_map(|ink| &ink.tags).map(|(_, tags)| tags);
                wait.options.iter().flat_map(WaitOption::inputs).chain(tags).collect()
            }
            Self::Ink(op) => op.inputs(),
            Self::Pick(pick) => {
                let terms =
                    pick.terms.iter().flat_map(|it| it.cooldown.iter().chain([&it.priority]));
                pick.wait.options.iter().flat_map(WaitOption::inputs).chain(terms).collect()
            }
            Self::Jump(_) | Self::Stop(_) | Self::End(_) => vec![],
        }
    }

    /// What it can change itself. The code that it hands control to has its own account.
    pub fn writes(&self) -> Vec<Write<'_>> {
        match self {
            Self::Set { target, .. } => vec![Write::Target(target)],
            Self::Roll(roll) => vec![Write::Target(&roll.into), Write::Rolls(roll.stream)],
            Self::Prompt(prompt) => vec![Write::Target(&prompt.into)],
            Self::Call { into, .. } | Self::Lua { into, .. } => {
                into.iter().map(Write::Target).collect()
            }
            Self::Say(Speech::Cycle(counter, _) | Speech::Shuffle(counter, _), _) => {
                vec![Write::Said(*counter)]
            }
            Self::For(head) => [head.item, head.held, head.position].map(Write::Local).into(),
            Self::Move { thing, place } => vec![Write::Location { thing, place }],
            Self::Teleport(room) => vec![Write::Room(room)],
            Self::Wait(wait) => {
                let own = wait.options.iter().flat_map(WaitOption::writes);
                let turn = wait.ink.as_ref().map(|_| Write::InkTurn);
                own.chain([Write::LastChoiceIndex]).chain(turn).collect()
            }
            Self::Ink(op) => op.writes(),
            Self::Pick(pick) => {
                let cooling = pick
                    .terms
                    .iter()
                    .filter(|it| it.cooldown.is_some())
                    .map(|it| Write::Cooldown(it.name));
                let own = pick.wait.options.iter().flat_map(WaitOption::writes);
                own.chain(cooling).chain(pick.may_tie.then_some(Write::Recent(pick.name))).collect()
            }
            Self::Start { routine, .. } | Self::Stop(routine) => vec![Write::Flow(*routine)],
            Self::Say(Speech::One(_), _)
            | Self::Jump(_)
            | Self::JumpUnless(..)
            | Self::Goto { .. }
            | Self::Return(_)
            | Self::Interrupt { .. }
            | Self::Emit { .. }
            | Self::End(_) => vec![],
        }
    }

    /// What it assigns to.
    pub fn target(&self) -> Option<&Expr> {
        let target = |write| if let Write::Target(target) = write { Some(target) } else { None };
        self.writes().into_iter().find_map(target)
    }
}

impl InkOp {
    pub fn goes_on(&self) -> bool {
        match self {
            Self::Divert(divert) => !matches!(divert.kind, DivertKind::Go | DivertKind::Leave),
            Self::Stop(_) => false,
            Self::Write { .. }
            | Self::StartString
            | Self::EndString { .. }
            | Self::Visit { .. }
            | Self::Advance(_)
            | Self::Seed(_)
            | Self::Unbound(_) => true,
        }
    }

    fn transfer(&self) -> Option<Transfer<'_>> {
        match self {
            Self::Divert(divert) => Some(Transfer::Divert(divert)),
            Self::Stop(_) => Some(Transfer::EndThread),
            Self::Write { .. }
            | Self::StartString
            | Self::EndString { .. }
            | Self::Visit { .. }
            | Self::Advance(_)
            | Self::Seed(_)
            | Self::Unbound(_) => None,
        }
    }

    fn inputs(&self) -> Vec<&Expr> {
        match self {
            Self::Write { text: expr, .. } | Self::Seed(expr) => vec![expr],
            Self::Divert(divert) => {
                let target = if let Target::Value(it) = &divert.target { Some(it) } else { None };
                divert.args.iter().chain(target).chain(&divert.carried).collect()
            }
            Self::StartString
            | Self::EndString { .. }
            | Self::Visit { .. }
            | Self::Advance(_)
            | Self::Stop(_)
            | Self::Unbound(_) => vec![],
        }
    }

    fn writes(&self) -> Vec<Write<'_>> {
        match self {
            Self::EndString { into, .. } => vec![Write::Target(into)],
            Self::Visit { paths, once } => {
                paths.iter().copied().map(Write::Visit).chain(once.map(Write::Once)).collect()
            }
            Self::Advance(it) if it.is_wording => {
                vec![Write::Target(&it.into), Write::Said(it.counter)]
            }
            Self::Advance(it) => {
                let rolls = it.is_shuffled.then_some(Write::Rolls(it.counter));
                [Write::Target(&it.into), Write::Count(it.counter)]
                    .into_iter()
                    .chain(rolls)
                    .collect()
            }
            Self::Divert(divert) => {
                let visits = match &divert.target {
                    Target::Place { entered, .. } => {
                        entered.iter().copied().map(Write::Visit).collect()
                    }
                    Target::Value(_) => vec![Write::VisitTarget],
                    Target::Caller => vec![],
                };
                divert.into.iter().map(Write::Target).chain(visits).collect()
            }
            Self::Seed(_) => SEED_COUNTERS.map(|name| Write::Count(name.into())).into(),
            Self::Unbound(mark) => vec![Write::Said(*mark)],
            Self::Write { .. } | Self::StartString | Self::Stop(_) => vec![],
        }
    }
}

impl WaitOption {
    pub fn inputs(&self) -> Vec<&Expr> {
        let clauses = self.condition.iter().flat_map(|condition| &condition.clauses);
        let mut inputs: Vec<&Expr> = clauses.map(|clause| &clause.expr).collect();
        inputs.extend(self.each.as_ref().map(|(_, list)| list));
        match &self.kind {
            OptionKind::Text { label, .. } => inputs.push(label),
            OptionKind::Event { pattern, .. } => {
                inputs.extend(pattern.iter().filter_map(|part| match part {
                    ArgPattern::Equal(value) => Some(value),
                    ArgPattern::Bind(_) | ArgPattern::Any => None,
                }));
            }
            OptionKind::Automatic(Trigger::After { duration, timer }) => {
                inputs.extend([duration, timer])
            }
            OptionKind::Automatic(Trigger::When | Trigger::Pick)
            | OptionKind::Wild { .. }
            | OptionKind::Fallback => {}
        }
        inputs
    }

    /// What taking it changes, before its sequence runs.
    pub fn writes(&self) -> Vec<Write<'_>> {
        let mut locals: Vec<LocalId> = self.each.iter().map(|(item, _)| *item).collect();
        match &self.kind {
            OptionKind::Event { pattern, params, .. } => {
                locals.extend(params);
                locals.extend(pattern.iter().filter_map(|part| match part {
                    ArgPattern::Bind(local) => Some(local),
                    ArgPattern::Equal(_) | ArgPattern::Any => None,
                }));
            }
            OptionKind::Wild { args, .. } => locals.push(*args),
            OptionKind::Automatic(_) => locals.extend(self.timer().map(|(timer, _)| timer)),
            OptionKind::Text { .. } | OptionKind::Fallback => {}
        }
        locals.into_iter().map(Write::Local).chain(self.once.map(Write::Once)).collect()
    }
}
