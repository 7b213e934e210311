//! Worlds loaded from text and then played, to see that they mean what they say.

mod blocks;
mod classic;
mod commands;
mod events;
mod expressions;
#[cfg(feature = "studio")]
mod fixes;
mod fuzz;
mod layout;
mod limits;
mod manual;
mod patching;
pub(super) mod reloading;

use crate::engine::testing::{sources, world};
use crate::engine::{Line, ListingKind, Machine, Settings, Status, Unobserved};

/// Plays the `>` lines of a transcript, and expects all of it back, apart from indentation.
///
/// A `?` line must be true. Choices are shown as `1. label`, a refusal as `refused: MESSAGE`, cut
/// at the `…` of the expected line, and an ending or a fault as its status in brackets.
#[track_caller]
pub(super) fn play(fixture: &str, transcript: &str) {
    let expected: Vec<_> = transcript.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    let mut machine = Machine::new(world(fixture), Settings::default());
    machine.run(&mut Unobserved);
    let mut actual = shown(&mut machine);
    for &line in &expected {
        if let Some(test) = line.strip_prefix("? ") {
            let value = machine.evaluate(test, 0).map(|look| look.value);
            actual.push(if value == Ok(true.into()) { line.into() } else { format!("{value:?}") });
        } else if let Some(input) = line.strip_prefix("> ") {
            actual.push(line.into());
            let Ok(Line::Input(input)) = Line::parse(input) else { panic!("not an input: {line}") };
            match machine.play(&input, &mut Unobserved) {
                Ok(_) => actual.extend(shown(&mut machine)),
                Err(refusal) => actual.push(format!("refused: {}", refusal.message)),
            }
        }
    }
    for (actual, expected) in actual.iter_mut().zip(&expected) {
        if expected.strip_suffix('…').is_some_and(|start| actual.starts_with(start)) {
            *actual = (*expected).into();
        }
    }
    assert!(actual == expected, "the story went:\n{}", actual.join("\n"));
}

fn shown(machine: &mut Machine) -> Vec<String> {
    let said: Vec<_> = machine.take_output().map(|output| output.to_string()).collect();
    let mut lines: Vec<_> = said.iter().flat_map(|text| text.lines()).map(String::from).collect();
    let choices = machine.options().into_iter().filter(|it| it.kind == ListingKind::Choice);
    lines.extend((1..).zip(choices).map(|(number, it)| format!("{number}. {}", it.label)));
    lines.extend(machine.question().map(|question| question.text.to_string()));
    if machine.status() != Status::Waiting {
        lines.push(format!("[{}]", machine.status().name()));
    }
    lines
}

/// Expects exactly these problems, each as `severity code: the text that it points at`.
#[track_caller]
pub(super) fn problems(fixture: &str, expected: &[&str]) {
    let sources = sources(fixture);
    let diagnostics = super::load(&sources).diagnostics;
    let line = |it: &crate::source::Diagnostic| {
        let severity = if it.is_error() { "error" } else { "warning" };
        format!("{severity} {}: {}", it.code, sources.text(it.span))
    };
    assert_eq!(diagnostics.iter().map(line).collect::<Vec<_>>(), expected, "{diagnostics:#?}");
}

/// A small world that starts by running these blocks.
fn running(blocks: &str) -> String {
    format!(
        r#"{{"player": {{"start_room": "hall", "start_action": "main", "mana": 5}},
        "variables": {{"gold": 3, "bag": [1, 2]}},
        "rooms": [{{"id": "hall", "items": ["lamp", "rusty-key"]}}, {{"id": "King's Hall", "short_desc": "Gilt."}}],
        "items": [{{"id": "lamp", "oil": 2}}, {{"id": "rusty-key"}}, {{"id": "owl"}}],
        "npcs": [{{"id": "cook", "in": "hall"}}, {{"id": "owl"}}],
        "actions": [{{"id": "main", "sequence": [{blocks}]}},
            {{"id": "add <a> <b>", "sequence": ["return a + b"]}},
            {{"id": "the end", "sequence": ["say 'Fin.'"]}}]}}"#
    )
}
