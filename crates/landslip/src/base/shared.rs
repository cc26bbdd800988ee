//! State that seldom changes, so that copying and hashing it should cost nothing.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock, Weak};

/// A clone shares the value, and its hash, until one of the two is borrowed mutably.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shared<T>(Arc<Hashed<T>>);

#[derive(Clone, Debug, Default)]
struct Hashed<T> {
    value: T,
    hash: OnceLock<u64>,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(Hashed { value, hash: OnceLock::new() }))
    }

    pub fn version(&self) -> Version<T> {
        Version(Arc::downgrade(&self.0))
    }

    /// `hash` has to be the same function in every call.
    pub fn hash_with(&self, hash: impl FnOnce(&T) -> u64) -> u64 {
        *self.0.hash.get_or_init(|| hash(&self.0.value))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        let Hashed { value, hash } = Arc::make_mut(&mut self.0);
        hash.take();
        value
    }
}

/// Tells whether a [`Shared`] has been borrowed mutably since. Unlike a clone, it does not make that copy the value.
#[derive(Clone, Default)]
pub(crate) struct Version<T>(Weak<Hashed<T>>);

impl<T> std::fmt::Debug for Version<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.as_ptr().fmt(formatter)
    }
}

impl<T> Version<T> {
    pub fn is_of(&self, shared: &Shared<T>) -> bool {
        // `Arc::make_mut` moves a value that has weak pointers, and those keep its old address from being used again.
        self.0.as_ptr() == Arc::as_ptr(&shared.0)
    }
}
