//! Flows, each saved as calls of its own.

use serde::{Deserialize, Serialize};

use super::frames::{self, SavedFlowName, SavedFrame};
use super::places::{Finder, Outliner};
use crate::engine::Key;
use crate::engine::error::quoted;
use crate::engine::executor::Executor;
use crate::engine::flows::{Flow, Instances, control};
use crate::engine::reader::Reader;
use crate::engine::state::{Frame, Task};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedFlow {
    #[serde(flatten)]
    name: SavedFlowName,
    /// A flow that is running has its calls among the story's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<SavedFrame>,
    /// An event that it has matched, and is still to be given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<SavedFrame>,
}

/// No flow waits inside Lua, since a save is from before any live call.
pub(super) fn save(reader: Reader, outliner: &mut Outliner) -> Vec<SavedFlow> {
    let stored = reader.state.store.iter().filter(|(key, _)| matches!(key, Key::Flow(_)));
    let mut flows: Vec<_> = stored.flat_map(|(_, value)| Instances::from_value(value).0).collect();
    reader.sort_by_start(&mut flows, |flow| &flow.name);
    let save = |flow: &Flow| {
        let frames = flow.frames_in(reader.world);
        let answer = reader.state.agenda.answers.iter().find(|(name, _)| *name == flow.name);
        let answer = answer.map(|(_, answer)| Task::Answer(answer.clone()));
        SavedFlow {
            name: SavedFlowName::new(&flow.name, reader.world),
            calls: frames::save(&frames, outliner),
            answer: answer.and_then(|task| frames::save_task(&task, &frames, reader.world)),
        }
    };
    flows.iter().map(|flow| &**flow).map(save).collect()
}

/// The story's own calls are in place. A flow whose place is gone is dropped.
pub(super) fn restore(saved: &[SavedFlow], exec: &mut Executor, finder: &mut Finder) {
    for saved in saved {
        let Some(flow) = restore_flow(saved, exec, finder) else {
            let name = quoted(&saved.name.action);
            finder
                .notes
                .push(format!("The place where the flow {name} was is gone, so it has stopped."));
            continue;
        };
        let answer =
            saved.answer.as_ref().and_then(|it| frames::restore_task(it, &flow.frames, finder));
        if let Some(Task::Answer(answer)) = answer {
            exec.state.agenda.answers.push_back((flow.name.clone(), answer));
        }
        // An edit may have made one of its options due.
        exec.state.agenda.unchecked.insert(flow.name.action);
        // A save that is past the limit on memory faults at its next write.
        let _ = control::add(exec, flow);
    }
}

fn restore_flow(saved: &SavedFlow, exec: &Executor, finder: &mut Finder) -> Option<Flow> {
    let (name, frames) = (saved.name.restore(finder)?, frames::restore(&saved.calls, finder).ok()?);
    let is_own =
        |frame: &Frame| matches!(frame, Frame::Task(Task::EndFlow(other)) if *other == name);
    let has_place = !frames.is_empty() || exec.state.frames.iter().any(is_own);
    has_place.then_some(Flow { name, frames, scripted: None })
}
