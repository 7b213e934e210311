//! `clew map`.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::ensure;

use super::verdict::Verdict;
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
    /// Which diagram to write, of a map that is too large for one in Mermaid
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::MIN)]
    part: NonZeroUsize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Mermaid,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Verdict> {
    let (_, world) = super::world::load(&options.world)?;
    let map = Map::new(&world, if options.flow { Kind::Flow } else { Kind::of(&world) });
    let mut out = BufWriter::new(io::stdout().lock());
    match options.format {
        Format::Text => map.write_text(&mut out),
        Format::Dot => map.write_dot(&mut out),
        Format::Mermaid => out.write_all(part(map.mermaid(), options.part.get())?.as_bytes()),
    }?;
    out.flush()?;
    Ok(Verdict::Fine)
}

fn part(mut parts: Vec<String>, number: usize) -> anyhow::Result<String> {
    let count = parts.len();
    ensure!(number <= count, "there is no part {number}: the last is {count}");
    if count > 1 {
        let news =
            format!("the map is too large for one diagram, so this is part {number} of {count}");
        writeln!(io::stderr(), "clew: {news}; `--part N` writes the others")?;
    }
    Ok(parts.swap_remove(number - 1))
}
