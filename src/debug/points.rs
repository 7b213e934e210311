//! Breakpoints, watches and displayed expressions, which share one series of numbers.

use serde::{Deserialize, Serialize};

use super::bookmark::{Bookmark, is_same};
use super::{PointKind, PointView, Session};
use crate::engine::{Machine, Place, Refusal, RefusalCode};
use crate::world::{Expr, Value, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Points {
    pub all: Vec<Point>,
    last_number: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Point {
    pub number: usize,
    pub aim: Aim,
    /// A breakpoint's `if`.
    pub condition: Option<String>,
    /// Where a breakpoint is in the running world, if its code is still there.
    #[serde(skip)]
    pub place: Option<Place>,
    /// A watch's expression, unless it reads locals.
    #[serde(skip)]
    compiled: Option<Expr>,
    #[serde(skip)]
    seen: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Aim {
    Code(Bookmark),
    Action(String),
    Event(String),
    Watch(String),
    Display(String),
}

/// The first block of an action, or of a command with this verb.
pub(super) fn entry_of(world: &World, name: &str) -> Option<Place> {
    let verb = crate::source::fold(name);
    let command = || {
        world
            .all_commands()
            .find(|(_, command)| *command.verb == *verb)
            .map(|(_, it)| world.routine(it.routine))
    };
    let (_, first) = world.find_routine(name).or_else(command)?.stops().next()?;
    Some(Place::Block(first.span))
}

impl Point {
    fn bind(&mut self, world: &World) {
        match &mut self.aim {
            Aim::Code(bookmark) => {
                self.place = bookmark.follow(world);
                if let Some(now) = self.place.and_then(|place| Bookmark::new(world, place)) {
                    *bookmark = now;
                }
            }
            Aim::Action(name) => self.place = entry_of(world, name),
            Aim::Watch(text) => self.compiled = crate::load::expression(world, &[], text).ok(),
            Aim::Event(_) | Aim::Display(_) => {}
        }
    }

    pub fn is_at(&self, place: Place) -> bool {
        self.place.is_some_and(|own| is_same(own, place))
    }

    pub fn kind(&self) -> PointKind {
        match self.aim {
            Aim::Watch(_) => PointKind::Watch,
            Aim::Display(_) => PointKind::Display,
            _ => PointKind::Breakpoint,
        }
    }

    pub fn text(&self, world: &World) -> String {
        let place = self.place.map(|place| world.sources.locate(place.span(&world.sources)));
        let text = match (&self.aim, place) {
            (Aim::Code(_), Some(place)) => place.to_string(),
            (Aim::Code(_), None) => "code that is gone".into(),
            (Aim::Action(name), Some(place)) => format!("{name} ({place})"),
            (Aim::Action(name), None) => format!("{name} (gone)"),
            (Aim::Event(name), _) => format!("event {name}"),
            (Aim::Watch(text) | Aim::Display(text), _) => text.clone(),
        };
        self.condition.as_ref().map_or(text.clone(), |condition| format!("{text} if {condition}"))
    }

    /// Looks at a watch again, and tells how it has changed if it has.
    fn look(&mut self, machine: &mut Machine) -> Option<String> {
        let Aim::Watch(text) = &self.aim else { return None };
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
    pub fn add(&mut self, aim: Aim, condition: Option<String>, world: &World) -> &Point {
        self.last_number = self.last_number.saturating_add(1);
        let mut point = Point {
            number: self.last_number,
            aim,
            condition,
            place: None,
            compiled: None,
            seen: None,
        };
        point.bind(world);
        self.all.push_mut(point)
    }

    pub fn bind(&mut self, world: &World) {
        self.all.iter_mut().for_each(|point| point.bind(world));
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

impl Session {
    pub(super) fn watch(&mut self, text: &str) -> Result<(), Refusal> {
        let value = self.machine.evaluate(text, self.frame)?.value;
        let number = self.points.add(Aim::Watch(text.into()), None, self.machine.world()).number;
        self.points.reset_watches(&mut self.machine);
        self.remark(format!("Watch {number}: {text} is {}.", value.brief()));
        Ok(())
    }

    pub(super) fn display(&mut self, text: &str) -> Result<(), Refusal> {
        let value = self.machine.evaluate(text, self.frame)?.value;
        let number = self.points.add(Aim::Display(text.into()), None, self.machine.world()).number;
        self.remark(format!("Display {number}: {text} is {}.", value.brief()));
        Ok(())
    }

    pub(super) fn delete(&mut self, number: &str) -> Result<(), Refusal> {
        let before = self.points.all.len();
        if number.is_empty() {
            self.points.all.retain(|point| point.kind() == PointKind::Display);
            self.remark("Removed all breakpoints and watches.");
            return Ok(());
        }
        self.points.all.retain(|point| Ok(point.number) != number.parse());
        if self.points.all.len() == before {
            return RefusalCode::BadCommand
                .refuse(format!("Nothing has the number {number}. `break` lists the numbers."));
        }
        self.remark(format!("Removed number {number}."));
        Ok(())
    }

    pub fn point_views(&mut self) -> Vec<PointView> {
        let world = self.machine.world().clone();
        let views = self.points.all.iter().map(|point| PointView {
            number: point.number,
            kind: point.kind(),
            text: point.text(&world),
            location: point.place.map(|place| world.sources.locate(place.span(&world.sources))),
            value: match &point.aim {
                Aim::Watch(text) | Aim::Display(text) => Some(
                    self.machine
                        .evaluate(text, self.frame)
                        .map_or("(not here)".into(), |look| look.value.brief()),
                ),
                _ => None,
            },
        });
        views.collect()
    }
}
