//! The Source pane: a viewer that follows the story, and an editor that knows the language.
//!
//! The studio offers each key to [`Editor::intercept`], then to its keymap, whose editor commands
//! go to [`Editor::perform`], and last to [`Editor::type_key`]. After any call, it acts on
//! [`Editor::take_outcomes`].

mod actions;
mod background;
mod catalog;
mod completion;
mod dialog;
mod document;
mod drafts;
mod draw;
mod encoding;
mod files;
mod fix;
mod input;
mod layout;
mod lines;
mod marks;
mod menu;
mod motion;
mod navigation;
mod painter;
mod perform;
mod popup;
mod popup_input;
mod problems;
mod questions;
mod rename;
mod search;
#[cfg(test)]
mod tests;
mod text;
mod typing;

use std::path::PathBuf;
use std::sync::Arc;

use crossbeam_channel::Receiver;
use rustc_hash::FxHashMap;

pub use actions::{ACTIONS, Action};
pub use encoding::encode;
pub use marks::{Marks, Stop};
pub use motion::Motion;

use crate::files::belongs_to_world;
use crate::host::drop_in_background;
use crate::language::Analysis;
use crate::source::{Diagnostic, FileKind, Location, SourceFile, Sources};
use background::{Background, Job, Report};
use document::Document;
use drafts::Drafts;
use menu::Menu;
use popup::Popup;
use problems::Problems;
use search::Search;

#[derive(Clone, Debug, Default)]
pub struct EditorOptions {
    /// The folder that the world's paths start from. A zip has none, and is read-only.
    pub root: Option<PathBuf>,
    /// Where unsaved text is kept. See [`crate::host::state_folder`].
    pub state_folder: Option<PathBuf>,
    /// Start without the unsaved text of the last run.
    pub fresh: bool,
}

/// What the editor asks of the studio.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Files were written, so the story should reload.
    Saved,
    /// The line is one of the saved file.
    ToggleBreakpoint {
        file: String,
        line: u32,
    },
    /// Run the user's own editor.
    OpenOutside {
        path: PathBuf,
        line: u32,
    },
    /// Offer this to the terminal's clipboard.
    Copied(String),
    Message(String),
    Error(String),
    /// No text would be lost by quitting now. It follows [`Editor::request_quit`].
    Quit,
}

#[derive(Debug, Default)]
struct Clipboard {
    text: String,
    /// Lines taken with no selection are pasted as lines, wherever the cursor is in its own.
    holds_lines: bool,
}

/// The open files, with at most one popup or menu over them.
///
/// Unsaved text lives only in `documents`. `sources` is what the disk held at the last reload, and
/// `analysis` describes the text at the last pause in typing, so either may lag behind.
pub struct Editor {
    /// What the author presses to apply a fix: while viewing, and while editing.
    pub fix_keys: Option<[String; 2]>,
    root: Option<PathBuf>,
    state_folder: Option<PathBuf>,
    /// The world's files as they were last read from disk.
    sources: Sources,
    /// The files that Clew adds to the world, such as the standard library. They can only be viewed.
    builtin: Vec<Arc<SourceFile>>,
    /// None is ever closed, so a position here names a document for good.
    documents: Vec<Document>,
    current: usize,
    is_editing: bool,
    popup: Option<Popup>,
    completion: Option<Menu>,
    search: Option<Search>,
    clipboard: Clipboard,
    /// Where the author jumped from, latest last.
    jumps: Vec<Location>,
    /// For each rename, its documents with their versions before and after.
    joint_steps: Vec<Vec<(usize, [text::Version; 2])>>,
    screen: layout::Screen,
    problems: Problems,
    analysis: Arc<Analysis>,
    background: Background,
    /// The version of each document that has a draft in the state folder.
    drafted: FxHashMap<String, text::Version>,
    backup_failure: Option<String>,
    outcomes: Vec<Outcome>,
}

impl Editor {
    pub fn new(EditorOptions { root, state_folder, fresh }: EditorOptions) -> Self {
        let mut drafts = state_folder.clone().map(Drafts::new);
        let restored = drafts.as_mut().filter(|_| !fresh).map(Drafts::restore);
        let mut editor = Self {
            fix_keys: None,
            root,
            state_folder,
            sources: Sources::default(),
            builtin: Vec::new(),
            documents: Vec::new(),
            current: 0,
            is_editing: false,
            popup: None,
            completion: None,
            search: None,
            clipboard: Clipboard::default(),
            jumps: Vec::new(),
            joint_steps: Vec::new(),
            screen: layout::Screen::default(),
            problems: Problems::default(),
            analysis: Arc::default(),
            background: Background::spawn(drafts),
            drafted: FxHashMap::default(),
            backup_failure: None,
            outcomes: Vec::new(),
        };
        editor.restore(restored.unwrap_or_default());
        editor
    }

    /// Takes the files on disk and their problems. It is cheap when they have not changed.
    pub fn set_world(&mut self, sources: &Sources, diagnostics: &Arc<[Diagnostic]>) {
        if self.sources != *sources {
            self.sources = sources.clone();
            (0..self.documents.len()).for_each(|index| self.refresh(index));
            if self.is_editing || self.has_unsaved_edits() {
                self.background.send(Job::Typed);
            }
        }
        if self.documents.is_empty() {
            let first = sources.iter().min_by_key(|(_, file)| {
                (file.kind() != FileKind::Json, file.kind() != FileKind::Ink)
            });
            first.map(|(_, file)| self.open(file.path()));
        }
        if !self.has_unsaved_edits() {
            self.problems.set_published(sources, diagnostics);
        }
    }

