//! What the callbacks of one Lua state share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::builtins::Builtins;
use super::link::StoryLink;
use super::raw::{Activation, Heap, Suspender, Vm};
use super::scripts::{Script, Scripts};
use super::{Line, Story, StoryResult};
use crate::source::FileId;

/// The files that are loaded in a state, by [`super::raw::Origin::chunk`].
pub type Chunks = FxHashMap<usize, Rc<Script>>;

pub struct Context {
    pub heap: Heap,
    pub link: StoryLink,
    pub suspender: Suspender,
    pub scripts: Rc<Scripts>,
    pub builtins: OnceCell<Builtins>,
    /// The bytes that a call may use.
    pub memory: usize,
    /// The bytes that the library uses.
    pub overhead: Cell<usize>,
    /// The frame that the debugger is running code in.
    pub scope: Cell<Option<Activation>>,

    // The rest is about the current call, and is saved with the heap in an `Image`.
    pub chunks: RefCell<Rc<Chunks>>,
    /// The call's own thread, then each coroutine that the one before it is resuming.
    pub threads: RefCell<Vec<Resumed>>,
    pub is_setup: Cell<bool>,
    pub last_line: Cell<Option<Line>>,
}

#[derive(Clone, Copy)]
pub struct Resumed {
    pub thread: Vm,
    /// Whether an error in it goes no further than its resumer.
    pub is_protected: bool,
}

/// A running function of one of the world's files.
#[derive(Clone, Copy)]
pub struct WorldFrame {
    pub activation: Activation,
    pub file: FileId,
}

impl Context {
    pub fn new(scripts: Rc<Scripts>, memory: usize) -> Option<Self> {
        Some(Self {
            heap: Heap::new()?,
            link: StoryLink::default(),
            suspender: Suspender::default(),
            scripts,
            builtins: OnceCell::new(),
            memory,
            overhead: Cell::default(),
            scope: Cell::default(),
            chunks: RefCell::default(),
            threads: RefCell::default(),
            is_setup: Cell::default(),
            last_line: Cell::default(),
        })
    }

    /// Changes the story, in the name of the line that is running.
    pub fn act<T>(&self, change: impl FnOnce(&mut dyn Story) -> StoryResult<T>) -> StoryResult<T> {
        let line = self.line();
        self.link.story(|story| {
            line.into_iter().for_each(|line| story.acts_from(line));
            change(story)
        })
    }

    /// Every running function, innermost first.
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        let count = self.threads.borrow().len();
        (0..count).rev().flat_map(|level| self.threads.borrow()[level].thread.activations())
    }

    pub fn frames(&self) -> impl Iterator<Item = WorldFrame> {
        self.activations().filter_map(|activation| {
            let file = self.chunks.borrow().get(&activation.origin().chunk)?.file;
            Some(WorldFrame { activation, file })
        })
    }

    /// The innermost line of the world's that is running, or else the last one that ran.
    pub fn line(&self) -> Option<Line> {
        let is_setup = self.is_setup.get();
        let line =
            |frame: WorldFrame| Line { file: frame.file, line: frame.activation.line(), is_setup };
        self.frames().next().map(line).or(self.last_line.get())
    }

    /// A snippet is in no file, so it asks from a line that no file has.
    pub fn asking_line(&self) -> Line {
        self.line().unwrap_or(Line { file: FileId(u32::MAX), line: 1, is_setup: false })
    }

    /// The name that a function was defined with. A file's top level has none.
    pub fn function_name(&self, frame: WorldFrame) -> Option<String> {
        let origin = frame.activation.origin();
        let chunks = self.chunks.borrow();
        let script = chunks.get(&origin.chunk).filter(|_| origin.first_line > 0)?;
        let mut defined = script.summary.defined_on(origin.first_line).map(|it| it.name.as_str());
        let called = frame.activation.called_as();
        let name = defined.clone().find(|&name| Some(name) == called).or_else(|| defined.next());
        Some(name.or(called).unwrap_or("(anonymous)").into())
    }
}
