//! Tells when code uses only a part of a stored value, such as one entry of a map.
//!
//! The code runs as it always does. This only decides what the log says of it, so that a search
//! need not list every combination of a map's entries or of a list's items.

use super::reads::{Element, PartialUse, Read};
use crate::engine::Key;
use crate::engine::error::RunResult;
use crate::engine::eval::Eval;
use crate::engine::executor::Executor;
use crate::engine::ink::Referent;
use crate::engine::operators::as_name;
use crate::world::{
    ATTR, BinaryOp, Builtin, EntityId, Expr, Function, InkFn, InkList, Value, VarId,
};

fn of_variable(id: VarId, parts: impl IntoIterator<Item = Read>) -> PartialUse {
    PartialUse { whole: Read::Value(Key::Var(id)), parts: parts.into_iter().collect() }
}

fn of_items(id: VarId, list: &InkList) -> Option<PartialUse> {
    let items = list.items().iter().map(|&item| Read::Element(id, Element::Item(item)));
    (!list.items().is_empty()).then(|| of_variable(id, items))
}

impl Eval<'_> {
    /// Whatever selects the part is worked out here, and so is logged in full.
    #[cold]
    pub fn partial_read(&self, expr: &Expr) -> Option<PartialUse> {
        match expr {
            Expr::Attr(base, name) => self.entry(base, || Some(name.as_str().into())),
            Expr::Index(pair) | Expr::Binary(BinaryOp::Has, pair) => {
                self.entry(&pair[0], || self.value(&pair[1]).ok())
            }
            Expr::Function(Function::Len, args) => self.size(args.first()?),
            Expr::Ink(InkFn::ListCount | InkFn::Truth, args) => {
                let (id, value) = self.split_variable(args.first()?)?;
                value.as_ink_list().map(|_| of_variable(id, [Read::Size(id)]))
            }
            Expr::Ink(InkFn::Binary(BinaryOp::Has), args) => {
                let (id, value) = self.split_variable(args.first()?)?;
                value.as_ink_list()?;
                of_items(id, self.value(args.get(1)?).ok()?.as_ink_list()?)
            }
            _ => None,
        }
    }

    fn entry(&self, base: &Expr, key: impl FnOnce() -> Option<Value>) -> Option<PartialUse> {
        let (id, Value::Map(_)) = self.split_variable(base)? else { return None };
        let name = self.reader.known_name(as_name(&key()?)?).ok()??;
        Some(of_variable(id, [Read::Element(id, Element::Entry(name))]))
    }

    fn size(&self, of: &Expr) -> Option<PartialUse> {
        let place = match of {
            Expr::Builtin(Builtin::Inventory) => EntityId::PLAYER,
            Expr::Attr(base, name) if *name == ATTR.contents => {
                self.value(base).ok()?.as_entity()?.index
            }
            _ => {
                let (id, value) = self.split_variable(of)?;
                let has_elements = matches!(value, Value::Map(_)) || value.as_ink_list().is_some();
                return has_elements.then(|| of_variable(id, [Read::Size(id)]));
            }
        };
        Some(PartialUse {
            whole: Read::ContentsOf(place),
            parts: vec![Read::SizeOfContents(place)],
        })
    }

    /// The entry that a target is, or lies inside.
    fn changed_entry(&self, target: &Expr) -> Option<PartialUse> {
        let base = match target {
            Expr::Attr(base, _) => base,
            Expr::Index(pair) => &pair[0],
            _ => return None,
        };
        self.partial_read(target).or_else(|| {
            let entry = self.changed_entry(base)?;
            target.children().skip(1).try_for_each(|index| self.value(index).map(drop)).ok()?;
            Some(entry)
        })
    }

    /// The items of ink's `~ list += items` or `-=`. They must be of the variable's only `LIST`, or
    /// which `LIST`s it comes from afterwards would depend on its other items.
    fn changed_items(&self, target: &Expr, value: &Expr) -> Option<PartialUse> {
        let sum = match value {
            Expr::Ink(InkFn::KeepOrigins, args) if args.get(1) == Some(target) => &args[0],
            other => other,
        };
        let Expr::Ink(InkFn::Binary(BinaryOp::Add | BinaryOp::Subtract), args) = sum else {
            return None;
        };
        let (id, old) = self.split_variable(target).filter(|_| args.first() == Some(target))?;
        let (old, change) = (old.as_ink_list()?.origins(), self.value(args.get(1)?).ok()?);
        let origins = change.as_ink_list()?.origins();
        (origins.len() == 1 && (old.is_empty() || old == origins)).then_some(())?;
        of_items(id, change.as_ink_list()?)
    }

    /// The variable that an expression names, with its value, which is not logged as read.
    fn split_variable(&self, expr: &Expr) -> Option<(VarId, Value)> {
        let id = match expr {
            Expr::Var(id) => *id,
            Expr::Ink(InkFn::Dereference, param) => match self.referent(param.first()?)? {
                Referent::Variable(id) => id,
                Referent::Local(..) => return None,
            },
            _ => return None,
        };
        let is_pinned = self.pinned.iter().any(|(key, _)| *key == Key::Var(id));
        (self.reader.env.reads.is_split(id) && !is_pinned)
            .then(|| (id, self.reader.state.store.get(self.reader.world, Key::Var(id))))
    }
}

impl Executor<'_> {
    /// Makes a change to a target, which may be an entry of a map.
    pub fn change_entry(
        &mut self,
        target: &Expr,
        change: impl FnOnce(&mut Self) -> RunResult<()>,
    ) -> RunResult<()> {
        let reads = &self.env.reads;
        match reads.is_splitting().then(|| self.reader().eval().changed_entry(target)).flatten() {
            Some(partial) => reads.in_part(partial, || change(self)),
            None => change(self),
        }
    }

    /// Makes an assignment, which may only add items to an ink list or take some away.
    pub fn change_items(
        &mut self,
        (target, value): (&Expr, &Expr),
        change: impl FnOnce(&mut Self) -> RunResult<()>,
    ) -> RunResult<()> {
        let reads = &self.env.reads;
        let items = || self.reader().eval().changed_items(target, value);
        let Some(partial) = reads.is_splitting().then(items).flatten() else { return change(self) };
        // A choice that has been passed keeps the whole value.
        partial.whole.key().map_or(Ok(()), |key| self.pin_for_choices(key))?;
        reads.in_part(partial, || change(self))
    }
}
