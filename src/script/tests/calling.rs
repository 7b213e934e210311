use super::*;

fn call_function(code: &str, name: &str, args: Vec<Value>) -> String {
    let mut call = runtime(code).start(Entry::Function(MAIN, name), args);
    outcome(call.resume(&mut FakeStory::default(), Vec::new()))
}

fn events(code: &str) -> Vec<String> {
    let mut story = FakeStory::default();
    assert_eq!(outcome(run_on(&runtime(code), &mut story).1), "nil");
    story.events
}

#[test]
fn a_function_is_a_global_or_a_field_of_the_result() {
    assert_eq!(
        call_function("function f(a, b) return a + b end", "f", vec![1.into(), 2.into()]),
        "3"
    );
    assert_eq!(
        call_function("return {print = function() return 7 end}, print", "print", vec![]),
        "7"
    );
}

#[test]
fn a_missing_function_gets_advice() {
    let missing = call_function("function flare() end", "flair", vec![]);
    assert!(
        missing.starts_with("0: a.lua has no function `flair`") && missing.contains("`flare`"),
        "{missing}"
    );
    assert!(call_function("local function f() end", "f", vec![]).contains("it is `local`"));
}

#[test]
fn a_file_gets_its_arguments_and_then_so_does_foo() {
    for (code, result) in
        [("return select('#', ...)", "2"), ("function foo(a, b) return b end", "x")]
    {
        let mut call = runtime(code).start(Entry::File(MAIN), vec![Value::Nil, "x".into()]);
        assert_eq!(outcome(call.resume(&mut FakeStory::default(), Vec::new())), result);
    }
}

#[test]
fn a_snippet_is_an_expression_or_statements_and_reports_no_lines() {
    let cases = [
        ("1 + 1", "2"),
        ("local x = 2 return x", "2"),
        ("print", "function"),
        ("error('no')", "0: no"),
    ];
    for (code, result) in cases {
        let mut story = FakeStory::default();
        let stopped = runtime("").start(Entry::Snippet(code), vec![]).resume(&mut story, vec![]);
        assert_eq!((outcome(stopped).as_str(), story.lines.len()), (result, 0));
    }
}

#[test]
fn the_story_hears_what_the_script_does() {
    let code = "story.say('a', 1) story.say{1, 'b'} print(nil, 2) story.emit('ring', 1, {x = 2})
        story.give('key') story.remove(story.items.lamp) story.move('key', story.items.lamp)
        assert(story.has('lamp') and not story.has(story.items.key))";
    let expected = ["say a 1", "say [1, 'b']", "log nil\t2", "emit ring [1, {x: 2}]"];
    assert_eq!(
        events(code),
        [&expected[..], &["put key player", "put lamp nil", "put key lamp"]].concat()
    );
}

