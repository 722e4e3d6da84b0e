//! How fast the photographer moved between stops.

use crate::{
    cluster::speed,
    model::{Fact, Fix, Interval, Shot, Value, lore},
    sources::Stop,
};
use chrono::TimeDelta;
use itertools::iproduct;

/// Over a shorter time, a receiver's jitter looks like speed.
const SHORTEST_LEG: f64 = 120.0;
/// A leg is checked against this many stops on either side, as far as they lie within this time of each other.
const STOPS_AROUND: usize = 4;
const ROUND_TRIP: TimeDelta = TimeDelta::hours(1);

/// A stop with a time and a position that was measured on its own device.
struct Halt {
    stop: usize,
    interval: Interval,
    fix: Fix,
}

impl Halt {
    /// In metres a second.
    fn speed_to(&self, other: &Self) -> f64 {
        self.fix.gap(other.fix).0 / self.interval.gap(other.interval).as_seconds_f64().max(SHORTEST_LEG)
    }
}

/// Adds the `speed` and `transfer` descriptors. The stops come device by device, in order.
pub fn describe(shots: &[Shot], stops: &mut [Stop]) {
    for roll in stops.chunk_by_mut(|a, b| shots[a.shots[0]].device == shots[b.shots[0]].device) {
        // Borrowed positions may be of two people in turn.
        let measured = roll.iter().enumerate().filter(|(_, stop)| !stop.is_borrowed);
        let halts: Vec<_> = measured
            .filter_map(|(at, stop)| Some(Halt { stop: at, interval: stop.span?.interval(), fix: stop.fix? }))
            .collect();
        let legs: Vec<_> = (1..halts.len()).map(|arrival| leg(&halts, arrival)).collect();
        for (at, halt) in halts.iter().enumerate() {
            let arrival = at.checked_sub(1).and_then(|before| legs[before]);
            let departure = legs.get(at).copied().flatten();
            // Someone who lingers has arrived, however fast they came.
            let confidence = (-halt.interval.duration().as_seconds_f64() / 3600.0).exp();
            let slower = arrival.zip(departure).map(|(a, b)| (lore::speed, a.min(b)));
            let faster = arrival.into_iter().chain(departure).reduce(f64::max).map(|speed| (lore::transfer, speed));
            let facts = slower
                .into_iter()
                .chain(faster)
                .map(|(kind, speed)| Fact::new(kind, Value::Number(speed), confidence, lore::Exif));
            roll[halt.stop].facts.extend(facts);
        }
    }
}

/// The speed on the way to a halt. `None` for a dash during what the halts around it show to be a walk: that is a wild
/// fix, or two people whose photos pass for those of one device.
fn leg(halts: &[Halt], arrival: usize) -> Option<f64> {
    let (from, to) = (&halts[arrival - 1], &halts[arrival]);
    let earlier = halts[..arrival].iter().rev().take(STOPS_AROUND);
    let later = halts[arrival..].iter().take(STOPS_AROUND);
    let is_walk = |(a, b): (&Halt, &Halt)| {
        a.interval.gap(b.interval) <= ROUND_TRIP
            && a.speed_to(b) <= speed::WALK
            && a.fix.gap(b.fix).0 * 2.0 < from.fix.gap(to.fix).0
    };
    Some(from.speed_to(to)).filter(|&speed| speed <= speed::WALK || !iproduct!(earlier, later).any(is_walk))
}
