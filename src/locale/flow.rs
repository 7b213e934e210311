//! Finds the strings that are stored or passed on, and later shown: `set mood 'glum'`, then `{mood}`.
//!
//! It follows names, and takes no account of order or of which entity has an attribute. It may
//! therefore list a string that is never shown. A string that is built by `+` is not followed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ink::{self, DeclarationKind, ExprKind, Node, PartKind, Section, StatementKind};
use crate::source::Span;
use crate::world::{ATTR, BinaryOp, Expr, LocalId, Op, Routine, Transfer, Value, World};

/// Somewhere that a string can be kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Holder {
    Variable(u32),
    /// In ink, any variable or temporary with this name.
    Named(Box<str>),
    Attribute(Box<str>),
    /// Of a routine. Its parameters come first.
    Local(Box<str>, usize),
    Result(Box<str>),
    Screen,
}

#[derive(Clone, Debug)]
enum Origin {
    String(Arc<str>, Span),
    Holder(Holder),
}

#[derive(Default)]
pub struct Flow {
    origins: FxHashMap<Holder, Vec<Origin>>,
}

impl Flow {
    pub fn show(&mut self, expr: &Expr, routine: &str, span: Span) {
        self.assign(Holder::Screen, expr, routine, Some(span));
    }

    /// For a placeholder, whose own strings are translated with its line.
    pub fn show_names(&mut self, expr: &Expr, routine: &str) {
        self.assign(Holder::Screen, expr, routine, None);
    }

    pub fn shown_strings(mut self) -> Vec<(Arc<str>, Span)> {
        let (mut strings, mut holders) = (Vec::new(), vec![Holder::Screen]);
        while let Some(holder) = holders.pop() {
            for origin in self.origins.remove(&holder).unwrap_or_default() {
                match origin {
                    Origin::String(text, span) => strings.push((text, span)),
                    Origin::Holder(holder) => holders.push(holder),
                }
            }
        }
        strings.retain(|(text, _)| text.contains(char::is_alphabetic));
        strings.sort_by_key(|(_, span)| *span);
        strings
    }

    fn add(&mut self, holder: Holder, origin: Origin) {
        self.origins.entry(holder).or_default().push(origin);
    }

    /// With no span, the strings that are written in the expression itself are left out.
    fn assign(&mut self, to: Holder, expr: &Expr, routine: &str, span: Option<Span>) {
        let inner: &[Expr] = match expr {
            Expr::Const(value) => {
                return span.into_iter().for_each(|at| self.store(&to, value, at));
            }
            Expr::Choose(parts) => &parts[1..],
            Expr::Binary(BinaryOp::And | BinaryOp::Or, pair) => &pair[..],
            Expr::Binary(BinaryOp::Add, pair)
                if matches!(pair[1], Expr::List(_) | Expr::Const(Value::List(_))) =>
            {
                &pair[..]
            }
            Expr::List(items) => items,
            Expr::Index(pair) => return self.assign(to, &pair[0], routine, span),
            Expr::Map(entries) => {
                return entries.iter().for_each(|(key, value)| {
                    self.assign(Holder::Attribute((**key).into()), value, routine, span);
                    self.assign(to.clone(), value, routine, span);
                });
            }
            _ => {
                return holder(expr, routine)
                    .into_iter()
                    .for_each(|it| self.add(to.clone(), Origin::Holder(it)));
            }
        };
        inner.iter().for_each(|expr| self.assign(to.clone(), expr, routine, span));
    }

    fn store(&mut self, to: &Holder, value: &Value, span: Span) {
        match value {
            Value::Str(text) => self.add(to.clone(), Origin::String(text.clone(), span)),
            Value::List(items) => items.iter().for_each(|item| self.store(to, item, span)),
            Value::Map(entries) => entries.iter().for_each(|(key, value)| {
                self.store(&Holder::Attribute((**key).into()), value, span);
                self.store(to, value, span);
            }),
            _ => {}
        }
    }
}

fn holder(expr: &Expr, routine: &str) -> Option<Holder> {
    match expr {
        Expr::Var(id) => Some(Holder::Variable(id.0)),
        Expr::Local(id) => Some(Holder::Local(routine.into(), id.index())),
        Expr::Attr(_, name) => Some(Holder::Attribute(name.as_str().into())),
        Expr::Index(pair) => holder(&pair[0], routine),
        _ => None,
    }
}

pub fn add_world(flow: &mut Flow, world: &World) {
    for name in [ATTR.name, ATTR.short_desc, ATTR.long_desc, ATTR.text_no_entry, ATTR.article] {
        flow.add(Holder::Screen, Origin::Holder(Holder::Attribute(name.as_str().into())));
    }
    for (id, variable) in (0..).zip(&world.variables) {
        let (by_id, by_name) = (Holder::Variable(id), Holder::Named(variable.name.as_str().into()));
        flow.store(&by_id, &variable.initial, variable.span);
        flow.add(by_name.clone(), Origin::Holder(by_id.clone()));
        flow.add(by_id, Origin::Holder(by_name));
    }
    for entity in &world.entities {
        let is_template = |name| entity.templates.iter().any(|(other, ..)| other == name);
        for (name, value) in entity.attributes.iter().filter(|(name, _)| !is_template(name)) {
            flow.store(&Holder::Attribute(name.as_str().into()), value, entity.span);
        }
    }
    for (_, command) in world.all_commands() {
        command
            .help
            .iter()
            .for_each(|help| flow.add(Holder::Screen, Origin::String(help.clone(), command.span)));
    }
    world.routines.iter().for_each(|routine| add_routine(flow, world, routine));
}

