use super::*;

fn paused_at(line: u32, code: &str) -> (Call, FakeStory) {
    let mut story = FakeStory { breakpoints: vec![(0, line)], ..FakeStory::default() };
    let (call, stopped) = run_on(&runtime(code), &mut story);
    assert_eq!(stopped, Stopped::Paused, "{code}");
    (call, story)
}

/// Each frame as `name:line` and its named bindings.
fn frames(call: &mut Call) -> Vec<String> {
    let frame = |frame: &Frame| {
        let named = frame
            .bindings
            .iter()
            .filter(|it| it.kind != BindingKind::Temporary && it.name != "_ENV");
        let bindings: String =
            named.map(|slot| format!(" {}={}", slot.name, slot.value.text)).collect();
        format!("{}:{}{bindings}", frame.name, frame.line)
    };
    let frames: Vec<String> = call.inspect().frames.iter().map(frame).collect();
    assert_eq!(call.depth(), frames.len());
    frames
}

#[test]
fn definitions_are_not_reported_and_setup_is_marked() {
    let code = "local n = 1
        function unused()
        end
        function f()
          return n
        end";
    let mut story = FakeStory::default();
    runtime(code).start(Entry::Function(MAIN, "f"), vec![]).resume(&mut story, vec![]);
    let lines: Vec<_> = story.lines.iter().map(|line| (line.line, line.is_setup)).collect();
    assert_eq!(lines, [(1, true), (5, false)]);
}

#[test]
fn a_stop_fires_wherever_the_line_is_and_changes_nothing() {
    let callers = [
        "pcall(f)",
        "coroutine.wrap(f)()",
        "coroutine.resume(coroutine.create(f))",
        "table.sort({1, 2}, f)",
        "string.gsub('a', '.', f)",
        "tostring(setmetatable({}, {__index = f}).x)",
        "do local x <close> = setmetatable({}, {__close = f}) end",
    ];
    for caller in callers {
        let code = format!("local n = 0 local function f()\nn = n + 1\nend\n{caller}\nreturn n");
        let (mut call, mut story) = paused_at(2, &code);
        assert_eq!(
            frames(&mut call),
            ["f:2 n=0", "(top level):4 n=0 f=function a.lua:1"],
            "{caller}"
        );
        assert_eq!(outcome(call.resume(&mut story, vec![])), "1");
    }
}

#[test]
fn a_stop_fires_in_a_module_and_after_a_wait() {
    let sources =
        Sources::from_texts([("a.lua", "story.wait('x')\nrequire 'b'"), ("b.lua", "return 1")]);
    let mut story = FakeStory { breakpoints: vec![(1, 1)], ..FakeStory::default() };
    let (mut call, _) = run_on(&Runtime::new(sources, MEMORY), &mut story);
    assert_eq!(call.resume(&mut story, vec![]), Stopped::Paused);
    assert_eq!(frames(&mut call), ["(top level):1 ...=\"b\" ...=\"b.lua\"", "(top level):2"]);
}

#[test]
fn slots_have_their_kinds_and_tables_can_be_cyclic() {
    let code = "local up = 1.5
        local function f(who, ...)
          local t = {10, name = 'x', ['a b'] = up} t.me = t
          for i = 1, 1 do
            return t
          end
        end
        f(story.items.lamp, true)";
    let stack = paused_at(5, code).0.inspect();
    let bindings = stack.frames[0].bindings.iter();
    let bindings: Vec<_> =
        bindings.map(|it| format!("{:?} {} {}", it.kind, it.index, it.value.text)).collect();
    assert_eq!(bindings[..2], ["Argument 1 <item lamp>", "Local 2 {4 entries}"]);
    assert_eq!(bindings[5..], ["Local 6 1", "Vararg 1 true", "Upvalue 1 1.5"]);
    let entries = &stack.tables[0].entries;
    let keys: Vec<_> = entries.iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["[1]", "[\"a b\"]", "me", "name"]);
    assert_eq!(entries[2].1.table, Some(0));
}

