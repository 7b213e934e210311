//! One game's connection. Two threads of its own do the waiting, so the session's never does.

use std::io::{BufRead, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use super::queue::Queue;
use crate::host::lines::{Lines, envelope};
use crate::host::protocol::DebugReply;
use crate::player::Envelope;

/// With this much waiting in either direction, no more requests are read or served.
const BUFFERED_BYTES: usize = 1 << 20;
/// Pushes cannot wait, so a game that leaves this much unread is dropped.
const MAX_UNREAD_BYTES: usize = 32 << 20;
/// How long a game gets to show that it is still there, when another asks for its place.
const GRACE: Duration = Duration::from_millis(300);

/// What the sockets' threads wake the session's with.
pub enum SocketEvent {
    Connected(Arc<Client>),
    /// A connection was closed, for this reason.
    Rejected(&'static str),
    /// There is a request, room for a reply, or the end of the requests.
    Progress,
}

pub(super) type Notifier = Box<dyn Fn(SocketEvent) + Send + Sync>;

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
    pub(super) fn read_requests(&self, reader: impl BufRead, notify: &Notifier) {
        let mut lines = Lines::new(reader);
        while self.requests.wait_for_room()
            && let Ok(Some(line)) = lines.read()
        {
            let bytes = line.as_ref().map_or(0, String::len);
            self.requests.push(envelope(line), bytes);
            notify(SocketEvent::Progress);
        }
        self.requests.close();
        notify(SocketEvent::Progress);
    }

    /// Returns when the game has been closed. What cannot be written is dropped.
    pub(super) fn write_replies(&self, notify: &Notifier) {
        while let Some(line) = self.replies.wait_and_pop() {
            if self.queued() > 0 {
                notify(SocketEvent::Progress);
            }
            self.writes.fetch_add(1, Relaxed);
            let written = (&self.stream).write_all(line.as_bytes());
            self.has_write_failed.fetch_or(written.is_err(), Relaxed);
            self.writes.fetch_add(1, Relaxed);
        }
        self.abort();
    }

    /// The next request, unless the game is behind with reading its replies.
    pub(super) fn next_request(&self, may_go: impl FnOnce(&Envelope) -> bool) -> Option<Envelope> {
        if self.replies.is_full() { None } else { self.requests.pop_if(may_go) }
    }

    pub(super) fn send(&self, reply: &DebugReply) {
        if self.replies.bytes() > MAX_UNREAD_BYTES {
            return self.abort();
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
    /// The requests that it left behind get a moment to be served, from when the other `arrived`.
    pub(super) fn can_be_replaced(&self, arrived: Instant) -> bool {
        if self.requests.is_full() {
            // Its socket is not being read, so only writing can push. JSON allows a leading space.
            self.replies.push(" ".into(), 1);
        }
        let writes = self.writes.load(Relaxed);
        if self.requests.wait_until_closed(GRACE) {
            self.requests.wait_until_empty(GRACE.saturating_sub(arrived.elapsed()));
            return true;
        }
        let is_stuck = writes % 2 == 1 && writes == self.writes.load(Relaxed);
        let is_reset =
            self.has_write_failed.load(Relaxed) || !matches!(self.stream.take_error(), Ok(None));
        is_stuck || is_reset
    }

    /// Closes the connection once the replies have been written.
    pub(super) fn close(&self) {
        self.requests.close();
        self.replies.close();
    }

    pub(super) fn abort(&self) {
        self.close();
        // It fails only if the connection has gone already.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}
