//! Any text, as a story in ink.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| clew_fuzz::load_and_play("story.ink", text));
