//! Finds a story's files by following `INCLUDE`, and keeps their trees from one load to the next.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::digest::{hash, unique_digest};
use super::facts::Facts;
use super::notes::suggest;
use crate::ink::{self, HeaderKind, MAX_NESTING, Range};
use crate::load::parallel::map_runs;
use crate::load::report::Report;
use crate::locale::Translator;
use crate::source::{Diagnostic, FileId, FileKind, SourceFile, Sources, Span};

/// A section with all that can be known from its own text.
pub struct Parsed {
    /// Its comments are blanked.
    pub text: Box<str>,
    pub digest: u64,
    pub tree: ink::Section,
    pub facts: Facts,
}

impl Parsed {
    pub fn new(text: &str) -> Self {
        let tree = ink::parse_section(text);
        Self { text: text.into(), digest: hash(text), facts: Facts::of(&tree), tree }
    }

    /// What the author wrote there, without comments.
    pub fn quote(&self, range: Range) -> std::borrow::Cow<'_, str> {
        let text = range.of(&self.text);
        if text.contains('\0') { text.replace('\0', "").into() } else { text.into() }
    }
}

/// A section, at its place in this version of the story.
#[derive(Clone)]
pub struct Placed {
    pub span: Span,
    pub parsed: Arc<Parsed>,
}

struct File {
    source: Arc<SourceFile>,
    sections: Vec<(Range, Arc<Parsed>)>,
    open_comment: Option<usize>,
}

impl File {
    fn parse(source: &Arc<SourceFile>, earlier: Option<&Self>) -> Self {
        let kept = earlier.iter().flat_map(|file| &file.sections);
        let kept: FxHashMap<&str, _> = kept.map(|(_, parsed)| (&*parsed.text, parsed)).collect();
        let (text, open_comment) = ink::without_comments(source.text());
        let section = |&range: &Range| {
            let text = range.of(&text);
            (range, kept.get(text).map_or_else(|| Parsed::new(text).into(), |&it| it.clone()))
        };
        let sections = map_runs(&ink::split(&text), |run| run.iter().map(section).collect());
        Self { source: source.clone(), sections, open_comment }
    }
}

/// By path.
#[derive(Default)]
pub struct Trees(FxHashMap<String, Arc<File>>);

/// The files of one story.
#[derive(Default)]
pub struct Files {
    /// The top of each file that the story starts from.
    pub roots: Vec<Placed>,
    /// The top of the file that each `INCLUDE` brings in, by the span of its path.
    pub included: FxHashMap<Span, Placed>,
    /// Each file's sections in order, so a stitch follows its knot.
    pub sections: Vec<Placed>,
}

impl Files {
    /// Puts a translated tree in the place of each section's own.
    pub fn translate(&mut self, translator: &mut Translator, sources: &Sources) {
        self.sections.iter().for_each(|section| translator.note_ink(&section.parsed.tree));
        let top = self.roots.first().map_or("", |root| sources.file(root.span.file).path());
        let (mut knot, mut tops) = (None, FxHashMap::default());
        for Placed { span, parsed } in &mut self.sections {
            let header = parsed.tree.header.as_ref();
            let name = match (header, knot) {
                (Some(it), Some(knot)) if it.kind == HeaderKind::Stitch => {
                    format!("{knot}.{}", it.name.text)
                }
                _ => header.map_or(top, |it| it.name.text.as_str()).to_string(),
            };
            if header.is_none_or(|it| it.kind != HeaderKind::Stitch) {
                knot = header.map(|it| it.name.text);
            }
            let tree = translator.ink(&name, *span, &parsed.text, &parsed.tree);
            let (text, digest) = (parsed.text.clone(), unique_digest());
            *parsed = Arc::new(Parsed { text, digest, facts: Facts::of(&tree), tree });
            tops.entry(span.file).or_insert_with(|| parsed.clone());
        }
        for top in self.roots.iter_mut().chain(self.included.values_mut()) {
            top.parsed = tops[&top.span.file].clone();
        }
    }
}

