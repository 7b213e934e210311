//! Setting breakpoints, and telling when one is hit.

use super::bookmark::{Bookmark, lua_place};
use super::points::{Aim, Point, entry_of};
use super::{AnswerLine, PointKind, Session};
use crate::engine::{Change, Place, Refusal, RefusalCode};
use crate::source::{FileId, FileKind, did_you_mean, fold};
use crate::world::{OptionKind, World};

/// The block or Lua line that `FILE:LINE` means: the first there, or else the next.
pub fn place_named(world: &World, text: &str) -> Result<Place, Refusal> {
    let parts =
        text.rsplit_once(':').and_then(|(file, line)| Some((file, line.trim().parse().ok()?)));
    let (file, line) = parts
        .ok_or_else(|| RefusalCode::BadCommand.because(format!("`{text}` is not FILE:LINE.")))?;
    place_at(world, file, line)
}

fn place_at(world: &World, path: &str, line: u32) -> Result<Place, Refusal> {
    let file = find_file(world, path)?;
    let source = world.sources.file(file);
    let start = source.line_range(line).start as u32;
    let place = match source.kind() {
        FileKind::Lua => lua_place(world, file, line),
        FileKind::Json | FileKind::Ink | FileKind::Po => {
            let blocks = || {
                world
                    .routines
                    .iter()
                    .flat_map(|routine| routine.stops())
                    .map(|(_, instr)| instr.span)
            };
            blocks().filter(|span| span.file == file && span.start >= start).min().map(Place::Block)
        }
    };
    place.ok_or_else(|| {
        RefusalCode::BadCommand
            .because(format!("Nothing runs at or after {}:{line}.", source.path()))
    })
}

/// A file's name alone will do, if no other has it.
fn find_file(world: &World, path: &str) -> Result<FileId, Refusal> {
    let (path, sources) = (path.trim_matches(['\'', '"', ' ']), &world.sources);
    let ending = format!("/{}", fold(path));
    let mut named =
        sources.iter().filter(|(_, file)| fold(file.path()).ends_with(&ending)).map(|(id, _)| id);
    sources.find(path).or_else(|| named.next().filter(|_| named.next().is_none())).ok_or_else(
        || {
            let hint = did_you_mean(path, sources.iter().map(|(_, file)| file.path()));
            RefusalCode::BadCommand.because(format!("The world has no file `{path}`{hint}"))
        },
    )
}

fn code_at(world: &World, place: Place) -> Result<Aim, Refusal> {
    Bookmark::new(world, place)
        .map(Aim::Code)
        .ok_or_else(|| RefusalCode::BadCommand.because("Nothing runs there."))
}

fn aim_of(world: &World, text: &str) -> Result<Aim, Refusal> {
    if let Some(name) = text.strip_prefix("event ") {
        return event_aim(world, name.trim_matches(['\'', '"', '!', ' ']));
    }
    if entry_of(world, text).is_some() {
        return Ok(Aim::Action(text.into()));
    }
    if text.contains(':') {
        return code_at(world, place_named(world, text)?);
    }
    let hint = did_you_mean(text, world.routines.iter().map(|routine| &*routine.name));
    RefusalCode::BadCommand
        .refuse(format!("There is no action `{text}` with a block to stop at{hint}"))
}

fn event_aim(world: &World, name: &str) -> Result<Aim, Refusal> {
    let options = world
        .routines
        .iter()
        .flat_map(|routine| routine.waits())
        .flat_map(|(_, wait)| &wait.options);
    let wild = options.filter_map(|option| match &option.kind {
        OptionKind::Wild { name, .. } => Some(&**name),
        _ => None,
    });
    let known: Vec<&str> = world.events.iter().map(|event| &*event.name).chain(wild).collect();
    let is_in_lua = world
        .sources
        .iter()
        .any(|(_, file)| file.kind() == FileKind::Lua && file.text().contains(name));
    if is_in_lua || known.iter().any(|other| fold(other) == fold(name)) {
        return Ok(Aim::Event(name.into()));
    }
    RefusalCode::BadCommand
        .refuse(format!("There is no event `{name}`{}", did_you_mean(name, known)))
}

impl Session {
    pub(super) fn set_breakpoint(&mut self, text: &str) -> Result<(), Refusal> {
        if text.is_empty() {
            self.list_points();
            return Ok(());
        }
        let (target, condition) = text
            .split_once(" if ")
            .map_or((text, None), |(target, test)| (target.trim(), Some(test.trim().into())));
        let aim = aim_of(self.machine.world(), target)?;
        self.add_breakpoint(aim, condition);
        Ok(())
    }

    pub fn toggle_breakpoint(&mut self, file: &str, line: u32) -> Result<(), Refusal> {
        let world = self.machine.world().clone();
        let place = place_at(&world, file, line)?;
        let line_of = |place: Place| {
            let span = place.span(&world.sources);
            (span.file, world.sources.line_of(span))
        };
        let before = self.points.all.len();
        self.points.all.retain(|point| point.place.map(line_of) != Some(line_of(place)));
        if self.points.all.len() == before {
            self.add_breakpoint(code_at(&world, place)?, None);
        }
        Ok(())
    }

    fn add_breakpoint(&mut self, aim: Aim, condition: Option<String>) {
        let point = self.points.add(aim, condition, self.machine.world());
        let text = format!("Breakpoint {} at {}.", point.number, point.text(self.machine.world()));
        self.remark(text);
    }

    fn list_points(&mut self) {
        let lines: Vec<_> = self
            .point_views()
            .into_iter()
            .map(|point| {
                let kind = ["break", "watch", "display"][point.kind as usize];
                let value = point.value.map(|value| format!(" = {value}")).unwrap_or_default();
                AnswerLine {
                    text: format!("{} {kind} {}{value}", point.number, point.text),
                    location: point.location,
                    moment: None,
                }
            })
            .collect();
        if lines.is_empty() {
            self.remark("There are no breakpoints, watches or displays.");
        }
        self.remarks.extend(lines);
    }

    /// The event that the latest change is, if a breakpoint is on it.
    pub(super) fn breaks_on_event(&self, point: &Point) -> bool {
        let Aim::Event(wanted) = &point.aim else { return false };
        matches!(self.timeline.change(self.cursor).map(|it| &it.change), Some(Change::Event { name, .. }) if fold(name) == fold(wanted))
    }

    /// What to say of each breakpoint that the pause is at. An `if` that cannot be worked out is a hit.
    pub(super) fn hit_breakpoints(&mut self, place: Place) -> Vec<String> {
        let is_first = self.machine.step() == 1;
        let reached = |point: &&Point| {
            point.kind() == PointKind::Breakpoint
                && (point.is_at(place) || is_first && self.breaks_on_event(point))
        };
        let reached: Vec<_> = self
            .points
            .all
            .iter()
            .filter(reached)
            .map(|point| (point.number, point.condition.clone()))
            .collect();
        let hit = |(number, condition): (usize, Option<String>)| match condition
            .map(|test| self.look_in_either_language(&test, 0))
        {
            Some(Ok(look)) if !look.value.is_truthy() => None,
            Some(Err(refusal)) => {
                Some(format!("Breakpoint {number}: its `if` cannot be worked out: {refusal}"))
            }
            _ => Some(format!("Breakpoint {number}.")),
        };
        reached.into_iter().filter_map(hit).collect()
    }
}
