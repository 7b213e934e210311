//! Resolves the Lua files and functions that blocks name.

use super::Compiler;
use crate::load::json::Text;
use crate::load::scripts::Script;
use crate::load::{Role, SymbolKind};
use crate::source::{FileId, FileKind, SourceFile, Span};
use crate::world::Callee;

impl Compiler<'_> {
    pub(super) fn find_callee(
        &mut self,
        path: Text<'_>,
        function: Option<Text<'_>>,
    ) -> Option<Callee> {
        self.report.scripts.uses += 1;
        let (sources, file) = (&self.world.sources, self.lua_file(path)?);
        let (script, is_new) = self.report.scripts.get(sources, file)?;
        let (source, report) = (sources.file(file), &mut *self.report);
        let whole = Span::new(file, 0, source.text().len());
        report.mention(SymbolKind::LuaFile, source.path(), path, Role::Read);
        if is_new {
            let problem = script.problem.clone();
            report.diagnostics.extend(problem.map(|it| it.with_related(path.span(), "used here")));
            self.mention_definitions(&script, whole);
        }
        let Some(function) = function else { return Some(Callee::File(file)) };
        if script.functions.contains_key(function.as_str()) {
            self.report.mention_in(whole, SymbolKind::LuaFunction, &function, function, Role::Read);
        } else if script.problem.is_none() {
            // Only a warning, because a script can make functions as it runs.
            let message = format!("{path} seems to define no function {function}");
            self.report.warn("unknown-function", function.span(), message);
            self.report.suggest(function, script.functions.keys().map(String::as_str));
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

    fn mention_definitions(&mut self, script: &Script, whole: Span) {
        let path = self.world.sources.file(whole.file).path();
        let start = Text::at("", Span { end: 0, ..whole });
        self.report.mention(SymbolKind::LuaFile, path, start, Role::Define);
        for (name, range) in &script.functions {
            let at = Text::at(name, Span::new(whole.file, range.start, range.end));
            self.report.mention_in(whole, SymbolKind::LuaFunction, name, at, Role::Define);
        }
    }
}
