//! Finds where an entity's keys are written, which a world does not keep.

use rustc_hash::FxHashMap;

use super::json::{Document, Json, MAX_JSON_VALUES};
use crate::source::{FileId, Sources, Span};

/// It parses each file that it is asked about, once.
#[derive(Default)]
pub struct KeySpans(FxHashMap<FileId, Document>);

impl KeySpans {
    /// `entity` is the span that the world gives the entity.
    pub fn find(&mut self, sources: &Sources, entity: Span, key: &str) -> Option<Span> {
        let source = sources.shared(entity.file)?;
        let parse = || Document::parse(entity.file, source, MAX_JSON_VALUES);
        let body = body_at(self.0.entry(entity.file).or_insert_with(parse).root()?, entity.start);
        body.fields().find(|(name, _)| **name == *key).map(|(name, _)| name.span())
    }
}

/// The object that starts at an offset, or that has its id or its own key there.
fn body_at(json: Json<'_>, offset: u32) -> Json<'_> {
    let holds = |span: Span| (span.start..span.end).contains(&offset);
    let members = json.entries().map(|(key, value)| (holds(key.span()), value));
    let mut inside = members.chain(json.items().map(|item| (false, item)));
    match inside.find(|&(is_key, value)| is_key || holds(value.span())) {
        Some((true, value)) => value,
        Some((false, value)) if value.is_object() || value.is_list() => body_at(value, offset),
        _ => json,
    }
}
