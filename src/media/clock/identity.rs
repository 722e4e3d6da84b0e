//! The time in the identity of a table's row. It is what the row states, unweighed, so that better ways to read a time
//! leave the identity as it is. Do not improve it: corrections and links hang on the result.

use super::{
    CAPTURE_TAGS, ORIGINAL_TAGS, changed,
    clips::zone_between,
    completed,
    offsets::zone,
    stamps::{best, gps_time, stamps},
};
use crate::{
    media::{
        names,
        tags::{Tag, Tags},
    },
    model::{CameraTime, MediaKind, with_offset},
};
use chrono::{Datelike, NaiveDateTime};
use std::path::Path;

/// The first time among a row's tags, name and receiver, or that of its last sidecar that is no copy.
pub fn stated_time<'a>(
    tags: &Tags,
    kind: MediaKind,
    path: &Path,
    sidecars: impl Iterator<Item = &'a Tags>,
) -> Option<CameraTime> {
    let tagged = best(tags, &CAPTURE_TAGS).and_then(|(tag, stamp)| match (tag, kind, stamp.time) {
        (Tag::CreateDate, MediaKind::Video, Some(_)) => of_container(stamp.utc().naive_utc(), tags, path),
        _ => completed(stamp, tags).time,
    });
    let own = (tagged.or_else(|| names::first_time(path)))
        .or_else(|| gps_time(tags).map(CameraTime::Utc))
        .or_else(|| changed(tags)?.time);
    sidecars.fold(own, |time, xmp| {
        let stamp = best(xmp, if time.is_some() { ORIGINAL_TAGS } else { &CAPTURE_TAGS });
        let said = stamp.and_then(|(_, stamp)| completed(stamp, xmp).time);
        said.filter(|&said| own.is_none_or(|own| !is_copy(said, own, tags))).or(time)
    })
}

fn of_container(time: NaiveDateTime, tags: &Tags, path: &Path) -> Option<CameraTime> {
    let tagged = zone(tags).filter(|_| tags.get(Tag::DaylightSavings).is_none());
    let named = || {
        let CameraTime::Wall(wall) = names::first_time(path)? else { return None };
        let offset = zone_between(wall, time, tags).filter(|offset| offset.local_minus_utc() != 0)?;
        Some(with_offset(wall, offset))
    };
    let zoned = tagged.map(|zone| time.and_utc().with_timezone(&zone)).or_else(named);
    (time.year() >= 1990).then_some(zoned.map_or(CameraTime::Container(time), CameraTime::Zoned))
}

fn is_copy(said: CameraTime, own: CameraTime, tags: &Tags) -> bool {
    match (own, said) {
        (CameraTime::Day(_), _) => false,
        (_, CameraTime::Day(day)) => day == own.day(),
        (CameraTime::Zoned(own), CameraTime::Zoned(said)) => {
            (own - said).num_seconds() == 0 && said.offset().local_minus_utc() == 0
        }
        (CameraTime::Wall(_), _) => false,
        (_, CameraTime::Wall(said)) => {
            stamps(tags, Tag::CreateDate).any(|stamp| (stamp.wall() - said).num_seconds() == 0)
        }
        _ => false,
    }
}
