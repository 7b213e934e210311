//! Finds each `TAKE_ITEM` that a conversation can reach without the player having the item.

use rustc_hash::FxHashSet;

use crate::load::json::{Json, Text};
use crate::load::link::Node;
use crate::load::report::Report;
use crate::source::fold;

/// Each is a search of the whole dialogue, so a limit keeps a huge one from taking quadratic time.
const MOST_CHECKED: usize = 100;

pub fn check_takings(report: &mut Report, nodes: &[Node<'_>]) {
    let takings = nodes.iter().enumerate().flat_map(|(position, node)| {
        items_of(node.body, "take_item").map(move |item| (position, item))
    });
    for (position, item) in takings.take(MOST_CHECKED) {
        if reached_without(&fold(&item), nodes).contains(&position) {
            let message = format!(
                "the player can get here without {item}, and then nothing is taken: \
                give the edge that leads here an `INVENTORY` condition"
            );
            report.warn("unchecked-take", item.span(), message);
        }
    }
}

/// The nodes that a path leads to, on which nothing gives the item or may test for it.
fn reached_without(item: &str, nodes: &[Node<'_>]) -> FxHashSet<usize> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![0]);
    while let Some(position) = pending.pop() {
        let Node { body, edges, .. } = &nodes[position];
        let gives = items_of(*body, "give_item").any(|given| fold(&given) == item);
        if !gives && reached.insert(position) && body.get("sequence").is_none() {
            pending.extend(edges.iter().filter(|(edge, _)| !may_test(*edge, item)).map(|it| it.1));
        }
    }
    reached
}

fn may_test(edge: Json<'_>, item: &str) -> bool {
    let mut conditions = edge.get("conditions").into_iter().flat_map(Json::items);
    let tests = |condition| text_at(condition, "item_id").is_none_or(|id| fold(&id) == item);
    edge.get("if").is_some() || conditions.any(tests)
}

/// The items that a node's actions of one kind name.
fn items_of<'a>(node: Json<'a>, kind: &'a str) -> impl Iterator<Item = Text<'a>> {
    let actions = node.get("actions").into_iter().flat_map(Json::items);
    actions
        .filter(move |action| text_at(*action, "action").is_some_and(|name| fold(&name) == kind))
        .filter_map(|action| text_at(action, "action_id"))
}

fn text_at<'a>(object: Json<'a>, key: &str) -> Option<Text<'a>> {
    object.get(key)?.as_string()
}
