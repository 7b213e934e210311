//! Stories with too many states to list.

use serde_json::{Value as Json, json};

use super::*;

/// A hub of errands, each with a step that needs the one before. Selling the map loses errand 0.
fn errands(count: usize, counting: &str) -> String {
    let step = |n: usize, stage: usize| {
        let sequence = [format!("set stage{n} {}", stage + 1)];
        json!({"option": format!("Step {n}.{stage}"), "if": format!("stage{n} == {stage}"), "sequence": sequence})
    };
    let others = [
        json!({"option": "Sell the map", "if": "stage0 == 1 and stage1 == 2", "sequence": ["set stage0 9"]}),
        json!({"option": "Report", "sequence": [counting, format!("if done == {count}"), "wingame", "endif"]}),
    ];
    let options: Vec<_> = (0..count).flat_map(|n| [step(n, 0), step(n, 1)]).chain(others).collect();
    let tally = (0..count)
        .flat_map(|n| [format!("if stage{n} == 2"), "set done done + 1".into(), "endif".into()]);
    let tally: Vec<String> = ["set done 0".into()].into_iter().chain(tally).collect();
    let variables = (0..count).map(|n| format!("stage{n}")).chain(["done".into()]);
    let world = json!({
        "player": {"start_action": "hub"},
        "variables": variables.map(|name| (name, 0)).collect::<Json>(),
        "actions": [
            {"id": "hub", "sequence": [{"block": "player_choice", "options": options}, "goto hub"]},
            {"id": "tally", "sequence": tally}]});
    let lua = format!(
        "function tally()
          local done = 0
          for n = 0, {count} - 1 do
            if story.vars['stage' .. n] == 2 then done = done + 1 end
          end
          return done
        end"
    );
    format!("{world:#}\n--- f.lua\n{lua}")
}

fn kinds(report: &Report) -> Vec<&str> {
    report.endings.iter().chain(&report.findings).map(|it| it.kind.name()).collect()
}

#[test]
fn many_errands_are_searched_completely_whether_blocks_or_lua_count_them() {
    for counting in ["call tally", "lua 'f.lua' 'tally' -> done"] {
        let report = explore_with(&errands(14, counting), |it| it.forces_sets = true);
        assert!(report.is_complete(), "{}", outline(&report));
        assert!(report.states >= 10.0 * 3_f64.powi(12));
        assert_eq!(kinds(&report)[..2], ["won", "softlock"]);
        let route = report.findings[0].route.as_ref().unwrap().lines();
        assert_eq!((route.len(), &*route[3]), (4, "Sell the map"), "{route:?}");
    }
}

#[track_caller]
fn check_complete(fixture: &str, states: f64, expected: &[&str]) {
    let report = explore_with(fixture, |it| it.forces_sets = true);
    assert!(report.is_complete(), "{}", outline(&report));
    assert_eq!((report.states, &kinds(&report)[..]), (states, expected));
}