    /// Takes the files that the running story has besides the author's.
    pub fn set_builtin(&mut self, sources: &Sources) {
        let files = sources.iter().filter(|(id, _)| sources.is_builtin(*id));
        self.builtin = files.map(|(_, file)| file.clone()).collect();
    }

    /// Goes to a place in a saved file because the author asked to.
    pub fn show(&mut self, location: &Location) {
        self.record_jump();
        self.go_to_saved(location);
    }

    /// Goes to where the story is, unless that would take the cursor from under the author.
    pub fn follow(&mut self, location: &Location) {
        if !self.is_editing && self.popup.is_none() {
            self.go_to_saved(location);
        }
    }

    /// The cursor's place in the saved file. A line that is not saved yet has none.
    pub fn saved_location(&self) -> Option<Location> {
        let document = self.document()?;
        Some(Location { line: document.saved_line(document.cursor.row)?, ..document.location() })
    }

    /// The file's path and what is unsaved, for the pane's border.
    pub fn title(&self) -> String {
        let Some(document) = self.document() else { return String::new() };
        let state = match (&document.conflict, document.is_missing, document.is_modified()) {
            (Some(_), ..) => " [changed on disk]",
            (_, true, _) => " [not on disk]",
            (.., true) => " [+]",
            _ => "",
        };
        let is_other = |other: &&Document| other.is_modified() && other.path() != document.path();
        match self.documents.iter().filter(is_other).count() {
            0 => format!("{}{state}", document.path()),
            others => format!("{}{state} ({others} more unsaved)", document.path()),
        }
    }

    /// The cursor's line and column.
    pub fn position(&self) -> Option<(u32, u32)> {
        self.document().map(Document::location).map(|place| (place.line, place.column))
    }

    pub fn is_editing(&self) -> bool {
        self.is_editing
    }

    /// Whether a picker, a question or a prompt is open. It wants every key, paste and click.
    pub fn has_popup(&self) -> bool {
        self.popup.is_some()
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.documents.iter().any(Document::is_modified)
    }

    /// For when the focus goes to another pane. The edits stay.
    pub fn stop_editing(&mut self) {
        (self.is_editing, self.completion) = (false, None);
    }

    /// Gives [`Outcome::Quit`] at once, or after asking about unsaved edits.
    pub fn request_quit(&mut self) {
        self.store_drafts();
        match self.has_unsaved_edits() {
            true => self.ask_about_quitting(),
            false => self.outcomes.push(Outcome::Quit),
        }
    }

    pub fn take_outcomes(&mut self) -> Vec<Outcome> {
        std::mem::take(&mut self.outcomes)
    }

    /// Gives a signal when [`Self::poll`] has something to do.
    pub fn wakeups(&self) -> &Receiver<()> {
        &self.background.wakeups
    }

    /// Takes in what the editor's thread has done. It never blocks.
    pub fn poll(&mut self) {
        while let Ok(report) = self.background.reports.try_recv() {
            match report {
                Report::Pause => self.hand_over_text(),
                Report::Analysed(analysis) => {
                    self.problems.set(&analysis.sources, &analysis.index.diagnostics);
                    drop_in_background(std::mem::replace(&mut self.analysis, analysis));
                }
                Report::Failed(message) => {
                    if self.backup_failure.replace(message.clone()).as_ref() != Some(&message) {
                        self.fail(message);
                    }
                }
            }
        }
    }

    /// Blocks until the drafts and the analysis are those of the text as it is.
    pub fn catch_up(&mut self) {
        self.hand_over_text();
        self.background.wait();
        self.poll();
    }

    fn hand_over_text(&mut self) {
        self.store_drafts();
        let mut files: FxHashMap<&str, Arc<SourceFile>> =
            self.sources.iter().map(|(_, file)| (file.path(), file.clone())).collect();
        for document in self.documents.iter().filter(|document| !document.is_builtin) {
            let path = document.path();
            let is_in_world = files.remove(path).is_some() || belongs_to_world(path);
            if is_in_world && document.is_modified() {
                files.insert(path, Arc::new(SourceFile::new(path, document.text.content())));
            } else if is_in_world && !document.is_missing {
                // The sources lag behind a save until the story has reloaded.
                files.insert(path, document.saved().clone());
            }
        }
        self.background.send(Job::Analyse(Sources::new(files.into_values())));
    }

    fn document(&self) -> Option<&Document> {
        self.documents.get(self.current)
    }

    fn document_mut(&mut self) -> Option<&mut Document> {
        self.documents.get_mut(self.current)
    }

    fn with_document(&mut self, task: impl FnOnce(&mut Document)) {
        if let Some(document) = self.document_mut() {
            task(document);
        }
    }

    fn start_editing(&mut self) {
        match self.document().map(|document| self.read_only_reason(document)) {
            Some(Some(reason)) => self.fail(reason),
            Some(None) if !self.is_editing => {
                self.is_editing = true;
                self.with_document(|document| document.select(None, document.cursor));
                self.hand_over_text();
            }
            _ => {}
        }
    }

    /// Changes the current document, if it can be changed.
    fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        match self.document().and_then(|document| self.read_only_reason(document)) {
            Some(reason) => self.fail(reason),
            None => self.with_document(change),
        }
        self.note_edit();
    }

    fn note_edit(&self) {
        self.background.send(Job::Typed);
    }

    fn tell(&mut self, message: impl Into<String>) {
        self.outcomes.push(Outcome::Message(message.into()));
    }

    fn fail(&mut self, message: impl Into<String>) {
        self.outcomes.push(Outcome::Error(message.into()));
    }
}

/// A signal or a panic ends the studio without prompt, and the last keys must not be lost.
impl Drop for Editor {
    fn drop(&mut self) {
        self.store_drafts();
    }
}
