//! The engine's state as bytes.

use landslip::save::{Opener, SaveInfo};
use landslip::{MaterialId, Materials};

use crate::case::{Case, Dice, log};
use crate::{check, make, mutate};

/// In 2D and in 3D. These go through the migration.
const FORMAT_1: [&[u8]; 2] = [
    include_bytes!("../../../landslip-formats/stored/format-1/bounded-2d.state"),
    include_bytes!("../../../landslip-formats/stored/format-1/bounded-3d.state"),
];

pub fn run<const N: usize>(case: &mut Case) {
    let bytes =
        if case.rng.one_in(4) { FORMAT_1[N - 2].to_vec() } else { make::terrain::<N>(&mut case.rng).to_bytes() };
    for _ in 0..8 {
        let rng = &mut case.rng;
        let mut bytes = mutate::tree::sealed::state(rng, &bytes);
        if rng.one_in(16) {
            mutate::bytes(rng, &mut bytes);
        }
        let mut opener = Opener::<N>::new();
        if rng.one_in(4) {
            let (name, into) = (rng.pick(&["stone", "sand", "wood"]), MaterialId::from_bits(rng.u16(..17)));
            log(format!("{name} is renamed {into:?}"));
            opener = opener.with_materials(Materials::default()).keep_unknown_materials().rename(name, into);
        }
        _ = SaveInfo::from_bytes(&bytes);
        if let Some(opened) = case.count(opener.open(&bytes)) {
            check::usable(&mut case.rng, opened.terrain);
        }
    }
}
