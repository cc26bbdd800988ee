//! Edit lists.

use std::collections::BTreeMap;

use landslip::Region;
use landslip_io::{apply_edits, decode_edit_list, encode_edit_list};

use crate::case::{Case, Dice};
use crate::{check, make, mutate};

const WORDS: &[&str] = &["x", "y", "z", "letter", "material", "s", ".", ",", ";", " ", "# ", "1e3", "+1", "1.0"];

pub fn run<const N: usize>(case: &mut Case) {
    let mut terrain = make::terrain::<N>(&mut case.rng);
    for _ in 0..8 {
        let rng = &mut case.rng;
        let edits =
            Vec::from_iter((0..rng.u8(..6)).map(|_| (make::cell(rng, &terrain), make::material(rng, &terrain))));
        let header = rng.pick(&["", "My edits\n", if N == 2 { "y,x,letter\n" } else { "x,z,y,material,note\n" }]);
        let text = format!("{header}{}", encode_edit_list(edits, terrain.materials()).unwrap());
        let text = text.replace(',', rng.pick(&[",", ";", "\t", " ", "\",\""]));
        let text = mutate::text(rng, &text, WORDS);
        let file = mutate::encoded(rng, &text);
        let Some(edits) = case.count(decode_edit_list(&file, &terrain)) else { continue };

        apply_edits(&mut terrain, &edits).unwrap();
        for (cell, material) in edits.into_iter().collect::<BTreeMap<_, _>>() {
            assert_eq!(terrain.copy_cells(Region::of_cell(cell)).unwrap().get(cell).material, material);
        }
    }
    check::usable(&mut case.rng, terrain);
}
