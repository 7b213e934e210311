//! Diverts, tunnels, threads, and the calls of functions.

use super::Lowerer;
use crate::ink::{self, ExprKind, Node, Param, Path, Range};
use crate::load::Role;
use crate::load::ink::notes::suggest;
use crate::load::ink::outline::Place;
use crate::source::Atom;
use crate::world::{Divert, DivertKind, Ending, Expr, InkFn, InkOp, Op, PlaceKind, Stop, Target};

impl Lowerer<'_> {
    pub(super) fn divert(&mut self, divert: &ink::Divert, range: Range) {
        if self.is_function() {
            let message = "a function cannot divert: use `~ return`, or make it a tunnel";
            self.error("ink-syntax", range, message);
            return;
        }
        if self.purpose != super::Purpose::Output {
            self.error("ink-syntax", range, "a string or a choice's label cannot divert");
            return;
        }
        let kind = match divert.kind {
            ink::DivertKind::Go => DivertKind::Go,
            ink::DivertKind::Tunnel => DivertKind::Tunnel,
            ink::DivertKind::Thread => DivertKind::Thread,
            ink::DivertKind::Leave => DivertKind::Leave,
        };
        let Some(path) = &divert.target else {
            return self.emit_divert(kind, Target::Caller, Vec::new(), None);
        };
        match path.single().map(|name| name.text.as_str()) {
            Some("END") => _ = self.code.emit(Op::End(Ending::Ended)),
            Some("DONE") => _ = self.code.ink(InkOp::Stop(Stop::Done)),
            _ => self.transfer(kind, path, &divert.args, range, None),
        }
    }

    pub(super) fn transfer(
        &mut self,
        kind: DivertKind,
        path: &Path,
        args: &[ink::Expr],
        range: Range,
        into: Option<Expr>,
    ) {
        if let Some(value) = path.single().and_then(|name| self.named_value(name)) {
            let target = Target::Value(self.kept_across(value, path.range, args));
            let args = self.expressions(args);
            return self.emit_divert(kind, target, args, into);
        }
        let Some(place) = self.destination(kind, path) else {
            self.expressions(args);
            self.code.is_reachable &= !matches!(kind, DivertKind::Go | DivertKind::Leave);
            return;
        };
        let outline = &self.story.outline;
        let params = if place.label.is_some() { &[] } else { outline.flows[place.flow].params() };
        if params.len() != args.len() {
            self.has_arguments(&path.text(), params.len(), args.len(), range);
        }
        if kind == DivertKind::Go && place.flow == self.index && params.is_empty() {
            let label = place.label.map_or(self.entry, |label| self.label(label));
            return self.code.jump(label);
        }
        let args = self.arguments(kind, params, args);
        let target =
            Target::Place { path: outline.path(place), entered: self.entered(kind, place) };
        self.emit_divert(kind, target, args, into);
    }

    fn destination(&mut self, kind: DivertKind, path: &Path) -> Option<Place> {
        let (outline, name) = (&self.story.outline, path.names[0]);
        let is_call = kind == DivertKind::Function;
        if is_call && outline.find(self.index, name.text).is_none() {
            let flows = outline.flows.iter().filter(|it| it.kind == Some(PlaceKind::Function));
            let names = flows.map(|it| &it.path).chain(self.story.externals.0.keys());
            let builtins = InkFn::NAMED.iter().map(|it| it.0).chain(["RANDOM", "TURNS"]);
            let advice = "define it, or declare it with `EXTERNAL`";
            self.error("unknown-name", name.range, format!("there is no function `{}`", name.text));
            suggest(self.report, &name.text, names.map(Atom::as_str).chain(builtins), advice);
            return None;
        }
        let place = self.names().place(path)?;
        let (noun, name) = (outline.kind(place).noun(), outline.path(place));
        let message = match (is_call, outline.kind(place) == PlaceKind::Function) {
            (true, false) => format!("`{name}` is a {noun}, not a function: write `-> {name} ->`"),
            (false, true) => format!("`{name}` is a function: call it with `~ {name}()`"),
            _ => return Some(place),
        };
        self.error("ink-syntax", path.range, message);
        None
    }

    /// A knot or a stitch is visited when it is entered from outside, anywhere in it.
    fn entered(&self, kind: DivertKind, place: Place) -> Box<[Atom]> {
        let flows = &self.story.outline.flows;
        if kind == DivertKind::Leave {
            // As for a target in a variable, ink counts only the target itself.
            return place.label.is_none().then_some(flows[place.flow].path).into_iter().collect();
        }
        let is_outside = |&flow: &usize| flow != self.index && Some(flow) != self.flow.knot;
        let around = flows[place.flow].knot.into_iter().chain([place.flow]).filter(is_outside);
        around.map(|flow| flows[flow].path).filter(|path| !path.is_empty()).collect()
    }

    fn arguments(&mut self, kind: DivertKind, params: &[Param], args: &[ink::Expr]) -> Vec<Expr> {
        let last_change = args.iter().rposition(|arg| self.may_change(Node::Expr(arg)));
        let lower = |(index, arg): (usize, &ink::Expr)| {
            if let Some(param) = params.get(index).filter(|param| param.is_ref) {
                return self.reference(kind, param, arg);
            }
            let value = self.expression(arg);
            if Some(index) < last_change { self.stored(value, arg.range) } else { value }
        };
        args.iter().enumerate().map(lower).collect()
    }

    fn reference(&mut self, kind: DivertKind, param: &Param, arg: &ink::Expr) -> Expr {
        let name = if let ExprKind::Name(path) = &arg.kind { path.single() } else { None };
        let Some((variable, is_ref)) = name.and_then(|name| self.variable(name, Role::Write))
        else {
            let message =
                format!("`{}` is a `ref` parameter, so this must be a variable", param.name.text);
            return self.error("bad-value", arg.range, message);
        };
        match variable {
            Expr::Var(id) => self.uses.referenced.push(id),
            // A frame that is about to be replaced has nothing left to refer to.
            _ if is_ref || !matches!(kind, DivertKind::Function | DivertKind::Tunnel) => {
                return variable;
            }
            _ => {}
        }
        InkFn::Reference.of([variable])
    }

    pub(super) fn emit_divert(
        &mut self,
        kind: DivertKind,
        target: Target,
        args: Vec<Expr>,
        into: Option<Expr>,
    ) {
        // After `->->`, the caller's locals are the ones that go on.
        let carried = match kind {
            DivertKind::Function => Box::default(),
            _ => self.carried.clone(),
        };
        self.code.ink(InkOp::Divert(Box::new(Divert {
            kind,
            target,
            args: args.into(),
            carried,
            into,
        })));
    }
}
