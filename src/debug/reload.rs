//! Takes up an edited world: by replaying the record, or from a snapshot.

use std::sync::Arc;

use super::answer::AnswerLine;
use super::bookmark::Bookmark;
use super::goal::{Goal, Visits};
use super::runner::{Pace, Runner};
use super::timeline::{Moment, Snapshot, Timeline};
use crate::engine::{Change, Heard, Machine, Place, Save, Unobserved};
use crate::world::World;

impl Runner {
    /// Where the author wants to be: here, unless a replay has stopped short.
    pub fn goal(&mut self) -> Goal {
        match &self.divergence {
            Some(divergence) => divergence.goal.clone(),
            None => Goal { input: self.playback.cursor(), pause: self.describe_pause(0) },
        }
    }

    fn describe_pause(&mut self, from: u64) -> Option<(Bookmark, u64)> {
        let (step, place) = (self.playback.moment().step?, self.playback.machine.place()?);
        let mut visits = Visits::new(place, from, None);
        self.playback.rerun(Some(step), &mut visits);
        Some((Bookmark::new(self.playback.machine.world(), place)?, visits.count))
    }

    /// Replays on this world what the edit can affect, up to the present.
    pub fn reload(&mut self, world: Arc<World>) {
        let goal = self.goal();
        self.playback.transcript.start_comparing();
        // A change made while paused is checked against the code before it, which only replay does.
        let made_paused = |&input: &usize| self.playback.timeline.end_of(input).step.is_some();
        self.horizon = (goal.input..self.horizon).find(made_paused).unwrap_or(self.horizon);
        let replayed = self.replay_on(world, &goal);
        if self.playback.is_paused() {
            self.playback.transcript.stop_comparing_here();
        }
        if self.divergence.is_some() {
            return;
        }
        self.remark(match self.playback.cursor() - self.playback.timeline.first {
            all if replayed < all => format!("Reloaded, and replayed {replayed} of {all} inputs."),
            1 => "Reloaded, and replayed 1 input.".into(),
            all => format!("Reloaded, and replayed {all} inputs."),
        });
        if let Some(fault) = self.playback.machine.fault() {
            let at = self.playback.machine.world().sources.locate(fault.span);
            self.remark(format!("Fault at {at}: {}", fault.message));
        }
    }

    /// Goes to a goal in this world, and counts the changes that were made again.
    pub fn replay_on(&mut self, world: Arc<World>, goal: &Goal) -> usize {
        self.divergence = None;
        self.remarks.extend(self.points.bind(&world).into_iter().map(AnswerLine::from));
        let to = goal.input.clamp(self.playback.timeline.first, self.playback.timeline.last());
        let mut replayed = 0;
        let mut done = self.playback.switch_world(world, to, &mut self.interrupt, &mut replayed);
        while done.is_err()
            && let Some((number, save)) =
                self.playback.timeline.last_resume(self.playback.cursor(), to)
        {
            // What came after a save does not need what came before it.
            self.remark(format!("The inputs before number {number} no longer replay, so the timeline now starts there."));
            self.playback.timeline.fold(number, Snapshot { label: KEPT.into(), save });
            self.playback.go_to_root();
            done = self.playback.replay_to(Moment::after(to), &mut self.interrupt);
        }
        match (self.typed_fault(), done, &goal.pause) {
            (Some(reason), _, pause) if pause.is_none() || self.playback.cursor() < to => {
                self.playback.seek(self.playback.timeline.end_of(self.playback.cursor() - 1));
                self.diverge(goal.clone(), &reason);
            }
            (_, Err(reason), _) => self.diverge(goal.clone(), &reason),
            _ if self.playback.cursor() < to => {
                self.diverge(goal.clone(), "The replay was interrupted.")
            }
            (_, Ok(()), Some((bookmark, visit))) => self.pause_again(bookmark, *visit),
            (_, Ok(()), None) => {}
        }
        self.arrive();
        replayed
    }

