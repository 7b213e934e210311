//! What is at a limit loads and plays, and what is past it is refused by name.

use super::{play, running};
use crate::engine::testing::sources;
use crate::load::json::MAX_JSON_DEPTH;
use crate::load::syntax::{MAX_EXPRESSION_DEPTH, MAX_OPERATORS};
use crate::load::{Loader, load};
use crate::world::MAX_VALUE_DEPTH;

const FAR_TOO_MANY: usize = 20_000;

#[track_caller]
fn refused(world: &str, limit: usize) {
    let diagnostics = load(&sources(world)).diagnostics;
    let [only] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert!(only.code == "too-deep" && only.text().contains(&limit.to_string()), "{only:?}");
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn json_nesting() {
    refused(&"[".repeat(FAR_TOO_MANY), MAX_JSON_DEPTH);
    let (open, close) =
        (r#"{"block": "event_input", "options": [{"fallback": true, "sequence": ["#, "]}]}");
    play(&running(&nested(open, "\"say 1\"", close, MAX_JSON_DEPTH / 4 - 1)), "1");
    refused(&running(&nested(open, "\"say 1\"", close, MAX_JSON_DEPTH / 4)), MAX_JSON_DEPTH);
}

#[test]
fn the_files_share_one_allowance_of_values() {
    let (mut loader, sources) = (Loader::default(), sources("[1, 2]\n--- z.json\n{\"a\": 3}"));
    let mut refusals = |room| -> Vec<_> {
        let documents = loader.parse(&sources, room);
        let problems = documents.iter().flat_map(|document| &document.diagnostics);
        problems.map(|it| (sources.text(it.span), it.text().contains("5000000"))).collect()
    };
    assert_eq!([6, 5, 6].map(&mut refusals), [vec![], vec![("3", true)], vec![]]);
}

#[test]
fn value_nesting() {
    let limit = MAX_VALUE_DEPTH as usize;
    let world = |depth| running("").replace("[1, 2]", &nested("[", "", "]", depth));
    play(&world(limit), "? len(bag) == 1");
    refused(&world(limit + 1), limit);
}

#[test]
fn expression_nesting_of_every_kind() {
    let limit = MAX_EXPRESSION_DEPTH as usize;
    let kinds = [
        ("(", ")"),
        ("[", "]"),
        ("{k: ", "}"),
        ("abs(", ")"),
        ("not ", ""),
        ("- ", ""),
        ("eq 1 ", ""),
        ("1 ? 1 : ", ""),
    ];
    for (open, close) in kinds {
        let world =
            |depth| running(&format!("\"let x {}\", \"say 1\"", nested(open, "1", close, depth)));
        play(&world(limit), "1");
        refused(&world(limit + 1), limit);
        refused(&world(FAR_TOO_MANY), limit);
    }
}

#[test]
fn chains_of_operators() {
    let limit = MAX_OPERATORS as usize;
    play(&running(&format!("\"say 0{}\"", " + 1".repeat(limit))), &limit.to_string());
    for link in [" + 1", " and 1", ".k", "[0]"] {
        refused(&running(&format!("\"say bag{}\"", link.repeat(FAR_TOO_MANY))), limit);
    }
}

#[test]
fn blocks_nest_without_a_limit() {
    play(&running(&nested("\"if true\", ", "\"say 1\"", ", \"endif\"", FAR_TOO_MANY)), "1");
}

#[test]
fn every_error_is_reported_but_only_the_first_hundred_get_a_suggestion() {
    let diagnostics = load(&sources(&running(&"\"say glod\",".repeat(300)))).diagnostics;
    let suggested = diagnostics.iter().filter(|it| it.text().contains("`gold`")).count();
    assert_eq!((diagnostics.len(), suggested), (300, 100));
}
