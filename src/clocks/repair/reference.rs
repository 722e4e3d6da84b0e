//! Weighs which of the clocks that are aligned with one another shows the true time.

use super::{
    Evidence,
    roll::{DAY, HOUR, Mark, nearest},
    thinned,
};
use std::ops::Range;

/// Few people take photos in these hours.
const SMALL_HOURS: Range<f64> = 2.0..6.0;
/// Where the place is unknown, daylight is expected in these hours, and elsewhere above this elevation of the sun.
const LIGHT_HOURS: Range<f64> = 4.5..22.0;
const DUSK: f64 = -4.0;
/// Log odds for the first hour of each kind. They grow with the root of the count, since one habit explains many.
const AWAKE_AT_NIGHT: f64 = -1.5;
const SUNLIT_AT_NIGHT: f64 = -3.0;
const ON_SCHEDULE: f64 = 1.5;
const MOST_HOURS: usize = 200;

/// How well some times suit the world, in log odds.
#[derive(Clone, Copy, Default)]
pub struct Plausibility {
    /// Never positive.
    pub daylight: f64,
    /// Never negative.
    pub calendar: f64,
}

impl Plausibility {
    /// Of sorted marks moved by `by`, in the zone that the sorted marks of `zoned` are in at that time.
    pub fn of(marks: &[Mark], by: f64, zoned: &[Mark], evidence: &Evidence) -> Self {
        let placed: Vec<_> = marks.iter().filter(|mark| mark.fix.is_some() && mark.is_zoned).copied().collect();
        // The hours are counted from the first mark, so that every shift is judged on the same ones.
        let hour_of = |mark: &Mark| ((mark.wall - marks[0].wall) / HOUR) as i64;
        let hours: Vec<_> = marks.chunk_by(|a, b| hour_of(a) == hour_of(b)).collect();
        let (mut awake, mut sunlit, mut scheduled) = (0_u32, 0_u32, 0_u32);
        for hour in thinned(&hours, MOST_HOURS) {
            let read = *hour.iter().find(|mark| mark.is_daylit()).unwrap_or(&hour[hour.len() / 2]);
            let place = nearest(&placed, read.wall).filter(|place| (place.wall - read.wall).abs() <= DAY / 2.0);
            let zone = place.or(nearest(zoned, read.wall + by)).unwrap_or(&read);
            let mark = Mark { offset: zone.offset, ..read.moved(by) };
            let fix =
                place.and_then(|place| place.fix).or_else(|| evidence.track.filter(|_| zone.is_zoned)?(mark.instant()));
            let of_day = mark.wall.rem_euclid(DAY) / HOUR;
            let is_dark = || {
                fix.map_or(!LIGHT_HOURS.contains(&of_day), |fix| (evidence.sun)(fix.position, mark.instant()) < DUSK)
            };
            awake += u32::from(SMALL_HOURS.contains(&of_day));
            sunlit += u32::from(mark.is_daylit() && is_dark());
            scheduled += u32::from(evidence.busy.iter().any(|entry| entry.contains(mark.instant())));
        }
        let [awake, sunlit, scheduled] = [awake, sunlit, scheduled].map(|count| f64::from(count).sqrt());
        Self { daylight: AWAKE_AT_NIGHT * awake + SUNLIT_AT_NIGHT * sunlit, calendar: ON_SCHEDULE * scheduled }
    }
}
