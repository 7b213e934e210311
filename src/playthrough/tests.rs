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

fn trial(fixture: &str, text: &str) -> Trial {
    run(&world(fixture), Settings::default(), &SourceFile::new("t.play", text), &Arc::default())
}

fn report(text: &str) -> String {
    let trial = trial(COUNTER, text);
    let failures = trial.failures().map(|it| format!("{}: {}", it.line, it.message));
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
    record(session.machine().world(), Limits::default(), &session.route().unwrap(), "").unwrap()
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
    let error = |text| trial(COUNTER, text).error.map(|it| format!("{}: {}", it.line, it.message));
    assert_eq!(
        error("> Divide").unwrap(),
        "1: the story faults at world.json:12: division by zero"
    );
    assert!(error("\n> Dance").unwrap().starts_with("2: `Dance` is refused."));
    assert!(error("> :save x").unwrap().contains("cannot be used here"));
    assert!(error("? nobody").unwrap().starts_with("1: `nobody` fails"));
    assert!(error("#\nversion 2").unwrap().starts_with("2: this playthrough is of version 2"));
}

#[test]
fn blessing_changes_only_the_output_lines() {
    let old = "# Top\nseed 3\n> Count\nCounting.\n# Why\nOld.\n\n? n == 1\n> Script\n# End";
    let new = "# Top\nseed 3\nHello.\n> Count\nCounting.\n# Why\nNow 1.\n~ counted 1 'up'\n\n? n == 1\n> Script\nSome.\n# End\n";
    assert_eq!(trial(COUNTER, old).blessed, new);
    assert_eq!(report(new), "");
}

#[test]
fn a_failure_leads_to_the_block_that_says_the_wrong_line() {
    let failure = trial(COUNTER, "seed 4\nHello.\n> Count\nCounting.\nWrong.").mismatch.unwrap();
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
    assert!(text.starts_with("version 1\nseed 7\nHello.\n> :set {\"clock\":12}\n> Roll\nAt 12.\n"));
    assert!(
        text.ends_with("> :step\n> Roll\n> :step\nAt 12.\n> :roll 5\n> :continue\n5\n"),
        "{text}"
    );
    assert_eq!(report(&text), "");
}

#[test]
fn coverage_counts_blocks_options_and_lua_lines() {
    let route = trial(COUNTER, "> Script\n> Script").route;
    let coverage = Coverage::measure(&world(COUNTER), Settings::default(), [&route]);
    assert_eq!(Unit::ALL.map(|unit| coverage.tally(unit)), [(3, 11), (1, 4), (2, 3)]);
    assert_eq!(coverage.marks()["f.lua"], [(2, true), (3, false), (5, true)]);
    let lcov = coverage.lcov("".as_ref());
    assert!(lcov.starts_with("TN:\nSF:f.lua\nDA:2,2\nDA:3,0\nDA:5,2\n"), "{lcov}");
    assert!(lcov.contains("DA:11,2\nBRDA:11,0,0,2\n"), "{lcov}");
}

const PIECES: &str =
    "(> |\\? |~ |#|\\\\|seed 7|version 2|[ \t\r\n\u{1b}\u{feff}\u{a0}\u{2028}>?~:!a東]){0,8}";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_said_text_is_recorded_so_that_it_passes(text in PIECES) {
        let json = serde_json::json!({
            "player": {"start_action": "main"}, "variables": {"text": text},
            "actions": [{"id": "main", "sequence": ["say text", "emit e text"]}]});
        let session = Session::new(world(&json.to_string()), Settings::default(), Arc::default());
        let fixture = json.to_string();
        prop_assert_eq!(trial(&fixture, &recorded(&session)).failures().next().cloned(), None);
        prop_assert_eq!(trial(&fixture, &trial(&fixture, "").blessed).failures().next().cloned(), None);
    }

    #[test]
    fn any_file_fails_in_words_or_can_be_blessed(
        lines in prop::collection::vec(prop_oneof![
            PIECES,
            "> (Count|Roll|1|:undo|:step|:continue|:roll 3|:set \\{\\}|:do end)",
            "(Hello|Counting|Now 1)\\.|\\? n >= 0",
        ], 0..8)
    ) {
        let first = trial(COUNTER, &lines.join("\n"));
        match &first.error {
            Some(error) => prop_assert!(error.line > 0 && !error.message.is_empty()),
            None => prop_assert_eq!(report(&first.blessed), ""),
        }
    }
}
