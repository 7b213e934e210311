//! Reads a typed line: a chain of commands, `again`, `oops`, or the answer to a question.

use std::ops::Range;

use super::memory::{Pending, Wanted};
use super::phrase::{Leniency, Namer, PhraseKind};
use super::reach::Reach;
use super::refusal::{self, Failure};
use super::sentence::Problem;
use super::verbs::is_again;
use super::words::{Word, after, joined, split, split_at_commas};
use crate::engine::reader::Reader;
use crate::engine::{Change, Refusal};
use crate::world::EntityId;

/// In a record, this follows the first command of a chain. No canonical command holds two spaces.
pub(super) const CHAIN: &str = ".  ";
const MOST_COMMANDS: usize = 100;
/// The most full stops and the like that are tried as part of one command's names.
const MOST_INNER_BREAKS: usize = 8;
const STOPS: [char; 4] = ['.', ';', '!', '?'];

/// What a typed line means. The first command is made canonical. The others can only be read once
/// it has run, so they are recorded as they were typed.
pub fn read_command(
    reader: Reader,
    pending: &mut Option<Pending>,
    text: &str,
) -> Result<Change, Refusal> {
    let meter = reader.spare_meter();
    let reach = Reach::new(reader.with_meter(&meter));
    let mended = mended(&reach, pending.as_ref(), text);
    match canonical(&reach, mended.as_deref().unwrap_or(text)) {
        Ok(command) => Ok(Change::Command(command.into())),
        Err(failure) => {
            // A slip in an answer leaves the question open.
            let is_asking = matches!(pending, Some(Pending { wanted: Wanted::OneOf(_), .. }));
            if !(is_asking && failure.has_no_verb) {
                *pending = failure.pending;
            }
            Err(failure.refusal)
        }
    }
}

pub(super) fn canonical(reach: &Reach, line: &str) -> Result<String, Box<Failure>> {
    match first_command(reach, line) {
        Ok((command, "")) => Ok(command),
        Ok((_, rest)) if breaks(reach, rest).len() >= MOST_COMMANDS => {
            Err(refusal::too_long(reach, MOST_COMMANDS))
        }
        Ok((command, rest)) => Ok(format!("{command}{CHAIN}{rest}")),
        Err((problem, end)) => Err(refusal::diagnose(reach, line, end, problem)),
    }
}

/// The first command's canonical text and the rest of the line, or the problem and where that
/// command ends. The longest reading wins, since a name may hold a full stop.
fn first_command<'t>(reach: &Reach, line: &'t str) -> Result<(String, &'t str), (Problem, usize)> {
    let read = |end: usize| match reach.read_typed(&line[..end]) {
        Err(Problem::NoMeaning) if is_again(&line[..end]) => {
            reach.read_recorded(reach.reader.state.parser.last.as_deref().unwrap_or_default())
        }
        reading => reading,
    };
    let mut reading = read(line.len()).map(|it| (it.text, "")).map_err(|it| (it, line.len()));
    if let Err((Problem::NoMeaning, _)) = reading {
        let breaks = breaks(reach, line);
        for gap in breaks.iter().take(MOST_INNER_BREAKS).rev() {
            let rest = line[gap.end..].trim();
            reading = read(gap.start).map(|it| (it.text, rest)).map_err(|it| (it, gap.start));
            if !matches!(reading, Err((Problem::NoMeaning, _))) {
                break;
            }
        }
    }
    reading
}

