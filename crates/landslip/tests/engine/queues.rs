//! The edit queue and the redraw queue.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{ChunkPos, Edit};

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    edits_go_by_priority_then_by_age_within_the_budget,
    an_edit_never_waits_behind_loading,
    a_small_budget_ends_on_the_picture_of_a_full_redraw,
    a_far_chunk_is_drawn_however_busy_the_near_ones_are,
);

fn edits_go_by_priority_then_by_age_within_the_budget<const N: usize>() {
    let mut terrain = stage::<N>(64, 64);
    terrain.configure(|settings| settings.edits_per_tick = 2).unwrap();
    let unknown = landslip::Grid::from_fn(Region::of_size([1; N]), |_| MaterialId::from_bits(300)).unwrap();
    let wrong = [
        Edit::Carve(Shape::ball([f64::NAN; N], 1).into()),
        Edit::Fill(block([0, 0], [1, 1]), MaterialId::from_bits(999).into()),
        Edit::Stamp(block([0, 0], [1, 1]).into()),
        Edit::Recolor(block([0, 0], [1, 1]).into(), landslip::Tint::Stamp),
        Edit::Stamp(Shape::stamp(Stamp::new(unknown), [0; N]).into()),
    ];
    assert!(wrong.into_iter().all(|edit| terrain.queue_edit(0, edit).is_err()));
    let ids = [(0, 1), (5, 2), (-1, 3), (5, 4), (0, 5)].map(|(priority, x)| {
        terrain.queue_edit(priority, Edit::Deposit(block([0, 0], [x, 1]).into(), STONE.into())).unwrap()
    });
    assert!(terrain.grid().cell_count() == 0 && !terrain.is_quiet());

    for expected in [&[(1, 2), (3, 2)][..], &[(0, 0), (4, 1)], &[(2, 0)], &[]] {
        let done = run(&mut terrain, 1).into_iter().map(|event| match event {
            TerrainEvent::EditDone { edit, outcome, .. } => (edit, outcome.unwrap().added.total() / depth::<N>()),
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(done), Vec::from_iter(expected.iter().map(|&(number, added)| (ids[number], added))));
    }
}

fn an_edit_never_waits_behind_loading<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    let mut redraws = terrain.redraw_queue();
    terrain.set_viewer(EYE, at::<N, _>(0, -200, 0), 12 * edge::<N>()).unwrap();
    for _ in 0..10 {
        terrain.tick();
        assert_eq!(redraws.draw(&terrain, at::<N, _>(0, -200, 0), 1, drop).len(), 1);
    }
    let last = *terrain.grid().filled_chunks().first().unwrap();
    terrain.queue_edit(0, Edit::Fill(Shape::ball(terrain.cell_center(last.region().min), 0), Cell::AIR)).unwrap();
    terrain.tick();
    assert_eq!(terrain.loaded_cell(last.region().min), Some(Cell::AIR));
    assert_eq!(redraws.draw(&terrain, at::<N, _>(0, -200, 0), 1, drop)[0].chunk, last);
    assert!(redraws.len() > 50);
}

fn a_small_budget_ends_on_the_picture_of_a_full_redraw<const N: usize>() {
    let (mut rng, mut terrain) = (Rng::with_seed(1), islands_at::<N>(1, [0; N], 40));
    let (mut redraws, mut screen) = (terrain.redraw_queue().with_neighbors(), BTreeMap::new());
    // As a mesh does, it depends on the cells around the chunk.
    let draw = |terrain: &Terrain<N>, chunk: ChunkPos<N>| terrain.tally_cells(chunk.region().grown(1)).unwrap();
    for tick in 0..400 {
        let center = at::<N, _>(4 * tick.min(40), 0, 0);
        if tick < 40 {
            terrain.set_viewer(EYE, center, 40).unwrap();
            terrain.carve(random_solid(&mut rng, Region::of_cell(center).grown(40), 9).shape()).unwrap();
            terrain.tick();
        }
        let drawn = redraws.draw(&terrain, center, 2, |chunk| draw(&terrain, chunk));
        assert!(drawn.iter().filter(|it| it.drawn.is_some()).count() <= 2);
        screen.extend(drawn.into_iter().map(|it| (it.chunk, it.drawn)));
    }
    screen.retain(|_, drawn| drawn.is_some());
    let full = terrain.grid().filled_chunks().into_iter().map(|chunk| (chunk, Some(draw(&terrain, chunk))));
    assert!(redraws.is_empty() && screen == BTreeMap::from_iter(full));
}

fn a_far_chunk_is_drawn_however_busy_the_near_ones_are<const N: usize>() {
    for budget in 1..=4 {
        let mut terrain = built::<N>(20 * edge::<N>(), 9, &[[0, 0, 20 * edge::<N>(), 1]]);
        let mut redraws = terrain.redraw_queue();
        redraws.hurry(ChunkPos(at(11, 0, 0)));
        let mut order = Vec::new();
        for frame in 0..99 {
            terrain.recolor(block([0, 0], [6 * edge::<N>(), 1]), [frame; 3]).unwrap();
            order.extend(redraws.draw(&terrain, [0; N], budget, drop).iter().map(|it| it.chunk.0[0]));
        }
        assert!(order.starts_with(&[11, 0]) && (0..20).all(|x| order.contains(&x)), "{order:?}");
    }
}
