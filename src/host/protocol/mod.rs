//! The JSON protocol, apart from how its lines travel.

mod reply;
mod request;

use serde_json::Value as Json;

pub use self::reply::Reply;
pub use self::request::{Envelope, Request};
use super::Workspace;
use crate::debug::{Answer, Session};
use crate::engine::{Refusal, RefusalCode, Save, to_json};

pub const VERSION: u32 = 1;

/// The reply that comes before any request.
pub fn greeting(session: &mut Session) -> Reply {
    let answer = session.take_answer();
    Reply { protocol: Some(VERSION), ..Reply::new(session, Ok(answer)) }
}

/// Carries out one request. It fails only if the world has never loaded.
pub fn respond(
    workspace: &mut Workspace,
    Envelope { id, request }: Envelope,
) -> Result<Reply, Refusal> {
    let mut saved = None;
    let answer = request.and_then(|request| carry_out(workspace, request, &mut saved));
    let reply = Reply::new(workspace.session()?, answer);
    Ok(Reply { id, value: saved.or(reply.value), ..reply })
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
