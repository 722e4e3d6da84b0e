//! A track as the positions at the moments of the photos.

use crate::{
    graph::{
        Quads,
        terms::{self, AS_WKT, minted},
    },
    model::{Fix, Instant, Shot, ZoneSource},
    sources::{
        gazetteer,
        track::{self, ClockCheck, Track},
    },
};
use anyhow::Result;
use chrono::TimeDelta;
use oxigraph::model::NamedNode;
use std::{collections::BTreeMap, path::Path};

/// Reads a track, checks its clock against the geotagged shots, and states where it puts each of the others.
pub fn statements(graph: &NamedNode, path: &Path, shots: &[&Shot], warnings: &mut Vec<String>) -> Result<Quads> {
    let mut track = track::read(path)?;
    let mut geotagged: Vec<_> = shots.iter().filter_map(|shot| shot.instant().zip(shot.fix())).collect();
    geotagged.sort_by_key(|(instant, _)| *instant);
    let mut quads = Quads::default();
    match track.check_clock(&geotagged) {
        ClockCheck::Agrees | ClockCheck::CannotTell => {}
        ClockCheck::Shifted { by, support, residual } => {
            let (side, seconds) = (if by > TimeDelta::zero() { "behind" } else { "ahead of" }, by.abs().num_seconds());
            warnings.push(format!(
                "the clock of {} is {}:{:02}:{:02} {side} the photos' clock; once shifted, it passes within {residual} of {support} geotagged moments",
                path.display(), seconds / 3600, seconds / 60 % 60, seconds % 60
            ));
            track = track.shifted(by);
        }
        ClockCheck::Disagrees => {
            warnings.push(format!(
                "{} contradicts the geotagged photos at any shift of its clock, and is not used",
                path.display()
            ));
            return Ok(quads);
        }
    }
    let wanted = shots.iter().filter(|shot| shot.located.is_none());
    let fixes: BTreeMap<Instant, Fix> = wanted.filter_map(|shot| shot.instant().zip(fix_for(&track, shot))).collect();
    for (instant, fix) in fixes {
        quads
            .within(graph.clone(), &minted("fix", format!("{instant} {fix:?}")))
            .add("start", terms::zoned(instant.fixed_offset()))
            .add(AS_WKT, terms::geometry(&fix.position.point()))
            .values("positionError", [fix.accuracy().0]);
    }
    Ok(quads)
}

/// A wall clock with no zone is read in the zone where the track is at about that time.
fn fix_for(track: &Track, shot: &Shot) -> Option<Fix> {
    let time = shot.time?;
    if time.zone != ZoneSource::Unknown || matches!(shot.photo.camera_time, Some(crate::model::CameraTime::Utc(_))) {
        return track.at(time.instant());
    }
    let (wall, whole) = (time.time.naive_local(), track.interval()?);
    let nearby = (0..=14 * 4)
        .flat_map(|quarters| [quarters, -quarters])
        .map(|quarters| wall.and_utc() + TimeDelta::minutes(15 * quarters));
    let somewhere =
        nearby.chain([wall.and_utc().clamp(whole.start, whole.end)]).find_map(|instant| track.at(instant))?;
    track.at(wall.and_local_timezone(gazetteer::zone_at(somewhere.position)?).earliest()?.to_utc())
}
