//! What the present or the last run is doing, in a file from which a server shows it.

use super::Progress;
use crate::file;
use chrono::{DateTime, Local};
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

const FILE: &str = "cache/activity.json";
const MOST_WARNINGS: usize = 200;
const BETWEEN_SAVES: Duration = Duration::from_millis(500);

/// One run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub step: String,
    pub done: u64,
    pub total: Option<u64>,
    pub seconds_left: Option<i64>,
    pub warnings: Vec<String>,
    pub finished: Option<DateTime<Local>>,
    /// Why it failed.
    pub error: Option<String>,
}

impl Activity {
    /// The last that was noted of a library.
    pub fn load(library: &Path) -> Self {
        file::load_json(&library.join(FILE)).unwrap_or_default()
    }
}

/// Notes a run's progress in its library, and passes it on.
pub struct Recorder {
    path: PathBuf,
    next: Arc<dyn Progress>,
    /// With the start of its step, and the time of the last save.
    state: Mutex<(Activity, Instant, Instant)>,
}

impl Recorder {
    pub fn new(library: &Path, next: Arc<dyn Progress>) -> Arc<Self> {
        let state = Mutex::new((Activity::default(), Instant::now(), Instant::now()));
        Arc::new(Self { path: library.join(FILE), next, state })
    }

    pub fn finish(&self, error: Option<String>) {
        self.change(true, |activity, _| (activity.finished, activity.error) = (Some(Local::now()), error));
    }

    fn change(&self, is_urgent: bool, change: impl FnOnce(&mut Activity, &mut Instant)) {
        let (activity, begun, saved) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        change(activity, begun);
        if is_urgent || saved.elapsed() >= BETWEEN_SAVES {
            *saved = Instant::now();
            // The run goes on whether or not anyone can watch it.
            drop(serde_json::to_vec(activity).map(|text| file::save(&self.path, &text)));
        }
    }
}

impl Progress for Recorder {
    fn begin(&self, step: &str, total: Option<u64>) {
        self.next.begin(step, total);
        self.change(true, |activity, begun| {
            (activity.step, activity.done, activity.total, activity.seconds_left) = (step.to_owned(), 0, total, None);
            *begun = Instant::now();
        });
    }

    fn advance(&self, items: u64) {
        self.next.advance(items);
        self.change(false, |activity, begun| {
            activity.done += items;
            let left =
                activity.total.map(|total| total.saturating_sub(activity.done) as f64 / activity.done.max(1) as f64);
            activity.seconds_left = left.map(|share| (share * begun.elapsed().as_secs_f64()) as i64);
        });
    }

    fn warn(&self, message: &str) {
        self.next.warn(message);
        self.change(false, |activity, _| {
            if activity.warnings.len() < MOST_WARNINGS && !activity.warnings.iter().any(|old| old == message) {
                activity.warnings.push(message.to_owned());
            }
        });
    }
}
