//! The blocks that assign.

use super::cursor::{Cursor, Token};
use super::expression::arithmetic;
use super::{Compiler, Parsed, Reported};
use crate::load::json::Text;
use crate::load::{Role, SymbolKind};
use crate::world::{ATTR, Builtin, Expr, Op, Roll, Value};

impl Compiler<'_> {
    pub(super) fn set(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let (start, mentions) = (cursor.position(), self.mention_count());
        let early = self.early_uses.len();
        let mut target = self.term(cursor, &[])?;
        let is_flag = is_entity(&target) && cursor.token == Token::Name;
        if is_flag {
            target = self.attribute(target, cursor.take());
        }
        self.check_target(&target, cursor.since(start), mentions)?;
        let value = if is_flag && cursor.is_at_end() {
            Expr::Const(true.into())
        } else {
            cursor.eat("=");
            self.expression(cursor)?
        };
        // In `set chiar flipped`, the second name is wrong only if the first is right.
        if let (Expr::Local(local), Expr::Local(_), [.., first, second]) =
            (&target, &value, &mut self.early_uses[early..])
        {
            second.excuse = Some(first.local).filter(|first| first == local);
        }
        Ok(Op::Set { target, value })
    }

    pub(super) fn let_local(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let name = self.expect_token(cursor, Token::Name, "a name")?;
        cursor.eat("=");
        // The value comes first, so that in `let lamp lamp` the second is still the item.
        let value = self.expression(cursor);
        Ok(Op::Set { target: Expr::Local(self.declare(name)), value: value? })
    }

    pub(super) fn stat(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let (start, mentions) = (cursor.position(), self.mention_count());
        let mut target = self.term(cursor, &[])?;
        if let Some(name) = cursor.take_if(Token::Name) {
            target = self.attribute(target, name);
        }
        self.check_target(&target, cursor.since(start), mentions)?;
        let op = arithmetic(cursor.word());
        if op.is_none() && cursor.word() != "=" {
            return self.unexpected(cursor, "one of `+ - * / =`");
        }
        cursor.take();
        cursor.eat("=");
        let operand = self.expression(cursor)?;
        let value = match op {
            Some(op) => Expr::binary(op, target.clone(), operand),
            None => operand,
        };
        Ok(Op::Set { target, value })
    }

    pub(super) fn roll(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let start = cursor.position();
        let into = self.filled(cursor)?;
        let stream = format!("{}:{}", self.routine().key, &*cursor.since(start)).into();
        let (low, high) = (self.argument(cursor)?, self.argument(cursor)?);
        Ok(Op::Roll(Box::new(Roll { into, low, high, stream })))
    }

    /// What a result goes into: the variable of that name if there is one, and otherwise a local.
    pub(super) fn filled(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let (start, mentions, mut after) = (cursor.position(), self.mention_count(), *cursor);
        let name = self.expect_token(&mut after, Token::Name, "a name to fill")?;
        if self.world.find_variable(&name).is_none() && !after.touches(".") && !after.touches("[") {
            return Ok(Expr::Local(self.declare(cursor.take())));
        }
        let target = self.term(cursor, &[])?;
        self.check_target(&target, cursor.since(start), mentions).map(|()| target)
    }

    fn mention_count(&self) -> usize {
        self.report.mentions.as_ref().map_or(0, Vec::len)
    }

    /// `mentions` is how many there were before the target was read.
    fn check_target(&mut self, target: &Expr, text: Text<'_>, mentions: usize) -> Parsed<()> {
        let mut whole = target;
        while let Expr::Index(pair) = whole {
            whole = &pair[0];
        }
        let problem = match whole {
            Expr::Attr(base, name) if ATTR.is_read_only(*name) && is_entity(base) => {
                "is read-only: `move`, `give`, `remove` and `teleport` change where things are"
            }
            Expr::Attr(..) | Expr::Var(_) | Expr::Local(_) => {
                self.mark_written(whole, mentions);
                return Ok(());
            }
            _ if is_entity(whole) && matches!(target, Expr::Index(_)) => return Ok(()),
            _ if is_entity(whole) => "is an entity: name one of its attributes",
            // A name that was reported as wrong stands as nil.
            Expr::Const(Value::Nil) if *text != *"nil" => return Ok(()),
            _ => "cannot be changed: only variables, locals, attributes and their elements can",
        };
        self.report.error("read-only", text.span(), format!("{text} {problem}"));
        Err(Reported)
    }

    fn mark_written(&mut self, whole: &Expr, from: usize) {
        let Some(mentions) = &mut self.report.mentions else { return };
        let (kind, name) = match whole {
            Expr::Attr(_, name) => (SymbolKind::Attribute, name.as_str()),
            Expr::Var(id) => (SymbolKind::Variable, self.world.variable(*id).name.as_str()),
            Expr::Local(id) => (SymbolKind::Local, &*self.builder.routine().locals[id.index()]),
            _ => return,
        };
        let written =
            mentions[from..].iter_mut().find(|m| m.symbol.kind == kind && *m.symbol.name == *name);
        if let Some(mention) = written {
            mention.role = Role::Write;
        }
    }
}

fn is_entity(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Const(Value::Entity(_))
            | Expr::Lookup(..)
            | Expr::Builtin(Builtin::This | Builtin::Target | Builtin::Room)
    )
}
