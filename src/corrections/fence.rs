//! Which photos may join a corrected occasion or clock: those that came later, and none that the user saw and left out.

use crate::{
    captures::{CaptureId, PhotoRef},
    graph::Record,
    model::PhotoId,
};
use chrono::{NaiveDateTime, TimeDelta};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// The photos this near to the members are all listed, since a repair of a clock may change their order.
const MARGIN: TimeDelta = TimeDelta::hours(12);

/// The records that are no members and lie among or near them in time, and the next one on each side.
pub(super) fn others<'a>(
    records: impl Iterator<Item = &'a Record>,
    members: &FxHashSet<PhotoId>,
    time: impl Fn(&Record) -> Option<NaiveDateTime>,
) -> Vec<PhotoRef> {
    let timed = records.filter(|record| record.settled.version_of.is_none()).filter_map(|it| Some((time(it)?, it)));
    let (own, mut rest): (Vec<_>, Vec<_>) = timed.partition(|(_, record)| members.contains(&record.photo.id));
    let Some((first, last)) = own.iter().map(|(time, _)| *time).minmax().into_option() else { return Vec::new() };
    rest.sort_by_key(|(time, record)| (*time, record.photo.id));
    let start = rest.partition_point(|(time, _)| *time < first - MARGIN).saturating_sub(1);
    let end = rest.len().min(rest.partition_point(|(time, _)| *time <= last + MARGIN) + 1);
    rest[start..end].iter().map(|(_, record)| PhotoRef::of(record)).collect()
}

/// The captures that a correction leaves out, and the times beyond which it takes none.
pub struct Fence {
    others: FxHashSet<CaptureId>,
    after: Option<NaiveDateTime>,
    before: Option<NaiveDateTime>,
}

impl Fence {
    pub fn new(members: &[CaptureId], others: &[CaptureId], time: impl Fn(CaptureId) -> Option<NaiveDateTime>) -> Self {
        let times = |captures: &[CaptureId]| captures.iter().filter_map(|&capture| time(capture)).collect_vec();
        let (own, outside) = (times(members), times(others));
        let (first, last) = (own.iter().min(), own.iter().max());
        Self {
            others: others.iter().copied().collect(),
            after: outside.iter().filter(|&other| Some(other) < first).max().copied(),
            before: outside.iter().filter(|&other| Some(other) > last).min().copied(),
        }
    }

    pub fn admits(&self, capture: CaptureId, time: Option<NaiveDateTime>) -> bool {
        let is_inside = |time| self.after.is_none_or(|after| after < time) && self.before.is_none_or(|end| time < end);
        !self.others.contains(&capture) && time.is_none_or(is_inside)
    }
}
