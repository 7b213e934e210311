//! Changes an element of a list or a map in place, keeping its measurements right.

use std::sync::Arc;

use super::{Measured, Value};

/// One step from a list or a map to an element of it.
#[derive(Clone, Debug)]
pub enum Part {
    Position(usize),
    Key(Arc<str>),
}

/// The collection to change, and the bytes that were copied because it was shared.
fn unshared<T: Clone>(shared: &mut Arc<Measured<T>>, len: usize) -> (&mut Measured<T>, usize) {
    let copied = if Arc::strong_count(shared) > 1 { len * size_of::<Value>() } else { 0 };
    (Arc::make_mut(shared), copied)
}

impl Value {
    /// Changes the element at a path, adding a map's last key if it is missing. Like `change`, it
    /// returns the bytes that it had to copy.
    pub fn update(&mut self, path: &[Part], change: impl FnOnce(&mut Self) -> usize) -> usize {
        let Some((part, rest)) = path.split_first() else { return change(self) };
        let inner = |element: &mut Self, weight: &mut usize, depth: &mut u32| {
            let (old_weight, old_depth) = (element.weight(), element.depth());
            let copied = element.update(rest, change);
            *weight = (*weight - old_weight).saturating_add(element.weight());
            *depth = (*depth).max(element.depth() + 1);
            (copied, element.depth() < old_depth)
        };
        let deepest = |values: &mut dyn Iterator<Item = &Self>| {
            1 + values.map(Self::depth).max().unwrap_or(0)
        };
        match (self, part) {
            (Self::List(list), &Part::Position(at)) if at < list.len() => {
                let len = list.len();
                let (Measured { weight, depth, items }, own) = unshared(list, len);
                let (copied, is_shallower) = inner(&mut items[at], weight, depth);
                if is_shallower {
                    *depth = deepest(&mut items.iter());
                }
                own + copied
            }
            (Self::Map(map), Part::Key(key)) => {
                let len = map.len();
                let (Measured { weight, depth, items }, own) = unshared(map, len);
                let element = items.entry(key.clone()).or_insert_with(|| {
                    *weight += key.len() + Self::Nil.weight();
                    Self::Nil
                });
                let (copied, is_shallower) = inner(element, weight, depth);
                if is_shallower {
                    *depth = deepest(&mut items.values());
                }
                own + copied
            }
            _ => 0,
        }
    }

    /// Adds one list's items to the end of this one, and returns the bytes that it had to copy.
    pub fn append(&mut self, more: &Self) -> usize {
        let (Self::List(list), Self::List(more)) = (self, more) else { return 0 };
        let len = list.len();
        let (list, copied) = unshared(list, len);
        list.weight = list.weight.saturating_add(more.weight - Self::Nil.weight());
        list.depth = list.depth.max(more.depth);
        list.items.extend_from_slice(more);
        copied
    }
}
