//! What an author's request means to a game.

use crate::debug::{Command, Verb};
use crate::engine::{Input, Line};
use crate::host::Request;
use crate::host::protocol::Cause;
use crate::player::check_line_size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The game is sent the output that it has not had.
    Move(Cause),
    /// The story is played again from its start, so the game is sent none.
    Replay,
}

impl Activity {
    pub const RELOAD: Self = Self::Move(Cause::Reload);

    pub fn of(request: &Request) -> Self {
        match request {
            Request::Line(line) => Self::of_line(line),
            Request::Play(_) => Self::Replay,
            Request::FilesChanged => Self::RELOAD,
            _ => Self::Move(Cause::Travel),
        }
    }

    fn of_line(line: &str) -> Self {
        let verb = match check_line_size(line).and_then(|()| Line::parse(line)) {
            Ok(Line::Debug(text)) => text.parse().ok().map(|command: Command| command.verb),
            Ok(Line::Input(Input::Event { .. } | Input::Elapse(_))) => {
                return Self::Move(Cause::Event);
            }
            _ => return Self::Move(Cause::Input),
        };
        Self::Move(match verb {
            Some(Verb::Restart | Verb::Reach) => return Self::Replay,
            Some(Verb::Step | Verb::Next | Verb::Finish | Verb::Continue) => Cause::Continue,
            Some(Verb::Do | Verb::Roll) => Cause::Edit,
            Some(Verb::Reload | Verb::Locale) => Cause::Reload,
            Some(Verb::Elapse) => Cause::Event,
            Some(Verb::Load) => Cause::Load,
            _ => Cause::Travel,
        })
    }

    pub(super) fn cause(self, is_paused: bool) -> Cause {
        match self {
            Self::Move(Cause::Continue) if is_paused => Cause::Pause,
            Self::Move(cause) => cause,
            Self::Replay => Cause::Travel,
        }
    }
}
