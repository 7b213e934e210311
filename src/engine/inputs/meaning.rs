//! What an input means at the wait that the story is at.

use std::borrow::Cow;

use crate::engine::error::quoted;
use crate::engine::menu::Menu;
use crate::engine::state::{Phase, Waiting};
use crate::engine::{Change, Input, Line, Refusal, RefusalCode, parser};

/// The longest command, answer or option that can be typed, in bytes.
const LONGEST_TEXT: usize = 64 << 10;

pub(in crate::engine) fn must_be_waiting(menu: Menu<'_>) -> Result<&Waiting, Refusal> {
    RefusalCode::NotWaiting.refuse(match &menu.reader.state.phase {
        Phase::Waiting(waiting) => return Ok(waiting),
        Phase::Running => "The story is paused. `continue` lets it run on.".into(),
        Phase::Fault(fault) => format!(
            "The story has stopped at a fault ({}: {}). Fix it and reload, or `undo`.",
            menu.reader.world.sources.locate(fault.span),
            fault.message
        ),
        Phase::Over(_) => menu.reader.refusal_text(crate::world::Message::Over, &[]),
    })
}

pub(in crate::engine) fn meaning(
    menu: Menu,
    pending: &mut Option<parser::Pending>,
    input: &Input,
) -> Result<Change, Refusal> {
    match input {
        Input::Text(text) => meaning_of_text(menu, pending, text),
        Input::Choose(position) => meaning_of_position(menu, pending, *position),
        Input::Elapse(time) => Ok(Change::Elapse(*time)),
        Input::Event { name, args } => {
            Ok(Change::Event { name: name.trim().into(), args: args.clone() })
        }
    }
}

fn meaning_of_text(
    menu: Menu,
    pending: &mut Option<parser::Pending>,
    text: &str,
) -> Result<Change, Refusal> {
    if text.len() > LONGEST_TEXT {
        return RefusalCode::TooLarge
            .refuse(format!("Text may be {LONGEST_TEXT} bytes long at most."));
    }
    // An answer must fit on a playthrough's line.
    let text = match text.trim() {
        lines if lines.contains(['\n', '\r']) => Cow::from(lines.replace(['\n', '\r'], " ")),
        line => line.into(),
    };
    match must_be_waiting(menu)? {
        Waiting::Prompt(_) => Ok(Change::Answer(text.into())),
        Waiting::Room if menu.reader.room().is_some() || !menu.reader.world.commands.is_empty() => {
            menu.or_flow_choice(&text, parser::read_command(menu.reader, pending, &text))
        }
        _ => menu.or_flow_choice(&text, menu.choice_by_text(&text).map(Change::Choice)),
    }
}

fn meaning_of_position(
    menu: Menu,
    pending: &mut Option<parser::Pending>,
    position: usize,
) -> Result<Change, Refusal> {
    if let Some(choice) = menu.choice_at(position) {
        return Ok(Change::Choice(choice));
    }
    let own = menu.listed_options();
    let in_flow = position
        .checked_sub(own.len())
        .and_then(|at| menu.flow_options(&own).into_iter().nth(at)?.1);
    if let Some(choice) = in_flow {
        return Ok(Change::Choice(choice));
    }
    let options = menu.options();
    let Some(listing) = options.get(position) else {
        let count = options.len();
        return RefusalCode::NotOffered
            .refuse(format!("There is no option {position}: there are {count}, counted from 0."));
    };
    match Line::parse(&listing.line)? {
        Line::Input(input) if !listing.needs_more => meaning(menu, pending, &input),
        _ => RefusalCode::BadArgument.refuse(format!(
            "{} needs arguments, so it cannot be chosen by position.",
            quoted(&listing.signature())
        )),
    }
}
