//! Lua calls as frames of the machine.

mod bridge;

use std::sync::Arc;

use super::error::{Rejection, RunError, RunResult, quoted, raise, runaway};
use super::eval::Eval;
use super::state::{Context, Frame, Phase, Task, Waiting};
use super::{Machine, Observer, Place, RefusalCode};
use crate::script::{self, Call, Entry, Failure, Flow, Request, Stopped};
use crate::source::{Span, did_you_mean};
use crate::world::{Callee, Ending, EntityKind, Value};
pub(super) use bridge::Bridge;

/// Each live call holds a Lua state and a native stack.
const MOST_LIVE_CALLS: usize = 50;

pub(super) struct LiveCall {
    pub call: Call,
    pub context: Context,
    /// The line that it is stopped at.
    pub line: Option<script::Line>,
    next: Next,
    /// All but the result.
    report: FinishedCall,
}

enum Next {
    Resume(Vec<Value>),
    /// Tell the observer of the line, then resume.
    Announce,
    /// Paused before a line that the observer knows of.
    Announced,
    /// Resume with the result of the action that it called.
    Collect,
    /// Resume once the frames above have returned.
    Continue,
    Wait(Waiting),
}

/// A Lua call that ran to its end.
#[derive(Clone, Debug)]
pub struct FinishedCall {
    pub callee: Arc<Callee>,
    /// The block that made the call.
    pub span: Span,
    pub args: Vec<Value>,
    pub result: Value,
}

/// A Lua frame: which live call it is in, and how far from that call's innermost frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct LuaFrame {
    pub call: usize,
    pub level: usize,
}

impl LiveCall {
    pub fn unannounce(&mut self) {
        if matches!(self.next, Next::Announced) {
            self.next = Next::Announce;
        }
    }
}

fn entry(callee: &Callee) -> Entry<'_> {
    match callee {
        Callee::File(file) => Entry::File(*file),
        Callee::Function(file, name) => Entry::Function(*file, name),
        Callee::Snippet(code) => Entry::Snippet(code),
    }
}

impl Machine {
    pub(super) fn start_lua(
        &mut self,
        callee: &Callee,
        args: Vec<Value>,
        context: Context,
    ) -> RunResult<()> {
        if self.calls.len() >= MOST_LIVE_CALLS {
            return runaway(format!(
                "runaway: Lua calls may be nested {MOST_LIVE_CALLS} deep at most"
            ));
        }
        // Starting a call takes as long as this many blocks.
        self.meter.spend(30)?;
        self.drop_anchor();
        self.descend(Frame::Lua)?;
        let span = self.here.span(&self.world.sources);
        let report = FinishedCall {
            callee: Arc::new(callee.clone()),
            span,
            args: args.clone(),
            result: Value::Nil,
        };
        let call = self.lua.start(entry(callee), args);
        self.calls.push(LiveCall {
            call,
            context,
            line: None,
            next: Next::Resume(Vec::new()),
            report,
        });
        Ok(())
    }

    pub(super) fn answer_lua(&mut self, reply: Vec<Value>) {
        if let Some(live) = self.calls.last_mut() {
            live.next = Next::Resume(reply);
        }
    }

    /// The innermost frame is a Lua call.
    pub(super) fn run_lua(&mut self, observer: &mut dyn Observer) -> RunResult<Flow> {
        let Some(live) = self.calls.last_mut() else { return Self::no_frame() };
        self.here = live.line.map_or(self.here, Place::Line);
        let reply = match &mut live.next {
            Next::Resume(reply) => std::mem::take(reply),
            Next::Announced | Next::Continue => Vec::new(),
            Next::Collect => vec![std::mem::take(&mut self.returned)],
            Next::Announce => {
                live.next = Next::Announced;
                return Ok(self.announce(self.here, observer));
            }
            Next::Wait(waiting) => {
                let waiting = waiting.clone();
                if !self.start_what_is_due(observer)? {
                    self.state.phase = Phase::Waiting(waiting);
                }
                return Ok(Flow::Run);
            }
        };
        self.resume_lua(reply, observer)
    }

