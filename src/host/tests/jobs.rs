//! Playthroughs and searches in the background.

use super::*;
use crate::explore::Kind;
use crate::host::SearchView;

impl Desk {
    fn stopped_at(&self) -> (Status, String) {
        let story = self.view.story.as_ref().unwrap();
        (story.status, story.world.sources.locate(story.at.unwrap()).to_string())
    }

    fn finished_search(&self) -> Option<&SearchView> {
        self.view.search.as_ref().filter(|search| !search.is_running)
    }
}

/// Without the command that never ends.
fn desk_with_bell(lua: &str) -> Desk {
    let home = home();
    fs::write(home.path().join("world/world.json"), WORLD.replace("while true", "while false"))
        .unwrap();
    fs::write(home.path().join("world/lua/bell.lua"), lua).unwrap();
    Desk::open(home, "world")
}

#[test]
fn a_recording_runs_at_once_and_after_each_edit_and_its_failure_can_be_played() {
    let mut desk = desk_with_bell("story.say('Ding.')\nstory.say('Dong.')");
    desk.line("ring");
    assert_eq!(desk.line(":record bell"), "Recorded tests/bell.play.");
    desk.wait_until(|desk| desk.view.tests.first().is_some_and(|test| test.failure.is_none()));
    assert_eq!(desk.view.coverage["lua/bell.lua"], [(1, true), (2, true)]);

    desk.save("world/lua/bell.lua", "story.say('Ding.')\nstory.say('Clang.')");
    desk.wait_until(|desk| desk.view.tests[0].failure.is_some());
    let failure = desk.view.tests[0].failure.clone().unwrap();
    desk.ask(Request::Play(failure.route));
    assert_eq!((failure.line, desk.stopped_at()), (6, (Status::Paused, "lua/bell.lua:2".into())));

    assert!(desk.line(":record bell").contains("`record bell!` replaces it"));
    desk.line(":record bell!");
    desk.wait_until(|desk| desk.view.tests[0].failure.is_none());
}

#[test]
fn a_finding_can_be_played_and_goes_once_it_is_fixed() {
    let mut desk = desk_with_bell("return ('Ding.'):rep(1 // math.random(0, 1))");
    desk.ask(Request::Explore);
    desk.wait_until(|desk| desk.notices.iter().any(|it| it.starts_with("Searched completely")));
    let finding = desk.finished_search().unwrap().findings[0].clone();
    desk.ask(Request::Play(finding.route.unwrap()));
    assert_eq!(
        (finding.kind, desk.stopped_at()),
        (Kind::Fault, (Status::Fault, "lua/bell.lua:1".into()))
    );

    desk.save("world/lua/bell.lua", "return 'Ding.'");
    desk.wait_until(|desk| desk.finished_search().is_some_and(|it| it.findings.is_empty()));
}

#[test]
fn a_search_leaves_the_story_playable_and_can_be_cancelled() {
    let mut desk = desk_with_bell("return 'Ding ' .. story.vars.rung");
    desk.ask(Request::Explore);
    desk.line("ring");
    assert_eq!((desk.said().len(), desk.finished_search()), (2, None));
    desk.ask(Request::CancelSearch);
    desk.wait_until(|desk| desk.finished_search().is_some());
    assert!(desk.finished_search().unwrap().summary.ends_with("The search was cancelled."));
}
