//! Tells the code that cannot fault, whatever the state.

use super::cell::entity;
use crate::world::{BinaryOp, Builtin, Expr, InkFn, WaitOption, World};

/// Whether an expression can be worked out in any state, with no fault.
pub fn is_harmless(world: &World, expr: &Expr) -> bool {
    use BinaryOp::{And, Equal, Has, NotEqual, Or};
    !expr.any(|part| match part {
        Expr::Const(_) | Expr::Local(_) | Expr::Var(_) | Expr::Builtin(_) | Expr::Count(_) => false,
        Expr::Not(_) | Expr::Choose(_) | Expr::List(_) | Expr::Map(_) => false,
        Expr::Text(_) | Expr::Translated(_) => false,
        Expr::Attr(base, _) => entity(base).is_none() && **base != Expr::Builtin(Builtin::This),
        Expr::Binary(Has, pair) => {
            entity(&pair[0]).is_none() && pair[0] != Expr::Builtin(Builtin::Inventory)
        }
        Expr::Binary(op, _) => !matches!(op, And | Or | Equal | NotEqual),
        Expr::Ink(function, args) => !is_harmless_in_ink(world, *function, args),
        _ => true,
    })
}

/// Whether one of ink's functions cannot fault, once its arguments have been worked out.
pub fn is_harmless_in_ink(world: &World, function: InkFn, args: &[Expr]) -> bool {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let is_number = |arg: &Expr| match arg {
        Expr::Const(value) => value.as_float().is_some(),
        _ => matches!(arg, Expr::Count(_)),
    };
    match function {
        InkFn::Text | InkFn::Glue | InkFn::Tag | InkFn::Pick | InkFn::Label | InkFn::Tags => true,
        // Only a divert target has no truth.
        InkFn::Truth => {
            let is_plain =
                |it: &Expr| matches!(it, Expr::Ink(InkFn::Binary(_), _)) || is_number(it);
            world.ink.targets.is_empty() || args.iter().all(is_plain)
        }
        InkFn::Binary(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => {
            args.iter().all(is_number)
        }
        _ => false,
    }
}

/// Whether finding out if an option is on offer could fault.
pub fn option_can_fault(world: &World, option: &WaitOption) -> bool {
    option.each.is_some() || !option.inputs().into_iter().all(|it| is_harmless(world, it))
}
