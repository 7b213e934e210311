//! A world's blocks, options and rooms, and which of them each can lead to.

use rustc_hash::FxHashSet;

use crate::explore::analysis::{destinations, entity};
use crate::explore::outcome::Mark;
use crate::source::Span;
use crate::world::{
    Entity, EntityId, EntityKind, Instr, Op, Pc, RoutineId, Transfer, WaitOption, World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Room(EntityId),
    Block(RoutineId, Pc),
    /// By its wait, and its position there.
    Option(RoutineId, Pc, usize),
}

impl Content {
    /// Rooms first, then code in the order written.
    pub fn all(world: &World) -> Vec<Self> {
        let rooms = world.entities_of(EntityKind::Room).iter();
        let mut all: Vec<_> = rooms.map(|room| Self::Room(room.this.index)).collect();
        for routine in &world.routines {
            for (pc, instr) in (0..).zip(&routine.code) {
                all.extend(instr.is_stop.then_some(Self::Block(routine.id, pc)));
                let options = 0..options_at(world, routine.id, pc).len();
                all.extend(options.map(|position| Self::Option(routine.id, pc, position)));
            }
        }
        all
    }

    pub fn block(self, world: &World) -> Option<&Instr> {
        let Self::Block(routine, pc) = self else { return None };
        world.routine(routine).code.get(pc as usize)
    }

    pub fn option(self, world: &World) -> Option<&WaitOption> {
        let Self::Option(routine, pc, position) = self else { return None };
        options_at(world, routine, pc).get(position)
    }

    pub fn span(self, world: &World) -> Span {
        match self {
            Self::Room(room) => world.entity(room).span,
            Self::Block(routine, pc) => world.routine(routine).code[pc as usize].span,
            Self::Option(..) => self.option(world).map(|option| option.span).unwrap_or_default(),
        }
    }

    pub fn mark(self, world: &World) -> Mark {
        match self {
            Self::Room(room) => Mark::Room(room),
            Self::Block(..) => Mark::Block(self.span(world)),
            Self::Option(..) => Mark::Option(self.span(world)),
        }
    }

    /// What can come next, through any code that the author did not write.
    pub fn next(self, world: &World) -> Vec<Self> {
        let mut walk = Walk { world, pending: Vec::new(), found: Vec::new() };
        match self {
            Self::Room(room) => {
                walk.found.extend(world.entity(room).exits.iter().map(|exit| Self::Room(exit.to)));
                walk.enter_all_of(world.entity(room));
            }
            Self::Block(routine, pc) => walk.pass(routine, pc),
            Self::Option(routine, ..) => {
                walk.pending.extend(self.option(world).map(|it| (routine, it.body)))
            }
        }
        walk.finish()
    }
}

struct Walk<'w> {
    world: &'w World,
    pending: Vec<(RoutineId, Pc)>,
    found: Vec<Content>,
}

impl Walk<'_> {
    fn finish(mut self) -> Vec<Content> {
        let mut seen = FxHashSet::default();
        while let Some((routine, pc)) = self.pending.pop() {
            match self.world.routine(routine).code.get(pc as usize) {
                Some(instr) if instr.is_stop => self.found.push(Content::Block(routine, pc)),
                Some(_) if seen.insert((routine, pc)) => self.pass(routine, pc),
                _ => {}
            }
        }
        self.found
    }

    /// The code of an entity, and of all that starts in it.
    fn enter_all_of(&mut self, owner: &Entity) {
        let commands = owner.commands.iter().map(|command| command.routine);
        self.pending.extend(commands.chain(owner.on_entry).chain(owner.on_talk).map(|it| (it, 0)));
        owner.contents.iter().for_each(|&thing| self.enter_all_of(self.world.entity(thing)));
    }

    fn pass(&mut self, id: RoutineId, pc: Pc) {
        let routine = self.world.routine(id);
        let (op, options) = (&routine.code[pc as usize].op, options_at(self.world, id, pc));
        self.found.extend((0..options.len()).map(|at| Content::Option(id, pc, at)));
        let bodies: FxHashSet<_> = options.iter().map(|option| option.body).collect();
        let others = op.successors(pc).into_iter().filter(|to| !bodies.contains(to));
        self.pending.extend(others.map(|to| (id, to)));
        for transfer in op.transfers() {
            self.pending.extend(destinations(self.world, transfer));
            if let Transfer::Enter(room) = transfer {
                self.found.extend(entity(room).map(Content::Room));
            }
        }
    }
}

/// Those of a wait, or of a `pick`.
fn options_at(world: &World, routine: RoutineId, pc: Pc) -> &[WaitOption] {
    let routine = world.routine(routine);
    match routine.code.get(pc as usize).map(|instr| &instr.op) {
        Some(Op::Pick(pick)) => &pick.wait.options,
        _ => routine.wait_at(pc).map_or(&[], |wait| &wait.options),
    }
}
