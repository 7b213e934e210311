//! What each block does.

use std::sync::Arc;

use super::chance::shuffled;
use super::error::{RunResult, raise};
use super::state::{BlockFrame, Frame, Progress, Task};
use super::{Key, Machine, Observer, Place};
use crate::script::{Dice, Flow};
use crate::world::{EntityKind, Expr, ForLoop, Op, Pc, Roll, Routine, Speech, Value};

/// Where to go after a block.
enum Then {
    Next,
    Jump(Pc),
    /// The frames or the phase have changed.
    Elsewhere,
}

impl Machine {
    /// Runs the innermost frame, which is one of `routine`, for as long as it stays innermost.
    pub(super) fn run_blocks(
        &mut self,
        routine: &Routine,
        observer: &mut dyn Observer,
    ) -> RunResult<Flow> {
        loop {
            let &mut BlockFrame { pc, progress, .. } = self.frame()?;
            let Some(instr) = routine.code.get(pc as usize) else {
                self.leave(Value::Nil);
                return Ok(Flow::Run);
            };
            self.here = Place::Block(instr.span);
            if progress == Progress::Before {
                if self.advance_quests()? {
                    return Ok(Flow::Run);
                }
                self.meter.spend(1)?;
                self.frame()?.progress = Progress::Announced;
                if instr.is_stop && self.announce(self.here, observer) == Flow::Pause {
                    return Ok(Flow::Pause);
                }
            }
            let then = match progress {
                Progress::Inside => self.resume_block(&instr.op, observer)?,
                _ => self.start_block(&instr.op, observer)?,
            };
            match then {
                Then::Next => self.frame()?.jump(pc + 1),
                Then::Jump(to) => self.frame()?.jump(to),
                Then::Elsewhere => return Ok(Flow::Run),
            }
        }
    }

    pub(super) fn frame(&mut self) -> RunResult<&mut BlockFrame> {
        self.state.top_block_mut().map_or_else(Self::no_frame, Ok)
    }

    fn start_block(&mut self, op: &Op, observer: &mut dyn Observer) -> RunResult<Then> {
        let eval = self.eval();
        let context = eval.context;
        match op {
            Op::Say(speech, voice) => {
                let text = self.speak(speech, observer)?;
                self.say(text, voice.clone(), context.event)?;
            }
            Op::Set { target, value } => self.assign(target, eval.value(value)?, observer)?,
            Op::Roll(roll) => self.roll_block(roll, observer)?,
            Op::Jump(to) => return Ok(Then::Jump(*to)),
            Op::JumpUnless(test, to) if !eval.value(test)?.is_truthy() => {
                return Ok(Then::Jump(*to));
            }
            Op::JumpUnless(..) => {}
            Op::For(head) => return self.next_pass(head),
            Op::Move { thing, place } => {
                let (thing, place) = (eval.value(thing)?, eval.value(place)?);
                self.put(&thing, &place, observer)?;
            }
            Op::Emit { name, args } => self.emit(name.clone(), eval.values(args)?)?,
            _ => return self.transfer(op).map(|()| Then::Elsewhere),
        }
        Ok(Then::Next)
    }

    /// The blocks that hand control to another frame, or to whoever plays.
    fn transfer(&mut self, op: &Op) -> RunResult<()> {
        let eval = self.eval();
        let context = eval.context;
        match op {
            Op::Call { routine, args, .. } => {
                let callee = self.frame_for(*routine, eval.values(args)?, context);
                self.descend(Frame::Block(callee))?;
            }
            Op::Teleport(room) => {
                let room = self.as_entity(&eval.value(room)?, &[EntityKind::Room])?;
                self.descend(Frame::Task(Task::Enter(room.index, context.event)))?;
            }
            Op::Lua { call, .. } => {
                self.start_lua(&call.callee, eval.values(&call.args)?, context)?
            }
            Op::Goto { routine, args } => {
                let callee = self.frame_for(*routine, eval.values(args)?, context);
                self.act_as_host();
                *self.frame()? = callee;
            }
            Op::Return(result) => {
                let result = eval.value(result)?;
                self.act_as_host();
                self.leave(result);
            }
            Op::Interrupt { then, args } => {
                let args = eval.values(args)?;
                self.interrupt(then.map(|routine| Task::Run(routine, args, self.player_context())));
            }
            Op::End(ending) => self.end(*ending),
            _ => self.frame()?.progress = Progress::Inside,
        }
        Ok(())
    }

