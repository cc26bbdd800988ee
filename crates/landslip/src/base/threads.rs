//! Work on rayon's current pool. No job reads what another writes, so the order never shows.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

pub(crate) fn are_several() -> bool {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads() > 1;
    #[cfg(not(feature = "parallel"))]
    false
}

/// Has a job done in the background, or not at all. The job's result must never be needed.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn offer(job: impl FnOnce() + Send + 'static) {
    // Rayon would end the process. The panic comes again on the thread that needs the work done.
    #[cfg(feature = "parallel")]
    rayon::spawn(|| drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job))));
}

/// Moves to the pool once, so that the many short jobs of a step find its threads awake.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn enter<R: Send>(shared: bool, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    if shared {
        return rayon::scope(|_| work());
    }
    work()
}

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn map<T: Send, R: Send>(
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

pub(crate) fn for_each<T: Send>(shared: bool, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync + Send) {
    map(shared, items, work);
}
