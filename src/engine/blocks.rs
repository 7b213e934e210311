//! What each block does.

use std::sync::Arc;

use super::chance::{self, shuffled};
use super::error::{RunResult, raise};
use super::executor::Executor;
use super::flows::{FlowName, control};
use super::state::{BlockFrame, Frame, Progress, Task};
use super::{Key, Place, assign, ink, lua, pick, prompts, rooms, triggers, waits};
use crate::script::{Dice, Flow};
use crate::world::{EntityKind, Expr, ForLoop, Op, Pc, Roll, Routine, Speech, Value};

/// Where to go after a block.
enum Then {
    Next,
    Jump(Pc),
    /// The frames or the phase have changed.
    Elsewhere,
}

impl Then {
    fn next_if(goes_on: bool) -> Self {
        if goes_on { Self::Next } else { Self::Elsewhere }
    }
}

/// Runs the innermost frame, which is one of `routine`, for as long as it stays innermost.
pub(super) fn run_blocks(exec: &mut Executor, routine: &Routine) -> RunResult<Flow> {
    exec.observer.entered(routine.id);
    let code = &*routine.code;
    let &mut BlockFrame { mut pc, mut progress, .. } = exec.frame()?;
    loop {
        let Some(instr) = code.get(pc as usize) else {
            exec.leave(Value::Nil);
            return Ok(Flow::Run);
        };
        let here = Place::Block(instr.span);
        exec.state.here = here;
        if progress == Progress::Before {
            if triggers::advance_quests(exec)? {
                return Ok(Flow::Run);
            }
            exec.meter.spend(1)?;
            exec.frame()?.progress = Progress::Announced;
            if instr.is_stop && exec.announce(here) == Flow::Pause {
                return Ok(Flow::Pause);
            }
        }
        let then = match progress {
            Progress::Inside => resume_block(exec, &instr.op)?,
            _ => start_block(exec, &instr.op)?,
        };
        (pc, progress) = match then {
            Then::Next => (pc + 1, Progress::Before),
            Then::Jump(to) => (to, Progress::Before),
            Then::Elsewhere => return Ok(Flow::Run),
        };
        exec.frame()?.jump(pc);
    }
}

/// The commonest blocks are here, and the others apart so that this loop stays small.
#[inline]
fn start_block(exec: &mut Executor, op: &Op) -> RunResult<Then> {
    match op {
        Op::Say(Speech::One(Expr::Const(Value::Str(words))), voice) => {
            exec.say_as_written(words, voice.clone())?;
        }
        Op::Say(speech, voice) => {
            let text = speak(exec, speech)?;
            let event = exec.frame()?.context.event;
            exec.say(text, voice.clone(), event)?;
        }
        Op::Set { target, value } => assign::set(exec, target, value)?,
        Op::Jump(to) => return Ok(Then::Jump(*to)),
        Op::JumpUnless(test, to) => {
            let holds = exec.reader().eval().value(test)?.is_truthy();
            return Ok(if holds { Then::Next } else { Then::Jump(*to) });
        }
        Op::Ink(op) => return ink::start(exec, op).map(Then::next_if),
        Op::Wait(wait) => match &wait.ink {
            Some(gathered) => return ink::reach(exec, gathered).map(Then::next_if),
            None => {
                exec.frame()?.progress = Progress::Inside;
                return Ok(Then::Elsewhere);
            }
        },
        Op::Goto { routine, args } => {
            let eval = exec.reader().eval();
            let callee = exec.frame_for(*routine, eval.values(args)?, eval.context);
            exec.act_as_host();
            *exec.frame()? = callee;
            return Ok(Then::Elsewhere);
        }
        _ => return start_rarer_block(exec, op),
    }
    Ok(Then::Next)
}

#[inline(never)]
fn start_rarer_block(exec: &mut Executor, op: &Op) -> RunResult<Then> {
    let eval = exec.reader().eval();
    let context = eval.context;
    match op {
        Op::Roll(roll) => roll_block(exec, roll)?,
        Op::For(head) => return next_pass(exec, head),
        Op::Move { thing, place } => {
            let (thing, place) = (eval.value(thing)?, eval.value(place)?);
            rooms::put(exec, &thing, &place)?;
        }
        Op::Pick(pick) => return Ok(Then::Jump(pick::run(exec, pick)?.unwrap_or(pick.exit))),
        Op::Start { routine, args } => {
            let name = FlowName { action: *routine, args: eval.values(args)? };
            if control::start(exec, name, context)? {
                return Ok(Then::Elsewhere);
            }
        }
        Op::Stop(action) => {
            // The frame may be one of those that are dropped.
            let frame = exec.frame()?;
            frame.jump(frame.pc + 1);
            return control::stop(exec, *action).map(|()| Then::Elsewhere);
        }
        Op::Emit { name, args } => exec.emit(name.clone(), eval.values(args)?)?,
        _ => return transfer(exec, op).map(|()| Then::Elsewhere),
    }
    Ok(Then::Next)
}