pub struct Reader<'a> {
    sources: &'a Sources,
    earlier: Trees,
    trees: Trees,
    files: Files,
    seen: FxHashSet<FileId>,
    /// The chain of `INCLUDE`s that is being followed.
    open: Vec<FileId>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources, earlier: Trees) -> Self {
        let (trees, files, seen, open) = Default::default();
        Self { sources, earlier, trees, files, seen, open }
    }

    pub fn finish(self) -> (Files, Trees) {
        (self.files, self.trees)
    }

    /// With no world to name its files, a story starts at the one that no other includes.
    pub fn find_start(&mut self, report: &mut Report) -> Option<FileId> {
        let all = self.sources.iter().filter(|(_, source)| source.kind() == FileKind::Ink);
        let all: Vec<FileId> = all.map(|(id, _)| id).collect();
        let mut included = FxHashSet::default();
        for &id in &all {
            let Some(top) = self.file(id).and_then(|it| Some(it.sections.first()?.1.clone()))
            else {
                continue;
            };
            for path in top.facts.includes.iter().map(|&path| top.quote(path)) {
                // Which file is the root is not known yet, so a path may be from any folder above.
                let folders = self.sources.file(id).path().rmatch_indices('/');
                let folders = folders.map(|(end, _)| &self.sources.file(id).path()[..=end]);
                let found =
                    folders.chain([""]).find_map(|at| self.sources.find(&[at, &path].concat()));
                included.extend(found.filter(|&other| other != id));
            }
        }
        let starts: Vec<_> = all.iter().copied().filter(|id| !included.contains(id)).collect();
        if let [first, second, ..] = starts[..] {
            let [a, b] = [first, second].map(|id| self.sources.file(id).path());
            let message = format!("no file includes `{a}` or `{b}`, so either could be the story");
            let hint = Some("open the one that you mean, or `INCLUDE` one in the other".into());
            let problem = Diagnostic::error("no-start", Span::new(second, 0, 0), message);
            report.diagnostics.push(Diagnostic { hint, ..problem });
        }
        starts.first().or(all.first()).copied()
    }

    pub fn add_root(&mut self, id: FileId, report: &mut Report) {
        let top = self.read(id, report);
        self.files.roots.extend(top);
    }

    fn file(&mut self, id: FileId) -> Option<Arc<File>> {
        let source = self.sources.shared(id)?;
        let earlier = self.earlier.0.remove(source.path());
        let entry = self.trees.0.entry(source.path().into());
        let file = entry.or_insert_with(|| match earlier {
            Some(file) if file.source == *source => file,
            earlier => File::parse(source, earlier.as_deref()).into(),
        });
        Some(file.clone())
    }

    /// Gives the top of the file, unless the story has it already.
    fn read(&mut self, id: FileId, report: &mut Report) -> Option<Placed> {
        let file = self.file(id).filter(|_| self.seen.insert(id))?;
        let end = file.source.text().len();
        if let Some(flaw) = file.source.flaw() {
            report.error("unreadable-file", Span::new(id, end, end), flaw);
        }
        if let Some(start) = file.open_comment {
            let message = "this comment is never closed, so it hides the rest of the file";
            report.warn("ink-syntax", Span::new(id, start, start + 2), message);
        }
        let place = |(range, parsed): &(Range, Arc<Parsed>)| Placed {
            span: Span { file: id, start: range.start, end: range.end },
            parsed: parsed.clone(),
        };
        let top = place(file.sections.first()?);
        self.open.push(id);
        for &path in &top.parsed.facts.includes {
            let span = path.within(top.span);
            let found = self.resolve(&top.parsed.quote(path), span, report);
            let included = found.and_then(|found| self.read(found, report));
            self.files.included.extend(included.map(|included| (span, included)));
        }
        self.open.pop();
        self.files.sections.extend(file.sections.iter().map(place));
        Some(top)
    }

    /// A path is from the folder of the story's first file, or else of the file that it is in.
    fn resolve(&self, path: &str, span: Span, report: &mut Report) -> Option<FileId> {
        let beside = self.open.first().copied().into_iter().chain([span.file]);
        let Some(found) = find(self.sources, path, beside) else {
            report_missing(self.sources, path, span, report);
            return None;
        };
        if let Some(start) = self.open.iter().position(|&open| open == found) {
            let chain = self.open[start..].iter().chain([&found]);
            let chain: Vec<_> = chain.map(|&id| self.sources.file(id).path()).collect();
            let message = format!("these files include each other: {}", chain.join(" → "));
            report.error("include-cycle", span, message);
            return None;
        }
        if self.open.len() == MAX_NESTING {
            report.error("too-deep", span, format!("`INCLUDE` may be {MAX_NESTING} deep at most"));
            return None;
        }
        Some(found)
    }
}

/// Finds an ink file from the folder of one of these files, or else from the world's root.
pub fn find(
    sources: &Sources,
    path: &str,
    beside: impl IntoIterator<Item = FileId>,
) -> Option<FileId> {
    let folder = |id| {
        let path = sources.file(id).path();
        &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
    };
    let mut folders = beside.into_iter().map(folder).chain([""]);
    let found = folders.find_map(|folder| sources.find(&[folder, path].concat()));
    found.filter(|&id| sources.file(id).kind() == FileKind::Ink)
}

pub fn report_missing(sources: &Sources, path: &str, span: Span, report: &mut Report) {
    let files = sources.iter().map(|(_, source)| source).filter(|it| it.kind() == FileKind::Ink);
    let advice = "it must end in `.ink`, and be in the story's folder or below it";
    let path = &path[..path.floor_char_boundary(200)];
    report.error("unknown-file", span, format!("there is no ink file `{path}`"));
    suggest(report, path, files.map(|it| it.path()), advice);
}
