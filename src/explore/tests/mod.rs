mod brute_force;
mod findings;
mod random;
mod reductions;
mod scale;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Explorer, Finding, Kind, Report};
use crate::engine::Change;
use crate::engine::testing::world;
use crate::engine::{Line, Machine, Settings, Status, Unobserved};
use crate::source::Span;
use crate::world::{Value, World};

/// Every route in the report is checked against what it claims. If the search is complete, the
/// search of sets must find the same.
#[track_caller]
fn explore_with(fixture: &str, adjust: impl FnOnce(&mut Explorer<'_>)) -> Report {
    let (world, cancel) = (world(fixture), AtomicBool::default());
    let mut explorer = Explorer::new(&world, Settings::default(), &cancel);
    adjust(&mut explorer);
    let report = explorer.explore().unwrap();
    check_routes(&explorer, &report);
    if report.is_complete() && !explorer.forces_sets {
        let by_sets = Explorer { forces_sets: true, ..explorer }.explore().unwrap();
        check_routes(&explorer, &by_sets);
        assert_eq!(gist(&by_sets), gist(&report), "{}", outline(&by_sets));
    }
    report
}

type Gist<'a> = (f64, bool, Vec<(&'a str, Option<Span>, usize)>);

/// What the two searches must agree on: where each thing is, and the inputs that it takes.
fn gist(report: &Report) -> Gist<'_> {
    // Time may run out as soon in one room as in another.
    let place = |it: &Finding| it.span.filter(|_| !it.message.starts_with("Time runs out"));
    let all = report.endings.iter().chain(&report.findings);
    let mut all: Vec<_> = all.map(|it| (it.kind.name(), place(it), inputs(it))).collect();
    all.sort();
    (report.states, report.is_complete(), all)
}

fn inputs(finding: &Finding) -> usize {
    finding.route.iter().flat_map(|it| &it.changes).filter(|it| it.change.is_input()).count()
}

#[track_caller]
fn check_routes(explorer: &Explorer<'_>, report: &Report) {
    for finding in report.endings.iter().chain(&report.findings) {
        let machine = replay(explorer.world, explorer.settings, finding);
        match finding.kind {
            Kind::Ending(ending) => assert_eq!(machine.status(), ending.into(), "{finding:?}"),
            Kind::Fault => {
                assert_eq!(machine.fault().map(|it| it.span), finding.span, "{finding:?}")
            }
            Kind::Softlock | Kind::Violation => {
                assert_eq!(machine.status(), Status::Waiting, "{finding:?}")
            }
            Kind::Unwinnable | Kind::Unreached => {}
        }
    }
}

#[track_caller]
fn explore(fixture: &str) -> Report {
    explore_with(fixture, |_| {})
}

/// Types a finding's inputs, as an author would.
#[track_caller]
fn replay(world: &Arc<World>, settings: Settings, finding: &Finding) -> Machine {
    let mut machine = Machine::new(world.clone(), settings);
    machine.run(&mut Unobserved);
    for line in finding.route.iter().flat_map(|route| route.lines()) {
        match Line::parse(&line).unwrap() {
            Line::Input(input) => drop(machine.play(&input, &mut Unobserved).unwrap()),
            Line::Debug(roll) => {
                let roll: Value =
                    crate::engine::from_json(&roll["roll ".len()..].parse().unwrap()).unwrap();
                machine.apply(&Change::Roll(roll).into(), &mut Unobserved).unwrap();
            }
        }
    }
    machine
}

/// A line for each ending and finding.
fn outline(report: &Report) -> String {
    let line = |it: &Finding| {
        let inputs = it.route.iter().flat_map(|route| route.lines()).collect::<Vec<_>>();
        match it.kind {
            Kind::Ending(_) => format!("{} {inputs:?}", it.kind.name()),
            _ => format!("{} {inputs:?} {}", it.kind.name(), it.message),
        }
    };
    let lines = report.endings.iter().chain(&report.findings).map(line);
    lines.chain(report.gaps.iter().cloned()).collect::<Vec<_>>().join("\n")
}

/// A story that offers these options for ever.
fn menu(variables: &str, options: &str) -> String {
    format!(
        r#"{{"player": {{"start_action": "main"}}, "variables": {{{variables}}},
        "events": [{{"id": "hit", "params": ["who:entity", "damage:int"]}}],
        "npcs": [{{"id": "cat"}}, {{"id": "ogre", "health": 5}}],
        "actions": [{{"id": "main", "sequence": [{{"block": "event_input", "options": [{options}]}}, "goto main"]}}]}}"#
    )
}
