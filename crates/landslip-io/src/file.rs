//! Paths.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use landslip::{Materials, Terrain, Terrain2, Terrain3};

use crate::draft::Draft;
use crate::error::{self, Error, Result};
use crate::{EncodedVox, MaterialTable, decode_png, decode_vox, encode_glb, encode_png, encode_vox, limits};

/// A terrain of a PNG, or of any other image that [`decode_png`] reads, as stone in the image's colors.
pub fn load_png(path: impl AsRef<Path>) -> Result<Terrain2> {
    read_with(path, |bytes| {
        Ok(Terrain::from_grid(&decode_png(bytes, &MaterialTable::default())?, Materials::default())?)
    })
}

/// A terrain of a MagicaVoxel scene, as stone in the scene's colors, and its glass and glow. It is the scene's
/// tight box: [add a margin](Terrain::add_margin) for things to fall into.
pub fn load_vox(path: impl AsRef<Path>) -> Result<Terrain3> {
    read_with(path, |bytes| {
        let mut materials = Materials::default();
        let grid = decode_vox(bytes, &MaterialTable::default(), &mut materials)?;
        Ok(Terrain::from_grid(&grid, materials)?)
    })
}

/// Writes a terrain's cells, [with its pieces and dust](Terrain::flatten), as [`encode_png`] does.
pub fn save_png(path: impl AsRef<Path>, terrain: &Terrain2) -> Result<()> {
    let bytes = in_file(path.as_ref(), || encode_png(&terrain.flatten(), terrain.materials()))?;
    write_whole(path, &bytes)
}

/// Writes a terrain's cells, [with its pieces and dust](Terrain::flatten), as [`encode_vox`] does, and returns what it
/// wrote.
pub fn save_vox(path: impl AsRef<Path>, terrain: &Terrain3) -> Result<EncodedVox> {
    let encoded = in_file(path.as_ref(), || encode_vox(&terrain.flatten(), terrain.materials()))?;
    write_whole(path, &encoded.bytes)?;
    Ok(encoded)
}

/// Writes a terrain's cells, [with its pieces and dust](Terrain::flatten), as [`encode_glb`] does.
pub fn save_glb(path: impl AsRef<Path>, terrain: &Terrain3) -> Result<()> {
    let bytes = in_file(path.as_ref(), || encode_glb(&terrain.flatten(), terrain.materials()))?;
    write_whole(path, &bytes)
}

/// Reads a file within the size limit and decodes it. Any error names the file.
pub fn read_with<T>(path: impl AsRef<Path>, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    in_file(path.as_ref(), || {
        need_files()?;
        let file = File::open(&path)?;
        let length = file.metadata()?.len();
        error::at_most("bytes", length, limits::FILE_BYTES)?;
        let mut bytes = Vec::with_capacity(length as usize);
        // A pipe or a device has no length to go by.
        file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
        error::at_most("bytes or more", bytes.len() as u64, limits::FILE_BYTES)?;
        decode(&bytes)
    })
}

/// Writes a file whole or not at all. If it fails, what was at the path is still there.
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    in_file(path.as_ref(), || {
        if path.as_ref().metadata().is_ok_and(|old| !old.is_file()) {
            return Ok(std::fs::write(&path, bytes)?);
        }
        let draft = Draft::new(path.as_ref(), path.as_ref())?;
        draft.file.put(0, bytes)?;
        draft.publish()?;
        Ok(())
    })
}

pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|cause| Error::File { path: path.into(), cause: Box::new(cause), backup: None })
}

/// Fails where there is no file system. As that is known when compiling, a web page is spared the code that would decode the files.
#[inline]
pub(crate) fn need_files() -> Result<()> {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Err(Error::Unsupported("files cannot be read by their paths here".into()));
    }
    Ok(())
}
