//! The room loop's commands as moves for the explorer.
//!
//! Listing and making a move read only the room, the move's own things and the `if`s that decide
//! it, and never all that is in a place. So the rule that a search learns for it stays small.

use std::sync::Arc;

use super::builtins::applied_to;
use super::meaning::{Invocation, Precedence, slots_of, value_text};
use super::perform::start;
use super::reach::Reach;
use super::spelling::{MOST_WAYS, OpenSlot, Spelling, TextSlots};
use crate::engine::meter::Meter;
use crate::engine::state::{Frame, Phase, Task};
use crate::engine::{Machine, Observer};
use crate::source::Span;
use crate::world::{
    Command, EntityId, EntityKind, Expr, LocalId, PatternPart, RoutineId, Rule, Shape, SlotKind,
    Stage, Value, World, Wrapper,
};

/// A command that the parser accepts while its things are in reach, even if it is then blocked.
#[derive(Clone, Debug)]
pub struct CommandMove {
    pub verb: Arc<str>,
    /// The command, the exit, or the thing that a built-in verb acts on.
    pub span: Span,
    /// What it runs, unless a command that reads alike comes first.
    pub routine: Option<RoutineId>,
    /// The slots that [`Self::fill`] has yet to fill.
    pub open: Vec<OpenSlot>,
    /// Its pattern can be spelt out in more ways than were listed.
    pub is_one_of_too_many: bool,
    /// It is the library's `put in` or `put on` with this holder, and no rule of the world's sees it.
    pub puts_in: Option<EntityId>,
    words: Vec<String>,
    /// Its own things, and those whose patterns might claim its words.
    things: Vec<EntityId>,
}

impl CommandMove {
    fn new(verb: &str, words: Vec<String>, span: Span) -> Self {
        Self {
            verb: verb.into(),
            span,
            routine: None,
            open: Vec::new(),
            is_one_of_too_many: false,
            puts_in: None,
            words,
            things: Vec::new(),
        }
    }

    fn of(command: &Command, words: Vec<String>) -> Self {
        Self { routine: Some(command.routine), ..Self::new(&command.verb, words, command.span) }
    }

    /// The canonical line.
    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    /// A copy with a value in the first open slot.
    pub fn fill(&self, value: &Value) -> Self {
        let mut filled = self.clone();
        if !filled.open.is_empty() {
            filled.words[filled.open.remove(0).word] = value_text(value);
        }
        filled
    }
}

impl Machine {
    /// Whether a command can name a thing. The player counts as a thing where `me` can fill a slot.
    pub fn is_in_reach(&self, thing: EntityId) -> bool {
        self.reader().is_in_reach(thing)
    }

    /// Every thing for which [`Self::is_in_reach`] holds. This reads all that is here.
    pub fn things_in_reach(&self) -> Vec<EntityId> {
        let mut things = self.reader().things_in_reach();
        things.extend(self.is_in_reach(EntityId::PLAYER).then_some(EntityId::PLAYER));
        things
    }

    /// The commands that need just these things in reach, in this order. A thing's own commands
    /// count it as their first. Whether the things are in reach is not asked, and nor is any `if`.
    ///
    /// A library command is left out if it would only pass a turn, as `wait` does.
    pub fn moves_with(&self, things: &[EntityId]) -> Vec<CommandMove> {
        let meter = self.reader().spare_meter();
        let mut lister = Lister {
            reach: Reach::with(self.reader().with_meter(&meter), things.to_vec()),
            moves: Vec::new(),
        };
        lister.add_exits();
        lister.add_declared();
        lister.add_builtins();
        for it in &mut lister.moves {
            it.things =
                things.iter().copied().chain(claimants(&self.world, &it.words[0])).collect();
        }
        lister.moves
    }

    /// Whether some command might name these things and then another.
    pub fn may_name_more(&self, things: &[EntityId]) -> bool {
        let names_more = |owned: usize, command: &Command| {
            let own = match &command.shape {
                Shape::Bare | Shape::Owner => 0,
                Shape::Target | Shape::OwnerWith(_) => 1,
                Shape::Patterns(patterns) => {
                    patterns.iter().map(|it| thing_slots(it)).max().unwrap_or(0)
                }
            };
            owned + own > things.len()
        };
        let Some(&first) = things.first() else { return true };
        let room = self.room().map(|room| &self.world.entity(room.index).commands);
        let mut unowned = self.world.commands.iter().chain(room.into_iter().flatten());
        let meter = self.reader().spare_meter();
        let reach = Reach::with(self.reader().with_meter(&meter), Vec::new());
        self.world.entity(first).commands.iter().any(|command| names_more(1, command))
            || unowned.any(|it| names_more(0, it) && !only_waits_after(&reach, it, first))
    }

