//! Finds a wait, an option or a line again after an edit.