/// The blocks that hand control to another frame, or to whoever plays.
fn transfer(exec: &mut Executor, op: &Op) -> RunResult<()> {
    let eval = exec.reader().eval();
    let context = eval.context;
    match op {
        Op::Call { routine, args, .. } => {
            let callee = exec.frame_for(*routine, eval.values(args)?, context);
            exec.descend(Frame::Block(callee))?;
        }
        Op::Teleport(room) => {
            let room = exec.reader().as_entity(&eval.value(room)?, &[EntityKind::Room])?;
            exec.descend(Frame::Task(Task::Enter(room.index, context.event)))?;
        }
        Op::Lua { call, .. } => {
            lua::start_lua(exec, &call.callee, eval.values(&call.args)?, context)?
        }
        Op::Return(result) => {
            let result = eval.value(result)?;
            exec.act_as_host();
            exec.leave(result);
        }
        Op::Interrupt { then, args } => {
            let args = eval.values(args)?;
            control::end_running(exec)?;
            exec.interrupt(
                then.map(|routine| Task::Run(routine, args, exec.reader().player_context())),
            );
        }
        Op::End(ending) => exec.end(*ending),
        _ => exec.frame()?.progress = Progress::Inside,
    }
    Ok(())
}

/// The frames that a block started have returned, or its wait is to be worked out.
#[inline(never)]
fn resume_block(exec: &mut Executor, op: &Op) -> RunResult<Then> {
    match op {
        Op::Wait(wait) => return waits::offer(exec, wait).map(|()| Then::Elsewhere),
        Op::Ink(op) => ink::resume(exec, op)?,
        Op::Prompt(prompt) => return prompts::ask(exec, prompt).map(|()| Then::Elsewhere),
        Op::Call { into: Some(target), .. } | Op::Lua { into: Some(target), .. } => {
            let result = std::mem::take(&mut exec.state.returned);
            assign::assign(exec, target, result)?;
        }
        Op::Lua { .. } => {
            if let Value::Str(text) = std::mem::take(&mut exec.state.returned) {
                exec.say(
                    exec.world.translation.show(&text),
                    None,
                    exec.reader().eval().context.event,
                )?;
            }
        }
        _ => {}
    }
    Ok(Then::Next)
}

fn speak(exec: &mut Executor, speech: &Speech) -> RunResult<Arc<str>> {
    let (counter, texts) = match speech {
        Speech::One(text) => return exec.reader().eval().text(text),
        Speech::Cycle(counter, texts) | Speech::Shuffle(counter, texts) => (*counter, texts),
    };
    let said = exec.count(Key::Said(counter))?;
    let length = texts.len().max(1);
    let index = match speech {
        Speech::Shuffle(..) => shuffled(exec.env.settings.seed, &counter, said, length),
        _ => (said % length as u64) as usize,
    };
    exec.reader().eval().text(texts.get(index).unwrap_or(&Expr::NIL))
}

fn roll_block(exec: &mut Executor, roll: &Roll) -> RunResult<()> {
    let bound = |expr| match exec.reader().eval().value(expr)? {
        Value::Int(number) => Ok(number),
        other => raise(format!("a roll's bounds must be integers, but one is {}", other.literal())),
    };
    let dice = Dice::Between(bound(&roll.low)?, bound(&roll.high)?);
    let value = chance::roll(exec, roll.stream, dice)?;
    assign::assign(exec, &roll.into, value)
}

fn next_pass(exec: &mut Executor, head: &ForLoop) -> RunResult<Then> {
    if exec.frame()?.locals[head.held.index()] == Value::Nil {
        let items = exec.reader().eval().list(&head.list)?;
        let locals = &mut exec.frame()?.locals;
        locals[head.held.index()] = items;
        locals[head.position.index()] = Value::Int(0);
    }
    let locals = &mut exec.frame()?.locals;
    let position = locals[head.position.index()].as_int().unwrap_or(0);
    let item = locals[head.held.index()].as_list().and_then(|items| items.get(position as usize));
    let Some(item) = item.cloned() else {
        locals[head.held.index()] = Value::Nil;
        locals[head.position.index()] = Value::Nil;
        return Ok(Then::Jump(head.exit));
    };
    locals[head.item.index()] = item;
    locals[head.position.index()] = Value::Int(position + 1);
    Ok(Then::Next)
}
