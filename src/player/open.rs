//! Starts a [`Player`] from a JSON object that names a world and its settings.

use std::collections::BTreeMap;

use super::locale::{find_locale, load_in};
use super::play::Player;
use super::request::Fields;
use crate::engine::{Limits, Refusal, RefusalCode, Settings};
use crate::files;
use crate::source::{Diagnostic, Sources};

/// Further errors are only counted.
const MAX_ERRORS_SHOWN: usize = 20;

pub fn open(options: &str) -> Result<Player, Refusal> {
    let fields = serde_json::from_str(options).map_err(|cause| {
        RefusalCode::BadRequest.because(format!("The options are one JSON object: {cause}."))
    })?;
    let mut fields = Fields(fields);
    let (sources, settings) = (sources(&mut fields)?, settings(&mut fields)?);
    let locale = find_locale(&sources, fields.take::<Option<String>>("locale")?.as_deref())?;
    if let Some(key) = fields.0.keys().next() {
        return RefusalCode::BadRequest.refuse(format!("`{key:.80}` is not an option."));
    }
    let loaded = load_in(&sources, locale);
    let world = loaded.world.ok_or_else(|| errors(&loaded.diagnostics, &sources))?;
    Ok(Player::new(world, settings))
}

fn sources(fields: &mut Fields) -> Result<Sources, Refusal> {
    let path: Option<String> = fields.take("path")?;
    match (path, fields.take::<Option<BTreeMap<String, String>>>("files")?) {
        (None, Some(texts)) => Ok(files::from_memory(texts)),
        #[cfg(not(target_family = "wasm"))]
        (Some(path), None) => files::read(path.as_ref())
            .map(|files| files.sources)
            .map_err(|cause| RefusalCode::BadFile.because(format!("Not opened: {cause}."))),
        _ => RefusalCode::BadRequest.refuse("The options have either `path` or `files`."),
    }
}

fn settings(fields: &mut Fields) -> Result<Settings, Refusal> {
    let Limits { steps, depth, output, memory } = Limits::default();
    let limits = Limits {
        steps: fields.take::<Option<_>>("max_steps")?.unwrap_or(steps),
        depth: fields.take::<Option<_>>("max_depth")?.unwrap_or(depth),
        output: fields.take::<Option<_>>("max_output")?.unwrap_or(output),
        memory: fields.take::<Option<_>>("max_memory")?.unwrap_or(memory),
    };
    Ok(Settings { seed: fields.take_or_default("seed")?, limits })
}

fn errors(diagnostics: &[Diagnostic], sources: &Sources) -> Refusal {
    let mut errors = diagnostics.iter().filter(|it| it.is_error());
    let shown = errors.by_ref().take(MAX_ERRORS_SHOWN);
    let mut lines: Vec<_> = shown.map(|error| error.summary(sources)).collect();
    lines.extend(Some(errors.count()).filter(|&more| more > 0).map(|it| format!("and {it} more")));
    RefusalCode::BadWorld.because(lines.join("\n"))
}
