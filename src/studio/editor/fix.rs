//! Applies the fix that a problem on the cursor's line offers.

use super::Editor;
use super::text::Pos;

impl Editor {
    pub(super) fn apply_fix(&mut self) {
        // A fix is a range of the whole file, so any edit since the last check would move it.
        self.catch_up();
        let Some(document) = self.document() else { return };
        let problems = self.problems.on_row(document, document.cursor.row);
        let fixable = problems.iter().filter(|problem| problem.fix.is_some());
        let nearest = fixable.min_by_key(|it| it.bytes.start.abs_diff(document.cursor.byte));
        let fix = nearest.and_then(|problem| problem.fix.clone());
        let Some(((span, replacement), file)) =
            fix.zip(self.problems.checked_text(document.path()))
        else {
            return self.tell("No problem on this line has a fix");
        };
        let range = Pos::in_file(file, span.start)..Pos::in_file(file, span.end);
        if let Some(reason) = self.read_only_reason(document) {
            return self.fail(reason);
        }
        self.edit(|document| document.in_one_step(|it| it.replace(range, &replacement)));
        self.catch_up();
        self.tell("Fixed. Save to keep it");
    }
}
