//! Follows every side of the cuts in step, until it is known which sides fall.
//!
//! A front is what has been seen of one connected part. It stops when it finds an anchor, merges
//! when it meets another front, and closes when nothing is left to see. Only closed fronts fall, so the
//! cost follows the size of the parts that fall, and the distance to an anchor for the parts that stay.
//!
//! A front that has touched a chunk that is not loaded never closes. With nothing left to see, it waits.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::footing::LostFeet;
use super::frontier::{Contact, PendingGroup};
use super::graph::Graph;
use super::seeds::Seeds;
use super::{Structure, footing};
use crate::base::union_find::UnionFind;
use crate::base::vector::Y;
use crate::data::grid::{CellSet, Grid, Layout, sides};
use crate::data::settings::Floating;

#[derive(Default)]
struct Front<const N: usize> {
    group: usize,
    anchored: bool,
    contact: Option<Contact<N>>,
    cells: u64,
    /// The height of its lowest cell so far, and whether powder bears that.
    foot: Option<(i32, bool)>,
    /// The nodes whose neighbors have not been looked at, each as a chunk's number and a component.
    unexplored: VecDeque<(usize, u16)>,
}

impl<const N: usize> Front<N> {
    fn is_open(&self) -> bool {
        !self.anchored && !self.unexplored.is_empty()
    }

    fn is_closed(&self) -> bool {
        !self.anchored && self.unexplored.is_empty() && self.contact.is_none()
    }

    fn waits_at(&self) -> Option<Contact<N>> {
        if !self.anchored && self.unexplored.is_empty() { self.contact } else { None }
    }

    fn reach_down_to(&mut self, foot: Option<(i32, bool)>) {
        self.foot = self.foot.into_iter().chain(foot).min_by_key(|&(height, is_borne)| (height, !is_borne));
    }

    /// The height at which it stands on powder, if it does.
    fn footing(&self) -> Option<i32> {
        self.foot.filter(|&(_, is_borne)| is_borne).map(|(height, _)| height)
    }

    fn touch(&mut self, contact: Option<Contact<N>>) {
        self.contact = self.contact.into_iter().chain(contact).min();
    }
}

/// What is known of a group: the cells that would be joined if nothing had been cut.
#[derive(Clone, Default)]
struct Group<const N: usize> {
    had_anchor: bool,
    open_fronts: usize,
    largest_closed: u64,
    /// The lowest footing of a closed front, and the lowest foot of any.
    footing: Option<i32>,
    foot: Option<i32>,
    waiting: Vec<Contact<N>>,
}

impl<const N: usize> Group<N> {
    /// Whether a closed part stands on powder, and holds up all the others, as none is lower.
    fn stands_on_powder(&self) -> bool {
        self.footing.is_some() && self.footing == self.foot
    }

    /// What has to be judged again when a chunk loads, if anything. Where floating parts stay, the only part that is
    /// left of a group with no anchor stays whatever is found later.
    fn into_pending(mut self, floating: Floating) -> Option<PendingGroup<N>> {
        self.waiting.sort_unstable();
        self.waiting.dedup();
        let sure_to_stay = usize::from(floating == Floating::Stay && !self.had_anchor);
        (self.waiting.len() > sure_to_stay)
            .then_some(PendingGroup { contacts: self.waiting, had_anchor: self.had_anchor })
    }
}

struct Search<'a, const N: usize> {
    graph: Graph<'a, N>,
    /// If powder bears anything: the grid, and the feet that stood on it until the cuts.
    powder: Option<(&'a Grid<N>, LostFeet<N>)>,
    /// For each node, the front that reached it.
    owners: Vec<Option<u32>>,
    fronts: Vec<Front<N>>,
    merged: UnionFind,
    groups: UnionFind,
    lost_anchor: Vec<usize>,
    contacts: Vec<(usize, Contact<N>)>,
}

/// The pieces that fall, and the groups to judge again.
pub(super) fn run<const N: usize>(
    structure: Structure<N>,
    start: Seeds<N>,
    floating: Floating,
    lost_feet: Option<LostFeet<N>>,
) -> (Vec<CellSet<N>>, Vec<PendingGroup<N>>) {
    let mut search = Search {
        graph: Graph::new(structure),
        powder: lost_feet.map(|feet| (structure.grid, feet)),
        owners: Vec::new(),
        fronts: Vec::new(),
        merged: UnionFind::default(),
        groups: start.groups,
        lost_anchor: start.lost_anchor,
        contacts: start.contacts,
    };
    for seed in start.seeds {
        let Some(chunk) = search.graph.visit(seed.chunk) else { continue };
        search.fronts.push(Front { group: seed.group, ..Front::default() });
        let front = search.merged.push();
        search.reach(front, chunk, seed.component, false);
    }
    let mut stride = 1;
    loop {
        let groups = search.summarize();
        let mut undecided = search.roots();
        undecided.retain(|&front| {
            let front = &search.fronts[front];
            let group = &groups[search.groups.root(front.group)];
            // Anchored or not, the last open front stays once it is the largest of a group that floats.
            let stays = floating == Floating::Stay
                && !group.had_anchor
                && group.open_fronts == 1
                && group.waiting.is_empty()
                && ((front.cells > group.largest_closed && !group.stands_on_powder()) || front.contact.is_some());
            front.is_open() && !stays
        });
        if undecided.is_empty() {
            let fallen = search.fallen(&groups, floating);
            let pending = groups.into_iter().filter_map(|group| group.into_pending(floating)).collect();
            return (fallen, pending);
        }
        for front in undecided {
            search.advance(front, stride);
        }
        stride *= 2;
    }
}

