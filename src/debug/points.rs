//! Breakpoints, watches and displayed expressions, which share one series of numbers.

use serde::{Deserialize, Serialize};

use super::answer::AnswerLine;
use super::bookmark::{Bookmark, is_same};
use super::inspect::evaluate;
use super::targets::{Target, entry_of};
use crate::engine::{Change, Machine, Place, Refusal, RefusalCode};
use crate::source::{Location, fold};
use crate::world::{Expr, Value, World};

#[derive(Clone, Debug, PartialEq)]
pub struct PointView {
    /// What `delete` takes.
    pub number: usize,
    pub kind: PointKind,
    /// The place, action, event or expression, with any `if`.
    pub text: String,
    /// Where to mark a breakpoint in the gutter.
    pub location: Option<Location>,
    /// The value of a watch or display, or why it has none.
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    Breakpoint,
    Watch,
    Display,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Points {
    all: Vec<Point>,
    last_number: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Point {
    number: usize,
    #[serde(rename = "aim")]
    target: Target,
    /// A breakpoint's `if`.
    condition: Option<String>,
    /// Where a breakpoint is in the running world, if its code is still there.
    #[serde(skip)]
    place: Option<Place>,
    /// A watch's expression, unless it reads locals.
    #[serde(skip)]
    compiled: Option<Expr>,
    #[serde(skip)]
    seen: Option<Value>,
}

impl Point {
    /// Finds its code in this world, and tells if that took a guess.
    fn bind(&mut self, world: &World) -> Option<String> {
        match &mut self.target {
            Target::Code(bookmark) => {
                let found = bookmark.follow(world);
                self.place = found.map(|(place, _)| place);
                let (place, is_certain) = found?;
                *bookmark = Bookmark::new(world, place)?;
                let (number, now) = (self.number, self.text(world));
                let guess = format!(
                    "The code at breakpoint {number} was edited. Its likeliest place is {now}."
                );
                return (!is_certain).then_some(guess);
            }
            Target::Action(name) => self.place = entry_of(world, name),
            Target::Watch(text) => self.compiled = crate::load::expression(world, &[], text).ok(),
            Target::Event(_) | Target::Display(_) => {}
        }
        None
    }

    fn is_on_event(&self, change: Option<&Change>) -> bool {
        let Target::Event(wanted) = &self.target else { return false };
        matches!(change, Some(Change::Event { name, .. }) if fold(name) == fold(wanted))
    }

    fn is_at(&self, place: Place) -> bool {
        self.place.is_some_and(|own| is_same(own, place))
    }

    fn kind(&self) -> PointKind {
        match self.target {
            Target::Watch(_) => PointKind::Watch,
            Target::Display(_) => PointKind::Display,
            _ => PointKind::Breakpoint,
        }
    }

    fn text(&self, world: &World) -> String {
        let place = self.place.map(|place| world.sources.locate(place.span(&world.sources)));
        let text = match (&self.target, place) {
            (Target::Code(_), Some(place)) => place.to_string(),
            (Target::Code(_), None) => "code that is gone".into(),
            (Target::Action(name), Some(place)) => format!("{name} ({place})"),
            (Target::Action(name), None) => format!("{name} (gone)"),
            (Target::Event(name), _) => format!("event {name}"),
            (Target::Watch(text) | Target::Display(text), _) => text.clone(),
        };
        self.condition.as_ref().map_or(text.clone(), |condition| format!("{text} if {condition}"))
    }

    /// Looks at a watch again, and tells how it has changed if it has.
    fn look(&mut self, machine: &mut Machine) -> Option<String> {
        let Target::Watch(text) = &self.target else { return None };
        let now = match &self.compiled {
            Some(expr) => machine.value_of(expr).ok()?,
            None => machine.evaluate(text, 0).ok()?.value,
        };
        let was = self.seen.replace(now.clone()).filter(|was| *was != now)?;
        Some(format!(
            "Watch {}: {text} changed from {} to {}.",
            self.number,
            was.brief(),
            now.brief()
        ))
    }
}

impl Points {
    fn add(&mut self, target: Target, condition: Option<String>, world: &World) -> &Point {
        self.last_number = self.last_number.saturating_add(1);
        let number = self.last_number;
        let mut point =
            Point { number, target, condition, place: None, compiled: None, seen: None };
        point.bind(world);
        self.all.push_mut(point)
    }

    /// `text` is a target, with any `if`.
    pub fn add_breakpoint(&mut self, text: &str, world: &World) -> Result<String, Refusal> {
        let (target, condition) = text
            .split_once(" if ")
            .map_or((text, None), |(target, test)| (target.trim(), Some(test.trim().into())));
        Ok(self.break_at(Target::parse(world, target)?, condition, world))
    }

    /// Removes the breakpoints on the line of a place, or else adds one there and says so.
    pub fn toggle(&mut self, place: Place, world: &World) -> Result<Option<String>, Refusal> {
        let line_of = |place: Place| {
            let span = place.span(&world.sources);
            (span.file, world.sources.line_of(span))
        };
        let before = self.all.len();
        self.all.retain(|point| point.place.map(line_of) != Some(line_of(place)));
        if self.all.len() < before {
            return Ok(None);
        }
        Ok(Some(self.break_at(Target::code(world, place)?, None, world)))
    }

    fn break_at(&mut self, target: Target, condition: Option<String>, world: &World) -> String {
        let point = self.add(target, condition, world);
        format!("Breakpoint {} at {}.", point.number, point.text(world))
    }

    pub fn watch(
        &mut self,
        text: &str,
        machine: &mut Machine,
        frame: usize,
    ) -> Result<String, Refusal> {
        let value = machine.evaluate(text, frame)?.value;
        let number = self.add(Target::Watch(text.into()), None, machine.world()).number;
        self.reset_watches(machine);
        Ok(format!("Watch {number}: {text} is {}.", value.brief()))
    }

    pub fn display(
        &mut self,
        text: &str,
        machine: &mut Machine,
        frame: usize,
    ) -> Result<String, Refusal> {
        let value = machine.evaluate(text, frame)?.value;
        let number = self.add(Target::Display(text.into()), None, machine.world()).number;
        Ok(format!("Display {number}: {text} is {}.", value.brief()))
    }

    pub fn delete(&mut self, number: &str) -> Result<String, Refusal> {
        if number.is_empty() {
            self.all.retain(|point| point.kind() == PointKind::Display);
            return Ok("Removed all breakpoints and watches.".into());
        }
        let Some(at) = self.all.iter().position(|point| Ok(point.number) == number.parse()) else {
            return RefusalCode::BadCommand
                .refuse(format!("Nothing has the number {number}. `break` lists the numbers."));
        };
        self.all.remove(at);
        Ok(format!("Removed number {number}."))
    }

    /// Follows them into an edited world, and tells which were guessed.
    pub fn bind(&mut self, world: &World) -> Vec<String> {
        self.all.iter_mut().filter_map(|point| point.bind(world)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn any_at(&self, place: Place) -> bool {
        self.all.iter().any(|point| point.is_at(place))
    }

    pub fn any_on_event(&self, change: Option<&Change>) -> bool {
        self.all.iter().any(|point| point.is_on_event(change))
    }

    /// What to say of each breakpoint that a pause is at. An `if` that cannot be worked out is a hit.
    pub fn hits(
        &self,
        place: Place,
        latest: Option<&Change>,
        machine: &mut Machine,
    ) -> Vec<String> {
        let starting = latest.filter(|_| machine.step() == 1);
        let reached = self.all.iter().filter(|it| it.is_at(place) || it.is_on_event(starting));
        let hit = |Point { number, condition, .. }: &Point| match condition
            .as_ref()
            .map(|test| evaluate(machine, test, 0))
        {
            Some(Ok(look)) if !look.value.is_truthy() => None,
            Some(Err(refusal)) => {
                Some(format!("Breakpoint {number}: its `if` cannot be worked out: {refusal}"))
            }
            _ => Some(format!("Breakpoint {number}.")),
        };
        reached.filter_map(hit).collect()
    }

    pub fn views(&self, machine: &mut Machine, frame: usize) -> Vec<PointView> {
        let world = machine.world().clone();
        let views = self.all.iter().map(|point| PointView {
            number: point.number,
            kind: point.kind(),
            text: point.text(&world),
            location: point.place.map(|place| world.sources.locate(place.span(&world.sources))),
            value: match &point.target {
                Target::Watch(text) | Target::Display(text) => Some(
                    machine
                        .evaluate(text, frame)
                        .map_or("(not here)".into(), |it| it.value.brief()),
                ),
                _ => None,
            },
        });
        views.collect()
    }

    pub fn list(&self, machine: &mut Machine, frame: usize) -> Vec<AnswerLine> {
        if self.all.is_empty() {
            return vec!["There are no breakpoints, watches or displays.".to_owned().into()];
        }
        let line = |point: PointView| {
            let kind = ["break", "watch", "display"][point.kind as usize];
            let value = point.value.map(|value| format!(" = {value}")).unwrap_or_default();
            let text = format!("{} {kind} {}{value}", point.number, point.text);
            AnswerLine { text, location: point.location, moment: None }
        };
        self.views(machine, frame).into_iter().map(line).collect()
    }

    pub fn has_watches(&self) -> bool {
        self.all.iter().any(|point| point.kind() == PointKind::Watch)
    }

    /// A local can change at any step, with no write to the store.
    pub fn watches_locals(&self) -> bool {
        self.all.iter().any(|point| point.kind() == PointKind::Watch && point.compiled.is_none())
    }

    pub fn changed_watches(&mut self, machine: &mut Machine) -> Vec<String> {
        self.all.iter_mut().filter_map(|point| point.look(machine)).collect()
    }

    /// After a move in time, changes are counted from the values that are found there.
    pub fn reset_watches(&mut self, machine: &mut Machine) {
        self.all.iter_mut().for_each(|point| point.seen = None);
        self.changed_watches(machine);
    }
}
