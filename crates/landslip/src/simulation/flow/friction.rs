//! Grains that start to fall between grains at rest are held back. So sand runs through a hole at a steady rate, and the column
//! above the hole does not drop out as a plug.

use super::pace::Pace;
use super::tiles::Tiles;
use super::words::{self, Words};
use crate::base::vector::horizontal_axes;
use crate::simulation::momentum::Momentum;

/// How many columns from a grain at rest the next are held back.
const REACH: usize = 12;

/// Notes which tiles have grains at rest, and leaves in the first plane of each tile's pairs the cells that are held back.
pub(super) fn find_braked<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, momentum: &Momentum<N>, pace: Pace) {
    let Tiles { legend, all, pairs } = tiles;
    if legend.powder.is_none() {
        return;
    }
    let mut behind = vec![[None; N]; all.len()];
    for (number, (tile, [_, resting])) in all.iter_mut().zip(&mut **pairs).enumerate() {
        *resting = *tile.plane(legend.powder);
        for fallers in momentum.fallers(tile.position) {
            resting[usize::from(fallers.word)] &= !fallers.cells;
        }
        tile.has_resting_grains = words::any::<W>(|at| resting[at]);
        for (axis, next) in horizontal_axes::<N>().filter_map(|axis| Some((axis, tile.ahead[axis]?))) {
            behind[next][axis] = Some(number);
        }
    }
    for number in 0..all.len() {
        let around =
            [behind[number], all[number].ahead].map(|ends| ends.map(|it| it.filter(|&it| all[it].has_resting_grains)));
        let is_near_rest = horizontal_axes::<N>().any(|axis| around.iter().any(|ends| ends[axis].is_some()));
        if (all[number].has_resting_grains || is_near_rest)
            && momentum.fallers(all[number].position).iter().any(|it| pace.is_slow(it))
        {
            let beyond = around.map(|ends| ends.map(|it| it.map_or(&[0; W], |it| &pairs[it][1])));
            pairs[number][0] = braked::<N, W>(all[number].plane(legend.powder), &pairs[number][1], beyond);
            all[number].has_braked_grains = true;
        }
    }
}

/// `beyond` are the grains at rest in the tiles before and after this one, along each axis.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn braked<const N: usize, const W: usize>(
    powder: &Words<W>,
    resting: &Words<W>,
    beyond: [[&Words<W>; N]; 2],
) -> Words<W> {
    let mut held = *resting;
    for reach in 0..REACH {
        let mut next = [0; W];
        for axis in horizontal_axes::<N>() {
            for (side, toward) in [(0, -1), (1, 1)] {
                let beside =
                    words::beside::<N, W>(&held, if reach == 0 { beyond[side][axis] } else { &[0; W] }, axis, toward);
                words::add(&mut next, |at| beside[at]);
            }
        }
        if !words::any::<W>(|at| next[at] & powder[at] & !held[at]) {
            break;
        }
        words::add(&mut held, |at| next[at] & powder[at]);
    }
    held
}