fn add_routine(flow: &mut Flow, world: &World, routine: &Routine) {
    let key = &*routine.key;
    let local = |id: LocalId| Holder::Local(key.into(), id.index());
    for instr in &routine.code {
        let mut assign = |to, expr| flow.assign(to, expr, key, Some(instr.span));
        match &instr.op {
            Op::Set { target, value } => {
                holder(target, key).into_iter().for_each(|to| assign(to, value))
            }
            Op::For(head) => assign(local(head.item), &head.list),
            Op::Return(value) => assign(Holder::Result(key.into()), value),
            _ => {}
        }
        for (callee, args) in instr.op.transfers().into_iter().filter_map(Transfer::routine) {
            let callee = &*world.routine(callee).key;
            for (at, arg) in args.iter().enumerate() {
                flow.assign(Holder::Local(callee.into(), at), arg, key, Some(instr.span));
            }
            if let Some(to) = instr.op.target().and_then(|target| holder(target, key)) {
                flow.add(to, Origin::Holder(Holder::Result(callee.into())));
            }
        }
    }
    for option in routine.waits().flat_map(|(_, wait)| &wait.options) {
        option
            .each
            .iter()
            .for_each(|(item, list)| flow.assign(local(*item), list, key, Some(option.span)));
    }
}

pub fn add_ink(flow: &mut Flow, section: &Section, name: &str, span: Span) {
    let own = name.rsplit('.').next().unwrap_or(name);
    for (at, param) in section.header.iter().flat_map(|header| &header.params).enumerate() {
        flow.add(named(&param.name), Origin::Holder(Holder::Local(own.into(), at)));
    }
    for declaration in &section.declarations {
        let DeclarationKind::List(items) = &declaration.kind else { continue };
        for name in items.iter().map(|item| &item.name) {
            flow.add(
                named(name),
                Origin::String(name.text.as_str().into(), name.range.within(span)),
            );
            flow.add(named(&declaration.name), Origin::Holder(named(name)));
        }
    }
    let mut assign = |to: Holder, expr: &ink::Expr| assign_ink(flow, &to, expr, span);
    for declaration in &section.declarations {
        if let DeclarationKind::Var(value) | DeclarationKind::Const(value) = &declaration.kind {
            assign(named(&declaration.name), value);
        }
    }
    let mut visit = |node: Node<'_>| {
        let (callee, args) = match node {
            Node::Statement(statement) => {
                return match &statement.kind {
                    StatementKind::Assign { target, value, .. } => assign(named(target), value),
                    StatementKind::Return(Some(value)) => assign(Holder::Result(own.into()), value),
                    _ => {}
                };
            }
            Node::Part(ink::Part { kind: PartKind::Print(value), .. }) => {
                return assign(Holder::Screen, value);
            }
            Node::Part(ink::Part {
                kind: PartKind::Divert(ink::Divert { target: Some(path), args, .. }),
                ..
            }) => (path.names.last(), args),
            Node::Expr(ink::Expr { kind: ExprKind::Call(function, args), .. }) => {
                (Some(function), args)
            }
            _ => return,
        };
        for (callee, (at, arg)) in callee.into_iter().cycle().zip(args.iter().enumerate()) {
            assign(Holder::Local(callee.text.as_str().into(), at), arg);
        }
    };
    section.body.iter().for_each(|statement| Node::Statement(statement).walk(&mut visit));
}

fn named(name: &ink::Name) -> Holder {
    Holder::Named(name.text.as_str().into())
}

/// An item of a `LIST` counts as the string of its name.
fn assign_ink(flow: &mut Flow, to: &Holder, expr: &ink::Expr, span: Span) {
    let mut add = |origin| flow.add(to.clone(), origin);
    let mut add_paths = |paths: &[ink::Path]| {
        let names = paths.iter().filter_map(|path| path.names.last());
        names.for_each(|name| add(Origin::Holder(named(name))));
    };
    match &expr.kind {
        ExprKind::Name(path) => add_paths(std::slice::from_ref(path)),
        ExprKind::List(paths) => add_paths(paths),
        ExprKind::String(parts) => {
            if let [ink::Part { kind: PartKind::Text(text), range }] = &parts[..] {
                add(Origin::String(text.clone(), range.within(span)));
            }
        }
        ExprKind::Call(function, args) if gives_items(function) => {
            args.iter().for_each(|arg| assign_ink(flow, to, arg, span));
        }
        ExprKind::Call(function, _) => {
            add(Origin::Holder(Holder::Result(function.text.as_str().into())))
        }
        _ => {}
    }
}

fn gives_items(function: &ink::Name) -> bool {
    let kind = function.text.as_str().strip_prefix("LIST_");
    kind.is_some_and(|kind| !["COUNT", "VALUE"].contains(&kind))
}
