//! Checks what the library needs of a world's things, and of its code.

use std::collections::BTreeSet;

use crate::load::json::Json;
use crate::load::link::Linker;
use crate::load::sections::Sections;
use crate::source::Severity;
use crate::world::{
    ATTR, EntityId, EntityKind, Expr, Op, RoutineId, Speech, StandardFunction, Value, World,
};

pub fn check(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    for definition in &sections.entities {
        let (key, route) = (definition.body.get("key"), definition.body.get("route"));
        let key =
            key.filter(|_| definition.kind == EntityKind::Item).map(|it| (it, EntityKind::Item));
        let route = route.filter(|_| definition.kind == EntityKind::Npc).into_iter();
        let stops: Vec<Json<'_>> = route.flat_map(|list| linker.report.list(list)).collect();
        for (json, kind) in stops.into_iter().map(|it| (it, EntityKind::Room)).chain(key) {
            if let Some(id) = linker.report.id(json) {
                linker.report.entity(&linker.world, &[kind], id, Severity::Error);
            }
        }
    }
    dress_player(&mut linker.world);
    report_cycles(linker);
    let is_prose = |expr: &Expr| matches!(expr, Expr::Standard(StandardFunction::Prose, _));
    let templates = linker.world.entities.iter().flat_map(|entity| &entity.templates);
    for (.., span) in templates.filter(|(_, template, _)| template.any(is_prose)) {
        linker.report.error(
            "syntax",
            *span,
            "a description cannot use `prose`, as it might show itself",
        );
    }
}

/// What is `worn` and has no place is worn by the player.
fn dress_player(world: &mut World) {
    let (player, others) = world.entities.split_at_mut(1);
    for item in
        others.iter_mut().filter(|it| it.this.kind == EntityKind::Item && it.location.is_none())
    {
        if item.attribute(ATTR.worn).is_some_and(Value::is_truthy) {
            item.location = Some(EntityId::PLAYER);
            player[0].contents.push(item.this.index);
        }
    }
    player[0].contents.sort_unstable();
}

fn report_cycles(linker: &mut Linker<'_>) {
    let entities = &linker.world.entities;
    // For each entity, the one from which it was first come to.
    let mut reached_from = vec![None; entities.len()];
    for start in 0..entities.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| reached_from[at].is_none()) {
            reached_from[at] = Some(start);
            next = entities[at].location.map(|place| place.0 as usize);
        }
        if let Some(thing) =
            next.filter(|&at| reached_from[at] == Some(start)).map(|at| &entities[at])
        {
            let message =
                format!("`{}` starts inside itself: follow each `in` from here", thing.this.id);
            linker.report.error("placed-twice", thing.span, message);
        }
    }
}

pub fn lights(world: &World) -> Vec<EntityId> {
    let lights = world.entities.iter().filter(|it| it.attribute(ATTR.light).is_some());
    lights.map(|it| it.this.index).collect()
}

/// The routines that start by testing `displayed()` and that do nothing but say things.
pub fn displays(world: &World) -> BTreeSet<RoutineId> {
    let is_test = |expr: &&Expr| matches!(expr, Expr::Standard(StandardFunction::Displayed, _));
    let routines = world.routines.iter().filter(|routine| {
        routine.code.first().is_some_and(|first| first.op.inputs().iter().any(is_test))
    });
    routines.map(|routine| routine.id).filter(|&id| only_says(world, id)).collect()
}

fn only_says(world: &World, routine: RoutineId) -> bool {
    let (mut seen, mut pending) = (BTreeSet::from([routine]), vec![routine]);
    while let Some(routine) = pending.pop() {
        for instr in &world.routine(routine).code {
            match &instr.op {
                Op::Call { routine, into: None, .. } => {
                    pending.extend(seen.insert(*routine).then_some(*routine));
                }
                Op::Say(Speech::One(_), _)
                | Op::Set { target: Expr::Local(_), .. }
                | Op::Return(Expr::Const(Value::Nil))
                | Op::Jump(_)
                | Op::JumpUnless(..)
                | Op::For(_) => {}
                _ => return false,
            }
        }
    }
    true
}
