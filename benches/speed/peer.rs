//! bladeink, in a process of its own. In one heap, each engine would pay for the other's garbage.

use std::io::{BufRead, BufReader, Write, stdin};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::seconds;
use crate::support::story::Story;
use crate::{INPUTS, SCENES};

/// The argument that makes this program [`serve`].
pub const FLAG: &str = "--bladeink";

/// It lasts through all the rounds of a measure, as Clew's process does.
pub struct Bladeink {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Bladeink {
    pub fn start() -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut process =
            command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// The seconds from this draft's source to its first wait, and those of the choices after that.
    pub fn times(&mut self, story: Story) -> [f64; 2] {
        let request = serde_json::json!([story.draft, story.first_gain]);
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }
}

impl Drop for Bladeink {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

/// Answers [`Bladeink::times`]. The story must end with the gold that the picks earn.
pub fn serve() {
    let picks = Story::picks(INPUTS);
    for request in stdin().lines() {
        let [draft, first_gain] = serde_json::from_str(&request.unwrap()).unwrap();
        let story = Story { draft, first_gain, ..Story::new(SCENES) };
        let (source, mut opened) = (story.ink(), None);
        let open = seconds(|| opened = Some(open(&source)));
        let mut ink = opened.unwrap();
        let play = seconds(|| play(&mut ink, &picks));
        let gold = ink.get_variable("gold").unwrap().coerce_to_int().unwrap();
        assert_eq!(i64::from(gold), story.gold(&picks));
        drop(ink);
        println!("{}", serde_json::json!([open, play]));
    }
}

fn open(source: &str) -> bladeink::story::Story {
    let compiled = bladeink_compiler::Compiler::new().compile(source).unwrap();
    let mut story = bladeink::story::Story::new(&compiled).unwrap();
    story.continue_maximally().unwrap();
    story
}

fn play(story: &mut bladeink::story::Story, picks: &[usize]) -> usize {
    let choose = |&pick: &usize| {
        story.choose_choice_index(pick).unwrap();
        story.continue_maximally().unwrap().len()
    };
    picks.iter().map(choose).sum()
}
