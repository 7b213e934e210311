//! What a path means: a place, or a list item.

use super::notes::{mention, mention_item, suggest};
use super::outline::{Outline, Place};
use super::story::Globals;
use crate::ink::Path;
use crate::load::report::Report;
use crate::load::{Role, SymbolKind};
use crate::source::{Atom, Span};
use crate::world::{InkItem, InkList};

/// Resolves the names of places and list items, and reports those that mean nothing.
pub struct Names<'a> {
    pub outline: &'a Outline,
    pub globals: &'a Globals,
    pub report: &'a mut Report,
    pub flow: usize,
    pub section: Span,
}

impl Names<'_> {
    pub fn mention_place(&mut self, place: Place, span: Span, role: Role) {
        if self.report.mentions.is_some() {
            let kind = if place.label.is_some() { SymbolKind::Node } else { SymbolKind::Action };
            mention(self.report, kind, &self.outline.path(place), span, role);
        }
    }

    pub fn place(&mut self, path: &Path) -> Option<Place> {
        let mut outer: Option<Place> = None;
        for name in &path.names {
            let span = name.range.within(self.section);
            let found = match outer {
                None => self.outline.find(self.flow, name.text),
                Some(outer) => self.outline.find_in(outer, name.text),
            };
            let Some(found) = found else {
                self.report_place(outer, name.text, span);
                return None;
            };
            self.mention_place(found, span, Role::Read);
            outer = Some(found);
        }
        outer
    }

    fn report_place(&mut self, outer: Option<Place>, name: Atom, span: Span) {
        let outline = self.outline;
        let scopes: Vec<_> = match outer {
            Some(outer) => vec![outer.flow],
            None => outline.scopes(self.flow).collect(),
        };
        let near = scopes.iter().flat_map(|&scope| outline.flows[scope].inner.keys());
        let message = match outer {
            Some(outer) => format!("`{}` has no stitch or label `{name}`", outline.path(outer)),
            None => format!("there is no knot, stitch or label `{name}` here"),
        };
        self.report.error("unknown-action", span, message);
        let flows = outline.flows.iter().take(if self.report.diagnostics.len() < 100 {
            usize::MAX
        } else {
            0
        });
        match flows.filter_map(|flow| flow.inner.get(&name)).next() {
            Some(&place) => {
                suggest(self.report, &name, [], &format!("did you mean `{}`?", outline.path(place)))
            }
            None => {
                let names = near.map(Atom::as_str).chain(["END", "DONE"]);
                suggest(self.report, &name, names, "define it, or correct the name");
            }
        }
    }

    pub fn is_item(&self, path: &Path) -> bool {
        self.items(path).next().is_some()
    }

    fn items(&self, path: &Path) -> impl Iterator<Item = InkItem> {
        let (list, name) = match path.names[..] {
            [name] => (None, Some(name)),
            [list, name] => (Some(list.text), Some(name)),
            _ => (None, None),
        };
        let named = name.and_then(|name| self.globals.items.get(&name.text)).into_iter().flatten();
        named.copied().filter(move |item| list.is_none_or(|list| list == item.list))
    }

    pub fn list(&mut self, paths: &[Path]) -> InkList {
        paths.iter().filter_map(|path| self.item(path)).collect()
    }

    fn item(&mut self, path: &Path) -> Option<InkItem> {
        let (span, found) = (path.range.within(self.section), self.items(path).collect::<Vec<_>>());
        let last = path.names.last()?;
        match found[..] {
            [] => {
                self.report.error(
                    "unknown-name",
                    span,
                    format!("there is no list item or constant `{}`", path.text()),
                );
                let names = self.globals.items.keys().chain(self.globals.declared.keys());
                suggest(self.report, &last.text, names.map(Atom::as_str), "add it to a `LIST`");
            }
            [item] => {
                mention_item(self.report, item, last.range.within(self.section), Role::Read);
                if let [list, _] = path.names[..] {
                    let span = list.range.within(self.section);
                    mention(self.report, SymbolKind::Variable, &list.text, span, Role::Read);
                }
            }
            [a, b, ..] => {
                let name = last.text;
                let message = format!(
                    "two lists have `{name}`: write `{}.{name}` or `{}.{name}`",
                    a.list, b.list
                );
                self.report.error("ambiguous-name", span, message);
            }
        }
        found.first().copied()
    }
}
