//! `clew map`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::Verdict;
use crate::map::{Kind, Map};

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// How to write it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show the flow between actions, even if there are rooms
    #[arg(long)]
    flow: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Mermaid,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Verdict> {
    let (_, world) = super::load(&options.world)?;
    let map = Map::new(&world, if options.flow { Kind::Flow } else { Kind::of(&world) });
    let mut out = BufWriter::new(io::stdout().lock());
    match options.format {
        Format::Text => map.write_text(&mut out),
        Format::Dot => map.write_dot(&mut out),
        Format::Mermaid => map.write_mermaid(&mut out),
    }?;
    out.flush()?;
    Ok(Verdict::Fine)
}
