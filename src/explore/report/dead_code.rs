//! Puts into words the content that never runs, and why.

use super::content::Content;
use super::words::{counted, excerpt, listed};
use crate::explore::analysis::entity;
use crate::world::{
    Command, Condition, Entity, EntityId, EntityKind, Expr, Op, OptionKind, Pc, Shape, WaitOption,
    World,
};

/// Content that never runs, and all that lies only behind it.
pub struct DeadCode<'a> {
    pub world: &'a World,
    pub first: Content,
    /// What does run, and could lead to it.
    pub guard: Option<Content>,
    pub behind: Vec<Content>,
}

impl DeadCode<'_> {
    /// For a search that was complete.
    pub fn message(&self) -> String {
        let (subject, verdict) = self.subject();
        let reason = self.reason().map_or(String::new(), |it| format!(": {it}"));
        let rest = amounts(self.behind.iter());
        let rest =
            if rest.is_empty() { rest } else { format!(" The same goes for {rest} behind it.") };
        format!("{subject} {verdict}{reason}.{rest}")
    }

    /// The routine that it is the first block of.
    fn opens(&self) -> Option<&str> {
        let Content::Block(id, pc) = self.first else { return None };
        let routine = self.world.routine(id);
        let is_within = matches!(self.guard, Some(Content::Block(other, _) | Content::Option(other, ..)) if other == id);
        (!is_within && routine.stops().next()?.0 == pc).then_some(&routine.name)
    }

    /// The command whose code it starts, with its owner.
    pub fn command(&self) -> Option<(Option<&Entity>, &Command)> {
        let Content::Block(routine, _) = self.first else { return None };
        self.opens()?;
        self.world.all_commands().find(|(_, command)| command.routine == routine)
    }

    /// The quest or task whose state it sets, and the state.
    fn progress(&self) -> Option<(&Entity, &str)> {
        let Op::Set { target: Expr::Attr(owner, name), value: Expr::Const(state) } =
            &self.first.block(self.world)?.op
        else {
            return None;
        };
        let goal = self.world.entity(entity(owner)?);
        let is_goal = matches!(goal.this.kind, EntityKind::Quest | EntityKind::Task);
        (is_goal && *name == "state").then_some((goal, state.as_str()?))
    }

    /// What it is, and what it never does.
    pub fn subject(&self) -> (String, String) {
        let world = self.world;
        let named = |it: &Entity| format!("The {} `{}`", it.this.kind.noun(), it.this.id);
        if let Some((goal, state)) = self.progress() {
            return (named(goal), format!("is never {state}"));
        }
        let (subject, verdict) = match (self.first, self.first.option(world), self.command()) {
            (Content::Room(room), ..) => (named(world.entity(room)), "is never entered"),
            (_, Some(WaitOption { kind: OptionKind::Fallback, .. }), _) => {
                ("This fallback".into(), "never runs")
            }
            (_, Some(option), _) => {
                (format!("The option `{}`", option.key.label), "can never be taken")
            }
            (.., Some((owner, command))) => {
                let thing = owner.filter(|_| !matches!(command.shape, Shape::Bare));
                let thing = thing.map_or(String::new(), |it| format!(" {}", it.this.id));
                (format!("The command `{}{thing}`", command.verb), "is never on offer")
            }
            _ => {
                let name = self
                    .opens()
                    .map_or_else(|| excerpt(world, self.first.span(world)), String::from);
                (format!("`{name}`"), "never runs")
            }
        };
        (subject, verdict.into())
    }

    fn reason(&self) -> Option<String> {
        if let Some((goal, _)) = self.progress() {
            return Some(format!("it needs `{}`", spelt(goal.requires.as_ref()?)?));
        }
        match (self.first, self.command(), self.opens()) {
            (Content::Room(room), ..) => self.why_shut(room),
            (Content::Option(..), ..) => {
                never_holds(self.first.option(self.world)?.condition.as_ref()?)
            }
            (_, Some((_, command)), _) => {
                never_holds(command.condition.as_ref()?).filter(|_| self.guard.is_some())
            }
            (.., Some(name)) => {
                let is_uncalled = self.guard.is_none() && self.world.find_action(name).is_some();
                is_uncalled.then(|| "nothing that runs calls it".into())
            }
            _ if self.guard.is_none() => Some("nothing that runs leads to it".into()),
            (Content::Block(_, pc), ..) => self.why_passed_over(pc),
        }
    }

    fn why_shut(&self, room: EntityId) -> Option<String> {
        let Content::Room(from) = self.guard? else { return None };
        let exit = self.world.entity(from).exits.iter().find(|exit| exit.to == room)?;
        let gate =
            exit.condition.as_ref().and_then(spelt).map(|it| format!(", which needs `{it}`,"));
        let at = self.world.sources.locate(exit.span);
        Some(format!("the way in at {at}{} is never taken", gate.unwrap_or_default()))
    }

    fn why_passed_over(&self, pc: Pc) -> Option<String> {
        let (Content::Block(_, from), guard) = (self.guard?, self.guard?.block(self.world)?) else {
            return None;
        };
        let at = self.world.sources.locate(guard.span);
        let code = format!("`{}` ({at})", excerpt(self.world, guard.span));
        Some(match guard.op {
            Op::JumpUnless(_, to) if (from..to).contains(&pc) => {
                format!("{code} is never true when it is tested")
            }
            Op::JumpUnless(..) => format!("{code} is always true when it is tested"),
            Op::For(_) if pc == from + 1 => format!("the list of {code} is always empty"),
            _ => format!("play never gets past {code}"),
        })
    }
}

/// "1 room and 3 blocks", or nothing.
pub fn amounts<'a>(contents: impl Iterator<Item = &'a Content>) -> String {
    let mut counts = [(0, "room"), (0, "option"), (0, "block")];
    for content in contents {
        let kind = match content {
            Content::Room(_) => 0,
            Content::Option(..) => 1,
            Content::Block(..) => 2,
        };
        counts[kind].0 += 1;
    }
    listed(counts.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count, noun)))
}

fn spelt(condition: &Condition) -> Option<String> {
    let clauses: Vec<_> = condition.clauses.iter().map(|clause| &*clause.text).collect();
    (!clauses.is_empty()).then(|| clauses.join(" and "))
}

fn never_holds(condition: &Condition) -> Option<String> {
    spelt(condition).map(|test| format!("`{test}` is never true there"))
}
