//! Themes give each role on the screen a style. Widgets ask for a role, never for a colour.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use ratatui::style::{Color, Modifier, Style};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::source::did_you_mean;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/themes");

pub const DEFAULT_THEME: &str = "dark";

#[derive(Clone, Debug)]
pub struct Theme {
    name: String,
    roles: FxHashMap<String, Style>,
}

impl Default for Theme {
    fn default() -> Self {
        let bare = || Self { name: DEFAULT_THEME.into(), roles: FxHashMap::default() };
        Themes::default().load(DEFAULT_THEME).map_or_else(|_| bare(), |loaded| loaded.theme)
    }
}

impl Theme {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A role that the theme does not list takes the style of its parent: `a.b` that of `a`.
    pub fn style(&self, mut role: &str) -> Style {
        loop {
            match (self.roles.get(role), role.rsplit_once('.')) {
                (Some(style), _) => return *style,
                (None, Some((parent, _))) => role = parent,
                (None, None) => return Style::new(),
            }
        }
    }
}

/// Finds themes: the user's first, then the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct Themes {
    pub user_folder: Option<PathBuf>,
}

#[derive(Debug)]
pub struct LoadedTheme {
    pub theme: Theme,
    /// One for each entry that was skipped.
    pub warnings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ThemeFile {
    inherits: Option<String>,
    palette: BTreeMap<String, String>,
    roles: BTreeMap<String, String>,
}

impl Themes {
    pub fn names(&self) -> Vec<String> {
        let user = self.user_folder.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        let user = user.filter_map(|entry| theme_name(&entry.ok()?.path()));
        let built_in = BUILT_IN.files().filter_map(|file| theme_name(file.path()));
        let mut names: Vec<String> = built_in.chain(user).collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn load(&self, name: &str) -> Result<LoadedTheme, String> {
        let file = self.merged(name, &mut Vec::new())?;
        let (mut roles, mut warnings) = (FxHashMap::default(), Vec::new());
        for (role, text) in file.roles {
            match parse_style(&text, &file.palette) {
                Ok(style) => drop(roles.insert(role, style)),
                Err(cause) => warnings.push(format!("{name}.toml: `{role}`: {cause}")),
            }
        }
        Ok(LoadedTheme { theme: Theme { name: name.into(), roles }, warnings })
    }

    /// A theme's entries over those of its ancestors. A user's theme that inherits from its own
    /// name gets the built-in theme of that name.
    fn merged(&self, name: &str, descendants: &mut Vec<String>) -> Result<ThemeFile, String> {
        let is_repeat = descendants.iter().any(|descendant| descendant == name);
        let user = if is_repeat { None } else { self.user_text(name)? };
        let built_in = BUILT_IN.get_file(format!("{name}.toml"));
        let Some(text) = user.as_deref().or_else(|| built_in?.contents_utf8()) else {
            return Err(if is_repeat {
                format!("themes inherit in a circle: {} → {name}", descendants.join(" → "))
            } else {
                let hint = did_you_mean(name, self.names().iter().map(String::as_str));
                format!("there is no theme `{name}`{hint}")
            });
        };
        let file: ThemeFile = parse_toml(&format!("{name}.toml"), text)?;
        let Some(parent) = &file.inherits else { return Ok(file) };
        descendants.push(name.into());
        let mut merged = self.merged(parent, descendants)?;
        merged.palette.extend(file.palette);
        merged.roles.extend(file.roles);
        Ok(merged)
    }

    fn user_text(&self, name: &str) -> Result<Option<String>, String> {
        let path = self.user_folder.as_ref().map(|folder| folder.join(format!("{name}.toml")));
        path.map_or(Ok(None), |path| read_if_present(&path))
    }
}

pub(super) fn read_if_present(path: &Path) -> Result<Option<String>, String> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("{}: {error}", path.display())),
    }
}

/// An error is one line: `file:line: cause`.
pub(super) fn parse_toml<T: serde::de::DeserializeOwned>(
    file: &str,
    text: &str,
) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{file}:{}: {}", before.matches('\n').count() + 1, error.message())
    })
}

fn theme_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_str()?.strip_suffix(".toml")?.into())
}

fn parse_style(text: &str, palette: &BTreeMap<String, String>) -> Result<Style, String> {
    let mut style = Style::new();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        style = match Modifier::from_name(&word.to_uppercase()) {
            Some(modifier) => style.add_modifier(modifier),
            _ if word == "on" => {
                style.bg(colour(words.next().ok_or("`on` needs a colour after it")?, palette)?)
            }
            _ => style.fg(colour(word, palette)?),
        };
    }
    Ok(style)
}

fn colour(word: &str, palette: &BTreeMap<String, String>) -> Result<Color, String> {
    match palette.get(word).map_or(word, String::as_str) {
        "default" => Ok(Color::Reset),
        text => text.parse().map_err(|_| {
            let hint = did_you_mean(text, palette.keys().map(String::as_str));
            format!("`{text}` is not a colour{hint}")
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(files: &[(&str, &str)], name: &str) -> Result<LoadedTheme, String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(format!("{name}.toml")), text).unwrap();
        }
        Themes { user_folder: Some(folder.path().into()) }.load(name)
    }

    fn colours(theme: &str) -> Vec<Color> {
        let roles = load(&[], theme).unwrap().theme.roles;
        roles.values().flat_map(|style| [style.fg, style.bg]).flatten().collect()
    }

    #[test]
    fn built_in_themes_have_no_mistakes() {
        let names = Themes::default().names();
        assert_eq!(names, ["ansi", "dark", "high-contrast", "light", "mono"]);
        for name in names {
            assert_eq!(load(&[], &name).unwrap().warnings, [""; 0]);
        }
    }

    #[test]
    fn ansi_has_sixteen_colours_and_mono_has_none() {
        assert!(!colours("ansi").iter().any(|c| matches!(c, Color::Rgb(..) | Color::Indexed(_))));
        assert_eq!(colours("mono"), []);
    }

    #[test]
    fn a_role_falls_back_to_its_parent() {
        let theme = Theme::default();
        assert!(theme.style("ui.border").fg.is_some());
        assert_eq!(theme.style("ui.border.other"), theme.style("ui.border"));
        assert_eq!(theme.style("nothing"), Style::new());
    }

    #[test]
    fn a_palette_recolours_inherited_roles_even_under_the_same_name() {
        let text = "\u{feff}inherits = 'dark'\r\n[palette]\r\nred = '#010203'";
        let theme = load(&[("dark", text)], "dark").unwrap().theme;
        assert_eq!(theme.style("debug.breakpoint").fg, Some(Color::Rgb(1, 2, 3)));
    }

    #[test]
    fn a_bad_entry_is_a_warning() {
        let text = "inherits = 'dark'\n[roles]\n'ui.key' = 'yelow bold'";
        assert_eq!(
            load(&[("mine", text)], "mine").unwrap().warnings,
            ["mine.toml: `ui.key`: `yelow` is not a colour; did you mean `yellow`?"]
        );
    }

    #[test]
    fn a_bad_file_is_refused_with_the_cause() {
        let circle = [("a", "inherits = 'b'"), ("b", "inherits = 'a'")];
        assert_eq!(load(&circle, "a").unwrap_err(), "themes inherit in a circle: a → b → a");
        assert!(load(&[("a", "\n\n[roles")], "a").unwrap_err().starts_with("a.toml:3: "));
        assert!(load(&[], "lite").unwrap_err().starts_with("there is no theme `lite`"));
    }
}