    /// Pushes a frame that the running block has started.
    pub(super) fn descend(&mut self, frame: Frame) -> RunResult<()> {
        let caller = self.state.frames.len().saturating_sub(1);
        self.push(frame)?;
        if let Some(Frame::Block(caller)) = self.state.frames.get_mut(caller) {
            caller.progress = Progress::Inside;
        }
        Ok(())
    }

    /// `do goto` and `do return` leave the call that they were typed in.
    fn act_as_host(&mut self) {
        if let Some(host) = self.state.top_block().and_then(|frame| frame.host) {
            self.unwind_to(host + 1);
        }
    }

    /// The frames that a block started have returned, or its wait is to be worked out.
    fn resume_block(&mut self, op: &Op, observer: &mut dyn Observer) -> RunResult<Then> {
        match op {
            Op::Wait(wait) => return self.offer(wait, observer).map(|()| Then::Elsewhere),
            Op::Prompt(prompt) => return self.ask(prompt, observer).map(|()| Then::Elsewhere),
            Op::Call { into: Some(target), .. } | Op::Lua { into: Some(target), .. } => {
                let result = std::mem::take(&mut self.returned);
                self.assign(target, result, observer)?;
            }
            Op::Lua { .. } => {
                if let Value::Str(text) = std::mem::take(&mut self.returned) {
                    self.say(text, None, self.eval().context.event)?;
                }
            }
            _ => {}
        }
        Ok(Then::Next)
    }

    fn speak(&mut self, speech: &Speech, observer: &mut dyn Observer) -> RunResult<Arc<str>> {
        let (counter, texts) = match speech {
            Speech::One(text) => return self.eval().text(text),
            Speech::Cycle(counter, texts) | Speech::Shuffle(counter, texts) => (*counter, texts),
        };
        let said = self.count(Key::Said(counter), observer)?;
        let length = texts.len().max(1);
        let index = match speech {
            Speech::Shuffle(..) => shuffled(self.settings.seed, &counter, said, length),
            _ => (said % length as u64) as usize,
        };
        self.eval().text(texts.get(index).unwrap_or(&Expr::NIL))
    }

    fn roll_block(&mut self, roll: &Roll, observer: &mut dyn Observer) -> RunResult<()> {
        let bound = |expr| match self.eval().value(expr)? {
            Value::Int(number) => Ok(number),
            other => {
                raise(format!("a roll's bounds must be integers, but one is {}", other.literal()))
            }
        };
        let dice = Dice::Between(bound(&roll.low)?, bound(&roll.high)?);
        let value = self.roll(roll.stream, dice, observer)?;
        self.assign(&roll.into, value, observer)
    }

    fn next_pass(&mut self, head: &ForLoop) -> RunResult<Then> {
        if self.frame()?.locals[head.held.index()] == Value::Nil {
            let items = self.eval().list(&head.list)?;
            let locals = &mut self.frame()?.locals;
            locals[head.held.index()] = items;
            locals[head.position.index()] = Value::Int(0);
        }
        let locals = &mut self.frame()?.locals;
        let position = locals[head.position.index()].as_int().unwrap_or(0);
        let item =
            locals[head.held.index()].as_list().and_then(|items| items.get(position as usize));
        let Some(item) = item.cloned() else {
            locals[head.held.index()] = Value::Nil;
            locals[head.position.index()] = Value::Nil;
            return Ok(Then::Jump(head.exit));
        };
        locals[head.item.index()] = item;
        locals[head.position.index()] = Value::Int(position + 1);
        Ok(Then::Next)
    }
}