#[test]
fn a_large_table_is_copied_in_part() {
    let stack = paused_at(2, "local t = {} for i = 1, 1500 do t[i] = i end\nreturn").0.inspect();
    assert_eq!((stack.tables[0].entries.len(), stack.tables[0].omitted), (1000, 500));
}

#[test]
fn a_failure_keeps_its_frames_even_in_a_coroutine() {
    for caller in ["f(7)", "coroutine.wrap(f)(7)"] {
        let code = format!("function f(n)\nlocal box\nreturn box.size + n\nend\n{caller} f = nil");
        let mut story = FakeStory::default();
        let (mut call, stopped) = run_on(&runtime(&code), &mut story);
        assert_eq!(outcome(stopped.clone()), "3: attempt to index a nil value (local 'box')");
        assert_eq!(frames(&mut call), ["f:3 n=7 box=nil", "(top level):5"]);
        assert_eq!(call.evaluate(&mut story, 0, "n * 2"), Ok(14.into()));
        assert_eq!(call.resume(&mut story, vec![]), stopped);
    }
}

#[test]
fn evaluation_reads_and_writes_the_frame() {
    let code = "local up, x = 1, 'outer' g = 5
        local function f(x, none)
          return up + x + g
        end
        return 0 + ({f(2)})[1]";
    let (mut call, mut story) = paused_at(3, code);
    let mut evaluate =
        |frame, code| call.evaluate(&mut story, frame, code).map(|it| it.to_string());
    assert_eq!(
        evaluate(0, "{up, x, g, none == nil, math.max(1, 2)}").unwrap(),
        "[1, 2, 5, true, 2]"
    );
    assert_eq!(evaluate(1, "x .. f(0)").unwrap(), "outer6");
    assert_eq!(evaluate(0, "up, x, g = 10, 20, 30").unwrap(), "nil");
    assert_eq!(evaluate(0, "x.y").unwrap_err(), "attempt to index a number value (variable 'x')");
    assert!(evaluate(0, "story.win()").unwrap_err().contains("cannot wait"));
    assert!(evaluate(2, "1").is_err());
    // Lua trusts what is in its own bindings, so they are out of reach.
    assert_eq!(evaluate(1, "_ENV['(temporary)']").unwrap(), "nil");
    assert_eq!(evaluate(0, "while true do end").unwrap_err(), "too many steps");
    story.steps = 0;
    assert_eq!(outcome(call.resume(&mut story, vec![])), "60");
}

#[test]
fn visible_values_are_the_innermost_of_each_name() {
    let code = "local a, b, f = 1, {2}, 3\nlocal a, f = 'new', print\nreturn";
    let values = paused_at(3, code).0.visible_values(0);
    assert_eq!(values, [("b".into(), Value::list(vec![2.into()])), ("a".into(), "new".into())]);
}

#[test]
fn looking_leaves_no_trace() {
    let code = "local t = setmetatable({}, {__index = error, __pairs = error, __tostring = error})
        return tostring({})";
    let (mut call, mut story) = paused_at(2, code);
    let mut unseen = FakeStory::default();
    let expected = run_on(&runtime(code), &mut unseen).1;
    call.inspect();
    call.visible_values(0);
    call.evaluate(&mut FakeStory::default(), 0, "tostring({}) .. ('x'):rep(99999)").unwrap();
    assert_eq!((call.resume(&mut story, vec![]), story.steps), (expected, unseen.steps));
}

#[test]
fn an_abandoned_call_does_nothing_more() {
    let code = "local x <close> = setmetatable({}, {__close = function() story.say('closed') end})
        pcall(string.gsub, 'a', '.', story.wait) story.say('after')";
    let (runtime, mut story) = (runtime(code), FakeStory::default());
    for _ in 0..500 {
        assert!(matches!(run_on(&runtime, &mut story).1, Stopped::Asked(..)));
    }
    drop(runtime);
    assert_eq!(story.events, [""; 0]);
}
