//! What an edit has changed, as far as replay needs to know.

use std::sync::Arc;

use crate::engine::{Change, Choice, Limits, Output, is_tidy};
use crate::source::{Atom, FileKind};
use crate::world::{
    ATTR, Address, Entity, EntityId, Expr, InkOp, Op, OptionKey, Renumbering, Rewording, Routine,
    RoutineId, Unplaced, Value, World,
};

/// A change to some routines, descriptions and scripts, which may add or remove routines and add
/// variables. Every other id means what it did, so a checkpoint of the old world holds in the new
/// one once its routines are renumbered. The ids here are the new ones.
#[derive(Debug, Default)]
pub(super) struct Edit {
    pub renumbering: Renumbering,
    /// Those that may run otherwise, in order.
    pub routines: Vec<RoutineId>,
    /// Those that only say other words, in order.
    pub reworded: Vec<RoutineId>,
    pub rewording: Rewording,
    /// The entities whose descriptions differ, in order.
    pub described: Vec<EntityId>,
    /// It changes a Lua file, or the names that Lua and typed blocks can look up.
    pub affects_lookups: bool,
}

impl Edit {
    /// `None` if the worlds differ in more than that.
    pub fn between(old: &World, new: &World) -> Option<Self> {
        let files = || old.sources.iter().zip(new.sources.iter()).map(|((_, a), (_, b))| (a, b));
        let has_same_files = old.sources.iter().count() == new.sources.iter().count()
            && files().all(|(a, b)| a.path() == b.path());
        (has_same_files && old.flows() == new.flows()).then_some(())?;
        let is_patched = new.shares_declarations_with(old);
        let mut edit = if is_patched { Self::default() } else { Self::of_declarations(old, new)? };
        edit.affects_lookups |= files().any(|(a, b)| a.kind() == FileKind::Lua && a != b);
        for a in &old.routines {
            let Some(b) = new.routines.get(edit.renumbering.of(a.id).0 as usize) else {
                edit.routines.push(RoutineId::REMOVED);
                continue;
            };
            if !Arc::ptr_eq(a, b) && (a.stamp == 0 || a.stamp != b.stamp) {
                (signature(a) == signature(b)).then(|| edit.compare(a, b))?;
            }
        }
        edit.routines.sort_unstable();
        edit.reworded.sort_unstable();
        edit.rewording.lines.sort_unstable_by_key(|(address, _)| *address);
        Some(edit)
    }

    fn of_declarations(old: &World, new: &World) -> Option<Self> {
        let renumbering = Renumbering::between(old, new);
        let mut variables = old.variables.iter().zip(new.variables.get(..old.variables.len())?);
        // A flow's place in the store is its routine's id.
        let is_comparable = (!renumbering.changes_any() || new.flows().all.is_empty())
            && variables.all(|(a, b)| (a.name, &a.initial) == (b.name, &b.initial))
            && Unplaced::renumbered(&renumbering, |it| old.hash_declarations(it))
                == Unplaced::of(|it| new.hash_declarations(it));
        let counts = |world: &World| (world.routines.len(), world.variables.len());
        let entities = old.entities.iter().zip(&new.entities);
        let described = entities.filter(|(a, b)| !descriptions(a).eq(descriptions(b)));
        is_comparable.then(|| Self {
            described: described.map(|(_, it)| it.this.index).collect(),
            affects_lookups: renumbering.changes_any() || counts(old) != counts(new),
            renumbering,
            ..Self::default()
        })
    }

    fn compare(&mut self, old: &Routine, new: &Routine) {
        let old = &self.renumbering.renumbered(old);
        if old.has_same_code(new) {
            return;
        }
        let Some(Rewording { lines, options }) = plain_rewording(old, new) else {
            return self.routines.push(new.id);
        };
        self.reworded.push(new.id);
        self.rewording.lines.extend(lines);
        self.rewording.options.extend(options);
    }

    /// The new words of the line that an operation holds, if it has been reworded.
    pub fn words_at(&self, address: Address) -> Option<&Arc<str>> {
        let lines = &self.rewording.lines;
        lines.binary_search_by_key(&address, |line| line.0).ok().map(|at| &lines[at].1)
    }

    pub fn reword_output(&self, output: &mut Output) {
        if let Output::Say { text, origin: Some(origin), .. } = output
            && let Some(words) = self.words_at(*origin)
        {
            *text = words.clone();
        }
    }

    /// A recorded choice as replay would leave it, if that differs.
    pub fn reworded_choice(&self, change: &Change) -> Option<Change> {
        let Change::Choice(choice) = change else { return None };
        let [_, key] = self.rewording.options.iter().find(|[old, _]| *old == choice.key)?;
        Some(Change::Choice(Choice { key: key.clone(), ..choice.clone() }))
    }
}

pub(super) fn is_description(attribute: Atom) -> bool {
    attribute == ATTR.short_desc || attribute == ATTR.long_desc
}

fn descriptions(entity: &Entity) -> impl Iterator<Item = (&Value, Option<&Expr>)> {
    entity.attributes.iter().filter(|(name, _)| is_description(*name)).map(|(name, text)| {
        let template = entity.templates.iter().find(|(other, ..)| other == name);
        (text, template.map(|(_, template, _)| template))
    })
}

/// What can be known of a routine without running it.
fn signature(routine: &Routine) -> impl PartialEq {
    (&routine.name, &routine.key, routine.required, &routine.locals[..routine.params])
}

/// Lines may grow by this factor, as the limit on output counts them, and need no replay.
pub(super) const MOST_GROWTH: usize = 64;

/// The rewording, if putting its words into a record gives what replay would.
fn plain_rewording(old: &Routine, new: &Routine) -> Option<Rewording> {
    let rewording = new.rewording_of(old)?;
    let is_said_as_written = |(address, words): &(Address, Arc<str>)| {
        let stays_whole = match &old.code[address.pc as usize].op {
            Op::Ink(InkOp::Write { text: Expr::Const(Value::Str(before)), .. }) => {
                is_tidy(before) && is_tidy(words)
            }
            _ => true,
        };
        stays_whole && words.len() < (MOST_GROWTH - 1) * Limits::PER_LINE
    };
    // Replay would take another option for the recorded one, if it had that label and sequence.
    let is_unmistakable = |[recorded, _]: &[Arc<OptionKey>; 2]| {
        let waits = old.waits().chain(new.waits());
        let keys = waits.flat_map(|(_, wait)| &wait.options).map(|option| &option.key);
        keys.filter(|key| (key.body, &key.label) == (recorded.body, &recorded.label)).count() < 2
    };
    let is_plain = rewording.lines.iter().all(is_said_as_written)
        && rewording.options.iter().all(is_unmistakable);
    is_plain.then_some(rewording)
}
