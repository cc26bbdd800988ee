//! What grows, as data.

use serde::{Deserialize, Serialize};

use super::Tree;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::data::grid::Grid;
use crate::data::material::{MaterialFilter, MaterialId, Materials, Phase, Renumbering};

/// The rules by which things grow. By default nothing grows.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::growth::{Growth, Turf};
///
/// let mut terrain = Terrain2::bounded([256, 128])?;
/// let moss = terrain.define_material(MaterialDef::new("moss", [70, 110, 60]))?;
/// let mut growth = Growth::standard(1)?;
/// growth.turfs.push(Turf::new(moss, MaterialId::STONE, 60.0));
/// terrain.set_growth(growth)?;
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Growth<const N: usize> {
    /// What spreads over the ground.
    pub turfs: Vec<Turf>,
    /// What comes up from the ground.
    pub plants: Vec<Plant<N>>,
    /// What a cell can be under and still be open to the sky. The default is gases, leaves and saplings.
    pub see_through: MaterialFilter,
    /// The seconds for which a chunk has to be loaded before anything grows in it. A chunk that nothing has grown in
    /// need not be kept, so someone who passes quickly leaves no chunks to keep. The default is 15.
    pub delay: f64,
    /// How many times faster everything grows. It divides every time in the rules, the delay too. The default is 1.
    pub speed: f64,
}

/// A material that spreads over a soil that is open to the sky, and turns back into it when covered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turf {
    /// The material that spreads.
    pub material: MaterialId,
    /// The material that the turf spreads over.
    pub soil: MaterialId,
    /// The mean time after which a cell of turf tries a neighbor, or finds that it is covered.
    pub seconds: f64,
    /// How many cells deep the turf lies, from 1 to 64. It climbs steps of twice its depth. The default is 1.
    pub depth: u8,
}

/// Something that grows from a cell of `seed` in stages.
///
/// Cells have no age, so the seed stays at the root until the last stage, and the stage is told by
/// the stem. A game can start a plant by putting the seed on the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plant<const N: usize> {
    /// The material of the cell that the plant grows from.
    pub seed: MaterialId,
    /// The material whose cells may touch other solids. The plant grows only where its other cells would touch none,
    /// so that it falls when it is cut.
    pub stem: MaterialId,
    /// The plant's cells at each stage. A stage has the root at cell zero, and more stem cells than the stage before.
    pub stages: Vec<Grid<N>>,
    /// The mean time of a stage.
    pub seconds: f64,
    /// Where seeds appear by themselves. The default is nowhere.
    pub sprouting: Option<Sprouting>,
}

/// How the seeds of a [`Plant`] appear: on a soil that is open to the sky, with room to grow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sprouting {
    /// The material that seeds appear on.
    pub soil: MaterialId,
    /// The mean time until a seed appears, for each cell of the soil.
    pub seconds: f64,
    /// A seed appears only where no stem or seed is within this many cells along each axis.
    pub spacing: u8,
}

impl<const N: usize> Default for Growth<N> {
    fn default() -> Self {
        let see_through = MaterialFilter::only([MaterialId::LEAVES, MaterialId::SAPLING]).with_phase(Phase::Gas);
        Self { turfs: Vec::new(), plants: Vec::new(), see_through, delay: 15.0, speed: 1.0 }
    }
}

impl<const N: usize> Growth<N> {
    /// Grass on dirt, and saplings on grass that become trees. `scale` is the cells along the side
    /// of a block, from 1 to 16, as for [`Archipelago`](crate::generate::Archipelago::with_scale).
    pub fn standard(scale: u32) -> Result<Self> {
        check_scale(scale).map(|scale| Self::at_scale(scale.into()))
    }

