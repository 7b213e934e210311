//! The values to try for rolls, prompts and arguments.
//!
//! Where a value is only compared with constants, one of each class is as good as all. Otherwise
//! there is a sample: the ends of its range, and what it is compared with.

use rustc_hash::FxHashSet;

use crate::engine::{Listener, Machine, Offered, Question};
use crate::explore::analysis::{Cell, Precision, subject};
use crate::explore::plan::Plan;
use crate::script::{Dice, Effect};
use crate::source::{Span, fold};
use crate::world::{EntityKind, EntityRef, Param, ParamKind, PromptKind, Value};

/// With no more outcomes than this, a sample has them all.
const MOST_OUTCOMES: u64 = 32;
const MOST_COMBINATIONS: usize = 1_024;
const LONGEST_FILLER: i64 = 1_000;
/// The arguments that are sent to Lua that may look at any number of them.
const UNKNOWN_ARGUMENTS: usize = 2;

/// Values, and whether they are as good as all.
pub type Samples<T> = (Vec<T>, bool);

pub struct Sampler<'a> {
    pub plan: &'a Plan<'a>,
    pub machine: &'a Machine,
}

/// Where an input's value goes.
struct Sink {
    /// `None` if nothing depends on the value.
    precision: Option<Precision>,
    /// The cells whose hints apply.
    cells: Vec<Cell>,
}

impl Sink {
    fn precision(&self) -> &Precision {
        const TYPE: &Precision = &Precision::TYPE;
        self.precision.as_ref().unwrap_or(TYPE)
    }
}

