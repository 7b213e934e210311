//! The loopback port: it lets in one game at a time, and only with the token.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use serde::Deserialize;

use super::client::Client;
use super::{Bell, News};

const MAX_TOKEN_LINE_BYTES: u64 = 4096;
const TOKEN_PATIENCE: Duration = Duration::from_secs(10);
/// Past this many connections that have yet to be let in, the oldest is closed.
const MOST_VISITORS: usize = 16;
const BUSY: &str = r#"{"ok":false,"error":"Another game is connected.","code":"busy"}"#;

/// Dropping it frees the port and closes the game's connection.
pub(super) struct Gate {
    address: SocketAddr,
    keeper: Arc<Keeper>,
}

struct Keeper {
    token: String,
    bell: Bell,
    seat: Mutex<Option<Arc<Client>>>,
    is_closed: AtomicBool,
}

impl Gate {
    pub fn open(port: u16, token: String, bell: Bell) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        let keeper = Arc::new(Keeper { token, bell, seat: None.into(), is_closed: false.into() });
        let gate = Self { address: listener.local_addr()?, keeper: keeper.clone() };
        thread::Builder::new().name("gate".into()).spawn(move || keeper.keep(&listener))?;
        Ok(gate)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn token(&self) -> &str {
        &self.keeper.token
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.keeper.is_closed.store(true, Ordering::Relaxed);
        // Only a connection ends the wait for one.
        let _ = TcpStream::connect_timeout(&self.address, Duration::from_secs(1));
        self.keeper.seat().iter().for_each(|client| client.cut_off());
    }
}

impl Keeper {
    fn keep(self: Arc<Self>, listener: &TcpListener) {
        let mut visitors = VecDeque::<Weak<TcpStream>>::new();
        for stream in listener.incoming().take_while(|_| !self.is_closed.load(Ordering::Relaxed)) {
            let Ok(stream) = stream.map(Arc::new) else {
                // The process is out of file handles, and trying again at once would spin.
                thread::sleep(Duration::from_millis(100));
                continue;
            };
            visitors.retain(|visitor| visitor.strong_count() > 0);
            visitors.push_back(Arc::downgrade(&stream));
            if visitors.len() > MOST_VISITORS
                && let Some(oldest) = visitors.pop_front().and_then(|oldest| oldest.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Both);
            }
            let keeper = self.clone();
            // Any failure closes the connection, which tells the visitor.
            let _ = thread::Builder::new().name("game".into()).spawn(move || keeper.host(stream));
        }
    }

    fn host(&self, visitor: Arc<TcpStream>) -> io::Result<()> {
        let mut reader = BufReader::new(visitor.try_clone()?);
        visitor.set_read_timeout(Some(TOKEN_PATIENCE))?;
        let mut line = Vec::new();
        if reader.by_ref().take(MAX_TOKEN_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if !self.is_token(&line) {
            (self.bell)(News::TurnedAway("its first line did not have the token"));
            return Ok(());
        }
        visitor.set_read_timeout(None)?;
        visitor.set_nodelay(true)?;
        let client = Arc::new(Client::new(visitor.try_clone()?));
        if !self.seat_if_free(&client) {
            (self.bell)(News::TurnedAway("another is connected"));
            return (&*visitor).write_all(format!("{BUSY}\n").as_bytes());
        }
        drop(visitor);
        thread::scope(|scope| {
            let writer = thread::Builder::new()
                .spawn_scoped(scope, || client.write_replies(&self.bell))
                .inspect_err(|_| client.cut_off());
            client.read_requests(reader, &self.bell);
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

    fn seat_if_free(&self, client: &Arc<Client>) -> bool {
        let mut seat = self.seat();
        if self.is_closed.load(Ordering::Relaxed) || seat.as_ref().is_some_and(|it| !it.gives_way())
        {
            return false;
        }
        seat.replace(client.clone()).iter().for_each(|old| old.cut_off());
        (self.bell)(News::Arrived(client.clone()));
        true
    }

    fn seat(&self) -> MutexGuard<'_, Option<Arc<Client>>> {
        self.seat.lock().unwrap_or_else(PoisonError::into_inner)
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
