//! The running Lua state's frames among the block frames, each with its stack bindings.

use super::state::local;
use super::tree::{Group, Tree, frame_item, more, padded, value_role};
use super::{Item, Listed, Source, Subject, Target, hint};
use crate::debug::{FrameContents, LuaCallView, StateNode, StoryView};
use crate::host::View;
use crate::script::{Binding, BindingKind, Shown, Stack};
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

#[derive(Default)]
pub struct StackPane {
    pub tree: Tree,
}

impl StackPane {
    pub fn rebuild(&mut self, view: &View) {
        self.tree.clear();
        let Some(story) = &view.story else { return };
        let is_in_lua = story.frames.iter().any(|it| matches!(it.contents, FrameContents::Lua(..)));
        (0..story.frames.len()).for_each(|index| add_frame(&mut self.tree, story, index));
        if let Some(call) = story.last_lua_call.as_ref().filter(|_| !is_in_lua) {
            add_last_call(&mut self.tree, story, call);
        }
    }
}

impl Listed for StackPane {
    fn len(&self, _: &View) -> usize {
        self.tree.len()
    }

    fn item(&self, _: &View, index: usize) -> Option<Item> {
        self.tree.item(index)
    }

    fn placeholder(&self, _: &View, keymap: &Keymap) -> Styled {
        hint(
            keymap,
            "No Lua has run yet.\n\n{toggle_breakpoint} on a line of a Lua file stops there.",
        )
    }
}

fn add_frame(tree: &mut Tree, story: &StoryView, index: usize) {
    const MOST_OPEN: usize = 8;
    let frame = &story.frames[index];
    // Counted from the outermost call, so that a frame keeps its folds while it calls others.
    let name = &format!("{} {}", story.frames.len() - index, frame.name);
    let item = frame_item(story, index, frame);
    let is_selected = index == story.selected_frame;
    match &frame.contents {
        FrameContents::Block(locals) => {
            let group = Group { name, item, children: locals.len(), starts_open: is_selected };
            tree.group(group, |tree, at| tree.value(story, local(&locals[at]), Some(index)));
        }
        FrameContents::Lua(stack, position) => {
            let bindings = stack.frames.get(*position).map_or(&[][..], |frame| &frame.bindings);
            let starts_open = is_selected || index < MOST_OPEN;
            let group = Group { name, item, children: bindings.len(), starts_open };
            tree.group(group, |tree, at| {
                LuaFrame { stack, index }.add_binding(tree, &bindings[at])
            });
        }
    }
}

struct LuaFrame<'a> {
    stack: &'a Stack,
    index: usize,
}

impl LuaFrame<'_> {
    fn add_binding(&self, tree: &mut Tree, binding: &Binding) {
        let type_name = binding.value.type_name;
        let (position, kind, is_named) = match binding.kind {
            BindingKind::Argument => {
                (format!("[{}] ", binding.index), format!("arg {type_name}"), true)
            }
            BindingKind::Local => (format!("[{}] ", binding.index), type_name.into(), true),
            BindingKind::Temporary => (format!("[{}] ", binding.index), type_name.into(), false),
            BindingKind::Vararg => (format!("…{}  ", binding.index), "vararg".into(), false),
            BindingKind::Upvalue => (" ↑  ".into(), "upvalue".into(), true),
        };
        let role = if is_named { "state.name" } else { "ui.dim" };
        let row =
            Row::new(Styled::new("ui.dim", &position), Styled::new(role, padded(&binding.name)));
        let path = is_named.then(|| binding.name.clone());
        self.add(tree, row.beside(Styled::new("ui.dim", kind)), path, &binding.value);
    }

    /// `row` holds the name, and `path` is the Lua that reads the value, if any does.
    fn add(&self, tree: &mut Tree, mut row: Row, path: Option<String>, shown: &Shown) {
        let name = &format!("{}{}", row.lead.text(), row.body.text());
        row.body.push(value_role(&shown.text), &shown.text);
        let mut item = Item::from(row);
        if let Some(path) = path.clone() {
            // What is shown may be cut short, or not be Lua at all.
            let is_literal =
                value_role(&shown.text) != "syntax.function" && !shown.text.contains('…');
            let literal = if is_literal { shown.text.clone() } else { String::new() };
            (item.subject, item.target) =
                (Subject::Lua { path, literal, frame: self.index }, Target::Edit);
        }
        let Some(table) = shown.table.and_then(|table| self.stack.tables.get(table)) else {
            return tree.leaf(name, item);
        };
        let children = table.entries.len() + usize::from(table.omitted > 0);
        tree.group(Group { name, item, children, starts_open: false }, |tree, at| {
            let Some((key, value)) = table.entries.get(at) else {
                return tree.leaf("…", more(table.omitted));
            };
            let dot = if key.starts_with('[') { "" } else { "." };
            let row =
                Row::new(Styled::new("ui.dim", "    "), Styled::new("state.name", padded(key)));
            let row = row.beside(Styled::new("ui.dim", value.type_name));
            self.add(tree, row, path.as_ref().map(|path| format!("{path}{dot}{key}")), value);
        });
    }
}

fn add_last_call(tree: &mut Tree, story: &StoryView, call: &LuaCallView) {
    let body = Styled::new("state.group", "last call ").with("ui.text", &call.name);
    let item =
        Item { source: Some(Source::Span(call.span)), ..Row::new(Styled::default(), body).into() };
    let group = Group { name: "last call", item, children: call.args.len() + 1, starts_open: true };
    tree.group(group, |tree, at| {
        let (label, value) = match call.args.get(at) {
            Some(argument) => (format!("[{}]", at + 1), argument),
            None => ("result".into(), &call.result),
        };
        let mut node = StateNode::of_value(label, String::new(), value);
        (node.path, node.is_editable) = (Some(value.literal().to_string()), false);
        tree.value(story, node, None);
    });
}
