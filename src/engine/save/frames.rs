//! The running calls, keyed by names.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::place::SavedPlace;
use crate::engine::state::{Answer, BlockFrame, Context, Frame, Progress, Taken, Task};
use crate::world::{EntityKind, OptionKey, RoutineId, Value, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedFrame {
    Block {
        action: Arc<str>,
        at: SavedPlace,
        has_started: bool,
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedContext {
    #[serde(rename = "self")]
    this: Value,
    target: Value,
    event: Option<Arc<str>>,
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
pub(super) fn save(frames: &[Frame], world: &World) -> Vec<SavedFrame> {
    let saved = frames.iter().enumerate().filter_map(|(index, frame)| match frame {
        Frame::Block(frame) => {
            (frame.routine.id != RoutineId::TYPED).then(|| save_block(frame, world))
        }
        Frame::Task(task) => save_task(task, &frames[..index], world),
        Frame::Lua => None,
    });
    saved.collect()
}

fn save_block(frame: &BlockFrame, world: &World) -> SavedFrame {
    let locals = frame.routine.locals.iter().cloned().zip(frame.locals.iter().cloned());
    SavedFrame::Block {
        action: frame.routine.key.clone(),
        at: SavedPlace::new(&frame.routine, frame.pc, &world.sources),
        has_started: frame.progress == Progress::Inside,
        locals: locals.filter(|(_, value)| *value != Value::Nil).collect(),
        context: SavedContext::new(frame.context, world),
    }
}

fn save_task(task: &Task, below: &[Frame], world: &World) -> Option<SavedFrame> {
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
        Task::Answer(Answer::Lua(_)) | Task::EndFlow(_) => return None,
    })
}

fn wait_on_top(frames: &[Frame]) -> Option<&crate::world::Wait> {
    match frames.last()? {
        Frame::Block(frame) => frame.wait(),
        _ => None,
    }
}

/// Fails with the action whose place is gone. What had yet to start is dropped if it is gone.
pub(super) fn restore<'a>(saved: &'a [SavedFrame], world: &World) -> Result<Vec<Frame>, &'a str> {
    let mut frames = Vec::new();
    for frame in saved {
        match frame {
            SavedFrame::Block { action, .. } => {
                frames.push(Frame::Block(restore_block(frame, world).ok_or(&**action)?))
            }
            _ => frames.extend(restore_task(frame, &frames, world).map(Frame::Task)),
        }
    }
    Ok(frames)
}

fn restore_block(saved: &SavedFrame, world: &World) -> Option<BlockFrame> {
    let SavedFrame::Block { action, at, has_started, locals, context } = saved else { return None };
    let routine = world.find_routine(action)?;
    let (pc, is_same) = at.find(routine, &world.sources)?;
    let local = |name| locals.get(name).map_or(Value::Nil, |value| value.rebound(world));
    let frame = BlockFrame::new(
        routine.clone(),
        routine.locals.iter().map(local).collect(),
        context.restore(world)?,
    );
    Some(BlockFrame {
        pc,
        progress: if *has_started && is_same { Progress::Inside } else { Progress::Before },
        ..frame
    })
}

fn restore_task(saved: &SavedFrame, below: &[Frame], world: &World) -> Option<Task> {
    let rebound =
        |values: &[Value]| values.iter().map(|value| value.rebound(world)).collect::<Vec<_>>();
    Some(match saved {
        SavedFrame::Block { .. } => return None,
        SavedFrame::Intro => Task::Intro,
        SavedFrame::Command(step) => Task::Command(step.clone()),
        SavedFrame::EndTurn => Task::EndTurn,
        SavedFrame::Enter { room } => {
            Task::Enter(world.find_entity(EntityKind::Room, room)?.index, None)
        }
        SavedFrame::Run { action, args, context } => {
            Task::Run(world.find_routine(action)?.id, rebound(args), context.restore(world)?)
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
