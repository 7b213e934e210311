//! Rows that fold. Only what is open is worked out, and long groups open a page at a time.

use rustc_hash::FxHashMap;

use super::{Item, Source, Subject, Target};
use crate::debug::{FrameView, StateNode, StoryView};
use crate::studio::widgets::{Row, Styled};

const PAGE: usize = 100;

#[derive(Default)]
pub struct Tree {
    rows: Vec<TreeRow>,
    /// How many children each row that the author folded or unfolded shows.
    shown: FxHashMap<String, usize>,
    /// The keys of the rows that are being filled in, outermost first.
    ancestors: Vec<String>,
}

struct TreeRow {
    item: Item,
    key: String,
    depth: usize,
    fold: Fold,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fold {
    Leaf,
    Closed,
    Open,
    /// Stands for the children after this many.
    More(usize),
}

/// A row with children.
pub struct Group<'a> {
    /// Tells it from its siblings, from one view to the next.
    pub name: &'a str,
    pub item: Item,
    pub children: usize,
    pub starts_open: bool,
}

impl Tree {
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn item(&self, index: usize) -> Option<Item> {
        self.rows.get(index).map(|row| row.item.clone())
    }

    pub fn key(&self, index: usize) -> Option<String> {
        self.rows.get(index).map(|row| row.key.clone())
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.rows.iter().position(|row| row.key == key)
    }

    pub fn is_closed(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| matches!(row.fold, Fold::Closed | Fold::More(_)))
    }

    pub fn is_open(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| row.fold == Fold::Open)
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        let depth = self.rows.get(index)?.depth;
        self.rows[..index].iter().rposition(|row| row.depth < depth)
    }

    /// Takes effect when the rows are next worked out.
    pub fn toggle(&mut self, index: usize) {
        let (owner, shown) = match self.rows.get(index).map(|row| row.fold) {
            None | Some(Fold::Leaf) => return,
            Some(Fold::Closed) => (Some(index), PAGE),
            Some(Fold::Open) => (Some(index), 0),
            Some(Fold::More(shown)) => (self.parent(index), shown + PAGE),
        };
        self.shown.extend(owner.and_then(|owner| self.key(owner)).map(|key| (key, shown)));
    }

    pub fn leaf(&mut self, name: &str, item: Item) {
        self.push(self.key_of(name), item, Fold::Leaf);
    }

    /// Adds a row, and if it is open calls `child` with the index of each child to add.
    pub fn group(&mut self, group: Group, mut child: impl FnMut(&mut Self, usize)) {
        let Group { name, mut item, children, starts_open } = group;
        if children == 0 {
            return self.leaf(name, item);
        }
        let key = self.key_of(name);
        let default = if starts_open { PAGE } else { 0 };
        let shown = self.shown.get(&key).copied().unwrap_or(default).min(children);
        if matches!(item.target, Target::Nothing | Target::Edit) {
            item.target = Target::Fold;
        }
        self.push(key.clone(), item, if shown == 0 { Fold::Closed } else { Fold::Open });
        self.ancestors.push(key);
        (0..shown).for_each(|index| child(self, index));
        if (1..children).contains(&shown) {
            let more = Item { target: Target::Fold, ..more(children - shown) };
            self.push(self.key_of(&format!("…{shown}")), more, Fold::More(shown));
        }
        self.ancestors.pop();
    }

    /// Adds a value of the story, and what is open under it.
    pub fn value(&mut self, story: &StoryView, node: StateNode, frame: Option<usize>) {
        let starts_open = node.path.is_none() && node.label == "variables";
        let item = value_item(&node, frame);
        let group = Group { name: &node.label, item, children: node.children, starts_open };
        self.group(group, |tree, index| {
            if let Some(child) = story.state.child(&node, index) {
                tree.value(story, child, frame);
            }
        });
    }

    fn key_of(&self, name: &str) -> String {
        format!("{}\n{name}", self.ancestors.last().map_or("", String::as_str))
    }

    fn push(&mut self, key: String, mut item: Item, fold: Fold) {
        let depth = self.ancestors.len();
        let marker = match fold {
            Fold::Leaf | Fold::More(_) => "  ",
            Fold::Closed => "▸ ",
            Fold::Open => "▾ ",
        };
        // Leaves sit under their parent's name, as width is scarce.
        let indent = "  ".repeat(depth.saturating_sub(1));
        let marker = if depth > 0 { format!(" {marker}") } else { marker.into() };
        let mut lead = Styled::new("ui.dim", indent + &marker);
        lead.append(&item.row.lead);
        item.row.lead = lead;
        self.rows.push(TreeRow { item, key, depth, fold });
    }
}

