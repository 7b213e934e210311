//! Keeps compiled entries from one load to the next.
//!
//! An entry's code depends only on its own text and on what the names in it mean. So it is kept if
//! its text is the same and has none of the names whose meaning changed. Its spans and ids are then
//! moved to where things are now.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::load::code::{Compiler, LoneSequence};
use crate::source::{FileId, FileKind, SourceFile, Span, fold};
use crate::world::{
    Dialect, EntityRef, Event, EventId, Expr, Param, PartMut, Routine, RoutineId, Value, VarId,
    World,
};

/// With more changed names than this, looking for them costs as much as compiling.
const MOST_CHANGED: usize = 32;

/// A world that loaded.
pub struct Earlier {
    pub world: Arc<World>,
    /// By routine. There is none for a routine that had a problem, or that no author wrote.
    pub entries: Vec<Option<Compiled>>,
}

/// What is known of how an entry was compiled.
#[derive(Clone, Copy)]
pub struct Compiled {
    /// That of its routine, unless something else has replaced the routine since.
    pub stamp: u64,
    pub dialect: Dialect,
    pub names_target: bool,
    pub sequence: Option<LoneSequence>,
}

impl Compiled {
    /// Stamps the routine that a compiler has made.
    pub fn stamp(compiler: &mut Compiler<'_>) -> Self {
        let (stamp, dialect) = (new_stamp(), compiler.report.dialect);
        compiler.builder.set_stamp(stamp);
        Self {
            stamp,
            dialect,
            names_target: compiler.names_target,
            sequence: compiler.lone_sequence(),
        }
    }
}

/// A stamp that no other routine has.
pub fn new_stamp() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// An earlier world, compared with the declarations of a new one.
pub struct Reusable<'a> {
    earlier: &'a Earlier,
    /// A part of each name whose meaning changed, as [`searchable`] gives it.
    changed: Vec<String>,
    ids: Ids,
    /// The earlier routine after the one that was found last, which is usually the next to be wanted.
    next: usize,
    by_key: OnceCell<FxHashMap<&'a str, usize>>,
}

/// For each earlier id, the new one of the same thing if it means the same.
struct Ids {
    entities: Vec<Option<EntityRef>>,
    variables: Vec<Option<VarId>>,
    events: Vec<Option<EventId>>,
    actions: Vec<Option<RoutineId>>,
    have_moved: bool,
}

impl Earlier {
    /// `new` has all its names declared, and no code yet.
    pub fn reusable_in(&self, new: &World) -> Option<Reusable<'_>> {
        let (old, mut names) = (&*self.world, Comparison::default());
        let entities = names.compare(
            (&old.entities, &new.entities),
            |entity| entity.this.id.as_str(),
            |entity| entity.this.kind,
            |it| Some(new.find_entity(it.this.kind, &it.this.id)?.index.0),
        );
        let variables = names.compare(
            (&old.variables, &new.variables),
            |variable| variable.name.as_str(),
            |_| (),
            |variable| Some(new.find_variable(&variable.name)?.0),
        );
        let events = names.compare(
            (&old.events, &new.events),
            |it| &*it.name,
            event_params,
            |it| Some(new.find_event(&it.name)?.0),
        );
        let actions = names.compare(
            (callable(old)?, callable(new)?),
            |it| &*it.name,
            params,
            |it| Some(new.find_action(&it.name)?.0),
        );
        for (one, other) in [(old, new), (new, old)] {
            let own = one.ink.places.keys().filter(|path| !other.ink.places.contains_key(*path));
            names.changed.extend(own.map(|path| path.as_str()));
        }
        if !lua_files(old).eq(lua_files(new)) {
            names.changed.insert("lua");
        }
        let ids = Ids {
            entities: entities.map(|at| Some(new.entities[at? as usize].this)).collect(),
            variables: variables.map(|at| at.map(VarId)).collect(),
            events: events.map(|at| at.map(EventId)).collect(),
            actions: actions.map(|at| at.map(RoutineId)).collect(),
            have_moved: names.have_moved,
        };
        let is_alike = old.standard.is_some() == new.standard.is_some();
        (is_alike && names.changed.len() <= MOST_CHANGED).then(|| Reusable {
            earlier: self,
            changed: names.changed.into_iter().map(searchable).collect(),
            ids,
            next: 0,
            by_key: OnceCell::new(),
        })
    }
}

#[derive(Default)]
struct Comparison<'a> {
    changed: FxHashSet<&'a str>,
    have_moved: bool,
}

