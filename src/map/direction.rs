//! What an exit's name says about where it leads.

use std::ops::{Add, Mul, Neg, Sub};

/// A place on the grid of rooms, or a step across it. North is `y - 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

const fn cell(x: i32, y: i32) -> Cell {
    Cell { x, y }
}

const N: Cell = cell(0, -1);
const S: Cell = cell(0, 1);
const E: Cell = cell(1, 0);
const W: Cell = cell(-1, 0);
const NE: Cell = cell(1, -1);
const NW: Cell = cell(-1, -1);
const SE: Cell = cell(1, 1);
const SW: Cell = cell(-1, 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Compass(Cell),
    Up,
    Down,
    /// `in`, `portal`, or a room's name.
    Other,
}

impl Direction {
    /// The name is folded.
    pub fn of(name: &str) -> Self {
        Self::Compass(match &*name.replace([' ', '-', '_'], "") {
            "n" | "north" => N,
            "s" | "south" => S,
            "e" | "east" => E,
            "w" | "west" => W,
            "ne" | "northeast" => NE,
            "nw" | "northwest" => NW,
            "se" | "southeast" => SE,
            "sw" | "southwest" => SW,
            "u" | "up" | "upstairs" => return Self::Up,
            "d" | "down" | "downstairs" => return Self::Down,
            _ => return Self::Other,
        })
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Compass(step) => Self::Compass(-step),
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Other => Self::Other,
        }
    }

    /// The ways in which it may be drawn, the best first.
    pub fn steps(&self) -> &[Cell] {
        match self {
            Self::Compass(step) => std::slice::from_ref(step),
            Self::Up => &[N, NE, NW],
            Self::Down => &[S, SW, SE],
            Self::Other => &[E, S, W, N, SE, SW, NE, NW],
        }
    }
}

impl Cell {
    pub fn is_diagonal(self) -> bool {
        self.x != 0 && self.y != 0
    }

    /// How far it goes in the direction of a step.
    pub fn along(self, step: Self) -> i32 {
        self.x * step.x + self.y * step.y
    }

    /// The step and the number of steps that lead straight here. Diagonals join neighbours only.
    pub fn as_line(self) -> Option<(Self, i32)> {
        let (step, length) =
            (cell(self.x.signum(), self.y.signum()), self.x.abs().max(self.y.abs()));
        (length == 1 || (length > 1 && !step.is_diagonal())).then_some((step, length))
    }
}

impl Add for Cell {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        cell(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Cell {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        cell(self.x - other.x, self.y - other.y)
    }
}

impl Mul<i32> for Cell {
    type Output = Self;
    fn mul(self, times: i32) -> Self {
        cell(self.x * times, self.y * times)
    }
}

impl Neg for Cell {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}
