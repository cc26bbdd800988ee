//! The faces of cells that can be seen.

use glam::{Affine3A, IVec3, Vec3};
use landslip::Materials;
use landslip::draw::{CellMesh, Look};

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

/// A mesh's faces that look toward one of `sides`.
pub(super) fn of_mesh(mesh: &CellMesh, materials: &Materials, sides: &[[IVec3; 3]]) -> Vec<Face> {
    let quads = mesh.parts().flat_map(|part| (0..part.positions.len()).step_by(4).map(move |first| (part, first)));
    let faces = quads.filter_map(|(part, first)| {
        let normal = Vec3::from(part.normals[first]);
        if !sides.iter().any(|side| side[0] == normal.as_ivec3()) {
            return None;
        }
        let at = |corner: usize| Vec3::from(part.positions[first + corner]);
        let is_outward = (at(1) - at(0)).cross(at(2) - at(0)).dot(normal) > 0.0;
        let corners = if is_outward { [0, 1, 2, 3] } else { [0, 2, 1, 3] };
        let mut look = Look::default();
        look.rgba = part.colors[first];
        look.glow = materials.get(part.materials[first]).ok()?.glow;
        let openness = corners.map(|corner| (part.openness[first + corner] * 3.0).round() as u8);
        Some(Face { corner: at(0), u: at(corners[1]) - at(0), v: at(corners[2]) - at(0), look, openness })
    });
    let mut faces: Vec<_> = faces.collect();
    faces.shrink_to_fit();
    faces
}
