//! Map files of either dimension.

use std::path::Path;

use landslip::{Grid2, Grid3, MaterialId, Materials};
use landslip_io::{MaterialTable, decode_heightmap, decode_png, decode_vox, read_with};

use crate::error::{Error, Result};

pub(crate) enum Map {
    Flat(Grid2),
    Deep(Grid3),
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn wrong_extension(path: &Path, what: &str, expected: &str) -> Error {
    match extension(path).as_str() {
        "" => Error::in_file(path, format!("its name has no extension; {what} is {expected}")),
        other => Error::in_file(path, format!(".{other} is not supported here; {what} is {expected}")),
    }
}

impl Map {
    pub fn read(path: &Path, table: &MaterialTable, materials: &mut Materials) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Ok(Self::Flat(read_with(path, |bytes| decode_png(bytes, table))?)),
            "vox" => Ok(Self::Deep(read_with(path, |bytes| decode_vox(bytes, table, materials))?)),
            _ => Err(wrong_extension(path, "a map", "a .png or a .vox")),
        }
    }

    pub fn read_heightmap(path: &Path, height: i32, material: MaterialId) -> Result<Self> {
        Ok(Self::Deep(read_with(path, |bytes| decode_heightmap(bytes, height, material))?))
    }
}
