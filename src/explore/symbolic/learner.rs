//! Fills the holes of a model, by running the real machine and noting what it reads and writes.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

use super::limits::*;
use super::model::{
    Assignment, Choice, Location, LocationId, Model, Node, NodeId, Outcome, Rule, RuleId,
    SubtreeId, Valuation, case,
};
use super::segment::{Segment, Stage};
use super::sets::Diagrams;
use super::variables::{Splits, Variables};
use crate::engine::{Access, Key, Machine, Place, Position, Read, ReadLog, Status, Store};
use crate::explore::analysis::Observations;
use crate::explore::gaps::Gap;
use crate::explore::identity::{Fingerprint, Identifier, fingerprint};
use crate::explore::moves::{Menu, Move, Part, Sampler};
use crate::explore::outcome::{Mark, Step};
use crate::explore::plan::Plan;
use crate::explore::request::Explorer;
use crate::explore::runner::Recorder;
use crate::world::{EntityId, Value};

/// A run is cut at the first chance after it has tested this many variables.
const TESTS_PER_RULE: usize = 4;
/// Or fewer, whose values have this many combinations.
const CASES_PER_RULE: usize = 200;
/// The same within an input that has been cut already, where another cut costs less.
const CASES_PER_PIECE: usize = 8;

/// How to put the machine at a location.
struct Site {
    stage: Stage,
    origin: Origin,
    /// The latest block or line, which names an ending that comes of running out.
    place: Option<Place>,
}

enum Origin {
    Copy(Box<Position>),
    Opening,
    /// Lua cannot be copied, so the run that first came here is made again, up to this cut.
    Run {
        from: LocationId,
        store: Store,
        choices: Vec<Choice>,
        cut: usize,
        depth: usize,
    },
}

/// The way from the root of a location's tree to a node.
#[derive(Default)]
struct Trail {
    tests: Vec<Assignment>,
    choices: Vec<Choice>,
    /// The tests above the last choice.
    listed: usize,
    subtree: SubtreeId,
}

pub struct Learner<'a> {
    explorer: &'a Explorer<'a>,
    pub plan: &'a Plan<'a>,
    pub diagrams: &'a Diagrams<'a>,
    pub model: Model,
    pub gaps: BTreeSet<Gap>,
    /// The holes that have been filled.
    pub runs: usize,
    machine: Machine,
    log: ReadLog,
    identifier: Identifier,
    sites: Vec<Rc<Site>>,
    site_bytes: usize,
    locations: FxHashMap<Fingerprint, LocationId>,
    pub variables: Variables<'a>,
    /// The location that the machine is at with the store of the current state, if it is.
    resting_at: Option<LocationId>,
}

impl<'a> Learner<'a> {
    pub fn new(
        explorer: &'a Explorer<'a>,
        plan: &'a Plan<'a>,
        diagrams: &'a Diagrams<'a>,
        splits: Splits,
    ) -> Self {
        let mut machine = Machine::new(plan.world.clone(), plan.settings);
        let log = machine.start_searching();
        log.split(splits.0.keys().copied());
        let most_unsplit = if explorer.forces_sets { 1 } else { MOST_UNSPLIT_VALUES };
        Self {
            explorer,
            plan,
            diagrams,
            model: Model::default(),
            gaps: BTreeSet::new(),
            runs: 0,
            log,
            machine,
            identifier: Identifier::default(),
            sites: Vec::new(),
            site_bytes: 0,
            locations: FxHashMap::default(),
            variables: Variables::new(plan, diagrams, splits, most_unsplit),
            resting_at: None,
        }
    }

    pub fn is_refuted(&self) -> bool {
        self.variables.is_outdated() || self.plan.is_refuted_by(&self.identifier.observations)
    }

    pub fn into_observations(self) -> Observations {
        self.identifier.observations
    }

