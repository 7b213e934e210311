//! `VAR`, `CONST` and `LIST`.

use std::sync::Arc;

use super::builtins::as_value;
use super::files::{Files, Placed};
use super::names::Names;
use super::notes::{check_name, clash, mention, mention_item};
use super::outline::Outline;
use super::story::Globals;
use crate::ink::{
    Declaration, DeclarationKind, Expr, ExprKind, ListItem, MAX_NESTING, PartKind, Path,
};
use crate::load::link::Linker;
use crate::load::report::Report;
use crate::load::{Role, SymbolKind};
use crate::source::{AtomMap, Span};
use crate::world::{InkItem, InkList, InkValue, Value};

/// A declaration, and where it is.
#[derive(Clone, Copy)]
struct Declared<'a> {
    declaration: &'a Declaration,
    section: &'a Placed,
    flow: usize,
}

impl Declared<'_> {
    fn span(self) -> Span {
        self.declaration.name.range.within(self.section.span)
    }
}

impl Globals {
    pub fn declare(linker: &mut Linker<'_>, files: &Files, outline: &Outline) -> Self {
        let sections = files.sections.iter().zip(&outline.flow_of_section);
        let all = sections.flat_map(|(section, &flow)| {
            let declarations = section.parsed.tree.declarations.iter();
            declarations.map(move |declaration| Declared { declaration, section, flow })
        });
        let all: Vec<_> =
            all.filter(|it| !matches!(it.declaration.kind, DeclarationKind::External(_))).collect();
        let mut globals = Self::default();
        let mut firsts = AtomMap::default();
        for &declared in &all {
            globals.name(linker, outline, declared, &mut firsts);
        }
        let mut values = Values { globals, outline, firsts, known: AtomMap::default(), depth: 0 };
        for declared in all {
            values.define(linker, declared);
        }
        values.globals
    }

    fn name<'a>(
        &mut self,
        linker: &mut Linker<'_>,
        outline: &Outline,
        declared: Declared<'a>,
        firsts: &mut AtomMap<Declared<'a>>,
    ) {
        let (name, span) = (declared.declaration.name.text, declared.span());
        check_name(linker.report, &name, span);
        if let Some(&place) = outline.top().inner.get(&name) {
            clash(linker.report, &name, span, outline.kind(place).noun(), place.span);
        }
        if let Some(first) = firsts.get(&name) {
            let noun = match (&first.declaration.kind, &declared.declaration.kind) {
                // Ink lets a constant be declared again with the same value.
                (DeclarationKind::Const(_), DeclarationKind::Const(_)) => return,
                (DeclarationKind::Const(_), _) => "constant",
                (DeclarationKind::List(_), _) => "list",
                _ => "variable",
            };
            return clash(linker.report, &name, span, noun, first.span());
        }
        firsts.insert(name, declared);
        self.declared.insert(name, span);
        if let DeclarationKind::List(items) = &declared.declaration.kind {
            let all = self.add_items(linker.report, declared, items);
            linker.world.ink.lists.insert(name, Arc::new(all));
        }
    }

    fn add_items(
        &mut self,
        report: &mut Report,
        list: Declared<'_>,
        items: &[ListItem],
    ) -> InkList {
        let mut seen = AtomMap::default();
        let mut all = Vec::new();
        for &ListItem { name, value, .. } in items {
            let span = name.range.within(list.section.span);
            check_name(report, &name.text, span);
            if let Some(first) = seen.insert(name.text, span) {
                clash(report, &name.text, span, "list item", first);
                continue;
            }
            let item = InkItem { value, list: list.declaration.name.text, name: name.text };
            mention_item(report, item, span, Role::Define);
            self.items.entry(name.text).or_default().push(item);
            all.push(item);
        }
        all.into_iter().collect()
    }
}

/// Works out first values, which may name each other in any order.
struct Values<'a> {
    globals: Globals,
    outline: &'a Outline,
    firsts: AtomMap<Declared<'a>>,
    known: AtomMap<Value>,
    depth: usize,
}

