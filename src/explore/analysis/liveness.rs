//! Which values may yet be read, at each point of each routine. The rest are no part of a state.
//!
//! For stored values this is only a first guess. Every run is checked against it, and a value that
//! is read where it seemed dead counts as live everywhere from then on.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::destinations::destinations;
use super::observations::Observations;
use super::uses::{Use, Uses};
use crate::engine::{Key, Machine, Resumption};
use crate::script::{Effect, Site};
use crate::source::Atom;
use crate::world::{
    ArgPattern, DivertKind, Expr, InkFn, InkOp, LocalId, Op, OptionKind, Pc, Routine, RoutineId,
    Target, Transfer, VarId, WaitOption, World, Write,
};

/// The bit that stands for all that Lua reads, and all whose name is worked out in play.
const UNFORESEEN: usize = 0;

pub struct Liveness {
    /// The cell of each bit. A cell that has none is always live.
    cells: Vec<Cell>,
    bits: FxHashMap<Cell, usize>,
    /// What is read by code that can run at any wait.
    always: FixedBitSet,
    /// What Lua can read, with the actions that it can call.
    scripts: FixedBitSet,
    /// By routine and position: before the block, and once what it called has returned.
    stored: Vec<Vec<[Arc<FixedBitSet>; 2]>>,
    locals: Vec<Vec<FixedBitSet>>,
}

impl Liveness {
    pub fn new(world: &World, uses: &Uses<'_>, scripts: &[Site], seen: &Observations) -> Self {
        let mut cells = vec![Cell::Opaque, Cell::LastChoiceIndex];
        cells.extend((0..world.variables.len() as u32).map(|id| Cell::Var(VarId(id))));
        let mut known: FxHashSet<_> = cells.iter().copied().collect();
        for routine in &world.routines {
            let read = (0..routine.code.len()).flat_map(|pc| reads(world, uses, routine, pc));
            cells.extend(read.filter(|&cell| known.insert(cell)));
        }
        // Every choice reads these, to add to them.
        let ages: FxHashSet<_> =
            world.ink.ages.iter().chain(&world.ink.turns).map(|&it| Cell::Count(it)).collect();
        cells.retain(|cell| !ages.contains(cell));
        let none = Arc::new(FixedBitSet::with_capacity(cells.len()));
        let blank = |it: &Arc<Routine>| vec![[none.clone(), none.clone()]; it.code.len() + 1];
        let can_leave_to = has_leaving_divert(world);
        let mut liveness = Self {
            bits: (0..).zip(&cells).map(|(bit, cell)| (*cell, bit)).collect(),
            cells,
            always: FixedBitSet::clone(&none),
            scripts: FixedBitSet::clone(&none),
            stored: world.routines.iter().map(blank).collect(),
            locals: world
                .routines
                .iter()
                .map(|routine| live_locals(world, routine, can_leave_to))
                .collect(),
        };
        liveness.solve(world, uses, scripts);
        liveness.always = liveness.read_anywhere(world, uses);
        liveness
            .always
            .extend(seen.live.iter().filter_map(|cell| liveness.bits.get(cell).copied()));
        liveness
    }

    pub fn is_local_live(&self, routine: RoutineId, pc: Pc, local: LocalId) -> bool {
        let live = self.locals.get(routine.0 as usize).and_then(|code| code.get(pc as usize));
        live.is_none_or(|live| live.contains(local.index()))
    }

    /// The bits of which one must be set for a key to be live. With none, it always is.
    pub fn bits_of(&self, key: Key, is_unforeseen: bool) -> Option<[usize; 2]> {
        let bit = |key| self.bits.get(&Cell::of(key)?.of_any_owner()).copied();
        let own = bit(key).or_else(|| {
            // An option with a `for` has one mark for each item.
            let Key::Once(mark) = key else { return None };
            let mut stems = mark.match_indices(" for ").map(|(at, _)| &mark[..at]);
            stems.find_map(|stem| bit(Key::Once(Atom::from_existing(stem)?)))
        })?;
        Some([own, if is_unforeseen { UNFORESEEN } else { own }])
    }

    pub fn cell(&self, bit: usize) -> Cell {
        self.cells[bit]
    }

    pub fn everything(&self) -> FixedBitSet {
        (0..self.cells.len()).collect()
    }

    /// What is live in a story as it stands.
    pub fn at(&self, machine: &Machine) -> FixedBitSet {
        let mut live = self.always.clone();
        for resumption in machine.resumptions() {
            live.union_with(match resumption {
                Resumption::At(routine, pc) => &self.stored[routine.0 as usize][pc as usize][0],
                Resumption::After(routine, pc) => &self.stored[routine.0 as usize][pc as usize][1],
                Resumption::Lua => &self.scripts,
            });
        }
        live
    }

    fn entry(&self, routine: RoutineId) -> &FixedBitSet {
        &self.stored[routine.0 as usize][0][0]
    }

