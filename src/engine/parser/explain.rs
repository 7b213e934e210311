//! What can be asked about a line without playing it: what it stands for, and why it would not work.

use super::line::mended;
use super::meaning::{Action, Builtin, Invocation, Meaning, slots_of};
use super::offers::candidate;
use super::phrase::Leniency;
use super::reach::Reach;
use super::sentence::Problem;
use super::words::split_at_commas;
use crate::engine::error::quoted;
use crate::engine::state::Frame;
use crate::engine::{
    Candidate, Change, Key, Machine, Observer, Obstacle, Place, Status, Unobserved,
};
use crate::script::Flow;
use crate::world::{ATTR, EntityId, EntityKind, Rule, Shape, SlotKind, Stage, Value};

impl Machine {
    /// The whole line that an answer or an `oops` stands for, if the text is one. The refused line
    /// is not recorded, so this is what counts as typed.
    pub fn completed_line(&self, text: &str) -> Option<String> {
        self.pending.as_ref().or(self.state.parser.pending.as_ref())?;
        let meter = self.reader().spare_meter();
        mended(&Reach::new(self.reader().with_meter(&meter)), self.pending.as_ref(), text.trim())
    }

    /// The command that the text would be, with every slot filled, and what stands in its way.
    /// It is `None` if the text is no command of the world's or the library's.
    pub fn explain_command(&self, text: &str) -> Option<Candidate> {
        self.is_in_room_loop().then_some(())?;
        let meter = self.reader().spare_meter();
        let reach = Reach::new(self.reader().with_meter(&meter));
        let canonical = match reach.read_typed(text) {
            Ok(sentence) => sentence.meanings.into_iter().next()?.text,
            Err(Problem::NoMeaning) => return unreachable_command(&reach, text),
            Err(_) => return None,
        };
        let Meaning { text, action, .. } = reach.read_recorded(&canonical).ok()?.meanings.pop()?;
        let (span, obstacle) = match action {
            Action::Declared(it) => (it.command(&self.world).span, it.obstacle(reach.reader)),
            Action::Builtin(Builtin::Go(room, exit)) => {
                let exit = &self.world.entity(room).exits[exit];
                (exit.span, reach.exit_obstacle(exit))
            }
            Action::Builtin(_) => return None,
        };
        let obstacle = obstacle.or_else(|| self.stopping_rule(&text));
        Some(candidate(text, span, obstacle))
    }

    /// Runs the command on a copy of the story, as far as its own sequence, and tells which rule
    /// kept it from getting there. A `before` rule may change what later ones find, so nothing
    /// less than a run is true.
    fn stopping_rule(&self, command: &str) -> Option<Obstacle> {
        const MOST_STOPS: usize = 100_000;
        let library = self.world.standard.as_ref()?;
        let mut trial = Machine::new(self.world.clone(), self.settings());
        trial.restore(&self.checkpoint());
        trial.apply(&Change::Command(command.into()).into(), &mut Unobserved).ok()?;
        let (mut before, mut instead) = (None, None);
        let depth = trial.state.frames.len();
        let Some(Frame::Block(outermost)) = trial.state.frames.last() else { return None };
        let routine = outermost.routine.id;
        let wrapper = library.wrappers.get(&routine)?;
        for _ in 0..MOST_STOPS {
            trial.run(&mut AtEveryStop);
            match trial.state.frames.get(depth - 1) {
                Some(Frame::Block(frame)) if frame.routine.id == routine => {
                    (frame.pc < wrapper.carry_out).then_some(())?;
                }
                _ => return instead.or(before),
            }
            if trial.status() != Status::Paused {
                break;
            }
            let Some(top) = trial.state.top_block() else { continue };
            let is_entered = |rule: &&Rule| (rule.routine, rule.body) == (top.routine.id, top.pc);
            match library.rules.iter().find(is_entered) {
                Some(rule) if rule.stage == Stage::Before => before = Some(trial.blame(rule)),
                Some(rule) if rule.stage == Stage::Instead => instead = Some(trial.blame(rule)),
                _ => {}
            }
        }
        instead
    }

