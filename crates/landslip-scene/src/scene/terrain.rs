//! `[terrain]`: the cells that a scene starts from.

use landslip::generate::{Archipelago, Relief};
use landslip::{ChunkPos, Grid, MaterialId, Materials, Region, Terrain, limits};
use landslip_io::{CellEdit, MaterialTable, decode_edit_list, read_with};

use super::values::{Table, Value, parse_color};
use super::{materials, settings};
use crate::error::Result;
use crate::map::{self, AnyMap, Map};

/// Each way to give a terrain, and the keys that go with it.
const SOURCES: [(&str, &[&str]); 4] = [
    ("size", &["open"]),
    ("file", &["open", "margin", "material", "colors", "tolerance", "palette", "keep_colors"]),
    ("heightmap", &["open", "margin", "material", "height"]),
    ("generator", &["dimensions", "scale", "relief", "loads_per_tick"]),
];

/// A scene has no frame to keep to, so it loads faster than a game would.
const LOADS_PER_TICK: u32 = 32;

pub(super) fn read(top: &Table) -> Result<AnyMap> {
    let (terrain, source) = source(top)?;
    let path = (source.key == "file").then(|| source.path()).transpose()?;
    let format = path.as_deref().map(map::extension).unwrap_or_default();
    if let Some(stray) =
        terrain.values().find(|it| matches!(&*format, "txt" | "slip") && SOURCES[1].1[2..].contains(&it.key))
    {
        return Err(
            stray.error(format!("`{}` does not go with a .{format}, which has materials of its own", stray.key))
        );
    }
    if let Some(path) = path.as_ref().filter(|_| format == "slip") {
        let redefine = |saved| materials::read(top, saved);
        let redefines = top.get("material").or(top.get("reaction")).is_some();
        return source.blame(AnyMap::read_world(path, redefines.then_some(&redefine)));
    }

    let materials = materials::read(top, Materials::default())?;
    let material = terrain.optional("material", |name| name.material(&materials))?.unwrap_or(MaterialId::STONE);
    match (source.key, path) {
        (_, Some(path)) => {
            if let Some(palette) = terrain.get("palette").filter(|_| format != "vox") {
                return Err(palette.error("`palette` is for a .vox; give an image's materials by `colors`"));
            }
            source.blame(AnyMap::read(&path, &table(&terrain, material, &materials)?, materials))
        }
        ("size", _) => match source.list(|side| side.whole(1..=limits::COORDINATE))?[..] {
            [x, y] => Map::of_grid(&empty([x, y], source)?, materials).map(AnyMap::Flat),
            [x, y, z] => Map::of_grid(&empty([x, y, z], source)?, materials).map(AnyMap::Deep),
            _ => Err(source.expected("two numbers, or three for 3D")),
        },
        ("generator", _) => match terrain.optional("dimensions", |it| it.whole(2..=3))? {
            None | Some(2) => generated(top, &terrain, materials).map(AnyMap::Flat),
            _ => generated(top, &terrain, materials).map(AnyMap::Deep),
        },
        _ => {
            let height = terrain.need("height")?.whole(1..=limits::COORDINATE)?;
            source.blame(AnyMap::read_heightmap(&source.path()?, height, material, materials))
        }
    }
}

/// The edit list that `[terrain]` names.
pub(super) fn edits<const N: usize>(top: &Table, terrain: &Terrain<N>) -> Result<Vec<CellEdit<N>>> {
    let read = |list: Value| list.blame(read_with(list.path()?, |bytes| decode_edit_list(bytes, terrain)));
    Ok(top.need("terrain")?.table()?.optional("edits", read)?.unwrap_or_default())
}

/// `[terrain]`, and the one of its values that says where the cells come from.
fn source<'a>(top: &Table<'a>) -> Result<(Table<'a>, Value<'a>)> {
    let mut keys: Vec<_> = SOURCES.iter().map(|(key, _)| *key).chain(["edits"]).collect();
    SOURCES.iter().flat_map(|(_, others)| *others).for_each(|key| keys.extend((!keys.contains(key)).then_some(*key)));
    let terrain =
        top.get("terrain").ok_or_else(|| top.error("the scene needs a [terrain]"))?.table()?.with_keys(&keys)?;
    let given = SOURCES.iter().find_map(|(key, others)| Some((terrain.get(key)?, others)));
    let (source, others) =
        given.ok_or_else(|| terrain.error("[terrain] needs one of `size`, `file`, `heightmap` and `generator`"))?;
    match terrain.values().find(|value| ![source.key, "edits"].contains(&value.key) && !others.contains(&value.key)) {
        Some(stray) => Err(stray.error(format!("`{}` does not go with `{}` in [terrain]", stray.key, source.key))),
        None => Ok((terrain, source)),
    }
}

fn generated<const N: usize>(top: &Table, table: &Table, materials: Materials) -> Result<Map<N>> {
    let mut islands = table.need("generator")?.choice(&[("islands", Archipelago::V1)])?;
    if let Some(scale) = table.get("scale") {
        islands = islands.with_scale(scale.whole(1..=16)?)?;
    }
    if let Some(relief) = table.get("relief") {
        islands = islands.with_relief(relief.choice(&[("varied", Relief::Varied), ("sine", Relief::SineHills)])?);
    }
    let mut terrain =
        Terrain::infinite_with_materials(islands, top.optional("seed", settings::seed)?.unwrap_or(0), materials)?;
    let loads = table.optional("loads_per_tick", |it| it.whole(0..=u32::MAX))?.unwrap_or(LOADS_PER_TICK);
    terrain.configure(|settings| settings.loads_per_tick = loads)?;
    Ok(Map::new(terrain))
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
        MaterialTable::new(material).with_map_colors(terrain.optional("keep_colors", Value::flag)?.unwrap_or(true));
    table = table.with_tolerance(terrain.optional("tolerance", |it| it.whole(0..=u8::MAX))?.unwrap_or(0));
    for entry in terrain.optional("colors", Value::table)?.iter().flat_map(Table::values) {
        let color = parse_color(entry.key)
            .ok_or_else(|| entry.error(format!("`{}` is not a color such as \"#80a0ff\"", entry.key)))?;
        table = table.with_color(color, entry.material(materials)?);
    }
    for entry in terrain.optional("palette", Value::table)?.iter().flat_map(Table::values) {
        let index = entry.key.parse().ok().filter(|&index| index > 0);
        let index =
            index.ok_or_else(|| entry.error(format!("`{}` is not a palette index from 1 to 255", entry.key)))?;
        table = table.with_index(index, entry.material(materials)?);
    }
    Ok(table)
}
