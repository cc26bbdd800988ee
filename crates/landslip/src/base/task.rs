//! A long computation that is done a little in each tick.
//!
//! It is an `async` function, so it reads as straight code, and stops wherever it has spent its allowance. It owns its
//! input and reads nothing else. So all the state that it has is that input and the allowance: copies of a terrain share
//! one task, and a terrain that is opened from a save runs it again up to the same point.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

/// Counts work. A unit is about a nanosecond's worth.
#[derive(Default)]
pub(crate) struct Meter {
    spent: AtomicU64,
    allowed: AtomicU64,
}

impl Meter {
    /// Waits until there is allowance for some more work.
    #[inline]
    pub fn spend(&self, work: usize) -> impl Future<Output = ()> {
        let spent = self.spent.load(Relaxed) + work as u64;
        self.spent.store(spent, Relaxed);
        poll_fn(move |_| if spent <= self.allowed.load(Relaxed) { Poll::Ready(()) } else { Poll::Pending })
    }
}

enum Progress<T> {
    Running(Pin<Box<dyn Future<Output = T> + Send>>),
    Done(Arc<T>),
}

pub(crate) struct Task<T> {
    meter: Arc<Meter>,
    progress: Mutex<Progress<T>>,
}

impl<T> Task<T> {
    pub fn new<F: Future<Output = T> + Send + 'static>(compute: impl FnOnce(Arc<Meter>) -> F) -> Self {
        let meter = Arc::new(Meter::default());
        Self { progress: Mutex::new(Progress::Running(Box::pin(compute(meter.clone())))), meter }
    }

    /// The answer and the work that it took, if that is no more than `allowed`, counted from the start.
    pub fn answer_within(&self, allowed: u64) -> Option<(Arc<T>, u64)> {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        if let Progress::Running(future) = &mut *progress {
            self.meter.allowed.store(allowed, Relaxed);
            if let Poll::Ready(answer) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                *progress = Progress::Done(Arc::new(answer));
            }
        }
        let spent = self.meter.spent.load(Relaxed);
        match &*progress {
            Progress::Done(answer) if spent <= allowed => Some((answer.clone(), spent)),
            _ => None,
        }
    }
}
