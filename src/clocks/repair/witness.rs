//! Settles a clock by a witness outside the cameras: a GPS receiver or a track.

use super::{
    Basis, Evidence,
    reference::Plausibility,
    roll::{DAY, HOUR, Known, MINUTE, Mark, Roll, is_bare},
    thinned,
};
use crate::model::{Metres, Shot};

/// A fresh fix is at most this old, so a smaller lag is no error of the clock.
const FRESH: f64 = 20.0;
/// Old fixes lag by ever different amounts. A lag that holds over this many photos and this long is the clock's.
const FEWEST_STAMPS: usize = 3;
const SHORTEST_RUN: f64 = 10.0 * MINUTE;

/// Fixes this far apart are different places, and a route is recognised by so many.
const PLACE: Metres = Metres(200.0);
const FEWEST_PLACES: usize = 4;
const MOST_PLACES: usize = 30;
/// Covers any mistake of zone, and stops short of the next day, when a routine repeats.
const TRACK_REACH: f64 = 20.0 * HOUR;
const TRACK_STEP: f64 = 20.0;
/// A clock that was left in another zone is within this of a whole number of hours.
const ZONE_DRIFT: f64 = 2.0 * MINUTE;
/// In log odds: what one hour of sunlit exposures at night costs. An early start costs less.
const IMPLAUSIBLE: f64 = 3.0;

/// The roll with what witnesses know of it, in parts if its GPS times show a reset.
pub fn examine<'a>(roll: Roll<'a>, shots: &[Shot], evidence: &Evidence) -> Vec<Roll<'a>> {
    let mut parts = if roll.known.is_some() { vec![roll] } else { by_gps(roll, shots) };
    for part in &mut parts {
        part.known = part.known.or_else(|| by_track(part, evidence));
    }
    parts
}

/// A wall time, and how far ahead of the receiver's local time it is.
#[derive(Clone, Copy)]
struct Stamp {
    wall: f64,
    ahead: f64,
}

fn by_gps<'a>(mut roll: Roll<'a>, shots: &[Shot]) -> Vec<Roll<'a>> {
    let stamps = stamps(&roll, shots);
    let known = |ahead: f64| {
        let correction = if ahead.abs() <= FRESH { 0.0 } else { -ahead };
        Known { correction, uncertainty: Some(FRESH / 4.0), basis: Basis::GpsTime }
    };
    let median = |run: &[Stamp]| {
        let mut aheads: Vec<_> = run.iter().map(|stamp| stamp.ahead).collect();
        aheads.sort_by(f64::total_cmp);
        Stamp { ahead: aheads[aheads.len() / 2], ..run[0] }
    };
    let is_steady =
        |run: &&[Stamp]| run.len() >= FEWEST_STAMPS && run[run.len() - 1].wall - run[0].wall >= SHORTEST_RUN;
    let mut runs: Vec<_> =
        stamps.chunk_by(|a, b| (a.ahead - b.ahead).abs() <= FRESH).filter(is_steady).map(median).collect();
    runs.dedup_by(|later, earlier| (later.ahead - earlier.ahead).abs() <= MINUTE || later.wall == earlier.wall);
    if runs.is_empty() {
        let fresh = stamps.iter().filter(|stamp| stamp.ahead.abs() <= FRESH).count();
        roll.known = (fresh * 2 > stamps.len()).then(|| known(0.0));
        return vec![roll];
    }
    let parts = roll.cut(&runs[1..].iter().map(|run| run.wall).collect::<Vec<_>>());
    parts.into_iter().zip(runs).map(|(part, run)| Roll { known: Some(known(run.ahead)), ..part }).collect()
}

/// The GPS times that are independent of the camera's clock.
fn stamps(roll: &Roll, shots: &[Shot]) -> Vec<Stamp> {
    let is_whole = |ahead: f64, unit: f64| (ahead - (ahead / unit).round() * unit).abs() <= FRESH;
    let stamp = |mark: &Mark| {
        let shot = &shots[mark.shot];
        let ahead = mark.wall - mark.offset - shot.photo.gps_time?.timestamp() as f64;
        // Some phones write the local time or the wrong date there.
        let is_miswritten = ahead.abs() > FRESH
            && ((ahead + mark.offset).abs() <= FRESH
                || roll.is_phone && is_whole(ahead, if is_bare(shot) { DAY } else { HOUR }));
        (mark.is_zoned && (roll.is_phone || shot.photo.fix.is_some()) && !is_miswritten)
            .then_some(Stamp { wall: mark.wall, ahead })
    };
    let stamps: Vec<_> = roll.marks.iter().filter_map(stamp).collect();
    // A photo service works its UTC out from the camera's clock, so the two agree to the second.
    let is_derived = !roll.is_phone && stamps.iter().all(|stamp| stamp.ahead % (15.0 * MINUTE) == 0.0);
    if is_derived { Vec::new() } else { stamps }
}

/// The one shift at which the track passes most of the roll's places. A phone is likelier to be right than a track.
fn by_track(roll: &Roll, evidence: &Evidence) -> Option<Known> {
    let track = evidence.track.filter(|_| !roll.is_phone)?;
    let mut places: Vec<_> =
        roll.marks.iter().filter(|mark| mark.is_zoned).filter_map(|mark| Some((*mark, mark.fix?))).collect();
    places.dedup_by(|later, earlier| later.1.gap(earlier.1) < PLACE);
    let places = Some(thinned(&places, MOST_PLACES)).filter(|places| places.len() >= FEWEST_PLACES)?;
    let passed = |by: f64| -> f64 {
        let gaps = places.iter().filter_map(|(mark, fix)| Some(track(mark.moved(by).instant())?.gap(*fix)));
        gaps.map(|gap| (-2.0 * gap.0 / PLACE.0).exp()).sum()
    };
    let steps = (TRACK_REACH / TRACK_STEP) as i32;
    let scores: Vec<_> = (-steps..=steps).map(|step| f64::from(step) * TRACK_STEP).map(|by| (by, passed(by))).collect();
    let best = scores.iter().map(|score| score.1).fold(0.0, f64::max);
    let mut good = scores.iter().filter(|score| score.1 >= 0.8 * best).map(|score| score.0);
    let first = good.next()?;
    let last = good.next_back().unwrap_or(first);
    let correction = if first <= MINUTE && last >= -MINUTE { 0.0 } else { first.midpoint(last) };
    let light = |by| Plausibility::of(&roll.marks, by, &roll.marks, evidence).daylight;
    let is_clear = best >= 0.6 * places.len() as f64 && last - first <= 15.0 * MINUTE;
    // A companion who walks the same route earlier or later leaves the same track as a wrong clock does. So a clock
    // moves only if its own times are implausible, or if it names no zone and is out by just what a zone would make.
    let hours = (correction / HOUR).round();
    let is_other_zone = !roll.is_tagged && hours != 0.0 && (correction - hours * HOUR).abs() <= ZONE_DRIFT;
    let gain = light(correction) - light(0.0);
    let is_supported = correction == 0.0 || gain >= IMPLAUSIBLE || is_other_zone && gain >= 0.0;
    let uncertainty = Some((last - first + TRACK_STEP) / 2.0);
    (is_clear && is_supported).then_some(Known { correction, uncertainty, basis: Basis::Track })
}
