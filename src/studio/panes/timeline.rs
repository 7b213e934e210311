//! The tree of all that was played. Branches hang under the input that they last shared.

use std::collections::HashMap;
use std::ops::Range;

use super::{Item, Listed, NOT_LOADED, Target, hint};
use crate::debug::{Moment, TimelineView};
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

/// Deeper branches are drawn at this depth.
const DEEPEST: usize = 8;

#[derive(Default)]
pub struct TimelinePane {
    runs: Vec<Run>,
}

/// Changes of one branch that are drawn one under another.
struct Run {
    first_row: usize,
    /// A position in the view's branches. `None` is the current one.
    branch: Option<usize>,
    changes: Range<usize>,
    depth: usize,
}

impl TimelinePane {
    /// Lays the tree out, at a cost that depends on its branches alone. Returns the present's row.
    pub fn update(&mut self, view: &View) -> usize {
        self.runs.clear();
        let Some(timeline) = view.story.as_ref().map(|story| &story.timeline) else { return 0 };
        let mut children: HashMap<Option<u32>, Vec<usize>> = HashMap::new();
        for (index, branch) in timeline.branches.iter().enumerate() {
            children.entry(branch.parent.map(|parent| parent.0)).or_default().push(index);
        }
        children
            .values_mut()
            .for_each(|list| list.sort_by_key(|&at| std::cmp::Reverse(timeline.branches[at].fork)));
        let mut to_draw = vec![(None, timeline.first..timeline.first + timeline.line.len() + 1, 0)];
        let mut first_row = 0;
        while let Some((branch, mut changes, depth)) = to_draw.pop() {
            let id = branch.map(|at: usize| timeline.branches[at].id.0);
            if let Some(at) = children.get_mut(&id).and_then(Vec::pop) {
                let child = &timeline.branches[at];
                let split = (child.fork + 1).clamp(changes.start, changes.end);
                to_draw.push((branch, split..changes.end, depth));
                to_draw.push((
                    Some(at),
                    child.fork + 1..child.fork + 1 + child.changes.len(),
                    depth + 1,
                ));
                changes.end = split;
            }
            let rows = changes.len();
            self.runs.extend((rows > 0).then_some(Run { first_row, branch, changes, depth }));
            first_row += rows;
        }
        let is_present =
            |run: &&Run| run.branch.is_none() && run.changes.contains(&timeline.cursor);
        let present = self.runs.iter().find(is_present);
        present.map_or(0, |run| run.first_row + timeline.cursor - run.changes.start)
    }
}

impl Listed for TimelinePane {
    fn len(&self, _: &View) -> usize {
        self.runs.last().map_or(0, |run| run.first_row + run.changes.len())
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        let timeline = &view.story.as_ref()?.timeline;
        let run =
            &self.runs[self.runs.partition_point(|run| run.first_row <= index).checked_sub(1)?];
        let input = run.changes.start + index - run.first_row;
        let (branch, row) = match run.branch {
            None => (None, current_row(timeline, input)),
            Some(at) => {
                let branch = timeline.branches.get(at)?;
                let change = branch.changes.get(input - branch.fork - 1)?;
                let joint = if input == branch.fork + 1 { "├─○ " } else { "│ ○ " };
                let lines = "│ ".repeat(run.depth.min(DEEPEST) - 1);
                let lead = Styled::new("ui.dim", format!("{input:>4} {lines}{joint}"));
                (Some(branch.id), Row::new(lead, Styled::new("ui.dim", change.to_string())))
            }
        };
        Some(Item { target: Target::Moment(branch, Moment { input, step: None }), ..row.into() })
    }

    fn placeholder(&self, _: &View, keymap: &Keymap) -> Styled {
        hint(keymap, NOT_LOADED)
    }
}

fn current_row(timeline: &TimelineView, input: usize) -> Row {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let change = (input - timeline.first).checked_sub(1).and_then(|at| timeline.line.get(at));
    let root = if timeline.first == 0 { "the start" } else { "the oldest moment kept" };
    let text = change.map_or(root.into(), ToString::to_string);
    let role = match text.chars().next() {
        _ if input > timeline.cursor || change.is_none() => "ui.dim",
        Some('!') => "story.event",
        Some(':') => "story.debugger",
        _ => "ui.text",
    };
    let number = Styled::new("ui.dim", format!("{input:>4} "));
    let mut body = Styled::new(role, text);
    let lead = match (input.cmp(&timeline.cursor), &timeline.diverged) {
        (Less, _) => number.with("ui.accent", "● "),
        (Equal, _) => {
            body.push("debug.current.marker", "  ← now");
            number.with("debug.current.marker", "◉ ")
        }
        (Greater, Some(reason)) if input == timeline.cursor + 1 => {
            let body = body.with("diagnostic.error", format!("  {reason}"));
            return Row::wrapping(number.with("diagnostic.error", "✗ "), body);
        }
        (Greater, _) => number.with("ui.dim", "○ "),
    };
    Row::new(lead, body)
}
