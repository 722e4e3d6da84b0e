//! How fast the photographer moved between stops.

use crate::{
    model::{Fact, Shot, Value, lore},
    sources::Stop,
};

/// Over a shorter time, a receiver's jitter looks like speed.
const SHORTEST_LEG: f64 = 120.0;

/// Adds the `speed` and `transfer` descriptors. The stops come device by device, in order.
pub fn describe(shots: &[Shot], stops: &mut [Stop]) {
    for roll in stops.chunk_by_mut(|a, b| shots[a.shots[0]].device == shots[b.shots[0]].device) {
        let marks: Vec<_> =
            roll.iter().enumerate().filter_map(|(at, stop)| Some((at, stop.span?.interval(), stop.fix?))).collect();
        let speed = |from: usize, to: usize| {
            let (a, b) = (marks.get(from)?, marks.get(to)?);
            Some(a.2.gap(b.2).0 / a.1.gap(b.1).as_seconds_f64().max(SHORTEST_LEG))
        };
        for (mark, (at, interval, _)) in marks.iter().enumerate() {
            let (arrival, departure) =
                (mark.checked_sub(1).and_then(|before| speed(before, mark)), speed(mark, mark + 1));
            // Someone who lingers has arrived, however fast they came.
            let confidence = (-interval.duration().as_seconds_f64() / 3600.0).exp();
            let slower = arrival.zip(departure).map(|(a, b)| (lore!("speed"), a.min(b)));
            let faster = arrival.into_iter().chain(departure).reduce(f64::max).map(|speed| (lore!("transfer"), speed));
            let facts = slower
                .into_iter()
                .chain(faster)
                .map(|(kind, speed)| Fact::new(kind, Value::Number(speed), confidence, lore!("Exif")));
            roll[*at].facts.extend(facts);
        }
    }
}
