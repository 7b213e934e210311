//! `clew run`: play and debug in plain lines.

use std::io::{self, BufReader, BufWriter, IsTerminal, Write};

use super::Verdict;
use crate::debug::{Answer, Command, PointKind, Session, Verb};
use crate::engine::{ListingKind, Machine, Output, Refusal, Status};
use crate::host::Workspace;
use crate::host::lines::Lines;
use crate::source::printable;

const BUFFER_BYTES: usize = 64 << 10;

pub(super) fn run(mut workspace: Workspace) -> anyhow::Result<Verdict> {
    let mut input = Lines::new(BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock()));
    let is_terminal = io::stdin().is_terminal();
    let mut screen = Screen {
        out: BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock()),
        shown_wait: None,
        shown_events: Vec::new(),
    };
    screen.show(workspace.session()?, Ok(Answer::default()))?;
    while !workspace.has_quit() {
        if is_terminal {
            write!(screen.out, "> ")?;
        }
        if !input.is_ready() {
            screen.out.flush()?;
        }
        let Some(line) = input.read()? else { break };
        let is_reload = line.as_deref().is_ok_and(is_reload);
        if line.as_ref().is_ok_and(|line| line.trim().is_empty())
            && workspace.session()?.machine().question().is_none()
        {
            continue;
        }
        let answer = line.and_then(|line| workspace.line(&line));
        if is_reload && answer.is_ok() {
            workspace
                .session()?
                .changed_output()
                .iter()
                .try_for_each(|output| screen.output(output))?;
        }
        screen.show(workspace.session()?, answer)?;
    }
    screen.out.flush()?;
    let has_faulted = workspace.session()?.machine().status() == Status::Fault;
    // The process is about to end, and freeing a long history piece by piece is slow.
    std::mem::forget(workspace);
    Ok(Verdict::findings_if(has_faulted))
}

fn is_reload(line: &str) -> bool {
    let command = line.trim_start().strip_prefix(':').and_then(|it| it.parse::<Command>().ok());
    command.is_some_and(|command| {
        command.verb == Verb::Reload
            || (command.verb == Verb::Locale && !command.argument.is_empty())
    })
}

struct Screen<W> {
    out: W,
    /// The serial of the wait whose options were last listed.
    shown_wait: Option<u64>,
    /// Events are listed only when they change, as a global one is awaited after every input.
    shown_events: Vec<String>,
}

impl<W: Write> Screen<W> {
    fn show(&mut self, session: &mut Session, answer: Result<Answer, Refusal>) -> io::Result<()> {
        session.take_output().try_for_each(|spoken| self.output(&spoken.output))?;
        match answer {
            Ok(answer) => answer.lines.iter().try_for_each(|line| self.line("# ", &line.text))?,
            Err(refusal) => self.refusal(&refusal)?,
        }
        if self.shown_wait.replace(session.wait_serial()) == Some(session.wait_serial()) {
            return Ok(());
        }
        for point in
            session.point_views().into_iter().filter(|point| point.kind == PointKind::Display)
        {
            self.line("# ", &format!("{} = {}", point.text, point.value.unwrap_or_default()))?;
        }
        self.position(session.machine())
    }

    /// The whole reason may give the story away, so it goes to standard error.
    fn refusal(&mut self, refusal: &Refusal) -> io::Result<()> {
        self.line("? ", &refusal.message)?;
        if refusal.reason() != refusal.message {
            self.out.flush()?;
            writeln!(io::stderr(), "# {}", printable(refusal.reason()))?;
        }
        Ok(())
    }

    fn position(&mut self, machine: &Machine) -> io::Result<()> {
        let sources = &machine.world().sources;
        match (machine.status(), machine.at()) {
            (Status::Paused, Some(span)) => {
                let code = sources.text(span).lines().next().unwrap_or_default().trim_matches('"');
                self.line("# ", &format!("Paused at {}: {code:.200}", sources.locate(span)))
            }
            (Status::Won, _) => self.line("", "*** You have won. ***"),
            (Status::Lost, _) => self.line("", "*** You have lost. ***"),
            (Status::Ended, _) => self.line("", "*** The end. ***"),
            _ => self.options(machine),
        }
    }

    /// Commands are left for the player to find, as in any parser game.
    fn options(&mut self, machine: &Machine) -> io::Result<()> {
        if let Some(question) = machine.question() {
            self.line("", &format!("{} ({})", question.text, question.wanted()))?;
        }
        let mut events = Vec::new();
        for option in machine.options() {
            match option.number {
                Some(number) => {
                    write!(self.out, "{number}. ")?;
                    self.line("", &option.label)?;
                }
                None if option.kind == ListingKind::Command => {}
                None => events.push(format!("!{}", option.signature())),
            }
        }
        if !events.is_empty() && events != self.shown_events {
            self.line("# ", &format!("Awaiting {}", events.join(", ")))?;
        }
        self.shown_events = events;
        Ok(())
    }

    fn output(&mut self, output: &Output) -> io::Result<()> {
        let mark = match output {
            Output::Say { text, voice, .. } => {
                return match voice.as_ref().and_then(|voice| voice.speaker.as_ref()?.as_str()) {
                    Some(speaker) => self.line("", &format!("{speaker}: {text}")),
                    None => self.line("", text),
                };
            }
            Output::Emit { .. } => "~ ",
            Output::Note(_) => "# ",
        };
        self.line(mark, &output.to_string())
    }

    fn line(&mut self, mark: &str, text: &str) -> io::Result<()> {
        printable(text).split('\n').try_for_each(|line| {
            [mark, line, "\n"].iter().try_for_each(|part| self.out.write_all(part.as_bytes()))
        })
    }
}
