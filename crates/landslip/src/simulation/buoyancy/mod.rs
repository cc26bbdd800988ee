//! What liquids and powders do to a piece: they lift it, weigh on it, and hold it back.
//!
//! A piece is lifted by the weight that its hull displaces, less that of the liquid
//! in its hollows. So a dry boat floats, a flooded one does not, and a barrel weighs what it holds.

mod crowd;
mod floater;
mod force;
mod gauge;
mod thrust;

pub use floater::Floater;
pub use force::Upthrust;
pub(crate) use force::{EngineStep, Swimmer};
pub(crate) use gauge::{Gauge, Gauged, Waters};

use super::filling::{Filling, Fillings};
use super::piece::{AFLOAT, Draft, Feeler, Mass, Piece};
use crate::base::rotation;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, CellSet, Frame, Grid, Layout, kernels};
use crate::data::material::Phase;

/// The share of the displaced liquid that has to be set moving with a piece.
const ADDED_MASS: f64 = 0.5;
/// Twice the damping ratio of a floating piece. It bobs about twice.
const BOBBING: f64 = 0.8;
/// The drag coefficient of something blunt.
const DRAG: f64 = 1.0;
/// Nothing is quite even, so a post that is put in upright falls over. In cells.
const LOPSIDED: f64 = 0.04;

/// In cells, as if a cell had an area or a volume of 1. A mass times gravity is its force.
#[derive(Clone, Copy, Default)]
pub(crate) struct Buoyancy<const N: usize> {
    /// The mass of the liquid whose place the piece takes, and of the liquid and powder that it carries.
    pub displaced: f64,
    pub carried: f64,
    /// The sideways push of the liquid that it holds back.
    pub thrust: Vector<N>,
    /// The moment of all three about the center of mass, over gravity.
    pub moment: Vector<3>,
    /// By how much the displaced mass grows as the piece sinks by a cell.
    pub stiffness: f64,
    pub current: Vector<N>,
    /// The mass of the liquid that is in its way for each cell that it goes along one of its own axes.
    in_the_way: Vector<N>,
    viscosity: f64,
}

impl<const N: usize> Buoyancy<N> {
    /// `imprint` has the terrain's cells that the piece fills.
    pub fn of(piece: &Piece<N>, imprint: &CellSet<N>, gauge: &Gauge<N>, is_cargo: &dyn Fn() -> bool) -> Self {
        let mut all = Self::default();
        let (frame, mut is_wet, mut is_sandy) = (piece.movement.filled_frame(), false, false);
        for plane in piece.region().grown(1).chunks().flat_map(|chunk| gauge.grid.planes(chunk)) {
            is_wet |= plane.phase == Phase::Liquid;
            is_sandy |= plane.phase == Phase::Powder;
        }
        let center_of_mass = frame.outer(piece.cells.center_of_mass(gauge.materials));
        if is_sandy {
            all.carry_powder(imprint, gauge, center_of_mass);
        }
        if is_wet {
            let hull = piece.cells.hull();
            let (center, corners) = (frame.outer(hull.center), frame.outer_box(&piece.cells.grid.region()));
            all.carry_liquid(&hull.hollows_in_terrain(&frame), gauge, center_of_mass);
            let density = (piece.cells.weight(gauge.materials) + all.carried) / hull.volume;
            let thing = Gauged { center, heights: corners.map(|corner| corner[Y]), density, is_apart: is_cargo };
            let place = |it: &Feeler<N>| Feeler { point: frame.outer(it.point), face: frame.outer_vector(it.face) };
            let feelers = hull.feelers.iter().map(place);
            if let Some(waters) = gauge.read(feelers.clone().map(|it| it.point), &thing) {
                all.float(
                    (hull.volume, hull.sections),
                    |up, depth| hull.draft(up, depth),
                    &frame,
                    &waters,
                    center + frame.outer_vector(Vector::splat(LOPSIDED)).horizontal() - center_of_mass,
                );
                thrust::each(gauge.grid, &waters, feelers, |thrust, point| {
                    all.thrust += thrust;
                    all.moment += rotation::moment(point - center_of_mass, thrust);
                });
            }
        }
        all
    }

    /// For a hull with this volume and these sections. `arm` is from the center of mass to the hull's center.
    fn float(
        &mut self,
        (volume, sections): (f64, Vector<N>),
        draft: impl Fn(Vector<N>, f64) -> Draft<N>,
        frame: &Frame<N>,
        waters: &Waters<N>,
        arm: Vector<N>,
    ) {
        for (number, level) in waters.levels.iter().enumerate() {
            let lighter = waters.levels.get(number + 1).map_or(0.0, |level| level.density);
            let density = (level.density - lighter).min(1e9) * waters.wet_share;
            let draft = draft(frame.inner_vector(Vector::UP - level.slope), level.depth);
            self.displaced += density * draft.volume;
            self.stiffness += density * draft.waterplane;
            self.moment +=
                rotation::moment(arm * draft.volume + frame.outer_vector(draft.moment), Vector::UP) * density;
            // What has only just met the surface slaps it with much of its face.
            self.in_the_way += sections * (density * (draft.volume / volume).sqrt());
            self.viscosity = self.viscosity.max(level.viscosity.min(1e6));
        }
        self.current = waters.current;
    }

