//! Playthroughs and searches, which run beside the session on threads of their own.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{FindingView, SearchView, TestView, Workspace, threads};
use crate::debug::{Answer, Route};
use crate::engine::{Refusal, RefusalCode, Settings};
use crate::explore::{Explorer, Finding, NO_ENDING, Progress, Report};
use crate::player::untranslated;
use crate::playthrough::coverage::Coverage;
use crate::playthrough::{self, Failure, TestResult};
use crate::source::SourceFile;
use crate::world::World;

/// A search of no more states than this is made again after each edit.
const QUICK_SEARCH: u64 = 20_000;
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Passes a message to the session's thread.
type Sender = Arc<dyn Fn(JobMessage) + Send + Sync>;

type Marks = BTreeMap<String, Vec<(u32, bool)>>;

/// A job's event, with the cancel flag that identifies the job.
pub(super) struct JobMessage(Arc<AtomicBool>, JobEvent);

enum JobEvent {
    Tested(Arc<[TestView]>, Marks, Arc<[Route]>),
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
struct JobContext {
    world: Arc<World>,
    settings: Settings,
    guides: Arc<[Route]>,
    cancel: Arc<AtomicBool>,
    send: Sender,
}

pub(super) struct Jobs {
    send: Sender,
    pub tests: Arc<[TestView]>,
    pub coverage: Arc<Marks>,
    pub search: Option<SearchView>,
    /// Where the playthroughs went, for a search to start from.
    guides: Arc<[Route]>,
    /// The latest run of the playthroughs, with its world and files.
    testing: Option<(Job, Arc<World>, Arc<[SourceFile]>)>,
    searching: Option<(Job, Arc<World>)>,
    /// The author asked for the search, and so is told when it ends.
    is_awaited: bool,
}

impl Jobs {
    pub fn new(send: impl Fn(JobMessage) + Send + Sync + 'static) -> Self {
        let (tests, coverage) = Default::default();
        Self {
            send: Arc::new(send),
            tests,
            coverage,
            search: None,
            guides: Arc::default(),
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
                Some((self.start(workspace, move |context| context.test(&copies))?, world, files));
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

    /// Takes in a job's event, and gives what the author should be told of it.
    pub fn receive(&mut self, JobMessage(flag, event): JobMessage) -> Option<String> {
        let jobs = [self.testing.as_ref().map(|it| &it.0), self.searching.as_ref().map(|it| &it.0)];
        jobs.into_iter().flatten().find(|job| Arc::ptr_eq(&job.0, &flag))?;
        match event {
            JobEvent::Tested(tests, coverage, guides) => {
                (self.tests, self.coverage, self.guides) = (tests, coverage.into(), guides)
            }
            JobEvent::Searching(states) => self.search.as_mut()?.states = states,
            JobEvent::Searched(search) => {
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
        self.searching = Some((self.start(workspace, JobContext::search)?, world));
        self.search = Some(SearchView { is_running: true, ..so_far });
        Ok(())
    }

    fn start(
        &self,
        workspace: &mut Workspace,
        work: impl FnOnce(&JobContext) -> JobEvent + Send + 'static,
    ) -> Result<Job, Refusal> {
        let (world, job) = (workspace.session()?.machine().world().clone(), Job(Arc::default()));
        let context = JobContext {
            world,
            settings: workspace.settings(),
            guides: self.guides.clone(),
            cancel: job.0.clone(),
            send: self.send.clone(),
        };
        let started = threads::spawn("job", move || context.report(work(&context)));
        started.map(|_| job).map_err(|cause| {
            RefusalCode::BadCommand.because(format!("It cannot be started: {cause}."))
        })
    }
}

impl JobContext {
    fn report(&self, event: JobEvent) {
        (self.send)(JobMessage(self.cancel.clone(), event));
    }

    fn test(&self, files: &[SourceFile]) -> JobEvent {
        let world = if files.is_empty() { self.world.clone() } else { untranslated(&self.world) };
        let wanted = files.iter().take_while(|_| !self.cancel.load(Ordering::Relaxed));
        let results: Vec<_> = wanted
            .map(|file| playthrough::run(&world, self.settings, file, &self.cancel))
            .collect();
        let view = |(file, result): (&SourceFile, _)| TestView {
            file: file.path().into(),
            failure: joined(result),
        };
        // With no playthroughs, marking every line as missed would say nothing.
        let coverage = (!results.is_empty() && !self.cancel.load(Ordering::Relaxed)).then(|| {
            Coverage::measure(&world, self.settings, results.iter().map(|it| &it.route)).marks()
        });
        let views = files.iter().zip(&results).map(view).collect();
        let routes = results.into_iter().map(|result| result.route).collect();
        JobEvent::Tested(views, coverage.unwrap_or_default(), routes)
    }

    fn search(&self) -> JobEvent {
        let reported_at = Mutex::new(Instant::now());
        let on_progress = |progress: Progress| {
            if let Some(mut reported_at) =
                reported_at.lock().ok().filter(|at| at.elapsed() >= PROGRESS_EVERY)
            {
                *reported_at = Instant::now();
                self.report(JobEvent::Searching(progress.found as u64));
            }
        };
        let explorer = Explorer {
            on_progress: &on_progress,
            guides: &self.guides,
            ..Explorer::new(&self.world, self.settings, &self.cancel)
        };
        JobEvent::Searched(match explorer.explore() {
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
        // That no ending was found does not say why the search fell short, so the next gap is shown too.
        let shown = 1 + usize::from(report.gaps.first().is_some_and(|gap| gap == NO_ENDING));
        let gaps = report.gaps.iter().take(shown);
        SearchView {
            is_running: false,
            states: report.states as u64,
            summary: gaps.fold(report.summary(), |summary, gap| format!("{summary} {gap}")),
            findings: report.findings.iter().chain(&report.endings).map(view).collect(),
        }
    }
}

/// The first failure, with the words of them all.
fn joined(result: &TestResult) -> Option<Failure> {
    result.failures().cloned().reduce(|first, later| Failure {
        message: format!("{}\nline {}: {}", first.message, later.line, later.message),
        ..first
    })
}
