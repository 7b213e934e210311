//! Puts an option's obstacle into words, with the places that could remove it.

use super::setters::{Setter, setters};
use crate::debug::answer::AnswerLine;
use crate::engine::{Candidate, Key, ListingKind, Machine, Obstacle};
use crate::source::Span;
use crate::world::{ATTR, EntityId};

/// Of matches, and of the places that set one value.
pub(super) const MOST_SHOWN: usize = 8;

/// The lines of an answer so far.
pub(super) struct Explainer<'a> {
    pub machine: &'a Machine,
    pub lines: Vec<AnswerLine>,
}

impl Explainer<'_> {
    pub fn say(&mut self, text: impl Into<String>) {
        self.lines.push(text.into().into());
    }

    pub fn say_at(&mut self, span: Option<Span>, text: &str) {
        let location = span.map(|span| self.machine.world().sources.locate(span));
        let text = location.as_ref().map_or(text.into(), |location| format!("{text} ({location})"));
        self.lines.push(AnswerLine { text, location, moment: None });
    }

    pub fn explain_candidate(&mut self, Candidate { listing, obstacle }: &Candidate) {
        let signature = listing.signature();
        let Some(obstacle) = obstacle else {
            let state = if matches!(listing.kind, ListingKind::Choice | ListingKind::Command) {
                "on offer"
            } else {
                "awaited"
            };
            return self.say_at(listing.span, &format!("`{signature}` is {state}"));
        };
        // A player can still type a command, and is told that it does not work.
        let state = if listing.kind == ListingKind::Command { "blocked" } else { "hidden" };
        self.say_at(listing.span, &format!("`{signature}` is {state}"));
        self.explain_obstacle(obstacle);
    }

    pub fn explain_obstacle(&mut self, obstacle: &Obstacle) {
        let readings: Vec<_> = obstacle.readings.iter().map(ToString::to_string).collect();
        // Where the clause is a lone name, its value says it all.
        let lone = readings.iter().find(|it| it.starts_with(&format!("{} is ", obstacle.cause)));
        let cause = match (lone, obstacle.clause) {
            (Some(reading), _) => reading.clone(),
            (None, Some(_)) => format!("`{}` is false", obstacle.cause),
            (None, None) => obstacle.cause.clone(),
        };
        self.say_at(obstacle.clause, &format!("  because {cause}"));
        for (reading, text) in obstacle.readings.iter().zip(readings) {
            if text != cause {
                self.say(format!("  {text}"));
            }
            reading.key.inspect(|&key| self.list_setters(key));
        }
    }

    fn list_setters(&mut self, key: Key) {
        let world = self.machine.world().clone();
        let places = setters(&world, key);
        for &Setter { span, is_computed, .. } in places.iter().take(MOST_SHOWN) {
            let code = world
                .sources
                .text(span)
                .trim_matches('"')
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let can = if is_computed { "might" } else { "can" };
            self.say_at(Some(span), &format!("    {can} be changed by `{code:.60}`"));
        }
        let is_portable =
            |id| self.machine.store().get(&world, Key::Attr(id, ATTR.portable)).is_truthy();
        match key {
            _ if places.len() > MOST_SHOWN => {
                self.say(format!("    and in {} more places", places.len() - MOST_SHOWN))
            }
            Key::Location(id) if is_portable(id) => {
                self.say("    it is portable, so `take` and `drop` move it")
            }
            Key::Var(_) | Key::Attr(..) | Key::Location(_)
                if places.is_empty() && key != Key::Location(EntityId::PLAYER) =>
            {
                self.say("    nothing in the world changes it");
            }
            _ => {}
        }
    }
}
