//! Starting from a saved state, going back to one, and going on by running again.

use super::*;

const COUNTER: &str = "local count, big = 0, {}
    for i = 1, 3000 do big[i] = {i} end
    function bump(by)
      count = count + by
      big[3000][1] = big[3000][1] + 1
      string.leak = (string.leak or 0) + 1
      return {count, big[3000][1], string.leak, tostring({})}
    end";

/// All that the story can tell of a call, which is resumed after each stop until it ends.
fn trace(runtime: &Runtime, entry: Entry<'_>, breakpoints: &[(u32, u32)]) -> String {
    let mut story = FakeStory { breakpoints: breakpoints.into(), ..FakeStory::default() };
    story.values.insert("n".into(), 1.into());
    let (mut call, mut stops) = (runtime.start(entry, vec![2.into()]), Vec::new());
    while !matches!(stops.last(), Some((Stopped::Returned(_) | Stopped::Failed(_), _))) {
        let is_asked = matches!(stops.last(), Some((Stopped::Asked(..), _)));
        let reply = Vec::from_iter(is_asked.then(|| (stops.len() as i64).into()));
        stops.push((call.resume(&mut story, reply), call.depth()));
    }
    format!("{:?}", (stops, story.lines, story.steps, story.events, story.values))
}

#[test]
fn a_later_call_is_just_like_the_first() {
    let entry = Entry::Function(MAIN, "bump");
    for top_level in ["", "story.vars.n = story.vars.n + 1", "story.wait('x')"] {
        let code = format!("{COUNTER}\n{top_level}");
        let used = runtime(&code);
        for breakpoints in [&[][..], &[], &[(0, 1)], &[(0, 5)], &[]] {
            assert_eq!(
                trace(&used, entry, breakpoints),
                trace(&runtime(&code), entry, breakpoints)
            );
        }
    }
}

#[test]
fn a_limit_stops_a_saved_top_level_where_it_would_stop_a_new_one() {
    let stop = |runtime: &Runtime, steps| {
        let mut story = FakeStory { steps, ..FakeStory::default() };
        let mut call = runtime.start(Entry::Function(MAIN, "bump"), vec![1.into()]);
        (call.resume(&mut story, vec![]), call.visible_values(0).pop(), story.steps)
    };
    let used = runtime(COUNTER);
    stop(&used, 0);
    assert!(matches!(stop(&used, STEPS - 99).0, Stopped::Failed(_)));
    assert_eq!(stop(&used, STEPS - 99), stop(&runtime(COUNTER), STEPS - 99));
}

const WAITS: &str = "function go(by)
      local list = {3, 1, 2}
      table.sort(list, function(a, b) story.vars.n = story.vars.n + story.choose{'a'} return a < b end)
      local ok, why = pcall(function() return story.vars.missing end)
      coroutine.wrap(function() story.say(story.wait('x'), math.random(6), why) end)()
      return story.call('a') + by
    end";

#[test]
fn running_again_gives_what_resuming_gives() {
    let replaying = Runtime::new(Sources::from_texts([("a.lua", WAITS)]), MEMORY).replaying();
    for breakpoints in [&[][..], &[(0, 3), (0, 6)]] {
        let entry = Entry::Function(MAIN, "go");
        assert_eq!(
            trace(&replaying, entry, breakpoints),
            trace(&runtime(WAITS), entry, breakpoints)
        );
    }
}

#[test]
#[cfg(unix)]
fn a_snapshot_can_be_gone_back_to_many_times() {
    let code = "local all = {}
        for i = 1, 5000 do all[i] = {i} end
        local text = ('abc'):gsub('.', function(letter) return letter .. story.choose{'a'} end)
        all = #all
        for i = 1, 9000 do local _ = {i} end
        return text .. all";
    let (runtime, mut story) = (runtime(code), FakeStory::default());
    let (mut call, _) = run_on(&runtime, &mut story);
    let first = call.snapshot().unwrap();
    call.resume(&mut story, vec![1.into()]);
    let second = call.snapshot().unwrap();
    assert!(first.restore().is_none());
    drop(call);
    for (snapshot, replies, result) in [
        (&second, &[2, 3][..], "a1b2c35000"),
        (&first, &[4, 5, 6], "a4b5c65000"),
        (&second, &[7, 8], "a1b7c85000"),
    ] {
        let mut call = snapshot.restore().unwrap();
        let stops: Vec<_> = replies
            .iter()
            .map(|&reply: &i64| call.resume(&mut story, vec![reply.into()]))
            .collect();
        assert_eq!(stops.last(), Some(&Stopped::Returned(result.into())));
    }
}

#[test]
fn a_change_is_made_by_the_line_that_writes() {
    let mut story = FakeStory::default();
    run_on(&runtime("local function f()\n  return 1\nend\nstory.vars.x = f()"), &mut story);
    assert_eq!(story.acting_lines, [4]);
}
