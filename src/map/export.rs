//! A map as plain text and as DOT. In each, a name is only ever text.

use std::io::{self, Write};

use super::{Kind, Map, Picture, Subject};
use crate::source::columns::one_line;

const ROOM_SIGNS: [(char, &str); 6] = [
    ('@', "start"),
    ('→', "one way"),
    ('≡', "up and down"),
    ('~', "another exit"),
    ('?', "conditional"),
    ('+', "more exits"),
];
const FLOW_SIGNS: [(char, &str); 3] =
    [('@', "start"), ('?', "conditional"), ('+', "opened out elsewhere")];

impl Map {
    /// What the signs in the picture mean.
    pub fn legend(&self) -> &'static [(char, &'static str)] {
        if self.kind == Kind::Rooms { &ROOM_SIGNS } else { &FLOW_SIGNS }
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let picture = self.picture();
        write_picture(&picture, out)?;
        let legend: Vec<_> =
            self.legend().iter().map(|(sign, meaning)| format!("{sign} {meaning}")).collect();
        writeln!(out, "\n{}", legend.join("   "))?;
        for (count, &(node, index)) in picture.listed_exits.iter().enumerate() {
            let (node, gap) = (&self.nodes[node], if count == 0 { "\n" } else { "" });
            let edge = &node.edges[index];
            let line = format!("{}: {} → {}", node.name, edge.caption(), self.nodes[edge.to].name);
            writeln!(out, "{gap}{}", one_line(&line))?;
        }
        Ok(())
    }

    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "digraph story {{\n  node [shape=box, style=rounded];")?;
        for (index, node) in self.nodes.iter().enumerate() {
            let look = match node.subject {
                Subject::Ending => ", shape=ellipse",
                _ if self.start == Some(index) => ", peripheries=2",
                _ => "",
            };
            writeln!(out, "  n{index} [label=\"{}\"{look}];", dot_text(&node.name))?;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            for edge in &node.edges {
                let look = if edge.condition.is_some() { ", style=dashed" } else { "" };
                let label = dot_text(&edge.caption());
                writeln!(out, "  n{index} -> n{} [label=\"{label}\"{look}];", edge.to)?;
            }
        }
        writeln!(out, "}}")
    }
}

fn write_picture(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    for row in 0..picture.height() {
        let mut column = 0;
        for mark in picture.marks(row, 0..usize::MAX) {
            write!(out, "{}{}", " ".repeat(mark.columns.start - column), mark.text)?;
            column = mark.columns.end;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// One line, short enough to read. Graphviz and Mermaid both refuse very long ones.
pub(super) fn label(text: &str) -> String {
    const LONGEST: usize = 200;
    let line = one_line(text);
    line.char_indices().nth(LONGEST).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// Graphviz reads backslash escapes and HTML entities even in a quoted label.
fn dot_text(text: &str) -> String {
    label(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
