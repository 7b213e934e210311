//! Puts the islands of rooms on one grid: beside the stairs that lead to them, or else apart.

use rustc_hash::FxHashSet;

use super::Map;
use super::direction::{Cell, Direction};
use super::island::{Builder, Island, Neighbours};

/// Parts that nothing joins share a shelf up to this many rooms wide, which suits a terminal.
const SHELF: i32 = 4;

/// A cell of its own for each room. None is negative.
pub fn arrange(map: &Map) -> Vec<Cell> {
    let neighbours = neighbours(map);
    let mut builder = Builder::new(&neighbours);
    let islands: Vec<_> =
        map.starting_points().filter_map(|it| builder.island_around(it)).collect();
    let mut atlas = Atlas::new(islands, &neighbours);
    let sheets: Vec<_> = map.starting_points().filter_map(|it| atlas.sheet_around(it)).collect();
    shelve(&sheets, &mut atlas.cells);
    atlas.cells
}

fn neighbours(map: &Map) -> Vec<Vec<(usize, Direction)>> {
    let exits = |(room, node): (usize, &super::Node)| {
        let edges = node.edges.iter().filter(|edge| edge.to != room);
        edges.map(|edge| (edge.to, Direction::of(&edge.label))).collect()
    };
    let own: Vec<Vec<_>> = map.nodes.iter().enumerate().map(exits).collect();
    let mut all = own.clone();
    for (room, exits) in own.into_iter().enumerate() {
        exits.into_iter().for_each(|(to, direction)| all[to].push((room, direction.opposite())));
    }
    all
}

struct Atlas<'a> {
    neighbours: &'a Neighbours,
    /// Each is taken when it is put on a sheet.
    islands: Vec<Option<Island>>,
    island_of: Vec<usize>,
    /// An island is tried beside a few rooms only, since each try costs its size.
    tries_left: Vec<u8>,
    cells: Vec<Cell>,
}

/// Islands that stairs and other exits join.
#[derive(Default)]
struct Sheet {
    rooms: Vec<usize>,
    taken: FxHashSet<Cell>,
}

impl<'a> Atlas<'a> {
    fn new(islands: Vec<Island>, neighbours: &'a Neighbours) -> Self {
        let mut island_of = vec![0; neighbours.len()];
        for (index, island) in islands.iter().enumerate() {
            island.rooms.iter().for_each(|&room| island_of[room] = index);
        }
        Self {
            neighbours,
            tries_left: vec![4; islands.len()],
            islands: islands.into_iter().map(Some).collect(),
            island_of,
            cells: vec![Cell::default(); neighbours.len()],
        }
    }

    /// The rooms of a new sheet, or `None` if this one is on a sheet already.
    fn sheet_around(&mut self, first: usize) -> Option<Vec<usize>> {
        let (mut sheet, mut next) = (Sheet::default(), 0);
        self.lay(&mut sheet, first, Cell::default())?;
        while let Some(&room) = sheet.rooms.get(next) {
            for &(other, direction) in &self.neighbours[room] {
                if let Some(offset) = self.fit(&sheet, self.cells[room], other, direction) {
                    self.lay(&mut sheet, other, offset);
                }
            }
            next += 1;
        }
        Some(sheet.rooms)
    }

    /// How far to move a room's island so that the room lies that way from a cell.
    fn fit(&mut self, sheet: &Sheet, from: Cell, room: usize, way: Direction) -> Option<Cell> {
        let index = self.island_of[room];
        let island = self.islands[index].as_ref()?;
        self.tries_left[index] = self.tries_left[index].checked_sub(1)?;
        let mut offsets = way.steps().iter().map(|&step| from + step - island.cells[&room]);
        offsets.find(|&by| island.taken.iter().all(|&cell| !sheet.taken.contains(&(cell + by))))
    }

    fn lay(&mut self, sheet: &mut Sheet, room: usize, offset: Cell) -> Option<()> {
        let island = self.islands[self.island_of[room]].take()?;
        island.cells.iter().for_each(|(&room, &cell)| self.cells[room] = cell + offset);
        sheet.taken.extend(island.taken.iter().map(|&cell| cell + offset));
        sheet.rooms.extend(island.rooms);
        Some(())
    }
}

fn shelve(sheets: &[Vec<usize>], cells: &mut [Cell]) {
    let (mut corner, mut next_shelf) = (Cell::default(), 0);
    for rooms in sheets {
        let bound = |pick: fn(i32, i32) -> i32| {
            let places = rooms.iter().map(|&room| cells[room]);
            places.reduce(|a, b| Cell { x: pick(a.x, b.x), y: pick(a.y, b.y) }).unwrap_or_default()
        };
        let least = bound(i32::min);
        let size = bound(i32::max) - least + Cell { x: 1, y: 1 };
        if corner.x + size.x > SHELF {
            corner = Cell { x: 0, y: next_shelf };
        }
        rooms.iter().for_each(|&room| cells[room] = cells[room] - least + corner);
        next_shelf = next_shelf.max(corner.y + size.y);
        corner.x += size.x;
    }
}
