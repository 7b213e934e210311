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
    playback: &mut Playback,
    text: &str,
    interrupt: &Interrupt,
) -> Result<Vec<AnswerLine>, Refusal> {
    let text = text.trim_start_matches('!').trim_matches(['\'', '"', '`']);
    let meant =
        match playback.machine.interpret(&Input::Text(text.into()), Vec::new()).map(|it| it.change)
        {
            Ok(Change::Command(command)) => fold(&command).into_owned(),
            Ok(Change::Choice(choice)) if text.parse::<usize>().is_ok() => {
                fold(&choice.label).into_owned()
            }
            _ => fold(text).into_owned(),
        };
    let machine = &playback.machine;
    let (world, candidates) = (machine.world(), machine.candidates());
    let mut explainer = Explainer { machine, lines: Vec::new() };
    // A task is often named like the command that finishes it.
    let goals = world.entities_named(text).iter().filter(|it| it.kind >= EntityKind::Quest);
    goals.for_each(|goal| explainer.explain_quest(world.entity(goal.index)));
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
