//! The running calls, keyed by names.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::places::{Finder, Outliner, SavedPlace};
use crate::engine::flows::FlowName;
use crate::engine::state::{Answer, BlockFrame, Context, Frame, Progress, Taken, Task};
use crate::world::{EntityKind, OptionKey, RoutineId, Value, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedFrame {
    Block {
        action: Arc<str>,
        at: SavedPlace,
        has_started: bool,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        locals: BTreeMap<Arc<str>, Value>,
        context: SavedContext,
    },
    Intro,
    Enter {
        room: String,
    },
    Run {
        action: Arc<str>,
        args: Vec<Value>,
        context: SavedContext,
    },
    Answer {
        option: Arc<OptionKey>,
        items: Vec<Value>,
        position: usize,
        args: Vec<Value>,
    },
    Command(crate::engine::parser::Step),
    EndTurn,
    EndFlow(SavedFlowName),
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
        Frame::Block(frame) => {
            (frame.routine.id != RoutineId::TYPED).then(|| save_block(frame, outliner))
        }
        Frame::Task(task) => save_task(task, &frames[..index], world),
        Frame::Lua => None,
    });
    saved.collect()
}

fn save_block(frame: &BlockFrame, outliner: &mut Outliner) -> SavedFrame {
    let locals = frame.routine.locals.iter().cloned().zip(frame.locals.iter().cloned());
    SavedFrame::Block {
        action: frame.routine.key.clone(),
        at: outliner.place(&frame.routine, frame.pc),
        has_started: frame.progress == Progress::Inside,
        locals: locals.filter(|(_, value)| *value != Value::Nil).collect(),
        context: SavedContext::new(frame.context, outliner.world),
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
            SavedFrame::Block { action, .. } => {
                frames.push(Frame::Block(restore_block(frame, finder).ok_or(&**action)?))
            }
            _ => frames.extend(restore_task(frame, &frames, finder).map(Frame::Task)),
        }
    }
    Ok(frames)
}

fn restore_block(saved: &SavedFrame, finder: &mut Finder) -> Option<BlockFrame> {
    let SavedFrame::Block { action, at, has_started, locals, context } = saved else { return None };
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
        ..BlockFrame::new(place.routine.clone(), locals, context.restore(world)?)
    })
}

pub(super) fn restore_task(saved: &SavedFrame, below: &[Frame], finder: &Finder) -> Option<Task> {
    let world = finder.world;
    let rebound =
        |values: &[Value]| values.iter().map(|value| value.rebound(world)).collect::<Vec<_>>();
    Some(match saved {
        SavedFrame::Block { .. } => return None,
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
