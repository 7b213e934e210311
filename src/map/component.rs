//! Places the rooms that compass exits join. Corridors stretch to make room and to close loops.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::direction::{Cell, Direction};

/// For each room, the rooms that an exit joins it to, either way, and where they lie from it.
pub type Neighbours = [Vec<(usize, Direction)>];

#[derive(Default)]
pub struct Component {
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
    /// Each stretch costs the size of its component. With this spent, a room that does not fit
    /// starts a component of its own, which keeps the whole near linear.
    budget: usize,
}

impl<'a> Builder<'a> {
    pub fn new(neighbours: &'a Neighbours) -> Self {
        let count = neighbours.len();
        Self { neighbours, is_placed: vec![false; count], budget: 100_000 + 8 * count }
    }

    /// `None` if the room is on an earlier component.
    pub fn component_around(&mut self, first: usize) -> Option<Component> {
        if std::mem::replace(&mut self.is_placed[first], true) {
            return None;
        }
        let (mut component, mut queue) = (Component::default(), VecDeque::from([first]));
        component.put(first, Cell::default());
        while let Some(room) = queue.pop_front() {
            for &(other, direction) in &self.neighbours[room] {
                let Direction::Compass(step) = direction else { continue };
                if component.cells.contains_key(&other) {
                    self.close_loop(&mut component, room, other, step);
                } else if !self.is_placed[other] && self.free_cell(&mut component, room, step) {
                    component.put(other, component.cells[&room] + step);
                    component.join(room, other);
                    self.is_placed[other] = true;
                    queue.push_back(other);
                }
            }
        }
        Some(component)
    }

    /// Frees the cell beside a room, if need be by opening a new row or column there.
    fn free_cell(&mut self, component: &mut Component, room: usize, step: Cell) -> bool {
        let here = component.cells[&room];
        for push in [Cell { y: 0, ..step }, Cell { x: 0, ..step }] {
            let is_wanted = push != Cell::default() && component.taken.contains(&(here + step));
            if is_wanted && !component.has_corridor(room, step) && self.spend(component) {
                let beyond =
                    component.cells.iter().filter(|(_, cell)| (**cell - here).along(push) > 0);
                component.shift(&beyond.map(|(room, _)| *room).collect(), push);
            }
        }
        !component.taken.contains(&(here + step))
    }

    /// Brings two rooms into line, if the corridors that lead round to them can stretch.
    fn close_loop(&mut self, component: &mut Component, room: usize, other: usize, step: Cell) {
        if component.has_corridor(room, step) || component.has_corridor(other, -step) {
            return;
        }
        let offset = component.cells[&other] - component.cells[&room];
        let ahead = offset.along(step);
        let aside = offset - step * ahead;
        if ahead > 0 && !step.is_diagonal() && aside != Cell::default() {
            for (mover, fixed, by) in [(room, other, aside), (other, room, -aside)] {
                let pushed = self.spend(component).then(|| component.pushed_with(mover, by));
                if pushed.is_some_and(|it| !it.contains(&fixed) && component.shift(&it, by)) {
                    break;
                }
            }
        }
        let line = (component.cells[&other] - component.cells[&room]).as_line();
        let is_affordable = |length: i32| length == 1 || self.budget > length as usize;
        if let Some((_, length)) = line.filter(|it| it.0 == step && is_affordable(it.1)) {
            self.budget -= length as usize - 1;
            component.join(room, other);
        }
    }

    fn spend(&mut self, component: &Component) -> bool {
        self.budget.checked_sub(component.taken.len()).map(|left| self.budget = left).is_some()
    }
}

impl Component {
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
