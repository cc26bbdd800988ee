//! Maps and worlds of either dimension, read by the extension of their file.
//!
//! ```no_run
//! use landslip_scene::map::AnyMap;
//!
//! match AnyMap::read("castle.png".as_ref(), &Default::default(), None, Default::default())? {
//!     AnyMap::Dim2(map) => println!("{} pixels", map.terrain.grid().cell_count()),
//!     AnyMap::Dim3(map) => println!("{} voxels", map.terrain.grid().cell_count()),
//! }
//! # Ok::<(), landslip_scene::Error>(())
//! ```

use std::path::{Path, PathBuf};

use landslip::save::{Opener, SaveInfo};
use landslip::{Grid, MaterialId, Materials, Region, Rgb, Terrain};
use landslip_io::{
    Background, IMAGE_EXTENSIONS, MapColors, MaterialTable, RgbaImage, decode_heightmap, decode_png, decode_text_map,
    decode_vox, decode_with_mask, load_world, read_with,
};

use crate::error::{Error, Result};

/// The extension of a file that holds a terrain's [bytes](Terrain::to_bytes).
const STATE_BYTES: &str = "landslip";
pub(crate) const IMAGES: &str = "an image (.png, .bmp, .gif, .tga, .jpg or .webp)";
/// What [`parse_background`] takes, in words for an error message.
pub const BACKGROUNDS: &str = "a color such as \"#ff00ff\", or \"none\"";

/// A kind of file that holds a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapFormat {
    /// An image, with a pixel for each cell.
    Image,
    /// A MagicaVoxel scene, `.vox`.
    Vox,
    /// A text map, `.txt`.
    Text,
    /// A world file, `.slip`, or a backup of one. Or a terrain's [bytes](Terrain::to_bytes), `.landslip`.
    World,
}

impl MapFormat {
    /// The format that a path's extension names, if it names any. The file is not read.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "vox" => Some(Self::Vox),
            "txt" => Some(Self::Text),
            "slip" | STATE_BYTES => Some(Self::World),
            "bak" | "bad" => Self::of(&path.with_extension("")).filter(|&format| format == Self::World),
            other => IMAGE_EXTENSIONS.contains(&other).then_some(Self::Image),
        }
    }

    pub(crate) fn list() -> String {
        format!("{IMAGES}, a .vox, a .txt or a .slip")
    }
}

/// A terrain, and where it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map<const N: usize> {
    /// The terrain.
    pub terrain: Terrain<N>,
    /// The files that were read: the map's own, and then its mask if it has one.
    pub files: Vec<PathBuf>,
    /// The game's own bytes from a world file, or `None` if the map is not a world file.
    pub game_data: Option<Vec<u8>>,
    /// The chunks of a world file that were damaged, and were read as air or as generated.
    pub damaged: Vec<landslip::ChunkPos<N>>,
}

/// A map of either dimension.
#[derive(Clone, Debug)]
pub enum AnyMap {
    /// 2D.
    Dim2(Map<2>),
    /// 3D.
    Dim3(Map<3>),
}

/// A path's extension in lower case, or an empty string if the path has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The error for a path whose extension does not suit its use. The message ends with "`what` is `expected`", as in
/// "a picture is a .png or a .gif".
pub fn wrong_extension(path: &Path, what: &str, expected: &str) -> Error {
    match extension(path).as_str() {
        "" => Error::in_file(path, format!("its name has no extension; {what} is {expected}")),
        other => Error::in_file(path, format!(".{other} is not supported here; {what} is {expected}")),
    }
}

/// Reads `#rrggbb` or `#rgb`.
pub fn parse_color(text: &str) -> Option<Rgb> {
    let digits: Option<Vec<u8>> =
        text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    match digits?[..] {
        [red, green, blue] => Some([red, green, blue].map(|digit| digit * 17)),
        [a, b, c, d, e, f] => Some([a * 16 + b, c * 16 + d, e * 16 + f]),
        _ => None,
    }
}

/// Reads `#rrggbb`, `#rgb` or `none` as an image's background.
pub fn parse_background(text: &str) -> Option<Background> {
    if text == "none" { Some(Background::None) } else { parse_color(text).map(Background::Color) }
}

/// The colors of an image or a .vox. Other maps have materials of their own.
pub fn colors(path: &Path) -> Result<Option<MapColors>> {
    match MapFormat::of(path) {
        Some(MapFormat::Image) => Ok(Some(read_with(path, MapColors::of_image)?)),
        Some(MapFormat::Vox) => Ok(Some(read_with(path, MapColors::of_vox)?)),
        _ => Ok(None),
    }
}

