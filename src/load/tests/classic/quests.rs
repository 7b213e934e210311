//! Quests, tasks, rewards and levels.

use serde_json::{Value, json};

use super::{harbour, line, play, problems};

/// Ada gives these quests and Bo talks of these tasks. Each says the name that they picked.
fn with_quests(quests: &Value, of_ada: &[&str], of_bo: &[&str]) -> String {
    let entries = |key: &str, names: &[&str]| {
        let entry = |name: &&str| format!(r#"{{"{key}": "{name}", "Dialogue": {}}}"#, line(name));
        names.iter().map(entry).collect::<Vec<_>>().join(",")
    };
    harbour(&format!(
        r#""QUESTS": {quests},
        "ITEMS": {{"oar": {{"in": "quay", "actions": [{{"action": "TAKE"}}]}}, "medal": {{"in": "npc"}}}},
        "NPCS": {{"Ada": {{"in": "quay", "dialogue": {plain}, "Quests": [{}]}},
            "Bo": {{"in": "quay", "dialogue": {plain}, "Tasks": [{}]}}}}"#,
        entries("Quest Name", of_ada),
        entries("Task Name", of_bo),
        plain = line("Hello."),
    ))
}

fn task(name: &str, kind: &str, target: &str) -> Value {
    json!({"Task Name": name, "Mission": {"Type": kind, "Target Name": target}})
}

fn quest(name: &str, roots: &[&str], tasks: &[Value]) -> Value {
    let roots: Vec<_> = roots.iter().map(|name| json!({"Task Name": name})).collect();
    json!({"Quest Name": name, "Task Tree": roots, "Task List": tasks})
}

fn with(mut goal: Value, key: &str, value: Value) -> Value {
    goal[key] = value;
    goal
}

/// Ada gives Errand, then Voyage, which needs it. Nobody gives Legend.
pub fn errand() -> String {
    let tasks = [task("Fetch", "Collect Item", "oar"), task("Talk to Bo", "Meet NPC", "Bo")];
    let tree = json!([{"Task Name": "Fetch", "Task Tree": [{"Task Name": "Talk to Bo"}]}]);
    let quests = json!([
        with(with(quest("Errand", &[], &tasks), "Task Tree", tree), "Rewards", json!({"XP": 11})),
        with(quest("Voyage", &[], &[]), "Prerequisites", json!({"Quests": ["Errand"], "Level": 1})),
        quest("Legend", &[], &[]),
    ]);
    with_quests(&quests, &["Errand", "Voyage"], &["Talk to Bo"])
}

#[test]
fn talk_picks_the_first_quest_that_can_start_then_a_task_then_plain_dialogue() {
    let quests = json!([
        with(quest("Late", &[], &[]), "Prerequisites", json!({"Quests": ["Early"], "Health": 99})),
        quest("Early", &["Greet"], &[task("Greet", "Meet NPC", "Bo")]),
    ]);
    let transcript = "Quay.
        > talk bo
        Hello.
        > talk ada
        Early
        > talk ada
        Hello.
        > talk bo
        Greet
        > talk bo
        Hello.
        > talk ada
        Late
        > view quests
        Late: active
        Early: complete";
    play(&with_quests(&quests, &["Late", "Early"], &["Greet"]), transcript);
}

#[test]
fn a_task_is_talked_of_until_its_mission_holds_and_pays_silently() {
    let fetch =
        with(task("Fetch", "Collect Item", "oar"), "Rewards", json!({"XP": 3, "Item": "medal"}));
    let quests = json!([with(quest("Q", &["Fetch"], &[fetch]), "Rewards", json!({"XP": 4}))]);
    let transcript = "Quay.
        > talk ada
        Q
        > talk bo
        Fetch
        ? fetch.state == 'active' and player.xp == 0 and player.level == 1
        > take oar
        You take the oar.
        ? q.state == 'complete' and player.xp == 7 and inventory has medal";
    play(&with_quests(&quests, &["Q"], &["Fetch"]), transcript);
}

#[test]
fn prerequisite_tasks_become_active_too_and_a_task_with_no_mission_waits_only_for_them() {
    let after = |goal, name: &str| with(goal, "Prerequisites", json!({"Tasks": [name]}));
    let tasks = [
        after(json!({"Task Name": "Top"}), "Middle"),
        after(task("Middle", "Collect Item", "oar"), "Bottom"),
        task("Bottom", "Visit Room", "shed"),
    ];
    let transcript = "Quay.
        > talk ada
        Q
        > take oar
        You take the oar.
        ? [top.state, middle.state, bottom.state] == ['active', 'active', 'active']
        > talk bo
        Hello.
        > north
        Shed.
        ? q.state == 'complete'";
    play(&with_quests(&json!([quest("Q", &["Top"], &tasks)]), &["Q"], &["Middle"]), transcript);
}

#[test]
fn siblings_are_alternatives_and_one_whole_path_completes_the_quest() {
    let tasks = [
        task("Row", "Collect Item", "oar"),
        task("Hide", "Visit Room", "shed"),
        task("Tell", "Meet NPC", "Bo"),
    ];
    let tree =
        json!([{"Task Name": "Row", "Task Tree": [{"Task Name": "Tell"}]}, {"Task Name": "Hide"}]);
    let transcript = "Quay.
        > talk ada
        Q
        ? [row.state, hide.state, tell.state] == ['active', 'active', nil]
        > take oar
        You take the oar.
        > north
        Shed.
        ? [row.state, hide.state, tell.state, q.state] == ['complete', nil, 'active', 'active']
        > south
        Quay.
        > talk bo
        Tell
        ? q.state == 'complete'";
    let quests = json!([with(quest("Q", &[], &tasks), "Task Tree", tree)]);
    play(&with_quests(&quests, &["Q"], &["Tell"]), transcript);
}

#[test]
fn starting_a_quest_meets_its_giver_and_rechecks_and_so_does_a_reward() {
    let hear = with(task("Hear", "Meet NPC", "Ada"), "Rewards", json!({"Item": "medal"}));
    let tasks = [hear, task("Hold", "Collect Item", "medal")];
    let tree = json!([{"Task Name": "Hear", "Task Tree": [{"Task Name": "Hold"}]}]);
    let quests = json!([with(quest("Q", &[], &tasks), "Task Tree", tree)]);
    play(&with_quests(&quests, &["Q"], &[]), "Quay.\n> talk ada\nQ\n? q.state == 'complete'");
}

#[test]
fn one_talk_finishes_one_task() {
    let quests = json!([
        quest("P", &["One"], &[task("One", "Meet NPC", "Bo")]),
        quest("Q", &["Two"], &[task("Two", "Meet NPC", "Bo")]),
    ]);
    let transcript = "Quay.\n> talk ada\nP\n> talk ada\nQ\n> talk bo\nTwo\n? one.state == 'active'\n> talk bo\nOne";
    play(&with_quests(&quests, &["P", "Q"], &["Two", "One"]), transcript);
}

#[test]
fn the_start_room_is_visited_only_by_moving_into_it() {
    let quests = json!([quest("Q", &["Back"], &[task("Back", "Visit Room", "quay")])]);
    let transcript = "Quay.\n> talk ada\nQ\n? q.state == 'active'\n> n\nShed.\n> s\nQuay.\n? q.state == 'complete'";
    play(&with_quests(&quests, &["Q"], &[]), transcript);
}

#[test]
fn missions_that_cannot_be_finished_are_warnings() {
    let tasks = [task("Slay", "Kill NPC", "Bo"), task("Greet", "Meet NPC", "Bo")];
    let world = with_quests(&json!([quest("Q", &["Slay", "Greet"], &tasks)]), &["Q"], &["Slay"]);
    problems(
        &world,
        &["warning impossible-mission: Kill NPC", "warning impossible-mission: Greet"],
    );
    play(&world, "Quay.\n> talk ada\nQ\n> talk bo\nSlay\n? q.state == 'active'");
}

#[test]
fn a_quest_pays_once_though_another_of_its_tasks_ends_later() {
    let hard = with(json!({"Task Name": "Hard"}), "Prerequisites", json!({"Tasks": ["Side"]}));
    let tasks = [task("Easy", "Collect Item", "oar"), hard, task("Side", "Visit Room", "shed")];
    let quests = json!([with(quest("Q", &["Easy", "Hard"], &tasks), "Rewards", json!({"XP": 2}))]);
    let transcript = "Quay.\n> talk ada\nQ\n> take oar\nYou take the oar.\n> n\nShed.
        ? side.state == 'complete' and player.xp == 2";
    play(&with_quests(&quests, &["Q"], &[]), transcript);
}

#[test]
fn a_level_costs_ten_times_itself_and_needs_strictly_more() {
    for (earned, level, left, next) in [(10, 1, 10, "Hello."), (11, 2, 1, "R"), (100, 4, 40, "R")] {
        let first = quest("Q", &["T"], &[json!({"Task Name": "T", "Rewards": {"XP": earned}})]);
        let second = with(quest("R", &[], &[]), "Prerequisites", json!({"Level": 2}));
        let transcript = format!(
            "Quay.\n> talk ada\nQ\n? player.level == {level} and player.xp == {left}\n> talk ada\n{next}"
        );
        play(&with_quests(&json!([first, second]), &["Q", "R"], &[]), &transcript);
    }
}
