//! Messages that name a problem's cause, and the fixes that remove it.

use super::{play, problems, running};
use crate::engine::testing::sources;
use crate::lints::add_lints;
use crate::load::{load, unused_files};
use crate::source::Diagnostic;

fn diagnose(world: &str) -> Vec<Diagnostic> {
    let mut loaded = load(&sources(world));
    loaded.world.iter().for_each(|world| add_lints(world, &mut loaded.diagnostics));
    loaded.diagnostics.retain(|it| !matches!(it.code, "unused-action" | "unreachable-room"));
    loaded.diagnostics
}

/// Some problem of the blocks has the words, and its fix gives the other blocks, which have none.
#[track_caller]
fn check(blocks: &str, words: &str, fixed: &str) {
    let mut world = running(blocks);
    let found = diagnose(&world);
    let problem = found.iter().find(|it| it.text().contains(words));
    let fix = problem.and_then(|it| it.fix.as_ref()).unwrap_or_else(|| panic!("{found:#?}"));
    world.replace_range(fix.span.start as usize..fix.span.end as usize, &fix.replacement);
    assert_eq!(world, running(fixed));
    assert_eq!(diagnose(&world), []);
}

#[test]
fn a_suggestion_is_spelt_as_its_place_needs() {
    check(r#""sya 1""#, "did you mean `say`?", r#""say 1""#);
    check(r#""say glod""#, "did you mean `gold`?", r#""say gold""#);
    check(r#""teleport 'Kings Hall'""#, "`King's Hall`", r#""teleport 'King''s Hall'""#);
    check(
        r#"{"block": "say 1", "speker": "A"}"#,
        "`speaker`",
        r#"{"block": "say 1", "speaker": "A"}"#,
    );
    check(r#""say lamp.oill""#, "never set", r#""say lamp.oil""#);
    check(r#""if true", "end if""#, "takes no params", r#""if true", "endif""#);
}

#[test]
fn slips_in_blocks() {
    check(r#""say gold = 1""#, "to compare", r#""say gold == 1""#);
    check(r#""say true&&true""#, "`and`", r#""say true and true""#);
    check(r#""say !true""#, "`not`", r#""say not true""#);
    check(r#""call add 1, 2""#, "not commas", r#""call add 1 2""#);
    check(r#""say Hello \"you\".""#, "single quotes", r#""say 'Hello \"you\".'""#);
    check(r#""say 'Hi""#, "no closing", r#""say 'Hi'""#);
    check(r#""say 'a { b'""#, "never closed", r#""say 'a {{ b'""#);
    check(r#""say rusty-key.id""#, "subtracts", r#""say items['rusty-key'].id""#);
    check(r#""assert gold""#, "even when it is `0`", r#""assert gold != 0""#);
}

#[test]
fn characters_that_look_like_others_or_like_nothing() {
    check("\"say gold – 1\"", "an en dash (U+2013)", "\"say gold - 1\"");
    check("\"say gold\u{200b}\"", "zero-width space (U+200B)", "\"say gold\"");
    check("\"say\u{feff} 1\"", "byte order mark", "\"say 1\"");
    check("\"goto a\u{ad}dd 1 2\"", "soft hyphen", "\"goto add 1 2\"");
    check("\u{200b}\"say 1\"", "zero-width space", "\"say 1\"");
}

#[test]
fn slips_in_json() {
    const EARLY: &str = "ends the text too early";
    check(r#""say 'He said "no", and left.'""#, EARLY, r#""say 'He said \"no\", and left.'""#);
    check("\"say 'A 5\" nail.'\",\n\"end\"", EARLY, "\"say 'A 5\\\" nail.'\",\n\"end\"");
    check(r#""say 1" "say 2""#, "a comma is missing", r#""say 1", "say 2""#);
    check(r#""say 'C:\x'""#, "backslash", r#""say 'C:\\x'""#);
    let unclosed = diagnose(r#"{"player": {"start_room": "hall, "intro_text": "Hi."}}"#);
    assert_eq!(unclosed[0].text(), "this text has no closing `\"`");
}

#[test]
fn an_entry_that_two_files_have_is_loaded_once() {
    let file = r#"{"player": {"start_room": "a"}, "variables": {"n": 0}, "rooms": [{"id": "a"}],
        "global_events": [{"id": "pay", "sequence": ["set n n + 5"]}]}"#;
    let world = format!("{file}\n--- world_old.json\n{}", file.replace(", ", ",\n"));
    let copied = ["{", "n", "a", "pay"].map(|it| format!("warning duplicate-entry: {it}"));
    problems(&world, &copied.each_ref().map(String::as_str));
    assert!(diagnose(&world)[1].message.contains("in `world.json` and `world_old.json`"));
    play(&world, "> !pay\n? n == 5");
    play(
        &format!(
            "{world}\n--- z.json\n{}",
            r#"{"global_events": [{"id": "pay", "sequence": ["set n n + 1"]}]}"#
        ),
        "> !pay\n? n == 6",
    );
}

#[test]
fn files_of_other_tools_are_passed_over() {
    let world = r#"{"player": {"start_action": ["say package.id"]}}
--- package.json
{"name": "site", "name": "twice", "rules": []}
--- web/tsconfig.build.json
{ broken
--- quick.json
{"clew_save": 1, "variables": {"a b": 1}}
--- report.json
{"complete": true, "findings": []}
--- ITEMS/package.json
{"short_desc": "A parcel."}"#;
    problems(world, &[]);
    play(world, "package\n[ended]");
    assert_eq!(unused_files(&sources(world)).len(), 4);
}

#[test]
fn options_with_one_label_are_spent_apart_unless_they_share_an_id() {
    let wait = |keys: &str| {
        let options = format!(r#"{{"option": "Wait", "once": true{keys}}}, {{"option": "Go"}}"#);
        format!(r#"{{"block": "player_choice", "options": [{options}]}}"#)
    };
    play(&running(&[wait(""), wait("")].join(",")), "1. Wait\n2. Go\n> Wait\n1. Wait\n2. Go");
    let shared = wait(r#", "id": "pause""#);
    play(&running(&[&*shared, &shared].join(",")), "1. Wait\n2. Go\n> Wait\n1. Go");
}

#[test]
fn blocks_read_how_often_ink_was_visited() {
    let world = r#"{"ink": ["a.ink"], "npcs": [{"id": "pilot"}],
        "player": {"start_action": ["say quay", "call quay", "call pilot", "say '{quay} {pilot.chat} {pilot.id}'"]}}
--- a.ink
== quay
-> DONE
== pilot
= chat
-> DONE"#;
    play(world, "0\n1 1 pilot\n[ended]");
}

#[test]
fn an_older_world_may_keep_its_own_data_under_the_names_of_added_sections() {
    let world = r#"{"player": {"start_action": ["say 1"]}, "ink": ["red"], "speakers": [{"watts": 5}],
        "externals": {"react": "React"}, "messages": {"en": {}}, "uses": 3}"#;
    assert!(diagnose(world).iter().map(|it| it.code).eq(["wrong-type"; 5]));
    play(world, "1\n[ended]");
}
