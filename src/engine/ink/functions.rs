//! Works out ink's expressions and text.

use std::borrow::Cow;
use std::sync::Arc;

use super::frames::base;
use super::lists;
use super::operators::{self, Problem};
use super::writer::{Piece, tidied};
use crate::engine::Key;
use crate::engine::error::{RunResult, raise};
use crate::engine::eval::Eval;
use crate::engine::state::Frame;
use crate::source::Atom;
use crate::world::{BinaryOp, Expr, InkFn, InkList, InkValue, Value, VarId};

/// What a `ref` parameter stands for.
pub(in crate::engine) enum Referent {
    Variable(VarId),
    /// The position of a frame, and of a local in it.
    Local(usize, usize),
}

/// Ink's idea of truth. A divert target has none.
fn truth(value: &Value) -> Option<bool> {
    Some(match value {
        Value::Int(number) => *number != 0,
        Value::Float(number) => *number != 0.0,
        Value::Str(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Ink(_) => !value.as_ink_list()?.items().is_empty(),
        other => other.is_truthy(),
    })
}

impl Eval<'_> {
    pub fn ink(&self, function: InkFn, args: &[Expr]) -> RunResult<Value> {
        match (function, args) {
            (InkFn::Truth, [arg]) => {
                let value = self.operand(arg)?;
                truth(&value).map_or_else(
                    || self.refuse("a test", args, std::slice::from_ref(&value)),
                    |it| Ok(it.into()),
                )
            }
            (InkFn::Text | InkFn::Pick | InkFn::Glue | InkFn::Tag, _) => {
                let mut pieces = Vec::new();
                self.ink_pieces(function, args, &mut pieces)?;
                self.built(self.joined(pieces)?.0.into())
            }
            (InkFn::Label, [text]) => {
                self.built(self.caption(text)?.0.trim_matches([' ', '\t']).into())
            }
            (InkFn::Tags, [text]) => {
                self.built(Value::list(self.caption(text)?.1.into_iter().map(Value::Str).collect()))
            }
            (InkFn::KeepOrigins, [new, old]) => self.with_origins(new, old),
            (InkFn::Reference, [Expr::Var(id)]) => {
                Ok(InkValue::Variable(self.reader.world.variable(*id).name).into())
            }
            (InkFn::Reference, [Expr::Local(id)]) => {
                Ok(InkValue::Local { distance: 0, name: Atom::from(&*self.names[id.index()]) }
                    .into())
            }
            (InkFn::Dereference, [param]) => self.dereference(param),
            (InkFn::ReadCount | InkFn::TurnsSince, [target]) => self.count_of(function, target),
            (InkFn::ChoiceCount, _) => self.choice_count(),
            (_, [only]) => self.calculate(function, args, &mut [self.operand(only)?]),
            (_, [left, right]) => {
                self.calculate(function, args, &mut [self.operand(left)?, self.operand(right)?])
            }
            _ => self.calculate(function, args, &mut self.operands(args)?),
        }
    }

    /// Most of ink's arithmetic is on two integers.
    pub fn ink_binary(&self, op: BinaryOp, args: &[Expr]) -> RunResult<Value> {
        let function = InkFn::Binary(op);
        let [left, right] = args else { return self.ink(function, args) };
        let mut values = [self.operand(left)?, self.operand(right)?];
        if let [Value::Int(a), Value::Int(b)] = values
            && let Ok(result) = operators::integers(function, a, b)
        {
            return Ok(result);
        }
        self.calculate(function, args, &mut values)
    }

    /// A temporary variable is 0 until its line has run.
    #[inline]
    pub(super) fn operand(&self, expr: &Expr) -> RunResult<Value> {
        let is_named =
            |index| self.names.get(index).is_some_and(|it: &Arc<str>| !it.starts_with('#'));
        Ok(match (self.value(expr)?, expr) {
            (Value::Nil, Expr::Local(id)) if is_named(id.index()) => Value::Int(0),
            (value, _) => value,
        })
    }

    #[inline]
    pub(super) fn operands(&self, exprs: &[Expr]) -> RunResult<Vec<Value>> {
        if exprs.is_empty() {
            return Ok(Vec::new());
        }
        exprs.iter().map(|expr| self.operand(expr)).collect()
    }

    pub fn calculate<'e>(
        &self,
        function: InkFn,
        args: impl IntoIterator<Item = &'e Expr>,
        values: &mut [Value],
    ) -> RunResult<Value> {
        let story = &self.reader.world.ink;
        self.reader.meter.handle_bytes(values.iter().map(Value::weight).sum())?;
        let has_list = lists::adopt(function, values, story);
        let result = match has_list {
            true => lists::apply(function, values, story),
            false => operators::apply(function, values),
        };
        match result {
            Ok(made @ (Value::Str(_) | Value::Ink(_))) => self.built(made),
            Ok(value) => Ok(value),
            Err(Problem::Types) => self.refuse(&format!("`{}`", function.name()), args, values),
            Err(Problem::Other(message)) => raise(message),
        }
    }

    fn refuse<'e, T>(
        &self,
        what: &str,
        args: impl IntoIterator<Item = &'e Expr>,
        values: &[Value],
    ) -> RunResult<T> {
        let facts = args.into_iter().zip(values).map(|(arg, value)| self.is(arg, value));
        let facts: Vec<_> = facts.collect();
        let hint = match values.contains(&Value::Nil) {
            true => ": a function needs `~ return` to give a value",
            false => "",
        };
        raise(format!("{what} cannot be used here, because {}{hint}", facts.join(" and ")))
    }

    fn with_origins(&self, new: &Expr, old: &Expr) -> RunResult<Value> {
        let value = self.operand(new)?;
        if !value.as_ink_list().is_some_and(|list| list.items().is_empty()) {
            return Ok(value);
        }
        let old = self.value(old)?;
        Ok(old.as_ink_list().map_or(value, |old| InkList::default().or_origins_of(old).into()))
    }

    /// `None` if the parameter holds a plain value, as it does when the world is the caller.
    pub fn referent(&self, param: &Expr) -> Option<Referent> {
        let frames = &self.reader.state.frames;
        match self.value(param).ok()?.as_ink() {
            Some(InkValue::Variable(name)) => {
                self.reader.world.find_variable(name).map(Referent::Variable)
            }
            Some(&InkValue::Local { distance, name }) => {
                frames.len().checked_sub(distance as usize + 1).and_then(|at| {
                    let locals = &frames[at].as_block()?.routine.locals;
                    Some(Referent::Local(at, locals.iter().position(|local| **local == *name)?))
                })
            }
            _ => None,
        }
    }

    fn dereference(&self, param: &Expr) -> RunResult<Value> {
        match self.referent(param) {
            Some(Referent::Variable(id)) => Ok(self.reader.get(Key::Var(id))),
            Some(Referent::Local(at, local)) => {
                let value = self.reader.state.frames[at].as_block().map(|it| &it.locals[local]);
                Ok(value.filter(|it| **it != Value::Nil).cloned().unwrap_or(Value::Int(0)))
            }
            None => self.operand(param),
        }
    }

    /// A game or the world may give a target as a string.
    pub(super) fn divert_target(&self, expr: &Expr) -> RunResult<Atom> {
        let value = self.operand(expr)?;
        let path = match &value {
            Value::Str(path) => self.reader.world.ink.place(path).map(|(path, _)| path),
            other => {
                if let Some(InkValue::Divert(path)) = other.as_ink() {
                    Some(*path)
                } else {
                    None
                }
            }
        };
        let path = path.filter(|path| {
            value.as_ink().is_some() || self.reader.world.ink.targets.binary_search(path).is_ok()
        });
        path.map_or_else(
            || {
                raise(format!(
                    "this needs a divert target such as `-> knot`, but {}",
                    self.is(expr, &value)
                ))
            },
            Ok,
        )
    }

    fn count_of(&self, function: InkFn, target: &Expr) -> RunResult<Value> {
        let path = self.divert_target(target)?;
        if function == InkFn::ReadCount {
            return Ok(self.reader.get(Key::Count(path)));
        }
        let age = self.reader.world.ink.places.get(&path).and_then(|place| place.age);
        Ok(age.map_or(Value::Int(-1), |age| self.reader.get(Key::Count(age))))
    }

    fn choice_count(&self) -> RunResult<Value> {
        let frames = &self.reader.state.frames;
        let mut own = frames[base(frames)..].iter().rev().filter_map(Frame::as_block);
        let mut count = 0;
        for passed in own.find_map(|frame| frame.ink.as_ref()).iter().flat_map(|it| &it.passed) {
            let Some(frame) = passed.frames.last() else { continue };
            let eval = Eval { pinned: &passed.pinned, ..self.reader.eval_in(frame) };
            for option in frame.routine.wait_at(frame.pc).iter().flat_map(|wait| &wait.options) {
                self.reader.meter.spend(1)?;
                count += i64::from(eval.is_on_offer(option, None)?);
            }
        }
        Ok(count.into())
    }

    pub(super) fn pieces<'e>(&self, text: &'e Expr, pieces: &mut Vec<Piece<'e>>) -> RunResult<()> {
        match text {
            Expr::Const(Value::Str(words)) => {
                pieces.push(Piece::Text(Cow::Borrowed(words)));
                return Ok(());
            }
            Expr::Ink(function @ (InkFn::Text | InkFn::Pick | InkFn::Glue | InkFn::Tag), args) => {
                return self.ink_pieces(*function, args, pieces);
            }
            Expr::Choose(parts) => {
                let chosen = if self.value(&parts[0])?.is_truthy() { 1 } else { 2 };
                return self.pieces(&parts[chosen], pieces);
            }
            _ => {}
        }
        match self.operand(text)? {
            Value::Nil => {}
            Value::Str(text) => pieces.push(Piece::Text(Cow::Owned(text))),
            other => pieces.push(Piece::Text(Cow::Owned(operators::shown(&other).into()))),
        }
        Ok(())
    }

    fn ink_pieces<'e>(
        &self,
        function: InkFn,
        args: &'e [Expr],
        pieces: &mut Vec<Piece<'e>>,
    ) -> RunResult<()> {
        match (function, args) {
            (InkFn::Glue, _) => pieces.push(Piece::Glue),
            (InkFn::Tag, [text]) => {
                let (tag, inner) = self.caption(text)?;
                let tags = [tidied(&tag)].into_iter().chain(inner);
                pieces.extend(tags.filter(|tag| !tag.is_empty()).map(Piece::Tag));
            }
            (InkFn::Pick, [position, texts @ ..]) => {
                let position =
                    self.value(position)?.as_int().and_then(|it| usize::try_from(it).ok());
                position
                    .and_then(|at| texts.get(at))
                    .map_or(Ok(()), |text| self.pieces(text, pieces))?;
            }
            _ => args.iter().try_for_each(|part| self.pieces(part, pieces))?,
        }
        Ok(())
    }

    fn joined(&self, pieces: Vec<Piece<'_>>) -> RunResult<(String, Vec<Arc<str>>)> {
        let (mut text, mut tags) = (String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Text(words) => text.push_str(&words),
                Piece::Tag(tag) => tags.push(tag),
                Piece::Glue => {}
            }
            self.reader.meter.hold(text.len())?;
        }
        Ok((text, tags))
    }

    /// The words and the tags of a text, or of a local that `InkOp::EndString` has filled.
    fn caption(&self, text: &Expr) -> RunResult<(String, Vec<Arc<str>>)> {
        if let Expr::Local(id) = text
            && let Some([words, tags @ ..]) = self.locals.get(id.index()).and_then(Value::as_list)
        {
            return Ok((
                words.to_string(),
                tags.iter().map(|tag| tag.to_string().into()).collect(),
            ));
        }
        let mut pieces = Vec::new();
        self.pieces(text, &mut pieces)?;
        self.joined(pieces)
    }
}
