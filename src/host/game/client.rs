//! One game's connection. Two threads of its own do the waiting, so the session's never does.

use std::io::{BufRead, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use super::queue::Queue;
use super::{Bell, News};
use crate::host::lines::Lines;
use crate::host::protocol::{Envelope, Reply};

/// With this much waiting in either direction, no more requests are read or served.
const BUFFERED_BYTES: usize = 1 << 20;
/// Pushes cannot wait, so a game that leaves this much unread is dropped.
const MOST_UNREAD_BYTES: usize = 32 << 20;
/// How long a game gets to show that it is still there, when another asks for its place.
const GRACE: Duration = Duration::from_millis(300);

pub struct Client {
    stream: TcpStream,
    requests: Queue<Envelope>,
    replies: Queue<String>,
    /// Counts the start and the end of each write, so it is odd during one.
    writes: AtomicUsize,
    has_write_failed: AtomicBool,
}

impl Client {
    pub(super) fn new(stream: TcpStream) -> Self {
        Self {
            stream,
            requests: Queue::new(BUFFERED_BYTES),
            replies: Queue::new(BUFFERED_BYTES),
            writes: AtomicUsize::new(0),
            has_write_failed: AtomicBool::new(false),
        }
    }

    /// Returns when the game has sent its last line.
    pub(super) fn read_requests(&self, reader: impl BufRead, bell: &Bell) {
        let mut lines = Lines::new(reader);
        while self.requests.wait_for_room()
            && let Ok(Some(line)) = lines.read()
        {
            let bytes = line.as_ref().map_or(0, String::len);
            self.requests.push(Envelope::parse(line), bytes);
            bell(News::Progress);
        }
        self.requests.close();
        bell(News::Progress);
    }

    /// Returns when the game has been dismissed. What cannot be written is dropped.
    pub(super) fn write_replies(&self, bell: &Bell) {
        while let Some(line) = self.replies.wait_and_pop() {
            if self.queued() > 0 {
                bell(News::Progress);
            }
            self.writes.fetch_add(1, Relaxed);
            let written = (&self.stream).write_all(line.as_bytes());
            self.has_write_failed.fetch_or(written.is_err(), Relaxed);
            self.writes.fetch_add(1, Relaxed);
        }
        self.cut_off();
    }

    /// The next request, unless the game is behind with reading its replies.
    pub(super) fn next_request(&self, may_go: impl FnOnce(&Envelope) -> bool) -> Option<Envelope> {
        if self.replies.is_full() { None } else { self.requests.pop_if(may_go) }
    }

    pub(super) fn send(&self, reply: &Reply) {
        if self.replies.bytes() > MOST_UNREAD_BYTES {
            return self.cut_off();
        }
        let line = reply.line();
        let bytes = line.len();
        self.replies.push(line, bytes);
    }

    pub(super) fn queued(&self) -> usize {
        self.requests.len()
    }

    /// It will send nothing more, though what it has sent may still be queued.
    pub(super) fn has_left(&self) -> bool {
        self.requests.is_closed()
    }

    /// Whether another game may have its place: it has left, vanished or stopped reading.
    pub(super) fn gives_way(&self) -> bool {
        if self.has_left() && self.queued() == 0 {
            return true;
        }
        if self.requests.is_full() {
            // Its socket is not being read, so only writing can tell. JSON allows a leading space.
            self.replies.push(" ".into(), 1);
        }
        let writes = self.writes.load(Relaxed);
        thread::sleep(GRACE);
        let is_stuck = writes % 2 == 1 && writes == self.writes.load(Relaxed);
        let is_reset =
            self.has_write_failed.load(Relaxed) || !matches!(self.stream.take_error(), Ok(None));
        self.has_left() || is_stuck || is_reset
    }

    /// Closes the connection once the replies have been written.
    pub(super) fn dismiss(&self) {
        self.requests.close();
        self.replies.close();
    }

    pub(super) fn cut_off(&self) {
        self.dismiss();
        // It fails only if the connection has gone already.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}
