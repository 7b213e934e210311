//! The bottom line: the keys that apply now, or a message in their place.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::commands::{Command, When};
use super::keymap::{Binding, Keymap, Mode};
use super::theme::Theme;
use super::widgets::Styled;

pub struct Footer<'a> {
    pub keymap: &'a Keymap,
    pub mode: Mode,
    pub applies: &'a dyn Fn(When) -> bool,
    pub message: Option<&'a Styled>,
}

/// The columns that a message can count on, beside the help key.
pub fn message_width(screen: Rect) -> u16 {
    screen.width.saturating_sub(" f1 help ".len() as u16 + 2)
}

/// A popup takes every key, so no command of the keymap applies under it.
pub fn draw_popup_keys(buffer: &mut Buffer, area: Rect, theme: &Theme, message: Option<&Styled>) {
    match message {
        Some(message) => draw_bar(buffer, area, theme, message),
        None => draw_keys(buffer, area, theme, &[("enter", "accept"), ("esc", "close")]),
    }
}

/// Keys that cannot be rebound, each with its label.
pub fn draw_keys(buffer: &mut Buffer, area: Rect, theme: &Theme, keys: &[(&str, &str)]) {
    let line = keys.iter().fold(Styled::default(), |line, (key, label)| {
        line.with("ui.key", key).with("ui.dim", format!(" {label}  "))
    });
    draw_bar(buffer, area, theme, &line);
}

fn draw_bar(buffer: &mut Buffer, area: Rect, theme: &Theme, text: &Styled) {
    buffer.set_style(area, theme.style("ui.bar"));
    text.draw(buffer, area.inner(Margin::new(1, 0)), theme);
}

impl Footer<'_> {
    /// Returns what a click on each part does.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, theme: &Theme) -> Vec<(Rect, Command)> {
        buffer.set_style(area, theme.style("ui.bar"));
        let mut buttons = Vec::new();
        let mut rest = area;
        let help = self.keymap.bindings().iter().find(|it| it.entry.command == Command::Help);
        if let Some(text) = help.and_then(|help| self.button(help, "help")) {
            rest = text.draw_right(buffer, area, theme);
            buttons.push((Rect { x: rest.right(), width: text.width(), ..area }, Command::Help));
        }
        if let Some(message) = self.message {
            message.draw(buffer, rest.inner(Margin::new(1, 0)), theme);
            return buttons;
        }
        let offered = self.keymap.bindings().iter().filter_map(|it| Some((it.entry.footer?, it)));
        let mut offers: Vec<_> = offered.filter(|(offer, _)| (self.applies)(offer.when)).collect();
        offers.sort_by_key(|(offer, _)| offer.rank);
        for (offer, binding) in offers {
            let Some(text) = self.button(binding, offer.label) else { continue };
            if text.width() > rest.width {
                break;
            }
            buttons.push((Rect { width: text.width(), ..rest }, binding.entry.command));
            rest = text.draw(buffer, rest, theme);
        }
        buttons
    }

    fn button(&self, binding: &Binding, label: &str) -> Option<Styled> {
        // Desktops steal the F-keys, so only help, which has no other key while typing, offers one.
        let key = self.keymap.live_key(self.mode, binding);
        let key = key.filter(|key| !key.is_function() || binding.entry.command == Command::Help)?;
        Some(Styled::new("ui.key", format!(" {key}")).with("ui.dim", format!(" {label} ")))
    }
}
