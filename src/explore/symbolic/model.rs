//! What has been learnt of a story by running it: its locations, its variables and its rules.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::engine::{Element, Key};
use crate::explore::moves::{Move, Part};
use crate::explore::outcome::{Mark, Path, Step};
use crate::explore::plan::Tracking;
use crate::world::{EntityId, Value, VarId};

pub type LocationId = usize;
pub type VariableId = u32;
pub type NodeId = u32;
pub type RuleId = u32;
pub type EffectId = u32;
pub type SubtreeId = usize;
/// A position among the values that a variable has been seen to have. 0 is its first value.
pub type Code = u32;
pub type Assignment = (VariableId, Code);

/// A story as a state machine, as far as it has been run.
///
/// A state is a location, which stands for the running calls and the player's room, and a code for
/// each variable. Each location has a decision tree that tests variables in the order in which the
/// machine read them, and has a rule at each leaf.
///
/// - A rule was learnt from a state that play can reach, and holds for every such state that passes
///   its tests, because the machine is a pure function of what it reads.
/// - A missing case of a test is a hole. The model is whole when no reachable state falls in one.
/// - A rule tests only the variables that are live at its location.
#[derive(Default)]
pub struct Model {
    pub locations: Vec<Location>,
    pub variables: Vec<Variable>,
    pub nodes: Vec<Node>,
    pub subtrees: Vec<Subtree>,
    subtree_ids: FxHashMap<NodeId, SubtreeId>,
    pub rules: Vec<Rule>,
    pub effects: Vec<Effect>,
    effect_ids: FxHashMap<(LocationId, LocationId, Box<[Assignment]>), EffectId>,
    /// The rules that run each thing, in order.
    pub marks: FxHashMap<Mark, Vec<RuleId>>,
}

pub struct Location {
    /// The story waits here. Any other location is a point within the run of one input.
    pub is_wait: bool,
    pub room: Option<EntityId>,
    pub live: FixedBitSet,
    pub root: NodeId,
}

pub struct Variable {
    pub source: Source,
    pub tracking: Tracking,
    /// One of each class that has been seen, by code. A count has none.
    pub values: Vec<Value>,
}

/// What a variable stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// The value of a key. Where a map or an ink list is split, it is what is left with no elements.
    Key(Key),
    Element(VarId, Element),
    /// Its code is how many of these hold. It follows from them, so it is no part of a state.
    Count(Box<[Assignment]>),
}

pub enum Node {
    Hole,
    /// The cases are in order of code.
    Test(VariableId, Vec<(Code, NodeId)>),
    /// Play may take any of these.
    Choose(Box<[(Choice, NodeId)]>),
    Rule(RuleId),
}

/// The nodes from a location's root or from one [`Part`], down to any further parts.
pub struct Subtree {
    pub at: LocationId,
    pub root: NodeId,
    /// The tests above it.
    pub guard: Box<[Assignment]>,
    /// Counts its changes.
    pub version: usize,
}

#[derive(Clone)]
pub enum Choice {
    Part(Part),
    Move(Arc<Move>),
    Roll(Value),
    /// A roll that cannot be forced fell as the seed had it.
    Tried,
    /// Stands for the values that a sample left out.
    Untried,
}

pub struct Rule {
    pub from: LocationId,
    pub subtree: SubtreeId,
    pub guard: Box<[Assignment]>,
    /// The input that it takes, if it is at a wait, and its rolls.
    pub step: Step,
    pub result: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Goes(EffectId),
    /// The story ends or faults, or the author's condition fails. The rule's marks say which.
    Stops,
    Untried,
}

/// What some rules have in common.
pub struct Effect {
    pub from: LocationId,
    pub to: LocationId,
    pub writes: Box<[Assignment]>,
    pub rules: Vec<RuleId>,
}

/// The codes of all variables. Those past its end have their first values.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Valuation(pub Vec<Code>);

