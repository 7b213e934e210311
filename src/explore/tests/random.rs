//! The explorer, with all its reductions, agrees with brute force on small random worlds.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use super::brute_force::{Depths, Truth};
use super::*;
use crate::engine::testing::seeded;
use crate::explore::outcome::Mark;
use crate::explore::plan::Plan;
use crate::explore::report::Reporter;

#[rustfmt::skip]
const TESTS: &[&str] = &[
    "lit", "not lit", "x == 1", "x != y", "y > 0", "up > 1", "up == 2", "up % 2 == 1", "down < -1",
    "inventory has key", "not (inventory has key)", "r1 has bell", "len(inventory) > 1", "key.shiny",
    "key[field]", "turns > 2", "turns % 2 == 0", "visited(r1) > 1", "last_choice_index == 1",
    "lua('f.lua', 'peek')", "room == r2", "true", "log.a == 1", "log has field", "len(log) > 1",
];

#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "set lit true", "set lit not lit", "set x 1", "set x 0", "set y x", "set x (x + 1) % 3",
    "set up up + 1", "set up 0", "set down down - 1", "set key.shiny lit", "set self.shiny true",
    "set bell.hidden not bell.hidden", "set r2.can_enter lit", "say '{6 / x}'", "say '{y + up}'",
    "say '{lit ? 1 / y : 0}'", "say 'Hm.'", "give key", "remove key", "move bell r1", "give bell",
    "generate_rand x 0 2", "call copy x -> y", "call raise 2", "call pause x", "lua 'f.lua' 'poke'",
    "lua 'f.lua' 'chat'", "wingame", "wingame", "losegame", "end", "set log.a x", "set log[field] lit",
    "set log {b: y}",
];

const LUA: &str = "
function peek() return story.vars['y'] == 1 or story.has('bell') end
function poke() story.vars.y = math.random(0, 1) end
function chat()
  local first = story.choose{'Nod', 'Frown'}
  if story.choose{'Stay', 'Go'} == first then story.vars.lit = story.vars.x == 0 end
end";

fn test() -> impl Strategy<Value = &'static str> {
    select(TESTS)
}

fn condition() -> impl Strategy<Value = &'static str> {
    prop_oneof![Just("true"), test()]
}

fn plain_sequence() -> impl Strategy<Value = Vec<Json>> {
    let guarded = (test(), select(BLOCKS))
        .prop_map(|(test, block)| vec![json!(format!("if {test}")), json!(block), json!("endif")]);
    let part = prop_oneof![select(BLOCKS).prop_map(|block| vec![json!(block)]), guarded];
    prop::collection::vec(part, 0..3).prop_map(|parts| parts.concat())
}

fn sequence() -> impl Strategy<Value = Vec<Json>> {
    let choice = (condition(), any::<bool>(), plain_sequence(), plain_sequence()).prop_map(
        |(test, once, first, second)| {
            vec![json!({"block": "player_choice", "options": [
            {"option": "Yes", "if": test, "once": once, "sequence": first},
            {"option": "No", "sequence": second}]})]
        },
    );
    prop_oneof![3 => plain_sequence(), 1 => choice]
}

fn room(index: usize) -> impl Strategy<Value = Json> {
    (condition(), 0..3_usize, condition(), sequence()).prop_map(move |(gate, back, test, deed)| {
        json!({"id": format!("r{index}"), "items": [(["key", "pebble", "bell"][index])],
            "connections": [
                {"direction": "on", "to": format!("r{}", (index + 1) % 3), "if": gate},
                {"direction": "back", "to": format!("r{back}")}],
            "actions": [{"call": "act", "if": test, "sequence": deed}]})
    })
}

/// One of the things that run of their own accord, or none.
fn extra() -> impl Strategy<Value = (usize, &'static str, Vec<Json>)> {
    (0..7_usize, test(), plain_sequence())
}

