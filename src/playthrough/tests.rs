use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::debug::Session;
use crate::engine::testing::{seeded, world};
use crate::engine::{Input, Limits, Line, Settings, Status};
use crate::playthrough::coverage::{Coverage, Unit};
use crate::source::SourceFile;

const COUNTER: &str = r#"{"player": {"start_action": "main", "intro_text": "Hello."},
"variables": {"n": 0, "clock": 0},
"actions": [{"id": "main", "sequence": [
  {"block": "player_choice", "options": [
    {"option": "Count", "sequence": [
      "set n n + 1",
      "say 'Counting.'",
      "say 'Now {n}.'",
      "emit counted n 'up'"]},
    {"option": "Roll", "sequence": ["say 'At {clock}.'", "generate_rand d 1 1000", "say '{d}'"]},
    {"option": "Script", "sequence": ["lua 'f.lua' 'f' n"]},
    {"option": "Divide", "sequence": ["say '{1 / n}'"]}]},
  "goto main"]}]}
--- f.lua
function f(n)
  if n > 0 then
    return "Some."
  end
  return "None."
end"#;

fn bless(fixture: &str, text: &str) -> String {
    blessed(&world(fixture), Settings::default(), &SourceFile::new("t.play", text))
}

fn test(fixture: &str, text: &str) -> TestResult {
    run(&world(fixture), Settings::default(), &SourceFile::new("t.play", text), &Arc::default())
}

fn report(text: &str) -> String {
    report_on(COUNTER, text)
}

fn report_on(fixture: &str, text: &str) -> String {
    let result = test(fixture, text);
    let failures = result.failures().map(|it| format!("{}: {}", it.line, it.message));
    failures.collect::<Vec<_>>().join("\n")
}

fn session(seed: u64) -> Session {
    Session::new(world(COUNTER), Settings { seed, ..Settings::default() }, Arc::default())
}

fn enter(session: &mut Session, lines: &[&str]) {
    for line in lines {
        match Line::parse(line).unwrap() {
            Line::Input(input) => session.play(&input, Vec::new()).unwrap(),
            Line::Debug(command) => drop(session.command(command.parse().unwrap()).unwrap()),
        }
    }
}

fn recorded(session: &Session) -> String {
    record(session.machine().world(), Limits::default(), &route_of(session), "").unwrap()
}

#[test]
fn a_file_passes_however_it_was_saved() {
    let text =
        "# Hi\nversion 1\nHello.\n\n> count\nCounting.\n? n == 1\n\\Now 1.\n~ counted 1 'up'";
    assert_eq!(report(text), "");
    assert_eq!(report(&format!("\u{feff}{}", text.replace('\n', " \r\n"))), "");
}

#[test]
fn a_difference_is_shown_with_its_line() {
    insta::assert_snapshot!(report("Hello.\n> Count\nCounting.\nAt 1.\n~ counted 1 'up'\n? n == 2"), @r"
    4: the story says something else
       2   > Count
       4 - At 1.
         + Now 1.
    6: `n == 2` is false: n is 1
    ");
}

#[test]
fn faults_refusals_and_newer_versions_are_errors() {
    let error = |text| test(COUNTER, text).error.map(|it| format!("{}: {}", it.line, it.message));
    assert_eq!(
        error("> Divide").unwrap(),
        "1: the story faults at world.json:12: division by zero"
    );
    assert!(error("\n> Dance").unwrap().starts_with("2: `Dance` is refused."));
    assert!(error("> :save x").unwrap().contains("cannot be used here"));
    assert!(error("? nobody").unwrap().starts_with("1: `nobody` fails"));
    assert!(error("#\nversion 3").unwrap().starts_with("2: this playthrough is of version 3"));
}

#[test]
fn blessing_changes_only_the_output_lines() {
    let old = "# Top\nseed 3\n> Count\nCounting.\n# Why\nOld.\n\n? n == 1\n> Script\n# End";
    let new = "# Top\nversion 2\nseed 3\nHello.\n> Count\nCounting.\n# Why\nNow 1.\n~ counted 1 'up'\n\n? n == 1\n> Script\nSome.\n# End\n";
    assert_eq!(bless(COUNTER, old), new);
    assert_eq!(report(new), "");
}

#[test]
fn a_failure_leads_to_the_block_that_says_the_wrong_line() {
    let failure = test(COUNTER, "seed 4\nHello.\n> Count\nCounting.\nWrong.").mismatch.unwrap();
    let mut session = session(0);
    enter(&mut session, &["Roll"]);
    session.follow(&failure.route).unwrap();
    let machine = session.machine();
    assert_eq!((machine.status(), machine.settings().seed), (Status::Paused, 4));
    assert_eq!(machine.world().sources.line_of(machine.at().unwrap()), 8);
}

#[test]
fn a_recording_keeps_the_seed_a_games_values_and_changes_made_while_paused() {
    let mut session = session(7);
    session.play(&Input::Text("Roll".into()), vec![("clock".into(), 12.into())]).unwrap();
    enter(&mut session, &["Count", ":undo", ":step", "2", ":step", ":roll 5", ":continue"]);
    let text = recorded(&session);
    assert!(text.starts_with("version 2\nseed 7\nHello.\n> :set {\"clock\":12}\n> Roll\nAt 12.\n"));
    assert!(
        text.ends_with("> :step\n> Roll\n> :step\nAt 12.\n> :roll 5\n> :continue\n5\n"),
        "{text}"
    );
    assert_eq!(report(&text), "");
}

const GATE: &str = r#"{"player": {"start_action": [
  {"block": "say 'Halt.'", "speaker": "Guard", "id": "halt", "tags": ["loud"]},
  "say '= won'",
  {"block": "player_choice", "options": [
    {"option": "Any work?", "id": "work", "sequence": ["say 'None.'", "wingame"]},
    {"option": "Bye"}]}]}}"#;
