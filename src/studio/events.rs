//! All that wakes the studio from outside. Each source blocks, so an idle studio uses no CPU.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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
    Terminated,
}

/// No more is read until this is dropped, which leaves the keyboard free for another program.
pub struct Typed {
    pub events: Vec<Event>,
    _hold: Sender<()>,
}

pub struct Events {
    pub wakes: Receiver<Wake>,
    is_handed_over: Arc<AtomicBool>,
    _config_watcher: Option<RecommendedWatcher>,
}

impl Events {
    pub fn start(config_folder: Option<&Path>) -> io::Result<Self> {
        let (sender, wakes) = crossbeam_channel::unbounded();
        let is_handed_over = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        forward_signals(sender.clone(), is_handed_over.clone())?;
        let watcher = config_folder.and_then(|folder| watch_config(folder, sender.clone()).ok());
        std::thread::Builder::new()
            .name("keyboard".into())
            .spawn(move || forward_input(&sender))?;
        Ok(Self { wakes, is_handed_over, _config_watcher: watcher })
    }

    /// While another program has the terminal, the signals that keys raise are meant for it.
    pub fn ignoring_interrupts<T>(&self, other_program: impl FnOnce() -> T) -> T {
        self.is_handed_over.store(true, Ordering::SeqCst);
        let result = other_program();
        self.is_handed_over.store(false, Ordering::SeqCst);
        result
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
fn forward_signals(sender: Sender<Wake>, is_handed_over: Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let wake = move |signal| match signal {
        SIGINT | SIGQUIT if is_handed_over.load(Ordering::SeqCst) => None,
        SIGCONT => Some(Wake::Continued),
        _ => Some(Wake::Terminated),
    };
    let forward =
        move || signals.forever().filter_map(wake).try_for_each(|it| sender.send(it).ok());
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
