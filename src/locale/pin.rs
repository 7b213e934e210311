//! Writes ids into the source, so that they outlast any rewording. It only ever inserts text.

use std::collections::BTreeMap;

use super::text::{Pin, Texts};
use crate::source::{FileId, FileKind, Sources, Span};

/// A file with ids added.
pub struct Pinned {
    pub file: FileId,
    pub text: String,
    pub count: usize,
}

pub fn pin(texts: &Texts, sources: &Sources) -> Vec<Pinned> {
    // The variants of a cycle share one place.
    let written = texts.all.iter().filter(|text| text.location(sources).is_some());
    let pins: BTreeMap<Pin, &str> =
        written.filter_map(|it| it.pin.as_ref()).map(|(pin, id)| (*pin, &**id)).collect();
    let joins_lines = sources.iter().any(|(_, file)| {
        file.kind() == FileKind::Ink && ["<>", "function"].iter().any(|it| file.text().contains(it))
    });
    let mut files = BTreeMap::<FileId, (Vec<(u32, String)>, usize)>::new();
    for (pin, id) in pins {
        let (Pin::Json(span) | Pin::Ink(span)) = pin;
        let (all, count) = files.entry(span.file).or_default();
        *count += 1;
        match pin {
            Pin::Json(_) => all.extend(json_insertions(span, id, sources)),
            Pin::Ink(_) => {
                let space = if is_space_safe(span, sources, joins_lines) { " " } else { "" };
                all.push((span.end, format!("{space}# id: {id}")));
            }
        }
    }
    let rewrite = |(file, (insertions, count))| Pinned {
        file,
        text: inserted(sources.file(file).text(), insertions),
        count,
    };
    files.into_iter().map(rewrite).collect()
}

/// A space before a tag is text, which shows where glue or a function joins the line to another.
fn is_space_safe(at: Span, sources: &Sources, joins_lines: bool) -> bool {
    let file = sources.file(at.file);
    let line = file.line_range(file.line_of(at.end));
    let (before, after) = file.text()[line.clone()].split_at(at.end as usize - line.start);
    let is_in_tag = before.rsplit([']', '}']).next().is_some_and(|it| it.contains(" #"));
    if after.trim_start().starts_with("->") {
        // The text of a line that diverts ends in a space already.
        return is_in_tag || after.starts_with(' ') || !before.ends_with(['}', '>', ']']);
    }
    is_in_tag || !joins_lines || after.starts_with(']')
}

fn json_insertions(span: Span, id: &str, sources: &Sources) -> Vec<(u32, String)> {
    let key = format!("\"id\": {}", serde_json::Value::from(id));
    let Some(inside) = sources.text(span).strip_prefix('{') else {
        return vec![(span.start, "{\"block\": ".into()), (span.end, format!(", {key}}}"))];
    };
    // Before the first key, which may be on a line of its own.
    let space = inside.len() - inside.trim_start().len();
    vec![(span.start + 1 + space as u32, format!("{key}, "))]
}

fn inserted(text: &str, mut insertions: Vec<(u32, String)>) -> String {
    insertions.sort_by_key(|(at, _)| *at);
    let (mut result, mut copied) = (String::new(), 0);
    for (at, addition) in insertions {
        result += &text[std::mem::replace(&mut copied, at as usize)..at as usize];
        result += &addition;
    }
    result + &text[copied..]
}
