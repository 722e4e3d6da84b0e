//! Where each device is known to have been, which tells when two of them are in different places.

use super::{
    positions::{Mark, marks},
    speed,
};
use crate::model::{DeviceId, Fix, Instant, PositionSource, Shot};
use chrono::TimeDelta;
use rustc_hash::FxHashMap;

/// Between two fixes that are further apart in time, a device may have gone anywhere.
const LONGEST_BRACKET: TimeDelta = TimeDelta::minutes(90);

/// The measured fixes of each device, in order.
#[derive(Clone)]
pub struct Paths(FxHashMap<DeviceId, Vec<Mark>>);

impl Paths {
    /// The paths of the devices that took some shots. Borrowed positions are no part of them.
    pub fn new(shots: &[Shot]) -> Self {
        let is_measured = |shot: &Shot| shot.located.map(|it| it.source).is_some_and(PositionSource::is_measured);
        Self(marks(shots, is_measured).into_iter().map(|roll| (shots[roll[0].index].device.clone(), roll)).collect())
    }

    pub(super) fn of(&self, device: &DeviceId) -> &[Mark] {
        self.0.get(device).map_or(&[], Vec::as_slice)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Mark> {
        self.0.values().flatten()
    }

    /// Whether two shots were taken by devices that were in different places then.
    pub fn are_apart(&self, a: &Shot, b: &Shot) -> bool {
        let was_absent = |device, other: &Shot| {
            other.instant().zip(other.fix()).is_some_and(|(instant, fix)| self.is_elsewhere(device, instant, fix))
        };
        a.device != b.device
            && a.fix().zip(b.fix()).is_some_and(|(a, b)| a.gap(b) > Fix::APART)
            && (was_absent(&a.device, b) || was_absent(&b.device, a))
    }

    /// Whether a device could not have got to a place from its fixes on either side, by any means.
    pub(super) fn is_out_of_reach(&self, device: &DeviceId, instant: Instant, fix: Fix) -> bool {
        let (before, after) = Mark::either_side(self.of(device), instant);
        before.into_iter().chain(after).any(|mark| {
            mark.fix.gap(fix).0 > Fix::APART.0 + speed::AIRLINER * (mark.instant - instant).abs().as_seconds_f64()
        })
    }

    /// Whether a device could not have been at a place, or only by hurrying far out of its way and back.
    pub(super) fn is_elsewhere(&self, device: &DeviceId, instant: Instant, fix: Fix) -> bool {
        let (before, after) = Mark::either_side(self.of(device), instant);
        let is_off_the_way = |(before, after): (Mark, Mark)| {
            let time = after.instant - before.instant;
            let direct = before.fix.position.distance(after.fix.position).0;
            let detour = before.fix.gap(fix).0 + fix.gap(after.fix).0 - direct;
            let walkable = speed::WALK * time.as_seconds_f64();
            time <= LONGEST_BRACKET && detour > (2.0 * Fix::APART.0).max(direct).max(walkable)
        };
        before.zip(after).is_some_and(is_off_the_way) || self.is_out_of_reach(device, instant, fix)
    }
}
