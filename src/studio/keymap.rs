//! Which key runs which command, and where.

use super::commands::{Command, Entry, Scope, table};
use super::key::Key;
use super::panes::Pane;
use crate::source::did_you_mean;

#[derive(Clone, Debug)]
pub struct Binding {
    pub entry: Entry,
    pub keys: Vec<Key>,
}

impl Binding {
    pub fn spelt_keys(&self) -> Vec<String> {
        self.keys.iter().map(Key::to_string).collect()
    }
}

/// What the keyboard is talking to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Input,
    Filter,
    Editing,
    Pane(Pane),
}

impl Mode {
    /// Nearest first. The Source pane's keys work from elsewhere when nothing else wants them.
    fn scopes(self) -> Vec<Scope> {
        match self {
            Self::Input => vec![Scope::Input, Scope::Anywhere, Scope::In(Pane::Source)],
            Self::Filter => vec![Scope::Anywhere],
            Self::Editing => vec![Scope::Editing, Scope::Anywhere],
            Self::Pane(pane) => {
                vec![Scope::In(pane), Scope::Panes, Scope::Anywhere, Scope::In(Pane::Source)]
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Keymap {
    bindings: Vec<Binding>,
}

impl Default for Keymap {
    fn default() -> Self {
        let bind = |entry: Entry| {
            let keys = entry.default_keys.iter().filter_map(|key| key.parse().ok()).collect();
            Binding { entry, keys }
        };
        Self { bindings: table().into_iter().map(bind).collect() }
    }
}

impl Keymap {
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Replaces a command's keys, taking them from any command that would otherwise get them first.
    pub fn rebind(&mut self, name: &str, keys: &[String]) -> Result<(), String> {
        let Some(index) = self.bindings.iter().position(|it| it.entry.name == name) else {
            let hint = did_you_mean(name, self.bindings.iter().map(|it| &*it.entry.name));
            return Err(format!("there is no command `{name}`{hint}"));
        };
        let keys = keys.iter().map(|key| key.parse()).collect::<Result<Vec<Key>, _>>();
        let keys = keys.map_err(|cause| format!("`{name}`: {cause}"))?;
        let scope = self.bindings[index].entry.scope;
        let is_rival = |other| {
            other == scope
                || matches!(
                    (scope, other),
                    (Scope::Anywhere | Scope::Panes, Scope::Panes | Scope::In(_))
                )
        };
        for rival in self.bindings.iter_mut().filter(|other| is_rival(other.entry.scope)) {
            rival.keys.retain(|key| !keys.contains(key));
        }
        self.bindings[index].keys = keys;
        Ok(())
    }

    pub fn find(&self, mode: Mode, key: Key) -> Option<&Entry> {
        if key.text().is_some() && !matches!(mode, Mode::Pane(_)) {
            return None;
        }
        let in_scope = |scope| {
            let is_for_the_line =
                mode == Mode::Input && matches!(scope, Scope::In(_)) && !key.has_control();
            let found =
                self.bindings.iter().find(|it| it.entry.scope == scope && it.keys.contains(&key));
            found.filter(|_| !is_for_the_line)
        };
        mode.scopes().into_iter().find_map(in_scope).map(|binding| &binding.entry)
    }

    /// The first of a binding's keys that runs it in this mode.
    pub fn live_key(&self, mode: Mode, binding: &Binding) -> Option<Key> {
        let runs_it =
            |key: &Key| self.find(mode, *key).is_some_and(|it| it.name == binding.entry.name);
        binding.keys.iter().copied().find(runs_it)
    }

    /// The key to name in a sentence about a command, or its name if it has no key.
    pub fn spell(&self, name: &str) -> String {
        let binding = self.bindings.iter().find(|it| it.entry.name == name);
        binding.and_then(|it| it.keys.first()).map_or_else(|| name.into(), Key::to_string)
    }

    pub fn key_of(&self, command: Command) -> Option<Key> {
        self.bindings.iter().find(|it| it.entry.command == command)?.keys.first().copied()
    }

    pub fn sections(&self) -> impl Iterator<Item = &[Binding]> {
        self.bindings.chunk_by(|a, b| a.entry.section == b.entry.section)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::debug::{COMMANDS, Verb};

    fn command(keymap: &Keymap, mode: Mode, key: &str) -> Option<Command> {
        keymap.find(mode, key.parse().unwrap()).map(|entry| entry.command)
    }

    #[test]
    fn every_name_is_unique_and_every_default_key_is_read_and_unshared() {
        let (mut names, mut keys) = (HashSet::new(), HashSet::new());
        for Binding { entry, keys: bound } in Keymap::default().bindings {
            assert_eq!(bound.len(), entry.default_keys.len(), "{}", entry.name);
            assert!(bound.iter().all(|&key| keys.insert((entry.scope, key))), "{}", entry.name);
            assert!(names.insert(entry.name));
        }
        assert!(COMMANDS.iter().all(|info| names.contains(info.name)));
    }

    #[test]
    fn letters_are_text_while_typing_but_f_keys_still_work() {
        let (keymap, step) = (Keymap::default(), Some(Command::Debug(Verb::Step)));
        for mode in [Mode::Input, Mode::Editing] {
            assert_eq!(command(&keymap, mode, "s"), None);
            assert_eq!(command(&keymap, mode, "f11"), step);
        }
    }

    #[test]
    fn no_pane_hides_a_stepping_key() {
        let keymap = Keymap::default();
        for binding in keymap.sections().next().unwrap().iter().filter(|it| !it.keys.is_empty()) {
            for pane in Pane::TABS {
                let live = keymap.live_key(Mode::Pane(pane), binding);
                assert_eq!(live, Some(binding.keys[0]), "{} in {pane:?}", binding.entry.name);
            }
        }
    }

    #[test]
    fn a_rebound_key_leaves_its_old_command() {
        let mut keymap = Keymap::default();
        keymap.rebind("step", &["l".into()]).unwrap();
        let mode = Mode::Pane(Pane::State);
        assert_eq!(command(&keymap, mode, "l"), Some(Command::Debug(Verb::Step)));
        assert_eq!(command(&keymap, mode, "s"), None);
        assert_eq!(keymap.spell("pane.right"), "right");
    }
}
