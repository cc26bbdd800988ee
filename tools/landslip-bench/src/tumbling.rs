//! Piles of pieces beside Rapier, and a wreck beside U.

use std::array::from_fn;

use landslip::Grid;
use landslip::prelude::*;
use landslip_rapier::{dim2, dim3};

use crate::flow::plain_loop;
use crate::harness::{Benchmark, Result, expect, expect_near, sides, time, time_on};
use crate::input::Numbers;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("pile-2d", 2.0, || sides(|| PILE_2D.tumble(), || PILE_2D.with_rapier(rapier_2d))),
    Benchmark::timed("pile-3d", 4.0, || sides(|| PILE_3D.tumble(), || PILE_3D.with_rapier(rapier_3d))),
    Benchmark::timed("scale-pile", 0.6, || sides(|| Ok(LARGE_PILE.tumble()? / 4.0), || PILE_2D.tumble())),
    Benchmark::timed("wreck-3d", 1.0, || sides(wreck, || Ok(3.0 * plain_loop()?))),
];

const TICKS: u32 = 600;

/// Pieces that start on a lattice over a pit. Lengths are in cells.
struct Pile<const N: usize> {
    /// How many pieces the lattice has along each axis.
    lattice: [i32; N],
    spacing: i32,
    /// A piece is three balls, whose radii and offsets are up to these tenths of a cell.
    radius: i32,
    offset: i32,
    usual_cells: f64,
}

const PILE_2D: Pile<2> = Pile { lattice: [40, 25], spacing: 19, radius: 45, offset: 34, usual_cells: 100.0 };
const LARGE_PILE: Pile<2> = Pile { lattice: [80, 50], ..PILE_2D };
const PILE_3D: Pile<3> = Pile { lattice: [10; 3], spacing: 12, radius: 31, offset: 18, usual_cells: 200.0 };

/// The pit's ground is no higher than this.
const RIM: i32 = 48;

/// Runs a tick and a step of a physics engine.
type Step<const N: usize> = Box<dyn FnMut(&mut Terrain<N>) -> Result<()>>;

macro_rules! rapier {
    ($name:ident, $dimension:ident, $axes:literal) => {
        fn $name(terrain: &Terrain<$axes>) -> Step<$axes> {
            let mut world = $dimension::rapier::pipeline::PhysicsWorld::new();
            // Rapier's tolerances suit bodies of about a metre, which these pieces are taken to be.
            world.integration_parameters.length_unit = 10.0;
            world.gravity.y = -terrain.settings().gravity as f32;
            let mut physics = $dimension::TerrainPhysics::default();
            Box::new(move |terrain| {
                terrain.tick();
                physics.sync(terrain, &mut world)?;
                world.step();
                Ok(())
            })
        }
    };
}

rapier!(rapier_2d, dim2, 2);
rapier!(rapier_3d, dim3, 3);

impl<const N: usize> Pile<N> {
    fn tumble(&self) -> Result<f64> {
        let mut terrain = self.start(Motion::Tumble)?;
        let ((), micros) = time_on(1, || {
            for _ in 0..TICKS {
                terrain.tick();
            }
            Ok(())
        })?;
        self.check(&terrain, 0).map(|()| micros / f64::from(TICKS))
    }

    fn with_rapier(&self, engine: fn(&Terrain<N>) -> Step<N>) -> Result<f64> {
        let mut terrain = self.start(Motion::Rigid)?;
        // No piece is to land.
        terrain.configure(|settings| settings.rest_time = 1000.0)?;
        let ((), micros) = time_on(1, || {
            let mut step = engine(&terrain);
            (0..TICKS).try_for_each(|_| step(&mut terrain))
        })?;
        // Rapier may let a few through its hollow ground.
        self.check(&terrain, 20).map(|()| micros / f64::from(TICKS))
    }

    fn count(&self) -> usize {
        self.lattice.iter().product::<i32>() as usize
    }

