//! `why`, for the options of a `pick`: how they fared when it last ran.

use super::explainer::{Explainer, MOST_SHOWN};
use crate::debug::answer::AnswerLine;
use crate::debug::observers::Interrupt;
use crate::debug::playback::Playback;
use crate::debug::timeline::Moment;
use crate::engine::{Candidate, Observer, Place};
use crate::script::Flow;
use crate::source::Span;
use crate::world::{Op, OptionKey};

/// Explains each option that fits, and every option of a `pick` whose id or action fits.
pub(super) fn explain(
    playback: &Playback,
    fits: &dyn Fn(&str) -> bool,
    interrupt: &Interrupt,
) -> Vec<AnswerLine> {
    let is_meant = |key: &OptionKey| fits(&key.label) || key.id.as_deref().is_some_and(fits);
    let routines = playback.machine.world().routines.iter();
    let picks = routines
        .flat_map(|routine| routine.code.iter().map(move |instr| (routine, instr)))
        .filter_map(|(routine, instr)| {
            let Op::Pick(pick) = &instr.op else { return None };
            let is_whole = fits(&pick.wait.name) || fits(&routine.name);
            let meant: Vec<_> =
                pick.wait.options.iter().map(|it| is_whole || is_meant(&it.key)).collect();
            meant.contains(&true).then_some((instr.span, meant))
        });
    picks
        .take(MOST_SHOWN)
        .flat_map(|(span, meant)| explain_pick(playback, span, &meant, interrupt))
        .collect()
}

fn explain_pick(
    playback: &Playback,
    span: Span,
    meant: &[bool],
    interrupt: &Interrupt,
) -> Vec<AnswerLine> {
    let mut fork = playback.fork_before(0);
    let mut visit =
        LastVisit { place: Place::Block(span), input: 0, last: None, interrupt: interrupt.clone() };
    let is_whole =
        fork.replay_each(playback.moment(), &mut visit, |visit, input| visit.input = input);
    visit.last.inspect(|&moment| fork.seek(moment));
    let mut explainer = Explainer { machine: &fork.machine, lines: Vec::new() };
    match (visit.last, fork.machine.explain_pick()) {
        _ if !is_whole => explainer.say("The search was interrupted."),
        (Some(moment), Some(candidates)) => {
            explainer.say_at(
                Some(span),
                &format!("When this `pick` was last reached, in input {}", moment.input),
            );
            explainer.lines[0].moment = Some(moment);
            for (Candidate { listing, obstacle }, _) in
                candidates.iter().zip(meant).filter(|(_, is_meant)| **is_meant)
            {
                let outcome = if obstacle.is_some() { "lost" } else { "won" };
                let name = listing.id.as_deref().unwrap_or(&listing.label);
                explainer.say_at(listing.span, &format!("`{name}` {outcome}"));
                obstacle.iter().for_each(|obstacle| explainer.explain_obstacle(obstacle));
            }
        }
        (Some(_), None) => {
            explainer.say_at(Some(span), "This `pick` faulted when it was last reached")
        }
        (None, _) => {
            explainer.say_at(Some(span), "This `pick` has not been reached on this branch")
        }
    }
    explainer.lines
}

struct LastVisit {
    place: Place,
    input: usize,
    last: Option<Moment>,
    interrupt: Interrupt,
}

impl Observer for LastVisit {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        if place == self.place {
            self.last = Some(Moment { input: self.input, step: Some(step) });
        }
        self.interrupt.stop(place, step)
    }
}
