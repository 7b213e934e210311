//! The running calls, keyed by names.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::places::{Finder, Outliner, SavedPlace};
use crate::engine::Key;
use crate::engine::error::quoted;
use crate::engine::flows::FlowName;
use crate::engine::ink::{Gathering, Passed};
use crate::engine::state::{Answer, BlockFrame, Context, Frame, Progress, Taken, Task};
use crate::source::Atom;
use crate::world::{EntityKind, OptionKey, RoutineId, Stop, Value, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedFrame {
    Block(SavedBlock),
    Intro,
    Enter { room: String },
    Run { action: Arc<str>, args: Vec<Value>, context: SavedContext },
    Answer { option: Arc<OptionKey>, items: Vec<Value>, position: usize, args: Vec<Value> },
    Command(crate::engine::parser::Step),
    EndTurn,
    EndFlow(SavedFlowName),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedBlock {
    action: Arc<str>,
    at: SavedPlace,
    has_started: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    locals: BTreeMap<Arc<str>, Value>,
    context: SavedContext,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ink: Option<Box<SavedGathering>>,
}

/// The threads that ink has set aside, and the choices that it has passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedGathering {
    threads: Vec<Vec<SavedBlock>>,
    passed: Vec<(Vec<SavedBlock>, Vec<Pinned>)>,
    stop: Option<Stop>,
    pinned: Vec<Pinned>,
}

/// A value as it was when a choice was passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pinned {
    Variable(Atom, Value),
    Count(Atom, Value),
}

impl SavedGathering {
    fn new(gathering: &Gathering, outliner: &mut Outliner) -> Self {
        let world = outliner.world;
        let pin = |(key, value): &(Key, Value)| match *key {
            Key::Var(id) => Some(Pinned::Variable(world.variable(id).name, value.clone())),
            Key::Count(name) => Some(Pinned::Count(name, value.clone())),
            _ => None,
        };
        let pins = |pinned: &[(Key, Value)]| pinned.iter().filter_map(pin).collect();
        let mut blocks =
            |frames: &[BlockFrame]| frames.iter().map(|it| save_block(it, outliner)).collect();
        Self {
            threads: gathering.threads.iter().map(|frames| blocks(frames)).collect(),
            passed: gathering
                .passed
                .iter()
                .map(|it| (blocks(&it.frames), pins(&it.pinned)))
                .collect(),
            stop: gathering.stop,
            pinned: pins(&gathering.pinned),
        }
    }

