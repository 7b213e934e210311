//! Checks the Lua files that a world names, compiling each again only when it changes.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::script::summary;
use crate::source::{Diagnostic, FileId, SourceFile, Sources};

#[derive(Default)]
pub struct Scripts {
    /// How often one has been named so far in this load.
    pub uses: usize,
    /// Those named so far in this load.
    named: FxHashMap<FileId, Arc<Script>>,
    /// Those of the last load.
    earlier: FxHashMap<FileId, Arc<Script>>,
}

pub struct Script {
    source: Arc<SourceFile>,
    pub problem: Option<Diagnostic>,
    /// Where each function that a block can name has its name.
    pub functions: FxHashMap<String, Range<usize>>,
}

impl Scripts {
    pub fn for_next_load(self) -> Self {
        Self { earlier: self.named, ..Self::default() }
    }

    /// Gives a file's script, and whether this load names it for the first time.
    pub fn get(&mut self, sources: &Sources, file: FileId) -> Option<(Arc<Script>, bool)> {
        if let Some(script) = self.named.get(&file) {
            return Some((script.clone(), false));
        }
        let source = sources.shared(file)?;
        let earlier = self.earlier.remove(&file).filter(|script| script.source == *source);
        let script = earlier.unwrap_or_else(|| Script::read(sources, file, source).into());
        self.named.insert(file, script.clone());
        Some((script, true))
    }
}

impl Script {
    fn read(sources: &Sources, file: FileId, source: &Arc<SourceFile>) -> Self {
        let summary = summary(source);
        let flaw = source.flaw().map(|flaw| ("unreadable-file", source.line_count(), flaw));
        let problem = flaw.or(summary.error().map(|it| ("lua-syntax", it.line, &*it.message)));
        let problem = problem.map(|(code, line, message)| {
            Diagnostic::error(code, sources.line_span(file, line), message)
        });
        let functions = summary.callable().map(|it| (it.name.clone(), it.name_range.clone()));
        Self { source: source.clone(), problem, functions: functions.collect() }
    }
}
