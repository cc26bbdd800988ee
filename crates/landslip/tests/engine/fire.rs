//! What the standard fuels do, and explosions that are set off or shielded.

use landslip::prelude::*;

use crate::scenes::*;

in_both_dimensions!(
    wood_burns_from_its_surface_and_leaves_ash,
    water_puts_wood_out_and_leaves_the_char,
    oil_burns_on_top_of_its_pool,
    a_trail_of_gunpowder_explodes_along_its_length,
    acid_eats_a_cell_for_each_of_its_own_and_spares_glass,
    fire_melts_ice,
    a_reaction_of_the_same_pair_replaces_the_standard_one,
    reactions_are_summed_by_place,
    what_a_blast_cannot_break_shields_what_is_behind_it,
    a_shielded_piece_is_neither_cut_nor_pushed,
    a_blast_far_larger_than_the_terrain_is_shielded_too,
);

use MaterialId as M;

fn count<const N: usize>(terrain: &Terrain<N>, material: MaterialId) -> u64 {
    terrain.grid().tally().count(material)
}

fn run<const N: usize>(terrain: &mut Terrain<N>, ticks: u32) {
    (0..ticks).for_each(|_| terrain.tick());
}

/// A log 20 thick that has burnt for six seconds.
fn burning_log<const N: usize>() -> Terrain<N> {
    let mut terrain = stage::<N>(80, 70);
    terrain.deposit(block([30, 0], [50, 24]), M::WOOD).unwrap();
    terrain.deposit(block([29, 1], [30, 3]), M::FIRE).unwrap();
    run(&mut terrain, 360);
    terrain
}

fn wood_burns_from_its_surface_and_leaves_ash<const N: usize>() {
    let mut terrain = burning_log::<N>();
    let core = terrain.tally(block([38, 2], [44, 14])).unwrap();
    assert_eq!(core.count(M::WOOD), core.total());
    assert!(count(&terrain, M::EMBER) > 15 * depth::<N>() && count(&terrain, M::CHAR) > 15 * depth::<N>());
    assert!(terrain.tally(block([0, 24], [80, 70])).unwrap().count(M::FIRE) > 5 * depth::<N>());
    settle_within(&mut terrain, 9000);
    assert!(terrain.tick_count() > 1800 && count(&terrain, M::WOOD) < 20 * depth::<N>() && count(&terrain, M::ASH) > 0);
}

fn water_puts_wood_out_and_leaves_the_char<const N: usize>() {
    let mut terrain = burning_log::<N>();
    let wood = count(&terrain, M::WOOD);
    terrain
        .deposit(Brush::new(block([0, 0], [80, 40])).only(MaterialFilter::only([M::AIR, M::FIRE, M::SMOKE])), M::WATER)
        .unwrap();
    settle_within(&mut terrain, 3600);
    assert!(count(&terrain, M::WOOD) > wood * 9 / 10 && count(&terrain, M::CHAR) > 30 * depth::<N>());
    assert_eq!((count(&terrain, M::EMBER), terrain.ledger().removed.count(M::WATER)), (0, 0));
}

fn oil_burns_on_top_of_its_pool<const N: usize>() {
    let mut terrain = stage::<N>(60, 90);
    terrain.deposit(block([0, 0], [60, 30]), M::OIL).unwrap();
    terrain.deposit(block([29, 30], [31, 32]), M::FIRE).unwrap();
    run(&mut terrain, 600);
    let deep = terrain.tally(block([0, 0], [60, 10])).unwrap();
    assert_eq!(deep.count(M::OIL), 600 * depth::<N>());
    assert!(count(&terrain, M::BURNING_OIL) > 30 * depth::<N>() && count(&terrain, M::FIRE) > 60 * depth::<N>());
    settle_within(&mut terrain, 3600);
    assert!(count(&terrain, M::OIL) < 30 * depth::<N>());
}

fn a_trail_of_gunpowder_explodes_along_its_length<const N: usize>() {
    let mut terrain = built::<N>(200, 60, &[[0, 0, 200, 20]]);
    terrain.deposit(block([10, 20], [150, 22]), M::GUNPOWDER).unwrap();
    terrain.fill(block([150, 20], [153, 40]), M::BEDROCK).unwrap();
    terrain.deposit(block([153, 20], [200, 22]), M::GUNPOWDER).unwrap();
    terrain.deposit(block([9, 20], [10, 21]), M::FIRE).unwrap();
    let blasts = settle(&mut terrain).into_iter().filter_map(|event| match event {
        TerrainEvent::Exploded { explosion, removed, .. } => Some((explosion.center[0], removed.count(STONE))),
        _ => None,
    });
    let blasts: Vec<_> = blasts.collect();
    assert!(blasts.len() > 10 && blasts.iter().any(|&(x, stone)| x > 135.0 && stone > 0), "{blasts:?}");
    assert!(terrain.tally(block([0, 0], [150, 60])).unwrap().count(M::GUNPOWDER) < 10 * depth::<N>());
    assert!(terrain.tally(block([153, 20], [200, 60])).unwrap().count(M::GUNPOWDER) >= 94 * depth::<N>());
}

fn acid_eats_a_cell_for_each_of_its_own_and_spares_glass<const N: usize>() {
    for (floor, eaten) in [(STONE, 100 * depth::<N>()), (M::GLASS, 0)] {
        let mut terrain = stage::<N>(20, 60);
        terrain.deposit(block([0, 0], [20, 30]), floor).unwrap();
        terrain.deposit(block([0, 30], [20, 35]), M::ACID).unwrap();
        settle_within(&mut terrain, 3600);
        assert_eq!([floor, M::ACID].map(|material| terrain.ledger().removed.count(material)), [eaten; 2]);
    }
}