    /// Does what applying the move's text would, ready for [`Self::run`], but leaves the pronouns alone.
    /// It is false if the parser refuses. Saying why would read all that is in reach.
    pub fn make_move(&mut self, it: &CommandMove, observer: &mut dyn Observer) -> bool {
        let (text, meter) = (it.text(), Meter::new(self.env.settings.limits));
        let reach = Reach::among(self.reader().with_meter(&meter), it.things.iter().copied());
        let Ok(mut sentence) = reach.read_recorded(&text) else { return false };
        let meaning = sentence.meanings.swap_remove(0);
        self.meter = Meter::new(self.env.settings.limits);
        let exec = &mut self.executor(observer);
        let end_turn = meaning.takes_turn(exec.world).then_some(Frame::Task(Task::EndTurn));
        let started = end_turn.map_or(Ok(()), |frame| exec.push(frame));
        let started = started.and_then(|()| start(exec, meaning.action));
        (exec.state.step, exec.state.phase) = (0, Phase::Running);
        (exec.state.fired, exec.state.has_triggered) = (Some(Vec::new()), false);
        if let Err(error) = started {
            exec.fail(*error);
        }
        true
    }
}

/// Whether a library command of two things only passes a turn with this first one, whatever the
/// second. Most things are scenery, so this spares a search nearly all pairs.
fn only_waits_after(reach: &Reach, command: &Command, first: EntityId) -> bool {
    let (Some(library), Shape::Patterns(patterns)) = (&reach.reader.world.standard, &command.shape)
    else {
        return false;
    };
    if reach.standard(command).is_none() || !library.is_wait_plain || !command.takes_turn {
        return false;
    }
    let noun = [Value::from(reach.reader.entity_ref(first))];
    let is_for =
        |rule: &Rule, verb: &str| !rule.is_builtin && rule.verbs.iter().any(|it| &**it == verb);
    let mut own =
        library.rules.iter().filter(|it| is_for(it, &command.verb) || is_for(it, Rule::ANY));
    let pair = patterns.iter().find(|parts| thing_slots(parts) == 2);
    match pair.and_then(|parts| slots_of(parts).next()) {
        _ if &*command.verb == "take" => true,
        Some((LocalId(0), SlotKind::Held)) => {
            own.all(|rule| rule.stage != Stage::Before) && cannot_be_held(reach, &noun[0])
        }
        Some((LocalId(0), _)) => {
            let is_second = |expr: &Expr| *expr == Expr::Local(LocalId(2));
            own.all(|rule| !is_for(rule, Rule::ANY) && !rule.filter.any(is_second))
                && reach
                    .attempt(&command.verb, &noun)
                    .is_some_and(|it| it.is_pointless_whatever(1, false))
        }
        _ => false,
    }
}

/// Whether taking a thing first is sure to fail.
fn cannot_be_held(reach: &Reach, thing: &Value) -> bool {
    let (reader, take) = (reach.reader, Arc::from("take"));
    let is_fixed = |thing| !reader.is_portable(thing) && !reader.is_carried(thing);
    let taking = reach.attempt(&take, std::slice::from_ref(thing));
    thing.as_entity().is_some_and(|thing| is_fixed(thing.index))
        && taking.is_some_and(|it| !it.is_seen_by_own_rule(&[Stage::Before, Stage::Instead]))
}

fn thing_slots(parts: &[PatternPart]) -> usize {
    slots_of(parts).filter(|(_, kind)| kind.takes_thing()).count()
}

