//! A call from a block into Lua, against the plain way to get fresh globals: a new state each time.

use clew::bench::Driver;

use crate::support::{faster, medians, seconds};

const CALLS: i64 = 2_000;

const SCRIPT: &str = "local TAX = 8
local DISCOUNTS = {friend = 20, guild = 10}

local function clamp(value, low, high)
  return math.max(low, math.min(high, value))
end

local function with_tax(amount)
  return amount + amount * TAX // 100
end

function discount(standing)
  return DISCOUNTS[standing] or 0
end

function describe(amount)
  if amount > 100 then
    return 'dear'
  elseif amount > 20 then
    return 'fair'
  end
  return 'cheap'
end

function price(base)
  local asked = with_tax(base)
  local off = asked * discount('guild') // 100
  local paid = asked - off
  return clamp(paid, 1, 500)
end
";

pub fn call() {
    let world = format!(
        r#"{{"player": {{"start_action": "shop"}}, "variables": {{"total": 0}}, "actions": [
  {{"id": "shop", "sequence": [
    {{"block": "player_choice", "options": [{{"option": "Buy", "sequence": []}}]}},
    "set total 0", "let n 0", "while n < {CALLS}",
    "lua 'shop.lua' 'price' n -> paid", "set total total + paid", "set n n + 1",
    "endwhile", "goto shop"]}}]}}"#
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("world.json"), world).unwrap();
    std::fs::write(folder.path().join("shop.lua"), SCRIPT).unwrap();
    let mut driver = Driver::open(folder.path());
    let times = medians(9, || {
        let mut total = 0;
        let times =
            [seconds(|| driver.choose(0)), seconds(|| total = (0..CALLS).map(in_new_state).sum())];
        assert_eq!(driver.integer("total"), total);
        times.map(|time| time / CALLS as f64)
    });
    faster("A call into a 30-line Lua file", times, 25.0);
}

fn in_new_state(base: i64) -> i64 {
    let lua = mlua::Lua::new();
    lua.load(SCRIPT).exec().unwrap();
    lua.globals().get::<mlua::Function>("price").unwrap().call(base).unwrap()
}
