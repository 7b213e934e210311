//! What passes between a front end and the session's thread.

use std::sync::Arc;

use crate::debug::{AnswerLine, BranchId, Moment, Route, StoryView};
use crate::explore::Kind;
use crate::playthrough::Failure;
use crate::source::{Diagnostic, Location, Sources};

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// A line of the input grammar: `go north`, `!attacked goblin 3`, `:step`.
    Line(String),
    /// Set or remove the breakpoint that this line of a file gives.
    ToggleBreakpoint { file: String, line: u32 },
    /// Go to a moment, on another branch if one is given.
    Jump(Option<BranchId>, Moment),
    /// Read the files now, and reload if they differ. The watcher sends this too.
    FilesChanged,
    /// Search every way to play, in the background.
    Explore,
    /// End that search, and keep what it has found.
    CancelSearch,
    /// Run the playthroughs in the background.
    RunTests,
    /// Play from the start, as a new branch: a finding, or a failing test.
    Play(Route),
}

#[derive(Clone, Debug)]
pub enum Update {
    /// The world as it now is.
    View(Box<View>),
    /// Exactly one for each request, after the view that the request led to.
    Done(Outcome),
    /// Something that no request caused: a reload, a game connecting, a search ending.
    Notice(Outcome),
    /// Work that no request caused, such as a reload, has begun or ended. It can be interrupted too.
    Working(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Nothing to add to the view.
    Quiet,
    /// The debugger's answer. It is not in the transcript.
    Answer(Vec<AnswerLine>),
    /// Nothing changed, for this reason.
    Refused(String),
    /// The author typed `:quit`.
    Quit,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    /// The name of the world's folder or file.
    pub name: String,
    /// The files as last read. After a failed reload they are newer than the story's.
    pub sources: Sources,
    /// Errors first. Their spans are in `sources`.
    pub diagnostics: Arc<[Diagnostic]>,
    /// `None` until the world has loaded once.
    pub story: Option<StoryView>,
    pub reload: ReloadState,
    pub tests: Arc<[TestView]>,
    /// For each file, the lines that could run and whether the playthroughs ran them, in line order.
    pub coverage: Arc<std::collections::BTreeMap<String, Vec<(u32, bool)>>>,
    pub search: Option<SearchView>,
    pub game: Option<GameView>,
    /// Why saving a file may not reload the story, if the watcher has failed.
    pub unwatched: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReloadState {
    #[default]
    Untouched,
    Reloaded,
    /// The files have errors, and the story is the last good one.
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestView {
    /// Relative to the root.
    pub file: String,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchView {
    pub is_running: bool,
    pub states: u64,
    /// One sentence on what was searched, once it has stopped.
    pub summary: String,
    pub findings: Arc<[FindingView]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FindingView {
    pub kind: Kind,
    pub message: String,
    pub location: Option<Location>,
    /// For [`Request::Play`]. Some content that never runs has none.
    pub route: Option<Route>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GameView {
    pub port: u16,
    pub token: String,
    pub is_connected: bool,
    /// Requests that wait for the author to continue.
    pub queued: usize,
    /// Requests that have been answered, over all connections.
    pub served: u64,
}
