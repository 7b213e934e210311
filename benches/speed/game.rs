//! A game sends events to the real studio, in a terminal, for far longer than anyone would play.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::pty::Pty;
use crate::support::{growth, peak_mib, seconds, time};

const WORLD: &str = r#"{"variables": {"health": 0, "clock": 0}, "player": {"start_action": "open"},
 "actions": [{"id": "open", "sequence": ["say 'Ready.'"]}],
 "global_events": [{"id": "hit", "params": ["damage:int"], "sequence": [
   "set health health - damage", "say 'Down to {health} at {clock}.'", "emit health_bar health"]}]}"#;

struct Game {
    studio: Pty,
    connection: BufReader<TcpStream>,
    sent: usize,
}

pub fn events() {
    let mut game = Game::connect();
    let [early, late] = [10_000, 100_000].map(|total| game.measure(total));
    growth("A game's event, 10,000 to 100,000 in", [early[0], late[0]], time, 1.5);
    growth("The author's command meanwhile", [early[1], late[1]], time, 1.5);
    println!("The slowest of those 100,000 events: {}", time(early[2].max(late[2])));
    let peaks = [100_000, 500_000, 1_000_000].map(|total| {
        game.measure(total);
        peak_mib(game.studio.child.process_id().unwrap())
    });
    if let [Some(hour), Some(half), Some(all)] = peaks {
        println!("Peak memory after 100,000 events: {hour:.0} MiB");
        growth(
            "Peak memory, 500,000 to 1,000,000 events",
            [half, all],
            |it| format!("{it:.0} MiB"),
            1.2,
        );
    }
}

impl Game {
    fn connect() -> Self {
        let (files, env) = ([("w/world.json", WORLD)], [("CLEW_TOKEN", "t")]);
        let mut studio = Pty::start(&files, &["w", "--listen", "0"], &env);
        let screen = studio.wait_for("with the token").screen().contents();
        let port = screen.split_once("connect to port ").unwrap().1.split(' ').next().unwrap();
        let connection = BufReader::new(TcpStream::connect(format!("127.0.0.1:{port}")).unwrap());
        let mut game = Self { studio, connection, sent: 0 };
        game.ask("{\"token\": \"t\"}\n");
        game
    }

    fn ask(&mut self, line: &str) {
        self.connection.get_mut().write_all(line.as_bytes()).unwrap();
        let mut reply = String::new();
        self.connection.read_line(&mut reply).unwrap();
        assert!(reply.contains("\"ok\":true"), "{reply}");
    }

    /// Sends events until there have been this many. Gives the median round trip of the last
    /// 5,000, the median time from a typed command to its answer on screen, and the slowest trip.
    fn measure(&mut self, total: usize) -> [f64; 3] {
        let (mut trips, mut commands) = (Vec::new(), Vec::new());
        while self.sent < total {
            self.sent += 1;
            let sent = self.sent;
            let event =
                format!("{{\"event\":\"hit\",\"args\":[1],\"set\":{{\"clock\":{sent}}}}}\n");
            trips.push(seconds(|| self.ask(&event)));
            if total - sent < 5_000 && sent.is_multiple_of(200) {
                let (command, answer) = (":print 'at ' + 'last'\r", "at last");
                self.studio.wait_for(&format!("at {sent}."));
                commands.push(seconds(|| _ = self.studio.send(command).wait_for(answer)));
                self.studio.send("x\x7f").wait_until("clear", |it| !it.contents().contains(answer));
            }
        }
        let slowest = trips.iter().copied().fold(0.0, f64::max);
        [median(trips.split_off(trips.len().saturating_sub(5_000))), median(commands), slowest]
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied().unwrap_or_default()
}
