//! A 2D terrain, at a whole number of pixels to a cell or of cells to a pixel.

use glam::{DVec2, IVec2, Vec2, Vec3, dvec2, vec3};
use landslip::generate::Archipelago;
use landslip::{ChangeCursor, DebrisPiece, Region, Terrain2};
use landslip_scene::{Result, Scene, Walker};
use rayon::prelude::*;

use super::camera::{Camera, Format, focus, view_radius};
use super::canvas::{Canvas, Ink, Pixel};
use super::figure;
use super::lighting::Lighting;

/// A small map is enlarged to no more than this many pixels.
const ENLARGED_SIDE: usize = 1024;
/// A picture of this size in radii is all within a viewer's sight.
const SIGHT: [f64; 2] = [1.7, 1.0];
const CAVE: Vec3 = vec3(0.17, 0.14, 0.13);
/// The back of a cave in full light, in a scene that is lit.
const LIT_CAVE: Vec3 = vec3(0.36, 0.31, 0.28);
const NOT_LOADED: Vec3 = vec3(0.06, 0.06, 0.08);

pub(crate) struct SideView {
    /// The terrain is kept as squares of `shrink` cells a side, each drawn as `grow` pixels a side.
    shrink: i32,
    grow: usize,
    squares: [usize; 2],
    /// The cell at the bottom left.
    corner: IVec2,
    follows: bool,
    /// Bottom row first.
    inks: Vec<Ink>,
    cursor: ChangeCursor<2>,
    lighting: Option<Lighting<2>>,
}

impl SideView {
    pub fn new(scene: &Scene<2>, format: Format) -> Self {
        let region = scene.terrain.region();
        let view = view_radius(scene, format);
        let size =
            view.map_or(region.size().map(|side| side as usize), |radius| SIGHT.map(|side| (side * radius) as usize));
        let longest = size[0].max(size[1]);
        let limit = format.longest_side(view.is_some());
        let shrink = longest.div_ceil(limit);
        let squares = size.map(|side| side.div_ceil(shrink));
        Self {
            shrink: shrink as i32,
            grow: (ENLARGED_SIDE.min(limit) / longest).max(1),
            squares,
            corner: region.min.into(),
            follows: view.is_some(),
            inks: vec![Ink::default(); squares[0] * squares[1]],
            cursor: scene.terrain.watch(),
            lighting: Lighting::of(scene),
        }
    }

    fn shown(&self) -> Region<2> {
        Region::new(self.corner, self.corner + IVec2::from(self.squares.map(|side| side as i32)) * self.shrink)
    }

    fn repaint(&mut self, terrain: &Terrain2, changed: Region<2>) {
        let corner = self.corner;
        let shrink = self.shrink;
        let changed = changed.intersection(&self.shown());
        if changed.is_empty() {
            return;
        }
        let [first, last] =
            [IVec2::from(changed.min), IVec2::from(changed.max) - 1].map(|cell| (cell - corner) / shrink);
        // Where the generator's ground was, air is a cave.
        let islands = terrain.generator().and_then(Archipelago::from_id).zip(terrain.world_seed());
        let level =
            |x| islands.map_or(i32::MIN, |(islands, seed)| islands.ground_level(seed, [corner.x + x * shrink, 0]));
        let levels: Vec<_> = (first.x..=last.x).map(level).collect();

        // Four samples a side are enough for a square of any size.
        let samples = shrink.min(4);
        let rows =
            self.inks.par_chunks_mut(self.squares[0]).enumerate().take(last.y as usize + 1).skip(first.y as usize);
        rows.with_min_len(64).for_each(|(y, row)| {
            for (x, &level) in (first.x..).zip(&levels) {
                let square = corner + IVec2::new(x, y as i32) * shrink;
                let cells =
                    Region::of_size([samples; 2]).cells().map(|part| square + IVec2::from(part) * shrink / samples);
                let sum = cells.map(|cell| ink_at(terrain, cell, level)).fold(Ink::default(), Ink::plus);
                row[x as usize] = sum.thinned(1.0 / (samples * samples) as f32);
            }
        });
    }

    fn pixels_a_cell(&self) -> f32 {
        self.grow as f32 / self.shrink as f32
    }

    /// The point of the world at a pixel's center.
    fn point_at(&self, x: usize, y: usize) -> [f64; 2] {
        let pixel = dvec2(x as f64 + 0.5, (self.squares[1] * self.grow - y) as f64 - 0.5);
        (self.corner.as_dvec2() + pixel / f64::from(self.pixels_a_cell())).into()
    }

    /// What is seen through air: the sky, or the back of a cave where little of the sky's light arrives.
    fn background(&self, x: usize, y: usize, sky: Pixel) -> Pixel {
        let Some(lighting) = &self.lighting else { return sky };
        let point @ [across, up] = self.point_at(x, y);
        // Just over the ground, the light is blended with that in the ground.
        let openness = lighting.openness(point).max(lighting.openness([across, up + 4.0]));
        // No lamp lights the sky, so this takes out what they will put in.
        let far = lighting.sky(sky).color / lighting.at(point).1.max(Vec3::splat(1e-3));
        Pixel { color: LIT_CAVE.lerp(far, (4.0 * openness - 2.8).clamp(0.0, 1.0)), ..sky }
    }

