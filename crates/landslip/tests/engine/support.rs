//! What falls.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Floating, Grid, Motion};
use landslip_testing::{seeds, share_of};

use crate::plain::{Cells, Plain, components, lowest};
use crate::scenes::*;

in_both_dimensions!(
    what_falls_is_what_a_flood_fill_says,
    a_survey_and_an_extraction_agree_with_a_flood_fill,
    a_piece_falls_at_every_size_and_offset,
    only_solid_faces_hold,
    extraction_takes_nothing_else_from_the_box_of_a_piece,
    a_nick_in_a_floating_island_moves_nothing,
    of_equal_floating_halves_the_lower_stays,
    each_kind_of_anchor_holds_until_it_is_cut_off,
    nothing_comes_loose_by_itself_when_that_is_off,
);

/// Thin struts, or noise near the density at which it falls apart, with random anchors.
fn fragile<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let mut terrain = if rng.bool() { jumble::<N>(rng) } else { around_zero::<N>(rng) };
    let region = terrain.region();
    if rng.u8(..3) == 0 {
        let density = if N == 2 { 0.62 } else { 0.34 } + 0.05 * rng.f64();
        terrain
            .write_cells(Grid::from_fn(region, |_| if rng.f64() < density { STONE } else { MaterialId::AIR }).unwrap())
            .unwrap();
    }
    for _ in 0..30 {
        let strut = Shape::capsule(random_point(rng, region), random_point(rng, region), 0.8 + rng.f64());
        terrain.fill(strut, STONE).unwrap();
    }
    let mut anchors = Anchors::NONE;
    (anchors.floor, anchors.materials) = (rng.bool(), rng.u8(..4) > 0);
    for _ in 0..rng.u8(..3) {
        anchors.regions.push(Region::of_cell(random_point(rng, region).map(|part| part as i32)).grown(rng.i32(0..4)));
    }
    terrain.set_anchors(anchors).unwrap();
    terrain.configure(|settings| settings.flow = false).unwrap();
    terrain.mark_start();
    terrain
}

fn cells_of<'a, const N: usize>(islands: impl IntoIterator<Item = &'a landslip::Island<N>>) -> Vec<Cells<N>> {
    islands.into_iter().map(|island| island.cells().collect()).collect()
}

fn what_falls_is_what_a_flood_fill_says<const N: usize>() {
    let mut fallen = 0;
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = fragile::<N>(&mut rng);
        let floating = if seed % 4 == 0 { Floating::Fall } else { Floating::Stay };
        terrain.configure(|settings| (settings.motion, settings.floating) = (Motion::Vanish, floating)).unwrap();
        let mut plain = Plain::of(&terrain);
        for tick in 0..20 {
            for _ in 0..[1, 1, 3, 12][rng.usize(..4)] {
                let size = [1, 4, if N == 2 { 30 } else { 8 }][rng.usize(..3)];
                let solid = random_solid(&mut rng, plain.region, size);
                let contents = if rng.u8(..4) == 0 { random_cell(&mut rng) } else { Cell::AIR };
                terrain.fill(solid.shape(), contents).unwrap();
                solid.cells(plain.region).into_iter().for_each(|cell| plain.set(cell, contents));
            }
            terrain.tick();
            let mut detached = cells_of(islands(terrain.events()));
            // What has lost the powder under it is reported after what has been cut off.
            detached.sort_by_cached_key(|piece| lowest(piece));
            let expected = plain.tick(floating, |piece| detached.contains(piece));
            assert!(detached == expected, "seed {seed}, tick {tick}");
            fallen += expected.len();
        }
        plain.assert_matches(&terrain, seed);
    }
    assert!(fallen > share_of(1000), "only {fallen} pieces fell");
}

fn a_survey_and_an_extraction_agree_with_a_flood_fill<const N: usize>() {
    for seed in seeds(30) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = fragile::<N>(&mut rng);
        let mut plain = Plain::of(&terrain);
        let pieces = components(plain.solid_cells());
        let loose = |plain: &Plain<N>| {
            let loose = pieces.iter().filter(|piece| !piece.iter().any(|&cell| plain.is_anchor(cell)));
            let mut loose: Vec<Cells<N>> = loose.map(|piece| piece.iter().copied().collect()).collect();
            loose.sort_by_cached_key(|piece| lowest(piece));
            loose
        };
        let survey = terrain.survey();
        assert_eq!((survey.pieces, survey.solid_cells), (pieces.len() as u64, plain.solid_cells().count() as u64));
        assert_eq!(survey.floating_cells, loose(&plain).iter().map(|piece| piece.len() as u64).sum::<u64>());
        assert!(cells_of(&terrain.find_unanchored()) == loose(&plain), "{seed}");

        plain.anchors = Anchors::NONE.with_region(Region::new([-5; N], [5; N]));
        assert!(cells_of(&terrain.find_unanchored_by(&plain.anchors).unwrap()) == loose(&plain), "{seed}");
        terrain.configure(|settings| settings.max_pieces = 1 << 20).unwrap();
        let extracted = terrain.extract_unanchored_by(&plain.anchors).unwrap();
        assert!(cells_of(&extracted) == loose(&plain), "{seed}");
        for island in extracted {
            let piece = terrain.debris(island.debris[0]).unwrap();
            assert_eq!((piece.bounds(), piece.grid().cell_count()), (island.bounds, island.cell_count()));
            assert!(island.cells().all(|cell| piece.grid().get(cell) == plain.get(cell)));
            assert_eq!(
                island.region,
                island.cells().fold(Region::of_size([0; N]), |all, cell| all.union(&Region::of_cell(cell)))
            );
            island.cells().for_each(|cell| plain.set(cell, Cell::AIR));
        }
        plain.assert_matches(&terrain, seed);
    }
}

