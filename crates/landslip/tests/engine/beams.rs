//! Load beside beam theory.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Grid, Materials, Strength};
use landslip_testing::seeds;

use crate::scenes::at;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Member {
    Cantilever,
    /// Cells are joined to their supports, so it is clamped at both ends.
    Span,
    Rod,
    Column,
}

#[derive(Clone, Copy, Debug)]
struct Trial {
    member: Member,
    thickness: i32,
    /// Along z, in 3D.
    width: i32,
    /// The length at which theory has it break.
    limit: i32,
    /// Its first cell.
    corner: [i32; 3],
    is_along_z: bool,
    /// Otherwise its supports are anchors.
    has_own_supports: bool,
}

impl Trial {
    fn random(member: Member, thickness: i32, rng: &mut Rng) -> Self {
        let is_upright = matches!(member, Member::Rod | Member::Column);
        Self {
            member,
            thickness,
            width: if rng.bool() { thickness } else { rng.i32(1..=12) },
            limit: if is_upright { rng.i32(100..260) } else { 20 + thickness * rng.i32(4..7) },
            corner: [rng.i32(-70..70), rng.i32(-70..70), rng.i32(-70..70)],
            is_along_z: rng.bool(),
            has_own_supports: rng.bool(),
        }
    }

    fn strength(&self) -> Strength {
        let (length, thickness) = (f64::from(self.limit), f64::from(self.thickness));
        let tension = match self.member {
            Member::Cantilever => 3.0 * length * length / thickness,
            Member::Span => length * length / (2.0 * thickness),
            Member::Rod => length,
            Member::Column => return Strength { tension: length / 4.0, compression: length },
        };
        Strength { tension, compression: 10.0 * tension }
    }

    /// The member is built after the start, `share` times as long as its limit. Returns its cells too.
    fn build<const N: usize>(&self, share: f64) -> (Terrain<N>, Region<N>) {
        const WALL: i32 = 64;
        let (length, thick, wide) = ((f64::from(self.limit) * share).round() as i32, self.thickness, self.width);
        let place = |min: [i32; 3], max: [i32; 3]| {
            let turn = |[x, y, z]: [i32; 3]| if N == 3 && self.is_along_z { [z, y, x] } else { [x, y, z] };
            let [min, max] = [min, max]
                .map(turn)
                .map(|[x, y, z]| at::<N, _>(x + self.corner[0], y + self.corner[1], z + self.corner[2]));
            Region::new(min, max)
        };
        let (back, front) = (-WALL / 2, wide + WALL / 2);
        let (member, supports) = match self.member {
            Member::Cantilever | Member::Span => {
                let wall = |x: i32| place([x, -WALL, back], [x + WALL, thick + WALL / 2, front]);
                let far = (self.member == Member::Span).then(|| wall(length));
                (place([0; 3], [length, thick, wide]), [wall(-WALL)].into_iter().chain(far).collect())
            }
            Member::Rod => (
                place([0, -length, 0], [thick, 0, wide]),
                vec![place([back, 0, back], [thick + WALL / 2, WALL, front])],
            ),
            Member::Column => {
                (place([0; 3], [thick, length, wide]), vec![place([back, -WALL, back], [thick + WALL / 2, 0, front])])
            }
        };
        let region = supports.iter().fold(member, |all, support| all.union(support));
        let mut room = region.grown(2);
        room.min[1] += 2 * i32::from(self.member != Member::Rod);
        let mut terrain = Terrain::from_grid(&Grid::new(room).unwrap(), Materials::default()).unwrap();
        terrain.change_material(MaterialId::BRICK, |brick| brick.strength = self.strength()).unwrap();
        let mut anchors = Anchors::default();
        for support in supports {
            let material = if self.has_own_supports { MaterialId::BRICK } else { MaterialId::BEDROCK };
            terrain.fill(Shape::cuboid(support.min, support.max), material).unwrap();
            if self.member == Member::Rod {
                let mut top = support;
                top.min[1] = top.max[1] - 1;
                anchors = anchors.with_region(top);
            }
        }
        terrain.set_anchors(anchors).unwrap();
        terrain.configure(|settings| (settings.load, settings.motion) = (true, Motion::Vanish)).unwrap();
        terrain.fill(Shape::cuboid(member.min, member.max), MaterialId::BRICK).unwrap();
        (terrain, member)
    }

    /// How far from a support it first breaks, if it does.
    fn first_break<const N: usize>(&self, share: f64) -> Option<f64> {
        let (mut terrain, member) = self.build::<N>(share);
        let axis = match self.member {
            Member::Rod | Member::Column => 1,
            _ if self.is_along_z && N == 3 => 2,
            _ => 0,
        };
        while !terrain.is_quiet() {
            terrain.tick();
            for event in terrain.events() {
                if let TerrainEvent::GaveWay { point, crushed, .. } = event {
                    assert_eq!(*crushed, self.member == Member::Column, "{self:?}");
                    let [start, end] = [member.min, member.max].map(|end| (point[axis] - f64::from(end[axis])).abs());
                    return Some(match self.member {
                        Member::Rod => end,
                        Member::Span => start.min(end),
                        _ => start,
                    });
                }
            }
        }
        None
    }
}

fn breaks_as_theory_says<const N: usize>(member: Member) {
    for seed in seeds(160) {
        let trial = Trial::random(member, 1 + (seed % 32) as i32, &mut Rng::with_seed(seed));
        // Two walls that are judged too settle unevenly, which bends the span between them.
        let least = if member == Member::Span && trial.has_own_supports { 0.75 } else { 0.8 };
        assert_eq!(trial.first_break::<N>(least), None, "{trial:?}");
        let place = trial.first_break::<N>(1.2);
        // The corners of a thick member are judged only between blocks.
        let root = f64::from(trial.thickness / 3).max(2.0);
        assert!(place.is_some_and(|place| place <= root), "{trial:?} breaks {place:?} from its root");
    }
}

fn a_cantilever_snaps_at_its_root<const N: usize>() {
    breaks_as_theory_says::<N>(Member::Cantilever);
}

fn a_span_breaks_at_a_support<const N: usize>() {
    breaks_as_theory_says::<N>(Member::Span);
}

fn a_rod_tears_at_its_top<const N: usize>() {
    breaks_as_theory_says::<N>(Member::Rod);
}

fn a_column_is_crushed_at_its_foot<const N: usize>() {
    breaks_as_theory_says::<N>(Member::Column);
}

in_both_dimensions!(
    a_cantilever_snaps_at_its_root,
    a_span_breaks_at_a_support,
    a_rod_tears_at_its_top,
    a_column_is_crushed_at_its_foot,
);
