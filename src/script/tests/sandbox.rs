use super::*;

#[test]
fn nothing_leads_outside() {
    let absent = "io or os or debug or package or dofile or loadfile or string.dump or ('').dump";
    assert_eq!(run(&format!("return {absent} or _G.io or load('return os')()")), "nil");
    assert!(run("return select(2, load('\\27Lua'))").contains("binary chunk"));
    fails("os.time()", "no files, clock");
    fails("setmetatable({}, {__gc = print})", "`__gc` is not available");
    fails("string.format('%p', {})", "`%p` is not available");
}

#[test]
fn nothing_lasts_from_one_call_to_the_next() {
    for place in [
        "_G",
        "_ENV",
        "string",
        "math",
        "table",
        "utf8",
        "coroutine",
        "story",
        "getmetatable('')",
        "getmetatable('').__index",
        "load('return _G')()",
        "require('b')",
        "require('math')",
    ] {
        let code = format!("local was = {place}.mark rawset({place}, 'mark', 1) return was");
        let sources = Sources::from_texts([("a.lua", code.as_str()), ("b.lua", "return {}")]);
        let runtime = Runtime::new(sources, MEMORY);
        for _ in 0..2 {
            assert_eq!(outcome(run_on(&runtime, &mut FakeStory::default()).1), "nil", "{place}");
        }
    }
    assert_eq!(
        run("return {getmetatable(story), getmetatable(story.vars)}"),
        "['story', 'entity']"
    );
}

#[test]
fn a_string_method_lasts_for_its_call() {
    let runtime = runtime("function string.twice(s) return s .. s end return ('a'):twice()");
    assert_eq!(outcome(run_on(&runtime, &mut FakeStory::default()).1), "aa");
    let mut later = runtime.start(Entry::Snippet("('a').twice"), vec![]);
    assert_eq!(outcome(later.resume(&mut FakeStory::default(), vec![])), "nil");
}

#[test]
fn calls_in_progress_share_nothing() {
    let runtime = runtime("mine = ... story.wait('x') return mine");
    let mut story = FakeStory::default();
    let mut calls = [1, 2].map(|n| runtime.start(Entry::File(MAIN), vec![n.into()]));
    calls.iter_mut().for_each(|call| drop(call.resume(&mut story, vec![])));
    assert_eq!(calls.map(|mut call| outcome(call.resume(&mut story, vec![]))), ["1", "2"]);
}

#[test]
fn require_finds_only_the_worlds_lua() {
    let require = |name: &str| {
        let code = format!("local m = require('{name}') return m == require('{name}') and m[1]");
        let sources = Sources::from_texts([
            ("a.lua", code.as_str()),
            ("lib/dice.lua", "return {(require('near'))}"),
            ("lib/near.lua", "return math.abs(-1)"),
            ("loop.lua", "require 'loop'"),
            ("pack/init.lua", "return {2}"),
            ("world.json", "return {3}"),
        ]);
        outcome(run_on(&Runtime::new(sources, MEMORY), &mut FakeStory::default()).1)
    };
    assert_eq!(
        ["lib.dice", "LIB/dice", "./lib/dice.lua", "pack"].map(require),
        ["1", "1", "1", "2"]
    );
    for name in ["../a", "/lib/dice", "world.json", "os"] {
        assert!(require(name).contains("there is no module"), "{name}");
    }
    assert!(require("lib.dise").contains("lib/dice.lua"));
    assert!(require("loop").contains("still loading"));
}

#[test]
fn require_gives_the_path_too_and_the_globals() {
    let code = "local m, path = require 'b' return {m, path, select('#', require 'b'), require '_G' == _G}";
    let sources = Sources::from_texts([("a.lua", code), ("b.lua", "return {...}")]);
    let stopped = run_on(&Runtime::new(sources, MEMORY), &mut FakeStory::default()).1;
    assert_eq!(outcome(stopped), "[['b', 'b.lua'], 'b.lua', 1, true]");
}