#[test]
fn each_entry_of_a_map_is_searched_apart() {
    let step = |n: usize| {
        let sequence = [format!("set log.q{n}.is_done true"), format!("set seen['q' + '{n}'] 1")];
        json!({"option": format!("Do {n}"), "if": format!("not (seen has 'q{n}')"), "sequence": sequence})
    };
    let win = json!({"option": "Win", "if": "len(seen) == 14 and log.q3.is_done", "sequence": ["wingame"]});
    let options: Vec<_> = (0..14).map(step).chain([win]).map(|it| it.to_string()).collect();
    let log: Json = (0..14).map(|n| (format!("q{n}"), json!({"is_done": false}))).collect();
    let story = menu(&format!(r#""seen": {{}}, "log": {log}"#), &options.join(","));
    check_complete(&story, 16_384.0, &["won"]);
}

#[test]
fn each_item_of_an_ink_list_is_searched_apart() {
    let names: Vec<_> = (0..15).map(|n| format!("c{n}")).collect();
    let find = |name: &String| format!("+ {{bag !? {name}}} [Find {name}]\n  ~ add(bag, {name})\n");
    let story = format!(
        "\n--- s.ink\nLIST clues = {}\nVAR bag = (c0)\n- (hub)\n{}\
        + {{LIST_COUNT(bag) == 15}} [Accuse] -> END\n\
        + {{bag ? (c1, c2)}} [Lose]\n  ~ bag -= c0\n- -> hub\n\
        == function add(ref list, item)\n~ list += item\n",
        names.join(", "),
        names[1..].iter().map(find).collect::<String>()
    );
    check_complete(&story, 16_384.0 + 4_096.0, &["ended", "softlock"]);
}

#[test]
fn counting_what_is_carried_does_not_list_its_combinations() {
    let gem = |n: usize| json!({"id": format!("gem{n}"), "in": "cave", "portable": true});
    let pray = json!({"call": "pray", "if": "len(inventory) == 22", "sequence": ["wingame"]});
    let world = json!({"player": {"start_room": "cave"}, "rooms": [{"id": "cave", "actions": [pray]}],
        "items": (0..22).map(gem).collect::<Json>()});
    check_complete(&world.to_string(), 4_194_304.0, &["won"]);
}

#[test]
fn a_search_that_cannot_finish_goes_deep_and_blames_the_right_input() {
    let report = explore_with(&errands(8, "call tally"), |it| it.max_states = Some(1_500));
    assert_eq!(kinds(&report), ["won", "softlock"], "{}", outline(&report));
    assert!(!report.is_complete() && report.findings[0].message.contains("`Sell the map`"));
}

#[test]
fn quests_that_run_side_by_side_are_searched_with_their_deadlines() {
    let quest = |n: usize| {
        let wait = |options: Json| json!({"block": "event_input", "options": options});
        let late =
            json!({"after": 10, "sequence": [if n == 0 { "return" } else { "say 'Late.'" }]});
        let sequence = [
            wait(json!([{"wild": format!("met{n}")}])),
            wait(json!([{"wild": format!("done{n}")}, late])),
            json!("set done done + 1"),
        ];
        json!({"id": format!("quest{n}"), "sequence": sequence})
    };
    let end =
        [json!({"block": "event_input", "options": [{"when": "done == 5"}]}), json!("wingame")];
    let start: Vec<_> = (0..5).map(|n| json!(format!("start quest{n}"))).chain(end).collect();
    let actions: Vec<_> = (0..5).map(quest).collect();
    let world =
        json!({"player": {"start_action": start}, "variables": {"done": 0}, "actions": actions});
    let report = explore_with(&format!("{world:#}"), |it| it.forces_sets = true);
    assert!(report.is_complete(), "{}", outline(&report));
    assert_eq!(kinds(&report), ["won", "softlock"]);
    assert_eq!(
        report.findings[0].route.as_ref().unwrap().lines(),
        ["!met0", ":elapse 5", ":elapse 5"]
    );
}

#[test]
fn a_flag_that_is_dead_a_scene_later_is_no_part_of_the_state() {
    let scene = |n: usize| {
        let answer = |yes: bool| json!({"option": yes.to_string(), "once": true, "sequence": [format!("set flag{n} {yes}")]});
        [
            json!({"block": "player_choice", "options": [answer(true), answer(false)]}),
            json!({"block": "player_choice", "options": [{"option": "On", "sequence": []}]}),
            json!(format!("if flag{n}")),
            json!("say 'Yes.'"),
            json!("endif"),
        ]
    };
    let world = json!({
        "player": {"start_action": (0..30).flat_map(scene).chain([json!("wingame")]).collect::<Vec<_>>()},
        "variables": (0..30).map(|n| (format!("flag{n}"), false)).collect::<Json>()});
    let report = explore(&format!("{world:#}"));
    assert_eq!((report.states, kinds(&report)), (90.0, vec!["won"]));
}

#[test]
fn a_condition_is_proved_or_has_a_route_on_which_it_fails() {
    let (world, cancel) = (world(&errands(14, "call tally")), AtomicBool::default());
    let always = ["stage3 <= 2", "stage0 < 9 or stage11 < 2"].map(String::from);
    let explorer = Explorer {
        always: &always,
        forces_sets: true,
        ..Explorer::new(&world, Settings::default(), &cancel)
    };
    let report = explorer.explore().unwrap();
    assert_eq!(report.proved, ["stage3 <= 2"]);
    let machine = replay(&world, Settings::default(), &report.findings[0]);
    assert_eq!(report.findings[0].kind, Kind::Violation);
    assert_eq!(machine.readings("stage0")[0].to_string(), "stage0 is 9");

    let lines = explorer.reach_if("stage4 == 2 and stage9 == 1").unwrap().lines();
    assert_eq!(lines.len(), 3, "{lines:?}");
    let never = explorer.reach_if("stage4 == 9").unwrap_err().to_string();
    assert!(
        never.starts_with("No way of playing reaches a wait where `stage4 == 9` holds"),
        "{never}"
    );
}

#[test]
fn a_function_that_rolls_again_by_calling_itself_is_searched_completely() {
    let story = r#"{"ink": ["main.ink"]}
--- main.ink
        * [Fight]
        - {duel() > 0: -> END}
        -> END
        == function duel()
        ~ temp lead = RANDOM(1, 3) - RANDOM(1, 3)
        {lead == 0:
          ~ return duel()
        }
        ~ return lead"#;
    let report = explore_with(story, |it| it.forces_sets = true);
    assert!(report.is_complete(), "{}", outline(&report));
    assert_eq!(kinds(&report), ["ended", "ended"]);
}

#[test]
fn a_search_that_cannot_finish_goes_deep_where_all_progress_is_in_one_map() {
    let step = |n: usize| {
        let sequence = [format!("set stage.q{n} stage.q{n} + 1")];
        json!({"option": format!("Step {n}"), "if": format!("stage.q{n} < 3"), "sequence": sequence})
    };
    let done: Vec<_> = (0..8).map(|n| format!("stage.q{n} == 3")).collect();
    let win = json!({"option": "Report", "if": done, "sequence": ["wingame"]});
    let options: Vec<_> = (0..8).map(step).chain([win]).collect();
    let world = json!({
        "player": {"start_action": "hub"},
        "variables": {"stage": (0..8).map(|n| (format!("q{n}"), 0)).collect::<Json>()},
        "actions": [{"id": "hub", "sequence": [{"block": "player_choice", "options": options}, "goto hub"]}]});
    let report = explore_with(&format!("{world:#}"), |it| it.max_states = Some(4_500));
    assert_eq!((report.is_complete(), kinds(&report)[0]), (false, "won"));
}