/// Topics stand for all that can be typed in a library command, unless some code looks at the words.
fn text_slots(
    reach: &Reach,
    command: &Command,
    parts: &[PatternPart],
    standard: Option<Wrapper>,
) -> &'static [TextSlots] {
    let has_text = slots_of(parts).any(|(_, kind)| matches!(kind, SlotKind::Text));
    let Some(library) = reach.reader.world.standard.as_ref().filter(|_| has_text) else {
        return &[TextSlots::Open];
    };
    let is_for_verb =
        |rule: &&Rule| rule.verbs.iter().any(|it| *it == command.verb || &**it == Rule::ANY);
    let mut rules = library.rules.iter().filter(is_for_verb);
    match standard {
        Some(wrapper) if wrapper.is_inert && !rules.any(|rule| rule.reads_second) => {
            &[TextSlots::Topics]
        }
        _ => &[TextSlots::Topics, TextSlots::Open],
    }
}

/// The things with a pattern that a command starting with this word might fit.
fn claimants<'w>(world: &'w World, verb: &'w str) -> impl Iterator<Item = EntityId> + 'w {
    let may_fit = move |parts: &Vec<PatternPart>| match parts.first() {
        Some(PatternPart::Word(word)) => verb.starts_with(&**word),
        _ => true,
    };
    let claims =
        move |it: &Command| matches!(&it.shape, Shape::Patterns(all) if all.iter().any(may_fit));
    let things =
        [EntityKind::Item, EntityKind::Npc].into_iter().flat_map(|it| world.entities_of(it));
    things.filter(move |thing| thing.commands.iter().any(claims)).map(|thing| thing.this.index)
}

/// Lists the moves of the things that `reach` holds.
struct Lister<'a> {
    reach: Reach<'a>,
    moves: Vec<CommandMove>,
}

