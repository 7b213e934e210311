//! Runs a world on its own thread, so that no script, reload or search can freeze the screen.

mod game;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};

use super::game::{Deed, Game, News};
use super::jobs::{Bulletin, Jobs};
use super::remembered::Remembered;
use super::watcher::Watcher;
use super::{Outcome, Request, Update, View, Workspace};
use crate::debug::Answer;
use crate::engine::{Refusal, Settings};
use crate::files::{self, WorldFiles};

/// An editor's save is several events, which are given this long to finish.
const SETTLING: Duration = Duration::from_millis(20);
/// The timeline is stored this long after it changes, so that a kill loses little.
const STORING: Duration = Duration::from_secs(3);
/// A long timeline waits this many times as long as it took to store, so that a game is seldom held up.
const STORING_RARITY: u32 = 100;
/// Room for the deepest nesting that the limits allow.
pub(super) const STACK_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, Default)]
pub struct WorkerOptions {
    /// A file, a folder or a zip.
    pub world: PathBuf,
    pub settings: Settings,
    /// Where this world's timeline and breakpoints are kept. See [`super::state_folder`].
    pub state_folder: Option<PathBuf>,
    /// Start without what the state folder holds.
    pub fresh: bool,
    /// Reload when a file changes, and rerun the playthroughs after.
    pub watch: bool,
    /// The loopback port on which a game may connect.
    pub listen: Option<u16>,
}

/// Everything that wakes the session's thread.
pub(super) enum Message {
    Request(Request),
    FilesTouched,
    Game(News),
    Job(Bulletin),
    Stop,
}

/// Dropping it stops the thread, after the timeline and breakpoints have been stored.
pub struct Worker {
    root: Option<PathBuf>,
    inbox: Sender<Message>,
    updates: Receiver<Update>,
    interrupt: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// Fails if the world cannot be read or the port cannot be bound. A world with errors opens.
    /// The first update is a view.
    pub fn spawn(options: WorkerOptions) -> anyhow::Result<Self> {
        let (inbox, messages) = unbounded();
        let (outbox, updates) = unbounded();
        let interrupt = Arc::<AtomicBool>::default();
        let files = files::read(&options.world)?;
        let root = files.root.clone();
        let (flag, own_inbox) = (interrupt.clone(), inbox.clone());
        let games_inbox = inbox.clone();
        let bell = move |news| drop(games_inbox.send(Message::Game(news)));
        let game = options.listen.map(|port| Game::listen(port, bell)).transpose()?;
        let serve =
            move || Service::open(&options, files, game, flag, &own_inbox, outbox).serve(&messages);
        let thread =
            thread::Builder::new().name("session".into()).stack_size(STACK_BYTES).spawn(serve)?;
        Ok(Self { root, inbox, updates, interrupt, thread: Some(thread) })
    }

    /// Requests are served in order. Until its [`Update::Done`] comes, the worker is busy.
    pub fn send(&self, request: Request) {
        // If the thread has gone, the closed channel of updates says so.
        let _ = self.inbox.send(Message::Request(request));
    }

    /// Pauses a running story where it is, or ends the search of a `reach`.
    pub fn interrupt(&self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }

    /// The folder that files are relative to. A zip has none, and is read-only.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn updates(&self) -> &Receiver<Update> {
        &self.updates
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.inbox.send(Message::Stop);
        self.interrupt();
        // A panic there has been reported already.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The session's thread.
struct Service {
    workspace: Workspace,
    outbox: Sender<Update>,
    interrupt: Arc<AtomicBool>,
    jobs: Jobs,
    watcher: Option<Watcher>,
    remembered: Option<Remembered>,
    read_at: Option<Instant>,
    store_at: Option<Instant>,
    store_delay: Duration,
    game: Option<Game>,
    /// The game may have a request to serve, once the author has none.
    serve_at: Option<Instant>,
    /// The game has changed what is on view.
    show_at: Option<Instant>,
    /// The front end has been told that the game's requests are at work.
    is_serving: bool,
}

impl Service {
    fn open(
        options: &WorkerOptions,
        files: WorldFiles,
        game: Option<Game>,
        interrupt: Arc<AtomicBool>,
        inbox: &Sender<Message>,
        outbox: Sender<Update>,
    ) -> Self {
        let mut problems = Vec::new();
        let watcher = options
            .watch
            .then(|| Watcher::start(&options.world, &files, inbox.clone()))
            .and_then(|started| {
                started
                    .map_err(|cause| {
                        problems.push(format!(
                            "The files cannot be watched ({cause}), so use `:reload` after saving."
                        ))
                    })
                    .ok()
            });
        let remembered = options.state_folder.as_deref().map(Remembered::in_folder);
        let recalled = remembered.as_ref().filter(|_| !options.fresh).map(Remembered::recall);
        let memory = recalled
            .and_then(|recalled| recalled.map_err(|problem| problems.push(problem)).ok()?);
        let workspace = Workspace::with_files(
            &options.world,
            files,
            options.settings,
            interrupt.clone(),
            memory,
        );
        // A file may have been saved between being read and being watched.
        let read_at = watcher.is_some().then(Instant::now);
        let mut service = Self {
            workspace,
            outbox,
            interrupt,
            jobs: Jobs::new(inbox.clone()),
            watcher,
            remembered,
            read_at,
            store_at: None,
            store_delay: STORING,
            game,
            serve_at: None,
            show_at: None,
            is_serving: false,
        };
        let opening = service.workspace.session().map(|session| session.take_answer());
        service.tell_game(Deed::Replay);
        service.publish();
        service.notify(outcome(opening.or(Ok(Answer::default()))));
        problems.into_iter().for_each(|problem| service.notify(Outcome::Refused(problem)));
        service
    }

