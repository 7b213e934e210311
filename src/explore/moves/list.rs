//! Lists a wait's moves in parts, each of which reads only what decides its own moves.

use std::ops::Range;

use super::samples::{Sampler, combinations};
use super::time::times;
use crate::engine::{Change, CommandMove, Listener, Machine, Offered};
use crate::explore::analysis::{Cell, is_harmless};
use crate::explore::gaps::Gap;
use crate::explore::outcome::{Action, Cause, Mark, Step, is_last_resort};
use crate::explore::plan::Plan;
use crate::source::fold;
use crate::world::{Entity, EntityId, EntityKind, RoutineId, Value};

pub struct Move {
    pub action: Action,
    /// The same, in a form that can be made without a look at the other things in reach.
    pub command: Option<CommandMove>,
    pub cause: Cause,
    /// The thing whose command it is.
    pub owner: Option<EntityId>,
}

impl Move {
    pub fn step(&self, was_idle: bool) -> Step {
        let cause = Cause { is_idle: self.cause.is_idle || was_idle, ..self.cause.clone() };
        Step { rolls: Vec::new(), action: Some(self.action.clone()), cause }
    }
}

#[derive(Clone)]
pub enum Part {
    /// One of the author's conditions.
    Question(usize),
    Answers,
    /// Some of the story's own options.
    Options(Range<usize>),
    /// The commands that name just these things. All but the last are known to be in reach.
    Commands(Vec<EntityId>),
    Flows(RoutineId),
    /// The global handlers of the event at this position.
    Handlers(usize),
    Time,
}

#[derive(Default)]
pub struct Menu {
    pub moves: Vec<Move>,
    /// Where further moves may be found.
    pub parts: Vec<Part>,
    /// Each says that some input was left out that might lead somewhere else.
    pub gaps: Vec<Gap>,
    /// The state answers one of the author's questions.
    pub answer: Option<Mark>,
}

impl Menu {
    /// The parts of a wait. Unless it `reads_all`, they depend on its position alone.
    pub fn of_wait(plan: &Plan<'_>, machine: &Machine, reads_all: bool) -> Self {
        let world = plan.world;
        let mut parts: Vec<_> = (0..plan.questions.len()).map(Part::Question).collect();
        let options = machine.wait().map_or(0, |wait| wait.options.len());
        if machine.question().is_some() {
            parts.push(Part::Answers);
        } else if machine.is_in_room_loop() {
            parts.push(Part::Commands(Vec::new()));
        } else if reads_all || options == 0 || plan.counts_positions() {
            parts.push(Part::Options(0..options));
        } else {
            parts.extend((0..options).map(|at| Part::Options(at..at + 1)));
        }
        parts.extend(machine.flow_actions().map(Part::Flows));
        let events = world.events.iter().enumerate();
        parts.extend(
            events.filter(|(_, it)| !it.handlers.is_empty()).map(|it| Part::Handlers(it.0)),
        );
        let has_time = !plan.index.durations.is_empty() || plan.relevance.of(Cell::Clock).is_some();
        parts.extend(has_time.then_some(Part::Time));
        Self { parts, ..Self::default() }
    }

    pub fn of_part(plan: &Plan<'_>, machine: &mut Machine, part: &Part, reads_all: bool) -> Self {
        if let Part::Answers = part {
            machine.prepare_for(None, false);
        }
        let mut lister = Lister { plan, machine, menu: Self::default() };
        match part {
            Part::Question(at) => {
                let is_answered = plan.questions[*at].is_answered_by(machine);
                lister.menu.answer = is_answered.then_some(Mark::Answer(*at));
            }
            Part::Answers => lister.answers(),
            Part::Options(options) => lister.offers(machine.offered(options.clone())),
            Part::Commands(things) => lister.commands(things, reads_all),
            Part::Flows(action) => lister.offers(machine.offered_by_flows(*action)),
            Part::Handlers(at) => {
                let event = &plan.world.events[*at];
                if machine.handles(event) {
                    let span = event.handlers[0].span;
                    lister.event(&Listener { name: event.name.clone(), args: Vec::new(), span });
                }
            }
            Part::Time => lister.time(reads_all),
        }
        lister.menu
    }
}

struct Lister<'a> {
    plan: &'a Plan<'a>,
    machine: &'a Machine,
    menu: Menu,
}

