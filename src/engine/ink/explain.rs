//! What lies behind a call in a choice's condition, for `why`.

use crate::engine::Key;
use crate::world::{Expr, InkOp, Op, PlaceKind, World, is_name_char};

/// More than this would bury the answer.
const MOST: usize = 6;

/// The variables and counts that a call, as it is written, names or that its functions read.
pub(in crate::engine) fn keys_behind(world: &World, call: &str) -> Vec<Key> {
    let words = || call.split(|c| !is_name_char(c));
    let mut keys: Vec<_> =
        words().filter_map(|word| world.find_variable(word)).map(Key::Var).collect();
    let named = words().filter_map(|word| world.ink.place(word)).map(|(_, place)| place);
    let mut functions: Vec<_> =
        named.filter(|it| it.kind == PlaceKind::Function).map(|it| it.routine).collect();
    for next in 0..MOST {
        let Some(&function) = functions.get(next) else { break };
        for instr in &world.routine(function).code {
            if let Op::Ink(InkOp::Divert(divert)) = &instr.op {
                functions.extend(world.ink.destinations(divert).map(|place| place.routine));
            }
            let mut note = |expr: &Expr| match *expr {
                Expr::Var(id) if !keys.contains(&Key::Var(id)) => keys.push(Key::Var(id)),
                Expr::Count(name) if !keys.contains(&Key::Count(name)) => {
                    keys.push(Key::Count(name))
                }
                _ => {}
            };
            instr.op.inputs().into_iter().for_each(|input| input.walk(&mut note));
        }
    }
    keys.truncate(MOST);
    keys
}
