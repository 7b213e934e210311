//! The functions that Clew writes for itself give what Lua's own do.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

/// Shows all of an expression's results, or only that it failed.
fn program(expression: &str) -> String {
    format!(
        "local function all(...) local t = {{}} for a, b in ... do t[#t + 1] = a .. ':' .. tostring(b) end
           return table.concat(t, ' ') end
        local function after(f, t, ...) return tostring((f(t, ...))), t[0], t[1], t[2], t[3], t[4] end
        local results = table.pack(pcall(function() return {expression} end))
        local text = ''
        for i = 1, results[1] and results.n or 1 do text = text .. tostring(results[i]) .. '|' end
        return text"
    )
}

#[track_caller]
fn agrees(expression: &str) {
    let program = program(expression);
    let expected: String = mlua::Lua::new().load(&program).eval().unwrap();
    assert_eq!(run(&program), expected, "{expression}");
}

#[test]
fn the_library_agrees_with_lua() {
    for expression in [
        "string.format('%i %5s %% %q', 3, true, 'a')",
        "('ab'):rep(3, '-'), ('ab'):rep(-1), ('abc'):byte(1, -1)",
        "string.unpack('i2c3', string.pack('i2c3', 7, 'ab'))",
        "utf8.len('é東'), utf8.codepoint('é東', 1, -1), tonumber('ff', 16)",
        "string.gsub('a b', '%a', {a = 1, b = false})",
        "string.gsub('a b', '()(%a)', function(at, c) return c:upper() .. at end)",
        "string.gsub('a', '.', function() return {} end)",
        "table.concat({1, 'b', 2.5}, ', '), table.concat({1, 2, 3}, '', 2), table.concat({}, 'x')",
        "table.concat({1, {}})",
        "after(table.sort, {3, 1, 2})",
        "after(table.sort, {3, 'a'})",
        "after(table.insert, {1, 2}, 9)",
        "after(table.remove, {1, 2})",
        "after(table.remove, {})",
        "load('return x', 'name', 't', {x = 1})(), (load('x ='))",
        "coroutine.resume(coroutine.create(function(...) coroutine.yield(...) end), 1, 2)",
        "coroutine.resume(coroutine.create(error), 5)",
        "coroutine.resume((coroutine.running()))",
        "pcall(coroutine.wrap(error), 5)",
        "coroutine.close(coroutine.create(print)), select(2, coroutine.running())",
        "coroutine.wrap(function() return pcall(coroutine.yield, 1) end)()",
    ] {
        agrees(expression);
    }
    for position in -1..=4 {
        agrees(&format!("after(table.insert, {{1, 2}}, {position}, 9)"));
        agrees(&format!("after(table.remove, {{1, 2}}, {position})"));
    }
}

#[test]
fn errors_are_worded_as_in_lua() {
    for expression in [
        "select(2, pcall(string.rep))",
        "select(2, pcall(string.gsub, 'a', 'a', true))",
        "select(2, pcall(table.insert, 1, 1))",
        "select(2, pcall(coroutine.resume, 1))",
        "select(2, pcall(setmetatable, 1))",
        "select(2, pcall(math.floor, setmetatable({}, {__name = 'Point'})))",
        "select(2, pcall(load, {}))",
        "load('x =')",
        "load('x =', '@name.lua')",
        "load('x = 1', 'name', 'b')",
        "load(function() error('no', 0) end)",
        "load(coroutine.wrap(function() coroutine.yield('return ') coroutine.yield(4) end))()",
        "coroutine.wrap(function() pairs(setmetatable({}, {__pairs = function() coroutine.yield(7) end})) end)()",
    ] {
        agrees(expression);
    }
}

fn joined(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    let piece = select(pieces.split(',').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn patterns_agree_with_lua(
        text in joined("a,a,b,B,1, ,(,),-,],^", 9),
        pattern in joined("a,b,.,.,%a,%S,%d,[ab],[^a],[a-c],[]-],[%a-],*,*,+,-,?,(.),(a*),(),(,),%1,%b(),%f[%w],^,$,%,[,]", 5),
        template in joined("x,%0,%1,%2,%%", 3),
        start in -3..6,
    ) {
        let both = format!("'{text}', '{pattern}'");
        agrees(&format!("string.find({both}, {start})"));
        agrees(&format!("string.find({both}, {start}, true)"));
        agrees(&format!("string.match({both}, {start})"));
        agrees(&format!("all(string.gmatch({both}, {start}))"));
        agrees(&format!("string.gsub({both}, '{template}', {start} + 3)"));
    }
}
