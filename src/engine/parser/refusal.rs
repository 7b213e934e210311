//! Says why a line is not a command.
//!
//! The player's message names only what is in reach, and never tells a hidden thing or an unmet verb
//! from a word that means nothing. The author's reason lists what could have been typed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::builtins::all_meanings;
use super::memory::{Pending, Wanted};
use super::phrase::{ALL, AND, EXCEPT, Leniency, Namer};
use super::pronouns::Pronoun;
use super::reach::Reach;
use super::sentence::Problem;
use super::verbs::{self, PREPOSITIONS, is_again};
use super::words::{Word, is_article, joined, range_of, split_at_commas};
use crate::engine::error::{quoted, some_of};
use crate::engine::messages::Article;
use crate::engine::{Refusal, RefusalCode};
use crate::source::did_you_mean;
use crate::world::{EntityId, Message, PatternPart, Shape, Value};

/// A question names at most this many things.
const MOST_NAMED: usize = 12;

pub(super) struct Failure {
    pub refusal: Refusal,
    pub pending: Option<Pending>,
    pub has_no_verb: bool,
}

/// What to tell the player, and which bytes of the line could be mended, and how.
struct Diagnosis {
    message: Message,
    args: Vec<Value>,
    repair: Option<(Range<usize>, Wanted)>,
}

impl From<Message> for Diagnosis {
    fn from(message: Message) -> Self {
        Self { message, args: Vec::new(), repair: None }
    }
}

impl Diagnosis {
    fn with(mut self, arg: impl Into<Value>) -> Self {
        self.args.push(arg.into());
        self
    }

    fn mending(self, range: Range<usize>, wanted: Wanted) -> Self {
        Self { repair: Some((range, wanted)), ..self }
    }
}

/// The words of the commands that can be typed here.
pub(super) struct Vocabulary<'a> {
    /// Those that a command can start with.
    verbs: FxHashSet<&'a str>,
    /// Those that stand between its nouns.
    links: FxHashSet<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub fn of(reach: &Reach<'a>) -> Self {
        let links = [PREPOSITIONS, AND, EXCEPT].concat().into_iter().collect();
        let mut vocabulary = Self { verbs: FxHashSet::default(), links };
        verbs::spellings().chain(["again", "g"]).for_each(|it| vocabulary.add(it.split(' ')));
        for (_, exit) in reach.room.into_iter().flat_map(|room| reach.reader.exits_of(room)) {
            vocabulary.verbs.extend(exit.direction.split(' ').next());
        }
        for (_, command) in reach.commands_of(&reach.things) {
            match &command.shape {
                _ if !reach.suits_environment(command) => {}
                Shape::Patterns(patterns) => patterns.iter().for_each(|parts| {
                    vocabulary.add(parts.iter().map(|part| match part {
                        PatternPart::Word(word) => &**word,
                        PatternPart::Slot(..) => "",
                    }));
                }),
                _ => {
                    let verbs = command.synonyms.iter().chain([&command.verb]);
                    verbs.for_each(|verb| vocabulary.add(verb.split(' ')));
                }
            }
        }
        vocabulary
    }

    fn add(&mut self, mut words: impl Iterator<Item = &'a str>) {
        self.verbs.extend(words.next());
        self.links.extend(words.filter(|word| !is_article(word)));
    }

    pub fn starts_command(&self, word: &Word) -> bool {
        self.verbs.contains(&*word.folded) || verbs::is_direction(word)
    }
}

pub(super) fn too_long(reach: &Reach, most: usize) -> Box<Failure> {
    let text = reach.reader.refusal_text(Message::TooManyCommands, &[Value::Int(most as i64)]);
    Failure { refusal: RefusalCode::TooLarge.because(text), pending: None, has_no_verb: false }
        .into()
}

