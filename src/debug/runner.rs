//! Runs forwards, until a step is done, a breakpoint or watch is hit, or the story rests.

use super::answer::AnswerLine;
use super::goal::Goal;
use super::observers::{Interrupt, Trace};
use super::outbox::Outbox;
use super::playback::Playback;
use super::points::Points;
use super::timeline::Moment;
use crate::engine::{
    Change, Heard, Key, Observer, Place, Recorded, Refusal, RefusalCode, Status, Unobserved,
};
use crate::script::Flow;
use crate::world::Value;

/// How far to run, unless something stops the story first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    Run,
    Into,
    /// Until the story is no deeper than this.
    Over((usize, usize)),
    /// Until it is less deep.
    Out((usize, usize)),
    /// Until a block that was typed into the debugger has run.
    PastTyped,
}

/// A replay that stopped early.
#[derive(Clone)]
pub(super) struct Divergence {
    /// Where it was going. The next reload tries for it again.
    pub goal: Goal,
    pub message: String,
}

/// Moves a [`Playback`] as the author asks. Going forwards it stops at breakpoints and passes on what
/// is said. Going back it is silent.
///
/// The changes from the cursor up to `horizon` were stepped back over, and running forwards makes
/// them again. While there is a `divergence`, the change after the cursor is the one that failed.
pub(super) struct Runner {
    pub playback: Playback,
    pub points: Points,
    pub outbox: Outbox,
    /// What there is to tell the author of the latest move.
    pub remarks: Vec<AnswerLine>,
    pub interrupt: Interrupt,
    pub horizon: usize,
    pub divergence: Option<Divergence>,
}

/// Pauses wherever the runner might want to stop. The runner, which can see the story, decides.
struct PauseFilter<'a> {
    points: &'a Points,
    interrupt: &'a Interrupt,
    /// At the next stop, whatever it is.
    is_due: bool,
    /// The step at which the next recorded change was made.
    step: Option<u64>,
    has_watches: bool,
}

impl Observer for PauseFilter<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        let might_stop = self.is_due
            || self.step == Some(step)
            || self.points.any_at(place)
            || self.interrupt.is_set();
        if might_stop { Flow::Pause } else { Flow::Run }
    }

    fn wrote(&mut self, _: Place, _: Key, _: &Value, _: &Value) {
        self.is_due |= self.has_watches;
    }
}

/// A file's top level, running only to define the function that was called, is not worth a step.
pub(super) fn is_worth_a_step(place: Place) -> bool {
    !matches!(place, Place::Line(line) if line.is_setup)
}

impl Runner {
    pub fn new(playback: Playback, interrupt: Interrupt) -> Self {
        let (points, outbox, remarks) = Default::default();
        Self { playback, points, outbox, remarks, interrupt, horizon: 0, divergence: None }
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(text.into().into());
    }

    /// Called after a silent move.
    pub fn arrive(&mut self) {
        self.outbox.skip_to(self.playback.output_position());
        self.points.reset_watches(&mut self.playback.machine);
        self.remarks.extend(self.playback.guesses.drain(..).map(AnswerLine::from));
    }

    /// Nothing is left to make again.
    pub fn forget_future(&mut self) {
        (self.horizon, self.divergence) = (0, None);
    }

    pub fn diverge(&mut self, goal: Goal, reason: &str) {
        let number = self.playback.cursor() + 1;
        let next =
            self.playback.timeline.change(number).map(ToString::to_string).unwrap_or_default();
        let message = format!("Replay stopped before input {number}, `{next}`. {reason}");
        self.remark(&message);
        (self.horizon, self.divergence) = (0, Some(Divergence { goal, message }));
    }

    /// Runs on, and tells whether it was a breakpoint or a watch that stopped it.
    pub fn run(&mut self, pace: Pace) -> bool {
        loop {
            self.run_to_next_candidate(pace);
            let machine = &self.playback.machine;
            let place = if self.playback.is_paused() { machine.place() } else { None };
            let is_hit = !self.points.is_empty() && self.report_hits(place);
            let has_arrived = place.map_or(pace != Pace::Run, |place| self.completes(pace, place));
            if is_hit || has_arrived || self.interrupt.is_set() {
                return is_hit;
            }
            if !self.redo_if_due() && !self.playback.is_paused() {
                return false;
            }
        }
    }

    fn run_to_next_candidate(&mut self, pace: Pace) {
        let has_watches = self.points.has_watches();
        let is_on_event =
            || !self.points.is_empty() && self.points.any_on_event(self.playback.latest_change());
        let is_starting = self.playback.machine.step() == 0;
        let mut filter = PauseFilter {
            is_due: pace != Pace::Run
                || self.points.watches_locals()
                || is_starting && (has_watches || is_on_event()),
            step: self.stepped_back_over().and_then(|next| Some(next.paused?.step)),
            has_watches,
            points: &self.points,
            interrupt: &self.interrupt,
        };
        self.playback.run(&mut filter, |position, output| self.outbox.deliver(position, output));
    }

