//! A window on the map, with the player on it. The map is laid out once for each world, when first seen.

use std::sync::{Arc, Weak};

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use rustc_hash::FxHashMap;

use super::{Item, NOT_LOADED, Source, Target};
use crate::debug::StoryView;
use crate::host::View;
use crate::map::{Kind, Map, Mark, MarkKind, NodeBox, Picture, Subject};
use crate::studio::text;
use crate::studio::theme::Theme;
use crate::studio::widgets::{Motion, Styled, draw_scrollbar};
use crate::world::World;

#[derive(Default)]
pub struct MapPane {
    /// With none, it is the world's own kind.
    kind: Option<Kind>,
    layout: Option<MapLayout>,
    /// A box. With none, it is the player's.
    selected: Option<usize>,
    /// The wheel has moved the view, which need not show the selection until that moves.
    is_scrolled_freely: bool,
    /// The column and row of the picture at the window's top left.
    corner: (usize, usize),
    window: Rect,
    /// Where the mouse last held the map.
    drag_origin: Position,
}

struct MapLayout {
    world: Weak<World>,
    map: Map,
    picture: Picture,
    nodes_by_name: FxHashMap<String, usize>,
}

impl MapLayout {
    fn new(world: &Arc<World>, kind: Kind) -> Self {
        let map = Map::new(world, kind);
        let nodes_by_name = map.nodes.iter().map(|node| node.name.clone()).zip(0..).collect();
        Self { world: Arc::downgrade(world), picture: map.picture(), map, nodes_by_name }
    }

    /// The box of the player's room, or of the action that is running.
    fn here(&self, story: &StoryView) -> Option<usize> {
        let node = match self.map.kind {
            Kind::Rooms => self.nodes_by_name.get(&*story.state.room()?.id),
            Kind::Flow => story.frames.iter().find_map(|it| self.nodes_by_name.get(&it.name)),
        };
        node.map(|&node| self.picture.homes[node])
    }

    /// Brackets tell a visited room from one that is not, and `@` marks the player.
    fn box_text(&self, mark: &Mark, node_box: usize, story: &StoryView) -> (String, &'static str) {
        let inner = &mark.text[2..mark.text.len() - 1];
        match self.map.nodes[self.picture.boxes[node_box].node].subject {
            _ if self.here(story) == Some(node_box) => (format!("[@{inner}]"), "map.room.current"),
            Subject::Room(room) if !story.state.has_visited(room) => {
                (format!("( {inner})"), "map.room")
            }
            _ => (format!("[ {inner}]"), "map.room.visited"),
        }
    }

    /// A room's exits, in words.
    fn exits(&self, node_box: &NodeBox) -> Styled {
        let node = &self.map.nodes[node_box.node];
        let mut line = Styled::new("ui.title", &node.name);
        for edge in node.edges.iter().take(16) {
            line.push("ui.dim", format!("  {} → ", edge.caption()));
            line.push("ui.text", &self.map.nodes[edge.to].name);
        }
        if node.edges.is_empty() { line.with("ui.dim", "  has no exits") } else { line }
    }
}

impl MapPane {
    pub fn follow(&mut self) {
        (self.selected, self.is_scrolled_freely) = (None, false);
    }

    pub fn switch(&mut self, view: &View) {
        let shown = self.kind.or(view.story.as_ref().map(|story| Kind::of(&story.world)));
        self.kind = Some(if shown == Some(Kind::Flow) { Kind::Rooms } else { Kind::Flow });
        self.follow();
    }

    /// Brings the layout up to date, and gives it with the selected box.
    fn prepare(&mut self, story: &StoryView) -> (&MapLayout, usize) {
        let kind = self.kind.unwrap_or_else(|| Kind::of(&story.world));
        self.layout
            .take_if(|it| it.map.kind != kind || it.world.as_ptr() != Arc::as_ptr(&story.world));
        let layout = self.layout.get_or_insert_with(|| MapLayout::new(&story.world, kind));
        let selected = self.selected.filter(|&node_box| node_box < layout.picture.boxes.len());
        (layout, selected.or_else(|| layout.here(story)).unwrap_or(0))
    }

    pub fn selected(&mut self, view: &View) -> Option<Item> {
        let (layout, selected) = self.prepare(view.story.as_ref()?);
        let source = Source::Span(layout.picture.boxes.get(selected)?.span);
        Some(Item { target: Target::Source, source: Some(source), ..Item::default() })
    }

    pub fn go(&mut self, motion: Motion, view: &View) {
        let (Some(story), rows) = (&view.story, motion.rows(self.window.height)) else { return };
        let (MapLayout { picture, .. }, selected) = self.prepare(story);
        let Some(from) = picture.boxes.get(selected) else { return };
        let next = match motion {
            Motion::Left => selected.saturating_sub(1),
            Motion::Right => (selected + 1).min(picture.boxes.len() - 1),
            Motion::Up => {
                let above = picture.boxes.partition_point(|it| it.row < from.row);
                picture.box_from(picture.boxes[above.saturating_sub(1)].row, from.middle())
            }
            _ => picture.box_from(from.row.saturating_add_signed(rows), from.middle()),
        };
        (self.selected, self.is_scrolled_freely) = (Some(next), false);
    }

    pub fn scroll(&mut self, columns: isize, rows: isize) {
        let (x, y) = self.corner;
        self.corner = (x.saturating_add_signed(columns), y.saturating_add_signed(rows));
        self.is_scrolled_freely = true;
    }

