//! Choosing the few candidates that stand for all.

use super::candidates::Candidate;
use crate::base::math;

/// How far two bodies are taken to move against each other in a way that was not foreseen, in cells.
const SURPRISE: f64 = 0.6;
/// Gaps that differ by less than this are as good as the same.
const AS_DEEP: f64 = 0.02;
/// Normals whose product is above this are alike.
const ALIKE: f64 = 0.95;
/// A candidate that is nearer than this to a chosen one with a like normal, or to the line between two, adds nothing.
const TWIN_DISTANCE: f64 = 0.4;

/// How many points a manifold may have.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    pub in_all: usize,
    /// With normals that are alike.
    pub alike: usize,
}

/// What is known of a candidate that has not been chosen.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// How deep a surprise could sink it while the chosen ones hold.
    score: f64,
    /// How many of those have a normal like its own.
    alike: usize,
}

/// Leaves one of the deepest candidates, and then each time the one with the best [`Claim`]. That is one which is deep,
/// far from the chosen ones, or faces another way. `claims` is only a buffer.
pub(super) fn reduce<const N: usize>(candidates: &mut Vec<Candidate<N>>, quota: Quota, claims: &mut Vec<Claim>) {
    let Some(deepest) = candidates.iter().min_by(|a, b| math::order(a.least_gap, b.least_gap)).copied() else { return };
    let remoteness = |candidate: &Candidate<N>| (candidate.points[0] - deepest.points[0]).length_squared();
    let turn = SURPRISE / candidates.iter().map(remoteness).fold(1.0, f64::max).sqrt();
    // Of those that a fall is about to drive in, it is where they are that counts, and hardly how deep.
    let per_gap = 1.0 / (1.0 - deepest.least_gap.min(0.0));
    // On a flat face the deepest may be anywhere, and would take the place of a corner.
    let as_deep = (0..candidates.len()).filter(|&number| candidates[number].least_gap <= deepest.least_gap + AS_DEEP);
    let mut best = as_deep.max_by(|&a, &b| remoteness(&candidates[a]).total_cmp(&remoteness(&candidates[b])));
    claims.clear();
    claims.resize(candidates.len(), Claim { score: f64::INFINITY, alike: 0 });

    let mut chosen = 0;
    while let Some(next) = best.take() {
        candidates.swap(chosen, next);
        claims.swap(chosen, next);
        let last = candidates[chosen];
        chosen += 1;
        if chosen == quota.in_all {
            break;
        }
        let mut number = chosen;
        while let Some(candidate) = candidates.get(number) {
            let claim = &mut claims[number];
            let facing = candidate.normal.dot(last.normal);
            let (mut distance, mut gap) = (candidate.points[0].distance(last.points[0]), last.least_gap);
            if facing > ALIKE {
                let is_twin = distance < TWIN_DISTANCE;
                claim.alike += 1;
                for earlier in candidates[..chosen - 1].iter().filter(|it| it.normal.dot(last.normal) > ALIKE) {
                    let between = nearest_between(earlier, &last, candidate);
                    if between.0 < distance {
                        (distance, gap) = between;
                    }
                }
                if is_twin
                    || claim.alike >= quota.alike
                    || (distance < TWIN_DISTANCE && candidate.least_gap > gap - AS_DEEP)
                {
                    candidates.swap_remove(number);
                    claims.swap_remove(number);
                    continue;
                }
            }
            let difference = turn * distance + SURPRISE * (2.0 - 2.0 * facing).max(0.0).sqrt();
            claim.score = claim.score.min(difference - (candidate.least_gap - gap) * per_gap);
            if best.is_none_or(|best| claims[number].score > claims[best].score) {
                best = Some(number);
            }
            number += 1;
        }
    }
    candidates.truncate(chosen);
}

/// How far a candidate is from the line between two others, and the gap that those leave there.
#[inline]
fn nearest_between<const N: usize>(from: &Candidate<N>, to: &Candidate<N>, candidate: &Candidate<N>) -> (f64, f64) {
    let (line, offset) = (to.points[0] - from.points[0], candidate.points[0] - from.points[0]);
    let share = (offset.dot(line) / line.length_squared().max(1e-12)).clamp(0.0, 1.0);
    (offset.distance(line * share), from.least_gap + (to.least_gap - from.least_gap) * share)
}
