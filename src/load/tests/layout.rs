//! Files as people save them, and how several make one world.

use super::{play, problems};
use crate::engine::testing::sources;
use crate::load::load;
use crate::source::{SourceFile, Sources};

const CAFE: &str = r#"// A comment.
{
  "player": {"start_room": " CAFÉ ", /* and another */ "start_action": "Über",},
  "rooms": [{"id": "café", "short_desc": "Crème.",},],
  "actions": [{"id": "über", "sequence": ["say 'one'", "say Café.id"]}],
}"#;

#[test]
fn line_ends_a_bom_tabs_and_decomposed_accents_change_nothing() {
    let saved = [
        CAFE.to_owned(),
        format!("\u{feff}{}", CAFE.replace('\n', "\r\n")),
        CAFE.replace('\n', "\r"),
        CAFE.replace("  ", "\t").replace("say ", "say\\t"),
        CAFE.replace('É', "E\u{301}").replace("Café", "Cafe\u{301}"),
    ];
    for text in saved {
        problems(&text, &[]);
        play(&text, "Crème.\none\ncafé");
        let broken = sources(&text.replace("\"say", "\"sya"));
        assert_eq!(broken.locate(load(&broken).diagnostics[0].span).line, 5);
    }
}

#[test]
fn another_encoding_is_named_at_its_first_bad_byte() {
    let latin: Vec<u8> = CAFE.chars().map(|c| c as u8).collect();
    let utf16 = format!("\u{feff}{CAFE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let unmarked = "{\"player\": {}}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(latin, 3), (utf16, 1), (unmarked, 1)] {
        let sources = Sources::new([SourceFile::from_bytes("w.json", bytes)]);
        let [only] = &load(&sources).diagnostics[..] else { panic!("one problem was expected") };
        assert!(only.message.contains("not UTF-8"), "{}", only.message);
        assert_eq!(sources.locate(only.span).line, line);
    }
}

#[test]
fn curly_quotes_are_named_in_json_and_in_blocks_but_are_fine_in_text() {
    problems("{“player”: {}}", &["error curly-quotes: “"]);
    problems(&CAFE.replace("'one'", "‘one’"), &["error curly-quotes: ‘"]);
    problems(&CAFE.replace("'one'", "'“one’s”'"), &[]);
}

#[test]
fn files_merge_and_one_may_be_a_lone_action() {
    let world = r#"{"player": {"start_action": "main", "hp": 1}}
--- game/b.json
{"id": "main", "sequence": ["say player.hp + gold"]}
--- game/a.wdl
{"clew": 1, "variables": {"gold": 2}}
--- notes.json
{"name": "tools"}
--- new.json
"#;
    problems(world, &["warning empty-file: ", "warning not-a-world: {"]);
    play(world, "3\n[ended]");
}

#[test]
fn the_last_of_two_keys_wins() {
    let world = r#"{"player": {"start_action": ["say 1"], "start_action": ["say 2"]}}"#;
    problems(world, &[r#"warning duplicate-key: "start_action""#]);
    play(world, "2\n[ended]");
}

#[test]
fn each_kind_has_its_own_namespace() {
    let world = r#"{"player": {"start_room": "x"}, "rooms": [{"id": "x"}], "items": [{"id": "x"}],
        "npcs": [{"id": "x"}], "events": [{"id": "x"}], "actions": [{"id": "x", "sequence": []}]}"#;
    problems(world, &[]);
    problems(
        &format!("{world}\n--- z.json\n{{\"ROOMS\": {{\"X\": {{}}}}}}"),
        &["error duplicate-id: X"],
    );
}

#[test]
fn a_broken_file_does_not_make_errors_of_the_names_in_it() {
    let world = "{\"player\": {\"start_room\": \"b\"}}\n--- r.json\n{\"rooms\": [{\"id\": \"a\"} {\"id\": \"b\"}]}";
    problems(world, &["error json-syntax: }"]);
}

#[test]
fn what_chiventures_reader_forgives_is_a_warning() {
    let world = r#"{"player": {"start_action": ['say [a, b, c]']}, "variables": {"a": True,"b": NULL , "c": FALSE}}"#;
    let expected =
        ["'say [a, b, c]'", "True", "NULL", "FALSE"].map(|it| format!("warning loose-json: {it}"));
    problems(world, &expected.each_ref().map(String::as_str));
    play(world, "[true, nil, false]\n[ended]");
}
