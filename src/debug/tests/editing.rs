//! What must hold however a world is edited while it is played.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::properties::{picture, take};
use super::{Author, assert_holds, type_in};
use crate::debug::Session;
use crate::engine::testing::{seeded, sources, world};
use crate::engine::{Limits, Settings};
use crate::load::Loader;

const SCENES: usize = 12;

const BLOCKS: [&str; 13] = [
    r#""say 'A line.'""#,
    r#""say 'Another, with {gold}.'""#,
    r#""set gold gold + 1""#,
    r#""set gold gold % 7""#,
    r#""set mood 'calm'""#,
    r#""generate_rand die 1 6", "say die""#,
    r#""if gold % 2 == 0", "say 'Even.'", "endif""#,
    r#""call aside""#,
    r#""call chat""#,
    r#""lua 'a.lua' 'muse'""#,
    r#""lua 'a.lua' 'ask'""#,
    r#"{"block": "say", "cycle": ["One.", "Two."]}"#,
    r#"{"block": "player_choice", "options": [{"option": "Peek", "once": true}, {"option": "Pass"}]}"#,
];

const TESTS: [&str; 4] = ["true", "gold < 40", "mood != 'sour'", "lua('a.lua', 'is_open')"];

/// Each `@` is a phrase that edits reword. Ink says some whole, and joins or keeps the others.
const INK: &str = "VAR kept = \"\"
== chat
@
{kept}
{ gold % 3:
- 0: Glued <>
- 1: ~ kept = \"{words()}\"
}
@
+ [More]
  @
+ [More]
  @
+ [Less] -> short
- ->->
= short
@
->->
== function words
@";

const PHRASES: [&str; 5] = ["Well.", "Well, now.", "Not at all.", "Two  spaces.", "Ah <>"];

/// A ring of scenes, so that each is played in only a few segments of a long history.
#[derive(Clone, Debug)]
struct Story {
    scenes: Vec<Scene>,
    aside: &'static str,
    gold: u8,
    lua: u8,
    /// Those of [`INK`], and then those of the scenes' `Rest` options and plain lines.
    phrases: [&'static str; 8],
    /// Whether it has each of these: an action and a knot that come first, and a last variable.
    extras: [bool; 3],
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
    Phrase(Index, &'static str),
    Extra(Index),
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
        10 => (any::<Index>(), select(&PHRASES[..])).prop_map(|(at, it)| Edit::Phrase(at, it)),
        6 => any::<Index>().prop_map(Edit::Extra),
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
            Edit::Phrase(at, phrase) => *at.get_mut(&mut self.phrases) = phrase,
            Edit::Extra(which) => *which.get_mut(&mut self.extras) ^= true,
            Edit::Move => self.margin += 1,
        }
    }

