//! Opens the overlays, and gives them their keys.

use crossterm::event::Event;

use super::App;
use crate::locale::Locale;
use crate::studio::commands::{Command, Scope};
use crate::studio::keymap::Binding;
use crate::studio::overlay::Overlay;
use crate::studio::picker::{Item, Picker, Step};

impl App {
    pub(super) fn open_palette(&mut self) {
        let is_listed = |it: &&Binding| {
            !matches!(it.entry.scope, Scope::Input | Scope::Panes)
                && it.entry.command != Command::Palette
        };
        let mut items: Vec<Item<Command>> = Vec::new();
        for binding in self.config.keymap.bindings().iter().filter(is_listed) {
            let (entry, hint) =
                (&binding.entry, binding.keys.first().map(ToString::to_string).unwrap_or_default());
            if items.iter().all(|item| item.value != entry.command) {
                items.push(Item {
                    label: entry.name.to_string(),
                    detail: entry.summary.into(),
                    hint,
                    value: entry.command,
                });
            }
        }
        self.overlay = Some(Overlay::Palette(Picker::new("Commands", items)));
    }

    pub(super) fn open_locales(&mut self) {
        let sources = &self.view.sources;
        let present =
            self.view.story.as_ref().and_then(|it| it.world.translation.locale.as_deref());
        let item = |name: &str| {
            let locale = Locale::find(sources, name).ok().flatten();
            let detail = match &locale {
                None => "As the story is written".into(),
                Some(it) if it.is_pseudo() => {
                    "Shows what cannot be translated, or does not fit".into()
                }
                Some(it) => it.path(sources),
            };
            let hint = if locale.as_ref().map(|it| &**it.name()) == present { "now" } else { "" };
            Item { label: name.into(), detail, hint: hint.into(), value: name.to_owned() }
        };
        let items = Locale::choices(sources).into_iter().map(item).collect();
        self.overlay = Some(Overlay::Locales(Picker::new("Language", items)));
    }

    pub(super) fn open_themes(&mut self) {
        if !self.config.has_colour() {
            return self.tell("NO_COLOR is set, so there is no theme to choose");
        }
        let present = self.config.theme.clone();
        let mut names = self.config.themes.names();
        names.sort_by_key(|name| name != present.name());
        let item = |name: String| Item {
            label: name.clone(),
            detail: String::new(),
            hint: String::new(),
            value: name,
        };
        let picker = Picker::new("Theme", names.into_iter().map(item).collect());
        self.overlay = Some(Overlay::Themes(picker, present));
    }

    pub(super) fn choose_theme(&mut self, name: &str) {
        self.config.use_theme(name);
        if self.config.theme.name() == name {
            self.tell(format!("To keep it, put theme = \"{name}\" in {}", self.config.file()));
        }
        self.apply_config();
    }

    /// The overlay has been taken from the app, and goes back if it stays open.
    pub(super) fn feed_overlay(&mut self, mut overlay: Overlay, event: &Event) {
        match &mut overlay {
            Overlay::Help(help) => {
                let step = match event {
                    Event::Key(key) => help.key(*key),
                    Event::Mouse(mouse) => help.mouse(*mouse),
                    Event::Paste(text) => {
                        help.edit().paste(text);
                        Step::Open
                    }
                    _ => Step::Open,
                };
                if step != Step::Open {
                    return;
                }
            }
            Overlay::Palette(picker) => match feed_picker(picker, event) {
                Step::Open => {}
                Step::Closed => return,
                Step::Picked(command) => return self.run(command),
            },
            Overlay::Locales(picker) => match feed_picker(picker, event) {
                Step::Open => {}
                Step::Closed => return,
                Step::Picked(name) => return self.play(format!(":locale {name}")),
            },
            Overlay::Themes(picker, before) => match feed_picker(picker, event) {
                Step::Open => {
                    let loaded =
                        picker.selected().and_then(|it| self.config.themes.load(&it.value).ok());
                    self.config.theme =
                        loaded.map_or_else(|| before.clone(), |loaded| loaded.theme);
                }
                Step::Closed => return self.config.theme = before.clone(),
                Step::Picked(name) => return self.choose_theme(&name),
            },
        }
        self.overlay = Some(overlay);
    }
}

fn feed_picker<T: Clone>(picker: &mut Picker<T>, event: &Event) -> Step<T> {
    match event {
        Event::Key(key) => return picker.key(*key),
        Event::Mouse(mouse) => return picker.mouse(*mouse),
        Event::Paste(text) => picker.paste(text),
        _ => {}
    }
    Step::Open
}
