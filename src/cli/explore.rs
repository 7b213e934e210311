//! `clew explore`: search every way to play.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Verdict;
use crate::debug::Route;
use crate::engine::Settings;
use crate::explore::{Explorer, Finding, Kind, NO_ENDING, Progress, Report};
use crate::host::write_playthrough;
use crate::source::{Span, did_you_mean, fold, printable};
use crate::world::World;
use crate::{files, playthrough};

/// Further findings of a kind, and further inputs of a route, are only counted. `--json` has them all.
const MOST_SHOWN: usize = 20;
const LONGEST_ROUTE: usize = 60;

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Search this many states at most
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..u32::MAX.into()))]
    max_states: Option<u32>,
    /// Write each ending and finding into this folder, as a playthrough
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Try the built-in `drop` too
    #[arg(long)]
    drops: bool,
    /// Stop after this many seconds, with what has been found
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Do not try this verb or event. It can be repeated
    #[arg(long, value_name = "VERB")]
    skip: Vec<String>,
    /// Prove that this holds at every wait, or find a route on which it does not. It can be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    always: Vec<String>,
    /// Fail unless everything was searched
    #[arg(long)]
    require_complete: bool,
    /// Search sets of states even where they are few enough to list, to test that search
    #[arg(long, hide = true, env = "CLEW_FORCE_SETS", value_parser = clap::builder::FalseyValueParser::new())]
    force_sets: bool,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let is_sound = |time: &Duration| !time.is_zero() && time.as_secs() < 1 << 32;
    time.filter(is_sound).ok_or_else(|| "it must be a number of seconds above 0".into())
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
    let falls_short = options.require_complete && !report.is_complete();
    Ok(Verdict::findings_if(falls_short || report.findings.iter().any(Finding::is_serious)))
}

/// Ctrl-C ends the search with a report of what it has found.
fn search(world: &Arc<World>, settings: Settings, options: &Options) -> anyhow::Result<Report> {
    let (start, cancel) = (Instant::now(), Arc::<AtomicBool>::default());
    let skipped = skipped(world, &options.skip)?;
    let guides = guides(world, settings, &options.world);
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
    // A quick search has its report out before anyone could read these.
    let (shown, has_waited) = (Mutex::new(Vec::new()), || start.elapsed() > Duration::from_secs(1));
    let on_found = |kind: &str, span: Option<Span>| {
        let line = format!("Found: {kind}{}", printable(&place(world, span)));
        if let Some(mut shown) = shown.lock().ok().filter(|shown| !shown.contains(&line)) {
            has_waited().then(|| bar.println(&line));
            shown.push(line);
        }
    };
    Explorer {
        max_states: options.max_states,
        time: options.time.map(|time| (start, time)),
        drops: options.drops,
        skipped: &skipped,
        always: &options.always,
        guides: &guides,
        forces_sets: options.force_sets,
        on_progress: &on_progress,
        on_found: &on_found,
        ..Explorer::new(world, settings, &cancel)
    }
    .explore()
}

/// A misspelt verb would leave the search as it was, without a word.
fn skipped(world: &World, verbs: &[String]) -> anyhow::Result<Vec<String>> {
    const BUILT_IN: [&str; 8] =
        ["go", "look", "examine", "take", "drop", "talk", "wait", "inventory"];
    let waits = world.routines.iter().flat_map(|routine| routine.waits());
    let awaited = waits.flat_map(|(_, wait)| &wait.options).filter_map(|it| it.event(world));
    let events = world.events.iter().map(|event| &event.name).chain(awaited);
    let commands = world.all_commands().map(|(_, command)| &command.verb);
    let known: Vec<&str> = commands.chain(events).map(|it| &**it).chain(BUILT_IN).collect();
    let check = |verb: &String| {
        let folded = fold(verb.trim()).into_owned();
        if !known.iter().any(|it| fold(it) == folded) {
            let hint = did_you_mean(&folded, known.iter().copied());
            bail!("`--skip`: the story has no verb or event `{}`{hint}", printable(verb));
        }
        Ok(folded)
    };
    verbs.iter().map(check).collect()
}

/// The routes of the world's playthroughs, as far as each still plays.
fn guides(world: &Arc<World>, settings: Settings, path: &Path) -> Vec<Route> {
    let files = files::playthroughs(path).unwrap_or_default();
    files
        .iter()
        .map(|file| playthrough::run(world, settings, file, &Arc::default()).route)
        .collect()
}

/// " at FILE:LINE", or nothing.
fn place(world: &World, span: Option<Span>) -> String {
    span.map(|span| format!(" at {}", world.sources.locate(span))).unwrap_or_default()
}

fn inputs(finding: &Finding) -> Vec<String> {
    finding.route.as_ref().map(Route::lines).unwrap_or_default()
}

fn to_json(report: &Report, world: &World) -> serde_json::Value {
    let entry = |name: &str, finding: &Finding| {
        let at = finding.span.map(|span| world.sources.locate(span));
        let (file, line) = at.map(|at| (at.file, at.line)).unzip();
        json!({
            name: finding.kind.name(), "message": finding.message, "file": file, "line": line,
            "inputs": inputs(finding), "proved": finding.is_proved,
        })
    };
    let is_exact = report.states < (1_u64 << 53) as f64;
    json!({
        "complete": report.is_complete(),
        "states": if is_exact { json!(report.states as u64) } else { json!(report.states.min(f64::MAX)) },
        "endings": report.endings.iter().map(|it| entry("status", it)).collect::<Vec<_>>(),
        "findings": report.findings.iter().map(|it| entry("kind", it)).collect::<Vec<_>>(),
        "gaps": report.gaps,
        "assumptions": report.assumptions,
        "always": report.proved,
    })
}

fn show(report: &Report, world: &World, out: &mut impl Write) -> io::Result<()> {
    if report.endings.is_empty() {
        let headline =
            if report.is_complete() { "No way of playing ends the story." } else { NO_ENDING };
        writeln!(out, "{headline}\n")?;
    }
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
    let gaps: Vec<_> = report.gaps.iter().filter(|gap| *gap != NO_ENDING).cloned().collect();
    let sections = [
        ("Always holds", &report.proved),
        ("Not searched", &gaps),
        ("Assumed", &report.assumptions),
    ];
    for (title, sentences) in sections {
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
    let likely = if finding.kind == Kind::Softlock && !finding.is_proved { "likely " } else { "" };
    let place = place(world, finding.span);
    writeln!(out, "{title}{likely}{}{title:#}{}", finding.kind.name(), printable(&place))?;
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
        let place = place(world, finding.span);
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
