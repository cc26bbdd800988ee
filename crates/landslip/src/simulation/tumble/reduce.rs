//! Choosing the few candidates that stand for all.

use super::candidates::Candidate;

/// How far two bodies are taken to move against each other in a way that was not foreseen, in cells.
const SURPRISE: f64 = 0.6;
/// Normals whose product is above this are alike.
const ALIKE: f64 = 0.95;
/// A candidate that is nearer than this to a chosen one with a like normal adds nothing.
const TWIN_DISTANCE: f64 = 0.4;

/// How many points a manifold may have.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    pub in_all: usize,
    /// With normals that are alike.
    pub alike: usize,
}

/// Leaves the deepest candidate, and then each time the one that a surprise could sink deepest while the chosen ones
/// hold. That is one which is deep, far from them, or faces another way. `scores` is only a buffer.
pub(super) fn reduce<const N: usize>(candidates: &mut Vec<Candidate<N>>, quota: Quota, scores: &mut Vec<(f64, usize)>) {
    let deepest = (0..candidates.len()).min_by(|&a, &b| candidates[a].least_gap.total_cmp(&candidates[b].least_gap));
    let Some(mut best) = deepest else { return };
    let first = candidates[best].points[0];
    let extent = candidates.iter().fold(1.0, |most: f64, it| most.max((it.points[0] - first).length_squared())).sqrt();
    let turn = SURPRISE / extent;
    // For each candidate, its score, and how many of the chosen have a normal like its own.
    scores.clear();
    scores.resize(candidates.len(), (f64::INFINITY, 0));

    let mut chosen = 0;
    loop {
        candidates.swap(chosen, best);
        scores.swap(chosen, best);
        let last = candidates[chosen];
        chosen += 1;
        if chosen == quota.in_all {
            break;
        }
        let (mut best_score, mut number) = (f64::NEG_INFINITY, chosen);
        while let Some(candidate) = candidates.get(number) {
            let (distance, facing) = (candidate.points[0].distance(last.points[0]), candidate.normal.dot(last.normal));
            let (score, alike) = &mut scores[number];
            *alike += usize::from(facing > ALIKE);
            if facing > ALIKE && (distance < TWIN_DISTANCE || *alike >= quota.alike) {
                candidates.swap_remove(number);
                scores.swap_remove(number);
                continue;
            }
            let difference = turn * distance + SURPRISE * (2.0 - 2.0 * facing).max(0.0).sqrt();
            // Of those that a fall is about to drive in, it is where they are that counts, and hardly how deep.
            let lead = (candidate.least_gap - last.least_gap) / (1.0 - last.least_gap.min(0.0));
            *score = score.min(difference - lead);
            if *score > best_score {
                (best_score, best) = (*score, number);
            }
            number += 1;
        }
        if candidates.len() == chosen {
            break;
        }
    }
    candidates.truncate(chosen);
}
