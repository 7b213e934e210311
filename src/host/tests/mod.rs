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
pub const TIMEOUT: Duration = Duration::from_secs(60);

const WORLD: &str = r#"{"player": {"start_room": "hall"}, "variables": {"rung": 0},
 "rooms": [{"id": "hall", "short_desc": "A hall."}],
 "actions": [{"action": "ring", "sequence": ["set rung rung + 1", "lua 'lua/bell.lua'"]},
  {"action": "spin", "sequence": ["while true", "endwhile"]}]}"#;

pub struct Harness {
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

impl Harness {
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
        let mut harness = Self { worker, view: View::default(), notices: Vec::new(), home };
        harness.line(":help");
        harness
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
        match self.worker.updates().recv_timeout(TIMEOUT).unwrap() {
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
        let mut harness = Harness::open(home(), world);
        harness.line("ring");
        for sound in ["Dong.", "Clang."] {
            harness.save("world/lua/bell.lua", &format!("return '{sound}'"));
            harness.wait_until(|harness| harness.said() == ["A hall.", sound]);
        }
        harness.save("world/world.json", &WORLD.replace("A hall", "A nave"));
        harness.wait_until(|harness| harness.said() == ["A nave.", "Clang."]);
    }
}

#[test]
fn files_that_come_and_go_are_followed_into_new_folders() {
    let mut harness = Harness::open(home(), "world");
    fs::create_dir(harness.path("world/more")).unwrap();
    harness.save("world/more/sing.json", r#"{"action": "sing", "sequence": ["say 'La.'"]}"#);
    harness.wait_until(|harness| harness.view.reload == ReloadState::Reloaded);
    harness.line("sing");
    assert_eq!(harness.said(), ["A hall.", "La."]);
    fs::remove_dir_all(harness.path("world/more")).unwrap();
    harness.wait_until(|harness| {
        harness.notices.iter().any(|it| it.contains("before input 1, `sing`"))
    });
    assert_eq!(harness.said(), ["A hall."]);
}

#[test]
fn the_last_good_world_plays_on_through_a_broken_save() {
    let mut harness = Harness::open(home(), "world");
    harness.save("world/lua/bell.lua", "return return");
    harness.wait_until(|harness| harness.view.reload == ReloadState::Failed);
    assert!(
        harness.view.diagnostics[0].summary(&harness.view.sources).starts_with("lua/bell.lua:1")
    );
    harness.line("ring");
    assert_eq!(harness.said(), ["A hall.", "Ding."]);
}

#[test]
fn a_world_that_opens_broken_resumes_its_timeline_once_fixed() {
    let mut harness = Harness::open(home(), "world");
    harness.line("ring");
    let home = harness.close();
    fs::write(home.path().join("world/world.json"), "{").unwrap();
    let mut harness = Harness::open(Harness::open(home, "world").close(), "world");
    assert!(harness.line("ring").starts_with("refused: The world cannot start: world.json:1"));
    harness.save("world/world.json", WORLD);
    harness.wait_until(|harness| harness.said() == ["A hall.", "Ding."]);
}

#[test]
fn a_state_file_that_cannot_be_used_is_set_aside_whole() {
    let mut home = home();
    fs::create_dir(home.path().join("state")).unwrap();
    let cases = [("{\"clew_state\": 1, \"li", "is damaged"), ("{\"clew_state\": 9}", "version 9")];
    for (number, (text, problem)) in (1..).zip(cases) {
        fs::write(home.path().join("state/timeline.json"), text).unwrap();
        let harness = Harness::open(home, "world");
        assert!(harness.notices[0].contains(problem), "{:?}", harness.notices);
        assert_eq!(harness.said(), ["A hall."]);
        home = harness.close();
        let aside = home.path().join(format!("state/timeline.set-aside-{number}.json"));
        assert_eq!(fs::read_to_string(aside).unwrap(), text);
    }
}

#[test]
fn saves_round_trip_and_never_replace_another_kind_of_file() {
    let mut harness = Harness::open(home(), "world");
    let [slot, world] = ["slot one", "world/world.json"].map(|file| harness.path(file));
    for line in ["ring", &format!(":save {}", slot.display()), "ring"] {
        harness.line(line);
    }
    harness.line(&format!(":load {}", slot.display()));
    assert_eq!(harness.line(":print rung"), "1");
    assert!(harness.line(&format!(":save {}", world.display())).contains("left alone"));
    assert_eq!(fs::read_to_string(world).unwrap(), WORLD);

    fs::write(&slot, "{\n\"clew_save\"").unwrap();
    let refusal = harness.line(&format!(":load {}", slot.display()));
    assert!(refusal.contains("slot one") && refusal.contains("line 2"), "{refusal}");
    assert_eq!(harness.line(":print rung"), "1");
}

#[test]
fn an_endless_loop_can_be_paused() {
    let mut harness = Harness::open(home(), "world");
    harness.worker.send(Request::Line("spin".into()));
    // An interrupt that comes before the request is taken up is forgotten, so it is repeated.
    while harness.view.story.as_ref().unwrap().status != Status::Paused {
        harness.worker.interrupt();
        if let Ok(Update::View(view)) = harness.worker.updates().recv_timeout(TIMEOUT / 6000) {
            harness.view = *view;
        }
    }
    let story = harness.view.story.unwrap();
    assert_eq!(story.world.sources.locate(story.at.unwrap()).line, 4);
}

#[test]
fn the_watcher_follows_folders_that_are_replaced() {
    for world in ["world", "world/world.json"] {
        let mut harness = Harness::open(home(), world);
        harness.line("ring");
        for (round, replaced) in ["world/lua", "world", "world"].into_iter().enumerate() {
            match round {
                1 => fs::rename(harness.path(replaced), harness.path("old")).unwrap(),
                _ => fs::remove_dir_all(harness.path(replaced)).unwrap(),
            }
            harness.notices.clear();
            harness.wait_until(|it| it.notices.iter().any(|it| it.contains("Not reloaded")));
            fs::create_dir_all(harness.path("world/lua")).unwrap();
            harness.save("world/world.json", WORLD);
            for sound in [format!("Dong {round}."), format!("Clang {round}.")] {
                harness.save("world/lua/bell.lua", &format!("return '{sound}'"));
                harness.wait_until(|it| it.said() == ["A hall.", &sound]);
            }
        }
        assert_eq!(harness.view.unwatched, None);
    }
}

#[cfg(unix)]
#[test]
fn the_watcher_follows_links_to_their_targets() {
    for world in ["world", "world/world.json"] {
        let home = home();
        let [link, target] = ["world/world.json", "shared/w.json"].map(|it| home.path().join(it));
        fs::create_dir(home.path().join("shared")).unwrap();
        fs::rename(&link, target).unwrap();
        std::os::unix::fs::symlink("../shared/w.json", link).unwrap();
        let mut harness = Harness::open(home, world);
        for place in ["A nave", "A crypt"] {
            harness.save("shared/w.json", &WORLD.replace("A hall", place));
            harness.wait_until(|it| it.said() == [format!("{place}.")]);
        }
    }
}