    pub fn drag(&mut self, to: Position) {
        let from = std::mem::replace(&mut self.drag_origin, to);
        self.scroll(from.x as isize - to.x as isize, from.y as isize - to.y as isize);
    }

    /// True if the click was on what an earlier click or key had selected.
    pub fn click(&mut self, at: Position) -> bool {
        self.drag_origin = at;
        let Some(layout) = self.layout.as_ref().filter(|_| self.window.contains(at)) else {
            return false;
        };
        let column = self.corner.0 + usize::from(at.x - self.window.x);
        let row = self.corner.1 + usize::from(at.y - self.window.y);
        match layout.picture.marks(row, column..column + 1) {
            [Mark { kind: MarkKind::NodeBox(node_box), .. }] => {
                self.selected.replace(*node_box) == Some(*node_box)
            }
            _ => false,
        }
    }

    /// As much of the legend as fits.
    pub fn caption(&self, width: u16) -> Styled {
        let mut caption = Styled::default();
        for (sign, meaning) in self.layout.iter().flat_map(|layout| layout.map.legend()) {
            let meaning = if *sign == '@' { "here" } else { meaning };
            let longer = caption.clone().with("ui.text", format!(" {sign} "));
            let longer = longer.with("ui.dim", format!("{meaning} "));
            if longer.width() <= width {
                caption = longer;
            }
        }
        caption
    }

    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        inside: Rect,
        theme: &Theme,
        view: &View,
        has_focus: bool,
    ) {
        let mut area = inside.inner(Margin::new(1, 0));
        let Some(story) = &view.story else {
            return Styled::new("ui.dim", NOT_LOADED).draw_wrapped(buffer, area, theme);
        };
        let (layout, selected) = self.prepare(story);
        let Some(node_box) = layout.picture.boxes.get(selected).cloned() else {
            let things = if layout.map.kind == Kind::Rooms { "rooms" } else { "actions" };
            let notice = Styled::new("ui.dim", format!("This story has no {things}."));
            return notice.draw_wrapped(buffer, area, theme);
        };
        if layout.map.kind == Kind::Rooms && area.height >= 6 {
            area.height -= if area.height >= 12 { 2 } else { 1 };
            let lines = layout.exits(&node_box).wrap(area.width);
            let rows =
                (area.bottom()..inside.bottom()).rev().map(|y| Rect { y, height: 1, ..area });
            let shown = lines.iter().take(usize::from(inside.bottom() - area.bottom()));
            shown.rev().zip(rows).for_each(|(line, row)| _ = line.draw(buffer, row, theme));
        }
        let (size, is_centred) =
            ((layout.picture.width, layout.picture.height()), layout.map.kind == Kind::Rooms);
        self.place(area, size, is_centred, &node_box);
        self.draw_window(buffer, theme, story, has_focus.then_some(selected));
        let shown = self.corner.1..self.corner.1 + usize::from(self.window.height);
        draw_scrollbar(buffer, inside, theme, shown, size.1);
    }

    /// Scrolls so that the selection shows, with its neighbours if there is room.
    fn place(
        &mut self,
        area: Rect,
        (width, height): (usize, usize),
        is_centred: bool,
        node_box: &NodeBox,
    ) {
        let fitted = |size: usize, most: u16| u16::try_from(size).map_or(most, |it| it.min(most));
        let (columns, rows) = (fitted(width, area.width), fitted(height, area.height));
        let centred = crate::studio::layout::centred(area, columns, rows);
        self.window =
            if is_centred { centred } else { Rect { width: columns, height: rows, ..area } };
        let slide = |start: usize, wanted: std::ops::Range<usize>, shown: u16, size: usize| {
            let margin = usize::from(shown).saturating_sub(wanted.len()) / 3;
            let least = (wanted.end + margin).saturating_sub(shown.into());
            let kept = start.max(least).min(wanted.start.saturating_sub(margin));
            (if self.is_scrolled_freely { start } else { kept }).min(size - usize::from(shown))
        };
        self.corner = (
            slide(self.corner.0, node_box.columns.clone(), columns, width),
            slide(self.corner.1, node_box.row..node_box.row + 1, rows, height),
        );
    }

    fn draw_window(
        &self,
        buffer: &mut Buffer,
        theme: &Theme,
        story: &StoryView,
        selected: Option<usize>,
    ) {
        let Some(layout) = &self.layout else { return };
        let shown = self.corner.0..self.corner.0 + usize::from(self.window.width);
        for (row, area) in (self.corner.1..).zip(self.window.rows()) {
            for mark in layout.picture.marks(row, shown.clone()) {
                let (text, role) = match mark.kind {
                    MarkKind::Line => (mark.text.clone(), "map.exit"),
                    MarkKind::Label => (mark.text.clone(), "map.label"),
                    MarkKind::NodeBox(node_box) => layout.box_text(mark, node_box, story),
                };
                let mut style = theme.style(role);
                if selected.map(MarkKind::NodeBox) == Some(mark.kind) {
                    style = style.patch(theme.style("ui.selected"));
                }
                let mut column = mark.columns.start;
                for glyph in text::glyphs(&text) {
                    if column >= shown.start && column + glyph.width <= shown.end {
                        let x = area.x + (column - shown.start) as u16;
                        buffer.set_stringn(x, area.y, &glyph.text, glyph.width, style);
                    }
                    column += glyph.width;
                }
            }
        }
    }
}
