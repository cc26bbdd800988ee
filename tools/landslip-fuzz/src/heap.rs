//! A heap with a limit, so that a huge allocation aborts the case on any machine.

#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const MOST_BYTES: usize = 512 << 20;

struct Limited(AtomicUsize);

#[global_allocator]
static HEAP: Limited = Limited(AtomicUsize::new(0));

// SAFETY: a call either fails with null, or goes to the system's allocator with its arguments unchanged.
unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.0.load(Relaxed).saturating_add(layout.size()) > MOST_BYTES {
            return std::ptr::null_mut();
        }
        self.0.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
