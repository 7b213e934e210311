//! Finds the likely cause of a JSON syntax error, which often lies before the place where it shows.

use crate::source::{Diagnostic, Span, odd_character};

/// `last` is the last key or value that was read.
pub fn explain(error: Diagnostic, text: &str, last: Option<Span>) -> Diagnostic {
    let string = last.filter(|last| text[last.start as usize..].starts_with('"'));
    let cause = (error.code == "json-syntax").then(|| {
        (odd_start(error.span, text))
            .or_else(|| yaml(error.span, text))
            .or_else(|| unclosed_string(string?, text))
            .or_else(|| inner_quote(string?, error.span, text))
    });
    cause.flatten().unwrap_or(error)
}

fn odd_start(span: Span, text: &str) -> Option<Diagnostic> {
    let first = text[span.start as usize..].chars().next()?;
    let character = Span { end: span.start + first.len_utf8() as u32, ..span };
    if matches!(first, '“' | '”' | '„' | '‘' | '’') {
        let message = "this is a curly quote, and JSON needs a straight one: `\"`";
        return Some(Diagnostic::error("curly-quotes", span, message).with_fix(character, "\""));
    }
    let odd = odd_character(first)?;
    let error = Diagnostic::error("json-syntax", character, format!("this is {}", odd.name));
    Some(error.with_hint(odd.advice()).with_fix(character, odd.plain))
}

fn yaml(span: Span, text: &str) -> Option<Diagnostic> {
    let message = "this world is in YAML, which chiventure retired";
    let error = Diagnostic::error("yaml-world", Span { start: 0, end: 0, ..span }, message);
    is_yaml(text).then(|| error.with_hint("convert it to JSON"))
}

fn is_yaml(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| {
        let is_key = |(key, _): (&str, &str)| key.chars().all(crate::world::is_name_char);
        line.starts_with(['-', '%']) || line.split_once(':').is_some_and(is_key)
    })
}

fn unclosed_string(string: Span, text: &str) -> Option<Diagnostic> {
    let (line, _) = text[string.start as usize..string.end as usize].split_once('\n')?;
    let span = Span { end: string.start + line.len() as u32, ..string };
    let Some(at) = line.rfind('”') else {
        return Some(Diagnostic::error(
            "json-syntax",
            span,
            "this text has no closing `\"` on its line",
        ));
    };
    let message = "this text ends with a curly quote, and JSON needs a straight one: `\"`";
    let start = string.start as usize + at;
    let curly = Span::new(span.file, start, start + '”'.len_utf8());
    Some(Diagnostic::error("curly-quotes", span, message).with_fix(curly, "\""))
}

/// A string that ends in the middle of its text, as `"a 5" nail"` does.
fn inner_quote(string: Span, error: Span, text: &str) -> Option<Diagnostic> {
    /// A minified file is one line, of which only so much can be this text.
    const LONGEST: usize = 4096;
    let end = string.end as usize;
    let rest = text[end..text.floor_char_boundary(end + LONGEST)].lines().next()?;
    let after_comma = rest.trim_start().strip_prefix(',');
    let quotes: Vec<_> = unescaped_quotes(rest).collect();
    let is_unpaired = quotes.len() % 2 == 1;
    let goes_on = after_comma.unwrap_or(rest).trim_start().starts_with(|c| !"\"{}[]:/".contains(c));
    if !goes_on
        || quotes.is_empty()
        || error.start as usize > end + rest.len()
        || after_comma.is_some() && !is_unpaired
    {
        return None;
    }
    if is_unpaired && text[..end - 1].trim_end().ends_with([',', ':']) {
        return Some(Diagnostic::error("json-syntax", string, "this text has no closing `\"`"));
    }
    let quote = Span { start: string.end - 1, ..string };
    let error = Diagnostic::error("json-syntax", quote, "this `\"` ends the text too early")
        .with_hint(r#"write `\"` for a double quote inside a text"#);
    let Some(inner) = quotes.iter().position(|&at| can_follow_value(&rest[at + 1..])) else {
        return Some(error);
    };
    let mut escaped = format!("\\\"{}", &rest[..quotes[inner]]);
    quotes[..inner].iter().rev().for_each(|&at| escaped.insert(at + 2, '\\'));
    Some(error.with_fix(Span { end: (end + quotes[inner]) as u32, ..quote }, escaped))
}

fn unescaped_quotes(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices('"').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('\\'))
}

fn can_follow_value(rest: &str) -> bool {
    let rest = rest.trim_start();
    let next = rest.strip_prefix(',').map(str::trim_start);
    rest.is_empty()
        || rest.starts_with([']', '}'])
        || next.is_some_and(|next| next.is_empty() || next.starts_with(['"', '{', '[', '/']))
}
