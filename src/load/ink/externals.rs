//! `EXTERNAL` functions, and what the world binds them to.

use super::files::Files;
use super::notes::{check_name, clash, mention, suggest};
use super::outline::Outline;
use super::story::{Binding, External, Externals};
use crate::ink::DeclarationKind;
use crate::load::json::Text;
use crate::load::link::Linker;
use crate::load::report::Report;
use crate::load::sections::Sections;
use crate::load::{Role, SymbolKind};
use crate::source::{Atom, AtomMap};

impl Externals {
    pub fn declare(report: &mut Report, files: &Files, outline: &Outline) -> Self {
        let mut externals = AtomMap::<External>::default();
        for section in &files.sections {
            for declaration in &section.parsed.tree.declarations {
                let DeclarationKind::External(params) = &declaration.kind else { continue };
                let (name, span) =
                    (declaration.name.text, declaration.name.range.within(section.span));
                let external = External { params: params.len(), span, binding: None };
                check_name(report, &name, span);
                mention(report, SymbolKind::Action, &name, span, Role::Define);
                if let Some(fallback) =
                    outline.function(name).filter(|it| it.params().len() != params.len())
                {
                    let message =
                        format!("this and the function `{name}` differ in their parameters");
                    report.warn("argument-count", span, message);
                    report.relate(fallback.name_span, "the function is here");
                }
                if let Some(first) = externals.insert(name, external) {
                    clash(report, &name, span, "function", first.span);
                }
            }
        }
        Self(externals)
    }

    pub fn bind(&mut self, linker: &mut Linker<'_>, sections: &Sections<'_>) {
        let objects: Vec<_> =
            sections.externals.iter().filter_map(|&it| linker.report.object(it)).collect();
        for (name, json) in objects.into_iter().flat_map(|object| object.fields()) {
            let Some(text) = linker.report.text(json) else { continue };
            let binding = binding(linker, text);
            match self.0.get_mut(&Atom::from(&*name)) {
                Some(external) => {
                    linker.report.mention(SymbolKind::Action, &name, name, Role::Read);
                    external.binding = binding;
                }
                None => {
                    let message = format!("the world's ink has no `EXTERNAL` {name}");
                    linker.report.warn("unknown-name", name.span(), message);
                    let names = self.0.keys().map(Atom::as_str);
                    suggest(linker.report, &name, names, "declare it, or remove this");
                }
            }
        }
    }
}

/// `lua 'FILE' 'FUNCTION'`, or `call ACTION`.
fn binding(linker: &mut Linker<'_>, text: Text<'_>) -> Option<Binding> {
    match text.split_word() {
        (word, action) if &*word == "call" => {
            linker.report.action(&linker.world, action).map(Binding::Action)
        }
        _ => linker.lua_callee(text).map(Binding::Lua),
    }
}
