use std::sync::Arc;

use proptest::prelude::*;

use crate::engine::testing::{seeded, sources};
use crate::load::tests::reloading::outcome;
use crate::load::{Loader, load};
use crate::source::Sources;
use crate::world::World;

fn story(text: &str) -> Sources {
    let mut files = text.split("\n--- ");
    let first = files.next().map(|text| ("s.ink", text));
    Sources::from_texts(first.into_iter().chain(files.filter_map(|file| file.split_once('\n'))))
}

#[track_caller]
fn check(sources: &Sources, expected: &[&str]) {
    let found = load(sources).diagnostics;
    let found: Vec<_> = found.iter().map(|problem| problem.summary(sources)).collect();
    assert_eq!(found, expected);
}

#[test]
fn every_unknown_name_is_reported_with_what_was_meant() {
    check(
        &story(
            "VAR gold = 0\n{glod}\n~ spnd(1)\n~ spend()\n-> hal\n== hall\n-> cellar.stair\n== cellar\n= stairs\n-> spend(1)\n== function spend(n)\n-> hall\n",
        ),
        &[
            "s.ink:2: there is no variable `glod`; did you mean `gold`?",
            "s.ink:3: there is no function `spnd`; did you mean `spend`?",
            "s.ink:4: `spend` takes 1 argument, but this gives 0",
            "s.ink:5: there is no knot, stitch or label `hal` here; did you mean `hall`?",
            "s.ink:7: `cellar` has no stitch or label `stair`; did you mean `stairs`?",
            "s.ink:10: `spend` is a function: call it with `~ spend()`",
            "s.ink:12: a function cannot divert: use `~ return`, or make it a tunnel",
        ],
    );
}

#[test]
fn loose_ends_and_notes_are_warnings() {
    check(
        &story("TODO: rhyme\n-> a\n== a\n* One\n* Two -> END\n"),
        &[
            "s.ink:1: TODO: rhyme",
            "s.ink:4: the story runs out of content after this line: add a choice, a divert, `-> DONE` or `-> END`",
        ],
    );
}

#[test]
fn includes_are_found_with_either_slash_and_cycles_are_refused() {
    check(
        &story(
            "INCLUDE Parts\\a.ink\n-> b\n--- parts/a.ink\nINCLUDE parts/b.ink\n--- parts/b.ink\n== b\n-> END",
        ),
        &[],
    );
    check(
        &story(
            "INCLUDE a.ink\nINCLUDE gone/away.ink\n--- a.ink\nINCLUDE b.ink\n--- b.ink\nINCLUDE a.ink",
        ),
        &[
            "b.ink:1: these files include each other: a.ink → b.ink → a.ink",
            "s.ink:2: there is no ink file `gone/away.ink`: it must end in `.ink`, and be in the story's folder or below it",
        ],
    );
}

#[test]
fn a_world_has_only_the_ink_that_it_names() {
    let world = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}]}"#;
    let sources = sources(&format!("{world}\n--- stray.ink\nVAR x = {{"));
    check(&sources, &[]);
    assert!(load(&sources).world.unwrap().variables.is_empty());
}

#[test]
fn first_values_may_name_each_other_but_not_themselves() {
    check(&story("VAR a = B\nCONST B = C\nCONST C = -2\nCONST C = -2\n{a}"), &[]);
    check(
        &story("CONST A = A\n"),
        &["s.ink:1: the first value of `A` depends on itself, or on too many others"],
    );
}

