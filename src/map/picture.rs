//! A map as sparse rows of text, so that any window on it costs only what it shows.

use std::ops::Range;

use crate::source::{Span, columns};

#[derive(Debug, Default)]
pub struct Picture {
    /// Each is in order, and no two marks overlap.
    rows: Vec<Vec<Mark>>,
    /// In reading order.
    pub boxes: Vec<NodeBox>,
    /// Each node's own box.
    pub homes: Vec<usize>,
    pub width: usize,
    /// The exits that a line cannot show in full, each as a node and a position in its edges.
    pub listed_exits: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub struct Mark {
    pub columns: Range<usize>,
    /// Safe to print.
    pub text: String,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Line,
    Label,
    /// A node's name, for which `[ ` comes before it and two characters after.
    NodeBox(usize),
}

/// Where a node is shown.
#[derive(Clone, Debug)]
pub struct NodeBox {
    pub node: usize,
    pub row: usize,
    pub columns: Range<usize>,
    /// The node's definition or, where it is only referred to, that reference.
    pub span: Span,
}

impl NodeBox {
    pub fn middle(&self) -> usize {
        self.columns.start.midpoint(self.columns.end)
    }
}

impl Picture {
    pub(super) fn blank(nodes: usize) -> Self {
        Self { homes: vec![0; nodes], ..Self::default() }
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The marks of a row that touch these columns.
    pub fn marks(&self, row: usize, columns: Range<usize>) -> &[Mark] {
        let marks = self.rows.get(row).map_or(&[][..], Vec::as_slice);
        let first = marks.partition_point(|mark| mark.columns.end <= columns.start);
        &marks[first..marks.partition_point(|mark| mark.columns.start < columns.end).max(first)]
    }

    /// The box nearest a column, in the first row from `row` on that has any, or else in the last.
    pub fn box_from(&self, row: usize, column: usize) -> usize {
        let first = self.boxes.partition_point(|it| it.row < row);
        let row = self.boxes.get(first).or(self.boxes.last()).map_or(0, |it| it.row);
        let after = self.boxes.partition_point(|it| (it.row, it.middle()) < (row, column));
        let in_row = |&index: &usize| self.boxes.get(index).is_some_and(|it| it.row == row);
        let near = [after.saturating_sub(1), after].into_iter().filter(in_row);
        near.min_by_key(|&index| self.boxes[index].middle().abs_diff(column)).unwrap_or(0)
    }

    /// Returns the column after it.
    pub(super) fn write(
        &mut self,
        row: usize,
        column: usize,
        text: String,
        kind: MarkKind,
    ) -> usize {
        if self.rows.len() <= row {
            self.rows.resize_with(row + 1, Vec::new);
        }
        let end = column + columns::width(&text);
        self.rows[row].push(Mark { columns: column..end, text, kind });
        self.width = self.width.max(end);
        end
    }

    /// Boxes are added in reading order.
    pub(super) fn write_box(
        &mut self,
        row: usize,
        column: usize,
        text: String,
        node: usize,
        span: Span,
    ) -> usize {
        let end = self.write(row, column, text, MarkKind::NodeBox(self.boxes.len()));
        self.boxes.push(NodeBox { node, row, columns: column..end, span });
        end
    }

    pub(super) fn sort(&mut self) {
        self.rows.iter_mut().for_each(|row| row.sort_by_key(|mark| mark.columns.start));
    }
}

/// A name in brackets. The signs say that play starts there, and that there is more to tell.
pub(super) fn boxed(name: &str, width: usize, is_start: bool, has_more: bool) -> String {
    let spare = width.saturating_sub(columns::width(name));
    let (before, after) = (" ".repeat(spare / 2), " ".repeat(spare - spare / 2));
    let (start, more) = (if is_start { '@' } else { ' ' }, if has_more { '+' } else { ' ' });
    format!("[{start}{before}{name}{after}{more}]")
}
