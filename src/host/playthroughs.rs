//! Playthroughs on disk: recording one, and blessing one.

use std::path::Path;
use std::{fs, io};

use super::atomic;
use crate::debug::{Answer, Session};
use crate::engine::{Refusal, RefusalCode, Status};
use crate::player::untranslated;
use crate::playthrough;
use crate::source::SourceFile;

/// Writes the way to this moment as `tests/NAME.play`. A `!` after the name replaces a file.
pub(super) fn record(
    session: &Session,
    root: Option<&Path>,
    argument: &str,
) -> Result<Answer, Refusal> {
    let refuse = |message: String| RefusalCode::BadFile.because(message);
    let name = argument.trim_end_matches('!').trim_matches(['\'', '"', ' ']);
    let file = file_named(name).map_err(refuse)?;
    let path = root.ok_or_else(|| refuse("A zip is read-only.".into()))?.join(&file);
    let text = text_of(session)?;
    if !argument.ends_with('!')
        && path.exists()
        && !fs::read(&path).is_ok_and(|old| old == text.as_bytes())
    {
        return Err(refuse(format!("{file} exists. `record {name}!` replaces it.")));
    }
    write_playthrough(&path, &text).map_err(|cause| refuse(format!("{file}: {cause}.")))?;
    let is_faulty = session.machine().status() == Status::Fault;
    let caveat = if is_faulty { " It fails until the fault is fixed." } else { "" };
    Ok(Answer::text(format!("Recorded {file}.{caveat}")))
}

/// The playthrough that leads to the session's present.
pub(super) fn text_of(session: &Session) -> Result<String, Refusal> {
    let route = playthrough::route_of(session);
    let machine = session.machine();
    playthrough::record(&untranslated(machine.world()), machine.settings().limits, &route, "")
        .map_err(|why| RefusalCode::BadFile.because(why))
}

fn file_named(name: &str) -> Result<String, String> {
    let stem = name.strip_suffix(".play").unwrap_or(name);
    let is_foreign = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    if stem.is_empty() || stem.starts_with('.') || stem.contains(is_foreign) {
        return Err(format!("`{name}` cannot name a file in `tests`. Try one like `good-ending`."));
    }
    Ok(format!("tests/{stem}.play"))
}

/// Makes the folder if need be.
pub fn write_playthrough(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    atomic::write(path, text.as_bytes())
}

/// Replaces a playthrough's text, and keeps its BOM and line ends.
pub fn bless(root: &Path, old: &SourceFile, text: &str) -> io::Result<()> {
    let path = root.join(old.path());
    let saved = fs::read_to_string(&path)?;
    if SourceFile::new("", &*saved).text() != old.text() {
        return Err(io::Error::other("it changed while it ran, so it is left alone"));
    }
    let bom = if saved.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if saved.contains("\r\n") { "\r\n" } else { "\n" };
    atomic::write(&path, format!("{bom}{}", text.replace('\n', line_end)).as_bytes())
}
