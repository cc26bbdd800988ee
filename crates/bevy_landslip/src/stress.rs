//! Marks that show how near to breaking a terrain's cells are.

use bevy::prelude::*;
use landslip::{StressMap, Terrain};

use crate::terrain::{Backdrop, Landslip};
use crate::vectors::vec3;

/// A lesser stress is not marked.
const LEAST_SHOWN: f64 = 0.05;
/// Past this many, those of the least stress are left out.
const MOST_MARKS: usize = 30_000;

#[derive(Component, Default)]
pub(crate) struct StressMarks<const N: usize> {
    map: StressMap<N>,
    /// The cell that each is in, the side of that which it is on in 3D, and its stress.
    marks: Vec<([i32; N], (usize, i32), f64)>,
}

/// The input says whether they are shown.
pub(crate) fn draw<const N: usize>(
    In(are_shown): In<bool>,
    mut terrains: Query<(Entity, &Landslip<N>, Option<&mut StressMarks<N>>), Without<Backdrop>>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    for (entity, terrain, marks) in &mut terrains {
        match (marks, are_shown) {
            (Some(mut marks), true) => marks.draw(terrain, &mut gizmos),
            (None, true) => _ = commands.entity(entity).insert(StressMarks::<N>::default()),
            (Some(_), false) => _ = commands.entity(entity).remove::<StressMarks<N>>(),
            (None, false) => {}
        }
    }
}

impl<const N: usize> StressMarks<N> {
    fn draw(&mut self, terrain: &Terrain<N>, gizmos: &mut Gizmos) {
        if self.map.update_gradually(terrain, terrain.region()) {
            self.place(terrain);
        }
        let half = terrain.cell_size() as f32 / 2.0;
        for &(cell, (axis, way), stress) in self.marks.iter().filter(|mark| !terrain.cell(mark.0).is_air()) {
            let color = Srgba::from_u8_array_no_alpha(StressMap::<N>::color(stress));
            // A cross, just clear of the face.
            let center = vec3(terrain.cell_center(cell)) + Vec3::AXES[axis] * (1.05 * half * way as f32);
            let [u, v] = [1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * half);
            for diagonal in [u + v, u - v] {
                gizmos.line(center - diagonal, center + diagonal, color);
            }
        }
    }

    fn place(&mut self, terrain: &Terrain<N>) {
        self.marks.clear();
        for (cell, stress) in self.map.cells_above(LEAST_SHOWN) {
            let is_bare = |&(axis, way): &(usize, i32)| {
                let mut beside = cell;
                beside[axis] += way;
                terrain.cell(beside).is_air()
            };
            if N == 2 {
                self.marks.push((cell, (2, 0), stress));
            } else {
                let sides = (0..N).flat_map(|axis| [(axis, -1), (axis, 1)]);
                self.marks.extend(sides.filter(is_bare).map(|side| (cell, side, stress)));
            }
        }
        self.marks.sort_by(|a, b| b.2.total_cmp(&a.2));
        self.marks.truncate(MOST_MARKS);
    }
}
