//! What ink adds to the model: its places, operations and values.

mod code;
mod convert;
mod function;
mod value;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Pc, RoutineId, VarId};
use crate::source::{Atom, AtomMap, Span};

pub use code::*;
pub use function::*;
pub use value::*;

/// All that is known of a world's ink, apart from its routines. It is empty if there is none.
///
/// Each knot, stitch and function is one routine, and so is the top of the story. Their code names
/// places by path and never by [`RoutineId`], so it stays valid when other knots come and go.
#[derive(Clone, Debug, Default)]
pub struct InkStory {
    /// By path, such as `knot.stitch.label`.
    pub places: AtomMap<InkPlace>,
    /// Each `LIST`, with all its items.
    pub lists: AtomMap<Arc<InkList>>,
    /// The routine of what comes before the first knot.
    pub top: Option<RoutineId>,
    /// The places that a variable may hold.
    pub targets: Vec<Atom>,
    /// The variables that a `ref` parameter may stand for.
    pub referenced: Vec<VarId>,
    /// The counters of [`InkPlace::age`], which each choice adds to.
    pub ages: Vec<Atom>,
    /// The counter of `TURNS()`, if the story reads it.
    pub turns: Option<Atom>,
    /// The temporary variables that may be read after a divert has left their knot or stitch.
    /// Every knot and stitch has a local for each, hidden where it does not use the name.
    pub carried: Vec<Atom>,
    pub has_glue: bool,
    /// It calls `SEED_RANDOM`.
    pub sets_seed: bool,
}

/// Somewhere that can be diverted to and has a read count. The count is named by the path.
#[derive(Clone, Debug)]
pub struct InkPlace {
    pub kind: PlaceKind,
    pub routine: RoutineId,
    /// Where a divert lands. That is after a routine's first operation, which counts the visit
    /// of a caller from outside ink.
    pub pc: Pc,
    /// Its name, where it is defined.
    pub span: Span,
    /// The counter of the turns since its last visit, if the story may ask for that.
    pub age: Option<Atom>,
    /// False for a function whose count the story cannot read.
    pub is_counted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlaceKind {
    Knot,
    Stitch,
    Function,
    Label,
}

impl PlaceKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Knot => "knot",
            Self::Stitch => "stitch",
            Self::Function => "function",
            Self::Label => "label",
        }
    }
}

impl InkStory {
    pub fn place(&self, path: &str) -> Option<(Atom, &InkPlace)> {
        let path = Atom::from_existing(path)?;
        Some((path, self.places.get(&path)?))
    }

    /// Everywhere that a divert can lead. A plain `->->` names nowhere.
    pub fn destinations<'a>(&'a self, divert: &'a Divert) -> impl Iterator<Item = &'a InkPlace> {
        let paths = match &divert.target {
            Target::Place { path, .. } => std::slice::from_ref(path),
            Target::Value(_) => &self.targets[..],
            Target::Caller => &[],
        };
        let is_call = divert.kind == DivertKind::Function;
        let places = paths.iter().filter_map(|path| self.places.get(path));
        places.filter(move |place| (place.kind == PlaceKind::Function) == is_call)
    }

    /// The item that a name such as `red` or `colours.red` means, unless several lists have it.
    pub fn item(&self, name: &str) -> Option<InkItem> {
        let (list, name) = name.split_once('.').map_or((None, name), |(a, b)| (Some(a), b));
        let items = self.lists.values().flat_map(|list| list.items());
        let mut found =
            items.filter(|it| it.name == name && list.is_none_or(|list| it.list == list));
        found.next().filter(|_| found.next().is_none()).copied()
    }
}

/// It hashes what decides how code runs, and not where things are.
impl Hash for InkStory {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let mut lists: Vec<_> = self.lists.iter().collect();
        lists.sort_by_key(|(name, _)| *name);
        let is_counted_function = |it: &InkPlace| it.kind == PlaceKind::Function && it.is_counted;
        let counted = self.places.iter().filter(|(_, place)| is_counted_function(place));
        let counted = counted.fold(0, |all, (path, _)| all ^ path.digest());
        (lists, counted, self.top, &self.ages, self.turns, &self.carried).hash(hasher);
        (self.has_glue, self.sets_seed).hash(hasher);
    }
}

/// The counter that holds what `SEED_RANDOM` was given, and the one of the rolls since.
pub const SEED_COUNTERS: [&str; 2] = ["SEED_RANDOM()", "RANDOM()"];

const AGE_PREFIX: &str = "TURNS_SINCE(-> ";

/// The name of the counter that `TURNS_SINCE` reads for a place.
pub fn age_counter(path: Atom) -> Atom {
    format!("{AGE_PREFIX}{path})").into()
}

/// What one of ink's counters holds before any play.
pub fn initial_count(name: Atom) -> i64 {
    if name.starts_with(AGE_PREFIX) { -1 } else { 0 }
}
