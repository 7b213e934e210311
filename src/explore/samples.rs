//! The values to try for rolls, prompts and arguments. Each list comes with whether it is as good as all.

use super::need::Need;
use super::search::Plan;
use super::uses::Slot;
use crate::engine::{Listing, ListingKind, Machine, Question};
use crate::script::Dice;
use crate::world::{EntityKind, ParamKind, PromptKind, Value};

/// A range with more values than this is sampled.
const MOST_OUTCOMES: u64 = 32;
const MOST_COMBINATIONS: usize = 256;
const LONGEST_FILLER: i64 = 1_000;

pub type Samples<T> = (Vec<T>, bool);

pub struct Sampler<'a> {
    pub plan: &'a Plan<'a>,
    pub machine: &'a Machine,
}

impl Sampler<'_> {
    fn hints(&self, slot: Slot) -> Vec<Value> {
        self.plan.hints.values(slot, self.machine)
    }

    /// Whether one value of a type is as good as any other.
    fn are_alike(&self, slot: Slot) -> bool {
        self.plan.needs.of(slot).is_none_or(|need| need == Need::TYPE)
    }

    pub fn outcomes(&self, dice: Dice, slot: Slot) -> Samples<Value> {
        match dice {
            Dice::Between(low, high) => self.integers(low, high, slot),
            Dice::Fraction => (self.floats(0.0, 0.999_999, slot), false),
        }
    }

    fn integers(&self, low: i64, high: i64, slot: Slot) -> Samples<Value> {
        if high.abs_diff(low) < MOST_OUTCOMES {
            return ((low..=high).map(Value::Int).collect(), true);
        }
        let hints = self.hints(slot).into_iter().filter_map(|hint| hint.as_int());
        let numbers = [low, high].into_iter().chain(hints).filter(|it| (low..=high).contains(it));
        (distinct(numbers.map(Value::Int)), false)
    }

    fn floats(&self, low: f64, high: f64, slot: Slot) -> Vec<Value> {
        let hints = self.hints(slot).into_iter().filter_map(|hint| hint.as_float());
        let numbers = [low, high, low.midpoint(high)].into_iter().chain(hints);
        distinct(numbers.filter(|it| (low..=high).contains(it)).map(Value::Float))
    }

    pub fn answers(&self, question: &Question, slot: Slot) -> Samples<String> {
        let [min, max] = [&question.min, &question.max].map(|it| it.as_float().unwrap_or(0.0));
        let low = question.min.as_int().unwrap_or(min.ceil() as i64);
        let high = question.max.as_int().unwrap_or(max.floor() as i64);
        let (answers, is_all) = match question.kind {
            PromptKind::Integer => self.integers(low, high, slot),
            PromptKind::Float => (self.floats(min, max, slot), false),
            PromptKind::String => (self.texts(low, high, slot), false),
            PromptKind::Command => {
                ([self.texts(low, high, slot), self.phrases(slot)].concat(), false)
            }
        };
        let is_unread = self.are_alike(slot) && !answers.is_empty();
        let kept = answers.iter().take(if is_unread { 1 } else { MOST_COMBINATIONS });
        (kept.map(Value::to_string).collect(), is_all || is_unread)
    }

    fn texts(&self, shortest: i64, longest: i64, slot: Slot) -> Vec<Value> {
        let filler = |length: i64| "x".repeat(length.clamp(0, LONGEST_FILLER) as usize);
        let hints = self.hints(slot).into_iter().map(|hint| match hint {
            Value::Int(length) => filler(length),
            Value::List(words) => words.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        });
        let texts = [shortest.max(1), shortest, longest].map(filler).into_iter().chain(hints);
        let fits = |text: &String| (shortest..=longest).contains(&(text.chars().count() as i64));
        distinct(texts.filter(fits).map(Value::from))
    }

    /// Every two of the words that a command is compared with.
    fn phrases(&self, slot: Slot) -> Vec<Value> {
        let hints = self.hints(slot);
        let words = || hints.iter().filter_map(Value::as_str).chain(["x"]);
        words().flat_map(|verb| words().map(move |noun| format!("{verb} {noun}").into())).collect()
    }

    /// For a pattern's `int` or `text` slot.
    pub fn words(&self, slot: Slot, is_int: bool) -> Samples<Value> {
        let kind = if is_int { ParamKind::Int } else { ParamKind::String };
        self.values(slot, Some(kind), Vec::new(), &[])
    }

    /// `options` are all that is on offer. Lua takes the arguments if it `is_scripted`.
    pub fn arguments(
        &self,
        listing: &Listing,
        options: &[Listing],
        is_scripted: bool,
    ) -> Samples<Vec<Value>> {
        let Plan { world, needs, hints, catalogue, .. } = self.plan;
        let event = world.find_event(&listing.label).map(|id| world.event(id));
        let list = Slot::argument(&listing.label, None);
        let reads_list = listing.kind == ListingKind::WildEvent && needs.of(list).is_some();
        let count = match listing.span.filter(|_| is_scripted && listing.args.is_empty()) {
            Some(line) => catalogue.arguments_kept_by(world.sources.text(line)),
            None if reads_list => hints.length(list).unwrap_or(1),
            None => listing.args.len(),
        };
        let columns = (0..count).map(|position| {
            let fixed = |listing: &Listing| listing.args.get(position)?.as_ref().map(as_sent);
            if let Some(value) = fixed(listing) {
                return (vec![value], true);
            }
            let slot = match () {
                () if is_scripted => Slot::Opaque,
                () if reads_list => list,
                () => Slot::argument(&listing.label, Some(position)),
            };
            let examples = event.iter().flat_map(|event| &event.examples);
            let examples = examples.filter_map(|example| example.get(position).cloned());
            let rivals = options.iter().filter(|it| it.label == listing.label).filter_map(fixed);
            let kind = listing.params.get(position).and_then(|param| param.rsplit_once(':'));
            let kind =
                kind.and_then(|(_, kind)| ParamKind::ALL.into_iter().find(|it| it.name() == kind));
            self.values(slot, kind, examples.collect(), &rivals.collect::<Vec<_>>())
        });
        combinations(columns.collect())
    }

    /// `rivals` are the values that other options match, so one that is none of them is needed too.
    fn values(
        &self,
        slot: Slot,
        kind: Option<ParamKind>,
        examples: Vec<Value>,
        rivals: &[Value],
    ) -> Samples<Value> {
        let is_unread = self.plan.needs.of(slot).is_none();
        let is_all =
            is_unread || kind.is_some_and(|it| it == ParamKind::Bool || self.are_alike(slot));
        let hints = if is_unread { Vec::new() } else { self.hints(slot) };
        let hints: Vec<_> = hints.iter().map(as_sent).filter(|it| self.suits(kind, it)).collect();
        let guessed = kind.or_else(|| {
            examples.iter().chain(&hints).chain(rivals).find_map(|it| self.kind_of(it))
        });
        let is_new = |value: &Value| !rivals.iter().chain(&hints).any(|it| is_same(it, value));
        let fresh = examples.iter().cloned().chain(self.fillers(guessed)).find(is_new);
        let read = match kind {
            _ if is_unread => Vec::new(),
            Some(ParamKind::Bool) => vec![true.into(), false.into()],
            _ if is_all => Vec::new(),
            _ => [examples, hints].concat(),
        };
        // An entity that nothing suggests would only fault for want of an attribute.
        let is_wanted = read.is_empty()
            || guessed != Some(ParamKind::Entity)
            || !self.plan.hints.has_attributes(slot);
        let values =
            read.into_iter().chain(fresh.filter(|_| is_wanted)).chain(rivals.iter().cloned());
        (distinct(values), is_all)
    }

    fn kind_of(&self, value: &Value) -> Option<ParamKind> {
        use ParamKind::{Bool, Entity, Float, Int, String};
        [Int, Float, Bool, Entity, String].into_iter().find(|&kind| self.suits(Some(kind), value))
    }

    fn suits(&self, kind: Option<ParamKind>, value: &Value) -> bool {
        match (kind, value) {
            (Some(ParamKind::Entity), Value::Str(id)) => {
                !self.plan.world.entities_named(id).is_empty() || **id == *"player"
            }
            (None, _)
            | (Some(ParamKind::String), Value::Str(_))
            | (Some(ParamKind::Int | ParamKind::Float), Value::Int(_))
            | (Some(ParamKind::Float), Value::Float(_))
            | (Some(ParamKind::Bool), Value::Bool(_)) => true,
            _ => false,
        }
    }

    /// Values of a type, the likeliest first.
    fn fillers(&self, kind: Option<ParamKind>) -> Box<dyn Iterator<Item = Value> + '_> {
        use EntityKind::{Item, Npc, Player, Room};
        match kind {
            Some(ParamKind::Bool) => Box::new([true, false].into_iter().map(Value::Bool)),
            Some(ParamKind::String) => Box::new((1..).map(|length| "x".repeat(length).into())),
            Some(ParamKind::Entity) => {
                let ids = [Npc, Item, Player, Room]
                    .into_iter()
                    .flat_map(|it| self.plan.world.entity_ids(it));
                Box::new(ids.map(Value::from))
            }
            _ => Box::new((1..).map(Value::Int)),
        }
    }
}

/// An input line names an entity by its id.
fn as_sent(value: &Value) -> Value {
    value.as_entity().map_or_else(|| value.clone(), |entity| entity.id.as_str().into())
}

fn is_same(a: &Value, b: &Value) -> bool {
    a.as_float().is_some_and(|it| Some(it) == b.as_float())
        || a.to_string().eq_ignore_ascii_case(&b.to_string())
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    values.fold(Vec::new(), |mut kept, value| {
        if !kept.contains(&value) {
            kept.push(value);
        }
        kept
    })
}

/// One value from each column, in every way or in as many as are tried.
pub fn combinations(columns: Vec<Samples<Value>>) -> Samples<Vec<Value>> {
    columns.into_iter().fold((vec![Vec::new()], true), |(ways, was_all), (values, is_all)| {
        let fits = ways.len() * values.len() <= MOST_COMBINATIONS;
        let longer = values
            .iter()
            .flat_map(|value| ways.iter().map(|way| [way, std::slice::from_ref(value)].concat()));
        (longer.take(MOST_COMBINATIONS).collect(), was_all && is_all && fits)
    })
}
