//! The values that JavaScript holds by number. A number is never given out twice, so a stale one names nothing.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::Result;

/// A whole number. JavaScript has no integer that a long game could not use up.
pub type Handle = f64;

thread_local! {
    static HELD: RefCell<BTreeMap<u64, Rc<dyn Any>>> = const { RefCell::new(BTreeMap::new()) };
    static LATEST: Cell<u64> = const { Cell::new(0) };
}

pub fn hold<T: 'static>(value: T) -> Handle {
    add(Rc::new(RefCell::new(value)))
}

fn add(value: Rc<dyn Any>) -> Handle {
    LATEST.set(LATEST.get() + 1);
    HELD.with_borrow_mut(|held| held.insert(LATEST.get(), value));
    LATEST.get() as Handle
}

pub fn get<T: 'static>(handle: Handle) -> Result<Rc<RefCell<T>>> {
    Ok(find(handle)?.downcast().map_err(|_| "this object is of another kind")?)
}

fn find(handle: Handle) -> Result<Rc<dyn Any>> {
    Ok(HELD.with_borrow(|held| held.get(&(handle as u64)).cloned()).ok_or("this object has been disposed of")?)
}

pub fn free(handle: Handle) {
    HELD.with_borrow_mut(|held| held.remove(&(handle as u64)));
}
