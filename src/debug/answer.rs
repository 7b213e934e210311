//! What the debugger has to say, apart from the story's output.

use super::timeline::Moment;
use crate::engine::FrameView;
use crate::source::Location;
use crate::world::Value;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub lines: Vec<AnswerLine>,
    pub value: Option<Value>,
    pub frames: Option<Vec<FrameView>>,
}

/// One line of an answer, which may lead to a place or a moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnswerLine {
    pub text: String,
    pub location: Option<Location>,
    pub moment: Option<Moment>,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        vec![text.into().into()].into()
    }
}

impl From<Vec<AnswerLine>> for Answer {
    fn from(lines: Vec<AnswerLine>) -> Self {
        Self { lines, ..Self::default() }
    }
}

impl From<String> for AnswerLine {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}
