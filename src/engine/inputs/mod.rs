//! Turns what was typed or sent into a change, and applies changes, new or recorded.

mod choices;

use std::sync::Arc;

use super::error::{Rejection, RunResult, quoted};
use super::state::{BlockFrame, Frame, Phase, Waiting};
use super::waits::is_listed;
use super::{
    Assignments, Change, Input, Key, Line, Machine, Observer, Recorded, Refusal, RefusalCode,
    Unobserved,
};
use crate::source::did_you_mean;
use crate::world::{Callee, Op, Value};

/// The longest command, answer or option that can be typed, in bytes.
const LONGEST_TEXT: usize = 64 << 10;

impl Machine {
    /// What an input means here. Whether the story takes it is for [`Self::apply`] to say.
    pub fn interpret(&mut self, input: &Input, set: Assignments) -> Result<Recorded, Refusal> {
        self.must_be_waiting()?;
        // A position refers to the options as the game saw them, before its values are set.
        let change = if set.is_empty() || matches!(input, Input::Choose(_)) {
            self.meaning(input)?
        } else {
            let before = self.state.clone();
            let change = self.share(&set, &mut Unobserved).and_then(|()| self.meaning(input));
            self.state = before;
            change?
        };
        Ok(Recorded { change, set, paused: None })
    }

    /// Makes a change, ready for [`Self::run`]. It returns the change as it now reads, if an
    /// edit has reworded its option. After a refusal nothing is different.
    pub fn apply(
        &mut self,
        recorded: &Recorded,
        observer: &mut dyn Observer,
    ) -> Result<Option<Change>, Refusal> {
        let before = (!recorded.set.is_empty()).then(|| self.state.clone());
        let fresh = self.spare_meter();
        let meter = std::mem::replace(&mut self.meter, fresh);
        let made = self.share(&recorded.set, observer).map_err(Rejection::Refused);
        let made = made.and_then(|()| self.make(&recorded.change, observer));
        if let Err(Rejection::Refused(refusal)) = made {
            self.meter = meter;
            if let Some(before) = before {
                self.state = before;
            }
            return Err(refusal);
        }
        if let Some(anchor) = &mut self.anchor {
            anchor.changes.push_back(recorded.clone());
            anchor.heard.clear();
        }
        self.state.step = 0;
        if !matches!(recorded.change, Change::Roll(_)) {
            self.state.phase = Phase::Running;
            self.state.fired.get_or_insert_default().clear();
        }
        Ok(made.unwrap_or_else(|rejection| {
            if let Rejection::Faulted(error) = rejection {
                self.fail(*error);
            }
            None
        }))
    }

    fn must_be_waiting(&self) -> Result<&Waiting, Refusal> {
        RefusalCode::NotWaiting.refuse(match &self.state.phase {
            Phase::Waiting(waiting) => return Ok(waiting),
            Phase::Running => "The story is paused. `continue` lets it run on.".into(),
            Phase::Fault(fault) => format!(
                "The story has stopped at a fault ({}: {}). Fix it and reload, or `undo`.",
                self.world.sources.locate(fault.span),
                fault.message
            ),
            Phase::Over(_) => "The story is over.".to_string(),
        })
    }

    fn meaning(&self, input: &Input) -> Result<Change, Refusal> {
        match input {
            Input::Text(text) => self.meaning_of_text(text),
            Input::Choose(position) => self.meaning_of_position(*position),
            Input::Event { name, args } => {
                Ok(Change::Event { name: name.trim().into(), args: args.clone() })
            }
        }
    }

    fn meaning_of_text(&self, text: &str) -> Result<Change, Refusal> {
        if text.len() > LONGEST_TEXT {
            return RefusalCode::TooLarge
                .refuse(format!("Text may be {LONGEST_TEXT} bytes long at most."));
        }
        // An answer must fit on a playthrough's line.
        let text = text.trim().replace(['\n', '\r'], " ");
        match self.must_be_waiting()? {
            Waiting::Prompt(_) => Ok(Change::Answer(text.into())),
            Waiting::Room if self.room().is_some() || !self.world.commands.is_empty() => {
                Ok(Change::Command(self.parse_command(&text)?.text.into()))
            }
            _ => self.choice_by_text(&text).map(Change::Choice),
        }
    }

