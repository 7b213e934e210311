//! The order in which edges are applied, until no set grows.
//!
//! Diagrams are small while each set is close to a product of its parts, and this order keeps it so:
//!
//! - Parts of the story that play cannot come back to are finished first, and once.
//! - An input is followed to all the waits that it leads to before another is made.
//! - At a wait, time passes first. Then the inputs that come back to it take turns, and only when
//!   they add nothing does the search move on, as a player would walk.

use std::collections::BTreeSet;

use super::limits::Attempt;
use super::model::LocationId;
use super::relation::EdgeId;

/// In the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It goes on with an input.
    Internal,
    /// It lets a turn or some time pass.
    Idle,
    Staying,
    Leaving,
}

const INPUTS: [Kind; 3] = [Kind::Idle, Kind::Staying, Kind::Leaving];

#[derive(Clone, Copy)]
pub struct Link {
    pub edge: EdgeId,
    pub to: LocationId,
    pub kind: Kind,
}

/// For each location, its edges in order of kind.
pub struct Links(Vec<Vec<Link>>);

impl Links {
    pub fn new(locations: usize, edges: impl Iterator<Item = (LocationId, Link)>) -> Self {
        let mut links = vec![Vec::new(); locations];
        edges.for_each(|(from, link)| links[from].push(link));
        links.iter_mut().for_each(|links| links.sort_by_key(|link| link.kind));
        Self(links)
    }

    pub fn of(&self, location: LocationId) -> &[Link] {
        &self.0[location]
    }

    fn of_kind(&self, location: LocationId, kind: Kind) -> &[Link] {
        let links = self.of(location);
        &links[links.partition_point(|it| it.kind < kind)
            ..links.partition_point(|it| it.kind <= kind)]
    }

    pub fn has_loop(&self) -> bool {
        let is_own_target =
            |(from, links): (usize, &Vec<Link>)| links.iter().any(|link| link.to == from);
        self.0.iter().enumerate().any(is_own_target) || self.components().len() < self.0.len()
    }

    /// It starts at `first`, as far as the order of the parts allows.
    /// `apply` tells whether the edge's target grew. It must be quick when nothing has changed.
    pub fn saturate(
        &self,
        first: LocationId,
        apply: impl FnMut(EdgeId) -> Attempt<bool>,
    ) -> Attempt<()> {
        let locations = self.0.len();
        let internal = (0..locations).map(|at| self.of_kind(at, Kind::Internal).to_vec());
        let mut ranks = vec![0; locations];
        for (rank, at) in Self(internal.collect()).postorder().into_iter().rev().enumerate() {
            ranks[at] = rank;
        }
        let mut search = Saturation {
            links: self,
            apply,
            ranks,
            turns: vec![[0; INPUTS.len()]; locations],
            is_inside: vec![false; locations],
            is_due: vec![false; locations],
            stack: Vec::new(),
        };
        self.components().iter().try_for_each(|component| search.finish(component, first))
    }

    /// The strongly connected components, each before those that it leads to (Kosaraju's method).
    fn components(&self) -> Vec<Vec<LocationId>> {
        let mut sources = vec![Vec::new(); self.0.len()];
        for (from, links) in self.0.iter().enumerate() {
            links.iter().for_each(|link| sources[link.to].push(from));
        }
        let (mut is_placed, mut components) = (vec![false; self.0.len()], Vec::new());
        for root in self.postorder().into_iter().rev() {
            let mut place = |it: &LocationId| !std::mem::replace(&mut is_placed[*it], true);
            let mut component: Vec<_> = [root].into_iter().filter(&mut place).collect();
            let mut next = 0;
            while let Some(&at) = component.get(next) {
                component.extend(sources[at].iter().copied().filter(&mut place));
                next += 1;
            }
            components.extend((!component.is_empty()).then_some(component));
        }
        components
    }

    fn postorder(&self) -> Vec<LocationId> {
        let (mut is_seen, mut order) = (vec![false; self.0.len()], Vec::new());
        let mut stack: Vec<_> = (0..self.0.len()).rev().map(|it| (it, false)).collect();
        while let Some((at, is_done)) = stack.pop() {
            if is_done {
                order.push(at);
            } else if !std::mem::replace(&mut is_seen[at], true) {
                stack.push((at, true));
                stack.extend(self.0[at].iter().map(|link| (link.to, false)));
            }
        }
        order
    }
}

struct Saturation<'a, F> {
    links: &'a Links,
    apply: F,
    /// By location. Outside loops, an internal edge leads to a higher one.
    ranks: Vec<usize>,
    /// For each location and kind of input, how many have been tried.
    turns: Vec<[usize; INPUTS.len()]>,
    is_inside: Vec<bool>,
    /// It has grown since its inputs were last all tried.
    is_due: Vec<bool>,
    /// The way that the search has come.
    stack: Vec<LocationId>,
}

impl<F: FnMut(EdgeId) -> Attempt<bool>> Saturation<'_, F> {
    fn finish(&mut self, component: &[LocationId], first: LocationId) -> Attempt<()> {
        component.iter().for_each(|&it| self.is_inside[it] = true);
        self.follow(component)?;
        self.stack = component.iter().rev().copied().collect();
        self.stack.extend(self.is_inside[first].then_some(first));
        while let Some(&at) = self.stack.last() {
            match self.make_input(at)? {
                Some(to) => self.follow(&[to])?,
                None => {
                    self.is_due[at] = false;
                    self.stack.pop();
                }
            }
        }
        for link in component.iter().flat_map(|&it| self.links.of(it)) {
            (self.apply)(link.edge)?;
        }
        component.iter().for_each(|&it| self.is_inside[it] = false);
        Ok(())
    }

    /// Tries a location's inputs until one adds something, and gives where that leads.
    fn make_input(&mut self, at: LocationId) -> Attempt<Option<LocationId>> {
        for (position, kind) in INPUTS.into_iter().enumerate() {
            let links = if self.is_due[at] { self.links.of_kind(at, kind) } else { &[] };
            for _ in links {
                let link = links[self.turns[at][position] % links.len()];
                self.turns[at][position] += 1;
                if self.is_inside[link.to] && (self.apply)(link.edge)? {
                    return Ok(Some(link.to));
                }
            }
        }
        Ok(None)
    }

    /// Carries what has been added at some locations along all internal edges.
    fn follow(&mut self, grown: &[LocationId]) -> Attempt<()> {
        let mut pending: BTreeSet<_> = grown.iter().map(|&at| (self.ranks[at], at)).collect();
        while let Some((_, at)) = pending.pop_first() {
            let internal = self.links.of_kind(at, Kind::Internal);
            for link in internal {
                if self.is_inside[link.to] && (self.apply)(link.edge)? {
                    pending.insert((self.ranks[link.to], link.to));
                }
            }
            self.is_due[at] = true;
            if internal.len() < self.links.of(at).len() && self.stack.last() != Some(&at) {
                self.stack.push(at);
            }
        }
        Ok(())
    }
}
