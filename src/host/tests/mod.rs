//! A world in a real folder, behind the session's thread.

mod jobs;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::{Outcome, ReloadState, Request, Update, View, Worker, WorkerOptions};
use crate::debug::Entry;
use crate::engine::{Limits, Settings, Status};

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

const WORLD: &str = r#"{"player": {"start_room": "hall"}, "variables": {"rung": 0},
 "rooms": [{"id": "hall", "short_desc": "A hall."}],
 "actions": [{"action": "ring", "sequence": ["set rung rung + 1", "lua 'lua/bell.lua'"]},
  {"action": "spin", "sequence": ["while true", "endwhile"]}]}"#;

pub struct Desk {
    pub worker: Worker,
    pub view: View,
    pub notices: Vec<String>,
    home: TempDir,
}

fn home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir_all(home.path().join("world/lua")).unwrap();
    fs::write(home.path().join("world/world.json"), WORLD).unwrap();
    fs::write(home.path().join("world/lua/bell.lua"), "return 'Ding.'").unwrap();
    home
}

fn text_of(outcome: Outcome) -> String {
    match outcome {
        Outcome::Answer(lines) => lines.into_iter().map(|line| line.text).collect(),
        Outcome::Refused(reason) => format!("refused: {reason}"),
        Outcome::Quiet | Outcome::Quit => String::new(),
    }
}

impl Desk {
    fn open(home: TempDir, world: &str) -> Self {
        Self::listening(home, world, None)
    }

    pub fn listening(home: TempDir, world: &str, listen: Option<u16>) -> Self {
        let limits = Limits { steps: u64::MAX, ..Limits::default() };
        let options = WorkerOptions {
            world: home.path().join(world),
            state_folder: Some(home.path().join("state")),
            settings: Settings { limits, ..Settings::default() },
            watch: true,
            listen,
            ..WorkerOptions::default()
        };
        let worker = Worker::spawn(options).unwrap();
        let mut desk = Self { worker, view: View::default(), notices: Vec::new(), home };
        desk.line(":help");
        desk
    }

    pub fn close(self) -> TempDir {
        drop(self.worker);
        self.home
    }

    fn path(&self, file: &str) -> PathBuf {
        self.home.path().join(file)
    }

