//! Draws one frame.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::App;
use crate::engine::Status;
use crate::studio::commands::Command;
use crate::studio::footer::{Footer, draw_popup_keys};
use crate::studio::layout::{TabGroup, arrange, zoomed};
use crate::studio::panes::{Pane, hint};
use crate::studio::stage::Focus;
use crate::studio::widgets::{Styled, Tab, draw_border, draw_tabs};
use crate::studio::{header, text};

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let screen = frame.area();
        frame.buffer_mut().set_style(screen, self.config.theme.style("ui.background"));
        let rows_if = |least| u16::from(screen.height >= least);
        let answer_rows = match self.panes.answer.is_open() && screen.height >= 10 {
            true => self.panes.answer.height(screen.width.saturating_sub(4), screen.height / 3) + 2,
            false => 0,
        };
        let rows =
            [Length(rows_if(8)), Fill(1), Length(answer_rows), Length(1), Length(rows_if(5))];
        let [top, body, answer, input, bottom] = Layout::vertical(rows).areas(screen);

        (self.stage.screen, self.stage.input_row) = (screen, input);
        self.stage.drawn.clear();
        self.stage.buttons = header::draw(
            frame.buffer_mut(),
            top,
            &self.config.theme,
            &self.view,
            self.connection.long_run(),
        );
        let is_enlarged = self.editor.is_editing()
            || self.stage.focused_pane().is_some_and(Pane::grows_when_focused);
        for group in
            if self.stage.is_zoomed { zoomed(body) } else { arrange(screen, body, is_enlarged) }
        {
            self.draw_group(frame, &group, self.stage.shown_in(&group));
        }
        self.draw_group(frame, &TabGroup { area: answer, tabs: &[Pane::Answer] }, Pane::Answer);
        self.draw_footer(frame, bottom);
        self.draw_input(frame, input);
        self.editor.draw_popups(frame, screen, &self.config.theme);
        if let Some(overlay) = &mut self.overlay {
            overlay.draw(frame, &self.config.theme);
        }
    }

    fn draw_group(&mut self, frame: &mut Frame, group: &TabGroup, pane: Pane) {
        if group.area.is_empty() {
            return;
        }
        let has_focus = self.stage.focused_pane() == Some(pane);
        let (buffer, theme) = (frame.buffer_mut(), &self.config.theme);
        let inside = draw_border(
            buffer,
            group.area,
            theme,
            if has_focus { "ui.border.focused" } else { "ui.border" },
        );
        let panes: Vec<Pane> =
            group.tabs.iter().copied().filter(|&it| it == pane || self.has_tab(it)).collect();
        let tabs: Vec<Tab> = panes.iter().map(|&tab| self.tab(tab, tab == pane)).collect();
        let places = draw_tabs(buffer, group.area, theme, &tabs);
        self.stage.buttons.extend(places.into_iter().zip(panes.into_iter().map(Command::Focus)));
        self.stage.drawn.push((group.area, pane));
        self.draw_contents(frame, inside, pane, has_focus);
        if group.area.height > 1 {
            let edge = Rect {
                y: group.area.bottom() - 1,
                height: 1,
                ..group.area.inner(Margin::new(2, 0))
            };
            self.caption(pane, edge.width).draw_right(frame.buffer_mut(), edge, &self.config.theme);
        }
    }

    fn draw_contents(&mut self, frame: &mut Frame, inside: Rect, pane: Pane, has_focus: bool) {
        let (buffer, theme) = (frame.buffer_mut(), &self.config.theme);
        match pane {
            _ if inside.is_empty() || (self.is_opening() && pane != Pane::Answer) => {}
            Pane::Story => self.panes.story.draw(buffer, inside, theme, &self.view),
            Pane::Map => self.panes.map.draw(buffer, inside, theme, &self.view, has_focus),
            Pane::Source => self.draw_source(frame, inside),
            _ => {
                let Some((rows, list)) = self.panes.listed(pane) else { return };
                let (view, len) = (&self.view, rows.len(&self.view));
                // A value too long for its row is read by selecting it.
                let unfolded = Some(list.selected()).filter(|_| has_focus);
                let row = |index| {
                    let row = rows.item(view, index).unwrap_or_default().row;
                    if unfolded == Some(index) { row.in_full() } else { row }
                };
                list.draw(buffer, inside, theme, has_focus.then_some("ui.selected"), len, row);
                if len == 0 {
                    rows.placeholder(view, &self.config.keymap).draw_wrapped(
                        buffer,
                        inside.inner(Margin::new(1, 0)),
                        theme,
                    );
                }
            }
        }
    }

    fn tab(&self, pane: Pane, is_active: bool) -> Tab {
        let role = match (is_active, self.stage.focused_pane() == Some(pane)) {
            (_, true) => "ui.title.focused",
            (true, _) => "ui.title",
            _ => "ui.title.inactive",
        };
        let key = self
            .config
            .keymap
            .key_of(Command::Focus(pane))
            .map_or(String::new(), |key| format!(" {key}"));
        let name = if pane == Pane::Answer { &self.panes.answer.title } else { pane.title() };
        let badge = self.badge(pane);
        let mut full = Styled::new("ui.dim", &key).with(role, format!(" {name} "));
        let mut short = Styled::new("ui.dim", format!("{key} "));
        full.append(&badge);
        short.append(&badge);
        Tab { full, short, is_active }
    }

    /// What needs attention in a pane, for its tab.
    fn badge(&self, pane: Pane) -> Styled {
        let view = &self.view;
        let (errors, warnings) = match pane {
            Pane::Problems => {
                let errors = view.diagnostics.partition_point(|it| it.is_error());
                let findings = view.search.iter().flat_map(|search| search.findings.iter());
                let serious = findings.filter(|it| it.kind.is_serious()).count();
                (errors + serious, view.diagnostics.len() - errors)
            }
            Pane::Tests => (view.tests.iter().filter(|test| test.failure.is_some()).count(), 0),
            Pane::Source if self.editor.has_unsaved_edits() => {
                return Styled::new("state.changed", "+ ");
            }
            _ => (0, 0),
        };
        match (errors, warnings) {
            (0, 0) => Styled::default(),
            (0, _) => Styled::new("diagnostic.warning", format!("▲{warnings} ")),
            _ => Styled::new("diagnostic.error", format!("✗{errors} ")),
        }
    }

    /// What a pane shows, for its bottom border.
    fn caption(&self, pane: Pane, width: u16) -> Styled {
        let filter = self.panes.state.filter.text();
        match pane {
            Pane::Source => {
                let mode = if self.editor.is_editing() { " EDITING " } else { "" };
                let position = self
                    .editor
                    .position()
                    .map_or(String::new(), |(line, column)| format!("{line}:{column} "));
                let title =
                    text::truncate(&self.editor.title(), usize::from(width).saturating_sub(22));
                Styled::new("status.running", mode)
                    .with("ui.text", format!(" {title} "))
                    .with("ui.dim", position)
            }
            Pane::State if !filter.is_empty() => Styled::new("ui.accent", format!(" /{filter} ")),
            Pane::Story if self.panes.story.is_scrolled() => {
                Styled::new("ui.accent", " more below ")
            }
            Pane::Map => self.panes.map.caption(width),
            _ => Styled::default(),
        }
    }

    fn draw_input(&mut self, frame: &mut Frame, area: Rect) {
        let theme = &self.config.theme;
        let is_covered = self.overlay.is_some() || self.editor.has_popup();
        match self.stage.focus {
            Focus::Filter if !is_covered => {
                let rest = Styled::new("ui.accent", " / ").draw(frame.buffer_mut(), area, theme);
                self.panes.state.filter.draw(
                    frame,
                    rest,
                    theme.style("ui.text"),
                    theme.style("editor.selection"),
                );
            }
            Focus::Input | Focus::InputOnce if !is_covered => {
                self.input.draw(frame, area, theme, &self.view)
            }
            _ => self.input.draw_unfocused(frame, area, theme),
        }
        if self.input.text().is_empty() && self.stage.focus != Focus::Filter {
            let advice = hint(&self.config.keymap, &self.advice());
            advice.draw(frame.buffer_mut(), area.inner(Margin::new(4, 0)), theme);
        }
    }

    /// What the empty input line says.
    fn advice(&self) -> String {
        let is_asking = self.view.story.as_ref().is_some_and(|story| story.question.is_some());
        match self.status() {
            _ if self.connection.long_run().is_some() => {
                "Running. {escape} pauses it where it is".into()
            }
            _ if self.editor.is_editing() || self.editor.has_popup() || self.overlay.is_some() => {
                String::new()
            }
            _ if !self.stage.is_typing_a_line() => "{input} to type".into(),
            Some(Status::Paused) => format!(
                "{{input.submit}} for {}, or {{input.leave}} for the debugger's keys",
                self.last_step.info().name
            ),
            Some(Status::Waiting) if is_asking => "Type your answer".into(),
            Some(Status::Waiting) => "Type an option, {!}event or {:}command".into(),
            _ => "Type a {:}command, such as :undo or :restart".into(),
        }
    }

    fn draw_footer(&mut self, frame: &mut Frame, area: Rect) {
        if self.overlay.is_some() || self.editor.has_popup() {
            return draw_popup_keys(
                frame.buffer_mut(),
                area,
                &self.config.theme,
                self.message.as_ref(),
            );
        }
        let footer_conditions = self.footer_conditions();
        let footer = Footer {
            keymap: &self.config.keymap,
            mode: self.mode(),
            applies: &|when| footer_conditions.contains(&when),
            message: self.message.as_ref(),
        };
        self.stage.buttons.extend(footer.draw(frame.buffer_mut(), area, &self.config.theme));
    }
}
