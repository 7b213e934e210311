//! Completes the keys and values of a world's JSON.

use super::super::Place;
use super::offer::{Offer, split_last_word};
use crate::load::escape;
use crate::load::keys::{Key, Type};
use crate::load::syntax::{BLOCKS, BlockKind, Grammar, Param, split_block};

impl Offer<'_> {
    /// A word typed without its quotes is given them.
    pub(super) fn json_outside_string(&mut self, place: &Place) {
        let (lead, typed) = split_last_word(self.cursor.before);
        let lead = lead.trim_end();
        if !lead.is_empty() && !lead.ends_with(['{', '[', ',', ':']) {
            return;
        }
        self.replacing(typed);
        self.found.are_likely = !typed.is_empty();
        match *place {
            Place::Key(object) => object.keys().iter().for_each(|key| self.add_key(key, "\"", "")),
            Place::Element(object @ (Type::Object(_) | Type::Entity(_))) => {
                object.keys().iter().for_each(|key| self.add_key(key, "{\"", "}"));
            }
            Place::Element(Type::Block) => self.add_blocks("\""),
            Place::Element(Type::Id(kinds)) | Place::Value(Type::Id(kinds)) => {
                self.add_names(kinds, |name| Some(format!("\"{}\"", escape(&name.text))));
            }
            Place::Value(Type::Flag) => {
                ["true", "false"].iter().for_each(|it| self.add_word(it, ""))
            }
            _ => {}
        }
    }

    pub(super) fn json_string(&mut self, place: &Place, text: &str) {
        self.replacing(text);
        let value = match place {
            Place::Key(object) => return self.key_in_quotes(*object),
            Place::Params(block) => return self.code(text, Grammar::Block(*block)),
            Place::Value(value) | Place::Element(value) => *value,
        };
        let line = text.trim_start();
        match (value, line.split_at(split_block(line))) {
            (Type::Block, (_, "")) if matches!(place, Place::Element(_)) => self.add_blocks(""),
            (Type::Block, (_, "")) => {
                BLOCKS.iter().for_each(|it| self.add_word(it.name, it.syntax))
            }
            (Type::Block, (name, params)) => {
                self.code(
                    params,
                    BlockKind::find(name).map_or(Grammar::Expression, Grammar::Block),
                );
            }
            (Type::Id(kinds), _) => self.add_ids(kinds),
            (Type::OneOf(words), _) => words.iter().for_each(|word| self.add_word(word, "")),
            _ => value.grammar().into_iter().for_each(|grammar| self.code(text, grammar)),
        }
    }

    fn key_in_quotes(&mut self, object: Type) {
        let closed = self.cursor.after.strip_prefix('"');
        if closed.map_or(!self.cursor.after.is_empty(), |rest| rest.trim_start().starts_with(':')) {
            return object.keys().iter().for_each(|key| self.add_word(key.name, key.help));
        }
        self.found.bytes.end += usize::from(closed.is_some());
        object.keys().iter().for_each(|key| self.add_key(key, "", ""));
    }

    /// With the brackets or quotes of its value, between whatever else the place lacks.
    fn add_key(&mut self, key: &Key, lead: &str, trail: &str) {
        let (opener, closer) = match key.value {
            Type::List(_) => ("[", "]"),
            Type::Object(_) | Type::Entity(_) | Type::Map(_) => ("{", "}"),
            Type::Any | Type::Flag | Type::Number => ("", ""),
            _ => ("\"", "\""),
        };
        self.add(
            key.name,
            key.help,
            format!("{lead}{}\": {opener}", key.name),
            &format!("{closer}{trail}"),
        );
    }

    /// As elements of a sequence. Those that have options can only be objects.
    fn add_blocks(&mut self, quote: &str) {
        for block in BLOCKS {
            let (opener, closer) = match block.params {
                _ if block.has_options() => {
                    let opener = format!("{{\"block\": \"{}\", \"options\": [", block.name);
                    if !quote.is_empty() {
                        self.add(block.name, block.summary, opener, "]}");
                    }
                    continue;
                }
                [Param::Speech(_) | Param::LuaFile, ..] => (" '", "'"),
                [] => ("", ""),
                _ => (" ", ""),
            };
            let params = block.syntax.strip_prefix(block.name).unwrap_or_default().trim();
            let detail = if params.is_empty() { block.summary } else { params };
            let before = format!("{quote}{}{opener}", block.name);
            self.add(block.name, detail, before, &format!("{closer}{quote}"));
        }
    }
}
