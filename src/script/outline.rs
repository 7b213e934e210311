//! The functions that a Lua file defines, and the lines that it can stop on.

use std::collections::{BTreeSet, HashSet};

use super::Outline;
use super::bytecode::Prototype;
use super::compile::compile;
use crate::source::SourceFile;

/// The functions and stopping lines of a file. A file that does not compile gives what can be found.
pub fn outline(file: &SourceFile) -> Outline {
    let Ok(compiled) = compile(file) else {
        return Outline { functions: callable(file, 1..=file.line_count()), lines: Vec::new() };
    };
    let main = &compiled.main;
    let mut lines = &main.running_lines() - &main.defining_lines();
    add_inner_lines(main, &mut lines);
    let openings: BTreeSet<u32> = main.children.iter().map(|child| child.first_line).collect();
    Outline { functions: callable(file, openings), lines: lines.into_iter().collect() }
}

fn add_inner_lines(function: &Prototype, lines: &mut BTreeSet<u32>) {
    for child in &function.children {
        lines.extend(child.running_lines());
        add_inner_lines(child, lines);
    }
}

/// The functions that open on these lines, apart from locals that the file keeps to itself.
fn callable(file: &SourceFile, lines: impl IntoIterator<Item = u32>) -> Vec<(String, u32)> {
    let exported = exported_names(file.text());
    let on_line = |line| definitions(file.line(line)).map(move |found| (found, line));
    (lines.into_iter().flat_map(on_line))
        .filter(|(found, _)| !found.is_local || exported.contains(found.name))
        .map(|(found, line)| (found.name.to_owned(), line))
        .collect()
}

/// The names that are assigned to themselves, as in `return {hit = hit}` or `M.hit = hit`.
fn exported_names(text: &str) -> HashSet<&str> {
    let export = |(at, _): (usize, &str)| {
        let name = last_word(text[..at].trim_end());
        (name == first_word(text[at + 1..].trim_start())).then_some(name)
    };
    text.match_indices('=').filter_map(export).collect()
}

pub struct Definition<'a> {
    /// Without the tables that lead to it.
    pub name: &'a str,
    is_local: bool,
}

/// The named functions that open on a line.
pub fn definitions(line: &str) -> impl Iterator<Item = Definition<'_>> {
    let code = line.split("--").next().unwrap_or(line);
    words(code).filter(|&(_, word)| word == "function").filter_map(|(at, word)| {
        let (before, after) = (code[..at].trim_end(), code[at + word.len()..].trim_start());
        let (name, before) = if after.starts_with('(') {
            let target = before.strip_suffix('=')?.trim_end();
            let name = last_word(target);
            (name, target[..target.len() - name.len()].trim_end())
        } else {
            let path = after.split(|c| !is_word(c) && c != '.' && c != ':').next()?;
            (last_word(path), before)
        };
        (!name.is_empty()).then(|| Definition { name, is_local: last_word(before) == "local" })
    })
}

/// Each run of letters, digits and underscores, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c| !is_word(c)).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

pub fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_word).len()]
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
