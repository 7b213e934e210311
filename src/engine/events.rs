//! Checks an event's arguments, and finds what awaits it.

use super::error::RunResult;
use super::operators::{described, equal};
use super::reader::Reader;
use super::state::{Answer, OfferKind, Taken, Waiting};
use super::{Refusal, RefusalCode};
use crate::source::fold;
use crate::world::{Event, EventId, Handler, OptionKind, Param, ParamKind, Value};

pub(super) fn has_global_events(reader: Reader) -> bool {
    reader.world.events.iter().any(|event| live_handlers(reader, event).next().is_some())
}

/// The handlers that have not been used up.
fn live_handlers<'a>(reader: Reader<'a>, event: &'a Event) -> impl Iterator<Item = &'a Handler> {
    event.handlers.iter().filter(move |handler| !reader.is_spent(handler.once))
}

/// Whether a handler would run, as far as can be told before the arguments are known.
pub(super) fn is_listening(reader: Reader, handler: &Handler) -> RunResult<bool> {
    let condition = handler.condition.as_ref().filter(|condition| !condition.on_arrival);
    let eval = reader.eval_for(reader.player_context());
    Ok(!reader.is_spent(handler.once) && eval.holds(condition)?)
}

/// A handler may name fewer parameters than the event has.
pub(super) fn handler_args(
    reader: Reader,
    name: &str,
    handler: &Handler,
    args: &[Value],
) -> Result<Vec<Value>, Refusal> {
    if handler.params.is_empty() {
        return Ok(args.to_vec());
    }
    checked(reader, name, Some(&handler.params), &args[..args.len().min(handler.params.len())])
}

pub(super) fn lists_event(reader: Reader, name: &str, id: Option<EventId>) -> bool {
    match (reader.waiting(), reader.listed()) {
        (Some(Waiting::LuaEvents(names)), _) => names.iter().any(|other| fold(other) == fold(name)),
        (_, Some((wait, offers))) => {
            offers.iter().any(|offer| is_for(&wait.options[offer.option].kind, name, id))
        }
        _ => false,
    }
}

pub(super) fn listed_answer(
    reader: Reader,
    name: &str,
    id: Option<EventId>,
    args: &[Value],
) -> RunResult<Option<Answer>> {
    if let Some(Waiting::LuaEvents(names)) = reader.waiting() {
        let awaited = names.iter().find(|other| fold(other) == fold(name));
        return Ok(awaited.map(|name| Answer::Lua([&[name.as_str().into()], args].concat())));
    }
    let Some((wait, offers)) = reader.listed() else { return Ok(None) };
    for (position, offer) in offers.iter().enumerate() {
        let option = &wait.options[offer.option];
        let OfferKind::Event(pattern) = &offer.kind else { continue };
        if !is_for(&option.kind, name, id) || !matches(pattern, args) {
            continue;
        }
        let eval = reader.eval().for_option(wait, offer.option);
        let mut locals = option.locals(eval.locals, offer.item.as_ref()).into_owned();
        option.bind(&mut locals, args);
        let condition = option.condition.as_ref().filter(|condition| condition.on_arrival);
        if eval.with_locals(&locals, eval.names).holds(condition)? {
            let (option, item) = (offer.option, offer.item.clone());
            return Ok(Some(Answer::Option(Taken { option, item, position, args: args.to_vec() })));
        }
    }
    Ok(None)
}

pub(super) fn checked(
    reader: Reader,
    name: &str,
    params: Option<&[Param]>,
    args: &[Value],
) -> Result<Vec<Value>, Refusal> {
    let Some(params) = params else {
        return Ok(args.iter().map(|arg| arg.rebound(reader.world)).collect());
    };
    let refuse = |problem: String| {
        let signature: String = params.iter().map(|param| format!(" <{param}>")).collect();
        RefusalCode::BadArgument.because(format!("{problem}. The event is `{name}{signature}`."))
    };
    if let Some(missing) = params.get(args.len()) {
        return Err(refuse(format!("`{}` is missing", missing.name)));
    }
    if args.len() > params.len() {
        return Err(refuse(format!("There are {} arguments, which is too many", args.len())));
    }
    let check = |(param, arg): (&Param, &Value)| {
        as_kind(reader, param.kind, arg.rebound(reader.world)).map_err(|wanted| {
            refuse(format!("`{}` must be {wanted}, not {}", param.name, described(arg)))
        })
    };
    params.iter().zip(args).map(check).collect()
}

fn as_kind(reader: Reader, kind: Option<ParamKind>, arg: Value) -> Result<Value, &'static str> {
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
            reader.any_entity(&arg).map(Value::Entity).ok_or("the id of an entity")
        }
        (ParamKind::String, _) => Err("a string"),
        (ParamKind::Int, _) => Err("an integer"),
        (ParamKind::Bool, _) => Err("true or false"),
    }
}

fn is_for(kind: &OptionKind, name: &str, id: Option<EventId>) -> bool {
    match kind {
        OptionKind::Event { event, .. } => Some(*event) == id,
        OptionKind::Wild { name: label, .. } => fold(label) == fold(name),
        OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => false,
    }
}

fn matches(pattern: &[Option<Value>], args: &[Value]) -> bool {
    pattern.len() <= args.len()
        && pattern
            .iter()
            .zip(args)
            .all(|(wanted, arg)| wanted.as_ref().is_none_or(|wanted| equal(wanted, arg)))
}
