//! `[terrain]`: the cells that a scene starts from.

use landslip::generate::{Archipelago, Relief};
use landslip::{ChunkPos, Grid, MaterialId, Materials, Region, Terrain, limits};
use landslip_io::{CellEdit, decode_edit_list, read_with};

use super::values::{Table, Value};
use super::{colors, materials, settings};
use crate::error::{Error, Result};
use crate::map::{AnyMap, Map, MapFormat};

/// Each way to give a terrain, and the keys that go with it.
const SOURCES: [(&str, &[&str]); 4] = [
    ("size", &["open"]),
    ("file", &["open", "margin", "material", "colors", "tolerance", "palette", "keep_colors", "background", "mask"]),
    ("heightmap", &["open", "margin", "material", "height"]),
    ("generator", &["dimensions", "scale", "relief", "loads_per_tick"]),
];

/// A scene has no frame to keep to, so it loads faster than a game would.
const LOADS_PER_TICK: u32 = 32;

/// It makes no terrain of `NOT` dimensions, so that a program for the others is spared that code.
pub(super) fn read<const NOT: usize>(top: &Table) -> Result<AnyMap> {
    let (terrain, source) = source(top)?;
    let path = (source.key == "file").then(|| source.path()).transpose()?;
    let format = path.as_deref().and_then(MapFormat::of);
    refuse_strays(&terrain, format)?;
    if format == Some(MapFormat::World)
        && let Some(path) = &path
    {
        let redefine = |saved| materials::read(top, saved);
        let redefines = top.get("material").or(top.get("reaction")).is_some();
        return source.blame(AnyMap::read_world(path, redefines.then_some(&redefine)));
    }

    let materials = materials::read(top, Materials::default())?;
    let material = terrain.optional("material", |name| name.material(&materials))?.unwrap_or(MaterialId::STONE);
    match (source.key, path) {
        (_, Some(path)) => {
            let table = colors::table(&terrain, material, &materials)?;
            let mask = terrain.optional("mask", Value::path)?;
            let map = source.blame(AnyMap::read(&path, &table, mask.as_deref(), materials))?;
            colors::check_entries(&terrain, &path, &table).map(|()| map)
        }
        ("size", _) => match source.list(|side| side.whole(1..=limits::COORDINATE))?[..] {
            [_, _] if NOT == 2 => Err(other_dimensions(top, NOT)),
            [_, _, _] if NOT == 3 => Err(other_dimensions(top, NOT)),
            [x, y] => Map::of_grid(&empty([x, y], source)?, materials, &[]).map(AnyMap::Dim2),
            [x, y, z] => Map::of_grid(&empty([x, y, z], source)?, materials, &[]).map(AnyMap::Dim3),
            _ => Err(source.expected("two numbers, or three for 3D")),
        },
        ("generator", _) => match terrain.optional("dimensions", |it| it.whole(2..=3))? {
            None | Some(2) if NOT != 2 => generated(top, &terrain, materials).map(AnyMap::Dim2),
            Some(3) if NOT != 3 => generated(top, &terrain, materials).map(AnyMap::Dim3),
            _ => Err(other_dimensions(top, NOT)),
        },
        _ => {
            let height = terrain.need("height")?.whole(1..=limits::COORDINATE)?;
            source.blame(AnyMap::read_heightmap(&source.path()?, height, material, materials))
        }
    }
}

pub(super) fn other_dimensions(top: &Table, found: usize) -> Error {
    Error::in_file(top.path(), format!("this scene is {found}D, and not {}D", 5 - found))
}

/// Fails at a key that means nothing for the kind of file.
fn refuse_strays(terrain: &Table, format: Option<MapFormat>) -> Result<()> {
    let (keys, cause) = match format {
        Some(MapFormat::Text) => (&SOURCES[1].1[2..], "does not go with a .txt, which has materials of its own"),
        Some(MapFormat::World) => (&SOURCES[1].1[2..], "does not go with a .slip, which has materials of its own"),
        Some(MapFormat::Vox) => (&["background", "mask"][..], "is for an image, and not a .vox"),
        Some(MapFormat::Image) => (&["palette"][..], "is for a .vox; give an image's materials by `colors`"),
        None => return Ok(()),
    };
    match terrain.values().find(|value| keys.contains(&value.key)) {
        Some(stray) => Err(stray.error(format!("`{}` {cause}", stray.key))),
        None => Ok(()),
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
    for key in SOURCES.iter().flat_map(|(_, others)| *others) {
        if !keys.contains(key) {
            keys.push(key);
        }
    }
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
