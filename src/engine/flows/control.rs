//! Starts, suspends, resumes and ends flows.

use std::sync::Arc;

use super::{Flow, FlowName, Instances, ScriptedWait, is_boundary};
use crate::engine::error::{RunResult, quoted};
use crate::engine::executor::Executor;
use crate::engine::state::{Context, Frame, Task};
use crate::engine::{Key, Output};
use crate::world::{RoutineId, Value};

/// The block `start`, which the innermost frame is at. Tells whether the flow is new.
pub(in crate::engine) fn start(
    exec: &mut Executor,
    name: FlowName,
    context: Context,
) -> RunResult<bool> {
    if exec.reader().flow(&name).is_some() {
        let name = quoted(&name.text(exec.world));
        let note = format!("The flow {name} is running already, so `start` leaves it as it is.");
        exec.meter.write(note.len())?;
        exec.put_out(Output::Note(note.into()));
        return Ok(false);
    }
    let frame = exec.frame_for(name.action, name.args.clone(), Context { event: None, ..context });
    exec.descend(Frame::Task(Task::EndFlow(name.clone())))?;
    exec.push(Frame::Block(frame))?;
    add(exec, Flow::running(name)).map(|()| true)
}

/// Adds a flow as the last to have started.
pub(in crate::engine) fn add(exec: &mut Executor, flow: Flow) -> RunResult<()> {
    let (index, action) = (exec.world.flows(), flow.name.action);
    let unlisted = &mut exec.state.agenda.unlisted;
    if index.all.binary_search(&action).is_err() && !unlisted.contains(&action) {
        unlisted.push(action);
    }
    reorder(exec, &flow.name, |order, name| order.push(name))?;
    change(exec, action, |flows| flows.0.push_back(Arc::new(flow)))
}

/// Takes a flow out of its group's order, for `place` to put back.
fn reorder(
    exec: &mut Executor,
    name: &FlowName,
    place: impl FnOnce(&mut Vec<Value>, Value),
) -> RunResult<()> {
    let Some(key) = exec.world.flows().group(name.action).map(Key::FlowOrder) else {
        return Ok(());
    };
    let text = Value::Str(name.text(exec.world));
    let mut order = exec.reader().get(key).as_list().unwrap_or_default().to_vec();
    order.retain(|other| *other != text);
    place(&mut order, text);
    exec.write(key, Value::list(order))
}

pub(super) fn change(
    exec: &mut Executor,
    action: RoutineId,
    edit: impl FnOnce(&mut Instances),
) -> RunResult<()> {
    let mut flows = exec.reader().flows_of(action);
    edit(&mut flows);
    exec.meter.spend(flows.0.len() as u64 / 16)?;
    exec.write(Key::Flow(action), flows.into_value())
}

pub(super) fn replace(exec: &mut Executor, flow: Flow) -> RunResult<()> {
    change(exec, flow.name.action, |flows| {
        if let Some(at) = flows.0.iter().position(|other| other.name == flow.name) {
            flows.0.set(at, Arc::new(flow));
        }
    })
}

/// Moves the running flow into the store, if a flow is running, and tells whether one was.
pub(in crate::engine) fn suspend(
    exec: &mut Executor,
    scripted: Option<ScriptedWait>,
) -> RunResult<bool> {
    let Some((at, name)) = exec.state.running_flow() else { return Ok(false) };
    let (name, frames) = (name.clone(), exec.state.frames.split_off(at + 1));
    exec.state.frames.pop();
    exec.lua.park(&name, lua_frames(&frames));
    replace(exec, Flow { name, frames, scripted }).map(|()| true)
}

/// Puts a flow back on the stack, at its wait.
pub(in crate::engine) fn resume(exec: &mut Executor, flow: &Flow) -> RunResult<()> {
    // It is leaving the wait that these were for.
    exec.state.agenda.answers.retain(|(name, _)| *name != flow.name);
    exec.push(Frame::Task(Task::EndFlow(flow.name.clone())))?;
    exec.state.frames.extend(flow.frames_in(exec.world));
    exec.lua.unpark(&flow.name);
    replace(exec, Flow::running(flow.name.clone()))
}

/// Forgets a flow whose frames are off the stack.
pub(in crate::engine) fn end(exec: &mut Executor, name: &FlowName) -> RunResult<()> {
    exec.state.agenda.answers.retain(|(other, _)| other != name);
    exec.lua.drop_parked(name);
    // A flow with no arguments keeps its place, so that the order does not vary with which have ended.
    if !name.args.is_empty() {
        reorder(exec, name, |_, _| {})?;
    }
    change(exec, name.action, |flows| flows.0.retain(|flow| flow.name != *name))
}

/// The block `stop`: ends every flow of an action, even one that is on the stack.
pub(in crate::engine) fn stop(exec: &mut Executor, action: RoutineId) -> RunResult<()> {
    for flow in exec.reader().flows_of(action).0 {
        drop_frames(exec, &flow.name);
        end(exec, &flow.name)?;
    }
    Ok(())
}

fn drop_frames(exec: &mut Executor, name: &FlowName) {
    let frames = &mut exec.state.frames;
    let is_own =
        |frame: &Frame| matches!(frame, Frame::Task(Task::EndFlow(other)) if other == name);
    let Some(start) = frames.iter().position(is_own) else { return };
    let boundary = (start + 1..frames.len()).find(|&at| is_boundary(&frames[at], false));
    // A prompt is the flow's own last frame.
    let is_own = |at: usize| matches!(&frames[at], Frame::Block(frame) if frame.is_shown());
    let end = boundary.map_or(frames.len(), |at| at + usize::from(is_own(at)));
    let first_call = lua_frames(&frames[..start]);
    exec.lua.remove(first_call..first_call + lua_frames(&frames[start..end]));
    frames.drain(start..end);
    for frame in &mut frames[start..] {
        if let Frame::Block(frame) = frame {
            let moved = |host| {
                if host < start { Some(host) } else { (host >= end).then(|| host - (end - start)) }
            };
            frame.host = frame.host.and_then(moved);
        }
    }
}

/// Ends the flows that are on the stack, which is about to be dropped.
pub(in crate::engine) fn end_running(exec: &mut Executor) -> RunResult<()> {
    let name = |frame: &Frame| match frame {
        Frame::Task(Task::EndFlow(name)) => Some(name.clone()),
        _ => None,
    };
    let names: Vec<_> = exec.state.frames.iter().filter_map(name).collect();
    names.iter().try_for_each(|name| end(exec, name))
}

fn lua_frames(frames: &[Frame]) -> usize {
    frames.iter().filter(|frame| matches!(frame, Frame::Lua)).count()
}
