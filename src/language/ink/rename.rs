//! How a new name is written where ink has a say.

use super::super::{Analysis, Edit};
use crate::ink;
use crate::load::Mention;
use crate::source::{FileKind, Span};

/// The edit for a mention that is in ink, or that names a stitch by its path. A symbol there is
/// known by its whole path, and only the last name of that changes.
pub fn respell(analysis: &Analysis, mention: &Mention, new: &str) -> Option<Result<Edit, String>> {
    let (span, sources) = (mention.span, &analysis.sources);
    let is_in_ink = sources.file(span.file).kind() == FileKind::Ink;
    let parent = mention.symbol.name.rsplit_once('.').map(|(parent, _)| parent);
    let is_stitch = || {
        analysis.index.world.as_ref().is_some_and(|it| it.ink.place(&mention.symbol.name).is_some())
    };
    if !(is_in_ink || parent.is_some() && is_stitch()) {
        return None;
    }
    let new = parent.and_then(|parent| new.strip_prefix(parent)?.strip_prefix('.')).unwrap_or(new);
    if !ink::is_name(new) || ink::is_reserved(new) {
        let place = sources.locate(span);
        return Some(Err(format!(
            "`{new}` cannot stand at {place}: ink's names are letters, digits and `_`"
        )));
    }
    let start = span.start + sources.text(span).rfind('.').map_or(0, |dot| dot as u32 + 1);
    Some(Ok(Edit { span: Span { start, ..span }, text: new.into() }))
}
