//! Whether a thick mass is held. It is made of cores, which are boxes of any one size.

use rustc_hash::FxHashMap;

use crate::base::vector::{IVector, Vector, horizontal_axes};

/// Follows the cores that are joined to one, downward first, until it meets an anchor or has seen more than `most`.
/// `as_core` says of a box that is a core whether it is anchored. `known` keeps the answer for each box that was looked at.
#[inline]
pub(super) fn is_held<const N: usize>(
    first: IVector<N>,
    most: usize,
    known: &mut FxHashMap<IVector<N>, bool>,
    mut as_core: impl FnMut(IVector<N>) -> Option<bool>,
) -> bool {
    if let Some(&known) = known.get(&first) {
        return known;
    }
    let (mut pending, mut mass, mut is_held) = (vec![first], Vec::new(), false);
    while !is_held && let Some(core) = pending.pop() {
        if known.contains_key(&core) {
            continue;
        }
        known.insert(core, false);
        let Some(is_anchored) = as_core(core) else { continue };
        mass.push(core);
        let sideways = horizontal_axes::<N>().flat_map(|axis| [-1, 1].map(|step| core + Vector::along(axis, step)));
        let first_new = pending.len();
        pending.extend([core + IVector::UP].into_iter().chain(sideways).chain([core - IVector::UP]));
        is_held =
            is_anchored || mass.len() > most || pending[first_new..].iter().any(|it| known.get(it) == Some(&true));
    }
    if is_held {
        known.extend(mass.into_iter().map(|core| (core, true)));
    }
    is_held
}
