//! The code that a save refers to: where its calls are, and what its marks and counters belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::version1::{self, Nth};
use crate::engine::error::quoted;
use crate::engine::{Key, Store};
use crate::identity::{Item, Kind, Mapping, Outline, Position, marks_of};
use crate::world::{Op, Pc, Routine, RoutineId, Value, World};

/// By the key of the routine.
pub(super) type Outlines = BTreeMap<Arc<str>, Outline>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedPlace {
    /// A position in the routine's outline.
    Item(usize),
    End,
    /// Version 1: the wait's `id`, or else `#` and its order.
    Wait(Arc<str>),
    /// Version 1: the block by its text, by its kind, and by the text before it.
    Block {
        this: Nth,
        kind: Nth,
        after: Option<Nth>,
    },
}

/// A mark under a `for` is the option's, then the item. So each of these may be the option's.
fn stems(mark: &str) -> impl Iterator<Item = &str> {
    [mark].into_iter().chain(mark.match_indices(" for ").map(|(at, _)| &mark[..at]))
}

/// The loops that a position is inside.
fn loops_around(routine: &Routine, pc: Pc) -> impl Iterator<Item = usize> {
    let before = routine.code.iter().enumerate().take(pc as usize + 1);
    before
        .filter(move |(_, it)| matches!(&it.op, Op::For(head) if pc < head.exit))
        .map(|(at, _)| at)
}

/// Gathers the outlines that a save needs.
pub(super) struct Outliner<'w> {
    pub world: &'w World,
    wanted: BTreeMap<RoutineId, BTreeSet<Position>>,
}

impl<'w> Outliner<'w> {
    /// Starts with the owners of the store's marks and counters.
    pub fn new(world: &'w World, store: &Store) -> Self {
        let mut names = FxHashSet::default();
        for (key, value) in store.iter() {
            if let Key::Once(name)
            | Key::Said(name)
            | Key::Count(name)
            | Key::Cooldown(name)
            | Key::Recent(name) = key
            {
                names.extend(stems(name.as_str()));
            }
            if let (Key::Recent(_), Some(options)) = (key, value.as_list()) {
                names.extend(options.iter().filter_map(Value::as_str));
            }
        }
        let mut wanted = BTreeMap::<_, BTreeSet<_>>::new();
        for routine in world.routines.iter().filter(|_| !names.is_empty()) {
            for (item, instr) in routine.code.iter().enumerate() {
                for (option, _) in marks_of(instr).filter(|(_, mark)| names.contains(mark.as_str()))
                {
                    wanted.entry(routine.id).or_default().insert(Position { item, option });
                }
            }
        }
        // A handler that runs once is marked by its key, which holds its order among the event's handlers.
        for handler in world.events.iter().flat_map(|event| &event.handlers) {
            if handler.once.is_some_and(|mark| names.contains(mark.as_str())) {
                wanted.entry(handler.routine).or_default();
            }
        }
        Self { world, wanted }
    }

    pub fn place(&mut self, routine: &Routine, pc: Pc) -> SavedPlace {
        if pc as usize >= routine.code.len() {
            return SavedPlace::End;
        }
        let items = loops_around(routine, pc).chain([pc as usize]);
        let options =
            routine.wait_at(pc).into_iter().flat_map(|wait| wait.options.iter().enumerate());
        let timed = options.filter(|(_, option)| option.timer().is_some());
        let timed = timed.map(|(index, _)| Position { item: pc as usize, option: Some(index) });
        self.wanted.entry(routine.id).or_default().extend(items.map(Position::from).chain(timed));
        SavedPlace::Item(pc as usize)
    }

    pub fn finish(self) -> Outlines {
        let outline = |(id, wanted): (RoutineId, BTreeSet<Position>)| {
            let routine = self.world.routine(id);
            let mut outline = Outline::of_routine(routine, &self.world.sources);
            outline.keep_only(|at| wanted.contains(&at));
            (routine.key.clone(), outline)
        };
        self.wanted.into_iter().map(outline).collect()
    }
}

/// Where a saved call is in this world.
pub(super) struct FoundPlace<'a> {
    pub routine: &'a Arc<Routine>,
    pub pc: Pc,
    /// The block there is the saved one, and not one that came after it.
    pub is_same: bool,
}

/// Finds in a world what a save refers to, and notes each guess.
pub(super) struct Finder<'a> {
    pub world: &'a World,
    pub notes: Vec<String>,
    /// By the key in the save.
    routines: FxHashMap<&'a str, (&'a Arc<Routine>, Mapping<'a>)>,
    /// What each mark or counter is now called. One whose owner is gone has no names.
    names: FxHashMap<&'a str, Vec<Arc<str>>>,
}

impl<'a> Finder<'a> {
    pub fn new(world: &'a World, outlines: &'a Outlines) -> Self {
        let (notes, routines, names) = Default::default();
        let mut finder = Self { world, notes, routines, names };
        for (key, old) in outlines {
            let Some((routine, is_certain)) = old.find_routine(key, world) else { continue };
            if !is_certain {
                finder.guess(&quoted(key), &quoted(&routine.key));
            }
            let mapping = Mapping::new(old, Outline::of_routine(routine, &world.sources));
            finder.names.insert(key, vec![routine.key.clone()]);
            for (at, item) in old.iter().filter(|(_, item)| !item.names().is_empty()) {
                finder.follow_names(at, item, routine, &mapping);
            }
            finder.routines.insert(key, (routine, mapping));
        }
        finder
    }

