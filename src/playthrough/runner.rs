//! Gives a playthrough's input lines to a session, and writes down what follows each.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::debug::{Route, Session};
use crate::engine::{
    Assignments, Change, Input, Line, Recorded, Refusal, RefusalCode, Save, Settings, from_json,
};
use crate::player::check_line_size;
use crate::player::notation::{self, SET};
use crate::world::World;

pub struct Runner {
    pub session: Session,
    /// A game's values, for the next input.
    set: Assignments,
    /// The `^` line of the option that the last input took.
    option_line: Option<String>,
    /// The session's `wait_serial` when its lines were last taken.
    seen_wait: Option<u64>,
}

impl Runner {
    pub fn new(
        world: &Arc<World>,
        settings: Settings,
        start: Option<&Save>,
        cancel: Arc<AtomicBool>,
    ) -> Self {
        let mut session = Session::new(world.clone(), settings, cancel);
        if let Some(save) = start {
            session.take_output();
            session.load(save.clone(), "the playthrough's save");
        }
        Self { session, set: Vec::new(), option_line: None, seen_wait: None }
    }

    pub fn route(&self) -> Route {
        route_of(&self.session)
    }

    /// Carries out an input line. If the line no longer takes the option with `option_id`, that
    /// option is taken anyway, and the line that now takes it is returned.
    pub fn give(&mut self, line: &str, option_id: Option<&str>) -> Result<Option<String>, Refusal> {
        if let Some(values) = line.strip_prefix(SET) {
            self.set = assignments(values).map_err(|why| {
                RefusalCode::BadArgument.because(format!("It needs a JSON object: {why}."))
            })?;
            return Ok(None);
        }
        check_line_size(line)?;
        let input = match Line::parse(line)? {
            Line::Input(input) => input,
            Line::Debug(command) => return self.session.command(command.parse()?).map(|_| None),
        };
        let meant = self.session.interpret(&input, self.set.clone());
        let id_of = |it: &Recorded| self.chosen(it).and_then(|option| option.id);
        let has_moved = |id: &&str| meant.as_ref().ok().and_then(id_of).as_deref() != Some(id);
        let moved = option_id.filter(has_moved).and_then(|id| self.option_with_id(id));
        let reworded = moved.as_ref().map(ToString::to_string);
        let recorded = moved.map_or(meant, Ok)?;
        let option_line = self.chosen(&recorded).as_ref().and_then(notation::option_line);
        self.session.play_recorded(recorded)?;
        (self.option_line, self.set) = (option_line, Vec::new());
        Ok(reworded)
    }

    fn chosen(&self, recorded: &Recorded) -> Option<crate::engine::Listing> {
        notation::chosen(&recorded.change, || self.session.machine().options())
    }

    /// The options of one `for` share an id, so it cannot stand for any one of them.
    fn option_with_id(&mut self, id: &str) -> Option<Recorded> {
        let options = self.session.machine().options();
        let mut found = (0..options.len()).filter(|&at| options[at].id.as_deref() == Some(id));
        let position = found.next().filter(|_| found.next().is_none())?;
        let recorded = self.session.interpret(&Input::Choose(position), self.set.clone()).ok()?;
        matches!(&recorded.change, Change::Choice(it) if it.item.is_none()).then_some(recorded)
    }

    /// The lines that a recording writes after the last input.
    pub fn take_lines(&mut self) -> Vec<String> {
        let mut lines: Vec<_> = self.option_line.take().into_iter().collect();
        lines.extend(self.session.take_output().flat_map(|it| notation::output_lines(&it.output)));
        let wait = self.session.wait_serial();
        if self.seen_wait.replace(wait) != Some(wait) {
            lines.extend(notation::ending_line(self.session.machine().status()));
        }
        lines
    }

    /// Evaluates a `?` line. The error shows the values that made it false.
    pub fn check(&mut self, text: &str) -> Result<(), String> {
        let value = self.session.get(text).map_err(|why| format!("`{text}` fails: {why}"))?;
        if value.is_truthy() {
            return Ok(());
        }
        let readings = self.session.machine().readings(text);
        let values: Vec<_> =
            readings.iter().filter(|it| it.path != text).map(ToString::to_string).collect();
        let colon = if values.is_empty() { "" } else { ": " };
        Err(format!("`{text}` is {value}{colon}{}", values.join(", ")))
    }
}

/// The way to a session's present. If that starts at a save, its first change resumes the save.
pub fn route_of(session: &Session) -> Route {
    let (start, mut route) = session.route_from_root();
    let resume = start.map(|save| Change::Resume(save.to_json().to_string().into()).into());
    route.changes.splice(..0, resume);
    route
}

fn assignments(json: &str) -> Result<Assignments, String> {
    let values: serde_json::Map<_, _> = serde_json::from_str(json).map_err(|it| it.to_string())?;
    values.iter().map(|(name, value)| Ok((name.as_str().into(), from_json(value)?))).collect()
}
