//! Runs a world on its own thread, so that no script, reload or search can freeze the screen.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};

use super::game::{Activity, Game, SocketEvent};
use super::jobs::{JobMessage, Jobs};
use super::session_file::SessionFile;
use super::watcher::{SETTLING, Watcher};
use super::{Outcome, Request, Update, View, Workspace};
use crate::debug::Answer;
use crate::engine::{Refusal, Settings};
use crate::files::{self, WorldFiles};
use crate::locale::Locale;
use crate::player::find_locale;
use crate::source::SourceFile;

/// The timeline is stored this long after it changes, so that a kill loses little.
const STORE_DELAY: Duration = Duration::from_secs(3);
/// A long timeline waits this many times as long as it took to store, so that a game is seldom held up.
const STORE_BACKOFF: u32 = 100;
/// A game's requests share a view for this long, as they can come far faster than frames are drawn.
const FRAME: Duration = Duration::from_millis(30);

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
    /// A playthrough to play first, as a new branch.
    pub replay: Option<PathBuf>,
    /// The language to play in.
    pub locale: Option<String>,
}

/// Everything that wakes the session's thread.
enum Message {
    Request(Request),
    /// The files should be read after this long.
    FilesTouched(Duration),
    Game(SocketEvent),
    Job(JobMessage),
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
        let locale = find_locale(&files.sources, options.locale.as_deref())?;
        let replay = options.replay.as_deref().map(files::read_one).transpose()?;
        let (flag, own_inbox) = (interrupt.clone(), inbox.clone());
        let games_inbox = inbox.clone();
        let notify = move |event| drop(games_inbox.send(Message::Game(event)));
        let game = options.listen.map(|port| Game::listen(port, notify)).transpose()?;
        let serve = move || {
            Service::open(&options, files, locale, game, flag, &own_inbox, outbox)
                .serve(replay, &messages)
        };
        let thread = super::threads::spawn("session", serve)?;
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
///
/// It handles one message at a time. Work that can wait is a deadline below, and is done when no
/// message comes first. With no deadline, the thread blocks.
struct Service {
    workspace: Workspace,
    outbox: Sender<Update>,
    interrupt: Arc<AtomicBool>,
    jobs: Jobs,
    watcher: Option<Watcher>,
    session_file: Option<SessionFile>,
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
        locale: Option<Locale>,
        game: Option<Game>,
        interrupt: Arc<AtomicBool>,
        inbox: &Sender<Message>,
        outbox: Sender<Update>,
    ) -> Self {
        let mut problems = Vec::new();
        let (watchers_inbox, jobs_inbox) = (inbox.clone(), inbox.clone());
        let on_change = move |delay| drop(watchers_inbox.send(Message::FilesTouched(delay)));
        let watcher = options.watch.then(|| Watcher::new(&options.world, on_change));
        let session_file = options.state_folder.as_deref().map(SessionFile::in_folder);
        let read = session_file.as_ref().filter(|_| !options.fresh).map(SessionFile::read);
        let stored = read.and_then(|read| read.map_err(|problem| problems.push(problem)).ok()?);
        let workspace = Workspace::with_files(
            &options.world,
            files,
            locale,
            options.settings,
            interrupt.clone(),
            stored,
        );
        let mut service = Self {
            workspace,
            outbox,
            interrupt,
            jobs: Jobs::new(move |message| drop(jobs_inbox.send(Message::Job(message)))),
            watcher,
            session_file,
            read_at: None,
            store_at: None,
            store_delay: STORE_DELAY,
            game,
            serve_at: None,
            show_at: None,
            is_serving: false,
        };
        let opening = service.workspace.session().map(|session| session.take_answer());
        service.push_to_game(Activity::Replay);
        service.renew_watches();
        service.publish();
        service.notify(outcome(opening.or(Ok(Answer::default()))));
        problems.into_iter().for_each(|problem| service.notify(Outcome::Refused(problem)));
        service
    }

    /// `replay` waits until the world has loaded.
    fn serve(mut self, mut replay: Option<SourceFile>, messages: &Receiver<Message>) {
        loop {
            if let Some(file) = replay.take_if(|_| self.workspace.session().is_ok()) {
                self.replay(&file);
            }
            let deadlines = [self.read_at, self.store_at, self.serve_at, self.show_at];
            let message = match deadlines.into_iter().flatten().min() {
                Some(deadline) => messages.recv_deadline(deadline),
                None => messages.recv().map_err(RecvTimeoutError::from),
            };
            self.interrupt.store(false, Ordering::Relaxed);
            match message {
                Ok(Message::Request(request)) => {
                    let activity = Activity::of(&request);
                    let outcome = self.handle(request);
                    self.push_to_game(activity);
                    self.publish();
                    self.post(Update::Done(outcome));
                    if activity == Activity::RELOAD {
                        self.renew_watches();
                    }
                }
                // A live game keeps the state of each reload, so it should not see half a checkout.
                Ok(Message::FilesTouched(_)) if self.workspace.is_game_attached => {
                    self.read_after(SETTLING)
                }
                Ok(Message::FilesTouched(delay)) => self.read_after(delay),
                Ok(Message::Game(event)) => self.on_socket_event(event),
                Ok(Message::Job(message)) => self.on_job_message(message),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return self.store(),
                Err(RecvTimeoutError::Timeout) => self.serve_game(),
            }
            self.do_what_is_due();
        }
    }

