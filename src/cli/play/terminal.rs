//! Reads the player's lines on a thread of its own, so that timers can run while they type.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{Context, Editor, Helper};

const PROMPT: &str = "> ";

pub enum Event {
    Line(String),
    Timeout,
    End,
}

/// A line, and the terminal's width when it was entered.
type Read = (rustyline::Result<String>, Option<usize>);

pub struct Terminal {
    pub columns: Option<usize>,
    /// Asks the thread for one more line.
    requests: Sender<()>,
    lines: Receiver<Read>,
    is_reading: bool,
    typing: Typing,
}

impl Terminal {
    pub fn open() -> anyhow::Result<Self> {
        let (mut editor, typing) = (Editor::new()?, Typing::default());
        editor.set_helper(Some(typing.clone()));
        let width = |editor: &mut Editor<Typing, DefaultHistory>| {
            editor.dimensions().map(|(columns, _)| columns.into())
        };
        let columns = width(&mut editor);
        let ((requests, requested), (sender, lines)) = (bounded(1), bounded(1));
        thread::Builder::new().name("input".into()).spawn(move || {
            requested.iter().try_for_each(|()| {
                let line = editor.readline(PROMPT);
                let line = line.and_then(|line| editor.add_history_entry(&line).map(|_| line));
                sender.send((line, width(&mut editor))).ok()
            })
        })?;
        Ok(Self { columns, requests, lines, is_reading: false, typing })
    }

    /// `text` may hold escape codes, which are dropped where colour is not wanted.
    /// While the player is typing, it goes above their line.
    pub fn print(&mut self, text: &str) -> io::Result<()> {
        if !self.is_reading || self.columns.is_none() || text.is_empty() {
            return anstream::stdout().write_all(text.as_bytes());
        }
        let (mut out, [before, after]) = (io::stdout(), self.typing.get());
        write!(out, "\r\x1b[J")?;
        anstream::stdout().write_all(text.as_bytes())?;
        write!(out, "{PROMPT}{before}\x1b7{after}\x1b8")?;
        out.flush()
    }

    /// After a timeout, the player's half-typed line is still there for the next call.
    pub fn read(&mut self, timeout: Option<Duration>) -> anyhow::Result<Event> {
        if !std::mem::replace(&mut self.is_reading, true) {
            self.typing.set("", 0);
            self.requests.send(())?;
        }
        let (line, columns) = match timeout.map(|timeout| self.lines.recv_timeout(timeout)) {
            Some(Err(RecvTimeoutError::Timeout)) => return Ok(Event::Timeout),
            Some(read) => read?,
            None => self.lines.recv()?,
        };
        (self.is_reading, self.columns) = (false, columns);
        match line {
            Ok(line) => Ok(writeln!(io::stdout()).map(|()| Event::Line(line))?),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(Event::End),
            Err(cause) => Err(cause.into()),
        }
    }
}

/// The line being typed, on each side of the cursor.
///
/// rustyline's own way to print above the line stalls when keys arrive together, so the line is
/// noted as it changes and drawn again here.
#[derive(Clone, Default)]
struct Typing(Arc<Mutex<[String; 2]>>);

impl Typing {
    fn get(&self) -> [String; 2] {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, line: &str, cursor: usize) {
        let parts = <[&str; 2]>::from(line.split_at(line.floor_char_boundary(cursor)));
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = parts.map(String::from);
    }
}

impl Hinter for Typing {
    type Hint = String;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<String> {
        self.set(line, cursor);
        None
    }
}

impl Highlighter for Typing {
    fn highlight_char(&self, line: &str, cursor: usize, _: CmdKind) -> bool {
        self.set(line, cursor);
        false
    }
}

impl Completer for Typing {
    type Candidate = String;
}

impl Validator for Typing {}

impl Helper for Typing {}
