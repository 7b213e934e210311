//! From a name to where it is defined and used.

use std::ops::Range;

use super::Analysis;
use crate::load::{Mention, Role, Symbol, SymbolKind};
use crate::script::summary;
use crate::source::{FileId, FileKind, Span, fold};

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub symbol: Symbol,
    pub span: Span,
}

impl Analysis {
    /// The named thing that a cursor touches. In Lua that is a guess from its spelling.
    pub fn symbol_at(&self, file: FileId, offset: u32) -> Option<Symbol> {
        match self.sources.file(file).kind() {
            FileKind::Json | FileKind::Ink | FileKind::Po => {
                self.index.mention_at(file, offset).map(|it| it.symbol.clone())
            }
            FileKind::Lua => self.lua_symbol(file, self.lua_word_at(file, offset)?),
        }
    }

    /// Where a thing is defined. An attribute may be given its value in several places.
    pub fn definitions(&self, symbol: &Symbol) -> Vec<Span> {
        let in_role = |role| -> Vec<Span> {
            self.index.mentions_of(symbol).filter(|it| it.role == role).map(|it| it.span).collect()
        };
        match (symbol.kind, symbol.scope) {
            (SymbolKind::LuaFile, _) => self
                .sources
                .find(&symbol.name)
                .map(|file| Span::new(file, 0, 0))
                .into_iter()
                .collect(),
            (SymbolKind::LuaFunction, Some(scope)) => {
                let functions = self.lua_functions(scope.file).into_iter();
                functions.filter(|it| it.symbol.name == symbol.name).map(|it| it.span).collect()
            }
            _ => Some(in_role(Role::Define))
                .filter(|it| !it.is_empty())
                .unwrap_or(in_role(Role::Write)),
        }
    }

    /// Everything that the whole world can name, in order of place.
    pub fn ids(&self) -> Vec<Definition> {
        let is_id = |mention: &&Mention| {
            use SymbolKind::{Action, Entity, Event, Node, Variable};
            let kind = mention.symbol.kind;
            mention.role == Role::Define
                && matches!(kind, Entity(_) | Node | Action | Event | Variable)
        };
        let define = |it: &Mention| Definition { symbol: it.symbol.clone(), span: it.span };
        let scripts = self.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
        let functions = scripts.flat_map(|(file, _)| self.lua_functions(file));
        self.index.mentions.iter().filter(is_id).map(define).chain(functions).collect()
    }

    /// What "go to definition" means at a cursor. Off any name, that is the next one on the line,
    /// so it works from the start of a block. A Lua file gives way to the function named after it.
    pub fn target_at(&self, file: FileId, offset: u32) -> Option<Symbol> {
        let source = self.sources.file(file);
        let end = source.line_range(source.line_of(offset)).end as u32;
        let first =
            self.index.mentions.partition_point(|it| (it.span.file, it.span.end) < (file, offset));
        let onwards = self.index.mentions[first..].iter();
        let mut onwards = onwards
            .take_while(|it| it.span.file == file && it.span.end <= end)
            .map(|it| &it.symbol);
        match (onwards.next(), onwards.next()) {
            (Some(file), Some(next))
                if (file.kind, next.kind) == (SymbolKind::LuaFile, SymbolKind::LuaFunction) =>
            {
                Some(next.clone())
            }
            (nearest, _) => self.symbol_at(file, offset).or(nearest.cloned()),
        }
    }

    /// The index knows only the files that blocks name, and misses modules.
    fn lua_functions(&self, file: FileId) -> Vec<Definition> {
        let source = self.sources.file(file);
        let scope = Some(Span::new(file, 0, source.text().len()));
        let define = |name: &str, range: &Range<usize>| Definition {
            symbol: Symbol { kind: SymbolKind::LuaFunction, name: name.into(), scope },
            span: Span::new(file, range.start, range.end),
        };
        summary(source).callable().map(|it| define(&it.name, &it.name_range)).collect()
    }

    /// A name, or the text of a string.
    fn lua_word_at(&self, file: FileId, offset: u32) -> Option<&str> {
        let source = self.sources.file(file);
        source.text().get(summary(source).word_at(offset)?)
    }

    fn lua_symbol(&self, file: FileId, word: &str) -> Option<Symbol> {
        let (mut ids, folded) = (self.ids(), fold(word));
        ids.retain(|id| fold(&id.symbol.name) == folded);
        let id = ids.into_iter().min_by_key(|id| id.span.file != file).map(|id| id.symbol);
        let module = || {
            let path = self
                .sources
                .file(self.sources.find(&format!("{}.lua", word.replace('.', "/")))?)
                .path();
            Some(Symbol { kind: SymbolKind::LuaFile, name: path.into(), scope: None })
        };
        let attribute = || {
            let mut symbols = self.index.mentions.iter().map(|mention| &mention.symbol);
            symbols.find(|it| it.kind == SymbolKind::Attribute && *it.name == *word).cloned()
        };
        id.or_else(module).or_else(attribute)
    }
}
