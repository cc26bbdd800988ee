//! Avian's polylines have two sides and sharp ends, so a body would trip where one polyline runs into the next.
//! This module drops each contact whose normal the ground does not have at that place.

use avian2d::collision::narrow_phase::NarrowPhaseSystems;
use avian2d::prelude::{Collider, ContactGraph, PhysicsSchedule, Position};
use bevy::prelude::*;

use crate::avian::components::Ground;

/// The sine of the greatest angle between a contact's normal and a segment's own.
const ALIGNED: f32 = 0.01;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PhysicsSchedule, smooth.in_set(NarrowPhaseSystems::Last).ambiguous_with_all());
}

fn smooth(mut contacts: ResMut<ContactGraph>, ground: Query<(&Collider, &Position), With<Ground>>) {
    for pair in contacts.iter_active_touching_mut() {
        let mut ends = [(pair.collider1, 1.0), (pair.collider2, -1.0)].into_iter();
        let Some(((collider, origin), sign)) = ends.find_map(|(it, sign)| Some((ground.get(it).ok()?, sign))) else {
            continue;
        };
        let Some(chains) = collider.shape().as_polyline() else { continue };
        let slack = 3e-4 * chains.local_aabb().extents().length() + 1e-6 * origin.length();
        for manifold in &mut pair.manifolds {
            let outward = manifold.normal * sign;
            manifold.points.retain(|contact| {
                let point = contact.point + outward * contact.penetration / 2.0 - origin.0;
                let segments =
                    chains.segments().map(|it| Segment2d::new(it.a.to_array().into(), it.b.to_array().into()));
                let near = segments.filter(|segment| segment.closest_point(point).distance(point) <= slack);
                has_normal(&Vec::from_iter(near), outward)
            });
        }
    }
}

/// Whether a direction is straight out of one of some segments, or out of the convex corner between two.
fn has_normal(segments: &[Segment2d], outward: Vec2) -> bool {
    let heading = |segment: &Segment2d| (segment.point2() - segment.point1()).normalize_or_zero();
    segments.iter().any(|first| {
        let lean = outward.dot(heading(first));
        let mut after = segments.iter().filter(|next| next.point1() == first.point2()).map(heading);
        (lean.abs() <= ALIGNED && outward.perp_dot(heading(first)) > 0.0)
            || after.any(|next| heading(first).perp_dot(next) > 0.0 && lean >= 0.0 && outward.dot(next) <= 0.0)
    })
}
