//! Small stories in ink, played from start to end.

use crate::engine::testing::world;
use crate::engine::{Line, Machine, Output, Settings, Status, Unobserved};

fn start(fixture: &str) -> Machine {
    let is_world = fixture.starts_with("{\"");
    let fixture = if is_world { fixture.into() } else { format!("\n--- story.ink\n{fixture}") };
    let mut machine = Machine::new(world(&fixture), Settings::default());
    machine.run(&mut Unobserved);
    machine
}

/// What was said, with its tags, and then the options.
fn turn(machine: &mut Machine) -> String {
    let tags = |tags: Option<&serde_json::Value>| tags.map_or(String::new(), |it| format!(" {it}"));
    let line = |output: Output| match &output {
        Output::Say { voice, .. } => {
            format!("{output}{}", tags(voice.as_ref().and_then(|it| it.tags.as_ref())))
        }
        Output::Emit { .. } => format!("~{output}"),
        Output::Note(_) => format!("({output})"),
    };
    let mut lines: Vec<_> = machine.take_output().map(line).collect();
    lines.extend(
        machine.options().iter().map(|it| format!("*{}{}", it.label, tags(it.tags.as_deref()))),
    );
    lines.join("|")
}

fn play(machine: &mut Machine, line: &str) -> String {
    let Ok(Line::Input(input)) = Line::parse(line) else { panic!("`{line}` is no input") };
    machine.play(&input, &mut Unobserved).unwrap();
    turn(machine)
}

/// The transcript has each input between ` > ` and ` > `.
#[track_caller]
fn check(story: &str, transcript: &str) {
    let mut machine = start(story);
    let mut played = turn(&mut machine);
    for input in transcript.split(" > ").skip(1).step_by(2) {
        played += &format!(" > {input} > {}", play(&mut machine, input));
    }
    assert_eq!(played, transcript);
}

#[track_caller]
fn check_fault(story: &str, line: u32, message: &str) {
    let machine = start(story);
    let fault = machine.fault().expect("a fault");
    assert!(fault.message.contains(message), "{}", fault.message);
    assert_eq!(machine.world().sources.line_of(fault.span), line);
}

#[test]
fn glue_diverts_and_functions_join_lines() {
    check(
        "Tide <>\nout,\n<> oars   in -> on\n== on\nand {who()} rows.\n-> END\n== function who\n{false:no}\nMab\n",
        "Tide out, oars in and Mab rows.",
    );
    check(
        "A\n{silent()}\n~ loud()\nC\n== function silent\n~ return\n== function loud\nB1\nB2\n",
        "A|B1|B2|C",
    );
    check("~ temp s = \"<{f()}>\"\n{s} {s == \"<x>\"}\n== function f\nx\n", "<x> true");
}

#[test]
fn tags_go_with_their_line_or_choice() {
    check(
        "VAR n = 2\n# one\nHi # two {n}\n* A #a [B #b{n}] C #c\n",
        r#"Hi ["one","two 2"]|*A B ["a","b2"] > 1 > A C ["a","c"]"#,
    );
}

#[test]
fn a_weave_falls_to_its_gathers() {
    check(
        "- (top)\n* a\n** b\n** c\n-- in\n* {top > 1} d\n* -> END\n- out -> top\n",
        "*a > a > a|*b|*c > c > c|in|out|*d > d > d|out",
    );
}

#[test]
fn numbers_have_32_bits() {
    check(
        "{7 / 3.0} {2147483647 + 1} {-7 / 2} {INT(-4.8)} {0.1 + 0.2} {2 * 3 / 2} {POW(2, 3)} {\"a\" + 1}",
        "2.3333333 -2147483648 -3 -4 0.3 2 8 a1",
    );
    check("{0:yes|no} {\"\":yes|no} {not 0} {true + 1}", "no no true 2");
    check_fault("VAR z = 0\nfine\n{1 / z}", 3, "divide by zero");
    check_fault("{f() + 1}\n== function f\n~ return\n", 1, "`f()` is nil");
}

#[test]
fn lists_keep_their_origins_when_emptied() {
    check(
        "LIST sky = sun, (moon), star = 5\n~ sky++\n{sky}.\n~ sky = ()\n{LIST_INVERT(sky)} {LIST_VALUE(star)} {sky(1) < moon} {LIST_RANGE(LIST_ALL(sky), 2, 9)}",
        ".|sun, moon, star 5 true moon, star",
    );
}

#[test]
fn a_call_does_not_change_what_was_read_before_it() {
    check(
        "VAR n = 1\n{n + up(n) + n} {n}\n~ temp t = 5\n~ twice(t)\n{t}\n== function up(ref x)\n~ x++\n~ return 10\n== function twice(ref y)\n~ up(y)\n~ up(y)\n",
        "13 2|7",
    );
}

#[test]
fn a_knot_is_counted_when_it_is_entered_from_outside() {
    check(
        "-> k.s ->\n-> k ->\n{k} {k.s} {k.s.l} {TURNS_SINCE(-> k)}\n* [x] {TURNS_SINCE(-> k)} {TURNS()}\n== k\n-> s\n= s\n- (l)\n{l == 1: -> s}\n->->\n",
        "2 2 3 0|*x > x > 1 1",
    );
}