    /// A thread or a run of choices whose place is gone is dropped.
    fn restore(&self, finder: &mut Finder) -> Gathering {
        let world = finder.world;
        let pin = |pinned: &Pinned| match pinned {
            Pinned::Variable(name, value) => {
                Some((Key::Var(world.find_variable(name)?), value.rebound(world)))
            }
            Pinned::Count(name, value) => Some((Key::Count(*name), value.rebound(world))),
        };
        let pins = |pinned: &[Pinned]| pinned.iter().filter_map(pin).collect();
        let mut blocks = |saved: &[SavedBlock]| {
            let frames: Option<Vec<_>> = saved.iter().map(|it| restore_block(it, finder)).collect();
            if let (None, Some(last)) = (&frames, saved.last()) {
                let action = quoted(&last.action);
                finder.notes.push(format!(
                    "The place of a thread in {action} is gone, so its choices are dropped."
                ));
            }
            frames.filter(|frames| !frames.is_empty())
        };
        let threads = self.threads.iter().filter_map(|saved| blocks(saved)).collect();
        let passed = self.passed.iter().filter_map(|(saved, pinned)| {
            Some(Passed { frames: blocks(saved)?, pinned: pins(pinned) })
        });
        Gathering {
            threads,
            passed: passed.collect(),
            stop: self.stop,
            pinned: pins(&self.pinned),
            ..Gathering::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedFlowName {
    pub action: Arc<str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    args: Vec<Value>,
}

impl SavedFlowName {
    pub fn new(name: &FlowName, world: &World) -> Self {
        Self { action: world.routine(name.action).key.clone(), args: name.args.clone() }
    }

    pub fn restore(&self, finder: &Finder) -> Option<FlowName> {
        let args = self.args.iter().map(|arg| arg.rebound(finder.world)).collect();
        Some(FlowName { action: finder.routine(&self.action)?.id, args })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedContext {
    #[serde(rename = "self")]
    this: Value,
    #[serde(default, skip_serializing_if = "is_nil")]
    target: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    event: Option<Arc<str>>,
}

pub(super) fn is_nil(value: &Value) -> bool {
    *value == Value::Nil
}

impl SavedContext {
    fn new(context: Context, world: &World) -> Self {
        let event = context.event.map(|id| world.event(id).name.clone());
        Self { this: context.this.into(), target: context.target.into(), event }
    }

    fn restore(&self, world: &World) -> Option<Context> {
        Some(Context {
            this: self.this.rebound(world).as_entity()?,
            target: self.target.rebound(world).as_entity(),
            event: self.event.as_ref().and_then(|name| world.find_event(name)),
        })
    }
}

/// Blocks typed into the debugger are left out, as they are no part of any world.
pub(super) fn save(frames: &[Frame], outliner: &mut Outliner) -> Vec<SavedFrame> {
    let world = outliner.world;
    let saved = frames.iter().enumerate().filter_map(|(index, frame)| match frame {
        Frame::Block(frame) => (frame.routine.id != RoutineId::TYPED)
            .then(|| SavedFrame::Block(save_block(frame, outliner))),
        Frame::Task(task) => save_task(task, &frames[..index], world),
        Frame::Lua => None,
    });
    saved.collect()
}

fn save_block(frame: &BlockFrame, outliner: &mut Outliner) -> SavedBlock {
    let locals = frame.routine.locals.iter().cloned().zip(frame.locals.iter().cloned());
    SavedBlock {
        action: frame.routine.key.clone(),
        at: outliner.place(&frame.routine, frame.pc),
        has_started: frame.progress == Progress::Inside,
        locals: locals.filter(|(_, value)| *value != Value::Nil).collect(),
        context: SavedContext::new(frame.context, outliner.world),
        ink: frame.ink.as_ref().map(|gathering| SavedGathering::new(gathering, outliner).into()),
    }
}

pub(super) fn save_task(task: &Task, below: &[Frame], world: &World) -> Option<SavedFrame> {
    Some(match task {
        Task::Intro => SavedFrame::Intro,
        Task::Command(step) => SavedFrame::Command(step.clone()),
        Task::EndTurn => SavedFrame::EndTurn,
        Task::Enter(room, _) => SavedFrame::Enter { room: world.entity(*room).this.id.to_string() },
        Task::Run(id, args, context) => SavedFrame::Run {
            action: world.routine(*id).key.clone(),
            args: args.clone(),
            context: SavedContext::new(*context, world),
        },
        Task::Answer(Answer::Option(Taken { option, item, position, args })) => {
            SavedFrame::Answer {
                option: wait_on_top(below)?.options.get(*option)?.key.clone(),
                items: item.iter().cloned().collect(),
                position: *position,
                args: args.clone(),
            }
        }
        Task::EndFlow(name) => SavedFrame::EndFlow(SavedFlowName::new(name, world)),
        Task::Answer(Answer::Lua(_)) => return None,
    })
}

fn wait_on_top(frames: &[Frame]) -> Option<&crate::world::Wait> {
    match frames.last()? {
        Frame::Block(frame) => frame.wait(),
        _ => None,
    }
}

/// Fails with the action whose place is gone. What had yet to start is dropped if it is gone.
pub(super) fn restore<'a>(
    saved: &'a [SavedFrame],
    finder: &mut Finder,
) -> Result<Vec<Frame>, &'a str> {
    let mut frames = Vec::new();
    for frame in saved {
        match frame {
            SavedFrame::Block(block) => {
                frames.push(Frame::Block(restore_block(block, finder).ok_or(&*block.action)?))
            }
            _ => frames.extend(restore_task(frame, &frames, finder).map(Frame::Task)),
        }
    }
    Ok(frames)
}

fn restore_block(saved: &SavedBlock, finder: &mut Finder) -> Option<BlockFrame> {
    let SavedBlock { action, at, has_started, locals, context, ink } = saved;
    let (world, place) = (finder.world, finder.place(action, at)?);
    let renamed = finder.renamed_locals(action, &place);
    let local = |name: &Arc<str>| {
        let saved_as = renamed.get(name).map_or(Some(name), Option::as_ref);
        saved_as.and_then(|name| locals.get(name)).map_or(Value::Nil, |value| value.rebound(world))
    };
    let locals = place.routine.locals.iter().map(local).collect();
    Some(BlockFrame {
        pc: place.pc,
        progress: if *has_started && place.is_same { Progress::Inside } else { Progress::Before },
        ink: ink.as_ref().map(|gathering| gathering.restore(finder).into()),
        ..BlockFrame::new(place.routine.clone(), locals, context.restore(world)?)
    })
}

pub(super) fn restore_task(saved: &SavedFrame, below: &[Frame], finder: &Finder) -> Option<Task> {
    let world = finder.world;
    let rebound =
        |values: &[Value]| values.iter().map(|value| value.rebound(world)).collect::<Vec<_>>();
    Some(match saved {
        SavedFrame::Block(_) => return None,
        SavedFrame::Intro => Task::Intro,
        SavedFrame::Command(step) => Task::Command(step.clone()),
        SavedFrame::EndTurn => Task::EndTurn,
        SavedFrame::EndFlow(name) => Task::EndFlow(name.restore(finder)?),
        SavedFrame::Enter { room } => {
            Task::Enter(world.find_entity(EntityKind::Room, room)?.index, None)
        }
        SavedFrame::Run { action, args, context } => {
            Task::Run(finder.routine(action)?.id, rebound(args), context.restore(world)?)
        }
        SavedFrame::Answer { option, items, position, args } => {
            let options = &wait_on_top(below)?.options;
            let alike = (0..options.len()).filter(|&at| {
                (&options[at].key.id, &options[at].key.label) == (&option.id, &option.label)
            });
            let option = alike.min_by_key(|&at| options[at].key.body != option.body)?;
            Task::Answer(Answer::Option(Taken {
                option,
                item: rebound(items).pop(),
                position: *position,
                args: rebound(args),
            }))
        }
    })
}
