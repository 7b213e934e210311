//! What opens over the panes and takes every key: help, the palette, the languages and the themes.

use ratatui::Frame;

use super::commands::Command;
use super::help::Help;
use super::picker::Picker;
use super::theme::Theme;

pub enum Overlay {
    Help(Help),
    Palette(Picker<Command>),
    Locales(Picker<String>),
    /// The selected theme is on show, and the one from before comes back if none is picked.
    Themes(Picker<String>, Theme),
}

impl Overlay {
    pub fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let screen = frame.area();
        match self {
            Self::Help(help) => help.draw(frame, screen, theme),
            Self::Palette(picker) => picker.draw(frame, screen, theme),
            Self::Locales(picker) | Self::Themes(picker, _) => picker.draw(frame, screen, theme),
        }
    }
}