    fn replay(&mut self, file: &SourceFile) {
        self.post(Update::Working(true));
        let answer = self.workspace.replay(file);
        self.push_to_game(Activity::Replay);
        self.publish();
        self.notify(outcome(answer));
        self.post(Update::Working(false));
    }

    fn do_what_is_due(&mut self) {
        let now = Instant::now();
        if self.read_at.take_if(|at| *at <= now).is_some() {
            self.post(Update::Working(true));
            if let Some(reloaded) = self.workspace.reload_if_changed() {
                self.push_to_game(Activity::RELOAD);
                self.publish();
                self.notify(outcome(reloaded));
            }
            self.post(Update::Working(false));
            self.renew_watches();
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
            Request::FilesChanged => workspace.reload_if_changed().unwrap_or(Ok(Answer::default())),
            Request::Explore => self.jobs.explore(workspace),
            Request::CancelSearch => Ok(self.jobs.cancel_search()),
            Request::RunTests => self.jobs.run_tests(workspace),
        };
        if self.workspace.has_quit() { Outcome::Quit } else { outcome(answer) }
    }

    fn on_job_message(&mut self, message: JobMessage) {
        let notice = self.jobs.receive(message).map(Answer::text);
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

    fn read_after(&mut self, delay: Duration) {
        let at = Instant::now() + delay;
        self.read_at = Some(self.read_at.map_or(at, |sooner| sooner.min(at)));
    }

    /// The author is told when files stop being watched.
    fn renew_watches(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let before = watcher.problem().map(String::from);
        let has_added = watcher.follow(self.workspace.files());
        let problem = watcher.problem().map(String::from);
        if has_added {
            self.read_after(Duration::ZERO);
        }
        if problem != before {
            self.post_view();
            self.notify(problem.map_or(Outcome::Quiet, |cause| {
                Outcome::Refused(format!(
                    "The files cannot be watched ({cause}), so use `:reload` after saving."
                ))
            }));
        }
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
        let files = self.workspace.files();
        let (name, sources) = (files.name.clone(), files.sources.clone());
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
            unwatched: self.watcher.as_ref().and_then(Watcher::problem).map(String::from),
        })));
        self.store_at.get_or_insert(Instant::now() + self.store_delay);
    }

    fn store(&mut self) {
        self.store_at = None;
        let (Some(session_file), Ok(session)) = (&mut self.session_file, self.workspace.session())
        else {
            return;
        };
        let start = Instant::now();
        if let Err(problem) = session_file.store(&session.memory()) {
            self.notify(Outcome::Refused(problem));
        }
        self.store_delay = (start.elapsed() * STORE_BACKOFF).clamp(STORE_DELAY, 10 * STORE_DELAY);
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

/// A game's turns. The author's requests always come first.
impl Service {
    fn on_socket_event(&mut self, event: SocketEvent) {
        let Some(game) = &mut self.game else { return };
        game.handle(event, &mut self.workspace);
        self.expect_game();
    }

    fn push_to_game(&mut self, activity: Activity) {
        let Some(game) = &mut self.game else { return };
        game.push(activity, &mut self.workspace);
        self.serve_at = Some(Instant::now());
    }

    /// One request at a time, so that the author never waits for more.
    fn serve_game(&mut self) {
        let (Some(game), Some(_)) = (&mut self.game, self.serve_at.take()) else { return };
        let Some(request) = game.next_request(&mut self.workspace) else { return };
        if !std::mem::replace(&mut self.is_serving, true) {
            let _ = self.outbox.send(Update::Working(true));
        }
        game.serve(request, &mut self.workspace);
        self.expect_game();
    }

    fn show_game(&mut self) {
        self.publish();
        let notice = self.game.as_mut().map(|game| game.take_notice());
        notice.into_iter().for_each(|notice| self.notify(notice));
        if std::mem::take(&mut self.is_serving) {
            self.post(Update::Working(false));
        }
    }

    fn expect_game(&mut self) {
        let now = Instant::now();
        self.serve_at = Some(now);
        self.show_at.get_or_insert(now + FRAME);
    }
}

fn outcome(answer: Result<Answer, Refusal>) -> Outcome {
    match answer {
        Ok(answer) if answer.lines.is_empty() => Outcome::Quiet,
        Ok(answer) => Outcome::Answer(answer.lines),
        Err(Refusal { message, detail: Some(reason), .. }) if reason != message => {
            Outcome::Refused(format!("{message}\n{reason}"))
        }
        Err(refusal) => Outcome::Refused(refusal.message),
    }
}
