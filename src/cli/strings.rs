//! `clew strings`: a world's texts, its catalogues, and the ids in its source.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use serde_json::json;

use super::verdict::Verdict;
use crate::files::{self, WorldFiles};
use crate::host::atomic;
use crate::load;
use crate::locale::{self, Catalog, Count, Locale, Progress, Text, Texts, Update};
use crate::source::{SourceFile, Sources, printable};
use crate::studio::editor::encode;

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Write or update the catalogue locale/NAME.po
    #[arg(long, value_name = "NAME")]
    locale: Option<String>,
    /// Write each line's and option's id into the source, so that it outlasts any rewording
    #[arg(long)]
    pin: bool,
    /// Print every text, and each locale's progress, as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Verdict> {
    let (mut files, mut texts) = read(&options.world)?;
    let locale = options.locale.as_ref().map(|name| Locale::for_catalog(&files.sources, name));
    let locale = locale.transpose().map_err(anyhow::Error::msg)?;
    let mut news = Vec::new();
    if options.pin {
        news.push(pin(&files, &texts)?);
        (files, texts) = read(&options.world)?;
    }
    if let Some(locale) = &locale {
        let text = update(locale, &texts, &files.sources)?.write(&files.name, locale.name());
        let path = locale.path(&files.sources);
        write(&files, &path, &text)?;
        news.push(format!("Wrote {path}."));
        files = files::read(&options.world)?;
    }
    let progress = |it: Locale| Ok((update(&it, &texts, &files.sources)?.progress, it));
    let locales = locale.map_or_else(|| Locale::all(&files.sources), |it| vec![it]);
    let progress = locales.into_iter().map(progress).collect::<anyhow::Result<Vec<_>>>()?;
    let mut out = io::stdout().lock();
    if options.json {
        let listed: Vec<_> =
            texts.entries().into_iter().map(|it| to_json(it, &files.sources)).collect();
        let locales: serde_json::Map<_, _> =
            progress.iter().map(|(it, locale)| (locale.name().to_string(), json!(it))).collect();
        writeln!(out, "{}", json!({"version": 1, "texts": listed, "locales": locales}))?;
    } else {
        news.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        report(&mut out, &files.name, &texts, &progress)?;
    }
    Ok(Verdict::Fine)
}

/// The texts of a world that has no errors.
pub(super) fn read(path: &std::path::Path) -> anyhow::Result<(WorldFiles, Texts)> {
    let files = files::read(path)?;
    let (loaded, texts) = load::texts(&files.sources);
    super::check::require_no_errors(&loaded.diagnostics, &files)?;
    Ok((files, texts))
}

pub(super) fn catalog(locale: &Locale, sources: &Sources) -> anyhow::Result<Catalog> {
    let catalog = locale.file(sources).map(|id| Catalog::read(sources, id)).transpose();
    let explain =
        |it: crate::source::Diagnostic| anyhow!("{}: {}", sources.locate(it.span), it.message);
    Ok(catalog.map_err(explain)?.unwrap_or_default())
}

fn update(locale: &Locale, texts: &Texts, sources: &Sources) -> anyhow::Result<Update> {
    Ok(Update::new(&catalog(locale, sources)?, &texts.entries(), sources))
}

/// Nothing is written unless the pinned world loads, and has the same texts.
fn pin(files: &WorldFiles, texts: &Texts) -> anyhow::Result<String> {
    let sources = &files.sources;
    let pinned = locale::pin(texts, sources);
    let changed = |(id, file): (_, &std::sync::Arc<SourceFile>)| {
        let text = pinned.iter().find(|it| it.file == id).map(|it| &*it.text);
        text.map_or(file.clone(), |text| SourceFile::new(file.path(), text).into())
    };
    let (loaded, after) = load::texts(&Sources::new(sources.iter().map(changed)));
    let differs = |(old, new): &(&Text, &Text)| old.source != new.source;
    let mismatch = texts.all.iter().zip(&after.all).find(differs).map(|(old, _)| old.span);
    if let Some(span) =
        loaded.diagnostics.iter().find(|it| it.is_error()).map(|it| it.span).or(mismatch)
    {
        bail!(
            "{}: an id here would change the story, so none was written: give this line an id by hand",
            sources.locate(span)
        );
    }
    pinned.iter().try_for_each(|it| write(files, sources.file(it.file).path(), &it.text))?;
    Ok(match pinned.iter().map(|it| it.count).sum() {
        0 => "Every line and option has its id already.".into(),
        count => format!("Pinned {} in {}.", counted(count, "id"), counted(pinned.len(), "file")),
    })
}

/// The file keeps its BOM and its line ends.
fn write(files: &WorldFiles, name: &str, text: &str) -> anyhow::Result<()> {
    let path = files.root.as_ref().context("a zip is read-only: unpack it first")?.join(name);
    let replace = || {
        let old = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            other => other?,
        };
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let new = encode(text, &old);
        if new == old { Ok(()) } else { atomic::write(&path, new.as_bytes()) }
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

fn report(
    out: &mut impl Write,
    name: &str,
    texts: &Texts,
    locales: &[(Progress, Locale)],
) -> io::Result<()> {
    let mut total = Count::default();
    texts.entries().into_iter().for_each(|text| total.add(text));
    writeln!(
        out,
        "{}: {}, {}",
        printable(name),
        counted(total.texts, "text"),
        counted(total.words, "word")
    )?;
    if locales.is_empty() {
        return writeln!(out, "There is no translation yet. `--locale fr` starts one.");
    }
    for (Progress { translated, fuzzy, missing, broken, obsolete }, locale) in locales {
        writeln!(
            out,
            "\n{}: {}% done",
            printable(locale.name()),
            100 * translated.texts / total.texts.max(1)
        )?;
        let wrong = (broken.texts > 0).then_some(("broken", broken));
        for (label, count) in [("translated", translated), ("fuzzy", fuzzy), ("missing", missing)]
            .into_iter()
            .chain(wrong)
        {
            writeln!(out, "  {label:10} {:>6} texts {:>7} words", count.texts, count.words)?;
        }
        if *obsolete > 0 {
            writeln!(out, "  {:10} {obsolete:>6} texts, kept at the end of the file", "obsolete")?;
        }
    }
    Ok(())
}

fn to_json(text: &Text, sources: &Sources) -> serde_json::Value {
    let place = text.location(sources);
    json!({
        "id": text.id, "kind": text.kind.noun(), "text": text.source, "scope": text.scope,
        "speaker": text.speaker, "tags": text.tags,
        "file": place.as_ref().map(|it| &it.file), "line": place.as_ref().map(|it| it.line),
    })
}

fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
