//! The record: the changes on the current branch, and the branches that were left.

use std::sync::Arc;

use imbl::Vector;
use serde::{Deserialize, Serialize};

use crate::engine::{Change, Recorded, Save};
use crate::world::Value;

const MOST_BRANCHES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchId(pub u32);

/// Changes that were played, then left for others.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub id: BranchId,
    /// The branch that it leaves. `None` is the current one.
    pub parent: Option<BranchId>,
    /// The number of the last change that it shares. Item `i` of `changes` is `fork + i + 1`.
    pub fork: usize,
    pub changes: Vector<Recorded>,
}

/// A point in time on the current branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The number of the latest change made.
    pub input: usize,
    /// The stop that it is paused before, from 1. `None` is where that change comes to rest.
    pub step: Option<u64>,
}

impl Ord for Moment {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let order = |moment: &Self| (moment.input, moment.step.is_none(), moment.step);
        order(self).cmp(&order(other))
    }
}

impl PartialOrd for Moment {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Moment {
    /// Just as a change is made, before any of its stops.
    pub fn start_of(input: usize) -> Self {
        Self { input, step: Some(0) }
    }

    /// Where a change comes to rest.
    pub fn after(input: usize) -> Self {
        Self { input, step: None }
    }
}

/// A root other than the story's start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// How it came about, for the transcript.
    pub label: Arc<str>,
    pub save: Save,
}

/// A tree of changes, with one path through it laid out as the current `line`.
///
/// Changes are numbered along a path, so a number means the same on every branch up to its fork.
/// The root is the story's start, or a snapshot. Every branch leads, through its parents, to a fork
/// on the line. The timeline knows nothing of a world, which is why it outlives edits.
#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    pub root: Option<Arc<Snapshot>>,
    /// The number of the root. Item `i` of `line` is change `first + i + 1`.
    pub first: usize,
    pub line: Vector<Recorded>,
    pub branches: Vec<Branch>,
    /// What has been recorded since the last fold.
    bytes: usize,
}

fn weight(recorded: &Recorded) -> usize {
    let own = match &recorded.change {
        Change::Event { args, .. } => args.iter().map(Value::weight).sum(),
        Change::Resume(text)
        | Change::Answer(text)
        | Change::Command(text)
        | Change::Do { block: text, .. } => text.len(),
        Change::Choice(choice) => choice.label.len(),
        Change::Roll(_) | Change::Elapse(_) => 0,
    };
    own + recorded.set.iter().map(|(_, value)| value.weight()).sum::<usize>()
}

impl Timeline {
    /// Past either bound the older half of the branch is folded into a snapshot.
    const MOST_CHANGES: usize = 250_000;
    pub const MOST_BYTES: usize = 64 << 20;

    pub fn new(
        root: Option<Arc<Snapshot>>,
        first: usize,
        line: Vector<Recorded>,
        branches: Vec<Branch>,
    ) -> Self {
        Self { root, first, bytes: line.iter().map(weight).sum(), line, branches }
    }

    pub fn last(&self) -> usize {
        self.first + self.line.len()
    }

    pub fn change(&self, number: usize) -> Option<&Recorded> {
        self.line.get(number.checked_sub(self.first + 1)?)
    }

    /// The latest of these changes that takes up a save, with that save.
    pub fn last_resume(&self, after: usize, until: usize) -> Option<(usize, Save)> {
        let save = |number| match &self.change(number)?.change {
            Change::Resume(save) => Some((number, Save::parse(save).ok()?)),
            _ => None,
        };
        (after + 1..=until).rev().find_map(save)
    }

    /// Makes this change a part of the one before, if it can be and nothing else follows either.
    pub fn merge_last(&mut self, number: usize) -> Option<&Recorded> {
        let is_free = number == self.last()
            && self.branches.iter().all(|it| it.parent.is_some() || it.fork + 1 < number);
        let (mut earlier, last) = (self.change(number - 1)?.clone(), self.change(number)?);
        if !is_free || !earlier.absorb(last) {
            return None;
        }
        self.bytes = self.bytes.saturating_sub(weight(last));
        self.line.pop_back();
        self.line.set(self.line.len() - 1, earlier);
        self.line.back()
    }

