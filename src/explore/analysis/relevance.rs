//! How finely each value of a world matters.
//!
//! Precision flows backwards from conditions, and from whatever could fault, through assignments.

use rustc_hash::FxHashMap;

use super::cell::Cell;
use super::faults::is_harmless;
use super::flow::{demands, signed_cells};
use super::observations::Observations;
use super::precision::Precision;
use super::scenery;
use super::uses::Uses;
use crate::engine::Read;
use crate::source::Atom;
use crate::world::{ATTR, EntityId, Expr, Op, SEED_COUNTERS, Speech, World, initial_count};

#[derive(Default)]
pub struct Relevance {
    cells: FxHashMap<Cell, Precision>,
    /// All that is needed of an attribute, whoever has it.
    attributes: FxHashMap<Atom, Precision>,
    has_grown: bool,
}

impl Relevance {
    pub fn new(world: &World, uses: &Uses<'_>, observations: &Observations) -> Self {
        let (mut relevance, signed) = (Self::default(), signed_cells(uses));
        relevance.add_the_engines(world);
        for cell in observations.exact_keys().filter_map(Cell::of) {
            relevance.raise(cell, Precision::EXACT);
        }
        if observations.unforeseen.contains(&Read::Contents) {
            relevance.raise(Cell::Location(None), Precision::EXACT);
        }
        while std::mem::take(&mut relevance.has_grown) {
            for &it in &uses.all {
                for (cell, precision) in
                    demands(world, it, (&uses.constants, &signed), |cell| relevance.of(cell))
                {
                    relevance.raise(cell, precision);
                }
            }
            for thing in scenery::whose_place_matters(world, &|it| relevance.of(it).is_some()) {
                relevance.raise(Cell::Location(Some(thing)), Precision::EXACT);
            }
        }
        relevance
    }

    /// How finely a value that is stored here matters, if it does at all.
    pub fn of(&self, cell: Cell) -> Option<Precision> {
        let also = match cell {
            Cell::Opaque | Cell::Kept(_) | Cell::Location(Some(EntityId::PLAYER)) => {
                return Some(Precision::EXACT);
            }
            Cell::Attr(None, name) => self.attributes.get(&name),
            Cell::Attr(_, name) => self.cells.get(&Cell::Attr(None, name)),
            Cell::Location(_) => self.cells.get(&Cell::Location(None)),
            Cell::Visits(_) => self.cells.get(&Cell::Visits(None)),
            _ => None,
        };
        match (self.cells.get(&cell), also) {
            (Some(own), Some(also)) => Some(own.join(also)),
            (own, also) => own.or(also).cloned(),
        }
    }

    fn add_the_engines(&mut self, world: &World) {
        for name in [ATTR.hidden, ATTR.portable, ATTR.can_enter] {
            self.raise(Cell::Attr(None, name), Precision::TYPE);
        }
        self.raise(Cell::Attr(None, ATTR.environment), Precision::EXACT);
        // The library's functions may read these attributes. Saying so now saves a search new starts.
        let code = world.routines.iter().flat_map(|routine| &routine.code);
        for target in code.filter_map(|instr| instr.op.target()) {
            if let Expr::Attr(_, name) = target
                && world.standard.is_some()
                && ATTR.contains(*name)
                && !ATTR.is_description(*name)
            {
                self.raise(Cell::Attr(None, *name), Precision::EXACT);
            }
        }
        if world.ink.sets_seed {
            SEED_COUNTERS
                .iter()
                .for_each(|&name| self.raise(Cell::Count(name.into()), Precision::EXACT));
        }
        // A description that play has replaced, or a text that is not this one's turn, cannot fault.
        for entity in &world.entities {
            for (name, ..) in entity.templates.iter().filter(|it| !is_harmless(world, &it.1)) {
                self.raise(Cell::Attr(Some(entity.this.index), *name), Precision::EXACT);
            }
        }
        for instr in world.routines.iter().flat_map(|routine| &routine.code) {
            if let Op::Say(Speech::Cycle(counter, texts) | Speech::Shuffle(counter, texts), _) =
                &instr.op
                && !texts.iter().all(|text| is_harmless(world, text))
            {
                self.raise(Cell::Said(*counter), Precision::to_divide_by(texts.len() as i64));
            }
        }
    }

    fn raise(&mut self, cell: Cell, precision: Precision) {
        let precision = match cell {
            Cell::Turns | Cell::Visits(_) | Cell::Clock => precision.before_adding(1.0),
            // An age starts to rise only once it is 0.
            Cell::Count(name) if initial_count(name) < 0 && !precision.is_by_type() => {
                precision.join(&Precision::to_order(&0.into())).before_adding(1.0)
            }
            Cell::Count(_) => precision.before_adding(1.0),
            Cell::Location(_) => Precision::EXACT,
            _ => precision,
        };
        let raised = self.cells.get(&cell).map_or(precision.clone(), |old| old.join(&precision));
        self.has_grown |= self.cells.insert(cell, raised.clone()) != Some(raised);
        if let Cell::Attr(_, name) = cell {
            let all = self.attributes.entry(name).or_insert(Precision::TYPE);
            *all = all.join(&precision);
        }
    }
}
