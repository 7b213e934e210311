//! Playthroughs and searches, which run beside the session on threads of their own.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::worker::{Message, STACK_BYTES};
use super::{FindingView, SearchView, TestView, Workspace};
use crate::debug::Answer;
use crate::engine::{Refusal, RefusalCode, Settings};
use crate::explore::{Explorer, Finding, Progress, Report};
use crate::playthrough::coverage::Coverage;
use crate::playthrough::{self, Failure, Trial};
use crate::source::SourceFile;
use crate::world::World;

/// A search of no more states than this is made again after each edit.
const QUICK_SEARCH: u64 = 20_000;
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

type Marks = BTreeMap<String, Vec<(u32, bool)>>;

/// What a job has to tell, with the flag that it is known by.
pub(super) struct Bulletin(Arc<AtomicBool>, News);

enum News {
    Tested(Arc<[TestView]>, Marks),
    Searching(u64),
    Searched(SearchView),
}

/// Dropping it cancels the job, and what it says after that is ignored.
struct Job(Arc<AtomicBool>);

impl Drop for Job {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// All that a job works from.
struct Brief {
    world: Arc<World>,
    settings: Settings,
    cancel: Arc<AtomicBool>,
    inbox: Sender<Message>,
}

pub(super) struct Jobs {
    inbox: Sender<Message>,
    pub tests: Arc<[TestView]>,
    pub coverage: Arc<Marks>,
    pub search: Option<SearchView>,
    /// The latest run of the playthroughs, with its world and files.
    testing: Option<(Job, Arc<World>, Arc<[SourceFile]>)>,
    searching: Option<(Job, Arc<World>)>,
    /// The author asked for the search, and so is told when it ends.
    is_awaited: bool,
}

impl Jobs {
    pub fn new(inbox: Sender<Message>) -> Self {
        let (tests, coverage) = Default::default();
        Self {
            inbox,
            tests,
            coverage,
            search: None,
            testing: None,
            searching: None,
            is_awaited: false,
        }
    }

    pub fn run_tests(&mut self, workspace: &mut Workspace) -> Result<Answer, Refusal> {
        self.testing = None;
        self.test_if_changed(workspace).map(|()| Answer::default())
    }

    /// Runs the playthroughs, unless they and the world are as they were the last time.
    pub fn test_if_changed(&mut self, workspace: &mut Workspace) -> Result<(), Refusal> {
        let (world, files): (_, Arc<[_]>) =
            (workspace.session()?.machine().world().clone(), Arc::from(workspace.playthroughs()?));
        if !self
            .testing
            .as_ref()
            .is_some_and(|(_, old, read)| Arc::ptr_eq(old, &world) && *read == files)
        {
            let copies = files.clone();
            self.testing =
                Some((self.start(workspace, move |brief| brief.test(&copies))?, world, files));
        }
        Ok(())
    }

    pub fn explore(&mut self, workspace: &mut Workspace) -> Result<Answer, Refusal> {
        self.start_search(workspace, SearchView::default())?;
        self.is_awaited = true;
        Ok(Answer::default())
    }

    /// The search ends with what it has found.
    pub fn cancel_search(&self) -> Answer {
        self.searching.iter().for_each(|(job, _)| job.0.store(true, Ordering::Relaxed));
        Answer::default()
    }

    /// After a reload, runs the playthroughs and brings any search up to date.
    pub fn follow_reload(&mut self, workspace: &mut Workspace) -> Result<(), Refusal> {
        let world = workspace.session()?.machine().world();
        if self.testing.as_ref().is_some_and(|(_, old, _)| !Arc::ptr_eq(old, world)) {
            self.test_if_changed(workspace)?;
        }
        self.search_again(workspace)
    }

    /// A search that took long is only marked as old.
    fn search_again(&mut self, workspace: &mut Workspace) -> Result<(), Refusal> {
        let world = workspace.session()?.machine().world();
        let (Some((job, _)), Some(search)) =
            (self.searching.take_if(|(_, old)| !Arc::ptr_eq(old, world)), &mut self.search)
        else {
            return Ok(());
        };
        if !job.0.load(Ordering::Relaxed) && (search.is_running || search.states <= QUICK_SEARCH) {
            let so_far = SearchView { states: 0, ..search.clone() };
            return self.start_search(workspace, so_far);
        }
        search.summary = format!("The world has been edited since this search. {}", search.summary);
        search.is_running = false;
        Ok(())
    }

