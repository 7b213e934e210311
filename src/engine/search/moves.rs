//! Lists and makes single moves, without a look at the other options of the wait.

use std::sync::Arc;

use crate::engine::error::RunResult;
use crate::engine::flows::{FlowName, control};
use crate::engine::meter::Meter;
use crate::engine::operators::equal;
use crate::engine::options::is_listed;
use crate::engine::reader::Reader;
use crate::engine::state::{Frame, Offer, OfferKind, Phase, Taken, Waiting};
use crate::engine::{Change, Machine, Observer, events, prompts, waits};
use crate::source::{Span, fold};
use crate::world::{ArgPattern, Event, Expr, Op, OptionKind, RoutineId, Value, WaitOption, World};

/// An option with a label, known by where it is written and not by what it says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OptionRef {
    flow: Option<FlowName>,
    /// Its position among those of its wait, or among Lua's labels.
    option: usize,
    item: Option<Value>,
    /// Its position among those that were found to be on offer with it.
    position: usize,
}

pub enum Offered {
    /// The label tells apart those on one line of Lua.
    Choice {
        option: OptionRef,
        span: Span,
        label: Option<Arc<str>>,
    },
    Event(Listener),
}

/// Something that awaits an event.
pub struct Listener {
    pub name: Arc<str>,
    /// The values that the arguments must match.
    pub args: Vec<Option<Value>>,
    pub span: Span,
}

/// Those of some options of the innermost frame's wait that are on offer.
pub(super) fn offers(
    reader: Reader,
    options: impl IntoIterator<Item = usize>,
) -> RunResult<Vec<Offer>> {
    let (meter, mut offers) = (reader.spare_meter(), Vec::new());
    let eval = reader.eval().with_meter(&meter);
    let Some(wait) = reader.state.top_block().and_then(|it| it.wait()) else { return Ok(offers) };
    for (index, option) in options.into_iter().filter_map(|at| Some((at, wait.options.get(at)?))) {
        if is_listed(option) {
            eval.for_option(wait, index).each_case(option, |eval, item| {
                if eval.is_on_offer(option, item)? {
                    let kind = eval.offer_kind(option)?;
                    offers.push(Offer { option: index, item: item.cloned(), kind });
                }
                Ok(())
            })?;
        }
    }
    Ok(offers)
}

impl WaitOption {
    /// The name of the event that takes it.
    pub fn event<'a>(&'a self, world: &'a World) -> Option<&'a Arc<str>> {
        match &self.kind {
            OptionKind::Event { event, .. } => Some(&world.event(*event).name),
            OptionKind::Wild { name, .. } => Some(name),
            OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => None,
        }
    }

    fn may_take(&self, world: &World, name: &str, args: &[Value]) -> bool {
        let pattern = match &self.kind {
            OptionKind::Event { pattern, .. } => &pattern[..],
            _ => &[],
        };
        // An argument may yet be turned into an entity, which equals its id in any case of letters.
        let may_match = |(part, arg): (&ArgPattern, &Value)| match (part, arg) {
            (ArgPattern::Equal(Expr::Const(Value::Str(id))), Value::Str(arg)) => {
                fold(id) == fold(arg)
            }
            (ArgPattern::Equal(Expr::Const(wanted)), _) => equal(wanted, arg),
            _ => true,
        };
        pattern.iter().zip(args).all(may_match)
            && self.event(world).is_some_and(|own| fold(own) == fold(name))
    }
}

/// `at` is the place of a wait in Lua.
fn offered(reader: Reader, waiting: &Waiting, flow: Option<&FlowName>, at: Span) -> Vec<Offered> {
    let choice = |option, item, position| OptionRef { flow: flow.cloned(), option, item, position };
    let listed = |(position, offer): (usize, &Offer)| {
        let option = reader.state.top_block()?.wait()?.options.get(offer.option)?;
        Some(match &offer.kind {
            OfferKind::Text(_) => Offered::Choice {
                option: choice(offer.option, offer.item.clone(), position),
                span: option.span,
                label: None,
            },
            OfferKind::Event(args) => Offered::Event(Listener {
                name: option.event(reader.world)?.clone(),
                args: args.clone(),
                span: option.span,
            }),
        })
    };
    let scripted = |(index, label): (usize, &Arc<str>)| Offered::Choice {
        option: choice(index, None, index),
        span: at,
        label: Some(label.clone()),
    };
    let awaited = |name: &String| {
        Offered::Event(Listener { name: (**name).into(), args: Vec::new(), span: at })
    };
    match waiting {
        Waiting::Options(offers) => offers.iter().enumerate().filter_map(listed).collect(),
        Waiting::LuaChoice(labels) => labels.iter().enumerate().map(scripted).collect(),
        Waiting::LuaEvents(names) => names.iter().map(awaited).collect(),
        Waiting::Room | Waiting::Prompt(_) => Vec::new(),
    }
}

