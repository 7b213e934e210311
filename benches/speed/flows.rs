//! An event that one flow awaits, among few flows and among many.

use clew::{Input, Story, World};

use crate::support::{growth, medians, seconds, time};

const EVENTS: usize = 20_000;

/// Every quest awaits the same event, for its own argument, with a condition and a deadline.
fn story(flows: usize) -> Story {
    let list = |each: &dyn Fn(usize) -> String| (0..flows).map(each).collect::<Vec<_>>().join(",");
    let quest = |n| {
        format!(
            r#"{{"id": "quest{n}", "sequence": [{{"block": "event_input", "options": [
                {{"event": "killed 'beast{n}'", "sequence": ["set kills{n} kills{n} + 1", "say kills{n}"]}},
                {{"when": "kills{n} < 0"}}, {{"after": 600}}]}}, "goto quest{n}"]}}"#
        )
    };
    let json = format!(
        r#"{{"player": {{"start_action": [{}]}}, "variables": {{{}}},
            "events": [{{"id": "killed", "params": ["who"]}}], "actions": [{}]}}"#,
        list(&|n| format!(r#""start quest{n}""#)),
        list(&|n| format!(r#""kills{n}": 0"#)),
        list(&quest),
    );
    Story::new(&World::from_files([("quests.json", json)]).unwrap())
}

pub fn event() {
    let mut stories = [10, 1_000].map(|flows| (flows, story(flows)));
    let mut round = |(flows, story): &mut (usize, Story)| {
        let send = |n| {
            story.send(Input::event("killed").arg(format!("beast{}", n * 7 % *flows))).unwrap();
            assert_eq!(story.take_output().len(), 1);
        };
        seconds(|| (0..EVENTS).for_each(send)) / EVENTS as f64
    };
    growth(
        "An event for one flow, of 10 and of 1,000",
        medians(9, || stories.each_mut().map(&mut round)),
        time,
        2.0,
    );
}
