//! Flows: calls that wait side by side.
//!
//! There is one stack of calls. A flow runs on top of it, above a [`Task::EndFlow`]. When it comes
//! to a wait, its frames move into the store, under the [`Key::Flow`] of the action that it started
//! in. So a flow that waits is a value like any other, to checkpoints and to the explorer.
//!
//! - A flow is in the store from its start to its end, with no frames while it runs.
//! - One action can be running several times, with different arguments.
//! - A flow's options are worked out when they are asked for, never kept.
//! - When the story rests, no `when` or `after` is due, and the agenda is empty.

pub(super) mod control;
pub(super) mod due;
pub(super) mod events;
pub(super) mod time;

use std::sync::Arc;

use super::Key;
use super::reader::Reader;
pub(super) use super::state::FlowName;
use super::state::{Frame, StoryState, Task};
use crate::world::{Op, Opaque, RoutineId, Value, World};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flow {
    pub name: FlowName,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// What it waits for, if it waits inside Lua.
    pub scripted: Option<ScriptedWait>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ScriptedWait {
    Choice(Vec<Arc<str>>),
    Events(Vec<String>),
}

impl Flow {
    pub fn running(name: FlowName) -> Self {
        Self { name, frames: Vec::new(), scripted: None }
    }

    /// Its frames with the code of this world, whose wording an edit may have changed.
    pub fn frames_in(&self, world: &World) -> Vec<Frame> {
        let mut frames = self.frames.clone();
        for frame in &mut frames {
            if let Frame::Block(frame) = frame {
                frame.routine = world.routine(frame.routine.id).clone();
                frame
                    .set_aside_mut()
                    .for_each(|it| it.routine = world.routine(it.routine.id).clone());
            }
        }
        frames
    }

    fn weight(&self) -> usize {
        let frame = |frame: &Frame| match frame {
            Frame::Block(frame) => frame.locals.iter().map(Value::weight).sum(),
            _ => 0,
        };
        let own = self.frames.iter().map(|it| size_of::<Frame>() + frame(it));
        own.chain(self.name.args.iter().map(Value::weight))
            .fold(size_of::<Self>(), usize::saturating_add)
    }
}

/// The flows of one action, in the order in which they started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Instances(pub imbl::Vector<Arc<Flow>>);

impl Instances {
    pub fn from_value(value: &Value) -> Self {
        let Value::Opaque(opaque) = value else { return Self::default() };
        opaque.get().cloned().unwrap_or_default()
    }

    pub fn into_value(self) -> Value {
        let weight = self.0.iter().map(|flow| flow.weight()).fold(0, usize::saturating_add);
        if self.0.is_empty() { Value::Nil } else { Value::Opaque(Opaque::new(self, weight)) }
    }
}

impl<'a> Reader<'a> {
    pub fn flows_of(&self, action: RoutineId) -> Instances {
        Instances::from_value(&self.get(Key::Flow(action)))
    }

    pub fn flow(&self, name: &FlowName) -> Option<Arc<Flow>> {
        self.flows_of(name.action).0.into_iter().find(|flow| flow.name == *name)
    }

    /// The waiting flows of these actions, and those that the index does not list.
    pub fn waiting_flows<'s>(self, actions: &'s [RoutineId]) -> impl Iterator<Item = Arc<Flow>> + 's
    where
        'a: 's,
    {
        let actions = actions.iter().chain(&self.state.agenda.unlisted);
        actions
            .flat_map(move |&action| self.flows_of(action).0)
            .filter(|flow| !flow.frames.is_empty())
    }

    pub fn all_flows(self) -> impl Iterator<Item = Arc<Flow>> {
        self.waiting_flows(&self.world.flows().all)
    }

    /// Whether there is a flow, waiting or not.
    pub fn has_flows(&self) -> bool {
        let mut actions = self.world.flows().all.iter().chain(&self.state.agenda.unlisted);
        match self.is_searching() {
            true => actions.any(|&action| self.is_changed(Key::Flow(action))),
            false => actions.next().is_some() && self.state.store.has_flows(),
        }
    }

    /// Puts flows that can take one event in the order in which they started.
    pub fn sort_by_start<T>(&self, flows: &mut [T], name_of: impl Fn(&T) -> &FlowName) {
        if flows.len() < 2 {
            return;
        }
        flows.sort_by_cached_key(|flow| {
            let name = name_of(flow);
            let Some(group) = self.world.flows().group(name.action) else {
                return (name.action, 0);
            };
            let (order, text) =
                (self.get(Key::FlowOrder(group)), Value::Str(name.text(self.world)));
            (
                group,
                order
                    .as_list()
                    .and_then(|it| it.iter().position(|other| *other == text))
                    .unwrap_or(0),
            )
        });
    }
}

impl StoryState {
    /// The flow that the innermost frame belongs to, with the position of its [`Task::EndFlow`].
    pub fn running_flow(&self) -> Option<(usize, &FlowName)> {
        let top = self.frames.len().checked_sub(1)?;
        let mut frames = self.frames.iter().enumerate().rev();
        match frames.find(|&(at, frame)| is_boundary(frame, at == top))? {
            (at, Frame::Task(Task::EndFlow(name))) => Some((at, name)),
            _ => None,
        }
    }
}

/// Whether the frames above this one belong to nothing below it. A prompt holds the stack, so what
/// runs above it is a handler, and what the author types is no part of a flow.
fn is_boundary(frame: &Frame, is_innermost: bool) -> bool {
    match frame {
        Frame::Task(task) => matches!(task, Task::EndFlow(_)),
        Frame::Block(frame) => {
            let is_prompt = || matches!(frame.instr().map(|instr| &instr.op), Some(Op::Prompt(_)));
            !frame.is_shown() || !is_innermost && is_prompt()
        }
        Frame::Lua => false,
    }
}
