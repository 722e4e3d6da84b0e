//! Offsets that are not the local one. Either the clock stayed in that zone, and the instant is right, or it was
//! moved to local time and the offset left behind, and the wall clock is right.

use super::{
    OTHER_DEVICE, Reading, SAME_DEVICE, Tick, in_zone, own_time,
    witnesses::{Support, Witnesses, knows_its_zone},
};
use crate::model::{CameraTime, LocalTime, OffsetSource, Photo, Shot, ZoneSource, nearest, with_offset};
use chrono::{DateTime, FixedOffset, TimeDelta};
use itertools::Itertools;

/// A shot whose file gives an offset.
#[derive(Clone, Copy)]
struct Tagged<'a> {
    /// Its place in the roll.
    tick: usize,
    photo: &'a Photo,
    /// The file's time, uncorrected.
    time: DateTime<FixedOffset>,
    correction: TimeDelta,
    /// The offset where it was taken.
    local: Option<FixedOffset>,
}

/// What is right about a time whose offset is not the local one.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Instant,
    WallClock(ZoneSource),
    /// The evidence disagrees, or there is none for a doubtful offset. The instant stays.
    Disputed,
}

/// Amends the times of one device's shots, which are in the order of its clock.
pub fn weigh(shots: &[Shot], roll: &mut [Tick], witnesses: &Witnesses) {
    let mut tagged = Vec::new();
    for (index, tick) in roll.iter_mut().enumerate() {
        let Shot { photo, correction, .. } = shots[tick.shot];
        if !follow_rival(&shots[tick.shot], tick, witnesses)
            && let Some(CameraTime::Zoned(time)) = photo.camera_time
        {
            let local = tick.place.map(|place| local_offset(time, place));
            tagged.push(Tagged { tick: index, photo, time, correction, local });
        }
    }
    let setting = |shot: &Tagged| (*shot.time.offset(), shot.photo.offset_source.is_doubtful());
    for stretch in tagged.chunk_by_mut(|a, b| setting(a) == setting(b) && b.time - a.time <= SAME_DEVICE) {
        find_local_offsets(stretch, witnesses);
        for run in stretch.chunk_by(|a, b| a.local == b.local) {
            if let Some(local) = run[0].local.filter(|local| local != run[0].time.offset()) {
                settle(run, local, roll, witnesses);
            }
        }
    }
}

/// The offset at a place. In the hours around a change of the clocks, that is the file's own if it fits its instant.
fn local_offset(time: DateTime<FixedOffset>, place: chrono_tz::Tz) -> FixedOffset {
    let at_instant = *time.with_timezone(&place).fixed_offset().offset();
    if at_instant == *time.offset() { at_instant } else { *in_zone(time.naive_local(), place).offset() }
}

/// Takes a file's other reading if that is in the local zone, and tells whether it did.
fn follow_rival(shot: &Shot, tick: &mut Tick, witnesses: &Witnesses) -> bool {
    let Some(rival) =
        shot.photo.rival_time.filter(|_| !matches!(shot.photo.camera_time, Some(CameraTime::Container(_))))
    else {
        return false;
    };
    let local = match tick.place {
        Some(place) => Some(local_offset(rival, place)),
        None => witnesses.offset_near(rival.naive_local(), rival.to_utc()),
    };
    if local == Some(*rival.offset()) {
        let time = rival + shot.correction;
        tick.reading = Reading::Zoned(time);
        tick.time = Some(LocalTime { time, zone: ZoneSource::Tag });
        return true;
    }
    if let (None, Some(CameraTime::Zoned(own)), Some(time)) = (local, shot.photo.camera_time, &mut tick.time)
        && (own - rival).num_seconds() != 0
        && shot.correction.is_zero()
    {
        time.zone = ZoneSource::Disputed;
    }
    false
}