/// The changelog gives this as the way to have fuel vanish in flame.
fn a_reaction_of_the_same_pair_replaces_the_standard_one<const N: usize>() {
    let mut terrain = stage::<N>(80, 70);
    terrain.define_reaction(Reaction::new([M::FIRE, M::WOOD], [M::FIRE, M::FIRE], 0.08)).unwrap();
    terrain.configure(|settings| settings.detach = false).unwrap();
    terrain.deposit(block([30, 0], [50, 24]), M::WOOD).unwrap();
    terrain.deposit(block([26, 0], [30, 12]), M::FIRE).unwrap();
    settle_within(&mut terrain, 900);
    assert!(count(&terrain, M::WOOD) < 100 * depth::<N>());
    assert_eq!([M::EMBER, M::CHAR, M::ASH].map(|it| terrain.ledger().added.count(it)), [0; 3]);
}

fn fire_melts_ice<const N: usize>() {
    let mut terrain = stage::<N>(40, 40);
    terrain.deposit(block([0, 20], [40, 30]), M::ICE).unwrap();
    terrain.deposit(block([10, 16], [30, 20]), M::FIRE).unwrap();
    settle(&mut terrain);
    assert!(count(&terrain, M::WATER) > 0 && count(&terrain, M::WATER) == terrain.ledger().removed.count(M::ICE));
}

fn reactions_are_summed_by_place<const N: usize>() {
    let mut terrain = built::<N>(400, 8, &[[0, 0, 400, 1]]).with_cell_size(0.5).unwrap();
    let moss = terrain.define_material(MaterialDef::new("moss", RED)).unwrap();
    let reaction = Reaction::new([STONE, moss], [STONE, M::DIRT], 1.0);
    terrain.define_reaction(reaction).unwrap();
    for x in [2.0, 162.0] {
        terrain.deposit(Shape::cuboid(at::<N, _>(x, 0.5, 0.0), at(x + 5.0, 1.0, 2.0)), moss).unwrap();
    }
    terrain.tick();
    let sums = terrain.events().iter().map(|event| match *event {
        TerrainEvent::Reacted { reaction, count, center, .. } => (reaction, u64::from(count), center[0]),
        _ => panic!("{event:?}"),
    });
    assert_eq!(sums.collect::<Vec<_>>(), [4.5, 164.5].map(|x| (reaction, 10 * depth::<N>(), x)));
}

fn what_a_blast_cannot_break_shields_what_is_behind_it<const N: usize>() {
    // The second goes off on the wall's very face, as a shell does.
    for (wall, power, x) in [(M::BEDROCK, 100, 98), (M::BEDROCK, 100, 100), (STONE, 20, 98)] {
        let mut terrain = stage::<N>(200, 200);
        terrain.fill(block([0, 0], [200, 100]), M::DIRT).unwrap();
        terrain.fill(block([100, 0], [103, 110]), wall).unwrap();
        let behind = Region::new(at(103, 0, 0), at(200, 200, 4));
        let before = terrain.copy_cells(behind).unwrap();
        let mut explosion = Explosion::new(at::<N, _>(x, 100, 2), 40).with_power(power);
        let mut unshielded = terrain.clone();

        let removed = terrain.explode(explosion).unwrap().removed.count(M::DIRT);
        assert!(removed > 1000 * depth::<N>() && terrain.copy_cells(behind).unwrap() == before);
        let push = |x: i32, y: i32| terrain.blast_push(&explosion, at::<N, _>(x, y, 2)).unwrap();
        assert_eq!([push(120, 100), push(80, 100)], [[0.0; N], explosion.push_at(at::<N, _>(80, 100, 2))]);
        assert!(push(101, 160)[1] > 0.0, "it gets over the wall");

        explosion.shielding = false;
        assert!(unshielded.explode(explosion).unwrap().removed.count(M::DIRT) > removed * 3 / 2);
    }
}

fn a_blast_far_larger_than_the_terrain_is_shielded_too<const N: usize>() {
    let mut terrain = stage::<N>(200, 100);
    terrain.fill(block([0, 0], [200, 10]), M::DIRT).unwrap();
    terrain.fill(block([100, 0], [104, 100]), M::BEDROCK).unwrap();
    let removed = terrain.explode(Explosion::new(at::<N, _>(50, 14, 2), 1e8)).unwrap().removed;
    assert_eq!(removed.count(M::DIRT), 1000 * depth::<N>());
}

fn a_shielded_piece_is_neither_cut_nor_pushed<const N: usize>() {
    let mut terrain = built::<N>(200, 100, &[[0, 0, 200, 10]]);
    terrain.fill(block([0, 0], [200, 10]), M::BEDROCK).unwrap();
    terrain.fill(block([100, 10], [104, 80]), M::BEDROCK).unwrap();
    let [open, behind] =
        [50, 108].map(|x| terrain.spawn_prop(block([x, 10], [x + 8, 18]), M::WOOD, [0; N]).unwrap()[0]);
    settle(&mut terrain);
    let cells = terrain.debris(behind).unwrap().grid().clone();
    terrain.explode(Explosion::new(at::<N, _>(95, 14, 2), 30)).unwrap();
    let [open, behind] = [open, behind].map(|id| terrain.debris(id).unwrap());
    assert!(open.velocity()[0] < -10.0 && behind.is_asleep() && behind.grid() == &cells);
}
