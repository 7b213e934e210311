//! Carries out the debugger commands that need nothing outside the session.

use super::stepping::Pace;
use super::{Answer, AnswerLine, COMMANDS, Command, FrameContents, FrameView, Session, Verb};
use crate::engine::{Change, Look, Refusal, RefusalCode};
use crate::script::BindingKind;
use crate::world::Value;

impl Session {
    pub fn command(&mut self, command: Command) -> Result<Answer, Refusal> {
        self.carry_out(&command).inspect_err(|_| self.remarks.clear())
    }

    fn carry_out(&mut self, command: &Command) -> Result<Answer, Refusal> {
        let text = command.argument.as_str();
        match command.verb {
            Verb::Step => self.advance(Pace::Into)?,
            Verb::Continue => self.advance(Pace::Run)?,
            Verb::Next | Verb::Finish => {
                let depth = self.machine.depth();
                self.advance(if command.verb == Verb::Next {
                    Pace::Over(depth)
                } else {
                    Pace::Out(depth)
                })?;
            }
            Verb::Back => self.back()?,
            Verb::Rewind => self.rewind()?,
            Verb::Undo => self.undo()?,
            Verb::Redo => self.redo()?,
            Verb::Restart => self.restart(),
            Verb::Break => self.set_breakpoint(text)?,
            Verb::Delete => self.delete(text)?,
            Verb::Watch => self.watch(text)?,
            Verb::Display => self.display(text)?,
            Verb::Print => {
                return self.show(|session| session.look_in_either_language(text, session.frame));
            }
            Verb::Lua => {
                return self.show(|session| session.machine.evaluate_lua(text, session.frame));
            }
            Verb::Stack => return Ok(self.list_stack()),
            Verb::Frame => self.select_frame(text)?,
            Verb::Do => self.intervene(Change::Do { block: text.into(), frame: self.frame })?,
            Verb::Roll => self.force_roll(text)?,
            Verb::Why => self.why(text)?,
            Verb::Who => self.who(text)?,
            Verb::Help => self.help(),
            Verb::Reach | Verb::Reload | Verb::Save | Verb::Load | Verb::Record | Verb::Quit => {
                return RefusalCode::BadCommand
                    .refuse(format!("`{}` cannot be used here.", command.verb.info().name));
            }
        }
        Ok(self.take_answer())
    }

    /// The value of an expression in the innermost frame.
    pub fn get(&mut self, text: &str) -> Result<Value, Refusal> {
        self.machine.evaluate(text, 0).map(|look| look.value)
    }

    /// In a Lua frame, what is no expression of the world's language may be one of Lua's.
    pub(super) fn look_in_either_language(
        &mut self,
        text: &str,
        frame: usize,
    ) -> Result<Look, Refusal> {
        match self.machine.evaluate(text, frame) {
            Err(_) if self.machine.is_lua_frame(frame) => {
                self.machine.evaluate_lua(&format!("return ({text})"), frame)
            }
            look => look,
        }
    }

    fn show(
        &mut self,
        look: impl FnOnce(&mut Self) -> Result<Look, Refusal>,
    ) -> Result<Answer, Refusal> {
        let look = look(self);
        if self.machine.is_lua_frame(self.frame) {
            // Lua may have changed its own tables and locals, so the call is made again.
            self.rerun(self.moment().step, &mut crate::engine::Unobserved);
        }
        let Look { value, printed } = look?;
        printed.iter().for_each(|line| self.remark(&**line));
        self.remark(value.literal().to_string());
        Ok(Answer { value: Some(value), ..self.take_answer() })
    }

    fn list_stack(&mut self) -> Answer {
        let frames = self.machine.stack();
        let lines: Vec<_> = frames
            .iter()
            .enumerate()
            .map(|(number, frame)| self.frame_line(number, frame))
            .collect();
        let none = || Answer::text("No action is running.").lines;
        Answer {
            lines: if lines.is_empty() { none() } else { lines },
            value: None,
            frames: Some(frames),
        }
    }

    fn frame_line(&self, number: usize, frame: &FrameView) -> AnswerLine {
        let location = self.machine.world().sources.locate(frame.span);
        let locals: Vec<_> = match &frame.contents {
            FrameContents::Block(locals) => {
                locals.iter().map(|(name, value)| format!("{name} = {}", value.brief())).collect()
            }
            FrameContents::Lua(stack, at) => {
                let bindings = stack.frames[*at].bindings.iter().filter(|binding| {
                    matches!(binding.kind, BindingKind::Argument | BindingKind::Local)
                });
                bindings
                    .map(|binding| format!("{} = {}", binding.name, binding.value.text))
                    .collect()
            }
        };
        let text = format!("#{number} {} at {location}  {}", frame.name, locals.join(", "));
        AnswerLine { text: text.trim_end().into(), location: Some(location), moment: None }
    }

    fn select_frame(&mut self, text: &str) -> Result<(), Refusal> {
        let frames = self.machine.stack();
        let Some((number, frame)) =
            text.parse().ok().and_then(|number: usize| Some((number, frames.get(number)?)))
        else {
            return RefusalCode::BadCommand
                .refuse(format!("There is no frame {text}. `stack` lists the frames."));
        };
        self.frame = number;
        self.remarks.push(self.frame_line(number, frame));
        Ok(())
    }

    fn force_roll(&mut self, text: &str) -> Result<(), Refusal> {
        let fraction =
            || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
        let Some(value) = text.parse().map(Value::Int).ok().or_else(fraction) else {
            return RefusalCode::BadCommand.refuse(format!("`roll` needs a number, not `{text}`."));
        };
        self.intervene(Change::Roll(value))
    }

    fn help(&mut self) {
        self.remark("Type a command, an option's number or label, or an answer. `!name args` sends an event.");
        for info in COMMANDS {
            self.remark(format!(
                "{:<24} {}",
                format!(":{} {}", info.name, info.usage),
                info.summary
            ));
        }
    }
}