    pub fn reword(&mut self, number: usize, change: Change) {
        if let Some(recorded) = self.line.get_mut(number - self.first - 1) {
            recorded.change = change;
        }
    }

    /// How far a change had got when the next was made.
    pub fn end_of(&self, input: usize) -> Moment {
        Moment { input, step: self.change(input + 1).and_then(|next| Some(next.paused?.step)) }
    }

    /// Makes this change the one after `after`. What had followed stays, as a branch if it differs.
    pub fn record(&mut self, after: usize, recorded: Recorded) {
        if after < self.last() && self.change(after + 1) == Some(&recorded) {
            return;
        }
        let leads_on = |branch: &&Branch| {
            branch.parent.is_none()
                && branch.fork == after
                && branch.changes.front() == Some(&recorded)
        };
        if let Some(id) = self.branches.iter().find(leads_on).map(|branch| branch.id) {
            self.switch_to(id);
            return;
        }
        if after < self.last() {
            self.set_aside(after, self.unused_id());
        }
        self.bytes += weight(&recorded);
        self.line.push_back(recorded);
    }

    /// Makes a branch the current one, and returns the last change that the two have in common.
    pub fn switch_to(&mut self, id: BranchId) -> Option<usize> {
        let parent = self.branches.iter().find(|branch| branch.id == id)?.parent;
        let earlier_fork = parent.and_then(|parent| self.switch_to(parent));
        let unused = self.unused_id();
        let branch = self.branches.remove(self.branches.iter().position(|branch| branch.id == id)?);
        self.set_aside(branch.fork, unused);
        self.line.append(branch.changes);
        self.branches
            .iter_mut()
            .filter(|child| child.parent == Some(id))
            .for_each(|child| child.parent = None);
        earlier_fork.or(Some(branch.fork))
    }

    fn unused_id(&self) -> BranchId {
        BranchId(self.branches.iter().map(|branch| branch.id.0.wrapping_add(1)).max().unwrap_or(1))
    }

    fn set_aside(&mut self, fork: usize, id: BranchId) {
        if fork >= self.last() {
            return;
        }
        let changes = self.line.split_off(fork - self.first);
        let children =
            self.branches.iter_mut().filter(|other| other.parent.is_none() && other.fork > fork);
        children.for_each(|child| child.parent = Some(id));
        self.branches.push(Branch { id, parent: None, fork, changes });
    }

    pub fn drop_oldest_branches(&mut self) {
        while self.branches.len() > MOST_BRANCHES {
            let is_leaf =
                |branch: &Branch| self.branches.iter().all(|other| other.parent != Some(branch.id));
            self.branches.remove(self.branches.iter().position(is_leaf).unwrap_or(0));
        }
    }

    pub fn is_full(&self) -> bool {
        self.line.len() > Self::MOST_CHANGES || self.bytes > Self::MOST_BYTES
    }

    /// Makes the story as it stood after a change the root.
    pub fn fold(&mut self, first: usize, root: Snapshot) {
        let mut kept = self.branches.clone();
        kept.retain(|branch| self.trunk_fork(branch).is_some_and(|fork| fork >= first));
        *self = Self::new(Some(Arc::new(root)), first, self.line.skip(first - self.first), kept);
    }

    /// Where a branch, or the one that it grows from, leaves the current one.
    /// `None` if it does not lead there, which only a damaged file can cause.
    pub fn trunk_fork<'a>(&'a self, mut branch: &'a Branch) -> Option<usize> {
        for _ in 0..=self.branches.len() {
            let Some(parent) = branch.parent else {
                return Some(branch.fork).filter(|fork| (self.first..=self.last()).contains(fork));
            };
            let parent = self.branches.iter().find(|other| other.id == parent)?;
            branch
                .fork
                .checked_sub(parent.fork)
                .filter(|&shared| shared <= parent.changes.len())?;
            branch = parent;
        }
        None
    }
}
