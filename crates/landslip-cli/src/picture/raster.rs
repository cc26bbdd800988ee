//! Finds the nearest face at each sample of a parallel projection.

use glam::{Affine3A, Mat2, Mat3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use rayon::prelude::*;

use super::faces::Face;

/// Takes the world to x rightward and y downward in samples, and z away from the eye in cells.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub to_screen: Affine3A,
    pub size: [usize; 2],
    pub samples_a_cell: f32,
}

impl Projection {
    /// Looks back along `toward_eye`, and fits `points` within `largest` samples.
    pub fn fitting(points: &[Vec3], toward_eye: Vec3, largest: Vec2) -> Self {
        let right = Vec3::Y.cross(toward_eye).normalize();
        let view = Mat3::from_cols(right, right.cross(toward_eye), -toward_eye).transpose();
        let seen = || points.iter().map(|&point| (view * point).xy());
        let (min, max) = (seen().fold(Vec2::MAX, Vec2::min), seen().fold(Vec2::MIN, Vec2::max));
        let margin = (max - min).max_element() * 0.03;
        let extent = max - min + 2.0 * margin;
        let scale = (largest / extent).min_element();
        let to_screen = Affine3A::from_scale(vec3(scale, scale, 1.0))
            * Affine3A::from_translation((margin - min).extend(0.0))
            * Affine3A::from_mat3(view);
        // An even size halves exactly.
        let size = (extent * scale).to_array().map(|side| (side as usize / 2).max(1) * 2);
        Self { to_screen, size, samples_a_cell: scale }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub depth: f32,
    /// The index of the nearest face, which is past the end of the faces if no face covers the sample.
    pub face: u32,
}

const NOTHING: Sample = Sample { depth: f32::INFINITY, face: u32::MAX };

pub(super) struct DepthMap {
    pub projection: Projection,
    samples: Vec<Sample>,
}

impl DepthMap {
    pub fn new(projection: Projection) -> Self {
        Self { projection, samples: vec![NOTHING; projection.size[0] * projection.size[1]] }
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Sample {
        let [width, height] = self.projection.size;
        if x < width && y < height { self.samples[y * width + x] } else { NOTHING }
    }

    /// Starts over with the faces that are `wanted`. Each thread takes a band of rows.
    pub fn draw(&mut self, faces: &[Face], wanted: impl Fn(&Face) -> bool + Sync) {
        let Projection { to_screen, size: [width, height], .. } = self.projection;
        let rows = height.div_ceil(rayon::current_num_threads());
        self.samples.par_chunks_mut(rows * width).enumerate().for_each(|(band, samples)| {
            samples.fill(NOTHING);
            for (number, face) in (0..).zip(faces).filter(|(_, face)| wanted(face)) {
                draw_face(&face.moved(&to_screen), number, samples, width, band * rows);
            }
        });
    }
}

#[inline]
fn draw_face(face: &Face, number: u32, samples: &mut [Sample], width: usize, first_row: usize) {
    let (corner, u, v) = (face.corner.xy(), face.u.xy(), face.v.xy());
    // With y downward, a face that is toward the eye runs clockwise.
    if u.perp_dot(v) > -1e-9 {
        return;
    }
    let (min, max) =
        (corner + u.min(Vec2::ZERO) + v.min(Vec2::ZERO) + 0.49, corner + u.max(Vec2::ZERO) + v.max(Vec2::ZERO) + 0.51);
    let to_face = Mat2::from_cols(u, v).inverse();
    for y in (min.y as usize).max(first_row)..(max.y as usize).min(first_row + samples.len() / width) {
        for x in min.x as usize..(max.x as usize).min(width) {
            let within = to_face * (vec2(x as f32, y as f32) + 0.5 - corner);
            // A little overlap leaves no crack between neighbors.
            if (within - 0.5).abs().max_element() <= 0.502 {
                let depth = face.corner.z + within.dot(vec2(face.u.z, face.v.z));
                let sample = &mut samples[(y - first_row) * width + x];
                if depth < sample.depth {
                    *sample = Sample { depth, face: number };
                }
            }
        }
    }
}
