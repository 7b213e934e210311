use super::*;

#[test]
fn nothing_swallows_a_runaway() {
    let catchers = [
        "spin()",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "xpcall(error, spin)",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "coroutine.wrap(function() local x <close> = closing spin() end)()",
        "pcall(coroutine.wrap(function() local x <close> = closing error() end))",
        "local c = coroutine.create(function() local x <close> = closing coroutine.yield() end)
         coroutine.resume(c) coroutine.close(c)",
        "error(setmetatable({}, {__tostring = spin}))",
        "load(spin)",
        "load('::a:: goto a')()",
        "local function f() return f() end f()",
    ];
    for catcher in catchers {
        let setup =
            "function spin() while true do end end closing = setmetatable({}, {__close = spin})";
        fails(&format!("{setup} {catcher}"), "too many steps");
    }
}

#[test]
fn work_inside_the_library_is_charged() {
    let huge = "setmetatable({}, {__len = function() return 1 << 30 end, __index = rawlen})";
    for work in [
        "string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')",
        "string.find(('a'):rep(1e5), ('a'):rep(5e4) .. 'b', 1, true)",
        "string.gsub(('('):rep(1e5), '%b()', '')",
        "for _ in string.gmatch(('a'):rep(1e5), '.-b') do end",
        "table.move({}, 1, 1e15, 2)",
        "table.insert(HUGE, 1, 0)",
        "table.remove(HUGE, 1)",
        "table.sort(HUGE)",
        "table.concat(HUGE)",
    ] {
        fails(&work.replace("HUGE", huge), "too many steps");
    }
    assert_eq!(run("return #(''):rep(1e15)"), "0");
    fails("load((' '):rep(1e6))", "bytes at most");
}

#[test]
fn a_heavy_line_counts_as_many() {
    let looping = |size: &str, work: &str| {
        format!(
            "local s, twin = ('x'):rep({size}), ('x'):rep({size})
            local function work(...) for i = 1, 5000 do {work} end end
            work(table.unpack({{}}, 1, math.min({size}, 5000)))"
        )
    };
    for (size, work) in [
        ("8e3", "local _ = s .. 'x'"),
        ("5e5", "local _ = s == twin"),
        ("2e3", "utf8.len(s)"),
        ("200", "s:byte(1, -1)"),
        ("200", "pcall(utf8.codepoint, s .. '\\xff', 1, -1)"),
        ("5e3", "type(...)"),
    ] {
        assert_eq!(run(&looping("1", work)), "nil", "{work}");
        fails(&looping(size, work), "too many steps");
    }
}

#[test]
fn a_long_string_costs_nothing_to_lines_that_do_not_compare_it() {
    let code = "local text, count = ('ab'):rep(5e5), 0
        for i = 1, 10000 do if text:sub(i, i) == 'a' then count = count + 1 end end return count";
    assert_eq!(run(code), "5000");
}

#[test]
fn nothing_swallows_running_out_of_memory() {
    for hog in [
        "local s = 'x' while true do s = s .. s end",
        "local s = ('x'):rep(1e6) local _ = s..s..s..s..s..s..s..s..s..s..s..s",
        "('x'):rep(1e15)",
        "string.gsub(('x'):rep(1e3), '.', {x = ('y'):rep(1e5)})",
        "local t = {('x'):rep(1e4)} for i = 1, 30 do t = {t, t} end story.vars.x = t",
    ] {
        let mut story = FakeStory::default();
        let code = format!("pcall(function() {hog} end) story.say('survived')");
        let outcome = outcome(run_on(&runtime(&code), &mut story).1);
        assert!(outcome.starts_with("1: runaway: Lua passed the memory limit"), "{hog}: {outcome}");
        assert_eq!(story.events, [""; 0]);
    }
}

#[test]
fn garbage_does_not_count_as_memory() {
    let code =
        "local kept = ('x'):rep(2e4) for i = 1, 500 do local _ = kept .. i end return 'done'";
    let runtime = Runtime::new(Sources::from_texts([("a.lua", code)]), 60_000);
    assert_eq!(outcome(run_on(&runtime, &mut FakeStory::default()).1), "done");
}

#[test]
fn recursion_ends_in_an_error_on_any_thread() {
    let recurse = || {
        fails("local function f() f() end pcall(f)", "nested 5000 deep");
        fails("local function f() string.gsub('a', '.', f) end f()", "stack overflow");
        fails("local function f() table.sort({1, 2}, f) end f()", "stack overflow");
        fails("local function f() coroutine.wrap(f)() end f()", "stack overflow");
        fails(
            "local t = {} error(setmetatable(t, {__tostring = function() error(t) end}))",
            "stack overflow",
        );
        fails("string.find(('a'):rep(300), ('a?'):rep(300))", "too complex");
        let wide = format!(
            "local function f() local {}a print({}f()) end f()",
            "a, ".repeat(190),
            "1, ".repeat(50)
        );
        let roomy = Runtime::new(Sources::from_texts([("a.lua", wide.as_str())]), 64 << 20);
        let (mut call, stopped) = run_on(&roomy, &mut FakeStory::default());
        assert_eq!(outcome(stopped), "1: stack overflow");
        assert!(call.depth() > 4000 && call.visible_values(0).len() == 1);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(recurse).unwrap().join().unwrap();
}

#[test]
fn a_runaway_stops_at_the_same_place_in_a_used_state() {
    let code = "local t = {}
        for i = 1, math.huge do
          t['k' .. i % 50] = ('x'):rep(i % 700)
          for _ in pairs(t) do story.vars.i = i end
        end";
    let runtime = runtime(code);
    let stop = || {
        let mut story = FakeStory::default();
        (run_on(&runtime, &mut story).1, story.steps, story.lines.len(), story.values)
    };
    let first = stop();
    assert_eq!([stop(), stop()], [first.clone(), first]);
}
