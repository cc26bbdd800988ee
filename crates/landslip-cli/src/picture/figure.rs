//! A walker as a few boxes.

use landslip::draw::Look;
use landslip::{Bounds, Rgb};
use landslip_scene::Walker;

/// From and to, as shares of its width and then of its height, and the color.
const PARTS: [([f64; 2], [f64; 2], Rgb); 5] = [
    ([0.1, 0.42], [0.0, 0.36], [44, 52, 110]),
    ([0.58, 0.9], [0.0, 0.36], [44, 52, 110]),
    ([0.0, 1.0], [0.36, 0.72], [226, 48, 66]),
    ([0.17, 0.83], [0.72, 0.92], [246, 206, 170]),
    ([0.1, 0.9], [0.92, 1.0], [250, 200, 40]),
];

pub(super) fn parts<const N: usize>(walker: &Walker<N>) -> [(Bounds<N>, Look); 5] {
    let Bounds { min, max } = walker.character.bounds();
    PARTS.map(|(across, up, [red, green, blue])| {
        let shares = |axis| [across, up, [across[0].min(0.17), across[1].max(0.83)]][axis];
        let corner = |end: usize| std::array::from_fn(|axis| min[axis] + (max[axis] - min[axis]) * shares(axis)[end]);
        let mut look = Look::default();
        look.rgba = [red, green, blue, 255];
        (Bounds { min: corner(0), max: corner(1) }, look)
    })
}
