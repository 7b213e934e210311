//! Works out the states that play can reach, and has the rules that they need learnt on the way.
//!
//! An edge's missing rules are learnt just before it is applied. If each of thirty quests could add
//! to a score only at the scores where that had been seen, the sets would be as ragged as what was
//! seen, and their diagrams would be huge.

use super::learner::Learner;
use super::limits::Attempt;
use super::model::{LocationId, Model, Node, NodeId, SubtreeId, Valuation, own_children};
use super::reach::{Reach, System};
use super::relation::{EdgeId, Relation};
use super::sets::{Encoding, Set};
use super::walk::Walker;

/// The steps after which a walk from a hole ends, if it learns nothing.
const IDLE_STEPS: usize = 20;

/// Rules that the encoding has no room for are learnt, but never apply.
pub struct Forward<'a, 'l> {
    pub learner: &'a mut Learner<'l>,
    walker: &'a mut Walker,
    encoding: &'a Encoding<'a>,
    relation: Relation,
    pub reach: Reach,
    /// By subtree.
    holes: Vec<Holes>,
}

#[derive(Clone)]
struct Holes {
    /// The subtree's version when `set` was worked out.
    version: usize,
    /// The valuations that fall in one.
    set: Set,
    /// The latest set that was found to have none of them.
    covered: Set,
}

impl<'a, 'l> Forward<'a, 'l> {
    pub fn new(
        learner: &'a mut Learner<'l>,
        walker: &'a mut Walker,
        encoding: &'a Encoding<'a>,
        start: &Valuation,
    ) -> Attempt<Self> {
        let relation = Relation::default();
        let system = System { model: &learner.model, encoding, relation: &relation };
        let reach = Reach::new(system, start)?;
        Ok(Self { learner, walker, encoding, relation, reach, holes: Vec::new() })
    }

    pub fn system(&self) -> System<'_> {
        System { model: &self.learner.model, encoding: self.encoding, relation: &self.relation }
    }

    /// Applies the known edges until no set grows. It tells whether the model is then whole.
    pub fn round(&mut self) -> Attempt<bool> {
        let runs = self.learner.runs;
        self.relation.update(&self.learner.model, self.encoding)?;
        let mut at = 0;
        while let Some(stopped) = self.saturate(at)? {
            at = stopped;
        }
        (0..self.learner.model.subtrees.len()).try_for_each(|subtree| self.fill(subtree))?;
        self.relation.update(&self.learner.model, self.encoding)?;
        Ok(self.learner.runs == runs)
    }

    /// If an input turns out to have a new edge, it stops for the edges to be put in order again,
    /// and gives the location to go on from.
    fn saturate(&mut self, first: LocationId) -> Attempt<Option<LocationId>> {
        // What putting an edge in order costs. It does not stop before it has done as much again.
        const ORDERING: u64 = 10;
        let (diagrams, cost) =
            (self.encoding.diagrams, ORDERING * self.relation.edges.len() as u64);
        diagrams.spend(cost);
        let (may_stop, mut outdated, mut has_stopped) = (diagrams.work() + cost, None, false);
        self.system().links().saturate(first, |edge| {
            if !has_stopped {
                outdated = self.prepare(edge)?.or(outdated);
                has_stopped = outdated.is_some() && diagrams.work() >= may_stop;
            }
            let (model, encoding) = (&self.learner.model, self.encoding);
            let system = System { model, encoding, relation: &self.relation };
            Ok(!has_stopped && self.reach.extend(system, edge)?)
        })?;
        Ok(outdated)
    }

    /// Has the rules beside an edge's own learnt. It gives its location if they make a new edge.
    fn prepare(&mut self, edge: EdgeId) -> Attempt<Option<LocationId>> {
        let known = self.relation.edges.len();
        let subtrees = self.relation.edges[edge].subtrees.clone();
        subtrees.iter().try_for_each(|&subtree| self.fill(subtree))?;
        self.relation.update(&self.learner.model, self.encoding)?;
        let mut new = self.relation.edges[known..].iter();
        Ok(new.find(|it| !it.subtrees.is_disjoint(&subtrees)).map(|edge| edge.from))
    }

    /// Runs the reached states that fall in a subtree's holes.
    fn fill(&mut self, subtree: SubtreeId) -> Attempt<()> {
        let (at, empty) = (self.learner.model.subtrees[subtree].at, &self.encoding.empty);
        if self.holes.len() <= subtree {
            let unknown = Holes { version: 0, set: empty.clone(), covered: empty.clone() };
            self.holes.resize(subtree + 1, unknown);
        }
        let mut missed = self.reach.at(at).clone();
        let covered = std::mem::replace(&mut self.holes[subtree].covered, missed.clone());
        if covered == missed || self.holes_of(subtree)?.is_empty() {
            return Ok(());
        }
        loop {
            missed = missed.and(self.holes_of(subtree)?)?;
            if missed.is_empty() {
                return Ok(());
            }
            for hole in self.learner.model.holes(subtree) {
                self.encoding.diagrams.check()?;
                let Some(state) = self.encoding.member(&missed, &hole) else { continue };
                let runs = self.learner.runs;
                self.learner.rules_at(at, &state)?;
                if self.learner.runs > runs {
                    self.walker.walk(self.learner, (at, state), IDLE_STEPS)?;
                }
            }
        }
    }

    fn holes_of(&mut self, id: SubtreeId) -> Attempt<&Set> {
        let (model, encoding, holes) = (&self.learner.model, self.encoding, &mut self.holes[id]);
        let subtree = &model.subtrees[id];
        if std::mem::replace(&mut holes.version, subtree.version) != subtree.version {
            encoding.add_counts(model)?;
            let below = holes_below(model, encoding, subtree.root)?;
            holes.set = below.and(&encoding.cube(&subtree.guard)?)?;
        }
        Ok(&holes.set)
    }
}

fn holes_below(model: &Model, encoding: &Encoding<'_>, node: NodeId) -> Attempt<Set> {
    let below = |child| holes_below(model, encoding, child);
    encoding.diagrams.spend(1);
    match &model.nodes[node as usize] {
        Node::Hole => Ok(encoding.everything.clone()),
        Node::Rule(_) => Ok(encoding.empty.clone()),
        Node::Test(variable, cases) => {
            cases.iter().try_fold(encoding.everything.clone(), |others, &(code, child)| {
                encoding.cube(&[(*variable, code)])?.select(&below(child)?, &others)
            })
        }
        Node::Choose(choices) => own_children(choices)
            .try_fold(encoding.empty.clone(), |others, child| others.or(&below(child)?)),
    }
}
