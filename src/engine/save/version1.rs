//! Reads saves of version 1, which kept no outlines and were plain JSON.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::portable::whole;
use crate::source::{Digest, Sources};
use crate::world::{Instr, Op, Routine, World};

/// The block that is number `nth`, from 0, of the `of` that have this digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Nth {
    digest: String,
    nth: usize,
    of: usize,
}

type Describe<'a> = &'a dyn Fn(&Instr) -> String;

impl Nth {
    fn find(&self, routine: &Routine, describe: Describe) -> Option<usize> {
        let alike = positions(routine, &self.digest, describe);
        alike.get(self.nth).or(alike.last()).copied()
    }

    fn find_among_as_many(&self, routine: &Routine, describe: Describe) -> Option<usize> {
        let alike = positions(routine, &self.digest, describe);
        alike.get(self.nth).copied().filter(|_| alike.len() == self.of)
    }
}

fn positions(routine: &Routine, digest: &str, describe: Describe) -> Vec<usize> {
    (0..routine.code.len()).filter(|&pc| describe(&routine.code[pc]) == digest).collect()
}

fn wait_name(instr: &Instr) -> Option<&Arc<str>> {
    match &instr.op {
        Op::Wait(wait) => Some(&wait.name),
        Op::Prompt(prompt) => Some(&prompt.name),
        _ => None,
    }
}

fn kind_of(instr: &Instr) -> String {
    let kind = match instr.op {
        Op::Call { .. } => "call",
        Op::Lua { .. } => "lua",
        Op::Teleport(_) => "teleport",
        Op::Say(..) => "say",
        Op::Set { .. } | Op::Roll(_) | Op::Move { .. } => "change",
        Op::Emit { .. } => "emit",
        Op::Wait(_) | Op::Prompt(_) => "wait",
        Op::Jump(_) | Op::JumpUnless(..) | Op::For(_) => "branch",
        // Version 1 had only `goto`, `return`, `interrupt` and the endings besides.
        _ => "leave",
    };
    kind.into()
}

fn text_of(sources: &Sources) -> impl Fn(&Instr) -> String {
    |instr| {
        let words = sources.text(instr.span).split_whitespace();
        format!("{:x}", words.fold(Digest::default().with(&kind_of(instr)), Digest::with).0)
    }
}

/// A position, whether the block there is the saved one, and whether that is certain.
type Found = (usize, bool, bool);

pub(super) fn find_wait(routine: &Routine, name: &Arc<str>) -> Option<Found> {
    let pc = routine.code.iter().position(|instr| wait_name(instr) == Some(name))?;
    let is_alone = routine.code.iter().filter_map(wait_name).count() == 1;
    Some((pc, true, is_alone || !name.starts_with('#')))
}

pub(super) fn find_block(
    routine: &Routine,
    sources: &Sources,
    [this, kind]: [&Nth; 2],
    after: Option<&Nth>,
) -> Option<Found> {
    let text = text_of(sources);
    if let Some(pc) = this.find_among_as_many(routine, &text) {
        return Some((pc, true, true));
    }
    match (this.find(routine, &text).or_else(|| kind.find_among_as_many(routine, &kind_of)), after)
    {
        (Some(pc), _) => Some((pc, true, false)),
        (None, Some(after)) => Some((after.find(routine, &text)? + 1, false, false)),
        (None, None) => Some((0, false, false)),
    }
}

/// The marks that each shared mark has become. All stay spent, as they were when it was saved.
pub(super) fn shared_marks(world: &World) -> FxHashMap<&str, Vec<Arc<str>>> {
    let mut marks = FxHashMap::<_, Vec<_>>::default();
    let waits = world.routines.iter().flat_map(|routine| routine.waits());
    for option in waits.flat_map(|(_, wait)| &wait.options) {
        let Some(mark) = option.once.map(|mark| mark.as_str()) else { continue };
        if let Some((shared, _)) =
            mark.rsplit_once(" #").filter(|it| it.0.ends_with(&*option.key.label))
        {
            marks.entry(shared).or_insert_with(|| vec![shared.into()]).push(mark.into());
        }
    }
    marks
}

/// Undoes what a JSON library may have done to a save, where the meaning is clear.
pub(super) struct Repair {
    /// The library writes every number as a float, as the version shows.
    pub has_only_floats: bool,
}

impl Repair {
    /// `names` counts the levels from here whose keys are the author's names, and not the format's.
    pub fn apply(&self, json: &Json, key: &str, names: usize) -> Json {
        match json {
            Json::Number(number)
                if number.is_f64() && ["seed", "body", "trail", "heard"].contains(&key) =>
            {
                number.as_f64().map(|rounded| rounded as u64).into()
            }
            Json::Number(number) if self.has_only_floats => whole(number).into(),
            Json::Array(items) if items.is_empty() && names > 0 => Json::Object(Default::default()),
            Json::Object(map) if map.is_empty() && names == 0 => Json::Array(Vec::new()),
            Json::Array(items) => items.iter().map(|item| self.apply(item, key, 0)).collect(),
            Json::Object(map) => {
                let field = |(key, value): (&String, &Json)| {
                    let repaired = match (names, key.as_str()) {
                        (0, "variables" | "attributes" | "locals" | "map" | "said" | "rolls") => {
                            self.apply(value, key, 1)
                        }
                        (0, "entities") => self.apply(value, key, 2),
                        (0, _) => self.apply(value, key, 0),
                        _ => self.apply(value, "", names - 1),
                    };
                    (key.clone(), repaired)
                };
                map.iter().map(field).collect()
            }
            _ => json.clone(),
        }
    }
}