impl<const N: usize> Map<N> {
    pub(crate) fn new(terrain: Terrain<N>) -> Self {
        Self { terrain, files: Vec::new(), game_data: None, damaged: Vec::new() }
    }

    pub(crate) fn of_grid(grid: &Grid<N>, materials: Materials, files: &[&Path]) -> Result<Self> {
        let files = files.iter().map(PathBuf::from).collect();
        Ok(Self { files, ..Self::new(Terrain::from_grid(grid, materials)?) })
    }

    /// The map's path, if the map is a world file.
    pub fn world_file(&self) -> Option<&Path> {
        self.game_data.as_ref().and(self.files.first()).map(PathBuf::as_path)
    }

    fn of_world(path: &Path, redefine: Option<Redefine>) -> Result<Self> {
        let mut world = Self::open(path, &Opener::new())?;
        if let Some(redefine) = redefine {
            world = Self::open(path, &Opener::new().with_materials(redefine(world.terrain.materials().clone())?))?;
        }
        for chunk in &world.damaged {
            let Region { min, max } = chunk.region();
            let instead = if world.terrain.generator().is_some() { "it was generated" } else { "air" };
            let place = format!("chunk {:?}, the cells from {min:?} to {max:?}", chunk.0);
            eprintln!("warning: {}: {place}, is damaged and is read as {instead}", path.display());
        }
        let backup = landslip_io::backup_path(path);
        if !world.damaged.is_empty() && backup.is_file() {
            eprintln!("warning: {}: there is a backup: {}", path.display(), backup.display());
        }
        Ok(world)
    }

    fn open(path: &Path, opener: &Opener<N>) -> Result<Self> {
        let (terrain, game_data, damaged) = if extension(path) == STATE_BYTES {
            let opened = read_with(path, |bytes| Ok(opener.open(bytes)?))?;
            (opened.terrain, Vec::new(), opened.damaged)
        } else {
            let world = load_world(path, opener)?;
            (world.terrain, world.game_data, world.damaged)
        };
        Ok(Self { terrain, files: vec![path.into()], game_data: Some(game_data), damaged })
    }
}

/// Changes the materials that a world was saved with.
type Redefine<'a> = &'a dyn Fn(Materials) -> Result<Materials>;

impl AnyMap {
    /// Reads a file in any [`MapFormat`]. The table is for an image or a .vox, and the mask for an image. A world file
    /// brings its own materials, and each of its damaged chunks gets a warning on the standard error stream.
    pub fn read(path: &Path, table: &MaterialTable, mask: Option<&Path>, mut materials: Materials) -> Result<Self> {
        let files: Vec<&Path> = [path].into_iter().chain(mask).collect();
        match MapFormat::of(path) {
            Some(MapFormat::Image) => {
                let mask = mask.map(|mask| read_with(mask, RgbaImage::from_png)).transpose()?;
                let grid = read_with(path, |bytes| match &mask {
                    Some(mask) => decode_with_mask(bytes, mask, table),
                    None => decode_png(bytes, table),
                })?;
                Map::of_grid(&grid, materials, &files).map(Self::Dim2)
            }
            Some(MapFormat::Text) => {
                let grid = read_with(path, |bytes| decode_text_map(bytes, &materials))?;
                Map::of_grid(&grid, materials, &files).map(Self::Dim2)
            }
            Some(MapFormat::Vox) => {
                let grid = read_with(path, |bytes| decode_vox(bytes, table, &mut materials))?;
                Map::of_grid(&grid, materials, &files).map(Self::Dim3)
            }
            Some(MapFormat::World) => Self::read_world(path, None),
            None => Err(wrong_extension(path, "a map", &MapFormat::list())),
        }
    }

    pub(crate) fn read_world(path: &Path, redefine: Option<Redefine>) -> Result<Self> {
        let info = if extension(path) == STATE_BYTES {
            read_with(path, |bytes| Ok(SaveInfo::from_bytes(bytes)?))
        } else {
            landslip_io::world_info(path)
        };
        match info?.dimensions {
            2 => Map::of_world(path, redefine).map(Self::Dim2),
            _ => Map::of_world(path, redefine).map(Self::Dim3),
        }
    }

    /// Reads an image as a 3D map of one material, in which white is `height` cells high.
    pub fn read_heightmap(path: &Path, height: i32, material: MaterialId, materials: Materials) -> Result<Self> {
        let grid = read_with(path, |bytes| decode_heightmap(bytes, height, material))?;
        Map::of_grid(&grid, materials, &[path]).map(Self::Dim3)
    }
}