impl<'a> Values<'a> {
    fn define(&mut self, linker: &mut Linker<'_>, declared: Declared<'a>) {
        let (name, span) = (declared.declaration.name.text, declared.span());
        let is_first = self.firsts.get(&name).is_some_and(|first| first.span() == span);
        let value = match is_first {
            true => self.named(linker.report, declared),
            false => self.first_value(linker.report, declared),
        };
        mention(linker.report, SymbolKind::Variable, &name, span, Role::Define);
        if matches!(declared.declaration.kind, DeclarationKind::Const(_)) {
            if *self.globals.constants.entry(name).or_insert(value.clone()) != value {
                clash(linker.report, &name, span, "constant", self.globals.declared[&name]);
            }
            return;
        }
        match linker.world.find_variable(&name).map(|id| linker.world.variable(id)) {
            None => _ = linker.add_variable(&name, span, value),
            Some(shared) if is_first && shared.initial != value => {
                let message = format!(
                    "`{name}` starts as {}, since the world's `variables` has it too",
                    shared.initial.brief()
                );
                linker.report.warn("name-clash", span, message);
                linker.report.relate(shared.span, "this value is used");
            }
            Some(_) => {}
        }
    }

    fn named(&mut self, report: &mut Report, declared: Declared<'a>) -> Value {
        let name = declared.declaration.name.text;
        if let Some(value) = self.known.get(&name) {
            return value.clone();
        }
        if self.depth == MAX_NESTING {
            let message =
                format!("the first value of `{name}` depends on itself, or on too many others");
            report.error("bad-value", declared.span(), message);
            return Value::Nil;
        }
        self.depth += 1;
        let value = self.first_value(report, declared);
        self.depth -= 1;
        self.known.insert(name, value.clone());
        value
    }

    fn first_value(&mut self, report: &mut Report, declared: Declared<'a>) -> Value {
        match &declared.declaration.kind {
            DeclarationKind::Var(expr) | DeclarationKind::Const(expr) => {
                self.value(report, declared, expr)
            }
            DeclarationKind::List(items) => {
                let list = declared.declaration.name.text;
                let item = |it: &ListItem| InkItem { value: it.value, list, name: it.name.text };
                let on: InkList = items.iter().filter(|it| it.is_on).map(item).collect();
                on.or_origins_of(&items.iter().take(1).map(item).collect()).into()
            }
            DeclarationKind::External(_) => Value::Nil,
        }
    }

    fn value(&mut self, report: &mut Report, at: Declared<'a>, expr: &Expr) -> Value {
        let constant = match &expr.kind {
            ExprKind::Error => Some(Value::Nil),
            ExprKind::Name(path) => Some(self.name_value(report, at, path)),
            ExprKind::List(paths) => Some(self.names(report, at).list(paths).into()),
            ExprKind::Target(path) => {
                let place = self.names(report, at).place(path).map(|it| self.outline.path(it));
                self.globals.targets.extend(place);
                Some(place.map(InkValue::Divert).into())
            }
            ExprKind::String(parts) => match &parts[..] {
                [] => Some("".into()),
                [only] => match &only.kind {
                    PartKind::Text(text) => Some(Value::Str(text.clone())),
                    _ => None,
                },
                _ => None,
            },
            ExprKind::Not(inner) => match self.value(report, at, inner) {
                Value::Bool(flag) => Some((!flag).into()),
                other => other.as_float().map(|number| (number == 0.0).into()),
            },
            ExprKind::Negate(inner) => match self.value(report, at, inner) {
                Value::Int(number) => Some(i64::from((number as i32).wrapping_neg()).into()),
                other => other.as_float().map(|number| Value::Float(-number)),
            },
            other => as_value(other),
        };
        constant.unwrap_or_else(|| {
            let message = "a first value must be a number, plain text, a list, a constant or a \
                divert target: work anything else out in a `~` line";
            report.error("bad-value", expr.range.within(at.section.span), message);
            Value::Nil
        })
    }

    fn name_value(&mut self, report: &mut Report, at: Declared<'a>, path: &Path) -> Value {
        let Some(&other) = path.single().and_then(|name| self.firsts.get(&name.text)) else {
            return self.names(report, at).list(std::slice::from_ref(path)).into();
        };
        let (name, span) = (other.declaration.name.text, path.range.within(at.section.span));
        mention(report, SymbolKind::Variable, &name, span, Role::Read);
        self.named(report, other)
    }

    fn names<'r>(&'r self, report: &'r mut Report, at: Declared<'a>) -> Names<'r> {
        let (outline, globals) = (self.outline, &self.globals);
        Names { outline, globals, report, flow: at.flow, section: at.section.span }
    }
}