impl Lister<'_> {
    fn sampler(&self) -> Sampler<'_> {
        Sampler { plan: self.plan, machine: self.machine }
    }

    fn add(&mut self, action: Action, cause: Cause) {
        self.menu.moves.push(Move { action, command: None, cause, owner: None });
    }

    fn is_skipped(&self, verb: &str) -> bool {
        self.plan.skipped.iter().any(|skipped| *skipped == fold(verb))
    }

    fn answers(&mut self) {
        let (Some(question), Some(span)) = (self.machine.question(), self.machine.at()) else {
            return;
        };
        let (answers, is_all) = self.sampler().answers(question, span);
        self.menu.gaps.extend((!is_all).then_some(Gap::Prompt(span)));
        for answer in answers {
            self.add(Action::Change(Change::Answer(answer.into())), Cause::at(span));
        }
    }

    fn offers(&mut self, offers: Vec<Offered>) {
        for offered in offers {
            match offered {
                Offered::Choice { option, span, label } => {
                    self.add(Action::Option(option), Cause { name: label, ..Cause::at(span) });
                }
                Offered::Event(listener) => self.event(&listener),
            }
        }
    }

    fn event(&mut self, listener: &Listener) {
        let name = &listener.name;
        if self.is_skipped(name) {
            return;
        }
        let (ways, is_all) = self.sampler().arguments(listener);
        self.menu.gaps.extend((!is_all).then(|| Gap::Arguments((**name).into())));
        for args in ways {
            let cause = Cause { name: Some(name.clone()), ..Cause::at(listener.span) };
            self.add(Action::Change(Change::Event { name: name.clone(), args }), cause);
        }
    }

    fn time(&mut self, reads_all: bool) {
        let (times, is_all) = times(self.plan, self.machine, reads_all);
        self.menu.gaps.extend((!is_all).then_some(Gap::Timers));
        for time in times {
            let cause = Cause { is_idle: true, ..Cause::default() };
            self.add(Action::Change(Change::Elapse(time)), cause);
        }
    }

    fn commands(&mut self, things: &[EntityId], reads_all: bool) {
        let machine = self.machine;
        let (first, is_in_reach) = (things.len() == 1, |it: &EntityId| machine.is_in_reach(*it));
        if first && !things.iter().all(is_in_reach) {
            return;
        }
        // Most pairs of things have no commands, and then their reach does not matter.
        let (mut moves, may_name_more) =
            (machine.moves_with(things), machine.may_name_more(things));
        if (moves.is_empty() && !may_name_more) || !things.last().is_none_or(is_in_reach) {
            return;
        }
        moves.sort_by_key(|it| is_last_resort(&it.verb));
        moves.into_iter().for_each(|it| self.command(it));
        if may_name_more {
            let all = || [&self.plan.index.things[..], &[EntityId::PLAYER]].concat();
            let next = if reads_all { machine.things_in_reach() } else { all() };
            self.menu
                .parts
                .extend(next.into_iter().map(|it| Part::Commands([things, &[it]].concat())));
        }
    }

    fn command(&mut self, it: CommandMove) {
        let index = &self.plan.index;
        let subject = index.entities.get(&it.span).filter(|_| it.routine.is_none());
        let is_drop = &*it.verb == "drop" && (it.routine.is_none() || self.is_the_librarys(&it))
            || it.puts_in.is_some_and(|holder| index.plain_holders.contains(&holder));
        if self.is_skipped(&it.verb)
            || (is_drop && !self.plan.drops)
            || subject.is_some_and(|subject| !self.is_worth_trying(&it.verb, subject))
        {
            return;
        }
        let declared = index.commands.get(&it.span).and_then(|(owner, _)| *owner);
        let owner = subject.map(|subject| subject.this.index).or(declared);
        let is_idle = matches!(&*it.text(), "look" | "wait")
            && (subject.is_some() || self.is_the_librarys(&it));
        let cause = Cause { span: it.span, name: Some(it.verb.clone()), is_idle };
        let fillings = it.open.iter().map(|slot| {
            let cell =
                it.routine.map_or(Cell::Opaque, |routine| Cell::Local(routine, slot.local.0));
            self.sampler().words(cell, slot.is_int)
        });
        let (ways, is_all) = combinations(fillings.collect());
        self.menu
            .gaps
            .extend((!is_all || it.is_one_of_too_many).then_some(Gap::TypedWords(it.span)));
        for way in ways {
            let filled = way.iter().fold(it.clone(), |it, value: &Value| it.fill(value));
            let action = Action::Change(Change::Command(filled.text().into()));
            self.menu.moves.push(Move {
                action,
                command: Some(filled),
                cause: cause.clone(),
                owner,
            });
        }
    }

    fn is_the_librarys(&self, it: &CommandMove) -> bool {
        self.plan.world.sources.is_builtin(it.span.file)
    }

    /// Whether a built-in command could do more than `look` does.
    fn is_worth_trying(&self, verb: &str, subject: &Entity) -> bool {
        let Plan { world, relevance, index, .. } = self.plan;
        let matters = || relevance.of(Cell::Location(Some(subject.this.index))).is_some();
        match verb {
            _ if !index.can_always_look => true,
            "drop" => matters(),
            "take" => matters() || world.hooks.on_progress.is_some(),
            "wait" => false,
            // It lets the global conditions fire, and takes no turn.
            "inventory" => !world.global_conditions.is_empty() && self.plan.do_turns_matter(),
            "look" | "examine" if subject.this.kind != EntityKind::Room => {
                !subject.templates.iter().all(|(_, text, _)| is_harmless(world, text))
            }
            _ => true,
        }
    }
}
