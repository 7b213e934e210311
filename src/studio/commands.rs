//! The one table of commands. Keys, footer, help, palette and the manual's key table all read it.

use std::borrow::Cow;

use super::editor::{ACTIONS, Action};
use super::panes::Pane;
use super::widgets::Motion;
use crate::debug::Verb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Runs at once if it needs no argument or the selection gives one, and is otherwise typed in.
    Debug(Verb),
    Editor(Action),
    Move(Motion),
    Focus(Pane),
    FocusInput,
    TypeEvent,
    TypeColon,
    ToggleBreakpoint,
    ConditionalBreakpoint,
    Explore,
    RunTests,
    Activate,
    ShowSource,
    EditValue,
    Filter,
    SwitchMap,
    Submit,
    Complete,
    CompleteBackwards,
    OlderLine,
    NewerLine,
    ScrollStory(Motion),
    Escape,
    Interrupt,
    NextPane,
    PreviousPane,
    Zoom,
    Palette,
    Help,
    ChooseLocale,
    ChooseTheme,
    ToggleMouse,
    Redraw,
    Suspend,
    Quit,
}

/// Where a key works. A key that types a character never works where text is being typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Anywhere,
    Input,
    Panes,
    In(Pane),
    Editing,
}

/// When the footer offers a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    Paused,
    /// Paused, or at a fault.
    Stopped,
    NotStopped,
    /// This pane has the keyboard.
    Within(Pane),
    /// The selected row is an option.
    OnOption,
    /// The selected row is a value of the story.
    OnValue,
    OnEditable,
    OnPoint,
    OnLink,
    /// The selected row is a problem that has a fix.
    OnFix,
    OnFold,
    HasSource,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub command: Command,
    /// What the config and the palette call it.
    pub name: Cow<'static, str>,
    pub summary: &'static str,
    pub section: &'static str,
    pub scope: Scope,
    pub default_keys: &'static [&'static str],
    pub footer: Option<Offer>,
}

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// The footer shows the lowest ranks first, for as long as they fit.
    pub rank: u8,
    pub label: &'static str,
    pub when: When,
}

impl Entry {
    fn offer(&mut self, rank: u8, label: &'static str, when: When) {
        self.footer = Some(Offer { rank, label, when });
    }
}

struct Table {
    entries: Vec<Entry>,
    section: &'static str,
    scope: Scope,
}

type Keys = &'static [&'static str];

impl Table {
    fn begin(&mut self, section: &'static str, scope: Scope) {
        (self.section, self.scope) = (section, scope);
    }

    fn add(
        &mut self,
        command: Command,
        name: impl Into<Cow<'static, str>>,
        default_keys: Keys,
        summary: &'static str,
    ) -> &mut Entry {
        let (name, section, scope) = (name.into(), self.section, self.scope);
        self.entries.push_mut(Entry {
            command,
            name,
            summary,
            section,
            scope,
            default_keys,
            footer: None,
        })
    }

    /// The debugger's own table gives the name and the summary.
    fn verb(&mut self, verb: Verb, keys: Keys) -> &mut Entry {
        self.add(Command::Debug(verb), verb.info().name, keys, verb.info().summary)
    }
}

pub fn table() -> Vec<Entry> {
    let mut table = Table { entries: Vec::new(), section: "", scope: Scope::Anywhere };
    for section in [running, inspecting, testing, studio, input_line, panes, editor] {
        section(&mut table);
    }
    table.entries
}

