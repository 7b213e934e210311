//! The folder store, in which a file's path says where its content belongs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::load::json::{Document, Json, Link, MAX_JSON_DEPTH};
use crate::load::keys::{classic_sections, sections};
use crate::load::report::Report;

/// The file that merges into its folder.
const DEFAULT: &str = "DEFAULT";

/// All that is mounted at one path.
#[derive(Default)]
struct Mount {
    /// The key that names it in its parent.
    key: Option<Link>,
    values: Vec<Link>,
    children: BTreeMap<String, Mount>,
}

/// Makes one document of the files that mount, and returns it with the files that do not.
pub fn mount(documents: &[Arc<Document>]) -> (Option<Link>, Vec<&Document>) {
    let (mut top, mut plain) = (Mount::default(), Vec::new());
    for document in documents {
        let Some(root) = Link::root(document).filter(|_| mounts(document)) else {
            plain.push(&**document);
            continue;
        };
        let mut parts = path_parts(document);
        parts.pop_if(|last| *last == DEFAULT);
        let at = parts.into_iter().fold(&mut top, |mount, name| {
            let child = mount.children.entry(name.into()).or_default();
            child.key.get_or_insert_with(|| root.implied(name));
            child
        });
        at.values.push(root);
    }
    (top.merge(), plain)
}

/// Whether a file's path says where its content belongs.
pub fn mounts(document: &Document) -> bool {
    match path_parts(document)[..] {
        [DEFAULT] => true,
        [only] => classic_sections::KEYS.has(only) && !document.root().is_some_and(has_sections),
        ref parts => classic_sections::KEYS.has(parts[0]) && parts.len() <= MAX_JSON_DEPTH,
    }
}

fn path_parts(document: &Document) -> Vec<&str> {
    let path = document.source.path();
    path.rsplit_once('.').map_or(path, |(stem, _)| stem).split('/').collect()
}

/// A whole world may happen to be saved under a section's name.
fn has_sections(root: Json<'_>) -> bool {
    root.entries().any(|(key, value)| {
        classic_sections::KEYS.has(&key) || sections::KEYS.has(&key) && value.is_list()
    })
}

impl Mount {
    fn merge(mut self) -> Option<Link> {
        if self.children.is_empty()
            && (self.values.len() < 2 || !self.values.iter().all(|value| value.json().is_object()))
        {
            return self.values.pop();
        }
        let mut order: Vec<String> = Vec::new();
        for [key, value] in self.values.iter().flat_map(Link::entries) {
            let Some(name) = key.json().as_string().map(|name| name.as_str().to_owned()) else {
                continue;
            };
            let child = self.children.entry(name.clone()).or_default();
            child.key = Some(key);
            // A file of its own comes later, and so overrides an entry.
            child.values.insert(0, value);
            order.push(name);
        }
        order.extend(self.children.keys().cloned());
        let entry = |name: &String| {
            let child = self.children.remove(name)?;
            Some([child.key.clone()?, child.merge()?])
        };
        let entries: Vec<_> = order.iter().filter_map(entry).collect();
        let anchor = self.values.first().or(entries.first().map(|[key, _]| key))?.clone();
        Some(anchor.object(entries))
    }
}

impl Report {
    /// Warns of a `__type` that is not a reference in the place of an id.
    pub fn unknown_type(&mut self, kind: Json<'_>) {
        self.warn("unknown-type", kind.opening(), "this `__type` is ignored");
        self.advise("only a `reference` in place of an id is understood");
    }
}
