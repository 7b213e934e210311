//! Checks what each file imports: nothing from a higher layer, and nothing that imports it back.
//!
//! The crate is parsed, and every path is followed through `use` declarations to the file that
//! defines it. A `pub use` alone is no import, and test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// Each may import those before it.
const LAYERS: &[&str] = &[
    "source",
    "world",
    "identity",
    "ink",
    "script",
    "locale",
    "files",
    "load",
    "engine",
    "player",
    "api",
    "ffi",
    "debug",
    "lints",
    "language",
    "map",
    "playthrough",
    "explore",
    "export",
    "host",
    "studio",
    "bench",
    "cli",
];

/// A path outside the crate, or `unsafe`, and the only layers that may use it.
const PRIVILEGES: &[(&str, &[&str])] = &[
    ("mlua", &["script"]),
    ("unsafe", &["script", "ffi"]),
    ("ratatui", &["studio"]),
    ("crossterm", &["studio", "cli"]),
    ("std::fs", &["files", "host", "studio", "cli"]),
    ("std::time", &["explore", "host", "studio", "cli"]),
];

/// The segments of a path. A module's are counted from the crate's root.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Segments>,
    /// The imported names that a glob of this module does not pass on.
    private: BTreeSet<String>,
    globs: Vec<Segments>,
    /// Every path that it uses, as written.
    used: BTreeSet<Segments>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Module(Segments),
    /// An item of this module.
    Item(Segments),
    External(Segments),
}

struct Crate {
    modules: BTreeMap<Segments, Module>,
}