#[rustfmt::skip]
fn running(t: &mut Table) {
    use {Command::*, When::*};
    t.begin("Playing and stepping", Scope::Anywhere);
    t.add(FocusInput, "input", &["i"], "Go to the input line").offer(40, "input", Always);
    t.add(TypeEvent, "event", &["!"], "Type an event to inject").offer(52, "event", NotStopped);
    t.add(TypeColon, "command", &[":"], "Type a debugger command").offer(53, "command", Always);
    t.verb(Verb::Step, &["s", "f11"]).offer(20, "step", Always);
    t.verb(Verb::Next, &["n", "f10"]).offer(21, "next", Paused);
    t.verb(Verb::Finish, &["o", "shift-f11"]).offer(42, "out", Paused);
    t.verb(Verb::Continue, &["c", "f5"]).offer(22, "continue", Paused);
    t.verb(Verb::Back, &["S"]).offer(23, "back", Stopped);
    t.verb(Verb::Rewind, &["C"]);
    t.verb(Verb::Undo, &["u"]).offer(43, "undo", Always);
    t.verb(Verb::Redo, &["U"]).offer(15, "redo", Within(Pane::Timeline));
    t.verb(Verb::Restart, &["R"]);
    t.add(ToggleBreakpoint, "toggle_breakpoint", &["b", "f9"], "Set or remove a breakpoint on the Source pane's line").offer(30, "break", Always);
    t.add(ConditionalBreakpoint, "break_if", &["B"], "Type a breakpoint with a condition for that line");
    t.verb(Verb::Break, &[]);
    t.verb(Verb::Reach, &["r"]).offer(46, "reach", Within(Pane::Source));
    t.verb(Verb::Reload, &["ctrl-r"]);
    t.verb(Verb::Roll, &[]);
    t.verb(Verb::Elapse, &[]);
    t.verb(Verb::Locale, &[]);
    t.verb(Verb::Save, &[]);
    t.verb(Verb::Load, &[]);
}

#[rustfmt::skip]
fn inspecting(t: &mut Table) {
    use {Command::*, When::*};
    t.begin("Inspecting, with the selected row as the argument", Scope::Anywhere);
    t.verb(Verb::Why, &["w"]).offer(11, "why", OnOption);
    t.verb(Verb::Who, &["W"]).offer(32, "who", OnValue);
    t.verb(Verb::Watch, &["a"]).offer(33, "watch", OnValue);
    t.verb(Verb::Display, &["d"]).offer(44, "display", OnValue);
    t.verb(Verb::Delete, &["x"]).offer(12, "delete", OnPoint);
    t.verb(Verb::Print, &["p"]);
    t.verb(Verb::Lua, &["L"]);
    t.verb(Verb::Do, &["D"]);
    t.verb(Verb::Stack, &[]);
    t.verb(Verb::Frame, &[]);
    t.add(EditValue, "edit_value", &["="], "Change the selected value").offer(12, "set", OnEditable);
    t.add(ShowSource, "show_source", &["v"], "Show where the selected row is written").offer(45, "source", HasSource);
    t.scope = Scope::In(Pane::State);
    t.add(Filter, "filter", &["/"], "In State, show only the paths that hold some text").offer(31, "filter", Always);
    t.scope = Scope::In(Pane::Map);
    t.add(SwitchMap, "switch_map", &["m"], "In Map, switch between the rooms and the flow of actions").offer(12, "rooms/flow", Always);
}

#[rustfmt::skip]
fn testing(t: &mut Table) {
    use {Command::*, When::*};
    t.begin("Testing", Scope::Anywhere);
    t.add(Explore, "explore", &["X"], "Search every way to play, and list the findings in Problems").offer(14, "explore", Within(Pane::Problems));
    t.add(RunTests, "run_tests", &["t"], "Run the playthroughs again").offer(14, "rerun", Within(Pane::Tests));
    t.verb(Verb::Record, &[]);
}

#[rustfmt::skip]
fn studio(t: &mut Table) {
    use {Command::*, When::*};
    t.begin("The studio", Scope::Anywhere);
    t.add(Help, "help", &["?", "f1"], "Search the keys and commands");
    t.add(Palette, "palette", &["space", "ctrl-k"], "Find a command by name, and run it").offer(60, "palette", Always);
    t.add(Escape, "escape", &["esc"], "Pause a long run or search; otherwise leave or close one thing");
    t.add(Interrupt, "interrupt", &["ctrl-c"], "Pause a run or search; otherwise clear the input line, or quit");
    t.add(Zoom, "zoom", &["z", "alt-z"], "Give the pane the whole screen, or give it back").offer(61, "zoom", Always);
    t.add(Focus(Pane::Story), "story", &["1", "alt-1"], "Go to Story");
    t.add(Focus(Pane::Options), "options", &["2", "alt-2"], "Go to Options");
    t.add(Focus(Pane::State), "state", &["3", "alt-3"], "Go to State");
    t.add(Focus(Pane::Stack), "lua_stack", &["4", "alt-4"], "Go to Lua stack");
    t.add(Focus(Pane::Source), "source", &["5", "alt-5"], "Go to Source");
    t.add(Focus(Pane::Problems), "problems", &["6", "alt-6"], "Go to Problems");
    t.add(Focus(Pane::Timeline), "timeline", &["7", "alt-7"], "Go to Timeline");
    t.add(Focus(Pane::Map), "map", &["8", "alt-8"], "Go to Map");
    t.add(Focus(Pane::Tests), "tests", &["9", "alt-9"], "Go to Tests");
    t.add(Focus(Pane::Flows), "flows", &["0", "alt-0"], "Go to Flows");
    t.add(ChooseLocale, "languages", &["alt-t"], "Choose the language that the story is played in");
    t.add(ChooseTheme, "theme", &["T"], "Try the themes");
    t.add(ToggleMouse, "mouse", &[], "Turn the mouse off, so that the terminal can select text, or on");
    t.add(Redraw, "redraw", &["ctrl-l"], "Draw the screen afresh");
    t.add(Suspend, "suspend", &["ctrl-z"], "Suspend to the shell");
    t.add(Quit, "quit", &["q", "ctrl-q"], "Leave. The timeline and breakpoints are kept").offer(62, "quit", Always);
}

