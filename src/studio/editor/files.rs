//! Opens and saves files, and keeps open ones in step with the disk.

use std::io::{self, ErrorKind};
use std::path::{Component, Path};
use std::sync::Arc;

use super::background::Job;
use super::document::Document;
use super::drafts::{Draft, Restored};
use super::encoding::encode;
use super::text::Pos;
use super::{Editor, Outcome};
use crate::files::MAX_FILE_BYTES;
use crate::host::atomic;
use crate::source::{FileKind, SourceFile};

impl Editor {
    /// The position in `documents` of a file, which is opened if need be.
    pub(super) fn load(&mut self, path: &str) -> Option<usize> {
        let source = self.source(path);
        let path = source.as_deref().map_or(path, SourceFile::path);
        if let Some(index) = self.documents.iter().position(|open| open.path() == path) {
            return Some(index);
        }
        if let Some(file) = self.builtin.iter().find(|file| file.path() == path) {
            self.documents.push_mut(Document::new(file.clone())).is_builtin = true;
            return Some(self.documents.len() - 1);
        }
        match source.clone().map_or_else(|| self.read(path).map(Arc::new), Ok) {
            Ok(file) => self.documents.push(Document::new(file)),
            Err(error) => {
                self.fail(format!("Cannot open {path}: {error}"));
                return None;
            }
        }
        Some(self.documents.len() - 1)
    }

    pub(super) fn open(&mut self, path: &str) -> Option<&mut Document> {
        let index = self.load(path)?;
        if index != self.current {
            (self.current, self.completion) = (index, None);
        }
        self.documents.get_mut(index)
    }

    pub(super) fn source(&self, path: &str) -> Option<Arc<SourceFile>> {
        let id = self.sources.find(path)?;
        self.sources.iter().nth(id.0 as usize).map(|(_, file)| file.clone())
    }

