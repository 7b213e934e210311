//! Finds the texts of a section: each choice, and each line without its tags and final diverts.

use std::sync::Arc;

use super::arrange::{self, Unit};
use crate::ink::{Choice, Node, Part, PartKind, Range, Statement, StatementKind};
use crate::locale::collector::Collector;
use crate::locale::pseudo;
use crate::locale::text::{Pin, Syntax, Text, TextKind};
use crate::source::Span;

pub struct Walker<'a> {
    pub collector: &'a mut Collector,
    pub speakers: &'a mut Vec<Arc<str>>,
    pub scope: &'a str,
    pub span: Span,
    pub text: &'a str,
    pub is_captured: bool,
}

/// What a line says about the text in it.
#[derive(Default)]
struct Labels {
    tags: Vec<String>,
    /// Where another tag could go.
    end: Option<u32>,
}

impl Walker<'_> {
    pub fn statements(&mut self, statements: &mut [Statement]) {
        // Tags on lines of their own belong to the next line.
        let mut tags = Vec::new();
        for statement in statements {
            match &mut statement.kind {
                StatementKind::Line { parts, ends_line } => {
                    tags.extend(self.tags(parts));
                    if *ends_line {
                        let end = parts.iter().rfind(|it| !matches!(it.kind, PartKind::Divert(_)));
                        let end = end.map(|part| self.trimmed(part.range).end);
                        self.line(parts, Labels { tags: std::mem::take(&mut tags), end });
                    }
                }
                StatementKind::Choice(choice) => self.choice(choice),
                _ => {}
            }
        }
    }

    /// Braces that span lines cut a line into several texts, and hold lines of their own.
    fn line(&mut self, parts: &mut Vec<Part>, mut labels: Labels) {
        labels.end.take_if(|_| parts.iter().any(has_lines));
        let is_inline = |part: &Part| {
            !has_lines(part) && !matches!(part.kind, PartKind::Tag(_) | PartKind::Divert(_))
        };
        for run in std::mem::take(parts).chunk_by(|a, b| is_inline(a) && is_inline(b)) {
            let mut unit = [run.to_vec()];
            match &mut unit[0][..] {
                [only] if !is_inline(only) => self.inside(only),
                _ => self.unit(&mut unit, run[0].range.to(run[run.len() - 1].range), &labels),
            }
            parts.extend(unit.into_iter().flatten());
        }
    }

    fn inside(&mut self, part: &mut Part) {
        let mut line = |parts| self.line(parts, Labels::default());
        match &mut part.kind {
            PartKind::Conditional { branches, .. } => {
                branches.iter_mut().for_each(|it| line(&mut it.body))
            }
            PartKind::Sequence { items, .. } => items.iter_mut().for_each(line),
            PartKind::Block(statements) => self.statements(statements),
            _ => {}
        }
    }

    fn choice(&mut self, choice: &mut Choice) {
        let mut unit =
            [&mut choice.shared, &mut choice.offered, &mut choice.chosen].map(std::mem::take);
        let tags = unit.iter().flat_map(|parts| self.tags(parts)).collect();
        if unit.iter().flatten().any(has_lines) {
            unit.iter_mut().for_each(|parts| self.line(parts, Labels::default()));
        } else {
            let is_trailing =
                |part: &&Part| matches!(part.kind, PartKind::Tag(_) | PartKind::Divert(_));
            let has_brackets = choice.caption.of(self.text).ends_with(']');
            let last = &unit[if has_brackets { 2 } else { 0 }];
            let first_trailing = last.iter().rev().take_while(is_trailing).last();
            let end = first_trailing
                .map_or(choice.content.end, |part| part.range.start.min(choice.content.end));
            // A tag after a bare `[label]` would have no line, and so would pass to the next.
            let content = self.trimmed(choice.content);
            let inside_brackets = u32::from(has_brackets && content.end == choice.caption.end);
            let labels = Labels { tags, end: Some(content.end - inside_brackets) };
            self.unit(&mut unit, Range { end, ..choice.content }, &labels);
        }
        [choice.shared, choice.offered, choice.chosen] = unit;
    }

    fn unit(&mut self, unit: &mut Unit, range: Range, labels: &Labels) {
        let range = self.trimmed(range);
        let source = self.source(unit, range);
        let has_words = |node: Node<'_>| matches!(node, Node::Part(Part { kind: PartKind::Text(text), .. }) if !text.trim().is_empty());
        let untagged = unit.iter().flatten().filter(|part| !matches!(part.kind, PartKind::Tag(_)));
        let has_words = untagged.into_iter().any(|part| Node::Part(part).any(has_words));
        if self.is_captured {
            return self.captured(unit, range);
        }
        let is_pseudo = self.collector.is_pseudo;
        let text = has_words.then(|| self.text(unit.len() > 1, &source, range, labels));
        let translation = text.and_then(|text| self.collector.add(text)).map(str::to_owned);
        if !self.collector.is_translating() {
            return;
        }
        match translation.and_then(|it| arrange::translated(unit, self.text, range, &it).ok()) {
            Some(translated) => unit.clone_from_slice(&translated),
            None if is_pseudo && has_words => {
                arrange::pseudo(unit, range, &pseudo::closing(&source))
            }
            None => unit.iter_mut().for_each(|parts| arrange::reword(parts, &str::to_owned)),
        }
    }

    /// As written, but without comments and tags.
    fn source(&self, unit: &Unit, range: Range) -> String {
        let (mut source, mut start) = (String::new(), range.start);
        let tags = unit.iter().flatten().filter(|it| matches!(it.kind, PartKind::Tag(_)));
        for tag in tags.filter(|tag| tag.range.start < range.end) {
            source += Range { start, end: tag.range.start }.of(self.text).trim_end();
            start = tag.range.end;
        }
        (source + Range { start, ..range }.of(self.text)).replace('\0', "")
    }

    fn captured(&mut self, unit: &Unit, range: Range) {
        if let [Part { kind: PartKind::Text(string), .. }] = &unit[0][..] {
            let text = Text::new(
                TextKind::String,
                Syntax::Plain,
                self.scope,
                string.trim(),
                range.within(self.span),
            );
            let id = self.collector.next_id(self.scope, None, string);
            self.collector.add_string(Text { id, ..text });
        }
    }

    fn text(&mut self, is_choice: bool, source: &str, range: Range, labels: &Labels) -> Text {
        let value = |key| labels.tags.iter().find_map(|tag| tag_value(tag, key));
        let kind = if is_choice { TextKind::Option } else { TextKind::Line };
        let id = self.collector.next_id(self.scope, value("id"), source);
        let end = labels.end.filter(|_| value("id").is_none());
        let is_own = |tag: &&String| {
            ["id", "speaker", "speakers"].iter().all(|key| tag_value(tag, key).is_none())
        };
        Text {
            speaker: value("speaker").or_else(|| leading_name(source)).map(Into::into),
            is_speaker_guessed: value("speaker").is_none(),
            tags: labels.tags.iter().filter(is_own).cloned().collect(),
            pin: end.map(|end| (Pin::Ink(Range { start: end, end }.within(self.span)), id.clone())),
            id,
            ..Text::new(kind, Syntax::Ink, self.scope, source, range.within(self.span))
        }
    }

    fn tags(&mut self, parts: &[Part]) -> Vec<String> {
        let tags = parts.iter().filter(|part| matches!(part.kind, PartKind::Tag(_)));
        let tags: Vec<String> =
            tags.map(|it| self.trimmed(it.range).of(self.text)[1..].trim().into()).collect();
        let declared = tags.iter().filter_map(|tag| tag_value(tag, "speakers"));
        self.speakers
            .extend(declared.flat_map(|list| list.split(',')).map(|name| name.trim().into()));
        tags
    }

    /// Without the spaces and comments around it.
    fn trimmed(&self, range: Range) -> Range {
        const BLANK: [char; 3] = [' ', '\t', '\0'];
        let rest = range.of(self.text).trim_start_matches(BLANK);
        let start = range.end as usize - rest.len();
        let kept = rest.trim_end_matches(BLANK);
        // A space after a backslash is text.
        let escaped = usize::from(kept.len() < rest.len() && kept.ends_with('\\'));
        Range::new(start, start + kept.len() + escaped)
    }
}

fn has_lines(part: &Part) -> bool {
    Node::Part(part).any(|node| matches!(node, Node::Part(Part { kind: PartKind::Block(_), .. })))
}

fn tag_value<'a>(tag: &'a str, key: &str) -> Option<&'a str> {
    tag.split_once(':').filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}

/// The `Old Tom` of `Old Tom: Evening.`
fn leading_name(line: &str) -> Option<&str> {
    let (name, _) = line.split_once(": ")?;
    let is_name = |word: &str| {
        word.starts_with(char::is_uppercase)
            && word.chars().all(|c| c.is_alphanumeric() || "'.-_".contains(c))
    };
    (name.split(' ').count() <= 3 && name.split(' ').all(is_name)).then_some(name)
}
