//! A 3D terrain from above one corner, in sunlight, with shadows.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, DQuat, DVec3, IVec3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use landslip::draw::{Look, Meshing};
use landslip::{ChangeCursor, ChunkPos, DebrisChange, DebrisCursor, DebrisId, Terrain3};
use landslip_scene::{Error, Result, Scene, Walker};
use rayon::prelude::*;

use super::camera::{Camera, Format, focus, view_radius};
use super::canvas::{Canvas, Ink, Pixel, color_of};
use super::faces::{Face, SIDES, of_mesh};
use super::figure;
use super::lighting::Lighting;
use super::raster::{DepthMap, Projection, Sample};
use super::stage::{Stage, TOWARD_EYE, corners};

const TOWARD_SUN: Vec3 = vec3(-0.48, 0.64, 0.6);
/// The sides of an unturned cell that the eye or the sun can see.
const SEEN_SIDES: &[[IVec3; 3]] = SIDES.split_at(4).0;
const SUNLIGHT: Vec3 = vec3(0.62, 0.56, 0.44);
const SKYLIGHT: Vec3 = vec3(0.60, 0.64, 0.72);
/// This many faces take about a gigabyte and a half.
const MOST_FACES: usize = 12_000_000;
const SHADOW_SAMPLES: f32 = 1400.0;

pub(crate) struct ModelView {
    /// Each pixel is the mean of two by two samples.
    opaque: DepthMap,
    translucent: DepthMap,
    shadows: DepthMap,
    to_world: Affine3A,
    /// The point of the world that all faces are placed from, so that `f32` is enough anywhere.
    origin: DVec3,
    follows: bool,
    floor: Option<Face>,
    /// The chunks whose faces are out of date.
    stale: BTreeSet<ChunkPos<3>>,
    chunks: BTreeMap<ChunkPos<3>, Vec<Face>>,
    terrain_faces: usize,
    pieces: BTreeMap<DebrisId, Vec<Face>>,
    cursors: (ChangeCursor<3>, DebrisCursor<3>),
    /// The faces of the frame being drawn, in the world.
    faces: Vec<Face>,
    lighting: Option<Lighting<3>>,
}

impl ModelView {
    pub fn new(scene: &Scene<3>, format: Format) -> Self {
        let terrain = &scene.terrain;
        let view = view_radius(scene, format);
        let Stage { cells: stage, outline } = view.map_or_else(|| Stage::of(scene), Stage::around_viewer);
        let longest_side = format.longest_side(view.is_some()).min(1400);
        let eye = Projection::fitting(&outline, TOWARD_EYE, vec2(1.8, 1.3) * longest_side as f32);
        let [min, size] = [stage.min, stage.size()].map(|corner| IVec3::from(corner).as_vec3());
        let mut look = Look::default();
        look.rgba = [172, 170, 162, 255];
        let floor = Face { corner: min, u: Vec3::Z * size, v: Vec3::X * size, look, openness: [3; 4] };
        Self {
            opaque: DepthMap::new(eye),
            translucent: DepthMap::new(eye),
            shadows: DepthMap::new(Projection::fitting(&corners(stage), TOWARD_SUN, Vec2::splat(SHADOW_SAMPLES))),
            to_world: eye.to_screen.inverse(),
            origin: if view.is_some() { DVec3::ZERO } else { IVec3::from(terrain.region().min).as_dvec3() },
            follows: view.is_some(),
            stale: BTreeSet::new(),
            floor: (view.is_none() && !terrain.settings().open_sides.contains(&landslip::Side::Bottom))
                .then_some(floor),
            chunks: BTreeMap::new(),
            terrain_faces: 0,
            pieces: BTreeMap::new(),
            cursors: (terrain.watch(), terrain.watch_debris()),
            faces: Vec::new(),
            lighting: Lighting::of(scene),
        }
    }

