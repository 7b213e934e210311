//! Lua calls as frames of the machine.

mod bridge;
mod calls;
mod debugging;

use super::error::{Rejection, RunError, RunResult, quoted, raise, runaway};
use super::eval::Eval;
use super::executor::Executor;
use super::flows::{ScriptedWait, control};
use super::stack::no_frame;
use super::state::{Context, Frame, Phase, Task, Waiting};
use super::{Place, RefusalCode, triggers};
use crate::script::{Entry, Failure, Flow, Request, Stopped};
use crate::source::did_you_mean;
use crate::world::{Callee, Ending, EntityKind, Value, World};
pub(super) use bridge::Bridge;
pub use calls::FinishedCall;
use calls::Next;
pub(super) use calls::{CallSnapshot, LiveCall, LuaCalls, LuaFrame};

/// Each live call holds a Lua state and a native stack.
const MAX_PARKED_FLOWS: usize = 200;
const MAX_LIVE_CALLS: usize = 50;

fn entry(callee: &Callee) -> Entry<'_> {
    match callee {
        Callee::File(file) => Entry::File(*file),
        Callee::Function(file, name) => Entry::Function(*file, name),
        Callee::Snippet(code) => Entry::Snippet(code),
    }
}

pub(super) fn start_lua(
    exec: &mut Executor,
    callee: &Callee,
    args: Vec<Value>,
    context: Context,
) -> RunResult<()> {
    if exec.lua.live.len() >= MAX_LIVE_CALLS {
        return runaway(format!("runaway: Lua calls may be nested {MAX_LIVE_CALLS} deep at most"));
    }
    if exec.lua.parked.len() >= MAX_PARKED_FLOWS {
        return runaway(format!("runaway: {MAX_PARKED_FLOWS} flows may wait inside Lua at most"));
    }
    // Starting a call takes as long as this many blocks.
    exec.meter.spend(30)?;
    exec.lua.start_log(exec.state);
    exec.descend(Frame::Lua)?;
    let span = exec.state.here.span(&exec.world.sources);
    let report =
        FinishedCall { callee: callee.clone(), span, args: args.clone(), result: Value::Nil };
    let call = exec.env.runtime.start(entry(callee), args);
    exec.lua.live.push(LiveCall {
        call,
        context,
        line: None,
        next: Next::Resume(Vec::new()),
        report,
    });
    Ok(())
}

/// The innermost frame is a Lua call.
pub(super) fn run_lua(exec: &mut Executor) -> RunResult<Flow> {
    let Some(live) = exec.lua.live.last_mut() else { return no_frame() };
    exec.state.here = live.line.map_or(exec.state.here, Place::Line);
    let reply = match &mut live.next {
        Next::Resume(reply) => std::mem::take(reply),
        Next::Announced | Next::Continue => Vec::new(),
        Next::Collect => vec![std::mem::take(&mut exec.state.returned)],
        Next::Announce => {
            live.next = Next::Announced;
            return Ok(exec.announce(exec.state.here));
        }
        Next::Wait(waiting) => {
            let waiting = waiting.clone();
            let scripted = match &waiting {
                Waiting::LuaChoice(labels) => Some(ScriptedWait::Choice(labels.clone())),
                Waiting::LuaEvents(names) => Some(ScriptedWait::Events(names.clone())),
                _ => None,
            };
            if !control::suspend(exec, scripted)? && !triggers::start_what_is_due(exec)? {
                exec.state.phase = Phase::Waiting(waiting);
            }
            return Ok(Flow::Run);
        }
    };
    resume_lua(exec, reply)
}

fn resume_lua(exec: &mut Executor, reply: Vec<Value>) -> RunResult<Flow> {
    let Some(mut live) = exec.lua.live.pop() else { return no_frame() };
    let stopped = live.call.resume(&mut Bridge::acting(exec.reborrow(), live.context), reply);
    if let Stopped::Returned(result) = stopped {
        exec.unwind_to(exec.state.frames.len() - 1);
        exec.lua.last = Some(FinishedCall { result: result.clone(), ..live.report });
        exec.state.returned = result;
        return Ok(Flow::Run);
    }
    live.line = match (&stopped, exec.state.here) {
        (Stopped::Asked(_, line), _) => Some(*line),
        (Stopped::Failed(failure), _) => failure.at,
        (_, Place::Line(line)) => Some(line),
        _ => None,
    };
    live.next = Next::Announced;
    let (context, line) = (live.context, live.line);
    exec.state.here = line.map_or(Place::Block(live.report.span), Place::Line);
    exec.lua.live.push(live);
    match stopped {
        Stopped::Asked(request, _) => serve(exec, request, context).map(|()| Flow::Run),
        Stopped::Failed(failure) => Err(lua_error(exec.world, failure)),
        Stopped::Paused | Stopped::Returned(_) => Ok(Flow::Pause),
    }
}

