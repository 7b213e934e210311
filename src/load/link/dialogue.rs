//! Lowers a graph of nodes and edges to a routine that says, waits and jumps.

use super::{Linker, Node};
use crate::load::builder::{Label, OptionDraft};
use crate::load::classic;
use crate::load::code::Shown;
use crate::load::code::{Compiler, voice};
use crate::load::json::{Json, Text};
use crate::load::keys::{edge, node};
use crate::locale::TextKind;
use crate::source::{Digest, fold};
use crate::world::{EntityRef, Op, OptionKind, RoutineId, Speech};

impl Linker<'_> {
    /// `name` tells this dialogue from the NPC's others. There is none if it has no nodes.
    pub fn dialogue(&mut self, npc: EntityRef, name: &str, graph: Json<'_>) -> Option<RoutineId> {
        let nodes = self.graph(graph);
        if nodes.is_empty() {
            let message = format!("this dialogue has no nodes, so `{}` has nothing to say", npc.id);
            self.report.warn("empty-dialogue", graph.opening(), message);
            return None;
        }
        classic::check_takes(self.report, &nodes);
        let routine = self.reserve(&format!("{}.{name}", npc.id), graph.span());
        self.entry(routine, |compiler| {
            let starts: Vec<_> = (0..=nodes.len()).map(|_| compiler.builder.label()).collect();
            for (node, &start) in nodes.iter().zip(&starts) {
                compiler.builder.place(start);
                arrive(compiler, npc, node);
                offer(compiler, node, &nodes, &starts);
            }
        });
        Some(routine)
    }
}

fn arrive(compiler: &mut Compiler<'_>, npc: EntityRef, node: &Node<'_>) {
    let sequence = node.body.get(node::SEQUENCE);
    let line = match sequence {
        Some(_) => node.body.get(node::LINE),
        None => node
            .body
            .get(node::LINE)
            .or_else(|| compiler.report.required(node.body, "node", node::LINE)),
    };
    if let Some(text) =
        line.and_then(|line| compiler.report.text(line)).filter(|text| !text.is_empty())
    {
        let shown = Shown::of_object(TextKind::Line, node.body).at(node.id.as_str());
        let speech = Speech::One(compiler.shown_prose(shown, text));
        compiler
            .builder
            .stop(Op::Say(speech, voice(node.body, node.body.get(node::ID))), text.span());
    }
    classic::node_actions(compiler, npc, node.body);
    if let Some(sequence) = sequence {
        compiler.sequence(sequence);
    }
}

/// `starts` has the label of each node, and then that of the end.
fn offer(compiler: &mut Compiler<'_>, node: &Node<'_>, nodes: &[Node<'_>], starts: &[Label]) {
    let (mut drafts, mut jumps) = (Vec::new(), Vec::new());
    for &(edge, to) in &node.edges {
        let Some(draft) = draft(compiler, edge, node, &nodes[to]) else { continue };
        jumps.push((draft.start, starts[to], draft.span));
        drafts.push(draft);
    }
    let (builder, span, end) = (&mut compiler.builder, node.id.span(), starts[nodes.len()]);
    if drafts.is_empty() {
        builder.jump(end, span);
        return;
    }
    if drafts.iter().all(|draft| draft.condition.is_some() || draft.once.is_some()) {
        let start = builder.label();
        drafts.push(OptionDraft::new(OptionKind::Fallback, "fallback", span, start));
        jumps.push((start, end, span));
    }
    // The wait is at its first edge, so that a breakpoint on the node stops on arrival.
    builder.wait(node.id.as_str().into(), node.edges[0].0.span(), drafts);
    for (start, to, span) in jumps {
        builder.place(start);
        builder.jump(to, span);
    }
}

fn draft<'a>(
    compiler: &mut Compiler<'_>,
    edge: Json<'a>,
    from: &Node<'_>,
    to: &Node<'_>,
) -> Option<OptionDraft<'a>> {
    let quip =
        edge.get(edge::QUIP).or_else(|| compiler.report.required(edge, "edge", edge::QUIP))?;
    let quip = compiler.report.text(quip)?;
    let kind = compiler.text_option(edge, quip);
    let mut draft = OptionDraft::new(kind, quip.as_str(), quip.span(), compiler.builder.label());
    draft.id = compiler.report.id_at(edge, edge::ID).map(Text::as_str);
    draft.digest = Digest::of(&fold(&to.id));
    draft.condition = compiler.condition(edge, edge::IF);
    classic::add_conditions(compiler, edge, &mut draft.condition);
    let hands_over =
        to.body.get(node::ACTIONS).is_some_and(|actions| actions.items().next().is_some());
    if compiler.report.flag_at(edge, edge::ONCE).unwrap_or(hands_over) {
        let name = format!("{} to {}: {}", &*from.id, &*to.id, draft.id.unwrap_or(&quip));
        draft.once = Some(match draft.id {
            Some(_) => compiler.builder.shared_mark(&name),
            None => compiler.builder.mark(&name),
        });
    }
    Some(draft)
}
