//! A Lua state that serves one call after another.

use std::rc::Rc;

use super::context::{Context, Resumed};
use super::image::{Image, ImageCache};
use super::job::{Job, Target};
use super::raw::{Activation, Exit, Fiber, FiberImage, LuaState, Progress, Registry, Vm};
use super::scripts::{self, Scripts};
use super::{Flow, Stopped, Story, budget, convert, entry, failure, inspect, library};
use crate::source::FileId;
use crate::world::Value;

/// Every call begins by restoring an image of the whole state, so nothing outlasts a call.
///
/// A call to a function has two stages: the file's top level, then the function. If the first never
/// asks or changes the story, its outcome is saved, and later calls only repeat its reports.
pub struct Worker {
    /// It is dropped before the heap that its frames point into.
    fiber: Fiber,
    state: LuaState,
    /// The thread that calls run on. Its first slot holds the error handler.
    thread: Vm,
    /// The library alone.
    base: Image,
    images: ImageCache,
    /// The job, while its file's top level is running.
    pending: Option<Job>,
    /// Whether a result that is no story value is described, rather than an error.
    is_snippet: bool,
}

/// A call that is paused or waiting.
pub struct WorkerImage {
    state: Image,
    fiber: FiberImage,
    pending: Option<Job>,
    is_snippet: bool,
}

impl WorkerImage {
    pub fn bytes(&self) -> usize {
        self.state.bytes()
    }
}

impl Worker {
    pub fn new(scripts: &Rc<Scripts>, memory: usize) -> Result<Self, String> {
        const FIRST_SERIAL_OF_SCRIPTS: u64 = 0x1000;
        let state = LuaState::new(|| Context::new(Rc::clone(scripts), memory))?;
        library::open(state.main);
        let thread = new_thread(state.main);
        state.main.collect_garbage();
        state.context.overhead.set(state.context.heap.used());
        state.context.heap.set_serial(FIRST_SERIAL_OF_SCRIPTS);
        let (base, images) = (Image::save(&state.context), ImageCache::default());
        Ok(Self {
            fiber: Fiber::new()?,
            state,
            thread,
            base,
            images,
            pending: None,
            is_snippet: false,
        })
    }

    pub fn context(&self) -> &Context {
        &self.state.context
    }

    pub fn pending(&self) -> Option<&Job> {
        self.pending.as_ref()
    }

    /// Forgets any earlier call, and runs this one until it first stops.
    pub fn start(&mut self, story: &mut dyn Story, job: Job) -> Stopped {
        self.is_snippet = matches!(job.target, Target::Snippet(_));
        self.pending = None;
        match self.prepare(story, job) {
            Ok(()) => self.resume(story, Vec::new()),
            Err(exit) => failed(self.thread, exit),
        }
    }

    fn prepare(&mut self, story: &mut dyn Story, job: Job) -> Result<(), Exit> {
        let file = match job.target {
            Target::Function(file, _) => file,
            Target::File(file) => return self.load(file).and_then(|()| self.enter(story, &job)),
            Target::Snippet(_) => {
                self.base.restore(&self.state.context);
                return self.enter(story, &job);
            }
        };
        let mut interruption = None;
        if let Some((ready, reports)) = self.images.get(file).and_then(|it| it.ready.as_ref()) {
            let mut answers = reports.iter().map(|report| report.send(story)).enumerate();
            interruption = answers.find(|(_, answer)| !matches!(answer, Ok(Flow::Run)));
            if interruption.is_none() {
                ready.restore(&self.state.context);
                return self.enter(story, &job);
            }
        }
        self.load(file)?;
        match interruption {
            // The story wants to stop in the top level, so that must really run.
            Some((count, answer)) => self.context().link.skip(count, answer),
            None => self.context().link.start_recording(),
        }
        self.context().is_setup.set(true);
        self.pending = Some(job);
        self.fiber.start(self.thread);
        Ok(())
    }

    /// Leaves the file's top level on the thread, in a state where nothing else has happened.
    fn load(&mut self, file: FileId) -> Result<(), Exit> {
        if let Some(images) = self.images.get(file) {
            images.loaded.restore(&self.state.context);
            return Ok(());
        }
        self.base.restore(&self.state.context);
        scripts::push_file(self.thread, file)?;
        self.images.add_loaded(file, self.collect_and_save());
        Ok(())
    }

    /// Collecting first puts off the next collection, which every call would otherwise repeat.
    fn collect_and_save(&self) -> Image {
        self.state.main.collect_garbage();
        Image::save(self.context())
    }

    /// Readies the job's last stage.
    fn enter(&mut self, story: &mut dyn Story, job: &Job) -> Result<(), Exit> {
        entry::push(self.thread, &job.target);
        self.context().link.lend(story, || convert::push_all(self.thread, &job.args))?;
        self.fiber.start(self.thread);
        Ok(())
    }

