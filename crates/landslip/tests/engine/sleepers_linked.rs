//! The orders that a link gives for tumbling pieces.

use landslip::physics::{BodyContact, Mover, PhysicsLink, PhysicsOrder};
use landslip::{Bounds, Terrain};

use crate::scenes::at;
use crate::sleepers::{lay, yard};

in_both_dimensions!(a_piece_gets_orders_only_while_it_moves_near_a_body, nonsense_from_an_engine_changes_nothing);

fn mover<const N: usize>(x: f64) -> Mover<N> {
    let mut mover = Mover::new(1, Bounds { min: at(x, 20.0, 0.0), max: at(x + 4.0, 24.0, 4.0) }, at(0.0, -500.0, 0.0));
    mover.mass = 100.0;
    mover
}

/// A letter for each order of one update that is not for the ground.
fn orders<const N: usize>(link: &mut PhysicsLink<N>, terrain: &mut Terrain<N>, mover: Mover<N>) -> String {
    let letter = |order| match order {
        PhysicsOrder::AddGround(..) | PhysicsOrder::RemoveGround(_) => None,
        PhysicsOrder::AddKinematic { .. } => Some('A'),
        PhysicsOrder::MoveKinematic { from, to, .. } => Some(if from == to { 'S' } else { 'M' }),
        PhysicsOrder::RemoveKinematic(_) => Some('R'),
        PhysicsOrder::Wake(_) => Some('w'),
        _ => Some('?'),
    };
    link.update(terrain, [], [mover]).unwrap().into_iter().filter_map(letter).collect()
}

fn a_piece_gets_orders_only_while_it_moves_near_a_body<const N: usize>() {
    let (mut terrain, mut link) = (yard::<N>(), PhysicsLink::default());
    let id = lay(&mut terrain, [20, 10], [40, 20]);
    assert!(!orders(&mut link, &mut terrain, mover(140.0)).contains('A'));
    assert_eq!(orders(&mut link, &mut terrain, mover(30.0)), "Aw");
    terrain.tick();
    assert_eq!(orders(&mut link, &mut terrain, mover(30.0)), "");

    terrain.push_debris(id, at(30, 0, 0)).unwrap();
    terrain.tick();
    let updates = [30.0, 30.0, 30.0, 140.0].map(|x| orders(&mut link, &mut terrain, mover(x)));
    assert_eq!(updates, ["Mw", "S", "", "R"]);
}

fn nonsense_from_an_engine_changes_nothing<const N: usize>() {
    let (mut terrain, mut link) = (yard::<N>(), PhysicsLink::default());
    let id = lay(&mut terrain, [20, 10], [40, 20]);
    let hash = terrain.state_hash();
    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        let (point, up) = (at(32.0, 20.0, 2.0), at(0.0, 1.0, 0.0));
        let contacts = [([bad; N], up, 1.0), (point, [bad; N], 1.0), (point, up, bad), (point, [0.0; N], 1.0)];
        for (point, normal, impulse) in contacts {
            orders(&mut link, &mut terrain, mover(30.0));
            link.report_contact(1, BodyContact::new(Some(id), point, normal, impulse));
        }
    }
    orders(&mut link, &mut terrain, mover(30.0));
    assert_eq!(terrain.state_hash(), hash);
}
