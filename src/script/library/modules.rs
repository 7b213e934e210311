//! `require` and `load`, which reach only the world's own text.

use super::{TABLES, is_builtin, placeholders, push_global, push_original};
use crate::script::budget::spend;
use crate::script::context::WorldFrame;
use crate::script::raw::{Exit, LuaValue, Outcome, Registry, Vm};
use crate::script::summary::MISSING_LIBRARIES;
use crate::script::{scripts, summary};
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
    let optional = |argument| (!vm.is_nil(argument)).then(|| vm.check_bytes(argument));
    let (mode, mut name) = (optional(3).unwrap_or(b"t"), optional(2));
    if !matches!(vm.value(1), LuaValue::Str(_) | LuaValue::Int(_) | LuaValue::Float(_)) {
        vm.check_function(1);
        name = name.or(Some(b"=(load)"));
        vm.push_native(read_pieces, 0);
        vm.push_copy(1);
        if !vm.try_call(1) {
            return failure(vm);
        }
        vm.replace(1);
    }
    let code = vm.check_bytes(1);
    check_source(vm, code.len())?;
    if !mode.contains(&b't') {
        vm.push_str(format!("attempt to load a text chunk (mode is '{}')", mode.escape_ascii()));
        return failure(vm);
    }
    // A name that starts with `@` could make the chunk pass for one of the world's files.
    let name = name.unwrap_or(code);
    let file_name = name.strip_prefix(b"@");
    vm.push_str(if file_name.is_some() { "=" } else { "" });
    vm.push_str(file_name.unwrap_or(name));
    vm.concat(2);
    if !vm.load_text(code, vm.check_bytes(-1)) {
        return failure(vm);
    }
    if has_globals {
        vm.push_copy(4);
        vm.set_upvalue(-2, 1);
    }
    Ok(1)
}

/// Returns nil, and the error on top of the stack.
fn failure(vm: Vm) -> Outcome {
    spend(vm, 0)?;
    vm.push_nil();
    vm.insert(-2);
    Ok(2)
}

/// Returns all the text that its argument, a function, gives.
fn read_pieces(vm: Vm) -> Outcome {
    vm.push_built(|buffer| {
        loop {
            vm.push_copy(1);
            vm.call(0, 1);
            match vm.value(-1) {
                LuaValue::Nil | LuaValue::Str([]) => break vm.pop(1),
                LuaValue::Str(_) | LuaValue::Int(_) | LuaValue::Float(_) => buffer.add_top(),
                _ => return Err("reader function must return a string".into()),
            }
            spend(vm, 1)?;
        }
        Ok(())
    })?;
    Ok(1)
}

pub fn require(vm: Vm) -> Outcome {
    let name = vm.check_str(1);
    if TABLES.contains(&name) {
        push_original(vm, name);
        return Ok(1);
    }
    let file = match find(vm, name) {
        Err(Exit::Error(_)) if MISSING_LIBRARIES.contains(&name) && is_asked_by_module(vm) => {
            placeholders::push(vm, name);
            return Ok(1);
        }
        found => found?,
    };
    let (modules, key) = (2, i64::from(file.0));
    vm.set_top(1);
    vm.push_registry(Registry::Modules);
    vm.raw_get_at(modules, key);
    if !vm.is_nil(-1) {
        return Ok(1);
    }
    let is_loading =
        |frame: WorldFrame| frame.file == file && frame.activation.origin().first_line == 0;
    if vm.context().frames().any(is_loading) {
        return Err(format!("`{name}` is required again while it is still loading").into());
    }
    define_what_it_needs(vm, file);
    let path = vm.context().scripts.sources.file(file).path();
    scripts::push_file(vm, file)?;
    vm.push_copy(1);
    vm.push_str(path);
    vm.call(2, 1);
    if vm.is_nil(-1) {
        vm.push_bool(true);
    }
    vm.push_copy(-1);
    vm.raw_set_at(modules, key);
    vm.push_str(path);
    Ok(2)
}

/// Whether the running `require` was called straight from the top level of a required file.
fn is_asked_by_module(vm: Vm) -> bool {
    let mut frames = vm.context().activations().skip(1);
    let is_top_level = frames.next().is_some_and(|caller| caller.origin().first_line == 0);
    is_top_level && frames.next().is_some_and(|loader| is_builtin(vm, loader, "require"))
}

fn define_what_it_needs(vm: Vm, file: FileId) {
    let indexed = summary(vm.context().scripts.sources.file(file)).indexed_libraries;
    for (name, _) in MISSING_LIBRARIES.iter().zip(indexed).filter(|(_, is_indexed)| *is_indexed) {
        push_global(vm, name);
        if vm.is_nil(-1) {
            placeholders::push(vm, name);
            vm.pop(1);
        }
        vm.pop(1);
    }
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
