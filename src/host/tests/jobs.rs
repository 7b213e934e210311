//! Playthroughs and searches in the background.

use super::*;
use crate::explore::Kind;
use crate::host::SearchView;

impl Harness {
    fn stopped_at(&self) -> (Status, String) {
        let story = self.view.story.as_ref().unwrap();
        (story.status, story.world.sources.locate(story.at.unwrap()).to_string())
    }

    fn finished_search(&self) -> Option<&SearchView> {
        self.view.search.as_ref().filter(|search| !search.is_running)
    }
}

/// Without the command that never ends.
fn harness_with_bell(lua: &str) -> Harness {
    let home = home();
    fs::write(home.path().join("world/world.json"), WORLD.replace("while true", "while false"))
        .unwrap();
    fs::write(home.path().join("world/lua/bell.lua"), lua).unwrap();
    Harness::open(home, "world")
}

#[test]
fn a_recording_runs_at_once_and_after_each_edit_and_its_failure_can_be_played() {
    let mut harness = harness_with_bell("story.say('Ding.')\nstory.say('Dong.')");
    harness.line("ring");
    assert_eq!(harness.line(":record bell"), "Recorded tests/bell.play.");
    harness.wait_until(|harness| {
        harness.view.tests.first().is_some_and(|test| test.failure.is_none())
    });
    assert_eq!(harness.view.coverage["lua/bell.lua"], [(1, true), (2, true)]);

    harness.save("world/lua/bell.lua", "story.say('Ding.')\nstory.say('Clang.')");
    harness.wait_until(|harness| harness.view.tests[0].failure.is_some());
    let failure = harness.view.tests[0].failure.clone().unwrap();
    harness.ask(Request::Play(failure.route));
    assert_eq!(
        (failure.line, harness.stopped_at()),
        (6, (Status::Paused, "lua/bell.lua:2".into()))
    );

    assert!(harness.line(":record bell").contains("`record bell!` replaces it"));
    harness.line(":record bell!");
    harness.wait_until(|harness| harness.view.tests[0].failure.is_none());
}

#[test]
fn a_finding_can_be_played_and_goes_once_it_is_fixed() {
    let mut harness = harness_with_bell("return ('Ding.'):rep(1 // math.random(0, 1))");
    harness.ask(Request::Explore);
    harness.wait_until(|harness| {
        harness.notices.iter().any(|it| it.starts_with("Searched completely"))
    });
    let finding = harness.finished_search().unwrap().findings[0].clone();
    harness.ask(Request::Play(finding.route.unwrap()));
    assert_eq!(
        (finding.kind, harness.stopped_at()),
        (Kind::Fault, (Status::Fault, "lua/bell.lua:1".into()))
    );

    harness.save("world/lua/bell.lua", "return 'Ding.'");
    harness
        .wait_until(|harness| harness.finished_search().is_some_and(|it| it.findings.is_empty()));
}

#[test]
fn a_search_leaves_the_story_playable_and_can_be_cancelled() {
    let mut harness = harness_with_bell("return 'Ding ' .. story.vars.rung");
    harness.ask(Request::Explore);
    harness.line("ring");
    assert_eq!((harness.said().len(), harness.finished_search()), (2, None));
    harness.ask(Request::CancelSearch);
    harness.wait_until(|harness| harness.finished_search().is_some());
    assert!(harness.finished_search().unwrap().summary.ends_with("The search was cancelled."));
}
