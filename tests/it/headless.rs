//! `clew run` and `clew check`, and the exit codes that scripts rely on.

use crate::command::Folder;

const WORLD: &str = r#"{"player": {"start_action": "gate"}, "variables": {"coins": 1},
 "events": [{"id": "knock", "params": ["who"]}],
 "actions": [{"id": "gate", "sequence": [
  "say 'A gate.'",
  {"block": "event_input", "options": [
   {"option": "Pay", "sequence": ["emit creak 2", "wingame"]},
   {"option": "Bribe", "if": "coins > 5", "sequence": ["wingame"]},
   {"option": "Split", "sequence": ["set coins coins / 0"]},
   {"event": "knock", "sequence": ["say '{who} knocks.'", "goto gate"]}]}]}]}"#;

fn folder(world: &str) -> Folder {
    Folder::with(&[("w/world.json", world)])
}

#[test]
fn run_plays_and_debugs_in_plain_lines() {
    let ran = folder(WORLD).clew(&["run", "w"], "sing\n:why bribe\n:step\n!knock Ada\n:c\npay\n");
    insta::assert_snapshot!(ran.out);
    assert_eq!(ran.code, Some(0));
}

#[test]
fn run_exits_with_1_only_if_it_ends_at_a_fault() {
    folder(WORLD).clew(&["run", "w"], "split\n").gave(1, &["Fault at world.json:8"]);
    folder(WORLD).clew(&["run", "w"], "split\n:undo\n").gave(0, &["Took back `Split`"]);
}

#[test]
fn input_as_people_save_it_plays_the_same() {
    let clean = folder(WORLD).clew(&["run", "w"], "!knock Ada\n1\n");
    assert_eq!(folder(WORLD).clew(&["run", "w"], "\u{feff}!knock Ada\r\n\r\n1").out, clean.out);
    folder(WORLD).clew(&["run", "w"], b"\xff\n1\n").gave(0, &["UTF-8", "You have won"]);
}

#[test]
fn a_world_with_errors_is_a_finding_for_check_and_a_failure_for_the_rest() {
    let broken = folder(&WORLD.replace("emit", "emot").replace("goto gate", "goto gat"));
    let problems = ["world.json:6", "`emit`", "world.json:9", "`gate`"];
    broken.clew(&["check", "w"], "").gave(1, &problems);
    for job in ["run", "serve", "test", "map"] {
        broken.clew(&[job, "w"], "").gave(2, &problems);
    }
    broken.clew(&["check", "nowhere"], "").gave(2, &["nowhere"]);
}

#[test]
fn warnings_fail_check_only_when_denied() {
    let warned = folder(&format!("{WORLD} junk"));
    warned.clew(&["check", "w"], "").gave(0, &["0 errors, 1 warning"]);
    warned.clew(&["check", "w", "--deny-warnings"], "").gave(1, &[]);
}

#[test]
fn a_problem_late_in_a_long_line_is_given_its_true_column() {
    let world = WORLD.replace('\n', " ").replace("goto gate", "goto gat");
    let column = world.find("gat\"").unwrap() + 1;
    folder(&world).clew(&["check", "w"], "").gave(1, &[&format!("world.json:1:{column}\n")]);
    let json = folder(&world).clew(&["check", "w", "--json"], "");
    json.gave(1, &[&format!("\"line\":1,\"column\":{column}")]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let loud = folder(&WORLD.replace("A gate", r"A \u001b[2J\u009b\u0007 gate"));
    let played = loud.clew(&["run", "w"], "!knock \"\\u001b[0m\"\n\x1b]0;\n:print '\x1b'\n");
    let checked = folder(&WORLD.replace("emit", "\x1b[2J")).clew(&["check", "w"], "");
    let missing = loud.clew(&["run", "\x1b[2J"], "");
    for ran in [played, checked, missing] {
        let text = ran.out + &ran.err;
        assert!(
            !text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\n'),
            "{text:?}"
        );
    }
}

#[test]
fn each_limit_on_play_is_a_fault_that_names_its_flag() {
    let runaways = [
        ("--max-steps", r#""while true", "endwhile""#),
        ("--max-depth", r#""call go""#),
        ("--max-output", r#""say 'More.'", "goto go""#),
        ("--max-memory", r#""let s 'x'", "while true", "set s s + s", "endwhile""#),
        (
            "--max-memory",
            r#""let key ''", "while len(key) < 99", "set key key + 'a'", "set player[key] 1", "endwhile""#,
        ),
    ];
    for (flag, blocks) in runaways {
        let world = format!(
            r#"{{"player": {{"start_action": "go"}}, "actions": [{{"id": "go", "sequence": [{blocks}]}}]}}"#
        );
        folder(&world).clew(&["run", "w", flag, "5000"], "").gave(1, &["runaway", "5000", flag]);
    }
}
