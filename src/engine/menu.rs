//! Every kind of wait as one list of options, for panes, games and the explorer.

use super::error::RunResult;
use super::eval::Eval;
use super::events::is_listening;
use super::executor::Executor;
use super::lua::LuaCalls;
use super::meter::Meter;
use super::options::is_listed;
use super::reader::Reader;
use super::state::{OfferKind, Waiting};
use super::{Listing, ListingKind, Obstacle, event_line, text_line};
use crate::world::{Event, OptionKind, Param, Ticks, Value, Wait, WaitOption};

/// An option, and what keeps it from being offered if anything does.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub listing: Listing,
    pub obstacle: Option<Obstacle>,
}

impl Candidate {
    pub(super) fn new(mut listing: Listing, obstacle: Option<Obstacle>) -> Self {
        listing.hidden = obstacle.as_ref().map(Obstacle::summary);
        Self { listing, obstacle }
    }
}

impl Listing {
    pub(super) fn new(kind: ListingKind, label: impl Into<String>, line: String) -> Self {
        let (params, args) = (Vec::new(), Vec::new());
        let label = label.into();
        Self {
            kind,
            label,
            number: None,
            params,
            args,
            id: None,
            flow: None,
            tags: None,
            line,
            needs_more: false,
            is_elsewhere: false,
            hidden: None,
            span: None,
        }
    }

    /// The label, with an event's parameters or the values that they must match.
    pub fn signature(&self) -> String {
        if self.kind == ListingKind::Command {
            return self.label.clone();
        }
        let parts = (0..self.params.len().max(self.args.len())).map(|index| {
            match (self.args.get(index), self.params.get(index)) {
                (Some(Some(value)), _) => format!(" {}", value.brief()),
                (_, param) => format!(" <{}>", param.map_or("any", String::as_str)),
            }
        });
        self.label.clone() + &parts.collect::<String>()
    }

    fn event(
        kind: ListingKind,
        name: &str,
        params: &[Param],
        mut args: Vec<Option<Value>>,
    ) -> Self {
        args.resize(args.len().max(params.len()), None);
        let known: Vec<Value> = args.iter().map_while(Clone::clone).collect();
        let needs_more = known.len() < args.len();
        let line = event_line(name, &known) + if needs_more { " " } else { "" };
        Self {
            params: params.iter().map(Param::to_string).collect(),
            args,
            needs_more,
            ..Self::new(kind, name, line)
        }
    }
}

impl Event {
    /// Those that are declared, or else the most that a handler names.
    fn known_params(&self) -> &[Param] {
        let handlers = self.handlers.iter().map(|handler| &handler.params[..]);
        self.params
            .as_deref()
            .or_else(|| handlers.max_by_key(|params| params.len()))
            .unwrap_or_default()
    }
}

/// The wait that a story is at, as a list of options. Working it out is not counted against the story.
#[derive(Clone, Copy)]
pub(super) struct Menu<'a> {
    pub reader: Reader<'a>,
    pub lua: &'a LuaCalls,
}

impl<'a> Menu<'a> {
    pub fn of(exec: &'a Executor) -> Self {
        Self { reader: exec.reader(), lua: exec.lua }
    }

    /// What is on offer. [`super::Input::Choose`] takes a position in this list.
    pub fn options(&self) -> Vec<Listing> {
        let meter = self.reader.spare_meter();
        let mut options = self.listed_options();
        options.extend(self.flow_options(&options).into_iter().map(|(listing, _)| listing));
        if matches!(self.reader.waiting(), Some(Waiting::Room)) {
            options.extend(
                self.reader
                    .with_meter(&meter)
                    .command_candidates()
                    .into_iter()
                    .filter(|it| it.obstacle.is_none())
                    .map(|it| it.listing),
            );
        }
        let is_awaited = |event: &&Event| {
            let takes_all = |listing: &Listing| {
                listing.label == *event.name && listing.args.iter().all(Option::is_none)
            };
            self.is_awaited_anywhere(event, &meter) && !options.iter().any(takes_all)
        };
        let events = self
            .reader
            .world
            .events
            .iter()
            .filter(is_awaited)
            .filter(|_| self.reader.waiting().is_some());
        let events: Vec<_> = events.map(global_listing).collect();
        options.extend(events);
        options
    }

