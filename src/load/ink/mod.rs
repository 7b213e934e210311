//! Links ink into a world.

use super::link::Linker;
use super::sections::Sections;

pub fn declare(_: &mut Linker<'_>, _: &Sections<'_>) {}

pub fn define(_: &mut Linker<'_>, _: &Sections<'_>) {}
