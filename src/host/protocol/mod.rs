//! The JSON protocol around a session: a player's requests, and the debugger's as well.

mod reply;

use serde_json::Value as Json;

pub use self::reply::{Cause, DebugReply};
use super::{Workspace, playthroughs};
use crate::debug::{Answer, Command, Entry, Moment, Route, Session, Verb};
use crate::engine::{Output, Refusal, Save, to_json};
use crate::player::{self, Envelope, Reply, Request, Turn, WaitLog};

/// One game's side of the exchange, apart from how its lines travel.
#[derive(Default)]
pub struct Protocol {
    waits: WaitLog,
}

/// A request that has been carried out or refused.
pub struct Served {
    id: Option<Json>,
    pub answer: Result<Answer, Refusal>,
    value: Option<Json>,
    /// The game, and not its player, moved the story.
    is_background: bool,
}

impl Served {
    pub fn without_effect(id: Option<Json>) -> Self {
        Self { id, answer: Ok(Answer::default()), value: None, is_background: false }
    }
}

impl Protocol {
    /// The reply that comes before any request.
    pub fn greeting(&mut self, session: &Session, output: Vec<Output>) -> DebugReply {
        let mut reply = self.reply(Served::without_effect(None), session, output);
        reply.common.greet(session.machine());
        reply
    }

    /// A reply to no request.
    pub fn push(&mut self, session: &Session, output: Vec<Output>, cause: Cause) -> DebugReply {
        let served =
            Served { is_background: cause == Cause::Event, ..Served::without_effect(None) };
        self.reply(served, session, output).pushed(cause)
    }

    pub fn serve(&self, workspace: &mut Workspace, Envelope { id, request }: Envelope) -> Served {
        let is_background = request.as_ref().is_ok_and(player::is_background);
        let mut value = None;
        let answer = request.and_then(|request| self.carry_out(workspace, request, &mut value));
        Served { id, answer, value, is_background }
    }

    pub fn reply(
        &mut self,
        served: Served,
        session: &Session,
        mut output: Vec<Output>,
    ) -> DebugReply {
        let mut frames = None;
        let detail = served.answer.as_ref().err().and_then(|refusal| refusal.detail.clone());
        let outcome = served.answer.map(|answer| {
            output.extend(answer.lines.into_iter().map(|line| Output::Note(line.text.into())));
            frames = answer.frames;
            served.value.or(answer.value.as_ref().map(to_json))
        });
        let (machine, wait) = (session.machine(), session.wait_serial());
        let options = self.waits.record(wait, machine, served.is_background);
        let mut reply = Reply::new(machine, wait, options, &output, outcome);
        reply.id = served.id;
        let mut reply = DebugReply::new(reply, session, frames);
        reply.detail = detail;
        reply
    }

    fn carry_out(
        &self,
        workspace: &mut Workspace,
        request: Request,
        value: &mut Option<Json>,
    ) -> Result<Answer, Refusal> {
        match request {
            Request::Debug(command) => return workspace.command(command.parse()?),
            Request::Locale(name) => {
                return workspace.set_locale(name.as_deref()).map(|_| Answer::default());
            }
            _ => {}
        }
        workspace.with_session(|session| {
            match request {
                Request::Play { input, set, wait } => {
                    session.play(&self.waits.resolve(input, wait, session.wait_serial())?, set)?;
                }
                Request::Load(save) => session.load(Save::from_json(&save)?, "load"),
                Request::Undo => undo(session)?,
                Request::Restart { seed } => {
                    seed.map(|seed| session.follow(&Route { seed, ..Route::default() }))
                        .transpose()?;
                    session.command(Command { verb: Verb::Restart, argument: String::new() })?;
                }
                Request::Get(expression) => *value = Some(to_json(&session.get(&expression)?)),
                Request::Save { .. } => *value = Some(session.machine().save().to_json()),
                Request::Transcript => *value = Some(player::transcript_json(&turns(session))),
                Request::Playthrough => *value = Some(playthroughs::text_of(session)?.into()),
                Request::Debug(_) | Request::Locale(_) => {}
            }
            Ok(())
        })
    }
}

/// The debugger's command that a request stands for, if it is one.
pub fn verb(envelope: &Envelope) -> Option<Verb> {
    match envelope.request.as_ref().ok()? {
        Request::Debug(text) => text.parse().ok().map(|command: Command| command.verb),
        Request::Restart { .. } => Some(Verb::Restart),
        _ => None,
    }
}

/// Goes back to before the last input that the player, and not the game, made.
fn undo(session: &mut Session) -> Result<(), Refusal> {
    let mut lines =
        (0..session.transcript().len()).rev().filter_map(|at| session.transcript().get(at));
    let last = lines.find(|line| matches!(line.entry, Entry::Player(_)));
    let input = last.ok_or_else(player::nothing_to_undo)?.input.saturating_sub(1);
    session.jump(None, Moment { input, step: None })?;
    session.take_output();
    Ok(())
}

fn turns(session: &Session) -> Vec<Turn> {
    let mut turns = vec![Turn::default()];
    for line in session.transcript().iter() {
        match (&line.entry, turns.last_mut()) {
            (Entry::Output(output), Some(turn)) => turn.output.push(output.clone()),
            (Entry::Player(text), _) => {
                turns.push(Turn { input: Some(text.to_string()), output: Vec::new() })
            }
            _ => turns.push(Turn::default()),
        }
    }
    turns.retain(|turn| *turn != Turn::default());
    turns
}
