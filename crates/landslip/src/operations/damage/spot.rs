//! The damage around the point where a blow lands.

use super::{Damage, into_chunks, is_breakable, roughness, usual_chunk};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Probe, Region};
use crate::data::material::{MaterialDef, MaterialFilter, Materials, Phase};

// Each price is the energy that lifts the cell through this share of one of its material's strengths.
/// Of its compression, to crush it to dust.
const CRUSHING: f64 = 0.12;
/// Of its tension, to crack it off something that is not held all round.
const CRACKING: f64 = 0.08;
/// Of its tension, for each cell of thickness, to punch it out of a wall.
const PUNCHING: f64 = 0.02;
/// Of its tension, or half that of its compression, which it takes up without harm.
const GIVE: f64 = 0.01;

/// The least share of its price that a cracked cell costs.
const GREATEST_DISCOUNT: f64 = 0.25;

/// A wall is no thicker than this.
const THICKEST_WALL: i32 = 24;
/// What is solid in less than this share of the cells around a blow cracks, even if it is terrain.
const LOOSELY_HELD: f64 = 0.3;
/// The share of a blow that crushes, where the rest cracks.
const ON_CRUSHING: f64 = 0.3;
/// A brittle piece yields as if it were this share as strong.
const BRITTLE_RESISTANCE: f64 = 0.5;
/// The share of what is punched out that is dust.
const PUNCHED_DUST: f64 = 0.2;
/// A blow spares what is this many times stronger than what it lands on: the trunk in a crown, the frame of a pane.
const STRONGER: f64 = 6.0;
/// How much the distance of a cell from a blow is taken to vary.
const RAGGEDNESS: f64 = 0.2;

/// Where a blow meets a grid.
pub(crate) struct Spot<'a, const N: usize> {
    grid: &'a Grid<N>,
    materials: &'a Materials,
    gravity: f64,
    point: Vector<N>,
    /// The unit vector into the grid.
    direction: Vector<N>,
    pub byte: u8,
    /// How far the cells go on that way, if they end soon and have nothing behind them.
    thickness: Option<f64>,
    is_breakable: bool,
    /// What is outside this is a wall.
    open: Region<N>,
}

/// The part of a blow that falls to one of its two sides.
pub(crate) struct Hit {
    pub energy: f64,
    /// The radius of the hole that would let the other side through.
    pub clearance: f64,
    /// The energy that each unit of mass takes along, when it is punched out and when it is cracked off.
    pub punched_energy: f64,
    pub cracked_energy: f64,
    /// Whether the grid is a piece, which nothing holds together from outside.
    pub is_loose: bool,
    /// Whether it is a game's hammer or bullet, whose dent may be of any size.
    pub is_pointed: bool,
    pub random: Random,
}

struct Near<const N: usize> {
    distance: f64,
    cell: IVector<N>,
    byte: u8,
}

impl<'a, const N: usize> Spot<'a, N> {
    /// No blow crushes cells further from it than this, or punches them twice as far. A greater one goes on in the next tick.
    pub const REACH: f64 = if N == 2 { 24.0 } else { 11.0 };

