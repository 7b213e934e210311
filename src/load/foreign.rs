//! Tells the JSON files of other tools, and those that Clew itself writes, from a world's.

use super::json::Document;
use super::sections::holds_world;

/// The keys that only Clew's saves and compiled ink have.
const FORMATS: [&str; 3] = ["clew_save", "clew_state", "inkVersion"];
/// Keys of Clew's reports and of any JSON Schema.
const REPORTS: [&str; 3] = ["diagnostics", "findings", "definitions"];
/// How the names of tools' files start, before `.json`.
const TOOLS: [&str; 8] = [
    "package",
    "package-lock",
    "npm-shrinkwrap",
    "tsconfig",
    "jsconfig",
    "composer",
    "deno",
    "luarc",
];

/// Whether a file is no part of the world, and is passed over in silence.
pub fn is_foreign(document: &Document) -> bool {
    let has_any = |keys: &[&str]| {
        document.root().is_some_and(|root| keys.iter().any(|key| root.get(key).is_some()))
    };
    let name = document.source.path().rsplit('/').next().unwrap_or_default();
    let is_of_tool = name.split('.').next().is_some_and(|stem| TOOLS.contains(&stem));
    let is_known =
        is_of_tool || has_any(&REPORTS) || has_any(&["$schema"]) && has_any(&["properties"]);
    has_any(&FORMATS) || is_known && !document.root().is_some_and(holds_world)
}
