//! Sets of valuations, as binary decision diagrams. Only this file knows how they are encoded.

use std::cell::{Cell, RefCell};

use oxidd::bdd::{BDDFunction, BDDManagerRef};
use oxidd::util::num::F64;
use oxidd::util::{OutOfMemory, Ref, SatCountCache};
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, HasLevel, HasWorkers,
    InnerNode, Manager, ManagerRef, Node, WorkerPool,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::limits::{Attempt, TooLarge};
use super::model::{Assignment, Model, Source, Valuation, Variable, VariableId};
use super::order;
use crate::engine::Key;
use crate::explore::request::Explorer;
use crate::world::Value;

/// With its tables, a node takes about 28 bytes.
const MOST_NODES: usize = 16 << 20;
/// Most of the time goes on waiting for memory, so the tables start small enough to stay in cache.
const CACHE_ENTRIES: usize = 64 << 10;
const FIRST_COLLECTION: usize = 256 << 10;
/// The nodes that one search may make or visit, if it is given no time. It takes about a minute.
const MOST_WORK: u64 = 120_000_000;

#[derive(Clone, PartialEq, Eq)]
pub struct Set(BDDFunction);

impl From<OutOfMemory> for TooLarge {
    fn from(_: OutOfMemory) -> Self {
        Self
    }
}

impl Set {
    pub fn is_empty(&self) -> bool {
        !self.0.satisfiable()
    }

    pub fn is_everything(&self) -> bool {
        self.0.valid()
    }

    pub fn and(&self, other: &Self) -> Attempt<Self> {
        Ok(Self(self.0.and(&other.0)?))
    }

    pub fn or(&self, other: &Self) -> Attempt<Self> {
        Ok(Self(self.0.or(&other.0)?))
    }

    pub fn without(&self, other: &Self) -> Attempt<Self> {
        Ok(Self(other.0.imp_strict(&self.0)?))
    }

    /// The members of `then` that are in this set, and those of `otherwise` that are not.
    pub fn select(&self, then: &Self, otherwise: &Self) -> Attempt<Self> {
        Ok(Self(self.0.ite(&then.0, &otherwise.0)?))
    }

    /// The members that pass a guard, with any values for the variables in `forgotten`.
    pub fn and_forget(&self, guard: &Self, forgotten: &Self) -> Attempt<Self> {
        Ok(Self(self.0.apply_exists(BooleanOperator::And, &guard.0, &forgotten.0)?))
    }

    /// The valuations that these assignments would make members.
    pub fn before(&self, writes: &Self) -> Attempt<Self> {
        Ok(Self(self.0.restrict(&writes.0)?))
    }
}

/// Holds the nodes of all sets, and counts the work done on them.
pub struct Diagrams<'a> {
    explorer: &'a Explorer<'a>,
    manager: BDDManagerRef,
    /// Nodes that were visited, or made and since collected.
    past_work: Cell<u64>,
    collect_at: Cell<usize>,
}

impl Diagrams<'_> {
    /// Runs a search on the library's own thread, whose stack is deep enough for any diagram.
    pub fn with<T: Send>(
        explorer: &Explorer<'_>,
        search: impl FnOnce(&Diagrams<'_>) -> Attempt<T> + Send,
    ) -> Attempt<T> {
        // The library panics if it cannot reserve that stack, as under a small `ulimit -v`.
        const ADDRESS_SPACE: usize = (1 << 30) + MOST_NODES * 32;
        let mut probe = Vec::<u8>::new();
        probe.try_reserve_exact(ADDRESS_SPACE).map_err(|_| TooLarge)?;
        drop(std::hint::black_box(probe));
        let manager = oxidd::bdd::new_manager(MOST_NODES, CACHE_ENTRIES, 1);
        manager.workers().install(|| {
            let (manager, collect_at) = (manager.clone(), Cell::new(FIRST_COLLECTION));
            search(&Diagrams { explorer, manager, past_work: Cell::new(0), collect_at })
        })
    }

    fn nodes(&self) -> usize {
        self.manager.with_manager_shared(|manager| manager.approx_num_inner_nodes())
    }

    pub fn work(&self) -> u64 {
        self.past_work.get() + self.nodes() as u64
    }

    pub fn spend(&self, work: u64) {
        self.past_work.set(self.past_work.get() + work);
    }

    /// Collects garbage when it is due, and fails once a limit is passed.
    pub fn check(&self) -> Attempt<()> {
        if self.nodes() > self.collect_at.get() {
            self.spend(self.manager.with_manager_shared(|manager| manager.gc()) as u64);
            let kept = self.nodes();
            self.collect_at.set((kept * 2).clamp(FIRST_COLLECTION, MOST_NODES / 8 * 7));
            if kept > MOST_NODES / 4 * 3 {
                return Err(TooLarge);
            }
        }
        let is_spent = self.explorer.time.is_none() && self.work() > MOST_WORK;
        if is_spent || self.explorer.must_stop_sets() { Err(TooLarge) } else { Ok(()) }
    }
}