impl<const N: usize> Search<'_, N> {
    fn roots(&mut self) -> Vec<usize> {
        (0..self.fronts.len()).filter(|&front| self.merged.root(front) == front).collect()
    }

    fn summarize(&mut self) -> Vec<Group<N>> {
        let mut groups = vec![Group::default(); self.groups.len()];
        for &group in &self.lost_anchor {
            groups[self.groups.root(group)].had_anchor = true;
        }
        for &(group, contact) in &self.contacts {
            groups[self.groups.root(group)].waiting.push(contact);
        }
        for front in self.roots() {
            let front = &self.fronts[front];
            let group = &mut groups[self.groups.root(front.group)];
            group.had_anchor |= front.anchored;
            group.open_fronts += usize::from(front.is_open());
            group.foot = group.foot.into_iter().chain(front.foot.map(|(height, _)| height)).min();
            if let Some(contact) = front.waits_at() {
                group.waiting.push(contact);
            }
            if front.is_closed() {
                group.largest_closed = group.largest_closed.max(front.cells);
                group.footing = group.footing.into_iter().chain(front.footing()).min();
            }
        }
        groups
    }

    /// Looks at the neighbors of up to `nodes` of a front's nodes.
    fn advance(&mut self, front: usize, nodes: usize) {
        for _ in 0..nodes {
            let current = &mut self.fronts[front];
            if current.anchored {
                return;
            }
            // A front that merged into another was emptied, and the merged front has its own turn.
            let Some((chunk, component)) = current.unexplored.pop_front() else { return };
            let here = self.graph.chunks[chunk];
            for (axis, step) in sides::<N>() {
                let Some(next) = self.graph.visit(here.position.step(axis, step)) else { continue };
                here.solid.each_link(component, self.graph.chunks[next].solid, axis, step, |linked| {
                    self.reach(front, next, linked, (axis, step) == (Y, -1));
                });
            }
        }
    }

    /// Adds a node to a front. A node that lies `below` is explored next, as anchors are mostly down.
    fn reach(&mut self, front: usize, chunk: usize, component: u16, below: bool) {
        let place = self.graph.chunks[chunk];
        let node = place.first + usize::from(component);
        self.owners.resize(self.graph.anchored.len(), None);
        if let Some(owner) = self.owners[node] {
            self.merge(front, owner as usize);
            return;
        }
        self.owners[node] = Some(front as u32);
        let front = &mut self.fronts[self.merged.root(front)];
        front.anchored |= self.graph.anchored[node];
        front.touch(self.graph.contacts.get(&node).copied());
        front.cells += u64::from(place.solid.components.list()[usize::from(component)].cells);
        if let Some((grid, lost_feet)) = &self.powder {
            let lowest = place.lowest_cell(component);
            let is_own = |cell| {
                let index = Layout::index(cell);
                place.solid.cells.contains(index) && place.solid.at(index) == component
            };
            // What stood on a part falls, though the powder under that has gone at the same moment.
            let lost = lost_feet.get(&place.position).into_iter().flatten().find(|&&(_, cell)| is_own(cell));
            front.reach_down_to(lost.map(|&(height, _)| (height, true)));
            if front.foot.is_none_or(|(height, _)| lowest[Y] <= height) {
                front.reach_down_to(Some((lowest[Y], footing::has_sole_on_powder(grid, lowest, is_own))));
            }
        }
        if below {
            front.unexplored.push_front((chunk, component));
        } else {
            front.unexplored.push_back((chunk, component));
        }
    }

    fn merge(&mut self, a: usize, b: usize) {
        let Some((kept, gone)) = self.merged.join(a, b) else { return };
        let mut gone = std::mem::take(&mut self.fronts[gone]);
        let kept = &mut self.fronts[kept];
        self.groups.join(kept.group, gone.group);
        kept.anchored |= gone.anchored;
        kept.touch(gone.contact);
        kept.cells += gone.cells;
        kept.reach_down_to(gone.foot);
        if gone.unexplored.len() > kept.unexplored.len() {
            std::mem::swap(&mut gone.unexplored, &mut kept.unexplored);
        }
        kept.unexplored.append(&mut gone.unexplored);
    }

    fn fallen(mut self, groups: &[Group<N>], floating: Floating) -> Vec<CellSet<N>> {
        self.owners.resize(self.graph.anchored.len(), None);
        let closed: Vec<Option<usize>> = (self.owners.iter())
            .map(|owner| Some(self.merged.root((*owner)? as usize)).filter(|&front| self.fronts[front].is_closed()))
            .collect();
        // Of each group that floats and has been seen whole, the part that stays: what it stands on, or else the largest,
        // and then the lowest.
        let mut best = vec![None; groups.len()];
        if floating == Floating::Stay {
            for (node, _, lowest) in self.graph.nodes() {
                let Some(front) = closed[node] else { continue };
                let group = self.groups.root(self.fronts[front].group);
                if !groups[group].had_anchor && groups[group].open_fronts == 0 && groups[group].waiting.is_empty() {
                    let is_base =
                        groups[group].stands_on_powder() && self.fronts[front].footing() == groups[group].footing;
                    best[group] = best[group].max(Some((is_base, self.fronts[front].cells, Reverse(lowest), front)));
                }
            }
        }
        self.graph.collect(|node| {
            let stays = best[self.groups.root(self.fronts[closed[node]?].group)].map(|(.., front)| front);
            closed[node].filter(|&front| Some(front) != stays)
        })
    }
}
