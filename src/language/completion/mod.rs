//! What can be written at a cursor. It reads only the cursor's line, so broken text is no obstacle.

mod code;
mod json;
mod lua;
mod offer;

use super::{Analysis, Lexed, Place, Within};
use crate::load::keys::Type;
use crate::load::syntax::{BlockKind, split_block};
use crate::source::{FileKind, fold};
pub use offer::{Completion, Completions, Cursor};
pub(super) use offer::{Offer, split_last_word};

impl Analysis {
    pub fn complete(&self, cursor: Cursor) -> Completions {
        let mut offer =
            Offer { analysis: self, cursor, prefix: String::new(), found: Completions::default() };
        match (&cursor.lexed.place, cursor.lexed.end) {
            (_, Within::Comment) => {}
            (Some(place), Within::Code) => offer.json_outside_string(place),
            (Some(place), Within::String(start)) => {
                offer.json_string(place, &cursor.before[start..])
            }
            (None, _) if FileKind::of(cursor.path) == Some(FileKind::Ink) => offer.ink(),
            (None, Within::Code) => offer.lua_code(),
            (None, Within::String(start)) => offer.lua_string(start),
        }
        let Offer { mut found, prefix, .. } = offer;
        found.items.sort_by_key(|item| fold(&item.label) != prefix);
        let typed = cursor.before.get(found.bytes.start..);
        found.are_likely &= found.items.first().is_some_and(|first| Some(&*first.before) != typed);
        found
    }
}

/// How the block or the `story` function at the end of `before` is written.
pub fn hint(lexed: &Lexed, before: &str) -> Option<String> {
    let block = match (&lexed.place, lexed.end) {
        (_, Within::Comment) => return None,
        (Some(Place::Params(block)), _) => *block,
        (Some(Place::Value(Type::Block) | Place::Element(Type::Block)), Within::String(start)) => {
            let line = before[start..].trim_start();
            BlockKind::find(&line[..split_block(line)])?
        }
        (Some(_), _) => return None,
        (None, _) => {
            let member = lua::open_call(before)?;
            return Some(format!("story.{}  {}", member.syntax, member.summary));
        }
    };
    let block = block.info();
    Some(format!("{}  {}", block.syntax, block.summary))
}