    pub(crate) fn at_scale(scale: i32) -> Self {
        let stages =
            [(2, 1.2), (4, 2.0), (7, 3.0)].map(|(trunk, crown)| Tree { trunk, crown, pointed: false }.grid(scale));
        let mut tree = Plant::new(MaterialId::SAPLING, MaterialId::WOOD, stages.into(), 20.0);
        let seconds = if N == 2 { 1500.0 } else { 24_000.0 * f64::from(scale) } * f64::from(scale);
        tree.sprouting = Some(Sprouting::new(MaterialId::GRASS, seconds, 9 * scale as u8));
        let grass = Turf { depth: scale as u8, ..Turf::new(MaterialId::GRASS, MaterialId::DIRT, 8.0) };
        Self { turfs: vec![grass], plants: vec![tree], ..Self::default() }
    }

    pub(crate) fn validate(&self, materials: &Materials) -> Result<()> {
        error::not_negative("growth's delay", self.delay)?;
        error::positive("growth's speed", self.speed)?;
        for turf in &self.turfs {
            turf.validate(materials)?;
        }
        for plant in &self.plants {
            plant.validate(materials)?;
        }
        Ok(())
    }

    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        self.see_through = self.see_through.renumbered(ids);
        for turf in &mut self.turfs {
            turf.material = ids.of(turf.material);
            turf.soil = ids.of(turf.soil);
        }
        for plant in &mut self.plants {
            plant.seed = ids.of(plant.seed);
            plant.stem = ids.of(plant.stem);
            for stage in &mut plant.stages {
                *stage = stage.renumbered(ids);
            }
            if let Some(sprouting) = &mut plant.sprouting {
                sprouting.soil = ids.of(sprouting.soil);
            }
        }
    }
}

impl Turf {
    /// A turf one cell deep.
    pub const fn new(material: MaterialId, soil: MaterialId, seconds: f64) -> Self {
        Self { material, soil, seconds, depth: 1 }
    }

    pub(crate) fn validate(&self, materials: &Materials) -> Result<()> {
        error::positive("a turf's seconds", self.seconds)?;
        error::require((1..=64).contains(&self.depth), "a turf's depth", self.depth, "from 1 to 64")?;
        can_grow(materials, self.material)?;
        can_grow(materials, self.soil)
    }
}

impl<const N: usize> Plant<N> {
    /// A plant that grows only where it is put.
    pub fn new(seed: MaterialId, stem: MaterialId, stages: Vec<Grid<N>>, seconds: f64) -> Self {
        Self { seed, stem, stages, seconds, sprouting: None }
    }

    pub(crate) fn validate(&self, materials: &Materials) -> Result<()> {
        error::positive("a plant's seconds", self.seconds)?;
        error::positive("a plant's number of stages", self.stages.len() as f64)?;
        can_grow(materials, self.seed)?;
        can_grow(materials, self.stem)?;
        // The root does not count, because the seed is there.
        let mut stem_before = 1;
        for stage in &self.stages {
            let reach = stage.region().min.into_iter().chain(stage.region().max).map(i32::abs).fold(0, i32::max);
            error::at_most("cells from a plant's root", reach as u64, limits::PLANT_REACH)?;
            let cells = stage.validate(materials)?.count(self.stem);
            if stage.get([0; N]).material != self.stem || cells <= stem_before {
                let stem = materials.get(self.stem)?;
                return Err(stem.problem("must be at cell zero of each stage, and have more cells each time"));
            }
            stem_before = cells;
        }
        let Some(sprouting) = self.sprouting else { return Ok(()) };
        error::positive("sprouting's seconds", sprouting.seconds)?;
        can_grow(materials, sprouting.soil)
    }
}

impl Sprouting {
    /// Seeds on a soil, after this many seconds for each of its cells, and this far from others.
    pub const fn new(soil: MaterialId, seconds: f64, spacing: u8) -> Self {
        Self { soil, seconds, spacing }
    }
}

/// Checks a scale, which is the number of cells along the side of a block.
pub(crate) fn check_scale(scale: u32) -> Result<u8> {
    error::require((1..=16).contains(&scale), "the scale", scale, "from 1 to 16")?;
    Ok(scale as u8)
}

fn can_grow(materials: &Materials, id: MaterialId) -> Result<()> {
    let material = materials.get(id)?;
    if id == MaterialId::AIR { Err(material.problem("cannot grow, or be grown on")) } else { Ok(()) }
}
