//! `clew export`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Verdict;
use crate::engine::Limits;
use crate::export::Page;
use crate::host::atomic;
use crate::source::{SourceFile, printable};
use crate::{files, load};

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Write the story as one web page that plays offline
    #[arg(long, value_name = "FILE.html")]
    web: PathBuf,
    /// The page's title. Browsers keep saves under it [default: the world's name]
    #[arg(long)]
    title: Option<String>,
    /// The language that the story is written in, for screen readers and the language menu
    #[arg(long, value_name = "TAG", default_value = "en")]
    language: String,
    /// A style sheet of your own, after any in `assets/`
    #[arg(long, value_name = "FILE")]
    css: Option<PathBuf>,
}

pub(super) fn run(options: &Options, seed: Option<u64>, limits: Limits) -> anyhow::Result<Verdict> {
    let target = &options.web;
    // This keeps a slip of the hand from replacing one of the world's own files.
    let extension = target.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(
        extension == "html" || extension == "htm",
        "the name of a web page ends in `.html`, and {} does not",
        target.display()
    );
    let (world, _) = super::world::load(&options.world)?;
    let assets = files::assets(&options.world)?;
    // The page is published, so it must not carry whatever else lies in the folder.
    let unused = load::unused_files(&world.sources);
    let used =
        world.sources.iter().filter(|(id, file)| !unused.contains(id) && file.flaw().is_none());
    let page = Page {
        title: options.title.as_deref().unwrap_or(&world.name),
        language: &options.language,
        files: used.map(|(_, file)| &**file).collect(),
        assets: &assets,
        css: &style_sheets(&assets, options)?,
        seed,
        limits,
    };
    let html = page.html();
    atomic::write(target, html.as_bytes())
        .with_context(|| format!("cannot write {}", target.display()))?;
    let megabytes = html.len() as f64 / 1e6;
    writeln!(
        io::stdout(),
        "Wrote {} ({megabytes:.1} MB).",
        printable(&target.display().to_string())
    )?;
    Ok(Verdict::Fine)
}

/// Those directly in `assets/`, then the one that was asked for.
fn style_sheets(assets: &[(String, Vec<u8>)], options: &Options) -> anyhow::Result<String> {
    let is_sheet = |path: &str| !path.contains('/') && path.to_ascii_lowercase().ends_with(".css");
    let own = assets.iter().filter(|(path, _)| is_sheet(path));
    let mut sheets: Vec<_> = own
        .map(|(path, bytes)| SourceFile::from_bytes(format!("assets/{path}"), bytes.clone()))
        .collect();
    sheets.extend(options.css.as_deref().map(files::read_one).transpose()?);
    let text = |sheet: &SourceFile| match sheet.flaw() {
        Some(flaw) => Err(anyhow::anyhow!("{}: {flaw}", sheet.path())),
        None => Ok(format!("{}\n", sheet.text())),
    };
    sheets.iter().map(text).collect()
}