/// The bytes that may lie between two commands: full stops and `then`, and a comma or an `and`
/// before a verb or a direction.
fn breaks(reach: &Reach, line: &str) -> Vec<Range<usize>> {
    let is_digit = |at: Option<usize>| {
        at.and_then(|at| line.as_bytes().get(at)).is_some_and(u8::is_ascii_digit)
    };
    let is_in_number = |at: usize| is_digit(at.checked_sub(1)) && is_digit(Some(at + 1));
    let stops = line.match_indices(STOPS).filter(|(at, _)| !is_in_number(*at));
    let mut marks: Vec<_> = stops.map(|(at, stop)| at..at + stop.len()).collect();
    let spaced = line.replace(STOPS, " ");
    let words = split_at_commas(&spaced);
    let is_link = |word: &Word| word.is_any(&["and", ","]);
    let verbs = words.iter().any(is_link).then(|| refusal::Vocabulary::of(reach));
    let mut is_before_command = false;
    for word in words.iter().rev() {
        if word.is_any(&["then"]) || is_link(word) && is_before_command {
            marks.push(word.range.clone());
            is_before_command = true;
        } else {
            is_before_command = verbs.as_ref().is_some_and(|verbs| verbs.starts_command(word));
        }
    }
    marks.sort_by_key(|mark| mark.start);
    let mut breaks: Vec<Range<usize>> = Vec::new();
    for mark in marks {
        match breaks.last_mut() {
            Some(last) if line[last.end..mark.start].trim().is_empty() => last.end = mark.end,
            _ => breaks.push(mark),
        }
    }
    breaks
}

/// The pending line with the text put into it, unless the text is a command of its own.
pub(super) fn mended(reach: &Reach, pending: Option<&Pending>, text: &str) -> Option<String> {
    let Pending { line, range, wanted } = pending.or(reach.reader.state.parser.pending.as_ref())?;
    let (before, old, rest) =
        (line.get(..range.start)?, line.get(range.clone())?, line.get(range.end..)?);
    let end =
        breaks(reach, text).iter().map(|gap| gap.start).find(|&at| !text[..at].trim().is_empty());
    let is_command = match first_command(reach, text) {
        // `north` answers a question about the north door.
        Ok((command, _)) => {
            !(matches!(wanted, Wanted::OneOf(_)) && is_bare_direction(&command, text))
        }
        Err((problem, _)) => !matches!(problem, Problem::NoMeaning),
    };
    if is_command {
        return None;
    }
    let whole = split_at_commas(text);
    if let Some(correction) = after("oops", &whole).filter(|words| !words.is_empty()) {
        let correction = joined(correction);
        let gap = if range.is_empty() { " " } else { "" };
        return Some(format!("{before}{gap}{}{rest}", correction.trim_end_matches(STOPS)));
    }
    match wanted {
        Wanted::OneOf(ids) => {
            let rivals = ids.iter().flat_map(|id| reach.reader.world.entities_named(id));
            let rivals: Vec<_> = rivals.map(|thing| thing.index).collect();
            let mut ends = [text.len()].into_iter().chain(end);
            ends.find_map(|end| {
                let new = narrowed(reach, &rivals, &text[..end], old)?;
                Some(format!("{before}{new}{rest}{}", &text[end..]))
            })
        }
        Wanted::More if !refusal::Vocabulary::of(reach).starts_command(whole.first()?) => {
            Some(format!("{before} {text}{rest}"))
        }
        Wanted::More | Wanted::Correction => None,
    }
}

fn is_bare_direction(command: &str, text: &str) -> bool {
    command.starts_with("go ") && split(text).len() == 1
}

/// The words that take the place of an ambiguous phrase, if the answer picks among its things.
fn narrowed(reach: &Reach, rivals: &[EntityId], answer: &str, old: &str) -> Option<String> {
    let namer = Namer { reader: reach.reader, things: rivals, leniency: Leniency::Loose };
    let phrase = namer.phrase(&split_at_commas(answer));
    let closest = phrase.things.values().min()?;
    let picked = rivals.iter().filter(|thing| phrase.things.get(thing) == Some(closest));
    let mut ids: Vec<_> = picked.map(|&thing| reach.id(thing)).collect();
    ids.dedup();
    match phrase.kind {
        _ if ids.is_empty() => None,
        PhraseKind::One if ids.len() > 1 => Some(format!("{answer} {old}")),
        _ => Some(ids.join(", ")),
    }
}
