//! A 2D terrain, at a whole number of pixels to a cell or of cells to a pixel.

use glam::{DVec2, Vec2, dvec2};
use landslip::{ChangeCursor, DebrisPiece, Region, Terrain2};

use super::Camera;
use super::canvas::{Canvas, Ink};
use crate::error::Result;

/// A small map is enlarged to no more than this many pixels.
const ENLARGED_SIDE: usize = 1024;

pub(crate) struct SideView {
    /// The terrain is kept as squares of `shrink` cells a side, each drawn as `grow` pixels a side.
    shrink: i32,
    grow: usize,
    squares: [usize; 2],
    /// Bottom row first.
    inks: Vec<Ink>,
    cursor: ChangeCursor<2>,
}

impl SideView {
    pub fn new(terrain: &Terrain2, longest_side: usize) -> Self {
        let size = terrain.region().size().map(|side| side as usize);
        let longest = size[0].max(size[1]);
        let shrink = longest.div_ceil(longest_side);
        let squares = size.map(|side| side.div_ceil(shrink));
        let inks = vec![Ink::default(); squares[0] * squares[1]];
        Self { shrink: shrink as i32, grow: (ENLARGED_SIDE / longest).max(1), squares, inks, cursor: terrain.watch() }
    }

    fn repaint(&mut self, terrain: &Terrain2, changed: Region<2>) {
        let squares = Region::new(
            changed.min.map(|part| part / self.shrink),
            changed.max.map(|part| (part - 1) / self.shrink + 1),
        );
        // Four samples a side are enough for a square of any size.
        let samples = self.shrink.min(4);
        for [x, y] in squares.cells() {
            let cells = Region::of_size([samples; 2]).cells().map(|[i, j]| [(x * samples + i), (y * samples + j)]);
            let cells = cells.map(|cell| cell.map(|part| part * self.shrink / samples));
            let sum =
                cells.map(|cell| Ink::of(terrain.cell_look(cell, terrain.cell(cell)))).fold(Ink::default(), Ink::plus);
            self.inks[y as usize * self.squares[0] + x as usize] = sum.thinned(1.0 / (samples * samples) as f32);
        }
    }

    fn pixels_a_cell(&self) -> f32 {
        self.grow as f32 / self.shrink as f32
    }

    fn draw_piece(&self, terrain: &Terrain2, piece: DebrisPiece<2>, canvas: &mut Canvas) {
        let (pose, pivot, region) = (piece.pose(), DVec2::from(piece.pivot()), piece.grid().region());
        let (turn, (center, scale)) = (DVec2::from_angle(pose.angle), self.locate(pose.position));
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

impl Camera<2> for SideView {
    fn draw(&mut self, terrain: &Terrain2) -> Result<Canvas> {
        for change in self.cursor.changes(terrain) {
            self.repaint(terrain, change.region);
        }
        let [across, up] = self.squares;
        let mut canvas = Canvas::paint(self.squares.map(|side| side * self.grow), |x, y, sky| {
            self.inks[(up - 1 - y / self.grow) * across + x / self.grow].over(sky)
        });
        for piece in terrain.all_debris() {
            self.draw_piece(terrain, piece, &mut canvas);
        }
        for particle in terrain.particles() {
            let (center, scale) = self.locate(particle.position);
            let corner = (center - scale / 2.0).round();
            // Dust smaller than a pixel is drawn thinner, but not so thin that it is lost.
            canvas.lay(corner, corner + scale.max(1.0), |_| Ink::of(particle.look).thinned(scale.clamp(0.5, 1.0)));
        }
        Ok(canvas)
    }

    fn locate(&self, [x, y]: [f64; 2]) -> (Vec2, f32) {
        let scale = self.pixels_a_cell();
        (Vec2::new(x as f32 * scale, (self.squares[1] * self.grow) as f32 - y as f32 * scale), scale)
    }
}