#[test]
fn an_edit_compiles_only_the_knots_that_it_can_affect() {
    let text = "VAR x = 0\n-> a\n== a\nOne.\n-> b\n== b\n~ temp t = x\n* (l) {t} Two.\n- -> c\n== c\n-> END\n";
    let mut loader = Loader::default();
    let before = loader.load(&story(text)).world.unwrap();
    let edited = story(&text.replace("One.", "Longer.\n-> b\n== new\nNew."));
    let after = loader.load(&edited).world.unwrap();
    let stamp = |world: &Arc<World>, name| world.find_routine(name).unwrap().stamp;
    let kept = ["s.ink", "a", "b", "c"].map(|name| stamp(&before, name) == stamp(&after, name));
    assert_eq!(kept, [true, false, true, true]);
    let fresh = load(&edited).world.unwrap();
    assert_eq!(format!("{:?}", after.routines), format!("{:?}", fresh.routines));
}

#[test]
fn a_knot_that_is_defined_twice_has_the_problems_of_a_fresh_load() {
    let (plain, labelled) = ("== a\n-> END\n", "== a\n- (g) -> END\n");
    let mut loader = Loader::default();
    for [first, second] in [[labelled, plain], [plain, labelled]] {
        let sources = story(&format!("{first}{second}== b\n-> a.g"));
        assert_eq!(loader.load(&sources).diagnostics, load(&sources).diagnostics);
    }
}

const LINES: &[&str] = &[
    "VAR x = 0",
    "VAR y = -> b",
    "CONST C = 1",
    "LIST l = p, (q)",
    "EXTERNAL e()",
    "~ temp t = 2",
    "== a",
    "== b",
    "= s",
    "= u(n)",
    "== function f(ref r)",
    "== function e()",
    "Text {x} {C} {a|b} <>",
    "{l ? p: {t}}",
    "~ x = f(x) + e()",
    "~ r = 1",
    "* (k) [One] -> a",
    "+ {a.k} Two",
    "- (g)",
    "-> a.g",
    "-> s",
    "-> u(1)",
    "<- b",
    "-> y ->",
    "->->",
    "{TURNS_SINCE(-> a)}",
    "// note",
    "-> END",
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_load_after_any_edit_equals_a_fresh_one(
        edits in prop::collection::vec((0..40_usize, prop::option::weighted(0.7, 0..LINES.len())), 1..12),
    ) {
        let sound = [0, 1, 2, 3, 4, 5, 6, 12, 16, 17, 18, 20, 8, 13, 14, 21, 9, 22, 27, 7, 25, 19, 10, 15];
        let mut lines: Vec<_> = sound.map(|line| LINES[line]).into();
        let (mut loader, mut plain) = (Loader::default(), Loader::default());
        plain.load(&story(&lines.join("\n")));
        assert!(loader.index(&story(&lines.join("\n"))).world.is_some());
        for (at, added) in edits {
            let before = lines.clone();
            match added {
                Some(line) => lines.insert(at % lines.len(), LINES[line]),
                None => _ = lines.remove(at % lines.len()),
            }
            let sources = story(&lines.join("\n"));
            let (kept, fresh) = (loader.index(&sources), crate::load::index(&sources));
            prop_assert_eq!((&kept.diagnostics, &kept.mentions), (&fresh.diagnostics, &fresh.mentions));
            let code = |world: &Option<Arc<World>>| world.as_ref().map(|it| format!("{:?}", it.routines));
            prop_assert_eq!(code(&kept.world), code(&fresh.world));
            prop_assert_eq!(outcome(plain.load(&sources)), outcome(load(&sources)));
            if fresh.world.is_none() {
                lines = before;
            }
        }
    }
}

#[test]
fn the_examples_in_the_manual_load() {
    let blocks = include_str!("../../../docs/ink.md").split("```").skip(1).step_by(2);
    let blocks: Vec<_> = blocks.filter_map(|block| block.split_once('\n')).collect();
    let [("ink", alone), _, ("json", world), ("ink", talk), ..] = blocks[..] else {
        panic!("{blocks:?}")
    };
    check(&story(alone), &[]);
    let lua = "function fare(bags) return 3 + bags end";
    check(&sources(&format!("{world}\n--- talk.ink\n{talk}\n--- fare.lua\n{lua}")), &[]);
}
