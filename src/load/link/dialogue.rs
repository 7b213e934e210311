//! Lowers a graph of nodes and edges to a routine that says, waits and jumps.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::load::classic;
use crate::load::code::{Coder, Draft, voice};
use crate::load::json::{Json, Text};
use crate::load::{Role, SymbolKind};
use crate::source::{Digest, fold};
use crate::world::{EntityRef, Op, OptionKind, Pc, RoutineId, Speech};

pub struct Node<'a> {
    id: Text<'a>,
    pub body: Json<'a>,
    /// Each edge that starts here, with the position of the node that it leads to.
    pub edges: Vec<(Json<'a>, usize)>,
}

impl Linker<'_> {
    /// `name` tells this dialogue from the NPC's others. There is none if it has no nodes.
    pub fn dialogue(&mut self, npc: EntityRef, name: &str, graph: Json<'_>) -> Option<RoutineId> {
        let nodes = self.graph(graph);
        if nodes.is_empty() {
            let message = format!("this dialogue has no nodes, so `{}` has nothing to say", npc.id);
            self.report.warn("empty-dialogue", graph.opening(), message);
            return None;
        }
        classic::check_takings(self.report, &nodes);
        Some(self.routine(&format!("{}.{name}", npc.id), graph.span(), |coder| {
            let (mut starts, mut jumps) = (Vec::with_capacity(nodes.len() + 1), Vec::new());
            for node in &nodes {
                starts.push(coder.next_pc());
                arrive(coder, npc, node);
                offer(coder, node, &nodes, &mut jumps);
            }
            starts.push(coder.next_pc());
            jumps.into_iter().for_each(|(jump, node)| coder.aim(jump, starts[node]));
        }))
    }

    fn graph<'a>(&mut self, graph: Json<'a>) -> Vec<Node<'a>> {
        let Some(graph) = self.report.object(graph) else { return Vec::new() };
        self.report.check_keys(graph, &["nodes", "edges"]);
        let (mut nodes, mut positions) = (Vec::<Node<'a>>::new(), FxHashMap::default());
        for body in self.report.list_at(graph, "nodes") {
            let Some(id) = self.report.required_id(body, "node", "id") else { continue };
            self.report.check_keys(
                body,
                &["id", "npc_dialogue", "actions", "sequence", "speaker", "tags"],
            );
            match nodes.get(*positions.entry(fold(id.as_str())).or_insert(nodes.len())) {
                Some(first) => {
                    self.report.duplicate(self.report.strictness(), "node", id, first.id.span())
                }
                None => {
                    self.report.mention_in(graph.span(), SymbolKind::Node, &id, id, Role::Define);
                    nodes.push(Node { id, body, edges: Vec::new() });
                }
            }
        }
        // Edges between no nodes would only repeat that there are none.
        let has_nodes = !nodes.is_empty();
        for edge in self.report.list_at(graph, "edges").filter(|_| has_nodes) {
            let Some(edge) = self.report.object(edge) else { continue };
            self.report.check_keys(
                edge,
                &["quip", "from_id", "to_id", "conditions", "if", "once", "id", "tags"],
            );
            let [from, to] = ["from_id", "to_id"].map(|key| {
                let id = self.report.required_id(edge, "edge", key)?;
                let Some(&position) = positions.get(&fold(&id)) else {
                    let ids = nodes.iter().map(|node| node.id.as_str());
                    let hint = self.report.suggest_or(&id, ids, "add it to `nodes`");
                    let message = format!("this dialogue has no node {id}{hint}");
                    self.report.error("unknown-id", id.span(), message);
                    return None;
                };
                self.report.mention_in(
                    graph.span(),
                    SymbolKind::Node,
                    &nodes[position].id,
                    id,
                    Role::Read,
                );
                Some(position)
            });
            if let Some((from, to)) = from.zip(to) {
                nodes[from].edges.push((edge, to));
            }
        }
        nodes
    }
}

fn arrive(coder: &mut Coder<'_>, npc: EntityRef, node: &Node<'_>) {
    let sequence = node.body.get("sequence");
    let line = match sequence {
        Some(_) => node.body.get("npc_dialogue"),
        None => node
            .body
            .get("npc_dialogue")
            .or_else(|| coder.report.required(node.body, "node", "npc_dialogue")),
    };
    if let Some(text) =
        line.and_then(|line| coder.report.text(line)).filter(|text| !text.is_empty())
    {
        let speech = Speech::One(coder.prose(text));
        coder.stop(Op::Say(speech, voice(node.body, None)), text.span());
    }
    classic::node_actions(coder, npc, node.body);
    if let Some(sequence) = sequence {
        coder.sequence(sequence);
    }
}

/// Adds to `jumps` each jump with the node that it is for. The one past the last is the end.
fn offer(coder: &mut Coder<'_>, node: &Node<'_>, nodes: &[Node<'_>], jumps: &mut Vec<(Pc, usize)>) {
    let (mut drafts, mut leads) = (Vec::new(), Vec::new());
    for &(edge, to) in &node.edges {
        let Some(draft) = draft(coder, edge, node, &nodes[to]) else { continue };
        leads.push((draft.span, to));
        drafts.push(draft);
    }
    let span = node.id.span();
    if drafts.is_empty() {
        return jumps.push((coder.jump_ahead(span), nodes.len()));
    }
    if drafts.iter().all(|draft| draft.condition.is_some() || draft.once.is_some()) {
        drafts.push(Draft::new(OptionKind::Fallback, "fallback", span));
        leads.push((span, nodes.len()));
    }
    // The wait is at its first edge, so that a breakpoint on the node stops on arrival.
    coder.wait(node.id.as_str().into(), node.edges[0].0.span(), drafts, |coder, index| {
        let (span, to) = leads[index];
        jumps.push((coder.jump_ahead(span), to));
    });
}

fn draft<'a>(
    coder: &mut Coder<'_>,
    edge: Json<'a>,
    from: &Node<'_>,
    to: &Node<'_>,
) -> Option<Draft<'a>> {
    let quip = edge.get("quip").or_else(|| coder.report.required(edge, "edge", "quip"))?;
    let quip = coder.report.text(quip)?;
    let mut draft = Draft::new(coder.text_option(edge, quip), quip.as_str(), quip.span());
    draft.id = coder.report.id_at(edge, "id");
    draft.body = Digest::of(&fold(&to.id));
    draft.condition = coder.condition(edge, "if");
    classic::add_conditions(coder, edge, &mut draft.condition);
    let hands_over = to.body.get("actions").is_some_and(|actions| actions.items().next().is_some());
    if coder.report.flag_at(edge, "once").unwrap_or(hands_over) {
        let name = draft.id.unwrap_or(quip);
        draft.once = Some(
            format!("{}: {} to {}: {}", coder.routine().key, &*from.id, &*to.id, &*name).into(),
        );
    }
    Some(draft)
}
