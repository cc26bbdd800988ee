//! The keys of `[terrain]` that say what a map's colors are made of.

use std::path::Path;

use landslip::{MaterialId, Materials, Rgb};
use landslip_io::{MaterialTable, Swatch, hex_color};

use super::values::{Table, Value};
use crate::error::Result;
use crate::map::{self, parse_background, parse_color};

/// How many of a map's colors a complaint lists.
const EXAMPLES: usize = 8;

pub(super) fn table(terrain: &Table, material: MaterialId, materials: &Materials) -> Result<MaterialTable> {
    let keeps_colors = terrain.optional("keep_colors", Value::flag)?.unwrap_or(true);
    let mut table = MaterialTable::new(material).with_map_colors(keeps_colors);
    if let Some(tolerance) = terrain.get("tolerance") {
        table = table.with_tolerance(tolerance.whole(0..=u8::MAX)?);
    }
    let mut named = Vec::new();
    if let Some(given) = terrain.get("background") {
        let background = parse_background(given.text()?).ok_or_else(|| given.expected(map::BACKGROUNDS))?;
        table = table.with_background(background);
        if let Some(color) = parse_color(given.text()?) {
            named.push(color);
        }
    }
    for entry in entries(terrain, "colors")? {
        let color = color(entry)?;
        if named.contains(&color) {
            return Err(entry.error(format!("{} is the background, or is in `colors` twice", hex_color(color))));
        }
        named.push(color);
        table = table.with_color(color, entry.material(materials)?);
    }
    for entry in entries(terrain, "palette")? {
        table = table.with_index(index(entry)?, entry.material(materials)?);
    }
    Ok(table)
}

/// Fails at an entry of `colors` or `palette` that matches nothing in the map, which is nearly always a slip of the pen.
pub(super) fn check_entries(terrain: &Table, path: &Path, table: &MaterialTable) -> Result<()> {
    let colors = entries(terrain, "colors")?;
    let indices = entries(terrain, "palette")?;
    if colors.is_empty() && indices.is_empty() {
        return Ok(());
    }
    let Some(found) = map::colors(path)? else { return Ok(()) };
    let unmatched = |entry: Value, what: &str| {
        let commonest = Vec::from_iter(found.swatches().iter().take(EXAMPLES).map(describe)).join(", ");
        entry.error(format!(
            "nothing in {} has the {what} {}; the commonest are {commonest}",
            path.display(),
            entry.key
        ))
    };
    for entry in colors {
        if !found.has_color(color(entry)?, table) {
            return Err(unmatched(entry, "color"));
        }
    }
    for entry in indices {
        let index = index(entry)?;
        if found.swatches().iter().all(|swatch| swatch.index != Some(index)) {
            return Err(unmatched(entry, "palette index"));
        }
    }
    Ok(())
}

fn describe(swatch: &Swatch) -> String {
    let color = hex_color(swatch.color);
    swatch.index.map_or(color.clone(), |index| format!("{index} ({color})"))
}

fn entries<'a>(terrain: &Table<'a>, key: &str) -> Result<Vec<Value<'a>>> {
    Ok(terrain.optional(key, Value::table)?.iter().flat_map(Table::values).collect())
}

fn color(entry: Value) -> Result<Rgb> {
    parse_color(entry.key).ok_or_else(|| entry.error(format!("`{}` is not a color such as \"#80a0ff\"", entry.key)))
}

fn index(entry: Value) -> Result<u8> {
    let index = entry.key.parse().ok().filter(|&index| index > 0);
    index.ok_or_else(|| entry.error(format!("`{}` is not a palette index from 1 to 255", entry.key)))
}
