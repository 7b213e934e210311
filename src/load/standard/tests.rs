//! The library, played as a player would.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;

use crate::engine::testing::{seeded, world};
use crate::engine::{Input, Machine, Settings, Status, Unobserved};
use crate::load::tests::{play, problems};
use crate::world::{EntityId, Message, StandardFunction, World};

const PARSER: &str = include_str!("../../../docs/parser.md");
const STANDARD: &str = include_str!("../../../docs/standard.md");

const SHED: &str = r#"{"uses": ["standard"], "player": {"start_room": "shed"}, "variables": {"thing": 1},
    "rooms": [
        {"id": "shed", "connections": [{"direction": "down", "to": "cellar", "door": "hatch"}]},
        {"id": "cellar", "dark": true, "long_desc": "Jars.", "connections": [{"direction": "up", "to": "shed", "door": "hatch"}]}],
    "items": [
        {"id": "bench", "in": "shed", "supporter": true, "scenery": true},
        {"id": "tin", "in": "bench", "container": true, "openable": true, "portable": true, "capacity": 1},
        {"id": "key", "name": "iron key", "in": "tin", "portable": true, "points": 2},
        {"id": "jar", "in": "shed", "container": true, "openable": true, "transparent": true, "portable": true},
        {"id": "lamp", "in": "jar", "portable": true, "light": true, "switchable": true},
        {"id": "boots", "plural": true, "wearable": true, "worn": true},
        {"id": "hatch", "openable": true, "locked": true, "key": "key", "scenery": true}],
    "npcs": [{"id": "tom", "name": "Tom", "in": "shed"}]}"#;

/// The shed, with another file beside it.
fn shed_with(more: &str) -> String {
    format!("{SHED}\n--- more.json\n{more}")
}

const OPENING: &str =
    "You see a jar here.\nOn the bench is a tin.\nIn the jar is a lamp.\nTom is here.";

#[track_caller]
fn shed(more: &str, transcript: &str) {
    play(&shed_with(more), &format!("{OPENING}\n{transcript}"));
}

const NO_MORE: &str = r#"{"rules": []}"#;

fn started(fixture: &str, line: &str) -> Machine {
    started_in(world(fixture), line)
}

fn started_in(world: Arc<World>, line: &str) -> Machine {
    let mut machine = Machine::new(world, Settings::default());
    machine.run(&mut Unobserved);
    machine.play(&Input::Text(line.into()), &mut Unobserved).unwrap();
    machine
}

#[test]
fn the_manuals_worlds_play_as_shown() {
    for page in [PARSER, STANDARD] {
        let fenced =
            |opening| page.split(opening).skip(1).map(|it| it.split_once("```").unwrap().0);
        assert_eq!(fenced("```json").count(), fenced("```text").count());
        for (world, transcript) in fenced("```json").zip(fenced("```text")) {
            assert!(world.lines().count() <= 60);
            problems(world, &[]);
            play(world, transcript);
        }
    }
}

#[test]
fn the_manual_lists_every_message_and_function() {
    for message in Message::ALL {
        let is_quoted = ![Message::Help, Message::StandardHelp, Message::Comma].contains(message);
        let row = format!("| `{}` | {}", message.id(), if is_quoted { message.text() } else { "" });
        assert!(PARSER.contains(&row), "{row}");
        assert!(message.params().iter().all(|it| message.text().contains(&format!("{{{it}}}"))));
    }
    for function in StandardFunction::ALL {
        assert!(STANDARD.contains(&format!("`{}(", function.name())), "{function:?}");
    }
}

#[test]
fn closed_containers_hide_or_guard_what_they_hold() {
    shed(
        NO_MORE,
        "> take key
        refused: You can't see any such thing.
        > take lamp
        The jar is closed.
        > open tin and jar
        You open the tin.
        In the tin is an iron key.
        You open the jar.
        > put lamp in tin
        You take the lamp.
        There is no more room in the tin.
        > put tin in jar. put jar in tin
        You take the tin.
        You put the tin in the jar.
        You take the jar.
        Nothing can hold itself.
        > i
        You are carrying a jar and a lamp.
        You are wearing some boots.
        In the jar is a tin.
        In the tin is an iron key.
        > take all from tin
        You take the iron key.
        [Your score goes up by 2.]
        > drop it. take it. score
        You drop the iron key.
        You take the iron key.
        Your score is 2.",
    );
}

#[test]
fn all_means_what_the_verb_would_work_on() {
    shed(
        NO_MORE,
        "> take all
        You take the tin.
        You take the jar.
        > drop everything
        You drop the tin.
        You drop the jar.
        > drop boots
        You take off the boots.
        You drop the boots.
        ? turns == 3 and not boots.worn",
    );
}

