//! The commands that apply now, and those that would but for an obstacle.

use rustc_hash::FxHashMap;

use super::builtins::applied_to;
use super::meaning::{Invocation, Precedence, slots_of};
use super::reach::Reach;
use super::spelling::{MOST_WAYS, Spelling, TextSlots};
use crate::engine::error::{RunResult, some_of};
use crate::engine::reader::Reader;
use crate::engine::standard::Attempt;
use crate::engine::state::Context;
use crate::engine::{Candidate, Key, Listing, ListingKind, Obstacle, text_line};
use crate::source::{Span, fold};
use crate::world::{
    ATTR, Command, EntityId, Exit, Message, PatternPart, Shape, SlotKind, Value, Wrapper,
};

pub(super) fn candidate(label: String, span: Span, obstacle: Option<Obstacle>) -> Candidate {
    let line = text_line(&label);
    Candidate::new(
        Listing { span: Some(span), ..Listing::new(ListingKind::Command, label, line) },
        obstacle,
    )
}

impl Reader<'_> {
    pub fn command_candidates(self) -> Vec<Candidate> {
        Reach::new(self).candidates()
    }
}

impl Reach<'_> {
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let reader = self.reader;
        let places = self.room.into_iter().chain([EntityId::PLAYER]);
        let mut things: Vec<_> = places.flat_map(|place| reader.contents(place)).collect();
        if self.has_library() {
            things.retain(|&thing| reader.is_hidden(thing));
            things.extend(&self.things);
        }
        let (mut declared, mut provided) = (Vec::new(), Vec::new());
        for (invocation, command) in self.commands_of(&things) {
            match self.standard(command) {
                Some(wrapper) => self.add_standard(&invocation, command, wrapper, &mut provided),
                None if self.is_needless(&invocation, command) => {}
                None => {
                    let first = declared.len();
                    self.add_declared(invocation, command, &mut declared);
                    let is_elsewhere = !self.suits_environment(command);
                    declared[first..]
                        .iter_mut()
                        .for_each(|it| it.listing.is_elsewhere = is_elsewhere);
                }
            }
        }
        if !self.has_library() {
            provided = self.builtin_candidates(&things);
        }
        let mut candidates = self.exits();
        let mut seen: FxHashMap<String, usize> =
            (0..).zip(&candidates).map(|(at, it)| (it.listing.label.clone(), at)).collect();
        let declared_count = declared.len();
        for (index, candidate) in declared.into_iter().chain(provided).enumerate() {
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
        let exits = self.room.into_iter().flat_map(|room| &self.reader.world.entity(room).exits);
        let offer = |exit: &Exit| {
            let obstacle = self.exit_obstacle(exit).or_else(|| self.rule_against(exit));
            candidate(format!("go {}", exit.direction), exit.span, obstacle)
        };
        exits.map(offer).collect()
    }

    /// What stands in the way of an exit before any rule is asked.
    pub(super) fn exit_obstacle(&self, exit: &Exit) -> Option<Obstacle> {
        let eval = self.reader.eval_for(Context::of(self.reader.entity_ref(self.room?)));
        let closed = || self.blocked_by(Key::Attr(exit.to, ATTR.can_enter));
        (exit.door.and_then(|door| self.hiding(door)))
            .or_else(|| eval.obstacle(exit.condition.as_ref()))
            .or_else(|| (!self.reader.can_enter(exit.to)).then(closed))
    }

    fn rule_against(&self, exit: &Exit) -> Option<Obstacle> {
        let door = exit.door.map(|door| self.reader.entity_ref(door));
        let (verb, slots) = ("go".into(), [Value::Str(exit.direction.clone()), door.into()]);
        let is_stopped = !self.attempt(&verb, &slots)?.is_promising(false);
        is_stopped.then(|| match exit.door.filter(|&door| self.reader.is_closed(door)) {
            Some(door) if self.reader.has(door, ATTR.locked) => {
                self.blocked_by(Key::Attr(door, ATTR.locked))
            }
            Some(door) => self.blocked_by(Key::Attr(door, ATTR.open)),
            None => Obstacle::new("a rule stops it"),
        })
    }

    fn builtin_candidates(&self, things: &[EntityId]) -> Vec<Candidate> {
        let world = self.reader.world;
        let applying = |verb: &'static str| {
            let applies = move |thing: &&EntityId| {
                applied_to(self, verb, **thing).is_some_and(|(_, it)| it == Precedence::Builtin)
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

    pub(super) fn hiding(&self, thing: EntityId) -> Option<Obstacle> {
        (Some(thing) != self.room && self.reader.is_hidden(thing))
            .then(|| self.blocked_by(Key::Attr(thing, ATTR.hidden)))
    }

    /// What stands in the way of a command, whatever it is aimed at.
    pub(super) fn barrier(&self, invocation: &Invocation, command: &Command) -> Option<Obstacle> {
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
            let obstacle = self
                .barrier(&invocation, command)
                .or(lack)
                .or_else(|| invocation.obstacle(self.reader));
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
            (Shape::Target, _) if self.things.is_empty() => {
                add(
                    format!("{verb} <target>"),
                    invocation,
                    Some(Obstacle::new("nothing is in reach")),
                );
            }
            (Shape::Target, _) => self.things.iter().for_each(|&thing| {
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
        let ways = match self
            .spell_out(invocation, parts, TextSlots::Open, |_, kind| self.offered_for(kind))
        {
            Ok(ways) => ways,
            Err(empty) => {
                let lack = || Obstacle::new(format!("nothing here fits {empty}"));
                let obstacle = self.barrier(invocation, command).unwrap_or_else(lack);
                let label = self.pattern_text(command, parts);
                return candidates.push(candidate(label, command.span, Some(obstacle)));
            }
        };
        candidates.extend(ways.into_iter().map(|way| {
            // An `if` may read what has yet to be typed.
            let failing = || way.open.is_empty().then(|| way.invocation.obstacle(self.reader));
            let obstacle = self.barrier(&way.invocation, command).or_else(|| failing().flatten());
            spelt_candidate(&way, command.span, obstacle)
        }));
    }

    /// The things that are offered for a slot. What would have to be taken first is not.
    fn offered_for(&self, kind: &SlotKind) -> Vec<EntityId> {
        let is_offered = |&thing: &EntityId| {
            self.fills(kind, thing)
                && (!matches!(kind, SlotKind::Held) || self.reader.is_carried(thing))
        };
        self.things.iter().copied().filter(is_offered).collect()
    }

    /// Offers a library command only where it would do something, as there are too many others to list.
    fn add_standard(
        &self,
        invocation: &Invocation,
        command: &Command,
        wrapper: Wrapper,
        candidates: &mut Vec<Candidate>,
    ) {
        let Shape::Patterns(patterns) = &command.shape else { return };
        let Some(parts) = patterns.first().filter(|_| command.takes_turn) else { return };
        for things in self.likely_things(command, parts, wrapper) {
            let ways = self.spell_out(invocation, parts, TextSlots::Topics, |at, _| {
                things.get(at).copied().into_iter().collect()
            });
            let is_promising = |way: &Spelling| {
                let attempt = self.attempt(&command.verb, &way.invocation.locals);
                attempt.is_some_and(|it| it.is_promising(wrapper.is_inert))
                    && way.invocation.passes_condition(self.reader)
            };
            let ways = ways.into_iter().flatten().filter(is_promising);
            candidates.extend(ways.map(|way| spelt_candidate(&way, command.span, None)));
        }
    }

    /// The things to try in a library pattern. Pairs are few, since most things are ruled out alone.
    fn likely_things(
        &self,
        command: &Command,
        parts: &[PatternPart],
        wrapper: Wrapper,
    ) -> Vec<Vec<EntityId>> {
        let slots: Vec<_> = slots_of(parts).filter(|(_, kind)| kind.takes_thing()).collect();
        let [first, second] = slots[..] else {
            let Some((_, kind)) = slots.first() else { return vec![Vec::new()] };
            return self.offered_for(kind).into_iter().map(|thing| vec![thing]).collect();
        };
        let is_first_held = matches!(first.1, SlotKind::Held);
        let (held, other) = if is_first_held { (first, second) } else { (second, first) };
        let attempt_with = |local: usize, thing, test: &dyn Fn(Attempt) -> bool| {
            let mut slots = [Value::Nil, Value::Nil];
            slots[local.min(1)] = self.reader.entity_ref(thing).into();
            self.attempt(&command.verb, &slots).is_some_and(test)
        };
        let all_held = self.offered_for(held.1);
        let mut with_rules = all_held.clone();
        with_rules.retain(|&thing| attempt_with(held.0.index(), thing, &|it| it.has_own_rules()));
        let pairs = self.offered_for(other.1).into_iter().flat_map(|thing| {
            let is_pointless = attempt_with(other.0.index(), thing, &|attempt| {
                attempt.is_pointless_whatever(held.0.index(), wrapper.is_inert)
            });
            let partners = if is_pointless { &with_rules } else { &all_held };
            partners
                .iter()
                .map(move |&it| if is_first_held { vec![it, thing] } else { vec![thing, it] })
        });
        pairs.take(4 * MOST_WAYS).collect()
    }

    pub(super) fn help(&self) -> RunResult<String> {
        let summary = if self.has_library() { Message::StandardHelp } else { Message::Help };
        let mut lines = vec![self.reader.message(summary, &[])?.to_string()];
        lines.truncate(usize::from(self.room.is_some()));
        for (invocation, command) in self.commands_of(&self.things) {
            let usage = match (&command.shape, invocation.owner) {
                _ if !self.suits_environment(command) || self.standard(command).is_some() => {
                    continue;
                }
                (Shape::Target, _) => format!("{} THING", command.verb),
                (Shape::Owner | Shape::OwnerWith(_), _) if command.help.is_none() => continue,
                (Shape::Owner | Shape::OwnerWith(_), Some(owner)) => {
                    format!("{} {}", command.verb, self.reader.name_of(owner))
                }
                (Shape::Patterns(patterns), _) => {
                    let usages = patterns.iter().map(|parts| self.pattern_text(command, parts));
                    usages.collect::<Vec<_>>().join(", ")
                }
                _ => command.verb.to_string(),
            };
            let help = command.help.as_ref().map(|help| self.reader.world.translation.show(help));
            lines.push(help.map_or(usage.clone(), |help| format!("{usage}: {help}")));
        }
        Ok(lines.join("\n"))
    }
}

fn spelt_candidate(way: &Spelling, span: Span, obstacle: Option<Obstacle>) -> Candidate {
    let mut candidate = candidate(way.words.join(" "), span, obstacle);
    if let Some(first) = way.open.first() {
        let listing = &mut candidate.listing;
        listing.line = way.words[..first.word].iter().map(|word| format!("{word} ")).collect();
        let params = way.open.iter().map(|slot| way.words[slot.word].trim_matches(['<', '>']));
        listing.params = params.map(String::from).collect();
        listing.needs_more = true;
    }
    candidate
}
