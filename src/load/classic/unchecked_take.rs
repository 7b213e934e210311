//! Finds each `TAKE_ITEM` that a conversation can reach without the player having the item.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::load::json::{Json, Text};
use crate::load::keys::{edge, handover, need, node};
use crate::load::link::Node;
use crate::load::report::Report;
use crate::source::fold;

/// Some of the items that a dialogue takes. Any after its first 64 go unchecked.
type Items = u64;

/// The bit of each item, by its folded id.
struct Bits<'a>(FxHashMap<Cow<'a, str>, Items>);

pub fn check_takes(report: &mut Report, nodes: &[Node<'_>]) {
    let mut bits = Bits(FxHashMap::default());
    for item in nodes.iter().flat_map(|node| items_of(node.body, "take_item")) {
        let next = Items::checked_shl(1, bits.0.len() as u32).unwrap_or(0);
        bits.0.entry(fold(item.as_str())).or_insert(next);
    }
    if bits.0.is_empty() {
        return;
    }
    for (node, lacking) in nodes.iter().zip(bits.lacking_at(nodes)) {
        for item in items_of(node.body, "take_item").filter(|&item| bits.of(item) & lacking != 0) {
            let message =
                format!("the player can get here without {item}, and then nothing is taken");
            report.warn("unchecked-take", item.span(), message);
            report.advise("give the edge that leads here an `INVENTORY` condition");
        }
    }
}

impl Bits<'_> {
    fn of(&self, item: Text<'_>) -> Items {
        self.0.get(&*fold(&item)).copied().unwrap_or(0)
    }

    /// For each node, the items that some path to it neither gives nor tests for.
    fn lacking_at(&self, nodes: &[Node<'_>]) -> Vec<Items> {
        let (mut lacking, mut pending) = (vec![0; nodes.len()], vec![(0, Items::MAX)]);
        while let Some((at, arriving)) = pending.pop() {
            let Node { body, edges, .. } = &nodes[at];
            let given = items_of(*body, "give_item").fold(0, |all, item| all | self.of(item));
            let new = arriving & !given & !lacking[at];
            lacking[at] |= new;
            // A sequence could give anything.
            if new != 0 && body.get(node::SEQUENCE).is_none() {
                pending.extend(edges.iter().map(|&(edge, to)| (to, new & !self.tested_by(edge))));
            }
        }
        lacking
    }

    /// An expression could test for anything.
    fn tested_by(&self, edge: Json<'_>) -> Items {
        let conditions = edge.get(edge::NEEDS).into_iter().flat_map(Json::items);
        let tested = |test| text_at(test, need::ITEM).map_or(Items::MAX, |item| self.of(item));
        conditions.chain(edge.get(edge::IF)).fold(0, |all, test| all | tested(test))
    }
}

/// The items that a node's actions of one kind name.
fn items_of<'a>(node: Json<'a>, kind: &'a str) -> impl Iterator<Item = Text<'a>> {
    let actions = node.get(node::ACTIONS).into_iter().flat_map(Json::items);
    actions
        .filter(move |action| {
            text_at(*action, handover::KIND).is_some_and(|name| fold(&name) == kind)
        })
        .filter_map(|action| text_at(action, handover::ITEM))
}

fn text_at<'a>(object: Json<'a>, key: &str) -> Option<Text<'a>> {
    object.get(key)?.as_string()
}
