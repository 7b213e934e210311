//! Diagnostics, then what the explorer found.

use super::{Item, Listed, Source, Subject, Target, count, hint};
use crate::explore::Kind;
use crate::host::{FindingView, SearchView, View};
use crate::source::{Diagnostic, Location};
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

pub struct ProblemsPane;

impl Listed for ProblemsPane {
    fn len(&self, view: &View) -> usize {
        view.diagnostics.len() + view.search.as_ref().map_or(0, |search| 1 + search.findings.len())
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        match index.checked_sub(view.diagnostics.len()) {
            None => Some(diagnostic_item(view, &view.diagnostics[index])),
            Some(0) => view.search.as_ref().map(search_item),
            Some(index) => view.search.as_ref()?.findings.get(index - 1).map(finding_item),
        }
    }

    fn placeholder(&self, _: &View, keymap: &Keymap) -> Styled {
        let mut text = Styled::new("ui.success", "✓ No errors or warnings.\n\n");
        text.append(&hint(
            keymap,
            "{explore} searches every way to play for faults and dead ends.",
        ));
        text
    }
}

/// Its row, once a search has found something.
pub fn first_finding(view: &View) -> Option<usize> {
    view.search.as_ref().filter(|it| !it.findings.is_empty()).map(|_| view.diagnostics.len() + 1)
}

pub fn diagnostic_item(view: &View, diagnostic: &Diagnostic) -> Item {
    let marker = if diagnostic.is_error() { error_marker() } else { warning_marker() };
    let mut body = Styled::new("ui.text", &diagnostic.message);
    if let Some((span, label)) = &diagnostic.related {
        body.push("ui.dim", format!(" ({label}: {})", view.sources.locate(*span)));
    }
    if let Some(hint) = &diagnostic.hint {
        body.push("ui.dim", format!("\n→ {hint}"));
    }
    let location = view.sources.locate(diagnostic.span);
    let subject = if diagnostic.fix.is_some() { Subject::Fix } else { Subject::Nothing };
    Item { subject, ..placed(Row::wrapping(marker, body), Some(location)) }
}

/// A row that shows its place, and goes there.
pub fn placed(row: Row, location: Option<Location>) -> Item {
    let Some(location) = location else { return row.into() };
    let row = row.beside(Styled::new("ui.accent", location.to_string()));
    Item { target: Target::Source, source: Some(Source::Location(location)), ..row.into() }
}

pub fn error_marker() -> Styled {
    Styled::new("diagnostic.error", "✗ ")
}

fn warning_marker() -> Styled {
    Styled::new("diagnostic.warning", "▲ ")
}

fn search_item(search: &SearchView) -> Item {
    let progress = || format!("searching, {} so far…", count(search.states as usize, "state"));
    let text = if search.is_running { progress() } else { search.summary.clone() };
    Row::wrapping(Styled::default(), Styled::new("ui.heading", "Explorer  ").with("ui.dim", text))
        .into()
}

fn finding_item(finding: &FindingView) -> Item {
    let (marker, role) = match finding.kind {
        kind if kind.is_serious() => (error_marker(), "diagnostic.error"),
        Kind::Unreached => (warning_marker(), "diagnostic.warning"),
        _ => (Styled::new("ui.success", "✓ "), "ui.success"),
    };
    let body =
        Styled::new(role, finding.kind.name()).with("ui.text", format!("  {}", finding.message));
    let item = placed(Row::wrapping(marker, body), finding.location.clone());
    Item { target: finding.route.clone().map_or(item.target, Target::Play), ..item }
}
