//! Learns each photo's zone from its tags, its GPS time, its place and its companions.

mod disputes;

pub use disputes::disputed_zones;

use super::stopped::never_ran;
use crate::model::{CameraTime, Instant, LocalTime, MediaKind, Position, Shot, ZoneSource, nearest};
use chrono::{DateTime, FixedOffset, MappedLocalTime, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// How far a zone carries along one device, and across to another.
const SAME_DEVICE: TimeDelta = TimeDelta::hours(48);
const OTHER_DEVICE: TimeDelta = TimeDelta::hours(6);
/// Within this, an unknown zone takes its neighbours' offset as a placeholder, so that the photos interleave.
const PLACEHOLDER: TimeDelta = TimeDelta::days(30);

/// A corrected clock reading, once it is known which kind it is.
#[derive(Clone, Copy)]
enum Reading {
    Wall(NaiveDateTime),
    Zoned(DateTime<FixedOffset>),
    Utc(Instant),
}

/// A shot whose clock ran, while its time is being settled.
struct Tick {
    shot: usize,
    reading: Reading,
    /// The zone at its position.
    place: Option<Tz>,
    time: Option<LocalTime>,
}

/// Sets the time of every shot whose clock ran. A wall clock moves only when the instant is known and the place is in
/// another zone.
pub fn settle_zones(shots: &mut [Shot], zone_at: impl Fn(Position) -> Option<Tz> + Sync) {
    let zones: Vec<_> = shots.par_iter().map(|shot| zone_at(shot.whereabouts()?.position)).collect();
    let (mut readings, stopped) = rayon::join(|| readings(shots, &zones), || never_ran(shots));
    stopped.into_iter().for_each(|shot| readings[shot] = None);
    let mut devices: BTreeMap<_, Vec<Tick>> = BTreeMap::new();
    for (shot, (reading, place)) in readings.into_iter().zip(zones).enumerate() {
        let Some(reading) = reading else { continue };
        devices.entry(&shots[shot].device).or_default().push(Tick { shot, reading, place, time: None });
    }
    let mut rolls: Vec<_> = devices.into_values().collect();
    rolls.par_iter_mut().for_each(|roll| {
        roll.sort_by_cached_key(|tick| {
            let photo = shots[tick.shot].photo;
            (photo.camera_time.and_then(CameraTime::reading), photo.id)
        });
        let offsets = gps_offsets(shots, roll);
        roll.iter_mut().zip(offsets).for_each(|(tick, by_gps)| tick.time = own_time(tick.reading, by_gps, tick.place));
        order_repeated_hour(shots, roll);
    });
    // The second pass along each device carries on what it has just learnt from another.
    for (reach, zone) in [(OTHER_DEVICE, ZoneSource::Companions), (PLACEHOLDER, ZoneSource::Unknown)] {
        rolls.par_chunks_mut(1).for_each(|roll| lend(roll, SAME_DEVICE, ZoneSource::Companions));
        lend(&mut rolls, reach, zone);
    }
    shots.iter_mut().for_each(|shot| shot.time = None);
    for Tick { shot, reading, time, .. } in rolls.into_iter().flatten() {
        shots[shot].time = Some(time.unwrap_or_else(|| match reading {
            Reading::Wall(wall) => LocalTime::floating(wall),
            Reading::Zoned(time) => LocalTime { time, zone: ZoneSource::Tag },
            Reading::Utc(instant) => LocalTime::floating(instant.naive_utc()),
        }));
    }
}

fn readings(shots: &[Shot], zones: &[Option<Tz>]) -> Vec<Option<Reading>> {
    // A clip often names no camera, so its folder's stills stand in for its device's.
    let (mut by_device, mut by_folder) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    if shots.iter().any(|shot| matches!(shot.photo.camera_time, Some(CameraTime::Container(_)))) {
        for (shot, zone) in shots.iter().zip(zones).filter(|(shot, _)| shot.photo.kind != MediaKind::Video) {
            let still = match shot.photo.camera_time {
                Some(CameraTime::Zoned(time)) => (time.naive_local(), Some(time.to_utc())),
                Some(CameraTime::Wall(wall)) => (wall, zone.map(|zone| in_zone(wall, zone).to_utc())),
                _ => continue,
            };
            by_device.entry(&shot.device).or_default().push(still);
            by_folder.entry(shot.photo.path.parent()).or_default().push(still);
        }
        by_device.values_mut().chain(by_folder.values_mut()).for_each(|stills| stills.sort());
    }
    let read = |shot: &Shot| {
        Some(match shot.photo.camera_time? {
            CameraTime::Wall(wall) => Reading::Wall(wall + shot.correction),
            CameraTime::Zoned(time) => Reading::Zoned(time + shot.correction),
            CameraTime::Utc(instant) => Reading::Utc(instant + shot.correction),
            CameraTime::Day(_) => return None,
            CameraTime::Container(time) => {
                let stills = by_device.get(&shot.device).or_else(|| by_folder.get(&shot.photo.path.parent()));
                if is_wall_clock(shot, time, stills.map_or(&[], Vec::as_slice)) {
                    Reading::Wall(time + shot.correction)
                } else {
                    Reading::Utc(time.and_utc() + shot.correction)
                }
            }
        })
    };
    shots.iter().map(read).collect()
}

/// Whether a container's time lands nearer to the device's stills as a wall clock than as UTC.
fn is_wall_clock(clip: &Shot, time: NaiveDateTime, stills: &[(NaiveDateTime, Option<Instant>)]) -> bool {
    let day = TimeDelta::hours(24);
    let around = &stills
        [stills.partition_point(|still| still.0 < time - day)..stills.partition_point(|still| still.0 < time + day)];
    let as_wall = nearest(around, time, |still| still.0).map(|(_, gap)| gap);
    let as_utc = around.iter().filter_map(|still| still.1).map(|instant| (instant - time.and_utc()).abs()).min();
    match (as_wall, as_utc) {
        (Some(wall), Some(utc)) if wall != utc => wall < utc,
        (Some(wall), None) if wall <= TimeDelta::hours(1) => true,
        // Phones keep to the specification and write a position; cameras write their maker's name and neither.
        _ => clip.photo.fix.is_none() && clip.photo.camera.make.is_some(),
    }
}

/// The offset that each shot's GPS time implies. An old fix can lag by a round amount, so a neighbour must agree.
fn gps_offsets(shots: &[Shot], roll: &[Tick]) -> Vec<Option<FixedOffset>> {
    const STEP: i64 = 15 * 60;
    const DRIFT: i64 = 4 * 60;
    let implied = |tick: &Tick| {
        let gps_time = shots[tick.shot].photo.gps_time?;
        let wall = match tick.reading {
            Reading::Wall(wall) => wall,
            Reading::Zoned(time) => time.naive_local(),
            Reading::Utc(_) => return None,
        };
        let ahead = (wall.and_utc() - gps_time).num_seconds();
        let rounded = (ahead + STEP / 2).div_euclid(STEP) * STEP;
        let is_zone = (ahead - rounded).abs() <= DRIFT && (-12 * 3600..=14 * 3600).contains(&rounded);
        FixedOffset::east_opt(i32::try_from(rounded).ok()?).filter(|_| is_zone)
    };
    let offsets: Vec<_> = roll.iter().map(implied).collect();
    let confirmed = |at: usize| {
        let offset = offsets[at]?;
        let around = &offsets[at.saturating_sub(3)..(at + 4).min(offsets.len())];
        let agreeing = around.iter().filter(|other| **other == Some(offset)).count();
        let is_alone = around.iter().flatten().count() == 1 && offset.local_minus_utc() % 1800 == 0;
        (agreeing > 1 || is_alone).then_some(offset)
    };
    (0..roll.len()).map(confirmed).collect()
}

/// The time by the shot's own evidence.
fn own_time(reading: Reading, by_gps: Option<FixedOffset>, place: Option<Tz>) -> Option<LocalTime> {
    let at = |wall: NaiveDateTime, offset| wall.and_local_timezone(offset).single();
    let (time, zone) = match reading {
        // The owner set the hands and not the zone: the receiver shows that the wall clock is the right one.
        Reading::Zoned(time) => match by_gps.zip(place) {
            Some((offset, place))
                if offset != *time.offset() && offset == *in_zone(time.naive_local(), place).offset() =>
            {
                (at(time.naive_local(), offset)?, ZoneSource::GpsTime)
            }
            _ => (time, ZoneSource::Tag),
        },
        Reading::Utc(instant) => (instant.with_timezone(&place?).fixed_offset(), ZoneSource::Place),
        Reading::Wall(wall) => {
            let by_place = place.map(|place| in_zone(wall, place));
            // No clock is left half an hour from the local time by a journey; a fix is often that old.
            let is_plausible = |offset: &FixedOffset| {
                by_place.is_none_or(|local| {
                    let apart = (offset.local_minus_utc() - local.offset().local_minus_utc()).abs();
                    apart == 0 || apart >= 3600
                })
            };
            match by_gps.filter(is_plausible) {
                Some(offset) => (at(wall, offset)?, ZoneSource::GpsTime),
                None => (by_place?, ZoneSource::Place),
            }
        }
    };
    Some(match place.map(|place| time.with_timezone(&place).fixed_offset()) {
        Some(local) if zone != ZoneSource::Place && local.offset() != time.offset() => {
            LocalTime { time: local, zone: ZoneSource::Place }
        }
        _ => LocalTime { time, zone },
    })
}

/// The wall clock in a zone: the first reading of a repeated hour, and the old offset in a skipped one.
fn in_zone(wall: NaiveDateTime, zone: Tz) -> DateTime<FixedOffset> {
    let offset = zone.offset_from_local_datetime(&wall).earliest();
    let offset = offset.unwrap_or_else(|| zone.offset_from_utc_datetime(&(wall - TimeDelta::days(1)))).fix();
    DateTime::from_naive_utc_and_offset(wall - offset, offset)
}

/// In the repeated autumn hour, the frames after the clock steps back belong to its second run.
fn order_repeated_hour(shots: &[Shot], roll: &mut [Tick]) {
    let repeated = |(at, tick): (usize, &Tick)| match (tick.reading, tick.time?.zone) {
        (Reading::Wall(wall), ZoneSource::Place) => match tick.place?.from_local_datetime(&wall) {
            MappedLocalTime::Ambiguous(_, second) => {
                Some((wall.date(), shots[tick.shot].frame?, wall, second.fixed_offset(), at))
            }
            _ => None,
        },
        _ => None,
    };
    let mut frames: Vec<_> = roll.iter().enumerate().filter_map(repeated).collect();
    frames.sort();
    for night in frames.chunk_by(|a, b| a.0 == b.0) {
        let Some(step) = night.windows(2).position(|pair| pair[1].2 < pair[0].2) else { continue };
        for &(_, _, _, time, at) in &night[step + 1..] {
            roll[at].time = Some(LocalTime { time, zone: ZoneSource::Place });
        }
    }
}

/// Gives the ticks that have no time yet the offset of the nearest one that has, in any of the rolls.
fn lend(rolls: &mut [Vec<Tick>], reach: TimeDelta, zone: ZoneSource) {
    // The offsets that are known, in the order of their wall clocks or of their instants.
    let known = |is_needed: fn(Reading) -> bool, by_wall: bool| {
        let ticks = rolls.iter().flatten();
        let is_needed = ticks.clone().any(|tick| tick.time.is_none() && is_needed(tick.reading));
        let entry = |LocalTime { time, .. }| {
            let (wall, instant) = (time.naive_local(), time.naive_utc());
            (if by_wall { (wall, instant) } else { (instant, wall) }, *time.offset())
        };
        let mut known: Vec<_> = ticks.take_while(|_| is_needed).filter_map(|tick| tick.time).map(entry).collect();
        known.sort_by_key(|(order, _)| *order);
        known
    };
    let by_wall = known(|reading| matches!(reading, Reading::Wall(_)), true);
    let by_instant = known(|reading| matches!(reading, Reading::Utc(_)), false);
    let offset = |known: &[((NaiveDateTime, NaiveDateTime), FixedOffset)], time| {
        nearest(known, time, |(order, _)| order.0).filter(|(_, gap)| *gap <= reach).map(|((_, offset), _)| *offset)
    };
    for tick in rolls.iter_mut().flatten().filter(|tick| tick.time.is_none()) {
        let time = match tick.reading {
            Reading::Wall(wall) => offset(&by_wall, wall).and_then(|offset| wall.and_local_timezone(offset).single()),
            Reading::Utc(instant) if zone != ZoneSource::Unknown => {
                offset(&by_instant, instant.naive_utc()).map(|offset| instant.with_timezone(&offset))
            }
            _ => None,
        };
        tick.time = time.map(|time| LocalTime { time, zone });
    }
}
