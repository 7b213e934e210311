//! The same story in Clew and in bladeink. Both must end with the gold that the picks earn.

use clew::bench::Desk;

use crate::support::story::Story;
use crate::support::{faster, medians, seconds};
use crate::{INPUTS, SCENES, on_disk};

const ROUNDS: usize = 9;

struct Ink(bladeink::story::Story);

impl Ink {
    fn open(source: &str) -> Self {
        let compiled = bladeink_compiler::Compiler::new().compile(source).unwrap();
        let mut story = bladeink::story::Story::new(&compiled).unwrap();
        story.continue_maximally().unwrap();
        Self(story)
    }

    fn play(&mut self, picks: &[usize]) -> usize {
        let choose = |&pick: &usize| {
            self.0.choose_choice_index(pick).unwrap();
            self.0.continue_maximally().unwrap().len()
        };
        picks.iter().map(choose).sum()
    }

    fn gold(&self) -> i64 {
        self.0.get_variable("gold").unwrap().coerce_to_int().unwrap().into()
    }
}

pub fn open() {
    let story = Story::new(SCENES);
    let (folder, source) = (on_disk(story), story.ink());
    let round = || [seconds(|| Desk::open(folder.path())), seconds(|| Ink::open(&source))];
    faster("Source text to first wait", medians(ROUNDS, round), 10.0);
}

pub fn play() {
    let (story, picks) = (Story::new(SCENES), Story::picks(INPUTS));
    let (folder, source) = (on_disk(story), story.ink());
    let round = || {
        let (mut desk, mut ink) = (Desk::open(folder.path()), Ink::open(&source));
        let times = [seconds(|| crate::play(&mut desk, &picks)), seconds(|| ink.play(&picks))];
        assert_eq!([desk.integer("gold"), ink.gold()], [story.gold(&picks); 2]);
        times
    };
    faster("10,000 choices, with history", medians(ROUNDS, round), 10.0);
}

pub fn edit() {
    faster("An edit to ready again, 10,000 inputs in", edit_among(1), 10.0);
    faster("The same, with 1 of 50 files changed", edit_among(50), 30.0);
}

fn edit_among(files: usize) -> [f64; 2] {
    let (mut story, picks) = (Story { files, ..Story::new(SCENES) }, Story::picks(INPUTS));
    let folder = on_disk(story);
    let mut desk = Desk::open(folder.path());
    crate::play(&mut desk, &picks);
    medians(ROUNDS, || {
        story.first_gain += 1;
        story.write_file(folder.path(), 0);
        let (source, mut ink) = (story.ink(), None);
        let times = [
            seconds(|| desk.line(":reload")),
            seconds(|| ink.insert(Ink::open(&source)).play(&picks)),
        ];
        assert_eq!([desk.integer("gold"), ink.unwrap().gold()], [story.gold(&picks); 2]);
        times
    })
}
