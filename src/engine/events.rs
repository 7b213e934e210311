//! An event's arrival: checking its arguments, and finding all that await it.

use super::error::{Rejection, RunResult, quoted, some_of};
use super::operators::{described, equal};
use super::state::{Answer, Context, Frame, OfferKind, Taken, Task, Waiting};
use super::{Key, ListingKind, Machine, Observer, Refusal, RefusalCode, event_line};
use crate::source::{did_you_mean, fold};
use crate::world::{Event, EventId, Handler, OptionKind, Param, ParamKind, Value};

impl Machine {
    pub(super) fn has_global_events(&self) -> bool {
        self.world.events.iter().any(|event| self.live_handlers(event).next().is_some())
    }

    /// The handlers that have not been used up.
    fn live_handlers<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a Handler> {
        event.handlers.iter().filter(|handler| !self.is_spent(handler.once))
    }

    /// Whether a handler would run, as far as can be told before the arguments are known.
    pub(super) fn is_listening(
        &self,
        handler: &Handler,
        meter: &super::meter::Meter,
    ) -> RunResult<bool> {
        let condition = handler.condition.as_ref().filter(|condition| !condition.on_arrival);
        let eval = self.eval_for(self.player_context()).with_meter(meter);
        Ok(!self.is_spent(handler.once) && eval.holds(condition)?)
    }

    pub(super) fn receive(
        &mut self,
        name: &str,
        args: &[Value],
        observer: &mut dyn Observer,
    ) -> Result<(), Rejection> {
        let world = self.world.clone();
        let id = world.find_event(name);
        let event = id.map(|id| world.event(id));
        let mut handlers = Vec::new();
        for handler in event.iter().flat_map(|event| &event.handlers) {
            if self.is_listening(handler, &self.meter)? {
                handlers.push(handler);
            }
        }
        if handlers.is_empty() && !self.lists_event(name, id) {
            return Err(self
                .not_awaited(name, format!("Nothing awaits {} here", quoted(name)))
                .into());
        }
        let args = self.checked(name, event.and_then(|event| event.params.as_deref()), args)?;
        let answer = self.listed_answer(name, id, &args)?;
        if answer.is_none() && handlers.is_empty() {
            let line = quoted(&event_line(name, &args)[1..]);
            return Err(self.not_awaited(name, format!("No option here matches {line}")).into());
        }
        let mut due = Vec::new();
        for handler in handlers {
            let args = self.handler_args(name, handler, &args)?;
            let names = &world.routine(handler.routine).locals;
            if self
                .eval_for(self.player_context())
                .with_locals(&args, names)
                .holds(handler.condition.as_ref())?
            {
                due.push((handler, args));
            }
        }
        self.state.frames.extend(answer.map(|answer| Frame::Task(Task::Answer(answer))));
        let context = Context { event: id, ..self.player_context() };
        for (handler, args) in due.into_iter().rev() {
            if let Some(mark) = handler.once {
                self.write(Key::Once(mark), true.into(), observer)?;
            }
            self.push(Frame::Task(Task::Run(handler.routine, args, context)))?;
        }
        Ok(())
    }

    /// A handler may name fewer parameters than the event has.
    fn handler_args(
        &self,
        name: &str,
        handler: &Handler,
        args: &[Value],
    ) -> Result<Vec<Value>, Refusal> {
        if handler.params.is_empty() {
            return Ok(args.to_vec());
        }
        self.checked(name, Some(&handler.params), &args[..args.len().min(handler.params.len())])
    }

    fn lists_event(&self, name: &str, id: Option<EventId>) -> bool {
        match (self.waiting(), self.listed()) {
            (Some(Waiting::LuaEvents(names)), _) => {
                names.iter().any(|other| fold(other) == fold(name))
            }
            (_, Some((wait, offers))) => {
                offers.iter().any(|offer| is_for(&wait.options[offer.option].kind, name, id))
            }
            _ => false,
        }
    }

