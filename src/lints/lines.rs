//! Different lines that have one id, by which a game would play the same recording for both.

use rustc_hash::FxHashMap;

use super::walk::instructions;
use crate::load::syntax::{BlockKind, split_block};
use crate::source::{Diagnostic, Span, quote};
use crate::world::{Op, World};

pub fn repeated_ids(world: &World) -> Vec<Diagnostic> {
    let mut lines: Vec<(Span, String, String)> = Vec::new();
    for instr in instructions(world) {
        if let Op::Say(speech, Some(voice)) = &instr.op
            && let Some(id) = &voice.id
            && is_block(world.sources.text(instr.span))
        {
            let id = id.as_str().map_or_else(|| id.to_string(), String::from);
            lines.push((instr.span, id, format!("{speech:?} {:?}", voice.speaker)));
        }
    }
    lines.sort();
    let mut firsts = FxHashMap::default();
    let lints = lines.iter().filter_map(|(span, id, content)| {
        let (first, first_content) = *firsts.entry(id).or_insert((span, content));
        let message = format!("another line has the id {}", quote(id));
        let lint = Diagnostic::warning("repeated-line-id", *span, message);
        let lint = lint.with_hint("give each line an id of its own");
        (content != first_content).then(|| lint.with_related(*first, "the first"))
    });
    lints.collect()
}

/// A dialogue's node gives its line an id too, but that need be unique only in its dialogue.
fn is_block(text: &str) -> bool {
    let name = text[..split_block(text)].split('"').next().unwrap_or_default();
    BlockKind::find(name) == Some(BlockKind::Say)
}
