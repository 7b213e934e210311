//! The JSON protocol over standard input and output, and the ends of it that other tests share.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const MANUAL: &str = include_str!("../../docs/protocol.md");

/// A game's end of either transport.
pub struct Wire {
    reader: Box<dyn BufRead>,
    writer: Box<dyn Write>,
}

impl Wire {
    pub fn new(reader: impl Read + 'static, writer: impl Write + 'static) -> Self {
        Self { reader: Box::new(BufReader::new(reader)), writer: Box::new(writer) }
    }

    pub fn send(&mut self, line: impl ToString) -> &mut Self {
        self.writer.write_all((line.to_string() + "\n").as_bytes()).unwrap();
        self
    }

    /// Reads a reply, and checks the keys that are given.
    #[track_caller]
    pub fn expect(&mut self, wanted: Json) -> Json {
        let mut line = String::new();
        self.reader.read_line(&mut line).unwrap();
        let reply: Json = serde_json::from_str(&line).unwrap();
        for (key, value) in wanted.as_object().unwrap() {
            assert_eq!(reply.get(key), Some(value), "`{key}` in {reply}");
        }
        reply
    }

    /// Plays one of the manual's examples.
    pub fn follow(&mut self, example: &str, mut author: impl FnMut(&str)) {
        for line in example.replace("\n  ", " ").lines() {
            match line.split_once(' ').unwrap() {
                (">", request) => drop(self.send(request)),
                ("<", reply) => drop(self.expect(serde_json::from_str(reply).unwrap())),
                (_, typed) => author(typed),
            }
        }
    }
}

/// The manual's code blocks in this language.
pub fn manual(language: &str) -> Vec<&'static str> {
    let blocks = MANUAL.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

struct Server {
    wire: Wire,
    child: Child,
    folder: TempDir,
}

impl Server {
    fn start(world: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("world.json"), world).unwrap();
        std::fs::write(folder.path().join("f.lua"), LUA).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
        command.arg("serve").arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let wire = Wire::new(child.stdout.take().unwrap(), child.stdin.take().unwrap());
        Self { wire, child, folder }
    }

    fn greeted() -> Self {
        let mut server = Self::start(WORLD);
        server.wire.expect(json!({"protocol": 1, "room": "Great Hall"}));
        server
    }

    #[track_caller]
    fn ask(&mut self, request: Json, wanted: Json) -> Json {
        self.wire.send(request).expect(wanted)
    }

    #[track_caller]
    fn finish(Self { wire: Wire { mut reader, writer }, mut child, .. }: Self) {
        drop(writer);
        assert!(reader.fill_buf().unwrap().is_empty() && child.wait().unwrap().success());
    }
}

const WORLD: &str = r#"{"player": {"start_room": "great hall"}, "variables": {"n": 0, "name": ""},
 "rooms": [{"id": "Great Hall"}], "npcs": [{"id": "Goblin", "in": "great hall"}],
 "events": [{"id": "hit", "params": ["who:entity", "damage:int"]}],
 "actions": [{"action": "sign", "sequence": ["prompt_string name 1 20 'Name?'"]},
  {"action": "crash", "sequence": ["set n 1 / n"]},
  {"action": "cast", "sequence": ["lua 'f.lua' 'cast' goblin"]},
  {"action": "fight", "sequence": [{"block": "event_input", "options": [
    {"event": "hit goblin ?damage", "sequence": ["set n n + damage"]},
    {"option": "Flee", "if": "n < 5", "sequence": ["say 'Fled.'"]},
    {"wild": "door slammed", "sequence": ["emit echo args"]}]}]}]}"#;
const LUA: &str = "function cast(who)\n  local bag = {1, {k = 2}}\n  print('zap')\nend\n";

#[test]
fn the_manuals_examples_hold() {
    let examples: Vec<_> = manual("text").into_iter().filter(|it| !it.contains("token")).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let mut server = Server::start(manual("json")[0]);
        server.wire.follow(example, |typed| unreachable!("there is no studio for `{typed}`"));
        Server::finish(server);
    }
}

#[test]
fn a_bad_request_gets_one_reply_with_its_id_and_changes_nothing() {
    let mut server = Server::greeted();
    let waiting = server.ask(json!({"text": "fight"}), json!({"ok": true}));
    let save = server.ask(json!({"save": true}), json!({}))["value"].take();
    let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));
    for (mut request, code) in [
        (json!({}), "bad_request"),
        (json!({"text": "flee", "choose": 1}), "bad_request"),
        (json!({"text": 1}), "bad_request"),
        (json!({"choose": -1}), "bad_request"),
        (json!({"choose": 1, "wait": "now"}), "bad_request"),
        (json!({"event": "hit", "args": 3}), "bad_request"),
        (json!({"get": "n", "set": {"n": 1}}), "bad_request"),
        (json!({"save": false}), "bad_request"),
        (json!({"choose": 0}), "bad_argument"),
        (json!({"choose": 9, "set": {"n": 1}}), "not_offered"),
        (json!({"choose": 1, "set": {"n": 9}}), "not_offered"),
        (json!({"choose": 1, "set": {"n": 1, "m": 1}}), "bad_argument"),
        (json!({"choose": 1, "wait": 0}), "stale"),
        (json!({"text": ":restart"}), "not_understood"),
        (json!({"text": "!hit goblin 1"}), "not_understood"),
        (json!({"event": "miss", "set": {"n": 1}}), "not_awaited"),
        (json!({"event": "hit", "args": ["goblin", "3"]}), "bad_argument"),
        (json!({"event": "door slammed", "args": [deep]}), "too_large"),
        (json!({"get": "m"}), "bad_code"),
        (json!({"debug": "jump"}), "bad_command"),
        (json!({"load": {"clew_save": 99}}), "bad_file"),
    ] {
        request["id"] = json!({"of": code});
        let (options, wait) = (&waiting["options"], &waiting["wait"]);
        let wanted = json!({"id": request["id"], "ok": false, "code": code, "output": [], "options": options, "wait": wait});
        assert!(server.ask(request, wanted)["error"].is_string());
        assert!(MANUAL.contains(&format!("`{code}`")));
    }
    for line in ["", "[1]", "{\"text\": ", &"[".repeat(9999)] {
        server.wire.send(line).expect(json!({"ok": false, "code": "bad_request"}));
    }
    server.ask(json!({"save": true, "unknown": 1}), json!({"value": save}));
    Server::finish(server);
}

