//! What happens when Lua calls Rust. Each function gives a number of results, or else `None`, to
//! raise the value on top of the stack once Rust's frames are gone.

use super::raw::{Activation, Exit, Native, Vm};
use super::{Flow, Stopped, budget, convert, failure};

pub fn call_native(vm: Vm, native: Native) -> Option<i32> {
    budget::spend(vm, 1).and_then(|()| native(vm)).map_or_else(|exit| leave(vm, exit), Some)
}

/// Before a line, or else after a number of instructions.
#[inline]
pub fn on_hook(vm: Vm, running: Activation, line: Option<u32>) -> Option<i32> {
    let flow = match line {
        Some(line) => budget::before_line(vm, running, line),
        None => budget::between_instructions(vm, running).map(|()| Flow::Run),
    };
    match flow {
        Ok(Flow::Run) => {}
        Ok(Flow::Pause) => drop(vm.context().suspender.suspend(Stopped::Paused)),
        Err(exit) => return leave(vm, exit),
    }
    Some(0)
}

fn leave(vm: Vm, exit: Exit) -> Option<i32> {
    let context = vm.context();
    match exit {
        Exit::Error(message) => {
            context.heap.without_limit(|| vm.push_position(1));
            vm.push_str(message);
            vm.concat(2);
        }
        Exit::Rethrow => {}
        Exit::Fatal(message) => {
            context.suspender.suspend(Stopped::Failed(failure::here(context, message)));
            vm.push_nil();
        }
        Exit::Ask(request) => {
            let reply = match context.link.story(|story| Ok(story.known_reply())) {
                Ok(Some(reply)) => {
                    drop(request);
                    reply
                }
                unknown => {
                    drop(unknown);
                    context.suspender.suspend(Stopped::Asked(request, context.asking_line()))
                }
            };
            let pushed = convert::push_all(vm, &reply);
            drop(reply);
            return pushed.map_or_else(|exit| leave(vm, exit), Some);
        }
    }
    None
}
