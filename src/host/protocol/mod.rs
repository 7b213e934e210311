//! The JSON protocol, apart from how its lines travel.

mod reply;
mod request;

use serde_json::Value as Json;

pub use self::reply::{Cause, Reply};
pub use self::request::{Envelope, Request};
use super::Workspace;
use crate::debug::{Answer, Session};
use crate::engine::{Output, Refusal, RefusalCode, Save, to_json};

const VERSION: u32 = 1;

/// The reply that comes before any request.
pub fn greeting(session: &Session, output: &[Output]) -> Reply {
    Reply { protocol: Some(VERSION), ..Reply::new(session, output, Ok(Answer::default())) }
}

/// A request that has been carried out or refused.
pub struct Served {
    id: Option<Json>,
    pub answer: Result<Answer, Refusal>,
    value: Option<Json>,
}

impl Served {
    pub fn new(workspace: &mut Workspace, Envelope { id, request }: Envelope) -> Self {
        let mut value = None;
        let answer = request.and_then(|request| carry_out(workspace, request, &mut value));
        Self { id, answer, value }
    }

    pub fn without_effect(Envelope { id, .. }: Envelope) -> Self {
        Self { id, answer: Ok(Answer::default()), value: None }
    }

    pub fn reply(self, session: &Session, output: &[Output]) -> Reply {
        let reply = Reply::new(session, output, self.answer);
        Reply { id: self.id, value: self.value.or(reply.value), ..reply }
    }
}

fn carry_out(
    workspace: &mut Workspace,
    request: Request,
    value: &mut Option<Json>,
) -> Result<Answer, Refusal> {
    match request {
        Request::Debug(command) => workspace.command(command),
        Request::Play { input, set, wait } => {
            workspace.with_session(|session| match (wait, session.wait_serial()) {
                (Some(wait), now) if wait != now => RefusalCode::Stale
                    .refuse(format!("That was for wait {wait}, and the story is at wait {now}.")),
                _ => session.play(&input, set),
            })
        }
        Request::Get(expression) => workspace.with_session(|session| {
            *value = Some(to_json(&session.get(&expression)?));
            Ok(())
        }),
        Request::Save => workspace.with_session(|session| {
            *value = Some(session.machine().save().to_json());
            Ok(())
        }),
        Request::Load(save) => workspace.with_session(|session| {
            session.load(Save::from_json(&save)?, "load");
            Ok(())
        }),
    }
}
