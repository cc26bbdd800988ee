//! A map named on the command line, and how it is read.

use std::path::{Path, PathBuf};

use landslip::{MaterialId, Materials};
use landslip_io::{Background, MaterialTable};
use landslip_scene::map::{self, AnyMap, MapFormat};
use landslip_scene::{Error, Result};

#[derive(clap::Args)]
pub(super) struct MapFile {
    /// The map: an image (.png, .bmp, .gif, .tga, .jpg or .webp), a .vox, a .txt or a .slip
    pub file: PathBuf,
    /// Read the image as a heightmap, in which white is this many cells high
    #[arg(long, value_name = "HEIGHT", value_parser = clap::value_parser!(i32).range(1..), conflicts_with = "Air")]
    pub heightmap: Option<i32>,
    #[command(flatten)]
    pub air: Air,
}

/// Which of an image's pixels are air.
#[derive(clap::Args, Default)]
pub(super) struct Air {
    /// Pixels of this color are air: "#ff00ff". "none" says that the whole image is solid
    #[arg(long, value_name = "COLOR", value_parser = background)]
    pub background: Option<Background>,
    /// How far a channel may be from the background's, for an antialiased map [default: 0, or enough for a lossy file]
    #[arg(long, value_name = "0-255", requires = "background")]
    tolerance: Option<u8>,
    /// A second image says which pixels are cells: by its alpha, or else light on dark
    #[arg(long, value_name = "FILE")]
    pub mask: Option<PathBuf>,
}

fn background(text: &str) -> std::result::Result<Background, String> {
    map::parse_background(text).ok_or(format!("it must be {}", map::BACKGROUNDS))
}

impl MapFile {
    pub fn read(&self) -> Result<AnyMap> {
        match self.heightmap {
            Some(height) => AnyMap::read_heightmap(&self.file, height, MaterialId::STONE, Materials::default()),
            None => self.air.read(&self.file),
        }
    }
}

impl Air {
    pub fn is_given(&self) -> bool {
        self.background.is_some() || self.mask.is_some()
    }

    pub fn read(&self, path: &Path) -> Result<AnyMap> {
        if self.is_given() && MapFormat::of(path) != Some(MapFormat::Image) {
            let cause = "--background and --mask are for an image; a scene has keys of those names in its [terrain]";
            return Err(Error::in_file(path, cause));
        }
        let mut table = MaterialTable::default().with_background(self.background.unwrap_or_default());
        if let Some(tolerance) = self.tolerance {
            table = table.with_tolerance(tolerance);
        }
        AnyMap::read(path, &table, self.mask.as_deref(), Materials::default())
    }
}
