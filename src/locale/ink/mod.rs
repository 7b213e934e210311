//! Translates ink as a tree. A translated line has the source's own logic, in the translator's order.

mod arrange;
mod section;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collector::Collector;
use crate::ink::{ExprKind, Node, Section};
use crate::source::{Atom, Span};

pub use arrange::mistake;

#[derive(Default)]
pub struct InkTranslator {
    /// From a `# speakers:` tag.
    pub speakers: Vec<Arc<str>>,
    /// What each knot or function calls, until that is known to be captured.
    calls: FxHashMap<Atom, Vec<Atom>>,
    /// The functions that are called from inside a string. What they write becomes a value, which
    /// the story may test, so it stays in the source language.
    captured: FxHashSet<Atom>,
}

impl InkTranslator {
    pub fn note(&mut self, section: &Section) {
        let (mut called, mut in_strings) = (Vec::new(), Vec::new());
        for statement in &section.body {
            add_calls(Node::Statement(statement), &mut called);
            Node::Statement(statement).walk(&mut |node| {
                if matches!(node, Node::Expr(expr) if matches!(expr.kind, ExprKind::String(_))) {
                    add_calls(node, &mut in_strings);
                }
            });
        }
        if let Some(header) = &section.header {
            self.calls.entry(header.name.text).or_default().append(&mut called);
            in_strings.extend(self.captured.get(&header.name.text));
        }
        while let Some(function) = in_strings.pop() {
            self.captured.insert(function);
            in_strings.extend(self.calls.remove(&function).unwrap_or_default());
        }
    }

    pub fn translate(
        &mut self,
        collector: &mut Collector,
        scope: &str,
        span: Span,
        text: &str,
        section: &Section,
    ) -> Section {
        let is_captured =
            section.header.as_ref().is_some_and(|it| self.captured.contains(&it.name.text));
        let (mut copy, speakers) = (section.clone(), &mut self.speakers);
        section::Walker { collector, speakers, scope, span, text, is_captured }
            .statements(&mut copy.body);
        copy
    }
}

fn add_calls(root: Node<'_>, called: &mut Vec<Atom>) {
    root.walk(&mut |node| {
        if let Node::Expr(crate::ink::Expr { kind: ExprKind::Call(name, _), .. }) = node {
            called.push(name.text);
        }
    });
}
