//! The order in which edges are applied, until no set grows.
//!
//! Parts of the story that play cannot come back to are finished first, and once. Within a loop, a
//! set that has grown is carried on at once, as a player would walk, and each location tries its
//! edges in turn. That keeps the sets close to products of their parts, so the diagrams stay small.

use super::limits::Attempt;
use super::model::LocationId;
use super::relation::EdgeId;

/// For each location, its edges and where they lead.
pub struct Links(Vec<Vec<(EdgeId, LocationId)>>);

impl Links {
    pub fn new(
        locations: usize,
        edges: impl Iterator<Item = (EdgeId, LocationId, LocationId)>,
    ) -> Self {
        let mut links = vec![Vec::new(); locations];
        edges.for_each(|(edge, from, to)| links[from].push((edge, to)));
        for (from, links) in links.iter_mut().enumerate() {
            links.sort_by_key(|&(_, to)| to != from);
        }
        Self(links)
    }

    pub fn of(&self, location: LocationId) -> &[(EdgeId, LocationId)] {
        &self.0[location]
    }

    pub fn has_loop(&self) -> bool {
        let is_own_target =
            |(from, links): (usize, &Vec<(_, _)>)| links.iter().any(|it| it.1 == from);
        self.0.iter().enumerate().any(is_own_target) || self.components().len() < self.0.len()
    }

    /// `apply` tells whether the edge's target grew. It must be quick when nothing has changed.
    pub fn saturate(&self, mut apply: impl FnMut(EdgeId) -> Attempt<bool>) -> Attempt<()> {
        let (mut turns, mut is_inside) = (vec![0; self.0.len()], vec![false; self.0.len()]);
        let mut is_due = is_inside.clone();
        for component in self.components() {
            component.iter().for_each(|&it| is_inside[it] = true);
            let mut stack: Vec<_> = component.iter().rev().copied().collect();
            component.iter().for_each(|&it| is_due[it] = true);
            while let Some(&at) = stack.last() {
                let (links, mut grown) = (&self.0[at], None);
                for _ in 0..if is_due[at] { links.len() } else { 0 } {
                    let (edge, to) = links[turns[at] % links.len()];
                    turns[at] += 1;
                    if is_inside[to] && apply(edge)? {
                        grown = Some(to);
                        break;
                    }
                }
                match grown {
                    Some(to) if to == at => {}
                    Some(to) => {
                        is_due[to] = true;
                        stack.push(to);
                    }
                    None => {
                        is_due[at] = false;
                        stack.pop();
                    }
                }
            }
            for &(edge, _) in component.iter().flat_map(|&it| &self.0[it]) {
                apply(edge)?;
            }
            component.iter().for_each(|&it| is_inside[it] = false);
        }
        Ok(())
    }

    /// The strongly connected components, each before those that it leads to (Kosaraju's method).
    fn components(&self) -> Vec<Vec<LocationId>> {
        let mut sources = vec![Vec::new(); self.0.len()];
        for (from, links) in self.0.iter().enumerate() {
            links.iter().for_each(|&(_, to)| sources[to].push(from));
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
                stack.extend(self.0[at].iter().map(|&(_, to)| (to, false)));
            }
        }
        order
    }
}
