//! `clew check`, and the way in which every subcommand shows a world's errors.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{Level, Renderer, Snippet};
use anyhow::bail;
use serde_json::json;

use super::Verdict;
use crate::files::{self, WorldFiles};
use crate::lints::add_lints;
use crate::load::{Loaded, load};
use crate::source::{Diagnostic, Sources, Span, printable};

/// Further problems are only counted. `--json` lists them all.
const MOST_SHOWN: usize = 200;
/// The bytes that are shown on each side of a problem, in a very long line.
const MARGIN: usize = 100;

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Print the diagnostics as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Verdict> {
    let files = files::read(&options.world)?;
    let Loaded { world, mut diagnostics } = load(&files.sources);
    if let Some(world) = &world {
        add_lints(world, &mut diagnostics);
    }
    let mut out = anstream::stdout().lock();
    if options.json {
        let listed: Vec<_> = diagnostics.iter().map(|it| to_json(it, &files.sources)).collect();
        writeln!(out, "{}", json!({"diagnostics": listed}))?;
    } else {
        show(&diagnostics, &files.sources, &mut out)?;
        writeln!(out, "{}: {}", printable(&files.name), tally(&diagnostics))?;
    }
    Ok(Verdict::findings_if(diagnostics.iter().any(|it| it.is_error() || options.deny_warnings)))
}

pub(super) fn require_no_errors(
    diagnostics: &[Diagnostic],
    files: &WorldFiles,
) -> anyhow::Result<()> {
    let errors = &diagnostics[..diagnostics.partition_point(Diagnostic::is_error)];
    if !errors.is_empty() {
        show(errors, &files.sources, &mut anstream::stderr())?;
        bail!("{} cannot be loaded: {}", files.name, tally(diagnostics));
    }
    Ok(())
}

fn tally(diagnostics: &[Diagnostic]) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let errors = diagnostics.iter().filter(|it| it.is_error()).count();
    format!("{}, {}", counted(errors, "error"), counted(diagnostics.len() - errors, "warning"))
}

fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> serde_json::Value {
    let (Diagnostic { severity, code, span, related, .. }, message) =
        (diagnostic, diagnostic.text());
    let at = sources.locate(*span);
    let mut json = json!({"severity": severity, "code": code, "message": message, "file": at.file, "line": at.line, "column": at.column});
    if let Some(hint) = &diagnostic.hint {
        json["hint"] = json!(hint);
    }
    if let Some(fix) = &diagnostic.fix {
        let [from, to] =
            [fix.span.start, fix.span.end].map(|it| sources.file(fix.span.file).locate(it));
        json["fix"] = json!({"replacement": fix.replacement, "file": from.file, "line": from.line, "column": from.column, "end_line": to.line, "end_column": to.column});
    }
    if let Some((span, message)) = related {
        let at = sources.locate(*span);
        json["related"] =
            json!({"message": message, "file": at.file, "line": at.line, "column": at.column});
    }
    json
}

fn show(diagnostics: &[Diagnostic], sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    for diagnostic in diagnostics.iter().take(MOST_SHOWN) {
        let level = if diagnostic.is_error() { Level::Error } else { Level::Warning };
        let text = diagnostic.text();
        let title = printable(&text);
        let main = Excerpt::new(sources, diagnostic.span, "");
        let related =
            diagnostic.related.as_ref().map(|(span, label)| Excerpt::new(sources, *span, label));
        let message = level.title(&title).id(diagnostic.code).snippet(main.snippet(level));
        let message = message.snippets(related.iter().map(|it| it.snippet(Level::Info)));
        let text = Renderer::styled().term_width(4 * MARGIN).render(message).to_string();
        writeln!(
            out,
            "{}\n",
            related.iter().chain([&main]).fold(text, |text, it| it.place(&text))
        )?;
    }
    match diagnostics.len().saturating_sub(MOST_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "{more} more are not shown."),
    }
}

/// The first line of a span, made safe to print.
struct Excerpt {
    origin: String,
    line: usize,
    column: u32,
    text: String,
    marked: Range<usize>,
    label: String,
}

impl Excerpt {
    fn new(sources: &Sources, span: Span, label: &str) -> Self {
        let (file, at) = (sources.file(span.file), sources.locate(span));
        let line = file.line_range(at.line);
        let within =
            |offset: usize| file.text().floor_char_boundary(offset.clamp(line.start, line.end));
        let start = within(span.start as usize);
        let end = within((span.end as usize).clamp(start, start + MARGIN));
        let cuts = [within(start.saturating_sub(MARGIN)), start, end, within(end + MARGIN)];
        let [before, marked, after] = [0, 1, 2]
            .map(|part| printable(&file.text()[cuts[part]..cuts[part + 1]]).replace('\t', " "));
        Self {
            origin: printable(&at.file).into(),
            line: at.line as usize,
            column: at.column,
            marked: before.len()..before.len() + marked.len(),
            text: format!("{before}{marked}{after} "),
            label: printable(label).into(),
        }
    }

    /// The renderer counts columns in the excerpt, which may start late in its line.
    fn place(&self, rendered: &str) -> String {
        let at = |column| format!("{}:{}:{column}\n", self.origin, self.line);
        let counted = self.text[..self.marked.start].chars().count() as u32 + 1;
        rendered.replacen(&at(counted), &at(self.column), 1)
    }

    fn snippet(&self, level: Level) -> Snippet<'_> {
        let snippet = Snippet::source(&self.text).origin(&self.origin).line_start(self.line);
        snippet.annotation(level.span(self.marked.clone()).label(&self.label))
    }
}
