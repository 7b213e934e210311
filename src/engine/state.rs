//! Where a story is: its values, its running calls, and what it waits for.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock};

use super::{Fault, Key, Place, Question, Recorded, Store, ink, parser};
use crate::world::{
    Address, Ending, EntityId, EntityRef, EventId, Instr, Pc, Routine, RoutineId, Stop, Ticks,
    Value, Wait, World,
};

/// All of a story's state, apart from live Lua calls.
#[derive(Clone, Debug, Default)]
pub(super) struct StoryState {
    pub store: Store,
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub phase: Phase,
    /// Set by an ending block, so that the story stays over after a `do`.
    pub ending: Option<Ending>,
    pub forced_rolls: VecDeque<Value>,
    /// The stops passed since the latest change.
    pub step: u64,
    /// The global conditions that this input has fired, in load order. `None` until there has been an input.
    pub fired: Option<Vec<usize>>,
    /// The player has moved or gained an item since quests were last advanced.
    pub has_progressed: bool,
    /// What is running, to which writes and faults are put down.
    pub here: Place,
    /// What the frame that last ended returned.
    pub returned: Value,
    pub parser: parser::Memory,
    pub agenda: Agenda,
    pub writer: ink::Writer,
    pub retry: Option<Arc<Retry>>,
    /// A timer has run out, or a `when` has been taken, since the latest change.
    pub has_triggered: bool,
}

