use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::engine::testing::seeded;

fn outline(node: Node<'_>, text: &str) -> String {
    if node.token().is_some() {
        return text[node.range()].into();
    }
    let children = node.children().map(|child| format!(" {}", outline(child, text)));
    format!("({:?}{})", node.kind(), String::from_iter(children))
}

#[track_caller]
fn check(block: &str, expected: &str) {
    let (name, params) = block.split_at(split_block(block));
    let tree = Tree::unresolved(params, Grammar::Block(BlockKind::find(name).unwrap()));
    assert_eq!(outline(tree.root(), params), format!("(Params {expected})"));
}

#[test]
fn each_param_is_one_child() {
    check("call pay 1 (a + b) -> x", "pay (Arguments 1 (Group (Binary(Add) a b))) x");
    check("lua 'a.lua' -1", "'a.lua' (Absent) (Arguments -1) (Absent)");
    check("say 'It's {n}!'", "(Template It's  n !)");
    check("set self lit", "(Attribute self lit) (Absent)");
}

#[test]
fn a_broken_text_keeps_its_shape() {
    check("let x 1 + ", "x (Binary(Add) 1 (Missing))");
    check("move", "(Entity(Thing) (Missing)) (Entity(Place) (Missing))");
    check("say '{a +} and {b}'", "(Template (Binary(Add) a (Missing))  and  b)");
}

const PIECES: &[&str] = &[
    " ", " ", "a", "1", "'", "''", "{", "}", "(", ")", "[", "]", ".", ",", "-", "->", "?", ":",
    "=", "not", "has", "eq", "lua(", "visited(", "items", "é", "\u{200b}", "_", "in", "Hi",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_leaves_of_any_text_are_all_of_it_in_order(
        pieces in prop::collection::vec(select(PIECES), 0..12),
        block in 0..=BLOCKS.len(),
    ) {
        let text = pieces.concat();
        let kind = BLOCKS.get(block).and_then(|it| BlockKind::find(it.name));
        let grammar = kind.map_or(Grammar::Template, Grammar::Block);
        let (tree, mut end) = (Tree::unresolved(&text, grammar), 0);
        for leaf in tree.leaves() {
            prop_assert_eq!(text[end..leaf.range().start].trim(), "");
            end = leaf.range().end;
        }
        prop_assert_eq!(text[end..].trim(), "");
        prop_assert_eq!(tree.orphans.len(), 1);
        let is_missing = tree.nodes().any(|node| node.kind() == Kind::Missing);
        prop_assert!(!is_missing || tree.error.is_some());
    }
}