/// The problem lies in the line's first command, which ends at `end`.
pub(super) fn diagnose(reach: &Reach, line: &str, end: usize, problem: Problem) -> Box<Failure> {
    let words = split_at_commas(&line[..end]);
    let (code, diagnosis, detail) = match problem {
        Problem::Ambiguous(range, rivals) => {
            let ids = || rivals.iter().map(|&thing| reach.id(thing));
            let question = Diagnosis::from(Message::Which).with(alternatives(reach, &rivals));
            let wanted = Wanted::OneOf(ids().map(Arc::from).collect());
            // `again` has no words of its own for the thing.
            let question =
                if is_again(&line[..end]) { question } else { question.mending(range, wanted) };
            (RefusalCode::Ambiguous, question, None)
        }
        Problem::NothingForAll => (RefusalCode::NotUnderstood, Message::NothingForAll.into(), None),
        Problem::NoMeaning => {
            (RefusalCode::NotUnderstood, no_meaning(reach, &words), full_reason(reach, &words))
        }
    };
    let message = reach.reader.refusal_text(diagnosis.message, &diagnosis.args);
    let pending = |(range, wanted)| Pending { line: line.into(), range, wanted };
    Box::new(Failure {
        refusal: Refusal { code, message, detail },
        pending: diagnosis.repair.map(pending),
        has_no_verb: diagnosis.message == Message::UnknownVerb,
    })
}

/// Things that have the same name are told apart by their ids.
fn alternatives(reach: &Reach, rivals: &[EntityId]) -> Value {
    let reader = reach.reader;
    let rivals = &rivals[..rivals.len().min(MOST_NAMED)];
    let names: Vec<_> = rivals.iter().map(|&thing| definite(reach, thing)).collect();
    let distinct = |(name, &thing): (&Arc<str>, &EntityId)| match names
        .iter()
        .filter(|other| *other == name)
        .count()
    {
        1 => name.clone(),
        _ => format!("{name} ({})", reach.id(thing)).into(),
    };
    let names: Vec<_> = names.iter().zip(rivals).map(distinct).collect();
    Value::Str(reader.series(&names, Message::Or).unwrap_or_else(|_| names.join(", ").into()))
}

fn definite(reach: &Reach, thing: EntityId) -> Arc<str> {
    let reader = reach.reader;
    reader.noun_phrase(thing, Article::Definite).unwrap_or_else(|_| reader.name_of(thing))
}

fn no_meaning(reach: &Reach, words: &[Word]) -> Diagnosis {
    let Some((first, rest)) = words.split_first() else { return Message::NoCommand.into() };
    let vocabulary = Vocabulary::of(reach);
    let correcting = |message, word: &Word| {
        Diagnosis::from(message).mending(word.range.clone(), Wanted::Correction)
    };
    let end = range_of(words).end;
    match (verbs::split_verb(words), rest) {
        (_, []) if first.is_any(&["again", "g"]) => match reach.reader.state.parser.last {
            Some(_) => Message::CannotDo.into(),
            None => Message::NothingToRepeat.into(),
        },
        _ if first.is_any(&["oops"]) => Message::NothingToCorrect.into(),
        (("go", []), _) => Diagnosis::from(Message::Where).mending(end..end, Wanted::More),
        (("go", [.., last]), _) => correcting(Message::NoExit, last),
        (_, []) if verbs::is_direction(first) || first.is_any(&["enter"]) => {
            correcting(Message::NoExit, first)
        }
        _ if !vocabulary.starts_command(first) => correcting(Message::UnknownVerb, first),
        _ => {
            let phrases = rest.split(|word| vocabulary.links.contains(&*word.folded));
            let mut phrases = phrases.filter(|phrase| !phrase.is_empty());
            phrases.find_map(|it| unknown_noun(reach, it)).unwrap_or_else(|| misfit(reach, words))
        }
    }
}

