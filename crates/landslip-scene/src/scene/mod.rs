//! Scenes: a terrain, and what happens to it.

mod colors;
mod events;
mod light;
mod materials;
mod replay;
mod settings;
mod shapes;
mod terrain;
mod values;
mod view;
mod walkers;

use std::io::Read;
use std::path::{Path, PathBuf};

use landslip::{Materials, Terrain};
use landslip_io::MaterialTable;
use landslip_net::Playback;

use crate::barrage;
use crate::cue::Cue;
use crate::error::{Error, Result};
use crate::map::{self, AnyMap, Map, MapFormat};
pub use light::SceneLight;
use values::{Source, Table};
pub use walkers::{Walker, game_data_with_walkers};

/// The most ticks that a scene may run: 46 hours of game time.
pub const MAX_TICKS: u64 = 10_000_000;
const DEFAULT_TICKS: u64 = 600;
const MAX_SCENE_BYTES: u64 = 1 << 24;

/// A terrain, and the commands that it is to get.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene<const N: usize> {
    /// The file that the scene came from.
    pub path: PathBuf,
    /// Every file that was read for the scene: its own, and its map, masks, textures and edit list.
    pub inputs: Vec<PathBuf>,
    /// The input that is a saved world, if the scene goes on with a saved world.
    pub world_file: Option<PathBuf>,
    /// The terrain: at its start, or after [`run`](Self::run) at its end.
    pub terrain: Terrain<N>,
    /// How many ticks the scene runs.
    pub ticks: u64,
    /// The commands, in the order in which they happen.
    pub cues: Vec<Cue<N>>,
    /// Each walker and each mob takes a step after each tick.
    pub walkers: Vec<Walker<N>>,
    /// How its pictures are lit, or `None` for evenly.
    pub light: Option<SceneLight<N>>,
    /// The game's own bytes from the world file that the scene goes on with.
    pub game_data: Vec<u8>,
    /// For a replay, what runs its ticks in place of the cues.
    pub(crate) playback: Option<Playback<N>>,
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
    /// Reads a .toml scene, or makes one that shells a map or goes on with a .slip world or plays a replay.
    pub fn load(path: &Path) -> Result<Self> {
        if replay::is_replay(path) {
            return replay::load(path);
        }
        if map::extension(path) == "toml" {
            return Self::parse(&read_text(path)?, path);
        }
        if MapFormat::of(path).is_none() {
            let expected = format!("a .toml scene, a replay, {}", MapFormat::list());
            return Err(map::wrong_extension(path, "what can be run", &expected));
        }
        Self::of_map(path, AnyMap::read(path, &MaterialTable::default(), None, Materials::default())?)
    }

    /// A scene that shells the map that was read from `path`, or goes on with the world.
    pub fn of_map(path: &Path, map: AnyMap) -> Result<Self> {
        match map {
            AnyMap::Dim2(map) => Scene::of_map(path, map).map(Self::Flat),
            AnyMap::Dim3(map) => Scene::of_map(path, map).map(Self::Deep),
        }
    }

    /// Reads a scene's text. Errors name `path`, and the scene's own paths are relative to it.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        with_top(text, path, |top| match terrain::read::<0>(top)? {
            AnyMap::Dim2(map) => Scene::read(top, map).map(Self::Flat),
            AnyMap::Dim3(map) => Scene::read(top, map).map(Self::Deep),
        })
    }
}

impl Scene<2> {
    /// Like [`AnyScene::parse`], for a program that has only 2D. A 3D scene is an error.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        with_top(text, path, |top| match terrain::read::<3>(top)? {
            AnyMap::Dim2(map) => Self::read(top, map),
            AnyMap::Dim3(_) => Err(terrain::other_dimensions(top, 3)),
        })
    }
}

impl Scene<3> {
    /// Like [`AnyScene::parse`], for a program that has only 3D. A 2D scene is an error.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        with_top(text, path, |top| match terrain::read::<2>(top)? {
            AnyMap::Dim2(_) => Err(terrain::other_dimensions(top, 2)),
            AnyMap::Dim3(map) => Self::read(top, map),
        })
    }
}

