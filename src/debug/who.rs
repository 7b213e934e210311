//! `who`: the history of one value, found by replaying the branch.

use std::collections::VecDeque;

use super::replay::Interruptible;
use super::{AnswerLine, Moment, Session};
use crate::engine::{Key, Observer, Place, Refusal, RefusalCode};
use crate::script::Flow;
use crate::world::Value;

const MOST_SHOWN: usize = 50;

struct Write {
    moment: Moment,
    place: Place,
    old: Value,
    new: Value,
}

struct Witness {
    key: Key,
    now: Moment,
    latest: VecDeque<Write>,
    count: usize,
    interruptible: Interruptible,
}

impl Observer for Witness {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.now.step = Some(step);
        self.interruptible.stop(place, step)
    }

    fn needs_old_values(&self) -> bool {
        true
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        if key == self.key {
            self.count += 1;
            self.latest.truncate(MOST_SHOWN - 1);
            self.latest.push_front(Write {
                moment: self.now,
                place,
                old: old.clone(),
                new: new.clone(),
            });
        }
    }
}

impl Session {
    pub(super) fn who(&mut self, text: &str) -> Result<(), Refusal> {
        let Some(key) = self.machine.key_of(text, self.frame)? else {
            return RefusalCode::BadCommand.refuse(format!(
                "`{text}` is not a variable or an attribute, so no writes to it are kept."
            ));
        };
        let now = self.moment();
        let interruptible = Interruptible(self.interrupt.clone());
        let mut witness = Witness { key, now, latest: VecDeque::new(), count: 0, interruptible };
        let mut scout = self.scout();
        for input in self.timeline.first..=now.input {
            let to = if input == now.input { now } else { self.timeline.end_of(input) };
            witness.now = Moment { input, step: None };
            if scout.replay_to(to, &mut witness).is_err() || scout.moment() != to {
                return RefusalCode::BadCommand.refuse("The search was interrupted.");
            }
        }
        let world = self.machine.world();
        let (path, value) = (key.path(world), self.machine.store().get(world, key).brief());
        self.remark(match witness.count {
            0 => format!("{path} is {value}, and nothing has written to it on this branch."),
            1 => format!("{path} is {value}, after one write:"),
            count if count > MOST_SHOWN => {
                format!("{path} is {value}, after {count} writes. The latest {MOST_SHOWN}:")
            }
            count => format!("{path} is {value}, after {count} writes, newest first:"),
        });
        let lines: Vec<_> = witness.latest.iter().map(|write| self.write_line(write)).collect();
        self.remarks.extend(lines);
        Ok(())
    }

    fn write_line(&self, write: &Write) -> AnswerLine {
        let sources = &self.machine.world().sources;
        let recorded = self.timeline.change(write.moment.input);
        let cause = recorded
            .map_or("the start".into(), |it| format!("input {} `{it}`", write.moment.input));
        // What a game sets or the author types is in no file.
        let is_from_outside = write.moment.step.is_none()
            && recorded.is_some_and(|it| !it.change.is_input() || !it.set.is_empty());
        let location = (!is_from_outside).then(|| sources.locate(write.place.span(sources)));
        let place = location.as_ref().map(|location| format!(" at {location}")).unwrap_or_default();
        let text = format!("  {} → {}{place}, in {cause}", write.old.brief(), write.new.brief());
        AnswerLine { text, location, moment: Some(write.moment) }
    }
}