fn a_piece_falls_at_every_size_and_offset<const N: usize>() {
    // Among the heights are the bottom rows of chunks, which are no anchors.
    for y in [2, 31, 32, 33, 63, 64, 65, 128] {
        for (width, height) in [(1, 1), (64, 16), (64, 64), (257, 4), (257, 16), (900, 200)] {
            let mut terrain = built::<N>(1000, 400, &[[70, 0, 71, y], [70, y, 70 + width, y + height]]);
            terrain.carve(block([70, y - 1], [71, y])).unwrap();
            terrain.tick();
            let cells: Vec<_> = islands(terrain.events()).iter().map(|island| island.cell_count()).collect();
            assert_eq!(cells, [(width * height) as u64 * depth::<N>()], "{width}x{height} at {y}");
        }
    }
}

fn only_solid_faces_hold<const N: usize>() {
    for prop in [MaterialId::WATER, MaterialId::SAND, MaterialId::SMOKE] {
        let mut terrain = built::<N>(16, 16, &[[4, 0, 6, 12]]);
        terrain.deposit(block([4, 4], [6, 8]), prop).unwrap();
        terrain.tick();
        assert_eq!(islands(terrain.events()).len(), 1);
    }
    let mut corner = built::<N>(16, 16, &[[4, 0, 5, 5], [5, 5, 8, 6], [4, 5, 5, 6]]);
    corner.carve(block([4, 5], [5, 6])).unwrap();
    corner.tick();
    assert_eq!(islands(corner.events())[0].cell_count(), 3 * depth::<N>());
}

fn extraction_takes_nothing_else_from_the_box_of_a_piece<const N: usize>() {
    let (pillar, arm, leg) = ([20, 0, 30, 40], [10, 45, 40, 50], [35, 20, 40, 45]);
    let mut terrain = built::<N>(64, 64, &[pillar, arm, leg]);
    terrain.extract_unanchored();
    assert_eq!(terrain.grid(), built::<N>(64, 64, &[pillar]).grid());
    assert_eq!(terrain.ledger().debris.total(), (150 + 125) * depth::<N>());
}

fn a_nick_in_a_floating_island_moves_nothing<const N: usize>() {
    let mut terrain = falling(built::<N>(300, 100, &[[10, 50, 290, 70], [0, 0, 300, 5]]));
    terrain.carve(block([100, 68], [104, 70])).unwrap();
    assert!(settle(&mut terrain).is_empty());

    terrain.carve(block([30, 50], [31, 70])).unwrap();
    assert_eq!(islands(&settle(&mut terrain))[0].cell_count(), 400 * depth::<N>());

    terrain.configure(|settings| settings.floating = Floating::Fall).unwrap();
    assert!(settle(&mut terrain).is_empty());
    terrain.carve(block([200, 69], [201, 70])).unwrap();
    assert_eq!(islands(&settle(&mut terrain))[0].cell_count(), (259 * 20 - 9) * depth::<N>());
}

fn of_equal_floating_halves_the_lower_stays<const N: usize>() {
    let mut terrain = built::<N>(200, 100, &[[10, 51, 101, 52], [100, 50, 191, 51]]);
    terrain.carve(block([100, 50], [101, 52])).unwrap();
    terrain.tick();
    assert_eq!(islands(terrain.events())[0].region, Region::new(at(10, 51, 0), at(100, 52, 4)));
}

fn each_kind_of_anchor_holds_until_it_is_cut_off<const N: usize>() {
    for by_material in [false, true] {
        let mut terrain = falling(built::<N>(100, 100, &[[10, 50, 90, 52]]));
        if by_material {
            terrain.set_cell(at(10, 50, 0), MaterialId::BEDROCK).unwrap();
        } else {
            terrain.set_anchors(Anchors::default().with_region(Region::of_cell(at(10, 50, 0)))).unwrap();
        }
        terrain.carve(block([20, 50], [21, 52])).unwrap();
        assert_eq!(islands(&settle(&mut terrain))[0].region.min[0], 21, "the larger part has no anchor");
        terrain.set_cell(at(10, 50, 0), Cell::AIR).unwrap();
        assert_eq!(islands(&settle(&mut terrain))[0].cell_count(), 20 * depth::<N>() - 1);
    }
}

fn nothing_comes_loose_by_itself_when_that_is_off<const N: usize>() {
    let mut terrain = falling(built::<N>(16, 32, &[[4, 0, 6, 20]]));
    terrain.configure(|settings| settings.detach = false).unwrap();
    terrain.carve(block([0, 4], [16, 8])).unwrap();
    assert!(settle(&mut terrain).is_empty());
    assert_eq!(terrain.extract_unanchored().len(), 1);
    assert_eq!(islands(&settle(&mut terrain)).len(), 1);
    assert_eq!(terrain.grid(), built::<N>(16, 32, &[[4, 0, 6, 16]]).grid());
}