/// At a fault outside any block: the state from which a save tries again, and the change to make.
#[derive(Debug)]
pub(super) struct Retry {
    pub state: StoryState,
    pub change: Option<Recorded>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Phase {
    #[default]
    Running,
    Waiting(Waiting),
    Fault(Fault),
    Over(Ending),
}

#[derive(Clone, Debug)]
pub(super) enum Waiting {
    Room,
    /// At the innermost frame's `event_input` or `player_choice`.
    Options(Vec<Offer>),
    Prompt(Question),
    LuaChoice(Vec<Arc<str>>),
    LuaEvents(Vec<String>),
}

/// A listed option that is on offer.
#[derive(Clone, Debug)]
pub(super) struct Offer {
    /// Its position among the wait's options.
    pub option: usize,
    /// The value of its `for`.
    pub item: Option<Value>,
    pub kind: OfferKind,
}

#[derive(Clone, Debug)]
pub(super) enum OfferKind {
    Text(Arc<str>),
    /// The values that the arguments must match.
    Event(Vec<Option<Value>>),
}

impl Offer {
    pub fn label(&self) -> Option<&Arc<str>> {
        match &self.kind {
            OfferKind::Text(label) => Some(label),
            OfferKind::Event(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Frame {
    Block(BlockFrame),
    /// Stands for the next of the machine's live calls.
    Lua,
    Task(Task),
}

impl Frame {
    pub fn as_block(&self) -> Option<&BlockFrame> {
        if let Self::Block(frame) = self { Some(frame) } else { None }
    }
}

/// What a call passes on to those that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub this: EntityRef,
    pub target: Option<EntityRef>,
    /// The global event whose handler this is.
    pub event: Option<EventId>,
}

impl Context {
    pub fn of(this: EntityRef) -> Self {
        Self { this, target: None, event: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct BlockFrame {
    pub routine: Arc<Routine>,
    pub pc: Pc,
    pub progress: Progress,
    pub locals: Vec<Value>,
    pub context: Context,
    /// For a `do`: the frame whose locals it has borrowed.
    pub host: Option<usize>,
    pub ink: Option<Arc<Gathering>>,
}

impl PartialEq for BlockFrame {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for BlockFrame {}

impl std::hash::Hash for BlockFrame {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

impl BlockFrame {
    fn identity(&self) -> impl Eq + std::hash::Hash + '_ {
        (self.routine.id, self.pc, self.progress, &self.locals, self.context, &self.ink)
    }

    #[inline]
    pub fn new(routine: Arc<Routine>, mut args: Vec<Value>, context: Context) -> Self {
        args.resize(routine.locals.len(), Value::Nil);
        Self {
            routine,
            pc: 0,
            progress: Progress::Before,
            locals: args,
            context,
            host: None,
            ink: None,
        }
    }

    /// Whether the author knows of it.
    pub fn is_shown(&self) -> bool {
        self.routine.id != RoutineId::TYPED
    }

    pub fn address(&self) -> Address {
        Address { routine: self.routine.id, pc: self.pc }
    }

    pub fn instr(&self) -> Option<&Instr> {
        self.routine.code.get(self.pc as usize)
    }

    #[inline]
    pub fn wait(&self) -> Option<&Wait> {
        self.ink.as_ref().and_then(|_| self.merged_wait()).or_else(|| self.routine.wait_at(self.pc))
    }

    pub fn jump(&mut self, pc: Pc) {
        self.pc = pc;
        self.progress = Progress::Before;
    }
}

/// What ink has set aside since its last choice.
///
/// - The innermost frame that is not a function's has it. No frame inside it has one.
/// - Each list of frames starts with the one that the world called, and ends with the innermost.
/// - When ink waits there are no threads, and the frame that has this is at the last choices that
///   were passed. A wait with nothing set aside needs no `Gathering` at all.
#[derive(Clone, Debug, Default)]
pub(super) struct Gathering {
    /// Each goes on when the thread that it started stops, the last first.
    pub threads: Vec<Vec<BlockFrame>>,
    pub passed: Vec<Passed>,
    /// Once ink waits: how its last thread ended.
    pub stop: Option<Stop>,
    /// Once ink waits: [`Passed::pinned`] for the choices that its frame is at.
    pub pinned: Vec<(Key, Value)>,
    /// All the choices as one wait.
    pub merged: OnceLock<Wait>,
}

/// Choices that have been passed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Passed {
    /// The last is at the choices.
    pub frames: Vec<BlockFrame>,
    /// Ink tests a choice where it stands, and the machine does when the story waits. So these are
    /// the values that its choices read and that have changed since, as they were.
    pub pinned: Vec<(Key, Value)>,
}

impl PartialEq for Gathering {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Gathering {}

impl std::hash::Hash for Gathering {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

impl Gathering {
    fn identity(&self) -> impl Eq + std::hash::Hash + '_ {
        (&self.threads, &self.passed, self.stop, &self.pinned)
    }

    pub fn frames(&self) -> impl Iterator<Item = &BlockFrame> {
        self.threads.iter().chain(self.passed.iter().map(|passed| &passed.frames)).flatten()
    }

    pub fn frames_mut(&mut self) -> impl Iterator<Item = &mut BlockFrame> {
        self.merged.take();
        self.threads.iter_mut().chain(self.passed.iter_mut().map(|it| &mut it.frames)).flatten()
    }
}

/// How far a frame has got with the block that it is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Progress {
    Before,
    /// The observer has been told of it.
    Announced,
    /// It is waiting, or has started the frames above it.
    Inside,
}

/// Something that the engine will do when the frames above it have returned.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Intro,
    Enter(EntityId, Option<EventId>),
    Run(RoutineId, Vec<Value>, Context),
    /// Give the wait below the input that it matched, once the event's handlers have run.
    Answer(Answer),
    /// The next part of a command that does several things.
    Command(parser::Step),
    /// The frames above are a flow, which ends if they return.
    EndFlow(FlowName),
    EndTurn,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Answer {
    Option(Taken),
    /// What `story.choose` or `story.wait` returns.
    Lua(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Taken {
    pub option: usize,
    pub item: Option<Value>,
    /// Its position among the options that were offered.
    pub position: usize,
    pub args: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FlowName {
    pub action: RoutineId,
    pub args: Vec<Value>,
}

impl FlowName {
    /// The action, then the arguments.
    pub fn text(&self, world: &World) -> Arc<str> {
        let args: String = self.args.iter().map(|arg| format!(" {}", arg.literal())).collect();
        format!("{}{args}", world.routine(self.action).name).into()
    }
}

/// What is left to do for the latest input, before the story may rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Agenda {
    /// The flows that an event is still to go to, each with the option that it matched.
    pub answers: VecDeque<(FlowName, Answer)>,
    /// The flows whose `when` or `after` may have come to hold.
    pub unchecked: BTreeSet<RoutineId>,
    /// The flows that cannot tell what they read have been checked since the last write.
    pub has_polled: bool,
    /// The time that is still to pass.
    pub elapsing: Ticks,
    /// Flows that no block of the world starts, so that its index says nothing of them. They outlast the input.
    pub unlisted: Vec<RoutineId>,
}

impl StoryState {
    pub fn at_start(world: &World) -> Self {
        let hooks = &world.hooks;
        let start = |routine| Task::Run(routine, Vec::new(), Context::of(world.player()));
        let enter = |room| Task::Enter(room, None);
        let tasks = [hooks.start_action.map(start), hooks.start_room.map(enter), Some(Task::Intro)];
        Self { frames: tasks.into_iter().flatten().map(Frame::Task).collect(), ..Self::default() }
    }

    pub fn waiting(&self) -> Option<&Waiting> {
        match &self.phase {
            Phase::Waiting(waiting) => Some(waiting),
            _ => None,
        }
    }

    pub fn question(&self) -> Option<&Question> {
        match self.waiting()? {
            Waiting::Prompt(question) => Some(question),
            _ => None,
        }
    }

    pub fn top_block(&self) -> Option<&BlockFrame> {
        match self.frames.last() {
            Some(Frame::Block(frame)) => Some(frame),
            _ => None,
        }
    }

    pub fn top_block_mut(&mut self) -> Option<&mut BlockFrame> {
        match self.frames.last_mut() {
            Some(Frame::Block(frame)) => Some(frame),
            _ => None,
        }
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &BlockFrame> {
        self.frames.iter().filter_map(|frame| match frame {
            Frame::Block(frame) => Some(frame),
            _ => None,
        })
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut BlockFrame> {
        self.frames.iter_mut().filter_map(|frame| match frame {
            Frame::Block(frame) => Some(frame),
            _ => None,
        })
    }

    /// Roughly the bytes of all values, locals included.
    pub fn weight(&self) -> usize {
        let locals = self.blocks().flat_map(|frame| &frame.locals).map(Value::weight);
        locals.fold(self.store.weight(), usize::saturating_add)
    }
}
