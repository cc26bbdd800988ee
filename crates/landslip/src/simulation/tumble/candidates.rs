//! Every place where two surfaces touch, or are about to.

use super::{Body, World};
use crate::base::math;
use crate::base::rotation;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Frame, Region, sides};
use crate::operations::skin::{FEATURE_RADIUS, Facet, Feature, Passage, Surface};

/// Surfaces that come nearer than this, in cells, get a contact that keeps them from closing the gap too fast.
pub(super) const MARGIN: f64 = 0.45;
/// A feature that is higher than this over a face is outside the margin of all but the steepest facets.
const HIGHEST: f64 = FEATURE_RADIUS + MARGIN + 0.25;
/// A fast feature looks for facets at steps this long, which pass over no cell.
const STRIDE: f64 = 0.9;
/// A feature slides on along at most this many facets in a tick.
const MOST_GLANCES: u32 = 3;

/// In the terrain's cell space.
#[derive(Clone, Copy)]
pub(super) struct Candidate<const N: usize> {
    /// The point of each surface.
    pub points: [Vector<N>; 2],
    /// The cell of each, in its own grid. A wall has none.
    pub cells: [Option<IVector<N>>; 2],
    /// Out of the second surface.
    pub normal: Vector<N>,
    /// The gap that the tick would leave, if nothing stopped the two.
    pub least_gap: f64,
    /// Whether either surface is smoothed here, and so is known only roughly.
    pub is_rough: bool,
}

/// A surface, with where it is and how far it is expected to go in this tick.
pub(super) struct Side<'a, const N: usize> {
    pub surface: Surface<'a, N>,
    pub frame: Frame<N>,
    /// The cells of its grid that may touch.
    pub cells: Region<N>,
    /// A ball around those.
    pub center: Vector<N>,
    pub radius: f64,
    pub way: Vector<N>,
    pub turn: Vector<3>,
    /// How far the turn takes any of its cells.
    pub swing: f64,
}

impl<'a, const N: usize> Side<'a, N> {
    /// That of a body which goes this way, and turns by this much.
    #[inline]
    pub fn of(body: &'a Body<N>, way: Vector<N>, turn: Vector<3>, world: &World<N>) -> Self {
        let Body { cells, frame, transform, radius, .. } = body;
        Self {
            surface: cells.surface(world.is_smooth),
            frame: *frame,
            cells: cells.grid.region(),
            center: transform.position,
            radius: *radius,
            way,
            turn,
            swing: radius * turn.length(),
        }
    }

    pub fn of_terrain(surface: Surface<'a, N>) -> Self {
        let (center, way, turn) = (Vector::ZERO, Vector::ZERO, Vector::ZERO);
        Self {
            surface,
            frame: Frame::IDENTITY,
            cells: surface.within,
            center,
            way,
            turn,
            radius: f64::INFINITY,
            swing: 0.0,
        }
    }

    #[inline]
    fn way_at(&self, point: Vector<N>) -> Vector<N> {
        self.way + rotation::tangential_velocity(self.turn, point - self.center)
    }

    /// How it moves in the grid of another, where it stands by `frame`.
    #[inline]
    fn passage(&self, onto: &Self, frame: Frame<N>) -> Passage<N> {
        let smaller = if self.radius <= onto.radius { self } else { onto };
        let (way, turn) = (self.way_at(smaller.center) - onto.way_at(smaller.center), self.turn - onto.turn);
        let longest = way.length() + turn.length() * smaller.radius;
        Passage {
            frame,
            center: onto.frame.inner(smaller.center),
            way: onto.frame.inner_vector(way),
            turn: if N == 2 { turn } else { onto.frame.inner_vector(turn.resized()).resized() },
            strides: if longest <= MARGIN { 0 } else { math::ceil(longest / STRIDE) },
        }
    }
}

