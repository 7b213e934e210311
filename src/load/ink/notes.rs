//! Problems and mentions, as ink reports them.

use super::builtins::is_builtin;
use crate::load::json::Text;
use crate::load::report::Report;
use crate::load::{Role, SymbolKind};
use crate::source::Span;
use crate::world::InkItem;

pub fn mention(report: &mut Report, kind: SymbolKind, name: &str, span: Span, role: Role) {
    if let Some(mention) = report.mention(kind, name, Text::at(name, span), role) {
        mention.span = span;
    }
}

/// An item's symbol is its full name, which no variable can have.
pub fn mention_item(report: &mut Report, item: InkItem, span: Span, role: Role) {
    if report.mentions.is_some() {
        mention(report, SymbolKind::Variable, &format!("{}.{}", item.list, item.name), span, role);
    }
}

/// Gives the last problem a hint: the name that was probably meant, or else some advice.
pub fn suggest<'c>(
    report: &mut Report,
    name: &str,
    among: impl IntoIterator<Item = &'c str>,
    advice: &str,
) {
    let Some(span) = report.diagnostics.last().map(|problem| problem.span) else { return };
    // Only a span that is just the name can be replaced.
    let is_exact = (span.end - span.start) as usize == name.len();
    let span = if is_exact { span } else { Span { end: span.start, ..span } };
    report.suggest_or(Text::at(name, span), among, advice);
}

/// Reports a name that is defined twice.
pub fn clash(report: &mut Report, name: &str, span: Span, noun: &str, first: Span) {
    report.error("name-clash", span, format!("`{name}` is already the name of a {noun}"));
    report.relate(first, "first defined here");
}

/// Reports a name that ink keeps for itself.
pub fn check_name(report: &mut Report, name: &str, span: Span) {
    if crate::ink::is_reserved(name) || is_builtin(name) || matches!(name, "END" | "DONE") {
        report.error("name-clash", span, format!("`{name}` is part of ink: choose another name"));
    }
}
