//! The manual's key tables are made from the command table.

use std::fmt::Write;

use crate::studio::keymap::Keymap;

const MARKER: &str =
    "<!-- Made from the command table by: UPDATE_DOCS=1 cargo test --lib key_tables -->\n";

fn key_tables() -> String {
    let mut text = String::new();
    for section in Keymap::default().sections() {
        write!(
            text,
            "\n### {}\n\n| Keys | Name | What it does |\n|---|---|---|\n",
            section[0].entry.section
        )
        .unwrap();
        for binding in section {
            let keys: Vec<_> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
            writeln!(
                text,
                "| {} | `{}` | {} |",
                keys.join(" "),
                binding.entry.name,
                binding.entry.summary
            )
            .unwrap();
        }
    }
    text
}

#[test]
fn the_key_tables_are_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let wanted = format!("{}{MARKER}{}", written.split_once(MARKER).unwrap().0, key_tables());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, wanted).unwrap();
    }
    assert!(written == wanted, "docs/keys.md is out of date: {MARKER}");
}
