//! What is known of one block, option or line.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::source::Digest;

/// An item is only ever matched with one of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Text that is said, or a line of a script.
    Line,
    /// A `say` with several texts.
    Cycle,
    Option,
    /// A list of options, which may be a `pick`.
    Wait,
    Prompt,
    Call,
    Lua,
    Teleport,
    Loop,
    /// Any other block.
    Block,
    /// Code that the compiler added.
    Implied,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub(super) kind: Kind,
    /// Of its text.
    #[serde(with = "hex")]
    pub(super) digest: u64,
    /// The author's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Arc<str>>,
    /// For an option or a wait: a digest of what taking it does. It is 0 if that is nothing.
    #[serde(default, with = "hex", skip_serializing_if = "is_zero")]
    pub(super) body: u64,
    /// The start of its text. Without this, a rewording is known only by its position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<Box<str>>,
    /// The names under which the story keeps values for it, such as a mark or a counter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) names: Vec<Arc<str>>,
    /// The locals that the compiler made for it: a loop's position, or a timer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) locals: Vec<Arc<str>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) options: Vec<Item>,
}

/// Digests are stored in great numbers, so only 40 bits are kept.
pub(super) fn shortened(digest: u64) -> u64 {
    (digest ^ digest >> 40) & ((1 << 40) - 1)
}

/// Spacing makes no difference to it.
pub(super) fn digest(text: &str) -> u64 {
    let words = text.split_whitespace();
    shortened(words.fold(Digest::default(), |digest, word| digest.with(word).with(" ")).0)
}

impl Item {
    pub fn new(kind: Kind, id: Option<&str>, text: &str) -> Self {
        const MOST_KEPT: usize = 120;
        let start = text.trim();
        Self {
            kind,
            digest: digest(text),
            id: id.map(Arc::from),
            body: 0,
            text: Some(start[..start.floor_char_boundary(MOST_KEPT)].into()),
            names: Vec::new(),
            locals: Vec::new(),
            options: Vec::new(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The start of its text, for a message.
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn names(&self) -> &[Arc<str>] {
        &self.names
    }

    pub fn locals(&self) -> &[Arc<str>] {
        &self.locals
    }

    /// Whether the author gave it an id.
    pub fn has_id(&self) -> bool {
        self.id.is_some()
    }

    pub(super) fn is_identical(&self, other: &Self) -> bool {
        (self.kind, self.digest, self.body, &self.id)
            == (other.kind, other.digest, other.body, &other.id)
    }
}

/// Most items of a stored outline have only a kind and a digest.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an outline has an item that cannot be read")]
pub(super) enum StoredItem {
    Short(Kind, #[serde(with = "hex")] u64),
    Whole(Item),
}

impl From<Item> for StoredItem {
    fn from(item: Item) -> Self {
        let short = || Self::Short(item.kind, item.digest);
        if Item::from(short()) == item { short() } else { Self::Whole(item) }
    }
}

impl From<StoredItem> for Item {
    fn from(stored: StoredItem) -> Self {
        match stored {
            StoredItem::Short(kind, digest) => {
                Self { digest, text: None, ..Self::new(kind, None, "") }
            }
            StoredItem::Whole(item) => item,
        }
    }
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{number:#x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        let text = String::deserialize(deserializer)?;
        u64::from_str_radix(text.trim_start_matches("0x"), 16).map_err(D::Error::custom)
    }
}