#[test]
fn events_show_their_signatures_and_carry_any_value() {
    let mut server = Server::greeted();
    let options = server.ask(json!({"text": "fight"}), json!({}))["options"].take();
    assert_eq!(options[0]["params"], json!(["who:entity", "damage:int"]));
    assert_eq!(options[0]["args"], json!(["Goblin", null]));
    let args = json!([null, 1.5, "{n}\n", {"k": [true]}]);
    let echo = json!({"output": [{"kind": "emit", "name": "echo", "args": [args]}]});
    server.ask(json!({"event": "door slammed", "args": args}), echo);
    server.ask(json!({"get": "goblin.location"}), json!({"value": "Great Hall"}));
    server.ask(json!({"get": "goblin.mood"}), json!({"value": null}));
    server.ask(json!({"text": "sign"}), json!({"ok": true}));
    server.ask(json!({"text": ":quit"}), json!({"ok": true}));
    server.ask(json!({"get": "name"}), json!({"value": ":quit"}));
    Server::finish(server);
}

#[test]
fn a_save_leads_out_of_a_fault_in_another_process() {
    let (mut first, mut second) = (Server::greeted(), Server::greeted());
    first.ask(json!({"text": "fight", "set": {"n": 4}}), json!({"ok": true}));
    let save = first.ask(json!({"save": true}), json!({}))["value"].take();
    let fault = json!({"ok": true, "status": "fault", "at": {"file": "world.json", "line": 5}});
    assert_eq!(second.ask(json!({"text": "crash"}), fault)["output"][0]["kind"], "note");
    second.ask(json!({"text": "fight"}), json!({"code": "not_waiting"}));
    second.ask(json!({"load": save}), json!({"ok": true, "status": "waiting", "output": []}));
    second.ask(json!({"event": "hit", "args": ["goblin", 3]}), json!({"ok": true}));
    second.ask(json!({"get": "n"}), json!({"value": 7}));
    [first, second].into_iter().for_each(Server::finish);
}

#[test]
fn the_debugger_gives_frames_and_says_where_a_reload_diverged() {
    let mut server = Server::greeted();
    server.ask(json!({"debug": "break f.lua:3"}), json!({"ok": true}));
    server.ask(json!({"text": "cast"}), json!({"at": {"file": "f.lua", "line": 3}}));
    let frames = server.ask(json!({"debug": "stack"}), json!({}))["frames"].take();
    assert_eq!(frames[0]["locals"], json!({"who": "Goblin", "bag": [1, {"k": 2}]}));
    assert_eq!([&frames[0]["kind"], &frames[1]["kind"]], ["lua", "block"]);
    server.ask(json!({"debug": "continue"}), json!({"output": [{"kind": "note", "text": "zap"}]}));
    server.ask(json!({"text": "fight"}), json!({"ok": true}));
    server.ask(json!({"choose": 1}), json!({"ok": true}));
    let edited = WORLD.replace("n < 5", "n > 5");
    std::fs::write(server.folder.path().join("world.json"), edited).unwrap();
    server.ask(json!({"debug": "reload"}), json!({"ok": true, "diverged": "Flee"}));
    server.ask(json!({"debug": "quit"}), json!({"ok": true}));
    Server::finish(server);
}

#[test]
fn a_game_changes_language_in_the_middle_of_play() {
    let folder = crate::command::Folder::with(&[("w/world.json", manual("json")[0])]);
    let requests = [
        json!({"locale": "pseudo"}),
        json!({"choose": 0}),
        json!({"playthrough": true}),
        json!({"locale": "xx"}),
        json!({"locale": null}),
        json!({"undo": true}),
    ];
    let ran = folder.clew(&["serve", "w"], requests.map(|it| format!("{it}\n")).concat());
    let replies: Vec<Json> = ran.out.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!((&replies[1]["locale"], &replies[1]["output"]), (&json!("pseudo"), &json!([])));
    assert_ne!(replies[1]["options"][0]["label"], "Ask the time");
    assert!(replies[3]["value"].as_str().unwrap().ends_with("> Ask the time\nIt is 0.\n"));
    assert_eq!(replies[4]["code"], "bad_argument");
    assert_eq!(replies[6]["options"], replies[0]["options"]);
    assert!(!folder.clew(&["run", "w", "--locale", "pseudo"], "").out.contains("Halt!"));
    folder.clew(&["play", "w", "--locale", "xx"], "").gave(2, &["the choices are source, pseudo"]);
}
