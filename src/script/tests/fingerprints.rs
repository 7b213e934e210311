use std::hash::{DefaultHasher, Hasher};

use super::*;

/// The hash after the first wait has had a reply, at the next wait or at line 2.
fn hash_after(code: &str, reply: i64) -> Option<u64> {
    let code = format!("local pick = story.choose{{'a', 'b'}} == 1 {code}");
    let mut story = FakeStory { breakpoints: vec![(0, 2)], ..FakeStory::default() };
    let (mut call, _) = run_on(&runtime(&code), &mut story);
    assert!(matches!(
        call.resume(&mut story, vec![reply.into()]),
        Stopped::Asked(..) | Stopped::Paused
    ));
    let mut hasher = DefaultHasher::new();
    call.fingerprint(&mut hasher).then(|| hasher.finish())
}

#[test]
fn hidden_state_is_in_the_hash() {
    for code in [
        "getmetatable('').n = pick story.wait 'x'",
        "string.n = pick string = nil story.wait 'x'",
        "if pick then math.pi = nil end story.wait 'x'",
        "if pick then story.wait 'x' else story.wait 'x' end",
        "local a, b = {}, {} if pick then a, b = b, a end story.wait 'x' return next{[a] = 1, [b] = 2}",
        "local function new() local n = 0 return function() n = n + 1 end, function() return n end end \
         local _, get = new() local add, own = new() get = pick and own or get _, own = nil story.wait 'x' add() get()",
        "local t = {a = 1, c = 1} if pick then t.b = 1 end next(t, 'a') t.b = 1 story.wait 'x' return next(t, 'c')",
        "local x <close> = setmetatable({pick}, {__close = print}) story.wait 'x'",
        "for i = 1, pick and 2 or 3 do\nprint(i) end",
        "local n = pick\nreturn function() return n end",
        "local a, b = 1, pick story.wait 'x' a = ... return b",
        "local t = {pick, story.wait 'x'} return t",
    ] {
        let hashes = [1, 2].map(|reply| hash_after(code, reply).expect(code));
        assert_ne!(hashes[0], hashes[1], "{code}");
        assert_eq!(hash_after(code, 1), Some(hashes[0]), "{code}");
    }
}

#[test]
fn values_that_are_never_read_again_are_not() {
    for code in [
        "local old = {pick} story.wait 'x'",
        "local n = pick and 1 or 2 n = n * 0\nreturn n",
        "local n = pick\nn = 5 return n",
        "pcall(function() story.wait 'x' end)",
    ] {
        assert_eq!(hash_after(code, 1).expect(code), hash_after(code, 2).expect(code), "{code}");
    }
}

#[test]
fn what_is_out_of_sight_has_no_hash() {
    for code in [
        "coroutine.wrap(story.wait)('x')",
        "('a'):gsub('.', story.wait)",
        "load('story.wait(1)')()",
    ] {
        assert_eq!(hash_after(&format!(";{code}"), 1), None, "{code}");
    }
}
