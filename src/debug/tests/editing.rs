//! What must hold however a world is edited while it is played.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::properties::{picture, take};
use super::{Author, assert_holds, type_in};
use crate::debug::Session;
use crate::engine::Settings;
use crate::engine::testing::{seeded, world};

const SCENES: usize = 12;

const BLOCKS: [&str; 12] = [
    r#""say 'A line.'""#,
    r#""say 'Another, with {gold}.'""#,
    r#""set gold gold + 1""#,
    r#""set gold gold % 7""#,
    r#""set mood 'calm'""#,
    r#""generate_rand die 1 6", "say die""#,
    r#""if gold % 2 == 0", "say 'Even.'", "endif""#,
    r#""call aside""#,
    r#""lua 'a.lua' 'muse'""#,
    r#""lua 'a.lua' 'ask'""#,
    r#"{"block": "say", "cycle": ["One.", "Two."]}"#,
    r#"{"block": "player_choice", "options": [{"option": "Peek", "once": true}, {"option": "Pass"}]}"#,
];

const TESTS: [&str; 4] = ["true", "gold < 40", "mood != 'sour'", "lua('a.lua', 'is_open')"];

/// A ring of scenes, so that each is played in only a few segments of a long history.
#[derive(Clone, Debug)]
struct Story {
    scenes: Vec<Scene>,
    aside: &'static str,
    gold: u8,
    lua: u8,
    /// Blank lines at the top, which move all the code.
    margin: usize,
}

#[derive(Clone, Debug)]
struct Scene {
    blocks: Vec<&'static str>,
    label: &'static str,
    test: &'static str,
}

#[derive(Clone, Debug)]
enum Edit {
    Scene(Index, Scene),
    Insert(Index, &'static str),
    Reword(Index),
    Aside(&'static str),
    Gold(u8),
    Lua(u8),
    Move,
}

fn scenes() -> impl Strategy<Value = Scene> {
    let blocks = prop::collection::vec(select(&BLOCKS[..]), 0..3);
    (blocks, select(&TESTS[..])).prop_map(|(blocks, test)| Scene { blocks, label: "Stay", test })
}

fn edits() -> impl Strategy<Value = Edit> {
    prop_oneof![
        2 => (any::<Index>(), scenes()).prop_map(|(at, scene)| Edit::Scene(at, scene)),
        4 => (any::<Index>(), select(&BLOCKS[..7])).prop_map(|(at, block)| Edit::Insert(at, block)),
        2 => any::<Index>().prop_map(Edit::Reword),
        1 => select(&BLOCKS[..7]).prop_map(Edit::Aside),
        1 => (0..3_u8).prop_map(Edit::Gold),
        2 => (0..4_u8).prop_map(Edit::Lua),
        1 => Just(Edit::Move),
    ]
}

impl Story {
    fn edit(&mut self, edit: &Edit) {
        match edit {
            Edit::Scene(at, scene) => *at.get_mut(&mut self.scenes) = scene.clone(),
            Edit::Insert(at, block) => at.get_mut(&mut self.scenes).blocks.insert(0, block),
            Edit::Reword(at) => at.get_mut(&mut self.scenes).label = "Linger",
            Edit::Aside(block) => self.aside = block,
            Edit::Gold(gold) => self.gold = *gold,
            Edit::Lua(lua) => self.lua = *lua,
            Edit::Move => self.margin += 1,
        }
    }

    fn text(&self) -> String {
        let scene = |(at, Scene { blocks, label, test }): (usize, &Scene)| {
            let (blocks, next) =
                (blocks.iter().map(|it| format!("{it},\n")).collect::<String>(), (at + 1) % SCENES);
            let stay =
                format!(r#"{{"option": "{label}", "if": "{test}", "sequence": ["goto s{at}"]}}"#);
            let rest = |it| {
                format!(
                    r#"{{"option": "Rest {it}", "sequence": ["say 'Rested {it}.'", "goto s{at}"]}}"#
                )
            };
            let (rests, on) = (
                (0..5).map(rest).collect::<Vec<_>>().join(","),
                format!(r#"{{"option": "On", "sequence": ["goto s{next}"]}}"#),
            );
            format!(
                r#"{{"id": "s{at}", "sequence": [{blocks} {{"block": "player_choice", "options": [{stay}, {rests}, {on}]}}]}}"#
            )
        };
        let Self { aside, gold, lua, .. } = self;
        let scenes: Vec<_> = self.scenes.iter().enumerate().map(scene).collect();
        let (margin, scenes) = ("\n".repeat(self.margin), scenes.join(",\n"));
        format!(
            r#"{margin}{{"player": {{"start_action": "s0"}}, "variables": {{"gold": {gold}, "mood": "sour"}},
"actions": [{{"id": "aside", "sequence": [{aside}]}}, {scenes}]}}
--- a.lua
function muse() return 'Musing {lua}.' end
function ask() story.choose{{'Yes', 'No'}} end
function is_open() return {lua} < 3 end"#
        )
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_reload_gives_what_a_fresh_load_and_replay_would(
        scenes in prop::collection::vec(scenes(), SCENES),
        rounds in prop::collection::vec((prop::collection::vec(any::<Index>(), 0..120), 0..4_usize, edits()), 4),
    ) {
        let mut story = Story { scenes, aside: BLOCKS[0], gold: 0, lua: 0, margin: 0 };
        let mut session = Session::new(world(&story.text()), Settings::default(), Arc::default());
        for (picks, steps_back, edit) in &rounds {
            picks.iter().for_each(|pick| drop(take(&mut session, pick)));
            (0..*steps_back).for_each(|_| drop(type_in(&mut session, ":back")));
            story.edit(edit);
            let stored = session.memory();
            let mut fresh = Session::remembering(stored, world(&story.text()), Settings::default(), Arc::default());
            session.reload(world(&story.text()));
            let whole = |it: &mut Session| (picture(it), it.moment(), it.view().timeline.line);
            prop_assert_eq!(whole(&mut session), whole(&mut fresh));
            // The checkpoints that were kept must hold too.
            let now = session.moment();
            for to in [now.input * 2 / 3, now.input / 3].map(crate::debug::Moment::after).into_iter().chain([now]) {
                session.jump(None, to).unwrap();
                fresh.jump(None, to).unwrap();
                prop_assert_eq!(whole(&mut session), whole(&mut fresh));
            }
        }
    }
}

const DAY: &str = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "short_desc": "Bare."}], "variables": {"gold": 0},
 "actions": [{"action": "early", "sequence": ["say 'Dawn, {gold}.'"]}, {"action": "work", "sequence": ["set gold gold + 1"]},
  {"action": "late", "sequence": ["set gold gold + 100"]}, {"action": "never", "sequence": ["say 'No.'"]}]}"#;