impl Crate {
    fn read() -> Self {
        let root = Path::new("src");
        let is_test = |it: &walkdir::DirEntry| it.file_name().to_string_lossy().starts_with("test");
        let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|it| !is_test(it));
        let paths = entries.map(|entry| entry.unwrap().into_path());
        let files = paths.filter(|path| path.extension().is_some_and(|it| it == "rs"));
        Self::of(files.map(|path| {
            let name = path.strip_prefix(root).unwrap().with_extension("");
            (name.to_string_lossy().replace('\\', "/"), std::fs::read_to_string(path).unwrap())
        }))
    }

    /// Each file is its path without `.rs`, and its text.
    fn of(files: impl Iterator<Item = (String, String)>) -> Self {
        let parse = |(path, text): (String, String)| {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            let names = path.split('/').filter(|name| *name != "mod" && path != "lib");
            (names.map(String::from).collect(), module)
        };
        Self { modules: files.filter(|(path, _)| path != "main").map(parse).collect() }
    }

    /// What a module uses, outside itself.
    fn imports(&self, name: &Segments) -> BTreeSet<Target> {
        let targets = self.modules[name].used.iter().map(|path| self.resolve(name, path, 0));
        let is_elsewhere = |target: &Target| match target {
            Target::Module(_) => false,
            Target::Item(home) => home != name,
            Target::External(_) => true,
        };
        targets.filter(is_elsewhere).collect()
    }

    fn resolve(&self, from: &Segments, path: &[String], depth: usize) -> Target {
        let mut target = Target::Module(from.clone());
        for name in path {
            target = match (target, name.as_str()) {
                (Target::Module(_), "crate") => Target::Module(Vec::new()),
                (Target::Module(at), "self") => Target::Module(at),
                (Target::Module(at), "super") => Target::Module(at[..at.len() - 1].to_vec()),
                (Target::Module(at), _) => self
                    .member(&at, name, depth)
                    .unwrap_or_else(|| Target::External(vec![name.clone()])),
                (Target::External(start), _) => Target::External(with(&start, name)),
                (item @ Target::Item(_), _) => return item,
            };
        }
        target
    }

    fn member(&self, at: &Segments, name: &str, depth: usize) -> Option<Target> {
        // `use anyhow::anyhow` and circles of globs would otherwise never end.
        const DEEPEST: usize = 8;
        let module = self.modules.get(at).filter(|_| depth < DEEPEST)?;
        if self.modules.contains_key(&with(at, name)) {
            return Some(Target::Module(with(at, name)));
        }
        if module.defined.contains(name) {
            return Some(Target::Item(at.clone()));
        }
        if let Some(path) = module.imported.get(name) {
            return Some(self.resolve(at, path, depth + 1));
        }
        let globs = module.globs.iter().filter(|glob| glob[0] != name);
        globs.into_iter().find_map(|glob| match self.resolve(at, glob, depth + 3) {
            Target::Module(other) if !self.modules[&other].private.contains(name) => {
                self.member(&other, name, depth + 3)
            }
            _ => None,
        })
    }

    fn layer_breaches(&self) -> Vec<String> {
        let height = |module: &Segments| LAYERS.iter().position(|layer| *layer == module[0]);
        let mut breaches = BTreeSet::new();
        for name in self.modules.keys().filter(|name| !name.is_empty()) {
            assert!(height(name).is_some(), "`{}` is in no layer", name[0]);
            for target in self.imports(name) {
                let used = match target {
                    Target::Item(home) if !home.is_empty() && height(&home) > height(name) => home,
                    Target::External(path) if is_denied(&name[0], &path) => path,
                    _ => continue,
                };
                breaches.insert(format!("{} uses {}", name.join("::"), used.join("::")));
            }
        }
        breaches.into_iter().collect()
    }

    /// A shortest circle through each file that is on one.
    fn circles(&self) -> Vec<String> {
        let homes = |name| {
            let home = |target| if let Target::Item(home) = target { Some(home) } else { None };
            self.imports(name).into_iter().filter_map(home).collect()
        };
        let graph: BTreeMap<&Segments, Vec<Segments>> =
            self.modules.keys().map(|name| (name, homes(name))).collect();
        let circle = |start| {
            let mut names: Vec<_> =
                shortest_circle(&graph, start)?.iter().map(|name| name.join("::")).collect();
            let first = (0..names.len()).min_by_key(|&index| &names[index])?;
            names.rotate_left(first);
            Some(names.join(" → "))
        };
        self.modules.keys().filter_map(circle).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn shortest_circle<'a>(
    graph: &'a BTreeMap<&Segments, Vec<Segments>>,
    start: &'a Segments,
) -> Option<Vec<&'a Segments>> {
    let (mut routes, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(route) = routes.pop_front() {
        for next in &graph[route[route.len() - 1]] {
            if next == start {
                return Some(route);
            }
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}

fn is_denied(layer: &str, path: &Segments) -> bool {
    let path = path.join("::") + "::";
    let denies = |(start, allowed): &(&str, &[&str])| {
        path.starts_with(&format!("{start}::")) && !allowed.contains(&layer)
    };
    PRIVILEGES.iter().any(denies)
}

fn with(path: &[String], name: impl ToString) -> Segments {
    [path, &[name.to_string()]].concat()
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Module {
    fn add_use(&mut self, prefix: Segments, tree: &syn::UseTree, is_private: bool) {
        let (name, path) = match tree {
            syn::UseTree::Path(it) => {
                return self.add_use(with(&prefix, &it.ident), &it.tree, is_private);
            }
            syn::UseTree::Group(it) => {
                let trees = it.items.iter();
                return trees.for_each(|tree| self.add_use(prefix.clone(), tree, is_private));
            }
            syn::UseTree::Glob(_) => return self.globs.push(prefix),
            syn::UseTree::Name(it) if it.ident == "self" => {
                (prefix.last().cloned().unwrap(), prefix)
            }
            syn::UseTree::Name(it) => (it.ident.to_string(), with(&prefix, &it.ident)),
            syn::UseTree::Rename(it) => (it.rename.to_string(), with(&prefix, &it.ident)),
        };
        self.used.extend(is_private.then(|| path.clone()));
        self.private.extend(is_private.then(|| name.clone()));
        self.imported.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::Item;
        let (name, attributes) = match item {
            Item::Const(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Enum(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Fn(it) => (Some(&it.sig.ident), &it.attrs[..]),
            Item::Macro(it) => (it.ident.as_ref(), &it.attrs[..]),
            Item::Static(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Struct(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Trait(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Type(it) => (Some(&it.ident), &it.attrs[..]),
            Item::Impl(it) => (None, &it.attrs[..]),
            Item::Mod(it) => (None, &it.attrs[..]),
            Item::Use(it) => (None, &it.attrs[..]),
            _ => (None, &[][..]),
        };
        if !is_for_tests(attributes) {
            self.defined.extend(name.map(ToString::to_string));
            visit::visit_item(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree, matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = path.segments.iter().map(|it| it.ident.to_string()).collect();
        // One word in lower case may as well be a local. If it is imported, its `use` counts.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.used.insert(segments);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
        call.parse_body_with(arguments).iter().flatten().for_each(|it| self.visit_expr(it));
        visit::visit_macro(self, call);
    }

    fn visit_expr_unsafe(&mut self, block: &syn::ExprUnsafe) {
        self.used.insert(vec!["unsafe".into()]);
        visit::visit_expr_unsafe(self, block);
    }
}

#[test]
fn modules_use_only_what_their_layer_allows() {
    assert_eq!(Crate::read().layer_breaches(), [""; 0]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::read().circles();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn imports_are_found_however_they_are_written() {
    let files = [
        ("lib", ""),
        ("world/mod", "pub use a::*; pub use b::B;"),
        ("world/a", "use {crate::{engine as e}, std::{fs}}; pub struct A(e::M, super::B);"),
        ("world/b", "pub struct B; fn f() { print!(\"crate::cli {}\", super::A); } // mlua"),
        ("world/c", "#[cfg(test)] use crate::engine::M;"),
        ("engine/mod", "pub struct M;"),
    ];
    let parsed = Crate::of(files.into_iter().map(|(path, text)| (path.into(), text.into())));
    assert_eq!(parsed.layer_breaches(), ["world::a uses engine", "world::a uses std::fs"]);
    assert_eq!(parsed.circles(), ["world::a → world::b"]);
}

#[test]
fn a_glob_passes_on_no_private_import() {
    let files = [
        ("lib", ""),
        ("world/mod", "pub use a::*; pub use b::*;"),
        ("world/a", "use super::B; pub struct A(B);"),
        ("world/b", "use super::A; pub struct B(A);"),
    ];
    let parsed = Crate::of(files.into_iter().map(|(path, text)| (path.into(), text.into())));
    assert_eq!(parsed.circles(), ["world::a → world::b"]);
}
