//! The story that a front end drives.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::answer::Answer;
use super::observers::Interrupt;
use super::outbox::Delivered;
use super::playback::Playback;
use super::points::PointView;
use super::route::Route;
use super::runner::{Pace, Runner};
use super::state_tree::StateTree;
use super::stored::StoredSession;
use super::targets::place_at;
use super::timeline::{BranchId, Moment};
use super::transcript::Transcript;
use super::view::{LuaCallView, StoryView, TimelineView};
use crate::engine::{
    Assignments, Heard, Input, Machine, Output, Recorded, Refusal, Save, Settings, Store,
};
use crate::world::{Value, World};

/// A story under the debugger, with what the author has selected in it.
///
/// Whatever moves the story leaves output for [`Self::take_output`] and remarks for
/// [`Self::take_answer`]. Whatever is refused leaves the story where it was.
pub struct Session {
    pub(super) runner: Runner,
    /// The selected frame, counted from the innermost.
    pub(super) frame: usize,
    /// The next input stops at its first block.
    pub(super) is_armed: bool,
    /// The store before the last move, from which State marks what changed. Keeping it makes the
    /// next write copy, so while no views are made it is left out, and found by replay when one is.
    before: Option<Store>,
    is_viewed: bool,
    serial: u64,
}

impl Session {
    /// Starts the story and runs it to its first wait. Setting `interrupt` pauses any long run.
    pub fn new(world: Arc<World>, settings: Settings, interrupt: Arc<AtomicBool>) -> Self {
        let mut session = Self::unstarted(world, settings, interrupt);
        session.runner.run(Pace::Run);
        session
    }

    /// Replays what was stored, on the world as it now is.
    pub fn remembering(
        stored: StoredSession,
        world: Arc<World>,
        settings: Settings,
        interrupt: Arc<AtomicBool>,
    ) -> Self {
        let mut session = Self::unstarted(world.clone(), settings, interrupt);
        (session.runner.playback.timeline, session.runner.points) =
            (stored.timeline(), stored.points);
        session.runner.replay_on(world, &stored.goal);
        session.start_afresh();
        session
    }

    fn unstarted(world: Arc<World>, settings: Settings, interrupt: Arc<AtomicBool>) -> Self {
        let runner = Runner::new(Playback::new(world, settings), Interrupt(interrupt));
        Self {
            runner,
            frame: 0,
            is_armed: false,
            before: Some(Store::default()),
            is_viewed: false,
            serial: 1,
        }
    }

    pub fn memory(&mut self) -> StoredSession {
        let goal = self.runner.goal();
        StoredSession::new(&self.runner.playback.timeline, goal, self.runner.points.clone())
    }

    pub fn machine(&self) -> &Machine {
        &self.runner.playback.machine
    }

    /// Changes whenever the story moves, so that a game can tell when its options are stale.
    pub fn wait_serial(&self) -> u64 {
        self.serial
    }

    pub fn moment(&self) -> Moment {
        self.runner.playback.moment()
    }

    /// The author is in the middle of stepping: paused, or gone back over changes that will be made again.
    pub fn is_held(&self) -> bool {
        self.runner.playback.is_paused() || self.runner.playback.cursor() < self.runner.horizon
    }

    pub fn transcript(&self) -> &Transcript {
        &self.runner.playback.transcript
    }

    /// The recorded change that replay could not make.
    pub fn diverged(&self) -> Option<&Recorded> {
        let playback = &self.runner.playback;
        self.runner.divergence.as_ref().and(playback.timeline.change(playback.cursor() + 1))
    }

    /// What the latest change said that it did not say before the last reload.
    pub fn changed_output(&self) -> Vec<Output> {
        self.transcript().changed_output(self.runner.playback.cursor())
    }

    /// The way here, and the save that it starts from if that is not the story's start.
    pub fn route_from_root(&self) -> (Option<Arc<Save>>, Route) {
        Route::to_present(&self.runner.playback)
    }

