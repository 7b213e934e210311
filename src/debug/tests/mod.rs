//! The debugger, driven through the input line.

mod editing;
mod explaining;
mod properties;
mod reloading;
mod state;
mod stepping;
mod travelling;

use std::sync::Arc;

use super::{Session, StoredSession};
use crate::engine::testing::world;
use crate::engine::{Line, Refusal, Settings};

/// Blocks that call each other and Lua, with a choice in the middle.
const STORY: &str = r#"{"player": {"start_room": "a"}, "variables": {"hp": 10, "gold": 0},
 "rooms": [{"id": "a"}], "events": [{"id": "knock"}], "global_events": [{"id": "knock", "sequence": ["say 'Who?'"]}],
 "actions": [
  {"action": "fight", "sequence": [
    "set hp hp - 1",
    "call cry 2",
    "lua 'a.lua' 'bite' 3",
    "say 'hp {hp}'"]},
  {"id": "cry <times>", "sequence": [
    "for i in [1, 2]",
    "say 'Ow {i} of {times}'",
    "endfor"]},
  {"action": "shop", "sequence": [
    {"block": "player_choice", "options": [
      {"option": "Work", "sequence": [
        "set gold gold + 1"]},
      {"option": "Buy", "if": "hp > 0 and gold >= 50", "sequence": ["wingame"]}]}]}]}
--- a.lua
local LIMIT = 99
local function half(n)
  return n // 2
end
function bite(damage)
  local marks = {half(damage)}
  story.vars.hp = story.vars.hp - damage
  return nil
end"#;

struct Author {
    session: Session,
    fixture: String,
}

impl Author {
    fn new(fixture: &str) -> Self {
        let mut session = Session::new(world(fixture), Settings::default(), Arc::default());
        session.take_output();
        Self { session, fixture: fixture.into() }
    }

    /// Gives what the story said, then what the debugger did.
    #[track_caller]
    fn type_in(&mut self, lines: &str) -> String {
        lines.split("; ").map(|line| type_in(&mut self.session, line).unwrap()).last().unwrap()
    }

    #[track_caller]
    fn refusal(&mut self, line: &str) -> String {
        type_in(&mut self.session, line).unwrap_err().message
    }

    #[track_caller]
    fn get(&mut self, expression: &str) -> String {
        self.session.get(expression).unwrap().literal().to_string()
    }

    /// The code that is next to run, or else the status.
    fn at(&self) -> String {
        let machine = self.session.machine();
        match (self.session.moment().step, machine.at()) {
            (Some(_), Some(span)) => {
                machine.world().sources.text(span).lines().next().unwrap().trim_matches('"').into()
            }
            _ => machine.status().name().into(),
        }
    }

    /// Where each of a series of commands leads.
    #[track_caller]
    fn stops(&mut self, command: &str, times: usize) -> Vec<String> {
        let mut stop = || {
            self.type_in(command);
            self.at()
        };
        (0..times).map(|_| stop()).collect()
    }

    #[track_caller]
    fn edit(&mut self, old: &str, new: &str) -> &mut Self {
        assert!(self.fixture.contains(old), "`{old}` is not in the story");
        self.fixture = self.fixture.replace(old, new);
        self
    }

    #[track_caller]
    fn reload(&mut self) -> String {
        self.session.reload(world(&self.fixture));
        self.session.take_answer().lines.into_iter().map(|line| line.text).collect()
    }

    /// Closes the world and opens it again.
    fn reopen(&mut self) {
        let memory =
            StoredSession::parse(&serde_json::to_string(&self.session.memory()).unwrap()).unwrap();
        self.session =
            Session::remembering(memory, world(&self.fixture), Settings::default(), Arc::default());
    }
}

fn type_in(session: &mut Session, line: &str) -> Result<String, Refusal> {
    let answer = match Line::parse(line)? {
        Line::Input(input) => session.play(&input, Vec::new()).map(|()| session.take_answer())?,
        Line::Debug(command) => session.command(command.parse()?)?,
    };
    let said = session.take_output().map(|spoken| spoken.output.to_string());
    Ok(said.chain(answer.lines.into_iter().map(|line| line.text)).collect::<Vec<_>>().join("\n"))
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in:\n{text}");
}