    fn remesh(&mut self, terrain: &Terrain3) -> Result<()> {
        self.stale.extend(self.cursors.0.changes(terrain).iter().flat_map(|change| change.affected_chunks()));
        let mut stale = std::mem::take(&mut self.stale);
        let due: Vec<_> =
            stale.extract_if(.., |&chunk| self.shows(chunk) || !terrain.is_loaded(chunk.region())).collect();
        self.stale = stale;
        let mut meshing = Meshing::default();
        meshing.noise = true;
        let mesh = |chunk| of_mesh(&terrain.mesh(chunk, meshing), terrain.materials(), SEEN_SIDES);
        for batch in due.chunks(64) {
            let before = batch.iter().filter_map(|chunk| self.chunks.get(chunk)).map(Vec::len).sum::<usize>();
            self.chunks.par_extend(batch.par_iter().map(|&chunk| (chunk, mesh(chunk))));
            self.terrain_faces =
                self.terrain_faces - before + batch.iter().map(|chunk| self.chunks[chunk].len()).sum::<usize>();
            if self.terrain_faces > MOST_FACES {
                return Err(Error::new(format!(
                    "too large to draw: more than {MOST_FACES} faces of cells are uncovered"
                )));
            }
        }
        self.chunks.retain(|_, faces| !faces.is_empty());
        for change in self.cursors.1.changes(terrain) {
            if let DebrisChange::Retired { id, .. } = change {
                self.pieces.remove(&id);
            } else if let DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } = change
                && let Some(piece) = terrain.debris(id)
            {
                self.pieces.insert(id, of_mesh(&piece.mesh(meshing), terrain.materials(), &SIDES));
            }
        }
        Ok(())
    }

    fn near(&self, point: [f64; 3]) -> Vec3 {
        (DVec3::from(point) - self.origin).as_vec3()
    }

    /// Whether a chunk, or its shadow, may be in the picture.
    fn shows(&self, chunk: ChunkPos<3>) -> bool {
        let (center, scale) = self.locate(chunk.region().min.map(|part| f64::from(part + ChunkPos::<3>::EDGE / 2)));
        let size = Vec2::from(self.opaque.projection.size.map(|side| side as f32 / 2.0));
        !self.follows || center.distance(center.clamp(Vec2::ZERO, size)) < 1.2 * ChunkPos::<3>::EDGE as f32 * scale
    }

    fn gather_faces(&mut self, terrain: &Terrain3) {
        let mut faces = std::mem::take(&mut self.faces);
        faces.clear();
        if let Some(floor) = self.floor {
            faces.push(floor);
        }
        for (chunk, own) in self.chunks.iter().filter(|(chunk, _)| self.shows(**chunk)) {
            let offset = self.near(chunk.region().min.map(f64::from));
            faces.extend(own.iter().map(|face| Face { corner: face.corner + offset, ..*face }));
        }
        self.faces = faces;
        for piece in terrain.all_debris() {
            let pose = piece.pose();
            let place = Affine3A::from_rotation_translation(
                DQuat::from_array(pose.quaternion()).as_quat(),
                self.near(pose.position),
            );
            self.faces.extend(self.pieces.get(&piece.id()).into_iter().flatten().map(|face| face.moved(&place)));
        }
        for particle in terrain.particles() {
            let corner = self.near(particle.position) - 0.5;
            self.faces.extend(SEEN_SIDES.iter().map(|&side| Face::of_cube(corner, side, particle.look)));
        }
    }

    fn shade(&self, sample: Sample, x: usize, y: usize) -> Option<Ink> {
        let face = self.faces.get(sample.face as usize)?;
        let point = self.to_world.transform_point3(vec3(x as f32 + 0.5, y as f32 + 0.5, sample.depth));
        let normal = face.normal();
        let [u, v] =
            [face.u, face.v].map(|edge| ((point - face.corner).dot(edge) / edge.length_squared()).clamp(0.0, 1.0));
        let [a, b, c, d] = face.openness.map(f32::from);
        let openness = 0.55 + 0.15 * ((a + (b - a) * u) * (1.0 - v) + (c + (d - c) * u) * v);
        let facing = normal.dot(TOWARD_SUN);
        let sun = if facing > 0.0 { facing * self.sunlit(point, normal) } else { 0.0 };
        let slant = 0.88 + 0.12 * normal.y + 0.08 * normal.x;
        let mut light = SKYLIGHT * slant + SUNLIGHT * sun;
        if let Some(lighting) = &self.lighting {
            let (from_sky, all) = lighting.at((self.origin + (point + 0.5 * normal).as_dvec3()).into());
            light = light * from_sky + (all - from_sky) * slant;
        }
        light *= openness;
        let mut ink = Ink::of(face.look);
        ink.pixel.color = color_of(face.look) * light.max(Vec3::splat(face.look.glow.min(1.1))) * ink.coverage;
        Some(ink)
    }

    /// How much of the sun a point on a surface sees, from 0 to 1.
    fn sunlit(&self, point: Vec3, normal: Vec3) -> f32 {
        // Stepping off the surface keeps the surface from shading itself.
        let lift = 2.0 / self.shadows.projection.samples_a_cell;
        let seen = self.shadows.projection.to_screen.transform_point3(point + normal * lift);
        let corner = (seen.xy() - 0.5).as_uvec2();
        let share = seen.xy() - 0.5 - corner.as_vec2();
        let lit =
            |x, y| f32::from(self.shadows.at(corner.x as usize + x, corner.y as usize + y).depth >= seen.z - lift);
        (lit(0, 0) * (1.0 - share.x) + lit(1, 0) * share.x) * (1.0 - share.y)
            + (lit(0, 1) * (1.0 - share.x) + lit(1, 1) * share.x) * share.y
    }

    /// The mean of the two by two samples from `x` and `y`. Inside one face, one sample stands for all four.
    fn pixel(&self, x: usize, y: usize, sky: Pixel) -> Pixel {
        let sky = self.lighting.as_ref().map_or(sky, |lighting| lighting.sky(sky));
        let others = [(x + 1, y), (x, y + 1), (x + 1, y + 1)];
        let faces = |(x, y)| (self.opaque.at(x, y).face, self.translucent.at(x, y).face);
        let first = Ink { pixel: self.sample(x, y, sky), coverage: 1.0 };
        let seen = faces((x, y));
        let ink = |(x, y)| if faces((x, y)) == seen { first } else { Ink { pixel: self.sample(x, y, sky), ..first } };
        others.into_iter().map(ink).fold(first, Ink::plus).thinned(0.25).pixel
    }

    fn sample(&self, x: usize, y: usize, sky: Pixel) -> Pixel {
        let solid = self.opaque.at(x, y);
        let glass = self.translucent.at(x, y);
        let behind = self.shade(solid, x, y).map_or(sky, |ink| ink.pixel);
        let glass = if glass.depth < solid.depth { self.shade(glass, x, y) } else { None };
        glass.map_or(behind, |ink| ink.over(behind))
    }
}

