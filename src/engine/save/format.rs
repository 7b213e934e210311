//! What a save holds, and its JSON.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::flows::SavedFlow;
use super::frames::SavedFrame;
use super::places::Outlines;
use super::portable;
use super::values::SavedValues;
use super::version1::Repair;
use crate::engine::{Heard, Recorded, Refusal, RefusalCode, ink, parser};
use crate::world::{Ending, Value};

pub(super) const VERSION: u64 = 2;

/// A story's state with no tie to one compiled world. One that was read from version 1 stays so.
#[derive(Clone, Debug, PartialEq)]
pub struct Save(pub(super) Contents);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Contents {
    pub clew_save: u64,
    pub seed: u64,
    pub values: SavedValues,
    /// Outermost first.
    pub calls: Vec<SavedFrame>,
    /// In the order in which they started, where that can matter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<SavedFlow>,
    /// The time that was still to pass, if the story was paused in the middle of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub elapsing: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forced_rolls: Vec<Value>,
    /// The global conditions that the last input fired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fired: Option<Vec<Arc<str>>>,
    pub has_progressed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parser: parser::Memory,
    /// What ink had written and not yet said.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writer: ink::Writer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lua: Option<InsideLua>,
    /// The input that faulted before any block ran. The rest of the save is from before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<Recorded>,
    #[serde(default, skip_serializing_if = "Outlines::is_empty")]
    pub outlines: Outlines,
    /// A save of version 1 has been through a library that has no integers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_only_floats: bool,
}

/// The rest of the save is from before the `lua` block, and this leads from there to the present.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct InsideLua {
    /// The stops that had been passed before the block.
    pub step: u64,
    pub since: Vec<Recorded>,
    /// If the call was not waiting: what it had put out since the last change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heard: Option<Heard>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Save {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
            RefusalCode::BadFile.because(format!("This is not a save, or it is damaged: {cause}."))
        })?;
        Self::from_json(&json)
    }

    pub fn from_json(json: &Json) -> Result<Self, Refusal> {
        let Some(version) = json.get("clew_save").and_then(Json::as_number) else {
            return RefusalCode::BadFile
                .refuse("This is not a Clew save: it has no `clew_save` version.");
        };
        let plain = match portable::whole(version).as_u64() {
            Some(VERSION) => portable::decode(json),
            Some(1) => Repair { has_only_floats: version.is_f64() }.apply(json, "", 0),
            _ => {
                return RefusalCode::BadFile.refuse(format!(
                    "This save is of version {version}, and this Clew reads up to version {VERSION}. A newer Clew may open it."
                ));
            }
        };
        let mut contents = Contents::deserialize(plain).map_err(|cause| {
            RefusalCode::BadFile.because(format!("This save is damaged: {cause}."))
        })?;
        contents.has_only_floats |= contents.clew_save == 1 && version.is_f64();
        Ok(Self(contents))
    }

    pub fn to_json(&self) -> Json {
        // Every map in a save has strings for keys, so this cannot fail.
        let plain = serde_json::to_value(&self.0).unwrap_or_default();
        if self.0.clew_save == 1 { plain } else { portable::encode(plain) }
    }
}

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Json::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
