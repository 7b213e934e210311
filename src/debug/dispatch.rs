//! Carries out the debugger commands that need nothing outside the session.

use super::answer::{Answer, AnswerLine};
use super::commands::{COMMANDS, Command, Verb};
use super::runner::{Pace, Runner};
use super::session::Session;
use super::{inspect, who, why};
use crate::engine::{Change, Input, Look, Machine, Refusal, RefusalCode, Status};
use crate::world::{Ticks, Value};

impl Session {
    pub fn command(&mut self, command: Command) -> Result<Answer, Refusal> {
        let answer = self.carry_out(command.verb, &command.argument);
        let mut lines = self.take_answer().lines;
        answer.map(|answer| {
            lines.extend(answer.lines);
            Answer { lines, ..answer }
        })
    }

    fn carry_out(&mut self, verb: Verb, text: &str) -> Result<Answer, Refusal> {
        let (frame, Runner { playback, points, interrupt, .. }) = (self.frame, &mut self.runner);
        let machine = &mut playback.machine;
        let moved = match verb {
            Verb::Step => self.advance(Pace::Into),
            Verb::Continue => self.advance(Pace::Run),
            Verb::Next | Verb::Finish => {
                let pace = if verb == Verb::Next { Pace::Over } else { Pace::Out }(machine.depth());
                self.advance(pace)
            }
            Verb::Back => self.go(Runner::back),
            Verb::Rewind => self.go(Runner::rewind),
            Verb::Undo => self.go(Runner::undo),
            Verb::Redo => self.go(Runner::redo),
            Verb::Restart => self.restart(),
            Verb::Do => self.intervene(Change::Do { block: text.into(), frame }),
            Verb::Roll => self.intervene(Change::Roll(number("roll", text)?)),
            Verb::Elapse => {
                let time = Ticks::from_value(&number("elapse", text)?);
                self.play(
                    &Input::Elapse(time.map_err(|why| RefusalCode::BadArgument.because(why))?),
                    Vec::new(),
                )
            }
            Verb::Break if text.is_empty() => return Ok(points.list(machine, frame).into()),
            Verb::Break => return points.add_breakpoint(text, machine.world()).map(Answer::text),
            Verb::Delete => return points.delete(text).map(Answer::text),
            Verb::Watch => return points.watch(text, machine, frame).map(Answer::text),
            Verb::Display => return points.display(text, machine, frame).map(Answer::text),
            Verb::Print => return self.show(|machine| inspect::evaluate(machine, text, frame)),
            Verb::Lua => return self.show(|machine| machine.evaluate_lua(text, frame)),
            Verb::Stack => return Ok(inspect::list_stack(machine)),
            Verb::Frame => {
                let (number, line) = inspect::find_frame(machine, text)?;
                self.frame = number;
                return Ok(vec![line].into());
            }
            Verb::Why => return why::why(playback, text, interrupt).map(Answer::from),
            Verb::Who => {
                return who::who(playback, text, frame, interrupt.clone()).map(Answer::from);
            }
            Verb::Help => return Ok(help()),
            Verb::Reach
            | Verb::Reload
            | Verb::Save
            | Verb::Load
            | Verb::Record
            | Verb::Locale
            | Verb::Quit => RefusalCode::BadCommand
                .refuse(format!("`{}` cannot be used here.", verb.info().name)),
        };
        moved.map(|()| Answer::default())
    }

    /// `step`, `next`, `finish` and `continue`.
    fn advance(&mut self, pace: Pace) -> Result<(), Refusal> {
        let status = self.machine().status();
        if status == Status::Paused || self.runner.stepped_back_over().is_some() {
            let is_new_input = status != Status::Paused && pace != Pace::Run;
            return self.go(|runner| {
                runner.redo_if_due();
                runner.run(if is_new_input { Pace::Into } else { pace });
                Ok(())
            });
        }
        match (status, pace) {
            (Status::Waiting, Pace::Run | Pace::Out(_)) => self.is_armed = false,
            (Status::Waiting, _) => {
                self.is_armed = true;
                self.runner.remark("The next input will stop at its first block.");
            }
            (Status::Fault, _) => {
                return RefusalCode::BadCommand
                    .refuse("The story cannot run past a fault. Fix it and reload, or go `back`.");
            }
            _ => {
                return RefusalCode::BadCommand
                    .refuse("The story is over. `back`, `undo` and `restart` go back into it.");
            }
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Refusal> {
        let pace = if std::mem::take(&mut self.is_armed) { Pace::Into } else { Pace::Run };
        self.go(|runner| {
            runner.restart(pace);
            Ok(())
        })
    }

    fn intervene(&mut self, change: Change) -> Result<(), Refusal> {
        let (at, frame, remarks) = (self.machine().place(), self.frame, self.runner.remarks.len());
        self.go(|runner| runner.intervene(change))?;
        if self.machine().place() == at {
            // The breakpoint that the story was already at is no news.
            self.runner.remarks.truncate(remarks);
            self.select(frame);
        }
        Ok(())
    }

    fn show(
        &mut self,
        look: impl FnOnce(&mut Machine) -> Result<Look, Refusal>,
    ) -> Result<Answer, Refusal> {
        let Runner { playback, interrupt, .. } = &mut self.runner;
        playback.machine.interrupt_typed_lua_on(Some(interrupt.0.clone()));
        let look = look(&mut playback.machine);
        playback.machine.interrupt_typed_lua_on(None);
        if playback.machine.is_lua_frame(self.frame) {
            // Lua may have changed its own tables and locals, so the call is made again.
            playback.refresh();
        }
        look.map(Answer::from)
    }
}

fn number(verb: &str, text: &str) -> Result<Value, Refusal> {
    let fraction = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    let number = text.parse().map(Value::Int).ok().or_else(fraction);
    number.ok_or_else(|| {
        RefusalCode::BadCommand.because(format!("`{verb}` needs a number, not `{text}`."))
    })
}

fn help() -> Answer {
    let first =
        "Type a command, an option's number or label, or an answer. `!name args` sends an event.";
    let rows = COMMANDS
        .iter()
        .map(|it| format!("{:<24} {}", format!(":{} {}", it.name, it.usage), it.summary));
    [first.to_owned()].into_iter().chain(rows).map(AnswerLine::from).collect::<Vec<_>>().into()
}
