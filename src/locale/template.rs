//! Reads a translation against its source, and finds the placeholders that are wrong.
//!
//! A translation may move and repeat its source's placeholders. It may reword the strings that one
//! chooses among, as in `{late ? 'Run' : 'Walk'}`, and may select on one, as ICU messages do.

use super::text::{Text, TextKind};
use crate::source::nearest;
use crate::world::{Piece, Template};

/// Cases inside cases.
const DEEPEST: usize = 8;
const CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Text(String),
    /// What is between the braces.
    Placeholder(&'a str),
}

/// Splits a WDL++ template as the compiler does.
pub fn split(mut rest: &str) -> Result<Vec<Part<'_>>, String> {
    let (mut parts, mut text) = (Vec::new(), String::new());
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = (&rest[at..=at], &rest[at + 1..]);
        text += &rest[..at];
        if brace == "}" || after.starts_with(brace) {
            text += brace;
            rest = after.strip_prefix(brace).unwrap_or(after);
            continue;
        }
        let end =
            closing_brace(after).ok_or("a `{` is never closed: write `{{` to show a brace")?;
        parts.extend((!text.is_empty()).then(|| Part::Text(std::mem::take(&mut text))));
        parts.push(Part::Placeholder(&after[..end]));
        rest = &after[end + 1..];
    }
    text += rest;
    parts.extend((!text.is_empty()).then_some(Part::Text(text)));
    Ok(parts)
}

/// In code, braces between quotes do not count. In cases, a quote is only an apostrophe.
fn closing_brace(text: &str) -> Option<usize> {
    let has_strings = selection(text).is_none();
    closing_brace_of(text, has_strings)
}

pub fn closing_brace_of(text: &str, has_strings: bool) -> Option<usize> {
    let (mut depth, mut is_quoted) = (1, false);
    text.find(|c| {
        match c {
            '\'' => is_quoted ^= has_strings,
            '{' if !is_quoted => depth += 1,
            '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

/// Splits `EXPR, plural, CASES` or `EXPR, select, CASES`. The flag is true for plurals.
pub fn selection(code: &str) -> Option<(&str, bool, &str)> {
    let head = &code[..code.find(['{', '}']).unwrap_or(code.len())];
    let (before, _) = head.rsplit_once(',')?;
    let (subject, keyword) = before.rsplit_once(',')?;
    let is_plural = keyword.trim() == "plural";
    (is_plural || keyword.trim() == "select")
        .then(|| (subject, is_plural, &code[before.len() + 1..]))
}

/// Splits `KEY {TEXT} KEY {TEXT}…`.
pub fn cases(mut rest: &str, is_plural: bool) -> Result<Vec<(&str, &str)>, String> {
    let mut cases = Vec::new();
    while let Some((key, after)) = rest.split_once('{') {
        let end = closing_brace_of(after, false).ok_or("the `{` of a case is never closed")?;
        let key = key.trim();
        let number = key.strip_prefix('=').filter(|it| it.parse::<f64>().is_ok());
        if key.is_empty() || is_plural && number.is_none() && !CATEGORIES.contains(&key) {
            return Err(format!(
                "`{key}` is no case: write one like `one {{…}}`, `few {{…}}` or `=0 {{…}}`"
            ));
        }
        cases.push((number.unwrap_or(key), &after[..end]));
        rest = &after[end + 1..];
    }
    match rest.trim() {
        "" if cases.iter().any(|(key, _)| *key == "other") => Ok(cases),
        "" => Err("a `plural` or `select` needs the case `other {…}`".into()),
        stray => Err(format!("`{stray}` is outside the braces of any case")),
    }
}

/// A placeholder, with the strings that it can give taken out.
#[derive(Clone, Debug)]
pub struct Placeholder<'a> {
    pub written: &'a str,
    /// The code without its spaces, and with `''` for each of `words`.
    skeleton: String,
    pub words: Vec<String>,
}

impl<'a> Placeholder<'a> {
    pub fn new(written: &'a str) -> Self {
        let (mut skeleton, mut words, mut rest) = (String::new(), Vec::new(), written);
        while let Some((code, quoted)) = rest.split_once('\'') {
            skeleton.extend(code.split_whitespace());
            let (string, after) = split_string(quoted);
            let is_led_to =
                skeleton.is_empty() || skeleton.ends_with(['?', ':']) || skeleton.ends_with("or");
            let is_last = after.trim_start().chars().next().is_none_or(|c| matches!(c, ':' | ')'));
            if is_led_to && is_last {
                words.push(string.replace("''", "'"));
                skeleton += "''";
            } else {
                skeleton += &format!("'{string}'.");
            }
            rest = after;
        }
        skeleton.extend(rest.split_whitespace());
        Self { written, skeleton, words }
    }
}

/// The text up to the quote that closes it, and what follows that.
fn split_string(quoted: &str) -> (&str, &str) {
    let mut from = 0;
    while let Some(at) = quoted[from..].find('\'').map(|at| from + at) {
        if !quoted[at + 1..].starts_with('\'') {
            return (&quoted[..at], &quoted[at + 1..]);
        }
        from = at + 2;
    }
    (quoted, "")
}

pub fn placeholders<'a>(parts: &[Part<'a>]) -> Vec<Placeholder<'a>> {
    let placeholder = |part: &Part<'a>| match part {
        Part::Placeholder(code) => Some(Placeholder::new(code)),
        Part::Text(_) => None,
    };
    parts.iter().filter_map(placeholder).collect()
}

