//! A map as Mermaid diagrams, each within the limits that a page cannot raise for itself.

use rustc_hash::FxHashSet;

use super::export::label;
use super::graph::{Edge, Map, Subject};

/// Only flowcharts have this limit.
const MOST_EDGES: usize = 500;
/// Mermaid allows 50,000 characters. The rest is left for a title.
const MOST_BYTES: usize = 49_000;

impl Map {
    /// One flowchart if the map fits in one, and otherwise as few state diagrams as hold it.
    pub fn mermaid(&self) -> Vec<String> {
        let edges: usize = self.nodes.iter().map(|node| node.edges.len()).sum();
        let flowchart = (edges <= MOST_EDGES).then(|| self.flowchart());
        flowchart.filter(|it| it.len() <= MOST_BYTES).map_or_else(|| self.states(), |it| vec![it])
    }

    fn flowchart(&self) -> String {
        let mut diagram = String::from("flowchart TD\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let (open, close) = match node.subject {
                Subject::Ending => ("([", "])"),
                _ if self.start == Some(index) => ("[[", "]]"),
                _ => ("[", "]"),
            };
            diagram += &format!("  n{index}{open}\"{}\"{close}\n", escape(&node.name));
        }
        for (index, node) in self.nodes.iter().enumerate() {
            for edge in &node.edges {
                let arrow = if edge.condition.is_some() { "-.->" } else { "-->" };
                let label = caption(edge).map_or(String::new(), |it| format!("|\"{it}\"|"));
                diagram += &format!("  n{index} {arrow}{label} n{}\n", edge.to);
            }
        }
        diagram
    }

    fn states(&self) -> Vec<String> {
        let mut parts = Parts { map: self, done: Vec::new(), open: Part::default() };
        self.start.iter().for_each(|&start| parts.add(&[start], &format!("[*] --> n{start}\n")));
        for (index, node) in self.nodes.iter().enumerate() {
            parts.add(&[index], "");
            for edge in &node.edges {
                let label = caption(edge).map_or(String::new(), |it| format!(": {it}"));
                parts.add(&[index, edge.to], &format!("n{index} --> n{}{label}\n", edge.to));
            }
        }
        parts.done.push(parts.open.text);
        let count = parts.done.len();
        let title = |number| match count {
            1 => String::new(),
            _ => format!("---\ntitle: Part {number} of {count}\n---\n"),
        };
        (1..).zip(parts.done).map(|(at, text)| title(at) + "stateDiagram-v2\n" + &text).collect()
    }
}

struct Parts<'a> {
    map: &'a Map,
    done: Vec<String>,
    open: Part,
}

#[derive(Default)]
struct Part {
    text: String,
    declared: FxHashSet<usize>,
}

impl Parts<'_> {
    /// Adds a line after the nodes that it names, in a new part if this one has no space.
    fn add(&mut self, nodes: &[usize], line: &str) {
        let length = self.open.text.len();
        for &node in nodes.iter().filter(|&&node| self.open.declared.insert(node)) {
            self.open.text +=
                &format!("state \"{}\" as n{node}\n", escape(&self.map.nodes[node].name));
        }
        self.open.text += line;
        if self.open.text.len() > MOST_BYTES {
            self.open.text.truncate(length);
            self.done.push(std::mem::take(&mut self.open).text);
            self.add(nodes, line);
        }
    }
}

fn caption(edge: &Edge) -> Option<String> {
    Some(edge.caption()).filter(|it| !it.trim().is_empty()).map(|it| escape(&it))
}

/// Mermaid reads HTML, Markdown and its own keywords even in a quoted label, so whatever could
/// start one is written as a character code.
fn escape(text: &str) -> String {
    let label = label(text);
    let text = if label.trim().is_empty() { "∅" } else { label.trim() };
    let is_special = |at: usize, c: char| match c {
        ',' | '\'' | '(' | '!' | '?' | '=' => false,
        // `1)` starts a list.
        ')' => text[..at].bytes().all(|byte| byte.is_ascii_digit()),
        'd' | 'D' => text.get(at..at + 9).is_some_and(|it| it.eq_ignore_ascii_case("direction")),
        // Mermaid marks character codes with these while it parses.
        'ﬂ' | '¶' => true,
        _ => c.is_ascii_punctuation(),
    };
    let escape = |(at, c)| if is_special(at, c) { format!("#{};", u32::from(c)) } else { c.into() };
    text.char_indices().map(escape).collect()
}
