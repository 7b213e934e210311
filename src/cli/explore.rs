//! `clew explore`: search every way to play.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Verdict;
use crate::debug::Route;
use crate::engine::Settings;
use crate::explore::{Explorer, Finding, Kind, Progress, Report};
use crate::host::write_playthrough;
use crate::playthrough;
use crate::source::printable;
use crate::world::World;

/// Further findings of a kind, and further inputs of a route, are only counted. `--json` has them all.
const MOST_SHOWN: usize = 20;
const LONGEST_ROUTE: usize = 60;

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Search this many states at most [default: 2000000, or fewer if a value keeps growing]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..u32::MAX.into()))]
    max_states: Option<u32>,
    /// Write each ending and finding into this folder, as a playthrough
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Try the built-in `drop` too
    #[arg(long)]
    drops: bool,
}

pub(super) fn run(options: &Options, settings: Settings) -> anyhow::Result<Verdict> {
    let (files, world) = super::load(&options.world)?;
    if let Some(folder) = &options.save {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let report = search(&world, settings, options)?;
    if let Some(folder) = &options.save {
        save(&report, &world, settings, folder)?;
    }
    let mut out = anstream::stdout().lock();
    if options.json {
        writeln!(out, "{}", to_json(&report, &world))?;
    } else {
        show(&report, &world, &mut out)?;
        writeln!(out, "{}: {}", printable(&files.name), report.summary())?;
    }
    Ok(Verdict::findings_if(report.findings.iter().any(|finding| finding.kind.is_serious())))
}

/// Ctrl-C ends the search with a report of what it has found.
fn search(world: &Arc<World>, settings: Settings, options: &Options) -> anyhow::Result<Report> {
    let cancel = Arc::<AtomicBool>::default();
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, cancel.clone())?;
    signal_hook::flag::register(signal_hook::consts::SIGINT, cancel.clone())?;
    let style = ProgressStyle::with_template(
        "{wide_bar} {human_pos} of {human_len} states found so far, {elapsed}",
    )?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    let on_progress = |Progress { found, searched }| {
        bar.update(|state| {
            state.set_len(found as u64);
            state.set_pos(searched as u64);
        });
    };
    let Options { max_states, drops, .. } = *options;
    Explorer {
        max_states,
        drops,
        on_progress: &on_progress,
        ..Explorer::new(world, settings, &cancel)
    }
    .explore()
}

fn inputs(finding: &Finding) -> Vec<String> {
    finding.route.as_ref().map(Route::lines).unwrap_or_default()
}

fn to_json(report: &Report, world: &World) -> serde_json::Value {
    let entry = |name: &str, finding: &Finding| {
        let at = finding.span.map(|span| world.sources.locate(span));
        let (file, line) = at.map(|at| (at.file, at.line)).unzip();
        json!({name: finding.kind.name(), "message": finding.message, "file": file, "line": line, "inputs": inputs(finding)})
    };
    json!({
        "complete": report.is_complete(),
        "states": report.states,
        "endings": report.endings.iter().map(|it| entry("status", it)).collect::<Vec<_>>(),
        "findings": report.findings.iter().map(|it| entry("kind", it)).collect::<Vec<_>>(),
        "gaps": report.gaps,
        "assumptions": report.assumptions,
    })
}

fn show(report: &Report, world: &World, out: &mut impl Write) -> io::Result<()> {
    for group in
        [&report.endings[..]].into_iter().chain(report.findings.chunk_by(|a, b| a.kind == b.kind))
    {
        group.iter().take(MOST_SHOWN).try_for_each(|finding| show_finding(finding, world, out))?;
        if group.len() > MOST_SHOWN {
            writeln!(
                out,
                "{} more like these are listed by `--json`.\n",
                group.len() - MOST_SHOWN
            )?;
        }
    }
    for (title, sentences) in [("Not searched", &report.gaps), ("Assumed", &report.assumptions)] {
        if !sentences.is_empty() {
            writeln!(out, "{title}:\n  {}\n", printable(&sentences.join("\n  ")))?;
        }
    }
    Ok(())
}

fn show_finding(finding: &Finding, world: &World, out: &mut impl Write) -> io::Result<()> {
    let colour = match finding.kind {
        Kind::Ending(_) => AnsiColor::Green,
        Kind::Unreached => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let (title, faint) = (colour.on_default().bold(), Style::new().dimmed());
    let place =
        finding.span.map(|span| format!(" at {}", world.sources.locate(span))).unwrap_or_default();
    writeln!(out, "{title}{}{title:#}{}", finding.kind.name(), printable(&place))?;
    writeln!(out, "  {}", printable(&finding.message))?;
    let mut inputs = inputs(finding);
    if inputs.len() > LONGEST_ROUTE {
        let skipped = format!("({} more)", inputs.len() - LONGEST_ROUTE);
        inputs.splice(LONGEST_ROUTE / 2..inputs.len() - LONGEST_ROUTE / 2, [skipped]);
    }
    if !inputs.is_empty() && finding.kind != Kind::Unreached {
        writeln!(out, "  {faint}> {}{faint:#}", printable(&inputs.join(" > ")))?;
    }
    writeln!(out)
}

/// No file is ever replaced, and none is written twice.
fn save(
    report: &Report,
    world: &Arc<World>,
    settings: Settings,
    folder: &Path,
) -> anyhow::Result<()> {
    for finding in report.endings.iter().chain(&report.findings) {
        let route =
            finding.route.clone().unwrap_or(Route { seed: settings.seed, ..Route::default() });
        let place = finding
            .span
            .map(|span| format!(" at {}", world.sources.locate(span)))
            .unwrap_or_default();
        let comment = format!("{}{place}\n{}", finding.kind.name(), finding.message);
        let text = playthrough::record(world, settings.limits, &route, &comment)
            .map_err(anyhow::Error::msg)?;
        let mut paths =
            (1..).map(|number| folder.join(format!("{}-{number}.play", finding.kind.name())));
        let path = paths
            .find(|path| !path.exists() || fs::read(path).is_ok_and(|old| old == text.as_bytes()));
        let path = path.context("no name is free")?;
        write_playthrough(&path, &text).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
