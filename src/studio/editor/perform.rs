//! Carries out the editor's actions.

use std::ops::Range;

use super::document::Document;
use super::popup::Prompt;
use super::search::Search;
use super::text::{Pos, Text};
use super::{Action, Clipboard, Editor, Outcome};

impl Editor {
    pub fn perform(&mut self, action: Action) {
        self.completion = None;
        let mut in_one_step = |change: fn(&mut Document)| self.edit(|it| it.in_one_step(change));
        match action {
            Action::ToggleComment => in_one_step(Document::toggle_comment),
            Action::DuplicateLines => in_one_step(Document::duplicate_lines),
            Action::DeleteLines => in_one_step(Document::delete_lines),
            Action::MoveLinesUp => in_one_step(|document| document.move_lines(-1)),
            Action::MoveLinesDown => in_one_step(|document| document.move_lines(1)),
            Action::Edit => self.start_editing(),
            Action::StopEditing => {
                self.search = None;
                self.stop_editing();
            }
            Action::Save => drop(self.save()),
            Action::Revert => self.revert_current(),
            Action::Complete => self.complete(),
            Action::Undo => self.travel(Document::undo, "There is nothing to undo"),
            Action::Redo => self.travel(Document::redo, "There is nothing to redo"),
            Action::Find => {
                let origin = self.document().map_or(Pos::default(), |it| it.selected().start);
                self.ask(Prompt::Find(origin), &self.likely_query());
            }
            Action::FindNext => self.find_next(),
            Action::FindPrevious => self.find_previous(),
            Action::Replace => self.ask(Prompt::TextToReplace, &self.likely_query()),
            Action::PickFile => self.pick_file(),
            Action::PickId => self.pick_id(),
            Action::NewFile => self.ask(Prompt::NewFile, ""),
            Action::GoToLine => self.ask(Prompt::Line, ""),
            Action::Definition if self.is_in_catalog() => self.go_to_translated_text(),
            Action::Definition => self.go_to_definition(),
            Action::References => self.list_references(),
            Action::Rename => self.ask_for_new_name(),
            Action::JumpBack => self.jump_back(),
            Action::NextProblem => self.go_to_problem(1),
            Action::PreviousProblem => self.go_to_problem(-1),
            Action::Fix => self.apply_fix(),
            Action::SelectAll => {
                self.with_document(|it| it.select(Some(Pos::default()), it.text.end()));
            }
            Action::Copy => self.copy(),
            Action::Cut => self.cut(),
            Action::Paste => self.paste_clipboard(),
            Action::OpenOutside => self.open_outside(),
        }
    }

    fn revert_current(&mut self) {
        if self.document().is_some_and(Document::is_modified) {
            self.revert(self.current);
            self.note_edit();
        } else {
            self.tell("This file has no unsaved edits");
        }
    }

    /// Undoes or redoes. A rename is taken back in all its files at once.
    fn travel(&mut self, step: fn(&mut Document) -> bool, at_the_end: &str) {
        let Some(document) = self.document_mut() else { return };
        let from = document.text.version();
        if !step(document) {
            return self.tell(at_the_end);
        }
        let to = document.text.version();
        let is_here = |&(index, versions): &(usize, [_; 2])| {
            index == self.current && (versions == [from, to] || versions == [to, from])
        };
        let joint = self.joint_steps.iter().find(|steps| steps.iter().any(is_here));
        for &(index, versions) in joint.into_iter().flatten() {
            if self.documents[index].text.version() == versions[usize::from(to < from)] {
                step(&mut self.documents[index]);
            }
        }
        self.note_edit();
    }

    /// The selection, or else the last search.
    fn likely_query(&self) -> String {
        let selected = self.document().and_then(|document| {
            let selection = document.selection().filter(|it| it.start.row == it.end.row)?;
            Some(document.text.slice(selection))
        });
        selected
            .or_else(|| self.search.as_ref().map(|search| search.query.clone()))
            .unwrap_or_default()
    }

    pub(super) fn find_next(&mut self) {
        self.find(|search, text, selected| search.next(text, selected.end));
    }

    pub(super) fn find_previous(&mut self) {
        self.find(|search, text, selected| search.previous(text, selected.start));
    }

    fn find(&mut self, find: impl Finder) {
        match self.search.as_ref().map(|search| search.query.clone()) {
            Some(query) if !self.select_match(find) => {
                self.tell(format!("`{query}` is not in this file"))
            }
            Some(_) => {}
            None => self.tell("There is no search to repeat"),
        }
    }

    pub(super) fn select_match(&mut self, find: impl Finder) -> bool {
        let Some((search, document)) =
            self.search.as_ref().zip(self.documents.get_mut(self.current))
        else {
            return false;
        };
        let Some(found) = find(search, &document.text, document.selected()) else { return false };
        document.jump(found.start);
        document.anchor = Some(found.end);
        true
    }

    pub(super) fn replace_all(&mut self, search: &Search, with: &str) {
        let Some(document) = self.document() else { return };
        let (replaced, count) = search.replace_all(&document.text.content(), with);
        self.search = None;
        self.tell(format!("Replaced {count} of `{}`", search.query));
        self.edit(|document| document.set_content(&replaced));
    }

    fn copy(&mut self) {
        let Some(document) = self.document() else { return };
        let selected = document.selection().map(|selection| document.text.slice(selection));
        let holds_lines = selected.is_none();
        self.clipboard =
            Clipboard { text: selected.unwrap_or_else(|| document.whole_lines()), holds_lines };
        self.outcomes.push(Outcome::Copied(self.clipboard.text.clone()));
    }

    fn cut(&mut self) {
        self.copy();
        self.edit(|document| match document.selection() {
            Some(_) => document.in_one_step(|document| document.insert("")),
            None => document.in_one_step(Document::delete_lines),
        });
    }

    fn paste_clipboard(&mut self) {
        let (text, holds_lines) = (self.clipboard.text.clone(), self.clipboard.holds_lines);
        if text.is_empty() {
            return self
                .tell("Nothing was copied here. The terminal's own paste key brings other text");
        }
        self.edit(|document| {
            document.in_one_step(|document| {
                let cursor = document.cursor;
                if holds_lines && document.selection().is_none() {
                    document.select(None, Pos::new(cursor.row, 0));
                    document.insert(&text);
                    document.set_cursor(Pos { row: document.cursor.row, ..cursor });
                } else {
                    document.insert(&text);
                }
            });
        });
    }

    fn open_outside(&mut self) {
        let Some((root, document)) =
            self.root.as_ref().zip(self.document().filter(|it| !it.is_builtin))
        else {
            return self.fail("There is no file on disk to open");
        };
        let (path, line) = (root.join(document.path()), document.location().line);
        if !self.has_unsaved_edits() || self.save() {
            self.outcomes.push(Outcome::OpenOutside { path, line });
        }
    }
}

/// Finds a match, given the selection.
pub(super) trait Finder: FnOnce(&Search, &Text, Range<Pos>) -> Option<Range<Pos>> {}

impl<F: FnOnce(&Search, &Text, Range<Pos>) -> Option<Range<Pos>>> Finder for F {}