/// Parses a scene's text, and has its top table read.
fn with_top<T>(text: &str, path: &Path, read: impl FnOnce(&Table) -> Result<T>) -> Result<T> {
    let source = Source::new(text, path);
    let document = source.parse()?;
    let keys = [
        "ticks",
        "seed",
        "preset",
        "growth",
        "terrain",
        "support",
        "debris",
        "flow",
        "momentum",
        "wind",
        "sea_level",
        "light",
        "material",
        "reaction",
        "fill",
        "prop",
        "event",
        "walker",
        "mob",
    ];
    read(&source.top(&document).with_keys(&keys)?)
}

impl<const N: usize> Scene<N> {
    fn read(top: &Table, map: Map<N>) -> Result<Self> {
        let world_file = map.world_file().map(PathBuf::from);
        let Map { mut terrain, game_data, .. } = map;
        let ticks = top.optional("ticks", |ticks| ticks.whole(0..=MAX_TICKS))?.unwrap_or(DEFAULT_TICKS);
        let preset = settings::preset(top, &mut terrain)?;
        settings::read(top, &mut terrain)?;

        // All is read before anything is built, so that a mistake is reported at once.
        let mut reader = events::Reader::new(&terrain)?;
        let fills = top.each("fill", |fill| Ok((reader.fill(fill)?, fill)))?;
        let props = top.each("prop", |prop| Ok((reader.prop(prop)?, prop)))?;
        let light = top.optional("light", |light| light::read(light, &terrain))?;
        let edits = terrain::edits(top, &terrain)?;
        let mut cues: Vec<_> = top.each("event", |event| reader.event(event))?.into_iter().flatten().collect();

        let mut walkers = top.each("walker", |walker| walkers::read(walker, &terrain, preset))?;
        let mut numbers = 0..;
        walkers.extend(top.each("mob", |mob| walkers::read_mob(mob, &terrain, preset, numbers.next().unwrap_or(0)))?);
        if walkers.is_empty()
            && let (Some(game_data), Some(world_file)) = (&game_data, &world_file)
        {
            walkers = walkers::saved_in(game_data, world_file)?;
        }

        for (fill, table) in &fills {
            terrain.apply(fill).map_err(|cause| table.error(cause))?;
        }
        landslip_io::apply_edits(&mut terrain, &edits)?;
        for (prop, table) in &props {
            if terrain.apply(prop).map_err(|cause| table.error(cause))?.debris.is_empty() {
                return Err(table.error("this prop covers no cell of the terrain"));
            }
        }
        cues.extend(view::direct(reader.views, &mut terrain, game_data.is_none())?);
        cues.sort_by_key(|cue| cue.tick);
        // A saved world's cuts still have to take effect.
        if game_data.is_none() {
            terrain.mark_start();
        }
        Ok(Self {
            path: top.path().into(),
            inputs: top.files(),
            world_file,
            terrain,
            ticks,
            cues,
            walkers,
            light,
            game_data: game_data.unwrap_or_default(),
            playback: None,
        })
    }

    fn of_map(path: &Path, map: Map<N>) -> Result<Self> {
        let world_file = map.world_file().map(PathBuf::from);
        let Map { mut terrain, game_data, files, .. } = map;
        let cues = if game_data.is_none() { barrage::prepare(&mut terrain)? } else { Vec::new() };
        let game_data = game_data.unwrap_or_default();
        Ok(Self {
            path: path.into(),
            inputs: files,
            world_file,
            terrain,
            ticks: DEFAULT_TICKS,
            cues,
            walkers: walkers::saved_in(&game_data, path)?,
            light: None,
            game_data,
            playback: None,
        })
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_SCENE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::in_file(path, cause))? as u64 > MAX_SCENE_BYTES {
        return Err(Error::in_file(path, "too large: the limit for a scene is 16 MiB"));
    }
    landslip_io::decode_text(&bytes).map_err(|cause| Error::in_file(path, format!("this is not a scene: {cause}")))
}
