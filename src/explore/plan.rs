//! What is worked out before a search: what a state is, and what is asked.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::analysis::{Cell, Hints, Liveness, Observations, Precision, Relevance, Use, Uses};
use super::outcome::Mark;
use super::request::{Explorer, Question};
use super::world_index::WorldIndex;
use crate::engine::{Access, Key, Read, Settings};
use crate::script::{self, Effect, Site};
use crate::source::{Atom, Span};
use crate::world::{ATTR, Expr, Ticks, World};

/// A guess at which states are alike. Every run is checked against it, and a search that finds it
/// wrong starts again with a finer one. So what the code does not show is never taken to be unused.
pub struct Plan<'a> {
    pub world: &'a Arc<World>,
    pub settings: Settings,
    pub drops: bool,
    /// Folded.
    pub skipped: &'a [String],
    pub questions: &'a [Question],
    /// The search ends once this has happened.
    pub goal: Option<Mark>,
    pub relevance: Relevance,
    pub liveness: Liveness,
    pub hints: Hints,
    pub index: WorldIndex<'a>,
    pub uses: Uses<'a>,
    pub scripts: Vec<Site>,
    /// The places of the blocks that a search goes past.
    pub text_blocks: FxHashSet<Span>,
    /// The attributes that some expression names.
    named: FxHashSet<Atom>,
    /// The attributes that some block names as its target.
    assigned: FxHashSet<Atom>,
    observations: Observations,
}

/// How one key of the store counts towards a state.
#[derive(Clone)]
pub struct Tracking {
    pub cell: Cell,
    pub precision: Precision,
    /// The bits of which one is set wherever it is live, unless it always is.
    pub bits: Option<[usize; 2]>,
}

impl Tracking {
    pub fn is_live(&self, live: &FixedBitSet) -> bool {
        self.bits.is_none_or(|bits| bits.iter().any(|&bit| live.contains(bit)))
    }
}

impl<'a> Plan<'a> {
    pub fn new(explorer: &Explorer<'a>, questions: &'a [Question], goal: Option<Mark>) -> Self {
        let Explorer { world, settings, drops, skipped, .. } = *explorer;
        let scripts = script::effects(&world.sources);
        let asked: Vec<_> = questions.iter().map(|question| &question.expr).collect();
        let uses = Uses::new(world, &scripts, &asked);
        let mut observations = Observations::default();
        observations.unforeseen.extend(scripts.iter().filter_map(|site| match &site.effect {
            Effect::ReadVariable(name) => {
                Some(Read::Value(Key::Var(world.find_variable(name.known()?)?)))
            }
            _ => None,
        }));
        let code = || world.routines.iter().flat_map(|routine| &routine.code);
        let shown =
            uses.text.shown.iter().map(|&(id, pc)| world.routine(id).code[pc as usize].span);
        let mut named = FxHashSet::from_iter([ATTR.hidden, ATTR.portable, ATTR.can_enter]);
        for (_, it) in &uses.all {
            if let Use::Shown(expr) | Use::Tested(expr) | Use::Exact(expr) | Use::Stored(expr, _) =
                it
            {
                expr.walk(&mut |part| named.extend(attribute(part)));
            }
        }
        Self {
            world,
            settings,
            drops,
            skipped,
            questions,
            goal,
            relevance: Relevance::new(world, &uses, &observations),
            liveness: Liveness::new(world, &uses, &scripts, &observations),
            hints: Hints::new(world, &uses, &scripts),
            index: WorldIndex::new(world, &uses, &scripts),
            text_blocks: shown.collect(),
            assigned: code().filter_map(|instr| attribute(root(instr.op.target()?))).collect(),
            named,
            uses,
            scripts,
            observations,
        }
    }

    /// `None` if no state is told from another by this key.
    pub fn tracking(&self, key: Key) -> Option<Tracking> {
        let cell = Cell::of(key).filter(|_| !self.is_constant(key))?;
        let precision = self.relevance.of(cell)?;
        let per_unit = Ticks::from_value(&1.into()).map_or(1, |unit| unit.0);
        Some(Tracking {
            cell,
            precision: if key == Key::Clock { precision.scaled(per_unit) } else { precision },
            bits: self.liveness.bits_of(key, self.observations.is_unforeseen(key)),
        })
    }

