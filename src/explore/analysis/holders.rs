//! Finds the containers and supporters whose contents mean nothing to the story's own code.
//!
//! To put a thing in one of these is only to put it down, so it is tried only when `drop` is.

use rustc_hash::FxHashSet;

use super::uses::{Use, Uses};
use crate::script::{Effect, Site};
use crate::world::{ATTR, EntityId, EntityKind, Expr, RoutineId, Value, World};

pub fn plain_holders(world: &World, uses: &Uses<'_>, scripts: &[Site]) -> FxHashSet<EntityId> {
    let reads_places = |site: &Site| {
        matches!(&site.effect, Effect::ReadAttribute { name, .. }
            if name.may_be(&ATTR.location) || name.may_be(&ATTR.contents))
    };
    let Some(library) = world.standard.as_ref().filter(|_| !scripts.iter().any(reads_places))
    else {
        return FxHashSet::default();
    };
    let items = world.entities_of(EntityKind::Item).iter();
    let quiet =
        items.filter(|it| it.commands.is_empty() && it.attribute("capacity".into()).is_none());
    let mut plain: FxHashSet<_> = quiet.map(|item| item.this.index).collect();
    for rule in library.rules.iter().filter(|it| it.condition.is_some() || !it.only_says) {
        plain.retain(|&item| Some(item) != rule.owner);
    }
    let is_own = |routine: RoutineId| {
        routine == RoutineId::TYPED || !world.sources.is_builtin(world.routine(routine).span.file)
    };
    let mut remove = |value: &Value| {
        for value in value.as_list().unwrap_or(std::slice::from_ref(value)) {
            let named = value.as_str().map_or(&[][..], |id| world.entities_named(id));
            value.as_entity().iter().chain(named).for_each(|it| _ = plain.remove(&it.index));
        }
    };
    world.variables.iter().for_each(|variable| remove(&variable.initial));
    for (_, it) in uses.all.iter().filter(|(routine, _)| is_own(*routine)) {
        if let Use::Tested(expr) | Use::Exact(expr) | Use::Stored(expr, _) = it {
            expr.walk(&mut |part| {
                if let Expr::Const(value) = part {
                    remove(value);
                }
            });
        }
    }
    plain
}