pub fn read(text: &Text, translation: &str) -> Result<Template, String> {
    let placeholders = placeholders(&split(&text.source)?);
    let mut reader = Reader { is_used: vec![false; placeholders.len()], placeholders };
    let template = reader.template(translation, None, 0)?;
    let is_shown = |it: &Placeholder| {
        reader
            .placeholders
            .iter()
            .zip(&reader.is_used)
            .any(|(other, is_used)| *is_used && other.skeleton == it.skeleton)
    };
    // One that only chooses among words, as a plural's `s` and a message's `is` do, may have no use here.
    let is_optional = |it: &Placeholder| {
        !it.words.is_empty() || text.kind == TextKind::Message && it.written == "is"
    };
    match reader.placeholders.iter().find(|it| !is_optional(it) && !is_shown(it)) {
        Some(missing) => Err(format!("it lacks the source's `{{{}}}`", missing.written)),
        None => Ok(template),
    }
}

struct Reader<'a> {
    placeholders: Vec<Placeholder<'a>>,
    is_used: Vec<bool>,
}

impl Reader<'_> {
    /// `number` is the argument that `#` stands for.
    fn template(
        &mut self,
        text: &str,
        number: Option<usize>,
        depth: usize,
    ) -> Result<Template, String> {
        check_depth(depth)?;
        let mut pieces = Vec::new();
        for part in split(text)? {
            match part {
                Part::Text(text) => pieces.extend(with_number(&text, number)),
                Part::Placeholder(code) => pieces.push(self.piece(code, number, depth)?),
            }
        }
        Ok(Template(pieces))
    }

    fn piece(&mut self, code: &str, number: Option<usize>, depth: usize) -> Result<Piece, String> {
        let Some((subject, is_plural, rest)) = selection(code) else {
            let translated = Placeholder::new(code);
            let index = self.find(&translated)?;
            let words = self.placeholders[index].words.iter().cloned().zip(translated.words);
            return Ok(Piece::Argument { index, words: words.collect() });
        };
        let index = self.find(&Placeholder::new(subject))?;
        let number = if is_plural { Some(index) } else { number };
        let case =
            |(key, text): (&str, &str)| Ok((key.into(), self.template(text, number, depth + 1)?));
        let cases = cases(rest, is_plural)?.into_iter().map(case).collect::<Result<_, String>>()?;
        Ok(Piece::Cases { index, cases })
    }

    /// The first unused placeholder with the same code, or else the first that is used.
    fn find(&mut self, wanted: &Placeholder) -> Result<usize, String> {
        let alike =
            (0..self.is_used.len()).filter(|&at| self.placeholders[at].skeleton == wanted.skeleton);
        let Some(index) = alike.min_by_key(|&at| self.is_used[at]) else {
            return Err(unknown(wanted.written, self.placeholders.iter().map(|it| it.written)));
        };
        self.is_used[index] = true;
        Ok(index)
    }
}

pub fn check_depth(depth: usize) -> Result<(), String> {
    if depth > DEEPEST {
        Err(format!("cases may be nested {DEEPEST} deep at most"))
    } else {
        Ok(())
    }
}

fn unknown<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> String {
    let meant = nearest(written, known).map(|it| format!(", which has `{{{it}}}`"));
    format!("`{{{written}}}` is not in the source{}", meant.unwrap_or_default())
}

fn with_number(text: &str, number: Option<usize>) -> Vec<Piece> {
    let Some(index) = number else { return vec![Piece::Text(text.into())] };
    let pieces = text
        .split('#')
        .flat_map(|run| [Piece::Argument { index, words: Vec::new() }, Piece::Text(run.into())]);
    pieces.skip(1).collect()
}

/// The source's own arrangement, with each text and word passed through `reword`.
pub fn mapped(parts: &[Part<'_>], reword: impl Fn(&str) -> String) -> Template {
    let mut count = 0;
    let piece = |part: &Part<'_>| match part {
        Part::Text(text) => Piece::Text(reword(text)),
        Part::Placeholder(code) => {
            count += 1;
            let words =
                Placeholder::new(code).words.into_iter().map(|word| (word.clone(), reword(&word)));
            Piece::Argument { index: count - 1, words: words.collect() }
        }
    };
    Template(parts.iter().map(piece).collect())
}

/// Whether there is anything to translate.
pub fn has_words(parts: &[Part<'_>]) -> bool {
    parts.iter().any(|part| match part {
        Part::Text(text) => !text.trim().is_empty(),
        Part::Placeholder(code) => !Placeholder::new(code).words.is_empty(),
    })
}
