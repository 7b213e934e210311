//! Completes inside a block's params, an expression, or the `{expr}` of prose.

use super::super::rename::escape;
use super::super::shape::ENGINE_ATTRIBUTES;
use super::super::vocabulary::Name;
use super::super::{ITEMS, NPCS, ROOMS};
use super::{Offer, split_last_word};
use crate::load::SymbolKind::{self, Action, Attribute, Local, LuaFile, Variable};
use crate::world::{
    Builtin, EntityKind, Function, KEYWORDS, is_plain_name, is_reserved, member_path,
};

impl Offer<'_> {
    pub(super) fn params(&mut self, block: &str, params: &str) {
        let (block, (lead, typed)) = (block.to_ascii_lowercase(), split_last_word(params));
        let is_own_word = lead.is_empty() || lead.ends_with(' ');
        let position = Some(lead.split_whitespace().count()).filter(|_| is_own_word);
        let kinds: &[SymbolKind] = match (block.as_str(), position) {
            ("say", _) if params.starts_with('\'') => return self.prose(params),
            (prompt, _) if prompt.starts_with("prompt_") && params.contains('\'') => {
                return self.prose(params);
            }
            ("lua", _) if self.lua_callee(params) => return,
            ("emit" | "let" | "for", Some(0)) => &[],
            ("call" | "goto" | "interrupt", Some(0)) => &[Action],
            ("give", Some(0)) => &[ITEMS, Local],
            ("remove" | "move", Some(0)) => &[ITEMS, NPCS, Local],
            ("move", Some(1)) => &[ROOMS, NPCS, Local],
            ("teleport", Some(0)) => &[ROOMS, Local],
            ("stat", Some(1)) => &[Attribute],
            _ => return self.expression(params),
        };
        self.replacing(typed);
        self.add_names(kinds, in_expression);
    }

    pub(super) fn prose(&mut self, text: &str) {
        let text_start = text.rfind('}').map_or(0, |closer| closer + 1);
        let unescaped = text[text_start..].rsplit("{{").next().unwrap_or_default();
        if let Some((_, code)) = unescaped.split_once('{') {
            self.expression(code);
        }
    }

    pub(super) fn expression(&mut self, code: &str) {
        if code.matches('\'').count() % 2 == 1 {
            return self.quoted(code);
        }
        let (lead, typed) = split_last_word(code);
        self.replacing(typed);
        match lead.strip_suffix('.').map(|base| split_last_word(base).1) {
            _ if typed.starts_with(|c: char| c.is_ascii_digit()) || lead.ends_with('?') => {}
            Some(base) if base.starts_with(|c: char| c.is_ascii_digit()) => {}
            Some(base) => self.add_fields(namespace(base).unwrap_or(Attribute)),
            None => {
                self.found.are_likely = !typed.is_empty();
                self.add_names(&[Local, Variable], in_expression);
                Builtin::NAMED.iter().for_each(|(name, _)| self.add_word(name, "built in"));
                self.add_names(&[ITEMS, NPCS, ROOMS], in_expression);
                for (name, _) in Function::NAMED {
                    self.add(name, "function", format!("{name}("), ")");
                }
                KEYWORDS.iter().for_each(|word| self.add_word(word, ""));
            }
        }
    }

    /// The names that can follow a dot.
    pub(super) fn add_fields(&mut self, kind: SymbolKind) {
        self.add_names(&[kind], |name| is_plain_name(&name.text).then(|| name.text.to_string()));
        for name in ENGINE_ATTRIBUTES.iter().filter(|_| kind == Attribute) {
            if self.found.items.iter().all(|item| item.label != *name) {
                self.add_word(name, "attribute");
            }
        }
    }

    fn quoted(&mut self, code: &str) {
        let Some((lead, typed)) = code.rsplit_once('\'') else { return };
        if let Some(kind) = lead.strip_suffix('[').and_then(|it| namespace(split_last_word(it).1)) {
            self.replacing(typed);
            self.add_names(&[kind], |name| Some(escape(&name.text.replace('\'', "''"))));
        } else if let Some((_, arguments)) = code.rsplit_once("lua(") {
            self.lua_callee(arguments);
        }
    }

    /// True if the cursor is in the quotes of the file or of its function.
    fn lua_callee(&mut self, arguments: &str) -> bool {
        match arguments.trim_start().split('\'').collect::<Vec<_>>()[..] {
            ["", typed] => {
                self.replacing(typed);
                self.add_ids(&[LuaFile]);
            }
            ["", file, gap, typed] if gap.trim_matches([' ', ',']).is_empty() => {
                self.replacing(typed);
                let (sources, vocabulary) = (&self.analysis.sources, &self.analysis.vocabulary);
                let path = sources.find(file).map_or("", |file| sources.file(file).path());
                vocabulary.around(path, 1).for_each(|name| self.add_word(&name.text, &name.detail));
            }
            _ => return false,
        }
        true
    }
}

fn namespace(word: &str) -> Option<SymbolKind> {
    EntityKind::NAMED.into_iter().find(|kind| kind.namespace() == word).map(SymbolKind::Entity)
}

fn in_expression(name: &Name) -> Option<String> {
    Some(escape(&match name.kind {
        SymbolKind::Entity(kind) if !is_plain_name(&name.text) || is_reserved(&name.text) => {
            member_path(kind.namespace(), &name.text)
        }
        _ => name.text.to_string(),
    }))
}