fn random_world() -> impl Strategy<Value = String> {
    ([room(0), room(1), room(2)], plain_sequence(), extra()).prop_map(|(rooms, ring, (kind, test, extra))| {
        let mut world = json!({
            "player": {"start_room": "r0"},
            "variables": {"lit": false, "x": 2, "y": 0, "up": 0, "down": 0, "field": "shiny", "log": {"a": 0}},
            "rooms": rooms,
            "items": [{"id": "key", "portable": true}, {"id": "pebble", "portable": true},
                {"id": "bell", "portable": true, "actions": [{"call": "ring", "sequence": ring}]}],
            "actions": [
                {"id": "extra", "sequence": extra},
                {"id": "raise <n>", "sequence": ["set up up + n"]},
                {"id": "copy <n>", "sequence": ["return n"]},
                {"id": "pause <n>", "sequence": [
                    "set x 0", {"block": "player_choice", "options": [{"option": "On", "sequence": ["set lit n == 1"]}]}]}]});
        match kind {
            0 => world["player"]["each_turn"] = json!("extra"),
            1 => world["globalconditions"] = json!([{"id": "c", "conditions": [test], "actions": ["extra"]}]),
            2 => world["global_events"] = json!([{"id": "bang", "if": test, "once": true, "action": "extra"}]),
            3 => world["rooms"][1]["action_on_entry"] = json!("extra"),
            _ => {}
        }
        format!("{world:#}\n--- f.lua{LUA}")
    })
}

fn depths<T: Ord>(
    found: impl IntoIterator<Item = (T, usize)>,
    horizon: Option<usize>,
) -> Depths<T> {
    let mut depths = Depths::new();
    for (thing, depth) in found.into_iter().filter(|it| horizon.is_none_or(|most| it.1 <= most)) {
        depths.entry(thing).and_modify(|least| *least = depth.min(*least)).or_insert(depth);
    }
    depths
}

/// A world with more states than this is compared as far as brute force has seen.
const MOST_STATES: u32 = 120;

fn agree(fixture: &str, drops: bool, forces_sets: bool) -> Result<(), TestCaseError> {
    let (world, cancel) = (world(fixture), AtomicBool::default());
    let truth =
        Truth::of(&world, drops, MOST_STATES as usize).ok_or(TestCaseError::reject("rolls"))?;
    let explorer = Explorer::new(&world, Settings::default(), &cancel);
    let explorer = Explorer { drops, forces_sets, max_states: Some(MOST_STATES + 50), ..explorer };
    let mut plan = Plan::new(&explorer, &[], None);
    let outcome = explorer.search(&mut plan).unwrap();
    let report = Reporter::new(&plan, &outcome).report();
    check_routes(&explorer, &report);

    let depth = inputs;
    let of_kind = |kind| report.findings.iter().filter(move |it| it.kind == kind);
    let endings = report.endings.iter().map(|it| (it.kind.name(), depth(it)));
    let faults = of_kind(Kind::Fault).map(|it| (it.span.unwrap(), depth(it)));
    let ran = outcome.marks.iter().filter_map(|mark| match mark {
        Mark::Block(span) | Mark::Option(span) => Some(*span),
        _ => None,
    });
    let horizon = truth.horizon;
    prop_assert_eq!(depths(endings, horizon), depths(truth.endings.clone(), horizon));
    prop_assert_eq!(depths(faults, horizon), depths(truth.faults.clone(), horizon));
    let ran: BTreeSet<_> = ran.collect();
    prop_assert!(depths(truth.ran.clone(), horizon).keys().all(|span| ran.contains(span)));
    if horizon.is_some() {
        return Ok(());
    }
    prop_assert_eq!(ran.len(), truth.ran.len());
    prop_assert!(report.is_complete(), "{:?}", report.gaps);
    let is_unwinnable = fixture.contains("wingame") && !truth.endings.contains_key("won");
    prop_assert_eq!(of_kind(Kind::Unwinnable).count(), usize::from(is_unwinnable));
    prop_assert!(of_kind(Kind::Unreached).all(|it| !truth.ran.contains_key(&it.span.unwrap())));
    let stuck = truth.stuck();
    let nearest = stuck.iter().position(|it| *it).map(|it| truth.depth(it));
    prop_assert_eq!(of_kind(Kind::Softlock).map(depth).min(), nearest);
    for softlock in of_kind(Kind::Softlock) {
        prop_assert!(stuck[truth.state_of(&replay(&world, Settings::default(), softlock))]);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn both_searches_agree_with_brute_force(fixture in random_world(), drops in prop::bool::weighted(0.1)) {
        agree(&fixture, drops, false)?;
        agree(&fixture, drops, true)?;
    }
}
