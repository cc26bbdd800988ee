//! How near to breaking the cells are.

use std::sync::Arc;

use crate::base::task::Task;
use crate::base::vector::Vector;
use crate::data::grid::Region;
use crate::data::material::Rgb;
use crate::operations::statics::{Field, Input};
use crate::simulation::load::WORK_PER_TICK;
use crate::terrain::Terrain;

/// How near to breaking each solid cell of a region is: 0 for one that bears nothing, and 1 for one that gives way.
///
/// It counts what a part is spared for having been there at the start, so no cell of an untouched map is above 2/3.
/// With [`load`](crate::Settings::load) off nothing is spared. Anchors, thick ground and what floats are at 0.
///
/// ```
/// # use landslip::prelude::*;
/// let mut terrain = Terrain2::bounded([128, 64])?;
/// terrain.deposit(Shape::cuboid([0, 0], [20, 30]), MaterialId::BEDROCK)?;
/// terrain.deposit(Shape::cuboid([20, 26], [50, 30]), MaterialId::STONE)?;
/// let map = terrain.stress_map(terrain.region());
/// assert!(map.at([20, 29]) > 0.5 && map.at([45, 29]) < 0.1);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct StressMap<const N: usize> {
    field: Arc<Field<N>>,
    /// What the field is of, or the one that is being worked out.
    subject: Option<(Input<N>, Region<N>)>,
    /// The next field, and the work that it has been given.
    coming: Option<(Arc<Task<Field<N>>>, u64)>,
}

impl<const N: usize> Terrain<N> {
    /// How near to breaking a cell is, as a [`StressMap`] has it. This solves the whole structure that the cell is part of,
    /// which for a house takes milliseconds, so use a map for many cells or for every frame.
    pub fn stress_at(&self, cell: impl Into<[i32; N]>) -> f64 {
        let cell = cell.into();
        self.stress_map(Region::of_cell(cell)).at(cell)
    }

    /// Works out the stresses in a region at once.
    pub fn stress_map(&self, region: Region<N>) -> StressMap<N> {
        let mut map = StressMap::default();
        map.update(self, region);
        map
    }
}

impl<const N: usize> StressMap<N> {
    /// How near to breaking a cell is.
    pub fn at(&self, cell: impl Into<[i32; N]>) -> f64 {
        self.field.at(Vector(cell.into())).into()
    }

    /// Each cell whose stress is at least `least`, which should be above zero, with its stress. They come in no order.
    pub fn cells_above(&self, least: f64) -> impl Iterator<Item = ([i32; N], f64)> {
        let cells = self.field.regions_above(least as f32).flat_map(|region| region.cells());
        cells.map(|cell| (cell, self.at(cell))).filter(move |&(_, stress)| stress >= least)
    }

    /// The color that Landslip's own pictures give a stress: blue at 0, through green and yellow, to red at 1.
    pub fn color(stress: f64) -> Rgb {
        const STOPS: [Rgb; 5] = [[52, 84, 168], [60, 176, 160], [150, 208, 70], [250, 200, 40], [232, 36, 28]];
        let place = stress.clamp(0.0, 1.0) * 4.0;
        let stop = (place as usize).min(3);
        std::array::from_fn(|part| {
            crate::base::math::lerp(STOPS[stop][part].into(), STOPS[stop + 1][part].into(), place - stop as f64) as u8
        })
    }

    /// Makes it that of a terrain as it is. It solves nothing if nothing that weighs has changed, and returns whether it did.
    #[inline(never)]
    pub fn update(&mut self, terrain: &Terrain<N>, region: Region<N>) -> bool {
        self.aim(terrain, region);
        self.work(u64::MAX)
    }

    /// Does as much of an [update](Self::update) as a tick of load would, for a game that shows stress in every frame. It
    /// keeps its old stresses until the new are complete, and returns true in the call in which they are.
    #[inline(never)]
    pub fn update_gradually(&mut self, terrain: &Terrain<N>, region: Region<N>) -> bool {
        if self.coming.is_none() {
            self.aim(terrain, region);
        }
        self.work(WORK_PER_TICK)
    }

    fn aim(&mut self, terrain: &Terrain<N>, region: Region<N>) {
        let input = terrain.state().load.input(terrain.state().site());
        if self.subject.as_ref().is_some_and(|(old, old_region)| *old_region == region && old.is_same_as(&input)) {
            return;
        }
        self.subject = Some((input.clone(), region));
        let task = Task::new(|meter| async move { Field::over(&input, region, &meter).await });
        self.coming = Some((Arc::new(task), 0));
    }

    fn work(&mut self, more: u64) -> bool {
        let Some((task, allowed)) = &mut self.coming else { return false };
        *allowed = allowed.saturating_add(more);
        let Some((field, _)) = task.answer_within(*allowed) else { return false };
        (self.field, self.coming) = (field, None);
        true
    }
}

impl<const N: usize> std::fmt::Debug for StressMap<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let region = self.subject.as_ref().map(|(_, region)| region);
        formatter.debug_struct("StressMap").field("region", &region).finish_non_exhaustive()
    }
}