/// Gives each variable a run of bits, which hold its code.
pub struct Encoding<'a> {
    pub diagrams: &'a Diagrams<'a>,
    /// The first level and the number of bits, by variable. One with no bits has its first value.
    fields: Vec<(u32, u32)>,
    /// The variable and the bit of its code, by level.
    levels: Vec<(VariableId, u32)>,
    cubes: RefCell<FxHashMap<Assignment, Set>>,
    /// By variable, as far as they have been added: for a count, the valuations with each code.
    counts: RefCell<Vec<Vec<Set>>>,
    /// Some variables change as time passes, and they are at the top.
    pub has_timers: bool,
    pub empty: Set,
    pub everything: Set,
}

impl<'a> Encoding<'a> {
    pub fn new(diagrams: &'a Diagrams<'a>, model: &Model) -> Self {
        let timers = order::timers(model);
        let (mut fields, mut levels) = (vec![(0, 0); model.variables.len()], Vec::new());
        for id in order::order(model, &timers) {
            let Variable { source, values, .. } = model.variable(id);
            // These are likely to take more values, and then all sets would have to be made again.
            let may_grow =
                matches!((source, &values[0]), (Source::Key(Key::Flow(_)), _) | (_, Value::Int(_)));
            let spare = if may_grow && values.len() > 2 { values.len() / 2 } else { 0 };
            let bits = (values.len() + spare).next_power_of_two();
            fields[id as usize] = (levels.len() as u32, bits.ilog2());
            levels.extend((0..bits.ilog2()).rev().map(|bit| (id, bit)));
        }
        let (empty, everything) = diagrams.manager.with_manager_exclusive(|manager| {
            manager.add_vars((levels.len() as u32).saturating_sub(manager.num_vars()));
            (Set(BDDFunction::f(manager)), Set(BDDFunction::t(manager)))
        });
        let has_timers = !timers.is_empty();
        let (cubes, counts) = Default::default();
        Self { diagrams, fields, levels, cubes, counts, has_timers, empty, everything }
    }

    /// Encodes the counts that are new in the model. It must come before any test of them.
    pub fn add_counts(&self, model: &Model) -> Attempt<()> {
        let known = self.counts.borrow().len();
        for variable in &model.variables[known..] {
            let sets = match &variable.source {
                Source::Count(all) => self.by_count(all)?,
                Source::Key(_) | Source::Element(..) => Vec::new(),
            };
            self.counts.borrow_mut().push(sets);
        }
        Ok(())
    }

    /// The valuations in which none of these hold, then one, and so on.
    fn by_count(&self, all: &[Assignment]) -> Attempt<Vec<Set>> {
        let mut upwards = all.to_vec();
        upwards.sort_unstable_by_key(|it| std::cmp::Reverse(self.field(it.0).0));
        upwards.into_iter().try_fold(vec![self.everything.clone()], |without, it| {
            self.diagrams.check()?;
            let (holds, none) = (self.cube(&[it])?, std::iter::once(&self.empty));
            let with = none.clone().chain(&without);
            with.zip(without.iter().chain(none)).map(|(a, b)| holds.select(a, b)).collect()
        })
    }

    /// The members of a set that pass the tests of counts, and the other tests.
    fn without_counts(&self, set: &Set, tests: &[Assignment]) -> Attempt<(Set, Vec<Assignment>)> {
        let (counts, mut set, mut others) = (self.counts.borrow(), set.clone(), Vec::new());
        for &(variable, code) in tests {
            match counts.get(variable as usize).and_then(|sets| sets.get(code as usize)) {
                Some(count) => set = set.and(count)?,
                None => others.push((variable, code)),
            }
        }
        Ok((set, others))
    }

    fn field(&self, variable: VariableId) -> (u32, u32) {
        self.fields.get(variable as usize).copied().unwrap_or_default()
    }

    /// Whether it has room for every value that the model knows.
    pub fn fits(&self, model: &Model) -> bool {
        (0..).zip(&model.variables).all(|(id, it)| it.values.len() <= 1 << self.field(id).1)
    }