    /// Whether Lua reads it, or something else that the code does not show.
    pub fn is_unforeseen(&self, key: Key) -> bool {
        self.observations.is_unforeseen(key)
    }

    /// No block names it as a target, and nothing else has been seen to write it.
    fn is_constant(&self, key: Key) -> bool {
        let Key::Attr(_, name) = key else { return false };
        !self.assigned.contains(&name) && !self.observations.written.contains(&key)
    }

    /// Whether a read of this key may be the engine's own, for a purpose that the code does not show.
    pub fn may_be_read_natively(&self, key: Key) -> bool {
        let texts = [ATTR.name, ATTR.aliases, ATTR.short_desc, ATTR.long_desc, ATTR.text_no_entry];
        let Key::Attr(_, name) = key else { return false };
        let is_the_librarys = self.world.standard.is_some() && ATTR.contains(name);
        !texts.contains(&name) && (is_the_librarys || !self.named.contains(&name))
    }

    /// The keys that a read depends on.
    pub fn keys_of(&self, read: Read) -> Vec<Key> {
        match read {
            Read::Value(_) | Read::Size(_) | Read::Element(..) => Vec::from_iter(read.key()),
            Read::Attributes(owner) => {
                let written = self.observations.written.iter().copied();
                written.filter(|key| matches!(key, Key::Attr(it, _) if *it == owner)).collect()
            }
            Read::ContentsOf(_) | Read::SizeOfContents(_) | Read::Contents => {
                self.index.things.iter().map(|&thing| Key::Location(thing)).collect()
            }
            Read::Dice => Vec::new(),
        }
    }

    /// Whether this access only starts to add to one of ink's read counts.
    pub fn is_visit(&self, accesses: &[Access], at: usize) -> bool {
        let Access::Read(Read::Value(key @ Key::Count(name))) = accesses[at] else { return false };
        accesses.get(at + 1) == Some(&Access::Write(key))
            && self.world.ink.places.contains_key(&name)
    }

    /// Whether it matters where an option stands among those on offer.
    pub fn counts_positions(&self) -> bool {
        self.relevance.of(Cell::LastChoiceIndex).is_some()
    }

    /// Whether anything depends on a string that ink makes by writing.
    pub fn do_strings_matter(&self) -> bool {
        self.relevance.of(Cell::Written).is_some_and(|it| it != Precision::TYPE)
    }

    pub fn do_turns_matter(&self) -> bool {
        self.world.hooks.each_turn.is_some() || self.relevance.of(Cell::Turns).is_some()
    }

    /// Whether play has shown two states to differ that this plan takes for one.
    pub fn is_refuted_by(&self, seen: &Observations) -> bool {
        let mut all = self.observations.clone();
        all.add(seen);
        let is_lost = |key: Key| {
            let Some(cell) = Cell::of(key) else { return false };
            let is_listed = matches!(key, Key::Attr(owner, _) if all.unforeseen.contains(&Read::Attributes(owner)));
            let precision = self.relevance.of(cell);
            (self.is_constant(key) && precision.is_some())
                || (is_listed && !self.observations.written.contains(&key))
                || (all.is_unforeseen(key) && !precision.is_some_and(|it| it.is_exact()))
        };
        // Nobody tries to move a thing whose place seems not to matter, so that is never written.
        let places = self.index.things.iter().map(|&thing| Key::Location(thing));
        all.live.len() > self.observations.live.len()
            || all.written.iter().copied().chain(places).any(is_lost)
    }

    /// Takes in what play has shown, if that refutes the plan, and tells whether it did.
    pub fn refine(&mut self, seen: &Observations) -> bool {
        let is_refuted = self.is_refuted_by(seen);
        if is_refuted {
            self.observations.add(seen);
            self.relevance = Relevance::new(self.world, &self.uses, &self.observations);
            self.liveness =
                Liveness::new(self.world, &self.uses, &self.scripts, &self.observations);
        }
        is_refuted
    }
}

fn attribute(expr: &Expr) -> Option<Atom> {
    if let Expr::Attr(_, name) = expr { Some(*name) } else { None }
}

/// The list or map that a target is an element of.
fn root(target: &Expr) -> &Expr {
    if let Expr::Index(pair) = target { root(&pair[0]) } else { target }
}
