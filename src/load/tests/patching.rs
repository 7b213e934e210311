//! An edit inside one knot or sequence skips linking, and gives just what a whole load gives.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::reloading::outcome;
use crate::engine::testing::{seeded, sources};
use crate::load::{Loader, load};
use crate::source::{SourceFile, Sources};

const WORLD: &str = r#"{"ink": ["s.ink"], "actions": [{"id": "main", "sequence": ["say 'One.'", "call talk"]},
    {"action": "wave", "if": "gold", "sequence": ["say 'Hi.'"]}, {"id": "warned", "sequence": ["say 'open"]}],
 "global_events": [{"id": "ring", "if": "gold > 1", "sequence": ["say 'Ding.'"]}, {"id": "knock", "sequence": ["say 'Who?'"]}],
 "rooms": [{"id": "hall", "short_desc": "{gold}", "action_on_entry": ["say 'In.'"],
    "connections": [{"direction": "up", "to": "hall", "if": "gold"}]}],
 "player": {"start_action": "main", "intro_text": "Go."}, "variables": {"gold": 0}}
--- z.json
{"global_events": [{"id": "knock", "sequence": ["say 'What?'"]}]}
--- s.ink
~ temp mood = 1
== talk
Hello. // A note.
* (asked) [Ask] {twice(gold)}
- (end) -> bye
== function twice(n)
~ return n * 2
== bye
~ temp last = 1
- (again) Bye {last}.
TODO: more
-> END
VAR silver = 0
== after
Never. -> DONE"#;

/// Whether the edit was taken up without linking.
#[track_caller]
fn is_patched(old: &str, new: &str) -> bool {
    assert!(WORLD.contains(old));
    let (mut loader, edited) = (Loader::default(), sources(&WORLD.replace(old, new)));
    let before = loader.load(&sources(WORLD)).world.unwrap();
    let after = loader.load(&edited);
    let is_patched = after.world.as_ref().is_some_and(|it| it.shares_declarations_with(&before));
    assert_eq!(outcome(after), outcome(load(&edited)), "{new}");
    is_patched
}

#[test]
fn an_edit_inside_one_sequence_or_knot_is_patched() {
    let edits = [
        ("One.", "The first."),
        ("\"call talk\"", "\"let n 2\", \"start wave\""),
        ("Hi.", ""),
        ("Ding.", "Ding, {gold} times."),
        ("In.", "Inside."),
        ("Hello.", "Good day.\nTODO: more warmth"),
        ("-> bye\n", "-> after\n\n"),
        ("n * 2", "n * 2 + gold"),
        ("Never. -> DONE", "Never."),
    ];
    edits.iter().for_each(|(old, new)| assert!(is_patched(old, new), "{new}"));
}

#[test]
fn an_edit_that_other_code_can_see_is_linked() {
    let edits = [
        ("'Hi.'", "target"),
        ("'One.'", "'One."),
        ("'One.'", "nothing"),
        ("Who?", "What?"),
        ("\"main\", \"sequence", "\"main <n>\", \"sequence"),
        ("Hello.", "Hello <>"),
        ("Hello.", "Hello {mood}."),
        ("Hello.", "Hello {TURNS()}."),
        ("Hello.", "/* Hello."),
        ("Hello.", "= stitch"),
        ("Hello.", "VAR copper = 0"),
        ("(asked)", "(told)"),
        ("-> bye\n", "-> bye.again\n"),
        ("-> bye\n", "-> bye "),
        ("== function", "//== function"),
        ("~ return", "~ gold++\n~ return"),
        ("twice(n)", "twice(ref n)"),
    ];
    edits.iter().for_each(|(old, new)| assert!(!is_patched(old, new), "{new}"));
}

static SAMPLES: LazyLock<Vec<Sources>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample_worlds");
    let names = ["cellar", "ferry", "frontier", "ink_starter", "lighthouse", "manor"];
    let samples = names.map(|name| crate::files::read(&folder.join(name)).unwrap().sources);
    samples.into_iter().chain([sources(WORLD)]).collect()
});

const TYPED: &[&str] = &[
    "",
    "",
    "s",
    " so ",
    "é",
    "1",
    "\n",
    "\", \"say 'Aside.'",
    "\"end\",",
    "\nTODO: more\n",
    "\n* [Or]\n",
    "//",
    "/*",
    "<>",
    "\n- (new)\n",
    "\n~ temp new = 1\n",
];

proptest! {
    #![proptest_config(seeded(24))]

    /// An edit that breaks the world is taken back, so that the next starts from one that loads.
    #[test]
    fn through_typing_in_the_code_of_the_samples(
        sample: Index,
        edits in prop::collection::vec((any::<[Index; 2]>(), 0..2_usize, select(TYPED)), 4),
    ) {
        let mut loader = Loader::default();
        let mut world = loader.load(sample.get(&SAMPLES)).world.unwrap();
        for ([routine, place], cut, typed) in edits {
            let (sources, spans) = (world.sources.own(), world.routines.iter().map(|it| it.span));
            let spans = Vec::from_iter(spans.filter(|it| sources.shared(it.file).is_some()));
            let span = *routine.get(&spans);
            let (file, length) = (sources.file(span.file), (span.end - span.start) as usize);
            let start = file.text().floor_char_boundary(span.start as usize + place.index(length + 1));
            let mut text = file.text().to_owned();
            text.replace_range(start..text.ceil_char_boundary(start + cut), typed);
            let edited = sources.with_file(span.file, &SourceFile::new(file.path(), text).into());
            let loaded = loader.load(&edited);
            world = loaded.world.clone().unwrap_or(world);
            prop_assert!(outcome(loaded) == outcome(load(&edited)), "{typed:?} at {}", file.locate(start as u32));
        }
    }
}
