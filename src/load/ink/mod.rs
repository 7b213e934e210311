//! Links ink into a world.

use super::link::Linker;
use super::sections::Sections;

/// What is kept of ink from one load to the next.
#[derive(Default)]
pub struct Ink {}

pub fn declare(_: &mut Linker<'_>, _: &Sections<'_>) {}

pub fn define(_: &mut Linker<'_>, _: &Sections<'_>) {}