    fn resume_lua(&mut self, reply: Vec<Value>, observer: &mut dyn Observer) -> RunResult<Flow> {
        let Some(mut live) = self.calls.pop() else { return Self::no_frame() };
        let stopped = live.call.resume(&mut Bridge::acting(self, observer, live.context), reply);
        if let Stopped::Returned(result) = stopped {
            self.unwind_to(self.state.frames.len() - 1);
            self.last_call = Some(FinishedCall { result: result.clone(), ..live.report });
            self.returned = result;
            return Ok(Flow::Run);
        }
        live.line = match (&stopped, self.here) {
            (Stopped::Asked(_, line), _) => Some(*line),
            (Stopped::Failed(failure), _) => failure.at,
            (_, Place::Line(line)) => Some(line),
            _ => None,
        };
        live.next = Next::Announced;
        let (context, line) = (live.context, live.line);
        self.here = line.map_or(Place::Block(live.report.span), Place::Line);
        self.calls.push(live);
        match stopped {
            Stopped::Asked(request, _) => self.serve(request, context).map(|()| Flow::Run),
            Stopped::Failed(failure) => Err(self.lua_error(failure)),
            Stopped::Paused | Stopped::Returned(_) => Ok(Flow::Pause),
        }
    }

    fn serve(&mut self, request: Request, context: Context) -> RunResult<()> {
        let next = match request {
            Request::Call { action, args } => {
                self.call_by_name(&action, args, context)?;
                Next::Collect
            }
            Request::Teleport(room) => {
                let room = self.as_entity(&room, &[EntityKind::Room])?;
                self.push(Frame::Task(Task::Enter(room.index, context.event)))?;
                Next::Continue
            }
            Request::Choose(labels) if !labels.is_empty() => Next::Wait(Waiting::LuaChoice(labels)),
            Request::Wait(names) if !names.is_empty() => Next::Wait(Waiting::LuaEvents(names)),
            Request::Choose(_) | Request::Wait(_) => {
                return raise("this wait has nothing to offer");
            }
            Request::Win | Request::Lose => {
                self.end(if request == Request::Win { Ending::Won } else { Ending::Lost });
                return Ok(());
            }
        };
        if let Some(live) = self.calls.last_mut() {
            live.next = next;
        }
        Ok(())
    }

    fn call_by_name(&mut self, name: &str, args: Vec<Value>, context: Context) -> RunResult<()> {
        let Some(id) = self.world.find_action(name) else {
            return raise(format!(
                "there is no action {}{}",
                quoted(name),
                did_you_mean(name, self.world.action_names())
            ));
        };
        let routine = self.world.routine(id);
        if !(routine.required..=routine.params).contains(&args.len()) {
            let params: String =
                routine.locals[..routine.params].iter().map(|name| format!(" <{name}>")).collect();
            return raise(format!(
                "the action is `{}{params}`, but it was given {} arguments",
                routine.name,
                args.len()
            ));
        }
        self.call(id, args, context)
    }

    fn lua_error(&self, failure: Failure) -> Box<RunError> {
        let span = failure.at.map(|line| Place::Line(line).span(&self.world.sources));
        Box::new(RunError { message: failure.message, span, is_runaway: false })
    }

    /// Runs code in a stopped frame, where it may change the story and the frame's locals.
    pub(super) fn change_lua_frame(
        &mut self,
        frame: LuaFrame,
        code: &str,
        observer: &mut dyn Observer,
    ) -> Result<(), Rejection> {
        let mut live = self.calls.remove(frame.call);
        let before = (self.state.clone(), self.here, self.output.len());
        let mut bridge = Bridge::acting(self, observer, live.context).without_stops();
        let result = live.call.evaluate(&mut bridge, frame.level, code);
        self.calls.insert(frame.call, live);
        self.here = before.1;
        result.map(drop).map_err(|why| {
            self.state = before.0;
            self.output.truncate(before.2);
            RefusalCode::BadCode.because(why).into()
        })
    }
}

impl Eval<'_> {
    /// Runs Lua that may only read the story.
    pub fn lua(&self, callee: &Callee, args: Vec<Value>) -> RunResult<Value> {
        self.meter.spend(30)?;
        let mut call = self.machine.lua.start(entry(callee), args);
        let failure = match call.resume(&mut Bridge::looking(*self), Vec::new()) {
            Stopped::Returned(value) => return Ok(value),
            Stopped::Failed(failure) => failure,
            Stopped::Asked(_, line) => {
                Failure { message: bridge::READ_ONLY.into(), at: Some(line) }
            }
            Stopped::Paused => Failure { message: bridge::READ_ONLY.into(), at: None },
        };
        Err(self.machine.lua_error(failure))
    }
}
