//! Reads a request, and says exactly what is wrong with a bad one.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value as Json};

use crate::engine::{Assignments, Input, Refusal, RefusalCode, from_json};
use crate::world::{Ticks, Value};

pub const MAX_REQUEST_BYTES: usize = 16 << 20;
/// Two bytes of JSON can become a hundred in memory, so values are counted before they are read.
const MAX_VALUES: usize = 250_000;
const MAX_VALUES_IN_A_SAVE: usize = 2_000_000;

#[derive(Debug)]
pub enum Request {
    Play {
        input: Input,
        set: Assignments,
        wait: Option<u64>,
    },
    Get(String),
    Save {
        with_history: bool,
    },
    Load(Json),
    Undo,
    Restart {
        seed: Option<u64>,
    },
    Transcript,
    Playthrough,
    /// `None` is the language that the story is written in.
    Locale(Option<String>),
    /// A debugger command, without its colon.
    Debug(String),
}

/// The key that says what a request is.
#[derive(Clone, Copy)]
enum Kind {
    Text,
    Choose,
    Event,
    Elapse,
    Get,
    Save,
    Load,
    Undo,
    Restart,
    Transcript,
    Playthrough,
    Locale,
    Debug,
}

const KINDS: &[(&str, Kind)] = &[
    ("text", Kind::Text),
    ("choose", Kind::Choose),
    ("event", Kind::Event),
    ("elapse", Kind::Elapse),
    ("get", Kind::Get),
    ("save", Kind::Save),
    ("load", Kind::Load),
    ("undo", Kind::Undo),
    ("restart", Kind::Restart),
    ("transcript", Kind::Transcript),
    ("playthrough", Kind::Playthrough),
    ("locale", Kind::Locale),
    ("debug", Kind::Debug),
];

/// A request or why there is none, with the id that the reply must echo either way.
#[derive(Debug)]
pub struct Envelope {
    pub id: Option<Json>,
    pub request: Result<Request, Refusal>,
}

impl Envelope {
    pub fn parse(text: &str) -> Self {
        if let Err(refusal) = check_request_size(text) {
            return Self { id: id_alone(text), ..refusal.into() };
        }
        match serde_json::from_str::<Map<String, Json>>(text) {
            Ok(mut fields) => Self { id: fields.remove("id"), request: Fields(fields).request() },
            Err(cause) => bad(format!("A request is one JSON object on a line: {cause}.")).into(),
        }
    }
}

impl From<Refusal> for Envelope {
    fn from(refusal: Refusal) -> Self {
        Self { id: None, request: Err(refusal) }
    }
}

fn check_request_size(text: &str) -> Result<(), Refusal> {
    #[derive(serde::Deserialize)]
    struct Load {
        #[serde(rename = "load")]
        _save: IgnoredAny,
    }
    if text.len() > MAX_REQUEST_BYTES {
        return Err(too_long());
    }
    let check = |limit| check_values(text, b"", limit);
    check(MAX_VALUES).or_else(|refusal| match serde_json::from_str::<Load>(text) {
        Ok(_) => check(MAX_VALUES_IN_A_SAVE),
        Err(_) => Err(refusal),
    })
}

/// Holds a typed event or debugger command to a request's limit on values.
pub fn check_line_size(line: &str) -> Result<(), Refusal> {
    match line.trim_start().bytes().next() {
        Some(b'!') => check_values(line, b" \t", MAX_VALUES),
        Some(b':') => check_values(line, b"", MAX_VALUES),
        _ => Ok(()),
    }
}

pub fn too_long() -> Refusal {
    let limit = MAX_REQUEST_BYTES >> 20;
    RefusalCode::TooLarge.because(format!("A line may be {limit} MiB long at most."))
}

/// Counts the places outside strings where a value may start.
fn check_values(text: &str, other_separators: &[u8], limit: usize) -> Result<(), Refusal> {
    let (mut count, mut quote, mut before) = (0, None, b' ');
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next().filter(|_| text.len() > limit) {
        match (quote, byte) {
            (Some(b'"'), b'\\') => drop(bytes.next()),
            (Some(_), _) => quote = quote.filter(|quote| *quote != byte),
            (None, b'"' | b'\'') if b" \t[{,:'".contains(&before) => quote = Some(byte),
            (None, _) => {
                count += usize::from(b",[{".contains(&byte) || other_separators.contains(&byte))
            }
        }
        before = byte;
    }
    if count > limit {
        return RefusalCode::TooLarge.refuse(format!("A request may hold {limit} values at most."));
    }
    Ok(())
}

/// The id of a request that is too large to read, if it is a number or a string.
fn id_alone(text: &str) -> Option<Json> {
    #[derive(serde::Deserialize)]
    struct WithId<T> {
        id: T,
    }
    let number = serde_json::from_str(text).map(|WithId::<serde_json::Number> { id }| id.into());
    number.or_else(|_| serde_json::from_str(text).map(|WithId::<String> { id }| id.into())).ok()
}

fn bad(message: impl Into<String>) -> Refusal {
    RefusalCode::BadRequest.because(message)
}

/// The keys of a request that have not been read yet.
pub(super) struct Fields(pub Map<String, Json>);

