//! What a search takes for granted.

use super::words::listed;
use crate::explore::analysis::Cell;
use crate::explore::moves::time_step;
use crate::explore::plan::Plan;
use crate::world::{ATTR, Dialect, EntityKind, VarId};

pub fn assumptions(plan: &Plan<'_>) -> Vec<String> {
    let Plan { world, relevance, .. } = plan;
    let items = world.entities_of(EntityKind::Item).iter();
    let portable: Vec<_> = items
        .filter(|item| {
            item.attribute(ATTR.portable).is_some_and(|it| it.is_truthy())
                || (item.dialect == Dialect::Classic
                    && item.commands.iter().any(|it| &*it.verb == "take"))
        })
        .map(|item| item.this)
        .collect();
    let quoted = |name: &str| format!("`{name}`");
    let variables =
        (0..).zip(&world.variables).map(|(id, it)| (Cell::Var(VarId(id)), it.name.as_str()));
    let unread = variables.clone().filter(|(cell, _)| relevance.of(*cell).is_none());
    let unread = listed(unread.map(|(_, name)| quoted(name)));
    let scenery =
        portable.iter().filter(|it| relevance.of(Cell::Location(Some(it.index))).is_none());
    let scenery = listed(scenery.map(|item| quoted(&item.id)));
    let counts = variables.chain([(Cell::Turns, "turns"), (Cell::Clock, "clock()")]);
    let capped = counts
        .filter_map(|(cell, name)| Some(format!("`{name}` above {}", relevance.of(cell)?.cap()?)));
    let (capped, skipped) = (listed(capped), listed(plan.skipped.iter().map(|it| quoted(it))));
    let holders = world.entities_of(EntityKind::Item).iter().filter(|item| {
        let has = |name| item.attribute(name).is_some_and(|it| it.is_truthy());
        plan.index.plain_holders.contains(&item.this.index)
            && (has("container".into()) || has("supporter".into()))
    });
    let holders = listed(holders.map(|item| quoted(&item.this.id)));
    let step = time_step(plan).ok().flatten();
    let sentences = [
        (!skipped.is_empty(), format!("Nobody gives {skipped} (`--skip`).")),
        (!plan.drops && (!portable.is_empty() || !holders.is_empty()), "The built-in `drop` is not tried (`--drops` tries it).".into()),
        (!plan.drops && !holders.is_empty(), format!("Nor is putting things in or on {holders}, unless a rule is about it.")),
        (step.is_some(), format!("Inputs come between timers only at multiples of {}.", step.unwrap_or_default())),
        (true, "Values that cannot change the course of play are ignored, and are taken not to overflow.".into()),
        (!unread.is_empty(), format!("Nothing depends on {unread}.")),
        (!scenery.is_empty(), format!("Nothing depends on the whereabouts of {scenery}.")),
        (!capped.is_empty(), format!("Counts are capped, so that these are all alike: {capped}.")),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}