    fn text(&self) -> String {
        let [in_ink @ .., rested, line] = self.phrases;
        let ink = in_ink.iter().fold(INK.to_owned(), |ink, it| ink.replacen('@', it, 1));
        let mut ink = if self.extras[2] { ink + "\nVAR silver = 1" } else { ink };
        if self.extras[1] {
            ink = ink.replace("== chat", "== extra\nBy the way.\n+ [So]\n- ->->\n== chat");
            ink = ink.replace("= short", "= short\n-> extra ->");
        }
        let extra = if self.extras[0] { r#"{"id": "extra action", "sequence": []},"# } else { "" };
        let scene = |(at, Scene { blocks, label, test }): (usize, &Scene)| {
            let (blocks, next) =
                (blocks.iter().map(|it| format!("{it},\n")).collect::<String>(), (at + 1) % SCENES);
            let stay =
                format!(r#"{{"option": "{label}", "if": "{test}", "sequence": ["goto s{at}"]}}"#);
            let rest = |it| {
                let rested = if at < 2 { rested } else { "Rested" };
                format!(
                    r#"{{"option": "Rest {it}", "sequence": ["say '{rested} {it}.'", "goto s{at}"]}}"#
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
        let (margin, scenes) =
            ("\n".repeat(self.margin), scenes.join(",\n").replace("A line.", line));
        format!(
            r#"{margin}{{"ink": ["a.ink"], "player": {{"start_action": "s0"}}, "variables": {{"gold": {gold}, "mood": "sour"}},
"actions": [{extra}{{"id": "aside", "sequence": [{aside}]}}, {scenes}]}}
--- a.ink
{ink}
--- a.lua
function muse() return 'Musing {lua}.' end
function ask() story.choose{{'Yes', 'No'}} end
function is_open() return {lua} < 3 end"#
        )
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_reload_gives_what_a_fresh_load_and_replay_would(
        scenes in prop::collection::vec(scenes(), SCENES),
        rounds in prop::collection::vec((prop::collection::vec(any::<Index>(), 0..120), 0..4_usize, edits()), 4),
    ) {
        let mut story = Story { scenes, aside: BLOCKS[0], gold: 0, lua: 0, phrases: [PHRASES[0]; 8], extras: [false; 3], margin: 0 };
        // With one loader, an edit inside one routine is patched.
        let mut loader = Loader::default();
        let mut edited = |story: &Story| loader.load(&sources(&story.text())).world.unwrap();
        let mut session = Session::new(edited(&story), Settings::default(), Arc::default());
        for (picks, steps_back, edit) in &rounds {
            picks.iter().for_each(|pick| drop(take(&mut session, pick)));
            (0..*steps_back).for_each(|_| drop(type_in(&mut session, ":back")));
            story.edit(edit);
            let stored = session.memory();
            let mut fresh = Session::remembering(stored, world(&story.text()), Settings::default(), Arc::default());
            session.reload(edited(&story));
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
 "actions": [{"action": "early", "sequence": ["say 'Dawn, {gold}.'"]}, {"action": "work", "sequence": ["set gold gold + 1", "say 'Toil.'"]},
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
    assert_holds(&author.edit("Toil.", "Labour.").reload(), &["replayed 1 of 320"]);
    let transcript = author.session.view().transcript;
    let labours = transcript.iter().filter(|line| format!("{line:?}").contains("Labour."));
    assert_eq!((labours.count(), transcript.is_changed(4)), (318, true));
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

const HUB: &str = r#"{"ink": ["a.ink"]}
--- a.ink
-> hub
== hub
The hub.
+ [Wait]
  Time passes.
  -> hub
+ [Ask]
  The guard <>
  shrugs.
  -> hub"#;

#[test]
fn ink_is_reworded_with_no_replay_unless_its_words_were_joined() {
    let mut author = Author::new(HUB);
    author.type_in(&format!("Ask; {}Wait", "Wait; ".repeat(94)));
    assert_holds(&author.edit("The hub.", "The square.").reload(), &["replayed 1 of 96"]);
    assert_holds(&author.edit("passes", "drags").reload(), &["replayed 1 of 96"]);
    assert_holds(&author.edit("shrugs", "nods").reload(), &["replayed 32 of 96"]);
    let added = "VAR new = 1\n-> hub\n== cellar\n-> END\n== hub";
    assert_holds(&author.edit("-> hub\n== hub", added).reload(), &["replayed 1 of 96"]);
    assert_holds(&author.edit("== cellar", "== attic").reload(), &["replayed 1 of 96"]);
    assert_holds(&author.edit("The square.", "The yard.").reload(), &["replayed 1 of 96"]);
    let lines = author.session.transcript().iter();
    assert_eq!(lines.filter(|line| format!("{line:?}").contains("The yard.")).count(), 97);
    // The records know the option by its new sequence, so they can follow a new label.
    assert_holds(&author.edit("[Wait]", "[Linger]").reload(), &["replayed 96 inputs"]);
}

#[test]
fn a_rewording_that_could_pass_the_limit_on_output_is_replayed() {
    let limits = Limits { output: 400, ..Limits::default() };
    let mut author = Author::new(DAY);
    author.session = Session::new(world(DAY), Settings { limits, seed: 0 }, Arc::default());
    author.type_in(&format!("work; {}early", "early; ".repeat(70)));
    assert_holds(&author.edit("Toil.", &"Toil. ".repeat(70)).reload(), &["bytes of output"]);
}

#[test]
fn going_back_inside_lua_after_a_partial_replay_keeps_the_whole_transcript() {
    let looping = r#""late", "sequence": ["lua 'a.lua'", "#;
    let story = DAY.replace(r#""late", "sequence": ["#, looping);
    let mut author =
        Author::new(&format!("{story}\n--- a.lua\nwhile true do story.choose{{'On'}} end"));
    author.type_in(&format!("{}late; {}On", "work; ".repeat(70), "On; ".repeat(150)));
    author.edit("+ 100", "+ 200").reload();
    let lines = author.session.transcript().len();
    author.type_in(":undo");
    assert_eq!(author.session.transcript().len(), lines - 1);
}