impl Sampler<'_> {
    fn sink(&self, cells: Vec<Cell>) -> Sink {
        let precisions = cells.iter().filter_map(|&cell| self.plan.relevance.of(cell));
        Sink { precision: precisions.reduce(|all, it| all.join(&it)), cells }
    }

    /// For the roll or the prompt at a place.
    fn sink_at(&self, span: Span) -> Sink {
        let Some(&(cell, routine, target)) = self.plan.uses.fills.get(&span) else {
            return self.sink(vec![Cell::Opaque]);
        };
        Sink { cells: Vec::from_iter(subject(target, routine)), ..self.sink(vec![cell]) }
    }

    fn hints(&self, sink: &Sink) -> Vec<Value> {
        sink.cells.iter().flat_map(|&cell| self.plan.hints.values(cell, self.machine)).collect()
    }

    pub fn outcomes(&self, dice: Dice, span: Span) -> Samples<Value> {
        match dice {
            Dice::Between(low, high) => self.integers(low, high, &self.sink_at(span)),
            Dice::Fraction => self.floats(0.0, 0.999_999, &self.sink(vec![Cell::Opaque])),
        }
    }

    fn integers(&self, low: i64, high: i64, sink: &Sink) -> Samples<Value> {
        let is_small = !sink.precision().is_exact() || high.abs_diff(low) < MOST_OUTCOMES;
        if let Some(all) = sink.precision().integers(low, high).filter(|_| is_small) {
            return (all.into_iter().map(Value::Int).collect(), true);
        }
        let hints = self.hints(sink).into_iter().filter_map(|hint| hint.as_int());
        let numbers = [low, high].into_iter().chain(hints).filter(|it| (low..=high).contains(it));
        (distinct(numbers.map(Value::Int)), false)
    }

    fn floats(&self, low: f64, high: f64, sink: &Sink) -> Samples<Value> {
        if let Some(all) = sink.precision().floats(low, high) {
            return (all.into_iter().map(Value::Float).collect(), true);
        }
        let hints = self.hints(sink).into_iter().filter_map(|hint| hint.as_float());
        let numbers = [low, high, low.midpoint(high)].into_iter().chain(hints);
        (distinct(numbers.filter(|it| (low..=high).contains(it)).map(Value::Float)), false)
    }

    pub fn answers(&self, question: &Question, span: Span) -> Samples<String> {
        let [min, max] = [&question.min, &question.max].map(|it| it.as_float().unwrap_or(0.0));
        let low = question.min.as_int().unwrap_or(min.ceil() as i64);
        let high = question.max.as_int().unwrap_or(max.floor() as i64);
        let sink = self.sink_at(span);
        let (answers, is_all) = match question.kind {
            PromptKind::Integer => self.integers(low, high, &sink),
            PromptKind::Float => self.floats(min, max, &sink),
            PromptKind::String | PromptKind::Command => self.texts(low, high, &sink, question.kind),
        };
        (answers.iter().take(MOST_COMBINATIONS).map(Value::to_string).collect(), is_all)
    }

    fn texts(&self, shortest: i64, longest: i64, sink: &Sink, kind: PromptKind) -> Samples<Value> {
        let filler = |length: i64| "x".repeat(length.clamp(0, LONGEST_FILLER) as usize);
        let fits = |text: &String| {
            (shortest..=longest).contains(&(text.chars().count() as i64)) && text.trim() == text
        };
        if let Some(named) = sink.precision().texts().filter(|_| shortest <= LONGEST_FILLER) {
            let length = shortest.max(1).min(longest);
            let mut others =
                ('a'..='z').rev().skip(2).map(|it| filler(length).replace('x', &it.to_string()));
            let other = others.find(|other| named.iter().all(|it| fold(it) != **other));
            let texts = named.iter().map(ToString::to_string).chain(other);
            return (distinct(texts.filter(fits).map(Value::from)), true);
        }
        let hints = self.hints(sink);
        let hinted = hints.iter().map(|hint| match hint {
            Value::Int(length) => filler(*length),
            Value::List(words) => words.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        });
        // A command may be any two of the words that it is compared with.
        let words = || hints.iter().filter_map(Value::as_str).chain(["x"]);
        let phrases = words().flat_map(|verb| words().map(move |noun| format!("{verb} {noun}")));
        let texts = [shortest.max(1), shortest, longest].map(filler).into_iter().chain(hinted);
        let texts = texts.chain(phrases.filter(|_| kind == PromptKind::Command));
        (distinct(texts.filter(fits).map(Value::from)), false)
    }

    /// For a pattern's `int` or `text` slot.
    pub fn words(&self, cell: Cell, is_int: bool) -> Samples<Value> {
        let kind = if is_int { ParamKind::Int } else { ParamKind::String };
        let (mut values, is_all) = self.values(&self.sink(vec![cell]), Some(kind), &[]);
        values.retain(|value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        (values, is_all)
    }

    /// The arguments that the listener leaves open go to all others that await the event, too.
    pub fn arguments(&self, listener: &Listener) -> Samples<Vec<Value>> {
        let (Plan { world, relevance, hints, index, .. }, name) = (self.plan, &*listener.name);
        let event = world.find_event(name).map(|id| world.event(id));
        let handlers = || event.iter().flat_map(|event| &event.handlers);
        let declared = event.and_then(|event| event.params.as_deref());
        let named = handlers().map(|it| &it.params[..]).max_by_key(|params| params.len());
        let params: &[Param] = declared.or(named).unwrap_or_default();
        let list = Cell::argument(name, None);
        let reads_list = relevance.of(list).is_some_and(|it| !it.is_by_type());
        let scripted = self.read_by_lua(name);
        let matched = (0..).take_while(|&at| {
            at < listener.args.len() || relevance.of(Cell::argument(name, Some(at))).is_some()
        });
        let undeclared = [
            matched.count(),
            handlers().map(|it| world.routine(it.routine).params).max().unwrap_or(0),
            if reads_list { hints.length(list).unwrap_or(1) } else { 0 },
            scripted.unwrap_or(UNKNOWN_ARGUMENTS),
        ];
        let count =
            declared.map_or(undeclared.into_iter().fold(params.len(), usize::max), <[Param]>::len);
        let columns = (0..count).map(|position| {
            if let Some(Some(fixed)) = listener.args.get(position) {
                return (vec![as_sent(fixed)], true);
            }
            let own = Cell::argument(name, Some(position));
            let is_scripted = scripted.is_none_or(|count| position < count);
            let cells =
                [Some(own), reads_list.then_some(list), is_scripted.then_some(Cell::Opaque)];
            let mut sink = self.sink(cells.into_iter().flatten().collect());
            let is_matched_in_play = index.matched_in_play.contains(&own);
            let rivals = if is_matched_in_play { self.rivals(name, position) } else { Vec::new() };
            for rival in &rivals {
                sink.precision = Some(sink.precision().join(&Precision::to_equal(rival)));
            }
            let examples = event.iter().flat_map(|event| &event.examples);
            let examples = examples.filter_map(|example| example.get(position).cloned());
            let examples: Vec<_> = examples.chain(rivals.iter().map(as_sent)).collect();
            let (values, is_all) =
                self.values(&sink, params.get(position).and_then(|it| it.kind), &examples);
            (values, is_all && (!is_matched_in_play || world.flows().all.is_empty()))
        });
        let (ways, is_all) = combinations(columns.collect());
        (ways, is_all && (declared.is_some() || (scripted.is_some() && !reads_list)))
    }

    /// The most arguments of an event that any `story.wait` keeps, unless that cannot be told.
    fn read_by_lua(&self, event: &str) -> Option<usize> {
        self.plan.scripts.iter().try_fold(0, |most: usize, site| match &site.effect {
            Effect::Wait { events, results } if events.iter().any(|it| it.may_be(event)) => {
                Some(most.max(results.as_ref()?.saturating_sub(1)))
            }
            _ => Some(most),
        })
    }

    /// The values that the options of this wait want for an argument.
    fn rivals(&self, event: &str, position: usize) -> Vec<Value> {
        let options = self
            .machine
            .wait()
            .iter()
            .flat_map(|wait| wait.options.iter().enumerate())
            .collect::<Vec<_>>();
        let options = options
            .into_iter()
            .filter(|(_, it)| it.event(self.plan.world).is_some_and(|it| fold(it) == fold(event)));
        let wanted = |offered| match offered {
            Offered::Event(Listener { args, .. }) => args.into_iter().nth(position)?,
            Offered::Choice { .. } => None,
        };
        self.machine.offered(options.map(|(at, _)| at)).into_iter().filter_map(wanted).collect()
    }

    fn values(&self, sink: &Sink, kind: Option<ParamKind>, examples: &[Value]) -> Samples<Value> {
        if sink.precision.is_none() {
            return (examples.iter().cloned().chain(self.fillers(kind)).take(1).collect(), true);
        }
        if let Some(classes) = self.classes(sink, kind) {
            return (classes, true);
        }
        let hints = self.hints(sink);
        let hints: Vec<_> = hints.iter().map(as_sent).filter(|it| self.suits(kind, it)).collect();
        let guessed =
            kind.or_else(|| examples.iter().chain(&hints).find_map(|it| self.kind_of(it)));
        let is_new = |value: &Value| !hints.iter().chain(examples).any(|it| is_same(it, value));
        // An entity that nothing suggests would only fault for want of an attribute.
        let is_wanted = (hints.is_empty() && examples.is_empty())
            || guessed != Some(ParamKind::Entity)
            || !self.has_attributes(sink);
        let fresh = self.fillers(guessed).find(is_new).filter(|_| is_wanted);
        (distinct(examples.iter().chain(&hints).cloned().chain(fresh)), false)
    }

    fn has_attributes(&self, sink: &Sink) -> bool {
        sink.cells.iter().any(|&cell| self.plan.hints.has_attributes(cell))
    }

    /// One value of each class that a parameter of this type can have, if they can be listed.
    fn classes(&self, sink: &Sink, kind: Option<ParamKind>) -> Option<Vec<Value>> {
        use ParamKind::{Bool, Entity, Float, Int, String};
        let precision = sink.precision();
        Some(match kind {
            Some(Bool) => self.fillers(kind).collect(),
            Some(Int) => precision.all_integers()?.into_iter().map(Value::Int).collect(),
            Some(Float) => precision.all_floats()?.into_iter().map(Value::Float).collect(),
            Some(String) => {
                let named: Vec<_> = precision.texts()?.iter().cloned().map(Value::Str).collect();
                let other =
                    self.fillers(kind).find(|other| !named.iter().any(|it| is_same(it, other)));
                named.into_iter().chain(other).collect()
            }
            Some(Entity) if self.has_attributes(sink) => return None,
            Some(Entity) => {
                let mut classes = FxHashSet::default();
                let all: Vec<_> = self.entities().map(Value::from).collect();
                let distinct: Vec<_> =
                    all.iter().filter(|it| classes.insert(precision.class(it))).collect();
                let fits = !precision.is_exact() || distinct.len() as u64 <= MOST_OUTCOMES;
                fits.then(|| distinct.into_iter().map(as_sent).collect())?
            }
            // Equal numbers are alike whatever their type, but only a float lies between two integers.
            None if precision.takes_any_type()
                && precision.bounds().iter().all(|it| it.fract() == 0.0) =>
            {
                let kinds =
                    [Int, String, Bool].into_iter().map(|kind| self.classes(sink, Some(kind)));
                [kinds.collect::<Option<Vec<_>>>()?.concat(), vec![Value::Nil]].concat()
            }
            None => return None,
        })
    }

    /// The likeliest first.
    fn entities(&self) -> impl Iterator<Item = EntityRef> {
        use EntityKind::{Item, Npc, Player, Quest, Room, Task};
        let kinds = [Npc, Item, Player, Room, Quest, Task].into_iter();
        kinds.flat_map(|kind| self.plan.world.entities_of(kind)).map(|entity| entity.this)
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
        match kind {
            Some(ParamKind::Bool) => Box::new([true, false].into_iter().map(Value::Bool)),
            Some(ParamKind::String) => Box::new((1..).map(|length| "x".repeat(length).into())),
            Some(ParamKind::Entity) => Box::new(self.entities().map(|it| as_sent(&it.into()))),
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
