//! Repaired times. The library goes on reading the ones that they replaced, so that no clock is repaired twice.

use super::{
    Change,
    api::{Asset, Id},
    client::{Client, unless_refused},
    mirror::Mirror,
    plan::Plan,
};
use crate::workspace::Progress;
use anyhow::Result;
use chrono::{DateTime, FixedOffset, NaiveDateTime, SubsecRound};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

/// A wall clock, with its offset in seconds where that is known.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub wall: NaiveDateTime,
    offset: Option<i32>,
}

impl Reading {
    pub fn new(time: DateTime<FixedOffset>, is_zoned: bool) -> Self {
        Self { wall: time.naive_local().trunc_subsecs(3), offset: is_zoned.then(|| time.offset().local_minus_utc()) }
    }

    pub fn of(asset: &Asset) -> Self {
        let offset = (asset.local_date_time - asset.file_created_at).num_seconds() as i32;
        // Immich falls back on UTC for a file that gives no zone.
        let is_zoned =
            asset.exif_info.time_zone.as_ref().is_some_and(|zone| !["UTC", "UTC+0"].contains(&zone.as_str()));
        Self { wall: asset.local_date_time.naive_utc(), offset: is_zoned.then_some(offset) }
    }

    /// In ISO 8601.
    pub fn text(self) -> String {
        let offset = self.offset.and_then(FixedOffset::east_opt).map(|offset| offset.to_string());
        format!("{}{}", self.wall.format("%Y-%m-%dT%H:%M:%S%.3f"), offset.unwrap_or_default())
    }

    fn shows_same(self, other: Self) -> bool {
        (self.wall - other.wall).num_seconds() == 0
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OurTime {
    before: Reading,
    /// Every time that has been given to it, the last at the end.
    given: Vec<Reading>,
    is_pending: bool,
}

impl OurTime {
    /// The asset's time as if none had been written. One that the user has set since is theirs.
    pub fn original(&self, asset: &Asset) -> Reading {
        if self.holds(asset) { self.before } else { Reading::of(asset) }
    }

    fn holds(&self, asset: &Asset) -> bool {
        self.given.iter().any(|given| given.shows_same(Reading::of(asset)))
    }
}

type Times = BTreeMap<Id, OurTime>;

pub fn intend(times: &mut Times, plan: &Plan, mirror: &Mirror) -> Vec<Change> {
    let mut changes = Vec::new();
    for (asset, &wanted) in plan.times.iter().filter_map(|(id, time)| Some((mirror.assets.get(id)?, time))) {
        let (found, old) = (Reading::of(asset), times.get(&asset.id));
        let is_theirs = old.is_some_and(|old| !old.holds(asset) && !old.before.shows_same(found));
        // Immich takes a moment to show a time that it was given.
        let is_given = old.is_some_and(|old| !old.is_pending && old.given.last() == Some(&wanted));
        if !(wanted.shows_same(found) || is_theirs || is_given) {
            let time =
                times.entry(asset.id.clone()).or_insert(OurTime { before: found, given: Vec::new(), is_pending: true });
            time.given.push(wanted);
            time.is_pending = true;
            changes.push(format!("move {} from {} to {}", asset.original_file_name, found.text(), wanted.text()));
        }
    }
    changes
}

pub fn apply(times: &mut Times, client: &Client, progress: &dyn Progress) -> Result<()> {
    progress.begin("Writing times", Some(times.values().filter(|time| time.is_pending).count() as u64));
    for (id, time) in times.iter_mut().filter(|(_, time)| time.is_pending) {
        time.given.last().map_or(Ok(()), |&reading| set(client, id, reading))?;
        time.is_pending = false;
        progress.advance(1);
    }
    Ok(())
}

pub fn undo(times: &mut Times, mirror: &Mirror, client: &Client) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    while let Some((id, time)) = times.last_key_value() {
        if let Some(asset) = mirror.assets.get(id).filter(|asset| time.holds(asset)) {
            set(client, id, time.before)?;
            changes.push(format!("move {} back to {}", asset.original_file_name, time.before.text()));
        }
        times.pop_last();
    }
    Ok(changes)
}

/// The server refuses this for a partner's asset.
fn set(client: &Client, id: &Id, reading: Reading) -> Result<()> {
    let text = Reading { offset: reading.offset.or(Some(0)), ..reading }.text();
    unless_refused(client.send("PUT", &format!("/assets/{id}"), &json!({ "dateTimeOriginal": text }))).map(drop)
}
