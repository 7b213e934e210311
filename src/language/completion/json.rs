//! Completes the keys and values of a world's JSON.

use super::super::shape::{Holds, Key};
use super::super::{Slot, rename::escape};
use super::{Offer, split_last_word};
use crate::load::{BLOCKS, SymbolKind};

impl Offer<'_> {
    /// A word typed without its quotes is given them.
    pub(super) fn json_outside_string(&mut self, slot: &Slot) {
        let (lead, typed) = split_last_word(self.cursor.before);
        let lead = lead.trim_end();
        if !lead.is_empty() && !lead.ends_with(['{', '[', ',', ':']) {
            return;
        }
        self.replacing(typed);
        self.found.are_likely = !typed.is_empty();
        match *slot {
            Slot::Key(object) => object.keys().for_each(|key| self.add_key(key, "\"", "")),
            Slot::Element(object @ (Holds::Object(_) | Holds::Entity(_))) => {
                object.keys().for_each(|key| self.add_key(key, "{\"", "}"));
            }
            Slot::Element(Holds::Block) => self.add_blocks("\""),
            Slot::Element(Holds::Id(kinds)) | Slot::Value(Holds::Id(kinds)) => {
                self.add_names(kinds, |name| Some(format!("\"{}\"", escape(&name.text))));
            }
            Slot::Value(Holds::Flag) => {
                ["true", "false"].iter().for_each(|it| self.add_word(it, ""))
            }
            _ => {}
        }
    }

    pub(super) fn json_string(&mut self, slot: &Slot, text: &str) {
        self.replacing(text);
        let holds = match slot {
            Slot::Key(object) => return self.key_in_quotes(*object),
            Slot::Params(block) => return self.params(block, text.trim_start()),
            Slot::Value(holds) | Slot::Element(holds) => *holds,
        };
        match (holds, text.trim_start().split_once(' ')) {
            (Holds::Block, Some((block, params))) => self.params(block, params.trim_start()),
            (Holds::Block, None) if matches!(slot, Slot::Element(_)) => self.add_blocks(""),
            (Holds::Block, None) => BLOCKS.iter().for_each(|it| self.add_word(it.name, it.syntax)),
            (Holds::Awaited, None) => self.add_ids(&[SymbolKind::Event]),
            (Holds::Expr | Holds::Params | Holds::Awaited, _) => self.expression(text),
            (Holds::Prose, _) => self.prose(text),
            (Holds::Id(kinds), _) => self.add_ids(kinds),
            (Holds::OneOf(words), _) => words.iter().for_each(|word| self.add_word(word, "")),
            _ => {}
        }
    }

    pub(super) fn add_ids(&mut self, kinds: &[SymbolKind]) {
        self.add_names(kinds, |name| Some(escape(&name.text)));
    }

    fn key_in_quotes(&mut self, object: Holds) {
        let closed = self.cursor.after.strip_prefix('"');
        if closed.map_or(!self.cursor.after.is_empty(), |rest| rest.trim_start().starts_with(':')) {
            return object.keys().for_each(|key| self.add_word(key.name, key.help));
        }
        self.found.bytes.end += usize::from(closed.is_some());
        object.keys().for_each(|key| self.add_key(key, "", ""));
    }

    /// With the brackets or quotes of its value, between whatever else the place lacks.
    fn add_key(&mut self, key: &Key, lead: &str, trail: &str) {
        let (opener, closer) = match key.holds {
            Holds::List(_) => ("[", "]"),
            Holds::Object(_) | Holds::Entity(_) | Holds::Map(_) => ("{", "}"),
            Holds::Any | Holds::Flag | Holds::Number => ("", ""),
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
            let (opener, closer) = match block.name {
                "event_input" | "player_choice" if quote.is_empty() => continue,
                "event_input" | "player_choice" => {
                    let opener = format!("{{\"block\": \"{}\", \"options\": [", block.name);
                    self.add(block.name, block.summary, opener, "]}");
                    continue;
                }
                "say" | "lua" => (" '", "'"),
                _ if block.syntax.contains(' ') => (" ", ""),
                _ => ("", ""),
            };
            let params = block.syntax.strip_prefix(block.name).unwrap_or_default().trim();
            let detail = if params.is_empty() { block.summary } else { params };
            let before = format!("{quote}{}{opener}", block.name);
            self.add(block.name, detail, before, &format!("{closer}{quote}"));
        }
    }
}
