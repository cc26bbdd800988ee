//! Routes through caves, beside A* from `pathfinding` over the same moves.

use std::array::from_fn;
use std::rc::Rc;

use landslip::character::MobSettings;
use landslip::path::{Pathfinder, RouteEnd};
use landslip::prelude::*;
use pathfinding::directed::astar::astar;

use crate::harness::{Benchmark, Result, Side, expect, sides, time};
use crate::input::Numbers;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("path-2d", 10.0, || Caves::dug([2048, 768], CharacterSettings::platformer(), 60)?.sides()),
    Benchmark::timed("path-3d", 10.0, || Caves::dug([384, 64, 384], CharacterSettings::first_person(), 120)?.sides()),
];

const PATHS: usize = 1000;
const STRIDES: usize = 100;

struct Caves<const N: usize> {
    terrain: Terrain<N>,
    character: CharacterSettings<N>,
    /// The two ends of each path, and the ball that is carved after it.
    trips: Vec<([[f64; N]; 2], Shape<N>)>,
}

impl<const N: usize> Caves<N> {
    /// Winding tunnels in stone, each of which branches off an earlier one. Their radius is 1.4 times the character's height.
    fn dug(size: [i32; N], character: CharacterSettings<N>, tunnels: usize) -> Result<Self> {
        let (mut terrain, mut n) = (Terrain::bounded(size)?, Numbers::new());
        terrain.configure(|settings| settings.detach = false)?;
        terrain.deposit(Shape::cuboid([0; N], size), MaterialId::STONE)?;
        let radius = 1.4 * character.size[1];
        let mut centers = vec![size.map(|side| f64::from(side) / 2.0)];
        for _ in 0..tunnels {
            let mut at = centers[n.below(centers.len() as i32) as usize];
            let (mut heading, mut slope) = (f64::from(n.below(628)) / 100.0, 0.0);
            for _ in 0..STRIDES {
                heading += f64::from(n.below(41) - 20) / 100.0;
                slope = (slope + f64::from(n.below(41) - 20) / 100.0).clamp(-0.5, 0.5);
                let way = [if N == 2 { heading.cos().signum() } else { heading.cos() }, slope, heading.sin()];
                let inside = |axis: usize, part: f64| part.clamp(2.0 * radius, f64::from(size[axis]) - 2.0 * radius);
                at = from_fn(|axis| inside(axis, at[axis] + way[axis] * radius / 2.0));
                terrain.carve(Shape::ball(at, radius))?;
                centers.push(at);
            }
        }

        let mut caves = Self { terrain: terrain.clone(), character, trips: Vec::new() };
        let mut pathfinder = caves.pathfinder()?;
        while caves.trips.len() < PATHS {
            let [from, to, edit] = [(); 3].map(|()| centers[n.below(centers.len() as i32) as usize]);
            let route = pathfinder.find(&terrain, from, to, u32::MAX)?;
            if let [first, .., last] = route.waypoints()
                && route.end() == RouteEnd::Goal
                && (200..=1000).contains(&route.waypoints().len())
            {
                // Anywhere in a tunnel's wall, floor or roof.
                let center = edit.map(|part| part + radius * f64::from(n.below(201) - 100) / 100.0);
                let hole = Shape::ball(center, radius / 2.0);
                terrain.carve(hole.clone())?;
                caves.trips.push(([first.position, last.position], hole));
            }
        }
        Ok(caves)
    }

    fn pathfinder(&self) -> Result<Pathfinder<N>> {
        Ok(Pathfinder::new(self.character.clone(), MobSettings::for_character(&self.character))?)
    }

    fn sides(self) -> Result<[Side; 2]> {
        let prices = Rc::new(self.run(ours)?.0);
        expect("paths that are found", prices.iter().flatten().count(), PATHS)?;
        let caves = Rc::new(self);
        let side = |search: Search<N>| {
            let (caves, prices) = (caves.clone(), prices.clone());
            move || {
                let (found, micros) = caves.run(search)?;
                found.iter().zip(&*prices).try_for_each(|(found, price)| expect("a path's price", found, price))?;
                Ok(micros / PATHS as f64)
            }
        };
        sides(side(ours), side(peer))
    }

    /// Starts with a pathfinder that knows nothing.
    fn run(&self, search: Search<N>) -> Result<(Vec<Option<u32>>, f64)> {
        let (mut terrain, mut pathfinder) = (self.terrain.clone(), self.pathfinder()?);
        let trip = |(ends, edit): &([[f64; N]; 2], Shape<N>)| {
            let price = search(&mut pathfinder, &terrain, *ends)?;
            terrain.carve(edit.clone())?;
            Ok(price)
        };
        time(|| self.trips.iter().map(trip).collect())
    }
}

/// The price of the path between two points, if there is one.
type Search<const N: usize> = fn(&mut Pathfinder<N>, &Terrain<N>, [[f64; N]; 2]) -> Result<Option<u32>>;

fn ours<const N: usize>(
    pathfinder: &mut Pathfinder<N>,
    terrain: &Terrain<N>,
    [from, to]: [[f64; N]; 2],
) -> Result<Option<u32>> {
    let route = pathfinder.find(terrain, from, to, u32::MAX)?;
    Ok((route.end() == RouteEnd::Goal).then(|| route.waypoints().iter().map(|waypoint| waypoint.cost).sum()))
}

/// It has the same estimate as ours, and takes its moves from a pathfinder that remembers them.
fn peer<const N: usize>(
    pathfinder: &mut Pathfinder<N>,
    terrain: &Terrain<N>,
    ends: [[f64; N]; 2],
) -> Result<Option<u32>> {
    // A position is in whole halves of a cell.
    let key = |position: [f64; N]| position.map(|part| (2.0 * part) as i32);
    let [from, to] = ends.map(key);
    let moves = |place: &[i32; N]| {
        let moves = pathfinder.moves_from(terrain, place.map(|part| f64::from(part) / 2.0)).unwrap_or_default();
        moves.into_iter().map(|next| (key(next.position), next.cost))
    };
    let estimate = |place: &[i32; N]| {
        let [x, y, z] = from_fn(|axis| if axis < N { place[axis].abs_diff(to[axis]) / 2 } else { 0 });
        16 * x.max(z) + 7 * x.min(z) + 4 * y
    };
    Ok(astar(&from, moves, estimate, |place| *place == to).map(|(_, price)| price))
}