    fn start(&self, motion: Motion) -> Result<Terrain<N>> {
        let size: [i32; N] = from_fn(|axis| (self.lattice[axis] + 1) * self.spacing + if axis == 1 { RIM } else { 0 });
        let mut terrain = Terrain::bounded(size)?;
        terrain.configure(|settings| {
            (settings.motion, settings.breaking, settings.max_pieces) = (motion, false, u32::MAX)
        })?;
        let ground = |cell: [i32; N]| {
            let along = |axis: usize| {
                let (place, middle) = (f64::from(cell[axis]), f64::from(size[axis]) / 2.0);
                24.0 * ((place - middle) / middle).powi(2) + 4.0 * (place / 7.0).sin() + 1.5 * (place / 1.7).sin()
            };
            let height = 12.0 + (0..N).step_by(2).map(along).sum::<f64>() / (N - 1) as f64;
            if f64::from(cell[1]) < height { MaterialId::STONE } else { MaterialId::AIR }
        };
        terrain.write_cells(Grid::from_fn(
            Region::of_size(from_fn(|axis| if axis == 1 { RIM } else { size[axis] })),
            ground,
        )?)?;

        let mut n = Numbers::new();
        for place in Region::of_size(self.lattice).cells() {
            let balls = [0; 3].map(|_| {
                let center: [f64; N] = from_fn(|_| f64::from(n.below(2 * self.offset + 1) - self.offset) / 10.0);
                (center, f64::from(self.radius - n.below(self.radius / 5)) / 10.0)
            });
            let is_inside = |cell: [i32; N]| {
                let covers = |center: [f64; N], radius: f64| {
                    (0..N).map(|axis| (f64::from(cell[axis]) - center[axis]).powi(2)).sum::<f64>() <= radius * radius
                };
                // A ball in the middle holds the three together.
                balls.iter().any(|&(center, radius)| covers(center, radius))
                    || covers([0.0; N], f64::from(self.offset) / 10.0)
            };
            let around = Region::of_cell([0; N]).grown(self.spacing / 2 - 1);
            let cells =
                Grid::from_fn(around, |cell| if is_inside(cell) { MaterialId::STONE } else { MaterialId::AIR })?;
            let center: [i32; N] = from_fn(|axis| (place[axis] + 1) * self.spacing + if axis == 1 { RIM } else { 0 });
            terrain.spawn_debris(Shape::stamp_centered(Stamp::new(cells), center), [0; N])?;
        }
        let cells: u64 = terrain.all_debris().map(|piece| piece.tally().total()).sum();
        expect_near("cells in a piece", cells as f64 / self.count() as f64, self.usual_cells, 0.1).map(|()| terrain)
    }

    /// All are still bodies, and lie in a pile that is neither hollow nor squashed.
    fn check(&self, terrain: &Terrain<N>, may_be_lost: usize) -> Result<()> {
        let heights: Vec<_> =
            terrain.all_debris().map(|piece| piece.latest_pose().position[1]).filter(|&y| y > 0.0).collect();
        expect(
            &format!("{} pieces are left", heights.len()),
            (self.count() - may_be_lost..=self.count()).contains(&heights.len()),
            true,
        )?;
        let floor: f64 = (0..N).step_by(2).map(|axis| f64::from(terrain.region().size()[axis])).product();
        let solid_depth = self.usual_cells * self.count() as f64 / floor;
        let depth = 2.0 * (heights.iter().sum::<f64>() / heights.len() as f64 - 20.0);
        expect(&format!("the pile is {depth:.0} deep"), (solid_depth..3.5 * solid_depth).contains(&depth), true)?;
        expect("the ledger holds", terrain.ledger().is_balanced(), true)
    }
}

pub const HOUSE_SIZE: [i32; 3] = [64, 54, 64];

/// A hollow house of two storeys, with windows.
pub fn house() -> Result<Stamp<3>> {
    Ok(Stamp::new(Grid::from_fn(Region::of_size(HOUSE_SIZE), |[x, y, z]| {
        let is_wall = !(2..62).contains(&x) || !(2..62).contains(&z);
        let is_window = (8..18).contains(&(y % 26)) && [x, z].iter().any(|place| (6..10).contains(&(place % 16)));
        match y % 26 {
            ..2 => MaterialId::STONE,
            _ if is_wall && is_window => MaterialId::GLASS,
            _ if is_wall => MaterialId::BRICK,
            _ => MaterialId::AIR,
        }
    })?))
}

/// The slowest tick from the cut that drops one house on another until all is quiet.
fn wreck() -> Result<f64> {
    const FALL: i32 = 40;
    let mut terrain = Terrain3::bounded([256, 192, 256])?;
    terrain.fill(Shape::cuboid([0, 0, 0], [256, 4, 256]), MaterialId::STONE)?;
    let house = house()?;
    let top = 4 + HOUSE_SIZE[1];
    let cells = terrain.stamp(Shape::stamp(house.clone(), [90, 4, 90]))?.added.total();
    expect_near("cells in a house", cells as f64, 50_000.0, 0.05)?;
    terrain.stamp(Shape::stamp(house, [108, top + FALL, 101]))?;
    let post = Shape::cuboid([168, 4, 160], [170, top + FALL, 162]);
    terrain.fill(post.clone(), MaterialId::WOOD)?;
    terrain.mark_start();
    terrain.carve(post)?;

    let (worst, _) = time_on(2, || {
        let (mut worst, mut broken) = (0.0, 0);
        for _ in 0..1800 {
            let (is_quiet, micros) = time(|| {
                terrain.tick();
                Ok(terrain.is_quiet())
            })?;
            worst = f64::max(worst, micros);
            for event in terrain.events() {
                if let TerrainEvent::Struck(struck) = event {
                    broken += struck.broken.total();
                }
            }
            if is_quiet {
                return expect(&format!("{broken} cells broke, which is enough"), broken > 2000, true).map(|()| worst);
            }
        }
        Err("the wreck does not come to rest".into())
    })?;
    let lower = terrain.copy_cells(Region::new([90, 4, 90], [154, top, 154]))?.cell_count();
    let upper = terrain.all_debris().map(|piece| piece.tally().total()).max().unwrap_or(0);
    expect(&format!("both houses broke, leaving {lower} and {upper} cells"), lower.max(upper) < cells - 500, true)?;
    expect("the ledger holds", terrain.ledger().is_balanced(), true).map(|()| worst)
}
