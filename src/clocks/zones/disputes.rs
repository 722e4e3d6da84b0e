//! What the user should hear about times that could not be settled.

use crate::model::{DeviceId, LocalTime, ZoneSource};
use itertools::Itertools;

/// No more devices than this are named.
const NAMED: usize = 3;

/// A sentence about the photos whose offset stays although other evidence disagrees with it, if there are any.
pub fn disputed_zones<'a>(times: impl Iterator<Item = (&'a DeviceId, Option<LocalTime>)>) -> Option<String> {
    let disputed = times.filter(|(_, time)| time.is_some_and(|time| time.zone == ZoneSource::Disputed));
    let devices = disputed.counts_by(|(device, _)| device).into_iter().sorted().collect_vec();
    let mut named = devices.iter().take(NAMED).map(|(device, photos)| format!("{photos} of {}", device.0));
    let more = if devices.len() > NAMED { " and more" } else { "" };
    (!devices.is_empty()).then(|| {
        format!(
            "Some photos keep their file's time zone although their place, companions or sidecars suggest another: \
             {}{more}. Their zone_source is `disputed`, and `photolore correct` sets a clock.",
            named.join(", ")
        )
    })
}