    fn serve(mut self, messages: &Receiver<Message>) {
        loop {
            let deadlines = [self.read_at, self.store_at, self.serve_at, self.show_at];
            let message = match deadlines.into_iter().flatten().min() {
                Some(deadline) => messages.recv_deadline(deadline),
                None => messages.recv().map_err(RecvTimeoutError::from),
            };
            self.interrupt.store(false, Ordering::Relaxed);
            match message {
                Ok(Message::Request(request)) => {
                    let deed = Deed::of(&request);
                    let outcome = self.handle(request);
                    self.tell_game(deed);
                    self.publish();
                    self.post(Update::Done(outcome));
                }
                Ok(Message::FilesTouched) => {
                    self.read_at = self.read_at.or(Some(Instant::now() + SETTLING))
                }
                Ok(Message::Game(news)) => self.hear_game(news),
                Ok(Message::Job(bulletin)) => self.hear_job(bulletin),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return self.store(),
                Err(RecvTimeoutError::Timeout) => self.serve_game(),
            }
            self.do_what_is_due();
        }
    }

    fn do_what_is_due(&mut self) {
        let now = Instant::now();
        if self.read_at.take_if(|at| *at <= now).is_some() {
            self.post(Update::Working(true));
            if let Some(reloaded) = self.reload_if_changed() {
                self.tell_game(Deed::RELOAD);
                self.publish();
                self.notify(outcome(reloaded));
            }
            self.post(Update::Working(false));
            self.run_jobs(Jobs::test_if_changed);
        }
        if self.show_at.take_if(|at| *at <= now).is_some() {
            self.show_game();
        }
        if self.store_at.is_some_and(|at| at <= now) {
            self.store();
        }
    }

    fn handle(&mut self, request: Request) -> Outcome {
        let workspace = &mut self.workspace;
        let answer = match request {
            Request::Line(line) => workspace.line(&line),
            Request::ToggleBreakpoint { file, line } => {
                workspace.with_session(|it| it.toggle_breakpoint(&file, line))
            }
            Request::Jump(branch, moment) => workspace.with_session(|it| it.jump(branch, moment)),
            Request::Play(route) => workspace.with_session(|it| it.follow(&route)),
            Request::FilesChanged => self.reload_if_changed().unwrap_or(Ok(Answer::default())),
            Request::Explore => self.jobs.explore(workspace),
            Request::CancelSearch => Ok(self.jobs.cancel_search()),
            Request::RunTests => self.jobs.run_tests(workspace),
        };
        if self.workspace.has_quit() { Outcome::Quit } else { outcome(answer) }
    }

    fn hear_job(&mut self, bulletin: Bulletin) {
        let notice = self.jobs.hear(bulletin).map(Answer::text);
        self.post_view();
        self.notify(outcome(Ok(notice.unwrap_or_default())));
    }

    /// For jobs that the author did not ask for. A world that has never loaded has none.
    fn run_jobs(&mut self, start: fn(&mut Jobs, &mut Workspace) -> Result<(), Refusal>) {
        if self.workspace.session().is_ok()
            && let Err(refusal) = start(&mut self.jobs, &mut self.workspace)
        {
            self.notify(Outcome::Refused(refusal.message));
        }
    }

    fn reload_if_changed(&mut self) -> Option<Result<Answer, Refusal>> {
        let reloaded = self.workspace.reload_if_changed()?;
        if let Some(watcher) = &mut self.watcher {
            watcher.follow(self.workspace.files());
        }
        Some(reloaded)
    }

    /// The story is shown first, so that the author never waits for lints.
    fn publish(&mut self) {
        self.run_jobs(Jobs::follow_reload);
        self.post_view();
        if self.workspace.lint() {
            self.post_view();
        }
    }

    fn post_view(&mut self) {
        let story = self.workspace.session().ok().map(|session| {
            session.take_output();
            session.view()
        });
        let WorldFiles { name, sources, .. } = self.workspace.files().clone();
        let (diagnostics, reload) =
            (self.workspace.diagnostics().clone(), self.workspace.reload_state());
        self.post(Update::View(Box::new(View {
            name,
            sources,
            diagnostics,
            story,
            reload,
            game: self.game.as_ref().map(Game::view),
            tests: self.jobs.tests.clone(),
            coverage: self.jobs.coverage.clone(),
            search: self.jobs.search.clone(),
        })));
        self.store_at.get_or_insert(Instant::now() + self.store_delay);
    }

    fn store(&mut self) {
        self.store_at = None;
        let (Some(remembered), Ok(session)) = (&mut self.remembered, self.workspace.session())
        else {
            return;
        };
        let start = Instant::now();
        if let Err(problem) = remembered.store(&session.memory()) {
            self.notify(Outcome::Refused(problem));
        }
        self.store_delay = (start.elapsed() * STORING_RARITY).clamp(STORING, 10 * STORING);
    }

    fn notify(&self, outcome: Outcome) {
        if outcome != Outcome::Quiet {
            self.post(Update::Notice(outcome));
        }
    }

    fn post(&self, update: Update) {
        // Nobody listens once the front end has closed.
        let _ = self.outbox.send(update);
    }
}

fn outcome(answer: Result<Answer, Refusal>) -> Outcome {
    match answer {
        Ok(answer) if answer.lines.is_empty() => Outcome::Quiet,
        Ok(answer) => Outcome::Answer(answer.lines),
        Err(refusal) => Outcome::Refused(refusal.message),
    }
}