    fn solve(&mut self, world: &World, uses: &Uses<'_>, scripts: &[Site]) {
        let called = |name: &str| {
            scripts.iter().any(|site| matches!(&site.effect, Effect::Call(it) if it.may_be(name)))
        };
        let actions = world.routines.iter().take(world.names.actions.len());
        let scripted: Vec<_> = actions.filter(|it| called(&it.name)).map(|it| it.id).collect();
        let own: Vec<Vec<Vec<usize>>> = (world.routines.iter())
            .map(|routine| {
                let bit = |cell| self.bits.get(&cell).copied();
                let bits =
                    |pc| reads(world, uses, routine, pc).into_iter().filter_map(bit).collect();
                (0..routine.code.len()).map(bits).collect()
            })
            .collect();
        self.scripts.insert(UNFORESEEN);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &action in &scripted {
                let entry = self.entry(action).clone();
                has_grown |= !entry.is_subset(&self.scripts);
                self.scripts.union_with(&entry);
            }
            for (index, routine) in world.routines.iter().enumerate().rev() {
                for pc in (0..routine.code.len()).rev() {
                    let live = self.live_at(world, routine, pc as Pc, &own[index][pc]);
                    let code = &mut self.stored[index];
                    for (side, live) in live.into_iter().enumerate() {
                        if *code[pc][side] != live {
                            // Most blocks change nothing, so a long story's sets are mostly shared.
                            let same = [&code[pc + 1][0], &code[pc][0]]
                                .into_iter()
                                .find(|it| ***it == live);
                            code[pc][side] = same.cloned().unwrap_or_else(|| Arc::new(live));
                            has_grown = true;
                        }
                    }
                }
            }
        }
    }

    fn live_at(
        &self,
        world: &World,
        routine: &Routine,
        pc: Pc,
        reads: &[usize],
    ) -> [FixedBitSet; 2] {
        let (op, code) = (&routine.code[pc as usize].op, &self.stored[routine.id.0 as usize]);
        let mut after = FixedBitSet::with_capacity(self.cells.len());
        for next in op.successors(pc) {
            after.union_with(&code[(next as usize).min(routine.code.len())][0]);
        }
        if let Some(Expr::Var(id)) = op.target() {
            after.remove(self.bits[&Cell::Var(*id)]);
        }
        let is_listed =
            |it: &WaitOption| !matches!(it.kind, OptionKind::Fallback | OptionKind::Automatic(_));
        if routine
            .wait_at(pc)
            .is_some_and(|wait| wait.ink.is_none() && wait.options.iter().all(is_listed))
        {
            after.remove(self.bits[&Cell::LastChoiceIndex]);
        }
        after.extend(reads.iter().copied());
        let mut before = after.clone();
        for transfer in op.transfers() {
            for (callee, pc) in destinations(world, transfer) {
                before.union_with(&self.stored[callee.0 as usize][pc as usize][0]);
            }
            if matches!(transfer, Transfer::Lua(_)) {
                before.union_with(&self.scripts);
            }
        }
        [before, after]
    }

    /// What the room loop, handlers, hooks, flows and the author's questions can read.
    fn read_anywhere(&self, world: &World, uses: &Uses<'_>) -> FixedBitSet {
        let handlers = || world.events.iter().flat_map(|event| &event.handlers);
        let routines = (world.all_commands().map(|(_, command)| command.routine))
            .chain(handlers().map(|handler| handler.routine));
        let guarded: FxHashSet<_> = routines.chain([RoutineId::TYPED]).collect();
        let mut always = FixedBitSet::with_capacity(self.cells.len());
        let mut add = |cell: Cell| always.extend(self.bits.get(&cell).copied());
        for (routine, it) in uses.all.iter().filter(|(routine, _)| guarded.contains(routine)) {
            if let Use::Shown(expr) | Use::Tested(expr) | Use::Exact(expr) = it {
                cells_read(expr, *routine, &mut add);
            }
        }
        let marks =
            handlers().map(|it| it.once).chain(world.global_conditions.iter().map(|it| it.once));
        marks.flatten().for_each(|mark| add(Cell::Kept(Key::Once(mark))));
        if world.hooks.start_room.is_some() {
            // The engine reads attributes too, to find what is in reach.
            self.cells.iter().filter(|it| matches!(it, Cell::Attr(..))).for_each(|it| add(*it));
        }
        let entries = (world.entities.iter().flat_map(|it| [it.on_entry, it.on_talk]))
            .chain([world.hooks.each_turn, world.hooks.on_progress])
            .flatten()
            .chain(world.global_conditions.iter().map(|it| it.routine))
            .chain(guarded.into_iter().filter(|&it| it != RoutineId::TYPED));
        entries.for_each(|routine| always.union_with(self.entry(routine)));
        // A flow waits off the stack, at any point of any routine that it calls.
        let (mut pending, mut seen) = (world.flows().all.clone(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self.stored[id.0 as usize].iter().for_each(|[live, _]| always.union_with(live));
                let transfers = world.routine(id).code.iter().flat_map(|it| it.op.transfers());
                pending.extend(
                    transfers.flat_map(|it| destinations(world, it)).map(|(callee, _)| callee),
                );
            }
        }
        always
    }
}

