//! Where a search starts: the components that were joined through the removed cells.

use rustc_hash::FxHashMap;

use super::Structure;
use super::graph::solid_of;
use crate::forest::Forest;
use crate::grid::{Bits, ChunkPos, Components, Labelled, Wounds, sides, sorted_keys};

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
    pub groups: Forest,
    /// The groups that had an anchor among their removed cells.
    pub lost_anchor: Vec<usize>,
}

/// A wounded chunk with its removed cells put back.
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

pub(super) fn around<const N: usize>(structure: Structure<N>, wounds: &Wounds<N>) -> Seeds<N> {
    let mut found = Seeds { seeds: Vec::new(), groups: Forest::default(), lost_anchor: Vec::new() };
    let order = sorted_keys(wounds);
    let healed: FxHashMap<_, _> = order.iter().map(|&chunk| (chunk, found.heal(structure, wounds, chunk))).collect();
    for chunk in order {
        let here = &healed[&chunk];
        if let Some(solid) = solid_of(structure.grid, chunk) {
            for (component, each) in (0..).zip(solid.components.list()) {
                let group = here.groups[usize::from(here.labelled().at(each.lowest.into()))];
                found.seeds.extend(group.map(|group| Seed { chunk, component, group }));
            }
        }
        for (axis, step) in sides::<N>() {
            let next = chunk.step(axis, step);
            let (there, solid) = (healed.get(&next), solid_of(structure.grid, next));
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
    fn heal(&mut self, structure: Structure<N>, wounds: &Wounds<N>, position: ChunkPos<N>) -> Healed<N> {
        let wound = &wounds[&position];
        let mut cells = structure.grid.chunk(position).map(|chunk| chunk.solid().to_bits()).unwrap_or_default();
        cells.add(wound.cells.band());
        let components = Components::of(cells.band());
        let before = Labelled { cells: cells.band(), components: &components };
        let mut groups = vec![None; components.list().len()];
        before.each_within(wound.cells.band(), |component| {
            groups[usize::from(component)].get_or_insert_with(|| self.groups.push());
        });
        before.each_within(structure.lost_anchors(position, wound).band(), |component| {
            self.lost_anchor.extend(groups[usize::from(component)]);
        });
        Healed { cells, components, groups }
    }
}
