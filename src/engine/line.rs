//! The grammar of the input line, which the studio, `clew run` and playthroughs share.

use super::{Refusal, RefusalCode, from_json, to_json};
use crate::world::{Ticks, Value};

/// What a player or a game gives a story that waits.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A command, an option's number or label, or a prompt's answer.
    Text(String),
    /// A position among the options on offer, from 0.
    Choose(usize),
    Elapse(Ticks),
    Event {
        name: String,
        args: Vec<Value>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Line<'a> {
    Input(Input),
    /// A debugger command, without its colon.
    Debug(&'a str),
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Refusal> {
        let line = line.trim();
        if let Some(command) = line.strip_prefix(':') {
            let command = command.trim_start();
            let Some(("elapse", time)) = command.split_once(char::is_whitespace) else {
                return Ok(Self::Debug(command));
            };
            let time = Ticks::from_value(&bare(time.trim()))
                .map_err(|why| RefusalCode::BadArgument.because(format!("In `elapse`, {why}.")))?;
            return Ok(Self::Input(Input::Elapse(time)));
        }
        let input = match line.strip_prefix('!') {
            Some(event) => {
                parse_event(event).map_err(|why| RefusalCode::BadRequest.because(why))?
            }
            None => Input::Text(line.strip_prefix('\\').unwrap_or(line).into()),
        };
        Ok(Self::Input(input))
    }
}

/// The line that gives this text to the story as text.
pub fn text_line(text: &str) -> String {
    let needs_escape = text.is_empty() || text.starts_with(['!', ':', '\\']);
    if needs_escape { format!("\\{text}") } else { text.into() }
}

/// The line that injects this event.
pub fn event_line(name: &str, args: &[Value]) -> String {
    let args = args.iter().map(|arg| format!(" {}", argument(arg)));
    format!("!{}{}", word(name), args.collect::<String>())
}

fn argument(value: &Value) -> String {
    match value {
        Value::Str(text) => word(text),
        Value::Entity(entity) => word(&entity.id),
        Value::List(_) | Value::Map(_) => to_json(value).to_string(),
        other => other.to_string(),
    }
}

fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.:/".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) && bare(text).as_str().is_some() {
        text.into()
    } else if text.contains(|c: char| c == '\'' || c.is_control()) {
        serde_json::Value::from(text).to_string()
    } else {
        format!("'{text}'")
    }
}

fn parse_event(mut text: &str) -> Result<Input, String> {
    let mut words = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        let (value, rest) = match first {
            '\'' => single_quoted(&text.trim_start()[1..])?,
            '"' | '[' | '{' => json(text)?,
            _ => {
                let text = text.trim_start();
                let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
                (bare(word), rest)
            }
        };
        words.push(value);
        text = rest;
    }
    let (name, args) = words.split_first().ok_or("Name an event after the `!`.")?;
    Ok(Input::Event { name: name.to_string(), args: args.to_vec() })
}

fn bare(word: &str) -> Value {
    match (word, serde_json::from_str(word)) {
        ("nil", _) => Value::Nil,
        (_, Ok(json @ (serde_json::Value::Number(_) | serde_json::Value::Bool(_)))) => {
            from_json(&json).unwrap_or_else(|_| word.into())
        }
        _ => word.into(),
    }
}

/// As in expressions, two quotes stand for one.
fn single_quoted(mut text: &str) -> Result<(Value, &str), String> {
    let mut value = String::new();
    loop {
        let (part, rest) = text.split_once('\'').ok_or("A quote in this event is never closed.")?;
        value.push_str(part);
        let Some(rest) = rest.strip_prefix('\'') else { return Ok((value.into(), rest)) };
        value.push('\'');
        text = rest;
    }
}

fn json(text: &str) -> Result<(Value, &str), String> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    let json = stream.next().transpose().map_err(|error| {
        format!("Lists, maps and double quotes in an event are written as JSON: {error}.")
    })?;
    Ok((from_json(&json.unwrap_or_default())?, &text[stream.byte_offset()..]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::testing::seeded;

    #[test]
    fn arguments_are_typed_unless_quoted() {
        let args =
            vec!["king's".into(), 3.into(), "3".into(), true.into(), Value::list(vec![1.into()])];
        let event = Input::Event { name: "door slammed".into(), args };
        assert_eq!(Line::parse("!'door slammed' 'king''s' 3 '3' true [1]"), Ok(Line::Input(event)));
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn events_and_text_survive_being_written(name in "(?s).{0,8}", arg in "[ -~\n東]{0,8}") {
            let args = vec![arg.as_str().into(), Value::Float(1.0), Value::Nil];
            let line = event_line(&name, &args);
            prop_assert_eq!(Line::parse(&line), Ok(Line::Input(Input::Event { name, args })));
            let line = text_line(arg.trim());
            prop_assert_eq!(Line::parse(&line), Ok(Line::Input(Input::Text(arg.trim().into()))));
        }

        #[test]
        fn any_line_parses_or_is_refused_in_words(line in "![ -~東]{0,16}") {
            prop_assert!(Line::parse(&line).err().is_none_or(|refusal| !refusal.message.is_empty()));
        }
    }
}
