//! Small stories, played from start to end.

mod blocks;
mod commands;
mod expressions;
mod flows;
mod growth;
mod saves;
mod waits;

use super::testing::world;
use super::{Line, Machine, Refusal, Settings, Status, Unobserved};

struct Game {
    machine: Machine,
    /// What the story said before any input.
    opening: String,
}

impl Game {
    #[track_caller]
    fn new(fixture: &str) -> Self {
        let mut machine = Machine::new(world(fixture), Settings::default());
        machine.run(&mut Unobserved);
        let mut game = Self { machine, opening: String::new() };
        game.opening = game.said();
        game
    }

    /// A story that is one sequence, in a world with a few things to act on.
    #[track_caller]
    fn of_blocks(blocks: &str) -> Self {
        Self::new(&format!(
            r#"{{"player": {{"start_room": "hall", "start_action": "main", "mana": 5}},
                "variables": {{"n": 0, "bag": [1, 2], "sheet": {{"hp": 3}}}},
                "rooms": [{{"id": "hall", "items": ["lamp"]}}, {{"id": "great hall", "short_desc": "Vast."}}],
                "items": [{{"id": "lamp", "oil": 2}}], "npcs": [{{"id": "cook", "in": "hall"}}],
                "events": [{{"id": "hit", "params": ["who:entity", "damage:int"]}}],
                "actions": [{{"id": "main", "sequence": [{blocks}]}},
                            {{"id": "double <x>", "sequence": ["return x * 2"]}},
                            {{"id": "forever", "sequence": ["call forever"]}}]}}"#
        ))
    }

    fn said(&mut self) -> String {
        self.machine.take_output().map(|output| output.to_string()).collect::<Vec<_>>().join("|")
    }

    fn try_line(&mut self, line: &str) -> Result<String, Refusal> {
        let Line::Input(input) = Line::parse(line)? else { panic!("`{line}` is no input") };
        self.machine.play(&input, &mut Unobserved).map(|_| self.said())
    }

    #[track_caller]
    fn play(&mut self, line: &str) -> String {
        self.try_line(line).unwrap()
    }

    #[track_caller]
    fn refusal(&mut self, line: &str) -> String {
        let before = self.machine.save();
        let refusal = self.try_line(line).unwrap_err();
        assert_eq!(self.machine.save(), before, "a refusal changed the story");
        refusal.message
    }

    #[track_caller]
    fn get(&mut self, expression: &str) -> String {
        self.machine.evaluate(expression, 0).unwrap().value.literal().to_string()
    }

    fn options(&self) -> Vec<String> {
        self.machine.options().iter().map(|option| option.signature()).collect()
    }

    #[track_caller]
    fn fault(&self) -> &str {
        assert_eq!(self.machine.status(), Status::Fault, "{}", self.opening);
        &self.machine.fault().unwrap().message
    }
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in `{text}`");
}
