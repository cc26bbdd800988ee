//! A character's box against the cells of one terrain, and its pieces.

use super::CharacterSettings;
use super::grains::LooseGrains;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y, horizontal_axes};
use crate::data::grid::{Bounds, ChunkPos, Probe, Region};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId};
use crate::simulation::debris::{Lying, Moving, PieceProbe};
use crate::simulation::piece::Piece;
use crate::terrain::Terrain;

/// An overlap thinner than this, in cells, is only a touch.
const SKIN: f64 = 1e-5;
/// A slope is read over the width of the body, and no more cells than this.
pub(super) const LONGEST_RUN: i32 = 6;

/// A box wades through powder that is no deeper than this share of its height, and a cell less than it steps up.
const WADING: f64 = 0.15;
/// A moving piece stops a box that has no more than this many times its cells. A smaller one only hits it.
const CRUMB: f64 = 4.0;

/// What a push takes a box through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstruction {
    Nothing,
    /// Destructible cells that fill no more than half of the box's way.
    Specks,
    /// A roof or a wall.
    Barrier,
}

/// The cells of one terrain, as obstacles to a box. Boxes and lengths go in and come out in world units.
pub(super) struct TerrainCells<'a, const N: usize> {
    pub terrain: &'a Terrain<N>,
    /// The terrain's number among the surfaces.
    pub surface: u32,
    blockers: &'a MaterialFilter,
    /// The fewest cells of a moving piece that stops the box.
    least_cells: u64,
    probe: Probe<'a, N>,
    pieces: PieceProbe<'a, N>,
    /// The cells that the box started in, above those that it can step out of.
    pub above_knees: Region<N>,
    /// The cells that are not behind a wall. The top has no wall, so that a map's highest ground can be stood on.
    pub room: Region<N>,
    /// Whole chunks that are known to be loaded. A step asks about the same one many times.
    loaded: std::cell::Cell<Region<N>>,
    /// Cells per world unit.
    per_unit: f64,
    /// `None` if no powder can be loose.
    grains: Option<LooseGrains<'a, N>>,
    /// Whether the box goes down through platforms.
    pub drops_through: bool,
}

impl<'a, const N: usize> TerrainCells<'a, N> {
    #[inline]
    pub fn new(
        terrain: &'a Terrain<N>,
        surface: u32,
        settings: &'a CharacterSettings<N>,
        feet: Vector<N>,
    ) -> Result<Self> {
        let (blockers, size) = (&settings.blockers, Vector(settings.size));
        let per_unit = 1.0 / terrain.cell_size();
        for side in size {
            let fits = (0.001..=limits::CHARACTER_CELLS).contains(&(side * per_unit));
            error::require(fits, "a character's size", side, "from a thousandth of a cell to 1,024 cells")?;
        }
        let mut room = terrain.region();
        for axis in 0..N {
            let is_open = |step| terrain.settings().is_open(axis, step);
            if is_open(-1) {
                room.min[axis] = Region::<N>::ALL.min[axis];
            }
            if is_open(1) || axis == Y {
                room.max[axis] = Region::<N>::ALL.max[axis];
            }
        }
        let step_cells = settings.highest_step(terrain.cell_size()) * per_unit;
        let wades = math::floor((size[Y] * per_unit * WADING).min(step_cells - 1.0) + SKIN).max(0);
        let wades = if terrain.settings().tangible { wades } else { 0 };
        let grains = (terrain.is_flowing() || wades > 0).then(|| LooseGrains::of(terrain, room, wades));
        let probe = Probe::new(terrain.grid(), blockers).watching(terrain.materials().forms().passable());
        let pieces = PieceProbe::new(terrain.state().at_rest(), blockers);
        let (above_knees, loaded) = (Region::EMPTY, Region::EMPTY.into());
        let own_cells: f64 = size.iter().map(|side| side * per_unit).product();
        let least_cells = if terrain.settings().tangible { (own_cells / CRUMB) as u64 } else { u64::MAX };
        let mut cells = Self {
            terrain,
            surface,
            blockers,
            least_cells,
            probe,
            pieces,
            above_knees,
            room,
            loaded,
            per_unit,
            grains,
            drops_through: false,
        };
        let mut upper_body = Bounds::standing(feet, size);
        upper_body.min[Y] += settings.highest_step(terrain.cell_size()).min(size[Y] / 2.0);
        cells.above_knees = cells.under(&upper_body);
        // A pile of crumbs that is jolted still carries whoever stands on it.
        cells.pieces.meet(Moving { least_cells, excepted: cells.above_knees, materials: terrain.materials() });
        Ok(cells)
    }

