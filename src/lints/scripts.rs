//! What a world's Lua might call, wait for and set, judged by its tokens alone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::{Class, Lexer};
use crate::source::{FileKind, SourceFile, Sources};

/// The functions of `story` that take a name.
const FUNCTIONS: [&str; 3] = ["call", "teleport", "wait"];

#[derive(Default)]
pub struct Scripts<'a> {
    /// Every name and string.
    words: FxHashSet<&'a str>,
    /// The names given to each of [`FUNCTIONS`].
    given: FxHashMap<&'a str, Vec<&'a str>>,
    /// Those of [`FUNCTIONS`] that may be given a name that is not written out.
    open: FxHashSet<&'a str>,
    sets_computed_keys: bool,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    class: Class,
    line: u32,
}

impl<'a> Token<'a> {
    /// The text of a plain string, with no escapes.
    fn literal(&self) -> Option<&'a str> {
        let inside = self.text.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
        (self.class == Class::String && !inside.contains('\\')).then_some(inside)
    }

    fn is_name(&self) -> bool {
        matches!(self.class, Class::Variable | Class::Function | Class::Block)
    }
}

impl<'a> Scripts<'a> {
    /// Reads every Lua file, since any of them can be required.
    pub fn read(sources: &'a Sources) -> Self {
        let mut scripts = Self::default();
        for (_, file) in sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua) {
            let tokens = tokens(file);
            scripts.words.extend(tokens.iter().map(|it| it.literal().unwrap_or(it.text)));
            scripts.note_calls(&tokens);
            scripts.sets_computed_keys |= sets_computed_keys(&tokens);
        }
        scripts
    }

    /// The names that `story.FUNCTION` may be given, or `None` if that is any name.
    pub fn given_to(&self, function: &str) -> Option<&[&'a str]> {
        let names = self.given.get(function).map_or(&[][..], Vec::as_slice);
        (!self.open.contains(function)).then_some(names)
    }

    /// The names of the attributes that may be set, among other words, or `None` if any may be.
    pub fn attributes(&self) -> Option<&FxHashSet<&'a str>> {
        (!self.sets_computed_keys).then_some(&self.words)
    }

    fn note_calls(&mut self, tokens: &[Token<'a>]) {
        for (at, token) in tokens.iter().enumerate() {
            if token.literal().unwrap_or(token.text) != "story" {
                continue;
            }
            match &tokens[at + 1..] {
                [Token { text: ".", .. }, function, rest @ ..] => {
                    if FUNCTIONS.contains(&function.text) {
                        self.note_call(function.text, rest);
                    }
                }
                // The table is passed on or indexed, and there is no following it.
                _ => self.open.extend(FUNCTIONS),
            }
        }
    }

    fn note_call(&mut self, function: &'a str, rest: &[Token<'a>]) {
        match literal_arguments(rest, if function == "wait" { usize::MAX } else { 1 }) {
            Some(names) => self.given.entry(function).or_default().extend(names),
            None => _ = self.open.insert(function),
        }
    }
}

/// Up to `most` arguments of the call that starts here, if each is just a string.
fn literal_arguments<'a>(tokens: &[Token<'a>], most: usize) -> Option<Vec<&'a str>> {
    let (opener, rest) = tokens.split_first()?;
    if !matches!(opener.text, "(" | "{") {
        return Some(vec![opener.literal()?]);
    }
    let mut names = Vec::new();
    for [argument, after] in rest.as_chunks::<2>().0 {
        names.push(argument.literal()?);
        match after.text {
            "," if names.len() < most => {}
            "," | ")" | "}" => return Some(names),
            _ => break,
        }
    }
    None
}

/// Whether there is a `base[key] = …` that might set an attribute whose name is not written out.
fn sets_computed_keys(tokens: &[Token<'_>]) -> bool {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_new_table = |&at: &usize| [text(at), text(at + 2), text(at + 3)] == ["local", "=", "{"];
    let tables: FxHashSet<&str> =
        (0..tokens.len()).filter(is_new_table).map(|at| text(at + 1)).collect();
    let is_computed = |open: usize, close: usize| {
        let (Some(base), key) = (tokens[..open].last(), &tokens[open + 1..close]) else {
            return false;
        };
        let is_index = base.is_name() || matches!(base.text, "]" | ")");
        let is_table = tables.contains(base.text) && text(open.wrapping_sub(2)) != ".";
        let is_written_out = matches!(key, [only] if !only.is_name());
        is_index && !is_table && !is_written_out && text(open + 1) != "#"
    };
    // `listed` is the line of a computed key that may be one of several targets.
    let (mut openings, mut listed) = (Vec::new(), None);
    for (at, token) in tokens.iter().enumerate() {
        let is_assignment = |at: usize| text(at) == "=" && text(at + 1) != "=";
        match token.text {
            "[" => openings.push(at),
            "]" if openings.pop().is_some_and(|open| is_computed(open, at)) => {
                if is_assignment(at + 1) {
                    return true;
                }
                listed = listed.or((text(at + 1) == ",").then_some(token.line));
            }
            "=" if listed == Some(token.line) => return true,
            _ => listed = listed.filter(|&line| line == token.line),
        }
    }
    false
}

fn tokens(file: &SourceFile) -> Vec<Token<'_>> {
    let mut lexer = Lexer::new(Some(FileKind::Lua));
    let on_line = |line| {
        let text = file.line(line);
        let tokens = lexer.line(text).tokens.into_iter();
        tokens.map(move |it| Token { text: &text[it.bytes], class: it.class, line })
    };
    (1..=file.line_count()).flat_map(on_line).filter(|it| it.class != Class::Comment).collect()
}
