//! Finds the flows that an event is for.
//!
//! Each flow is looked at as if it were the whole story, so the code for one wait serves them all.

use std::sync::Arc;

use super::{Flow, FlowName, ScriptedWait};
use crate::engine::error::Rejection;
use crate::engine::error::RunResult;
use crate::engine::events::{checked, listed_answer, lists_event};
use crate::engine::options::is_listed;
use crate::engine::reader::Reader;
use crate::engine::state::{Answer, Phase, StoryState, Waiting};
use crate::world::Value;

impl Flow {
    /// The story as it would be if this flow were all that waits.
    pub fn alone(&self, reader: Reader) -> RunResult<StoryState> {
        let (store, frames) = (reader.state.store.clone(), self.frames_in(reader.world));
        let mut state = StoryState { store, frames, ..StoryState::default() };
        let waiting = match (&self.scripted, state.top_block().and_then(|frame| frame.wait())) {
            (Some(ScriptedWait::Choice(labels)), _) => Waiting::LuaChoice(labels.clone()),
            (Some(ScriptedWait::Events(names)), _) => Waiting::LuaEvents(names.clone()),
            (None, Some(wait)) => {
                Waiting::Options(Reader { state: &state, ..reader }.eval().offers(wait, is_listed)?)
            }
            (None, None) => Waiting::Options(Vec::new()),
        };
        state.phase = Phase::Waiting(waiting);
        Ok(state)
    }
}

/// The flows whose options match an event, in the order in which they started.
pub(in crate::engine) fn answers(
    reader: Reader,
    name: &str,
    args: &[Value],
) -> Result<Vec<(FlowName, Answer)>, Rejection> {
    let (id, mut answers) = (reader.world.find_event(name), Vec::new());
    let params = id.and_then(|id| reader.world.event(id).params.as_deref());
    let flows: Vec<Arc<Flow>> =
        reader.waiting_flows(&reader.world.flows().listeners(name, args)).collect();
    for flow in flows {
        let state = flow.alone(reader)?;
        let alone = Reader { state: &state, ..reader };
        if lists_event(alone, name, id) {
            let answer = listed_answer(alone, name, id, &checked(reader, name, params, args)?)?;
            answers.extend(answer.map(|answer| (flow.name.clone(), answer)));
        }
    }
    reader.sort_by_start(&mut answers, |(name, _)| name);
    Ok(answers)
}
