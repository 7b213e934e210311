//! Reads the nodes and edges of a dialogue.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::load::json::{Json, Text};
use crate::load::keys::{dialogue, edge, node};
use crate::load::{Role, SymbolKind};
use crate::source::fold;

pub struct Node<'a> {
    pub id: Text<'a>,
    pub body: Json<'a>,
    /// Each edge that starts here, with the position of the node that it leads to.
    pub edges: Vec<(Json<'a>, usize)>,
}

impl Linker<'_> {
    pub fn graph<'a>(&mut self, graph: Json<'a>) -> Vec<Node<'a>> {
        let Some(graph) = self.report.object(graph) else { return Vec::new() };
        self.report.check_keys(graph, dialogue::KEYS);
        let (mut nodes, mut positions) = (Vec::<Node<'a>>::new(), FxHashMap::default());
        for body in self.report.list_at(graph, dialogue::NODES) {
            let Some(id) = self.report.required_id(body, "node", node::ID) else { continue };
            self.report.check_keys(body, node::KEYS);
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
        for edge in self.report.list_at(graph, dialogue::EDGES).filter(|_| has_nodes) {
            let Some(edge) = self.report.object(edge) else { continue };
            self.report.check_keys(edge, edge::KEYS);
            let [from, to] = [edge::FROM, edge::TO].map(|key| {
                let id = self.report.required_id(edge, "edge", key)?;
                let Some(&position) = positions.get(&fold(&id)) else {
                    let ids = nodes.iter().map(|node| node.id.as_str());
                    let message = format!("this dialogue has no node {id}");
                    self.report.error("unknown-id", id.span(), message);
                    self.report.suggest_or(id, ids, "add it to `nodes`");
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
