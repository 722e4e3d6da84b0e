//! The calendar's entries on the timeline of an occasion that may cross zones.

use crate::model::{Instant, Interval, LocalTime, Shot, Span, ZoneSource};
use itertools::Itertools;

/// The entries during some shots, sorted. `schedule` reads those around a span in the zone of its start, which matters
/// to an entry that has no zone of its own, so it is asked once for each zone that the shots pass through.
pub fn busy(shots: &[Shot], schedule: impl Fn(Span) -> Vec<Interval>) -> Vec<Interval> {
    let zoned = |shot: &Shot| shot.time.filter(|time| time.zone != ZoneSource::Unknown);
    let whole = Span::of(shots.iter().filter_map(zoned));
    let Some(whole) = whole.or_else(|| Span::of(shots.iter().filter_map(|shot| shot.time))) else { return Vec::new() };
    // Only a position shows that the zone changed. A tag may be that of home.
    let placed = shots.iter().filter(|shot| shot.whereabouts().is_some()).filter_map(zoned);
    let placed = placed.sorted_by_key(|time| time.time).collect_vec();
    let changes = placed.iter().tuple_windows().filter(|(a, b)| a.time.offset() != b.time.offset());
    let changes = changes.map(|(a, b)| (a.instant() + (b.time - a.time) / 2, *b));
    let stays = [(Instant::MIN_UTC, *placed.first().unwrap_or(&whole.start))].into_iter().chain(changes);
    let entries = |((from, zone), (until, _)): ((Instant, LocalTime), (Instant, LocalTime))| {
        let [start, end] = [from.max(whole.start.instant()), until.min(whole.end.instant())]
            .map(|instant| LocalTime { time: instant.with_timezone(zone.time.offset()), ..zone });
        schedule(Span { start, end }).into_iter().filter(move |entry| (from..until).contains(&entry.start))
    };
    stays.chain([(Instant::MAX_UTC, whole.end)]).tuple_windows().flat_map(entries).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{DeviceId, Fix, Photo, Position};
    use chrono::{NaiveDateTime, TimeDelta};

    #[test]
    fn an_entry_with_no_zone_is_read_where_the_photos_of_its_day_are() {
        let (photo, fix) =
            (Photo::default(), Fix { position: Position { latitude: 1.0, longitude: 1.0 }, error: None });
        let shots = ["2024-06-01T09:00:00+02:00", "2024-06-05T11:00:00-04:00"].map(|time| Shot {
            time: Some(LocalTime { time: time.parse().unwrap(), zone: ZoneSource::Place }),
            rough: Some(fix),
            ..Shot::new(&photo, DeviceId("phone".into()), None)
        });
        let schedule = |span: Span| {
            let start = |wall: &str| (wall.parse::<NaiveDateTime>().unwrap() - *span.start.time.offset()).and_utc();
            let starts = ["2024-06-01T10:00:00", "2024-06-05T10:00:00"].map(start);
            starts.map(|start| Interval { start, end: start + TimeDelta::hours(1) }).to_vec()
        };
        let starts = busy(&shots, schedule).iter().map(|entry| entry.start.to_string()).collect_vec();
        assert_eq!(starts, ["2024-06-01 08:00:00 UTC", "2024-06-05 14:00:00 UTC"]);
    }
}
