//! Assigns to variables, locals, attributes and their elements.
//!
//! Lists and maps are values, so a change must not show through another name. One that nothing else
//! holds is changed in place, so that filling it takes linear time.

use super::Key;
use super::error::{RunResult, raise};
use super::eval::Eval;
use super::executor::Executor;
use super::ink::Referent;
use super::operators::{as_name, described, position};
use super::state::Frame;
use crate::source::Atom;
use crate::world::{ATTR, BinaryOp, EntityRef, Expr, InkFn, LocalId, MAX_VALUE_DEPTH, Part, Value};

/// What holds a value, and the way from there to one of its elements.
struct Path {
    root: Root,
    parts: Vec<Part>,
}

enum Root {
    Local(LocalId),
    Stored(Key),
}

impl From<Root> for Path {
    fn from(root: Root) -> Self {
        Self { root, parts: Vec::new() }
    }
}

/// The block `set`.
pub(super) fn set(exec: &mut Executor, target: &Expr, value: &Expr) -> RunResult<()> {
    let eval = exec.reader().eval();
    let Some(added) = appended(eval, target, value)? else {
        return exec.change_items((target, value), |exec| {
            let value = exec.reader().eval().value(value)?;
            assign(exec, target, value)
        });
    };
    exec.change_entry(target, |exec| {
        let path = path_of(exec, target)?;
        update(exec, path, &added, |list| list.append(&added))
    })
}

/// The list `ITEMS` in `set LIST LIST + ITEMS`.
fn appended(eval: Eval, target: &Expr, value: &Expr) -> RunResult<Option<Value>> {
    let Expr::Binary(BinaryOp::Add, pair) = value else { return Ok(None) };
    let is_number = matches!(pair[1], Expr::Const(Value::Int(_) | Value::Float(_)));
    if is_number || pair[0] != *target || !matches!(eval.value(target)?, Value::List(_)) {
        return Ok(None);
    }
    Ok(Some(eval.value(&pair[1])?).filter(|added| matches!(added, Value::List(_))))
}

pub(super) fn assign(exec: &mut Executor, target: &Expr, value: Value) -> RunResult<()> {
    match target {
        Expr::Ink(InkFn::Dereference, param) => return assign_through(exec, &param[0], value),
        Expr::Var(id) => return exec.write(Key::Var(*id), value),
        Expr::Local(id) => return exec.frame().map(|frame| frame.locals[id.index()] = value),
        _ => {}
    }
    exec.change_entry(target, |exec| match path_of(exec, target)? {
        Path { root: Root::Stored(key), parts } if parts.is_empty() => exec.write(key, value),
        path => update(exec, path, &value, |element| {
            *element = value.clone();
            0
        }),
    })
}

/// Sets what one of ink's `ref` parameters stands for.
fn assign_through(exec: &mut Executor, param: &Expr, value: Value) -> RunResult<()> {
    match exec.reader().eval().referent(param) {
        Some(Referent::Variable(id)) => exec.write(Key::Var(id), value),
        Some(Referent::Local(frame, local)) => {
            if let Frame::Block(frame) = &mut exec.state.frames[frame] {
                frame.locals[local] = value;
            }
            Ok(())
        }
        None => assign(exec, param, value),
    }
}

/// `change` puts `added` into the value at the path, and returns the bytes that it had to copy.
fn update(
    exec: &mut Executor,
    Path { root, parts }: Path,
    added: &Value,
    change: impl FnOnce(&mut Value) -> usize,
) -> RunResult<()> {
    if added.depth() + parts.len() as u32 > MAX_VALUE_DEPTH {
        return raise(format!("lists and maps may be nested {MAX_VALUE_DEPTH} deep at most"));
    }
    exec.meter.handle_bytes(added.weight())?;
    let copied = match root {
        Root::Local(id) => exec.frame()?.locals[id.index()].update(&parts, change),
        Root::Stored(key) => exec.update(key, |value| value.update(&parts, change))?,
    };
    exec.meter.hold(exec.state.weight())?;
    exec.meter.copy(copied)
}

fn path_of(exec: &Executor, target: &Expr) -> RunResult<Path> {
    let eval = || exec.reader().eval();
    match target {
        Expr::Local(id) => Ok(Root::Local(*id).into()),
        Expr::Var(id) => Ok(Root::Stored(Key::Var(*id)).into()),
        Expr::Attr(base, name) => match eval().value(base)? {
            Value::Entity(entity) => Ok(Root::Stored(attribute_key(entity, *name)?).into()),
            owner => path_within(exec, base, &owner, &name.as_str().into()),
        },
        Expr::Index(pair) => {
            let index = eval().value(&pair[1])?;
            path_within(exec, &pair[0], &eval().value(&pair[0])?, &index)
        }
        _ => raise(
            "this cannot be changed: only variables, locals, attributes and their elements can",
        ),
    }
}

fn path_within(exec: &Executor, base: &Expr, owner: &Value, index: &Value) -> RunResult<Path> {
    let part = match (owner, as_name(index), exec.reader().any_entity(owner)) {
        (Value::List(items), ..) => Part::Position(position(index, items.len())?),
        (Value::Map(_), Some(key), _) => Part::Key(key.into()),
        (_, Some(name), Some(entity)) => {
            return Ok(Root::Stored(attribute_key(entity, exec.meter.intern(name)?)?).into());
        }
        _ => {
            let cause = exec.reader().eval().is(base, owner);
            let part = as_name(index).map_or_else(|| described(index), |name| format!("`{name}`"));
            return raise(format!("cannot set {part}, because {cause}"));
        }
    };
    let mut path = path_of(exec, base)?;
    path.parts.push(part);
    Ok(path)
}

/// The key of an attribute that is to be changed.
pub(super) fn attribute_key(entity: EntityRef, name: Atom) -> RunResult<Key> {
    if ATTR.is_read_only(name) {
        let hint = if name == ATTR.id { "" } else { ": use `move`, `give` or `teleport`" };
        return raise(format!("`{name}` is read-only{hint}"));
    }
    Ok(Key::Attr(entity.index, name))
}
