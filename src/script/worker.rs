//! A Lua state that serves one call after another, and the threads that run on it.

use std::rc::Rc;

use corosensei::stack::DefaultStack;

use super::context::{Context, Resumed};
use super::raw::{Activation, Exit, Fiber, Progress, Slot, State, Vm, native_stack};
use super::scripts::{self, Scripts};
use super::{Entry, Stopped, Story, budget, convert, entry, failure, inspect, library};
use crate::world::Value;

pub struct Worker {
    state: State,
    /// It is on loan to the call's fiber while there is one.
    stack: Option<DefaultStack>,
    /// Code from the debugger can reach things that calls share.
    has_evaluated: bool,
}

/// A Lua thread and the fiber that runs it.
pub struct Run {
    thread: Vm,
    fiber: Fiber,
    /// Whether a result that is no story value is described, rather than an error.
    is_snippet: bool,
}

impl Worker {
    pub fn new(scripts: Rc<Scripts>, memory: usize) -> Result<Self, String> {
        let context = Context { scripts, memory, ..Context::default() };
        let state = State::new(context).ok_or("no memory to run Lua in")?;
        library::open(state.main);
        state.main.collect_garbage();
        state.context.overhead.set(state.context.heap.used());
        Ok(Self { state, stack: None, has_evaluated: false })
    }

    pub fn context(&self) -> &Context {
        &self.state.context
    }

    pub fn begin(&mut self, entry: Entry<'_>) -> Result<Run, String> {
        let stack = self.stack.take().map_or_else(native_stack, Ok)?;
        self.context().heap.begin_call();
        library::begin_call(self.state.main);
        let thread = self.new_thread();
        entry::push(thread, entry);
        let is_snippet = matches!(entry, Entry::Snippet(_));
        Ok(Run { thread, fiber: Fiber::new(stack, thread), is_snippet })
    }

    /// Forgets the call, wherever it had got to. Gives the worker back if it is worth keeping.
    pub fn end(mut self, mut run: Run) -> Option<Self> {
        const MOST_KEPT: usize = 8 << 20;
        self.stack = run.fiber.abandon();
        let (vm, context) = (self.state.main, self.context());
        if self.has_evaluated || context.heap.used() > MOST_KEPT {
            return None;
        }
        vm.set_top(0);
        context.threads.borrow_mut().clear();
        context.is_setup.set(false);
        context.last_line.set(None);
        scripts::unbind_files(vm);
        library::end_call(vm);
        Some(self)
    }

    /// The main thread's stack keeps it alive.
    fn new_thread(&self) -> Vm {
        let thread = self.state.main.push_thread();
        thread.push_native(failure::on_error, 0);
        self.context().threads.borrow_mut().push(Resumed { thread, is_protected: false });
        thread
    }

    /// Looks at the stopped call, and leaves no trace in it.
    pub fn look<T>(&self, look: impl FnOnce(Vm) -> T) -> T {
        self.context().heap.aside(|| look(self.state.main))
    }

    pub fn evaluate(
        &mut self,
        story: &mut dyn Story,
        frame: Activation,
        code: &str,
    ) -> Result<Value, String> {
        self.has_evaluated = true;
        let (stack, context) = (native_stack()?, self.context());
        let (threads, last_line) = (context.threads.take(), context.last_line.take());
        context.scope.set(Some(frame));
        let stopped = self.look(|vm| {
            // What the call has required, and where its `next` is, are put back afterwards.
            vm.push_slot(Slot::Cursor);
            vm.push_slot(Slot::Modules);
            library::push_copy_of(vm, -1);
            vm.pop_into_slot(Slot::Modules);
            vm.push_nil();
            vm.pop_into_slot(Slot::Cursor);
            let thread = self.new_thread();
            entry::push_evaluation(thread, code);
            let mut run = Run { thread, fiber: Fiber::new(stack, thread), is_snippet: true };
            let mut stopped = Stopped::Paused;
            while stopped == Stopped::Paused {
                stopped = run.resume(story, Vec::new());
            }
            vm.pop(1);
            vm.pop_into_slot(Slot::Modules);
            vm.pop_into_slot(Slot::Cursor);
            stopped
        });
        context.scope.set(None);
        context.threads.replace(threads);
        context.last_line.set(last_line);
        match stopped {
            Stopped::Returned(value) => Ok(value),
            Stopped::Failed(failure) => Err(failure.message),
            _ => Err(
                "code that runs in a stopped frame cannot wait, call, teleport or end the story"
                    .into(),
            ),
        }
    }
}

impl Run {
    /// Gives the run its arguments, and resumes it for the first time.
    pub fn start(&mut self, story: &mut dyn Story, args: &[Value]) -> Stopped {
        let vm = self.thread;
        match vm.context().link.lend(story, || convert::push_all(vm, args)) {
            Ok(_) => self.resume(story, Vec::new()),
            Err(exit) => self.failed(exit),
        }
    }

    pub fn resume(&mut self, story: &mut dyn Story, reply: Vec<Value>) -> Stopped {
        let (vm, context) = (self.thread, self.thread.context());
        let outcome = context.link.lend(story, || {
            match context.heap.capped(Some(budget::ceiling(vm)), || self.fiber.resume(reply)) {
                Progress::Stopped(stopped) => Ok(stopped),
                Progress::Returned => self.result().map(Stopped::Returned),
                Progress::Unwound => budget::spend(vm, 0).and(Err(Exit::Rethrow)),
            }
        });
        outcome.unwrap_or_else(|exit| self.failed(exit))
    }

    fn result(&self) -> Result<Value, Exit> {
        match convert::read(self.thread, -1) {
            Err(Exit::Mistake(_)) if self.is_snippet => {
                Ok(inspect::summary(self.thread, -1).into())
            }
            Err(Exit::Mistake(why)) => Err(format!("this result cannot be returned: {why}").into()),
            other => other,
        }
    }

    fn failed(&self, exit: Exit) -> Stopped {
        let message = match exit {
            Exit::Mistake(message) | Exit::Fatal(message) => message,
            Exit::Rethrow | Exit::Ask(_) => failure::message(self.thread),
        };
        Stopped::Failed(failure::here(self.thread.context(), message))
    }
}
