//! Turns a world's text into a [`World`], or into every problem that stands in the way.
//!
//! Each file is parsed on its own. Linking then declares every name in all the files, and compiles
//! the code that uses them. After an edit, only the entries that it can affect are parsed and
//! compiled again, and one inside a single entry skips linking too. Either way, the result is just
//! what a first load would give.

mod builder;
mod classic;
mod code;
mod copies;
mod fields;
mod foreign;
mod index;
mod ink;
mod json;
mod key_spans;
pub mod keys;
mod link;
mod parallel;
mod patch;
mod report;
mod sections;
mod standard;
pub mod syntax;
#[cfg(test)]
mod tests;
mod typed;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::locale::{Locale, Texts, Translator};
use crate::source::{Diagnostic, FileId, FileKind, Severity, SourceFile, Sources, Span};
use crate::world::World;
use json::{Document, Json, MAX_JSON_VALUES};
use patch::LastLoad;
use report::{Report, put_in_order};
use sections::Sections;

pub use index::{Index, Mention, Role, Setting, Symbol, SymbolKind};
pub use json::escape;
pub use key_spans::KeySpans;
pub use syntax::BLOCKS;
pub use typed::{block, expression};

#[derive(Debug)]
pub struct Loaded {
    /// There is one unless there are errors.
    pub world: Option<Arc<World>>,
    /// Errors first, then in order of place.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn load(sources: &Sources) -> Loaded {
    Loader::default().load(sources)
}

pub fn index(sources: &Sources) -> Index {
    Loader::default().index(sources)
}

/// Loads, and lists every text that a player can see.
pub fn texts(sources: &Sources) -> (Loaded, Texts) {
    let mut report = Report::default();
    report.translator = Some(Translator::new(sources, None));
    (Loader::default().run(sources, &mut report), report.texts)
}

/// The JSON and ink files that add nothing to the world.
pub fn unused_files(sources: &Sources) -> Vec<FileId> {
    let mut loader = Loader::default();
    loader.load(sources);
    let is_part = |document: &Arc<Document>| {
        let is_read = |root| Sections::default().add(root, &mut Report::default()).is_ok();
        classic::mounts(document)
            || !foreign::is_foreign(document) && document.root().is_some_and(is_read)
    };
    let unused = sources.iter().filter(|(id, file)| match loader.documents.get(id) {
        Some(document) => !is_part(document),
        None => file.kind() == FileKind::Ink && !loader.ink.has_read(*id),
    });
    unused.map(|(id, _)| id).collect()
}

/// Loads a world again and again, reading and compiling only what changed.
#[derive(Default)]
pub struct Loader {
    documents: FxHashMap<FileId, Arc<Document>>,
    builtin: Option<Arc<Document>>,
    ink: ink::Ink,
    /// In the source's language.
    last: Option<LastLoad>,
    locale: Option<Locale>,
}

impl Loader {
    pub fn load(&mut self, sources: &Sources) -> Loaded {
        if let Some(last) = self.last.as_mut().filter(|_| self.locale.is_none())
            && let Some(world) = last.patch(&sources.own())
        {
            return Loaded { world: Some(world), diagnostics: last.diagnostics.clone() };
        }
        let mut report = Report::default();
        report.translator = self.locale.as_ref().map(|it| Translator::new(sources, Some(it)));
        self.run(sources, &mut report)
    }

    /// The language of the worlds that it loads from now on. `None` is the source's.
    pub fn set_locale(&mut self, locale: Option<Locale>) {
        self.locale = locale;
    }

    /// Loads, and notes every mention of a name on the way.
    pub fn index(&mut self, sources: &Sources) -> Index {
        let mut report = Report::default();
        report.mentions = Some(Vec::new());
        let Loaded { world, diagnostics } = self.run(sources, &mut report);
        let mut mentions = report.mentions.unwrap_or_default();
        mentions.sort_by_key(|mention| mention.span);
        mentions.dedup_by_key(|mention| (mention.span, mention.symbol.kind));
        Index { world, diagnostics, mentions }
    }