impl Machine {
    /// What some options of the story's own wait offer. A wait in Lua gives all of its own.
    pub fn offered(&self, options: impl IntoIterator<Item = usize>) -> Vec<Offered> {
        let (reader, at) = (self.reader(), self.at().unwrap_or_default());
        match self.state.waiting() {
            Some(Waiting::Options(_)) => {
                let waiting = Waiting::Options(offers(reader, options).unwrap_or_default());
                offered(reader, &waiting, None, at)
            }
            waiting => waiting.map_or(Vec::new(), |it| offered(reader, it, None, at)),
        }
    }

    /// The actions that can be running as flows.
    pub fn flow_actions(&self) -> impl Iterator<Item = RoutineId> {
        self.world.flows().all.iter().chain(&self.state.agenda.unlisted).copied()
    }

    pub fn offered_by_flows(&self, action: RoutineId) -> Vec<Offered> {
        let (meter, mut all) = (self.reader().spare_meter(), Vec::new());
        let reader = self.reader().with_meter(&meter);
        for flow in reader.flows_of(action).0 {
            let at = flow.frames.iter().filter_map(Frame::as_block).next_back();
            let at = at.and_then(|it| it.instr()).map_or(Span::default(), |instr| instr.span);
            if let Ok(state) = flow.alone(reader)
                && let Some(waiting) = state.waiting()
            {
                all.extend(offered(
                    Reader { state: &state, ..reader },
                    waiting,
                    Some(&flow.name),
                    at,
                ));
            }
        }
        all
    }

    /// Whether a global handler may take an event.
    pub fn handles(&self, event: &Event) -> bool {
        let meter = self.reader().spare_meter();
        let reader = self.reader().with_meter(&meter);
        event.handlers.iter().any(|it| events::is_listening(reader, it).unwrap_or(true))
    }

    /// Works out as much of the wait as a change needs, with the values as they are now. With
    /// `counts_position`, that includes where an option stands among those on offer.
    pub fn prepare_for(&mut self, change: Option<&Change>, counts_position: bool) {
        let meter = self.reader().spare_meter();
        let reader = self.reader().with_meter(&meter);
        let op = self.state.top_block().and_then(|frame| frame.instr()).map(|instr| &instr.op);
        let waiting = match (change, op, self.wait()) {
            (None | Some(Change::Answer(_)), Some(Op::Prompt(prompt)), _) => {
                prompts::question_of(reader, prompt).map(Waiting::Prompt)
            }
            (Some(Change::Event { name, args }), _, Some(wait)) => {
                let is_needed = |at: &usize| {
                    counts_position || wait.options[*at].may_take(reader.world, name, args)
                };
                offers(reader, (0..wait.options.len()).filter(is_needed)).map(Waiting::Options)
            }
            _ => return,
        };
        if let Ok(waiting) = waiting {
            self.state.phase = Phase::Waiting(waiting);
        }
    }

    /// Takes an option that is known to be on offer. A checkpoint made inside Lua will not have it.
    pub fn take(&mut self, option: &OptionRef, observer: &mut dyn Observer) {
        self.begin_input();
        let exec = &mut self.executor(observer);
        let flow = option.flow.as_ref().and_then(|name| exec.reader().flow(name));
        let taken = flow.map_or(Ok(()), |flow| control::resume(exec, &flow)).and_then(|()| {
            let OptionRef { option, item, position, .. } = option.clone();
            if matches!(exec.state.frames.last(), Some(Frame::Lua)) {
                exec.lua.answer(vec![Value::Int(option as i64 + 1)]);
                return Ok(());
            }
            waits::take_option(exec, Taken { option, item, position, args: Vec::new() })
        });
        taken.unwrap_or_else(|error| exec.fail(*error));
    }

    /// What [`Self::apply`] does for every input.
    pub(in crate::engine) fn begin_input(&mut self) {
        self.meter = Meter::new(self.env.settings.limits);
        let state = &mut self.state;
        (state.step, state.phase, state.has_triggered) = (0, Phase::Running, false);
        state.fired.get_or_insert_default().clear();
        state.parser.drop_rest();
    }

    /// The change that takes an option, in a story whose whole wait has been worked out.
    pub fn change_for(&self, wanted: &OptionRef) -> Option<Change> {
        // Its position among all that is offered, and among the choices.
        let find = |waiting: &Waiting| match waiting {
            Waiting::Options(offers) => {
                let at = offers.iter().position(|it| {
                    it.option == wanted.option && (wanted.item.is_none() || it.item == wanted.item)
                })?;
                Some((at, offers[..at].iter().filter_map(Offer::label).count()))
            }
            _ => Some((wanted.option, wanted.option)),
        };
        let (menu, reader) = (self.menu(), self.reader());
        let Some(name) = &wanted.flow else {
            return menu.choice_at(find(self.state.waiting()?)?.0).map(Change::Choice);
        };
        let (_, number) = find(reader.flow(name)?.alone(reader).ok()?.waiting()?)?;
        let choices = menu.flow_options(&menu.listed_options()).into_iter().filter_map(|it| it.1);
        let name = Some(name.text(reader.world));
        choices.filter(|choice| choice.flow == name).nth(number).map(Change::Choice)
    }
}
