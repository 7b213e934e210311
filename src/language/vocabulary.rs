//! The names of a world, arranged so that finding those with a prefix costs the same in any world.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::load::{Index, Mention, Role, SymbolKind};
use crate::script::summary;
use crate::source::{FileKind, SourceFile, Sources, fold};

#[derive(Clone, Debug)]
pub struct Name {
    pub kind: SymbolKind,
    pub text: Arc<str>,
    pub detail: String,
    folded: String,
}

impl Name {
    fn new(kind: SymbolKind, text: Arc<str>, detail: String) -> Self {
        Self { kind, folded: fold(&text).into(), text, detail }
    }
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    /// Each in order of folded name.
    by_kind: FxHashMap<SymbolKind, Vec<Name>>,
    by_file: FxHashMap<String, Arc<FileNames>>,
}

#[derive(Debug, Default)]
struct FileNames {
    shared: Vec<Name>,
    /// Locals, dialogue nodes and Lua functions, with the lines on which each is known, in order.
    scoped: Vec<(RangeInclusive<u32>, Name)>,
}

impl Vocabulary {
    /// Text that is being typed seldom parses, so a broken file keeps the names that it had.
    pub fn new(sources: &Sources, index: &Index, earlier: &Self) -> Self {
        let mut vocabulary = Self::default();
        let mut rest = &index.mentions[..];
        for (id, file) in sources.iter() {
            let mentions;
            (mentions, rest) = rest.split_at(rest.partition_point(|it| it.span.file <= id));
            let names = match (file.kind(), earlier.by_file.get(file.path())) {
                (FileKind::Lua, _) => Arc::new(lua_names(file)),
                (_, Some(kept)) if mentions.is_empty() && index.world.is_none() => kept.clone(),
                _ => Arc::new(json_names(file, mentions, index)),
            };
            for name in &names.shared {
                vocabulary.by_kind.entry(name.kind).or_default().push(name.clone());
            }
            vocabulary.by_file.insert(file.path().into(), names);
        }
        for names in vocabulary.by_kind.values_mut() {
            names.sort_by(|a, b| a.folded.cmp(&b.folded));
            names.dedup_by(|a, b| a.text == b.text);
        }
        vocabulary
    }

    /// The names of a kind that start with a folded prefix.
    pub fn starting<'a>(
        &'a self,
        kind: SymbolKind,
        prefix: &'a str,
    ) -> impl Iterator<Item = &'a Name> {
        let names = self.by_kind.get(&kind).map_or(&[][..], Vec::as_slice);
        let first = names.partition_point(|name| *name.folded < *prefix);
        names[first..].iter().take_while(move |name| name.folded.starts_with(prefix))
    }

    /// The names that have a meaning only around this line of a file.
    pub fn around(&self, path: &str, line: u32) -> impl Iterator<Item = &Name> {
        const MOST: usize = 200;
        let scoped = self.by_file.get(path).map_or(&[][..], |names| &names.scoped);
        let started = &scoped[..scoped.partition_point(|(lines, _)| *lines.start() <= line)];
        let nearest = started[started.len().saturating_sub(MOST)..].iter();
        nearest.filter(move |(lines, _)| lines.contains(&line)).map(|(_, name)| name)
    }
}

fn lua_names(file: &SourceFile) -> FileNames {
    let function = |name: &str, line| {
        let detail = file.line(line).trim().chars().take(80).collect();
        (0..=u32::MAX, Name::new(SymbolKind::LuaFunction, name.into(), detail))
    };
    FileNames {
        shared: vec![Name::new(SymbolKind::LuaFile, file.path().into(), "Lua file".into())],
        scoped: summary(file).callable().map(|it| function(&it.name, it.line)).collect(),
    }
}

fn json_names(file: &SourceFile, mentions: &[Mention], index: &Index) -> FileNames {
    /// A sequence grows as it is typed, and may not parse again until well past its old end.
    const GROWTH: u32 = 10;
    let (mut names, mut seen) = (FileNames::default(), FxHashSet::default());
    let is_naming = |mention: &&Mention| match mention.symbol.kind {
        SymbolKind::Attribute | SymbolKind::Local => true,
        SymbolKind::LuaFile | SymbolKind::LuaFunction => false,
        _ => mention.role == Role::Define,
    };
    for mention in mentions.iter().filter(is_naming).filter(|it| seen.insert(&it.symbol)) {
        let symbol = &mention.symbol;
        let detail = match file.kind() {
            FileKind::Ink => super::ink::detail(file, mention),
            _ => format!("{} {}", noun(symbol.kind), parameters(file, mention, index)),
        };
        let name = Name::new(symbol.kind, symbol.name.clone(), detail.trim_end().into());
        match symbol.scope {
            Some(scope) => {
                let end = file.line_of(scope.end.max(mention.span.end)) + GROWTH;
                names.scoped.push((file.line_of(scope.start)..=end, name));
            }
            None => names.shared.push(name),
        }
    }
    names.scoped.sort_by_key(|(lines, _)| *lines.start());
    names
}

fn parameters(file: &SourceFile, Mention { symbol, span, .. }: &Mention, index: &Index) -> String {
    match symbol.kind {
        SymbolKind::Action if span.start < span.end => {
            let after = file.text().get(span.end as usize..).unwrap_or_default();
            after.split('"').next().unwrap_or_default().trim().into()
        }
        SymbolKind::Event => {
            let world = index.world.as_deref();
            let event = world.and_then(|world| Some(world.event(world.find_event(&symbol.name)?)));
            let params = event.into_iter().flat_map(|event| event.params.iter().flatten());
            params.map(|param| format!("<{param}> ")).collect()
        }
        _ => String::new(),
    }
}

/// What an author calls a thing of this kind.
pub fn noun(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Entity(kind) => kind.noun(),
        SymbolKind::Node => "dialogue node",
        SymbolKind::Action => "action",
        SymbolKind::Event => "event",
        SymbolKind::Variable => "variable",
        SymbolKind::Attribute => "attribute",
        SymbolKind::Local => "local",
        SymbolKind::LuaFile => "Lua file",
        SymbolKind::LuaFunction => "Lua function",
    }
}
