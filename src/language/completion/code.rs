//! Completes inside a block's params, an expression, or the `{expr}` of prose.

use super::super::vocabulary::Name;
use super::offer::Offer;
use crate::load::SymbolKind::{self, Action, Attribute, Event, Local, LuaFile, Variable};
use crate::load::escape;
use crate::load::keys::{ITEM, NPC, ROOM, engine_attributes};
use crate::load::syntax::{Grammar, Kind, Node, Referent, Token, Tree, Wanted, namespace};
use crate::world::{
    Builtin, Function, KEYWORDS, StandardFunction, is_plain_name, is_reserved, member_path,
};

impl Offer<'_> {
    /// `code` ends at the cursor. With a letter added there, its last leaf is what is being typed.
    pub(super) fn code(&mut self, code: &str, grammar: Grammar) {
        let text = format!("{code}x");
        let tree = Tree::unresolved(&text, grammar);
        let Some(leaf) = tree.leaves().next_back() else { return };
        let typed = &code[leaf.inner_range().start..];
        let parent = leaf.parent();
        let first_sibling = parent.map_or("", |parent| &text[parent.parts::<1>()[0].inner_range()]);
        let is_quoted = leaf.token() == Some(Token::Unclosed);
        self.replacing(typed);
        match (leaf.kind(), parent.map(Node::kind)) {
            (Kind::Id(Referent::LuaFile), _) => self.add_ids(&[LuaFile]),
            (Kind::Id(Referent::LuaFunction), _) => self.add_lua_functions(first_sibling),
            (Kind::Id(Referent::Action), _) if is_quoted => self.add_quoted(&[Action]),
            (Kind::Id(Referent::Action), _) => self.add_ids(&[Action]),
            (Kind::Id(Referent::Event), _) if is_quoted => self.add_quoted(&[Event]),
            (Kind::Id(Referent::Event), _) => self.add_ids(&[Event]),
            (Kind::String, Some(Kind::Entity(wanted))) => self.add_quoted(&symbols(wanted)),
            (Kind::String, Some(Kind::Index)) => {
                self.add_quoted(namespace(first_sibling).map(SymbolKind::Entity).as_slice());
            }
            _ if is_quoted || starts_with_digit(typed) => {}
            (Kind::Id(Referent::Entity(wanted)), _) => {
                self.add_names(&symbols(wanted), in_expression);
                self.add_names(&[Local], in_expression);
            }
            (Kind::Id(Referent::Result), _) => self.add_names(&[Local, Variable], in_expression),
            (Kind::Id(Referent::Attribute), Some(Kind::Attribute)) => {
                self.add_names(&[Attribute], in_expression);
            }
            (Kind::Id(Referent::Attribute), _) if !starts_with_digit(first_sibling) => {
                self.add_fields(namespace(first_sibling).map_or(Attribute, SymbolKind::Entity));
            }
            (Kind::Name(_), _) => self.add_values(typed),
            _ => {}
        }
    }

    fn add_values(&mut self, typed: &str) {
        self.found.are_likely = !typed.is_empty();
        self.add_names(&[Local, Variable], in_expression);
        Builtin::NAMED.iter().for_each(|(name, _)| self.add_word(name, "built in"));
        self.add_names(&[ITEM, NPC, ROOM], in_expression);
        for (name, _) in Function::NAMED {
            self.add(name, "function", format!("{name}("), ")");
        }
        for function in StandardFunction::ALL.iter().filter(|_| self.analysis.has_library) {
            self.add(function.name(), function.summary(), format!("{}(", function.name()), ")");
        }
        KEYWORDS.iter().for_each(|word| self.add_word(word, ""));
    }

    /// The names that can follow a dot.
    pub(super) fn add_fields(&mut self, kind: SymbolKind) {
        self.add_names(&[kind], |name| is_plain_name(&name.text).then(|| name.text.to_string()));
        for name in engine_attributes().filter(|_| kind == Attribute) {
            if self.found.items.iter().all(|item| item.label != name) {
                self.add_word(name, "attribute");
            }
        }
    }

    fn add_quoted(&mut self, kinds: &[SymbolKind]) {
        self.add_names(kinds, |name| Some(escape(&name.text.replace('\'', "''"))));
    }

    fn add_lua_functions(&mut self, file: &str) {
        let (sources, vocabulary) = (&self.analysis.sources, &self.analysis.vocabulary);
        let path = sources.find(file).map_or("", |file| sources.file(file).path());
        vocabulary.around(path, 1).for_each(|name| self.add_word(&name.text, &name.detail));
    }
}

fn symbols(wanted: Wanted) -> Vec<SymbolKind> {
    wanted.kinds().iter().copied().map(SymbolKind::Entity).collect()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn in_expression(name: &Name) -> Option<String> {
    Some(escape(&match name.kind {
        SymbolKind::Entity(kind) if !is_plain_name(&name.text) || is_reserved(&name.text) => {
            member_path(kind.namespace(), &name.text)
        }
        _ => name.text.to_string(),
    }))
}
