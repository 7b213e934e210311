//! A world's files in memory, places in them, and the problems found there.

mod atom;
#[cfg(feature = "studio")]
pub mod columns;
mod diagnostic;
mod digest;
mod edit;
mod file;
mod names;
mod printable;

pub use atom::{Atom, AtomMap, AtomSet};
pub use diagnostic::*;
pub use digest::Digest;
pub use edit::{Shift, Splice, changed_range};
pub use file::{FileId, FileKind, Location, SourceFile, Sources, Span};
pub use names::*;
pub use printable::printable;