const GATE_PLAYED: &str = r#"# At the gate.
version 2
seed 0
Halt.
^ speaker="Guard" id="halt" tags=["loud"]
\= won
> Any work?
^ id="work"
None.
= won
"#;

#[test]
fn endings_speakers_ids_and_tags_are_checked() {
    assert_eq!(report_on(GATE, GATE_PLAYED), "");
    assert_eq!(
        report_on(
            GATE,
            &GATE_PLAYED
                .replace("^ speaker=\"Guard\" id=\"halt\"", "^  id = \"halt\" speaker=\"Guard\"")
        ),
        ""
    );
    for (old, new, words) in [
        ("wingame", "losegame", "10: the story ends differently"),
        (", \"wingame\"", "", "- = won"),
        ("Guard", "Cook", "+ ^ speaker=\"Cook\""),
        ("\"halt\"", "\"stop\"", "id=\"stop\""),
        ("loud", "soft", "tags=[\"soft\"]"),
        ("\"work\"", "\"job\"", "+ ^ id=\"job\""),
        ("None.", "None.\u{200b}", "zero-width space (U+200B)"),
    ] {
        let report = report_on(&GATE.replace(old, new), GATE_PLAYED);
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn a_version_1_file_passes_and_is_upgraded() {
    let old = include_str!("version_1.play");
    assert_eq!(report_on(GATE, old), "");
    assert!(test(GATE, old).is_outdated);
    assert_eq!(bless(GATE, old), GATE_PLAYED);
}

#[test]
fn blessing_follows_an_option_by_its_id() {
    let swapped = GATE.replace("Any work?", "Hiring?").replace("Bye", "Any work?");
    for edited in [GATE.replace("Any work?", "Hiring?"), swapped] {
        assert!(report_on(&edited, GATE_PLAYED).starts_with("7: this option has been reworded"));
        assert_eq!(bless(&edited, GATE_PLAYED), GATE_PLAYED.replace("Any work?", "Hiring?"));
    }
}

#[test]
fn a_recording_keeps_the_words_that_were_typed() {
    let room = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["ball"]}],
      "items": [{"id": "ball", "aliases": ["toy"], "portable": true}]}"#;
    let mut session = Session::new(world(room), Settings::default(), Arc::default());
    enter(&mut session, &["take the toy"]);
    let text = recorded(&session);
    assert!(text.contains("> take the toy\n"), "{text}");
    assert!(report_on(&room.replace("toy", "sphere"), &text).contains("is refused"));
}

#[test]
fn a_timeline_that_starts_at_a_save_is_recorded_from_it() {
    let mut session = session(7);
    enter(&mut session, &["Count"]);
    session.load(session.machine().save(), "load");
    enter(&mut session, &["Count"]);
    let text = recorded(&session);
    assert!(
        text.starts_with("version 2\nsave {") && text.contains("}\n> Count\nCounting.\nNow 2.")
    );
    assert_eq!(report(&text), "");

    let failure = test(COUNTER, &text.replace("Now 2.", "Now 1.")).mismatch.unwrap();
    let mut other = self::session(0);
    other.follow(&failure.route).unwrap();
    assert_eq!((other.machine().status(), other.get("n").unwrap()), (Status::Paused, 2.into()));
}

#[test]
fn coverage_counts_blocks_options_and_lua_lines() {
    let route = test(COUNTER, "> Script\n> Script").route;
    let coverage = Coverage::measure(&world(COUNTER), Settings::default(), [&route]);
    assert_eq!(Unit::ALL.map(|unit| coverage.tally(unit)), [(3, 11), (1, 4), (2, 3)]);
    assert_eq!(coverage.marks()["f.lua"], [(2, true), (3, false), (5, true)]);
    let lcov = coverage.lcov("".as_ref());
    assert!(lcov.starts_with("TN:\nSF:f.lua\nDA:2,2\nDA:3,0\nDA:5,2\n"), "{lcov}");
    assert!(lcov.contains("DA:11,2\nBRDA:11,0,0,2\n"), "{lcov}");
}

const PIECES: &str = "(> |\\? |~ |#|\\\\|seed 7|version 2|\\^ |= |save \\{|[ \t\r\n\u{1b}\u{feff}\u{a0}\u{2028}>?~^=:!a東]){0,8}";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_said_text_is_recorded_so_that_it_passes(text in PIECES) {
        let json = serde_json::json!({
            "player": {"start_action": "main"}, "variables": {"text": text},
            "actions": [{"id": "main", "sequence": [{"block": "say text", "tags": [text]}, "emit e text"]}]});
        let session = Session::new(world(&json.to_string()), Settings::default(), Arc::default());
        let fixture = json.to_string();
        prop_assert_eq!(test(&fixture, &recorded(&session)).failures().next().cloned(), None);
        prop_assert_eq!(test(&fixture, &bless(&fixture, "")).failures().next().cloned(), None);
    }

    #[test]
    fn any_file_fails_in_words_or_can_be_blessed(
        lines in prop::collection::vec(prop_oneof![
            PIECES,
            "> (Count|Roll|1|:undo|:step|:continue|:roll 3|:set \\{\\}|:do end)",
            "(Hello|Counting|Now 1)\\.|\\? n >= 0",
        ], 0..8)
    ) {
        let first = test(COUNTER, &lines.join("\n"));
        match &first.error {
            Some(error) => prop_assert!(error.line > 0 && !error.message.is_empty()),
            None => prop_assert_eq!(report(&bless(COUNTER, &lines.join("\n"))), ""),
        }
    }
}
