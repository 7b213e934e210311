//! Ids for texts, for files that people read: translations and voice scripts.

use rustc_hash::FxHashMap;

use super::item::digest;

/// Gives the texts of one routine or entity their ids. An id depends on the text and not on its
/// position, so it holds while other texts come and go. [`super::align`] follows a text that is reworded.
pub struct Ids {
    scope: String,
    given: FxHashMap<u32, u32>,
}

impl Ids {
    pub fn new(scope: &str) -> Self {
        Self { scope: scope.into(), given: FxHashMap::default() }
    }

    /// The id of the next text in source order: the author's, or else `SCOPE-DIGEST`, with a number
    /// after it for a text that has come before.
    pub fn next(&mut self, authors_id: Option<&str>, text: &str) -> String {
        let digest = digest(text) as u32;
        // A text with an id counts too, so that pinning one id does not renumber its repeats.
        let count = *self.given.entry(digest).and_modify(|count| *count += 1).or_insert(1);
        match (authors_id, count) {
            (Some(id), _) => id.into(),
            (None, 1) => format!("{}-{digest:08x}", self.scope),
            (None, _) => format!("{}-{digest:08x}-{count}", self.scope),
        }
    }
}
