//! The faces of cells that can be seen.

use glam::{Affine3A, IVec3, Vec3};
use landslip::{Cell, Grid3, Look, Region, Terrain3};

/// A parallelogram that is seen from the side that `u` cross `v` points to.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corner: Vec3,
    pub u: Vec3,
    pub v: Vec3,
    pub look: Look,
    /// How open to the sky each corner is, from 0 to 3: at `corner`, along u, along v, and opposite.
    pub openness: [u8; 4],
}

impl Face {
    pub fn normal(&self) -> Vec3 {
        self.u.cross(self.v).normalize()
    }

    pub fn is_opaque(&self) -> bool {
        self.look.rgba[3] == 255
    }

    pub fn moved(&self, by: &Affine3A) -> Self {
        Self {
            corner: by.transform_point3(self.corner),
            u: by.transform_vector3(self.u),
            v: by.transform_vector3(self.v),
            ..*self
        }
    }

    /// A side of the unit cube at `corner`.
    pub fn of_cube(corner: Vec3, [normal, u, v]: [IVec3; 3], look: Look) -> Self {
        Self {
            corner: corner + normal.max(IVec3::ZERO).as_vec3(),
            u: u.as_vec3(),
            v: v.as_vec3(),
            look,
            openness: [3; 4],
        }
    }
}

/// The normal, u and v of each side of a cube.
pub(super) const SIDES: [[IVec3; 3]; 6] = [
    [IVec3::X, IVec3::Y, IVec3::Z],
    [IVec3::Y, IVec3::Z, IVec3::X],
    [IVec3::Z, IVec3::X, IVec3::Y],
    [IVec3::NEG_X, IVec3::Z, IVec3::Y],
    [IVec3::NEG_Y, IVec3::X, IVec3::Z],
    [IVec3::NEG_Z, IVec3::Y, IVec3::X],
];

/// The uncovered faces among `sides` of a grid's cells in `region`, which is at most a chunk.
/// They are placed from the cell `base`.
pub(super) fn uncovered(
    terrain: &Terrain3,
    grid: &Grid3,
    region: Region<3>,
    base: [i32; 3],
    sides: &[[IVec3; 3]],
) -> Vec<Face> {
    let around = region.grown(1);
    // Most chunks of a large terrain are one material through and through, or air.
    let is_uniform =
        |part: Grid3| part.cell_count() == 0 || part.tally().iter().any(|(_, cells)| cells == around.cell_count());
    if grid.copy(around).is_ok_and(is_uniform) {
        return Vec::new();
    }
    let Ok(cells) = grid.read(around) else { return Vec::new() };
    let is_opaque =
        |cell: &Cell| !cell.is_air() && terrain.materials().get(cell.material).is_ok_and(|it| it.opacity >= 0.999);
    let opaque: Vec<bool> = cells.iter().map(is_opaque).collect();
    let [width, _, depth] = around.size();
    let strides = IVec3::new(1, width * depth, width);
    let mut faces = Vec::new();
    for cell in region.cells().map(IVec3::from) {
        let here = (cell - IVec3::from(around.min)).dot(strides);
        let at = |step: IVec3| (here + step.dot(strides)) as usize;
        let contents = cells[here as usize];
        for &side @ [normal, u, v] in sides.iter().take_while(|_| !contents.is_air()) {
            if opaque[at(normal)] || cells[at(normal)].material == contents.material {
                continue;
            }
            let openness = [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(a, b)| {
                match [a, b, a + b].map(|step| opaque[at(normal + step)]) {
                    [true, true, _] => 0,
                    blocked => blocked.into_iter().map(|blocked| u8::from(!blocked)).sum(),
                }
            });
            faces.push(Face {
                openness,
                ..Face::of_cube((cell - IVec3::from(base)).as_vec3(), side, terrain.cell_look(cell, contents))
            });
        }
    }
    faces.shrink_to_fit();
    faces
}
