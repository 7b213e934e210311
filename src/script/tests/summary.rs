use proptest::prelude::*;

use crate::script::{Effect, Name, Site, effects, summary, texts};
use crate::source::{SourceFile, Sources};

fn sites(code: &str) -> Vec<Site> {
    effects(&Sources::from_texts([("a.lua", code)]))
}

/// Each effect in brief, with `?` for an unknown name and `~` before one that is not explicit.
#[track_caller]
fn check(code: &str, expected: &[&str]) {
    let show = |site: &Site| {
        let text = format!("{}{:?}", if site.is_explicit { "" } else { "~" }, site.effect);
        let text = text.replace("Unknown", "?").replace("Known", "");
        let words = text.split(|c: char| " \"(){}[],".contains(c));
        words.filter(|it| !it.is_empty() && !it.ends_with(':')).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(sites(code).iter().map(show).collect::<Vec<_>>(), expected);
}

fn may_do_anything(code: &str) -> bool {
    let found: Vec<Effect> = sites(code).into_iter().map(|site| site.effect).collect();
    found.contains(&Effect::Call(Name::Unknown)) && found.contains(&Effect::Choose)
}

#[test]
fn reads_and_writes_are_followed_through_locals() {
    check("story.vars.gold = story.vars['fee']", &["ReadVariable fee", "WriteVariable gold"]);
    check(
        "local s = require 'story'; local v, k = s.vars, 'a' .. 'b'; v[k] = 1",
        &["WriteVariable ab"],
    );
    check("local lamp = story.items.lamp\nlamp.lit =\ntrue", &["WriteAttribute lamp lit"]);
    check("function f(who, k) who[k] = who.hp end", &["ReadAttribute ? hp", "WriteAttribute ? ?"]);
    check("local t = {}; t[k] = t.x; u[#u + 1] = 1 -- story.vars.x = 1", &[]);
    check("local story = {}; story.win()", &[]);
    check("for k in pairs(story.vars) do end", &["ReadVariable ?"]);
}

#[test]
fn calls_name_what_they_are_given() {
    check("story.give(story.items.key); story.teleport 'hall'", &["Move key", "Teleport hall"]);
    check("local run = story.call; run('a'); run(name)", &["Call a", "Call ?"]);
    check("local name = 'a'; function f() name = 'b' end; story.call(name)", &["Call ?"]);
    check("package.loaded.story.lose()", &["End Lost"]);
    check("_G.story.win(math.random(6))", &["Roll", "End Won"]);
}

#[test]
fn a_wait_knows_how_many_results_are_kept() {
    check("story.wait('a', 'b')", &["Wait a b Some 0"]);
    check("local x, name, first =\n1, story.wait{'a'}", &["Wait a Some 2"]);
    check("local ok, name, first = pcall(story.wait, 'a')", &["Wait a Some 2"]);
    check("x = (story.wait 'a')", &["Wait a Some 1"]);
    for code in ["x = {story.wait 'a'}", "return story.wait 'a'", "x = select(2, story.wait 'a')"] {
        check(code, &["Wait a None"]);
    }
    check("local names = {'a'}; add(names); story.wait(names)", &["Wait ? Some 0"]);
}

#[test]
fn comparisons_have_their_constant_on_the_right() {
    check(
        "local TOP = -3; x = TOP < a or b == 'it\\'s' or c >= d",
        &[
            "Compare Greater Some Int -3",
            "Compare Equal Some Str it's",
            "Compare GreaterOrEqual None",
        ],
    );
}

#[test]
fn what_cannot_be_followed_may_be_anything() {
    check("helper(story.vars)", &["~ReadVariable ?", "~WriteVariable ?"]);
    check("t = {go = story.wait}", &["~Wait ? None"]);
    check("local v = story.vars; v = nil", &["~ReadVariable ?", "~WriteVariable ?"]);
    check("setmetatable({}, {__newindex = story.player})", &["WriteAttribute player ?"]);
    for code in ["f(story)", "story[k]()", "load(code)()", "require(name)", "_G[k]()", "x = = 1"] {
        assert!(may_do_anything(code), "{code}");
    }
}

#[test]
fn unusual_but_valid_lua_is_parsed() {
    let code =
        "#!/bin/lua\n;; while x do ; break; x = 1 end; local y <const> = 0x1p4 // 1; goto z ::z::";
    check(code, &[]);
}

#[test]
fn spans_cover_the_code_and_name_the_file() {
    let sources =
        Sources::from_texts([("a.json", "{}"), ("b.lua", "-- é\nx = 1; story.vars.n = 2")]);
    assert_eq!(sources.text(effects(&sources)[0].span), "story.vars.n");
}

#[test]
fn no_depth_overflows_a_small_stack() {
    let nest = |count: usize| {
        let shapes =
            [("(", ")"), ("{", "}"), ("f(", ")"), ("function() return ", " end"), ("- ", "")];
        let chains =
            [" + 1", " .. a", " or (a + a)"].map(|tail| format!("1{}", tail.repeat(count * 10)));
        let nested =
            shapes.map(|(open, close)| format!("{}1{}", open.repeat(count), close.repeat(count)));
        nested
            .into_iter()
            .chain(chains)
            .map(|code| may_do_anything(&format!("x = {code}")))
            .collect::<Vec<_>>()
    };
    let run = move || {
        assert_eq!(nest(15), [false; 8]);
        assert_eq!(nest(90)[..5], [false; 5]);
        assert!(!may_do_anything(&format!(
            "x = {}1{}{}",
            "f(".repeat(190),
            " + 1".repeat(400),
            ")".repeat(190)
        )));
        assert!(!may_do_anything(&format!("x = 1{}", " + 1".repeat(2300))));
        assert_eq!(nest(3000), [true; 8]);
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn functions_and_words_have_their_places() {
    let text = "local function hit() if a then end end\nreturn {strike = hit, 'it'}";
    let summary = summary(&SourceFile::new("a.lua", text));
    let callable: Vec<_> = summary.callable().collect();
    assert_eq!(&text[callable[0].name_range.clone()], "strike");
    assert_eq!(&text[callable[0].range.clone()], "function hit() if a then end end");
    assert_eq!(&text[summary.word_at(text.len() as u32 - 3).unwrap()], "it");
    let words: std::collections::BTreeSet<_> = summary.words.iter().collect();
    assert_eq!(words, ["a", "hit", "it", "strike"].into());
}

#[test]
fn only_whole_literals_are_texts() {
    let code =
        "story.say 'a'; story.say('x' .. y); story.say('x', y); story.choose{'b', k and 'c' or 'd'}
        story.call 'x'; return 'e', 'x'";
    let found = texts(&Sources::from_texts([("a.lua", code)]));
    assert_eq!(found.into_iter().map(|(_, text)| text).collect::<String>(), "abcde");
}

const PIECES: &str = "function local return end if then else elseif for in do repeat until goto break \
    story x ( ) { } [ ] [[ ]] = , ; : :: . .. ... ' \" \\ -- - < > 1 0x 1e é # \n";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

    #[test]
    fn any_text_has_a_summary(pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..12)) {
        let text = pieces.join(" ");
        let file = SourceFile::new("a.lua", text.as_str());
        for function in &summary(&file).functions {
            prop_assert_eq!(&text[function.name_range.clone()], &function.name);
        }
        prop_assert!(sites(&text).iter().all(|site| site.span.end as usize <= text.len()));
    }
}
