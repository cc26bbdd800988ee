//! Where a search starts: the components that were joined through the removed cells.

use rustc_hash::FxHashMap;

use super::Structure;
use super::frontier::{Contact, PendingGroup};
use super::graph::solid_of;
use crate::base::union_find::UnionFind;
use crate::data::grid::{Bits, ChunkPos, Components, Cuts, Labelled, sides, sorted_keys};

/// A solid component that is part of a group.
pub(super) struct Seed<const N: usize> {
    pub chunk: ChunkPos<N>,
    pub component: u16,
    pub group: usize,
}

/// Groups of cells that would be joined if nothing had been removed. Only what is near the cuts
/// is known here: the search finds that two groups are one.
pub(super) struct Seeds<const N: usize> {
    pub seeds: Vec<Seed<N>>,
    pub groups: UnionFind,
    /// The groups that had an anchor among their removed cells.
    pub lost_anchor: Vec<usize>,
    /// The groups that go on in chunks that are not loaded, other than through a part that is loaded.
    pub contacts: Vec<(usize, Contact<N>)>,
}

/// A chunk with the cells of its cut put back.
struct Healed<const N: usize> {
    cells: Bits,
    components: Components<N>,
    /// The group of each component that has a removed cell.
    groups: Vec<Option<usize>>,
}

impl<const N: usize> Healed<N> {
    fn labelled(&self) -> Labelled<'_, N> {
        Labelled { cells: self.cells.band(), components: &self.components }
    }
}

pub(super) fn around<const N: usize>(
    structure: Structure<N>,
    cuts: &mut Cuts<N>,
    pending: &[PendingGroup<N>],
) -> Seeds<N> {
    // A pending group's contact is taken for a cut, so it leads to its part whether or not the cell is still there.
    for contact in pending.iter().flat_map(|group| &group.contacts) {
        if structure.grid.is_loaded(contact.chunk) {
            let cut = cuts.entry(contact.chunk).or_default();
            cut.cells.add_word(usize::from(contact.index / 64), 1 << (contact.index % 64));
        }
    }
    let mut found =
        Seeds { seeds: Vec::new(), groups: UnionFind::default(), lost_anchor: Vec::new(), contacts: Vec::new() };
    let order = sorted_keys(cuts);
    let healed: FxHashMap<_, _> = order.iter().map(|&chunk| (chunk, found.heal(structure, cuts, chunk))).collect();
    for group in pending {
        found.recall(group, &healed);
    }
    for chunk in order {
        let here = &healed[&chunk];
        if let Some(solid) = solid_of(structure, chunk) {
            for (component, each) in (0..).zip(solid.components.list()) {
                let group = here.groups[usize::from(here.labelled().at(each.lowest.into()))];
                if let Some(group) = group {
                    found.seeds.push(Seed { chunk, component, group });
                }
            }
        }
        for (axis, step) in sides::<N>() {
            let next = chunk.step(axis, step);
            let there = healed.get(&next);
            let solid = solid_of(structure, next);
            let Some(before) = there.map(Healed::labelled).or(solid) else { continue };
            here.labelled().with_links(before, axis, step, |links| {
                for &(near, far) in links {
                    let Some(group) = here.groups[usize::from(near)] else { continue };
                    if let Some(other) = there.and_then(|there| there.groups[usize::from(far)]) {
                        found.groups.join(group, other);
                    } else if let Some(solid) = solid {
                        // A component with no removed cell is the same before and after.
                        let component = solid.at(before.components.list()[usize::from(far)].lowest.into());
                        found.seeds.push(Seed { chunk: next, component, group });
                    }
                }
            });
        }
    }
    found
}

impl<const N: usize> Seeds<N> {
    /// Joins the contacts of a pending group into one group again.
    fn recall(&mut self, pending: &PendingGroup<N>, healed: &FxHashMap<ChunkPos<N>, Healed<N>>) {
        let group = self.groups.push();
        if pending.had_anchor {
            self.lost_anchor.push(group);
        }
        for &contact in &pending.contacts {
            let group_in = |chunk: &Healed<N>| chunk.groups[usize::from(chunk.labelled().at(contact.index.into()))];
            if let Some(other) = healed.get(&contact.chunk).and_then(group_in) {
                self.groups.join(group, other);
            } else {
                self.contacts.push((group, Contact { awaited: contact.chunk, ..contact }));
            }
        }
    }

    fn heal(&mut self, structure: Structure<N>, cuts: &Cuts<N>, position: ChunkPos<N>) -> Healed<N> {
        let cut = &cuts[&position];
        let standing =
            structure.grid.chunk(position).map(|chunk| chunk.bearing(structure.fixtures)).unwrap_or_default();
        let mut cells = standing.to_bits();
        cells.add(cut.cells.band());
        let components = Components::of(cells.band());
        let before = Labelled { cells: cells.band(), components: &components };
        let mut groups = vec![None; components.list().len()];
        before.each_within(cut.cells.band(), |component| {
            groups[usize::from(component)].get_or_insert_with(|| self.groups.push());
        });
        before.each_within(structure.lost_anchors(position, cut).band(), |component| {
            if let Some(group) = groups[usize::from(component)] {
                self.lost_anchor.push(group);
            }
        });
        for (awaited, mut lost) in structure.grid.at_edge(position, cut.cells.band()) {
            lost.subtract(standing);
            for (component, index) in before.firsts_within(lost.band()) {
                if let Some(group) = groups[usize::from(component)] {
                    self.contacts.push((group, Contact { awaited, chunk: position, index }));
                }
            }
        }
        Healed { cells, components, groups }
    }
}
