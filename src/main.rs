//! The `photolore` command.

use mimalloc::MiMalloc;
use photolore::sparql::Metered;
use std::{
    alloc::{GlobalAlloc, Layout},
    ffi::c_void,
};

#[global_allocator]
static ALLOCATOR: Metered<Allocator> = Metered(Allocator);

fn main() -> std::process::ExitCode {
    photolore::cli::main()
}

/// mimalloc, because RDF terms are many small strings, made on one thread and freed on another.
///
/// Oxigraph frees RocksDB's error messages through Rust's allocator, although they come from `malloc`. With mimalloc
/// alone, a full disk would end in a crash.
struct Allocator;

unsafe extern "C" {
    fn mi_is_in_heap_region(block: *const c_void) -> bool;
    fn mi_collect(force: bool);
}

// SAFETY: each block is freed by the allocator that it came from.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { MiMalloc.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if layout.align() == 1 && !mi_is_in_heap_region(block.cast()) {
                libc::free(block.cast());
            } else {
                MiMalloc.dealloc(block, layout);
            }
            // A query that is stopped unwinds, and an idle server would otherwise keep its gigabyte from the system.
            if layout.size() >= 1 << 20 && std::thread::panicking() {
                mi_collect(true);
            }
        }
    }
}
