//! A world on disk with its session: the commands that need files are carried out here.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{ReloadState, playthroughs, saves, threads};
use crate::debug::{Answer, Command, Session, StoredSession, Verb, place_named};
use crate::engine::{Line, Refusal, RefusalCode, Settings};
use crate::explore::Explorer;
use crate::files::{self, WorldFiles};
use crate::lints::add_lints;
use crate::load::Loader;
use crate::locale::Locale;
use crate::player::{check_line_size, find_locale, untranslated};
use crate::playthrough::{self, Failure};
use crate::source::{Diagnostic, SourceFile, Sources};
use crate::world::World;

/// A world's files, their diagnostics, and the session that plays the last version that loaded.
///
/// `files` and `diagnostics` always describe each other. The session may be older than both.
pub struct Workspace {
    path: PathBuf,
    settings: Settings,
    interrupt: Arc<AtomicBool>,
    loader: Loader,
    files: WorldFiles,
    diagnostics: Arc<[Diagnostic]>,
    /// The world as last loaded, until its lints have joined the diagnostics.
    unlinted: Option<Arc<World>>,
    /// `None` until the world has loaded once.
    session: Option<Session>,
    /// For the session, when it starts.
    stored: Option<StoredSession>,
    reload_state: ReloadState,
    /// A game acts on what it is told, so a reload must keep the state that it knows.
    pub(super) is_game_attached: bool,
    has_quit: bool,
}

/// How a story that is under way takes up an edited world.
type ReloadMethod = fn(&mut Session, Arc<World>);

impl Workspace {
    #[cfg(feature = "bench")]
    pub fn open(path: &Path, settings: Settings) -> Result<Self, files::ReadError> {
        Ok(Self::with_files(path, files::read(path)?, None, settings, Arc::default(), None))
    }

    /// A world with errors opens too, but has no session until they are fixed.
    pub fn with_files(
        path: &Path,
        files: WorldFiles,
        locale: Option<Locale>,
        settings: Settings,
        interrupt: Arc<AtomicBool>,
        stored: Option<StoredSession>,
    ) -> Self {
        let mut workspace = Self {
            path: path.into(),
            settings,
            interrupt,
            loader: Loader::default(),
            files,
            diagnostics: Arc::default(),
            unlinted: None,
            session: None,
            stored,
            reload_state: ReloadState::Untouched,
            is_game_attached: false,
            has_quit: false,
        };
        workspace.loader.set_locale(locale);
        if let Some(world) = workspace.compile() {
            workspace.start(world);
        }
        workspace
    }

    /// As last read, which is newer than the story if they have errors.
    pub fn files(&self) -> &WorldFiles {
        &self.files
    }

    pub(super) fn settings(&self) -> Settings {
        self.settings
    }

    pub(super) fn playthroughs(&self) -> Result<Vec<SourceFile>, Refusal> {
        files::playthroughs(&self.path).map_err(|cause| {
            RefusalCode::BadFile.because(format!("The playthroughs were not run: {cause}."))
        })
    }

    pub fn diagnostics(&self) -> &Arc<[Diagnostic]> {
        &self.diagnostics
    }

    /// Adds the lints that a load leaves for later, and tells whether there were any.
    pub fn lint(&mut self) -> bool {
        let Some(world) = self.unlinted.take() else { return false };
        let mut diagnostics = self.diagnostics.to_vec();
        add_lints(&world, &mut diagnostics);
        let has_grown = diagnostics.len() > self.diagnostics.len();
        self.diagnostics = diagnostics.into();
        has_grown
    }

