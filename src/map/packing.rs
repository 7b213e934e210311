//! Puts the components of rooms on one grid: beside the stairs that lead to them, or else apart.

use rustc_hash::FxHashSet;

use super::Map;
use super::component::{Builder, Component, Neighbours};
use super::direction::{Cell, Direction};

/// Parts that nothing joins share a shelf up to this many rooms wide, which suits a terminal.
const SHELF: i32 = 4;

/// A cell of its own for each room. None is negative.
pub fn arrange(map: &Map) -> Vec<Cell> {
    let neighbours = neighbours(map);
    let mut builder = Builder::new(&neighbours);
    let components: Vec<_> =
        map.starting_points().filter_map(|it| builder.component_around(it)).collect();
    let mut packer = Packer::new(components, &neighbours);
    let clusters: Vec<_> =
        map.starting_points().filter_map(|it| packer.cluster_around(it)).collect();
    shelve(&clusters, &mut packer.cells);
    packer.cells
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

struct Packer<'a> {
    neighbours: &'a Neighbours,
    /// Each is taken when it is put on a cluster.
    components: Vec<Option<Component>>,
    component_of: Vec<usize>,
    /// A component is tried beside a few rooms only, since each try costs its size.
    tries_left: Vec<u8>,
    cells: Vec<Cell>,
}

/// Components that stairs and other exits join.
#[derive(Default)]
struct Cluster {
    rooms: Vec<usize>,
    taken: FxHashSet<Cell>,
}

impl<'a> Packer<'a> {
    fn new(components: Vec<Component>, neighbours: &'a Neighbours) -> Self {
        let mut component_of = vec![0; neighbours.len()];
        for (index, component) in components.iter().enumerate() {
            component.rooms.iter().for_each(|&room| component_of[room] = index);
        }
        Self {
            neighbours,
            tries_left: vec![4; components.len()],
            components: components.into_iter().map(Some).collect(),
            component_of,
            cells: vec![Cell::default(); neighbours.len()],
        }
    }

    /// The rooms of a new cluster, or `None` if this one is on a cluster already.
    fn cluster_around(&mut self, first: usize) -> Option<Vec<usize>> {
        let (mut cluster, mut next) = (Cluster::default(), 0);
        self.lay(&mut cluster, first, Cell::default())?;
        while let Some(&room) = cluster.rooms.get(next) {
            for &(other, direction) in &self.neighbours[room] {
                if let Some(offset) = self.fit(&cluster, self.cells[room], other, direction) {
                    self.lay(&mut cluster, other, offset);
                }
            }
            next += 1;
        }
        Some(cluster.rooms)
    }

    /// How far to move a room's component so that the room lies that way from a cell.
    fn fit(&mut self, cluster: &Cluster, from: Cell, room: usize, way: Direction) -> Option<Cell> {
        let index = self.component_of[room];
        let component = self.components[index].as_ref()?;
        self.tries_left[index] = self.tries_left[index].checked_sub(1)?;
        let mut offsets = way.steps().iter().map(|&step| from + step - component.cells[&room]);
        offsets
            .find(|&by| component.taken.iter().all(|&cell| !cluster.taken.contains(&(cell + by))))
    }

    fn lay(&mut self, cluster: &mut Cluster, room: usize, offset: Cell) -> Option<()> {
        let component = self.components[self.component_of[room]].take()?;
        component.cells.iter().for_each(|(&room, &cell)| self.cells[room] = cell + offset);
        cluster.taken.extend(component.taken.iter().map(|&cell| cell + offset));
        cluster.rooms.extend(component.rooms);
        Some(())
    }
}

fn shelve(clusters: &[Vec<usize>], cells: &mut [Cell]) {
    let (mut corner, mut next_shelf) = (Cell::default(), 0);
    for rooms in clusters {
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
