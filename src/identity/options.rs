//! Options as items, and the option that a recorded choice means.

use std::sync::Arc;

use super::align::align;
use super::item::{Item, Kind, shortened};
use crate::source::Digest;
use crate::world::{OptionKey, OptionKind, Wait, WaitOption, World};

pub(super) fn item_of(key: &OptionKey) -> Item {
    let body = if does_nothing(key) { 0 } else { shortened(key.body) };
    Item { body, ..Item::new(Kind::Option, key.id.as_deref(), &key.label) }
}

/// The text option of this wait that a record's key means. An edit may have changed its label or
/// its sequence but, unless it has an id, not both: a record knows too little of the other options.
pub fn find_option<'a>(
    recorded: &OptionKey,
    wait: &'a Wait,
    world: &World,
) -> Option<&'a Arc<OptionKey>> {
    let all = || wait.options.iter().filter(is_text).map(|option| &option.key);
    if let Some(key) = all().find(|key| std::ptr::eq(&***key, recorded) || ***key == *recorded) {
        return Some(key);
    }
    // An option of another action will do only if the recorded action is gone, as after a rename.
    let routine = world.find_routine(&recorded.action);
    let keys = || all().filter(|key| routine.is_none() || key.action == recorded.action);
    let has_id = |key: &&Arc<OptionKey>| key.id.is_some() && key.id == recorded.id;
    if let Some(key) = keys().find(has_id).or_else(|| keys().find(|it| it.label == recorded.label))
    {
        return Some(key);
    }
    let waits = routine.into_iter().flat_map(|routine| routine.waits());
    let mut elsewhere = waits.flat_map(|(_, wait)| &wait.options).map(|option| &option.key);
    if elsewhere
        .any(|key| has_id(&key) || (&key.label, key.body) == (&recorded.label, recorded.body))
    {
        // It has not been reworded: it is at another wait.
        return None;
    }
    let this = item_of(recorded);
    let twin = |label: &Arc<str>| Item { body: this.body, ..Item::new(Kind::Option, None, label) };
    let old: Vec<_> = [this.clone()].into_iter().chain(recorded.twins.iter().map(twin)).collect();
    let same_body = || keys().filter(|key| key.body == recorded.body);
    let found = align(&old, &same_body().map(|key| item_of(key)).collect::<Vec<_>>())[0]?;
    same_body().nth(found.index)
}

/// Whether [`find_option`] had no firm evidence that the one became the other.
pub fn is_guessed(recorded: &OptionKey, found: &OptionKey) -> bool {
    let is_named =
        recorded.label == found.label || recorded.id.is_some() && recorded.id == found.id;
    let has_new_twins = || found.twins.iter().any(|label| !recorded.twins.contains(label));
    !is_named && (does_nothing(recorded) || has_new_twins())
}

/// It has no sequence, or an empty one. Records hold these digests, so they never change.
fn does_nothing(key: &OptionKey) -> bool {
    key.body == 0 || key.body == Digest::of("a list\n")
}

fn is_text(option: &&WaitOption) -> bool {
    matches!(option.kind, OptionKind::Text { .. })
}