    /// As editors save: a new file is moved over the old one.
    pub fn save(&self, file: &str, text: &str) {
        fs::write(self.path("draft"), text).unwrap();
        fs::rename(self.path("draft"), self.path(file)).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Option<Outcome> {
        match self.worker.updates().recv_timeout(PATIENCE).unwrap() {
            Update::View(view) => self.view = *view,
            Update::Notice(outcome) => self.notices.push(text_of(outcome)),
            Update::Done(outcome) => return Some(outcome),
            _ => {}
        }
        None
    }

    #[track_caller]
    pub fn line(&mut self, line: &str) -> String {
        self.ask(Request::Line(line.into()))
    }

    #[track_caller]
    fn ask(&mut self, request: Request) -> String {
        self.worker.send(request);
        text_of(std::iter::repeat_with(|| self.receive()).flatten().next().unwrap())
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    fn said(&self) -> Vec<String> {
        let lines = self.view.story.iter().flat_map(|story| story.transcript.iter());
        let said = lines.filter_map(|line| match &line.entry {
            Entry::Output(output) => Some(output.to_string()),
            _ => None,
        });
        said.collect()
    }
}

#[test]
fn every_atomic_save_reloads_whether_a_folder_or_a_file_is_open() {
    for world in ["world", "world/world.json"] {
        let mut desk = Desk::open(home(), world);
        desk.line("ring");
        for sound in ["Dong.", "Clang."] {
            desk.save("world/lua/bell.lua", &format!("return '{sound}'"));
            desk.wait_until(|desk| desk.said() == ["A hall.", sound]);
        }
        desk.save("world/world.json", &WORLD.replace("A hall", "A nave"));
        desk.wait_until(|desk| desk.said() == ["A nave.", "Clang."]);
    }
}

#[test]
fn files_that_come_and_go_are_followed_into_new_folders() {
    let mut desk = Desk::open(home(), "world");
    fs::create_dir(desk.path("world/more")).unwrap();
    desk.save("world/more/sing.json", r#"{"action": "sing", "sequence": ["say 'La.'"]}"#);
    desk.wait_until(|desk| desk.view.reload == ReloadState::Reloaded);
    desk.line("sing");
    assert_eq!(desk.said(), ["A hall.", "La."]);
    fs::remove_dir_all(desk.path("world/more")).unwrap();
    desk.wait_until(|desk| desk.notices.iter().any(|it| it.contains("before input 1, `sing`")));
    assert_eq!(desk.said(), ["A hall."]);
}

#[test]
fn the_last_good_world_plays_on_through_a_broken_save() {
    let mut desk = Desk::open(home(), "world");
    desk.save("world/lua/bell.lua", "return return");
    desk.wait_until(|desk| desk.view.reload == ReloadState::Failed);
    assert!(desk.view.diagnostics[0].summary(&desk.view.sources).starts_with("lua/bell.lua:1"));
    desk.line("ring");
    assert_eq!(desk.said(), ["A hall.", "Ding."]);
}

#[test]
fn a_world_that_opens_broken_resumes_its_timeline_once_fixed() {
    let mut desk = Desk::open(home(), "world");
    desk.line("ring");
    let home = desk.close();
    fs::write(home.path().join("world/world.json"), "{").unwrap();
    let mut desk = Desk::open(Desk::open(home, "world").close(), "world");
    assert!(desk.line("ring").starts_with("refused: The world cannot start: world.json:1"));
    desk.save("world/world.json", WORLD);
    desk.wait_until(|desk| desk.said() == ["A hall.", "Ding."]);
}

#[test]
fn a_state_file_that_cannot_be_used_is_set_aside_whole() {
    let mut home = home();
    fs::create_dir(home.path().join("state")).unwrap();
    let cases = [("{\"clew_state\": 1, \"li", "is damaged"), ("{\"clew_state\": 9}", "version 9")];
    for (number, (text, problem)) in (1..).zip(cases) {
        fs::write(home.path().join("state/timeline.json"), text).unwrap();
        let desk = Desk::open(home, "world");
        assert!(desk.notices[0].contains(problem), "{:?}", desk.notices);
        assert_eq!(desk.said(), ["A hall."]);
        home = desk.close();
        let aside = home.path().join(format!("state/timeline.set-aside-{number}.json"));
        assert_eq!(fs::read_to_string(aside).unwrap(), text);
    }
}

#[test]
fn saves_round_trip_and_never_replace_another_kind_of_file() {
    let mut desk = Desk::open(home(), "world");
    let [slot, world] = ["slot one", "world/world.json"].map(|file| desk.path(file));
    for line in ["ring", &format!(":save {}", slot.display()), "ring"] {
        desk.line(line);
    }
    desk.line(&format!(":load {}", slot.display()));
    assert_eq!(desk.line(":print rung"), "1");
    assert!(desk.line(&format!(":save {}", world.display())).contains("left alone"));
    assert_eq!(fs::read_to_string(world).unwrap(), WORLD);

    fs::write(&slot, "{\n\"clew_save\"").unwrap();
    let refusal = desk.line(&format!(":load {}", slot.display()));
    assert!(refusal.contains("slot one") && refusal.contains("line 2"), "{refusal}");
    assert_eq!(desk.line(":print rung"), "1");
}

#[test]
fn an_endless_loop_can_be_paused() {
    let mut desk = Desk::open(home(), "world");
    desk.worker.send(Request::Line("spin".into()));
    // An interrupt that comes before the request is taken up is forgotten, so it is repeated.
    while desk.view.story.as_ref().unwrap().status != Status::Paused {
        desk.worker.interrupt();
        if let Ok(Update::View(view)) = desk.worker.updates().recv_timeout(PATIENCE / 6000) {
            desk.view = *view;
        }
    }
    let story = desk.view.story.unwrap();
    assert_eq!(story.world.sources.locate(story.at.unwrap()).line, 4);
}
