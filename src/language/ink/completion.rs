//! Completes the names of places, variables, list items and functions.

use super::super::completion::{Offer, split_last_word};
use crate::ink;
use crate::load::SymbolKind::{self, Action, Local, Node, Variable};
use crate::source::fold;
use crate::world::InkFn;

/// How many names are looked at for one prefix.
const MOST: usize = 400;

const BUILTINS: [&str; 4] = ["RANDOM", "LIST_RANDOM", "SEED_RANDOM", "TURNS"];

impl Offer<'_> {
    pub fn ink(&mut self) {
        let (mut lead, typed) = split_last_word(self.cursor.before);
        let end = lead.len();
        while let Some(before) = lead.strip_suffix('.') {
            lead = split_last_word(before).0;
        }
        let base = &self.cursor.before[lead.len()..end];
        let is_target = ["->", "<-"].iter().any(|arrow| lead.trim_end().ends_with(arrow));
        let is_new_name = ["VAR", "CONST", "LIST", "EXTERNAL", "temp"]
            .contains(&split_last_word(lead.trim_end()).1);
        self.replacing(typed);
        self.found.are_likely =
            !base.is_empty() || !typed.is_empty() || is_target && lead.ends_with(' ');
        if is_new_name || typed.starts_with(|c: char| c.is_ascii_digit()) {
            return;
        }
        if !is_target {
            self.ink_values(base);
        }
        for scope in self.ink_scopes() {
            self.add_children(&[Node, Action], &format!("{scope}{base}"), is_target);
        }
        match (base, is_target) {
            ("", true) => {
                self.add_word("DONE", "Ends this thread, or goes back to the world");
                self.add_word("END", "Ends the story");
            }
            ("", false) if !typed.is_empty() => {
                for name in InkFn::NAMED.iter().map(|it| it.0).chain(BUILTINS) {
                    self.add(name, "built-in function", format!("{name}("), ")");
                }
            }
            _ => {}
        }
    }

    fn ink_values(&mut self, base: &str) {
        self.add_children(&[Variable], base, false);
        if !base.is_empty() {
            return;
        }
        self.add_names(&[Local], |name| Some(name.text.to_string()));
        let analysis = self.analysis;
        let lists =
            analysis.vocabulary.starting(Variable, "").filter_map(|it| it.text.split_once('.'));
        for (list, item) in lists {
            self.add_word(item, &format!("item of {list}"));
        }
    }

    /// The names that are one step below a path, which is empty or ends with a dot.
    fn add_children(&mut self, kinds: &[SymbolKind], parent: &str, is_target: bool) {
        let (analysis, prefix) = (self.analysis, format!("{}{}", fold(parent), self.prefix));
        for &kind in kinds {
            let names = analysis.vocabulary.starting(kind, &prefix);
            let names = names.filter_map(|name| Some((name, name.text.strip_prefix(parent)?)));
            for (name, own) in names.filter(|(_, own)| ink::is_name(own)).take(MOST) {
                let is_function = name.detail.starts_with("function");
                if self.found.items.iter().any(|item| item.label == own) || is_function && is_target
                {
                    continue;
                }
                match is_function {
                    true => self.add(own, &name.detail, format!("{own}("), ")"),
                    false => self.add_word(own, &name.detail),
                }
            }
        }
    }

    /// The paths of the stitch and the knot at the cursor, each with a dot, and then the empty one.
    fn ink_scopes(&self) -> Vec<String> {
        let sources = &self.analysis.sources;
        let Some(file) = sources.find(self.cursor.path).map(|id| sources.file(id)) else {
            return vec![String::new()];
        };
        let above = (1..self.cursor.line.min(file.line_count()))
            .rev()
            .map(|line| file.line(line).trim_start());
        let mut headers = above
            .filter(|line| ink::is_header(line))
            .filter_map(|line| ink::parse_section(line).header);
        let mut names = Vec::from_iter(headers.next());
        if names.first().is_some_and(|nearest| nearest.kind == ink::HeaderKind::Stitch) {
            names.extend(headers.find(|header| header.kind != ink::HeaderKind::Stitch));
        }
        let path = |skipped| {
            names[skipped..].iter().rev().map(|it| format!("{}.", it.name.text)).collect()
        };
        (0..=names.len()).map(path).collect()
    }
}