pub fn more(count: usize) -> Item {
    Row::new(Styled::default(), Styled::new("ui.dim", format!("… {count} more"))).into()
}

pub fn heading(name: &str, children: usize, starts_open: bool) -> Group<'_> {
    let body = Styled::new("state.group", name).with("ui.dim", format!(" ({children})"));
    Group { name, item: Row::new(Styled::default(), body).into(), children, starts_open }
}

/// A name, padded so that the values of short names line up.
pub fn padded(name: &str) -> String {
    format!("{name}{} ", " ".repeat(7usize.saturating_sub(crate::studio::text::width(name))))
}

/// The role for a value, from how it is spelt.
pub fn value_role(spelling: &str) -> &'static str {
    match spelling.chars().next() {
        Some('\'' | '"') => "syntax.string",
        Some('0'..='9' | '-') => "syntax.number",
        _ if ["true", "false", "nil"].contains(&spelling) => "syntax.constant",
        _ => "syntax.function",
    }
}

pub fn frame_item(story: &StoryView, index: usize, frame: &FrameView) -> Item {
    let role = if index == story.selected_frame { "debug.current.marker" } else { "ui.text" };
    let sources = &story.world.sources;
    let file = sources.file(frame.span.file).path();
    let place =
        format!("  {}:{}", file.rsplit('/').next().unwrap_or(file), sources.line_of(frame.span));
    let body = Styled::new(role, format!("#{index} {}", frame.name)).with("ui.dim", place);
    let (target, source) =
        (Target::Line(format!(":frame {index}")), Some(Source::Span(frame.span)));
    Item { target, source, ..Row::new(Styled::default(), body).in_full().into() }
}

fn value_item(node: &StateNode, frame: Option<usize>) -> Item {
    let role = match node {
        StateNode { is_changed: true, .. } => "state.changed",
        StateNode { path: None, .. } => "state.group",
        _ => "state.name",
    };
    // A list or map has no room for its past, and its elements tell theirs.
    let was = node.was.as_ref().filter(|_| node.children == 0);
    let body = match (&node.value, was) {
        (Some(value), Some(was)) => Styled::new(role, padded(&node.label))
            .with("ui.dim", format!("{} → ", crate::studio::text::truncate(was, 12)))
            .with(value_role(value), value),
        (Some(value), None) => {
            Styled::new(role, padded(&node.label)).with(value_role(value), value)
        }
        (None, _) => Styled::new(role, &node.label).with("ui.dim", format!(" ({})", node.children)),
    };
    let is_marked = node.is_changed && was.is_none();
    let body = if is_marked { body.with("state.changed", " •") } else { body };
    let row = Row::new(Styled::default(), body);
    // Of `old → new`, it is the new value that a cut would lose.
    let is_brief_change = was.is_some() && node.value.as_ref().is_some_and(|it| it.len() <= 32);
    Item {
        row: if is_brief_change { row.in_full() } else { row },
        target: if node.is_editable { Target::Edit } else { Target::Nothing },
        subject: Subject::Value(Box::new(node.clone()), frame),
        source: node.span.map(Source::Span),
    }
}
