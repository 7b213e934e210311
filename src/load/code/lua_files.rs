//! Resolves the Lua files and functions that blocks name.

use super::Compiler;
use crate::load::json::Text;
use crate::load::{Role, SymbolKind};
use crate::script::summary;
use crate::source::{FileId, FileKind, SourceFile, Span};
use crate::world::Callee;

impl Compiler<'_> {
    pub(super) fn find_callee(
        &mut self,
        path: Text<'_>,
        function: Option<Text<'_>>,
    ) -> Option<Callee> {
        let (sources, file) = (&self.world.sources, self.lua_file(path)?);
        let (source, whole) =
            (sources.file(file), Span::new(file, 0, sources.file(file).text().len()));
        let script = summary(source);
        let flaw = source.flaw().map(|flaw| ("unreadable-file", source.line_count(), flaw));
        let problem = flaw.or(script.error().map(|it| ("lua-syntax", it.line, &*it.message)));
        self.report.mention(SymbolKind::LuaFile, source.path(), path, Role::Read);
        if self.report.scripts.insert(file) {
            self.mention_definitions(whole);
            if let Some((code, line, message)) = problem {
                self.report.error(code, sources.line_span(file, line), message);
                self.report.relate(path.span(), "used here");
            }
        }
        let Some(function) = function else { return Some(Callee::File(file)) };
        let mut names = script.callable().map(|it| it.name.as_str());
        if names.any(|name| name == function.as_str()) {
            self.report.mention_in(whole, SymbolKind::LuaFunction, &function, function, Role::Read);
        } else if problem.is_none() {
            // Only a warning, because a script can make functions as it runs.
            let message = format!("{path} seems to define no function {function}");
            self.report.warn("unknown-function", function.span(), message);
            self.report.suggest(function, script.callable().map(|it| it.name.as_str()));
        }
        Some(Callee::Function(file, function.meaning().into()))
    }

    fn lua_file(&mut self, path: Text<'_>) -> Option<FileId> {
        let sources = &self.world.sources;
        let is_lua = |file: &SourceFile| file.kind() == FileKind::Lua;
        let found = sources.find(&path.meaning()).filter(|&id| is_lua(sources.file(id)));
        if found.is_some() {
            return found;
        }
        self.report.error("unknown-file", path.span(), format!("there is no Lua file {path}"));
        if path.starts_with(['/', '\\']) || path.contains("..") {
            self.report.advise("a path starts at the world's root, and cannot leave it");
        } else {
            let paths = sources.iter().filter(|(_, it)| is_lua(it)).map(|(_, it)| it.path());
            self.report.suggest_or(path, paths, "a path starts at the world's root");
        }
        None
    }

    fn mention_definitions(&mut self, whole: Span) {
        let source = self.world.sources.file(whole.file);
        let start = Text::at("", Span { end: 0, ..whole });
        self.report.mention(SymbolKind::LuaFile, source.path(), start, Role::Define);
        for function in summary(source).callable() {
            let (name, range) = (&function.name, &function.name_range);
            let at = Text::at(name, Span::new(whole.file, range.start, range.end));
            self.report.mention_in(whole, SymbolKind::LuaFunction, name, at, Role::Define);
        }
    }
}