    pub fn resume(&mut self, story: &mut dyn Story, reply: Vec<Value>) -> Stopped {
        let outcome = match run(&mut self.fiber, self.thread, story, reply) {
            Ok(Some(stopped)) => Ok(stopped),
            Ok(None) => match self.pending.take() {
                Some(job) => self.after_top_level(story, &job),
                None => result(self.thread, story, self.is_snippet).map(Stopped::Returned),
            },
            Err(exit) => Err(exit),
        };
        outcome.unwrap_or_else(|exit| failed(self.thread, exit))
    }

    fn after_top_level(&mut self, story: &mut dyn Story, job: &Job) -> Result<Stopped, Exit> {
        let context = self.context();
        if let (Some(reports), Target::Function(file, _)) =
            (context.link.take_recording(), &job.target)
            && context.heap.used() < ImageCache::MAX_BYTES / 2
            && !context.heap.has_refused()
        {
            self.images.add_ready(*file, self.collect_and_save(), reports);
        }
        self.enter(story, job)?;
        Ok(self.resume(story, Vec::new()))
    }

    /// Frees the call's memory. Only [`Self::start`] or [`Self::restore`] may follow.
    pub fn end(&mut self) {
        self.pending = None;
        self.context().heap.release();
    }

    pub fn save(&self) -> Option<WorkerImage> {
        Some(WorkerImage {
            fiber: self.fiber.save(&self.context().suspender)?,
            state: Image::save(self.context()),
            pending: self.pending.clone(),
            is_snippet: self.is_snippet,
        })
    }

    /// The image is one that this worker saved.
    pub fn restore(&mut self, image: &WorkerImage) {
        image.state.restore(&self.state.context);
        self.fiber.restore(&image.fiber, &self.state.context.suspender);
        (self.pending, self.is_snippet) = (image.pending.clone(), image.is_snippet);
    }

    /// Looks at the stopped call, and leaves no trace in it.
    pub fn inspect<T>(&self, look: impl FnOnce(Vm) -> T) -> T {
        self.context().heap.unobserved(|| look(self.state.main))
    }

    pub fn evaluate(
        &mut self,
        story: &mut dyn Story,
        frame: Activation,
        code: &str,
    ) -> Result<Value, String> {
        let (mut fiber, context) = (Fiber::new()?, self.context());
        let (threads, last_line) = (context.threads.take(), context.last_line.take());
        // The code may change what the top level makes.
        context.link.take_recording();
        context.scope.set(Some(frame));
        let stopped = self.inspect(|vm| {
            // What the call has required is put back afterwards.
            vm.push_registry(Registry::Modules);
            library::push_copy_of(vm, -1);
            vm.pop_into_registry(Registry::Modules);
            let thread = new_thread(vm);
            entry::push_evaluation(thread, code);
            fiber.start(thread);
            let outcome = loop {
                match run(&mut fiber, thread, story, Vec::new()) {
                    Ok(Some(Stopped::Paused)) => {}
                    Ok(Some(stopped)) => break Ok(stopped),
                    Ok(None) => break result(thread, story, true).map(Stopped::Returned),
                    Err(exit) => break Err(exit),
                }
            };
            let stopped = outcome.unwrap_or_else(|exit| failed(thread, exit));
            vm.pop(1);
            vm.pop_into_registry(Registry::Modules);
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

/// The main thread's stack keeps it alive.
fn new_thread(main: Vm) -> Vm {
    let thread = main.push_thread(budget::INSTRUCTIONS_PER_CHECK);
    thread.push_native(failure::on_error, 0);
    main.context().threads.borrow_mut().push(Resumed { thread, is_protected: false });
    thread
}

/// `None` if the thread's function returned.
fn run(
    fiber: &mut Fiber,
    vm: Vm,
    story: &mut dyn Story,
    reply: Vec<Value>,
) -> Result<Option<Stopped>, Exit> {
    let context = vm.context();
    context.link.lend(story, || {
        match context.heap.with_ceiling(Some(budget::ceiling(vm)), || fiber.resume(reply)) {
            Progress::Stopped(stopped) => Ok(Some(stopped)),
            Progress::Returned => Ok(None),
            Progress::Unwound => budget::spend(vm, 0).and(Err(Exit::Rethrow)),
        }
    })
}

fn result(vm: Vm, story: &mut dyn Story, is_snippet: bool) -> Result<Value, Exit> {
    match vm.context().link.lend(story, || convert::read(vm, -1)) {
        Err(Exit::Error(_)) if is_snippet => Ok(inspect::summary(vm, -1).into()),
        Err(Exit::Error(why)) => Err(format!("this result cannot be returned: {why}").into()),
        other => other,
    }
}

fn failed(vm: Vm, exit: Exit) -> Stopped {
    let message = match exit {
        Exit::Error(message) | Exit::Fatal(message) => message,
        Exit::Rethrow | Exit::Ask(_) => failure::message(vm),
    };
    Stopped::Failed(failure::here(vm.context(), message))
}
