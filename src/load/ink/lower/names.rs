//! What the names in a flow mean.

use super::{Local, Lowerer};
use crate::ink::{Name, Path};
use crate::load::ink::names::Names;
use crate::load::ink::notes::{mention, suggest};
use crate::load::{Role, SymbolKind};
use crate::source::{Atom, Span};
use crate::world::{Expr, PlaceKind};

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

    pub(super) fn mention_local(&mut self, name: Atom, span: Span, role: Role) {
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
            let names = own.chain(places).chain(shared).map(Atom::as_str);
            let span = name.range.within(self.section.span);
            self.report.error("unknown-name", span, format!("there is no variable `{text}`"));
            suggest(self.report, &text, names, "declare it with `VAR` or `~ temp`");
            return Expr::NIL;
        };
        self.error("unknown-name", name.range, message)
    }
}