    pub(super) fn read_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.root.as_ref().ok_or(ErrorKind::NotFound)?.join(path);
        match std::fs::metadata(&path)? {
            found if !found.is_file() => Err(io::Error::other("it is not a file")),
            found if found.len() > MAX_FILE_BYTES => Err(ErrorKind::FileTooLarge.into()),
            _ => std::fs::read(path),
        }
    }

    pub(super) fn read(&self, path: &str) -> io::Result<SourceFile> {
        Ok(SourceFile::from_bytes(path, self.read_bytes(path)?))
    }

    /// Takes in a change on disk: at once where nothing is unsaved, and otherwise as a conflict.
    pub(super) fn refresh(&mut self, index: usize) {
        if self.documents[index].is_builtin {
            return;
        }
        let path = self.documents[index].path();
        // The sources can be older than the last save, so the disk is asked.
        let latest = match self.root {
            Some(_) => self.read(path).map(Arc::new),
            None => self.source(path).ok_or(ErrorKind::NotFound.into()),
        };
        let is_missing = latest.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let document = &mut self.documents[index];
        document.is_missing = is_missing;
        document.notice_if_unchanged();
        let Some(latest) = latest.ok().filter(|latest| latest != document.saved()) else {
            document.conflict = None;
            return;
        };
        if document.conflict.as_ref() == Some(&latest) && document.is_modified() {
            return;
        }
        if !document.is_modified() || document.text.content() == latest.text() {
            document.set_content(latest.text());
            document.set_saved(latest);
            self.completion = None;
        } else {
            document.conflict = Some(latest);
            self.ask_about_conflict(index);
        }
        self.note_edit();
    }

    /// Saves every file that has edits, since the story is all of them together.
    /// True if nothing is left unsaved.
    pub(super) fn save(&mut self) -> bool {
        let (mut saved, mut failures) = (Vec::new(), Vec::new());
        for index in 0..self.documents.len() {
            let document = &self.documents[index];
            let is_due = document.is_modified() || document.is_missing && index == self.current;
            if !is_due {
                continue;
            }
            let path = document.path().to_owned();
            self.refresh(index);
            if self.documents[index].conflict.is_some() {
                self.ask_about_conflict(index);
            } else if let Err(error) = self.write(index) {
                failures.push(format!("Cannot save {path}: {error}."));
            } else {
                saved.push(path);
            }
        }
        if !failures.is_empty() {
            self.ask_about_failure(&failures);
        }
        let is_complete = !self.has_unsaved_edits();
        match &saved[..] {
            _ if !is_complete => {}
            [] => self.tell("There is nothing to save"),
            files => self.tell(format!("Saved {}", files.join(", "))),
        }
        self.store_drafts();
        self.outcomes.extend((!saved.is_empty()).then_some(Outcome::Saved));
        is_complete
    }

    fn write(&mut self, index: usize) -> io::Result<()> {
        let root = self.root.as_ref().ok_or_else(|| io::Error::other("a zip is read-only"))?;
        let (name, text) = (self.documents[index].path(), self.documents[index].text.content());
        let path = root.join(name);
        let old = match self.read_bytes(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                std::fs::create_dir_all(path.parent().unwrap_or(root)).map(|()| Vec::new())?
            }
            other => other?,
        };
        atomic::write(&path, encode(&text, &String::from_utf8_lossy(&old)).as_bytes())?;
        let written = Arc::new(SourceFile::new(name, text));
        let document = &mut self.documents[index];
        // A BOM that was pasted in at the very start is no longer part of the text.
        document.set_content(written.text());
        document.set_saved(written);
        document.is_missing = false;
        Ok(())
    }

    /// Why the text of a document cannot be changed, if it cannot.
    pub(super) fn read_only_reason(&self, document: &Document) -> Option<String> {
        match (&self.root, document.saved().flaw()) {
            _ if document.is_builtin => Some(
                "This file is part of Clew. Override it with your own actions and rules.".into(),
            ),
            (None, _) => Some("A zip is read-only. Unpack it to edit the world.".into()),
            (_, Some(flaw)) => Some(format!("Cannot edit {}: {flaw}", document.path())),
            _ => None,
        }
    }

    /// Starts a file that is not written until it is saved. A name with no extension gets `.json`.
    pub(super) fn create(&mut self, name: &str) {
        let mut path = name.trim().trim_start_matches("./").replace('\\', "/");
        let is_plain = |part: &str| {
            matches!(Path::new(part).components().collect::<Vec<_>>()[..], [Component::Normal(_)])
        };
        if !path.split('/').all(is_plain) || path.contains(char::is_control) {
            return self.fail("Give a path inside the world's folder, such as `rooms/cellar.json`");
        }
        if Path::new(&path).extension().is_none() {
            path.push_str(".json");
        }
        let is_open = self.documents.iter().any(|open| open.path() == path);
        let exists = self.root.as_ref().is_some_and(|root| root.join(&path).exists());
        if is_open || exists || self.source(&path).is_some() {
            self.tell(format!("{path} is already there"));
        } else {
            let mut document = Document::new(Arc::new(SourceFile::new(&path, "")));
            document.is_missing = true;
            if FileKind::of(&path) == Some(FileKind::Json) {
                document.set_content("{\n  \n}\n");
                document.jump(Pos::new(1, 2));
            }
            self.documents.push(document);
        }
        if self.open(&path).is_some() {
            self.start_editing();
            self.note_edit();
        }
    }

    pub(super) fn restore(&mut self, Restored { drafts, problems }: Restored) {
        for draft in drafts {
            let mut document = Document::new(Arc::new(SourceFile::new(&draft.file, draft.base)));
            document.set_content(SourceFile::new("", draft.text).text());
            document.jump(document.position(draft.line, draft.column));
            self.drafted.insert(draft.file, document.text.version());
            self.documents.push(document);
            self.refresh(self.documents.len() - 1);
            self.note_edit();
        }
        let files: Vec<&str> = self.documents.iter().map(Document::path).collect();
        let news = format!("Restored your unsaved edits to {}", files.join(", "));
        let lines: Vec<_> =
            (!files.is_empty()).then_some(news).into_iter().chain(problems).collect();
        if !lines.is_empty() {
            self.tell(lines.join("\n"));
        }
    }

    /// Brings the drafts in the state folder up to date.
    pub(super) fn store_drafts(&mut self) {
        for document in &mut self.documents {
            document.notice_if_unchanged();
            let (place, version) = (document.location(), document.text.version());
            if !document.is_modified() {
                if self.drafted.remove(&place.file).is_some() {
                    self.background.send(Job::Forget(place.file));
                }
            } else if self.drafted.insert(place.file.clone(), version) != Some(version) {
                let (base, text) = (document.saved().text().into(), document.text.content());
                let (file, line, column) = (place.file, place.line, place.column);
                self.background.send(Job::Store(Draft { file, base, text, line, column }));
            }
        }
    }

    /// The playthroughs in the world's `tests` folder, in order.
    pub(super) fn playthroughs(&self) -> Vec<String> {
        let Some(root) = &self.root else { return Vec::new() };
        let entries = walkdir::WalkDir::new(root.join("tests")).sort_by_file_name();
        let relative = |entry: walkdir::DirEntry| {
            Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
        };
        let paths = entries.into_iter().flatten().filter_map(relative);
        paths.filter(|path| path.ends_with(".play")).collect()
    }
}