impl Lister<'_> {
    /// Commands that read alike are one move, since the parser picks among them.
    fn add(&mut self, new: CommandMove) -> bool {
        let text = new.text();
        let is_new =
            self.moves.iter().all(|old| old.words[0] != new.words[0] || old.text() != text);
        self.moves.extend(is_new.then_some(new));
        is_new
    }

    fn add_exits(&mut self) {
        let room = self.reach.room.filter(|_| self.reach.things.is_empty());
        for (_, exit) in room.into_iter().flat_map(|room| self.reach.reader.exits_of(room)) {
            let words = vec!["go".into(), exit.direction.to_string()];
            self.moves.push(CommandMove::new("go", words, exit.span));
        }
    }

    fn add_declared(&mut self) {
        let things = self.reach.things.clone();
        let owner = things.get(..1).filter(|it| it[0] != EntityId::PLAYER).unwrap_or_default();
        let commands: Vec<_> = self.reach.commands_of(owner).collect();
        for (invocation, command) in commands {
            let is_owned = invocation.owner.is_some_and(|it| owner.contains(&it));
            let named = if is_owned { &things[1..] } else { &things[..] };
            match (&command.shape, named) {
                (Shape::Patterns(patterns), _) => {
                    self.add_patterns(&invocation, command, patterns, named)
                }
                (Shape::Bare | Shape::Owner, []) => self.add_verb(&invocation, command, None),
                (&Shape::OwnerWith(target), [thing]) if target == *thing => {
                    self.add_verb(&invocation, command, Some(target));
                }
                (Shape::Target, &[thing]) => self.add_verb(&invocation, command, Some(thing)),
                _ => {}
            }
        }
    }

    fn add_verb(&mut self, invocation: &Invocation, command: &Command, target: Option<EntityId>) {
        let reach = &self.reach;
        if !reach.suits_environment(command) || reach.is_needless(invocation, command) {
            return;
        }
        let (owner, target) =
            (invocation.owner.map(|it| reach.id(it)), target.map(|it| reach.id(it)));
        let nouns = match command.shape {
            Shape::Owner => vec![owner],
            Shape::OwnerWith(_) => vec![owner, Some("on"), target],
            _ => vec![target],
        };
        // A command that an earlier one hides can still be typed by an alias.
        for verb in [&command.verb].into_iter().chain(&command.synonyms) {
            let words = [&**verb].into_iter().chain(nouns.iter().flatten().copied());
            if self.add(CommandMove::of(command, words.map(String::from).collect())) {
                break;
            }
        }
    }

    fn add_patterns(
        &mut self,
        invocation: &Invocation,
        command: &Command,
        patterns: &[Vec<PatternPart>],
        things: &[EntityId],
    ) {
        let standard = self.reach.standard(command);
        // The library's other patterns are recorded as the first with as many things. Its `take`
        // forgets where the thing was taken from.
        let most = if standard.is_some() { 1 } else { usize::MAX };
        let is_take_from = standard.is_some() && &*command.verb == "take" && things.len() > 1;
        let fitting = patterns.iter().enumerate().filter(|(_, it)| thing_slots(it) == things.len());
        for (position, parts) in fitting.take(most).filter(|_| !is_take_from) {
            let reach = &self.reach;
            let mut invocation = invocation.clone();
            invocation.pattern = position;
            let fill = |at: usize, kind: &SlotKind| {
                Vec::from_iter(reach.fills(kind, things[at]).then_some(things[at]))
            };
            let kinds = text_slots(reach, command, parts, standard).iter();
            let ways = kinds.flat_map(|&text| reach.spell_out(&invocation, parts, text, fill));
            let mut ways: Vec<_> = ways.flatten().collect();
            let is_one_of_too_many = ways.len() >= MOST_WAYS;
            ways.retain(|way| {
                !way.words.is_empty()
                    && reach.suits_environment(command)
                    && !standard.is_some_and(|wrapper| self.only_waits(way, command, wrapper))
            });
            let is_put = standard.is_some() && matches!(&*command.verb, "put in" | "put on");
            for Spelling { words, open, invocation } in ways {
                let is_unseen = |_: &EntityId| {
                    let attempt = self.reach.attempt(&command.verb, &invocation.locals);
                    attempt.is_some_and(|it| !it.is_seen_by_own_rule(&Stage::ALL))
                };
                self.add(CommandMove {
                    open,
                    puts_in: things.last().copied().filter(|_| is_put).filter(is_unseen),
                    is_one_of_too_many,
                    ..CommandMove::of(command, words)
                });
            }
        }
    }

    /// Whether a library command would come to no more than `wait`, or than taking its thing.
    fn only_waits(&self, way: &Spelling, command: &Command, wrapper: Wrapper) -> bool {
        let (reader, locals) = (self.reach.reader, &way.invocation.locals);
        let Some(attempt) = self.reach.attempt(&command.verb, locals) else { return false };
        let is_wait_plain = reader.world.standard.as_ref().is_some_and(|it| it.is_wait_plain);
        let is_out_of_hand = |(kind, value): (&SlotKind, &Value)| {
            matches!(kind, SlotKind::Held) && cannot_be_held(&self.reach, value)
        };
        is_wait_plain
            && way.open.is_empty()
            && command.takes_turn
            && &*command.verb != "wait"
            && (!attempt.is_seen_by_own_rule(&Stage::ALL)
                && (wrapper.is_inert || attempt.fails_plain_check())
                || !attempt.is_seen_by_own_rule(&[Stage::Before])
                    && way.invocation.slots(reader.world).any(is_out_of_hand))
    }

    fn add_builtins(&mut self) {
        let (reach, mut found) = (&self.reach, Vec::new());
        let span_of = |thing| reach.reader.world.entity(thing).span;
        match (&reach.things[..], reach.room) {
            _ if reach.has_library() => {}
            ([], room) => {
                let verbs = ["inventory", "look", "wait"].into_iter();
                let span = span_of(room.unwrap_or(EntityId::PLAYER));
                let verbs = verbs.take(if room.is_some() { 3 } else { 1 });
                found.extend(verbs.map(|verb| CommandMove::new(verb, vec![verb.into()], span)));
            }
            (&[thing], _) => {
                // The two ways to look differ only where the world has taken one of the verbs.
                let can_fault = !reach.reader.world.entity(thing).templates.is_empty();
                let verbs = ["take", "talk", "drop", "examine"]
                    .into_iter()
                    .chain(can_fault.then_some("look"));
                let applies = |verb: &&str| {
                    applied_to(reach, verb, thing).is_some_and(|(_, it)| it == Precedence::Builtin)
                };
                let words = |verb: &str| vec![verb.into(), reach.id(thing).into()];
                let moves =
                    verbs.filter(applies).map(|it| CommandMove::new(it, words(it), span_of(thing)));
                found.extend(moves);
            }
            _ => {}
        }
        found.into_iter().for_each(|it| _ = self.add(it));
    }
}
