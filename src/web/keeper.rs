//! Holds the library open for reading, and lets go of it whenever a command waits to write.

use super::message::refusal;
use crate::{graph::Graph, site::Site, sparql::Cancel};
use anyhow::Result;
use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

/// How often the keeper looks for a waiting command.
const GLANCE: Duration = Duration::from_millis(20);
/// Queries that are running may take this long to finish before they are stopped for a command.
const GRACE: Duration = Duration::from_secs(2);
/// A request waits this long for a command to finish before it is told that the library is busy.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(500);

/// One opening of the library. It closes when the last request that holds it ends.
pub struct Lease {
    pub site: Site,
    /// Stops the queries that use it.
    pub cancel: Cancel,
}

enum State {
    Open(Arc<Lease>),
    Busy,
    Failed(String),
}

pub struct Keeper {
    pub folder: PathBuf,
    state: Mutex<State>,
    changed: Condvar,
}

impl Keeper {
    pub fn start(folder: &Path) -> Result<Arc<Self>> {
        let first = Site::open(folder)?;
        let keeper =
            Arc::new(Self { folder: folder.to_owned(), state: Mutex::new(State::Busy), changed: Condvar::new() });
        let own = keeper.clone();
        thread::spawn(move || {
            own.hold(first);
            loop {
                // Those who wait go first.
                while Graph::is_wanted(&own.folder) {
                    thread::sleep(GLANCE);
                }
                match Site::open(&own.folder) {
                    Ok(site) => own.hold(site),
                    Err(error) => {
                        own.set(State::Failed(format!("{error:#}")));
                        thread::sleep(RETRY);
                        own.set(State::Busy);
                    }
                }
            }
        });
        Ok(keeper)
    }

    /// The open library. Nothing that waits to write may hold one.
    pub fn lease(&self) -> Result<Arc<Lease>> {
        let is_busy = |state: &mut State| matches!(state, State::Busy);
        let waited = self.changed.wait_timeout_while(locked(&self.state), PATIENCE, is_busy);
        match &*waited.unwrap_or_else(PoisonError::into_inner).0 {
            State::Open(lease) => Ok(lease.clone()),
            State::Busy => Err(refusal(503, "The library is busy: another command is changing it.")),
            State::Failed(reason) => Err(refusal(503, reason)),
        }
    }

    fn hold(&self, site: Site) {
        let (lease, is_over) = (Arc::new(Lease { site, cancel: Cancel::default() }), AtomicBool::new(false));
        self.set(State::Open(lease.clone()));
        thread::scope(|scope| {
            scope.spawn(|| lease.site.read_ahead(|| !is_over.load(Ordering::Relaxed)));
            while !lease.site.must_yield() {
                thread::sleep(GLANCE);
            }
            self.set(State::Busy);
            is_over.store(true, Ordering::Relaxed);
        });
        let since = Instant::now();
        while Arc::strong_count(&lease) > 1 && since.elapsed() < GRACE {
            thread::sleep(GLANCE);
        }
        lease.cancel.cancel();
    }

    fn set(&self, state: State) {
        *locked(&self.state) = state;
        self.changed.notify_all();
    }
}

/// Bounds how many requests do one kind of heavy work at a time.
pub struct Permits {
    free: Mutex<usize>,
    returned: Condvar,
}

impl Permits {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), returned: Condvar::new() }
    }

    /// Waits for a permit, which is returned when it is dropped.
    pub fn take(&self) -> Permit<'_> {
        *self.returned.wait_while(locked(&self.free), |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Permit(self)
    }
}

pub struct Permit<'a>(&'a Permits);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *locked(&self.0.free) += 1;
        self.0.returned.notify_one();
    }
}

/// No holder of these locks leaves a value half changed, so a panic elsewhere does them no harm.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
