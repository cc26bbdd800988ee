//! Scenes: a terrain, and what happens to it.

mod events;
mod materials;
mod settings;
mod shapes;
mod terrain;
mod text;
mod values;

use std::io::Read;
use std::path::{Path, PathBuf};

use landslip::{Command, Grid, Materials, Terrain};
use landslip_io::MaterialTable;

use crate::barrage;
use crate::error::{Error, Result};
use crate::map::{self, Map};
use values::{Source, Table};

/// The most ticks that a scene may run: 46 hours of game time.
pub const MAX_TICKS: u64 = 10_000_000;
const DEFAULT_TICKS: u64 = 600;
const MAX_SCENE_BYTES: u64 = 1 << 24;

/// A terrain, and the commands that it is to get.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene<const N: usize> {
    /// The file that it came from.
    pub path: PathBuf,
    /// The terrain: at its start, or after [`run`](Self::run) at its end.
    pub terrain: Terrain<N>,
    /// How many ticks it runs.
    pub ticks: u64,
    /// In the order in which they happen.
    pub cues: Vec<Cue<N>>,
}

/// A command, and when it happens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cue<const N: usize> {
    /// It happens at the start of this tick of the run, counted from 0.
    pub tick: u64,
    /// What happens.
    pub command: Command<N>,
}

/// A scene of either dimension.
#[derive(Clone, Debug)]
pub enum AnyScene {
    /// 2D.
    Flat(Scene<2>),
    /// 3D.
    Deep(Scene<3>),
}

impl AnyScene {
    /// Reads a .toml scene, or makes one that shells a .png or .vox map.
    pub fn load(path: &Path) -> Result<Self> {
        match map::extension(path).as_str() {
            "toml" => Self::parse(&read_text(path)?, path),
            "png" | "vox" => {
                let mut materials = Materials::default();
                Ok(match Map::read(path, &MaterialTable::default(), &mut materials)? {
                    Map::Flat(grid) => Self::Flat(Scene::shelling(path, &grid, materials)?),
                    Map::Deep(grid) => Self::Deep(Scene::shelling(path, &grid, materials)?),
                })
            }
            _ => Err(map::wrong_extension(path, "what can be run", "a .toml scene, or a .png or .vox map")),
        }
    }

    /// Reads a scene's text. Errors name `path`, and the scene's own paths are relative to it.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let source = Source::new(text, path);
        let document = source.parse()?;
        let keys = ["ticks", "seed", "terrain", "support", "debris", "flow", "material", "reaction", "fill", "event"];
        let top = source.top(&document).with_keys(&keys)?;
        let mut materials = materials::read(&top)?;
        Ok(match terrain::read(&top, &mut materials)? {
            Map::Flat(grid) => Self::Flat(Scene::read(&top, &grid, materials)?),
            Map::Deep(grid) => Self::Deep(Scene::read(&top, &grid, materials)?),
        })
    }
}

impl<const N: usize> Scene<N> {
    fn read(top: &Table, grid: &Grid<N>, materials: Materials) -> Result<Self> {
        let ticks = top.optional("ticks", |ticks| ticks.whole(0..=MAX_TICKS))?.unwrap_or(DEFAULT_TICKS);
        let mut terrain = Terrain::from_grid(grid, materials)?;
        settings::read(top, &mut terrain)?;
        // All is read before anything is built, so that a mistake is reported at once.
        let mut reader = events::Reader::new(&terrain)?;
        let fills = top.each("fill", |fill| reader.fill(fill))?;
        let mut cues = top.each("event", |event| reader.event(event))?;
        cues.sort_by_key(|cue| cue.tick);
        for fill in &fills {
            terrain.apply(fill)?;
        }
        terrain.mark_start();
        Ok(Self { path: top.path().into(), terrain, ticks, cues })
    }

    fn shelling(path: &Path, grid: &Grid<N>, materials: Materials) -> Result<Self> {
        let mut terrain = Terrain::from_grid(grid, materials)?;
        let cues = barrage::prepare(&mut terrain)?;
        Ok(Self { path: path.into(), terrain, ticks: DEFAULT_TICKS, cues })
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_SCENE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::in_file(path, cause))? as u64 > MAX_SCENE_BYTES {
        return Err(Error::in_file(path, "too large: the limit for a scene is 16 MiB"));
    }
    text::decode(&bytes).ok_or_else(|| Error::in_file(path, "this is not a scene: it is not text"))
}