impl<'a> Comparison<'a> {
    /// Gives the new position of each earlier declaration, and notes the names that differ.
    fn compare<T, M: PartialEq>(
        &mut self,
        (old, new): (&'a [T], &'a [T]),
        name: impl Fn(&'a T) -> &'a str,
        meaning: impl Fn(&'a T) -> M,
        find: impl Fn(&'a T) -> Option<u32>,
    ) -> std::vec::IntoIter<Option<u32>> {
        let (mut positions, mut is_old) = (Vec::with_capacity(old.len()), vec![false; new.len()]);
        for (at, one) in (0..).zip(old) {
            let is_same = |at: &u32| {
                let other = new.get(*at as usize);
                other
                    .is_some_and(|other| name(one) == name(other) && meaning(one) == meaning(other))
            };
            let position = Some(at).filter(is_same).or_else(|| find(one).filter(is_same));
            match position {
                Some(position) => is_old[position as usize] = true,
                None => _ = self.changed.insert(name(one)),
            }
            self.have_moved |= position.is_some_and(|position| position != at);
            positions.push(position);
        }
        self.changed.extend(new.iter().zip(is_old).filter(|it| !it.1).map(|it| name(it.0)));
        positions.into_iter()
    }
}

/// The routines up to the last that can be called.
fn callable(world: &World) -> Option<&[Arc<Routine>]> {
    world.routines.get(..world.names.actions.values().max().map_or(0, |last| last.0 as usize + 1))
}

fn params(routine: &Arc<Routine>) -> (usize, &[Arc<str>]) {
    (routine.required, &routine.locals[..routine.params])
}

fn event_params(event: &Event) -> [Option<&[Param]>; 2] {
    [event.params.as_deref(), event.handlers.first().map(|it| &it.params[..])]
}

fn lua_files(world: &World) -> impl Iterator<Item = (FileId, &Arc<SourceFile>)> {
    world.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua)
}

/// A part of a name that every spelling of it has, once folded. Quotes and backslashes may be
/// escaped, and accents may be composed with the letter before them, so those are left out.
fn searchable(name: &str) -> String {
    let folded = fold(name);
    let parts = folded.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    parts.max_by_key(|part| part.len()).unwrap_or_default().into()
}

impl Reusable<'_> {
    /// The code for a reserved routine, if an earlier entry had just that.
    pub fn take(
        &mut self,
        world: &World,
        id: RoutineId,
        dialect: Dialect,
    ) -> Option<(Arc<Routine>, Compiled)> {
        let (new, earlier) = (world.routine(id), self.earlier);
        let position = self.find(&new.key)?;
        self.next = position + 1;
        let (old, compiled) =
            (&earlier.world.routines[position], (*earlier.entries.get(position)?)?);
        let text = world.sources.text(new.span);
        let is_builtin = |world: &World, span: Span| world.sources.is_builtin(span.file);
        let is_same = (old.stamp, compiled.dialect, &old.name) == (compiled.stamp, dialect, &new.name)
            // An entry of a folder store may be made of several files, and have no text.
            && !text.is_empty()
            && text == earlier.world.sources.text(old.span)
            && is_builtin(world, new.span) == is_builtin(&earlier.world, old.span)
            && old.locals.starts_with(&new.locals)
            && !self.names_changed_thing(text, old);
        if !is_same {
            return None;
        }
        if (old.id, old.span) == (id, new.span) && !self.ids.have_moved {
            return Some((old.clone(), compiled));
        }
        let moved = self.ids.relocate(old, id, new.span)?;
        Some((moved.into(), compiled))
    }

    fn find(&self, key: &str) -> Option<usize> {
        let routines = &self.earlier.world.routines;
        if routines.get(self.next).is_some_and(|next| *next.key == *key) {
            return Some(self.next);
        }
        let index = || routines.iter().map(|it| &*it.key).zip(0..).collect();
        self.by_key.get_or_init(index).get(key).copied()
    }

    /// Its name holds its owner's, and its locals may come from an event's declaration.
    fn names_changed_thing(&self, text: &str, routine: &Routine) -> bool {
        let has_changed = |text: &str| {
            let folded =
                if text.is_ascii() { text.to_ascii_lowercase() } else { fold(text).into() };
            self.changed.iter().any(|name| folded.contains(name.as_str()))
        };
        let mut names = routine.locals.iter().chain([&routine.name]);
        !self.changed.is_empty()
            && (has_changed(&unescaped(text)) || names.any(|name| has_changed(name)))
    }
}

impl Ids {
    /// A copy of a routine in another place. There is none if something that it uses has gone.
    fn relocate(&self, old: &Routine, id: RoutineId, to: Span) -> Option<Routine> {
        let routine = old.moved(id, to);
        if !self.have_moved {
            return Some(routine);
        }
        let (mut code, mut is_whole) = (routine.code.to_vec(), true);
        for instr in &mut code {
            instr.visit_mut(&mut |part| match part {
                PartMut::Expr(expr) => is_whole &= self.renumber(expr),
                PartMut::Routine(id) => is_whole &= replace(id.0, id, &self.actions),
                PartMut::Event(id) => is_whole &= replace(id.0, id, &self.events),
                // An entry that names Lua is kept only while no Lua file has changed or moved.
                PartMut::File(_) => {}
            });
        }
        is_whole.then(|| Routine { code: code.into(), ..routine })
    }

    fn renumber(&self, expr: &mut Expr) -> bool {
        match expr {
            Expr::Var(id) => replace(id.0, id, &self.variables),
            Expr::Const(Value::Entity(entity)) => replace(entity.index.0, entity, &self.entities),
            _ => expr.children_mut().all(|child| self.renumber(child)),
        }
    }
}

fn replace<T: Copy>(position: u32, id: &mut T, new_ids: &[Option<T>]) -> bool {
    new_ids.get(position as usize).copied().flatten().map(|new| *id = new).is_some()
}

/// A JSON text with each `\uXXXX` as its character, since that could be part of a name.
fn unescaped(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once("\\u") else { return text.into() };
    let decoded = rest.split("\\u").map(|part| {
        let code = part.get(..4).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match code.and_then(char::from_u32) {
            Some(c) => format!("{c}{}", &part[4..]),
            None => format!("\\u{part}"),
        }
    });
    std::iter::once(first.into()).chain(decoded).collect::<String>().into()
}
