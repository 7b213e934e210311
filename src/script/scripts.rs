//! A world's Lua files, each compiled once, when it is first run.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::library::{self, Globals};
use super::raw::{Exit, Slot, Vm};
use super::summary::{Summary, summary};
use crate::source::{FileId, Sources};

#[derive(Default)]
pub struct Scripts {
    pub sources: Sources,
    compiled: RefCell<FxHashMap<FileId, Result<Rc<Script>, String>>>,
}

pub struct Script {
    pub file: FileId,
    /// The lines of its top level that only define functions.
    pub defining_lines: BTreeSet<u32>,
    pub summary: Arc<Summary>,
    globals: Globals,
}

impl Scripts {
    pub fn new(sources: Sources) -> Self {
        Self { sources, compiled: RefCell::default() }
    }

    fn get(&self, file: FileId) -> Result<Rc<Script>, String> {
        let script = || {
            let source = self.sources.file(file);
            let summary = summary(source);
            let compiled = summary
                .compiled
                .as_ref()
                .map_err(|error| format!("{}:{}: {}", source.path(), error.line, error.message))?;
            Ok(Rc::new(Script {
                file,
                defining_lines: compiled.main.defining_lines(),
                globals: Globals::named_in(source.text()),
                summary,
            }))
        };
        self.compiled.borrow_mut().entry(file).or_insert_with(script).clone()
    }
}

/// Pushes a file's top level, ready to run with the current call's globals.
pub fn push_file(vm: Vm, file: FileId) -> Result<(), Exit> {
    let context = vm.context();
    let script = context.scripts.get(file)?;
    push_chunk(vm, file);
    if vm.is_nil(-1) {
        vm.pop(1);
        context.heap.aside(|| load(vm, &script))?;
    }
    library::bind_globals(vm, script.globals);
    let mut files_run = context.files_run.borrow_mut();
    if !files_run.contains(&file) {
        files_run.push(file);
    }
    Ok(())
}

/// Lets go of the globals of a call that is over.
pub fn unbind_files(vm: Vm) {
    for file in vm.context().files_run.borrow_mut().drain(..) {
        push_chunk(vm, file);
        vm.push_nil();
        vm.set_upvalue(-2, 1);
        vm.pop(1);
    }
}

fn push_chunk(vm: Vm, file: FileId) {
    vm.push_slot(Slot::Chunks);
    vm.raw_get_at(-1, file.0.into());
    vm.remove(-2);
}

fn load(vm: Vm, script: &Rc<Script>) -> Result<(), Exit> {
    let bytecode = script.summary.compiled.as_ref().map_or(&[][..], |it| &it.bytecode);
    if !vm.load(bytecode, b"=", c"b") {
        return Err(Exit::Rethrow);
    }
    vm.push_slot(Slot::Chunks);
    vm.push_copy(-2);
    vm.raw_set_at(-2, script.file.0.into());
    vm.pop(1);
    vm.context().chunks.borrow_mut().insert(vm.origin_of(-1).chunk, Rc::clone(script));
    Ok(())
}
