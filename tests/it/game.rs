//! A game and the studio together: the real binary in a terminal, with a client on its port.

use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::protocol::{Wire, manual};
use crate::pty::Pty;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The studio, with the port and the token that it shows.
fn listen(world: &str, env: &[(&str, &str)]) -> (Pty, String, String) {
    let files = [("w/world.json", manual("json")[0])];
    let mut pty = Pty::start(&files, &[world, "--listen", "0"], env);
    let screen = pty.wait_for("with the token").wait_for("f1 help").screen().contents();
    let word_after = |text| screen.split_once(text).unwrap().1.split([' ', '│']).next().unwrap();
    (pty, word_after("connect to port ").into(), word_after("with the token ").into())
}

fn connect(port: &str) -> Wire {
    let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    Wire::new(stream.try_clone().unwrap(), stream)
}

#[test]
fn an_event_stops_at_a_breakpoint_and_each_emit_arrives_once_through_an_edit() {
    let (mut pty, port, token) = listen("w", &[]);
    let mut game = connect(&port);
    game.send(json!({"token": token})).expect(json!({"protocol": 1}));
    pty.wait_for("game connected").send(":break world.json:12\r").wait_for("reakpoint 1");

    let flinch = json!([{"kind": "emit", "name": "flinch", "args": []}, {"kind": "note", "text": "Breakpoint 1."}]);
    game.send(json!({"id": 1, "event": "attacked", "args": [3]}));
    game.expect(json!({"id": 1, "status": "paused", "output": flinch}));
    game.send(json!({"id": 2, "get": "health"}));
    pty.wait_for("paused  world.json:12").wait_for("! attacked 3").wait_for("waits with 1 request");

    std::fs::write(pty.path("w/.new"), manual("json")[0].replace("- damage", "- damage * 2"))
        .unwrap();
    std::fs::rename(pty.path("w/.new"), pty.path("w/world.json")).unwrap();
    let push = game.expect(json!({"push": true, "cause": "reload", "status": "paused"}));
    // The block that the story is paused at has been rewritten, so its place is a guess.
    let output = push["output"].as_array().unwrap();
    assert!(output.len() == 1 && output[0]["text"].as_str().unwrap().contains("guessed"), "{push}");

    pty.wait_for("✓ reloaded").send(":continue\r");
    let health_bar = json!([{"kind": "emit", "name": "health_bar", "args": [4]}]);
    game.expect(json!({"push": true, "cause": "continue", "output": health_bar}));
    game.expect(json!({"id": 2, "value": 4, "output": []}));
    drop(game);
    assert!(pty.wait_for("no game on port").send(":quit\r").finish().success());
}

#[test]
fn a_games_events_leave_the_source_where_the_author_is_reading() {
    let (mut pty, port, token) = listen("w", &[]);
    let mut game = connect(&port);
    game.send(json!({"token": token})).expect(json!({"protocol": 1}));
    pty.wait_for("Guard: Halt!").wait_for("game connected").wait_for("world.json 8:");
    pty.send("\x1b5k").wait_for("world.json 7:");
    game.send(json!({"event": "rain"})).expect(json!({"ok": true}));
    // Line 7 wraps, so it takes two steps to leave it.
    pty.wait_for("Typical.").send("kk").wait_for("world.json 6:");
}

#[test]
fn the_manuals_example_holds() {
    let (mut pty, port, _) = listen("w", &[("CLEW_TOKEN", "secret")]);
    let example = manual("text").into_iter().find(|it| it.contains("token")).unwrap();
    connect(&port).follow(example, |typed| _ = pty.send(typed).send("\r"));
}

#[test]
fn the_python_client_wins_the_same_game_over_both_transports() {
    let play = |args: &[&str]| {
        let mut command = Command::new("python3");
        command.arg(format!("{ROOT}/examples/frontier_client.py")).args(["--frame", "0.001"]);
        let output = command.args(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let piped = play(&["--clew", env!("CARGO_BIN_EXE_clew")]);
    assert!(piped.contains("~ spawn raider 2\n") && piped.ends_with("*** won ***\n"), "{piped}");
    assert!(piped.contains("[stray] ~ follow eli\n"), "{piped}");
    let (mut pty, port, token) = listen(&format!("{ROOT}/sample_worlds/frontier"), &[]);
    for _ in 0..2 {
        assert_eq!(play(&["--port", &port, "--token", &token]), piped);
    }
    pty.wait_for("★ won");
}

#[test]
fn a_port_that_is_taken_is_reported() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let mut pty = Pty::start(&[("w.json", manual("json")[0])], &["w.json", "--listen", &port], &[]);
    assert_eq!(pty.finish().exit_code(), 2);
    assert!(pty.screen().contents().contains(&format!("cannot listen on port {port}")));
}
