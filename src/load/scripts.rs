//! Checks the Lua files that a world names, compiling each again only when it changes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::json::Text;
use super::report::Report;
use super::{Mention, Role, Setting, Symbol, SymbolKind};
use crate::script;
use crate::source::{Diagnostic, FileId, FileKind, SourceFile, Sources, Span};
use crate::world::Callee;

#[derive(Default)]
pub struct Scripts {
    /// How often one has been named so far in this load.
    pub uses: usize,
    /// Those named so far in this load.
    named: FxHashMap<FileId, Arc<Script>>,
    /// Those of the last load.
    earlier: FxHashMap<FileId, Arc<Script>>,
}

struct Script {
    source: Arc<SourceFile>,
    problem: Option<Diagnostic>,
    functions: FxHashMap<String, u32>,
}

impl Scripts {
    pub fn for_next_load(self) -> Self {
        Self { earlier: self.named, ..Self::default() }
    }
}

impl Script {
    fn read(sources: &Sources, file: FileId, source: &Arc<SourceFile>) -> Self {
        let problem = match source.flaw() {
            Some(flaw) => Some(("unreadable-file", source.line_count(), flaw.to_owned())),
            None => {
                script::check(source).err().map(|error| ("lua-syntax", error.line, error.message))
            }
        };
        let problem = problem.map(|(code, line, message)| {
            Diagnostic::error(code, sources.line_span(file, line), message)
        });
        let functions = script::outline(source).functions.into_iter().collect();
        Self { source: source.clone(), problem, functions }
    }
}

impl Report {
    pub fn callee(
        &mut self,
        sources: &Sources,
        path: Text<'_>,
        function: Option<Text<'_>>,
    ) -> Option<Callee> {
        self.scripts.uses += 1;
        let is_lua = |file: &SourceFile| file.kind() == FileKind::Lua;
        let Some(file) = sources.find(&path.meaning()).filter(|&id| is_lua(sources.file(id)))
        else {
            let hint = if path.starts_with(['/', '\\']) || path.contains("..") {
                ": a path starts at the world's root, and cannot leave it".into()
            } else {
                let scripts = sources.iter().filter(|(_, file)| is_lua(file));
                let advice = "a path starts at the world's root";
                self.suggest_or(&path, scripts.map(|(_, file)| file.path()), advice)
            };
            self.error("unknown-file", path.span(), format!("there is no Lua file {path}{hint}"));
            return None;
        };
        let script = self.script(sources, file, path.span())?;
        self.mention(SymbolKind::LuaFile, script.source.path(), path, Role::Read);
        let Some(function) = function else { return Some(Callee::File(file)) };
        if script.functions.contains_key(function.as_str()) {
            self.mention_in(
                whole(sources, file),
                SymbolKind::LuaFunction,
                &function,
                function,
                Role::Read,
            );
        } else if script.problem.is_none() {
            // Only a warning, because a script can make functions as it runs.
            let hint = self.suggest(&function, script.functions.keys().map(String::as_str));
            let message = format!("{path} seems to define no function {function}{hint}");
            self.warn("unknown-function", function.span(), message);
        }
        Some(Callee::Function(file, function.meaning().into()))
    }

    fn script(&mut self, sources: &Sources, file: FileId, named_at: Span) -> Option<Arc<Script>> {
        if let Some(script) = self.scripts.named.get(&file) {
            return Some(script.clone());
        }
        let source = sources.shared(file)?;
        let earlier = self.scripts.earlier.remove(&file).filter(|script| script.source == *source);
        let script = earlier.unwrap_or_else(|| Script::read(sources, file, source).into());
        let problem = script.problem.clone();
        self.diagnostics.extend(problem.map(|problem| problem.with_related(named_at, "used here")));
        if let Some(mentions) = &mut self.mentions {
            mentions.extend(definitions(sources, file, &script));
        }
        self.scripts.named.insert(file, script.clone());
        Some(script)
    }
}

fn whole(sources: &Sources, file: FileId) -> Span {
    Span::new(file, 0, sources.file(file).text().len())
}

fn definitions(sources: &Sources, file: FileId, script: &Script) -> Vec<Mention> {
    let define = |kind, name: &str, scope, span| Mention {
        symbol: Symbol { kind, name: name.into(), scope },
        span,
        role: Role::Define,
        setting: Setting::Word,
        owner: None,
    };
    let function = |(name, &line): (&String, &u32)| {
        let line = sources.line_span(file, line);
        let text = sources.text(line);
        let is_name_char = crate::world::is_name_char;
        let is_word = |&at: &usize| {
            !text[..at].ends_with(is_name_char)
                && !text[at + name.len()..].starts_with(is_name_char)
        };
        let found = text.match_indices(name.as_str()).map(|(at, _)| at).find(is_word);
        let start = line.start as usize + found.unwrap_or(0);
        let span = Span::new(file, start, start + found.map_or(0, |_| name.len()));
        define(SymbolKind::LuaFunction, name, Some(whole(sources, file)), span)
    };
    let itself = define(SymbolKind::LuaFile, script.source.path(), None, Span::new(file, 0, 0));
    script.functions.iter().map(function).chain([itself]).collect()
}