impl Valuation {
    pub fn get(&self, variable: VariableId) -> Code {
        self.0.get(variable as usize).copied().unwrap_or(0)
    }

    pub fn set(&mut self, (variable, code): Assignment) {
        self.0.resize(self.0.len().max(variable as usize + 1), 0);
        self.0[variable as usize] = code;
    }

    pub fn after(&self, effect: &Effect) -> Self {
        let mut next = self.clone();
        effect.writes.iter().for_each(|&write| next.set(write));
        next
    }

    pub fn has(&self, assignments: &[Assignment]) -> bool {
        assignments.iter().all(|&(variable, code)| self.get(variable) == code)
    }
}

impl Model {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id as usize]
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id as usize]
    }

    pub fn effect(&self, id: EffectId) -> &Effect {
        &self.effects[id as usize]
    }

    pub fn effect_of(&self, rule: RuleId) -> Option<&Effect> {
        let Outcome::Goes(effect) = self.rule(rule).result else { return None };
        Some(self.effect(effect))
    }

    pub fn code_in(&self, state: &Valuation, id: VariableId) -> Code {
        match &self.variable(id).source {
            Source::Count(all) => all.iter().filter(|it| state.get(it.0) == it.1).count() as Code,
            Source::Key(_) | Source::Element(..) => state.get(id),
        }
    }

    /// How many ways a test of it can go, as far as is known.
    pub fn codes(&self, id: VariableId) -> usize {
        match self.variable(id) {
            Variable { source: Source::Count(all), .. } => all.len() + 1,
            variable => variable.values.len(),
        }
    }

    /// Whether it is part of a state, and has been seen with more than one value.
    pub fn varies(&self, id: VariableId) -> bool {
        self.variable(id).values.len() > 1
    }

    pub fn is_live(&self, id: VariableId, at: LocationId) -> bool {
        self.variable(id).tracking.is_live(&self.locations[at].live)
    }

    /// For each location, the nearest wait that it leads to. A wait's is itself.
    pub fn nearest_waits(&self) -> Vec<Option<LocationId>> {
        let mut sources = vec![Vec::new(); self.locations.len()];
        self.effects.iter().for_each(|effect| sources[effect.to].push(effect.from));
        let locations = self.locations.iter().enumerate();
        let mut nearest: Vec<_> = locations.map(|(at, it)| it.is_wait.then_some(at)).collect();
        let mut pending: VecDeque<_> = nearest.iter().flatten().copied().collect();
        while let Some(at) = pending.pop_front() {
            for &from in &sources[at] {
                if nearest[from].is_none() {
                    nearest[from] = nearest[at];
                    pending.push_back(from);
                }
            }
        }
        nearest
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() as NodeId - 1
    }

    /// Gives a test a case that leads to a new hole.
    pub fn add_case(&mut self, test: NodeId, code: Code) -> NodeId {
        let hole = self.add_node(Node::Hole);
        if let Node::Test(_, cases) = &mut self.nodes[test as usize] {
            cases.insert(cases.partition_point(|case| case.0 < code), (code, hole));
        }
        hole
    }

    /// A node whose choices each lead to a new hole.
    pub fn choose(&mut self, choices: impl Iterator<Item = Choice>) -> Node {
        Node::Choose(choices.map(|choice| (choice, self.add_node(Node::Hole))).collect())
    }

    pub fn choice(&self, (node, position): (NodeId, usize)) -> Option<&(Choice, NodeId)> {
        let Node::Choose(choices) = &self.nodes[node as usize] else { return None };
        Some(&choices[position])
    }

    /// Notes a change to the subtree at this root. The first is to the root, behind these tests.
    pub fn change_subtree(
        &mut self,
        at: LocationId,
        root: NodeId,
        tests: &[Assignment],
    ) -> SubtreeId {
        let id = *self.subtree_ids.entry(root).or_insert_with(|| {
            self.subtrees.push(Subtree { at, root, guard: tests.into(), version: 0 });
            self.subtrees.len() - 1
        });
        self.subtrees[id].version += 1;
        id
    }

    pub fn add_effect(
        &mut self,
        from: LocationId,
        to: LocationId,
        writes: Box<[Assignment]>,
    ) -> EffectId {
        *self.effect_ids.entry((from, to, writes)).or_insert_with_key(|(_, _, writes)| {
            self.effects.push(Effect { from, to, writes: writes.clone(), rules: Vec::new() });
            self.effects.len() as EffectId - 1
        })
    }

    pub fn add_rule(&mut self, rule: Rule, marks: impl IntoIterator<Item = Mark>) -> RuleId {
        // Any rule gives a route to a block. Only a short route needs more of them.
        const MOST_PER_BLOCK: usize = 1_000;
        let id = self.rules.len() as RuleId;
        if let Outcome::Goes(effect) = rule.result {
            self.effects[effect as usize].rules.push(id);
        }
        for mark in marks {
            let rules = self.marks.entry(mark).or_default();
            if mark.is_final() || rules.len() < MOST_PER_BLOCK {
                rules.push(id);
            }
        }
        self.rules.push(rule);
        id
    }

    /// Rolls are forced before the input that makes them, so those of later rules join that input.
    pub fn path_of(&self, rules: &[RuleId]) -> Path {
        let mut path = Path::new();
        for step in rules.iter().map(|&rule| &self.rule(rule).step) {
            match path.last_mut() {
                Some(input) if step.action.is_none() => {
                    input.rolls.extend(step.rolls.iter().cloned())
                }
                _ => path.extend(step.action.is_some().then(|| step.clone())),
            }
        }
        path
    }

    /// The known rules that apply to a state.
    pub fn rules_at(&self, at: LocationId, state: &Valuation) -> Vec<RuleId> {
        let (mut pending, mut rules) = (vec![self.locations[at].root], Vec::new());
        while let Some(node) = pending.pop() {
            match &self.nodes[node as usize] {
                Node::Hole => {}
                Node::Test(variable, cases) => {
                    pending.extend(case(cases, self.code_in(state, *variable)))
                }
                Node::Choose(choices) => pending.extend(choices.iter().rev().map(|it| it.1)),
                Node::Rule(rule) => rules.push(*rule),
            }
        }
        rules
    }

    /// The tests that lead to each hole of a subtree, apart from those that cannot fail.
    pub fn holes(&self, subtree: SubtreeId) -> Vec<Vec<Assignment>> {
        let (mut holes, mut path) = (Vec::new(), Vec::new());
        let mut pending = vec![(self.subtrees[subtree].root, 0, None)];
        while let Some((node, depth, test)) = pending.pop() {
            path.truncate(depth);
            path.extend(test);
            match &self.nodes[node as usize] {
                Node::Hole => holes.push(path.clone()),
                Node::Test(variable, cases) => {
                    for code in 0..self.codes(*variable) as Code {
                        let test = (self.codes(*variable) > 1).then_some((*variable, code));
                        match case(cases, code) {
                            Some(child) => pending.push((child, path.len(), test)),
                            None => holes.push(path.iter().copied().chain(test).collect()),
                        }
                    }
                }
                Node::Choose(choices) => {
                    pending.extend(own_children(choices).map(|child| (child, path.len(), None)));
                }
                Node::Rule(_) => {}
            }
        }
        holes
    }
}

pub fn case(cases: &[(Code, NodeId)], code: Code) -> Option<NodeId> {
    cases.binary_search_by_key(&code, |case| case.0).ok().map(|at| cases[at].1)
}

/// Those that are in the same subtree.
pub fn own_children(choices: &[(Choice, NodeId)]) -> impl Iterator<Item = NodeId> {
    choices.iter().filter(|(choice, _)| !matches!(choice, Choice::Part(_))).map(|it| it.1)
}
