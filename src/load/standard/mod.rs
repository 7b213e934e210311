//! Links the standard library into a world.
//!
//! The library is a WDL++ file, `standard.json`, that is loaded beside the world's own. This module
//! adds what WDL++ cannot say: it compiles rules, and generates the code that calls them.

mod dispatch;
mod messages;
mod rules;
#[cfg(test)]
mod tests;
mod things;

use std::sync::{Arc, LazyLock};

use super::json::Json;
use super::link::Linker;
use super::report::Report;
use super::sections::Sections;
use crate::source::{SourceFile, fold};
use crate::world::Library;

const NAME: &str = "standard";
/// No file on disk has this path.
const PATH: &str = "<standard>.json";

static SOURCE: LazyLock<Arc<SourceFile>> =
    LazyLock::new(|| SourceFile::new(PATH, include_str!("standard.json")).into());

/// The library's file, if the world uses it.
pub fn source(sections: &Sections<'_>, report: &mut Report) -> Option<Arc<SourceFile>> {
    for unknown in wanted(sections).filter(|json| !is_standard(json)) {
        let message = format!("this is ignored, because the only library is `{NAME}`");
        report.warn("unknown-id", unknown.opening(), message);
    }
    is_used(sections).then(|| SOURCE.clone())
}

fn wanted<'a>(sections: &Sections<'a>) -> impl Iterator<Item = Json<'a>> {
    sections.uses.iter().flat_map(|&json| json.items().chain((!json.is_list()).then_some(json)))
}

fn is_standard(json: &Json<'_>) -> bool {
    json.as_string().is_some_and(|name| fold(&name) == NAME)
}

fn is_used(sections: &Sections<'_>) -> bool {
    wanted(sections).any(|json| is_standard(&json))
}

/// Adds the library's rules, and those of its actions that the world has not replaced.
pub fn merge<'a>(root: Json<'a>, sections: &mut Sections<'a>, _: &mut Report) {
    let entries = |key| root.get(key).into_iter().flat_map(Json::items);
    let replaced: Vec<_> =
        sections.actions.iter().filter_map(|&it| dispatch::standard_id(it)).collect();
    let is_kept =
        |action: &Json<'_>| dispatch::standard_id(*action).is_none_or(|id| !replaced.contains(&id));
    sections.actions.extend(entries("actions").filter(is_kept));
    sections.rules.extend(entries("rules"));
}

pub fn declare(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    if is_used(sections) {
        linker.world.standard = Some(Library::default());
        dispatch::declare(linker, sections);
    }
}

pub fn define(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    let rewordings = messages::define(linker, sections);
    if linker.world.standard.is_none() {
        messages::report_unknown(linker, &rewordings, &[]);
        for rule in sections.rules.iter().take(1) {
            let message =
                format!("rules are ignored unless the world says `\"uses\": [\"{NAME}\"]`");
            linker.report.warn("unknown-key", rule.opening(), message);
        }
        return;
    }
    let mut library = Library::default();
    things::check(linker, sections);
    let groups = rules::define(linker, sections, &rewordings, &mut library);
    messages::report_unknown(linker, &rewordings, &library.rules);
    dispatch::define(linker, sections, groups, &mut library);
    library.lights = things::lights(&linker.world);
    library.displays = things::displays(&linker.world);
    linker.world.standard = Some(library);
}
