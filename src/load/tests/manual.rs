//! The manual's examples load cleanly and play as it shows.

use super::{play, problems};
use crate::load::BLOCKS;

const LANGUAGE: &str = include_str!("../../../docs/language.md");
const FLOWS: &str = include_str!("../../../docs/flows.md");
const CHIVENTURE: &str = include_str!("../../../docs/chiventure.md");

fn fenced(page: &'static str, opening: &'static str) -> Vec<&'static str> {
    page.split(opening).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

#[test]
fn each_world_plays_as_its_transcript() {
    for page in [LANGUAGE, FLOWS, CHIVENTURE] {
        let (worlds, transcripts) = (fenced(page, "```json"), fenced(page, "```text"));
        assert!(!worlds.is_empty() && worlds.len() == transcripts.len());
        for (world, transcript) in worlds.into_iter().zip(transcripts) {
            problems(world, &[]);
            play(world, transcript);
        }
    }
}

#[test]
fn every_block_is_listed() {
    for name in BLOCKS.iter().map(|block| block.name) {
        assert!([' ', '`'].iter().any(|end| LANGUAGE.contains(&format!("`{name}{end}"))), "{name}");
    }
}
