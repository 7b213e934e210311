//! Reads a request, and says exactly what is wrong with a bad one.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use crate::debug::Command;
use crate::engine::{Assignments, Input, Refusal, RefusalCode, from_json};

const KINDS: [&str; 7] = ["text", "choose", "event", "get", "save", "load", "debug"];

#[derive(Debug)]
pub enum Request {
    Play { input: Input, set: Assignments, wait: Option<u64> },
    Get(String),
    Save,
    Load(Json),
    Debug(Command),
}

/// A request or why there is none, with the id that the reply must echo either way.
#[derive(Debug)]
pub struct Envelope {
    pub id: Option<Json>,
    pub request: Result<Request, Refusal>,
}

impl Envelope {
    /// Takes what [`crate::host::lines::Lines`] gives.
    pub fn parse(line: Result<String, Refusal>) -> Self {
        let not_json = |cause| bad(format!("A request is one JSON object on a line: {cause}."));
        match line
            .and_then(|line| serde_json::from_str::<Map<String, Json>>(&line).map_err(not_json))
        {
            Ok(mut fields) => Self { id: fields.remove("id"), request: Fields(fields).request() },
            Err(refusal) => Self { id: None, request: Err(refusal) },
        }
    }
}

fn bad(message: String) -> Refusal {
    RefusalCode::BadRequest.because(message)
}

struct Fields(Map<String, Json>);

impl Fields {
    fn request(mut self) -> Result<Request, Refusal> {
        let kinds: Vec<_> = KINDS.into_iter().filter(|kind| self.0.contains_key(*kind)).collect();
        let [kind] = kinds[..] else {
            return Err(bad(format!("A request has exactly one of `{}`.", KINDS.join("`, `"))));
        };
        let input = match kind {
            "text" => Input::Text(self.take(kind)?),
            "choose" => Input::Choose(self.take(kind)?),
            "event" => {
                let args = self.take::<Option<Vec<Json>>>("args")?.unwrap_or_default();
                Input::Event {
                    name: self.take(kind)?,
                    args: args.iter().map(value).collect::<Result<_, _>>()?,
                }
            }
            _ if self.0.contains_key("set") => {
                return Err(bad("`set` goes beside `text`, `choose` or `event`.".into()));
            }
            "get" => return self.take(kind).map(Request::Get),
            "load" => return self.take(kind).map(Request::Load),
            "debug" => return self.take::<String>(kind)?.parse().map(Request::Debug),
            _ => {
                return self
                    .take::<bool>(kind)?
                    .then_some(Request::Save)
                    .ok_or_else(|| bad("`save` must be true.".into()));
            }
        };
        let set = self.take::<Option<Map<String, Json>>>("set")?.unwrap_or_default();
        let set = set.iter().map(|(name, json)| Ok((name.as_str().into(), value(json)?)));
        Ok(Request::Play {
            input,
            set: set.collect::<Result<_, Refusal>>()?,
            wait: self.take("wait")?,
        })
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, Refusal> {
        let json = self.0.remove(key).unwrap_or_default();
        serde_json::from_value(json)
            .map_err(|cause| bad(format!("`{key}` is wrong: {:.200}.", cause.to_string())))
    }
}

fn value(json: &Json) -> Result<crate::world::Value, Refusal> {
    from_json(json).map_err(|why| RefusalCode::TooLarge.because(why))
}
