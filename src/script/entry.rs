//! The outermost function of each kind of call.

use super::failure::SNIPPET;
use super::inspect::find_local;
use super::job::Target;
use super::library;
use super::raw::{Activation, Exit, LuaValue, Outcome, Vm, upvalue};
use super::summary;
use crate::source::{FileId, did_you_mean};

/// The function that a file with no named one may define.
const CONVENTIONAL: &str = "foo";

/// Pushes a function that makes the call with the arguments that it is given. It takes from the
/// stack what a file's top level returned, for a function, or that top level itself, for a file.
pub fn push(vm: Vm, target: &Target) {
    match target {
        Target::Function(file, name) => {
            vm.push_str(&**name);
            vm.push_int(file.0.into());
            vm.push_native(run_function, 3);
        }
        Target::File(_) => vm.push_native(run_file, 1),
        Target::Snippet(code) => {
            vm.push_str(&**code);
            vm.push_native(run_snippet, 1);
        }
    }
}

/// Pushes a function that runs code in the frame that [`super::context::Context::scope`] names.
pub fn push_evaluation(vm: Vm, code: &str) {
    vm.push_str(code);
    vm.push_native(run_in_scope, 1);
}

/// Calls the function on top of the stack with all that is below it.
fn finish(vm: Vm) -> Outcome {
    vm.insert(1);
    vm.call(vm.top() - 1, 1);
    Ok(1)
}

fn run_function(vm: Vm) -> Outcome {
    let (context, module, name) = (vm.context(), upvalue(1), upvalue(2));
    // A script's own function comes before a library's of the same name.
    if vm.value(module) == LuaValue::Table {
        vm.push_copy(name);
        vm.get(module);
    } else {
        vm.push_nil();
    }
    context.is_setup.set(false);
    context.last_line.set(None);
    if vm.is_nil(-1) {
        vm.pop(1);
        vm.push_globals();
        vm.push_copy(name);
        vm.raw_get(-2);
        vm.remove(-2);
    }
    if vm.value(-1) != LuaValue::Function {
        let file = FileId(vm.check_int(upvalue(3)) as u32);
        return Err(Exit::Fatal(missing_function(vm, file, vm.check_str(name))));
    }
    finish(vm)
}

fn missing_function(vm: Vm, file: FileId, name: &str) -> String {
    let source = vm.context().scripts.sources.file(file);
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
    vm.push_copy(upvalue(1));
    (1..=arguments).for_each(|argument| vm.push_copy(argument));
    vm.call(arguments, 1);
    library::push_global(vm, CONVENTIONAL);
    if vm.value(-1) != LuaValue::Function {
        vm.pop(1);
        return Ok(1);
    }
    vm.remove(-2);
    finish(vm)
}

/// Pushes the code's function, which returns the code's value if it is an expression.
fn push_snippet(vm: Vm) -> Result<(), Exit> {
    let code = vm.check_str(upvalue(1));
    let load = |code: &str| {
        let name = format!("={SNIPPET}");
        vm.context().heap.without_limit(|| vm.load_text(code.as_bytes(), name.as_bytes()))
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
    Ok(())
}

fn run_snippet(vm: Vm) -> Outcome {
    push_snippet(vm)?;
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
            vm.push_globals();
            vm.insert(-2);
            vm.raw_set_field(-2, name);
        }
    }
    Ok(0)
}