    fn meaning_of_position(&self, position: usize) -> Result<Change, Refusal> {
        if let Some(choice) = self.choice_at(position) {
            return Ok(Change::Choice(choice));
        }
        let options = self.options();
        let Some(listing) = options.get(position) else {
            let count = options.len();
            return RefusalCode::NotOffered.refuse(format!(
                "There is no option {position}: there are {count}, counted from 0."
            ));
        };
        match Line::parse(&listing.line)? {
            Line::Input(input) if !listing.needs_more => self.meaning(&input),
            _ => RefusalCode::BadArgument.refuse(format!(
                "{} needs arguments, so it cannot be chosen by position.",
                quoted(&listing.signature())
            )),
        }
    }

    /// Sets a game's values, and works the wait out afresh with them.
    fn share(&mut self, set: &Assignments, observer: &mut dyn Observer) -> Result<(), Refusal> {
        let refuse = |message| RefusalCode::BadArgument.because(message);
        for (name, value) in set {
            let id = self.world.find_variable(name).ok_or_else(|| {
                refuse(format!(
                    "There is no variable {}{}",
                    quoted(name),
                    did_you_mean(name, self.world.variable_names())
                ))
            })?;
            self.write(Key::Var(id), value.rebound(&self.world), observer)
                .map_err(|error| refuse(error.message))?;
        }
        if set.is_empty() {
            return Ok(());
        }
        self.refresh_wait()
            .map_err(|error| refuse(format!("With these values, {}.", error.message)))
    }

    fn refresh_wait(&mut self) -> RunResult<()> {
        let meter = self.spare_meter();
        let waiting =
            match self.state.top_block().and_then(BlockFrame::instr).map(|instr| &instr.op) {
                Some(Op::Wait(wait)) => {
                    Waiting::Options(self.eval().with_meter(&meter).offers(wait, is_listed)?)
                }
                Some(Op::Prompt(prompt)) => Waiting::Prompt(self.question_of(prompt)?),
                _ => return Ok(()),
            };
        if self.waiting().is_some() {
            self.state.phase = Phase::Waiting(waiting);
        }
        Ok(())
    }

    fn make(
        &mut self,
        change: &Change,
        observer: &mut dyn Observer,
    ) -> Result<Option<Change>, Rejection> {
        if change.is_input() || self.fault().is_some() {
            self.must_be_waiting()?;
        }
        match change {
            Change::Choice(choice) => {
                return Ok(self.choose(choice, observer)?.map(Change::Choice));
            }
            Change::Command(text) => self.command(text, observer)?,
            Change::Answer(text) => self.answer(text, observer)?,
            Change::Event { name, args } => self.receive(name, args, observer)?,
            Change::Do { block, frame } => self.start_typed(block, *frame, observer)?,
            Change::Roll(value) => {
                self.state.forced_rolls.push_back(value.clone());
                self.unannounce();
            }
        }
        Ok(None)
    }

    /// Starts a block that was typed into the debugger, with the locals of the selected frame.
    fn start_typed(
        &mut self,
        block: &str,
        selected: usize,
        observer: &mut dyn Observer,
    ) -> Result<(), Rejection> {
        let scope = self.scope(selected)?;
        let routine = crate::load::block(&self.world, &scope.names, block)
            .map_err(|why| RefusalCode::BadCode.because(why))?;
        if let (Some(Op::Lua { call, .. }), Some(lua_frame)) =
            (routine.code.first().map(|instr| &instr.op), scope.lua)
            && let Callee::Snippet(code) = &call.callee
        {
            self.change_lua_frame(lua_frame, code, observer)?;
            self.unannounce();
            return Ok(());
        }
        self.unannounce();
        let locals: Vec<Value> = scope.locals;
        let frame = BlockFrame {
            host: scope.block,
            ..BlockFrame::new(Arc::new(routine), locals, scope.context)
        };
        Ok(self.push(Frame::Block(frame))?)
    }
}
