//! Load: what it adds to digging, and a town under demolition beside U.

use landslip::prelude::*;

use crate::dim3::LEFT_BY_CUTS;
use crate::flow::plain_loop;
use crate::harness::{Benchmark, Result, expect, expect_near, sides, time, time_on};
use crate::input::{self, Islands, Numbers};
use crate::tumbling::{HOUSE_SIZE, house};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("load-cut", 0.33, || {
        sides(cut, || Ok(input::block().time_digging(Islands::Vanish, LEFT_BY_CUTS)? / 1000.0))
    }),
    Benchmark::timed("load-town", 1.0, || sides(town, || Ok(3.0 * plain_loop()?))),
];

fn cut() -> Result<f64> {
    let (world, micros) = input::block().dig_with_load(Islands::Vanish, true)?;
    expect("a balanced ledger", world.terrain.ledger().is_balanced(), true)?;
    // A few slivers between two holes may give way.
    expect_near("cells that remain", world.terrain.grid().cell_count() as f64, LEFT_BY_CUTS as f64, 1e-5)
        .map(|()| micros / 1000.0)
}

/// A hundred houses stand on three pillars each. Three charges in four hole a wall, and the fourth takes a pillar. The
/// figure is the 99th percentile of the ticks.
fn town() -> Result<f64> {
    const PLOT: i32 = 110;
    const FLOOR: i32 = 24;
    const CHARGES: i32 = 40;
    const PILLARS: [[i32; 2]; 3] = [[56, 28], [0, 0], [0, 56]];
    let mut terrain = Terrain3::bounded([10 * PLOT, 112, 10 * PLOT])?;
    terrain.fill(Shape::cuboid([0; 3], [10 * PLOT, 4, 10 * PLOT]), MaterialId::STONE)?;
    let (house, corner) = (house()?, |plot: i32| [plot % 10, plot / 10].map(|place| PLOT * place + 20));
    for [x, z] in (0..100).map(corner) {
        terrain.stamp(Shape::stamp(house.clone(), [x, FLOOR, z]))?;
        for [x, z] in PILLARS.map(|pillar| [x + pillar[0], z + pillar[1]]) {
            terrain.fill(Shape::cuboid([x, 4, z], [x + 8, FLOOR, z + 8]), MaterialId::STONE)?;
        }
    }
    terrain.mark_start();
    terrain.configure(|settings| settings.load = true)?;

    let ((mut times, fallen), _) = time_on(2, || {
        let (mut n, mut times, mut fallen) = (Numbers::new(), Vec::new(), 0);
        for tick in 0..60 * CHARGES {
            let (charge, [x, z]) = (tick / 60, corner(tick / 60 * 37 % 100));
            let center = match charge % 4 {
                0 => [x + PILLARS[0][0] + 4, 12, z + PILLARS[0][1] + 4],
                _ => [x + 12 + n.below(40), FLOOR + 8 + n.below(HOUSE_SIZE[1] - 16), z + 1],
            };
            let ((), micros) = time(|| {
                if tick % 60 == 0 {
                    terrain.explode(Explosion::new(center, 7))?;
                }
                terrain.tick();
                Ok(())
            })?;
            times.push(micros);
            let is_house = |event: &&_| matches!(event, TerrainEvent::Detached(island) if island.cell_count() > 20_000);
            fallen += terrain.events().iter().filter(is_house).count() as i32;
        }
        Ok((times, fallen))
    })?;
    expect("houses that came down", fallen, CHARGES / 4)?;
    expect("the ledger holds", terrain.ledger().is_balanced(), true)?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() * 99 / 100])
}
