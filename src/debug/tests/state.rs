use super::{Author, assert_holds};
use crate::debug::{StateNode, StateTree};
use crate::engine::Save;

const TALK: &str = r#"{"ink": ["talk.ink"], "player": {"start_action": "hub"}}
--- talk.ink
LIST clues = knife, (note), stain
VAR trust = 0
=== hub
<- gossip
~ trust += 1
* (bold) [Accuse]
  ~ clues += knife
  -> hub
+ {bold} [Leave] -> END
= gossip
* {trust == 0} [Ask about the cook] Not her. -> hub
* [Ask about the maid] Nor her. -> hub"#;

/// The rows under the node that these labels lead to.
fn rows(author: &mut Author, labels: &[&str]) -> Vec<String> {
    let tree: StateTree = author.session.view().state;
    let open = |nodes: Vec<StateNode>, label: &&str| {
        let node = nodes.into_iter().find(|node| node.label == *label).unwrap();
        (0..node.children).map(|index| tree.child(&node, index).unwrap()).collect()
    };
    let row = |node: StateNode| {
        format!(
            "{} {}{}",
            node.label,
            node.value.unwrap_or_default(),
            if node.is_changed { "*" } else { "" }
        )
    };
    labels.iter().fold(tree.roots(), open).into_iter().map(row).collect()
}

#[test]
fn ink_shows_read_counts_by_place_and_lists_by_item() {
    let mut author = Author::new(TALK);
    author.type_in("Accuse");
    assert_eq!(rows(&mut author, &["read counts", "hub"]), ["bold 1*", "gossip 2*"]);
    assert_eq!(
        rows(&mut author, &["variables", "clues"]),
        ["knife true*", "note true", "stain false"]
    );
}

#[test]
fn why_leads_from_a_read_count_to_its_place() {
    assert_holds(&Author::new(TALK).type_in(":why Leave"), &["is hidden", "talk.ink:6"]);
}

#[test]
fn a_save_keeps_the_choices_that_ink_has_gathered() {
    let mut author = Author::new(TALK);
    author.type_in("Ask about the maid; :undo");
    let save = author.session.machine().save().to_json();
    let mut loaded =
        Author::new(&TALK.replace("= gossip\n", "= gossip\nPsst.\n").replace("cook", "cook?"));
    loaded.session.load(Save::from_json(&save).unwrap(), "load");
    let labels: Vec<_> =
        loaded.session.machine().options().into_iter().map(|it| it.label).collect();
    assert_eq!(labels, ["Ask about the cook?", "Ask about the maid", "Accuse"]);
    assert_holds(&loaded.type_in("1"), &["Not her."]);
}

#[test]
fn things_open_into_what_they_hold() {
    let mut author = Author::new(
        r#"{"uses": ["standard"], "player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["box"]}],
            "items": [{"id": "box", "container": true}, {"id": "jar", "in": "box", "container": true}, {"id": "fig", "in": "jar"}]}"#,
    );
    assert_eq!(
        rows(&mut author, &["room", "contents", "box", "contents", "jar", "contents"]),
        ["fig "]
    );
}

#[test]
fn the_last_input_is_marked_whether_or_not_a_view_was_made_before_it() {
    let mut author = Author::new(super::STORY);
    author.type_in("fight; shop; Work");
    assert_eq!(rows(&mut author, &["variables"]), ["hp 6", "gold 1*"]);
    author.type_in("fight");
    assert_eq!(rows(&mut author, &["variables"]), ["hp 2*", "gold 1"]);
}
