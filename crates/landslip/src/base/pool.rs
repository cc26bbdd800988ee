//! Values that are dear to make, kept for whoever next needs one like them.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

/// Past this many, the one that has lain longest is dropped.
const CAPACITY: usize = 16;

#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<Box<dyn Any + Send>>>);

impl Pool {
    /// Takes a value out, so that no lock is held while it is used.
    pub fn take<T: Any>(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Box<T>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = all.iter().rposition(|value| value.downcast_ref().is_some_and(&is_wanted))?;
        all.remove(place).downcast().ok()
    }

    pub fn put(&self, value: Box<dyn Any + Send>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() == CAPACITY {
            all.remove(0);
        }
        all.push(value);
    }
}

impl Clone for Pool {
    /// A copy starts with none.
    fn clone(&self) -> Self {
        Self::default()
    }
}
