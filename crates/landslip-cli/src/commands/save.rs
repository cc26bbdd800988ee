//! Writing a terrain's exact cells, or its whole state.

use std::path::{Path, PathBuf};

use landslip::{Region, Terrain, limits};
use landslip_io::limits::{IMAGE_PIXELS, IMAGE_SIDE, TEXT_CELLS};
use landslip_io::{WorldFile, write_whole};
use landslip_scene::map::{extension, wrong_extension};
use landslip_scene::{Error, Result};

use super::dimension::Dimension;

/// The least corner, and then the greatest.
#[derive(Clone)]
pub(super) struct Corners(Vec<i32>);

pub(super) fn corners(text: &str) -> std::result::Result<Corners, String> {
    let in_range =
        |part: &str| part.trim().parse().ok().filter(|part| (-limits::COORDINATE..=limits::COORDINATE).contains(part));
    let numbers =
        text.split(',').map(|part| in_range(part).ok_or(format!("`{part}` is not a whole number within 2^30 of zero")));
    let numbers: Vec<i32> = numbers.collect::<std::result::Result<_, _>>()?;
    let (min, max) = numbers.split_at(numbers.len() / 2);
    match numbers.len() {
        4 | 6 if min.iter().zip(max).all(|(min, max)| min < max) => Ok(Corners(numbers)),
        4 | 6 => Err("the second corner must be greater than the first on every axis".into()),
        count => Err(format!("it has {count} numbers, but needs four, or six in 3D")),
    }
}

/// A file that is to be written. It is checked when it is made, so that a mistake is found before a long run.
pub(super) struct Output<const N: usize> {
    path: PathBuf,
    region: Option<Region<N>>,
    world: Option<WorldFile<N>>,
}

impl<const N: usize> Output<N>
where
    Terrain<N>: Dimension<N>,
{
    pub fn new(path: &Path, corners: Option<&Corners>, terrain: &Terrain<N>) -> Result<Self> {
        let region = match corners.map(|Corners(numbers)| numbers.as_chunks::<N>()) {
            None => None,
            Some((&[min, max], [])) => Some(Region::new(min, max)),
            Some(_) => {
                return Err(Error::in_file(path, format!("the terrain is {N}D, so --region needs {} numbers", 2 * N)));
            }
        };
        let format = extension(path);
        let formats = Terrain::<N>::EXTENSIONS;
        if format != "slip" && !formats.contains(&format.as_str()) {
            let expected = format!("a .{} or .slip", formats.join(", ."));
            return Err(wrong_extension(path, &format!("a saved {N}D terrain"), &expected));
        }
        if let Some(region) = region.or(terrain.generator().is_none().then(|| terrain.region())) {
            check_size(&format, region).map_err(|cause| Error::in_file(path, cause))?;
        }
        check_folder(path)?;
        Ok(Self { path: path.into(), region, world: (format == "slip").then(|| WorldFile::create(path)).transpose()? })
    }

    /// A world file is written in the background, so the error may be that of the save before.
    pub fn save(&mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        let cells = |region| terrain.flatten_cells(region).map_err(|cause| Error::in_file(&self.path, cause));
        match (&mut self.world, self.region) {
            (Some(world), None) => Ok(world.save(terrain, game_data)?),
            (Some(world), Some(region)) => {
                Ok(world.save(&Terrain::from_grid(&cells(region)?, terrain.materials().clone())?, game_data)?)
            }
            (None, region) => {
                let grid = cells(region.unwrap_or_else(|| extent(terrain)))?;
                let bytes = Terrain::<N>::encode(&extension(&self.path), &grid, terrain.materials());
                Ok(write_whole(&self.path, &bytes.map_err(|cause| Error::in_file(&self.path, cause))?)?)
            }
        }
    }

    pub fn finish(mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        self.save(terrain, game_data)?;
        if let Some(world) = self.world {
            world.close()?;
        }
        Ok(())
    }
}

/// All of a bounded terrain, or the box around what an infinite terrain has loaded.
fn extent<const N: usize>(terrain: &Terrain<N>) -> Region<N> {
    let loaded = terrain.loaded_chunks().into_iter().map(|chunk| chunk.region());
    loaded.reduce(|all, cells| all.union(&cells)).unwrap_or(terrain.region())
}

fn check_size<const N: usize>(format: &str, region: Region<N>) -> std::result::Result<(), String> {
    let size = region.size();
    let cells = region.cell_count();
    let limit = match format {
        "png" if cells > IMAGE_PIXELS || size.iter().any(|&side| side as u64 > IMAGE_SIDE) => {
            format!("{IMAGE_PIXELS} pixels, and {IMAGE_SIDE} along a side")
        }
        "txt" if cells > TEXT_CELLS => format!("{TEXT_CELLS} cells"),
        _ => return Ok(()),
    };
    Err(format!("too large: {size:?} cells; the limit is {limit}. Save a part with --region"))
}

pub(super) fn check_folder(path: &Path) -> Result<()> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Error::in_file(path, format!("there is no folder {}", folder.display()))),
        None if path.is_dir() => Err(Error::in_file(path, "this is a folder")),
        None => Ok(()),
    }
}
