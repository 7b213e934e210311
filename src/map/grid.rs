//! Draws rooms that have their cells, and a line for each exit that can run straight.

use rustc_hash::{FxHashMap, FxHashSet};

use super::component::between;
use super::direction::{Cell, Direction};
use super::picture::boxed;
use super::{Edge, Map, MarkKind, Picture};
use crate::source::columns;

const LONGEST_NAME: usize = 20;
/// The columns between two rooms: an arrow at each end and two signs.
const GAP: usize = 4;
/// A line any longer could not be followed by eye, and checking it would be slow.
const LONGEST_LINE: i32 = 16;

pub fn draw(map: &Map, cells: &[Cell]) -> Picture {
    let names: Vec<_> =
        map.nodes.iter().map(|it| columns::truncate(&it.name, LONGEST_NAME)).collect();
    let mut grid = Grid::new(cells, &names);
    let mut picture = Picture::blank(cells.len());
    let mut has_more = vec![false; cells.len()];
    for (room, node) in map.nodes.iter().enumerate() {
        for (index, edge) in node.edges.iter().enumerate() {
            let direction = Direction::of(&edge.label);
            let is_drawn = grid.add(cells[room], cells[edge.to], direction, edge).is_some();
            has_more[room] |= !is_drawn;
            if !is_drawn || direction == Direction::Other || edge.condition.is_some() {
                picture.listed_exits.push((room, index));
            }
        }
    }
    let mut rooms: Vec<usize> = (0..cells.len()).collect();
    rooms.sort_by_key(|&room| (cells[room].y, cells[room].x));
    for room in rooms {
        let (Cell { x, y }, span) = (cells[room], map.nodes[room].span);
        let text = boxed(&names[room], grid.width(x) - 4, map.start == Some(room), has_more[room]);
        picture.homes[room] = picture.boxes.len();
        picture.write_box(2 * y as usize, grid.left(x), text, room, span);
    }
    grid.draw_lines(&mut picture);
    picture.sort();
    picture
}

/// The exits between two rooms, from the upper or else the left of them.
struct Line {
    step: Cell,
    length: i32,
    /// As the first room has it.
    direction: Direction,
    goes: bool,
    returns: bool,
    is_conditional: bool,
}

struct Grid {
    /// Where each column of rooms starts, and then where another would.
    lefts: Vec<usize>,
    rooms: FxHashSet<Cell>,
    /// By their first cell and their step.
    lines: FxHashMap<(Cell, Cell), Line>,
}

impl Grid {
    fn new(cells: &[Cell], names: &[String]) -> Self {
        let mut widths = vec![0; cells.iter().map(|cell| cell.x as usize + 1).max().unwrap_or(0)];
        for (cell, name) in cells.iter().zip(names) {
            widths[cell.x as usize] = widths[cell.x as usize].max(columns::width(name));
        }
        let mut lefts = vec![0];
        widths.iter().for_each(|width| lefts.push(lefts[lefts.len() - 1] + width + 4 + GAP));
        Self { lefts, rooms: cells.iter().copied().collect(), lines: FxHashMap::default() }
    }

    fn left(&self, x: i32) -> usize {
        self.lefts[x as usize]
    }

    fn width(&self, x: i32) -> usize {
        self.left(x + 1) - self.left(x) - GAP
    }

    fn middle(&self, x: i32) -> usize {
        self.left(x) + (self.width(x) - 1) / 2
    }

    /// Gives an exit its line, if it can have one.
    fn add(&mut self, from: Cell, to: Cell, direction: Direction, edge: &Edge) -> Option<()> {
        let (step, length) = (to - from).as_line()?;
        let is_clear = || between(from, to).all(|cell| !self.rooms.contains(&cell));
        (direction.steps().contains(&step) && length <= LONGEST_LINE && is_clear()).then_some(())?;
        let is_forward = (step.y, step.x) > (0, 0);
        let (first, step, direction) =
            if is_forward { (from, step, direction) } else { (to, -step, direction.opposite()) };
        // Of two diagonals that cross, there is room for only one.
        let crossing = (first + Cell { y: 0, ..step }, Cell { x: -step.x, ..step });
        (!step.is_diagonal() || !self.lines.contains_key(&crossing)).then_some(())?;
        let blank =
            Line { step, length, direction, goes: false, returns: false, is_conditional: false };
        let line = self.lines.entry((first, step)).or_insert(blank);
        (line.direction == direction).then_some(())?;
        *if is_forward { &mut line.goes } else { &mut line.returns } = true;
        line.is_conditional |= edge.condition.is_some();
        Some(())
    }

    fn draw_lines(&self, picture: &mut Picture) {
        let all = || self.lines.iter().map(|(&(first, _), line)| (first, line));
        let upright = all().filter(|(_, line)| line.step.x == 0);
        let mut passed: FxHashSet<Cell> =
            upright.flat_map(|(first, line)| between(first, line.last(first))).collect();
        for (first, line) in all() {
            let row = 2 * first.y as usize;
            match line.step {
                Cell { y: 0, .. } => {
                    let text = self.level_line(first, line, &mut passed);
                    picture.write(row, self.left(first.x + 1) - GAP, text, MarkKind::Line);
                }
                Cell { x: 0, .. } => {
                    for count in 0..line.length as usize {
                        let text = if count == 0 {
                            line.glyph(['│', '↓', '↑'])
                        } else {
                            "│".into()
                        };
                        picture.write(
                            row + 1 + 2 * count,
                            self.middle(first.x),
                            text,
                            MarkKind::Line,
                        );
                    }
                }
                Cell { x, .. } => {
                    let text = line.glyph(if x > 0 {
                        ['╲', '↘', '↖']
                    } else {
                        ['╱', '↙', '↗']
                    });
                    picture.write(
                        row + 1,
                        self.left(first.x + x.max(0)) - GAP + 1,
                        text,
                        MarkKind::Line,
                    );
                }
            }
        }
        for cell in passed {
            picture.write(2 * cell.y as usize, self.middle(cell.x), "│".into(), MarkKind::Line);
        }
    }

    /// It takes from `passed` the cells in which it crosses an upright line.
    fn level_line(&self, first: Cell, line: &Line, passed: &mut FxHashSet<Cell>) -> String {
        let start = self.left(first.x + 1) - GAP;
        let mut text = vec!['─'; self.left(first.x + line.length) - start];
        line.signs().zip(1..).for_each(|(sign, at)| text[at] = sign);
        for cell in between(first, line.last(first)).filter(|cell| passed.remove(cell)) {
            text[self.middle(cell.x) - start] = '┼';
        }
        match (line.goes, line.returns, &mut text[..]) {
            (true, false, [.., last]) => *last = '→',
            (false, true, [first, ..]) => *first = '←',
            _ => {}
        }
        text.into_iter().collect()
    }
}

impl Line {
    fn last(&self, first: Cell) -> Cell {
        first + self.step * self.length
    }

    fn signs(&self) -> impl Iterator<Item = char> {
        let kind = match self.direction {
            Direction::Compass(_) => None,
            Direction::Up | Direction::Down => Some('≡'),
            Direction::Other => Some('~'),
        };
        kind.into_iter().chain(self.is_conditional.then_some('?'))
    }

    fn glyph(&self, [both, going, returning]: [char; 3]) -> String {
        let one_way = if self.goes { going } else { returning };
        std::iter::once(if self.goes == self.returns { both } else { one_way })
            .chain(self.signs())
            .collect()
    }
}
