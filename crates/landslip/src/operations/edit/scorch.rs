//! Darkens the cells around a blast.

use super::Crater;
use crate::base::vector::IVector;
use crate::data::grid::{Band, Bits, Channel, Grid, Packed, Source, pack_color};
use crate::data::material::{Materials, Phase, Rgb};
use crate::data::shape::Placed;

/// The share of its brightness that a cell at the edge of the crater loses.
const DEPTH: f64 = 0.55;
/// No channel is burnt below this, so that shelling never turns a map black.
const SOOT: u8 = 28;

/// Darkens destructible solids out to the edge of a crater's rim, less toward the outside. A cell for which `color_of`
/// has no color is left alone.
pub(crate) fn scorch<const N: usize>(
    grid: &mut Grid<N>,
    materials: &Materials,
    &Crater { center, radius, rim, .. }: &Crater<N>,
    color_of: impl Fn(IVector<N>, Packed) -> Option<Rgb>,
) {
    let ball = Placed::ball(center, radius + rim, &grid.reach());
    let mut mask = Bits::default();
    for position in ball.region.chunks() {
        grid.change_filled(position, |chunk| {
            ball.mask(position, &mut mask);
            let cells =
                chunk.select(mask.band(), |phase, byte| phase == Phase::Solid && materials.of(byte).destructible);
            for (at, word) in cells.band().nonzero() {
                let word = Band::of_word(at, &word);
                let mut colors = [0; 64];
                for index in word.indices() {
                    let cell = position.cell(index);
                    let outward = (cell.center().distance(center) - radius) / rim;
                    let kept = 1.0 - DEPTH * (1.0 - outward.clamp(0.0, 1.0));
                    let burn = |channel: u8| ((f64::from(channel) * kept) as u8).max(channel.min(SOOT));
                    let old = chunk.get(index);
                    let burnt = color_of(cell, old).map(|color| pack_color(Some(color.map(burn))));
                    colors[index % 64] = burnt.unwrap_or(old.channels[Channel::Color]);
                }
                chunk.write_channel(Channel::Color, word, Source::Each(&colors, -64 * at as isize));
            }
        });
    }
}