    /// The story is paused at the start of the rule's body.
    fn blame(&self, rule: &Rule) -> Obstacle {
        let name = rule.id.as_ref().map_or(String::new(), |id| format!(" {}", quoted(id)));
        let owner = rule.owner.map(|owner| format!(" of {}", self.world.entity(owner).this.id));
        let place = self.world.sources.locate(rule.span);
        let effect = if rule.only_says || rule.stage == Stage::Before {
            "stops it"
        } else {
            "runs in its place"
        };
        let (stage, owner) = (rule.stage.name(), owner.unwrap_or_default());
        let mut obstacle =
            Obstacle::new(format!("the `{stage}` rule{name}{owner} ({place}) {effect}"));
        let clauses = rule.condition.iter().flat_map(|condition| &condition.clauses);
        let texts: Vec<_> = clauses.clone().map(|clause| &*clause.text).collect();
        if !texts.is_empty() {
            obstacle.cause += &format!(", as `{}` holds", texts.join(" and "));
        }
        clauses
            .for_each(|clause| self.reader().eval().gather(&clause.expr, &mut obstacle.readings));
        obstacle
    }
}

struct AtEveryStop;

impl Observer for AtEveryStop {
    fn stop(&mut self, _: Place, _: u64) -> Flow {
        Flow::Pause
    }
}

/// Reads the text as if everything were in reach and fitted every slot, and finds what does not.
fn unreachable_command(reach: &Reach, text: &str) -> Option<Candidate> {
    let world = reach.reader.world;
    let kinds = [EntityKind::Item, EntityKind::Npc].into_iter();
    let everything = kinds.flat_map(|kind| world.entities_of(kind)).map(|thing| thing.this.index);
    let anywhere = Reach::with(reach.reader, everything.collect());
    let sentence = anywhere.read(&split_at_commas(text), Leniency::Hypothetical).ok()?;
    let meaning = sentence.meanings.into_iter().next()?;
    let invocation = meaning.invocation()?;
    let command = invocation.command(world);
    let things = invocation.owner.into_iter().chain(invocation.target);
    let mut things =
        things.filter(|&it| it != EntityId::PLAYER && reach.kind(it) != EntityKind::Room);
    let obstacle = (reach.barrier(invocation, command))
        .or_else(|| things.find_map(|thing| out_of_reach(reach, thing)))
        .or_else(|| misfilled_slot(reach, invocation))?;
    Some(candidate(meaning.text, command.span, Some(obstacle)))
}

fn misfilled_slot(reach: &Reach, invocation: &Invocation) -> Option<Obstacle> {
    let (reader, command) = (reach.reader, invocation.command(reach.reader.world));
    let Shape::Patterns(patterns) = &command.shape else { return None };
    slots_of(patterns.get(invocation.pattern)?).find_map(|(local, kind)| {
        let value: &Value = invocation.locals.get(local.index())?;
        let slot = reach.slot_text(command, local, kind);
        if let SlotKind::In(list) = kind {
            invocation.choices(reader, list).iter().all(|other| other != value).then_some(())?;
            let mut obstacle = Obstacle::new(format!("{value} is not in the list of {slot}"));
            invocation.eval(reader).gather(list, &mut obstacle.readings);
            return value.as_entity().and_then(|it| reach.hiding(it.index)).or(Some(obstacle));
        }
        let thing = value.as_entity()?.index;
        out_of_reach(reach, thing).or_else(|| match kind {
            _ if reach.fills(kind, thing) => None,
            SlotKind::Held => {
                Some(reader.obstacle_at(format!("{value} is not carried"), Key::Location(thing)))
            }
            SlotKind::Npc => {
                Some(Obstacle::new(format!("{slot} takes an NPC, and {value} is none")))
            }
            _ => Some(Obstacle::new(format!("{slot} takes an item, and {value} is none"))),
        })
    })
}

fn out_of_reach(reach: &Reach, thing: EntityId) -> Option<Obstacle> {
    let (reader, id) = (reach.reader, reach.id(thing));
    let is_here = reach.room.is_some_and(|room| reader.encloses(room, thing))
        || reader.encloses(EntityId::PLAYER, thing);
    let container = reader.barrier(thing).filter(|_| is_here && reach.has_library());
    let darkness = reach.room.filter(|_| is_here && reach.has_library() && !reader.is_lit());
    let (cause, key) = match (container, darkness) {
        (Some(container), _) => (
            format!("{id} is inside {}, which is closed", reach.id(container)),
            Key::Attr(container, ATTR.open),
        ),
        _ if reader.is_in_reach(thing) || thing == EntityId::PLAYER => return None,
        _ if reader.is_hidden(thing) => return reach.hiding(thing),
        (_, Some(room)) => ("there is no light here".into(), Key::Attr(room, ATTR.dark)),
        _ => (format!("{id} is out of reach"), Key::Location(thing)),
    };
    Some(reader.obstacle_at(cause, key))
}