impl Fields {
    fn request(mut self) -> Result<Request, Refusal> {
        // Values on their own are an input in which no time passes.
        if self.0.contains_key("set") && !KINDS.iter().any(|(key, _)| self.0.contains_key(*key)) {
            self.0.insert("elapse".into(), 0.into());
        }
        let kinds: Vec<_> = KINDS.iter().filter(|(key, _)| self.0.contains_key(*key)).collect();
        let [&(key, kind)] = kinds[..] else {
            let keys: Vec<_> = KINDS.iter().map(|(key, _)| *key).collect();
            return Err(bad(format!(
                "A request has exactly one of `{}`, or only `set`.",
                keys.join("`, `")
            )));
        };
        let input = match kind {
            Kind::Text => Input::Text(self.take(key)?),
            Kind::Choose => Input::Choose(self.take(key)?),
            Kind::Event => {
                let args = self.take_or_default::<Vec<Json>>("args")?;
                let args = args.iter().map(value).collect::<Result<_, _>>()?;
                Input::Event { name: self.take(key)?, args }
            }
            Kind::Elapse => {
                Input::Elapse(Ticks::from_value(&Value::Float(self.take(key)?)).map_err(|why| {
                    RefusalCode::BadArgument.because(format!("In `elapse`, {why}."))
                })?)
            }
            _ if self.0.contains_key("set") => {
                return Err(bad(format!("`set` cannot go beside `{key}`.")));
            }
            Kind::Get => return self.take_code(key).map(Request::Get),
            Kind::Load => return Ok(Request::Load(self.0.remove(key).unwrap_or_default())),
            Kind::Locale => return self.take(key).map(Request::Locale),
            Kind::Debug => return self.take_code(key).map(Request::Debug),
            _ if !self.take::<bool>(key)? => return Err(bad(format!("`{key}` must be true."))),
            Kind::Save => {
                return Ok(Request::Save { with_history: self.take_or_default("history")? });
            }
            Kind::Undo => return Ok(Request::Undo),
            Kind::Restart => return Ok(Request::Restart { seed: self.take("seed")? }),
            Kind::Transcript => return Ok(Request::Transcript),
            Kind::Playthrough => return Ok(Request::Playthrough),
        };
        let set = self.take_or_default::<Map<String, Json>>("set")?;
        let set = set.iter().map(|(name, json)| Ok((name.as_str().into(), value(json)?)));
        let set = set.collect::<Result<_, Refusal>>()?;
        Ok(Request::Play { input, set, wait: self.take("wait")? })
    }

    /// Code can spell a list too.
    fn take_code(&mut self, key: &str) -> Result<String, Refusal> {
        let code: String = self.take(key)?;
        check_values(&code, b"", MAX_VALUES).map(|()| code)
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, Refusal> {
        let mut json = self.0.remove(key).unwrap_or_default();
        make_whole_floats_integers(&mut json);
        serde_json::from_value(json)
            .map_err(|cause| bad(format!("`{key}` is wrong: {:.200}.", cause.to_string())))
    }

    /// A JSON library that has one type for lists and maps may write an empty one as the other.
    pub fn take_or_default<T: DeserializeOwned + Default>(
        &mut self,
        key: &str,
    ) -> Result<T, Refusal> {
        match self.0.get(key) {
            Some(Json::Array(items)) if items.is_empty() => Ok(T::default()),
            Some(Json::Object(map)) if map.is_empty() => Ok(T::default()),
            _ => Ok(self.take::<Option<T>>(key)?.unwrap_or_default()),
        }
    }
}

/// Many JSON libraries have one type of number, and write `3` as `3.0`.
fn make_whole_floats_integers(json: &mut Json) {
    /// Past this, a float no longer tells neighbouring integers apart.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match json {
        Json::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() <= EXACT);
            whole.into_iter().for_each(|whole| *number = (whole as i64).into());
        }
        Json::Array(items) => items.iter_mut().for_each(make_whole_floats_integers),
        Json::Object(map) => map.values_mut().for_each(make_whole_floats_integers),
        _ => {}
    }
}

fn value(json: &Json) -> Result<Value, Refusal> {
    from_json(json).map_err(|why| RefusalCode::TooLarge.because(why))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_floats_are_integers() {
        let text = r#"{"event": "e", "args": [3.0, 2.5, 1e300], "set": {"n": [1.0]}, "wait": 2e0}"#;
        let Ok(Request::Play { input: Input::Event { args, .. }, set, wait }) =
            Envelope::parse(text).request
        else {
            panic!()
        };
        assert!(matches!(args[..], [Value::Int(3), Value::Float(_), Value::Float(_)]));
        assert_eq!((set[0].1.to_string(), wait), ("[1]".into(), Some(2)));
        let choice = Envelope::parse(r#"{"choose": 1.0, "set": []}"#).request;
        assert!(matches!(choice, Ok(Request::Play { input: Input::Choose(1), .. })));
        assert!(Envelope::parse(r#"{"choose": 0.5}"#).request.is_err());
    }

    #[test]
    fn too_many_values_are_refused_unread_but_long_text_is_not() {
        let many = "0,".repeat(MAX_VALUES);
        let envelope = Envelope::parse(&format!(r#"{{"event":"e","args":[{many}0],"id":7}}"#));
        assert_eq!(envelope.request.unwrap_err().code, RefusalCode::TooLarge);
        assert_eq!(envelope.id, Some(7.into()));
        for text in
            [format!(r#"{{"event":"e","args":["\"{many}"]}}"#), format!(r#"{{"load":[{many}0]}}"#)]
        {
            assert!(Envelope::parse(&text).request.is_ok());
        }
        assert!(Envelope::parse(&format!(r#"{{"get":"[{many}0]"}}"#)).request.is_err());
        assert!(check_line_size(&format!("!e king's {}", many.replace(',', " "))).is_err());
        assert!(check_line_size(&format!("!e 'a''{many}'")).is_ok());
    }
}
