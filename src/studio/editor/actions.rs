//! What the editor can be told to do, for the studio's command table.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Edit,
    StopEditing,
    Save,
    Revert,
    Complete,
    Undo,
    Redo,
    Find,
    FindNext,
    FindPrevious,
    Replace,
    PickFile,
    PickId,
    NewFile,
    GoToLine,
    Definition,
    References,
    Rename,
    JumpBack,
    NextProblem,
    PreviousProblem,
    Fix,
    SelectAll,
    Copy,
    Cut,
    Paste,
    ToggleComment,
    DuplicateLines,
    DeleteLines,
    MoveLinesUp,
    MoveLinesDown,
    OpenOutside,
}

type Keys = &'static [&'static str];

#[derive(Clone, Copy, Debug)]
pub struct ActionInfo {
    pub action: Action,
    pub name: &'static str,
    /// Its keys while the pane shows the source, where letters are free.
    pub viewing: Keys,
    pub editing: Keys,
    pub description: &'static str,
}

const fn row(
    action: Action,
    name: &'static str,
    viewing: Keys,
    editing: Keys,
    description: &'static str,
) -> ActionInfo {
    ActionInfo { action, name, viewing, editing, description }
}

/// The most used come first, as the footer shows them.
#[rustfmt::skip]
pub const ACTIONS: &[ActionInfo] = {
    use Action::*;
    &[
        row(Edit, "edit", &["e"], &[], "Edit the file at the cursor"),
        row(Save, "save", &["ctrl-s"], &["ctrl-s"], "Save every edited file, which reloads the story"),
        row(StopEditing, "done", &[], &["esc"], "Stop editing. Unsaved edits stay"),
        row(Undo, "undo", &[], &["ctrl-z"], "Take back the last edit"),
        row(Find, "find", &["/"], &["ctrl-f"], "Find text in this file"),
        row(PickFile, "files", &["f", "ctrl-p"], &["ctrl-p"], "Open a file of the world"),
        row(PickId, "ids", &["@", "ctrl-t"], &["ctrl-t"], "Go to any room, item, action, event, variable or Lua function"),
        row(Complete, "complete", &[], &["ctrl-space"], "List what can be written here"),
        row(Definition, "definition", &["enter", "f12"], &["ctrl-d", "f12"], "Go to where the name at the cursor is defined"),
        row(JumpBack, "jump_back", &["backspace", "ctrl-o"], &["ctrl-o"], "Return to where the last jump started"),
        row(References, "references", &["*", "shift-f12"], &["ctrl-u", "shift-f12"], "List every use of the name at the cursor"),
        row(Rename, "rename", &["alt-r", "f2"], &["alt-r", "f2"], "Rename the id at the cursor, in every file"),
        row(Redo, "redo", &[], &["ctrl-y"], "Make the edit again"),
        row(FindNext, "find_next", &[".", "f3"], &["ctrl-g", "f3"], "Go to the next match"),
        row(FindPrevious, "find_previous", &[",", "shift-f3"], &["alt-g", "shift-f3"], "Go to the previous match"),
        row(Replace, "replace", &[], &["alt-h"], "Replace every match in this file"),
        row(NextProblem, "next_problem", &["]", "f8"], &["alt-n", "f8"], "Go to the next problem"),
        row(PreviousProblem, "previous_problem", &["[", "shift-f8"], &["alt-p", "shift-f8"], "Go to the previous problem"),
        row(Fix, "fix", &["F"], &["alt-enter", "alt-."], "Apply the fix of the problem on this line, or of the selected one in Problems"),
        row(GoToLine, "go_to_line", &["#"], &["alt-l"], "Go to a line by its number"),
        row(NewFile, "new_file", &["N", "ctrl-n"], &["ctrl-n"], "Start a new JSON, ink or Lua file"),
        row(OpenOutside, "outside", &["E"], &["ctrl-e"], "Save, and open this line in $VISUAL or $EDITOR"),
        row(SelectAll, "select_all", &[], &["ctrl-a"], "Select the whole file"),
        row(Copy, "copy", &["y"], &["ctrl-c"], "Copy the selection, or the line"),
        row(Cut, "cut", &[], &["ctrl-x"], "Cut the selection, or the line"),
        row(Paste, "paste", &[], &["ctrl-v"], "Paste what was last copied or cut"),
        row(ToggleComment, "comment", &[], &["alt-c", "ctrl-/", "ctrl-7"], "Turn the lines into comments, or back"),
        row(DuplicateLines, "duplicate", &[], &["alt-d"], "Repeat the lines below themselves"),
        row(DeleteLines, "delete_lines", &[], &["alt-k"], "Delete the lines"),
        row(MoveLinesUp, "lines_up", &[], &["alt-up"], "Move the lines up"),
        row(MoveLinesDown, "lines_down", &[], &["alt-down"], "Move the lines down"),
        row(Revert, "revert", &[], &[], "Drop this file's unsaved edits. Undo brings them back"),
    ]
};
