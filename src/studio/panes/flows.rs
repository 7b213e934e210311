//! Every flow: where it waits, on what, and how long its timers have left.

use super::options::option_item;
use super::tree::{Group, Tree};
use super::{Item, Listed, NOT_LOADED, Source, Target, count, hint};
use crate::debug::{StateNode, StoryView};
use crate::engine::{FlowView, ListingKind};
use crate::host::View;
use crate::source::Span;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};
use crate::world::Ticks;

/// With more flows than this, each starts as one row.
const MOST_OPEN: usize = 4;

#[derive(Default)]
pub struct FlowsPane {
    pub tree: Tree,
}

impl FlowsPane {
    pub fn rebuild(&mut self, view: &View) {
        self.tree.clear();
        let Some(story) = view.story.as_ref().filter(|story| !story.flows.is_empty()) else {
            return;
        };
        self.tree.leaf("clock", clock_item(story));
        story.flows.iter().for_each(|flow| add_flow(&mut self.tree, story, flow));
    }
}

impl Listed for FlowsPane {
    fn len(&self, _: &View) -> usize {
        self.tree.len()
    }

    fn item(&self, _: &View, index: usize) -> Option<Item> {
        self.tree.item(index)
    }

    fn placeholder(&self, view: &View, keymap: &Keymap) -> Styled {
        let advice =
            "No flow is running.\n\nThe block `start ID` runs an action as a flow of its own.";
        hint(keymap, if view.story.is_some() { advice } else { NOT_LOADED })
    }
}

fn clock_item(story: &StoryView) -> Item {
    let body = Styled::new("state.group", count(story.flows.len(), "flow"))
        .with("ui.dim", "  clock ")
        .with("syntax.number", story.clock.to_string());
    let Some(next) = story.next_timer else { return Row::new(Styled::default(), body).into() };
    let body = body.with("ui.dim", "  next timer in ").with("syntax.number", next.to_string());
    Item { target: elapse(next), ..Row::new(Styled::default(), body).into() }
}

fn add_flow(tree: &mut Tree, story: &StoryView, flow: &FlowView) {
    // A timer has a row of its own, which says more than its hidden option does.
    let is_timer = |span: Option<Span>| flow.timers.iter().any(|(_, at)| Some(*at) == span);
    let options: Vec<_> = flow.options.iter().filter(|it| !is_timer(it.span)).collect();
    let children = flow.timers.len() + options.len() + flow.locals.len();
    let starts_open = story.flows.len() <= MOST_OPEN;
    let group = Group { name: &flow.name, item: flow_item(story, flow), children, starts_open };
    tree.group(group, |tree, at| {
        let after_timers = at.checked_sub(flow.timers.len());
        match after_timers.map(|it| (it, it.checked_sub(options.len()))) {
            None => tree.leaf(&format!("timer {at}"), timer_item(flow.timers[at])),
            Some((at, None)) => tree.leaf(&format!("option {at}"), option_item(options[at])),
            Some((_, Some(at))) => {
                let (name, value) = &flow.locals[at];
                let mut node = StateNode::of_value(&**name, String::new(), value);
                // No expression reaches a flow's local from outside the flow.
                (node.path, node.is_editable) = (Some(value.literal().to_string()), false);
                tree.value(story, node, None);
            }
        }
    });
}

fn flow_item(story: &StoryView, flow: &FlowView) -> Item {
    let mut body = Styled::new("state.name", &flow.name);
    if let Some(soonest) = flow.timers.iter().map(|(left, _)| left).min() {
        body.push("diagnostic.warning", format!("  ◷ {soonest}"));
    }
    let awaited =
        flow.options.iter().filter(|it| it.hidden.is_none() || it.kind == ListingKind::Automatic);
    let awaited = awaited.filter(|it| flow.timers.iter().all(|(_, at)| Some(*at) != it.span));
    let awaited: Vec<_> = awaited.take(8).map(|it| it.signature()).collect();
    match flow.is_running {
        true => body.push("debug.current.marker", "  running"),
        false => body.push("ui.dim", format!("  {}", awaited.join(" · "))),
    }
    let place = flow.at.map_or(String::new(), |at| story.world.sources.locate(at).to_string());
    let row = Row::new(Styled::default(), body).beside(Styled::new("ui.accent", place));
    Item { source: flow.at.map(Source::Span), ..row.into() }
}

fn timer_item((left, span): (Ticks, Span)) -> Item {
    let body = Styled::new("ui.text", "a timer, with ")
        .with("syntax.number", left.to_string())
        .with("ui.text", " left");
    let row = Row::new(Styled::new("diagnostic.warning", "◷ "), body);
    Item { target: elapse(left), source: Some(Source::Span(span)), ..row.into() }
}

fn elapse(time: Ticks) -> Target {
    Target::Line(format!(":elapse {time}"))
}
