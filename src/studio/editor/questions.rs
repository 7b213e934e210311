//! What the author is asked before any text could be lost: at a conflict or a failed save, and on quitting.

use similar::{TextDiff, TextMerge};

use super::dialog::Dialog;
use super::drafts::set_aside;
use super::popup::{Answer, Popup};
use super::text::Pos;
use super::{Editor, Outcome};
use crate::source::SourceFile;

const DIFF_LINES: usize = 10;

impl Editor {
    /// Waits its turn behind another popup: saving asks again.
    pub(super) fn ask_about_conflict(&mut self, index: usize) {
        let document = &self.documents[index];
        let Some(disk) = document.conflict.as_ref().filter(|_| self.popup.is_none()) else {
            return;
        };
        let question = format!(
            "{} was changed on disk while you had unsaved edits. On disk:",
            document.path()
        );
        let answers = vec![
            ("Merge", "Keep both sets of changes, and mark any clash", Answer::Merge(index)),
            ("Keep mine", "The next save replaces the file on disk", Answer::KeepMine(index)),
            ("Take the disk's", "Undo brings your edits back", Answer::TakeDisk(index)),
            ("Decide later", "Both versions stay as they are", Answer::Later),
        ];
        let changes = summarise(document.saved().text(), disk.text());
        let dialog = Dialog::new("Changed on disk", question, answers).with_details(changes);
        self.popup = Some(Popup::Dialog(dialog));
    }

    /// A message would not do: the reload that the other files cause would replace it at once.
    pub(super) fn ask_about_failure(&mut self, failures: &[String]) {
        let question = format!("{}\nYour edits are still here.", failures.join("\n"));
        let answers = vec![("Try again", "", Answer::SaveAgain), ("Not now", "", Answer::Later)];
        self.popup = Some(Popup::Dialog(Dialog::new("Not saved", question, answers)));
    }

    pub(super) fn ask_about_quitting(&mut self) {
        let unsaved = self.documents.iter().filter(|document| document.is_modified());
        let files: Vec<&str> = unsaved.map(|document| document.path()).collect();
        let mut answers = vec![
            ("Save and quit", "", Answer::SaveAndQuit),
            ("Keep for later", "Quit, and find the edits here next time", Answer::KeepAndQuit),
            ("Discard and quit", "", Answer::DiscardAndQuit),
            ("Stay", "", Answer::Later),
        ];
        answers
            .retain(|(.., answer)| *answer != Answer::KeepAndQuit || self.state_folder.is_some());
        let question = format!("There are unsaved edits in {}.", files.join(", "));
        self.popup = Some(Popup::Dialog(Dialog::new("Quit", question, answers)));
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Merge(index) | Answer::KeepMine(index) | Answer::TakeDisk(index) => {
                self.resolve(index, answer);
            }
            Answer::SaveAgain => _ = self.save(),
            Answer::SaveAndQuit => {
                let is_saved = self.save();
                self.outcomes.extend(is_saved.then_some(Outcome::Quit));
            }
            Answer::KeepAndQuit => {
                self.drafted.clear();
                self.backup_failure = None;
                self.catch_up();
                self.outcomes.extend(self.backup_failure.is_none().then_some(Outcome::Quit));
            }
            Answer::DiscardAndQuit => {
                (0..self.documents.len()).for_each(|index| self.revert(index));
                self.store_drafts();
                self.outcomes.push(Outcome::Quit);
            }
            Answer::Later => {}
        }
    }

    /// Returns a document to what is on disk, in a step that can be undone.
    pub(super) fn revert(&mut self, index: usize) {
        let document = &mut self.documents[index];
        let disk = document.conflict.take().unwrap_or_else(|| document.saved().clone());
        document.set_content(disk.text());
        document.set_saved(disk);
    }

    fn resolve(&mut self, index: usize, answer: Answer) {
        let Some(disk) = self.documents[index].conflict.clone() else { return };
        let (base, mine) =
            (self.documents[index].saved().clone(), self.documents[index].text.content());
        let (text, message) = match answer {
            Answer::TakeDisk(_) => {
                (disk.text().into(), self.keep_copy("Yours", &disk, mine.as_bytes()))
            }
            Answer::Merge(_) if disk.flaw().is_none() => merge(base.text(), &mine, disk.text()),
            _ => {
                let bytes = self.read_bytes(disk.path()).unwrap_or_else(|_| disk.text().into());
                (mine, self.keep_copy("The disk's", &disk, &bytes))
            }
        };
        let document = &mut self.documents[index];
        // By way of the disk's text, so that the marks on its lines carry over.
        document.set_content(disk.text());
        document.set_saved(disk);
        document.set_content(&text);
        if let Some(row) = document.text.lines().iter().position(|line| line == "<<<<<<< yours") {
            document.jump(Pos::new(row, 0));
        }
        self.drafted.insert(base.path().into(), 0);
        self.current = index;
        self.tell(message);
        self.note_edit();
    }

    fn keep_copy(&self, whose: &str, file: &SourceFile, content: &[u8]) -> String {
        match self.state_folder.as_ref().map(|folder| set_aside(folder, file.path(), content)) {
            Some(Ok(path)) => format!("{whose} is one undo away, and kept as {}", path.display()),
            _ => format!("{whose} is one undo away"),
        }
    }
}

fn merge(base: &str, mine: &str, disk: &str) -> (String, String) {
    let mut merged = TextMerge::from_lines(base, mine, disk);
    merged.labels("before", "yours", "on disk");
    let message = match merged.conflict_count() {
        0 => "Merged. Save to write the result.",
        _ => {
            "Both changed the same lines. Settle each place between <<<<<<< and >>>>>>>, then save."
        }
    };
    (merged.to_string(), message.into())
}

/// The first few changed lines, each with its role in the theme.
fn summarise(old: &str, new: &str) -> Vec<(String, &'static str)> {
    let diff = TextDiff::from_lines(old, new);
    let mut changed = diff.iter_all_changes().filter_map(|change| {
        let (index, sign, role) = match (change.old_index(), change.new_index()) {
            (Some(index), None) => (index, '-', "diagnostic.error"),
            (None, Some(index)) => (index, '+', "ui.success"),
            _ => return None,
        };
        Some((format!("{:>4} {sign} {}", index + 1, change.value().trim()), role))
    });
    let mut lines: Vec<_> = changed.by_ref().take(DIFF_LINES).collect();
    let more = changed.count();
    lines.extend((more > 0).then(|| (format!("       and {more} more"), "ui.dim")));
    lines
}
