//! Whether a clip's container holds UTC, as it should, or its camera's wall clock.

use super::{SAME_DEVICE, in_zone, witnesses::Witnesses};
use crate::model::{CameraTime, MediaKind, Photo, Shot, is_phone, with_offset};
use chrono::{NaiveDateTime, TimeDelta};
use chrono_tz::Tz;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A still says something about a clip this near to one of its readings.
const SITTING: TimeDelta = TimeDelta::hours(1);
/// One counter advances by no more than this between a clip and the stills on either side.
const FRAME_STEP: u64 = 20;

#[derive(Clone, Copy)]
struct Still {
    wall: NaiveDateTime,
    utc: Option<NaiveDateTime>,
    frame: Option<u64>,
}

/// A shot with a container's time.
#[derive(Clone, Copy)]
struct Clip {
    shot: usize,
    time: NaiveDateTime,
    /// Whether that is the wall clock, if the device's own stills tell.
    by_stills: Option<bool>,
}

/// The shots whose container holds the wall clock. A device keeps to one way, so its clips are judged together.
pub fn with_wall_clock(shots: &[Shot], places: &[Option<Tz>], witnesses: &Witnesses) -> FxHashSet<usize> {
    // A clip often names no camera, so its folder's stills stand in for its device's.
    let mut by_device = FxHashMap::<_, Vec<Still>>::default();
    let mut by_folder = FxHashMap::<_, Vec<Still>>::default();
    for (shot, place) in shots.iter().zip(places).filter(|(shot, _)| shot.photo.kind != MediaKind::Video) {
        let (wall, utc) = match shot.photo.camera_time {
            Some(CameraTime::Zoned(time)) => (time.naive_local(), Some(time.naive_utc())),
            Some(CameraTime::Wall(wall)) => (wall, place.map(|place| in_zone(wall, place).naive_utc())),
            _ => continue,
        };
        let still = Still { wall, utc, frame: shot.frame };
        by_device.entry(&shot.device).or_default().push(still);
        by_folder.entry(shot.photo.path.parent()).or_default().push(still);
    }
    by_device.values_mut().chain(by_folder.values_mut()).for_each(|stills| stills.sort_by_key(|still| still.wall));
    let clip = |(index, shot): (usize, &Shot)| {
        let Some(CameraTime::Container(time)) = shot.photo.camera_time else { return None };
        let of_folder = || by_folder.get(&shot.photo.path.parent()).filter(|_| shot.photo.camera.make.is_none());
        let stills = by_device.get(&shot.device).or_else(of_folder).map_or(&[][..], Vec::as_slice);
        Some(Clip { shot: index, time, by_stills: is_wall_by_stills(time, shot.frame, stills) })
    };
    let mut clips = shots.iter().enumerate().filter_map(clip).collect_vec();
    // A folder may hold the clips of several cameras that name none.
    let recorder = |clip: &Clip| (&shots[clip.shot].device, is_from_camera(shots[clip.shot].photo));
    clips.sort_by_cached_key(|clip| (recorder(clip), clip.time));
    let mut found = FxHashSet::default();
    for run in clips.chunk_by(|a, b| recorder(a) == recorder(b) && b.time - a.time <= SAME_DEVICE) {
        let votes = |is_wall| run.iter().filter(|clip| clip.by_stills == Some(is_wall)).count();
        let usual = match votes(true).cmp(&votes(false)) {
            std::cmp::Ordering::Equal => is_wall_by_witnesses(run, shots, places, witnesses),
            order => order.is_gt(),
        };
        found.extend(run.iter().filter(|clip| clip.by_stills.unwrap_or(usual)).map(|clip| clip.shot));
    }
    found
}

/// Whether a container's time lands among the stills as a wall clock or as UTC, if it does so under only one.
fn is_wall_by_stills(time: NaiveDateTime, frame: Option<u64>, stills: &[Still]) -> Option<bool> {
    let day = TimeDelta::hours(24);
    let around = &stills[stills.partition_point(|still| still.wall < time - day)..];
    let around = &around[..around.partition_point(|still| still.wall < time + day)];
    let by_frames = || {
        let frame = frame?;
        let counted = || around.iter().filter(|still| still.frame.is_some_and(|own| own.abs_diff(frame) <= FRAME_STEP));
        let before = counted().filter(|still| still.frame < Some(frame)).max_by_key(|still| still.frame)?;
        let after = counted().filter(|still| still.frame > Some(frame)).min_by_key(|still| still.frame)?;
        let as_wall = (before.wall..=after.wall).contains(&time);
        let as_utc = before.utc.zip(after.utc).is_some_and(|(before, after)| (before..=after).contains(&time));
        (as_wall != as_utc && (as_utc || before.utc.is_some())).then_some(as_wall)
    };
    let as_wall = around.iter().map(|still| (still.wall - time).abs()).min()?;
    let as_utc = around.iter().filter_map(|still| Some((still.utc? - time).abs())).min().unwrap_or(TimeDelta::MAX);
    by_frames().or((as_wall != as_utc && as_wall.min(as_utc) <= SITTING).then_some(as_wall < as_utc))
}

/// Whether other devices and the time of day speak for the wall clock, or else the kind of recorder does.
fn is_wall_by_witnesses(run: &[Clip], shots: &[Shot], places: &[Option<Tz>], witnesses: &Witnesses) -> bool {
    let mut as_wall = Vec::new();
    let mut as_utc = Vec::new();
    let mut is_owners_word = false;
    for clip in run {
        let photo = shots[clip.shot].photo;
        let by_place = places[clip.shot].map(|place| *in_zone(clip.time, place).offset());
        let local = by_place.or_else(|| witnesses.offset_near(clip.time, clip.time.and_utc()));
        is_owners_word |= photo.rival_time.is_some_and(|rival| local.is_none_or(|local| local == *rival.offset()));
        if let Some(local) = local {
            as_wall.push((photo, with_offset(clip.time, local)));
            as_utc.push((photo, clip.time.and_utc().with_timezone(&local)));
        }
    }
    let wall = witnesses.support(&as_wall);
    let utc = witnesses.support(&as_utc);
    if wall.by_receiver != utc.by_receiver {
        return wall.by_receiver > utc.by_receiver;
    }
    match (wall.outweighs(utc), utc.outweighs(wall), wall.is_likelier(utc), utc.is_likelier(wall)) {
        (true, false, ..) | (false, false, true, false) => true,
        (false, true, ..) | (false, false, false, true) => false,
        _ => is_owners_word || is_from_camera(shots[run[0].shot].photo),
    }
}

/// Whether a camera made the clip. Few know their zone, whereas phones and programs keep to the specification.
fn is_from_camera(photo: &Photo) -> bool {
    /// How phones begin a name of the form that the DCF standard lays down for cameras: four signs and four digits.
    const PHONES: [&str; 3] = ["IMG_", "MOV_", "VID_"];
    if photo.camera.make.is_some() || photo.camera.model.is_some() {
        return !is_phone(&photo.camera);
    }
    let stem = photo.path.file_stem().unwrap_or_default().to_string_lossy();
    stem.split_at_checked(4).is_some_and(|(start, number)| {
        let is_sign = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let is_start = start.chars().all(is_sign) && !start.starts_with(|c: char| c.is_ascii_digit());
        is_start && !PHONES.contains(&start) && number.len() == 4 && number.chars().all(|c| c.is_ascii_digit())
    })
}