    fn pause_again(&mut self, bookmark: &Bookmark, visit: u64) {
        let found = bookmark.follow(self.playback.machine.world());
        match found.filter(|&(place, _)| self.pause_at(place, visit)) {
            Some((_, true)) => {}
            Some((_, false)) => self.remark(GUESSED_PAUSE),
            None => self.remark(
                "The story no longer comes to the place where it was paused, so it has run on.",
            ),
        }
    }

    /// Goes back into the latest change, to its nth visit to a place or else its last. Tells whether there is one.
    fn pause_at(&mut self, place: Place, visit: u64) -> bool {
        let mut visits = Visits::new(place, 0, Some(visit));
        self.playback.rerun(None, &mut visits);
        self.playback.seek(Moment { input: self.playback.cursor(), step: visits.last_step });
        visits.last_step.is_some()
    }

    /// Takes up this world with the values that play has changed, and replays nothing.
    pub fn reload_keeping_state(&mut self, world: Arc<World>) {
        let machine = &self.playback.machine;
        let from = machine.is_inside_lua().then(|| machine.step_saved_from());
        let pause = from.and_then(|from| self.describe_pause(from));
        let pause = pause.and_then(|(bookmark, visit)| Some((bookmark.follow(&world)?, visit)));
        let pace = if self.playback.is_paused() { Pace::PastTyped } else { Pace::Run };
        let (save, heard_ahead) =
            (self.playback.machine.save(), self.outbox.heard_ahead(&self.playback));
        let guesses = self.points.bind(&world);
        self.playback.machine = Machine::new(world, self.playback.machine.settings());
        self.begin_timeline(save, KEPT, heard_ahead);
        match pause {
            Some(((place, _), visit)) => {
                let deliver = |position, output: &_| self.outbox.deliver(position, output);
                self.playback.run(&mut Visits::new(place, 0, Some(visit)), deliver);
            }
            None => drop(self.run(pace)),
        }
        self.remarks = guesses.into_iter().map(AnswerLine::from).collect();
        if matches!(pause, Some(((_, false), _))) && self.playback.is_paused() {
            self.remark(GUESSED_PAUSE);
        }
        self.remark("Reloaded, keeping the story's state.");
    }

    /// The same, but the history is kept if it still replays. Where replay gives another state than
    /// the game has been told of, a recorded change puts that state back.
    pub fn reload_live(&mut self, world: Arc<World>) {
        if self.playback.is_paused() || self.divergence.is_some() {
            return self.reload_keeping_state(world);
        }
        let (save, goal) = (self.playback.machine.save(), self.goal());
        let mut kept = Machine::new(world.clone(), self.playback.machine.settings());
        kept.resume(&save);
        kept.run(&mut Unobserved);
        let is_silent = kept.take_output().len() == 0;
        self.playback.transcript.start_comparing();
        self.replay_on(world, &goal);
        let replayed = &self.playback.machine;
        if self.divergence.is_some() || self.playback.is_paused() {
            self.remarks.clear();
            self.remark("The inputs so far no longer replay, so the timeline starts again here.");
            self.begin_timeline(save, KEPT, Heard::default());
            self.run(Pace::Run);
        } else if !is_silent || (replayed.status(), replayed.save()) != (kept.status(), kept.save())
        {
            let resume = Change::Resume(save.to_json().to_string().into());
            // A save that has just been written can be read.
            let _ = self.commit(resume.into(), Pace::Run);
        }
        self.remark("Reloaded, keeping the story's state.");
    }

    /// Starts a timeline from a save, ready to run. `label` says where the save came from.
    pub fn begin_timeline(&mut self, save: Save, label: &str, heard: Heard) {
        let root = Arc::new(Snapshot { label: label.into(), save });
        let first = self.playback.cursor() + 1;
        self.playback.timeline = Timeline::new(Some(root), first, imbl::Vector::new(), Vec::new());
        self.playback.transcript.stop_comparing_at(0);
        self.playback.go_to_root();
        self.forget_future();
        self.outbox.begin(first, heard);
        self.arrive();
    }
}

const KEPT: &str = "reload keep";
const GUESSED_PAUSE: &str =
    "The code that the story was paused at was edited. This is its likeliest place.";
