//! A routine or a script as a list of items, and what has become of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::align::{Match, align};
use super::item::{Item, Kind, StoredItem, shortened};
use super::options::item_of;
use crate::source::{Atom, Sources};
use crate::world::{InkOp, Instr, Op, Routine, Speech, Wait, WaitOption, World};

/// One item for each instruction of a routine, or for each line of a script.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<StoredItem>", into = "Vec<StoredItem>")]
pub struct Outline(Vec<Item>);

/// An item of an outline, or one of its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub item: usize,
    pub option: Option<usize>,
}

/// Where something is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    pub at: Position,
    pub is_certain: bool,
}

impl From<Vec<StoredItem>> for Outline {
    fn from(items: Vec<StoredItem>) -> Self {
        Self(items.into_iter().map(Item::from).collect())
    }
}

impl From<Outline> for Vec<StoredItem> {
    fn from(outline: Outline) -> Self {
        outline.0.into_iter().map(StoredItem::from).collect()
    }
}

impl From<usize> for Position {
    fn from(item: usize) -> Self {
        Self { item, option: None }
    }
}

/// The names under which the story keeps values for an instruction and its options, each with its
/// option's position.
pub fn marks_of(instr: &Instr) -> impl Iterator<Item = (Option<usize>, Atom)> {
    let (own, terms) = match &instr.op {
        Op::Say(Speech::Cycle(counter, _) | Speech::Shuffle(counter, _), _) => {
            (Some(*counter), &[][..])
        }
        Op::Ink(op) => (op.mark(), &[][..]),
        Op::Pick(pick) => (Some(pick.name), &pick.terms[..]),
        _ => (None, &[][..]),
    };
    let terms = terms.iter().enumerate().map(|(index, terms)| (Some(index), terms.name));
    let options = wait_of(instr).map_or(&[][..], |wait| &wait.options).iter().enumerate();
    let once = options.filter_map(|(index, option)| Some((Some(index), option.once?)));
    own.map(|name| (None, name)).into_iter().chain(terms).chain(once)
}

fn wait_of(instr: &Instr) -> Option<&Wait> {
    match &instr.op {
        Op::Wait(wait) => Some(wait),
        Op::Pick(pick) => Some(&pick.wait),
        _ => None,
    }
}

/// A wait with no id is named by its number.
fn authors_id(name: &str) -> Option<&str> {
    (!name.starts_with('#')).then_some(name)
}

fn instr_item(instr: &Instr, routine: &Routine, sources: &Sources) -> Item {
    let mut item = wait_of(instr)
        .map_or_else(|| block_item(instr, routine, sources), |wait| wait_item(wait, routine));
    for (option, name) in marks_of(instr) {
        let owner = match option {
            Some(index) => &mut item.options[index],
            None => &mut item,
        };
        owner.names.push(name.as_str().into());
    }
    item
}

fn block_item(instr: &Instr, routine: &Routine, sources: &Sources) -> Item {
    // What the compiler adds may have the span of a whole dialogue.
    const MOST_READ: usize = 2_000;
    let text = sources.text(instr.span);
    let item = |kind, id| Item::new(kind, id, &text[..text.floor_char_boundary(MOST_READ)]);
    match &instr.op {
        Op::Say(speech, voice) => {
            let id = voice.as_ref().and_then(|voice| voice.id.as_ref()?.as_str());
            match speech {
                Speech::One(_) => item(Kind::Line, id),
                // Its texts lie outside its span, and its counter is named after the first.
                Speech::Cycle(counter, _) | Speech::Shuffle(counter, _) => Item {
                    text: None,
                    ..Item::new(Kind::Cycle, id, counter.trim_start_matches(&*routine.key))
                },
            }
        }
        Op::Prompt(prompt) => item(Kind::Prompt, authors_id(&prompt.name)),
        Op::Call { .. } | Op::Start { .. } => item(Kind::Call, None),
        Op::Ink(InkOp::Divert(_)) => item(Kind::Call, None),
        Op::Ink(InkOp::Write { .. }) => item(Kind::Line, None),
        Op::Ink(InkOp::Advance(_)) => item(Kind::Cycle, None),
        Op::Lua { .. } => item(Kind::Lua, None),
        Op::Teleport(_) => item(Kind::Teleport, None),
        Op::For(head) => {
            let locals = [head.held, head.position].map(|it| routine.locals[it.index()].clone());
            Item { locals: locals.into(), ..item(Kind::Loop, None) }
        }
        _ => item(if instr.is_stop { Kind::Block } else { Kind::Implied }, None),
    }
}

/// A wait reads as its options do, in whatever order.
fn wait_item(wait: &Wait, routine: &Routine) -> Item {
    let item = |option: &WaitOption| Item {
        locals: option.timer().iter().map(|(it, _)| routine.locals[it.index()].clone()).collect(),
        ..item_of(&option.key)
    };
    let options: Vec<Item> = wait.options.iter().map(item).collect();
    let sum =
        |part: fn(&Item) -> u64| shortened(options.iter().map(part).fold(0, u64::wrapping_add));
    let (digest, body) = (sum(|it| it.digest), sum(|it| it.body));
    Item { digest, body, options, text: None, ..Item::new(Kind::Wait, authors_id(&wait.name), "") }
}

