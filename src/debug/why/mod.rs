//! `why`: what keeps an option, a command, an event or a quest from being on offer.

mod elsewhere;
mod setters;

use self::setters::setters;
use super::{AnswerLine, Session};
use crate::engine::{Candidate, Change, Input, Key, ListingKind, Obstacle, Refusal, RefusalCode};
use crate::source::{Span, did_you_mean, fold};
use crate::world::{ATTR, EntityId, EntityKind};

/// Of matches, and of the places that set one value.
const MOST_SHOWN: usize = 8;

impl Session {
    pub(super) fn why(&mut self, text: &str) -> Result<(), Refusal> {
        let text = text.trim_start_matches('!').trim_matches(['\'', '"', '`']);
        let (world, candidates) = (self.machine.world().clone(), self.machine.candidates());
        // A task is often named like the command that finishes it.
        let goals = world.entities_named(text).iter().filter(|it| it.kind >= EntityKind::Quest);
        goals.for_each(|goal| self.explain_quest(world.entity(goal.index)));
        if !self.remarks.is_empty() {
            return Ok(());
        }
        let meant =
            match self.machine.interpret(&Input::Text(text.into()), Vec::new()).map(|it| it.change)
            {
                Ok(Change::Command(command)) => fold(&command).into_owned(),
                Ok(Change::Choice(choice)) if text.parse::<usize>().is_ok() => {
                    fold(&choice.label).into_owned()
                }
                _ => fold(text).into_owned(),
            };
        let is_exact = |label: &str| fold(label) == meant || fold(label) == format!("go {meant}");
        let is_near = |label: &str| {
            fold(label).contains(&meant) || meant.starts_with(&format!("{} ", fold(label)))
        };
        for fits in [&is_exact as &dyn Fn(&str) -> bool, &is_near] {
            let here: Vec<_> =
                candidates.iter().filter(|it| fits(&it.listing.label)).take(MOST_SHOWN).collect();
            here.iter().for_each(|candidate| self.explain_candidate(candidate));
            if here.is_empty() {
                self.explain_elsewhere(&world, fits);
            }
            if !self.remarks.is_empty() {
                return Ok(());
            }
        }
        let hint = did_you_mean(text, candidates.iter().map(|it| it.listing.label.as_str()));
        RefusalCode::BadCommand.refuse(format!(
            "The world has no option, command, exit, event or quest like `{text:.80}`{hint}"
        ))
    }

    fn remark_at(&mut self, span: Option<Span>, text: &str) {
        let location = span.map(|span| self.machine.world().sources.locate(span));
        let text = location.as_ref().map_or(text.into(), |location| format!("{text} ({location})"));
        self.remarks.push(AnswerLine { text, location, moment: None });
    }

    fn explain_candidate(&mut self, Candidate { listing, obstacle }: &Candidate) {
        let signature = listing.signature();
        let Some(obstacle) = obstacle else {
            let state = if matches!(listing.kind, ListingKind::Choice | ListingKind::Command) {
                "on offer"
            } else {
                "awaited"
            };
            return self.remark_at(listing.span, &format!("`{signature}` is {state}"));
        };
        // A player can still type a command, and is told that it does not work.
        let state = if listing.kind == ListingKind::Command { "blocked" } else { "hidden" };
        self.remark_at(listing.span, &format!("`{signature}` is {state}"));
        self.explain_obstacle(obstacle);
    }

    fn explain_obstacle(&mut self, obstacle: &Obstacle) {
        let readings: Vec<_> = obstacle.readings.iter().map(ToString::to_string).collect();
        // Where the clause is a lone name, its value says it all.
        let lone = readings.iter().find(|it| it.starts_with(&format!("{} is ", obstacle.cause)));
        let cause = match (lone, obstacle.clause) {
            (Some(reading), _) => reading.clone(),
            (None, Some(_)) => format!("`{}` is false", obstacle.cause),
            (None, None) => obstacle.cause.clone(),
        };
        self.remark_at(obstacle.clause, &format!("  because {cause}"));
        for (reading, text) in obstacle.readings.iter().zip(readings) {
            if text != cause {
                self.remark(format!("  {text}"));
            }
            reading.key.inspect(|&key| self.list_setters(key));
        }
    }

    fn list_setters(&mut self, key: Key) {
        let world = self.machine.world().clone();
        let places = setters(&world, key);
        for &span in places.iter().take(MOST_SHOWN) {
            let code = world
                .sources
                .text(span)
                .trim_matches('"')
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            self.remark_at(Some(span), &format!("    can be changed by `{code:.60}`"));
        }
        let is_portable =
            |id| self.machine.store().get(&world, Key::Attr(id, ATTR.portable)).is_truthy();
        match key {
            _ if places.len() > MOST_SHOWN => {
                self.remark(format!("    and in {} more places", places.len() - MOST_SHOWN))
            }
            Key::Location(id) if is_portable(id) => {
                self.remark("    it is portable, so `take` and `drop` move it")
            }
            Key::Var(_) | Key::Attr(..) | Key::Location(_)
                if places.is_empty() && key != Key::Location(EntityId::PLAYER) =>
            {
                self.remark("    nothing in the world changes it");
            }
            _ => {}
        }
    }
}
