//! Turns what was typed or sent into a change, and makes changes, new or recorded.

mod choices;
mod event;
mod meaning;

use std::sync::Arc;

use super::error::{Rejection, RunResult, quoted};
use super::executor::Executor;
use super::flows::{control, time};
use super::menu::Menu;
use super::options::is_listed;
use super::reader::Reader;
use super::scope::Scope;
use super::state::{BlockFrame, Frame, Phase, Waiting};
use super::{Assignments, Change, Choice, Key, Refusal, RefusalCode, lua, parser, prompts};
use crate::source::did_you_mean;
use crate::world::{Callee, Op, Value};

pub(super) use meaning::{meaning, must_be_waiting};

/// Sets a game's values, and works the wait out afresh with them.
pub(super) fn share(exec: &mut Executor, set: &Assignments) -> Result<(), Refusal> {
    let refuse = |message| RefusalCode::BadArgument.because(message);
    for (name, value) in set {
        let id = exec.world.find_variable(name).ok_or_else(|| {
            refuse(format!(
                "There is no variable {}{}",
                quoted(name),
                did_you_mean(name, exec.world.variable_names())
            ))
        })?;
        let value = value.rebound(exec.world).with_floats_of(&exec.reader().get(Key::Var(id)));
        exec.write(Key::Var(id), value).map_err(|error| refuse(error.message))?;
    }
    if set.is_empty() {
        return Ok(());
    }
    refresh_wait(exec).map_err(|error| refuse(format!("With these values, {}.", error.message)))
}

fn refresh_wait(exec: &mut Executor) -> RunResult<()> {
    let meter = exec.reader().spare_meter();
    let waiting = match exec.state.top_block().and_then(BlockFrame::instr).map(|instr| &instr.op) {
        Some(Op::Wait(wait)) => {
            let wait = exec.state.top_block().and_then(BlockFrame::wait).unwrap_or(wait);
            Waiting::Options(exec.reader().eval().with_meter(&meter).offers(wait, is_listed)?)
        }
        Some(Op::Prompt(prompt)) => Waiting::Prompt(prompts::question_of(exec.reader(), prompt)?),
        _ => return Ok(()),
    };
    if exec.reader().waiting().is_some() {
        exec.state.phase = Phase::Waiting(waiting);
    }
    Ok(())
}

pub(super) fn make(exec: &mut Executor, change: &Change) -> Result<Option<Change>, Rejection> {
    if change.is_input() || matches!(exec.state.phase, Phase::Fault(_)) {
        must_be_waiting(Menu::of(exec))?;
    }
    match change {
        Change::Choice(choice @ Choice { flow: Some(flow), .. }) => {
            return choose_in_flow(exec, choice, flow);
        }
        Change::Elapse(ticks) => {
            exec.state.agenda.elapsing = *ticks;
            // Conditions are not tested before the time has passed, so two idle changes equal one.
            time::advance(exec)?;
        }
        Change::Choice(choice) => {
            return Ok(choices::choose(exec, choice)?.map(Change::Choice));
        }
        Change::Command(text) if !matches!(exec.state.waiting(), Some(Waiting::Room)) => {
            let wanted = Menu::of(exec).what_is_wanted();
            let message =
                format!("{} is a command, and none is taken here. {wanted}", quoted(text));
            return Err(RefusalCode::NotOffered.because(message).into());
        }
        Change::Command(text) => parser::command(exec, text)?,
        Change::Answer(text) => prompts::answer(exec, text)?,
        Change::Event { name, args } => event::receive(exec, name, args)?,
        Change::Do { block, frame } => start_typed(exec, block, *frame)?,
        Change::Resume(_) => {
            return Err(RefusalCode::BadRequest
                .because("Only a timeline can go on from a save.")
                .into());
        }
        Change::Roll(value) => {
            exec.state.forced_rolls.push_back(value.clone());
            exec.unannounce();
        }
    }
    Ok(None)
}

fn choose_in_flow(
    exec: &mut Executor,
    choice: &Choice,
    name: &str,
) -> Result<Option<Change>, Rejection> {
    let reader = exec.reader();
    let Some(flow) = reader.all_flows().find(|flow| *flow.name.text(reader.world) == *name) else {
        let message = format!(
            "{} is not on offer: the flow {} is not waiting.",
            quoted(&choice.label),
            quoted(name)
        );
        return Err(RefusalCode::NotOffered.because(message).into());
    };
    let state = flow.alone(reader)?;
    Menu { reader: Reader { state: &state, ..reader }, lua: &Default::default() }
        .position_of(choice)?;
    control::resume(exec, &flow)?;
    exec.state.phase = state.phase;
    let reworded = choices::choose(exec, choice)?.map(|now| Choice {
        flow: choice.flow.clone(),
        number: choice.number,
        ..now
    });
    Ok(reworded.filter(|now| now != choice).map(Change::Choice))
}

/// Starts a block that was typed into the debugger, with the locals of the selected frame.
fn start_typed(exec: &mut Executor, block: &str, selected: usize) -> Result<(), Rejection> {
    let scope = Scope::of(exec.world, exec.state, exec.lua, selected)?;
    let routine = crate::load::block(exec.world, &scope.names, block)
        .map_err(|why| RefusalCode::BadCode.because(why))?;
    if let (Some(Op::Lua { call, .. }), Some(lua_frame)) =
        (routine.code.first().map(|instr| &instr.op), scope.lua)
        && let Callee::Snippet(code) = &call.callee
    {
        lua::change_lua_frame(exec, lua_frame, code)?;
        exec.unannounce();
        return Ok(());
    }
    exec.unannounce();
    let locals: Vec<Value> = scope.locals;
    let frame = BlockFrame {
        host: scope.block,
        ..BlockFrame::new(Arc::new(routine), locals, scope.context)
    };
    Ok(exec.push(Frame::Block(frame))?)
}
