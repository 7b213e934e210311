//! The loopback port: it lets in one game at a time, and only with the token.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use serde::Deserialize;

use super::client::{Client, Notifier, SocketEvent};

const MAX_TOKEN_LINE_BYTES: u64 = 4096;
const TOKEN_TIMEOUT: Duration = Duration::from_secs(10);
/// Past this many connections that have yet to be let in, the oldest is closed.
const MAX_PENDING: usize = 16;
const BUSY: &str = r#"{"ok":false,"error":"Another game is connected.","code":"busy"}"#;

/// Dropping it frees the port and closes the game's connection.
pub(super) struct Listener {
    address: SocketAddr,
    acceptor: Arc<Acceptor>,
}

struct Acceptor {
    token: String,
    notify: Notifier,
    current: Mutex<Option<Arc<Client>>>,
    is_closed: AtomicBool,
}

impl Listener {
    pub fn open(port: u16, token: String, notify: Notifier) -> anyhow::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        let acceptor =
            Arc::new(Acceptor { token, notify, current: None.into(), is_closed: false.into() });
        let listener = Self { address: socket.local_addr()?, acceptor: acceptor.clone() };
        thread::Builder::new().name("listener".into()).spawn(move || acceptor.accept(&socket))?;
        Ok(listener)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn token(&self) -> &str {
        &self.acceptor.token
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.acceptor.is_closed.store(true, Ordering::Relaxed);
        // Only a connection ends the wait for one.
        let _ = TcpStream::connect_timeout(&self.address, Duration::from_secs(1));
        self.acceptor.current().iter().for_each(|client| client.abort());
    }
}

impl Acceptor {
    fn accept(self: Arc<Self>, listener: &TcpListener) {
        let mut pending = VecDeque::<Weak<TcpStream>>::new();
        for stream in listener.incoming().take_while(|_| !self.is_closed.load(Ordering::Relaxed)) {
            let Ok(stream) = stream.map(Arc::new) else {
                // The process is out of file handles, and trying again at once would spin.
                thread::sleep(Duration::from_millis(100));
                continue;
            };
            pending.retain(|stream| stream.strong_count() > 0);
            pending.push_back(Arc::downgrade(&stream));
            if pending.len() > MAX_PENDING
                && let Some(oldest) = pending.pop_front().and_then(|oldest| oldest.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Both);
            }
            let acceptor = self.clone();
            // Any failure closes the connection, which tells the game.
            let _ =
                thread::Builder::new().name("game".into()).spawn(move || acceptor.serve(stream));
        }
    }

    fn serve(&self, stream: Arc<TcpStream>) -> io::Result<()> {
        let mut reader = BufReader::new(stream.try_clone()?);
        stream.set_read_timeout(Some(TOKEN_TIMEOUT))?;
        let mut line = Vec::new();
        if reader.by_ref().take(MAX_TOKEN_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if !self.is_token(&line) {
            (self.notify)(SocketEvent::Rejected("its first line did not have the token"));
            return Ok(());
        }
        stream.set_read_timeout(None)?;
        stream.set_nodelay(true)?;
        let client = Arc::new(Client::new(stream.try_clone()?));
        if !self.admit(&client) {
            (self.notify)(SocketEvent::Rejected("another is connected"));
            return (&*stream).write_all(format!("{BUSY}\n").as_bytes());
        }
        drop(stream);
        thread::scope(|scope| {
            let writer = thread::Builder::new()
                .spawn_scoped(scope, || client.write_replies(&self.notify))
                .inspect_err(|_| client.abort());
            client.read_requests(reader, &self.notify);
            writer.map(drop)
        })
    }

    fn is_token(&self, line: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Hello {
            token: String,
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        serde_json::from_slice(line).is_ok_and(|Hello { token }| {
            // Every byte is compared, so that the time taken gives nothing away.
            let pairs = token.bytes().zip(self.token.bytes());
            pairs.fold(token.len() == self.token.len(), |is_same, (a, b)| is_same & (a == b))
        })
    }

    /// Makes this the connected game, unless another is still there.
    fn admit(&self, client: &Arc<Client>) -> bool {
        let arrived = Instant::now();
        loop {
            // The lock is not held while waiting, or games that come together would wait in turn.
            let other = self.current().clone();
            if other.as_ref().is_some_and(|other| !other.can_be_replaced(arrived)) {
                return false;
            }
            let mut current = self.current();
            if self.is_closed.load(Ordering::Relaxed) {
                return false;
            }
            if current.as_ref().map(Arc::as_ptr) == other.as_ref().map(Arc::as_ptr) {
                current.replace(client.clone()).iter().for_each(|old| old.abort());
                (self.notify)(SocketEvent::Connected(client.clone()));
                return true;
            }
        }
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Client>>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `CLEW_TOKEN`, or else a random one.
pub(super) fn token() -> anyhow::Result<String> {
    if let Some(token) = std::env::var("CLEW_TOKEN").ok().filter(|token| !token.is_empty()) {
        return Ok(token);
    }
    let random =
        getrandom::u64().map_err(|cause| anyhow::anyhow!("cannot make a token: {cause}"))?;
    Ok(format!("{random:016x}"))
}
