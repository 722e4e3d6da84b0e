//! The gaps between one photo and the next.

use super::log_normal;
use crate::media::sheet::Sheet;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::path::Path;

/// A longer gap, in seconds, leads to another stop, and one longer still to another outing.
const SAME_STOP: f64 = 1_800.0;
const SAME_OUTING: f64 = 4.0 * 3_600.0;
const FEWEST: usize = 10;

/// Gaps in seconds.
#[derive(Clone, Debug)]
pub struct Timing {
    /// Within a stop, in their true order, so that bursts stay bursts.
    short: Vec<f64>,
    long: Vec<f64>,
}

impl Timing {
    /// Reads a table with the columns `photographer` and `unix_time`.
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, |cells| cells.iter().any(|cell| cell == "unix_time"))?;
        let column =
            |name: &str| sheet.column(&[name]).with_context(|| format!("{} has no column `{name}`", path.display()));
        let (who, when) = (column("photographer")?, column("unix_time")?);
        let mut times = Vec::new();
        for row in &sheet.rows {
            let time = row.cell(when).and_then(|time| time.parse::<i64>().ok());
            times.push((
                row.cell(who),
                time.with_context(|| format!("{}: not a whole number", sheet.locate(row, when)))?,
            ));
        }
        let pairs = times.into_iter().sorted().tuple_windows().filter(|(a, b)| a.0 == b.0);
        let timing = Self::of(pairs.map(|(a, b)| b.1.abs_diff(a.1) as f64));
        ensure!(
            timing.short.len().min(timing.long.len()) >= FEWEST,
            "{} needs {FEWEST} gaps of under half an hour, and {FEWEST} of between that and four hours",
            path.display()
        );
        Ok(timing)
    }

    /// A minute or so between photos, and anything from a second to hours.
    pub(super) fn built_in(random: &mut fastrand::Rng) -> Self {
        Self::of((0..20_000).map(|_| (70.0 * log_normal(random, 2.0)).round()))
    }

    fn of(gaps: impl Iterator<Item = f64>) -> Self {
        let (short, long) = gaps.filter(|gap| *gap <= SAME_OUTING).partition(|gap| *gap <= SAME_STOP);
        Self { short, long }
    }

    /// The gap before each of a stop's photos, the first being the way there.
    pub(super) fn stop(&self, photos: usize, random: &mut fastrand::Rng) -> Vec<f64> {
        let (way, start) = (self.long[random.usize(..self.long.len())], random.usize(..self.short.len()));
        let run = (start..).map(|at| self.short[at % self.short.len()]);
        std::iter::once(way).chain(run).take(photos).collect()
    }
}