fn serve(exec: &mut Executor, request: Request, context: Context) -> RunResult<()> {
    let next = match request {
        Request::Call { action, args } => {
            call_by_name(exec, &action, args, context)?;
            Next::Collect
        }
        Request::Teleport(room) => {
            let room = exec.reader().as_entity(&room, &[EntityKind::Room])?;
            exec.push(Frame::Task(Task::Enter(room.index, context.event)))?;
            Next::Continue
        }
        Request::Choose(labels) if !labels.is_empty() => {
            exec.meter.forget_labels();
            labels.iter().try_for_each(|label| exec.meter.label(label.len()))?;
            Next::Wait(Waiting::LuaChoice(labels))
        }
        Request::Wait(names) if !names.is_empty() => Next::Wait(Waiting::LuaEvents(names)),
        Request::Choose(_) | Request::Wait(_) => {
            return raise("this wait has nothing to offer");
        }
        Request::Win | Request::Lose => {
            exec.end(if request == Request::Win { Ending::Won } else { Ending::Lost });
            return Ok(());
        }
    };
    if let Some(live) = exec.lua.live.last_mut() {
        live.next = next;
    }
    Ok(())
}

fn call_by_name(
    exec: &mut Executor,
    name: &str,
    args: Vec<Value>,
    context: Context,
) -> RunResult<()> {
    let Some(id) = exec.world.find_action(name) else {
        return raise(format!(
            "there is no action {}{}",
            quoted(name),
            did_you_mean(name, exec.world.action_names())
        ));
    };
    let routine = exec.world.routine(id);
    if !(routine.required..=routine.params).contains(&args.len()) {
        let params: String =
            routine.locals[..routine.params].iter().map(|name| format!(" <{name}>")).collect();
        return raise(format!(
            "the action is `{}{params}`, but it was given {} arguments",
            routine.name,
            args.len()
        ));
    }
    exec.call(id, args, context)
}

/// Runs code in a stopped frame, where it may change the story and the frame's locals.
pub(super) fn change_lua_frame(
    exec: &mut Executor,
    frame: LuaFrame,
    code: &str,
) -> Result<(), Rejection> {
    let mut live = exec.lua.live.remove(frame.call);
    let before = (exec.state.clone(), exec.state.here, exec.outbox.pending.len());
    let mut bridge = Bridge::acting(exec.reborrow(), live.context).without_stops();
    let result = live.call.evaluate(&mut bridge, frame.level, code);
    exec.lua.live.insert(frame.call, live);
    exec.state.here = before.1;
    result.map(drop).map_err(|why| {
        *exec.state = before.0;
        exec.outbox.pending.truncate(before.2);
        RefusalCode::BadCode.because(why).into()
    })
}

fn lua_error(world: &World, failure: Failure) -> Box<RunError> {
    let span = failure.at.map(|line| Place::Line(line).span(&world.sources));
    Box::new(RunError { message: failure.message, span, is_runaway: false })
}

impl Eval<'_> {
    /// Runs Lua that may only read the story.
    pub fn lua(&self, callee: &Callee, args: Vec<Value>) -> RunResult<Value> {
        self.reader.meter.spend(30)?;
        let mut call = self.reader.env.runtime.start(entry(callee), args);
        let failure = match call.resume(&mut Bridge::looking(*self), Vec::new()) {
            Stopped::Returned(value) => return Ok(value),
            Stopped::Failed(failure) => failure,
            Stopped::Asked(_, line) => {
                Failure { message: bridge::READ_ONLY.into(), at: Some(line) }
            }
            Stopped::Paused => Failure { message: bridge::READ_ONLY.into(), at: None },
        };
        Err(lua_error(self.reader.world, failure))
    }
}
