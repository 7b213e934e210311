//! Finds the entries that one file has copied from another, as a backup does.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::json::{Json, Text};
use super::keys::{action, identified, quest};
use super::report::Report;
use super::sections::Sections;
use crate::source::{FileId, Sources, Span, fold};

/// An entry of a section.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    noun: &'static str,
    id: Option<Text<'a>>,
    body: Json<'a>,
}

impl<'a> Sections<'a> {
    /// Drops, with a warning, each entry that is just the same as one in an earlier file. Gives
    /// all the entries whose id is in several files.
    pub fn drop_copies(&mut self, sources: &Sources, report: &mut Report) -> Vec<Span> {
        let listed = |noun, key: &'static str| {
            move |&body: &Json<'a>| {
                let id = body.get(key).or(body.get(action::VERB)).unwrap_or(body);
                Candidate { noun, id: id.as_string().or(id.as_number()), body }
            }
        };
        let named = |noun| move |&(id, body): &_| Candidate { noun, id: Some(id), body };
        let mut finder = Finder { sources, report, namesakes: Vec::new() };
        finder.drop_from(&mut self.players, listed("player", ""));
        finder.drop_from(&mut self.games, listed("`GAME`", ""));
        finder.drop_from(&mut self.variables, named("variable"));
        finder.drop_from(&mut self.entities, |it| named(it.kind.noun())(&(it.id, it.body)));
        finder.drop_from(&mut self.actions, listed("action", action::ID));
        finder.drop_from(&mut self.global_conditions, listed("global condition", identified::ID));
        finder.drop_from(&mut self.events, listed("event", identified::ID));
        finder.drop_from(&mut self.global_events, listed("global event", identified::ID));
        finder.drop_from(&mut self.rules, listed("rule", identified::ID));
        finder.drop_from(&mut self.classes, named("class"));
        finder.drop_from(&mut self.quests, listed("quest", quest::NAME));
        finder.namesakes
    }
}

struct Finder<'r> {
    sources: &'r Sources,
    report: &'r mut Report,
    namesakes: Vec<Span>,
}

impl Finder<'_> {
    fn drop_from<'a, T>(&mut self, entries: &mut Vec<T>, read: impl Fn(&T) -> Candidate<'a>) {
        let file = |entry: Option<&T>| entry.map(|entry| read(entry).body.span().file);
        if file(entries.first()) == file(entries.last()) {
            return;
        }
        // Only an entry whose id is in several files is read in full.
        let mut homes = FxHashMap::<_, Option<FileId>>::default();
        for entry in entries.iter().map(&read) {
            let file = Some(entry.body.span().file);
            homes
                .entry(entry.key())
                .and_modify(|home| *home = home.filter(|_| *home == file))
                .or_insert(file);
        }
        let mut firsts = FxHashMap::default();
        entries.retain(|entry| {
            let entry = read(entry);
            if homes[&entry.key()].is_some() {
                return true;
            }
            self.namesakes.push(entry.body.span());
            match firsts.entry((entry.key(), entry.body.digest())) {
                Entry::Vacant(first) => _ = first.insert(entry),
                Entry::Occupied(first) if entry.is_copy_of(*first.get()) => {
                    self.warn(entry, first.get().span());
                    return false;
                }
                Entry::Occupied(_) => {}
            }
            true
        });
    }

    fn warn(&mut self, copy: Candidate<'_>, first: Span) {
        let [here, there] = [copy.span(), first].map(|span| self.sources.file(span.file).path());
        let name = copy.id.map_or_else(String::new, |id| format!(" {id}"));
        let message = format!(
            "the {}{name} is the same in `{there}` and `{here}`, and is loaded once",
            copy.noun
        );
        self.report.warn("duplicate-entry", copy.span(), message);
        self.report.advise("if one file is a backup, move it out of the world's folder");
        self.report.relate(first, "the one that is loaded");
    }
}

impl<'a> Candidate<'a> {
    fn key(self) -> (&'static str, Cow<'a, str>) {
        let id = self.id.map_or("", Text::as_str);
        (self.noun, if self.noun == "variable" { id.into() } else { fold(id) })
    }

    fn span(self) -> Span {
        self.id.map_or(self.body.opening(), Text::span)
    }

    fn is_copy_of(self, first: Self) -> bool {
        self.body.span().file != first.body.span().file && self.body.is_same(first.body)
    }
}
