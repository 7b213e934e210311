//! `clew script`: each speaker's lines, for a recording session.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;

use super::verdict::Verdict;
use crate::locale::{Catalog, Locale, Text, TextKind, Texts};
use crate::source::{Sources, did_you_mean, fold, printable};

const HEADINGS: [&str; 7] = ["speaker", "id", "text", "context", "cue", "tags", "place"];

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// How to write it
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
    /// Only this speaker's lines
    #[arg(long, value_name = "NAME")]
    speaker: Option<String>,
    /// The lines in this language. One with no translation is given in the source, and tagged so
    #[arg(long, value_name = "NAME")]
    locale: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Md,
}

/// A cell for each of [`HEADINGS`].
type Row = [String; HEADINGS.len()];

pub(super) fn run(options: &Options) -> anyhow::Result<Verdict> {
    let (files, texts) = super::strings::read(&options.world)?;
    let locale = options.locale.as_ref().map(|name| Locale::find(&files.sources, name));
    let locale = locale.transpose().map_err(anyhow::Error::msg)?.flatten();
    let catalog = locale.map(|it| super::strings::catalog(&it, &files.sources)).transpose()?;
    let mut rows = rows(&texts, catalog.as_ref(), &files.sources);
    if let Some(wanted) = &options.speaker {
        let hint = did_you_mean(wanted, rows.iter().map(|row| &*row[0]));
        rows.retain(|row| fold(&row[0]) == fold(wanted));
        ensure!(!rows.is_empty(), "`{wanted}` speaks no lines{hint}");
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match options.format {
        Format::Csv => out.write_all(&csv(&rows)?),
        Format::Md => write_markdown(&mut out, &files.name, &rows),
    }?;
    out.flush()?;
    Ok(Verdict::Fine)
}

/// By speaker, and last the lines that have none. Each speaker's are in the order of the source.
fn rows(texts: &Texts, catalog: Option<&Catalog>, sources: &Sources) -> Vec<Row> {
    let shown = |text: &Text| {
        let translation = catalog.and_then(|it| it.translation(it.find(&text.id, &text.source)?));
        translation.map(|it| Text { source: it.into(), ..text.clone() })
    };
    let (mut rows, mut before) = (Vec::new(), None);
    for text in &texts.all {
        let translated = shown(text);
        let flag = (catalog.is_some() && translated.is_none()).then(|| "untranslated".into());
        let text = translated.unwrap_or_else(|| text.clone());
        let is_spoken =
            text.kind == TextKind::Line || text.kind == TextKind::Option && text.speaker.is_some();
        if let Some(place) = text.location(sources).filter(|_| is_spoken) {
            let tags: Vec<String> = text.tags.iter().cloned().chain(flag).collect();
            let (speaker, cue) = (
                text.speaker.clone().unwrap_or_default(),
                text.cue(before.as_ref()).unwrap_or_default(),
            );
            rows.push([
                speaker,
                text.id.clone(),
                text.source.clone(),
                text.scope.to_string(),
                cue,
                tags.join(", "),
                place.to_string(),
            ]);
        }
        before = Some(text);
    }
    rows.sort_by_cached_key(|row| (row[0].is_empty(), row[0].clone()));
    rows
}

fn csv(rows: &[Row]) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(HEADINGS)?;
    rows.iter().try_for_each(|row| writer.write_record(row.iter().map(|cell| csv_cell(cell))))?;
    writer.into_inner().map_err(|error| error.into_error())
}

/// An apostrophe makes a spreadsheet take as text what it would otherwise run. One that splits at
/// semicolons or tabs would also start a cell after each of those, and after a line break.
fn csv_cell(text: &str) -> String {
    const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = printable(text);
    let guard = |piece: &str| {
        let is_formula = piece
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(FORMULA_SIGNS);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    let cell: String = text.split_inclusive([';', '\t', '\n']).map(guard).collect();
    if cell.starts_with('\t') { format!("'{cell}") } else { cell }
}

fn write_markdown(out: &mut impl Write, name: &str, rows: &[Row]) -> io::Result<()> {
    writeln!(out, "# {}", markdown_text(name))?;
    for lines in rows.chunk_by(|a, b| a[0] == b[0]) {
        let speaker = if lines[0][0].is_empty() { "No speaker" } else { &lines[0][0] };
        writeln!(out, "\n## {}\n", markdown_text(speaker))?;
        writeln!(out, "| {} |\n|{}", HEADINGS[1..].join(" | "), "---|".repeat(HEADINGS.len() - 1))?;
        for row in lines {
            let cells: Vec<_> = row[1..].iter().map(|cell| markdown_text(cell)).collect();
            writeln!(out, "| {} |", cells.join(" | "))?;
        }
    }
    Ok(())
}

fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "<br>".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        let cases = [
            ("=1+1", "'=1+1"),
            (" -2", "' -2"),
            ("a;@b\n+c", "a;'@b\n'+c"),
            ("\tx", "'\tx"),
            ("a - b", "a - b"),
        ];
        for (text, cell) in cases {
            assert_eq!(csv_cell(text), cell);
        }
    }

    #[test]
    fn text_is_not_markup() {
        assert_eq!(markdown_text("<b>a|b</b>\n*\x1b"), "\\<b\\>a\\|b\\</b\\><br>\\*␛");
    }
}