#[test]
fn a_door_is_in_reach_from_both_sides_and_light_passes_through_glass() {
    shed(
        NO_MORE,
        "> d. z
        The hatch is locked.
        > unlock it
        You are holding no key that fits the hatch.
        > open tin. unlock hatch with key. open jar. take jar. d
        You open the tin.
        In the tin is an iron key.
        You take the iron key.
        [Your score goes up by 2.]
        You unlock the hatch with the iron key.
        You open the jar.
        You take the jar.
        You open the hatch.
        It is pitch dark.
        > close hatch. x it
        You close the hatch.
        It is too dark to see.
        > turn lamp on. close jar. drop jar
        You switch the lamp on.
        Jars.
        You close the jar.
        You drop the jar.
        > open jar. switch lamp
        You open the jar.
        You switch the lamp off.
        It is now pitch dark.
        > take jar
        refused: You can't see any such thing.",
    );
}

#[test]
fn rules_run_by_stage_and_from_the_particular_to_the_general() {
    shed(
        r#"{"items": [{"id": "bell", "in": "player", "rules": [
                {"before": "ring", "say": "own before {self}"}, {"after": "ring", "say": "own after"},
                {"report": "show", "second": "tom", "say": "Tom nods at {the(noun)}."}],
              "actions": [{"call": "ring", "sequence": ["say 'dong'"]}]}],
            "rules": [
                {"before": "any", "if": "turns == 0", "say": "any {action}"}, {"before": "ring", "say": "world before"},
                {"before": "ring", "if": "turns == 1", "sequence": ["return false"]},
                {"instead": "ask", "noun": "tom", "topic": ["Mr. Up", "up"], "say": "topic {second}"}]}"#,
        "> ring bell
        own before bell
        world before
        any ring
        dong
        own after
        > ring bell. z
        own before bell
        world before
        > show tom the bell. ask him about old mr. up. ask tom about rain then z
        Tom nods at the bell.
        topic mr. up
        You learn nothing about that from Tom.
        Time passes.",
    );
}

#[test]
fn any_part_can_be_reworded_replaced_or_removed() {
    shed(
        r#"{"messages": {"take.done": "Got {a(noun)}, {thing}.", "time_passes": "Tick."},
            "rules": [{"id": "take.fixed"}, {"id": "drop.done", "report": "drop", "say": "Thud."}],
            "actions": [{"id": "standard.list_inventory", "sequence": ["say len(inventory)"]},
                        {"action": "pull", "sequence": ["say 'own pull {target}'"]}]}"#,
        "> take bench. i. z. take tin. drop it. tug jar
        Got a bench, 1.
        2
        Tick.
        Got a tin, 1.
        Thud.
        own pull jar",
    );
}

#[test]
fn why_names_the_rule_that_stops_an_action() {
    let machine = started(SHED, "z");
    let obstacle = |text| machine.explain_command(text).unwrap().obstacle;
    assert!(obstacle("open tin").is_none() && obstacle("put tin on bench").is_none());
    let locked = obstacle("open hatch").unwrap();
    assert!(
        locked.cause.starts_with("the `instead` rule `open.locked` (<standard>.json:"),
        "{locked:?}"
    );
    assert_eq!(locked.readings[0].to_string(), "noun.locked is true");
    assert!(obstacle("put bench in jar").unwrap().cause.contains("`take.fixed`"));
    assert!(obstacle("down").unwrap().cause.contains("`go.locked`"));
    assert_eq!(obstacle("take key").unwrap().cause, "key is inside tin, which is closed");
}

#[test]
fn only_what_would_work_is_offered() {
    let options = started(SHED, "open tin. take key").options();
    let labels: Vec<_> = options
        .iter()
        .map(|it| it.label.as_str())
        .filter(|it| !it.starts_with("examine"))
        .collect();
    let expected = "look, search bench, search tin, search jar, take tin, take jar, drop key, drop boots, \
        put key in tin, put boots in tin, put key on bench, put boots on bench, take off boots, open jar, close tin, \
        unlock hatch with key, switch lamp, wait";
    assert_eq!(labels.join(", "), expected);
}