    pub fn take_output(&mut self) -> std::vec::Drain<'_, Delivered> {
        self.runner.outbox.pending.drain(..)
    }

    pub fn take_answer(&mut self) -> Answer {
        std::mem::take(&mut self.runner.remarks).into()
    }

    /// The value of an expression in the innermost frame.
    pub fn get(&mut self, text: &str) -> Result<Value, Refusal> {
        self.runner.playback.machine.evaluate(text, 0).map(|look| look.value)
    }

    /// Moves the story. Unless that is refused, the changes that State marks are counted from here.
    pub(super) fn go(
        &mut self,
        go: impl FnOnce(&mut Runner) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let before = self.machine().store().clone();
        go(&mut self.runner)?;
        self.has_moved(Some(before));
        Ok(())
    }

    fn has_moved(&mut self, before: Option<Store>) {
        (self.before, self.is_viewed, self.frame) = (before, false, 0);
        self.serial += 1;
    }

    fn store_before(&mut self) -> Store {
        let playback = &self.runner.playback;
        let replay = || {
            let mut fork = playback.fork_before(playback.cursor());
            fork.seek(Moment::after(playback.cursor().saturating_sub(1)));
            fork.machine.store().clone()
        };
        self.is_viewed = true;
        self.before.get_or_insert_with(replay).clone()
    }

    /// Selects a frame, or the outermost if there are not that many.
    pub(super) fn select(&mut self, frame: usize) {
        if frame > 0 {
            self.frame = frame.min(self.runner.playback.machine.stack().len().saturating_sub(1));
        }
    }

    /// Gives the story an input, after a game's values for its variables.
    pub fn play(&mut self, input: &Input, set: Assignments) -> Result<(), Refusal> {
        let recorded = self.interpret(input, set)?;
        self.play_recorded(recorded)
    }

    /// What an input means here.
    pub fn interpret(&mut self, input: &Input, set: Assignments) -> Result<Recorded, Refusal> {
        self.runner.playback.machine.interpret(input, set)
    }

    pub fn play_recorded(&mut self, recorded: Recorded) -> Result<(), Refusal> {
        let pace = if self.is_armed { Pace::Into } else { Pace::Run };
        let is_slow_to_replay = self.machine().is_inside_lua();
        let before = (self.is_viewed || is_slow_to_replay).then(|| self.machine().store().clone());
        self.runner.commit(recorded, pace)?;
        self.has_moved(before);
        self.is_armed = false;
        Ok(())
    }

    /// Goes to a moment, on another branch if one is given.
    pub fn jump(&mut self, branch: Option<BranchId>, to: Moment) -> Result<(), Refusal> {
        self.go(|runner| runner.jump(branch, to))
    }

    /// Plays a route from the story's start as a branch. Breakpoints do not fire on the way.
    pub fn follow(&mut self, route: &Route) -> Result<(), Refusal> {
        self.follow_from(None, route)
    }

    /// The same, but a route that starts from a save begins a new timeline.
    pub fn follow_from(&mut self, start: Option<&Save>, route: &Route) -> Result<(), Refusal> {
        self.is_armed = false;
        self.go(|runner| runner.follow(start, route))
    }

    /// Replays on this world what the edit can affect, up to the present.
    pub fn reload(&mut self, world: Arc<World>) {
        let frame = self.frame;
        self.runner.reload(world);
        self.start_afresh();
        self.select(frame);
    }

    /// Takes up this world with the values that play has changed, and replays nothing.
    pub fn reload_keeping_state(&mut self, world: Arc<World>) {
        self.runner.reload_keeping_state(world);
        self.start_afresh();
    }

    /// For a game that is attached: keeps the state in the same way, and the history too if it still replays.
    pub fn reload_live(&mut self, world: Arc<World>) {
        self.runner.reload_live(world);
        self.start_afresh();
    }

    /// Values of two worlds cannot be compared, so after a reload nothing is marked as changed.
    fn start_afresh(&mut self) {
        self.has_moved(Some(self.machine().store().clone()));
    }

    /// `label` says where the save came from.
    pub fn load(&mut self, save: Save, label: &str) {
        let _ = self.go(|runner| {
            runner.begin_timeline(save, label, Heard::default());
            runner.run(Pace::Run);
            Ok(())
        });
    }

    pub fn toggle_breakpoint(&mut self, file: &str, line: u32) -> Result<(), Refusal> {
        let world = self.machine().world().clone();
        let added = self.runner.points.toggle(place_at(&world, file, line)?, &world)?;
        self.runner.remarks.extend(added.map(Into::into));
        Ok(())
    }

    pub fn point_views(&mut self) -> Vec<PointView> {
        self.runner.points.views(&mut self.runner.playback.machine, self.frame)
    }

    pub fn view(&mut self) -> StoryView {
        let (frames, points) = (self.runner.playback.machine.stack(), self.point_views());
        let before = self.store_before();
        let Playback { machine, timeline, transcript, .. } = &self.runner.playback;
        let world = machine.world().clone();
        StoryView {
            seed: machine.settings().seed,
            status: machine.status(),
            at: machine.at(),
            fault: machine.fault().map(|fault| fault.message.clone()),
            is_stepping: self.is_armed,
            transcript: transcript.clone(),
            options: machine.candidates().into_iter().map(|candidate| candidate.listing).collect(),
            question: machine.question().cloned(),
            frames,
            flows: machine.flows(),
            clock: machine.clock(),
            next_timer: machine.next_timer(),
            selected_frame: self.frame,
            last_lua_call: LuaCallView::latest(machine),
            state: StateTree::new(world.clone(), machine.store().clone(), before),
            points,
            timeline: TimelineView {
                first: timeline.first,
                line: timeline.line.clone(),
                cursor: self.runner.playback.cursor(),
                branches: timeline.branches.clone(),
                diverged: self.runner.divergence.as_ref().map(|it| it.message.clone()),
            },
            world,
        }
    }
}