    /// Takes in a job's news, and gives what the author should be told of it.
    pub fn hear(&mut self, Bulletin(flag, news): Bulletin) -> Option<String> {
        let jobs = [self.testing.as_ref().map(|it| &it.0), self.searching.as_ref().map(|it| &it.0)];
        jobs.into_iter().flatten().find(|job| Arc::ptr_eq(&job.0, &flag))?;
        match news {
            News::Tested(tests, coverage) => (self.tests, self.coverage) = (tests, coverage.into()),
            News::Searching(states) => self.search.as_mut()?.states = states,
            News::Searched(search) => {
                let summary = &self.search.insert(search).summary;
                return std::mem::take(&mut self.is_awaited).then(|| summary.clone());
            }
        }
        None
    }

    fn start_search(
        &mut self,
        workspace: &mut Workspace,
        so_far: SearchView,
    ) -> Result<(), Refusal> {
        let world = workspace.session()?.machine().world().clone();
        self.searching = Some((self.start(workspace, Brief::search)?, world));
        self.search = Some(SearchView { is_running: true, ..so_far });
        Ok(())
    }

    fn start(
        &self,
        workspace: &mut Workspace,
        work: impl FnOnce(&Brief) -> News + Send + 'static,
    ) -> Result<Job, Refusal> {
        let (world, job) = (workspace.session()?.machine().world().clone(), Job(Arc::default()));
        let brief = Brief {
            world,
            settings: workspace.settings(),
            cancel: job.0.clone(),
            inbox: self.inbox.clone(),
        };
        let thread = thread::Builder::new().name("job".into()).stack_size(STACK_BYTES);
        let started = thread.spawn(move || brief.tell(work(&brief)));
        started.map(|_| job).map_err(|cause| {
            RefusalCode::BadCommand.because(format!("It cannot be started: {cause}."))
        })
    }
}

impl Brief {
    fn tell(&self, news: News) {
        // Nobody listens once the session has closed.
        let _ = self.inbox.send(Message::Job(Bulletin(self.cancel.clone(), news)));
    }

    fn test(&self, files: &[SourceFile]) -> News {
        let wanted = files.iter().take_while(|_| !self.cancel.load(Ordering::Relaxed));
        let trials: Vec<_> = wanted
            .map(|file| playthrough::run(&self.world, self.settings, file, &self.cancel))
            .collect();
        let view = |(file, trial): (&SourceFile, _)| TestView {
            file: file.path().into(),
            failure: joined(trial),
        };
        // With no playthroughs, marking every line as missed would say nothing.
        let coverage = (!trials.is_empty() && !self.cancel.load(Ordering::Relaxed)).then(|| {
            Coverage::measure(&self.world, self.settings, trials.iter().map(|it| &it.route)).marks()
        });
        News::Tested(files.iter().zip(&trials).map(view).collect(), coverage.unwrap_or_default())
    }

    fn search(&self) -> News {
        let told_at = Mutex::new(Instant::now());
        let on_progress = |progress: Progress| {
            if let Some(mut told_at) =
                told_at.lock().ok().filter(|at| at.elapsed() >= PROGRESS_EVERY)
            {
                *told_at = Instant::now();
                self.tell(News::Searching(progress.found as u64));
            }
        };
        let explorer = Explorer {
            on_progress: &on_progress,
            ..Explorer::new(&self.world, self.settings, &self.cancel)
        };
        News::Searched(match explorer.explore() {
            Ok(report) => self.view_of(&report),
            Err(cause) => SearchView {
                summary: format!("The search failed: {cause}."),
                ..SearchView::default()
            },
        })
    }

    fn view_of(&self, report: &Report) -> SearchView {
        let view = |finding: &Finding| FindingView {
            kind: finding.kind,
            message: finding.message.clone(),
            location: finding.span.map(|span| self.world.sources.locate(span)),
            route: finding.route.clone(),
        };
        SearchView {
            is_running: false,
            states: report.states as u64,
            summary: report
                .gaps
                .first()
                .map_or(report.summary(), |gap| format!("{} {gap}", report.summary())),
            findings: report.findings.iter().chain(&report.endings).map(view).collect(),
        }
    }
}

/// The first failure, with the words of them all.
fn joined(trial: &Trial) -> Option<Failure> {
    trial.failures().cloned().reduce(|first, later| Failure {
        message: format!("{}\nline {}: {}", first.message, later.line, later.message),
        ..first
    })
}
