//! `why`, for what is written in the world but has no part in the present wait.

use super::explainer::{Explainer, MOST_SHOWN};
use crate::engine::{Key, Obstacle, Status};
use crate::world::{
    ATTR, Condition, Entity, EntityId, EntityKind, Exit, Expr, OptionKind, Value, World,
};

impl Explainer<'_> {
    pub(super) fn explain_elsewhere(&mut self, world: &World, fits: &dyn Fn(&str) -> bool) {
        let quests = [EntityKind::Quest, EntityKind::Task]
            .into_iter()
            .flat_map(|kind| world.entities_of(kind));
        quests
            .filter(|quest| fits(&quest.this.id))
            .take(MOST_SHOWN)
            .for_each(|quest| self.explain_quest(quest));
        self.explain_other_options(world, fits);
        self.explain_other_commands(world, fits);
        self.explain_other_exits(world, fits);
        if let (true, Some(event)) =
            (self.lines.is_empty(), world.events.iter().find(|event| fits(&event.name)))
        {
            self.say_at(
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
            self.say_at(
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
            self.say_at(Some(span), &format!("`{label}` is not on offer"));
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
                _ => self.outside_the_room_loop(),
            };
            self.explain_obstacle(&obstacle);
        }
    }

    fn explain_other_exits(&mut self, world: &World, fits: &dyn Fn(&str) -> bool) {
        let Some(here) = self.machine.room().map(|room| world.entity(room.index)) else { return };
        let label = |exit: &Exit| format!("go {}", exit.direction);
        let is_meant = |exit: &&Exit| fits(&label(exit));
        let mut all = world.entities.iter().flat_map(|room| &room.exits);
        if let Some(exit) = here.exits.iter().find(is_meant) {
            self.say_at(Some(exit.span), &format!("`{}` is not on offer", label(exit)));
            self.explain_obstacle(&self.outside_the_room_loop());
            self.explain_condition(here, exit.condition.as_ref());
        } else if let Some(exit) = all.find(is_meant) {
            let (room, way) = (here.this.id, &exit.direction);
            self.say_at(Some(here.span), &format!("`{room}` has no exit {way}"));
        }
    }

    fn outside_the_room_loop(&self) -> Obstacle {
        let cause = match self.machine.status() {
            Status::Waiting => "commands are taken only in the room loop",
            Status::Paused => "the story is paused",
            Status::Fault => "the story has stopped at a fault",
            Status::Won | Status::Lost | Status::Ended => "the story is over",
        };
        Obstacle { cause: cause.into(), ..Obstacle::default() }
    }

    pub(super) fn explain_quest(&mut self, quest: &Entity) {
        let (key, this) = (Key::Attr(quest.this.index, "state".into()), quest.this);
        let world = self.machine.world().clone();
        let state = self.machine.store().get(&world, key);
        let has_started = state != Value::Nil;
        let words = if has_started { format!("is {state}") } else { "has not started".into() };
        let heading = format!("The {} `{}` {words}", this.kind.noun(), this.id);
        self.say_at(Some(quest.span), &heading);
        if state.as_str() == Some("complete") {
            return;
        }
        self.explain_condition(quest, quest.requires.as_ref());
        let leads = world.leads.iter().filter(|it| it.goal == this.index);
        let leads: Vec<_> = leads.filter(|it| it.finishes == has_started).collect();
        for lead in leads.iter().take(MOST_SHOWN) {
            self.say_at(Some(lead.span), &format!("  {}", lead.text));
        }
        if leads.is_empty() {
            self.say(match this.kind {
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
