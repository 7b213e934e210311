//! Finds a file's named functions. It reads tokens, so that a half-typed file keeps them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tokens::Token;
use crate::source::SourceFile;

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Without the tables that lead to it.
    pub name: String,
    pub name_range: Range<usize>,
    /// From `function` to `end`.
    pub range: Range<usize>,
    /// The line of its name.
    pub line: u32,
    /// Whether a `lua` block could name it: it is at the top level, and not kept as a local.
    pub is_callable: bool,
    pub is_local: bool,
    /// It is a second name, as `strike` is in `M.strike = hit`.
    pub(super) is_alias: bool,
}

/// Where `end`s may be missing, any function may be at the top level.
pub fn find(file: &SourceFile, tokens: &[Token<'_>], is_balanced: bool) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    // What is open: its first token, and its place in `functions` if it has one.
    let mut open: Vec<(&str, Option<usize>)> = Vec::new();
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        if token.opens() {
            let name = if token.text == "function" { name_of(tokens, at) } else { None };
            open.push((token.text, name.map(|_| functions.len())));
            functions.extend(name.map(|(name, is_local)| Function {
                name: name.text.into(),
                name_range: name.range(),
                range: token.start..file.text().len(),
                line: file.line_of(name.start as u32),
                is_callable: depth == 0 || !is_balanced,
                is_local,
                is_alias: false,
            }));
            depth += usize::from(token.text == "function");
        } else if token.closes()
            && let Some((opener, function)) = open.pop()
        {
            depth -= usize::from(opener == "function");
            if let Some(function) = function {
                functions[function].range.end = token.range().end;
            }
        }
    }
    export(file, tokens, functions)
}

/// The name of the function whose keyword is here, and whether that name is a local's.
fn name_of<'a>(tokens: &[Token<'a>], keyword: usize) -> Option<(Token<'a>, bool)> {
    let is_local = |before: &[Token<'_>]| before.last().is_some_and(|it| it.text == "local");
    match (&tokens[..keyword], &tokens[keyword + 1..]) {
        (before, [first, rest @ ..]) if first.is_name() => {
            let is_step =
                |[dot, name]: &&[Token<'a>; 2]| matches!(dot.text, "." | ":") && name.is_name();
            let last = rest.as_chunks().0.iter().take_while(is_step).last();
            Some((last.map_or(*first, |[_, name]| *name), is_local(before)))
        }
        ([before @ .., name, Token { text: "=", .. }], _) if name.is_name() => {
            Some((*name, is_local(before)))
        }
        _ => None,
    }
}

/// A local can be called once it is assigned on, as in `return {hit = hit}` or `M.strike = hit`.
fn export(file: &SourceFile, tokens: &[Token<'_>], mut functions: Vec<Function>) -> Vec<Function> {
    let mut top_level = FxHashMap::default();
    for (at, function) in functions.iter_mut().enumerate().filter(|(_, it)| it.is_callable) {
        top_level.insert(function.name.clone(), at);
        function.is_callable = !function.is_local;
    }
    for [before, name, equals, value, after] in tokens.array_windows() {
        let is_whole = !matches!(after.text, "(" | "{" | "." | ":" | "[");
        if equals.text == "="
            && is_whole
            && name.is_name()
            && before.text != "local"
            && let Some(&original) = top_level.get(value.text)
        {
            if name.text == value.text {
                functions[original].is_callable = true;
                continue;
            }
            functions.push(Function {
                name: name.text.into(),
                name_range: name.range(),
                range: functions[original].range.clone(),
                line: file.line_of(name.start as u32),
                is_callable: true,
                is_local: false,
                is_alias: true,
            });
        }
    }
    functions.sort_by_key(|function| function.name_range.start);
    functions
}
