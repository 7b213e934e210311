//! Lets a running game drive the story over a socket, while the author debugs it in the studio.

mod activity;
mod backlog;
mod client;
mod listener;
mod queue;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::activity::Activity;
use self::backlog::Backlog;
use self::client::Client;
pub use self::client::SocketEvent;
use self::listener::Listener;
use super::protocol::{Protocol, Served, verb};
use super::{GameView, Outcome, Workspace};
use crate::debug::{Answer, Session, Verb};
use crate::engine::{Output, Refusal, Status};
use crate::player::Envelope;

/// The session's side of the port.
///
/// At most one game is connected. Its requests queue on the socket's thread, and are served here
/// one at a time. Each output reaches a game once: in a reply, in a push, or from the backlog in
/// the greeting.
pub struct Game {
    listener: Listener,
    client: Option<Arc<Client>>,
    protocol: Protocol,
    is_greeted: bool,
    served: u64,
    /// The serial of the wait at which the story was last seen.
    wait: Option<u64>,
    backlog: Backlog,
    /// The latest thing that the author should know, and whether it has been said.
    notice: Outcome,
    is_notice_new: bool,
}

impl Game {
    /// Port 0 is any free one.
    pub fn listen(
        port: u16,
        notify: impl Fn(SocketEvent) + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            listener: Listener::open(port, listener::token()?, Box::new(notify))?,
            client: None,
            protocol: Protocol::default(),
            is_greeted: false,
            served: 0,
            wait: None,
            backlog: Backlog::default(),
            notice: Outcome::Quiet,
            is_notice_new: false,
        })
    }

    pub fn view(&self) -> GameView {
        GameView {
            port: self.listener.port(),
            token: self.listener.token().into(),
            is_connected: self.client.as_ref().is_some_and(|client| !client.has_left()),
            queued: self.client.as_ref().map_or(0, |client| client.queued()),
            served: self.served,
        }
    }

    pub fn take_notice(&mut self) -> Outcome {
        if std::mem::take(&mut self.is_notice_new) { self.notice.clone() } else { Outcome::Quiet }
    }

    fn note(&mut self, notice: Outcome) {
        (self.notice, self.is_notice_new) = (notice, true);
    }

    pub fn handle(&mut self, event: SocketEvent, workspace: &mut Workspace) {
        match event {
            SocketEvent::Progress => {}
            SocketEvent::Rejected(why) => {
                self.note(Outcome::Refused(format!("A game was turned away: {why}.")))
            }
            SocketEvent::Connected(client) => {
                if let Some(count @ 1..) = self.client.replace(client).map(|old| old.queued()) {
                    self.note(Outcome::Refused(format!(
                        "A game has connected, and the last one's queue of {count} is dropped."
                    )));
                }
                (self.is_greeted, workspace.is_game_attached) = (false, true);
                self.greet(workspace);
            }
        }
    }

    /// A game that comes while the world has never loaded is greeted once it has.
    fn greet(&mut self, workspace: &mut Workspace) {
        if let (Some(client), Ok(session)) = (&self.client, workspace.session())
            && !std::mem::replace(&mut self.is_greeted, true)
        {
            client.send(&self.protocol.greeting(session, self.backlog.take(session)));
        }
    }

    /// Takes the session's output, and sends a push if the author has moved the story.
    pub fn push(&mut self, activity: Activity, workspace: &mut Workspace) {
        let Ok(session) = workspace.session() else { return };
        let mut output = new_output(session);
        output.retain(|_| activity != Activity::Replay);
        if self.has_moved(session) {
            let client = self.client.as_ref().filter(|_| self.is_greeted);
            let cause = activity.cause(session.machine().status() == Status::Paused);
            client
                .inspect(|client| client.send(&self.protocol.push(session, output.clone(), cause)));
            if client.is_none_or(|client| client.has_left()) {
                self.backlog.keep(activity, output);
            }
        }
        self.greet(workspace);
    }

    /// The request that is to be served now, if any is. A game that has left is let go after its last.
    pub fn next_request(&mut self, workspace: &mut Workspace) -> Option<Envelope> {
        if self.client.as_ref().is_some_and(|client| client.has_left() && client.queued() == 0) {
            self.disconnect(workspace);
        }
        let is_held = workspace.session().ok()?.is_held();
        // Debugger commands are made for a paused story, and one of them may be what lets it go.
        self.client.as_ref()?.next_request(|next| !is_held || verb(next).is_some())
    }

    pub fn serve(&mut self, envelope: Envelope, workspace: &mut Workspace) {
        self.served += 1;
        let verb = verb(&envelope);
        let served = match verb {
            // The studio is the author's to close.
            Some(Verb::Quit) => Served::without_effect(envelope.id),
            _ => self.protocol.serve(workspace, envelope),
        };
        let Ok(session) = workspace.session() else { return };
        let output = match verb {
            // A game that asks to start again wants to handle the opening.
            Some(Verb::Restart) => session.take_output().map(|spoken| spoken.output).collect(),
            _ => new_output(session),
        };
        self.note_answer(&served.answer, session);
        if self.has_moved(session) {
            self.backlog.clear();
        }
        self.client
            .as_ref()
            .inspect(|client| client.send(&self.protocol.reply(served, session, output)));
        if verb == Some(Verb::Quit) {
            self.disconnect(workspace);
        }
    }

    /// The author is told why a request stopped the story, or why it left no trace there.
    fn note_answer(&mut self, answer: &Result<Answer, Refusal>, session: &Session) {
        match answer {
            Ok(Answer { lines, .. }) if session.is_held() && !lines.is_empty() => {
                self.note(Outcome::Answer(lines.clone()))
            }
            Ok(_) => {}
            Err(refusal) => {
                // A game may send the same unwanted event in every frame.
                let notice =
                    Outcome::Refused(format!("The game was refused: {}", refusal.reason()));
                if notice != self.notice {
                    self.note(notice);
                }
            }
        }
    }

    /// Since this was last asked.
    fn has_moved(&mut self, session: &Session) -> bool {
        self.wait.replace(session.wait_serial()) != Some(session.wait_serial())
    }

    fn disconnect(&mut self, workspace: &mut Workspace) {
        self.client.take().inspect(|client| client.close());
        workspace.is_game_attached = false;
    }
}

fn new_output(session: &mut Session) -> Vec<Output> {
    session.take_output().filter(|spoken| !spoken.is_repeat).map(|spoken| spoken.output).collect()
}
