//! The same story in Clew and in bladeink. Both must end with the gold that the picks earn.

use clew::bench::Driver;

use crate::support::story::{Language, Story};
use crate::support::{faster, growth, medians, seconds, time};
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

/// The story in each language, with a word for its rows.
fn stories() -> [(Story, &'static str); 2] {
    [(Language::Json, "JSON"), (Language::Ink, "ink")]
        .map(|(language, name)| (Story { language, ..Story::new(SCENES) }, name))
}

pub fn open() {
    for (story, name) in stories() {
        let (folder, source) = (on_disk(story), story.ink());
        let round = || [seconds(|| Driver::open(folder.path())), seconds(|| Ink::open(&source))];
        faster(&format!("Source text to first wait, {name}"), medians(ROUNDS, round), 15.0);
    }
}

pub fn play() {
    let picks = Story::picks(INPUTS);
    for (story, name) in stories() {
        let (folder, source) = (on_disk(story), story.ink());
        let round = || {
            // Each plays straight after its own load, or the other's would have emptied the caches.
            let mut driver = Driver::open(folder.path());
            let ours = seconds(|| crate::play(&mut driver, &picks));
            let mut ink = Ink::open(&source);
            let times = [ours, seconds(|| ink.play(&picks))];
            assert_eq!([driver.integer("gold"), ink.gold()], [story.gold(&picks); 2]);
            times
        };
        faster(&format!("10,000 choices, with history, {name}"), medians(ROUNDS, round), 15.0);
    }
}

pub fn edit() {
    let reword: fn(&mut Story) = |story| story.draft += 1;
    let rework: fn(&mut Story) = |story| story.first_gain += 1;
    for (story, name) in stories() {
        for (what, edit, target) in [("wording", reword, 50.0), ("early logic", rework, 20.0)] {
            let mut played = Played::new(story, INPUTS);
            let round = || {
                let ours = played.reload_after(edit);
                let (source, mut ink) = (played.story.ink(), None);
                let theirs = seconds(|| ink.insert(Ink::open(&source)).play(&played.picks));
                assert_eq!(ink.unwrap().gold(), played.story.gold(&played.picks));
                [ours, theirs]
            };
            faster(
                &format!("An edit of {what}, 10,000 in, {name}"),
                medians(ROUNDS, round),
                target,
            );
        }
        let mut sizes = [1, 10]
            .map(|times| Played::new(Story { scenes: SCENES * times, ..story }, INPUTS * times));
        let times = medians(ROUNDS, || sizes.each_mut().map(|played| played.reload_after(reword)));
        growth(&format!("Rewording at 10x story and history, {name}"), times, time, 2.0);
        let read = |played: &Played| {
            seconds(|| std::fs::read_to_string(played.story.path(played.folder.path())))
        };
        let [small, large] = medians(ROUNDS, || sizes.each_ref().map(read)).map(time);
        println!("    Reading the file alone takes {small} and {large}.");
    }
}

/// A story in one file, played for some inputs.
struct Played {
    story: Story,
    picks: Vec<usize>,
    folder: tempfile::TempDir,
    driver: Driver,
}

impl Played {
    fn new(story: Story, inputs: usize) -> Self {
        let (folder, picks) = (on_disk(story), Story::picks(inputs));
        let mut driver = Driver::open(folder.path());
        crate::play(&mut driver, &picks);
        Self { story, picks, folder, driver }
    }

    /// Seconds from the edited file on disk to the view that the studio would draw.
    fn reload_after(&mut self, edit: fn(&mut Story)) -> f64 {
        let old_line = self.story.line(0);
        edit(&mut self.story);
        self.story.write(self.folder.path());
        let time = seconds(|| self.driver.line(":reload"));
        assert_eq!(self.driver.integer("gold"), self.story.gold(&self.picks));
        assert!(old_line == self.story.line(0) || !self.driver.has_said(&old_line));
        time
    }
}