    fn run(&mut self, sources: &Sources, report: &mut Report) -> Loaded {
        // A world's own sources may be given back, with the library among them.
        let sources = &sources.own();
        let mut documents = self.parse(sources, MAX_JSON_VALUES);
        let json_values = documents.iter().map(|document| document.value_count()).sum();
        documents.retain(|document| classic::mounts(document) || !foreign::is_foreign(document));
        let (store, plain) = classic::mount(&documents);
        let mut sections = Sections::default();
        let roots = plain.into_iter().map(root_of).chain(store.iter().map(|it| Ok(it.json())));
        let skipped = roots.filter_map(|root| root.and_then(|it| sections.add(it, report)).err());
        let skipped = skipped.map(|reason| *reason).collect();
        let namesakes = sections.drop_copies(sources, report);
        let library = standard::source(&sections, report).map(|file| self.builtin(sources, file));
        if let Some(root) = library.as_ref().and_then(|library| library.root()) {
            standard::merge(root, &mut sections, report);
        }
        let with_library = library.as_ref().map(|it| sources.with_builtin(it.source.clone()));
        let sources = with_library.as_ref().unwrap_or(sources);

        // Mentions and texts are noted only by compiling.
        let is_translated = report.translator.is_some();
        let last = self.last.as_ref().filter(|_| !report.takes_notes());
        let earlier = last.map(|last| &last.earlier);
        let (mut world, entries) = link::link(sources, &sections, earlier, &mut self.ink, report);
        report.texts = report.translator.take().map(|it| it.finish(&mut world)).unwrap_or_default();

        let mut diagnostics = std::mem::take(&mut report.diagnostics);
        let has_ink = sources.iter().any(|(_, source)| source.kind() == FileKind::Ink);
        let has_world = sections.first.is_some() || has_ink;
        diagnostics.extend(if has_world { skipped } else { no_world(skipped) });
        // An author can do nothing about Clew's own file.
        let is_own = |span: Span| !sources.is_builtin(span.file);
        diagnostics.retain(|it| it.is_error() || is_own(it.span));
        report.mentions.iter_mut().for_each(|mentions| mentions.retain(|it| is_own(it.span)));
        drop_knock_on_problems(&mut diagnostics, &documents);
        diagnostics
            .extend(documents.iter().flat_map(|document| document.diagnostics.iter().cloned()));
        put_in_order(&mut diagnostics);
        let is_sound = !diagnostics.first().is_some_and(Diagnostic::is_error);
        let world = is_sound.then(|| Arc::new(world));
        let ink = self.ink.take_linked();
        if let Some(world) = world.clone().filter(|_| !is_translated) {
            let (earlier, diagnostics) = (link::Earlier { world, entries }, diagnostics.clone());
            self.last = Some(LastLoad { earlier, diagnostics, ink, namesakes, json_values });
        }
        Loaded { world, diagnostics }
    }

    /// Parses a file that Clew supplies, which comes after all of the author's.
    fn builtin(&mut self, sources: &Sources, source: Arc<SourceFile>) -> Arc<Document> {
        let file = FileId(sources.iter().count() as u32);
        let kept = self.builtin.take().filter(|old| old.file == file && old.source == source);
        let parse = || Document::parse(file, &source, MAX_JSON_VALUES).into();
        self.builtin.insert(kept.unwrap_or_else(parse)).clone()
    }

    /// `capacity` is how many keys and values the files may have together.
    fn parse(&mut self, sources: &Sources, mut capacity: usize) -> Vec<Arc<Document>> {
        let mut earlier = std::mem::take(&mut self.documents);
        let files = sources.iter().filter(|(_, source)| source.kind() == FileKind::Json);
        let documents = files.map(|(file, source)| {
            let kept = earlier.remove(&file).and_then(|mut old| {
                let is_current =
                    old.source == *source && !old.is_broken() && old.value_count() <= capacity;
                (is_current || Arc::get_mut(&mut old)?.update(source, capacity)).then_some(old)
            });
            let document = kept.unwrap_or_else(|| Document::parse(file, source, capacity).into());
            capacity = capacity.saturating_sub(document.value_count());
            self.documents.insert(file, document.clone());
            document
        });
        documents.collect()
    }
}

fn root_of(document: &Document) -> Result<Json<'_>, Box<Diagnostic>> {
    let start = Span::new(document.file, 0, 0);
    document
        .root()
        .ok_or_else(|| Diagnostic::warning("empty-file", start, "this file is empty").into())
}

/// When no file holds a world, the reasons why each was skipped are errors.
fn no_world(skipped: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if skipped.is_empty() {
        let message = "there is no world here";
        let error = Diagnostic::error("not-a-world", Span::new(FileId(u32::MAX), 0, 0), message);
        return vec![error.with_hint("a world needs a `.json`, `.wdl` or `.ink` file")];
    }
    skipped.into_iter().map(|reason| Diagnostic { severity: Severity::Error, ..reason }).collect()
}

/// A file that stops short seems to lack things, and the other files seem to name what is not there.
fn drop_knock_on_problems(diagnostics: &mut Vec<Diagnostic>, documents: &[Arc<Document>]) {
    let broken: Vec<FileId> =
        documents.iter().filter(|doc| doc.is_broken()).map(|doc| doc.file).collect();
    if broken.is_empty() {
        return;
    }
    diagnostics.retain(|Diagnostic { code, span, .. }| {
        let may_be_declared_there = [
            "unknown-id",
            "unknown-name",
            "unknown-action",
            "unknown-event",
            "bare-word",
            "no-start",
            "not-a-world",
        ];
        broken.binary_search(&span.file).is_err() && !may_be_declared_there.contains(code)
    });
}
