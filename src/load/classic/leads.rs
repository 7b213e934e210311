//! Puts into words what starts and finishes each quest and task.

use rustc_hash::FxHashSet;

use super::quests::{Goal, Mission, Quests, Topic};
use crate::load::link::Linker;
use crate::source::Span;
use crate::world::{EntityKind, EntityRef, Lead, World};

impl Quests<'_> {
    /// The leads that `QUESTS` alone gives.
    pub(super) fn add_leads(&self, world: &mut World) {
        for goal in &self.goals {
            let (id, is_quest) = (goal.this.id, goal.this.kind == EntityKind::Quest);
            for &(task, _) in goal.opens.iter().flat_map(|&group| &self.groups[group]) {
                let when = if is_quest { "starts" } else { "is complete" };
                let text = format!(
                    "it starts when `{id}` {when}, and stops if an alternative is finished first"
                );
                world.leads.push(starts(task, text, goal.span));
                if is_quest {
                    let text = format!("the tasks from `{}` on are one way to finish it", task.id);
                    world.leads.push(finishes(goal.this, text, world.entity(task.index).span));
                }
            }
            if !is_quest {
                let text = format!("it starts with `{id}`, which requires it");
                world
                    .leads
                    .extend(goal.after.iter().map(|&it| starts(it, text.clone(), goal.span)));
                world.leads.extend(mission_lead(goal));
            }
        }
    }

    /// The leads that an NPC gives. It warns of a meeting that no talk can bring about.
    pub(super) fn add_talk_leads(&self, linker: &mut Linker<'_>, npc: EntityRef, topics: &[Topic]) {
        let quests = topics.iter().filter(|(goal, ..)| goal.kind == EntityKind::Quest);
        let start = |&(quest, _, span): &Topic| {
            starts(quest, format!("talking to `{}` starts it", npc.id), span)
        };
        linker.world.leads.extend(quests.clone().map(start));
        let gives_quests = quests.count() > 0;
        let listed: FxHashSet<_> = topics.iter().map(|(goal, ..)| *goal).collect();
        for &task in self.meetings.get(&npc.index).into_iter().flatten() {
            let span = linker.world.entity(task.index).span;
            let text = if listed.contains(&task) {
                format!("talking to `{}` finishes it", npc.id)
            } else if gives_quests {
                format!("only a talk in which `{}` starts a quest finishes it", npc.id)
            } else {
                linker.report.warn("impossible-mission", span, "this task cannot be finished");
                linker.report.advise(format!("list it under the `Tasks` of `{}`", npc.id));
                continue;
            };
            linker.world.leads.push(finishes(task, text, span));
        }
    }
}

fn mission_lead(task: &Goal<'_>) -> Option<Lead> {
    let text = match task.mission {
        Mission::None => "it is finished once its prerequisites hold".into(),
        Mission::Holds(_, room) if room.kind == EntityKind::Room => {
            format!("moving into `{}` finishes it", room.id)
        }
        Mission::Holds(_, item) => format!("holding `{}` finishes it", item.id),
        Mission::Meet(_) | Mission::Never => return None,
    };
    Some(finishes(task.this, text, task.span))
}

fn starts(goal: EntityRef, text: String, span: Span) -> Lead {
    Lead { goal: goal.index, finishes: false, text, span }
}

fn finishes(goal: EntityRef, text: String, span: Span) -> Lead {
    Lead { finishes: true, ..starts(goal, text, span) }
}
