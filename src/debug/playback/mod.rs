//! A story at one moment of its timeline, which reaches any other by making its changes again.

mod switch;

use std::sync::Arc;

use super::images::{Image, Images};
use super::observers::{Trace, Until};
use super::segments::Segments;
use super::timeline::{Moment, Snapshot, Timeline};
use super::transcript::{Entry, Transcript};
use super::usage::Tracked;
use crate::engine::{
    Change, Machine, Observer, Output, Recorded, Refusal, Save, Settings, Status, Unobserved,
};
use crate::identity;
use crate::world::World;

/// A change, and a count of its outputs.
pub(super) type OutputPosition = (usize, usize);

/// A machine, and the record of how it came to its state.
///
/// The machine's state is always that of the timeline's root followed by the changes up to `cursor`,
/// the last of which may be paused part of the way through. The transcript, the segments and the
/// images cover exactly those changes. Going back restores a checkpoint or an image, and replays. Play is repeatable, so a
/// moment that has been reached in this world can be reached again.
pub(super) struct Playback {
    pub machine: Machine,
    /// The seed of a story that starts afresh. A snapshot has its own.
    pub seed: u64,
    pub timeline: Timeline,
    pub transcript: Transcript,
    /// The number of the latest change that has been made.
    cursor: usize,
    /// How many outputs that change has made.
    outputs: usize,
    segments: Segments,
    images: Images,
    /// What the author should know of recorded choices that were found by a guess.
    pub guesses: Vec<String>,
}

impl Playback {
    /// A story that is about to start.
    pub fn new(world: Arc<World>, settings: Settings) -> Self {
        Self {
            machine: Machine::new(world, settings),
            seed: settings.seed,
            timeline: Timeline::default(),
            transcript: Transcript::default(),
            cursor: 0,
            outputs: 0,
            segments: Segments::default(),
            images: Images::default(),
            guesses: Vec::new(),
        }
    }