    /// Plays the opening, which makes location 0. It gives the first state, and what has run.
    pub fn open(&mut self) -> Attempt<(Valuation, FxHashSet<Mark>)> {
        let recorder = self.play_opening();
        self.gaps.extend(recorder.free_roll.map(|_| Gap::OpeningRolls));
        (self.machine.status() == Status::Waiting).then_some(()).ok_or(TooLarge)?;
        let accesses = self.drain();
        self.identifier.audit(self.plan, &accesses, &self.plan.liveness.everything());
        self.locate(Stage::Wait, None, || Ok(Origin::Opening))?;
        let mut state = Valuation::default();
        let (model, store) = (&mut self.model, self.machine.store());
        for (key, _) in store.iter() {
            for variable in self.variables.holding(model, key, store)? {
                state.set(self.variables.assignment(model, variable, store)?);
            }
        }
        Ok((state, recorder.marks.into_iter().map(|(mark, _)| mark).collect()))
    }

    fn play_opening(&mut self) -> Recorder<'a> {
        let mut recorder = Recorder::new(self.plan, self.log.clone(), &|_| false);
        self.machine.restart(self.plan.settings.seed);
        recorder.run(&mut self.machine);
        recorder
    }

    /// The rules that apply to a state that play can reach. Any that are missing are learnt.
    pub fn rules_at(&mut self, at: LocationId, state: &Valuation) -> Attempt<Vec<RuleId>> {
        let (mut rules, mut trail, mut store) = (Vec::new(), Trail::default(), None);
        // Each node comes with the tests above its choice, and with that choice's node and position.
        let mut pending = vec![(self.model.locations[at].root, 0, 0, None::<(NodeId, usize)>)];
        let mut chosen: Vec<(NodeId, usize)> = Vec::new();
        let mut visited = 0;
        self.resting_at = None;
        while let Some((mut node, tests, choices, choice)) = pending.pop() {
            trail.tests.truncate(tests);
            trail.listed = tests;
            chosen.truncate(choices);
            chosen.extend(choice);
            loop {
                visited += 1;
                match &self.model.nodes[node as usize] {
                    &Node::Test(variable, ref cases) => {
                        let code = self.model.code_in(state, variable);
                        trail.tests.push((variable, code));
                        node = case(cases, code).unwrap_or_else(|| self.model.add_case(node, code));
                    }
                    Node::Hole => {
                        let choices = chosen.iter().filter_map(|&it| self.model.choice(it));
                        trail.choices = choices.clone().map(|it| it.0.clone()).collect();
                        let part = choices.rev().find(|it| matches!(it.0, Choice::Part(_)));
                        let root = part.map_or(self.model.locations[at].root, |it| it.1);
                        trail.subtree = self.model.change_subtree(at, root, &trail.tests);
                        let store = store.get_or_insert_with(|| self.store_of(at, state));
                        self.fill(node, at, (state, store), &trail)?;
                    }
                    Node::Choose(all) => {
                        let (tests, choices) = (trail.tests.len(), chosen.len());
                        let all = all.iter().enumerate().rev();
                        pending.extend(
                            all.map(|(index, it)| (it.1, tests, choices, Some((node, index)))),
                        );
                        break;
                    }
                    Node::Rule(rule) => {
                        rules.push(*rule);
                        break;
                    }
                }
            }
        }
        self.diagrams.spend(visited / 4);
        self.diagrams.check().map(|()| rules)
    }

    fn store_of(&self, at: LocationId, state: &Valuation) -> Store {
        let (world, mut store) = (self.plan.world, self.variables.store_of(&self.model, state));
        let room = self.model.locations[at].room.map(|room| world.entity(room).this);
        store.set(world, Key::Location(EntityId::PLAYER), room.into());
        store
    }

    /// Puts in a hole the tests that the machine makes for this state, and what follows them.
    fn fill(
        &mut self,
        hole: NodeId,
        at: LocationId,
        (state, store): (&Valuation, &Store),
        trail: &Trail,
    ) -> Attempt<()> {
        // Roughly what a run costs, in the nodes that could be made in that time.
        const RUN: u64 = 100;
        self.runs += 1;
        within(self.model.nodes.len(), MOST_TREE_NODES)?;
        if self.resting_at.replace(at) != Some(at) {
            self.go_to(at, store);
        }
        self.log.clear();
        let mut run = Run {
            at,
            subtree: trail.subtree,
            state,
            guard: trail.tests.clone(),
            listed: trail.listed,
            written: Vec::new(),
            accesses: Vec::new(),
        };
        let mut node = match trail.choices.last() {
            None if self.model.locations[at].is_wait => {
                self.choose(Menu::of_wait(self.plan, &self.machine, false))
            }
            Some(Choice::Part(part)) => self.list(&mut run, part)?,
            Some(Choice::Untried) => {
                self.add_rule(&run, Step::default(), Outcome::Untried, Vec::new())
            }
            _ => self.execute(&mut run, store, &trail.choices)?,
        };
        let live = &self.model.locations[at].live;
        if self.identifier.audit(self.plan, &run.accesses, live) {
            self.gaps.insert(Gap::LookingRoll);
            let [tried, untried] = [node, Node::Hole].map(|node| self.model.add_node(node));
            node = Node::Choose([(Choice::Tried, tried), (Choice::Untried, untried)].into());
        }
        for &(variable, code) in run.guard[trail.tests.len()..].iter().rev() {
            node = Node::Test(variable, vec![(code, self.model.add_node(node))]);
        }
        self.model.nodes[hole as usize] = node;
        self.diagrams.spend(RUN + self.machine.effort());
        self.diagrams.check()
    }

    fn go_to(&mut self, at: LocationId, store: &Store) {
        match &self.sites[at].clone().origin {
            Origin::Copy(position) => self.machine.go_to(position),
            Origin::Opening => drop(self.play_opening()),
            Origin::Run { from, store, choices, cut, .. } => {
                self.go_to(*from, store);
                let (mut recorder, stage) = (self.recorder(*from), self.sites[*from].stage);
                let (mut segment, mut chances) = (self.segment(&mut recorder), 1..);
                if let Some(stage) = segment.start(stage, &rolls(choices), chosen_move(choices)) {
                    segment.run(stage, |_| chances.next() == Some(*cut));
                }
                self.diagrams.spend(self.machine.effort());
            }
        }
        self.machine.set_store(store.clone());
    }

    fn recorder(&self, at: LocationId) -> Recorder<'a> {
        let mut recorder = Recorder::new(self.plan, self.log.clone(), &|_| false);
        (recorder.branches, recorder.pauses_everywhere) = (true, true);
        recorder.place = self.sites[at].place;
        recorder
    }

    fn segment<'s, 'r>(&'s mut self, recorder: &'s mut Recorder<'r>) -> Segment<'s, 'r> {
        Segment { plan: self.plan, machine: &mut self.machine, log: &self.log, recorder }
    }

    fn list(&mut self, run: &mut Run<'_>, part: &Part) -> Attempt<Node> {
        let menu = Menu::of_part(self.plan, &mut self.machine, part, false);
        self.take_log(run)?;
        Ok(match menu.answer {
            Some(mark) => self.add_rule(run, Step::default(), Outcome::Stops, vec![mark]),
            None => self.choose(menu),
        })
    }

    fn choose(&mut self, menu: Menu) -> Node {
        let untried = (!menu.gaps.is_empty()).then_some(Choice::Untried);
        self.gaps.extend(menu.gaps);
        let moves = menu.moves.into_iter().map(|it| Choice::Move(Arc::new(it)));
        self.model.choose(moves.chain(menu.parts.into_iter().map(Choice::Part)).chain(untried))
    }

    /// Runs a move, or the next piece of an input, with the rolls that have been chosen.
    fn execute(&mut self, run: &mut Run<'_>, store: &Store, choices: &[Choice]) -> Attempt<Node> {
        let (rolls, it, mut recorder) =
            (rolls(choices), chosen_move(choices), self.recorder(run.at));
        self.resting_at = None;
        within(rolls.len(), MOST_ROLLS)?;
        let stage = self.sites[run.at].stage;
        let Some(stage) = self.segment(&mut recorder).start(stage, &rolls, it) else {
            return self.take_log(run).map(|()| Node::Choose([].into()));
        };
        let (stage, cut) = self.run_segment(run, &mut recorder, stage, 2 * rolls.len())?;
        if let Some((dice, span)) = recorder.free_roll {
            self.machine.set_store(store.clone());
            let (outcomes, is_all) =
                Sampler { plan: self.plan, machine: &self.machine }.outcomes(dice, span);
            // These read the state as it was before the run.
            run.written.clear();
            self.take_log(run)?;
            self.gaps.extend((!is_all).then_some(Gap::WideRoll(span)));
            let untried = (!is_all).then_some(Choice::Untried);
            return Ok(self.model.choose(outcomes.into_iter().map(Choice::Roll).chain(untried)));
        }
        let step = Step { rolls, ..it.map_or(Step::default(), |it| it.step(recorder.is_idle)) };
        let mut marks: Vec<_> = recorder.marks.iter().map(|(mark, _)| *mark).collect();
        if let Some(end) = recorder.end(&self.machine) {
            marks.push(end);
            return Ok(self.add_rule(run, step, Outcome::Stops, marks));
        }
        let depth =
            if let Origin::Run { depth, .. } = self.sites[run.at].origin { depth + 1 } else { 1 };
        let (from, choices) = (run.at, choices.to_vec());
        let origin = || {
            within(depth, MOST_REPLAYS).map(|()| Origin::Run {
                from,
                store: store.clone(),
                choices,
                cut,
                depth,
            })
        };
        let to = self.locate(stage, recorder.place, origin)?;
        let live = [from, to].map(|at| &self.model.locations[at].live);
        self.identifier.audit_arrival(self.plan, &run.accesses, live);
        let writes = self.writes(run, to)?;
        let effect = self.model.add_effect(from, to, writes);
        Ok(self.add_rule(run, step, Outcome::Goes(effect), marks))
    }

    /// Gives the stage that it ended at, and which chance to cut it took, counted from 1.
    fn run_segment(
        &mut self,
        run: &mut Run<'_>,
        recorder: &mut Recorder<'_>,
        mut stage: Stage,
        head_start: usize,
    ) -> Attempt<(Stage, usize)> {
        let is_wait = self.model.locations[run.at].is_wait && !matches!(stage, Stage::Elapse(..));
        let (mut chances, most_cases) = (0, if is_wait { CASES_PER_RULE } else { CASES_PER_PIECE });
        loop {
            let mut is_junction = None;
            stage = self.segment(recorder).run(stage, |it| is_junction.replace(it).is_none());
            self.take_log(run)?;
            let Some(is_junction) = is_junction else { return Ok((stage, 0)) };
            chances += 1;
            let cases = run.guard[run.listed..].iter().map(|it| self.model.codes(it.0));
            let (tests, cases) = cases
                .filter(|&it| it > 1)
                .fold((0, 1_usize), |(tests, all), it| (tests + 1, all.saturating_mul(it)));
            let is_due = is_junction
                || tests + head_start >= TESTS_PER_RULE
                || (tests > 1 && cases > most_cases);
            if is_due
                && self.identifier.hash_calls(self.plan, &self.machine, &mut Xxh3Default::new())
            {
                return Ok((stage, chances));
            }
        }
    }

    fn drain(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        self.log.drain_into(&mut accesses);
        accesses
    }

    /// Turns each first read of a value that the run has not written into a test.
    fn take_log(&mut self, run: &mut Run<'_>) -> Attempt<()> {
        let first = run.accesses.len();
        self.log.drain_into(&mut run.accesses);
        for at in first..run.accesses.len() {
            let read = match run.accesses[at] {
                Access::Read(Read::Value(key))
                    if self.plan.is_visit(&run.accesses, at) && self.is_blind(run.at, key)? =>
                {
                    continue;
                }
                Access::Read(read) => read,
                Access::Write(key) if !run.written.contains(&key) => {
                    run.written.push(key);
                    continue;
                }
                Access::Write(_) | Access::Unforeseen(_) => continue,
            };
            for variable in self.variables.read_by(&mut self.model, read, &run.written)? {
                if run.guard.iter().all(|test| test.0 != variable) {
                    run.guard.push((variable, self.model.code_in(run.state, variable)));
                }
            }
        }
        Ok(())
    }

    /// Whether adding to a read count has one result, whatever it was.
    fn is_blind(&mut self, at: LocationId, key: Key) -> Attempt<bool> {
        Ok(self.variables.of_key(&mut self.model, key)?.is_none_or(|it| {
            !self.model.is_live(it, at)
                || self.model.variable(it).tracking.precision.is_full_at_one()
        }))
    }

    /// The changes that matter at the next location, in order of variable.
    fn writes(&mut self, run: &Run<'_>, to: LocationId) -> Attempt<Box<[Assignment]>> {
        let (variables, model, store) =
            (&mut self.variables, &mut self.model, self.machine.store());
        let tested = run.guard.iter().map(|(variable, _)| *variable);
        let mut changed: BTreeSet<_> = tested.filter(|&it| variables.is_part(model, it)).collect();
        for &key in &run.written {
            changed.extend(variables.holding(model, key, store)?);
        }
        changed.retain(|&variable| model.is_live(variable, to));
        let mut writes = Vec::new();
        for variable in changed {
            let write = variables.assignment(model, variable, store)?;
            writes.extend((!run.guard.contains(&write)).then_some(write));
        }
        Ok(writes.into())
    }

    fn add_rule(&mut self, run: &Run<'_>, step: Step, result: Outcome, marks: Vec<Mark>) -> Node {
        let new = marks.iter().filter(|mark| !self.model.marks.contains_key(mark));
        new.filter_map(|mark| mark.news())
            .for_each(|(name, span)| (self.explorer.on_found)(name, span));
        let rule =
            Rule { from: run.at, subtree: run.subtree, guard: run.guard[..].into(), step, result };
        Node::Rule(self.model.add_rule(rule, marks))
    }

    /// The location that the machine is at.
    fn locate(
        &mut self,
        stage: Stage,
        place: Option<Place>,
        replay: impl FnOnce() -> Attempt<Origin>,
    ) -> Attempt<LocationId> {
        let (mut hasher, world, is_wait) =
            (Xxh3Default::new(), self.plan.world, stage == Stage::Wait);
        self.identifier
            .hash_calls(self.plan, &self.machine, &mut hasher)
            .then_some(())
            .ok_or(TooLarge)?;
        let room = self.machine.store().location(world, EntityId::PLAYER);
        let mut handlers = world.events.iter().flat_map(|event| &event.handlers);
        let may_end = room.is_none()
            && self.machine.is_running_nothing()
            && handlers.all(|it| it.once.is_some());
        let place = place.filter(|_| !is_wait);
        (stage, place.filter(|_| may_end).map(Mark::at)).hash(&mut hasher);
        if !is_wait {
            self.machine.hash_progress(&mut hasher, self.plan.do_strings_matter());
        }
        if let Some(&known) = self.locations.get(&fingerprint(&hasher)) {
            return Ok(known);
        }
        within(self.sites.len(), MOST_LOCATIONS)?;
        let origin = if self.machine.is_inside_lua() {
            replay()?
        } else {
            let position = self.machine.position();
            self.site_bytes += position.weight();
            within(self.site_bytes, MOST_LOCATION_BYTES)?;
            Origin::Copy(position.into())
        };
        let (live, root) = (self.plan.liveness.at(&self.machine), self.model.add_node(Node::Hole));
        self.model.locations.push(Location { is_wait, room, live, root });
        self.model.change_subtree(self.sites.len(), root, &[]);
        self.locations.insert(fingerprint(&hasher), self.sites.len());
        self.sites.push(Rc::new(Site { stage, origin, place }));
        Ok(self.sites.len() - 1)
    }
}

/// What one run has depended on so far.
struct Run<'a> {
    at: LocationId,
    subtree: SubtreeId,
    state: &'a Valuation,
    guard: Vec<Assignment>,
    /// How many of those tests were made to find the move.
    listed: usize,
    written: Vec<Key>,
    accesses: Vec<Access>,
}

fn rolls(choices: &[Choice]) -> Vec<Value> {
    let roll =
        |choice: &Choice| if let Choice::Roll(it) = choice { Some(it.clone()) } else { None };
    choices.iter().filter_map(roll).collect()
}

fn chosen_move(choices: &[Choice]) -> Option<&Move> {
    choices.iter().find_map(|choice| if let Choice::Move(it) = choice { Some(&**it) } else { None })
}
