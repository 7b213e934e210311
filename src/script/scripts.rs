//! A world's Lua files, each compiled once, when it is first run.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::raw::{Exit, Registry, Vm};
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
            Ok(Rc::new(Script { file, defining_lines: compiled.main.defining_lines(), summary }))
        };
        self.compiled.borrow_mut().entry(file).or_insert_with(script).clone()
    }
}

/// Pushes a file's top level, ready to run.
pub fn push_file(vm: Vm, file: FileId) -> Result<(), Exit> {
    vm.push_registry(Registry::Chunks);
    vm.raw_get_at(-1, file.0.into());
    if vm.is_nil(-1) {
        vm.pop(1);
        vm.context().heap.unobserved(|| load(vm, file))?;
    }
    vm.remove(-2);
    // An earlier run may have assigned to its `_ENV`.
    vm.push_globals();
    vm.set_upvalue(-2, 1);
    Ok(())
}

/// The table of chunks is on top of the stack.
fn load(vm: Vm, file: FileId) -> Result<(), Exit> {
    let context = vm.context();
    let script = context.scripts.get(file)?;
    if !script.summary.compiled.as_ref().is_ok_and(|compiled| vm.load_bytecode(&compiled.bytecode))
    {
        return Err(Exit::Rethrow);
    }
    vm.push_copy(-1);
    vm.raw_set_at(-3, file.0.into());
    Rc::make_mut(&mut context.chunks.borrow_mut()).insert(vm.origin_of(-1).chunk, script);
    Ok(())
}