    /// A point of the world, in the terrain's cell space.
    pub fn point(&self, world: Vector<N>) -> Vector<N> {
        Vector::from_fn(|axis| self.place(axis, world[axis]))
    }

    /// The greatest depth of powder that the box wades through, in cells.
    pub fn wades(&self) -> i32 {
        self.grains.as_ref().map_or(0, |grains| grains.wades)
    }

    pub fn is_loose(&mut self, grain: IVector<N>) -> bool {
        self.grains.as_mut().is_some_and(|grains| grains.is_loose(grain))
    }

    /// Has a piece stop the box no longer, or with `None` again.
    pub fn ignore(&mut self, piece: Option<DebrisId>) {
        self.pieces.ignore(piece);
    }

    #[inline]
    fn has_tangible_pieces(&self) -> bool {
        self.least_cells < u64::MAX && !self.terrain.state().debris.is_empty()
    }

    /// The piece that a box stands on, unless it has a foot on the terrain's own cells. Of several it is `preferred`.
    #[inline]
    pub fn piece_under(&mut self, body: &Bounds<N>, preferred: Option<DebrisId>) -> Option<&'a Piece<N>> {
        if !self.has_tangible_pieces() {
            return None;
        }
        let footing = self.under(body).beside(Y, -1, 1);
        let piece = self.pieces.pieces_in(footing).min_by_key(|piece| Some(piece.id) != preferred)?;
        (!Probe::new(self.terrain.grid(), &MaterialFilter::SOLID).has_any(&footing)).then_some(piece)
    }

    /// A piece that is just ahead of a box, and too high to step onto.
    #[inline]
    pub fn piece_ahead(&mut self, body: &Bounds<N>, axis: usize, way: i32) -> Option<&'a Piece<N>> {
        if !self.has_tangible_pieces() {
            return None;
        }
        let mut ahead = self.under(body).beside(axis, way, 2);
        ahead.min[Y] = ahead.max[Y] - self.above_knees.size()[Y];
        self.pieces.pieces_in(ahead).next()
    }

    /// The moving pieces that stop a box, and may have met it in the last tick.
    #[inline]
    pub fn pieces_passing(&self, body: &Bounds<N>) -> Vec<&'a Piece<N>> {
        if !self.has_tangible_pieces() {
            return Vec::new();
        }
        let (state, cells) = (self.terrain.state(), self.under(body));
        let near = cells.grown(math::ceil(state.flight().terminal_speed) + 2);
        let passing = state.at_rest().awake().filter(|lying| lying.region.meets(&near));
        passing
            .map(|lying| lying.piece)
            .filter(|piece| piece.cells.count >= self.least_cells && !piece.is_flotsam())
            .collect()
    }

    /// Whether a piece that is awake is within a few cells of a box.
    pub fn is_beside(&self, id: DebrisId, body: &Bounds<N>) -> bool {
        let mut awake = self.terrain.state().at_rest().awake().filter(|_| self.has_tangible_pieces());
        awake.any(|lying| lying.piece.id == id && lying.covers_any(&self.under(body).grown(3), self.blockers))
    }

    pub fn is_in(&self, piece: &Piece<N>, body: &Bounds<N>) -> bool {
        let (frame, region) = (&piece.movement.filled_frame(), &piece.region());
        Lying { piece, frame, region }.covers_any(&self.under(body), self.blockers)
    }

    #[inline]
    fn place(&self, axis: usize, world: f64) -> f64 {
        ((world - self.terrain.origin()[axis]) * self.per_unit).clamp(-1.5e9, 1.5e9)
    }

    /// The cells that a box is in.
    #[inline]
    pub fn under(&self, body: &Bounds<N>) -> Region<N> {
        Region {
            min: math::each(|axis| math::floor(self.place(axis, body.min[axis]) + SKIN)),
            max: math::each(|axis| math::ceil(self.place(axis, body.max[axis]) - SKIN)),
        }
    }

    /// Whether a region stops a box. Walls do, and so do chunks that are not loaded. Loose grains do not, nor do
    /// fixtures and platforms.
    #[inline]
    fn blocks(&mut self, cells: &Region<N>) -> bool {
        let fixtures = self.terrain.materials().forms().fixtures;
        !self.room.encloses(cells)
            || (self.probe.has_any(cells)
                && ((self.grains.is_none() && !self.probe.has_seen_watched()) || self.has_blockers(cells)))
            || !self.is_loaded(cells)
            || (self.pieces.has_any(cells) && (!self.pieces.may_have(fixtures) || self.has_blockers(cells)))
    }

    fn has_blockers(&mut self, cells: &Region<N>) -> bool {
        self.blockers_in(*cells).next().is_some()
    }

    /// Whether a layer of cells stops a box that comes down on it.
    #[inline]
    fn bears(&mut self, layer: &Region<N>) -> bool {
        self.blocks(layer) || (self.probe.has_seen_watched() && !self.drops_through && self.has_platform(layer))
    }

    /// Whether a layer has the top of a platform or of a ladder.
    fn has_platform(&mut self, layer: &Region<N>) -> bool {
        let (grid, forms) = (self.terrain.grid(), self.terrain.materials().forms());
        let is_top = |cell| forms.is_platform_top(grid.packed(cell).byte, grid.packed(cell + IVector::UP).byte);
        layer.iter().any(|cell| self.probe.has(cell) && is_top(cell))
    }

    /// Whether a box has a ladder in it. It has to have been tested for [room](Self::is_clear) there.
    #[inline]
    pub fn has_ladder(&self, body: &Bounds<N>) -> bool {
        let ladders = || MaterialFilter::of_set(self.terrain.materials().forms().ladders);
        self.probe.has_seen_watched() && Probe::new(self.terrain.grid(), &ladders()).has_any(&self.under(body))
    }

    #[inline]
    fn is_loaded(&self, cells: &Region<N>) -> bool {
        if !self.terrain.grid().is_infinite() || self.loaded.get().encloses(cells) {
            return true;
        }
        let is_loaded = self.terrain.is_loaded(*cells);
        if is_loaded {
            let corners = [Vector(cells.min), Vector(cells.max) - IVector::splat(1)];
            let [first, last] = corners.map(|corner| ChunkPos::of_cell(corner).region());
            self.loaded.set(first.union(&last));
        }
        is_loaded
    }

    /// The material byte of each cell in a region that stops a box.
    fn blockers_in(&mut self, cells: Region<N>) -> impl Iterator<Item = u8> {
        let Self { terrain, probe, pieces, grains, .. } = self;
        let forms = terrain.materials().forms();
        cells.iter().filter_map(move |cell| {
            let is_firm = probe.has(cell) && !grains.as_mut().is_some_and(|grains| grains.is_loose(cell));
            let own = is_firm.then(|| terrain.grid().packed(cell).byte).filter(|&it| !forms.passable().contains(it));
            // A platform that has fallen lies any way up, so it is a wall.
            own.or_else(|| pieces.byte_at(cell).filter(|&byte| !forms.fixtures.contains(byte)))
        })
    }

    #[inline]
    pub fn is_clear(&mut self, body: &Bounds<N>) -> bool {
        !self.blocks(&self.under(body))
    }

    /// Whether a box, and what it would stand on, are loaded.
    #[inline]
    pub fn is_ready(&self, body: &Bounds<N>) -> bool {
        let mut cells = self.under(body);
        cells.min[Y] = math::floor(self.place(Y, body.min[Y]) - SKIN);
        self.is_loaded(&cells)
    }

    /// How far a box can go along an axis, if that is less than `distance`, which has a sign.
    #[inline]
    pub fn sweep(&mut self, body: &Bounds<N>, axis: usize, distance: f64) -> Option<f64> {
        let cells = self.under(body);
        let is_forward = distance > 0.0;
        let face = self.place(axis, if is_forward { body.max[axis] } else { body.min[axis] });
        let wanted = (distance * self.per_unit).abs();
        let way = if is_forward { 1 } else { -1 };
        let mut plane = if is_forward { cells.max[axis] } else { cells.min[axis] };
        loop {
            let gap = (f64::from(plane) - face) * f64::from(way);
            if gap >= wanted {
                return None;
            }
            let next = plane - i32::from(!is_forward);
            let layer = slice(cells, axis, next);
            let is_down = axis == Y && !is_forward;
            if gap > limits::CELLS_PER_TICK || if is_down { self.bears(&layer) } else { self.blocks(&layer) } {
                // Within the skin the box has arrived, so that standing still is exactly still.
                return Some(if gap.abs() < SKIN / 2.0 { 0.0 } else { gap * f64::from(way) / self.per_unit });
            }
            plane += way;
        }
    }

    /// The least lift, up to `highest`, that lets a box go on along an axis. There is none onto a steep slope.
    pub fn step_up(&mut self, body: &Bounds<N>, axis: usize, way: i32, highest: f64, max_slope: f64) -> Option<f64> {
        let feet = self.place(Y, body.min[Y]);
        let cells = self.under(body);
        let ahead = if way > 0 { cells.max[axis] } else { cells.min[axis] - 1 };
        let top = math::floor(feet + (highest * self.per_unit).min(limits::CHARACTER_CELLS) + SKIN);
        for level in cells.min[Y] + 1..=top {
            let lift = (f64::from(level) - feet) / self.per_unit;
            let front = slice(self.under(&body.moved(Y, lift)), axis, ahead);
            if !self.blocks(&front) {
                return (!self.rises_steeply(front, axis, way, self.run(body, axis), max_slope)).then_some(lift);
            }
        }
        None
    }

    /// The way that a box slides, if it has only a toehold on a steep slope.
    #[inline]
    pub fn slide(&mut self, body: &Bounds<N>, max_slope: f64) -> Option<(usize, i32)> {
        let cells = self.under(body);
        let footing = slice(cells, Y, cells.min[Y] - 1);
        let toe = toe(max_slope);
        let mut ways = horizontal_axes::<N>().flat_map(|axis| [(axis, 1), (axis, -1)]);
        let uphill = ways.find(|&(axis, way)| {
            let run = self.run(body, axis);
            let front = if way > 0 { cells.max[axis] - 1 } else { cells.min[axis] };
            let mut heel = footing;
            if way > 0 {
                heel.max[axis] -= toe;
            } else {
                heel.min[axis] += toe;
            }
            toe < run
                && !self.bears(&heel)
                && self.rises_steeply(slice(cells, axis, front), axis, way, run, max_slope)
                && self.sweep(body, axis, f64::from(-way * toe) / self.per_unit).is_none()
        });
        uphill.map(|(axis, way)| (axis, -way))
    }

    /// The number of cells along an axis that a slope is read over.
    fn run(&self, body: &Bounds<N>, axis: usize) -> i32 {
        math::floor((body.max[axis] - body.min[axis]) * self.per_unit + SKIN).min(LONGEST_RUN)
    }

    /// Whether the ground beyond `front` rises from the bottom of `front` by more than `max_slope` and a cell allow.
    fn rises_steeply(&mut self, front: Region<N>, axis: usize, way: i32, run: i32, max_slope: f64) -> bool {
        // A tread deeper than a toehold is a ledge, whatever stands behind it.
        let tread_ends =
            |ahead| self.blocks(&slice(slice(front, axis, front.min[axis] + way * ahead), Y, front.min[Y]));
        (1..=toe(max_slope)).any(tread_ends)
            && (1..run).any(|ahead| {
                let beyond = slice(front, axis, front.min[axis] + way * ahead);
                let allowed = math::ceil((max_slope * f64::from(ahead)).min(limits::CHARACTER_CELLS));
                (0..=allowed).rev().all(|up| self.blocks(&slice(beyond, Y, front.min[Y] + up)))
            })
    }

    /// The moves along an axis that bring a box's trailing side to the face of a cell, shortest first.
    #[inline]
    pub fn alignments(&self, body: &Bounds<N>, axis: usize, way: i32) -> impl Iterator<Item = f64> + use<N> {
        let per_unit = self.per_unit;
        let face = self.place(axis, if way > 0 { body.min[axis] } else { body.max[axis] });
        let first = f64::from(if way > 0 { math::floor(face + SKIN) } else { math::ceil(face - SKIN) });
        (1..=limits::CELLS_PER_TICK as i32).map(move |count| (first + f64::from(way * count) - face) / per_unit)
    }

    /// What a push along an axis would take a box through, apart from the cells that the push frees it from.
    ///
    /// The layers of cells under the box are read from its middle, or from its feet if the push is upward. The push
    /// crosses any layer that is more shut than the layer before.
    pub fn obstruction(&mut self, body: &Bounds<N>, axis: usize, way: i32) -> Obstruction {
        let cells = self.under(body);
        let terrain = self.terrain;
        let middle = math::floor(self.place(axis, body.center()[axis]) + f64::from(way) * SKIN);
        let mut place = if (axis, way) == (Y, 1) { cells.min[Y] } else { middle };
        let mut before = [true; 3];
        let mut worst = Obstruction::Nothing;
        while (cells.min[axis]..cells.max[axis]).contains(&place) {
            let layer = slice(cells, axis, place);
            let blockers = Vec::from_iter(self.blockers_in(layer));
            let is_mostly_shut = !self.room.encloses(&layer) || 2 * blockers.len() as u64 > layer.cell_count();
            let is_bedrock = |&byte: &u8| !terrain.materials().of(byte).destructible;
            let shut = [self.blocks(&layer), is_mostly_shut, blockers.iter().any(is_bedrock)];
            worst = worst.max(match math::each(|kind| shut[kind] && !before[kind]) {
                [false, false, false] => Obstruction::Nothing,
                [true, false, false] => Obstruction::Specks,
                _ => Obstruction::Barrier,
            });
            before = shut;
            place += way;
        }
        worst
    }

    /// The share of a box's height that is in liquid, at its middle, and the lowest liquid there.
    #[inline]
    pub fn liquid(&self, body: &Bounds<N>) -> Option<(f64, MaterialId)> {
        let center = body.center();
        let mut probe = Probe::new(self.terrain.grid(), &MaterialFilter::LIQUID);
        let mut line = Region::of_cell(Vector::from_fn(|axis| math::floor(self.place(axis, center[axis]))));
        let (feet, head) = (self.place(Y, body.min[Y]), self.place(Y, body.max[Y]));
        (line.min[Y], line.max[Y]) = (math::floor(feet + SKIN), math::ceil(head - SKIN));
        if !probe.has_any(&line) {
            return None;
        }
        let lowest = line.iter().find(|&cell| probe.has(cell))?;
        let wet = line.iter().filter(|&cell| probe.has(cell));
        let depth: f64 = wet.map(|cell| f64::from(cell[Y] + 1).min(head) - f64::from(cell[Y]).max(feet)).sum();
        Some((depth / (head - feet), self.terrain.cell(lowest).material))
    }

    /// The current at the middle of a box's part that is in liquid, which is this share of it.
    pub fn current(&self, body: &Bounds<N>, share: f64) -> Vector<N> {
        let height = math::lerp(body.min[Y], body.max[Y], share / 2.0);
        let cell =
            Vector::from_fn(|axis| math::floor(self.place(axis, if axis == Y { height } else { body.center()[axis] })));
        let state = self.terrain.state();
        let current = state.momentum.current_at(self.terrain.grid(), cell);
        if current == Vector::ZERO { current } else { current * state.flight().world_speed(1.0) }
    }

    pub fn touches(&self, body: &Bounds<N>, filter: &MaterialFilter) -> bool {
        let cells = self.under(body);
        Probe::new(self.terrain.grid(), filter).has_any(&cells)
            || PieceProbe::new(self.terrain.state().at_rest(), filter).has_any(&cells)
    }
}

/// The deepest tread, in cells, that a slope steeper than `max_slope` can have.
#[inline]
pub(super) fn toe(max_slope: f64) -> i32 {
    math::ceil(1.0 / max_slope).clamp(1, LONGEST_RUN / 2)
}

/// The layer of a region at `place` along an axis, one cell thick.
#[inline]
fn slice<const N: usize>(mut cells: Region<N>, axis: usize, place: i32) -> Region<N> {
    (cells.min[axis], cells.max[axis]) = (place, place + 1);
    cells
}
