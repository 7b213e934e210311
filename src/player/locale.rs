//! Compiles a world's files in one of its languages.

use std::sync::Arc;

use crate::engine::{Refusal, RefusalCode};
use crate::load::{Loaded, Loader};
use crate::locale::Locale;
use crate::source::Sources;
use crate::world::World;

/// `None` is the language that the story is written in.
pub fn find_locale(sources: &Sources, name: Option<&str>) -> Result<Option<Locale>, Refusal> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(None) };
    Locale::find(sources, name)
        .map_err(|why| RefusalCode::BadArgument.because(format!("In `locale`, {why}.")))
}

pub fn load_in(sources: &Sources, locale: Option<Locale>) -> Loaded {
    let mut loader = Loader::default();
    loader.set_locale(locale);
    loader.load(sources)
}

/// The world in the language that it is written in, which is the one that playthroughs use.
pub fn untranslated(world: &Arc<World>) -> Arc<World> {
    let source =
        world.translation.locale.as_ref().and_then(|_| load_in(&world.sources, None).world);
    source.unwrap_or_else(|| world.clone())
}
