//! Text maps.

use landslip::{Materials, Terrain};
use landslip_io::{decode_text_map, encode_text_map};

use crate::case::{Case, Dice};
use crate::{check, mutate};

pub fn run(case: &mut Case) {
    let (rng, materials) = (&mut case.rng, Materials::default());
    let letters = materials.letters();
    let mut text = String::new();
    for _ in 0..rng.pick(&[0, 1, 9, 70]) {
        text.extend((0..rng.pick(&[0, 1, 9, 70])).map(|_| rng.pick(&letters).1).chain(['\n']));
    }
    let text = mutate::text(rng, &text, &["ssdg", ".", " ", "\t", "\u{1a}", "\u{a0}"]);
    let file = mutate::encoded(rng, &text);
    let Some(grid) = case.count(decode_text_map(&file, &materials)) else { return };

    let again = decode_text_map(encode_text_map(&grid, &materials).unwrap().as_bytes(), &materials).unwrap();
    assert!(again.iter().eq(grid.iter()), "a map changes when it is written and read");
    check::usable(&mut case.rng, Terrain::from_grid(&grid, materials).unwrap());
}
