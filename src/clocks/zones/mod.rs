//! Learns each photo's zone from its tags, its GPS time, its place and its companions.

mod clips;
mod disputes;
mod offsets;
mod witnesses;

pub use disputes::disputed_zones;

use super::stopped::never_ran;
use crate::model::{CameraTime, Instant, LocalTime, Position, Shot, ZoneSource, is_phone, nearest, with_offset};
use chrono::{DateTime, FixedOffset, MappedLocalTime, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;
use rayon::prelude::*;
use std::collections::BTreeMap;
use witnesses::Witnesses;

/// How far a zone carries along one device, and across to another.
const SAME_DEVICE: TimeDelta = TimeDelta::hours(48);
const OTHER_DEVICE: TimeDelta = TimeDelta::hours(6);
/// Within this, an unknown zone takes its neighbours' offset as a placeholder, so that the photos interleave.
const PLACEHOLDER: TimeDelta = TimeDelta::days(30);
/// A clock that is right is within this of a receiver's time.
const DRIFT: TimeDelta = TimeDelta::minutes(4);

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

/// Sets the time of every shot whose clock ran. A wall clock moves only when the instant is known, and the place or the
/// companions are in another zone.
pub fn settle_zones(shots: &mut [Shot], zone_at: impl Fn(Position) -> Option<Tz> + Sync) {
    let zones: Vec<_> = shots.par_iter().map(|shot| zone_at(shot.whereabouts()?.position)).collect();
    let witnesses = Witnesses::of(shots, &zones);
    let placed = witnesses.placed();
    let (mut readings, stopped) = rayon::join(|| readings(shots, &zones, &witnesses), || never_ran(shots));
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
        let is_phone = is_phone(&shots[roll[0].shot].photo.camera);
        offsets::weigh(shots, roll, if is_phone { &placed } else { &witnesses });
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

fn readings(shots: &[Shot], zones: &[Option<Tz>], witnesses: &Witnesses) -> Vec<Option<Reading>> {
    let has_clips = shots.iter().any(|shot| matches!(shot.photo.camera_time, Some(CameraTime::Container(_))));
    let wall_clocks = if has_clips { clips::with_wall_clock(shots, zones, witnesses) } else { Default::default() };
    let read = |(index, shot): (usize, &Shot)| {
        Some(match shot.photo.camera_time? {
            CameraTime::Wall(wall) => Reading::Wall(wall + shot.correction),
            CameraTime::Zoned(time) => Reading::Zoned(time + shot.correction),
            CameraTime::Utc(instant) => Reading::Utc(instant + shot.correction),
            CameraTime::Day(_) => return None,
            CameraTime::Container(time) if wall_clocks.contains(&index) => Reading::Wall(time + shot.correction),
            CameraTime::Container(time) => Reading::Utc(time.and_utc() + shot.correction),
        })
    };
    shots.iter().enumerate().map(read).collect()
}

/// The offset that each shot's GPS time implies. An old fix can lag by a round amount, so a neighbour must agree.
fn gps_offsets(shots: &[Shot], roll: &[Tick]) -> Vec<Option<FixedOffset>> {
    const STEP: i64 = 15 * 60;
    let implied = |tick: &Tick| {
        let gps_time = shots[tick.shot].photo.gps_time?;
        let Reading::Wall(wall) = tick.reading else { return None };
        let ahead = (wall.and_utc() - gps_time).num_seconds();
        let rounded = (ahead + STEP / 2).div_euclid(STEP) * STEP;
        let is_zone = (ahead - rounded).abs() <= DRIFT.num_seconds() && (-12 * 3600..=14 * 3600).contains(&rounded);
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
    let (time, zone) = match reading {
        Reading::Zoned(time) => (time, ZoneSource::Tag),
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
                Some(offset) => (with_offset(wall, offset), ZoneSource::GpsTime),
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
    with_offset(wall, offset)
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
            Reading::Wall(wall) => offset(&by_wall, wall).map(|offset| with_offset(wall, offset)),
            Reading::Utc(instant) if zone != ZoneSource::Unknown => {
                offset(&by_instant, instant.naive_utc()).map(|offset| instant.with_timezone(&offset))
            }
            _ => None,
        };
        tick.time = time.map(|time| LocalTime { time, zone });
    }
}
