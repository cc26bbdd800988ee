//! Changing cells.

use landslip::{Blow, Cell, Explosion, Grid, MaterialId, Stamp, Terrain, Tint};
use serde::Deserialize;

use crate::Result;
use crate::arguments::{Call, Cells, Point, contents};
use crate::dimension::Particulars;
use crate::handles::hold;
use crate::output::ToJs;
use crate::shapes::{BrushOptions, ShapeOptions};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExplosionOptions {
    center: Point,
    radius: f64,
    power: Option<f64>,
    scorch: Option<f64>,
    dust: Option<f64>,
    speed: Option<f64>,
    shielding: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BlowOptions {
    point: Point,
    velocity: Point,
    mass: f64,
    radius: Option<f64>,
    pushes: Option<bool>,
}

impl ExplosionOptions {
    fn get<const N: usize>(self) -> Result<Explosion<N>> {
        let mut it = Explosion::new(self.center.get::<N>()?, self.radius);
        it.power = self.power.unwrap_or(it.power);
        it.scorch = self.scorch.unwrap_or(it.scorch);
        it.dust = self.dust.unwrap_or(it.dust);
        it.speed = self.speed.unwrap_or(it.speed);
        it.shielding = self.shielding.unwrap_or(it.shielding);
        Ok(it)
    }
}

pub fn call<const N: usize>(terrain: &mut Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let materials = terrain.materials();
    let outcome: &dyn ToJs = match call.method {
        "carve" | "stamp" | "recolor" | "loosen" => {
            let (shape, options): (ShapeOptions, BrushOptions) = call.read()?;
            let brush = options.on(shape.get::<N>()?, materials)?;
            match call.method {
                "carve" => &terrain.carve(brush)?,
                "stamp" => &terrain.stamp(brush)?,
                "recolor" => &terrain.recolor(brush, options.color.map_or(Tint::Material, |color| color.0.into()))?,
                _ => &terrain.loosen(brush)?,
            }
        }
        "deposit" | "fill" => {
            let (shape, material, options): (ShapeOptions, String, BrushOptions) = call.read()?;
            let (shape, cell) = (shape.get::<N>()?, contents(materials, &material, options.color)?);
            &if call.method == "fill" {
                terrain.fill(shape, cell)?
            } else {
                terrain.deposit(options.on(shape, materials)?, cell)?
            }
        }
        "dig" | "heal" => {
            let (shape, amount, options): (ShapeOptions, f64, BrushOptions) = call.read()?;
            let brush = options.on(shape.get::<N>()?, materials)?;
            if call.method == "dig" { &terrain.dig(brush, amount)? } else { &terrain.heal(brush, amount)? }
        }
        "setTag" => {
            let (shape, tag, options): (ShapeOptions, u32, BrushOptions) = call.read()?;
            &terrain.set_tag(options.on(shape.get::<N>()?, materials)?, tag)?
        }
        "explode" => &terrain.explode(call.read::<(ExplosionOptions,)>()?.0.get()?)?,
        "blastPush" => {
            let (explosion, point): (ExplosionOptions, Point) = call.read()?;
            &terrain.blast_push(&explosion.get()?, point.get::<N>()?)?
        }
        "strike" => {
            let (BlowOptions { point, velocity, mass, radius, pushes },) = call.read()?;
            let mut blow = Blow::new(point.get::<N>()?, velocity.get::<N>()?, mass);
            (blow.radius, blow.pushes) = (radius.unwrap_or(blow.radius), pushes.unwrap_or(blow.pushes));
            &terrain.strike(blow)?
        }
        "writeCells" => &terrain.write_cells(grid_of(call)?)?,
        "stampOfCells" => &hold(Stamp::<N>::new(grid_of(call)?)),
        "stampOfImage" => {
            let ([width, height],): ([i32; 2],) = call.read()?;
            &hold(Stamp::<N>::from_alpha(std::array::from_fn(|axis| [width, height, 1][axis]), call.bytes)?)
        }
        "copyStamp" => &hold(Stamp::new(terrain.copy_cells(call.read::<(Cells,)>()?.0.get()?)?)),
        _ => return call.unknown(),
    };
    Ok(outcome.to_js(terrain.materials()))
}

/// The call has a region, and two bytes for the material of each of its cells.
fn grid_of<const N: usize>(call: &Call) -> Result<Grid<N>> {
    let cell_of = |&bytes| Cell::from(MaterialId::from_bits(u16::from_le_bytes(bytes)));
    let (region, ids) = (call.read::<(Cells,)>()?.0.listed()?, call.bytes.as_chunks().0);
    if region.cell_count() != ids.len() as u64 {
        return Err(format!("the region has {} cells, but there are {} ids", region.cell_count(), ids.len()).into());
    }
    Ok(Grid::from_cells(region, &ids.iter().map(cell_of).collect::<Vec<_>>())?)
}
