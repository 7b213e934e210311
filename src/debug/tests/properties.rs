//! What must hold however the sample worlds are played.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::Index;

use super::type_in;
use crate::debug::{Entry, Session};
use crate::engine::testing::seeded;
use crate::engine::{Listing, Save, Settings, Status};
use crate::world::World;

static SAMPLES: LazyLock<Vec<Arc<World>>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample_worlds");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    paths
        .iter()
        .map(|path| crate::load::load(&crate::files::read(path).unwrap().sources).world.unwrap())
        .collect()
});

#[derive(Debug)]
struct Play {
    sample: Index,
    seed: u64,
    picks: Vec<Index>,
}

fn plays() -> impl Strategy<Value = Play> {
    (any::<Index>(), 0..100_u64, prop::collection::vec(any::<Index>(), 1..80))
        .prop_map(|(sample, seed, picks)| Play { sample, seed, picks })
}

impl Play {
    fn start(&self) -> Session {
        let settings = Settings { seed: self.seed, ..Settings::default() };
        Session::new(self.sample.get(&SAMPLES).clone(), settings, Arc::default())
    }

    fn run(&self) -> Session {
        let mut session = self.start();
        self.picks.iter().for_each(|pick| drop(take(&mut session, pick)));
        session
    }
}

/// Takes one of the options, and gives what was said, or nothing if it was refused.
pub(super) fn take(session: &mut Session, pick: &Index) -> Option<String> {
    let machine = session.machine();
    let filled = |option: &Listing| {
        let example = machine
            .world()
            .find_event(&option.label)
            .and_then(|id| machine.world().event(id).examples.first());
        match example.filter(|_| option.needs_more) {
            Some(args) => crate::engine::event_line(&option.label, args),
            None => option.line.clone() + if option.needs_more { "1" } else { "" },
        }
    };
    let mut lines: Vec<_> = machine.options().iter().map(filled).collect();
    lines.extend(machine.question().map(|question| question.max.to_string()));
    let line = lines.get(pick.index(lines.len().max(1)))?;
    type_in(session, line).ok()
}

/// All that can be told of a session's story.
pub(super) fn picture(session: &mut Session) -> (Status, Save, Vec<Listing>, Vec<Entry>) {
    let view = session.view();
    (
        view.status,
        session.machine().save(),
        view.options,
        view.transcript.iter().map(|line| line.entry.clone()).collect(),
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn stepping_back_then_forward_restores_the_state_and_the_output(play in plays(), steps in 1..60_usize) {
        let mut session = play.run();
        let mut pictures = vec![picture(&mut session)];
        while pictures.len() <= steps && type_in(&mut session, ":back").is_ok() {
            pictures.push(picture(&mut session));
        }
        for expected in pictures.iter().rev().skip(1) {
            type_in(&mut session, ":step").unwrap();
            prop_assert_eq!(&picture(&mut session), expected);
        }
    }

    #[test]
    fn reloading_an_unchanged_world_changes_nothing(play in plays(), steps in 0..6_usize) {
        let mut session = play.run();
        (0..steps).for_each(|_| drop(type_in(&mut session, ":back")));
        let before = (picture(&mut session), session.moment());
        let sources = session.machine().world().sources.clone();
        session.reload(crate::load::load(&sources).world.unwrap());
        prop_assert_eq!((picture(&mut session), session.moment()), before);
    }

    #[test]
    fn a_loaded_save_plays_on_the_same(play in plays(), saved_after: Index) {
        let (earlier, later) = play.picks.split_at(saved_after.index(play.picks.len()));
        let mut original = Play { picks: earlier.to_vec(), ..play }.run();
        original.take_output();
        let text = original.machine().save().to_json().to_string();
        let mut loaded = Play { seed: 999, picks: Vec::new(), ..play }.start();
        loaded.load(Save::from_json(&serde_json::from_str(&text).unwrap()).unwrap(), "load");
        loaded.take_output();
        for pick in later {
            prop_assert_eq!(take(&mut loaded, pick), take(&mut original, pick));
        }
        prop_assert_eq!(loaded.machine().store(), original.machine().store());
    }

    #[test]
    fn stopping_everywhere_gives_the_same_story(play in plays()) {
        let mut stepped = play.start();
        for pick in &play.picks {
            let _ = type_in(&mut stepped, ":step");
            take(&mut stepped, pick);
            while stepped.machine().status() == Status::Paused {
                stepped.view();
                type_in(&mut stepped, ":step").unwrap();
            }
        }
        prop_assert_eq!(picture(&mut stepped), picture(&mut play.run()));
    }
}
