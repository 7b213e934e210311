//! Completes what Lua can reach of the story.

use super::super::story_api::{MEMBERS, Member};
use super::offer::{Offer, split_last_word};
use crate::load::SymbolKind::{Attribute, LuaFile, LuaFunction};

impl Offer<'_> {
    pub(super) fn lua_code(&mut self) {
        let (lead, typed) = split_last_word(self.cursor.before);
        self.replacing(typed);
        let Some(base) = lead.strip_suffix('.').filter(|base| !base.ends_with('.')) else {
            self.found.are_likely = typed.len() > 1;
            self.add_word("story", "The story's state and blocks");
            return self.add_names(&[LuaFunction], |name| Some(name.text.to_string()));
        };
        match (split_last_word(base).1, member_before(base)) {
            ("story", _) => MEMBERS.iter().for_each(|member| self.add_member(member)),
            (_, Some(member)) => member.names.iter().for_each(|&kind| self.add_fields(kind)),
            ("string" | "table" | "math" | "utf8" | "coroutine", _) => {}
            _ => {
                self.found.are_likely = !typed.is_empty();
                self.add_fields(Attribute);
            }
        }
    }

    /// `start` is where the string's text starts in the line.
    pub(super) fn lua_string(&mut self, start: usize) {
        let (lead, typed) = (&self.cursor.before[..start - 1], &self.cursor.before[start..]);
        self.replacing(typed);
        if lead.trim_end_matches(['(', ' ']).ends_with("require") {
            let module = |path: &str| Some(path.rsplit_once('.')?.0.replace('/', "."));
            return self.add_names(&[LuaFile], |name| module(&name.text));
        }
        if let Some(member) = lead.strip_suffix('[').and_then(member_before).or(open_call(lead)) {
            let quote = &self.cursor.before[start - 1..start];
            let escape =
                |text: &str| text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
            self.add_names(member.names, |name| Some(escape(&name.text)));
        }
    }

    fn add_member(&mut self, member: &Member) {
        let (opener, closer) = match member.syntax.chars().next_back() {
            Some(')') => ("(", ")"),
            Some('}') => ("{", "}"),
            _ => ("", ""),
        };
        self.add(member.name(), member.summary, format!("{}{opener}", member.name()), closer);
    }
}

/// The member of `story` that a text ends with.
fn member_before(text: &str) -> Option<&'static Member> {
    let (lead, name) = split_last_word(text);
    lead.ends_with("story.").then(|| Member::find(name))?
}

/// The `story` function whose bracket is the innermost one open at the end of a text.
pub(super) fn open_call(text: &str) -> Option<&'static Member> {
    let mut depth = 0;
    let opener = text.rfind(|c| {
        depth += i32::from(matches!(c, ')' | '}')) - i32::from(matches!(c, '(' | '{'));
        depth < 0
    })?;
    member_before(text[..opener].trim_end())
}