    fn listed_answer(
        &self,
        name: &str,
        id: Option<EventId>,
        args: &[Value],
    ) -> RunResult<Option<Answer>> {
        if let Some(Waiting::LuaEvents(names)) = self.waiting() {
            let awaited = names.iter().find(|other| fold(other) == fold(name));
            return Ok(awaited.map(|name| Answer::Lua([&[name.as_str().into()], args].concat())));
        }
        let Some((wait, offers)) = self.listed() else { return Ok(None) };
        let eval = self.eval();
        for (position, offer) in offers.iter().enumerate() {
            let option = &wait.options[offer.option];
            let OfferKind::Event(pattern) = &offer.kind else { continue };
            if !is_for(&option.kind, name, id) || !matches(pattern, args) {
                continue;
            }
            let mut locals = option.locals(eval.locals, offer.item.as_ref()).into_owned();
            option.bind(&mut locals, args);
            let condition = option.condition.as_ref().filter(|condition| condition.on_arrival);
            if eval.with_locals(&locals, eval.names).holds(condition)? {
                let (option, item) = (offer.option, offer.item.clone());
                return Ok(Some(Answer::Option(Taken {
                    option,
                    item,
                    position,
                    args: args.to_vec(),
                })));
            }
        }
        Ok(None)
    }

    fn checked(
        &self,
        name: &str,
        params: Option<&[Param]>,
        args: &[Value],
    ) -> Result<Vec<Value>, Refusal> {
        let Some(params) = params else {
            return Ok(args.iter().map(|arg| arg.rebound(&self.world)).collect());
        };
        let refuse = |problem: String| {
            let signature: String = params.iter().map(|param| format!(" <{param}>")).collect();
            RefusalCode::BadArgument
                .because(format!("{problem}. The event is `{name}{signature}`."))
        };
        if let Some(missing) = params.get(args.len()) {
            return Err(refuse(format!("`{}` is missing", missing.name)));
        }
        if args.len() > params.len() {
            return Err(refuse(format!("There are {} arguments, which is too many", args.len())));
        }
        let check = |(param, arg): (&Param, &Value)| {
            self.as_kind(param.kind, arg.rebound(&self.world)).map_err(|wanted| {
                refuse(format!("`{}` must be {wanted}, not {}", param.name, described(arg)))
            })
        };
        params.iter().zip(args).map(check).collect()
    }

    fn as_kind(&self, kind: Option<ParamKind>, arg: Value) -> Result<Value, &'static str> {
        // Many engines have only floats, which hold whole numbers exactly up to here.
        const EXACT: f64 = (1_u64 << 53) as f64;
        let Some(kind) = kind else { return Ok(arg) };
        match (kind, &arg) {
            (ParamKind::String, Value::Str(_))
            | (ParamKind::Int, Value::Int(_))
            | (ParamKind::Bool, Value::Bool(_)) => Ok(arg),
            (ParamKind::Int, &Value::Float(number))
                if number.fract() == 0.0 && number.abs() <= EXACT =>
            {
                Ok(Value::Int(number as i64))
            }
            (ParamKind::Float, _) => arg.as_float().map(Value::Float).ok_or("a number"),
            (ParamKind::Entity, _) => {
                self.any_entity(&arg).map(Value::Entity).ok_or("the id of an entity")
            }
            (ParamKind::String, _) => Err("a string"),
            (ParamKind::Int, _) => Err("an integer"),
            (ParamKind::Bool, _) => Err("true or false"),
        }
    }

    fn not_awaited(&self, name: &str, problem: String) -> Refusal {
        let mut events = self.options();
        events
            .retain(|listing| !matches!(listing.kind, ListingKind::Choice | ListingKind::Command));
        let is_known = self.world.find_event(name).is_some() || self.lists_event(name, None);
        let labels = events.iter().map(|event| event.label.as_str());
        let hint = if is_known { String::new() } else { did_you_mean(name, labels) };
        let stop = if hint.is_empty() { "." } else { "" };
        let awaited = match some_of(events.iter().map(|event| event.signature())) {
            none if none.is_empty() => "No event is awaited.".into(),
            awaited => format!("The story awaits {awaited}."),
        };
        RefusalCode::NotAwaited.because(format!("{problem}{hint}{stop} {awaited}"))
    }
}

fn is_for(kind: &OptionKind, name: &str, id: Option<EventId>) -> bool {
    match kind {
        OptionKind::Event { event, .. } => Some(*event) == id,
        OptionKind::Wild { name: label, .. } => fold(label) == fold(name),
        OptionKind::Text { .. } | OptionKind::Fallback => false,
    }
}

fn matches(pattern: &[Option<Value>], args: &[Value]) -> bool {
    pattern.len() <= args.len()
        && pattern
            .iter()
            .zip(args)
            .all(|(wanted, arg)| wanted.as_ref().is_none_or(|wanted| equal(wanted, arg)))
}
