//! Between a palette's entries and cells.

use dot_vox::{DotVoxData, Material};
use landslip::{Cell, MaterialDef, MaterialId, Materials};

use crate::error::Result;
use crate::table::MaterialTable;

/// How an entry lets light through and gives it off, in percent. Steps of five and of ten keep the
/// number of materials small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Finish {
    opacity: u16,
    glow: u16,
}

impl Finish {
    pub const MATTE: Self = Self { opacity: 100, glow: 0 };

    fn new(opacity: f32, glow: f32) -> Self {
        // The clearest glass still has to be seen, and the faintest emitter to glow.
        let opacity = ((opacity * 20.0).round() as u16).clamp(3, 20) * 5;
        Self { opacity, glow: ((glow * 10.0 - 1e-3).ceil() as u16).min(50) * 10 }
    }

    pub fn of(material: &MaterialDef) -> Self {
        Self::new(material.opacity, material.glow)
    }

    fn read(material: &Material) -> Self {
        let clear = material.transparency().or(material.opacity());
        let glow = |emission: Option<f32>| emission.unwrap_or(0.0) * (1.0 + material.radiant_flux().unwrap_or(0.0));
        match material.material_type() {
            Some("_glass") => Self::new(1.0 - clear.or(material.weight()).unwrap_or(0.0), 0.0),
            Some("_emit") => Self::new(1.0, glow(material.emission().or(material.weight()))),
            Some("_blend") => Self::new(1.0 - clear.unwrap_or(0.0), glow(material.emission())),
            _ => Self::MATTE,
        }
    }

    /// The properties that [`Self::read`] turns back into this.
    pub fn properties(self) -> Vec<(&'static str, String)> {
        let clear = f32::from(100 - self.opacity) / 100.0;
        let flux = self.glow.saturating_sub(1) / 100;
        let glass = [("_trans", clear), ("_alpha", clear)];
        let emitter = [("_emit", f32::from(self.glow) / f32::from(100 * (1 + flux))), ("_flux", flux.into())];
        let (kind, numbers) = match (self.opacity, self.glow) {
            (_, 0) => ("_glass", glass.to_vec()),
            (100, _) => ("_emit", emitter.to_vec()),
            _ => ("_blend", [glass, emitter].concat()),
        };
        [("_type", kind.into())]
            .into_iter()
            .chain(numbers.into_iter().map(|(key, value)| (key, value.to_string())))
            .collect()
    }

    /// `base` with this finish, under a name such as `glass_40` or `glow_150`. A material that
    /// has the name already is used as it is.
    fn material(self, base: MaterialId, materials: &mut Materials) -> Result<MaterialId> {
        let name = match (self.opacity, self.glow) {
            _ if base == MaterialId::AIR => return Ok(base),
            (opacity, 0) => format!("glass_{opacity}"),
            (100, glow) => format!("glow_{glow}"),
            (opacity, glow) => format!("glass_{opacity}_glow_{glow}"),
        };
        if let Ok(known) = materials.id(&name) {
            return Ok(known);
        }
        let mut material = materials.get(base)?.clone();
        material.name = name;
        material.opacity = f32::from(self.opacity) / 100.0;
        material.glow = f32::from(self.glow) / 100.0;
        material.letter = None;
        Ok(materials.define(material)?)
    }
}

/// Where MagicaVoxel shows the entry that voxels store as `index`. Reordering the palette changes only the IMAP chunk,
/// which lists the entries in the order in which they are shown.
pub(super) fn shown_index(data: &DotVoxData, index: u8) -> u8 {
    (1..=u8::MAX).zip(&data.index_map).find(|&(_, &stored)| stored == index).map_or(index, |(shown, _)| shown)
}

/// The cell for each of the parser's indices, which are one less than the file's. Only the
/// indices that are `used` add materials.
pub(super) fn cells(
    data: &DotVoxData,
    used: &[bool; 256],
    table: &MaterialTable,
    materials: &mut Materials,
) -> Result<[Cell; 256]> {
    let mut cells = [Cell::AIR; 256];
    for (index, color) in (1..=u8::MAX).zip(&data.palette).filter(|(index, _)| used[usize::from(index - 1)]) {
        let color = [color.r, color.g, color.b];
        let finish =
            data.materials.iter().find(|material| material.id == u32::from(index)).map_or(Finish::MATTE, Finish::read);
        let material = match table.named(color, Some(shown_index(data, index))) {
            Some(named) => named,
            None if finish == Finish::MATTE => table.nearest(color, table.tolerance(false)),
            None => finish.material(table.fallback, materials)?,
        };
        cells[usize::from(index - 1)] = table.cell(material, color);
    }
    Ok(cells)
}
