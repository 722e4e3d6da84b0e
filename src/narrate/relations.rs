//! The spatiotemporal relations between the sub-events of one parent.

use super::Event;
use crate::model::{Metres, Term, lore};

const NEAR: Metres = Metres(500.0);
/// Each event is compared with this many of those that follow it, which keeps a crowded day linear.
const NEIGHBOURS: usize = 16;

/// Each relation as (subject, property, object). The events are in order of their start.
pub fn relations(events: &[Event]) -> Vec<(usize, &'static Term, usize)> {
    let mut found = Vec::new();
    for (a, first) in events.iter().enumerate() {
        // The earliest end among the events that follow: whatever starts later is not a direct successor.
        let mut horizon = None;
        for (b, second) in events.iter().enumerate().skip(a + 1).take(NEIGHBOURS) {
            let mut both = |name| found.extend([(a, name, b), (b, name, a)]);
            if let Some((here, there)) = first.tag.as_ref().zip(second.tag.as_ref()) {
                if here.venue.as_ref().zip(there.venue.as_ref()).is_some_and(|(here, there)| here.id == there.id) {
                    both(lore::coLocatedWith);
                }
                if here.fix.zip(there.fix).is_some_and(|(here, there)| here.gap(there) <= NEAR) {
                    both(lore::spatiallyNear);
                }
            }
            let Some((early, late)) = first.span.zip(second.span).map(|(a, b)| (a.interval(), b.interval())) else {
                continue;
            };
            if late.start <= early.end {
                both(lore::temporalOverlap);
                if (early.end.min(late.end) - late.start) * 2 >= early.duration().max(late.duration()) {
                    both(lore::coOccurringWith);
                }
            } else if horizon.is_none_or(|end| late.start <= end) {
                found.extend([(a, lore::before, b), (b, lore::after, a)]);
                horizon = Some(horizon.map_or(late.end, |end| late.end.min(end)));
            }
        }
    }
    found
}
