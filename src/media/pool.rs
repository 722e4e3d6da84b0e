//! Threads for work that mostly waits for a disk or a network share.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;

/// So many requests are under way at once. A share answers them side by side, and a disk puts them in a good order.
const THREADS: usize = 32;

/// Runs some parallel work on those threads.
pub fn waiting<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().num_threads(THREADS).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
