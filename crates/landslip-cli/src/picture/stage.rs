//! What a 3D picture has to hold.

use glam::{IVec3, Vec3, vec3};
use landslip::{Command, Edit, Region};
use landslip_scene::Scene;

pub(super) const TOWARD_EYE: Vec3 = vec3(0.5, 0.5, std::f32::consts::FRAC_1_SQRT_2);

/// The part of the world that is drawn, measured from the terrain's first cell or from the viewer.
pub(super) struct Stage {
    /// Where things can happen.
    pub cells: Region<3>,
    /// Points that have to be in the picture.
    pub outline: Vec<Vec3>,
}

impl Stage {
    pub fn of(scene: &Scene<3>) -> Self {
        let grid = scene.terrain.grid();
        let first = IVec3::from(scene.terrain.region().min);
        let local = |region: Region<3>| Region::new(IVec3::from(region.min) - first, IVec3::from(region.max) - first);
        let whole = local(scene.terrain.region());
        let filled = local(grid.filled_region());
        if filled.is_empty()
            || !scene.walkers.is_empty()
            || scene.terrain.all_debris().len() > 0
            || grid.cell_count() > scene.terrain.survey().solid_cells * 2
            || scene.cues.iter().any(|cue| matches!(cue.command, Command::Edit(Edit::Deposit(..))))
        {
            return Self { cells: whole, outline: corners(whole) };
        }
        let mut cells = filled.grown(filled.size().into_iter().fold(0, i32::max) / 3).intersection(&whole);
        cells.min[1] = 0;
        let mut floor = cells;
        floor.max[1] = 0;
        let parts = grid
            .filled_chunks()
            .into_iter()
            .filter_map(|chunk| Some(local(grid.copy(chunk.region()).ok()?.filled_region())));
        Self { cells, outline: parts.chain([floor]).flat_map(corners).collect() }
    }

    /// Level ground fills the picture, and is all within the viewer's sight.
    pub fn around_viewer(radius: f64) -> Self {
        let right = Vec3::Y.cross(TOWARD_EYE).normalize();
        let corner = (0.56 * right + 0.32 * TOWARD_EYE.cross(right)) * radius as f32;
        Self { cells: Region::of_size([0; 3]).grown(radius as i32), outline: vec![corner, -corner] }
    }
}

pub(super) fn corners(region: Region<3>) -> Vec<Vec3> {
    let corner =
        |ends: [i32; 3]| IVec3::from(std::array::from_fn(|axis| [region.min, region.max][ends[axis] as usize][axis]));
    Region::of_size([2; 3]).cells().map(|ends| corner(ends).as_vec3()).collect()
}