impl Camera<3> for ModelView {
    fn draw(&mut self, terrain: &Terrain3, walkers: &[Walker<3>]) -> Result<Canvas> {
        if self.follows {
            self.origin = focus(terrain).into();
        }
        self.remesh(terrain)?;
        if let Some(lighting) = &mut self.lighting {
            lighting.update(terrain)?;
        }
        self.gather_faces(terrain);
        for (part, look) in walkers.iter().flat_map(figure::parts) {
            let [min, max] = [part.min, part.max].map(|corner| self.near(corner));
            let place = Affine3A::from_translation(min) * Affine3A::from_scale(max - min);
            self.faces.extend(SEEN_SIDES.iter().map(|&side| Face::of_cube(Vec3::ZERO, side, look).moved(&place)));
        }
        self.opaque.draw(&self.faces, Face::is_opaque);
        self.shadows.draw(&self.faces, Face::is_opaque);
        self.translucent.draw(&self.faces, |face| !face.is_opaque());
        Ok(Canvas::paint(self.opaque.projection.size.map(|side| side / 2), |x, y, sky| self.pixel(2 * x, 2 * y, sky)))
    }

    fn locate(&self, point: [f64; 3]) -> (Vec2, f32) {
        let eye = &self.opaque.projection;
        (eye.to_screen.transform_point3(self.near(point)).xy() / 2.0, eye.samples_a_cell / 2.0)
    }
}