    /// Version 1 kept no outlines, and gave one mark to all of an action's options with one label.
    pub fn of_version_1(world: &'a World) -> Self {
        let (notes, routines) = Default::default();
        Self { world, notes, routines, names: version1::shared_marks(world) }
    }

    fn follow_names(&mut self, at: Position, old: &'a Item, routine: &Routine, mapping: &Mapping) {
        let found = mapping.find(at).and_then(|found| Some((found, mapping.new.get(found.at)?)));
        for (index, name) in old.names().iter().enumerate() {
            // An author's id may be shared with options that the save does not know.
            let now = found.map_or(old.has_id().then_some(name), |(_, new)| new.names().get(index));
            let names = self.names.entry(name).or_default();
            names.extend(now.filter(|now| !names.contains(now)).cloned());
        }
        match found.filter(|(found, new)| !found.is_certain && !new.names().is_empty()) {
            Some((_, new)) if !old.text().is_empty() => {
                self.guess(&quoted(old.text()), &quoted(new.text()))
            }
            Some((found, _)) => {
                let now = self.world.sources.locate(routine.code[found.at.item].span);
                self.guess(
                    &format!("a block of {} that keeps count", quoted(&routine.name)),
                    &now.to_string(),
                );
            }
            None => {}
        }
    }

    fn guess(&mut self, old: &str, new: &str) {
        let note = format!("The world has been edited. Clew guessed that {old} is now {new}.");
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The names that a mark or a counter now has.
    pub fn rename(&self, name: &str) -> Vec<String> {
        match stems(name).find_map(|stem| Some((self.names.get(stem)?, &name[stem.len()..]))) {
            Some((stems, rest)) => stems.iter().map(|stem| format!("{stem}{rest}")).collect(),
            None => vec![name.into()],
        }
    }

    pub fn routine(&self, key: &str) -> Option<&'a Arc<Routine>> {
        self.routines.get(key).map(|(routine, _)| *routine).or_else(|| self.world.find_routine(key))
    }

    pub fn place(&mut self, key: &str, at: &SavedPlace) -> Option<FoundPlace<'a>> {
        let (routine, sources) = (self.routine(key)?, &self.world.sources);
        let (pc, is_same, is_certain) = match at {
            SavedPlace::End => (routine.code.len(), true, true),
            SavedPlace::Item(item) => self.item(key, *item)?,
            SavedPlace::Wait(name) => version1::find_wait(routine, name)?,
            SavedPlace::Block { this, kind, after } => {
                version1::find_block(routine, sources, [this, kind], after.as_ref())?
            }
        };
        if !is_certain {
            let span = routine.code.get(pc).map_or(routine.span, |instr| instr.span);
            let old = format!("the place in {} where the story was", quoted(key));
            match at {
                SavedPlace::Wait(_) => self.notes.push(format!(
                    "A save of version 1 knows a wait only by its order, so Clew guessed that {old} is {}.",
                    sources.locate(span)
                )),
                _ => self.guess(&old, &sources.locate(span).to_string()),
            }
        }
        Some(FoundPlace { routine, pc: pc as Pc, is_same })
    }

    /// A block that is gone gives way to the next. A wait does not, as what follows needs its answer.
    fn item(&self, key: &str, item: usize) -> Option<(usize, bool, bool)> {
        let (_, mapping) = self.routines.get(key)?;
        let is_wait = matches!(mapping.old.get(item.into())?.kind(), Kind::Wait | Kind::Prompt);
        match mapping.find(item.into()) {
            Some(found) => Some((found.at.item, true, found.is_certain)),
            None => (!is_wait).then(|| (mapping.after_gap(item), false, false)),
        }
    }

    /// For each of the compiler's locals that is named by its position: its name in the save, if it had one.
    pub fn renamed_locals(
        &self,
        key: &str,
        place: &FoundPlace,
    ) -> FxHashMap<Arc<str>, Option<Arc<str>>> {
        let Some((_, mapping)) = self.routines.get(key) else { return FxHashMap::default() };
        let all = mapping.new.iter().flat_map(|(_, item)| item.locals());
        let mut names: FxHashMap<_, _> = all.map(|name| (name.clone(), None)).collect();
        let live: Vec<_> =
            loops_around(place.routine, place.pc).chain([place.pc as usize]).collect();
        for (at, old) in mapping.old.iter().filter(|(_, item)| !item.locals().is_empty()) {
            let found = mapping.find(at).filter(|found| live.contains(&found.at.item));
            if let Some(new) = found.and_then(|found| mapping.new.get(found.at)) {
                names.extend(
                    new.locals().iter().cloned().zip(old.locals().iter().cloned().map(Some)),
                );
            }
        }
        names
    }
}
