//! How much memory the current thread holds. Oxigraph has no such count, and rows are no measure of it.

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::Cell,
};

thread_local! {
    /// Bytes allocated, less those freed, since the account that is being charged was opened.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// An allocator that counts for each thread, so that a query can be held to its memory limit.
pub struct Metered<A>(pub A);

#[inline]
fn count(bytes: isize) {
    HELD.set(HELD.get().wrapping_add(bytes));
}

// SAFETY: every call goes unchanged to the inner allocator, and counting neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        unsafe { self.0.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        unsafe { self.0.realloc(block, layout, size) }
    }
}

pub(super) fn held() -> u64 {
    HELD.get().try_into().unwrap_or(0)
}

/// Counts what some work takes and frees in `account`, apart from all else that the thread does.
pub(super) fn charging<T>(account: &mut isize, work: impl FnOnce() -> T) -> T {
    let outer = HELD.replace(*account);
    let result = work();
    *account = HELD.replace(outer);
    result
}
