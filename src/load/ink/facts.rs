//! What the rest of a story needs to know of one section, gathered once when it is parsed.

use crate::ink::{ExprKind, Name, Node, PartKind, Path, Range, Section, StatementKind};
use crate::source::{Atom, AtomMap, AtomSet};

#[derive(Default)]
pub struct Facts {
    pub labels: Vec<Name>,
    /// The parameters, then the first declaration of each temporary variable.
    pub locals: Vec<Name>,
    /// Every name that is used, with where it is last used. Of a path, only the first counts.
    pub names: AtomMap<u32>,
    pub calls: AtomSet,
    /// It sets something other than its own locals.
    pub writes: bool,
    /// The last name of each divert that may lead to a label of another section.
    pub exits: AtomSet,
    pub includes: Vec<Range>,
    pub has_glue: bool,
}

impl Facts {
    pub fn of(section: &Section) -> Self {
        let mut scan = Scan::default();
        let params = section.header.iter().flat_map(|header| &header.params);
        params.clone().for_each(|param| scan.declare(param.name));
        for statement in &section.body {
            Node::Statement(statement).walk(&mut |node| scan.note(node));
        }
        let Scan { mut facts, declared, assigned, nearby } = scan;
        let refs: AtomSet = params.filter(|it| it.is_ref).map(|it| it.name.text).collect();
        facts.writes = assigned.iter().any(|name| !declared.contains(name) || refs.contains(name));
        let own: AtomSet = facts.labels.iter().map(|label| label.text).collect();
        facts.exits.extend(nearby.difference(&own));
        facts
    }

    /// The locals that a divert to this label would find without a value.
    pub fn locals_before(&self, label: Name) -> impl Iterator<Item = Atom> {
        let first_label = self.labels.first().map_or(0, |it| it.range.start);
        let is_used_later = move |name| self.names.get(name).is_some_and(|&at| at > first_label);
        let earlier = self.locals.iter().take_while(move |it| it.range.start < label.range.start);
        earlier.map(|local| &local.text).filter(move |name| is_used_later(name)).copied()
    }
}

#[derive(Default)]
struct Scan {
    facts: Facts,
    declared: AtomSet,
    assigned: AtomSet,
    /// The diverts of one name.
    nearby: AtomSet,
}

impl Scan {
    fn note(&mut self, node: Node<'_>) {
        match node {
            Node::Statement(statement) => self.note_statement(&statement.kind),
            Node::Part(part) => match &part.kind {
                PartKind::Glue => self.facts.has_glue = true,
                PartKind::Divert(divert) => divert.target.iter().for_each(|path| {
                    let set = if path.names.len() == 1 {
                        &mut self.nearby
                    } else {
                        &mut self.facts.exits
                    };
                    set.extend(path.names.last().map(|name| name.text));
                    self.use_path(path);
                }),
                _ => {}
            },
            Node::Expr(expr) => self.note_expr(&expr.kind),
        }
    }

    fn note_statement(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Assign { target, is_temp: true, .. } => self.declare(*target),
            StatementKind::Assign { target, .. } => {
                self.assigned.insert(target.text);
                self.use_name(*target);
            }
            StatementKind::Choice(choice) => self.facts.labels.extend(choice.label),
            StatementKind::Gather { label, .. } => self.facts.labels.extend(*label),
            StatementKind::Include(path) => self.facts.includes.push(*path),
            _ => {}
        }
    }

    fn note_expr(&mut self, kind: &ExprKind) {
        match kind {
            ExprKind::Name(path) => self.use_path(path),
            ExprKind::Target(path) => {
                self.facts.exits.extend(path.names.last().map(|name| name.text));
                self.use_path(path);
            }
            ExprKind::List(items) => items.iter().for_each(|item| self.use_path(item)),
            ExprKind::Call(name, _) => {
                self.facts.calls.insert(name.text);
                self.use_name(*name);
            }
            _ => {}
        }
    }

    fn declare(&mut self, name: Name) {
        if self.declared.insert(name.text) {
            self.facts.locals.push(name);
        }
    }

    fn use_path(&mut self, path: &Path) {
        path.names.first().into_iter().for_each(|name| self.use_name(*name));
    }

    fn use_name(&mut self, name: Name) {
        self.facts.names.insert(name.text, name.range.start);
    }
}
