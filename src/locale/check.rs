//! What `clew check` says of catalogues and speakers. None of it stops a world from loading.

use super::catalog::Catalog;
use super::name::Locale;
use super::text::{Syntax, Text, Texts};
use super::{ink, template};
use crate::source::{Diagnostic, FileKind, Sources, fold, nearest};
use crate::world::World;

/// Listing a world's texts takes another load, which most worlds can be spared.
pub fn needs_check(world: &World) -> bool {
    let has_work = |(_, file): (_, &std::sync::Arc<crate::source::SourceFile>)| match file.kind() {
        FileKind::Ink => file.text().contains("speakers:"),
        kind => kind == FileKind::Po,
    };
    !world.speakers.is_empty() || world.sources.iter().any(has_work)
}

pub fn check(texts: &Texts, sources: &Sources) -> Vec<Diagnostic> {
    let mut problems: Vec<_> =
        texts.all.iter().filter_map(|it| unknown_speaker(it, texts)).collect();
    for id in Locale::all(sources).iter().filter_map(|locale| locale.file(sources)) {
        match Catalog::read(sources, id) {
            Ok(catalog) => {
                problems.extend(texts.all.iter().filter_map(|it| bad_entry(it, &catalog, sources)))
            }
            Err(problem) => problems.push(problem),
        }
    }
    problems.sort_by_key(|problem| problem.span);
    problems.dedup_by_key(|problem| problem.span);
    problems
}

/// Why a translation cannot be used for a text, if it cannot.
pub fn mistake(text: &Text, translation: &str) -> Option<String> {
    match text.syntax {
        Syntax::Plain => None,
        Syntax::Template => template::read(text, translation).err(),
        Syntax::Ink => ink::mistake(text, translation),
    }
}

fn bad_entry(text: &Text, catalog: &Catalog, sources: &Sources) -> Option<Diagnostic> {
    let entry = catalog.find(&text.id, &text.source)?;
    let message =
        format!("this translation cannot be used: {}", mistake(text, catalog.translation(entry)?)?);
    let mut problem =
        Diagnostic::warning("bad-translation", catalog.translation_span(entry), message);
    problem.hint = Some("until it is mended, the source text is shown".into());
    problem.related = text.location(sources).map(|_| (text.span, "the source".into()));
    Some(problem)
}

fn unknown_speaker(text: &Text, texts: &Texts) -> Option<Diagnostic> {
    let (speaker, known) = (text.speaker.as_ref()?, texts.speakers.iter().map(|it| &**it));
    if texts.speakers.is_empty() || known.clone().any(|it| it == speaker) {
        return None;
    }
    let meant =
        known.clone().find(|it| fold(it) == fold(speaker)).or_else(|| nearest(speaker, known));
    // A line may start with a colon's worth of anything, and an NPC's id is no spelling of its name.
    if text.is_speaker_guessed && (meant.is_none() || text.syntax != Syntax::Ink) {
        return None;
    }
    let hint =
        meant.map_or("add it to `speakers`".into(), |meant| format!("did you mean `{meant}`?"));
    let message = format!("`{speaker}` is not one of the speakers");
    Some(Diagnostic {
        hint: Some(hint),
        ..Diagnostic::warning("unknown-speaker", text.span, message)
    })
}
