//! `why`: what keeps an option, a command, an event or a quest from being on offer.

use super::setters::setters;
use super::{AnswerLine, Session};
use crate::engine::{Change, Input, Key, ListingKind, Obstacle, Prospect, Refusal, RefusalCode};
use crate::source::{Span, did_you_mean, fold};
use crate::world::{ATTR, Condition, Entity, EntityId, EntityKind, Expr, OptionKind, Value, World};

/// Of matches, and of the places that set one value.
const MOST_SHOWN: usize = 8;

impl Session {
    pub(super) fn why(&mut self, text: &str) -> Result<(), Refusal> {
        let text = text.trim_start_matches('!').trim_matches(['\'', '"', '`']);
        let (world, prospects) = (self.machine.world().clone(), self.machine.prospects());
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
                prospects.iter().filter(|it| fits(&it.listing.label)).take(MOST_SHOWN).collect();
            here.iter().for_each(|prospect| self.explain_prospect(prospect));
            if here.is_empty() {
                self.explain_elsewhere(&world, fits);
            }
            if !self.remarks.is_empty() {
                return Ok(());
            }
        }
        let hint = did_you_mean(text, prospects.iter().map(|it| it.listing.label.as_str()));
        RefusalCode::BadCommand.refuse(format!(
            "The world has no option, command, event or quest like `{text:.80}`{hint}"
        ))
    }

    fn remark_at(&mut self, span: Option<Span>, text: &str) {
        let location = span.map(|span| self.machine.world().sources.locate(span));
        let text = location.as_ref().map_or(text.into(), |location| format!("{text} ({location})"));
        self.remarks.push(AnswerLine { text, location, moment: None });
    }

    fn explain_prospect(&mut self, Prospect { listing, obstacle }: &Prospect) {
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

    /// What is written in the world but has no part in this wait.
    fn explain_elsewhere(&mut self, world: &World, fits: &dyn Fn(&str) -> bool) {
        let quests = [EntityKind::Quest, EntityKind::Task]
            .into_iter()
            .flat_map(|kind| world.entities_of(kind));
        quests
            .filter(|quest| fits(&quest.this.id))
            .take(MOST_SHOWN)
            .for_each(|quest| self.explain_quest(quest));
        self.explain_other_options(world, fits);
        self.explain_other_commands(world, fits);
        if let (true, Some(event)) =
            (self.remarks.is_empty(), world.events.iter().find(|event| fits(&event.name)))
        {
            self.remark_at(
                Some(event.span),
                &format!("`{}` is declared, but nothing awaits it here", event.name),
            );
        }
    }

    fn explain_other_options(&mut self, world: &World, fits: &dyn Fn(&str) -> bool) {
        let options = world.routines.iter().flat_map(|routine| {
            routine.waits().flat_map(|(_, wait)| &wait.options).map(move |option| (routine, option))
        });
        let labelled = options.map(|(routine, option)| match &option.kind {
            OptionKind::Event { event, .. } => (routine, option, &world.event(*event).name),
            OptionKind::Wild { name, .. } => (routine, option, name),
            _ => (routine, option, &option.key.label),
        });
        for (routine, option, label) in labelled.filter(|(.., label)| fits(label)).take(MOST_SHOWN)
        {
            self.remark_at(
                Some(option.span),
                &format!(
                    "`{label}` belongs to a wait in `{}`, and the story is not at that wait",
                    routine.name
                ),
            );
            self.explain_condition(
                world.entity(EntityId::PLAYER),
                option.condition.as_ref().filter(|it| !reads_its_call(it)),
            );
        }
    }

    fn explain_other_commands(&mut self, world: &World, fits: &dyn Fn(&str) -> bool) {
        let declared =
            world.all_commands().map(|(owner, command)| (owner, &*command.verb, command.span));
        let portable = world
            .entities
            .iter()
            .filter(|it| it.attribute(ATTR.portable).is_some_and(Value::is_truthy));
        let talkers = world.entities.iter().filter(|it| it.on_talk.is_some());
        let built_in = portable
            .map(|it| (Some(it), "take", it.span))
            .chain(talkers.map(|it| (Some(it), "talk", it.span)));
        let labelled = declared.chain(built_in).map(|(owner, verb, span)| match owner {
            Some(thing) if thing.this.kind != EntityKind::Room => {
                (owner, format!("{verb} {}", thing.this.id), span)
            }
            _ => (owner, verb.to_owned(), span),
        });
        for (owner, label, span) in labelled.filter(|(_, label, _)| fits(label)).take(MOST_SHOWN) {
            self.remark_at(Some(span), &format!("`{label}` is not on offer"));
            let obstacle = match owner.map(|owner| owner.this) {
                Some(owner) if self.machine.is_in_room_loop() => match owner.kind {
                    EntityKind::Room => self.machine.obstacle_at(
                        format!("it belongs to {}", owner.id),
                        Key::Location(EntityId::PLAYER),
                    ),
                    _ => self.machine.obstacle_at(
                        format!("{} is not in the room, or is carried already", owner.id),
                        Key::Location(owner.index),
                    ),
                },
                _ => Obstacle {
                    cause: "commands are taken only in the room loop".into(),
                    ..Obstacle::default()
                },
            };
            self.explain_obstacle(&obstacle);
        }
    }

    fn explain_quest(&mut self, quest: &Entity) {
        let (key, this) = (Key::Attr(quest.this.index, "state".into()), quest.this);
        let world = self.machine.world().clone();
        let state = self.machine.store().get(&world, key);
        let has_started = state != Value::Nil;
        let words = if has_started { format!("is {state}") } else { "has not started".into() };
        let heading = format!("The {} `{}` {words}", this.kind.noun(), this.id);
        self.remark_at(Some(quest.span), &heading);
        if state.as_str() == Some("complete") {
            return;
        }
        self.explain_condition(quest, quest.requires.as_ref());
        let leads = world.leads.iter().filter(|it| it.goal == this.index);
        let leads: Vec<_> = leads.filter(|it| it.finishes == has_started).collect();
        for lead in leads.iter().take(MOST_SHOWN) {
            self.remark_at(Some(lead.span), &format!("  {}", lead.text));
        }
        if leads.is_empty() {
            self.remark(match this.kind {
                _ if has_started => "  nothing finishes it",
                EntityKind::Quest => "  no NPC lists it under `Quests`, so nothing starts it",
                _ => "  it is in no `Task Tree` and no task requires it, so nothing starts it",
            });
        }
    }

    fn explain_condition(&mut self, owner: &Entity, condition: Option<&Condition>) {
        let obstacle =
            condition.and_then(|condition| self.machine.obstacle_of(owner.this, condition));
        obstacle.inspect(|obstacle| self.explain_obstacle(obstacle));
    }
}

/// Such a condition means nothing away from its wait.
fn reads_its_call(condition: &Condition) -> bool {
    use crate::world::Builtin::{Target, This};
    condition.clauses.iter().any(|clause| {
        clause.expr.any(|expr| matches!(expr, Expr::Local(_) | Expr::Builtin(This | Target)))
    })
}
