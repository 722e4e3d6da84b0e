//! How much may be asked of a service, and how much has been.

use crate::file;
use anyhow::{Result, ensure};
use chrono::{NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The most that a service is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// Requests, tries that failed included.
    pub requests: u32,
    /// Megabytes of replies, unpacked.
    pub megabytes: u32,
    /// Whether it holds for a day in UTC, over all runs, and not for each run.
    pub is_daily: bool,
}

impl Allowance {
    /// What the public Overpass servers grant to regular use.
    pub const OVERPASS: Self = Self { requests: 100, megabytes: 10, is_daily: true };

    /// Some requests and a gigabyte in each run.
    pub const fn for_a_run(requests: u32) -> Self {
        Self { requests, megabytes: 1_000, is_daily: false }
    }

    /// Fails if nothing more may be asked.
    pub(super) fn check(self, usage: &Usage) -> Result<()> {
        let Self { requests, megabytes, is_daily } = self;
        let (period, later) = if is_daily { ("a day", "tomorrow") } else { ("one run", "again") };
        ensure!(
            usage.requests < requests && usage.bytes < u64::from(megabytes) * 1_000_000,
            "{period} is limited to {requests} requests and {megabytes} MB; run {later} to fetch the rest"
        );
        Ok(())
    }
}

/// What has been asked of a service.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Usage {
    day: NaiveDate,
    pub requests: u32,
    pub bytes: u64,
}

impl Usage {
    /// What a file holds about today.
    pub fn of_today(path: &Path) -> Self {
        let day = Utc::now().date_naive();
        let stored = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        stored.filter(|usage| usage.day == day).unwrap_or(Self { day, ..Self::default() })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        file::save(path, &serde_json::to_vec(self)?)
    }
}
