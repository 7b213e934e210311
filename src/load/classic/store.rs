//! The folder store, in which a file's path says where its content belongs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::load::json::{Document, Json, Link, MAX_JSON_DEPTH};
use crate::load::report::Report;
use crate::load::sections::{CLASSIC_SECTIONS, SECTIONS};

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
        let path = document.source.path();
        let mut parts: Vec<_> =
            path.rsplit_once('.').map_or(path, |(stem, _)| stem).split('/').collect();
        let mounts = (CLASSIC_SECTIONS.contains(&parts[0]) || parts == [DEFAULT])
            && parts.len() <= MAX_JSON_DEPTH;
        let Some(root) = Link::root(document).filter(|_| mounts) else {
            plain.push(&**document);
            continue;
        };
        if parts.len() == 1 && parts != [DEFAULT] && has_sections(root.json()) {
            plain.push(&**document);
            continue;
        }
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

/// A whole world may happen to be saved under a section's name.
fn has_sections(root: Json<'_>) -> bool {
    root.entries().any(|(key, value)| {
        CLASSIC_SECTIONS.contains(&&*key) || SECTIONS.contains(&&*key) && value.is_list()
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
        let message =
            "this `__type` is ignored: only a `reference` in place of an id is understood";
        self.warn("unknown-type", kind.opening(), message);
    }
}