#[test]
fn sequences_stop_cycle_and_shuffle() {
    check("- (l) {a|b}{&c|d}{!e}{l < 3: <> -> l}", "ace bd bc");
    let mut machine = start(
        "VAR sum = 0\n- (l)\n{shuffle:\n- ~ sum += 1\n- ~ sum += 10\n- ~ sum += 100\n}\n{l < 6: -> l}\n{sum}",
    );
    assert_eq!(turn(&mut machine), "222");
    check(
        "~ SEED_RANDOM(4)\n~ temp a = RANDOM(1, 1000000)\n~ SEED_RANDOM(4)\n{a == RANDOM(1, 1000000)}",
        "true",
    );
}

#[test]
fn threads_offer_choices_as_they_were_when_passed() {
    let story = "VAR n = 0\n<- take(\"pear\")\n<- take(\"plum\")\n~ n = 1\n{CHOICE_COUNT()}\n* {n} [Go] -> END\n== take(what)\n+ {n == 0} [Take {what} {n}] You have the {what}. -> END\n";
    check(story, "2|*Take pear 0|*Take plum 0|*Go > 2 > You have the plum.");
}

#[test]
fn a_thread_can_return_from_the_tunnel_that_started_it() {
    check(
        "-> t ->\nback\n-> END\n== t\n<- a\n* two\n- ->->\n== a\n* one\n- ->->\n",
        "*one|*two > one > one|back",
    );
}

#[test]
fn a_temporary_outlives_a_divert_that_comes_back() {
    check("-> a(7)\n== a(x)\n- (again) {x}\n{again == 1: -> b}\n-> END\n== b\n-> a.again\n", "7|7");
}

#[test]
fn running_out_of_content_is_a_fault_at_that_place() {
    check_fault("-> k\n== k\nOne.\nTwo.\n", 4, "run out of content");
    check_fault("-> k\n== k\nOne.\n* {false} Never.\n", 4, "no choice is left");
    check_fault("Fine.\n->->\n", 2, "not in one");
    check_fault("-> k\n== k\n<- k\n-> DONE\n", 3, "threads passed the depth limit");
    check_fault("-> k\n== k\n{true:\n+ [a] -> END\n}\n-> k\n", 4, "runaway");
}

#[test]
fn a_hidden_choice_names_its_false_clause() {
    let machine = start(
        "VAR coins = 1\n* {true and coins > 5} [Pay]\n* {rich()} [Boast]\n* [Swim]\n== function rich\n~ return coins > 9\n",
    );
    let hidden: Vec<_> =
        machine.candidates().into_iter().filter_map(|it| it.listing.hidden).collect();
    assert_eq!(
        hidden,
        ["needs coins > 5 (coins is 1)", "needs rich() (rich() is false, coins is 1)"]
    );
}

#[test]
fn a_world_and_its_ink_share_variables_events_and_functions() {
    let fixture = r#"{"player": {"start_room": "quay", "start_action": "talk"}, "rooms": [{"id": "quay"}],
        "variables": {"coins": 9}, "ink": ["t.ink"], "externals": {"fare": "lua 'f.lua' 'fare'"},
        "events": [{"id": "tip", "params": ["n:int"]}], "global_events": [{"id": "horn", "action": "hurry"}]}
--- t.ink
EXTERNAL fare(bags)
EXTERNAL shake(n)
EXTERNAL mood()
== talk
<- more
{fare(2)} coins, {mood()} {shake(3)}.
+ {n > 0} [# event: tip]
  ~ coins += n
- {coins} -> DONE
== more
* {coins > 9} [Pay] -> END
== hurry
~ coins++
Hoot.
-> DONE
== function mood
calm
--- f.lua
function fare(bags) return 3 + bags end"#;
    let mut machine = start(fixture);
    let opening = turn(&mut machine);
    assert!(opening.contains("~shake 3|(Nothing is bound"), "{opening}");
    assert!(opening.ends_with("5 coins, calm 0.|*tip|*horn"), "{opening}");
    assert_eq!(play(&mut machine, "!horn"), "Hoot.|*Pay|*tip|*horn");
    assert!(play(&mut machine, "!tip 5").starts_with("15|"));
    assert!(machine.is_in_room_loop() && machine.status() == Status::Waiting);
}

#[test]
fn a_knot_that_runs_as_a_flow_keeps_its_threads_to_itself() {
    let fixture = r#"{"player": {"start_action": ["start errand", "call chat"]}, "ink": ["t.ink"]}
--- t.ink
== errand
<- also
* [Fetch] Fetched. -> DONE
== also
* [Refuse] Refused. -> DONE
== chat
+ [Nod] Nodded. -> chat"#;
    check(
        fixture,
        "*Nod|*Refuse|*Fetch > Nod > Nodded.|*Nod|*Refuse|*Fetch > Refuse > Refused.|*Nod",
    );
}

#[test]
fn a_function_in_a_choice_can_tag_it() {
    check("* [Row {oar()} # a] -> END\n== function oar\nhard # b\n", r#"*Row hard ["b","a"]"#);
}
