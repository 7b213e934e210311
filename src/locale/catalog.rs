//! A PO file: each entry is an id (`msgctxt`), a source text (`msgid`) and a translation.

use ferrocat_po::{PoFile, PoItem, parse_po};
use rustc_hash::FxHashMap;

use crate::source::{Diagnostic, FileId, Sources, Span};

pub const FUZZY: &str = "fuzzy";

#[derive(Debug, Default)]
pub struct Catalog {
    pub po: PoFile,
    /// For each entry, its lines from the first keyword on.
    spans: Vec<EntrySpans>,
    /// The entries that are not obsolete, by their source text.
    by_source: FxHashMap<String, Vec<usize>>,
}

#[derive(Clone, Copy, Debug)]
struct EntrySpans {
    source: Span,
    translation: Span,
}

impl Catalog {
    pub fn read(sources: &Sources, id: FileId) -> Result<Self, Diagnostic> {
        let file = sources.file(id);
        let problem = |line, cause: &str| {
            let message = format!("this catalogue cannot be read: {cause}");
            let hint = Some("until it can, the source text is shown".into());
            Diagnostic {
                hint,
                ..Diagnostic::warning("po-syntax", sources.line_span(id, line), message)
            }
        };
        if let Some(flaw) = file.flaw() {
            return Err(problem(file.line_count(), flaw));
        }
        let mut spans = scan(sources, id).map_err(|(line, cause)| problem(line, cause))?;
        let po = parse_po(file.text()).map_err(|error| {
            problem(error.position().map_or(1, |at| at.line() as u32), error.message())
        })?;
        // The header is written as an entry, but is not one.
        spans.drain(..spans.len().saturating_sub(po.items.len()));
        let mut by_source = FxHashMap::<_, Vec<_>>::default();
        for (index, item) in po.items.iter().enumerate().filter(|(_, item)| !item.obsolete) {
            by_source.entry(item.msgid.clone()).or_default().push(index);
        }
        Ok(Self { po, spans, by_source })
    }

    /// The entry with this id and source. For a text that has moved, the only one with its source.
    pub fn find(&self, id: &str, source: &str) -> Option<usize> {
        let entries = self.by_source.get(source)?;
        let has_id = |&index: &usize| self.po.items[index].msgctxt.as_deref() == Some(id);
        entries
            .iter()
            .copied()
            .find(has_id)
            .or(entries.first().copied().filter(|_| entries.len() == 1))
    }

    /// What an entry gives in play: nothing if it is empty or fuzzy.
    pub fn translation(&self, index: usize) -> Option<&str> {
        self.po.items.get(index).filter(|item| !is_fuzzy(item)).and_then(translation_of)
    }

    pub fn translation_span(&self, index: usize) -> Span {
        self.spans.get(index).map(|it| it.translation).unwrap_or_default()
    }

    /// The entry that a place in the file belongs to. Comments belong to the entry below them.
    pub fn entry_at(&self, offset: u32) -> Option<&PoItem> {
        self.po
            .items
            .get(self.spans.partition_point(|it| it.translation.end.max(it.source.end) < offset))
    }
}

pub fn is_fuzzy(item: &PoItem) -> bool {
    item.flags.iter().any(|flag| flag == FUZZY)
}

pub fn translation_of(item: &PoItem) -> Option<&str> {
    item.msgstr.first().filter(|text| !text.is_empty())
}

/// Finds each entry's lines, which the parser does not give. It also refuses the mistakes that the
/// parser would read as an empty string, since writing the file back would then lose the text.
fn scan(sources: &Sources, id: FileId) -> Result<Vec<EntrySpans>, (u32, &'static str)> {
    let (mut entries, mut is_in_translation) = (Vec::<EntrySpans>::new(), false);
    for (number, line) in (1..).zip(sources.file(id).text().lines()) {
        let line = line.trim().trim_start_matches("#~").trim_start();
        if line.is_empty() || line.starts_with(['#', '|']) {
            continue;
        }
        let Some((keyword, _)) = line.split_once('"').filter(|(_, rest)| is_closed(rest)) else {
            return Err((
                number,
                "a text goes between double quotes, with `\\\"` for any inside it",
            ));
        };
        if has_unknown_escape(line) {
            return Err((
                number,
                "a `\\` starts an escape, so write `\\\\` for the character itself",
            ));
        }
        let span = sources.line_span(id, number);
        let last = entries.last_mut();
        match (keyword.trim(), last) {
            ("msgid", _) => entries.push(EntrySpans { source: span, translation: span }),
            ("msgstr" | "msgstr[0]", Some(last)) if last.translation == last.source => {
                last.translation = span
            }
            ("", Some(last)) if is_in_translation => last.translation.end = span.end,
            ("" | "msgctxt" | "msgid_plural", _) => {}
            (other, _) if other.starts_with("msgstr[") && other.len() == "msgstr[1]".len() => {}
            _ => return Err((number, "an entry is `msgctxt`, `msgid` and `msgstr`, once each")),
        }
        is_in_translation =
            keyword.starts_with("msgstr") || is_in_translation && keyword.is_empty();
    }
    Ok(entries)
}

/// Whether the first quote that is not escaped is the last character.
fn is_closed(text: &str) -> bool {
    let mut is_escaped = false;
    let quote = text.find(|c| {
        let is_quote = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_quote
    });
    quote.is_some_and(|at| at + 1 == text.len())
}

fn has_unknown_escape(line: &str) -> bool {
    let is_known = |after: &str| after.starts_with(|c| "\"abfnrtvx01234567".contains(c));
    line.split("\\\\").any(|run| !run.split('\\').skip(1).all(is_known))
}
