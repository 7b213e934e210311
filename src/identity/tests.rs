use super::{Ids, Item, Kind, Mapping, Outline, Position, align};
use crate::engine::testing::world;

/// The new position of each old line: `?` after a guess, and `-` for one that is gone.
fn aligned(old: &str, new: &str) -> String {
    let items = |text: &str| -> Vec<Item> {
        let item = |line: &str| match line.split_once('=') {
            Some((id, text)) => Item::new(Kind::Line, Some(id), text),
            None => Item::new(Kind::Line, None, line),
        };
        text.split('|').map(item).collect()
    };
    let shown = align(&items(old), &items(new)).into_iter().map(|found| match found {
        Some(found) => format!("{}{}", found.index, if found.is_certain { "" } else { "?" }),
        None => "-".into(),
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn lines_are_followed_by_id_then_text_then_likeness_then_position() {
    assert_eq!(aligned("a|b|c", "c|new|a|b"), "2 3 0");
    assert_eq!(aligned("x=Hello|Bye", "Bye|x=Good day"), "1 0");
    assert_eq!(aligned("a|Take teh purse|b", "a|new|Take the purse|b"), "0 2? 3");
    assert_eq!(aligned("a|old|b", "a|fresh|b"), "0 1? 2");
    assert_eq!(aligned("a|old|b", "a|b"), "0 - 1");
}

#[test]
fn repeats_are_told_apart_by_their_neighbours() {
    assert_eq!(aligned("a|go|b|go", "n|go|a|go|b|go"), "2 3 4 5");
    assert_eq!(aligned("a|go|b|go", "a|b|go"), "0 - 1 2");
    assert_eq!(aligned("a|go|b", "a|go|go|b"), "0 1? 3");
}

/// Whether the last wait of the old sequence is found, as which wait of the new, and how surely.
fn last_wait(old: &str, new: &str) -> Option<(usize, bool)> {
    let outline = |sequence: &str| {
        let block = |part: &str| match part.strip_prefix('?') {
            Some(labels) => {
                let options: Vec<_> =
                    labels.split(',').map(|it| format!(r#"{{"option": "{it}"}}"#)).collect();
                format!(r#"{{"block": "player_choice", "options": [{}]}}"#, options.join(","))
            }
            None => format!(r#""say '{part}'""#),
        };
        let blocks: Vec<_> = sequence.split(' ').map(block).collect();
        let world = world(&format!(r#"{{"player": {{"start_action": [{}]}}}}"#, blocks.join(",")));
        Outline::of_routine(world.routine(world.hooks.start_action.unwrap()), &world.sources)
    };
    let waits = |outline: &Outline| -> Vec<Position> {
        outline.iter().filter(|(_, it)| it.kind() == Kind::Wait).map(|(at, _)| at).collect()
    };
    let old = outline(old);
    let mapping = Mapping::new(&old, outline(new));
    let found = mapping.find(*waits(&old).last().unwrap())?;
    Some((waits(&mapping.new).iter().position(|&at| at == found.at).unwrap(), found.is_certain))
}

#[test]
fn a_wait_is_known_by_its_options() {
    assert_eq!(last_wait("a ?Bye", "?Hello a ?Bye"), Some((1, true)));
    assert_eq!(last_wait("?Hello a ?Bye", "a ?Bye"), Some((0, true)));
    assert_eq!(last_wait("a ?Yes,No", "?Hello b ?No,Maybe,Yes"), Some((1, true)));
    assert_eq!(last_wait("a ?On b ?On", "c ?On a ?On b ?On"), Some((2, true)));
    assert_eq!(last_wait("a ?Bye", "a ?Farewell"), Some((0, false)));
    assert_eq!(last_wait("a ?On b", "?On a ?On,Back b").map(|it| it.1), Some(false));
    assert_eq!(last_wait("?Hello a ?Bye", "?Hello a"), None);
}

#[test]
fn ids_depend_on_the_text_alone_and_an_authors_wins() {
    let mut ids = Ids::new("gate");
    let given = [(None, "Halt."), (Some("guard_2"), "Go on."), (None, " Halt. ")];
    let [first, own, repeat] = given.map(|(id, text)| ids.next(id, text));
    assert_eq!((&*first, &*own), ("gate-4c35b242", "guard_2"));
    assert_eq!(repeat, first + "-2");
}
