//! Colours blocks, expressions and prose from their syntax trees.

use super::{Class, Scanner};
use crate::load::syntax::{BlockKind, Grammar, Kind, Node, Referent, Token, Tree, split_block};
use crate::world::is_reserved;

pub fn block(scanner: &mut Scanner) {
    scanner.peek();
    let name = &scanner.rest()[..split_block(scanner.rest())];
    scanner.take(name.len(), Class::Block);
    code(scanner, BlockKind::find(name).map_or(Grammar::Expression, Grammar::Block));
}

/// Takes all that is left.
pub fn code(scanner: &mut Scanner, grammar: Grammar) {
    let (start, text) = (scanner.at, scanner.rest());
    let text = if grammar == Grammar::Template { text } else { text.trim_end() };
    let tree = Tree::unresolved(text, grammar);
    let template = tree.nodes().find(|node| matches!(node.kind(), Kind::Template | Kind::Unclosed));
    let template = template.map_or(0..0, Node::range);
    for leaf in tree.leaves() {
        let range = leaf.range();
        if template.contains(&range.start) && leaf.kind() != Kind::Prose {
            continue;
        }
        // In a template, all between two runs of prose is one placeholder.
        if template.contains(&(scanner.at - start)) {
            scanner.take(start + range.start - scanner.at, Class::Interpolation);
        }
        scanner.at = start + range.start;
        scanner.take(range.len(), class(leaf, &text[range]));
    }
    scanner.take((start + template.end).saturating_sub(scanner.at), Class::Interpolation);
}

fn class(leaf: Node<'_>, text: &str) -> Class {
    match (leaf.kind(), leaf.token(), text) {
        (Kind::Prose, ..) => Class::Prose,
        (_, Some(Token::Quoted | Token::Unclosed), _) => Class::String,
        (_, Some(Token::Number), _) => Class::Number,
        (Kind::Id(Referent::Action | Referent::Message | Referent::Function), ..) => {
            Class::Function
        }
        (Kind::Punctuation, _, "lua") => Class::Function,
        (Kind::Name(_), _, "true" | "false" | "nil") => Class::Constant,
        (Kind::Name(_) | Kind::Id(Referent::Entity(_)), ..) if is_reserved(text) => Class::Keyword,
        (Kind::Name(_) | Kind::Id(_) | Kind::Wildcard, ..) => Class::Variable,
        (_, Some(Token::Name), _) => Class::Keyword,
        (.., "(" | ")" | "[" | "]" | "{" | "}" | "," | "." | ":" | "'") => Class::Punctuation,
        _ => Class::Operator,
    }
}