/// Gives the shots that have no place the offset of the camera's own places, or else that of the witnesses.
fn find_local_offsets(stretch: &mut [Tagged], witnesses: &Witnesses) {
    let spread = |stretch: &mut [Tagged], reach: TimeDelta| {
        let known = stretch.iter().filter_map(|shot| Some((shot.time, shot.local?))).collect_vec();
        // A phone changes its zone on the way, so what held hours before says nothing of it.
        for shot in stretch.iter_mut().filter(|shot| shot.local.is_none() && !knows_its_zone(shot.photo)) {
            let found = nearest(&known, shot.time, |(time, _)| *time).filter(|(_, gap)| *gap <= reach);
            shot.local = found.map(|((_, offset), _)| *offset);
        }
    };
    spread(stretch, OTHER_DEVICE);
    for shot in stretch.iter_mut().filter(|shot| shot.local.is_none()) {
        shot.local = witnesses.offset_near(shot.time.naive_local(), shot.time.to_utc());
    }
    spread(stretch, SAME_DEVICE);
}

/// Sets the times of a run of shots that share their offset, and a local one that differs from it.
fn settle(run: &[Tagged], local: FixedOffset, roll: &mut [Tick], witnesses: &Witnesses) {
    let support = |time: &dyn Fn(&Tagged) -> DateTime<FixedOffset>| {
        witnesses.support(&run.iter().map(|shot| (shot.photo, time(shot))).collect_vec())
    };
    let by_instant = support(&|shot| shot.time.with_timezone(&local));
    let by_wall = support(&|shot| with_offset(shot.time.naive_local(), local));
    let verdict = verdict(run, local, by_instant, by_wall);
    // A shot with no place is shown in the local zone only if its device is known to have been there.
    let is_there = run.iter().any(|shot| roll[shot.tick].place.is_some()) || {
        let corrected = support(&|shot| (shot.time + shot.correction).with_timezone(&local));
        let is_lined_up = !run[0].correction.is_zero() && corrected.is_likelier(Support::default());
        is_lined_up || corrected.shows_company(by_wall)
    };
    for shot in run {
        let tick = &mut roll[shot.tick];
        let time = shot.time + shot.correction;
        match verdict {
            Verdict::WallClock(zone) => {
                tick.reading = Reading::Wall(time.naive_local());
                let placed = own_time(tick.reading, None, tick.place);
                let settled = placed.unwrap_or(LocalTime { time: with_offset(time.naive_local(), local), zone });
                tick.time = Some(if zone == ZoneSource::GpsTime { LocalTime { zone, ..settled } } else { settled });
            }
            _ if is_there && tick.place.is_none() => {
                tick.time = Some(LocalTime { time: time.with_timezone(&local), zone: ZoneSource::Companions });
            }
            _ => {}
        }
        if let (Verdict::Disputed, Some(time)) = (verdict, &mut tick.time) {
            time.zone = ZoneSource::Disputed;
        }
    }
}

fn verdict(run: &[Tagged], local: FixedOffset, by_instant: Support, by_wall: Support) -> Verdict {
    const WALL_CLOCK: Verdict = Verdict::WallClock(ZoneSource::Companions);
    let Tagged { photo, time, correction, .. } = run[0];
    if by_wall.by_receiver > by_instant.by_receiver {
        return Verdict::WallClock(ZoneSource::GpsTime);
    }
    if by_instant.by_receiver > 0 || knows_its_zone(photo) {
        return Verdict::Instant;
    }
    // A correction by the difference between the zones has already moved the clock to local time.
    let between_zones = TimeDelta::seconds((local.local_minus_utc() - time.offset().local_minus_utc()).into());
    if photo.offset_source == OffsetSource::MakerNote && (correction - between_zones).abs() < TimeDelta::minutes(20) {
        return WALL_CLOCK;
    }
    // Setting the clock ends a dispute.
    let undecided = if correction.is_zero() { Verdict::Disputed } else { Verdict::Instant };
    match (by_instant.outweighs(by_wall), by_wall.outweighs(by_instant), photo.offset_source) {
        (true, true, _) => undecided,
        (true, false, _) => Verdict::Instant,
        (false, true, _) => WALL_CLOCK,
        (.., OffsetSource::Camera) => Verdict::Instant,
        _ if by_instant.is_likelier(by_wall) => Verdict::Instant,
        (.., source) if source.is_doubtful() => WALL_CLOCK,
        _ if by_wall.is_likelier(by_instant) => WALL_CLOCK,
        _ => undecided,
    }
}