fn long_day() -> Author {
    let mut author = Author::new(DAY);
    author.type_in(&format!("early; {}late; work", "work; ".repeat(317)));
    author
}

#[test]
fn only_what_an_edit_can_affect_is_replayed() {
    let mut author = long_day();
    assert_holds(&author.edit("No.", "Never.").reload(), &["replayed 1 of 320"]);
    assert_holds(&author.edit("Bare.", "Bleak.").reload(), &["replayed 32 of 320"]);
    assert_holds(&author.edit("Dawn", "Sunrise").reload(), &["replayed 32 of 320"]);
    let transcript = author.session.view().transcript;
    assert!(transcript.is_changed(2) && format!("{:?}", transcript.get(2)).contains("Sunrise, 0."));
    assert!(!transcript.is_changed(0) && format!("{:?}", transcript.get(0)).contains("Bleak."));
    assert_holds(&author.edit("+ 100", "+ 200").reload(), &["replayed 33 of 320"]);
    assert_holds(&author.edit("\"gold\": 0", "\"gold\": 1").reload(), &["replayed 320 inputs"]);
    assert_eq!(author.get("gold"), "519");
}

#[test]
fn a_live_reload_keeps_both_the_state_and_the_history() {
    let mut author = long_day();
    author.edit("gold + 1\"", "gold + 2\"");
    author.session.reload_live(world(&author.fixture));
    author.type_in("work");
    assert_eq!(author.get("gold"), "420");
    author.type_in(":undo; :undo; :undo");
    assert_eq!(author.get("gold"), "734");
    author.type_in(":redo; :redo; :redo");
    assert_holds(
        &author.edit("\"early\"", "\"soon\"").reload(),
        &["before number 321 no longer replay"],
    );
    assert_eq!(author.get("gold"), "420");
}
