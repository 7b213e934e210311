//! Takes up an edited world, and replays only the segments that the edit can affect.

use std::sync::Arc;

use super::Playback;
use crate::debug::edit::Edit;
use crate::debug::images::Images;
use crate::debug::segments::Segment;
use crate::debug::timeline::Moment;
use crate::debug::usage::Usage;
use crate::engine::{Machine, Observer, Output};
use crate::world::World;

impl Playback {
    /// Takes up an edited world and goes to where a change comes to rest, counting the changes that
    /// are made again. A segment is not replayed if it starts from the same state and runs the same code.
    pub fn switch_world(
        &mut self,
        world: Arc<World>,
        to: usize,
        follower: &mut impl Observer,
        replayed: &mut usize,
    ) -> Result<(), String> {
        let edit = Edit::between(self.machine.world(), &world);
        (self.machine, self.images) =
            (Machine::new(world, self.machine.settings()), Images::default());
        self.segments.cut_from(if edit.is_some() { to } else { 0 });
        if let Some(Edit { renumbering, .. }) =
            edit.as_ref().filter(|it| it.renumbering.changes_any())
        {
            self.segments.renumber(renumbering);
            self.transcript.change_output(self.timeline.first..to + 1, |output| {
                if let Output::Say { origin: Some(origin), .. } = output {
                    origin.routine = renumbering.of(origin.routine);
                }
            });
        }
        let is_affected =
            |usage: &Usage| edit.as_ref().is_none_or(|edit| usage.is_affected_by(edit));
        let mut later = self.segments.take_later().into_iter().peekable();
        loop {
            while !is_affected(self.segments.current())
                && let Some(segment) = later.next()
            {
                edit.iter().for_each(|edit| self.reword_until(segment.after, edit));
                self.segments.push(segment);
            }
            let is_clear = |it: &Segment| {
                !is_affected(&it.usage)
                    && edit
                        .as_ref()
                        .is_some_and(|edit| !it.checkpoint.is_inside_any(&edit.routines))
            };
            // The last segment was still open, so it may have run anything.
            let next = later.by_ref().find(is_clear).filter(|_| later.peek().is_some());
            let start = self.segments.last().map_or(self.timeline.first, |it| it.after);
            let Some(next) = next else {
                self.go_back_before(usize::MAX);
                let done = self.replay_to(Moment::after(to), follower);
                *replayed += self.cursor - start;
                return done;
            };
            let rejoined = self.replay_until(next, follower);
            let done = match &rejoined {
                Ok(false) if !self.is_paused() => self.replay_to(Moment::after(to), follower),
                other => other.clone().map(drop),
            };
            *replayed += self.cursor - start;
            if rejoined != Ok(true) {
                return done;
            }
        }
    }

    /// Replays from the last segment up to a later one, and tells whether the story comes to the
    /// state that it starts from. If so, that is now the last segment, and the rest of the transcript stands.
    fn replay_until(
        &mut self,
        next: Segment,
        follower: &mut impl Observer,
    ) -> Result<bool, String> {
        let mut transcript = std::mem::take(&mut self.transcript);
        self.go_back_before(usize::MAX);
        let first_line = self.cursor + usize::from(self.segments.last().is_some());
        let done = self.replay_to(Moment::after(next.after), follower);
        let has_rejoined = done.is_ok()
            && self.moment() == Moment::after(next.after)
            && self.machine.is_at(&next.checkpoint)
            && self.segments.begin(next.after, &self.machine);
        let end = if has_rejoined { next.after + 1 } else { usize::MAX };
        transcript.replace(first_line..end, std::mem::take(&mut self.transcript));
        // The images that were just made have only that part of the transcript.
        (self.transcript, self.images) = (transcript, Images::default());
        if has_rejoined {
            *self.segments.current() = next.usage;
        }
        done.map(|()| has_rejoined)
    }

    /// Puts an edit's new words into the record of the last segment, which ends after this change.
    fn reword_until(&mut self, last: usize, edit: &Edit) {
        if !self.segments.current().is_reworded_by(edit) {
            return;
        }
        let inputs = self.segments.last().map_or(self.timeline.first, |it| it.after + 1)..last + 1;
        for input in inputs.clone().filter(|_| !edit.rewording.options.is_empty()) {
            if let Some(now) =
                self.timeline.change(input).and_then(|it| edit.reworded_choice(&it.change))
            {
                self.timeline.reword(input, now);
            }
        }
        self.transcript.change_output(inputs, |output| edit.reword_output(output));
    }
}
