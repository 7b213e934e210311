//! Turns an error that nothing caught into a message for the author.

use super::compile::split_position;
use super::context::Context;
use super::library::text;
use super::raw::{Exit, LuaValue, Outcome, Vm};
use super::{Failure, convert, inspect};

/// The name of the chunks that are typed into the debugger.
pub const SNIPPET: &str = "snippet";

/// The handler of last resort. It never returns, so the frames stay as the error found them.
pub fn on_error(vm: Vm) -> Outcome {
    Err(uncaught(vm))
}

/// Ends the call with the error on top of the stack.
pub fn uncaught(vm: Vm) -> Exit {
    if text::has_own(vm, -1) {
        vm.push_as_string(-1);
    }
    Exit::Fatal(message(vm))
}

/// The error on top of the stack. It runs no script code.
pub fn message(vm: Vm) -> String {
    const LONGEST: usize = 2000;
    let text = match vm.value(-1) {
        LuaValue::Str(text) => {
            String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).into_owned()
        }
        _ => match convert::Reader::new(vm, LONGEST).value(-1) {
            Ok(value) => format!("error: {value}"),
            Err(_) => format!("error: {}", inspect::summary(vm, -1)),
        },
    };
    let is_in_frame = vm.context().scope.get().is_some() && text.starts_with(SNIPPET);
    let text = without_position(vm.context(), &text);
    let text = format!("{text}{}", advice(&text));
    // Lua takes the frame's locals for globals, since that is how the code reaches them.
    if is_in_frame { text.replace("(global '", "(variable '") } else { text }
}

pub fn here(context: &Context, message: String) -> Failure {
    Failure { message, at: context.line() }
}

/// A failure has its own line. The error's is kept only if it is another.
fn without_position(context: &Context, mut text: &str) -> String {
    let sources = &context.scripts.sources;
    // Lua shortens a long path from its start.
    let names = |chunk: &str, path: &str| {
        chunk.strip_prefix("...").map_or(path == chunk, |end| path.ends_with(end))
    };
    let mut elsewhere = String::new();
    while let Some((chunk, line, rest)) = split_position(text) {
        let is_here =
            |at: super::Line| at.line == line && names(chunk, sources.file(at.file).path());
        if chunk == SNIPPET || context.line().is_some_and(is_here) {
            elsewhere.clear();
        } else if sources.iter().any(|(_, file)| names(chunk, file.path())) {
            elsewhere = format!(" (from {chunk}:{line})");
        } else {
            break;
        }
        text = rest;
    }
    format!("{text}{elsewhere}")
}

fn advice(message: &str) -> &'static str {
    let global = message.strip_suffix("')").and_then(|start| start.rsplit_once("(global '"));
    match global.map(|(_, name)| name) {
        Some("io" | "os" | "debug" | "package" | "dofile" | "loadfile") => {
            "; a story's Lua has no files, clock, processes or debug library"
        }
        Some("unpack") => "; Lua 5.4 calls it `table.unpack`",
        _ if message == "attempt to yield across a C-call boundary" => {
            "; only a coroutine can yield, and `story.wait` or `story.choose` pauses the story"
        }
        _ => "",
    }
}
