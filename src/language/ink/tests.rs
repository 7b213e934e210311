use std::sync::Arc;

use super::super::rename::apply;
use super::super::{Analyser, Analysis, Class, Cursor, Lexer};
use crate::source::{FileId, FileKind, Sources};

const STORY: &str = "VAR gold = 3
LIST mood = glad, grim
-> gate
== gate ==
- (again) {greet(gold)} {gate.guard.bribe}
-> guard
= guard
~ temp gift = 1
* (bribe) {mood == glad} [Pay {gift}] -> again
+ [Go] -> END
== function greet(who)
Hello.
";

fn analyse(text: &str) -> Arc<Analysis> {
    Analyser::default().analyse(Sources::from_texts([("s.ink", text)]))
}

/// Each token that is not prose, as `text:Class`.
fn coloured(text: &str) -> String {
    let mut lexer = Lexer::new(Some(FileKind::Ink));
    let line = |line: &str| {
        let tokens = lexer.line(line).tokens.into_iter().filter(|it| it.class != Class::Prose);
        tokens.map(|it| format!("{}:{:?}", line[it.bytes].trim(), it.class)).collect::<Vec<_>>()
    };
    text.lines().flat_map(line).collect::<Vec<_>>().join(" ")
}

#[test]
fn code_is_told_from_prose() {
    assert_eq!(coloured("It's a - b = c: fine"), "");
    assert_eq!(
        coloured("* (a) {n: x|y} -> b // c"),
        "*:Block (a):Function {:Interpolation n:Variable ::Interpolation |:Interpolation }:Interpolation ->:Block b:Function // c:Comment"
    );
    assert_eq!(coloured("{&one|two}"), "{:Interpolation &:Keyword |:Interpolation }:Interpolation");
    assert_eq!(
        coloured("{\n- n: /* a\nb */ é # t\n}"),
        "{:Interpolation -:Block n:Variable ::Interpolation /*:Comment a:Comment b */:Comment #:Key t:Key }:Interpolation"
    );
}

#[test]
fn every_start_of_a_line_can_be_coloured() {
    for line in STORY.lines().chain(["\\é<-é(\"é) /*é", "==é/ (", "- - (é", "{\"é"]) {
        for (end, _) in line.char_indices() {
            let tokens = Lexer::new(Some(FileKind::Ink)).line(&line[..end]).tokens;
            assert!(tokens.iter().all(|token| line[..end].get(token.bytes.clone()).is_some()));
        }
    }
}

#[test]
fn completion_offers_what_is_in_scope() {
    let analysis = analyse(STORY);
    let offered = |before: &str| {
        let lexed = Lexer::new(Some(FileKind::Ink)).line(before);
        let found =
            analysis.complete(Cursor { path: "s.ink", line: 10, before, after: "", lexed: &lexed });
        found
            .items
            .iter()
            .map(|it| format!("{}{}", it.before, it.after))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(offered("-> "), "bribe again guard gate DONE END");
    assert_eq!(offered("Go -> gate.guard."), "bribe");
    assert_eq!(offered("{g"), "gold gift glad grim guard gate greet()");
    assert_eq!(offered("~ gold = mood.gr"), "grim");
    assert_eq!(offered("The g"), "");
}

#[test]
fn a_name_leads_to_its_definition() {
    let analysis = analyse(STORY);
    let defined_on = |text: &str| {
        let symbol = analysis.symbol_at(FileId(0), STORY.find(text).unwrap() as u32).unwrap();
        analysis.sources.line_of(analysis.definitions(&symbol)[0])
    };
    assert_eq!(
        ["gold)", "greet(g", "bribe}", "glad}", "gift}", "again\n+"].map(defined_on),
        [1, 11, 9, 2, 8, 5]
    );
}

#[test]
fn a_rename_changes_one_name_of_each_path() {
    let analysis = analyse(STORY);
    let renamed = |old: &str, new: &str| {
        let symbol = analysis.symbol_at(FileId(0), STORY.find(old).unwrap() as u32).unwrap();
        let edits = analysis.rename(&symbol, new, &[])?.edits;
        Ok::<_, String>(apply(&analysis.sources, &edits).file(FileId(0)).text().to_string())
    };
    for old in ["gate", "guard", "bribe", "glad", "mood", "gift", "greet"] {
        assert_eq!(renamed(old, "fresh").unwrap(), STORY.replace(old, "fresh"));
    }
    assert!(renamed("gift", "glad").unwrap_err().contains("would change"));
    assert!(renamed("gate", "two words").unwrap_err().contains("cannot stand"));
}

#[test]
fn lints_find_what_never_runs() {
    let analysis = analyse(
        "-> a\n== a\nHi. # id: x\nHo. # id: x\n-> END\nLost.\n-> END\n= s\n-> END\n== b\n= t\n-> END\n",
    );
    let found = analysis.index.diagnostics.iter();
    let found: Vec<_> = found.map(|it| (analysis.sources.line_of(it.span), it.code)).collect();
    assert_eq!(
        found,
        [(4, "repeated-line-id"), (6, "unreachable-code"), (8, "unused-knot"), (10, "unused-knot")]
    );
}
