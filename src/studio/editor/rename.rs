//! Renames an id across the open text of every file, as one step that can be undone.

use super::Editor;
use super::navigation::place_item;
use super::popup::Prompt;
use super::text::Pos;
use crate::language::Edit;
use crate::load::Symbol;
use crate::source::SourceFile;

impl Editor {
    pub(super) fn ask_for_new_name(&mut self) {
        let Some(symbol) = self.symbol_at_cursor() else { return };
        match self.analysis.obstacle_to_renaming(&symbol) {
            Some(reason) => self.fail(reason),
            None => self.ask(Prompt::NewName(symbol.clone()), &symbol.name),
        }
    }

    pub(super) fn rename(&mut self, symbol: &Symbol, new: &str) -> Result<(), String> {
        self.catch_up();
        let analysis = self.analysis.clone();
        let played: Vec<_> = self.playthroughs().iter().flat_map(|path| self.read(path)).collect();
        let renaming = analysis.rename(symbol, new, &played)?;

        // Every file is opened and checked first, so that a rename is never half made.
        let mut files = Vec::new();
        for edits in renaming.edits.chunk_by(|a, b| a.span.file == b.span.file) {
            let file = analysis.sources.file(edits[0].span.file);
            let index = self.load(file.path()).ok_or(format!("Cannot open {}", file.path()))?;
            self.read_only_reason(&self.documents[index]).map_or(Ok(()), Err)?;
            if self.documents[index].text.content() != file.text() {
                return Err(format!("{} has just changed. Try again", file.path()));
            }
            files.push((index, file, edits));
        }
        let steps =
            files.iter().map(|&(index, file, edits)| (index, self.make_edits(index, file, edits)));
        let steps = steps.collect();
        self.joint_steps.push(steps);
        self.note_edit();

        let count = |number, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let (places, files) = (count(renaming.edits.len(), "place"), count(files.len(), "file"));
        self.tell(format!("Renamed in {places} of {files}. Save to keep it"));
        if !renaming.doubts.is_empty() {
            let items =
                renaming.doubts.into_iter().map(|(place, line)| place_item(&line, "", place));
            self.pick(&format!("Not changed, but may mean {}", symbol.name), items.collect());
        }
        Ok(())
    }

    /// Gives the document's versions before and after.
    fn make_edits(
        &mut self,
        index: usize,
        file: &SourceFile,
        edits: &[Edit],
    ) -> [super::text::Version; 2] {
        let document = &mut self.documents[index];
        let (before, mut cursor) = (document.text.version(), document.cursor);
        document.in_one_step(|document| {
            for Edit { span, text } in edits.iter().rev() {
                let (start, end) = (Pos::in_file(file, span.start), Pos::in_file(file, span.end));
                document.replace(start..end, text);
                if cursor.row == start.row && cursor > start {
                    cursor.byte = cursor
                        .byte
                        .checked_sub(end.byte)
                        .map_or(start.byte, |past| document.cursor.byte + past);
                }
            }
        });
        document.select(None, cursor);
        [before, document.text.version()]
    }
}