    pub fn reload_state(&self) -> ReloadState {
        self.reload_state
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn session(&mut self) -> Result<&mut Session, Refusal> {
        self.session
            .as_mut()
            .ok_or_else(|| errors(&self.diagnostics, &self.files, "The world cannot start"))
    }

    /// Does something with the session, and gives what the debugger had to say of it.
    pub fn with_session(
        &mut self,
        act: impl FnOnce(&mut Session) -> Result<(), Refusal>,
    ) -> Result<Answer, Refusal> {
        let session = self.session()?;
        let done = act(session);
        let answer = session.take_answer();
        done.map(|()| answer)
    }

    /// Carries out a line of the input grammar.
    pub fn line(&mut self, line: &str) -> Result<Answer, Refusal> {
        check_line_size(line)?;
        match Line::parse(line)? {
            Line::Input(input) => self.with_session(|session| session.play(&input, Vec::new())),
            Line::Debug(command) => self.command(command.parse()?),
        }
    }

    pub fn command(&mut self, command: Command) -> Result<Answer, Refusal> {
        let path = Path::new(command.argument.trim_matches(['\'', '"']));
        match (command.verb, &*command.argument) {
            (Verb::Reload, "") => {
                self.read_again().and_then(|files| self.reload(files, self.default_reload()))
            }
            (Verb::Reload, "keep") => self
                .read_again()
                .and_then(|files| self.reload(files, Session::reload_keeping_state)),
            (Verb::Reload, _) => {
                RefusalCode::BadCommand.refuse("The command is `reload` or `reload keep`.")
            }
            (Verb::Save, _) => {
                saves::write(path, &self.session()?.machine().save().to_json())?;
                Ok(Answer::text(format!("Saved to {}.", path.display())))
            }
            (Verb::Load, _) => self.with_session(|session| {
                session.load(saves::read(path)?.0, &format!("load {}", path.display()));
                Ok(())
            }),
            (Verb::Reach, place) => self.reach(place),
            (Verb::Record, name) => {
                let root = self.files.root.clone();
                playthroughs::record(self.session()?, root.as_deref(), name)
            }
            (Verb::Locale, "") => {
                let choices = Locale::choices(&self.files.sources).join(", ");
                Ok(Answer::text(format!("The locales are {choices}.")))
            }
            (Verb::Locale, name) => self.set_locale(Some(name)),
            (Verb::Quit, _) => {
                self.has_quit = true;
                Ok(Answer::default())
            }
            _ => self.session()?.command(command),
        }
    }

    /// Goes on in another language, at the same place. `None` is the one that the story is written in.
    pub(super) fn set_locale(&mut self, name: Option<&str>) -> Result<Answer, Refusal> {
        if self.diagnostics.first().is_some_and(Diagnostic::is_error) {
            return Err(errors(&self.diagnostics, &self.files, "The language is unchanged"));
        }
        let locale = find_locale(&self.files.sources, name)?;
        let note =
            format!("The locale is now {}.", locale.as_ref().map_or("source", |it| it.name()));
        self.loader.set_locale(locale);
        let answer = self.reload(self.files.clone(), self.default_reload())?;
        Ok(if self.session()?.diverged().is_some() { answer } else { Answer::text(note) })
    }

    /// Plays a playthrough as a new branch, as far as it goes.
    pub(super) fn replay(&mut self, file: &SourceFile) -> Result<Answer, Refusal> {
        let world = untranslated(self.session()?.machine().world());
        let result = playthrough::run(&world, self.settings, file, &self.interrupt);
        self.session()?.follow(&result.route)?;
        let inputs = result.route.changes.iter().filter(|it| it.change.is_input());
        let (count, name) = (inputs.count(), file.path());
        let plural = if count == 1 { "" } else { "s" };
        let mut answer = Answer::text(format!("Replayed {count} input{plural} of {name}."));
        for Failure { line, message, .. } in result.failures() {
            let summary = message.lines().next().unwrap_or_default();
            answer.lines.extend(Answer::text(format!("Line {line}: {summary}")).lines);
        }
        Ok(answer)
    }

    /// Searches for a way to a line or to a condition, and plays it. An interrupt ends the search.
    fn reach(&mut self, place: &str) -> Result<Answer, Refusal> {
        let machine = self.session()?.machine();
        let (world, settings) = (machine.world().clone(), machine.settings());
        let explorer = Explorer::new(&world, settings, &self.interrupt);
        let route = match place.strip_prefix("if ") {
            Some(condition) => explorer.reach_if(condition),
            None => explorer.reach(place_named(&world, place)?),
        };
        let route = route.map_err(|why| RefusalCode::BadCommand.because(format!("{why:#}")))?;
        self.session()?.follow(&route)?;
        Ok(Answer::text(match route.lines() {
            lines if lines.is_empty() => "Reached in the story's opening.".into(),
            lines if lines.len() > 8 => format!("Reached after {} inputs and rolls.", lines.len()),
            lines => format!("Reached by {}.", lines.join(" > ")),
        }))
    }

    /// `None` if the files are as they were.
    pub fn reload_if_changed(&mut self) -> Option<Result<Answer, Refusal>> {
        match self.read_again() {
            Ok(files) if files.sources == self.files.sources => {
                self.files = files;
                None
            }
            read => Some(read.and_then(|files| self.reload(files, self.default_reload()))),
        }
    }

    fn default_reload(&self) -> ReloadMethod {
        if self.is_game_attached { Session::reload_live } else { Session::reload }
    }

    /// Unchanged files stay the same objects, so that what was worked out from them is kept.
    fn read_again(&self) -> Result<WorldFiles, Refusal> {
        let files = files::read(&self.path)
            .map_err(|cause| RefusalCode::BadFile.because(format!("Not reloaded: {cause}.")))?;
        let old = &self.files.sources;
        let reused = files.sources.iter().map(|(_, file)| {
            let same = old.find(file.path()).and_then(|id| old.shared(id));
            same.filter(|same| *same == file).unwrap_or(file).clone()
        });
        Ok(WorldFiles { sources: Sources::new(reused), ..files })
    }

    fn reload(&mut self, files: WorldFiles, method: ReloadMethod) -> Result<Answer, Refusal> {
        self.files = files;
        let Some(world) = self.compile() else {
            self.reload_state = ReloadState::Failed;
            return Err(errors(&self.diagnostics, &self.files, "Not reloaded"));
        };
        self.reload_state = ReloadState::Reloaded;
        match &mut self.session {
            Some(session) => {
                let old = (session.machine().world().clone(), session.transcript().clone());
                method(session, world);
                threads::drop_in_background(old);
            }
            None => self.start(world),
        }
        Ok(self.session()?.take_answer())
    }

    fn compile(&mut self) -> Option<Arc<World>> {
        let loaded = self.loader.load(&self.files.sources);
        self.diagnostics = loaded.diagnostics.into();
        self.unlinted = loaded.world.clone();
        loaded.world
    }

    fn start(&mut self, world: Arc<World>) {
        let interrupt = self.interrupt.clone();
        self.session = Some(match self.stored.take() {
            Some(stored) => Session::remembering(stored, world, self.settings, interrupt),
            None => Session::new(world, self.settings, interrupt),
        });
    }
}

fn errors(diagnostics: &[Diagnostic], files: &WorldFiles, result: &str) -> Refusal {
    let first = diagnostics.first().map(|error| error.summary(&files.sources)).unwrap_or_default();
    let others = match diagnostics.iter().filter(|it| it.is_error()).count() {
        0 | 1 => String::new(),
        count => format!(" (the first of {count} errors)"),
    };
    RefusalCode::BadWorld.because(format!("{result}: {first}{others}"))
}
