//! `who`: the history of one value, found by replaying the branch.

use std::collections::VecDeque;

use super::answer::AnswerLine;
use super::observers::Interrupt;
use super::playback::Playback;
use super::timeline::Moment;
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

/// The writes to one key.
struct WriteLog {
    key: Key,
    now: Moment,
    /// Newest first.
    latest: VecDeque<Write>,
    count: usize,
    interrupt: Interrupt,
}

impl Observer for WriteLog {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.now.step = Some(step);
        self.interrupt.stop(place, step)
    }

    fn needs_old_values(&self) -> bool {
        true
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        if key == self.key {
            self.count += 1;
            self.latest.truncate(MOST_SHOWN - 1);
            let (old, new) = (old.clone(), new.clone());
            self.latest.push_front(Write { moment: self.now, place, old, new });
        }
    }
}

pub(super) fn who(
    playback: &mut Playback,
    text: &str,
    frame: usize,
    interrupt: Interrupt,
) -> Result<Vec<AnswerLine>, Refusal> {
    let Some(key) = playback.machine.key_of(text, frame)? else {
        return RefusalCode::BadCommand.refuse(format!(
            "`{text}` is not a variable or an attribute, so no writes to it are kept."
        ));
    };
    let now = playback.moment();
    let mut log = WriteLog { key, now, latest: VecDeque::new(), count: 0, interrupt };
    if !playback
        .fork_before(0)
        .replay_each(now, &mut log, |log, input| log.now = Moment::after(input))
    {
        return RefusalCode::BadCommand.refuse("The search was interrupted.");
    }
    let world = playback.machine.world();
    let (path, value) = (key.path(world), playback.machine.store().get(world, key).brief());
    let heading = match log.count {
        0 => format!("{path} is {value}, and nothing has written to it on this branch."),
        1 => format!("{path} is {value}, after one write:"),
        count if count > MOST_SHOWN => {
            format!("{path} is {value}, after {count} writes. The latest {MOST_SHOWN}:")
        }
        count => format!("{path} is {value}, after {count} writes, newest first:"),
    };
    let writes = log.latest.iter().map(|write| describe(write, playback));
    Ok([heading.into()].into_iter().chain(writes).collect())
}

fn describe(write: &Write, playback: &Playback) -> AnswerLine {
    let sources = &playback.machine.world().sources;
    let recorded = playback.timeline.change(write.moment.input);
    let cause =
        recorded.map_or("the start".into(), |it| format!("input {} `{it}`", write.moment.input));
    // What a game sets or the author types is in no file.
    let is_from_outside = write.moment.step.is_none()
        && recorded.is_some_and(|it| !it.change.is_input() || !it.set.is_empty());
    let location = (!is_from_outside).then(|| sources.locate(write.place.span(sources)));
    let place = location.as_ref().map(|location| format!(" at {location}")).unwrap_or_default();
    let text = format!("  {} → {}{place}, in {cause}", write.old.brief(), write.new.brief());
    AnswerLine { text, location, moment: Some(write.moment) }
}
