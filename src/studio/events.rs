//! All that wakes the studio from outside. Each source blocks, so an idle studio uses no CPU.

use std::io;
use std::path::Path;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

pub enum Wake {
    Input(Typed),
    ConfigChanged,
    /// The process was stopped and continued, so the terminal may be in any state.
    #[cfg(unix)]
    Continued,
    /// Ctrl-C as a signal. It is meant for the other program while one has the terminal.
    #[cfg(unix)]
    Interrupted,
    Terminated,
}

/// No more is read until this is dropped, which leaves the keyboard free for another program.
pub struct Typed {
    pub events: Vec<Event>,
    _hold: Sender<()>,
}

pub struct Events {
    pub wakes: Receiver<Wake>,
    _config_watcher: Option<RecommendedWatcher>,
}

impl Events {
    pub fn start(config_folder: Option<&Path>) -> io::Result<Self> {
        let (sender, wakes) = crossbeam_channel::unbounded();
        #[cfg(unix)]
        forward_signals(sender.clone())?;
        let watcher = config_folder.and_then(|folder| watch_config(folder, sender.clone()).ok());
        std::thread::Builder::new().name("keyboard".into()).spawn(move || forward_input(&sender))?;
        Ok(Self { wakes, _config_watcher: watcher })
    }
}

fn forward_input(sender: &Sender<Wake>) {
    while let Ok(events) = read_burst() {
        let (hold, released) = crossbeam_channel::bounded(0);
        if sender.send(Wake::Input(Typed { events, _hold: hold })).is_err() {
            return;
        }
        released.recv().ok();
    }
    sender.send(Wake::Terminated).ok();
}

/// Waits for an event, and takes with it those already typed, so that they share one frame.
fn read_burst() -> io::Result<Vec<Event>> {
    const MOST: usize = 256;
    let mut events = Vec::new();
    while events.is_empty() || (events.len() < MOST && crossterm::event::poll(Duration::ZERO)?) {
        match crossterm::event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => {}
            event => events.push(event),
        }
    }
    Ok(events)
}

#[cfg(unix)]
fn forward_signals(sender: Sender<Wake>) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let wake = |signal| match signal {
        SIGCONT => Wake::Continued,
        SIGINT => Wake::Interrupted,
        _ => Wake::Terminated,
    };
    let forward = move || signals.forever().try_for_each(|signal| sender.send(wake(signal)).ok());
    std::thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}

fn watch_config(folder: &Path, sender: Sender<Wake>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Reading the files raises events too, which would never end.
        if event.is_ok_and(|event| !event.kind.is_access()) {
            sender.send(Wake::ConfigChanged).ok();
        }
    })?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}
