//! Places the rooms that compass exits join. Corridors stretch to make room and to close loops.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::direction::{Cell, Direction};

/// For each room, the rooms that an exit joins it to, either way, and where they lie from it.
pub type Neighbours = [Vec<(usize, Direction)>];

#[derive(Default)]
pub struct Island {
    /// In the order in which they were placed.
    pub rooms: Vec<usize>,
    pub cells: FxHashMap<usize, Cell>,
    /// The cells of rooms, and those that long corridors run through.
    pub taken: FxHashSet<Cell>,
    /// The pairs of rooms that lie in line, listed under each of the two.
    corridors: FxHashMap<usize, Vec<usize>>,
}

pub struct Builder<'a> {
    neighbours: &'a Neighbours,
    is_placed: Vec<bool>,
    /// Each stretch costs the size of its island. With this spent, a room that does not fit
    /// starts an island of its own, which keeps the whole near linear.
    budget: usize,
}

impl<'a> Builder<'a> {
    pub fn new(neighbours: &'a Neighbours) -> Self {
        let count = neighbours.len();
        Self { neighbours, is_placed: vec![false; count], budget: 100_000 + 8 * count }
    }

    /// `None` if the room is on an earlier island.
    pub fn island_around(&mut self, first: usize) -> Option<Island> {
        if std::mem::replace(&mut self.is_placed[first], true) {
            return None;
        }
        let (mut island, mut queue) = (Island::default(), VecDeque::from([first]));
        island.put(first, Cell::default());
        while let Some(room) = queue.pop_front() {
            for &(other, direction) in &self.neighbours[room] {
                let Direction::Compass(step) = direction else { continue };
                if island.cells.contains_key(&other) {
                    self.close_loop(&mut island, room, other, step);
                } else if !self.is_placed[other] && self.make_room(&mut island, room, step) {
                    island.put(other, island.cells[&room] + step);
                    island.join(room, other);
                    self.is_placed[other] = true;
                    queue.push_back(other);
                }
            }
        }
        Some(island)
    }

    /// Frees the cell beside a room, if need be by opening a new row or column there.
    fn make_room(&mut self, island: &mut Island, room: usize, step: Cell) -> bool {
        let here = island.cells[&room];
        for push in [Cell { y: 0, ..step }, Cell { x: 0, ..step }] {
            let is_wanted = push != Cell::default() && island.taken.contains(&(here + step));
            if is_wanted && !island.has_corridor(room, step) && self.spend(island) {
                let beyond =
                    island.cells.iter().filter(|(_, cell)| (**cell - here).along(push) > 0);
                island.shift(&beyond.map(|(room, _)| *room).collect(), push);
            }
        }
        !island.taken.contains(&(here + step))
    }

    /// Brings two rooms into line, if the corridors that lead round to them can stretch.
    fn close_loop(&mut self, island: &mut Island, room: usize, other: usize, step: Cell) {
        if island.has_corridor(room, step) || island.has_corridor(other, -step) {
            return;
        }
        let offset = island.cells[&other] - island.cells[&room];
        let ahead = offset.along(step);
        let aside = offset - step * ahead;
        if ahead > 0 && !step.is_diagonal() && aside != Cell::default() {
            for (mover, fixed, by) in [(room, other, aside), (other, room, -aside)] {
                let pushed = self.spend(island).then(|| island.pushed_with(mover, by));
                if pushed.is_some_and(|it| !it.contains(&fixed) && island.shift(&it, by)) {
                    break;
                }
            }
        }
        let line = (island.cells[&other] - island.cells[&room]).as_line();
        let is_affordable = |length: i32| length == 1 || self.budget > length as usize;
        if let Some((_, length)) = line.filter(|it| it.0 == step && is_affordable(it.1)) {
            self.budget -= length as usize - 1;
            island.join(room, other);
        }
    }

    fn spend(&mut self, island: &Island) -> bool {
        self.budget.checked_sub(island.taken.len()).map(|left| self.budget = left).is_some()
    }
}

impl Island {
    fn put(&mut self, room: usize, cell: Cell) {
        self.rooms.push(room);
        self.cells.insert(room, cell);
        self.taken.insert(cell);
    }

    fn join(&mut self, room: usize, other: usize) {
        self.corridors.entry(room).or_default().push(other);
        self.corridors.entry(other).or_default().push(room);
        self.taken.extend(between(self.cells[&room], self.cells[&other]));
    }

    /// The far ends of a room's corridors, and where they lie from it.
    fn corridors_of(&self, room: usize) -> impl Iterator<Item = (usize, Cell)> {
        let others = self.corridors.get(&room).into_iter().flatten();
        others.map(move |&other| (other, self.cells[&other] - self.cells[&room]))
    }

    fn has_corridor(&self, room: usize, step: Cell) -> bool {
        self.corridors_of(room).any(|(_, offset)| offset.as_line().is_some_and(|it| it.0 == step))
    }

    /// The rooms that must move with this one, if no corridor is to bend or shrink.
    fn pushed_with(&self, first: usize, by: Cell) -> FxHashSet<usize> {
        let (mut pushed, mut stack) = (FxHashSet::from_iter([first]), vec![first]);
        while let Some(room) = stack.pop() {
            let tied =
                self.corridors_of(room).filter(|(_, it)| it.along(by) >= 0 || it.is_diagonal());
            stack.extend(tied.map(|(other, _)| other).filter(|&other| pushed.insert(other)));
        }
        pushed
    }

    /// Moves some rooms, unless one would land on another.
    fn shift(&mut self, moved: &FxHashSet<usize>, by: Cell) -> bool {
        let shifted = |(&room, &cell): (&usize, &Cell)| {
            (room, if moved.contains(&room) { cell + by } else { cell })
        };
        let cells: FxHashMap<usize, Cell> = self.cells.iter().map(shifted).collect();
        let mut taken: FxHashSet<Cell> = cells.values().copied().collect();
        if taken.len() < cells.len() {
            return false;
        }
        for (room, others) in &self.corridors {
            taken.extend(others.iter().flat_map(|other| between(cells[room], cells[other])));
        }
        (self.cells, self.taken) = (cells, taken);
        true
    }
}

/// The cells that a straight line runs through, without its ends.
pub fn between(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let (step, length) = (to - from).as_line().unwrap_or_default();
    (1..length).map(move |count| from + step * count)
}
