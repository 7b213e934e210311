//! The record: the changes on the current branch, and the branches that were left.

use std::sync::Arc;

use imbl::Vector;
use serde::{Deserialize, Serialize};

use super::{Branch, BranchId, Moment};
use crate::engine::{Change, Recorded, Save};
use crate::world::Value;

const MOST_BRANCHES: usize = 200;

/// A root other than the story's start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// How it came about, for the transcript.
    pub label: Arc<str>,
    pub save: Save,
}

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
        if self.change(after + 1) == Some(&recorded) {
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
        self.set_aside(after, self.unused_id());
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

    pub fn is_overgrown(&self) -> bool {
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
