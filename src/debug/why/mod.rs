//! `why`: what keeps an option, a command, an event or a quest from being on offer.

mod elsewhere;
mod explainer;
mod picks;
mod setters;

use self::explainer::{Explainer, MOST_SHOWN};
use super::answer::AnswerLine;
use super::observers::Interrupt;
use super::playback::Playback;
use crate::engine::{Change, Input, Refusal, RefusalCode};
use crate::source::{did_you_mean, fold};
use crate::world::EntityKind;

pub(super) fn why(
    playback: &Playback,
    text: &str,
    interrupt: &Interrupt,
) -> Result<Vec<AnswerLine>, Refusal> {
    let text = text.trim_start_matches('!').trim_matches(['\'', '"', '`']);
    let meant = fold(&label_meant(playback, text)).into_owned();
    let machine = &playback.machine;
    let (world, candidates) = (machine.world(), machine.candidates());
    let mut explainer = Explainer { machine, lines: Vec::new() };
    // A task is often named like the command that finishes it.
    let goals = world.entities_named(text).iter().filter(|it| it.kind >= EntityKind::Quest);
    goals.for_each(|goal| explainer.explain_quest(world.entity(goal.index)));
    if let Some(command) = machine.explain_command(text).filter(|_| explainer.lines.is_empty()) {
        explainer.explain_candidate(&command);
    }
    let is_exact = |label: &str| fold(label) == meant || fold(label) == format!("go {meant}");
    let is_near = |label: &str| {
        fold(label).contains(&meant) || meant.starts_with(&format!("{} ", fold(label)))
    };
    for fits in [&is_exact as &dyn Fn(&str) -> bool, &is_near] {
        if explainer.lines.is_empty() {
            let here = candidates.iter().filter(|it| fits(&it.listing.label)).take(MOST_SHOWN);
            here.for_each(|candidate| explainer.explain_candidate(candidate));
        }
        if explainer.lines.is_empty() {
            explainer.lines = picks::explain(playback, fits, interrupt);
        }
        if explainer.lines.is_empty() {
            explainer.explain_elsewhere(world, fits);
        }
    }
    if !explainer.lines.is_empty() {
        return Ok(explainer.lines);
    }
    let hint = did_you_mean(text, candidates.iter().map(|it| it.listing.label.as_str()));
    RefusalCode::BadCommand.refuse(format!(
        "The world has no option, command, exit, event or quest like `{text:.80}`{hint}"
    ))
}

/// The label of the option or command that typing this would take, or else the text itself.
fn label_meant(playback: &Playback, text: &str) -> String {
    if let Ok(number) = text.parse() {
        let option = playback.machine.options().into_iter().find(|it| it.number == Some(number));
        return option.map_or(text.into(), |option| option.label);
    }
    if !playback.machine.is_in_room_loop() {
        return text.into();
    }
    // The parser remembers a line that it refuses, so a copy of the story reads it.
    let mut fork = playback.fork_before(playback.cursor());
    fork.seek(playback.moment());
    match fork.machine.interpret(&Input::Text(text.into()), Vec::new()).map(|it| it.change) {
        Ok(Change::Command(command)) => command.to_string(),
        _ => text.into(),
    }
}
