//! All that was typed and said on the way to the present moment.

use std::ops::Range;
use std::sync::Arc;

use imbl::Vector;

use crate::engine::{Change, Choice, Output};

/// Past either bound the oldest lines are dropped. Replay can always make them again.
const MOST_LINES: usize = 100_000;
const MOST_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct TranscriptLine {
    /// How many changes had been made, counting the one that this line shows or came from.
    pub input: usize,
    pub entry: Entry,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// What the player chose, typed or answered.
    Player(Arc<str>),
    /// An event, as `name args`.
    Event(Arc<str>),
    /// A recorded debugger command, without its colon.
    Debugger(Arc<str>),
    Output(Output),
}

impl From<&Change> for Entry {
    fn from(change: &Change) -> Self {
        match change {
            Change::Choice(Choice { label: text, .. })
            | Change::Command(text)
            | Change::Answer(text) => Self::Player(text.clone()),
            Change::Event { .. } => Self::Event(change.to_string()[1..].into()),
            Change::Do { .. } | Change::Elapse(_) | Change::Roll(_) | Change::Resume(_) => {
                Self::Debugger(change.to_string()[1..].into())
            }
        }
    }
}

impl Entry {
    fn bytes(&self) -> usize {
        match self {
            Self::Player(text)
            | Self::Event(text)
            | Self::Debugger(text)
            | Self::Output(Output::Say { text, .. } | Output::Note(text)) => text.len(),
            Self::Output(Output::Emit { args, .. }) => args.iter().map(|arg| arg.weight()).sum(),
        }
    }

    /// Whether the two read the same. Entities are compared by name, as they may be of two worlds.
    fn reads_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Output(a), Self::Output(b)) => a.to_string() == b.to_string(),
            _ => self == other,
        }
    }
}

/// Cloning is cheap at any length.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    lines: Vector<TranscriptLine>,
    bytes: usize,
    /// The lines as they were before the last reload.
    before_reload: Vector<TranscriptLine>,
    /// The last input that both versions have.
    compared_inputs: Option<usize>,
    /// If that input was paused: how many of its lines had been reached. The rest are not new.
    compared_lines: Option<usize>,
}

impl Transcript {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn get(&self, index: usize) -> Option<&TranscriptLine> {
        self.lines.get(index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &TranscriptLine> {
        self.lines.iter()
    }

    /// Whether the last reload made this line new or different.
    pub fn is_changed(&self, index: usize) -> bool {
        let Some(line) = self.lines.get(index) else { return false };
        if self.compared_inputs.is_none_or(|last| line.input > last) {
            return false;
        }
        let is_past_pause = |lines| index - first_of_input(&self.lines, line.input) >= lines;
        if self.compared_inputs == Some(line.input)
            && self.compared_lines.is_some_and(is_past_pause)
        {
            return false;
        }
        let old = |input| first_of_input(&self.before_reload, input);
        let mut same_input = old(line.input)..old(line.input + 1);
        !same_input.any(|at| self.before_reload[at].entry.reads_like(&line.entry))
    }

    #[inline]
    pub fn push(&mut self, input: usize, entry: Entry) {
        self.bytes += entry.bytes();
        self.lines.push_back(TranscriptLine { input, entry });
        self.drop_oldest();
    }

    #[inline]
    fn drop_oldest(&mut self) {
        while self.lines.len() > MOST_LINES || self.bytes > MOST_BYTES {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |line| line.entry.bytes());
        }
    }

    /// Drops the lines of this input and of those after it.
    pub fn cut_from(&mut self, input: usize) {
        let dropped = self.lines.split_off(first_of_input(&self.lines, input));
        let bytes =
            |lines: &Vector<TranscriptLine>| lines.iter().map(|it| it.entry.bytes()).sum::<usize>();
        self.bytes = match self.lines.len() < dropped.len() {
            true => bytes(&self.lines),
            false => self.bytes - bytes(&dropped),
        };
    }

    /// Goes back to the lines of an earlier copy.
    pub(super) fn revert_to(&mut self, earlier: &Self) {
        (self.lines, self.bytes) = (earlier.lines.clone(), earlier.bytes);
    }

    /// Puts other lines in the place of those of some inputs.
    pub(super) fn replace(&mut self, inputs: Range<usize>, with: Self) {
        let [start, end] = [inputs.start, inputs.end].map(|it| first_of_input(&self.lines, it));
        if end == 0 && !self.lines.is_empty() {
            // Those lines were dropped for their age.
            return;
        }
        // Setting a line costs far less than splitting the list, and far more than moving one with it.
        const MOST_SET: usize = 1_000;
        if end - start == with.lines.len() && with.lines.len() <= MOST_SET {
            for (index, line) in (start..).zip(with.lines) {
                self.bytes += line.entry.bytes();
                self.bytes -= self.lines.set(index, line).entry.bytes();
            }
        } else {
            let after = self.lines.split_off(end);
            self.bytes -=
                self.lines.split_off(start).iter().map(|it| it.entry.bytes()).sum::<usize>();
            self.bytes += with.bytes;
            self.lines.append(with.lines);
            self.lines.append(after);
        }
        self.drop_oldest();
    }

    pub(super) fn change_output(&mut self, inputs: Range<usize>, change: impl Fn(&mut Output)) {
        let [start, end] = [inputs.start, inputs.end].map(|it| first_of_input(&self.lines, it));
        let mut lines = self.lines.focus_mut();
        for index in start..end {
            let entry = &mut lines.index_mut(index).entry;
            self.bytes -= entry.bytes();
            if let Entry::Output(output) = entry {
                change(output);
            }
            self.bytes += entry.bytes();
        }
    }

    /// What this input said that it did not say before the last reload: the last few lines of it.
    pub(super) fn changed_output(&self, input: usize) -> Vec<Output> {
        const MOST: usize = 20;
        let indices = (first_of_input(&self.lines, input)..self.lines.len()).rev();
        let changed = indices.filter_map(|index| match &self.lines[index].entry {
            Entry::Output(said @ Output::Say { .. }) if self.is_changed(index) => {
                Some(said.clone())
            }
            _ => None,
        });
        let mut changed: Vec<_> = changed.take(MOST).collect();
        changed.reverse();
        changed
    }

    /// From now on, lines are marked where they differ from those that are here now.
    pub fn start_comparing(&mut self) {
        self.compared_inputs = self.lines.last().map(|line| line.input);
        (self.before_reload, self.compared_lines) = (self.lines.clone(), None);
    }

    /// The story is paused here, so there is nothing to compare later lines with.
    pub(super) fn stop_comparing_here(&mut self) {
        self.compared_lines =
            self.compared_inputs.map(|it| self.len() - first_of_input(&self.lines, it));
    }

    /// Stops marking lines from this input on, because play has taken another way there.
    pub fn stop_comparing_at(&mut self, input: usize) {
        if self.compared_inputs >= Some(input) {
            (self.compared_inputs, self.compared_lines) = (input.checked_sub(1), None);
        }
    }
}

fn first_of_input(lines: &Vector<TranscriptLine>, input: usize) -> usize {
    use std::cmp::Ordering::{Greater, Less};
    let order = |line: &TranscriptLine| if line.input < input { Less } else { Greater };
    lines.binary_search_by(order).unwrap_or_else(|index| index)
}
