//! What is remembered of a session between runs: its timeline, its place and its breakpoints.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::goal::Goal;
use super::points::Points;
use super::timeline::{Branch, BranchId, Snapshot, Timeline};
use crate::engine::Recorded;

/// Version 1 differs in its bookmarks and its save, each of which reads its own older form.
const VERSION: u64 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredSession {
    clew_state: u64,
    root: Option<Arc<Snapshot>>,
    first: u32,
    line: Vec<Recorded>,
    branches: Vec<StoredBranch>,
    pub(super) goal: Goal,
    pub(super) points: Points,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredBranch {
    id: BranchId,
    parent: Option<BranchId>,
    fork: usize,
    changes: Vec<Recorded>,
}

impl StoredSession {
    pub(super) fn new(timeline: &Timeline, goal: Goal, points: Points) -> Self {
        let listed = |changes: &imbl::Vector<Recorded>| changes.iter().cloned().collect();
        let branch = |it: &Branch| StoredBranch {
            id: it.id,
            parent: it.parent,
            fork: it.fork,
            changes: listed(&it.changes),
        };
        Self {
            clew_state: VERSION,
            root: timeline.root.clone(),
            first: timeline.first as u32,
            line: listed(&timeline.line),
            branches: timeline.branches.iter().map(branch).collect(),
            goal,
            points,
        }
    }

    /// Fails with what is wrong, as the end of a sentence about the file.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            clew_state: u64,
        }
        let damaged = |cause| format!("is damaged ({cause})");
        let Header { clew_state } = serde_json::from_str(text).map_err(damaged)?;
        if !(1..=VERSION).contains(&clew_state) {
            return Err(format!(
                "is of version {clew_state}, and this Clew reads up to version {VERSION}"
            ));
        }
        let stored: Self = serde_json::from_str(text).map_err(damaged)?;
        let timeline = stored.timeline();
        let is_sound = |branch: &Branch| {
            timeline.trunk_fork(branch).is_some()
                && timeline.branches.iter().filter(|other| other.id == branch.id).count() == 1
        };
        if timeline.branches.iter().all(is_sound) {
            Ok(stored)
        } else {
            Err("is damaged (its branches do not join up)".into())
        }
    }

    pub(super) fn timeline(&self) -> Timeline {
        let branch = |it: &StoredBranch| Branch {
            id: it.id,
            parent: it.parent,
            fork: it.fork,
            changes: (&it.changes).into(),
        };
        Timeline::new(
            self.root.clone(),
            self.first as usize,
            (&self.line).into(),
            self.branches.iter().map(branch).collect(),
        )
    }
}