#[rustfmt::skip]
fn input_line(t: &mut Table) {
    use {Command::*, When::*};
    t.begin("In the input line", Scope::Input);
    t.add(Submit, "input.submit", &["enter", "ctrl-j"], "Play the line. While paused, an empty line repeats the last step");
    t.add(Escape, "input.leave", &["esc"], "Go to the panes, where letters drive the debugger").offer(1, "debugger keys", Always);
    t.add(Complete, "input.complete", &["tab"], "Complete a command, event, id or path. On an empty line, go to the panes").offer(2, "complete", Always);
    t.add(CompleteBackwards, "input.complete_backwards", &["shift-tab"], "Take the previous completion");
    t.add(OlderLine, "input.older", &["up"], "Recall an older line that starts like this one").offer(3, "history", Always);
    t.add(NewerLine, "input.newer", &["down"], "Recall a newer line");
    t.add(ScrollStory(Motion::PageUp), "input.story_up", &["pageup"], "Scroll the story up");
    t.add(ScrollStory(Motion::PageDown), "input.story_down", &["pagedown"], "Scroll the story down");
}

#[rustfmt::skip]
fn panes(t: &mut Table) {
    use {Command::*, Motion::*, When::*};
    t.begin("In a pane", Scope::Panes);
    t.add(Activate, "pane.activate", &["enter"], "Take the option, open the row, or go to its place or moment").offer(10, "go", OnLink);
    t.add(NextPane, "pane.next", &["tab"], "Go to the next pane").offer(54, "pane", Always);
    t.add(PreviousPane, "pane.previous", &["shift-tab"], "Go to the previous pane");
    t.add(Move(Up), "pane.up", &["k", "up"], "Move up");
    t.add(Move(Down), "pane.down", &["j", "down"], "Move down");
    t.add(Move(Left), "pane.left", &["h", "left"], "Move left, or fold");
    t.add(Move(Right), "pane.right", &["l", "right"], "Move right, or unfold").offer(13, "unfold", OnFold);
    t.add(Move(PageUp), "pane.page_up", &["pageup", "ctrl-u"], "Move up a page");
    t.add(Move(PageDown), "pane.page_down", &["pagedown", "ctrl-d"], "Move down a page");
    t.add(Move(First), "pane.first", &["g", "home"], "Go to the top");
    t.add(Move(Last), "pane.last", &["G", "end"], "Go to the bottom");
}

/// The editor's own table gives its actions, with keys for viewing and for editing.
fn editor(t: &mut Table) {
    t.begin("In Source", Scope::In(Pane::Source));
    for info in ACTIONS.iter().filter(|info| !info.viewing.is_empty() || info.editing.is_empty()) {
        let name = format!("source.{}", info.name);
        let entry = t.add(Command::Editor(info.action), name, info.viewing, info.description);
        match info.action {
            Action::Edit => entry.offer(31, "edit", When::Always),
            Action::Fix => entry.offer(11, "fix", When::OnFix),
            _ => {}
        }
    }
    t.begin("While editing", Scope::Editing);
    for (rank, info) in (0..).zip(ACTIONS.iter().filter(|info| !info.editing.is_empty())) {
        let name = format!("editing.{}", info.name);
        let entry = t.add(Command::Editor(info.action), name, info.editing, info.description);
        entry.offer(rank, info.name, When::Always);
    }
}