/// What is wrong with a noun phrase, if it names nothing here.
fn unknown_noun(reach: &Reach, words: &[Word]) -> Option<Diagnosis> {
    let namer = Namer { reader: reach.reader, things: &reach.things, leniency: Leniency::Loose };
    let is_known = |words: &[Word]| !namer.phrase(words).things.is_empty();
    if is_known(words)
        || matches!(words, [word] if word.is_any(ALL) || word.folded.parse::<i64>().is_ok())
    {
        return None;
    }
    if let [word] = words
        && let Some(pronoun) = Pronoun::named(&word.folded)
    {
        let ids = reach.reader.state.parser.referents(pronoun);
        let things = ids.iter().flat_map(|id| reach.reader.world.entities_named(id).last());
        return Some(match things.map(|thing| thing.index).collect::<Vec<_>>()[..] {
            [] => Diagnosis::from(Message::UnknownPronoun).with(word.typed),
            [thing] => Diagnosis::from(Message::Gone).with(Value::Str(definite(reach, thing))),
            _ => Message::NotInSight.into(),
        });
    }
    const MOST_TRIED: usize = 16;
    let mut nouns = words.iter().filter(|word| !is_article(&word.folded)).take(MOST_TRIED);
    let wrong = nouns.find(|&word| !is_known(std::slice::from_ref(word))).or(words.first())?;
    Some(Diagnosis::from(Message::NotInSight).mending(wrong.range.clone(), Wanted::Correction))
}

/// The verb and the nouns are known, but make no command.
fn misfit(reach: &Reach, words: &[Word]) -> Diagnosis {
    let typed = joined(words);
    let fits_with = |more: &str| {
        let longer = format!("{typed} {more}");
        let mut words = split_at_commas(&longer);
        if let Some(longhand) = verbs::longhand(&words[0].folded).filter(|_| words.len() == 2) {
            words[0].folded = longhand.into();
        }
        !all_meanings(reach, &words, Leniency::Loose).is_empty()
    };
    let end = range_of(words).end;
    let is_bare_verb = words.len() == 1 || verbs::split_verb(words).1.is_empty();
    if words.iter().any(|word| word.is_any(ALL)) {
        Message::NothingForAll.into()
    } else if is_bare_verb || fits_with("all") {
        let command = match words {
            [only] => verbs::longhand(&only.folded).unwrap_or(&only.folded).to_owned(),
            _ => typed.to_lowercase(),
        };
        Diagnosis::from(Message::What).with(command).mending(end..end, Wanted::More)
    } else if PREPOSITIONS.iter().chain(&["about"]).any(|link| fits_with(&format!("{link} all"))) {
        Diagnosis::from(Message::Incomplete)
    } else {
        Message::CannotDo.into()
    }
}

fn full_reason(reach: &Reach, words: &[Word]) -> Option<String> {
    words.first()?;
    let candidates = reach.candidates();
    let verb_of = |label: &'_ str| label.split(' ').next().unwrap_or_default().to_owned();
    let offered =
        || candidates.iter().filter(|it| it.obstacle.is_none()).map(|it| it.listing.label.as_str());
    let (verb, rest) = verbs::split_verb(words);
    let verb = verbs::longhand(verb).unwrap_or(verb);
    let alike: Vec<_> = offered().filter(|label| verb_of(label) == verb).collect();
    let text = quoted(&joined(words));
    let namer = Namer { reader: reach.reader, things: &reach.things, leniency: Leniency::Loose };
    let vocabulary = Vocabulary::of(reach);
    let problem = match rest {
        [_, ..] if verb == "go" => format!("There is no exit {} here.", quoted(&joined(rest))),
        [] if verbs::is_direction(&words[0]) => format!("There is no exit {text} here."),
        [] if !alike.is_empty() => format!("{text} needs more."),
        _ if !namer.phrase(rest).things.is_empty() => {
            format!("{text} is not something that you can do.")
        }
        _ if !vocabulary.starts_command(&words[0]) => {
            let verbs: Vec<_> = offered().map(verb_of).filter(|other| other != verb).collect();
            let hint = did_you_mean(verb, verbs.iter().map(String::as_str));
            format!("{text} is not a command here{}", if hint.is_empty() { "." } else { &hint })
        }
        _ => format!("{text} does not fit anything in reach."),
    };
    let candidates = if alike.is_empty() { some_of(offered()) } else { some_of(alike) };
    Some(if candidates.is_empty() {
        problem
    } else {
        format!("{problem} You can type {candidates}.")
    })
}