    /// What is on offer, then what is hidden.
    pub fn candidates(&self) -> Vec<Candidate> {
        let meter = self.reader.spare_meter();
        let mut candidates: Vec<_> =
            self.options().into_iter().map(|listing| Candidate::new(listing, None)).collect();
        match (self.reader.waiting(), self.reader.listed()) {
            (None, _) => return candidates,
            (Some(Waiting::Room), _) => {
                candidates.extend(
                    self.reader
                        .with_meter(&meter)
                        .command_candidates()
                        .into_iter()
                        .filter(|it| it.obstacle.is_some()),
                );
            }
            (_, Some((wait, _))) => candidates.extend(self.hidden_options(wait, &meter)),
            _ => {}
        }
        candidates.extend(self.hidden_flow_options());
        let silent = self
            .reader
            .world
            .events
            .iter()
            .filter(|event| !self.is_awaited_anywhere(event, &meter));
        candidates.extend(silent.filter_map(|event| {
            let handler =
                event.handlers.iter().min_by_key(|handler| self.reader.is_spent(handler.once))?;
            let failing = || {
                self.reader
                    .eval_for(self.reader.player_context())
                    .with_meter(&meter)
                    .obstacle(handler.condition.as_ref())
            };
            let obstacle = if self.reader.is_spent(handler.once) {
                Some(Obstacle::new(SPENT))
            } else {
                failing()
            };
            Some(Candidate::new(global_listing(event), obstacle))
        }));
        candidates
    }

    fn is_awaited_anywhere(&self, event: &Event, meter: &Meter) -> bool {
        event
            .handlers
            .iter()
            .any(|handler| is_listening(self.reader.with_meter(meter), handler).unwrap_or(true))
    }

    pub fn listed_options(&self) -> Vec<Listing> {
        let mut options: Vec<Listing> = match (self.reader.waiting(), self.reader.listed()) {
            (_, Some((wait, offers))) => offers
                .iter()
                .map(|offer| {
                    let listing = self.listing_of(&wait.options[offer.option], &offer.kind);
                    if wait.ink.as_ref().is_none_or(|ink| ink.tags.is_empty()) {
                        return listing;
                    }
                    let meter = self.reader.spare_meter();
                    let eval = self.reader.with_meter(&meter).eval();
                    Listing {
                        tags: eval.computed_tags(wait, offer.option).or(listing.tags),
                        ..listing
                    }
                })
                .collect(),
            (Some(Waiting::LuaChoice(labels)), _) => labels
                .iter()
                .map(|label| Listing::new(ListingKind::Choice, &**label, text_line(label)))
                .collect(),
            (Some(Waiting::LuaEvents(names)), _) => {
                names.iter().map(|name| self.scripted_event(name)).collect()
            }
            _ => Vec::new(),
        };
        let choices = options.iter_mut().filter(|listing| listing.kind == ListingKind::Choice);
        // Telling whether a label can be typed means looking at all the others.
        const MOST_COMPARED: usize = 100;
        for (number, listing) in (1..).zip(choices) {
            listing.number = Some(number);
            if number > MOST_COMPARED || !self.is_typable(&listing.label) {
                listing.line = number.to_string();
            }
        }
        let at =
            self.lua.place(self.reader.state).map(|place| place.span(&self.reader.world.sources));
        options.iter_mut().for_each(|listing| listing.span = listing.span.or(at));
        options
    }

    fn scripted_event(&self, name: &str) -> Listing {
        match self.reader.world.find_event(name).map(|id| self.reader.world.event(id)) {
            Some(event) => Listing::event(
                ListingKind::DeclaredEvent,
                &event.name,
                event.known_params(),
                Vec::new(),
            ),
            None => Listing::event(ListingKind::WildEvent, name, &[], Vec::new()),
        }
    }

