//! `clew new`, and the `--sample` flag that it shares with the studio.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::Verdict;
use crate::host::samples::{self, SAMPLES, Sample};
use crate::source::printable;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from a copy of this sample
    #[arg(long, value_name = "NAME", ignore_case = true)]
    sample: Option<Sample>,
    /// Start a story in ink, and not a world in JSON
    #[arg(long, conflicts_with = "sample")]
    ink: bool,
}

pub(super) fn run(Options { folder, sample, ink }: &Options) -> anyhow::Result<Verdict> {
    match sample {
        Some(sample) => sample.copy_to(folder)?,
        None if *ink => samples::new_ink_story(folder)?,
        None => samples::new_world(folder)?,
    }
    let path = folder.to_string_lossy();
    let argument = shlex::try_quote(&path)?;
    writeln!(io::stdout(), "Your world is ready. Open it with: clew {}", printable(&argument))?;
    Ok(Verdict::Fine)
}

impl ValueEnum for Sample {
    fn value_variants<'a>() -> &'a [Self] {
        SAMPLES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.summary))
    }
}
