//! What never runs. Only the first of a stretch is reported, since the rest follows from it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::graph::{Graph, Mark, Trail};
use super::report::{self, Finding, Kind, counted, excerpt};
use crate::world::{Condition, Op, OptionKind, World};

pub fn unreached(world: &World, graph: &Graph) -> Vec<Finding> {
    let has_run = |content: &Content| graph.marks.contains_key(&content.mark(world));
    let (run, missed): (Vec<_>, Vec<_>) = Content::all(world).into_iter().partition(has_run);
    if missed.is_empty() {
        return Vec::new();
    }
    let missed_after = |content: Content| content.next(world).into_iter().filter(|it| !has_run(it));
    let mut guards = FxHashMap::default();
    for (guard, next) in run.iter().flat_map(|&it| missed_after(it).map(move |next| (it, next))) {
        guards.entry(next).or_insert(guard);
    }
    let followers: FxHashSet<_> = missed.iter().flat_map(|&it| missed_after(it)).collect();
    let (firsts, others): (Vec<_>, Vec<_>) =
        missed.iter().partition(|it| guards.contains_key(*it) || !followers.contains(*it));
    let mut claimed: FxHashSet<Content> = firsts.iter().copied().collect();
    let mut findings = Vec::new();
    // What is left after the firsts can only be reached from itself, round a loop.
    for (content, is_first) in
        firsts.into_iter().map(|it| (it, true)).chain(others.into_iter().map(|it| (it, false)))
    {
        if claimed.insert(content) || is_first {
            let (mut behind, mut pending) = (Vec::new(), vec![content]);
            while let Some(from) = pending.pop() {
                pending.extend(
                    missed_after(from)
                        .filter(|&it| claimed.insert(it))
                        .inspect(|&it| behind.push(it)),
                );
            }
            findings.extend(
                Stretch {
                    world,
                    graph,
                    first: content,
                    guard: guards.get(&content).copied(),
                    behind,
                }
                .finding(),
            );
        }
    }
    findings.sort_by_key(|finding| finding.span);
    findings.dedup_by_key(|finding| finding.span);
    findings
}

struct Stretch<'a> {
    world: &'a World,
    graph: &'a Graph,
    first: Content,
    /// What does run, and could lead to it.
    guard: Option<Content>,
    behind: Vec<Content>,
}

impl Stretch<'_> {
    fn finding(&self) -> Option<Finding> {
        let Self { world, graph, first, guard, .. } = *self;
        let guard_block = guard.and_then(|guard| guard.block(world));
        let follows_a_fault = guard_block.is_some_and(|it| {
            graph.faults.contains_key(&it.span)
                && !matches!(it.op, Op::JumpUnless(..) | Op::Wait(_))
        });
        if follows_a_fault || first.option(world).is_some_and(|option| !option.is_written(world)) {
            return None;
        }
        let (subject, verdict) = self.subject();
        let message = match graph.gaps.is_empty() {
            true => format!(
                "{subject} {verdict}{}.",
                self.reason().map_or(String::new(), |it| format!(": {it}"))
            ),
            false => format!("{subject} was not reached in {}.", report::states(graph)),
        };
        let trail = guard.and_then(|guard| graph.marks.get(&guard.mark(world)));
        let is_option = matches!(first, Content::Option(..));
        let route = trail
            .map(|&trail| graph.route(Trail { stop: trail.stop.filter(|_| !is_option), ..trail }));
        Some(Finding {
            kind: Kind::Unreached,
            message: message + &self.rest(),
            span: Some(first.span(world)),
            route,
        })
    }

    /// The routine that it is the first block of.
    fn opens(&self) -> Option<&str> {
        let Content::Block(id, pc) = self.first else { return None };
        let routine = self.world.routine(id);
        let is_within = matches!(self.guard, Some(Content::Block(other, _) | Content::Option(other, ..)) if other == id);
        (!is_within && routine.stops().next()?.0 == pc).then_some(&routine.name)
    }

    fn subject(&self) -> (String, &'static str) {
        match (self.first, self.first.option(self.world), self.opens()) {
            (Content::Room(room), ..) => {
                (format!("The room `{}`", self.world.entity(room).this.id), "is never entered")
            }
            (_, Some(option), _) if matches!(option.kind, OptionKind::Fallback) => {
                ("This fallback".into(), "never runs")
            }
            (_, Some(option), _) => {
                (format!("The option `{}`", option.key.label), "can never be taken")
            }
            (.., Some(name)) => (format!("`{name}`"), "never runs"),
            _ => (format!("`{}`", excerpt(self.world, self.first.span(self.world))), "never runs"),
        }
    }

    fn reason(&self) -> Option<String> {
        let world = self.world;
        let guard = self.guard.and_then(|guard| Some((guard, guard.block(world)?)));
        match (self.first, guard) {
            (Content::Room(room), _) => {
                let exits = self.guard.into_iter().flat_map(|guard| match guard {
                    Content::Room(from) => &world.entity(from).exits[..],
                    _ => &[],
                });
                match exits.into_iter().find(|exit| exit.to == room) {
                    Some(exit) => Some(format!(
                        "the way in at {} never opens",
                        world.sources.locate(exit.span)
                    )),
                    None => self.is_orphan().then(|| "nothing leads to it".into()),
                }
            }
            (Content::Option(..), _) => never_holds(self.first.option(world)?.condition.as_ref()?),
            (Content::Block(routine, _), _) if self.opens().is_some() => {
                let command = world.all_commands().find(|(_, command)| command.routine == routine);
                match command {
                    Some((_, command)) => {
                        never_holds(command.condition.as_ref()?).filter(|_| self.guard.is_some())
                    }
                    None => world
                        .find_action(self.opens()?)
                        .filter(|_| self.guard.is_none())
                        .map(|_| "nothing that runs calls it".into()),
                }
            }
            (Content::Block(_, pc), Some((Content::Block(_, from), instr))) => {
                let code = format!(
                    "`{}` ({})",
                    excerpt(world, instr.span),
                    world.sources.locate(instr.span)
                );
                match instr.op {
                    Op::JumpUnless(_, to) if (from..to).contains(&pc) => {
                        Some(format!("{code} is never true when it is tested"))
                    }
                    Op::JumpUnless(..) => Some(format!("{code} is always true when it is tested")),
                    _ => Some(format!("play never gets past {code}")),
                }
            }
            _ => None,
        }
    }

    fn is_orphan(&self) -> bool {
        self.guard.is_none() && !self.graph.marks.keys().any(|mark| matches!(mark, Mark::Line(..)))
    }

    fn rest(&self) -> String {
        let count = |test: fn(&Content) -> bool| self.behind.iter().filter(|it| test(it)).count();
        let counts = [
            (count(|it| matches!(it, Content::Room(_))), "room"),
            (count(|it| matches!(it, Content::Option(..))), "option"),
            (count(|it| matches!(it, Content::Block(..))), "block"),
        ];
        let parts = report::listed(
            counts.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count, noun)),
        );
        if parts.is_empty() { parts } else { format!(" The same goes for {parts} behind it.") }
    }
}

fn never_holds(condition: &Condition) -> Option<String> {
    let clauses: Vec<_> = condition.clauses.iter().map(|clause| &*clause.text).collect();
    (!clauses.is_empty()).then(|| format!("`{}` is never true there", clauses.join(" and ")))
}