    fn listing_of(&self, option: &WaitOption, offered: &OfferKind) -> Listing {
        let listing = match (&option.kind, offered) {
            (OptionKind::Event { event, .. }, OfferKind::Event(args)) => {
                let event = self.reader.world.event(*event);
                Listing::event(
                    ListingKind::DeclaredEvent,
                    &event.name,
                    event.known_params(),
                    args.clone(),
                )
            }
            (OptionKind::Wild { name, .. }, _) => {
                Listing::event(ListingKind::WildEvent, name, &[], Vec::new())
            }
            (OptionKind::Text { tags, .. }, OfferKind::Text(label)) => Listing {
                tags: tags.clone(),
                ..Listing::new(ListingKind::Choice, &**label, text_line(label))
            },
            _ => {
                Listing::new(ListingKind::Choice, &*option.key.label, text_line(&option.key.label))
            }
        };
        Listing { id: option.key.id.clone(), span: Some(option.span), ..listing }
    }

    pub fn hidden_options(&self, wait: &Wait, meter: &Meter) -> Vec<Candidate> {
        let mut hidden = Vec::new();
        let eval = self.reader.eval().with_meter(meter);
        let options = wait.options.iter().zip(eval.per_option(wait));
        for (option, eval) in options.filter(|(option, _)| is_listed(option)) {
            let mut cases = 0;
            // RunError here would have been a fault when the wait was offered.
            let _: RunResult<()> = eval.each_case(option, |eval, item| {
                cases += 1;
                hidden.extend(self.hidden_case(eval, option, item));
                Ok(())
            });
            if let (0, Some((_, list))) = (cases, &option.each) {
                let mut obstacle = Obstacle::new("its `for` list is empty");
                eval.gather(list, &mut obstacle.readings);
                hidden.push(Candidate::new(
                    self.listing_of(option, &OfferKind::Event(Vec::new())),
                    Some(obstacle),
                ));
            }
        }
        let automatic =
            wait.options.iter().filter(|it| matches!(it.kind, OptionKind::Automatic(_)));
        hidden.extend(automatic.map(|option| self.pending_option(eval, option)));
        hidden
    }

    /// A `when` or an `after`, with what it still waits for.
    fn pending_option(&self, eval: Eval<'_>, option: &WaitOption) -> Candidate {
        let left = option.timer().and_then(|(timer, _)| eval.locals.get(timer.index())?.as_int());
        let obstacle = match left.filter(|&left| left > 0) {
            _ if self.reader.is_spent(option.once) => Obstacle::new(SPENT),
            Some(left) => Obstacle::new(format!("it has {} left", Ticks(left))),
            None => eval
                .obstacle(option.condition.as_ref())
                .unwrap_or(Obstacle::new("it does not hold")),
        };
        let listing = Listing::new(ListingKind::Automatic, &*option.key.label, String::new());
        Candidate::new(
            Listing { id: option.key.id.clone(), span: Some(option.span), ..listing },
            Some(obstacle),
        )
    }

    fn hidden_case(
        &self,
        eval: Eval<'_>,
        option: &WaitOption,
        item: Option<&Value>,
    ) -> Option<Candidate> {
        let obstacle = match self.reader.is_spent(option.mark(item)) {
            true => Obstacle::new(SPENT),
            false => {
                eval.obstacle(option.condition.as_ref().filter(|condition| !condition.on_arrival))?
            }
        };
        let kind = eval.offer_kind(option).unwrap_or(OfferKind::Event(Vec::new()));
        Some(Candidate::new(self.listing_of(option, &kind), Some(obstacle)))
    }
}

const SPENT: &str = "it is `once`, and has been taken";

fn global_listing(event: &Event) -> Listing {
    let listing =
        Listing::event(ListingKind::GlobalEvent, &event.name, event.known_params(), Vec::new());
    Listing { span: event.handlers.first().map(|handler| handler.span), ..listing }
}