    /// The variables that have bits, from the top down.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.levels.iter().filter(|(_, bit)| *bit == 0).map(|(variable, _)| *variable)
    }

    /// The valuations that have all these codes. There are none if it has no room for one.
    pub fn cube(&self, assignments: &[Assignment]) -> Attempt<Set> {
        let (counted, assignments) = self.without_counts(&self.everything, assignments)?;
        if assignments.iter().any(|&(variable, code)| code >> self.field(variable).1 > 0) {
            return Ok(self.empty.clone());
        }
        let mut encoded: Vec<_> = assignments.iter().filter(|it| self.field(it.0).1 > 0).collect();
        encoded.sort_unstable_by_key(|it| std::cmp::Reverse(self.field(it.0).0));
        let add = |all: Set, &it| self.equal(it)?.and(&all);
        encoded.into_iter().try_fold(self.everything.clone(), add)?.and(&counted)
    }

    /// Names variables for [`Set::and_forget`].
    pub fn names(&self, variables: impl Iterator<Item = VariableId>) -> Attempt<Set> {
        self.cube(&variables.map(|it| (it, (1 << self.field(it).1) - 1)).collect::<Vec<_>>())
    }

    fn equal(&self, (variable, code): Assignment) -> Attempt<Set> {
        if let Some(known) = self.cubes.borrow().get(&(variable, code)) {
            return Ok(known.clone());
        }
        let (first, bits) = self.field(variable);
        let cube = (0..bits).try_fold(self.everything.clone(), |rest, bit| {
            let level = first + bits - 1 - bit;
            let literal =
                self.diagrams.manager.with_manager_shared(|manager| match code >> bit & 1 {
                    0 => BDDFunction::not_var(manager, level),
                    _ => BDDFunction::var(manager, level),
                });
            Set(literal?).and(&rest)
        })?;
        self.cubes.borrow_mut().insert((variable, code), cube.clone());
        Ok(cube)
    }

    /// A member that has these codes. Where there is a choice, it has first values.
    pub fn member(&self, set: &Set, assignments: &[Assignment]) -> Option<Valuation> {
        let ((set, assignments), mut fixed) =
            (self.without_counts(set, assignments).ok()?, Vec::new());
        for &(variable, code) in &assignments {
            let (first, bits) = self.field(variable);
            (code >> bits == 0).then_some(())?;
            fixed.extend((0..bits).map(|bit| (first + bits - 1 - bit, code >> bit & 1 == 1)));
        }
        fixed.sort_unstable();
        let mut search = Descent { dead_ends: FxHashSet::default(), ones: Vec::new() };
        let is_found = set.0.with_manager_shared(|manager, edge| {
            search.descend(manager, edge, self.empty.0.as_edge(manager).node_id(), &fixed)
        });
        self.diagrams.spend((search.dead_ends.len() + fixed.len()) as u64);
        is_found.then(|| {
            let mut member = Valuation::default();
            for (variable, bit) in search.ones.iter().map(|&level| self.levels[level as usize]) {
                member.set((variable, member.get(variable) | 1 << bit));
            }
            assignments.iter().for_each(|&it| member.set(it));
            member
        })
    }

    pub fn contains(&self, set: &Set, state: &Valuation) -> bool {
        let codes: Vec<_> = self.variables().map(|it| (it, state.get(it))).collect();
        self.member(set, &codes).is_some()
    }

    /// How many members a set has, if it says nothing of any variables but these.
    pub fn count(&self, set: &Set, variables: impl Iterator<Item = VariableId>) -> f64 {
        let bits = variables.map(|variable| self.field(variable).1).sum();
        set.0.sat_count(bits, &mut SatCountCache::<F64, FxBuildHasher>::default()).0
    }
}

/// Looks for a path to `true` that agrees with some bits. It makes no nodes, as `and` would.
struct Descent {
    dead_ends: FxHashSet<usize>,
    /// The levels at which the path that was found has a 1.
    ones: Vec<u32>,
}

impl Descent {
    fn descend<M: Manager<InnerNode: HasLevel>>(
        &mut self,
        manager: &M,
        edge: Ref<'_, M::Edge>,
        empty: usize,
        fixed: &[(u32, bool)],
    ) -> bool {
        let Node::Inner(node) = manager.get_node(edge) else { return edge.node_id() != empty };
        if self.dead_ends.contains(&edge.node_id()) {
            return false;
        }
        let level = node.level();
        let fixed = &fixed[fixed.iter().take_while(|it| it.0 < level).count()..];
        let wanted = fixed.first().filter(|it| it.0 == level).map(|it| it.1);
        for bit in [false, true].into_iter().filter(|&bit| wanted.is_none_or(|it| it == bit)) {
            if self.descend(manager, node.child(usize::from(!bit)), empty, fixed) {
                self.ones.extend(bit.then_some(level));
                return true;
            }
        }
        self.dead_ends.insert(edge.node_id());
        false
    }
}
