//! `require` and `load`, which reach only the world's own text.

use super::{Globals, bind_globals, install, push_global};
use crate::script::budget::spend;
use crate::script::context::WorldFrame;
use crate::script::raw::{Exit, Item, Outcome, Slot, Vm};
use crate::script::scripts;
use crate::source::{FileId, FileKind, did_you_mean};

/// Compiling cannot be interrupted, and for some code it takes quadratic time.
const LONGEST_SOURCE: usize = 256 << 10;

/// Charges for compiling this many bytes.
pub fn check_source(vm: Vm, bytes: usize) -> Result<(), Exit> {
    if bytes > LONGEST_SOURCE {
        return Err(format!("code given as a string may be {LONGEST_SOURCE} bytes at most").into());
    }
    spend(vm, bytes / 4 + (bytes / 128).pow(2))
}

pub fn load(vm: Vm) -> Outcome {
    let has_globals = vm.top() >= 4;
    vm.set_top(4);
    if vm.item(1) == Item::Function {
        read_pieces(vm)?;
    }
    let code = vm.check_bytes(1);
    check_source(vm, code.len())?;
    // No name can make the chunk pass for one of the world's files.
    vm.push_str("=(load");
    vm.push_str(if vm.is_nil(2) { "" } else { " " });
    vm.push_str(if vm.is_nil(2) { b"" } else { vm.check_bytes(2) });
    vm.push_str(")");
    vm.concat(4);
    if !vm.load(code, vm.check_bytes(-1), c"t") {
        vm.push_nil();
        vm.insert(-2);
        return Ok(2);
    }
    bind_globals(vm, Globals::ALL);
    if has_globals {
        vm.push_copy(4);
        vm.set_upvalue(-2, 1);
    }
    Ok(1)
}

/// Replaces the first argument, a function, with all the text that it returns.
fn read_pieces(vm: Vm) -> Result<(), Exit> {
    vm.push_built(|buffer| {
        loop {
            vm.push_copy(1);
            vm.call(0, 1);
            match vm.item(-1) {
                Item::Nil | Item::Str([]) => break vm.pop(1),
                Item::Str(_) => buffer.add_top(),
                _ => return Err("reader function must return a string".into()),
            }
            spend(vm, 1)?;
        }
        Ok(())
    })?;
    vm.replace(1);
    Ok(())
}

pub fn require(vm: Vm) -> Outcome {
    let name = vm.check_str(1);
    if matches!(name, "story" | "string" | "table" | "math" | "utf8" | "coroutine") {
        install(vm, Globals::only(name));
        push_global(vm, name);
        return Ok(1);
    }
    let file = find(vm, name)?;
    let (modules, key) = (2, i64::from(file.0));
    vm.set_top(1);
    vm.push_slot(Slot::Modules);
    vm.raw_get_at(modules, key);
    if !vm.is_nil(-1) {
        return Ok(1);
    }
    let is_loading =
        |frame: WorldFrame| frame.file == file && frame.activation.origin().first_line == 0;
    if vm.context().frames().any(is_loading) {
        return Err(format!("`{name}` is required again while it is still loading").into());
    }
    scripts::push_file(vm, file)?;
    vm.push_copy(1);
    vm.call(1, 1);
    if vm.is_nil(-1) {
        vm.push_bool(true);
    }
    vm.push_copy(-1);
    vm.raw_set_at(modules, key);
    Ok(1)
}

/// Looks from the world's root, then from the folder of the file that asks.
fn find(vm: Vm, name: &str) -> Result<FileId, Exit> {
    const LONGEST_NAME: usize = 1000;
    let context = vm.context();
    let sources = &context.scripts.sources;
    if name.len() > LONGEST_NAME {
        return Err("this name is too long for a module".into());
    }
    spend(vm, 10)?;
    let paths = if FileKind::of(name) == Some(FileKind::Lua) {
        vec![name.to_owned()]
    } else {
        let stem =
            if name.contains(['/', '\\']) { name.to_owned() } else { name.replace('.', "/") };
        vec![format!("{stem}.lua"), format!("{stem}/init.lua")]
    };
    let asker = context.frames().next().map_or("", |frame| sources.file(frame.file).path());
    let folder = &asker[..asker.rfind('/').map_or(0, |slash| slash + 1)];
    for path in
        ["", folder].iter().flat_map(|start| paths.iter().map(move |it| format!("{start}{it}")))
    {
        match sources.find(&path) {
            Some(file) if !name.starts_with(['/', '\\']) => return Ok(file),
            // A miss compares the path with every other.
            _ => spend(vm, sources.iter().count() * (1 + name.len() / 16))?,
        }
    }
    let files = sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
    let advice = did_you_mean(&paths[0], files.map(|(_, file)| file.path()));
    Err(format!("there is no module `{name}` in this world{advice}").into())
}
