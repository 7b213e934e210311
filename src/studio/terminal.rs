//! Takes over the terminal, and gives it back on every way out.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
use base64::Engine;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;

/// What a shell exits with when there is no such program.
const NOT_FOUND: i32 = 127;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Panics of other threads, which would be lost on the alternate screen.
static HELD_PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    uses_mouse: bool,
}

impl Terminal {
    pub fn take() -> anyhow::Result<Self> {
        ensure!(
            io::stdout().is_terminal() && io::stdin().is_terminal(),
            "the studio needs a terminal; to play through a pipe, use `clew run`"
        );
        install_panic_hook();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let mut terminal = Self { screen: ratatui::Terminal::new(backend)?, uses_mouse: false };
        terminal.resume()?;
        Ok(terminal)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(render)?;
        execute!(self.screen.backend_mut(), EndSynchronizedUpdate)
    }

    pub fn use_mouse(&mut self, wanted: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.uses_mouse, wanted), wanted) {
            (false, true) => execute!(io::stdout(), EnableMouseCapture),
            (true, false) => execute!(io::stdout(), DisableMouseCapture),
            _ => Ok(()),
        }
    }

    /// Sets the terminal up afresh, whatever was done to it meanwhile.
    pub fn resume(&mut self) -> io::Result<()> {
        restore_terminal();
        IS_TAKEN.store(true, Ordering::SeqCst);
        crossterm::terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Older Windows consoles lack bracketed paste, and work without it.
        execute!(io::stdout(), EnableBracketedPaste).ok();
        let uses_mouse = std::mem::take(&mut self.uses_mouse);
        self.use_mouse(uses_mouse)?;
        self.screen.clear()
    }

    /// Stops as a job of the shell, and returns when the shell continues it.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore_terminal();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.resume()
    }

    /// Lends the terminal to the user's own editor.
    pub fn edit(&mut self, path: &Path, line: u32) -> anyhow::Result<()> {
        let set = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let fallback = if cfg!(windows) { "notepad" } else { "vi" };
        let editor = set("VISUAL").or_else(|| set("EDITOR")).unwrap_or_else(|| fallback.into());
        let mut command = editor_command(&editor, path, line)
            .with_context(|| format!("cannot read the editor command `{editor}`"))?;
        restore_terminal();
        let status = command.status();
        self.resume()?;
        let status = status.with_context(|| format!("cannot run `{editor}`; set $EDITOR"))?;
        ensure!(status.code() != Some(NOT_FOUND), "cannot run `{editor}`; set $EDITOR");
        ensure!(status.success(), "`{editor}` ended with {status}");
        Ok(())
    }

    /// Asks the terminal to fill the clipboard, which works over ssh too.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        let encoded = base64::engine::general_purpose::STANDARD.encode(text);
        write!(self.screen.backend_mut(), "\x1b]52;c;{encoded}\x07")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore_terminal();
        for report in HELD_PANICS.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            writeln!(io::stderr(), "{report}").ok();
        }
    }
}

/// Failures are ignored: each step is worth trying, and the terminal may be gone.
fn restore_terminal() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        execute!(io::stdout(), EndSynchronizedUpdate, DisableMouseCapture).ok();
        execute!(io::stdout(), DisableBracketedPaste).ok();
        execute!(io::stdout(), LeaveAlternateScreen, cursor::Show).ok();
        crossterm::terminal::disable_raw_mode().ok();
    }
}

fn install_panic_hook() {
    let drawing_thread = std::thread::current().id();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if std::thread::current().id() != drawing_thread && IS_TAKEN.load(Ordering::SeqCst) {
            HELD_PANICS.lock().unwrap_or_else(PoisonError::into_inner).push(info.to_string());
            return;
        }
        restore_terminal();
        let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        writeln!(io::stderr(), "This is a bug in Clew {version} on {system}.").ok();
        usual(info);
    }));
}

/// Editors have no common way to be told a line.
fn editor_command(editor: &str, path: &Path, line: u32) -> Option<Command> {
    let is_path = Path::new(editor).is_file();
    let words = if is_path { vec![editor.into()] } else { shlex::split(editor)? };
    let (program, arguments) = words.split_first()?;
    let mut command;
    if cfg!(unix) && !is_path {
        // As in git, a shell reads the editor's own words. The file's name never passes through it.
        command = Command::new("sh");
        command.args(["-c", &format!("{editor} \"$@\""), editor]);
    } else {
        command = Command::new(program);
        command.args(arguments);
    }
    let mut with_line = path.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match Path::new(program).file_stem()?.to_str()? {
        "code" | "codium" | "cursor" => command.arg("--goto").arg(with_line),
        "subl" | "zed" => command.arg(with_line),
        "notepad" => command.arg(path),
        _ => command.arg(format!("+{line}")).arg(path),
    };
    Some(command)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_editor_but_not_the_file_name() {
        let home = tempfile::tempdir().unwrap();
        for name in ["vim", "code"] {
            std::os::unix::fs::symlink("/bin/sh", home.path().join(name)).unwrap();
        }
        std::fs::write(home.path().join("show"), r#"printf '%s|' "$@""#).unwrap();
        let arguments = |editor| {
            let mut command = editor_command(editor, Path::new("/w/a $b;c.json"), 7).unwrap();
            String::from_utf8(command.env("HOME", home.path()).output().unwrap().stdout).unwrap()
        };
        assert_eq!(arguments("~/vim ~/show -u 'my rc'"), "-u|my rc|+7|/w/a $b;c.json|");
        assert_eq!(arguments("\"$HOME/code\" $HOME/show -w"), "-w|--goto|/w/a $b;c.json:7|");
    }
}
