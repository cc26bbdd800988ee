//! A game's own blow.

use super::Context;
use crate::base::error::Result;
use crate::simulation::blow::{Blow, Struck};

impl<const N: usize> Context<'_, N> {
    pub fn strike(&mut self, _: &Blow<N>) -> Result<Option<Struck<N>>> {
        Ok(None)
    }
}
