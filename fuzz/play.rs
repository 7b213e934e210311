//! What the fuzz targets share. From the repository's root:
//!
//! ```sh
//! RUSTC_BOOTSTRAP=1 cargo fuzz run -s none ink -- -dict=fuzz/ink.dict -max_total_time=600
//! RUSTC_BOOTSTRAP=1 cargo fuzz run -s none blocks -- -dict=fuzz/blocks.dict -max_total_time=600
//! ```

use clew::{Input, Settings, Status, Story, World};

/// Loads one file and, if it is a world, plays a few choices. Each wait must survive a save.
pub fn load_and_play(name: &str, text: &str) {
    let Ok(world) = World::from_files([(name, text)]) else { return };
    let settings = Settings::default().max_steps(2_000).max_memory(1 << 20).max_output(1 << 16);
    let mut story = Story::with_settings(&world, settings);
    for turn in 0..6 {
        let options = story.options().len();
        if options == 0 || story.status() != Status::Waiting {
            return;
        }
        story.restore(&story.save()).expect("a story's own save is refused");
        assert_eq!(story.options().len(), options, "a save changed the options");
        if story.send(Input::choose((text.len() + turn) % options)).is_err() {
            return;
        }
    }
}
