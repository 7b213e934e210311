//! Draws the flow as trees. An action opens out where it is first reached, and is only named elsewhere.

use std::collections::VecDeque;

use super::picture::boxed;
use super::{Map, MarkKind, Picture};
use crate::source::columns::truncate;

/// What lies deeper goes on as a tree of its own, so that a long story stays narrow.
const DEEPEST: usize = 6;
const LONGEST: usize = 40;

pub fn draw(map: &Map) -> Picture {
    let picture = Picture::blank(map.nodes.len());
    let mut forest = Forest { map, parents: vec![None; map.nodes.len()], picture };
    let mut is_reached = vec![false; map.nodes.len()];
    let mut is_led_to = is_reached.clone();
    map.nodes.iter().flat_map(|node| &node.edges).for_each(|edge| is_led_to[edge.to] = true);
    let entries = (0..map.nodes.len()).filter(|&node| !is_led_to[node]);
    for root in map.start.into_iter().chain(entries).chain(0..map.nodes.len()) {
        if !std::mem::replace(&mut is_reached[root], true) {
            forest.find_parents(root, &mut is_reached);
            forest.draw_from(root);
        }
    }
    forest.picture
}

struct Forest<'a> {
    map: &'a Map,
    /// For each node, the last edge of a shortest way to it: a node, and a position in its edges.
    parents: Vec<Option<(usize, usize)>>,
    picture: Picture,
}

impl Forest<'_> {
    fn find_parents(&mut self, root: usize, is_reached: &mut [bool]) {
        let mut queue = VecDeque::from([root]);
        while let Some(node) = queue.pop_front() {
            for (index, edge) in self.map.nodes[node].edges.iter().enumerate() {
                if !std::mem::replace(&mut is_reached[edge.to], true) {
                    self.parents[edge.to] = Some((node, index));
                    queue.push_back(edge.to);
                }
            }
        }
    }

    fn draw_from(&mut self, root: usize) {
        let mut roots = VecDeque::from([root]);
        while let Some(root) = roots.pop_front() {
            let row = self.picture.height() + usize::from(self.picture.height() > 0);
            self.draw_home(root, row, 0);
            self.draw_edges(root, "  ", 1, &mut roots);
        }
    }

    fn draw_home(&mut self, node: usize, row: usize, column: usize) {
        let (name, span) =
            (truncate(&self.map.nodes[node].name, LONGEST), self.map.nodes[node].span);
        self.picture.homes[node] = self.picture.boxes.len();
        let text = boxed(&name, 0, self.map.start == Some(node), false);
        self.picture.write_box(row, column, text, node, span);
    }

    fn draw_edges(&mut self, node: usize, indent: &str, depth: usize, roots: &mut VecDeque<usize>) {
        let edges = &self.map.nodes[node].edges;
        for (index, edge) in edges.iter().enumerate() {
            let (branch, stem) =
                if index + 1 == edges.len() { ('└', ' ') } else { ('├', '│') };
            let (row, target) = (self.picture.height(), &self.map.nodes[edge.to]);
            let mut column =
                self.picture.write(row, 0, format!("{indent}{branch}─"), MarkKind::Line);
            if !edge.label.is_empty() {
                let label = format!(" {} ", truncate(&edge.label, LONGEST));
                column = self.picture.write(row, column, label, MarkKind::Label);
            }
            let arrow = if edge.condition.is_some() { "?→ " } else { "→ " };
            column = self.picture.write(row, column, arrow.into(), MarkKind::Line);
            let opens = self.parents[edge.to] == Some((node, index));
            if opens && (depth < DEEPEST || target.edges.is_empty()) {
                self.draw_home(edge.to, row, column);
                self.draw_edges(edge.to, &format!("{indent}{stem}  "), depth + 1, roots);
            } else {
                roots.extend(opens.then_some(edge.to));
                let text =
                    boxed(&truncate(&target.name, LONGEST), 0, false, !target.edges.is_empty());
                self.picture.write_box(row, column, text, edge.to, edge.span);
            }
        }
    }
}