    fn illuminate(&self, canvas: &mut Canvas) {
        let Some(lighting) = &self.lighting else { return };
        canvas.pixels.par_chunks_mut(canvas.size[0]).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                pixel.color = (pixel.color * lighting.at(self.point_at(x, y)).1).max(pixel.glow.min(pixel.color));
            }
        });
    }

    fn draw_piece(&self, terrain: &Terrain2, piece: DebrisPiece<2>, canvas: &mut Canvas) {
        let pose = piece.pose();
        let pivot = DVec2::from(piece.pivot_in_cells());
        let region = piece.grid().region();
        let turn = DVec2::from_angle(pose.angle);
        let (center, scale) = self.locate(pose.position);
        let corners = [region.min, region.max, [region.min[0], region.max[1]], [region.max[0], region.min[1]]];
        let corners = corners.map(|[x, y]| {
            self.locate((DVec2::from(pose.position) + turn.rotate(dvec2(x.into(), y.into()) - pivot)).into()).0
        });
        let (min, max) =
            corners.into_iter().fold((center, center), |(min, max), corner| (min.min(corner), max.max(corner)));
        let turn_back = turn * dvec2(1.0, -1.0);
        let sample = |point: Vec2| {
            let cell =
                (pivot + turn_back.rotate(((point - center) / scale).as_dvec2() * dvec2(1.0, -1.0))).floor().as_ivec2();
            Ink::of(terrain.cell_look(cell, piece.grid().get(cell)))
        };
        canvas.lay(min, max, |point| sample(point - 0.25).plus(sample(point + 0.25)).thinned(0.5));
    }
}

fn ink_at(terrain: &Terrain2, cell: IVec2, ground_level: i32) -> Ink {
    let unlit = |color| Pixel { color, glow: Vec3::ZERO };
    match terrain.loaded_cell(cell).map(|contents| Ink::of(terrain.cell_look(cell, contents))) {
        Some(ink) if cell.y >= ground_level => ink,
        Some(ink) => Ink { pixel: ink.over(unlit(CAVE)), coverage: 1.0 },
        None => Ink { pixel: unlit(NOT_LOADED), coverage: 1.0 },
    }
}

impl Camera<2> for SideView {
    fn draw(&mut self, terrain: &Terrain2, walkers: &[Walker<2>]) -> Result<Canvas> {
        if self.follows {
            let middle = (DVec2::from(focus(terrain)) / f64::from(self.shrink)).floor().as_ivec2();
            self.corner = (middle - IVec2::from(self.squares.map(|side| side as i32 / 2))) * self.shrink;
            self.repaint(terrain, self.shown());
        } else {
            for change in self.cursor.changes(terrain) {
                self.repaint(terrain, change.region);
            }
        }
        if let Some(lighting) = &mut self.lighting {
            lighting.update(terrain)?;
        }
        let [across, up] = self.squares;
        let mut canvas = Canvas::paint(self.squares.map(|side| side * self.grow), |x, y, sky| {
            self.inks[(up - 1 - y / self.grow) * across + x / self.grow].over(self.background(x, y, sky))
        });
        for (cell, contents) in terrain.cells_behind_pieces() {
            let (corner, scale) = self.locate([f64::from(cell[0]), f64::from(cell[1] + 1)]);
            let ink = Ink::of(terrain.cell_look(cell, contents)).thinned(scale.min(1.0));
            canvas.lay(corner.floor(), corner.floor() + scale.max(1.0), |_| ink);
        }
        for (part, look) in walkers.iter().flat_map(figure::parts) {
            let [min, max] =
                [[part.min[0], part.max[1]], [part.max[0], part.min[1]]].map(|it| self.locate(it).0.round());
            canvas.lay(min, max.max(min + 1.0), |_| Ink::of(look));
        }
        for piece in terrain.all_debris() {
            self.draw_piece(terrain, piece, &mut canvas);
        }
        for particle in terrain.particles() {
            let (center, scale) = self.locate(particle.position);
            let corner = (center - scale / 2.0).round();
            // Dust smaller than a pixel is drawn thinner, but not so thin that it is lost.
            canvas.lay(corner, corner + scale.max(1.0), |_| Ink::of(particle.look).thinned(scale.clamp(0.5, 1.0)));
        }
        self.illuminate(&mut canvas);
        Ok(canvas)
    }

    fn locate(&self, point: [f64; 2]) -> (Vec2, f32) {
        let [x, y] = (DVec2::from(point) - self.corner.as_dvec2()).to_array();
        let scale = self.pixels_a_cell();
        (Vec2::new(x as f32 * scale, (self.squares[1] * self.grow) as f32 - y as f32 * scale), scale)
    }
}
