//! Diverts, tunnels, threads and calls, as changes to the machine's frames.

use std::sync::Arc;

use super::frames::{link, snapshot};
use super::{choices, counts};
use crate::engine::error::{RunResult, raise, runaway};
use crate::engine::executor::Executor;
use crate::engine::state::Frame;
use crate::source::Atom;
use crate::world::{
    Divert, DivertKind, InkPlace, InkValue, PlaceKind, Routine, Stop, Target, Value,
};

pub(super) fn start(exec: &mut Executor, divert: &Divert) -> RunResult<()> {
    let mut args = exec.reader().eval().operands(&divert.args)?;
    let held;
    let (path, entered) = match &divert.target {
        Target::Caller if leave_tunnel(exec)? => return Ok(()),
        Target::Caller => return choices::end_thread(exec, Stop::Done),
        Target::Place { path, entered } => (*path, &entered[..]),
        Target::Value(target) => {
            held = [exec.reader().eval().divert_target(target)?];
            (held[0], &held[..])
        }
    };
    let place = destination(exec, path, divert, args.len())?;
    // A label counts its own visits.
    for &path in entered.iter().filter(|&&it| it != path || place.kind != PlaceKind::Label) {
        counts::visit(exec, path)?;
    }
    match divert.kind {
        DivertKind::Go => {}
        DivertKind::Thread => fork(exec)?,
        DivertKind::Leave => {
            rebase(&mut args, -1);
            leave_tunnel(exec)?;
        }
        DivertKind::Tunnel | DivertKind::Function => {
            rebase(&mut args, 1);
            return call(exec, divert.kind, place, args);
        }
    }
    go(exec, place, args)
}

fn destination<'w>(
    exec: &Executor<'w>,
    path: Atom,
    divert: &Divert,
    args: usize,
) -> RunResult<&'w InkPlace> {
    let Some(place) = exec.world.ink.places.get(&path) else {
        return raise(format!("there is no knot, stitch or label `{path}`"));
    };
    if matches!(divert.target, Target::Place { .. }) {
        return Ok(place);
    }
    let is_label = place.kind == PlaceKind::Label;
    let params = if is_label { 0 } else { exec.world.routine(place.routine).params };
    match (place.kind == PlaceKind::Function, divert.kind == DivertKind::Function) {
        (true, false) => raise(format!("`{path}` is a function, so it can only be called")),
        (false, true) => raise(format!("`{path}` is not a function, so it cannot be called")),
        _ if params != args => {
            raise(format!("`{path}` has {params} parameters, but this gives it {args} arguments"))
        }
        _ => Ok(place),
    }
}

/// A `ref` to a local counts frames down from the one that holds it.
fn rebase(args: &mut [Value], frames: i32) {
    for arg in args {
        if let Some(&InkValue::Local { distance, name }) = arg.as_ink() {
            *arg =
                InkValue::Local { distance: distance.saturating_add_signed(frames), name }.into();
        }
    }
}

fn call(
    exec: &mut Executor,
    kind: DivertKind,
    place: &InkPlace,
    args: Vec<Value>,
) -> RunResult<()> {
    let context = exec.frame()?.context;
    let mut frame = exec.frame_for(place.routine, args, context);
    frame.pc = place.pc;
    match kind {
        DivertKind::Function => exec.state.writer.line().start_function(),
        _ => frame.ink = exec.frame()?.ink.take(),
    }
    exec.descend(Frame::Block(frame))
}

/// Ends the innermost frame if ink called it, and tells whether it did. A knot that the world
/// called may end with `->->` too.
fn leave_tunnel(exec: &mut Executor) -> RunResult<bool> {
    let top = exec.state.frames.len().saturating_sub(1);
    if link(&exec.state.frames, top).is_some() {
        let gathering = exec.frame()?.ink.take();
        exec.leave(Value::Nil);
        exec.frame()?.ink = gathering;
        return Ok(true);
    }
    if top == 0 && exec.world.hooks.start_action == exec.world.ink.top {
        return raise(
            "`->->` leaves a tunnel, but the story is not in one: enter it with `-> knot ->`",
        );
    }
    Ok(false)
}

/// Sets the frames aside, to go on after the `<-`.
fn fork(exec: &mut Executor) -> RunResult<()> {
    let mut frames = snapshot(exec)?;
    frames.last_mut().into_iter().for_each(|frame| frame.jump(frame.pc + 1));
    let most = exec.env.settings.limits.depth;
    let threads = &mut exec.frame()?.gathering().threads;
    if threads.len() >= most {
        return runaway(format!(
            "runaway: threads passed the depth limit of {most} (`--max-depth` raises it)"
        ));
    }
    threads.push(frames);
    Ok(())
}

/// Takes the innermost frame to another place.
fn go(exec: &mut Executor, place: &InkPlace, args: Vec<Value>) -> RunResult<()> {
    let (routine, carried) = (exec.world.routine(place.routine), &exec.world.ink.carried);
    let frame = exec.frame()?;
    if frame.routine.id != routine.id {
        let slots = |name: &Atom| slot(&frame.routine, name).zip(slot(routine, name));
        let kept =
            carried.iter().filter_map(slots).map(|(from, to)| (to, frame.locals[from].clone()));
        let kept: Vec<_> = kept.collect();
        frame.locals.clear();
        frame.locals.resize(routine.locals.len(), Value::Nil);
        kept.into_iter().for_each(|(to, value)| frame.locals[to] = value);
        frame.routine = Arc::clone(routine);
    }
    frame.locals.iter_mut().zip(args).for_each(|(local, arg)| *local = arg);
    frame.jump(place.pc);
    Ok(())
}

fn slot(routine: &Routine, name: &str) -> Option<usize> {
    routine.locals.iter().position(|local| local.strip_prefix('#').unwrap_or(local) == name)
}
