//! Reads the player's lines on a thread of its own, so that timers can run while they type.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use rustyline::error::ReadlineError;
use rustyline::{DefaultEditor, ExternalPrinter};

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
    /// Prints above the line that is being typed.
    printer: Option<Box<dyn ExternalPrinter>>,
}

impl Terminal {
    pub fn open(has_timers: bool) -> anyhow::Result<Self> {
        let mut editor = DefaultEditor::new()?;
        let printer = has_timers.then(|| editor.create_external_printer().ok()).flatten();
        let printer = printer.map(|printer| Box::new(printer) as Box<dyn ExternalPrinter>);
        let width = |editor: &mut DefaultEditor| editor.dimensions().map(|size| size.0.into());
        let columns = width(&mut editor);
        let ((requests, requested), (sender, lines)) = (bounded(1), bounded(1));
        thread::Builder::new().name("input".into()).spawn(move || {
            requested.iter().try_for_each(|()| {
                let line = editor.readline("> ");
                let line = line.and_then(|line| editor.add_history_entry(&line).map(|_| line));
                sender.send((line, width(&mut editor))).ok()
            })
        })?;
        Ok(Self { columns, requests, lines, is_reading: false, printer })
    }

    /// `text` may hold escape codes, which are dropped where colour is not wanted.
    pub fn print(&mut self, text: String) -> anyhow::Result<()> {
        match self.printer.as_mut().filter(|_| self.is_reading) {
            _ if text.is_empty() => {}
            Some(printer) if AutoStream::choice(&io::stdout()) == ColorChoice::Never => {
                printer.print(anstream::adapter::strip_str(&text).to_string())?;
            }
            Some(printer) => printer.print(text)?,
            None => anstream::stdout().write_all(text.as_bytes())?,
        }
        Ok(())
    }

    /// After a timeout, the player's half-typed line is still there for the next call.
    pub fn read(&mut self, timeout: Option<Duration>) -> anyhow::Result<Event> {
        if !std::mem::replace(&mut self.is_reading, true) {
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
