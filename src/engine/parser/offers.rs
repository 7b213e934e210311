//! The commands that apply now, and those that would but for an obstacle.

use rustc_hash::FxHashMap;

use super::declared::Invocation;
use super::{Precedence, Scene};
use crate::engine::error::some_of;
use crate::engine::reader::Reader;
use crate::engine::state::Context;
use crate::engine::{Candidate, Key, Listing, ListingKind, Obstacle, text_line};
use crate::source::{Span, fold};
use crate::world::{ATTR, Command, EntityId, LocalId, PatternPart, Shape, SlotKind};

/// A pattern is spelt out in at most this many ways.
pub const MOST_WAYS: usize = 500;

fn candidate(label: String, span: Span, obstacle: Option<Obstacle>) -> Candidate {
    let line = text_line(&label);
    Candidate::new(
        Listing { span: Some(span), ..Listing::new(ListingKind::Command, label, line) },
        obstacle,
    )
}

pub(in crate::engine) fn candidates(reader: Reader) -> Vec<Candidate> {
    Scene::new(reader).candidates()
}

impl Scene<'_> {
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let reader = self.reader;
        let places = self.room.into_iter().chain([EntityId::PLAYER]);
        let things: Vec<_> = places.flat_map(|place| reader.contents(place)).collect();
        let mut declared = Vec::new();
        for (invocation, command) in
            self.declared(&things).filter(|(it, command)| !self.is_needless(it, command))
        {
            self.add_declared(invocation, command, &mut declared);
        }
        let mut candidates = self.exits();
        let mut seen: FxHashMap<String, usize> =
            (0..).zip(&candidates).map(|(at, it)| (it.listing.label.clone(), at)).collect();
        let declared_count = declared.len();
        for (index, candidate) in
            declared.into_iter().chain(self.builtin_candidates(&things)).enumerate()
        {
            let at = *seen.entry(fold(&candidate.listing.label).into()).or_insert(candidates.len());
            match candidates.get_mut(at) {
                None => candidates.push(candidate),
                // Of the declared commands that read alike, the first that applies runs.
                Some(first)
                    if index < declared_count
                        && first.obstacle.is_some()
                        && candidate.obstacle.is_none() =>
                {
                    *first = candidate
                }
                Some(_) => {}
            }
        }
        candidates
    }

    fn exits(&self) -> Vec<Candidate> {
        let Some(room) = self.room.map(|room| self.reader.world.entity(room)) else {
            return Vec::new();
        };
        let eval = self.reader.eval_for(Context::of(room.this));
        let exits = room.exits.iter().map(|exit| {
            let closed = || self.blocked_by(Key::Attr(exit.to, ATTR.can_enter));
            let obstacle = eval
                .obstacle(exit.condition.as_ref())
                .or_else(|| (!self.reader.can_enter(exit.to)).then(closed));
            candidate(format!("go {}", exit.direction), exit.span, obstacle)
        });
        exits.collect()
    }

    fn builtin_candidates(&self, things: &[EntityId]) -> Vec<Candidate> {
        let world = self.reader.world;
        let applying = |verb: &'static str| {
            let applies = move |thing: &&EntityId| {
                self.applied_to(verb, **thing).is_some_and(|(_, it)| it == Precedence::Builtin)
            };
            let offer = move |&thing| {
                candidate(
                    format!("{verb} {}", self.id(thing)),
                    world.entity(thing).span,
                    self.hiding(thing),
                )
            };
            things.iter().filter(applies).map(offer)
        };
        let look = self.room.map(|room| candidate("look".into(), world.entity(room).span, None));
        let looks = applying("look").filter(|it| it.obstacle.is_none());
        ["take", "talk", "drop"].into_iter().flat_map(applying).chain(look).chain(looks).collect()
    }

    fn blocked_by(&self, key: Key) -> Obstacle {
        let mut obstacle = self.reader.obstacle_at("", key);
        obstacle.cause = obstacle.readings.iter().map(ToString::to_string).collect();
        obstacle
    }

    fn hiding(&self, thing: EntityId) -> Option<Obstacle> {
        (Some(thing) != self.room && self.reader.is_hidden(thing))
            .then(|| self.blocked_by(Key::Attr(thing, ATTR.hidden)))
    }

    /// What stands in the way of a command, whatever it is aimed at.
    fn barrier(&self, invocation: &Invocation, command: &Command) -> Option<Obstacle> {
        let elsewhere = || {
            self.reader.obstacle_at(
                format!("it works only in {}", some_of(&command.environments)),
                self.environment(),
            )
        };
        let hidden = invocation
            .owner
            .filter(|&owner| owner != EntityId::PLAYER)
            .and_then(|owner| self.hiding(owner));
        hidden.or_else(|| (!self.suits_environment(command)).then(elsewhere))
    }

    fn add_declared(
        &self,
        invocation: Invocation,
        command: &Command,
        candidates: &mut Vec<Candidate>,
    ) {
        let verb = &command.verb;
        let mut add = |label, invocation: Invocation, lack: Option<Obstacle>| {
            let obstacle =
                self.barrier(&invocation, command).or(lack).or_else(|| self.obstacle(&invocation));
            candidates.push(candidate(label, command.span, obstacle));
        };
        let aimed_at = |target| {
            let mut invocation = invocation.clone();
            invocation.target = Some(target);
            invocation
        };
        match (&command.shape, invocation.owner) {
            (Shape::Patterns(patterns), _) => {
                patterns
                    .iter()
                    .for_each(|parts| self.add_pattern(&invocation, command, parts, candidates));
            }
            (Shape::Target, _) if self.reach.is_empty() => {
                add(
                    format!("{verb} <target>"),
                    invocation,
                    Some(Obstacle::new("nothing is in reach")),
                );
            }
            (Shape::Target, _) => self.reach.iter().for_each(|&thing| {
                add(format!("{verb} {}", self.id(thing)), aimed_at(thing), None)
            }),
            (&Shape::OwnerWith(target), Some(owner)) => {
                let away = || {
                    self.reader.obstacle_at(
                        format!("{} is out of reach", self.id(target)),
                        Key::Location(target),
                    )
                };
                let lack =
                    (!self.can_aim_at(target)).then(|| self.hiding(target).unwrap_or_else(away));
                add(
                    format!("{verb} {} on {}", self.id(owner), self.id(target)),
                    aimed_at(target),
                    lack,
                );
            }
            (Shape::Owner, Some(owner)) => {
                add(format!("{verb} {}", self.id(owner)), invocation, None)
            }
            _ => add(verb.to_string(), invocation, None),
        }
    }

    /// Spells a pattern out in every way, leaving its `int` and `text` slots to be typed.
    fn add_pattern(
        &self,
        invocation: &Invocation,
        command: &Command,
        parts: &[PatternPart],
        candidates: &mut Vec<Candidate>,
    ) {
        let mut ways = vec![(invocation.clone(), Vec::<String>::new())];
        let mut open: Vec<(usize, String)> = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            let word = self.part_text(command, part);
            let PatternPart::Slot(local, kind) = part else {
                ways.iter_mut().for_each(|(_, words)| words.push(word.clone()));
                continue;
            };
            if matches!(kind, SlotKind::Int | SlotKind::Text) {
                ways.iter_mut().for_each(|(_, words)| words.push(word.clone()));
                open.push((position, word.trim_matches(['<', '>']).into()));
                continue;
            }
            ways = ways
                .iter()
                .flat_map(|way| self.fillings(way, *local, kind))
                .take(MOST_WAYS)
                .collect();
            if ways.is_empty() {
                let obstacle = self
                    .barrier(invocation, command)
                    .unwrap_or(Obstacle::new(format!("nothing here fits {word}")));
                return candidates.push(candidate(
                    self.pattern_text(command, parts),
                    command.span,
                    Some(obstacle),
                ));
            }
        }
        candidates.extend(ways.into_iter().map(|(invocation, words)| {
            // An `if` may read what has yet to be typed.
            let failing = || open.is_empty().then(|| self.obstacle(&invocation)).flatten();
            let mut candidate = candidate(
                words.join(" "),
                command.span,
                self.barrier(&invocation, command).or_else(failing),
            );
            if let Some((first, _)) = open.first() {
                candidate.listing.line =
                    words[..*first].iter().map(|word| format!("{word} ")).collect();
                candidate.listing.params = open.iter().map(|(_, slot)| slot.clone()).collect();
                candidate.listing.needs_more = true;
            }
            candidate
        }));
    }

    fn fillings(
        &self,
        way: &(Invocation, Vec<String>),
        local: LocalId,
        kind: &SlotKind,
    ) -> Vec<(Invocation, Vec<String>)> {
        let fill = |value: crate::world::Value| {
            let (mut invocation, mut words) = way.clone();
            words.push(value.to_string());
            invocation.fill(local, value);
            (invocation, words)
        };
        self.slot_values(kind, &way.0)
            .unwrap_or_default()
            .into_iter()
            .take(MOST_WAYS)
            .map(fill)
            .collect()
    }

    pub(super) fn pattern_text(&self, command: &Command, parts: &[PatternPart]) -> String {
        parts.iter().map(|part| self.part_text(command, part)).collect::<Vec<_>>().join(" ")
    }

    fn part_text(&self, command: &Command, part: &PatternPart) -> String {
        let name =
            |local: &LocalId| &self.reader.world.routine(command.routine).locals[local.index()];
        match part {
            PatternPart::Word(word) => word.to_string(),
            PatternPart::Slot(local, SlotKind::Int) => format!("<{}:int>", name(local)),
            PatternPart::Slot(local, SlotKind::Text) => format!("<{}:text>", name(local)),
            PatternPart::Slot(local, _) => format!("<{}>", name(local)),
        }
    }
}
