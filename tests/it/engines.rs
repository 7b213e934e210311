//! The C library, through its C and C# examples. These tests build it, so they run only when asked:
//! `cargo test --test it engines -- --ignored`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value as Json, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const WORLD: &str =
    r#"{"player": {"start_action": ["say 'Café 東京.'", "lua 'ask.lua'", "wingame"]}}"#;
const LUA: &str =
    "pcall(error, 'caught')\nstory.say(({'Tea.', 'Coffee.'})[story.choose{'Tea', 'Coffee'}])";

/// The folder that holds the shared library.
fn library() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let build = "rustc --lib --no-default-features --crate-type cdylib --message-format json";
        let messages = run(Command::new(env!("CARGO")).args(build.split(' ')), 0);
        let built = messages
            .iter()
            .rfind(|it| it["target"]["name"] == "clew" && it["filenames"].is_array());
        Path::new(built.unwrap()["filenames"][0].as_str().unwrap()).parent().unwrap().into()
    })
}

/// The lines that it printed, each as JSON.
#[track_caller]
fn run(command: &mut Command, code: i32) -> Vec<Json> {
    let output = command.current_dir(ROOT).env("LC_ALL", "C.UTF-8").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{out}{err}");
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn check_example(program: impl Fn() -> Command) {
    let play =
        |args: &[String], code| run(program().args(args).env("LD_LIBRARY_PATH", library()), code);
    let options = json!({"files": {"w.json": WORLD, "ask.lua": LUA}}).to_string();
    let requests = [
        r#"{"choose": 0}"#,
        r#"{"undo": true}"#,
        "{",
        r#"{"text": "coffee"}"#,
        r#"{"restart": true}"#,
    ];
    let replies = play(&[&[options][..], &requests.map(String::from)].concat(), 0);
    let texts: Vec<_> = replies.iter().map(|reply| reply["output"][0]["text"].clone()).collect();
    assert_eq!(
        Json::from(texts),
        json!(["Café 東京.", "Tea.", null, null, "Coffee.", "Café 東京."])
    );
    assert_eq!(
        (&replies[3]["code"], &replies[4]["status"]),
        (&json!("bad_request"), &json!("won"))
    );

    let from_disk = [json!({"path": "sample_worlds/lighthouse"}), json!({"save": true})];
    assert!(play(&from_disk.map(|it| it.to_string()), 0)[1]["value"]["clew_save"].is_number());
    assert_eq!(play(&[json!({"files": {"w.json": "{"}}).to_string()], 1)[0]["code"], "bad_world");
}

#[test]
#[ignore = "needs a C compiler and valgrind, and builds the crate again"]
fn the_c_example_plays_and_is_clean_under_valgrind() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("play");
    let compile = "-std=c99 -Wall -Wextra -Werror -pedantic examples/play.c -Isrc/ffi -lclew -L";
    run(Command::new("cc").args(compile.split(' ')).arg(library()).arg("-o").arg(&program), 0);
    check_example(|| {
        let mut command = Command::new("valgrind");
        command.args(["--quiet", "--error-exitcode=9", "--leak-check=full"]).arg(&program);
        command
    });
}

#[test]
#[ignore = "needs Mono, and builds the crate again"]
fn the_csharp_example_plays() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("play.exe");
    let compile = ["-warnaserror", "examples/Play.cs", "src/ffi/Clew.cs"];
    run(Command::new("mcs").args(compile).arg(format!("-out:{}", program.display())), 0);
    check_example(|| {
        let mut command = Command::new("mono");
        command.arg(&program);
        command
    });
}
