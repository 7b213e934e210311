//! Exact copies of the machine where no checkpoint can be: in the middle of a change, or inside Lua.

use super::timeline::Moment;
use super::transcript::Transcript;
use crate::engine::{Machine, MachineImage};

const MOST: usize = 48;
const MOST_BYTES: usize = 128 << 20;

pub(super) struct Image {
    pub moment: Moment,
    /// How many outputs the latest change had made.
    pub outputs: usize,
    pub transcript: Transcript,
    pub machine: MachineImage,
}

/// In order, on the way from the timeline's root to the present. They belong to one machine.
#[derive(Default)]
pub(super) struct Images {
    kept: Vec<Image>,
    /// How many chances to let pass, so that copying a large heap does not slow play.
    pause: usize,
}

impl Images {
    pub fn add(
        &mut self,
        moment: Moment,
        outputs: usize,
        transcript: &Transcript,
        machine: &mut Machine,
    ) {
        if self.last().is_some_and(|last| last.moment >= moment) {
            return;
        }
        let Some(machine) = machine.image() else { return };
        self.pause = machine.bytes() >> 18;
        self.kept.push(Image { moment, outputs, transcript: transcript.clone(), machine });
        let bytes = |kept: &[Image]| kept.iter().map(|image| image.machine.bytes()).sum::<usize>();
        while self.kept.len() > MOST || self.kept.len() > 1 && bytes(&self.kept) > MOST_BYTES {
            self.kept.remove(self.least_useful());
        }
    }

    /// The one whose loss leaves the smallest gap, for its distance from the present.
    fn least_useful(&self) -> usize {
        let now = self.last().map_or(0, |last| last.moment.input);
        let cost = |&at: &usize| {
            let (before, after) = (self.kept[at - 1].moment.input, self.kept[at + 1].moment.input);
            (after - before + 1) * 1_000 / (now - before + 1)
        };
        (1..self.kept.len() - 1).min_by_key(cost).unwrap_or(0)
    }

    /// Whether to take the chance of a copy while the story plays on.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.pause == 0;
        self.pause = self.pause.saturating_sub(1);
        is_due
    }

    pub fn last(&self) -> Option<&Image> {
        self.kept.last()
    }

    /// Takes out those that are later than a moment.
    pub fn split_after(&mut self, moment: Moment) -> Vec<Image> {
        self.kept.split_off(self.kept.partition_point(|image| image.moment <= moment))
    }

    /// Puts back those that are not later than the present.
    pub fn put_back(&mut self, images: Vec<Image>, now: Moment) {
        self.kept.extend(images.into_iter().filter(|image| image.moment <= now));
    }
}