/// A search leaves out the commands that only pass a turn, so each must lead where a listed move does.
#[test]
fn the_moves_reach_every_state_that_a_command_does() {
    let mut machine = started(SHED, "open tin. take key. unlock hatch");
    let (start, things) = (machine.checkpoint(), machine.things_in_reach());
    let everything = (0..machine.world().entities.len() as u32).map(EntityId);
    assert_eq!(everything.filter(|&it| machine.is_in_reach(it)).count(), things.len());
    let pairs = things.iter().flat_map(|&a| things.iter().map(move |&b| vec![a, b]));
    let groups: Vec<_> =
        [Vec::new()].into_iter().chain(things.iter().map(|&it| vec![it])).chain(pairs).collect();
    let is_tried =
        |things: &&Vec<EntityId>| things.len() < 2 || machine.may_name_more(&things[..1]);
    let moves: Vec<_> =
        groups.iter().filter(is_tried).flat_map(|things| machine.moves_with(things)).collect();
    let mut reached = Vec::new();
    for it in &moves {
        machine.restore(&start);
        assert!(machine.make_move(it, &mut Unobserved));
        machine.run(&mut Unobserved);
        reached.push(machine.store().clone());
    }
    assert!(moves.iter().all(|it| it.text() != "open bench"));
    let world = machine.world().clone();
    let id = |thing: EntityId| world.entity(thing).this.id;
    let lines = groups.iter().flat_map(|things| match things[..] {
        [a] => ["take", "drop", "wear", "open", "close", "lock", "eat"]
            .map(|it| format!("{it} {}", id(a)))
            .to_vec(),
        [a, b] => ["put # in", "put # on", "give # to", "lock # with"]
            .map(|it| format!("{} {}", it.replace('#', &id(a)), id(b)))
            .to_vec(),
        _ => Vec::new(),
    });
    for line in lines {
        machine.restore(&start);
        if machine.play(&Input::Text(line.clone()), &mut Unobserved).is_ok() {
            assert!(reached.contains(machine.store()), "{line}");
        }
    }
}

#[test]
fn mistakes_are_reported_where_they_are_written() {
    problems(&shed_with(NO_MORE), &[]);
    problems(
        &shed_with(
            r#"{"items": [{"id": "a", "in": "b", "key": "kye"}, {"id": "b", "in": "a"}], "messages": {"tkaen": "x"},
            "rules": [{"instead": "tkae", "say": "x"}, {"say": "x"}, {"after": "go", "noun": "sideways", "say": "x"}]}"#,
        ),
        &[
            "error placed-twice: a",
            "error unknown-id: kye",
            "error unknown-action: tkae",
            "error missing-key: {",
            "error unknown-id: sideways",
            "warning unknown-key: tkaen",
        ],
    );
}

#[test]
fn a_world_without_the_library_keeps_its_own_meanings() {
    play(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "dark": true, "long_desc": "Lit.", "rules": 3}],
        "items": [{"id": "box", "in": "a", "openable": true, "key": 7}]}"#,
        "Lit.\n> open box\nrefused: …\n? a.rules == 3",
    );
}

const WORDS: &[&str] = &[
    "take", "get", "drop", "put", "x", "open", "close", "unlock", "give", "ask", "wear", "switch",
    "d", "u", "g", "oops", "tin", "jar", "lamp", "iron", "key", "keys", "boots", "hatch", "bench",
    "tom", "it", "them", "him", "me", "all", "except", "and", "then", "in", "on", "to", "from",
    "with", "about", "the", ".", ",", "\"", "é.",
];

const PLAIN: &str = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["tin", "key", "k2", "lamp"]}],
    "items": [{"id": "tin", "portable": true}, {"id": "key", "portable": true}, {"id": "k2", "name": "iron key", "portable": true},
              {"id": "lamp", "actions": [{"call": "put", "with": "tin", "sequence": []}]}], "npcs": [{"id": "tom", "in": "a"}],
    "actions": [{"action": "ask", "patterns": ["ask <x> about <t:text>"], "sequence": []}]}"#;

static WORLDS: LazyLock<[Arc<World>; 2]> = LazyLock::new(|| [PLAIN, SHED].map(world));

proptest! {
    #![proptest_config(seeded(30))]

    /// With and without the library: what is understood is recorded in words that apply, a refusal
    /// changes nothing, and replaying the record gives the same story and the same pronouns.
    #[test]
    fn any_words_are_refused_or_replay_exactly(
        lines in prop::collection::vec((0..16_usize, prop::collection::vec(prop::sample::select(WORDS), 0..5)), 40),
        has_library: bool,
    ) {
        let [mut played, mut replayed] = [(); 2].map(|()| started_in(WORLDS[usize::from(has_library)].clone(), "z"));
        for (verb, words) in lines {
            let (line, before) = (format!("{} {}", WORDS[verb], words.join(" ")), played.save());
            let Ok(recorded) = played.interpret(&Input::Text(line.clone()), Vec::new()) else {
                prop_assert_eq!(played.save(), before);
                continue;
            };
            for machine in [&mut played, &mut replayed] {
                prop_assert!(machine.apply(&recorded, &mut Unobserved).is_ok(), "{} as {}", line, recorded);
                machine.run(&mut Unobserved);
            }
            prop_assert_eq!(played.status(), Status::Waiting, "{}", line);
            prop_assert_eq!(played.save(), replayed.save());
        }
    }
}