    fn carry(&mut self, mass: f64, arm: Vector<N>) {
        self.carried += mass.min(1e12);
        self.moment -= rotation::moment(arm, Vector::UP) * mass.min(1e12);
    }

    fn carry_liquid(&mut self, hollows: &CellSet<N>, gauge: &Gauge<N>, center_of_mass: Vector<N>) {
        let mut held = Bits::default();
        for (position, cells) in hollows.bands() {
            let Some(plane) = gauge.grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Liquid)) else { continue };
            held.set_intersection(cells, plane.band());
            for index in held.band().indices() {
                let density = gauge.materials.of(plane.bytes.get(index)).density;
                self.carry(density, position.cell(index).center() - center_of_mass);
            }
        }
    }

    /// Each column of grains on the piece counts up to a chunk's height. A deeper heap bears on its own sides.
    fn carry_powder(&mut self, imprint: &CellSet<N>, gauge: &Gauge<N>, center_of_mass: Vector<N>) {
        let mut cells = Fillings::of(gauge.grid);
        each_covered_cell(imprint, gauge.grid, Phase::Powder, |bed| {
            let column = (1..Layout::<N>::EDGE).map_while(|up| match cells.at(bed + IVector::vertical(up)) {
                Filling::Powder(byte) => Some(gauge.materials.of(byte).density),
                _ => None,
            });
            self.carry(column.sum(), bed.center() - center_of_mass);
        });
    }

    pub fn is_nothing(&self) -> bool {
        self.displaced == 0.0 && self.carried == 0.0
    }

    /// By how much it makes a piece lighter.
    pub fn lift(&self) -> f64 {
        self.displaced - self.carried
    }

    pub fn floats(&self, mass: f64) -> bool {
        self.displaced > AFLOAT * (mass + self.carried)
    }

    /// The mass that moves with a piece of this mass, and its own. With the stiffness in it, a tick cannot overshoot,
    /// however light the piece is.
    pub fn inertia(&self, mass: f64, gravity: f64) -> f64 {
        mass + self.carried + ADDED_MASS * self.displaced + gravity * self.stiffness
    }

    /// A piece's velocity and angular velocity after a tick of drag.
    pub fn drag(&self, piece: &Piece<N>, mass: &Mass<N>, gravity: f64) -> (Vector<N>, Vector<3>) {
        let (frame, inertia) = (piece.movement.frame(), self.inertia(mass.mass, gravity));
        let (own, spin) =
            (frame.inner_vector(piece.movement.velocity() - self.current), piece.movement.angular_velocity());
        let kept =
            |in_the_way: f64, speed| 1.0 / (1.0 + drag_rate(in_the_way / inertia, speed, self.viscosity, gravity));
        let slowed = Vector::from_fn(|axis| own[axis] * kept(self.in_the_way[axis], own.length()));
        let swing = spin.length() * piece.cells.radius_about(mass.center) / 2.0;
        (self.current + frame.outer_vector(slowed), spin * kept(self.in_the_way.max_abs(), swing))
    }
}

/// The share of its speed through a liquid that a body loses in a tick. `in_the_way` is the mass of liquid that it meets
/// in a cell of its way, over its own. Slow bodies lose theirs to the waves that they make, and fast ones to their wake.
pub(crate) fn drag_rate(in_the_way: f64, speed: f64, viscosity: f64, gravity: f64) -> f64 {
    BOBBING * (1.0 + viscosity) * (gravity * in_the_way).sqrt() + DRAG / 2.0 * in_the_way * speed
}

/// Calls `visit` with each cell of an imprint that has a cell of a phase on it.
pub(crate) fn each_covered_cell<const N: usize>(
    imprint: &CellSet<N>,
    grid: &Grid<N>,
    phase: Phase,
    mut visit: impl FnMut(IVector<N>),
) {
    let cover = |position| grid.chunk(position).and_then(|chunk| chunk.plane(phase)).map(|plane| plane.band());
    for (position, cells) in imprint.bands() {
        let [here, above] = [position, position.step(Y, 1)].map(|position| cover(position).unwrap_or_default());
        for (at, word) in cells.nonzero() {
            let next = at + Layout::<N>::LAYER_WORDS;
            let over = next.checked_sub(Layout::<N>::WORDS).map_or(here.word(next), |at| above.word(at));
            for bit in kernels::ones(word & over) {
                visit(position.cell(64 * at + bit));
            }
        }
    }
}