/// Adds the candidates between two surfaces, which count as `slack` further apart than they are. Returns whether either
/// is buried in the other.
pub(super) fn between<const N: usize>(sides: [&Side<N>; 2], slack: f64, found: &mut Vec<Candidate<N>>) -> bool {
    let is_buried = features_on_facets(sides[0], sides[1], slack, found);
    let first_reversed = found.len();
    let is_pierced = features_on_facets(sides[1], sides[0], slack, found);
    for candidate in &mut found[first_reversed..] {
        candidate.points.reverse();
        candidate.cells.reverse();
        candidate.normal = -candidate.normal;
    }
    is_buried || is_pierced
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn features_on_facets<const N: usize>(
    from: &Side<N>,
    onto: &Side<N>,
    slack: f64,
    found: &mut Vec<Candidate<N>>,
) -> bool {
    let into_other = onto.frame.inverse().after(&from.frame);
    let [min, max] = into_other.inverse().outer_box(&onto.cells);
    let (way, margin) = (from.frame.inner_vector(onto.way - from.way), MARGIN + from.swing);
    let middle = from.frame.inner(onto.center);
    let near = Region::around([
        Vector::from_fn(|axis| (min[axis] - onto.swing).max(middle[axis] - onto.radius) + way[axis].min(0.0) - margin),
        Vector::from_fn(|axis| (max[axis] + onto.swing).min(middle[axis] + onto.radius) + way[axis].max(0.0) + margin),
    ]);
    let ball = (middle + way / 2.0, onto.radius + way.length() / 2.0 + margin);
    let radius = FEATURE_RADIUS - slack;
    let passage = from.passage(onto, into_other);

    let mut feeler = onto.surface.feeler();
    let mut is_buried = false;
    from.surface.each_feature_toward(&onto.surface, &near, ball, &passage, |feature: Feature<N>| {
        let start = into_other.outer(feature.center);
        let suits = |normal: Vector<N>| feature.faces(-into_other.inner_vector(normal));
        let way = passage.way_at(start);
        let mut add = |facet: &Facet<N>, seen_from: Vector<N>| {
            let on_feature = start - facet.normal * radius;
            let mut on_facet = seen_from - facet.normal * facet.distance;
            let mut gap = facet.normal.dot(on_feature - on_facet);
            if seen_from != start && gap < 0.0 {
                // A facet that is yet to be reached holds nothing up.
                on_facet += facet.normal * gap;
                gap = 0.0;
            }
            found.push(Candidate {
                points: [onto.frame.outer(on_feature), onto.frame.outer(on_facet)],
                cells: [Some(feature.cell), Some(facet.cell)],
                normal: onto.frame.outer_vector(facet.normal),
                is_rough: facet.normal.max_abs() < 1.0 || feature.center != feature.cell.center(),
                least_gap: gap + facet.normal.dot(way).min(0.0),
            });
        };
        if way.length_squared() <= MARGIN * MARGIN {
            is_buried |= !feeler.facets(start, HIGHEST, suits, |facet| {
                if facet.distance - radius < MARGIN {
                    add(&facet, start);
                }
            });
            return;
        }

        let strides = math::ceil(way.max_abs() / STRIDE).max(1);
        let (mut point, mut stride, mut glances) = (start, way / f64::from(strides), 0);
        for number in 0..=strides {
            let ahead = stride;
            let is_clear = feeler.facets(point, HIGHEST + ahead.max_abs(), suits, |facet| {
                let (gap, closing) = (facet.distance - radius, -facet.normal.dot(ahead));
                let hits = closing > 0.02 && gap < closing;
                if hits || (number == 0 && gap < MARGIN) {
                    add(&facet, point);
                }
                if hits {
                    stride -= facet.normal * facet.normal.dot(stride).min(0.0);
                    glances += 1;
                }
            });
            is_buried |= number == 0 && !is_clear;
            if !is_clear || glances >= MOST_GLANCES || (glances > 0 && stride.max_abs() < 0.1) {
                break;
            }
            point += stride;
        }
    });
    is_buried
}

/// Adds the candidates between a surface and the walls of `room`. The top has none, as what flies out there comes back.
pub(super) fn on_walls<const N: usize>(
    side: &Side<N>,
    reach: &Region<N>,
    room: &Region<N>,
    found: &mut Vec<Candidate<N>>,
) {
    for (axis, way) in sides::<N>().filter(|&side| side != (Y, 1)) {
        let mut behind = *reach;
        let wall = if way < 0 { room.min[axis] } else { room.max[axis] };
        let margin = math::ceil(MARGIN + side.swing + side.way[axis].abs());
        if way < 0 && reach.min[axis] < wall {
            behind.max[axis] = wall.saturating_add(margin).min(reach.max[axis]);
        } else if way > 0 && reach.max[axis] > wall {
            behind.min[axis] = wall.saturating_sub(margin).max(reach.min[axis]);
        } else {
            continue;
        }
        let normal = Vector::along(axis, -f64::from(way));
        side.surface.each_feature(&side.frame.inner_region(&behind), |feature| {
            let point = side.frame.outer(feature.center) - normal * FEATURE_RADIUS;
            let on_wall = point.with(axis, wall.into());
            let least_gap = normal.dot(point - on_wall) + normal.dot(side.way_at(point)).min(0.0);
            if least_gap < MARGIN {
                found.push(Candidate {
                    points: [point, on_wall],
                    cells: [Some(feature.cell), None],
                    normal,
                    least_gap,
                    is_rough: false,
                });
            }
        });
    }
}
