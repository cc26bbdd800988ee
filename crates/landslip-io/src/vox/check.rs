//! Parses a .vox, and refuses what the parser would pass over in silence.

use dot_vox::{DotVoxData, Material};

use crate::error::{self, Error, Result};
use crate::limits;
use crate::sniff::cut_short;

/// Everything but voxels: real files have well under a megabyte.
const MAX_OTHER_BYTES: u64 = 1 << 25;

pub(super) struct Parsed {
    pub data: DotVoxData,
    /// The ids of `data.scenes` and of `data.layers`, which the parser drops.
    pub node_ids: Vec<u32>,
    pub layer_ids: Vec<u32>,
}

struct Chunk<'a> {
    id: &'a [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

pub(super) fn parse(bytes: &[u8]) -> Result<Parsed> {
    crate::sniff::expect_format(bytes, b"VOX ", "a MagicaVoxel file")?;
    let main = next_chunk(&mut bytes.get(8..).ok_or_else(cut_short)?)?;
    if main.id != b"MAIN" {
        return Err(Error::Damaged("it has no MAIN chunk".into()));
    }
    let chunks = children(main.children)?;
    let with_id = |ids: &'static [&[u8; 4]]| chunks.iter().filter(move |chunk| ids.contains(&chunk.id));
    if with_id(&[b"TDCZ"]).next().is_some() {
        return Err(Error::Unsupported("its models are compressed in Teardown's own format".into()));
    }
    let mut data = dot_vox::load_bytes(bytes).map_err(|cause| Error::Damaged(cause.into()))?;

    let ids = |kinds| with_id(kinds).map(|chunk| word(chunk.content, 0).unwrap_or(0)).collect::<Vec<_>>();
    let node_ids = ids(&[b"nTRN", b"nGRP", b"nSHP"]);
    let layer_ids = ids(&[b"LAYR"]);
    let whole_model = |chunk: &&Chunk| {
        word(chunk.content, 0).is_some_and(|count| 4 + 4 * u64::from(count) == chunk.content.len() as u64)
    };
    let counts = [
        ("a model", with_id(&[b"XYZI"]).count(), data.models.len()),
        ("a model", with_id(&[b"XYZI"]).filter(whole_model).count(), data.models.len()),
        ("a model's size", with_id(&[b"SIZE"]).filter(|chunk| chunk.content.len() >= 12).count(), data.models.len()),
        ("a node of the scene", node_ids.len(), data.scenes.len()),
        ("a layer", layer_ids.len(), data.layers.len()),
        ("a material", with_id(&[b"MATL"]).count(), data.materials.len()),
        ("the palette's order", with_id(&[b"IMAP"]).filter(|chunk| chunk.content.len() != 256).count(), 0),
        ("the palette", with_id(&[b"RGBA"]).filter(|chunk| chunk.content.len() != 1024).count(), 0),
    ];
    if let Some((what, ..)) = counts.iter().find(|(_, stored, read)| stored != read) {
        return Err(Error::Damaged(format!("{what} cannot be read")));
    }
    data.materials.extend(with_id(&[b"MATT"]).filter_map(|chunk| old_material(chunk.content)));
    Ok(Parsed { data, node_ids, layer_ids })
}

fn children(mut bytes: &[u8]) -> Result<Vec<Chunk<'_>>> {
    let mut chunks = Vec::new();
    let mut voxels = 0;
    let mut other_bytes = 0;
    while !bytes.is_empty() {
        let chunk = next_chunk(&mut bytes)?;
        if !chunk.id.is_ascii() || !chunk.children.is_empty() {
            return Err(Error::Damaged(format!("its chunk number {} makes no sense", chunks.len() + 1)));
        }
        let size = chunk.content.len() as u64;
        if chunk.id == b"XYZI" {
            voxels += size.saturating_sub(4) / 4
        } else {
            other_bytes += size
        }
        other_bytes += 12;
        error::at_most("voxels", voxels, limits::VOXELS)?;
        error::at_most("bytes that are not voxels", other_bytes, MAX_OTHER_BYTES)?;
        chunks.push(chunk);
    }
    Ok(chunks)
}

fn next_chunk<'a>(bytes: &mut &'a [u8]) -> Result<Chunk<'a>> {
    let split = || {
        let id = bytes.first_chunk()?;
        let sizes = [word(bytes, 1)?, word(bytes, 2)?];
        let (content, rest) = bytes[12..].split_at_checked(sizes[0] as usize)?;
        let (children, rest) = rest.split_at_checked(sizes[1] as usize)?;
        Some((Chunk { id, content, children }, rest))
    };
    let (chunk, rest) = split().ok_or_else(cut_short)?;
    *bytes = rest;
    Ok(chunk)
}

fn word(bytes: &[u8], number: usize) -> Option<u32> {
    bytes.as_chunks().0.get(number).copied().map(u32::from_le_bytes)
}

/// Glass or an emitter as MagicaVoxel 0.98 stored it: an index, a kind and a weight.
fn old_material(content: &[u8]) -> Option<Material> {
    let kind = match word(content, 1)? {
        2 => "_glass",
        3 => "_emit",
        _ => return None,
    };
    let properties = [("_type", kind.to_string()), ("_weight", f32::from_bits(word(content, 2)?).to_string())];
    Some(Material {
        id: word(content, 0)?,
        properties: properties.into_iter().map(|(key, value)| (key.into(), value)).collect(),
    })
}
