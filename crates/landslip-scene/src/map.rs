//! Maps and worlds of either dimension.

use std::path::Path;

use landslip::save::Opener;
use landslip::{Grid, MaterialId, Materials, Region, Terrain};
use landslip_io::{MaterialTable, decode_heightmap, decode_png, decode_text_map, decode_vox, load_world, read_with};

use crate::error::{Error, Result};

pub(crate) const EXTENSIONS: &str = "a .png, .vox, .txt or .slip";

pub struct Map<const N: usize> {
    pub terrain: Terrain<N>,
    /// A world file's, which is passed on to any that is written. It is `None` for a new terrain.
    pub game_data: Option<Vec<u8>>,
    pub damaged: Vec<landslip::ChunkPos<N>>,
}

pub enum AnyMap {
    Flat(Map<2>),
    Deep(Map<3>),
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn wrong_extension(path: &Path, what: &str, expected: &str) -> Error {
    match extension(path).as_str() {
        "" => Error::in_file(path, format!("its name has no extension; {what} is {expected}")),
        other => Error::in_file(path, format!(".{other} is not supported here; {what} is {expected}")),
    }
}

impl<const N: usize> Map<N> {
    pub fn new(terrain: Terrain<N>) -> Self {
        Self { terrain, game_data: None, damaged: Vec::new() }
    }

    pub fn of_grid(grid: &Grid<N>, materials: Materials) -> Result<Self> {
        Ok(Self::new(Terrain::from_grid(grid, materials)?))
    }

    fn of_world(path: &Path, redefine: Option<Redefine>) -> Result<Self> {
        let mut world = load_world(path, &Opener::new())?;
        if let Some(redefine) = redefine {
            world = load_world(path, &Opener::new().with_materials(redefine(world.terrain.materials().clone())?))?;
        }
        for chunk in &world.damaged {
            let Region { min, max } = chunk.region();
            let instead = if world.terrain.generator().is_some() { "it was generated" } else { "air" };
            let place = format!("chunk {:?}, the cells from {min:?} to {max:?}", chunk.0);
            eprintln!("warning: {}: {place}, is damaged and is read as {instead}", path.display());
        }
        Ok(Self { terrain: world.terrain, game_data: Some(world.game_data), damaged: world.damaged })
    }
}

/// Changes the materials that a world was saved with.
type Redefine<'a> = &'a dyn Fn(Materials) -> Result<Materials>;

impl AnyMap {
    /// A world file brings its own materials.
    pub fn read(path: &Path, table: &MaterialTable, mut materials: Materials) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Map::of_grid(&read_with(path, |bytes| decode_png(bytes, table))?, materials).map(Self::Flat),
            "txt" => {
                Map::of_grid(&read_with(path, |bytes| decode_text_map(bytes, &materials))?, materials).map(Self::Flat)
            }
            "vox" => Map::of_grid(&read_with(path, |bytes| decode_vox(bytes, table, &mut materials))?, materials)
                .map(Self::Deep),
            "slip" => Self::read_world(path, None),
            _ => Err(wrong_extension(path, "a map", EXTENSIONS)),
        }
    }

    pub fn read_world(path: &Path, redefine: Option<Redefine>) -> Result<Self> {
        match landslip_io::world_info(path)?.dimensions {
            2 => Map::of_world(path, redefine).map(Self::Flat),
            _ => Map::of_world(path, redefine).map(Self::Deep),
        }
    }

    pub fn read_heightmap(path: &Path, height: i32, material: MaterialId, materials: Materials) -> Result<Self> {
        Map::of_grid(&read_with(path, |bytes| decode_heightmap(bytes, height, material))?, materials).map(Self::Deep)
    }
}
