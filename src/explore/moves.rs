//! The inputs to try at a wait.

use std::sync::Arc;

use super::gaps::Gap;
use super::samples::{Sampler, combinations};
use super::search::Plan;
use super::things::is_harmless;
use super::uses::Slot;
use crate::engine::{Change, Input, Listing, ListingKind, MOST_WAYS, Machine, Place};
use crate::source::Span;
use crate::world::{Entity, EntityId, EntityKind, Value};

/// What is written in the world that offers a move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cause {
    pub span: Span,
    /// Tells apart the moves that share a place: the choices on a line of Lua, or built-in verbs.
    pub name: Option<Arc<str>>,
    /// It does nothing but let time pass.
    pub is_idle: bool,
}

impl Cause {
    fn at(span: Option<Span>) -> Self {
        Self { span: span.unwrap_or_default(), ..Self::default() }
    }
}

#[derive(Default)]
pub struct Move {
    /// The story's opening takes none.
    pub input: Option<Change>,
    pub cause: Cause,
    /// The thing whose command it is.
    pub owner: Option<EntityId>,
}

#[derive(Default)]
pub struct Moves {
    pub all: Vec<Move>,
    pub gaps: Vec<Gap>,
    /// Some input that was left out might lead somewhere else.
    pub is_partial: bool,
}

impl Moves {
    pub fn at(plan: &Plan<'_>, machine: &mut Machine) -> Self {
        let mut lister = Lister { plan, machine, moves: Self::default() };
        lister.answers();
        lister.commands();
        if !lister.machine.is_in_room_loop() || plan.catalogue.has_global_events {
            lister.options();
        }
        lister.moves
    }
}

struct Lister<'a> {
    plan: &'a Plan<'a>,
    machine: &'a mut Machine,
    moves: Moves,
}

impl Lister<'_> {
    fn sampler(&self) -> Sampler<'_> {
        Sampler { plan: self.plan, machine: self.machine }
    }

    fn add(&mut self, input: &Input, cause: &Cause) {
        if let Ok(recorded) = self.machine.interpret(input, Vec::new()) {
            self.moves.all.push(Move {
                input: Some(recorded.change),
                cause: cause.clone(),
                owner: None,
            });
        }
    }

    fn leave(&mut self, gap: Gap) {
        self.moves.gaps.push(gap);
        self.moves.is_partial = true;
    }

    fn answers(&mut self) {
        let (Some(question), Some(span)) = (self.machine.question(), self.machine.at()) else {
            return;
        };
        let slot = self.plan.catalogue.fills.get(&span).copied().unwrap_or(Slot::Opaque);
        let (answers, is_all) = self.sampler().answers(question, slot);
        self.moves.gaps.push(Gap::Prompt(span));
        self.moves.is_partial |= !is_all;
        answers.into_iter().for_each(|it| self.add(&Input::Text(it), &Cause::at(Some(span))));
    }

    /// A blocked command passes a turn as `look` does, and one that is free passes none as
    /// `inventory` does. Either way the global conditions fire.
    fn commands(&mut self) {
        let Plan { world, needs, catalogue, .. } = self.plan;
        let room = self.machine.room().filter(|_| self.machine.is_in_room_loop());
        let commands = self.machine.commands();
        // A pattern that is spelt out in the most ways may have had more.
        for ways in commands.chunk_by(|a, b| a.span == b.span).filter(|it| it.len() >= MOST_WAYS) {
            self.leave(Gap::TypedWords(ways[0].span.unwrap_or_default()));
        }
        let (mut blocked, offered): (Vec<_>, Vec<_>) =
            commands.into_iter().partition(|it| it.hidden.is_some());
        if room.is_some() && catalogue.can_look && !catalogue.has_risky_refusals {
            blocked.clear();
        }
        offered.into_iter().chain(blocked).for_each(|listing| self.command(listing));
        let turns_matter = world.hooks.each_turn.is_some() || needs.of(Slot::Turns).is_some();
        if let Some(room) = room
            && !world.global_conditions.is_empty()
            && (turns_matter || !catalogue.can_look)
        {
            let cause = Cause { is_idle: true, ..Cause::at(Some(world.entity(room.index).span)) };
            self.add(&Input::Text("inventory".into()), &cause);
        }
    }

    fn command(&mut self, listing: Listing) {
        let mut cause = Cause { is_idle: listing.hidden.is_some(), ..Cause::at(listing.span) };
        let mut owner = self.plan.catalogue.commands.get(&cause.span).and_then(|(owner, _)| *owner);
        if listing.needs_more {
            return self.open_command(&listing, &cause);
        }
        if let Some(subject) = self.plan.catalogue.entities.get(&cause.span) {
            let verb = listing.label.split(' ').next().unwrap_or_default();
            if !self.is_worth_trying(verb, subject) {
                return;
            }
            (cause.name, owner) = (Some(verb.into()), Some(subject.this.index));
            cause.is_idle |= verb == "look";
        }
        let input = Some(Change::Command(listing.label.into()));
        self.moves.all.push(Move { input, cause, owner });
    }

    /// Whether a built-in command could do more than `look` does.
    fn is_worth_trying(&self, verb: &str, subject: &Entity) -> bool {
        let Plan { world, needs, catalogue, drops, .. } = self.plan;
        let matters = || needs.of(Slot::Location(Some(subject.this.index))).is_some();
        match verb {
            "drop" => *drops && matters(),
            "take" => matters() || world.hooks.on_progress.is_some(),
            "look" if subject.this.kind != EntityKind::Room => {
                !catalogue.can_look
                    || !subject.templates.iter().all(|(_, text, _)| is_harmless(text))
            }
            _ => true,
        }
    }

    /// A pattern with `int` or `text` slots.
    fn open_command(&mut self, listing: &Listing, cause: &Cause) {
        let Some((_, command)) = self.plan.catalogue.commands.get(&cause.span) else { return };
        let routine = self.plan.world.routine(command.routine);
        let fillings = listing.params.iter().map(|param| {
            let (name, kind) = param.rsplit_once(':').unwrap_or((param, ""));
            let local = routine.locals.iter().position(|local| **local == *name);
            let slot = local.map_or(Slot::Opaque, |at| Slot::Local(routine.id, at as u32));
            self.sampler().words(slot, kind == "int")
        });
        let (ways, is_all) = combinations(fillings.collect());
        if !is_all {
            self.leave(Gap::TypedWords(cause.span));
        }
        for way in ways {
            let fill = |text: String, (param, value): (&String, &Value)| {
                text.replacen(&format!("<{param}>"), &value.to_string(), 1)
            };
            let text = listing.params.iter().zip(&way).fold(listing.label.clone(), fill);
            self.add(&Input::Text(text), cause);
        }
    }

    fn options(&mut self) {
        let options = self.machine.options();
        let is_scripted = matches!(self.machine.place(), Some(Place::Line(_)));
        for (position, listing) in options.iter().enumerate() {
            let is_scripted = is_scripted && listing.kind != ListingKind::GlobalEvent;
            let name = is_scripted.then(|| listing.label.as_str().into());
            let cause = Cause { name, ..Cause::at(listing.span) };
            match listing.kind {
                ListingKind::Command => {}
                ListingKind::Choice => self.add(&Input::Choose(position), &cause),
                _ => {
                    let (ways, is_all) = self.sampler().arguments(listing, &options, is_scripted);
                    if !is_all {
                        self.leave(Gap::Arguments(listing.label.as_str().into()));
                    }
                    let send = |args| Input::Event { name: listing.label.clone(), args };
                    ways.into_iter().for_each(|args| self.add(&send(args), &cause));
                }
            }
        }
    }
}
