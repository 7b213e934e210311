//! One playing of a story, with undo and saves.

use std::sync::Arc;

use serde_json::Value as Json;

use super::history::{self, History};
use super::locale::{find_locale, load_in, untranslated};
use super::reply::{Outcome, Reply, Turn, transcript_json};
use super::request::{Envelope, Request};
use super::waits::WaitLog;
use crate::engine::{
    Assignments, Input, Machine, Output, Refusal, RefusalCode, Save, Settings, to_json,
};
use crate::world::World;

/// The key under which a save holds the inputs that led to it.
const HISTORY: &str = "history";

/// A machine, and the history that leads to its state.
///
/// The machine is always at rest: waiting, at a fault or over. After a refusal nothing has changed.
pub struct Player {
    machine: Machine,
    history: History,
    /// The seed of a new game. A loaded save has its own.
    seed: u64,
    /// Changes whenever the story moves.
    wait: u64,
    waits: WaitLog,
}

impl Player {
    /// Starts the story, and runs it until it first waits.
    pub fn new(world: Arc<World>, settings: Settings) -> Self {
        let (machine, seed) = (Machine::new(world, settings), settings.seed);
        let (history, waits) = Default::default();
        let mut player = Self { machine, history, seed, wait: 0, waits };
        player.restart(None);
        player
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn wait(&self) -> u64 {
        self.wait
    }

    pub fn take_output(&mut self) -> Vec<Output> {
        self.machine.take_output().collect()
    }

    pub fn send(&mut self, input: &Input, set: Assignments) -> Result<(), Refusal> {
        let recorded = self.machine.interpret(input, set)?;
        history::play(&mut self.machine, &recorded)?;
        self.history.push(recorded, &self.machine);
        self.wait += 1;
        Ok(())
    }

    /// Takes back the player's last input, and whatever the game has sent since. It says nothing.
    pub fn undo(&mut self) -> Result<(), Refusal> {
        let count = self.history.undo_point().ok_or_else(nothing_to_undo)?;
        self.wait += 1;
        self.history.truncate(count, &mut self.machine)
    }

    pub fn restart(&mut self, seed: Option<u64>) {
        self.seed = seed.unwrap_or(self.seed);
        self.begin(None);
    }

    fn begin(&mut self, save: Option<Save>) {
        self.history = History::new(self.seed, save);
        self.history.begin(&mut self.machine);
        self.wait += 1;
    }

    /// A save that also holds the history, so that undo and the transcript survive loading it.
    pub fn save_with_history(&self) -> Json {
        let mut json = self.machine.save().to_json();
        if let Some(fields) = json.as_object_mut() {
            fields.insert(HISTORY.into(), self.history.store().into());
        }
        json
    }

    /// The save's state always wins. Its history is kept only if it still leads to that state.
    pub fn load(&mut self, json: &Json) -> Result<(), Refusal> {
        self.begin(Some(Save::from_json(json)?));
        let Some(stored) = json.get(HISTORY).and_then(Json::as_str) else { return Ok(()) };
        let mut spare = self.spare_machine();
        let replayed = History::parse(stored).and_then(|mut history| {
            history.replay(&mut spare).ok()?;
            Some(history).filter(|_| spare.save() == self.machine.save())
        });
        match replayed {
            Some(history) => (self.machine, self.history) = (spare, history),
            None => self.history.begin(&mut self.machine),
        }
        Ok(())
    }

    /// Goes on in another language, at the same place and with the same history. It says nothing.
    pub fn set_locale(&mut self, name: Option<&str>) -> Result<(), Refusal> {
        let sources = &self.machine.world().sources;
        let world = load_in(sources, find_locale(sources, name)?).world;
        let world =
            world.ok_or_else(|| RefusalCode::BadWorld.because("That translation has errors."))?;
        let mut machine = Machine::new(world, self.machine.settings());
        if self.history.replay(&mut machine).is_err() {
            self.history = History::new(self.seed, Some(self.machine.save()));
            self.history.begin(&mut machine);
        }
        self.machine = machine;
        self.wait += 1;
        Ok(())
    }

    pub fn transcript(&self) -> Result<Vec<Turn>, Refusal> {
        self.history.transcript(self.spare_machine())
    }

    /// The text of a `.play` file that leads here.
    pub fn playthrough(&self) -> Result<String, Refusal> {
        let world = untranslated(self.machine.world());
        self.history.playthrough(Machine::new(world, self.machine.settings()))
    }

    fn spare_machine(&self) -> Machine {
        Machine::new(self.machine.world().clone(), self.machine.settings())
    }

    /// The reply that comes before any request.
    pub fn greeting(&mut self) -> String {
        let mut reply = self.reply(Ok(None), false);
        reply.greet(&self.machine);
        to_text(&reply)
    }

    /// Carries out one JSON request, and gives its reply.
    pub fn request(&mut self, text: &str) -> String {
        self.answer(Envelope::parse(text))
    }

    pub fn answer(&mut self, Envelope { id, request }: Envelope) -> String {
        let is_background = request.as_ref().is_ok_and(is_background);
        let outcome = request.and_then(|request| self.carry_out(request));
        let mut reply = self.reply(outcome, is_background);
        reply.id = id;
        to_text(&reply)
    }

    fn carry_out(&mut self, request: Request) -> Outcome {
        match request {
            Request::Play { input, set, wait } => {
                self.send(&self.waits.resolve(input, wait, self.wait)?, set)?;
            }
            Request::Load(save) => self.load(&save)?,
            Request::Locale(name) => self.set_locale(name.as_deref())?,
            Request::Undo => self.undo()?,
            Request::Restart { seed } => self.restart(seed),
            Request::Get(text) => {
                return Ok(Some(to_json(&self.machine.evaluate(&text, 0)?.value)));
            }
            Request::Save { with_history: true } => return Ok(Some(self.save_with_history())),
            Request::Save { .. } => return Ok(Some(self.machine.save().to_json())),
            Request::Transcript => return Ok(Some(transcript_json(&self.transcript()?))),
            Request::Playthrough => return Ok(Some(self.playthrough()?.into())),
            Request::Debug(_) => {
                return RefusalCode::BadCommand
                    .refuse("There is no debugger here. `clew serve` and `--listen` have one.");
            }
        }
        Ok(None)
    }

    fn reply(&mut self, outcome: Outcome, is_background: bool) -> Reply {
        let output = self.take_output();
        let options = self.waits.record(self.wait, &self.machine, is_background);
        let mut reply = Reply::new(&self.machine, self.wait, options, &output, outcome);
        reply.can_undo = Some(self.history.undo_point().is_some());
        reply
    }
}

/// Whether the game, and not its player, moves the story with this request.
pub fn is_background(request: &Request) -> bool {
    matches!(request, Request::Play { input, .. } if !matches!(input, Input::Text(_) | Input::Choose(_)))
}

pub fn nothing_to_undo() -> Refusal {
    RefusalCode::BadCommand.because("There is nothing to undo.")
}

fn to_text(reply: &Reply) -> String {
    // Every map in a reply has strings for keys, so this cannot fail.
    serde_json::to_string(reply).unwrap_or_default()
}