#[test]
fn missing_libraries_are_stood_in_for_only_where_a_module_would_fail() {
    let after = |module: &str, code: &str| {
        let code = format!("require 'b' return {code}");
        let sources = Sources::from_texts([("a.lua", code.as_str()), ("b.lua", module)]);
        outcome(run_on(&Runtime::new(sources, MEMORY), &mut FakeStory::default()).1)
    };
    for module in ["sep = _G.package.config:sub(1, 1)", "local out = io.stdout", "require 'debug'"]
    {
        assert_eq!(after(module, "type(os)"), "table", "{module}");
        assert!(after(module, "io.open('a.lua')").contains("`io.open` is not available"));
    }
    for module in
        ["seed = os and os.time()", "if debug then debug.x() end", "function f() io.write() end"]
    {
        assert_eq!(after(module, "os or io or debug or package"), "nil", "{module}");
    }
}

#[test]
fn each_builtin_prints_as_itself() {
    let code =
        "local seen, count = {[tostring((ipairs{}))] = 1, [tostring((utf8.codes ''))] = 1}, 2
        for _, library in ipairs{_G, string, table, math, utf8, coroutine, story} do
          for _, value in pairs(library) do
            if type(value) == 'function' and not seen[value] then
              assert(not seen[tostring(value)])
              seen[tostring(value)], seen[value], count = 1, 1, count + 1
            end
          end
        end
        return count > 100 and tostring(setmetatable({}, {__name = 'Point'})):match('^Point: 0x')";
    assert_eq!(run(code), "Point: 0x");
}

#[test]
fn next_takes_linear_time() {
    for work in [
        "for k, v in next, t do for _ in next, v do end end",
        "for k in next, t do assert(next(t)) end",
        "while next(t) do t[next(t)] = nil end",
        "for k in next, t do t[k] = nil; next(t, k); next(t) end",
    ] {
        assert_eq!(
            run(&format!("local t = {{}} for i = 1, 2000 do t['k' .. i] = {{a = 1}} end {work}")),
            "nil"
        );
    }
}

#[test]
fn next_sees_keys_that_were_added() {
    for between in ["", "setmetatable({}, t)"] {
        for add in ["t.a = 1", "rawset(t, 'a', 1)"] {
            let code = format!(
                "local t = {{}} for i = 1, 20 do t['k' .. i] = i end for i = 1, 20 do next(t) end
                {add} {between} return next(t)"
            );
            assert_eq!(run(&code), "a");
        }
    }
}

#[test]
fn tables_are_walked_in_one_order() {
    let table = "local first, second = {}, function() end
        local t = {'a', 'b', [second] = 'k', [first] = 'j', [true] = 'h', z = 'g', y = 'f',
          [10] = 'c', [0] = 'd', [0.5] = 'e', [story.player] = 'i'} local s = ''";
    for walk in ["pairs(t)", "next, t"] {
        for body in ["", "t[k] = nil", "next({1, 2}, 1)", "t[k] = nil next(t)"] {
            let code = format!("{table} for k, v in {walk} do s = s .. v {body} end return s");
            assert_eq!(run(&code), "abcdefghijk", "{walk} {body}");
        }
        let skip =
            format!("{table} for _, v in {walk} do s = s .. v t.y, t[first] = nil end return s");
        assert_eq!(run(&skip), "abcdeghik");
    }
    assert_eq!(
        run("local f = pairs{} return {next{} == nil, f({a = 1, b = 2}, 'a')}"),
        "[true, 'b', 2]"
    );
}

#[test]
fn sorting_keeps_ties_in_order() {
    let code = "local t = {} for i = 1, 300 do t[i] = i end
        table.sort(t, function(a, b) return a % 3 < b % 3 end)
        return {t[1], t[2], t[100], t[101], t[300]}";
    assert_eq!(run(code), "[3, 6, 300, 1, 299]");
}

#[test]
fn text_has_no_addresses() {
    let code = "return {#('x'):rep(5000), tostring({}), ('%%%5s'):format({}), tostring(pairs), tostring(type),
        tostring(coroutine.running()), collectgarbage('count')}";
    let used = runtime(code);
    let again = || outcome(run_on(&used, &mut FakeStory::default()).1);
    assert_eq!([again(), again()], [run(code), run(code)]);
    assert_eq!(run("return tostring({}) ~= tostring({})"), "true");
}

#[test]
fn weak_tables_keep_their_entries() {
    let code = "local weak = setmetatable({{}}, {__mode = 'v'})
        for i = 1, 20000 do local _ = {} end return #weak";
    assert_eq!(run(code), "1");
}
