//! Brings a document up to date with an edit, by parsing only the list items that it touches.

use std::ops::Range;
use std::sync::Arc;

use super::parse::parse_items;
use super::{Document, Json, Kind, Node};
use crate::source::{SourceFile, changed_range};

/// An edit seldom reaches further out than this many lists, and each try parses more.
const MOST_TRIES: usize = 4;

/// Neighbouring items of one list.
struct Run {
    /// The list, and all that it is in.
    containers: Vec<u32>,
    nodes: Range<usize>,
    /// From the first item up to the item or the bracket that follows the last.
    bytes: Range<usize>,
    is_last: bool,
}

impl Document {
    /// False, with nothing changed, if the new text has to be parsed whole.
    pub fn update(&mut self, source: &Arc<SourceFile>, capacity: usize) -> bool {
        if !self.diagnostics.is_empty() || source.flaw().is_some() {
            return false;
        }
        let (old, new) = (self.source.text(), source.text());
        let growth = new.len().wrapping_sub(old.len());
        for run in self.runs_around(changed_range(old, new)).iter().rev().take(MOST_TRIES) {
            let bytes = run.bytes.start..run.bytes.end.wrapping_add(growth);
            let left = capacity.saturating_sub(self.nodes.len() - run.nodes.len());
            let depth = run.containers.len();
            if let Some(items) = parse_items(self.file, source, bytes, run.is_last, depth, left) {
                self.splice(run, items, growth as u32);
                self.source = source.clone();
                return true;
            }
        }
        false
    }

    /// For each list that a change lies in, from the outermost, the items that it touches.
    fn runs_around(&self, change: Range<usize>) -> Vec<Run> {
        let holds = |json: &Json<'_>| {
            let Node { start, end, .. } = json.node();
            (json.is_list() || json.is_object())
                && (start as usize) < change.start
                && change.end < end as usize
        };
        let (mut runs, mut containers, mut next) =
            (Vec::new(), Vec::new(), self.root().filter(holds));
        while let Some(json) = next {
            containers.push(json.index);
            if !json.is_list() {
                next = json.pairs().map(|[_, value]| value).find(holds);
                continue;
            }
            let place = |item: Json<'_>| (item.index as usize, item.node().start as usize);
            let first = json.items().take_while(|&item| place(item).1 <= change.start).last();
            let start = first.map_or((json.index as usize + 1, place(json).1 + 1), place);
            let mut later = json.items().map(place).skip_while(|item| item.1 <= change.start);
            let after = later.find(|item| item.1 >= change.end);
            let end = after
                .unwrap_or(((json.index + json.size()) as usize, json.node().end as usize - 1));
            let (nodes, bytes) = (start.0..end.0, start.1..end.1);
            runs.push(Run {
                containers: containers.clone(),
                nodes,
                bytes,
                is_last: after.is_none(),
            });
            next = first.filter(holds);
        }
        runs
    }

    /// `growth` is in bytes, and wraps around if the text has shrunk.
    fn splice(&mut self, run: &Run, mut items: Self, growth: u32) {
        let is_decoded = |node: &&Node| node.kind == Kind::Decoded;
        let next_decoded = self.nodes[run.nodes.start..].iter().find(is_decoded);
        let first = next_decoded.map_or(self.decoded.len(), |node| node.data as usize);
        let count = self.nodes[run.nodes.clone()].iter().filter(is_decoded).count();
        let more_decoded = items.decoded.len().wrapping_sub(count) as u32;
        let more_nodes = items.nodes.len().wrapping_sub(run.nodes.len()) as u32;
        for &container in &run.containers {
            let node = &mut self.nodes[container as usize];
            (node.data, node.end) =
                (node.data.wrapping_add(more_nodes), node.end.wrapping_add(growth));
        }
        for node in items.nodes.iter_mut().filter(|node| node.kind == Kind::Decoded) {
            node.data += first as u32;
        }
        for node in &mut self.nodes[run.nodes.end..] {
            (node.start, node.end) =
                (node.start.wrapping_add(growth), node.end.wrapping_add(growth));
            if node.kind == Kind::Decoded {
                node.data = node.data.wrapping_add(more_decoded);
            }
        }
        self.nodes.splice(run.nodes.clone(), items.nodes);
        self.decoded.splice(first..first + count, items.decoded);
    }
}