/// The stored cells that a block reads itself. A count that is only added to is not read.
fn reads(world: &World, uses: &Uses<'_>, routine: &Routine, pc: usize) -> Vec<Cell> {
    let (mut cells, instr, routine) = (Vec::new(), &routine.code[pc], routine.id);
    if uses.text.shown.contains(&(routine, pc as Pc)) {
        return cells;
    }
    let target = instr.op.target().filter(|target| !matches!(target, Expr::Var(_)));
    for expr in instr.op.inputs().into_iter().chain(target) {
        cells_read(expr, routine, &mut |cell| cells.push(cell));
        if expr.any(|part| matches!(part, Expr::Ink(InkFn::ReadCount, _))) {
            cells.extend(world.ink.targets.iter().map(|&it| Cell::Count(it)));
        }
    }
    cells.extend(instr.op.writes().into_iter().filter_map(|write| match write {
        Write::Once(mark) => Some(Cell::Kept(Key::Once(mark))),
        Write::Said(counter) => Some(Cell::Said(counter)),
        Write::Count(counter) => Some(Cell::Count(counter)),
        _ => None,
    }));
    cells
}

fn cells_read(expr: &Expr, routine: RoutineId, add: &mut impl FnMut(Cell)) {
    expr.walk(&mut |part| match Cell::named_by(part, routine) {
        Some(cell @ (Cell::Var(_) | Cell::Attr(..) | Cell::LastChoiceIndex | Cell::Count(_))) => {
            add(cell.of_any_owner());
        }
        None if matches!(part, Expr::Lua(_) | Expr::Index(_)) => add(Cell::Opaque),
        _ => {}
    });
}

fn live_locals(world: &World, routine: &Routine, can_leave_to: bool) -> Vec<FixedBitSet> {
    let mut live = vec![FixedBitSet::with_capacity(routine.locals.len()); routine.code.len() + 1];
    let mut has_grown = !routine.locals.is_empty();
    while std::mem::take(&mut has_grown) {
        for (pc, instr) in routine.code.iter().enumerate().rev() {
            let mut before = locals_before(&instr.op, pc as Pc, &live);
            // Ink keeps its locals when it goes to a place in the same routine, as `->-> place` may.
            if let Op::Ink(InkOp::Divert(divert)) = &instr.op {
                let near =
                    world.ink.destinations(divert).filter(|place| place.routine == routine.id);
                near.for_each(|place| before.union_with(&live[place.pc as usize]));
                if divert.kind == DivertKind::Tunnel && can_leave_to {
                    before.insert_range(..);
                }
            }
            has_grown |= before != live[pc];
            live[pc] = before;
        }
    }
    live
}

fn has_leaving_divert(world: &World) -> bool {
    world.routines.iter().flat_map(|routine| &routine.code).any(|instr| {
        matches!(&instr.op, Op::Ink(InkOp::Divert(it)) if it.kind == DivertKind::Leave && !matches!(it.target, Target::Caller))
    })
}

fn add_locals<'a>(live: &mut FixedBitSet, exprs: impl IntoIterator<Item = &'a Expr>) {
    for expr in exprs {
        expr.walk(&mut |part| {
            if let Expr::Local(id) = part {
                live.insert(id.index());
            }
        });
    }
}

fn locals_before(op: &Op, pc: Pc, live: &[FixedBitSet]) -> FixedBitSet {
    let at = |pc: Pc| &live[(pc as usize).min(live.len() - 1)];
    let mut before = FixedBitSet::with_capacity(at(pc).len());
    match op {
        Op::Wait(wait) if wait.ink.is_none() => {
            wait.options.iter().for_each(|it| before.union_with(&locals_for(it, at(it.body))));
            return before;
        }
        Op::For(head) => {
            before.union_with(at(pc + 1));
            before.remove(head.item.index());
            before.union_with(at(head.exit));
            before.extend([head.held.index(), head.position.index()]);
        }
        _ => op.successors(pc).into_iter().for_each(|next| before.union_with(at(next))),
    }
    match op.target() {
        Some(Expr::Local(id)) => before.remove(id.index()),
        target => add_locals(&mut before, target),
    }
    add_locals(&mut before, op.inputs());
    before
}

/// The option's own locals are filled before its condition reads them, but not before its `for`
/// and its pattern are worked out.
fn locals_for(option: &WaitOption, body: &FixedBitSet) -> FixedBitSet {
    let mut live = body.clone();
    add_locals(&mut live, option.inputs());
    for write in option.writes() {
        if let Write::Local(local) = write {
            live.remove(local.index());
        }
    }
    if let OptionKind::Event { pattern, .. } = &option.kind {
        let matched = pattern.iter().filter_map(|part| match part {
            ArgPattern::Equal(value) => Some(value),
            ArgPattern::Bind(_) | ArgPattern::Any => None,
        });
        add_locals(&mut live, matched);
    }
    if let Some((item, list)) = &option.each {
        live.remove(item.index());
        add_locals(&mut live, [list]);
    }
    live.extend(option.timer().map(|(timer, _)| timer.index()));
    live
}
