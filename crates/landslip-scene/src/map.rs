//! Maps and worlds of either dimension.

use std::path::{Path, PathBuf};

use landslip::save::Opener;
use landslip::{Grid, MaterialId, Materials, Region, Rgb, Terrain};
use landslip_io::{
    Background, IMAGE_EXTENSIONS, MapColors, MaterialTable, RgbaImage, decode_heightmap, decode_png, decode_text_map,
    decode_vox, decode_with_mask, load_world, read_with,
};

use crate::error::{Error, Result};

pub(crate) const IMAGES: &str = "an image (.png, .bmp, .gif, .tga, .jpg or .webp)";
pub const BACKGROUNDS: &str = "a color such as \"#ff00ff\", or \"none\"";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapFormat {
    Image,
    Vox,
    Text,
    World,
}

impl MapFormat {
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "vox" => Some(Self::Vox),
            "txt" => Some(Self::Text),
            "slip" => Some(Self::World),
            "bak" | "bad" => Self::of(&path.with_extension("")).filter(|&format| format == Self::World),
            other => IMAGE_EXTENSIONS.contains(&other).then_some(Self::Image),
        }
    }

    pub(crate) fn list() -> String {
        format!("{IMAGES}, a .vox, a .txt or a .slip")
    }
}

pub struct Map<const N: usize> {
    pub terrain: Terrain<N>,
    /// The files that it was read from, its own first.
    pub files: Vec<PathBuf>,
    /// A world file's, which is passed on to any that is written. It is `None` for a new terrain.
    pub game_data: Option<Vec<u8>>,
    pub damaged: Vec<landslip::ChunkPos<N>>,
}

pub enum AnyMap {
    Dim2(Map<2>),
    Dim3(Map<3>),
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

/// `#rrggbb` or `#rgb`.
pub(crate) fn parse_color(text: &str) -> Option<Rgb> {
    let digits: Option<Vec<u8>> =
        text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    match digits?[..] {
        [red, green, blue] => Some([red, green, blue].map(|digit| digit * 17)),
        [a, b, c, d, e, f] => Some([a * 16 + b, c * 16 + d, e * 16 + f]),
        _ => None,
    }
}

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
    pub fn new(terrain: Terrain<N>) -> Self {
        Self { terrain, files: Vec::new(), game_data: None, damaged: Vec::new() }
    }

    pub(crate) fn of_grid(grid: &Grid<N>, materials: Materials, files: &[&Path]) -> Result<Self> {
        let files = files.iter().map(PathBuf::from).collect();
        Ok(Self { files, ..Self::new(Terrain::from_grid(grid, materials)?) })
    }

    /// The world file that it was read from, if it was.
    pub fn world_file(&self) -> Option<&Path> {
        self.game_data.as_ref().and(self.files.first()).map(PathBuf::as_path)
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
        let backup = landslip_io::backup_path(path);
        if !world.damaged.is_empty() && backup.is_file() {
            eprintln!("warning: {}: there is a backup: {}", path.display(), backup.display());
        }
        Ok(Self {
            terrain: world.terrain,
            files: vec![path.into()],
            game_data: Some(world.game_data),
            damaged: world.damaged,
        })
    }
}

/// Changes the materials that a world was saved with.
type Redefine<'a> = &'a dyn Fn(Materials) -> Result<Materials>;

impl AnyMap {
    /// A world file brings its own materials. The mask is for an image.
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

    pub fn read_world(path: &Path, redefine: Option<Redefine>) -> Result<Self> {
        match landslip_io::world_info(path)?.dimensions {
            2 => Map::of_world(path, redefine).map(Self::Dim2),
            _ => Map::of_world(path, redefine).map(Self::Dim3),
        }
    }

    pub fn read_heightmap(path: &Path, height: i32, material: MaterialId, materials: Materials) -> Result<Self> {
        let grid = read_with(path, |bytes| decode_heightmap(bytes, height, material))?;
        Map::of_grid(&grid, materials, &[path]).map(Self::Dim3)
    }
}