    /// The solid cell nearest to a point, within `reach` cells along each axis, and how far its center is.
    pub fn nearest_cell(grid: &Grid<N>, point: Vector<N>, reach: i32) -> Option<(f64, IVector<N>)> {
        let mut solid = Probe::new(grid, &MaterialFilter::SOLID);
        if solid.has(point.floor()) {
            return Some((0.0, point.floor()));
        }
        let cells = Region::of_cell(point.floor()).grown(reach).iter().filter(|&cell| solid.has(cell));
        cells.map(|cell| (cell.center().distance(point), cell)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// `None` if there is no solid cell at the point. What is outside `open` backs up what is inside.
    pub fn new(
        grid: &'a Grid<N>,
        materials: &'a Materials,
        (point, direction): (Vector<N>, Vector<N>),
        open: &Region<N>,
        gravity: f64,
    ) -> Option<Self> {
        let (_, entry) = Self::nearest_cell(grid, point + direction * 0.5, 1)?;
        let mut solid = Probe::new(grid, &MaterialFilter::SOLID);
        let behind = |cells: i32| (entry.center() + direction * f64::from(cells)).floor();
        let end = (1..=THICKEST_WALL).find(|&cells| !solid.has(behind(cells)));
        let thickness = end.filter(|&cells| open.contains(behind(cells)) && grid.has_loaded_cell(behind(cells)));
        Some(Self {
            grid,
            materials,
            gravity,
            point,
            direction,
            byte: grid.packed(entry).byte,
            is_breakable: is_breakable(grid.packed(entry), materials),
            thickness: thickness.map(f64::from),
            open: *open,
        })
    }

    /// The energy that it takes up without harm, when `cells` of it share the blow. A wall has only so many under a
    /// striker of some `clearance`.
    pub fn give(&self, cells: f64, clearance: Option<f64>) -> f64 {
        let material = self.materials.of(self.byte);
        if !self.is_breakable {
            return f64::INFINITY;
        }
        let under = self.thickness.zip(clearance).map(|(thickness, radius)| thickness * cross_section::<N>(radius));
        let height = GIVE * material.strength.tension.min(material.strength.compression / 2.0);
        self.weight(material) * height * under.map_or(cells, |under| under.min(cells))
    }

    /// The price of a cell, by which to tell which of two things yields. Only the larger can be a wall.
    pub fn resistance(&self, may_be_a_wall: bool, is_loose: bool) -> f64 {
        let material = self.materials.of(self.byte);
        match self.thickness.filter(|_| may_be_a_wall) {
            Some(thickness) => self.punching_price(material, thickness),
            None if is_loose && is_brittle(material) => BRITTLE_RESISTANCE * self.crushing_price(material),
            None => self.crushing_price(material),
        }
    }

    pub fn damage(&self, hit: &Hit) -> Damage<N> {
        self.thickness.and_then(|thickness| self.punch(thickness, hit)).unwrap_or_else(|| self.crush(hit))
    }

    /// A hole right through, or `None` if the blow is too weak for the narrowest.
    fn punch(&self, thickness: f64, hit: &Hit) -> Option<Damage<N>> {
        let price =
            |material: &MaterialDef| self.punching_price(material, thickness) + material.density * hit.punched_energy;
        let narrowest = (thickness / 2.0).max(0.5);
        if hit.energy < price(self.materials.of(self.byte)) * thickness * cross_section::<N>(narrowest) {
            return None;
        }
        let widest = hit.clearance.max(narrowest + 0.5).min(2.0 * Self::REACH);
        let middle = self.point + self.direction * (thickness / 2.0);
        let mut near = self.cells_near(middle, 1.5 * widest + thickness / 2.0, hit.random, |offset| {
            let depth = offset.dot(self.direction);
            let across = offset - self.direction * depth;
            let aside = across.length();
            // The hole is a cone that is wider where it comes out.
            (depth.abs() <= (thickness + aside) / 2.0 + 1.0)
                .then(|| (aside - 0.2 * (depth + thickness / 2.0).clamp(0.0, thickness), across))
        });
        near.truncate(near.partition_point(|near| near.distance <= widest));
        // The floor that a wall stands on goes on before and behind it, and is no part of the hole.
        let (mut solid, across) = (Probe::new(self.grid, &MaterialFilter::SOLID), self.direction * (thickness + 1.0));
        near.retain(|near| ![across, -across].into_iter().all(|step| solid.has((near.cell.center() + step).floor())));
        let (count, spent) = self.affordable(&near, hit.energy, price);
        let cells: Vec<_> = near[..count].iter().map(|near| near.cell).collect();
        let (dust, rest) = cells.split_at((PUNCHED_DUST * count as f64) as usize);
        let (chunks, gave_way) = (into_chunks(rest, &mut { hit.random }), count == near.len());
        (count > 0).then(|| Damage { dust: dust.to_vec(), chunks, spent, gave_way, is_through: true })
    }

    fn crush(&self, hit: &Hit) -> Damage<N> {
        let crushing = |material: &MaterialDef| self.crushing_price(material) + material.density * hit.cracked_energy;
        // A greater blow breaks off greater chunks, which have less crack for each cell.
        let material = self.materials.of(self.byte);
        let chunks =
            hit.energy / (self.weight(material) * CRACKING * material.strength.tension * usual_chunk::<N>() as f64);
        let discount = (2.0 / chunks).sqrt().clamp(GREATEST_DISCOUNT, 1.0);
        let cracking = |material: &MaterialDef| {
            let price = self.weight(material) * CRACKING * material.strength.tension * discount;
            price.min(self.crushing_price(material)) + material.density * hit.cracked_energy
        };
        // Smaller chips are not worth the work.
        let least_chip = 4 * N * (N - 1);
        if hit.energy < (2.0 * least_chip as f64 * cracking(material)).min(least_chip as f64 / 2.0 * crushing(material))
        {
            return Damage::default();
        }

        let can_crack = cracking(material) < crushing(material);
        let mut radius = Self::REACH / 4.0;
        loop {
            let mut near = self.cells_near(self.point, radius * (1.0 + RAGGEDNESS), hit.random, |offset| {
                Some((offset.length(), offset.at_most(radius / 2.0)))
            });
            near.truncate(near.partition_point(|near| near.distance <= radius));
            let cracks = can_crack && (hit.is_loose || self.solid_share(radius) < LOOSELY_HELD);
            let (crushed, on_crushing) =
                self.affordable(&near, if cracks { ON_CRUSHING * hit.energy } else { hit.energy }, crushing);
            let (cracked, on_cracking) =
                self.affordable(&near[crushed..], if cracks { hit.energy - on_crushing } else { 0.0 }, cracking);
            let gave_way = crushed + cracked == near.len();
            if gave_way && radius < Self::REACH {
                radius *= 2.0;
                continue;
            }
            // A dent of a cell or two would look like nothing, and yet catch a corner.
            if !gave_way && !hit.is_pointed && crushed + cracked < least_chip / 2 {
                return Damage::default();
            }
            let cells: Vec<_> = near[..crushed + cracked].iter().map(|near| near.cell).collect();
            return Damage {
                dust: cells[..crushed].to_vec(),
                chunks: into_chunks(&cells[crushed..], &mut { hit.random }),
                spent: on_crushing + on_cracking,
                gave_way: gave_way && !cells.is_empty(),
                is_through: false,
            };
        }
    }

    /// The share of the cells within `radius` of it that are solid, or in a wall. Paving on bedrock is well held.
    fn solid_share(&self, radius: f64) -> f64 {
        let (mut solid, mut counts) = (Probe::new(self.grid, &MaterialFilter::SOLID), [0, 0]);
        let around = Region::of_cell(self.point.floor()).grown(math::ceil(radius));
        for cell in around.iter().filter(|cell| (cell.center() - self.point).length_squared() <= radius * radius) {
            let is_in_wall = !self.open.contains(cell.with(Y, cell[Y].min(self.open.max[Y] - 1)));
            counts[usize::from(is_in_wall || solid.has(cell))] += 1;
        }
        f64::from(counts[1]) / f64::from(counts[0] + counts[1])
    }

    /// The destructible solid cells within `reach` of a center that `distance` admits, by their offsets, nearest first.
    fn cells_near(
        &self,
        center: Vector<N>,
        reach: f64,
        random: Random,
        distance: impl Fn(Vector<N>) -> Option<(f64, Vector<N>)>,
    ) -> Vec<Near<N>> {
        let mut near = Vec::new();
        let strongest = STRONGER * self.crushing_price(self.materials.of(self.byte));
        self.grid.each_cell(&Region::of_cell(center.floor()).grown(math::ceil(reach)), |cell, contents| {
            let (material, offset) = (self.materials.of(contents.byte), cell.center() - center);
            if material.phase == Phase::Solid
                && is_breakable(contents, self.materials)
                && self.crushing_price(material) <= strongest
                && offset.length_squared() <= reach * reach
                && let Some((distance, place)) = distance(offset)
            {
                near.push(Near {
                    distance: distance * (1.0 + RAGGEDNESS * roughness(random, place.floor())),
                    cell,
                    byte: contents.byte,
                });
            }
        });
        near.sort_unstable_by(|a, b| math::order(a.distance, b.distance).then(a.cell.cmp(&b.cell)));
        near
    }

    /// How many of the first cells a budget pays for, and what they cost.
    fn affordable(&self, cells: &[Near<N>], budget: f64, price: impl Fn(&MaterialDef) -> f64) -> (usize, f64) {
        let mut spent = 0.0;
        for (count, near) in cells.iter().enumerate() {
            let with_it = spent + price(self.materials.of(near.byte));
            if with_it > budget {
                return (count, spent);
            }
            spent = with_it;
        }
        (cells.len(), spent)
    }

    fn weight(&self, material: &MaterialDef) -> f64 {
        material.density * self.gravity
    }

    fn crushing_price(&self, material: &MaterialDef) -> f64 {
        self.weight(material) * CRUSHING * material.strength.compression
    }

    fn punching_price(&self, material: &MaterialDef, thickness: f64) -> f64 {
        (self.weight(material) * PUNCHING * material.strength.tension * thickness).min(self.crushing_price(material))
    }
}

/// Whether it cracks far more readily than it is crushed, as masonry does and wood does not.
fn is_brittle(material: &MaterialDef) -> bool {
    CRACKING * material.strength.tension < BRITTLE_RESISTANCE * CRUSHING * material.strength.compression
}

/// The width of a hole in 2D, and its area in 3D.
fn cross_section<const N: usize>(radius: f64) -> f64 {
    if N == 2 { 2.0 * radius } else { std::f64::consts::PI * radius * radius }
}
