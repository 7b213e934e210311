//! An event's arrival.

use crate::engine::error::{Rejection, quoted, some_of};
use crate::engine::events::{checked, handler_args, is_listening, listed_answer, lists_event};
use crate::engine::executor::Executor;
use crate::engine::menu::Menu;
use crate::engine::state::{Context, Frame, Task};
use crate::engine::{Key, ListingKind, Output, Refusal, RefusalCode, event_line, flows};
use crate::source::did_you_mean;
use crate::world::Value;

pub(super) fn receive(exec: &mut Executor, name: &str, args: &[Value]) -> Result<(), Rejection> {
    let world = exec.world;
    let id = world.find_event(name);
    let event = id.map(|id| world.event(id));
    let mut handlers = Vec::new();
    for handler in event.iter().flat_map(|event| &event.handlers) {
        if is_listening(exec.reader(), handler)? {
            handlers.push(handler);
        }
    }
    let in_flows = flows::events::answers(exec.reader(), name, args)?;
    if handlers.is_empty() && in_flows.is_empty() && !lists_event(exec.reader(), name, id) {
        return Err(not_awaited(
            Menu::of(exec),
            name,
            format!("Nothing awaits {} here", quoted(name)),
        )
        .into());
    }
    let args = checked(exec.reader(), name, event.and_then(|event| event.params.as_deref()), args)?;
    let answer = listed_answer(exec.reader(), name, id, &args)?;
    if answer.is_none() && handlers.is_empty() && in_flows.is_empty() {
        let line = quoted(&event_line(name, &args)[1..]);
        return Err(
            not_awaited(Menu::of(exec), name, format!("No option here matches {line}")).into()
        );
    }
    let mut due = Vec::new();
    for handler in handlers {
        let args = handler_args(exec.reader(), name, handler, &args)?;
        let names = &world.routine(handler.routine).locals;
        if exec
            .reader()
            .eval_for(exec.reader().player_context())
            .with_locals(&args, names)
            .holds(handler.condition.as_ref())?
        {
            due.push((handler, args));
        }
    }
    let is_declared = event.is_some_and(|event| event.params.is_some());
    let taken = due.iter().map(|(handler, _)| world.routine(handler.routine).params).max();
    if let Some(taken) = taken.filter(|&taken| {
        taken < args.len() && answer.is_none() && in_flows.is_empty() && !is_declared
    }) {
        let note = format!(
            "The event {} came with {} arguments, and its handlers take {taken}. The rest are ignored.",
            quoted(name),
            args.len()
        );
        exec.put_out(Output::Note(note.into()));
    }
    exec.state.agenda.answers.extend(in_flows);
    exec.state.frames.extend(answer.map(|answer| Frame::Task(Task::Answer(answer))));
    let context = Context { event: id, ..exec.reader().player_context() };
    for (handler, args) in due.into_iter().rev() {
        if let Some(mark) = handler.once {
            exec.write(Key::Once(mark), true.into())?;
        }
        exec.push(Frame::Task(Task::Run(handler.routine, args, context)))?;
    }
    Ok(())
}

fn not_awaited(menu: Menu, name: &str, problem: String) -> Refusal {
    // The hints read all that any wait reads, which a search would take to be part of the rule.
    if menu.reader.is_searching() {
        return RefusalCode::NotAwaited.because(problem);
    }
    let mut events = menu.options();
    events.retain(|listing| !matches!(listing.kind, ListingKind::Choice | ListingKind::Command));
    let is_known =
        menu.reader.world.find_event(name).is_some() || lists_event(menu.reader, name, None);
    let labels = events.iter().map(|event| event.label.as_str());
    let hint = if is_known { String::new() } else { did_you_mean(name, labels) };
    let stop = if hint.is_empty() { "." } else { "" };
    let awaited = match some_of(events.iter().map(|event| event.signature())) {
        none if none.is_empty() => "No event is awaited.".into(),
        awaited => format!("The story awaits {awaited}."),
    };
    RefusalCode::NotAwaited.because(format!("{problem}{hint}{stop} {awaited}"))
}