#[test]
fn entities_are_userdata_that_compare_and_serve_as_keys() {
    let code = "local lamp = story.items.lamp
        lamp.fuel = 3 lamp.fuel = lamp.fuel - 1 story.vars.gold = 5
        local seen = {[lamp] = 'yes'}
        local all = {type(lamp), seen[story.items.lamp], 'a ' .. lamp, story.items.none == nil}
        for _, handle in ipairs{lamp, story.vars, story.items} do
          for name, value in pairs(handle) do all[#all + 1] = name .. '=' .. value end
        end
        return all";
    let expected =
        "['userdata', 'yes', 'a lamp', true, 'fuel=2', 'gold=5', 'key=key', 'lamp=lamp']";
    assert_eq!(run(code), expected);
}

#[test]
fn requests_suspend_the_call_and_replies_resume_it() {
    let code = "local name, times = story.wait('knock', 'ring')
        local pick = story.choose{'Open', 2}
        return {name, times, pick, story.call('greet', pick)}";
    let mut story = FakeStory::default();
    let (mut call, stopped) = run_on(&runtime(code), &mut story);
    let asked = |request, line| Stopped::Asked(request, Line { file: MAIN, line, is_setup: false });
    assert_eq!(stopped, asked(Request::Wait(vec!["knock".into(), "ring".into()]), 1));
    let choose = Request::Choose(vec!["Open".into(), "2".into()]);
    assert_eq!(call.resume(&mut story, vec!["knock".into(), 3.into()]), asked(choose, 2));
    let greet = Request::Call { action: "greet".into(), args: vec![2.into()] };
    assert_eq!(call.resume(&mut story, vec![2.into()]), asked(greet, 3));
    assert_eq!(outcome(call.resume(&mut story, vec![true.into()])), "['knock', 3, 2, true]");
}

#[test]
fn a_wait_inside_a_coroutine_does_not_disturb_it() {
    let code = "local ask = coroutine.wrap(function() coroutine.yield(story.choose{'A'} + 1) end)
        return ask()";
    let mut story = FakeStory::default();
    let (mut call, _) = run_on(&runtime(code), &mut story);
    assert_eq!(outcome(call.resume(&mut story, vec![1.into()])), "2");
}

#[test]
fn values_are_copied_in_and_out() {
    let value = Value::map(
        [("a".into(), Value::list(vec![1.into(), Value::Float(1.0), entity("key").into()]))].into(),
    );
    let mut call = runtime("return ...").start(Entry::File(MAIN), vec![value.clone()]);
    assert_eq!(call.resume(&mut FakeStory::default(), vec![]), Stopped::Returned(value));
    assert_eq!(run("story.vars.t = {} story.vars.t[1] = 1 return story.vars.t"), "[]");
    assert_eq!(run("local shared = {1} return {shared, shared}"), "[[1], [1]]");
}

#[test]
fn what_the_story_cannot_hold_is_named() {
    fails("local t = {} t.t = t story.vars.x = t", "contains itself");
    fails("local t = {} for i = 1, 32 do t = {t} end story.vars.x = t", "nested more than 32");
    fails("story.vars.x = {print}", "a function");
    fails("story.vars.x = {1, nil, 3}", "a number as a key");
    fails("story.vars.x = {1, a = 2}", "a number as a key");
    fails("story.vars.x = {[true] = 1}", "a boolean as a key");
    fails("story.vars.x = 0/0", "NaN");
    fails("story.vars.x = '\\xff'", "not UTF-8");
    fails("return story.vars", "`story.vars` itself");
}

#[test]
fn misuse_of_the_story_is_explained() {
    fails("story:say('a')", "with a dot");
    fails("story.room = 'hall'", "story.teleport");
    fails("story.choose{}", "needs a list");
    fails("story.give(nil)", "an entity or its id");
    fails("return story.items[1]", "indexed by name");
    fails("coroutine.yield()", "only a coroutine");
    assert_eq!(run("return select(2, pcall(function() return story.vars.x end))"), "a.lua:1: no x");
}

#[test]
fn a_failure_has_its_line_apart_from_its_message() {
    assert_eq!(run("\nerror('stop: 3')"), "2: stop: 3");
    assert_eq!(
        run("local _, e = pcall(function() error('x') end)\nerror(e)"),
        "2: x (from a.lua:1)"
    );
    assert_eq!(run("error{code = 1}"), "1: error: {code: 1}");
    assert_eq!(
        run("error(setmetatable({}, {__tostring = function() return 'own' end}))"),
        "1: own"
    );
    assert_eq!(run("string.rep()"), "1: bad argument #1 to 'rep' (string expected, got no value)");
}

#[test]
fn rolls_are_named_after_their_function() {
    let code = "math.randomseed(1) math.random()
        local function hit() return 1 + math.random(6) end
        local alias = hit alias()";
    assert_eq!(events(code), ["roll 0  Fraction", "roll 0 hit Between(1, 6)"]);
    fails("math.random(2, 1)", "interval is empty");
}
