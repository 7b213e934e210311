//! The outermost function of each kind of call.

use super::failure::SNIPPET;
use super::inspect::find_local;
use super::library::{self, Globals};
use super::raw::{Activation, Exit, Item, Outcome, Slot, Vm, upvalue};
use super::{Entry, scripts, summary};
use crate::source::{FileId, did_you_mean};

/// The function that a file with no named one may define.
const CONVENTIONAL: &str = "foo";

/// Pushes a function that makes the call with the arguments that it is given.
pub fn push(vm: Vm, entry: Entry<'_>) {
    match entry {
        Entry::Function(file, name) => {
            vm.push_int(file.0.into());
            vm.push_str(name);
            vm.push_native(run_function, 2);
        }
        Entry::File(file) => {
            vm.push_int(file.0.into());
            vm.push_native(run_file, 1);
        }
        Entry::Snippet(code) => {
            vm.push_str(code);
            vm.push_native(run_snippet, 1);
        }
    }
}

/// Pushes a function that runs code in the frame that [`super::context::Context::scope`] names.
pub fn push_evaluation(vm: Vm, code: &str) {
    vm.push_str(code);
    vm.push_native(run_in_scope, 1);
}

fn file(vm: Vm) -> FileId {
    FileId(vm.check_int(upvalue(1)) as u32)
}

/// Calls the function on top of the stack with all that is below it.
fn finish(vm: Vm) -> Outcome {
    vm.insert(1);
    vm.call(vm.top() - 1, 1);
    Ok(1)
}

fn run_function(vm: Vm) -> Outcome {
    let (context, name) = (vm.context(), vm.check_str(upvalue(2)));
    scripts::push_file(vm, file(vm))?;
    context.is_setup.set(true);
    vm.call(0, 1);
    // A script's own function comes before a library's of the same name.
    if vm.item(-1) == Item::Table {
        vm.push_str(name);
        vm.get(-2);
        vm.remove(-2);
    } else {
        vm.pop(1);
        vm.push_nil();
    }
    context.is_setup.set(false);
    context.last_line.set(None);
    if vm.is_nil(-1) {
        vm.pop(1);
        library::push_global(vm, name);
    }
    if vm.item(-1) != Item::Function {
        return Err(Exit::Fatal(missing_function(vm, name)));
    }
    finish(vm)
}

fn missing_function(vm: Vm, name: &str) -> String {
    let source = vm.context().scripts.sources.file(file(vm));
    let summary = summary(source);
    let advice = if summary.functions.iter().any(|it| it.name == name && it.is_local) {
        "; it is `local`, so the file must return a table that holds it".into()
    } else {
        did_you_mean(name, summary.callable().map(|it| it.name.as_str()))
    };
    format!("{} has no function `{name}`{advice}", source.path())
}

fn run_file(vm: Vm) -> Outcome {
    let arguments = vm.top();
    vm.reserve(arguments as usize + 8)?;
    scripts::push_file(vm, file(vm))?;
    (1..=arguments).for_each(|argument| vm.push_copy(argument));
    vm.call(arguments, 1);
    library::push_global(vm, CONVENTIONAL);
    if vm.item(-1) != Item::Function {
        vm.pop(1);
        return Ok(1);
    }
    vm.remove(-2);
    finish(vm)
}

/// Pushes the code's function, which returns the code's value if it is an expression.
fn push_snippet<'a>(vm: Vm) -> Result<&'a str, Exit> {
    let code = vm.check_str(upvalue(1));
    let load = |code: &str| {
        let name = format!("={SNIPPET}");
        vm.context().heap.leniently(|| vm.load(code.as_bytes(), name.as_bytes(), c"t"))
    };
    library::check_source(vm, code.len())?;
    vm.push_str(format!("return {code}"));
    if !load(vm.check_str(-1)) {
        vm.pop(1);
        if !load(code) {
            return Err(Exit::Rethrow);
        }
    }
    vm.remove(-2);
    Ok(code)
}

fn run_snippet(vm: Vm) -> Outcome {
    let code = push_snippet(vm)?;
    library::bind_globals(vm, Globals::named_in(code));
    finish(vm)
}

fn run_in_scope(vm: Vm) -> Outcome {
    push_snippet(vm)?;
    vm.push_table(0, 0);
    vm.push_table(0, 2);
    library::set_natives(vm, &[("__index", read_name), ("__newindex", write_name)]);
    vm.set_metatable(-2);
    vm.set_upvalue(-2, 1);
    finish(vm)
}

/// Where a name leads in the frame.
enum Binding {
    Local(Activation, i32),
    /// Of the function on top of the stack.
    Upvalue(i32),
    Global,
}

fn resolve(vm: Vm, name: &str) -> Binding {
    // Lua trusts what is in its own slots, such as `(temporary)`.
    let Some(frame) = vm.context().scope.get().filter(|_| !name.starts_with('(')) else {
        return Binding::Global;
    };
    if let Some(position) = find_local(vm, frame, name) {
        return Binding::Local(frame, position);
    }
    let upvalue = frame.push_function(vm).and_then(|()| {
        let mut upvalues =
            (1..).map_while(|at| Some((at, vm.push_upvalue(-1, at).inspect(|_| vm.pop(1))?)));
        upvalues.find(|&(_, upvalue)| upvalue == name)
    });
    upvalue.map_or(Binding::Global, |(position, _)| Binding::Upvalue(position))
}

fn read_name(vm: Vm) -> Outcome {
    let name = vm.check_str(2);
    match resolve(vm, name) {
        Binding::Local(frame, position) => _ = frame.push_local(position, vm),
        Binding::Upvalue(position) => _ = vm.push_upvalue(-1, position),
        Binding::Global => library::push_global(vm, name),
    }
    Ok(1)
}

fn write_name(vm: Vm) -> Outcome {
    let name = vm.check_str(2);
    let binding = resolve(vm, name);
    vm.push_copy(3);
    match binding {
        Binding::Local(frame, position) => frame.set_local(position, vm),
        Binding::Upvalue(position) => vm.set_upvalue(-2, position),
        Binding::Global => {
            vm.push_slot(Slot::Globals);
            vm.insert(-2);
            vm.raw_set_field(-2, name);
        }
    }
    Ok(0)
}
