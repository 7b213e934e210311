//! What the names in a flow mean.

use ustr::Ustr;

use super::{Local, Lowerer};
use crate::ink::{Name, Path};
use crate::load::ink::globals::Globals;
use crate::load::ink::outline::{Outline, Place};
use crate::load::ink::suggest;
use crate::load::json::Text;
use crate::load::report::Report;
use crate::load::{Role, SymbolKind};
use crate::source::Span;
use crate::world::{Expr, InkItem, InkList, PlaceKind};

/// Resolves the names of places and list items, and reports those that mean nothing.
pub struct Names<'a> {
    pub outline: &'a Outline,
    pub globals: &'a Globals,
    pub report: &'a mut Report,
    pub flow: usize,
    pub section: Span,
}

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

    fn report_place(&mut self, outer: Option<Place>, name: Ustr, span: Span) {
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
                let names = near.map(Ustr::as_str).chain(["END", "DONE"]);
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
                suggest(self.report, &last.text, names.map(Ustr::as_str), "add it to a `LIST`");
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

impl Lowerer<'_> {
    pub(super) fn names(&mut self) -> Names<'_> {
        let (outline, globals) = (&self.story.outline, &self.story.globals);
        Names {
            outline,
            globals,
            report: self.report,
            flow: self.index,
            section: self.section.span,
        }
    }

    pub(super) fn mention_local(&mut self, name: Ustr, span: Span, role: Role) {
        let Some(mentions) = &self.report.mentions else { return };
        let position = mentions.len();
        mention(self.report, SymbolKind::Local, &name, span, role);
        // Those of the top are one variable in every knot that reads them.
        let is_own = self.flow.kind.is_some()
            && self.section.parsed.facts.locals.iter().any(|local| local.text == name);
        if let Some(mention) = self.report.mentions.as_mut().and_then(|all| all.get_mut(position)) {
            mention.symbol.scope = is_own.then_some(self.section.span);
        }
    }

    /// A local or a variable. Ink's own names hide those of the world.
    pub(super) fn variable(&mut self, name: Name, role: Role) -> Option<(Expr, bool)> {
        let span = self.span(name.range);
        if let Some(&Local { id, is_ref }) = self.locals.get(&name.text) {
            self.mention_local(name.text, span, role);
            return Some((Expr::Local(id), is_ref));
        }
        let (globals, outline) = (&self.story.globals, &self.story.outline);
        let id = self.world.find_variable(&name.text)?;
        let is_hidden = globals.constants.contains_key(&name.text)
            || !globals.declared.contains_key(&name.text)
                && (globals.items.contains_key(&name.text)
                    || outline.find(self.index, name.text).is_some());
        if is_hidden {
            return None;
        }
        mention(self.report, SymbolKind::Variable, &name.text, span, role);
        Some((Expr::Var(id), false))
    }

    /// The value of a variable or a constant.
    pub(super) fn named_value(&mut self, name: Name) -> Option<Expr> {
        if let Some((variable, is_ref)) = self.variable(name, Role::Read) {
            return Some(if is_ref { self.dereference(variable, name.range) } else { variable });
        }
        let value = self.story.globals.constants.get(&name.text)?;
        let span = self.span(name.range);
        mention(self.report, SymbolKind::Variable, &name.text, span, Role::Read);
        Some(Expr::Const(value.clone()))
    }

    pub(super) fn path_value(&mut self, path: &Path) -> Expr {
        if let Some(value) = path.single().and_then(|name| self.named_value(name)) {
            return value;
        }
        let (outline, first) = (&self.story.outline, path.names[0]);
        let is_place = outline.find(self.index, first.text).is_some();
        let is_list = path.names.len() > 1 && self.world.ink.lists.contains_key(&first.text);
        if self.names().is_item(path) || is_list && !is_place {
            return Expr::Const(self.names().list(std::slice::from_ref(path)).into());
        }
        if !is_place && path.names.len() == 1 {
            return self.unknown_variable(first);
        }
        let Some(place) = self.names().place(path) else { return Expr::NIL };
        let counter = outline.path(place);
        if outline.kind(place) == PlaceKind::Function {
            self.uses.counted.insert(counter);
            let message =
                format!("this is how often `{counter}` has run: write `{counter}()` to call it");
            self.report.warn("function-count", self.span(path.range), message);
        }
        Expr::Count(counter)
    }

    pub(super) fn unknown_variable(&mut self, name: Name) -> Expr {
        let (story, text) = (self.story, name.text);
        let knot = self.flow.knot.map(|knot| &story.outline.flows[knot].section.parsed.facts);
        let message = if story.globals.constants.contains_key(&text) {
            format!("`{text}` is a constant, so it cannot change")
        } else if knot.is_some_and(|knot| knot.locals.iter().any(|local| local.text == text)) {
            format!(
                "a stitch cannot see `{text}` of its knot: pass it as a parameter, or use `VAR`"
            )
        } else {
            let places = story
                .outline
                .scopes(self.index)
                .flat_map(|it| story.outline.flows[it].inner.keys());
            let own = self
                .locals
                .keys()
                .chain(story.globals.constants.keys())
                .chain(story.globals.items.keys());
            let shared = self.world.variables.iter().map(|variable| &variable.name);
            let names = own.chain(places).chain(shared).map(Ustr::as_str);
            let span = name.range.within(self.section.span);
            self.report.error("unknown-name", span, format!("there is no variable `{text}`"));
            suggest(self.report, &text, names, "declare it with `VAR` or `~ temp`");
            return Expr::NIL;
        };
        self.error("unknown-name", name.range, message)
    }
}
