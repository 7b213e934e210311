//! What is remembered of a session between runs: its timeline, its place and its breakpoints.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use super::points::Points;
use super::reload::Goal;
use super::timeline::{Snapshot, Timeline};
use super::{Branch, BranchId, Session};
use crate::engine::{Recorded, Settings};
use crate::world::World;

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredSession {
    clew_state: u64,
    root: Option<Arc<Snapshot>>,
    first: u32,
    line: Vec<Recorded>,
    branches: Vec<StoredBranch>,
    goal: Goal,
    points: Points,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredBranch {
    id: BranchId,
    parent: Option<BranchId>,
    fork: usize,
    changes: Vec<Recorded>,
}

impl StoredSession {
    /// Fails with what is wrong, as the end of a sentence about the file.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            clew_state: u64,
        }
        let damaged = |cause| format!("is damaged ({cause})");
        let Header { clew_state } = serde_json::from_str(text).map_err(damaged)?;
        if clew_state != VERSION {
            return Err(format!(
                "is of version {clew_state}, and this Clew reads version {VERSION}"
            ));
        }
        let memory: Self = serde_json::from_str(text).map_err(damaged)?;
        let timeline = memory.timeline();
        let is_sound = |branch: &Branch| {
            timeline.trunk_fork(branch).is_some()
                && timeline.branches.iter().filter(|other| other.id == branch.id).count() == 1
        };
        if timeline.branches.iter().all(is_sound) {
            Ok(memory)
        } else {
            Err("is damaged (its branches do not join up)".into())
        }
    }

    fn timeline(&self) -> Timeline {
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

impl Session {
    pub fn memory(&mut self) -> StoredSession {
        let goal = self.goal();
        let listed = |changes: &imbl::Vector<Recorded>| changes.iter().cloned().collect();
        let branch = |it: &Branch| StoredBranch {
            id: it.id,
            parent: it.parent,
            fork: it.fork,
            changes: listed(&it.changes),
        };
        StoredSession {
            clew_state: VERSION,
            root: self.timeline.root.clone(),
            first: self.timeline.first as u32,
            line: listed(&self.timeline.line),
            branches: self.timeline.branches.iter().map(branch).collect(),
            goal,
            points: self.points.clone(),
        }
    }

    /// Replays what is remembered, on the world as it now is.
    pub fn remembering(
        memory: StoredSession,
        world: Arc<World>,
        settings: Settings,
        interrupt: Arc<AtomicBool>,
    ) -> Self {
        let mut session = Self::unstarted(world, settings, interrupt);
        (session.timeline, session.points) = (memory.timeline(), memory.points);
        session.points.bind(session.machine.world());
        session.pursue(&memory.goal);
        session
    }
}