    fn report_hits(&mut self, place: Option<Place>) -> bool {
        let latest = self.playback.latest_change().cloned();
        let machine = &mut self.playback.machine;
        let mut hits = self.points.changed_watches(machine);
        hits.extend(
            place.into_iter().flat_map(|at| self.points.hits(at, latest.as_ref(), machine)),
        );
        let is_hit = !hits.is_empty();
        self.remarks.extend(hits.into_iter().map(AnswerLine::from));
        is_hit
    }

    fn completes(&mut self, pace: Pace, place: Place) -> bool {
        let machine = &mut self.playback.machine;
        match pace {
            Pace::Run => false,
            Pace::PastTyped => !machine.is_running_typed(),
            _ if !is_worth_a_step(place) => false,
            Pace::Into => true,
            Pace::Over(depth) => machine.depth() <= depth,
            Pace::Out(depth) => machine.depth() < depth,
        }
    }

    /// The next change, if it is one that the author stepped back over.
    pub fn stepped_back_over(&self) -> Option<&Recorded> {
        let cursor = self.playback.cursor();
        (cursor < self.horizon).then(|| self.playback.timeline.change(cursor + 1))?
    }

    /// Makes that change if this is where it was made, and tells whether it did.
    pub fn redo_if_due(&mut self) -> bool {
        let playback = &self.playback;
        let is_due =
            |_: &&Recorded| playback.moment() == playback.timeline.end_of(playback.cursor());
        let Some(next) = self.stepped_back_over().filter(is_due).cloned() else { return false };
        let made = self.playback.apply_again(&next, &mut Unobserved);
        self.remarks.extend(self.playback.guesses.drain(..).map(AnswerLine::from));
        if let Err(reason) = &made {
            self.diverge(Moment::after(self.horizon).into(), reason);
        }
        made.is_ok()
    }

    /// Makes a new change, records it, and runs on.
    pub fn commit(&mut self, recorded: Recorded, pace: Pace) -> Result<(), Refusal> {
        let was_idle = matches!(recorded.change, Change::Elapse(_)) && self.playback.is_idle();
        self.record(recorded, pace)?;
        if was_idle && self.playback.is_idle() {
            self.playback.merge_idle_time();
            self.outbox.begin(self.playback.cursor(), Heard::default());
        }
        if self.playback.timeline.is_full() {
            self.playback.fold_history();
        }
        Ok(())
    }

    fn record(&mut self, recorded: Recorded, pace: Pace) -> Result<(), Refusal> {
        let (after, heard_ahead) =
            (self.playback.cursor(), self.outbox.heard_ahead(&self.playback));
        self.playback.apply(&recorded, &mut Unobserved)?;
        self.playback.timeline.record(after, recorded);
        self.playback.timeline.drop_oldest_branches();
        self.playback.transcript.stop_comparing_at(after + 1);
        self.forget_future();
        self.outbox.begin(after + 1, heard_ahead);
        self.run(pace);
        Ok(())
    }

    /// `do` and `roll`. A story that is paused stays so. One that faults is refused, and taken back.
    pub fn intervene(&mut self, change: Change) -> Result<(), Refusal> {
        let moment = self.playback.moment();
        let paused = moment.step.map(|step| {
            let mut trace = Trace::new(self.playback.machine.world().sources.clone());
            self.playback.rerun(Some(step), &mut trace);
            trace.pause(step)
        });
        let pace = if paused.is_some() { Pace::PastTyped } else { Pace::Run };
        let history = (self.playback.timeline.clone(), self.playback.transcript.clone());
        let before = (self.outbox.clone(), self.horizon, self.divergence.clone());
        let was_at_fault = self.playback.machine.status() == Status::Fault;
        self.playback.machine.interrupt_typed_lua_on(Some(self.interrupt.0.clone()));
        let made = self.record(Recorded { paused, ..change.into() }, pace);
        self.playback.machine.interrupt_typed_lua_on(None);
        let made = made.and_then(|()| {
            self.typed_fault().map_or(Ok(()), |why| RefusalCode::BadCode.refuse(why))
        });
        if made.is_err() && !was_at_fault {
            // Even Lua that was refused may have changed its own frame first.
            self.playback.timeline = history.0;
            self.playback.go_back_before(moment.input);
            self.playback.seek(moment);
            self.playback.transcript = history.1;
            (self.outbox, self.horizon, self.divergence) = before;
            self.arrive();
        } else if self.playback.timeline.is_full() {
            self.playback.fold_history();
        }
        made
    }

    /// Why the latest change cannot stand, if it was typed into the debugger and has faulted.
    pub fn typed_fault(&self) -> Option<String> {
        let machine = &self.playback.machine;
        let is_typed = matches!(self.playback.latest_change(), Some(Change::Do { .. }));
        let fault = machine.fault().filter(|_| is_typed)?;
        if self.interrupt.is_set() {
            return Some("It was interrupted, so nothing has changed.".into());
        }
        let sources = &machine.world().sources;
        let place =
            sources.shared(fault.span.file).map(|_| format!(" at {}", sources.locate(fault.span)));
        let (place, message) = (place.unwrap_or_default(), &fault.message);
        machine
            .is_running_typed()
            .then(|| format!("It faults{place}, so nothing has changed: {message}"))
    }
}
