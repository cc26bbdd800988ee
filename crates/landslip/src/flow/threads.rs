//! Work on rayon's current pool. No job reads what another writes, so the order never shows.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// With fewer words than this in the chunks that are awake, handing work over costs more than it saves.
const LEAST_SHARED_WORDS: usize = if cfg!(test) { 0 } else { 4096 };

pub(super) fn worth_sharing(words: usize) -> bool {
    #[cfg(feature = "parallel")]
    let threads = rayon::current_num_threads;
    #[cfg(not(feature = "parallel"))]
    let threads = || 1;
    words > LEAST_SHARED_WORDS && threads() > 1
}

/// Moves to the pool once, so that the many short jobs of a step find its threads awake.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(super) fn enter<R: Send>(shared: bool, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    if shared {
        return rayon::scope(|_| work());
    }
    work()
}

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(super) fn map<T: Send, R: Send>(
    shared: bool,
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if shared {
        return items.collect::<Vec<_>>().into_par_iter().map(work).collect();
    }
    items.map(work).collect()
}

pub(super) fn for_each<T: Send>(shared: bool, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync + Send) {
    map(shared, items, work);
}
