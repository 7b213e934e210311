//! What a search has shown, in an author's words.

use rustc_hash::FxHashMap;

use super::Explorer;
use super::graph::Graph;
use super::needs::Needs;
use super::softlocks::softlocks;
use super::unreached::unreached;
use super::uses::Slot;
use crate::debug::Route;
use crate::engine::Status;
use crate::source::{FileKind, Span};
use crate::world::{ATTR, Dialect, Ending, EntityKind, Op, VarId, World};

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub states: usize,
    /// One for each block that ends the story, the nearest first.
    pub endings: Vec<Finding>,
    /// The most serious kinds first.
    pub findings: Vec<Finding>,
    /// A sentence for each thing that was cut off or sampled.
    pub gaps: Vec<String>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    pub span: Option<Span>,
    /// It has the fewest inputs that show the thing. For what never runs, it goes as near as it can.
    pub route: Option<Route>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ending(Ending),
    Fault,
    Unwinnable,
    Softlock,
    Unreached,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ending(ending) => Status::from(ending).name(),
            Self::Fault => "fault",
            Self::Unwinnable => "unwinnable",
            Self::Softlock => "softlock",
            Self::Unreached => "unreached",
        }
    }

    /// Whether it spoils the story for a player.
    pub fn is_serious(self) -> bool {
        matches!(self, Self::Fault | Self::Unwinnable | Self::Softlock)
    }
}

impl Report {
    pub(super) fn new(explorer: &Explorer<'_>, graph: &Graph, needs: &Needs) -> Self {
        let world = explorer.world;
        let findings = [
            faults(graph),
            unwinnable(world, graph).into_iter().collect(),
            softlocks(explorer, graph, needs),
            unreached(world, graph),
        ];
        Self {
            states: graph.states().max(1),
            endings: endings(world, graph),
            findings: findings.concat(),
            gaps: graph.gaps.iter().map(|gap| gap.describe(world)).collect(),
            assumptions: assumptions(explorer, needs),
        }
    }

    /// Nothing was cut off or sampled.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// What was searched, and how much was found.
    pub fn summary(&self) -> String {
        let states = counted(self.states, "state");
        let extent = if self.is_complete() {
            format!("Searched completely, in {states}")
        } else {
            format!("Searched in part, in {states}")
        };
        format!(
            "{extent}: {}, {}.",
            counted(self.endings.len(), "ending"),
            counted(self.findings.len(), "finding")
        )
    }
}

fn endings(world: &World, graph: &Graph) -> Vec<Finding> {
    let mut endings: Vec<_> = graph.endings.iter().collect();
    endings.sort_by_key(|(_, trail)| **trail);
    let blocks =
        world.routines.iter().flat_map(|it| it.stops().map(move |(_, block)| (block.span, it)));
    let routines: FxHashMap<_, _> = blocks.collect();
    let finding = |(&(ending, span), &trail): (&(Ending, Option<Span>), _)| {
        let route = graph.route(trail);
        let inputs =
            counted(route.changes.iter().filter(|it| it.change.is_input()).count(), "input");
        let place = span.and_then(|span| routines.get(&span));
        let message = place
            .map_or(format!("After {inputs}."), |it| format!("In `{}`, after {inputs}.", it.name));
        Finding { kind: Kind::Ending(ending), message, span, route: Some(route) }
    };
    endings.into_iter().map(finding).collect()
}

fn faults(graph: &Graph) -> Vec<Finding> {
    let mut faults: Vec<_> = graph.faults.iter().collect();
    faults.sort_by_key(|(_, (trail, _))| *trail);
    let findings = faults.into_iter().map(|(&span, (trail, message))| Finding {
        kind: Kind::Fault,
        message: message.clone(),
        span: Some(span),
        route: Some(graph.route(*trail)),
    });
    findings.collect()
}

fn unwinnable(world: &World, graph: &Graph) -> Option<Finding> {
    let is_won = graph.endings.keys().any(|(ending, _)| *ending == Ending::Won);
    (graph.gaps.is_empty() && !is_won).then_some(())?;
    let mut blocks = world.routines.iter().flat_map(|routine| &routine.code);
    let mut scripts = world.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
    let wins = |line: &str| line.split("--").next().is_some_and(|code| code.contains("story.win"));
    let span = blocks
        .find(|instr| matches!(instr.op, Op::End(Ending::Won)))
        .map(|instr| instr.span)
        .or_else(|| {
            scripts.find_map(|(id, file)| {
                Some(world.sources.line_span(id, file.text().lines().position(wins)? as u32 + 1))
            })
        })?;
    let message = "The story has a win written here, but no way of playing reaches any win.".into();
    Some(Finding { kind: Kind::Unwinnable, message, span: Some(span), route: None })
}

fn assumptions(explorer: &Explorer<'_>, needs: &Needs) -> Vec<String> {
    let world = explorer.world;
    let items = world.entities_of(EntityKind::Item).iter();
    let portable: Vec<_> = items
        .filter(|item| {
            item.attribute(ATTR.portable).is_some_and(|it| it.is_truthy())
                || (item.dialect == Dialect::Classic
                    && item.commands.iter().any(|it| &*it.verb == "take"))
        })
        .map(|item| item.this)
        .collect();
    let variables =
        (0..).zip(&world.variables).map(|(id, it)| (Slot::Var(VarId(id)), it.name.as_str()));
    let unread = listed(
        variables
            .clone()
            .filter(|(slot, _)| needs.of(*slot).is_none())
            .map(|(_, name)| format!("`{name}`")),
    );
    let scenery =
        portable.iter().filter(|item| needs.of(Slot::Location(Some(item.index))).is_none());
    let scenery = listed(scenery.map(|item| format!("`{}`", item.id)));
    let counts = variables.chain([(Slot::Turns, "turns")]);
    let capped = listed(
        counts
            .filter_map(|(slot, name)| Some(format!("`{name}` above {}", needs.of(slot)?.cap()?))),
    );
    let sentences = [
        (!explorer.drops && !portable.is_empty(), "The built-in `drop` is not tried (`--drops` tries it).".into()),
        (true, "Values that cannot change the course of play are ignored, and are taken not to overflow.".into()),
        (!unread.is_empty(), format!("Nothing depends on {unread}.")),
        (!scenery.is_empty(), format!("Nothing depends on the whereabouts of {scenery}.")),
        (!capped.is_empty(), format!("Counts are capped, so that these are all alike: {capped}.")),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}

pub(super) fn states(graph: &Graph) -> String {
    counted(graph.states().max(1), "state")
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b and c", leaving out all but the first few.
pub(super) fn listed(parts: impl Iterator<Item = String>) -> String {
    const MOST: usize = 4;
    let mut parts: Vec<_> = parts.collect();
    if parts.len() > MOST {
        let more = parts.split_off(MOST - 1).len();
        parts.push(format!("{more} more"));
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// A block as the author wrote it, in a few words.
pub(super) fn excerpt(world: &World, span: Span) -> String {
    const LONGEST: usize = 60;
    // The span of a block that is an object runs from its name to the end of its params.
    let (name, params) = world.sources.text(span).split_once("\"params\"").unwrap_or_default();
    let text = match name.trim_end_matches(|c: char| c.is_whitespace() || "\",".contains(c)) {
        "" => world.sources.text(span).into(),
        name => format!("{name} {}", params.split_once('"').map_or("", |(_, params)| params)),
    };
    let words = text.replace("\\\"", "\"").split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    }
}
