//! Tests of scripts, against a story that only records what it is told.

mod calling;
mod compiling;
mod debugging;
mod fingerprints;
mod images;
mod library;
mod limits;
mod sandbox;
mod summary;

use std::collections::BTreeMap;

use super::*;
use crate::source::{FileId, Sources};
use crate::world::{EntityId, EntityKind, EntityRef, Value};

const MEMORY: usize = 4 << 20;
const STEPS: u64 = 100_000;

/// The first file in path order.
const MAIN: FileId = FileId(0);

#[derive(Default)]
struct FakeStory {
    /// Variables by name, and attributes as `id.name`.
    values: BTreeMap<String, Value>,
    events: Vec<String>,
    lines: Vec<Line>,
    acting_lines: Vec<u32>,
    breakpoints: Vec<(u32, u32)>,
    steps: u64,
}

fn entity(id: &str) -> EntityRef {
    let index = ["player", "lamp", "key"].iter().position(|&known| known == id).unwrap();
    let kind = if index == 0 { EntityKind::Player } else { EntityKind::Item };
    EntityRef { index: EntityId(index as u32), kind, id: id.into() }
}

impl FakeStory {
    fn record(&mut self, event: String) -> StoryResult<()> {
        self.events.push(event);
        Ok(())
    }
}

impl Story for FakeStory {
    fn line(&mut self, line: Line) -> StoryResult<Flow> {
        self.spend(1)?;
        self.lines.push(line);
        let is_breakpoint = self.breakpoints.contains(&(line.file.0, line.line));
        Ok(if is_breakpoint { Flow::Pause } else { Flow::Run })
    }

    fn spend(&mut self, steps: u64) -> StoryResult<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > STEPS { Err(StoryError::Runaway("too many steps".into())) } else { Ok(()) }
    }

    fn acts_from(&mut self, line: Line) {
        self.acting_lines.push(line.line);
    }

    fn variable(&mut self, name: &str) -> StoryResult<Value> {
        self.values.get(name).cloned().ok_or_else(|| StoryError::Catchable(format!("no {name}")))
    }

    fn set_variable(&mut self, name: &str, value: Value) -> StoryResult<()> {
        self.values.insert(name.into(), value);
        Ok(())
    }

    fn variable_names(&mut self) -> Vec<String> {
        self.values.keys().filter(|name| !name.contains('.')).cloned().collect()
    }

    fn attribute(&mut self, entity: EntityRef, name: &str) -> StoryResult<Value> {
        Ok(self.variable(&format!("{}.{name}", entity.id)).unwrap_or_default())
    }

    fn set_attribute(&mut self, entity: EntityRef, name: &str, value: Value) -> StoryResult<()> {
        self.set_variable(&format!("{}.{name}", entity.id), value)
    }

    fn attribute_names(&mut self, entity: EntityRef) -> Vec<String> {
        let prefix = format!("{}.", entity.id);
        self.values.keys().filter_map(|name| name.strip_prefix(&prefix)).map(Into::into).collect()
    }

    fn role(&mut self, role: Role) -> Value {
        (role == Role::Player).then(|| entity("player")).into()
    }

    fn find(&mut self, kind: EntityKind, id: &str) -> Option<EntityRef> {
        self.entities(kind).into_iter().find(|entity| entity.id == id)
    }

    fn entities(&mut self, kind: EntityKind) -> Vec<EntityRef> {
        ["lamp", "key"].map(entity).into_iter().filter(|entity| entity.kind == kind).collect()
    }

    fn say(&mut self, text: &str) -> StoryResult<()> {
        self.record(format!("say {text}"))
    }

    fn emit(&mut self, name: &str, args: Vec<Value>) -> StoryResult<()> {
        self.record(format!("emit {name} {}", Value::list(args)))
    }

    fn log(&mut self, text: &str) -> StoryResult<()> {
        self.record(format!("log {text}"))
    }

    fn has(&mut self, item: &Value) -> StoryResult<bool> {
        Ok(item.to_string() == "lamp")
    }

    fn put(&mut self, thing: &Value, place: &Value) -> StoryResult<()> {
        self.record(format!("put {thing} {place}"))
    }

    fn roll(&mut self, file: FileId, function: &str, dice: Dice) -> StoryResult<Value> {
        self.record(format!("roll {} {function} {dice:?}", file.0)).map(|()| Value::Int(4))
    }
}

fn runtime(code: &str) -> Runtime {
    Runtime::new(Sources::from_texts([("a.lua", code)]), MEMORY)
}

/// Runs the main file until it first stops.
fn run_on(runtime: &Runtime, story: &mut FakeStory) -> (Call, Stopped) {
    let mut call = runtime.start(Entry::File(MAIN), Vec::new());
    let stopped = call.resume(story, Vec::new());
    (call, stopped)
}

/// The result, or else the failure as `line: message`.
fn outcome(stopped: Stopped) -> String {
    match stopped {
        Stopped::Returned(value) => value.to_string(),
        Stopped::Failed(Failure { message, at }) => {
            format!("{}: {message}", at.map_or(0, |at| at.line))
        }
        other => format!("{other:?}"),
    }
}

fn run(code: &str) -> String {
    outcome(run_on(&runtime(code), &mut FakeStory::default()).1)
}

#[track_caller]
fn fails(code: &str, reason: &str) {
    let (mut call, stopped) = run_on(&runtime(code), &mut FakeStory::default());
    assert!(
        matches!(&stopped, Stopped::Failed(it) if it.message.contains(reason)),
        "{code}: {stopped:?}"
    );
    assert_eq!(call.depth(), call.inspect().frames.len(), "{code}");
}
