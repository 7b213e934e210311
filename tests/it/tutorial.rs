//! Follows docs/tutorial.md, with the real binary and the real studio.
//!
//! A `console` block runs its `$` lines and looks for the other lines in what they print. A `diff`
//! block edits a file. A row of a `Type` table is typed into the studio, which must then show the
//! code that the second cell starts with.

use std::collections::BTreeMap;
use std::fs;

use crate::command::Folder;
use crate::pty::Pty;

struct Reader {
    folder: Folder,
    studio: Option<Pty>,
    steps: usize,
}

#[test]
fn every_step_does_what_the_page_says() {
    let mut reader = Reader { folder: Folder::with(&[]), studio: None, steps: 0 };
    let mut lines = include_str!("../../docs/tutorial.md").lines();
    while let Some(line) = lines.next() {
        let body = lines.by_ref().take_while(|line| !matches!(*line, "```" | ""));
        match line {
            "```console" => reader.console(body),
            "```diff" => reader.edit(&Vec::from_iter(body)),
            "| Type | You see |" => body.skip(1).for_each(|row| reader.type_row(row)),
            _ => {}
        }
    }
    assert!(reader.steps > 30, "only {} steps were found", reader.steps);
}

impl Reader {
    fn console<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        let mut printed = String::new();
        for line in lines {
            match line.strip_prefix("$ clew ") {
                Some(arguments) => printed = self.run(arguments),
                None => assert!(printed.contains(line), "no `{line}` in:\n{printed}"),
            }
        }
    }

    fn run(&mut self, arguments: &str) -> String {
        self.steps += 1;
        let world = self.folder.path(arguments);
        if !world.is_dir() {
            let ran = self.folder.clew(&Vec::from_iter(arguments.split(' ')), "");
            assert_eq!(ran.err, "");
            return ran.out;
        }
        self.studio.insert(Pty::start(&[], &[world.to_str().unwrap()], &[])).wait_for("waiting");
        String::new()
    }

    fn edit(&mut self, lines: &[&str]) {
        self.steps += 1;
        let path = self.folder.path(lines[0].strip_prefix("--- ").unwrap());
        let [old, new] = ['-', '+'].map(|sign| {
            Vec::from_iter(lines[1..].iter().filter_map(|line| line.strip_prefix(sign))).join("\n")
        });
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches(&old).count(), 1, "{old}");
        fs::write(path, text.replace(&old, &new)).unwrap();
        if let Some(studio) = &mut self.studio {
            studio.wait_for("✓ reloaded");
        }
    }

    fn type_row(&mut self, row: &str) {
        self.steps += 1;
        let (typed, seen) = row.strip_prefix("| `").unwrap().split_once("` | ").unwrap();
        let studio = self.studio.as_mut().unwrap().send(typed).send("\r");
        match seen.strip_prefix('`').and_then(|seen| seen.split_once('`')) {
            Some((text, _)) => _ = studio.wait_until(text, |screen| shows(screen, text)),
            None => assert!(self.studio.take().unwrap().finish().success()),
        }
    }
}

/// Whether any pane has the text, wrapped or not.
fn shows(screen: &vt100::Screen, text: &str) -> bool {
    let mut panes = BTreeMap::<usize, String>::new();
    for row in screen.rows(0, screen.size().1) {
        let mut column = 0;
        for part in row.split(['│', '┃']) {
            let pane = panes.entry(column).or_default();
            part.split([' ', '▌'])
                .filter(|it| !it.is_empty())
                .for_each(|it| pane.extend([it, " "]));
            column += part.chars().count() + 1;
        }
    }
    panes.values().any(|pane| pane.contains(text))
}
