//! `[terrain]`: the cells that a scene starts from.

use landslip::{ChunkPos, Grid, MaterialId, Materials, Region, limits};
use landslip_io::MaterialTable;

use super::values::{Table, Value, parse_color};
use crate::error::Result;
use crate::map::{self, Map};

/// Each way to give a terrain, and the keys that go with only some of the ways.
const SOURCES: [(&str, &[&str]); 3] = [
    ("size", &[]),
    ("file", &["material", "colors", "palette", "keep_colors"]),
    ("heightmap", &["material", "height"]),
];

pub(super) fn read(top: &Table, materials: &mut Materials) -> Result<Map> {
    let keys = ["size", "file", "heightmap", "height", "material", "colors", "palette", "keep_colors", "open"];
    let terrain =
        top.get("terrain").ok_or_else(|| top.error("the scene needs a [terrain]"))?.table()?.with_keys(&keys)?;
    let mut given = SOURCES.iter().filter_map(|(key, others)| Some((terrain.get(key)?, others)));
    let (source, others) =
        given.next().ok_or_else(|| terrain.error("[terrain] needs one of `size`, `file` and `heightmap`"))?;
    if let Some(stray) =
        terrain.values().find(|value| ![source.key, "open"].contains(&value.key) && !others.contains(&value.key))
    {
        return Err(stray.error(format!("`{}` does not go with `{}` in [terrain]", stray.key, source.key)));
    }
    let material = terrain.optional("material", |name| name.material(materials))?.unwrap_or(MaterialId::STONE);
    match source.key {
        "size" => match source.list(|side| side.whole(1..=limits::COORDINATE))?[..] {
            [x, y] => empty([x, y], source).map(Map::Flat),
            [x, y, z] => empty([x, y, z], source).map(Map::Deep),
            _ => Err(source.expected("two numbers, or three for 3D")),
        },
        "file" => {
            let path = source.path()?;
            if let Some(palette) = terrain.get("palette").filter(|_| map::extension(&path) != "vox") {
                return Err(palette.error("`palette` is for a .vox; give an image's materials by `colors`"));
            }
            source.blame(Map::read(&path, &table(&terrain, material, materials)?, materials))
        }
        _ => source.blame(Map::read_heightmap(
            &source.path()?,
            terrain.need("height")?.whole(1..=limits::COORDINATE)?,
            material,
        )),
    }
}

/// A scene's terrain is no larger than one edit can fill.
fn empty<const N: usize>(size: [i32; N], value: Value) -> Result<Grid<N>> {
    let chunks = Region::of_size(size.map(|side| (side - 1) / ChunkPos::<N>::EDGE + 1)).cell_count();
    if chunks > limits::EDIT_CHUNKS {
        let largest = if N == 2 { "32768 by 32768" } else { "2048 by 2048 by 2048" };
        return Err(
            value.error(format!("`size` {size:?} is too large: the limit is as many chunks as {largest} cells have"))
        );
    }
    value.blame(Grid::new(Region::of_size(size)))
}

fn table(terrain: &Table, material: MaterialId, materials: &Materials) -> Result<MaterialTable> {
    let mut table =
        MaterialTable::new(material).keep_colors(terrain.optional("keep_colors", Value::flag)?.unwrap_or(true));
    for entry in terrain.optional("colors", Value::table)?.iter().flat_map(Table::values) {
        let color = parse_color(entry.key)
            .ok_or_else(|| entry.error(format!("`{}` is not a color such as \"#80a0ff\"", entry.key)))?;
        table = table.color(color, entry.material(materials)?);
    }
    for entry in terrain.optional("palette", Value::table)?.iter().flat_map(Table::values) {
        let index = entry.key.parse().ok().filter(|&index| index > 0);
        let index =
            index.ok_or_else(|| entry.error(format!("`{}` is not a palette index from 1 to 255", entry.key)))?;
        table = table.index(index, entry.material(materials)?);
    }
    Ok(table)
}