impl Outline {
    /// An item's position is its instruction's.
    pub fn of_routine(routine: &Routine, sources: &Sources) -> Self {
        Self(routine.code.iter().map(|instr| instr_item(instr, routine, sources)).collect())
    }

    pub fn of_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        Self(lines.into_iter().map(|line| Item::new(Kind::Line, None, line)).collect())
    }

    pub fn get(&self, at: Position) -> Option<&Item> {
        let item = self.0.get(at.item)?;
        at.option.map_or(Some(item), |option| item.options.get(option))
    }

    /// Every item, each followed by its options.
    pub fn iter(&self) -> impl Iterator<Item = (Position, &Item)> {
        self.0.iter().enumerate().flat_map(|(at, item)| {
            let options = item.options.iter().enumerate();
            let options =
                options.map(move |(index, it)| (Position { item: at, option: Some(index) }, it));
            [(at.into(), item)].into_iter().chain(options)
        })
    }

    /// Keeps texts and names only where they are wanted. The rest need only be recognised, and a save
    /// should not hold the parts of a story that its player has yet to read.
    pub fn keep_only(&mut self, is_wanted: impl Fn(Position) -> bool) {
        let strip = |item: &mut Item, at| {
            if !is_wanted(at) {
                (item.text, item.names, item.locals) = Default::default();
            }
        };
        for (at, item) in self.0.iter_mut().enumerate() {
            strip(item, at.into());
            for (index, option) in item.options.iter_mut().enumerate() {
                strip(option, Position { item: at, option: Some(index) });
            }
        }
    }

    fn is_identical(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.is_identical(b))
    }

    /// Finds the routine that this outlined, which had this key. It is a guess if the key has changed.
    pub fn find_routine<'w>(
        &self,
        key: &str,
        world: &'w World,
    ) -> Option<(&'w Arc<Routine>, bool)> {
        let outline = |routine: &Routine| Self::of_routine(routine, &world.sources);
        let is_same =
            |it: &&Arc<Routine>| it.code.len() == self.0.len() && self.is_identical(&outline(it));
        let Some(named) = world.find_routine(key) else {
            let mut renamed = world.routines.iter().filter(is_same);
            return Some((renamed.next().filter(|_| renamed.next().is_none())?, false));
        };
        if is_same(&named) {
            return Some((named, true));
        }
        // Routines of one name, such as an event's handlers, are keyed by their order.
        let namesakes: Vec<_> = world.routines.iter().filter(|it| it.name == named.name).collect();
        if let [only] = namesakes[..] {
            return Some((only, true));
        }
        let kept = |it: &Routine| {
            align(&self.0, &outline(it).0).iter().flatten().filter(|it| it.is_certain).count()
        };
        let best =
            namesakes.into_iter().max_by_key(|it| (is_same(it), kept(it), it.id == named.id))?;
        Some((best, is_same(&best) || best.id == named.id))
    }
}

/// An old outline aligned with a new one.
pub struct Mapping<'a> {
    pub old: &'a Outline,
    pub new: Outline,
    matches: Vec<Option<Match>>,
}

impl<'a> Mapping<'a> {
    pub fn new(old: &'a Outline, new: Outline) -> Self {
        Self { matches: align(&old.0, &new.0), old, new }
    }

    pub fn find(&self, at: Position) -> Option<Found> {
        let item = *self.matches.get(at.item)?;
        let Some(option) = at.option else {
            return item.map(|it| Found { at: it.index.into(), is_certain: it.is_certain });
        };
        let within = item.and_then(|wait| {
            let options = align(&self.old.0[at.item].options, &self.new.0[wait.index].options);
            let found = (*options.get(option)?)?;
            let at = Position { item: wait.index, option: Some(found.index) };
            Some(Found { at, is_certain: wait.is_certain && found.is_certain })
        });
        match within {
            Some(found) if found.is_certain => within,
            _ => self.moved_option(at).or(within),
        }
    }

    /// An option is followed to another wait if it alone has its label, before and after.
    fn moved_option(&self, at: Position) -> Option<Found> {
        let wanted = self.old.get(at)?;
        let only = |outline: &Outline| {
            let mut alike = outline
                .iter()
                .filter(|(_, it)| (it.kind, it.digest) == (wanted.kind, wanted.digest));
            alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at)
        };
        only(self.old).and(only(&self.new)).map(|at| Found { at, is_certain: true })
    }

    /// For an item that is gone: the new position that follows what came before it.
    pub fn after_gap(&self, item: usize) -> usize {
        self.matches.iter().take(item).flatten().next_back().map_or(0, |before| before.index + 1)
    }
}
