//! The user's `config.toml`. It states only differences, and a mistake never stops the studio.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::Deserialize;

use super::keymap::Keymap;
use super::theme::{DEFAULT_THEME, Theme, Themes, parse_toml, read_if_present};

const FILE: &str = "config.toml";
const VERSION: u32 = 1;

/// What the studio takes from the machine that it runs on. The default takes nothing.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub config_folder: Option<PathBuf>,
    pub no_color: bool,
}

impl Environment {
    pub fn of_user() -> Self {
        let strategy = etcetera::choose_base_strategy().ok();
        Self {
            config_folder: strategy.map(|strategy| strategy.config_dir().join("clew")),
            no_color: std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    version: u32,
    theme: Option<String>,
    mouse: Option<bool>,
    keys: BTreeMap<String, KeyList>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a key in quotes, or a list of them")]
enum KeyList {
    One(String),
    Many(Vec<String>),
}

impl ConfigFile {
    fn read(folder: &Path) -> Result<Self, String> {
        let text = read_if_present(&folder.join(FILE))?.unwrap_or_default();
        let version = parse_toml::<toml::Table>(FILE, &text)?.remove("version");
        match version.and_then(|version| version.as_integer()) {
            Some(version) if version > VERSION.into() => {
                Err(format!("{FILE} is version {version}, and this Clew reads version {VERSION}"))
            }
            _ => parse_toml(FILE, &text),
        }
    }
}

pub struct Config {
    pub theme: Theme,
    pub themes: Themes,
    pub keymap: Keymap,
    pub uses_mouse: bool,
    /// What was wrong in the files, and so was left at its default.
    pub warnings: Vec<String>,
    environment: Environment,
    theme_in_file: Option<String>,
}

impl Config {
    pub fn load(environment: Environment) -> Self {
        let folder = environment.config_folder.as_deref();
        let mut warnings = Vec::new();
        let file = folder.and_then(|at| ConfigFile::read(at).map_err(|e| warnings.push(e)).ok());
        let file = file.unwrap_or_default();
        let mut keymap = Keymap::default();
        for (name, keys) in file.keys {
            let keys = match keys {
                KeyList::One(key) => vec![key],
                KeyList::Many(keys) => keys,
            };
            warnings.extend(keymap.rebind(&name, &keys).err().map(|e| format!("{FILE}: {e}")));
        }
        let mut config = Self {
            theme: Theme::default(),
            themes: Themes { user_folder: folder.map(|folder| folder.join("themes")) },
            keymap,
            uses_mouse: file.mouse.unwrap_or(true),
            warnings,
            environment,
            theme_in_file: file.theme.clone(),
        };
        config.use_theme(file.theme.as_deref().unwrap_or(DEFAULT_THEME));
        config
    }

    /// Reads the files again. A theme chosen in the studio stays, unless the config names another.
    pub fn reload(&mut self) {
        let old = std::mem::replace(self, Self::load(self.environment.clone()));
        if old.theme_in_file == self.theme_in_file && old.theme.name() != self.theme.name() {
            let name = old.theme.name().to_owned();
            self.theme = old.theme;
            self.use_theme(&name);
            self.warnings.dedup();
        }
    }

    /// Keeps the present theme if that one cannot be read.
    pub fn use_theme(&mut self, name: &str) {
        match self.themes.load(if self.environment.no_color { "mono" } else { name }) {
            Ok(loaded) => {
                self.theme = loaded.theme;
                self.warnings.extend(loaded.warnings);
            }
            Err(error) => self.warnings.push(error),
        }
    }

    pub fn has_colour(&self) -> bool {
        !self.environment.no_color
    }

    /// Where the file is, or would be.
    pub fn file(&self) -> String {
        self.folder().map_or(FILE.into(), |folder| folder.join(FILE).display().to_string())
    }

    pub fn folder(&self) -> Option<&Path> {
        self.environment.config_folder.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> (Config, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), text).unwrap();
        let config_folder = Some(folder.path().into());
        (Config::load(Environment { config_folder, no_color: false }), folder)
    }

    #[test]
    fn each_mistake_is_named_and_the_rest_applies() {
        let (config, _) = load("theme = 'light'\n[keys]\nstpe = 'x'\nnext = ['hyper-n']");
        assert_eq!(config.theme.name(), "light");
        assert!(config.warnings[0].contains("`hyper-n` is not a key"));
        assert!(config.warnings[1].ends_with("no command `stpe`; did you mean `step`?"));
    }

    #[test]
    fn a_file_that_cannot_be_used_gives_the_defaults() {
        for (text, cause) in
            [("\nmouse = 3", "config.toml:2: "), ("version = 2\nx = 1", "version 2")]
        {
            let (config, _) = load(text);
            assert!(config.uses_mouse && config.warnings[0].contains(cause), "{text}");
        }
    }

    #[test]
    fn a_chosen_theme_outlives_a_reload_until_the_file_names_another() {
        let (mut config, folder) = load("theme = 'light'");
        config.use_theme("ansi");
        config.reload();
        assert_eq!(config.theme.name(), "ansi");
        std::fs::write(folder.path().join(FILE), "theme = 'dark'").unwrap();
        config.reload();
        assert_eq!(config.theme.name(), "dark");
    }

    #[test]
    fn no_color_wins_over_any_theme() {
        let mut config = Config::load(Environment { config_folder: None, no_color: true });
        config.use_theme("light");
        assert_eq!(config.theme.name(), "mono");
    }
}
