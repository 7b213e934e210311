//! Classic worlds in the debugger, which sees them through their spans.

use std::sync::Arc;

use super::{errand, purser};
use crate::debug::Session;
use crate::engine::testing::world;
use crate::engine::{Input, Settings, Status};

/// Plays inputs, with `;` between them.
fn session(fixture: &str, inputs: &str) -> Session {
    let mut session = Session::new(world(fixture), Settings::default(), Arc::default());
    play(&mut session, inputs);
    session
}

fn play(session: &mut Session, inputs: &str) {
    for text in inputs.split_terminator(';') {
        session.play(&Input::Text(text.into()), Vec::new()).unwrap();
    }
}

/// The debugger's answer, without the places that end its lines.
fn ask(session: &mut Session, command: &str) -> String {
    let lines = session.command(command.parse().unwrap()).unwrap().lines;
    let lines = lines.iter().filter_map(|line| line.text.split(" (world.json").next());
    lines.map(str::trim).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn paused_at(session: &Session) -> &str {
    assert_eq!(session.machine().status(), Status::Paused);
    session.machine().world().sources.text(session.machine().at().unwrap())
}

#[test]
fn an_action_and_a_node_are_stepped_in_both_directions() {
    let mut session = session(&purser(), "");
    ask(&mut session, "step");
    play(&mut session, "take coin");
    assert_eq!(paused_at(&session), "TAKE");
    ask(&mut session, "continue");
    let line = purser().lines().position(|line| line.contains("Here.")).unwrap() + 1;
    ask(&mut session, &format!("break world.json:{line}"));
    play(&mut session, "talk purser;1");
    assert_eq!(paused_at(&session), "Here.");
    ask(&mut session, "step");
    assert!(paused_at(&session).contains("TAKE_ITEM"));
    ask(&mut session, "step");
    assert_eq!(session.get("purser has coin"), Ok(true.into()));
    ask(&mut session, "back");
    assert_eq!(session.get("purser has coin"), Ok(false.into()));
}

#[test]
fn a_reload_follows_a_reworded_edge() {
    let mut session = session(&purser(), "take coin;talk purser;1");
    session.reload(world(&purser().replace("One, please.", "A ticket!")));
    assert_eq!(session.get("inventory has ticket"), Ok(true.into()));
    assert_eq!(session.machine().options()[0].label, "Thanks.");
}

#[test]
fn why_explains_a_hidden_edge() {
    let answer = ask(&mut session(&purser(), "talk purser"), "why One, please.");
    let start =
        "`One, please.` is hidden\nbecause `inventory has coin` is false\ncoin.location is quay";
    assert!(answer.starts_with(start) && answer.contains("changed by `TAKE`"), "{answer}");
}

#[test]
fn why_tells_what_starts_and_finishes_quests_and_tasks() {
    let mut session = session(&errand(), "");
    let mut answers = Vec::new();
    for (inputs, goal) in [
        ("", "voyage"),
        ("", "legend"),
        ("", "talk to bo"),
        ("talk ada", "errand"),
        ("", "fetch"),
        ("take oar", "talk to bo"),
        ("", "fetch"),
    ] {
        play(&mut session, inputs);
        answers.push(ask(&mut session, &format!("why {goal}")));
    }
    insta::assert_snapshot!(answers.join("\n\n"));
}

#[test]
fn the_state_tree_shows_quests() {
    let state = session(&errand(), "talk ada").view().state;
    let quests = state.roots().into_iter().find(|node| node.label == "quests").unwrap();
    let first = state.child(&quests, 0).unwrap();
    assert_eq!((&*first.label, first.value.as_deref()), ("Errand", Some("active")));
}
