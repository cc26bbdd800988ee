//! Writes a scene. The parser's own writer takes the order of properties from a hash map, so the
//! same cells would not always give the same bytes.

use std::collections::BTreeMap;

use landslip::{Cell, Grid3, Materials, Rgb};
use rustc_hash::FxHashMap;

use super::palette::Finish;
use crate::error::{self, Result};
use crate::limits;

const MODEL_EDGE: i32 = 256;
const ENTRIES: usize = 255;

/// A MagicaVoxel file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncodedVox {
    /// The file.
    pub bytes: Vec<u8>,
    /// Whether every color is as it was. A palette has 255, so more are brought to the nearest.
    pub exact_colors: bool,
}

type Entry = (Rgb, Finish);

/// Writes every cell that is not air as a voxel, in its own color or else its material's flat one,
/// with the material's opacity and glow. A grid of more than 256 cells a side becomes several models.
pub fn encode_vox(grid: &Grid3, materials: &Materials) -> Result<EncodedVox> {
    error::at_most("voxels", grid.cell_count(), limits::VOXELS)?;
    let (palette, indices, exact_colors) = palette(grid, materials)?;
    let filled = grid.filled_region();
    let size = filled.size();
    let mut models: BTreeMap<[i32; 3], Vec<u8>> = BTreeMap::new();
    for ([x, y, z], cell) in grid.iter() {
        let voxel = [x - filled.min[0], filled.max[2] - 1 - z, y - filled.min[1]];
        let [x, y, z] = voxel.map(|part| (part % MODEL_EDGE) as u8);
        models.entry(voxel.map(|part| part - part % MODEL_EDGE)).or_default().extend([x, y, z, indices[&cell]]);
    }
    if models.is_empty() {
        models.insert([0; 3], Vec::new());
    }

    let whole = [size[0], size[2], size[1]];
    let size_of = |corner: [i32; 3]| [0, 1, 2].map(|axis| (whole[axis] - corner[axis]).clamp(1, MODEL_EDGE));
    let mut main = Bytes::default();
    for (&corner, voxels) in &models {
        main.chunk(b"SIZE", Bytes::default().numbers(&size_of(corner)));
        main.chunk(b"XYZI", Bytes::default().numbers(&[(voxels.len() / 4) as i32]).raw(voxels));
    }
    // The root is node 0 and its group node 1. Then each model has a transform and a shape.
    let transforms: Vec<i32> = (0..models.len() as i32).map(|model| 2 + 2 * model).collect();
    main.chunk(b"nTRN", Bytes::default().numbers(&[0]).dict(&[]).numbers(&[1, -1, -1, 1]).dict(&[]));
    main.chunk(
        b"nGRP",
        Bytes::default().numbers(&[1]).dict(&[]).numbers(&[transforms.len() as i32]).numbers(&transforms),
    );
    for ((model, node), &corner) in (0..).zip(transforms).zip(models.keys()) {
        // The scene stands on the editor's ground, around its middle.
        let [x, y, z] =
            [0, 1, 2].map(|axis| corner[axis] + size_of(corner)[axis] / 2 - if axis < 2 { whole[axis] / 2 } else { 0 });
        let frame = [("_t", format!("{x} {y} {z}"))];
        main.chunk(b"nTRN", Bytes::default().numbers(&[node]).dict(&[]).numbers(&[node + 1, -1, 0, 1]).dict(&frame));
        main.chunk(b"nSHP", Bytes::default().numbers(&[node + 1]).dict(&[]).numbers(&[1, model]).dict(&[]));
    }
    main.chunk(b"LAYR", Bytes::default().numbers(&[0]).dict(&[]).numbers(&[-1]));
    let mut colors = [[0, 0, 0, 255]; 256];
    for (rgba, (color, _)) in colors.iter_mut().zip(&palette) {
        rgba[..3].copy_from_slice(color);
    }
    main.chunk(b"RGBA", Bytes::default().raw(colors.as_flattened()));
    for (index, (_, finish)) in (1..).zip(palette).filter(|(_, (_, finish))| *finish != Finish::MATTE) {
        main.chunk(b"MATL", Bytes::default().numbers(&[index]).dict(&finish.properties()));
    }
    let file =
        Bytes::default().raw(b"VOX ").numbers(&[150]).raw(b"MAIN").numbers(&[0, main.0.len() as i32]).raw(&main.0);
    Ok(EncodedVox { bytes: file.0, exact_colors })
}

/// The palette, the index of each kind of cell in it, and whether it has every color.
fn palette(grid: &Grid3, materials: &Materials) -> Result<(Vec<Entry>, FxHashMap<Cell, u8>, bool)> {
    let mut entries: FxHashMap<Cell, Entry> = FxHashMap::default();
    let mut uses: BTreeMap<Entry, u64> = BTreeMap::new();
    let mut counts: FxHashMap<Cell, u64> = FxHashMap::default();
    for (_, cell) in grid.iter() {
        *counts.entry(cell).or_default() += 1;
    }
    for (cell, count) in counts {
        let material = materials.get(cell.material)?;
        let entry = (cell.color.unwrap_or(material.color), Finish::of(material));
        entries.insert(cell, entry);
        *uses.entry(entry).or_default() += count;
    }
    let palette = choose(&uses);
    let index = |entry: Entry| {
        (1..=u8::MAX).zip(&palette).min_by_key(|(_, other)| gap(entry, **other)).map_or(1, |(index, _)| index)
    };
    let indices = entries.into_iter().map(|(cell, entry)| (cell, index(entry))).collect();
    Ok((palette, indices, uses.len() <= ENTRIES))
}

/// Takes entries one by one, each time the one whose cells are worst served so far. So the common
/// colors stay exact, and it is mostly scorch marks that are rounded.
fn choose(uses: &BTreeMap<Entry, u64>) -> Vec<Entry> {
    let mut left: Vec<_> = uses.iter().map(|(&entry, &cells)| (entry, cells, u64::from(u32::MAX))).collect();
    let mut palette = Vec::new();
    while palette.len() < ENTRIES
        && let Some(worst) = (0..left.len()).max_by_key(|&place| left[place].1 * left[place].2)
    {
        let (chosen, ..) = left.swap_remove(worst);
        for (entry, _, nearest) in left.iter_mut() {
            *nearest = gap(*entry, chosen).min(*nearest);
        }
        palette.push(chosen);
    }
    palette
}

/// The squared distance between two colors. Another finish is further than any color.
fn gap((a, a_finish): Entry, (b, b_finish): Entry) -> u64 {
    (0..3).map(|channel| u64::from(a[channel].abs_diff(b[channel])).pow(2)).sum::<u64>()
        + (u64::from(a_finish != b_finish) << 18)
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn numbers(self, numbers: &[i32]) -> Self {
        numbers.iter().fold(self, |bytes, number| bytes.raw(&number.to_le_bytes()))
    }

    fn dict(self, pairs: &[(&str, String)]) -> Self {
        let texts = pairs.iter().flat_map(|(key, value)| [*key, value]);
        texts.fold(self.numbers(&[pairs.len() as i32]), |bytes, text| {
            bytes.numbers(&[text.len() as i32]).raw(text.as_bytes())
        })
    }

    fn chunk(&mut self, id: &[u8; 4], content: Self) {
        *self = std::mem::take(self).raw(id).numbers(&[content.0.len() as i32, 0]).raw(&content.0);
    }
}