    /// A copy that can move without disturbing this one. It has not made this change yet.
    pub fn fork_before(&self, input: usize) -> Self {
        let settings = Settings { seed: self.seed, ..self.machine.settings() };
        let mut fork = Self::new(self.machine.world().clone(), settings);
        fork.machine.restart(self.machine.settings().seed);
        (fork.timeline, fork.segments) = (self.timeline.clone(), self.segments.only_before(input));
        fork.go_back_before(input);
        fork
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn is_paused(&self) -> bool {
        self.machine.status() == Status::Paused
    }

    pub fn moment(&self) -> Moment {
        Moment { input: self.cursor, step: self.is_paused().then(|| self.machine.step()) }
    }

    pub fn output_position(&self) -> OutputPosition {
        (self.cursor, self.outputs)
    }

    pub fn latest_change(&self) -> Option<&Change> {
        self.timeline.change(self.cursor).map(|recorded| &recorded.change)
    }

    /// Makes a change after the cursor, and returns it as it now reads if it has been reworded.
    pub fn apply(
        &mut self,
        recorded: &Recorded,
        observer: &mut (impl Observer + ?Sized),
    ) -> Result<Option<Change>, Refusal> {
        if self.segments.is_due(&self.machine)
            && !self.segments.begin(self.cursor, &self.machine)
            && self.machine.is_inside_lua()
        {
            self.segments.postpone();
            if self.images.is_due() {
                self.keep_image();
            }
        }
        let usage = self.segments.current();
        usage.reads_source |= recorded.paused.is_some();
        usage.has_lookups |= matches!(recorded.change, Change::Do { .. });
        let reworded = match &recorded.change {
            Change::Resume(save) => {
                usage.reads_source = true;
                self.machine.resume(&Save::parse(save)?);
                None
            }
            _ => self.machine.apply(recorded, &mut Tracked(usage, observer))?,
        };
        (self.cursor, self.outputs) = (self.cursor + 1, 0);
        let entry = Entry::from(reworded.as_ref().unwrap_or(&recorded.change));
        self.transcript.push(self.cursor, entry);
        Ok(reworded)
    }

    /// Makes the timeline's next change, or tells why it no longer applies.
    pub fn apply_again(
        &mut self,
        next: &Recorded,
        observer: &mut (impl Observer + ?Sized),
    ) -> Result<(), String> {
        let Some(now) =
            self.apply(next, observer).map_err(|refusal| refusal.reason().to_string())?
        else {
            return Ok(());
        };
        if let (Change::Choice(old), Change::Choice(new)) = (&next.change, &now)
            && identity::is_guessed(&old.key, &new.key)
        {
            let guess = format!(
                "`{}` is gone, so replay guessed that it is now `{}`.",
                old.label, new.label
            );
            if !self.guesses.contains(&guess) {
                self.guesses.push(guess);
            }
        }
        self.timeline.reword(self.cursor, now);
        Ok(())
    }

    /// Runs until the story rests or the observer pauses it. What is said goes to the transcript.
    pub fn run(
        &mut self,
        observer: &mut (impl Observer + ?Sized),
        mut listen: impl FnMut(OutputPosition, &Output),
    ) {
        self.machine.run(&mut Tracked(self.segments.current(), observer));
        for output in self.machine.take_output() {
            self.outputs += 1;
            listen((self.cursor, self.outputs), &output);
            self.transcript.push(self.cursor, Entry::Output(output));
        }
    }

    /// Leaves the story about to start, or about to run on from the root's snapshot.
    pub fn go_to_root(&mut self) {
        (self.cursor, self.outputs) = (self.timeline.first, 0);
        (self.segments, self.images) = Default::default();
        self.segments.reopen(&self.machine);
        self.transcript.cut_from(self.cursor);
        match &self.timeline.root {
            Some(root) => {
                self.segments.current().reads_source = true;
                self.transcript.push(self.cursor, Entry::Debugger(root.label.clone()));
                self.machine.resume(&root.save);
            }
            None => self.machine.restart(self.seed),
        }
    }

    /// Goes back to where a change has not been made yet, by as little as the checkpoints allow.
    pub fn go_back_before(&mut self, input: usize) {
        self.go_back_to(Moment::start_of(input));
    }

    /// Goes back to this moment or to one before it.
    fn go_back_to(&mut self, latest: Moment) {
        self.segments.cut_from(latest.input);
        self.images.split_after(latest);
        let segment = self.segments.last();
        let is_nearer =
            |image: &&Image| segment.is_none_or(|it| image.moment > Moment::after(it.after));
        if let Some(image) = self.images.last().filter(is_nearer)
            && self.machine.restore_image(&image.machine)
        {
            (self.cursor, self.outputs) = (image.moment.input, image.outputs);
            return self.transcript.revert_to(&image.transcript);
        }
        let Some(segment) = segment else { return self.go_to_root() };
        self.machine.restore(&segment.checkpoint.in_world(self.machine.world()));
        self.cursor = segment.after;
        self.transcript.cut_from(self.cursor + 1);
        self.images.split_after(self.moment());
        self.segments.reopen(&self.machine);
    }

    fn keep_image(&mut self) {
        self.images.add(self.moment(), self.outputs, &self.transcript, &mut self.machine);
    }

    /// Goes to a moment that has been reached before in this world, which cannot fail.
    pub fn seek(&mut self, to: Moment) {
        let _ = self.try_seek(to, &mut Unobserved);
    }

    /// Far into a change, it keeps an image at each half of the way that is left. So going back step
    /// by step from there replays only a little each time.
    pub fn try_seek(&mut self, to: Moment, follower: &mut impl Observer) -> Result<(), String> {
        const NEAR: u64 = 2_000;
        let end = self.timeline.end_of(self.cursor);
        if to.input > self.cursor && end.step.is_some() {
            self.go_back_to(end);
        } else if to < self.moment() {
            self.go_back_to(to);
        }
        let mut reached = if self.cursor == to.input { self.machine.step() } else { 0 };
        while let Some(step) = to.step.filter(|step| step.saturating_sub(reached) > NEAR) {
            reached = reached.midpoint(step);
            let halfway = Moment { step: Some(reached), ..to };
            self.replay_to(halfway, follower)?;
            if self.moment() != halfway {
                return Ok(());
            }
            self.keep_image();
        }
        self.replay_to(to, follower)
    }

    /// Comes to the present again, so that Lua forgets what was typed into it.
    pub fn refresh(&mut self) {
        let now = self.moment();
        self.go_back_to(now);
        self.seek(now);
    }

    /// Makes the whole of the latest change again, up to this point of it, so that an observer can follow.
    pub fn rerun(&mut self, step: Option<u64>, follower: &mut impl Observer) {
        let input = self.cursor;
        let within = self.images.split_after(Moment::start_of(input));
        self.go_back_before(input);
        if input > self.timeline.first {
            self.seek(self.timeline.end_of(input - 1));
        }
        let _ = self.replay_to(Moment { input, step }, follower);
        self.images.put_back(within, self.moment());
    }

    /// Goes forwards. It fails, with the reason, before a change that no longer applies.
    pub fn replay_to(&mut self, to: Moment, follower: &mut impl Observer) -> Result<(), String> {
        let line = self.timeline.line.clone();
        let mut changes = line.focus();
        loop {
            let next =
                changes.get(self.cursor - self.timeline.first).filter(|_| self.cursor < to.input);
            let pause = next.and_then(|next| next.paused);
            let step = if next.is_some() { pause.map(|pause| pause.step) } else { to.step };
            let mut until = Until::new(step, follower);
            if pause.is_some() && self.machine.step() == 0 {
                until.trace = Some(Trace::new(self.machine.world().sources.clone()));
            }
            if step.is_none() || step != self.moment().step {
                self.run(&mut until, |_, _| {});
            }
            let traced = until.trace.map(|trace| trace.pause(self.machine.step()));
            let has_arrived = self.moment().step == step;
            let Some(next) = next.filter(|_| has_arrived || !self.is_paused()) else {
                return Ok(());
            };
            if !has_arrived || traced.is_some_and(|traced| Some(traced) != pause) {
                return Err(
                    "It was made while paused, and the code before that step has been edited."
                        .into(),
                );
            }
            self.apply_again(next, follower)?;
        }
    }

    /// Goes forwards from the root, telling an observer the number of each change before it is made.
    /// It is false if the observer stopped it short.
    pub fn replay_each<O: Observer>(
        &mut self,
        to: Moment,
        observer: &mut O,
        begin: fn(&mut O, usize),
    ) -> bool {
        (self.timeline.first..=to.input).all(|input| {
            let end = if input == to.input { to } else { self.timeline.end_of(input) };
            begin(observer, input);
            self.replay_to(end, observer).is_ok() && self.moment() == end
        })
    }

    /// The last two changes only let time pass. Makes one of them, so that a game's frames do not fill the timeline.
    pub fn merge_idle_time(&mut self) {
        let Some(merged) = self.timeline.merge_last(self.cursor) else { return };
        let entry = Entry::from(&merged.change);
        self.cursor -= 1;
        self.transcript.cut_from(self.cursor);
        self.transcript.push(self.cursor, entry);
        self.segments.merge_at(self.cursor);
        self.images.split_after(Moment::start_of(self.cursor));
        self.machine.merge_last_changes();
    }

    /// Whether the latest change let time pass, and nothing came of it.
    pub fn is_idle(&self) -> bool {
        self.outputs == 0
            && self.machine.was_idle()
            && matches!(self.latest_change(), Some(Change::Elapse(_)))
    }

    /// Makes the story as it stood halfway along the timeline its root.
    pub fn fold_history(&mut self) {
        let halfway = self.timeline.first.midpoint(self.cursor + 1);
        let is_at_rest = |&input: &usize| self.timeline.end_of(input).step.is_none();
        let Some(first) = (halfway..self.cursor).find(is_at_rest) else { return };
        let mut fork = self.fork_before(first);
        fork.seek(Moment::after(first));
        let label = "(older inputs are folded away)".into();
        self.timeline.fold(first, Snapshot { label, save: fork.machine.save() });
        self.segments.fold(first);
        self.images = Images::default();
    }
}
