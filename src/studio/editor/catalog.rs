//! Leads from an entry of a PO file to the text that it translates.

use super::Editor;
use super::popup::Destination;
use crate::load;
use crate::locale::{Catalog, Text};
use crate::source::{FileId, FileKind, Location, SourceFile, Sources};

impl Editor {
    pub fn is_in_catalog(&self) -> bool {
        self.document().is_some_and(|document| document.saved().kind() == FileKind::Po)
    }

    /// The text of the entry at the cursor, and its place in the saved files. Says why, if there is none.
    pub fn translated_text(&mut self) -> Option<(Text, Location)> {
        self.find_translated_text().map_err(|reason| self.tell(reason)).ok()
    }

    /// The entry's own `#:` line may be out of date, so the world is asked.
    fn find_translated_text(&self) -> Result<(Text, Location), String> {
        let document = self.document().ok_or("No file is open")?;
        let (here, file) =
            (document.location(), SourceFile::new(document.path(), document.text.content()));
        let offset = file.offset(here.line, here.column);
        let catalog = Catalog::read(&Sources::new([file]), FileId(0)).map_err(|it| it.message)?;
        let entry = catalog.entry_at(offset).ok_or("Put the cursor on an entry")?;
        let (_, texts) = load::texts(&self.sources);
        let likeness = |text: &Text| {
            2 * u8::from(entry.msgctxt.as_ref() == Some(&text.id))
                + u8::from(entry.msgid == text.source)
        };
        let best = texts.all.into_iter().filter(|it| likeness(it) > 0).rev().max_by_key(likeness);
        let text =
            best.ok_or("The story no longer has this text. `clew strings` updates the file")?;
        let location = text.location(&self.sources).ok_or("This text is built into Clew")?;
        Ok((text, location))
    }

    pub(super) fn go_to_translated_text(&mut self) {
        if let Some((_, place)) = self.translated_text() {
            self.arrive_at(Destination::Place(place));
        }
    }
}
