//! `clew test`: run a world's playthroughs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use clap::builder::styling::{AnsiColor, Style};

use super::Verdict;
use crate::engine::Settings;
use crate::files;
use crate::host::{atomic, bless};
use crate::playthrough::coverage::{Coverage, Unit};
use crate::playthrough::{self, Failure};
use crate::source::{SourceFile, printable};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Run only the playthroughs whose file names hold one of these
    names: Vec<String>,
    /// Rewrite each playthrough's output lines to what the story now says, in the newest format
    #[arg(long)]
    bless: bool,
    /// Report the blocks, options and Lua lines that ran
    #[arg(long)]
    coverage: bool,
    /// Write the coverage to this file, in LCOV's format
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

pub(super) fn run(options: &Options, settings: Settings) -> anyhow::Result<Verdict> {
    let (files, world) = super::load(&options.world)?;
    let mut out = anstream::stdout().lock();
    let (mut routes, mut failed, mut blessed, mut outdated) = (Vec::new(), 0, 0, 0);
    for file in chosen(options)? {
        let result = playthrough::run(&world, settings, &file, &Arc::default());
        let name = printable(file.path());
        match (&result.mismatch, &result.error) {
            (mismatch, None)
                if options.bless
                    && (mismatch.is_some() || (result.is_outdated && files.root.is_some())) =>
            {
                let root = files.root.as_ref().context("a zip is read-only")?;
                bless(root, &file, &playthrough::blessed(&world, settings, &file))
                    .with_context(|| name.to_string())?;
                writeln!(out, "{GOOD}blessed{GOOD:#} {name}")?;
                blessed += 1;
            }
            (None, None) => writeln!(out, "{GOOD}ok{GOOD:#}      {name}")?,
            _ => {
                writeln!(out, "{BAD}FAILED{BAD:#}  {name}")?;
                result.failures().try_for_each(|failure| show(failure, &name, &mut out))?;
                failed += 1;
            }
        }
        outdated += usize::from(result.is_outdated && !options.bless);
        routes.push(result.route);
    }
    if outdated > 0 {
        writeln!(
            out,
            "{outdated} of version 1, which does not check endings, speakers, ids or tags: `--bless` upgrades"
        )?;
    }
    writeln!(out, "{}: {}", printable(&files.name), tally(routes.len(), failed, blessed))?;
    if options.coverage || options.lcov.is_some() {
        let coverage = Coverage::measure(&world, settings, &routes);
        if let Some(path) = &options.lcov {
            let text = coverage.lcov(files.root.as_deref().unwrap_or(Path::new("")));
            atomic::write(path, text.as_bytes()).with_context(|| path.display().to_string())?;
        }
        if options.coverage {
            summarise(&coverage, &mut out)?;
        }
    }
    Ok(Verdict::findings_if(failed > 0))
}

fn chosen(options: &Options) -> anyhow::Result<Vec<SourceFile>> {
    let mut files = files::playthroughs(&options.world)?;
    let names = &options.names;
    files.retain(|file| names.is_empty() || names.iter().any(|name| file.path().contains(name)));
    if files.is_empty() && !names.is_empty() {
        bail!("no playthrough in `tests` has `{}` in its name", names.join("` or `"));
    }
    Ok(files)
}

fn show(failure: &Failure, file: &str, out: &mut impl Write) -> io::Result<()> {
    let text = format!("{file}:{}: {}", failure.line, printable(&failure.message));
    for row in text.lines() {
        let style = match row.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()) {
            rest if rest.starts_with("- ") => BAD,
            rest if rest.starts_with("+ ") => GOOD,
            _ => Style::new(),
        };
        writeln!(out, "  {style}{row}{style:#}")?;
    }
    Ok(())
}

fn tally(total: usize, failed: usize, blessed: usize) -> String {
    let passed = total - failed - blessed;
    match (total, blessed) {
        (0, _) => "no playthroughs in `tests`; play a while, then type `:record NAME`".into(),
        (_, 0) => format!("{passed} passed, {failed} failed"),
        _ => format!("{passed} passed, {blessed} blessed, {failed} failed"),
    }
}

fn summarise(coverage: &Coverage, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nCoverage")?;
    for unit in Unit::ALL {
        if let (run, total @ 1..) = coverage.tally(unit) {
            writeln!(out, "  {:<10}{:>4}%  {run} of {total}", unit.plural(), run * 100 / total)?;
        }
    }
    for (file, marks) in coverage.marks() {
        let gaps = marks.chunk_by(|a, b| a.1 == b.1).filter(|lines| !lines[0].1);
        let gaps = gaps.map(|lines| match lines {
            [(first, _), .., (last, _)] => format!("{first}-{last}"),
            _ => lines[0].0.to_string(),
        });
        let gaps = gaps.collect::<Vec<_>>().join(", ");
        if !gaps.is_empty() {
            writeln!(out, "  not run in {}: {gaps}", printable(&file))?;
        }
    }
    Ok(())
}
