//! Tracks as the positions that they lend to devices at the moments of their photos.

use super::Importer;
use crate::{
    clocks::settle_zones,
    cluster::take_offers,
    graph::{
        Quads, Record,
        terms::{self, AS_WKT, minted},
    },
    model::{MediaKind, Shot, lore},
    sources::{
        Bucket, Context, ContextKind, gazetteer,
        online::Online,
        track::{self, ClockCheck, IN_USE, Timed, Track},
    },
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use std::path::Path;

/// The shots of one occasion, or of the ordinary days.
pub struct OccasionShots<'s, 'a> {
    /// The shots, with what their own devices tell already settled.
    pub shots: &'s mut [Shot<'a>],
    /// Whether the user has said that they belong together.
    pub is_declared: bool,
}

impl Importer<'_> {
    /// Imports the tracks among some context files. Shots that have no position get the one that a track, or a source
    /// of the user's, has for their device and time.
    pub fn follow_tracks(
        &mut self,
        contexts: &[Context],
        online: Option<&Online>,
        occasions: &mut [OccasionShots],
    ) -> Result<()> {
        let tracks = contexts.iter().filter(|context| context.kind == ContextKind::Track).collect_vec();
        if !tracks.is_empty() {
            let timeline = timeline(occasions);
            let need = digest(&timeline)?;
            for context in tracks {
                let name = context.graph();
                self.file(&name, context.kind, &context.path, need, |warnings| {
                    statements(&name, &context.path, &timeline, warnings)
                })?;
            }
        }
        let datasets = self.datasets.iter().filter(|it| it.kind != ContextKind::Calendar).cloned().collect_vec();
        if datasets.is_empty() {
            return Ok(());
        }
        let mut bucket = Bucket::new(self.graph, self.ontology, &datasets, online)?;
        for OccasionShots { shots, .. } in occasions {
            let wanting = shots.iter().positions(|shot| shot.located.is_none() && is_placeable(shot)).collect_vec();
            let offers = bucket.locate(&wanting.iter().map(|&index| &shots[index]).collect_vec());
            if offers.iter().any(|fixes| !fixes.is_empty()) {
                take_offers(shots, wanting.into_iter().zip(offers));
                settle_zones(shots, gazetteer::zone_at);
            }
        }
        self.warnings.append(&mut bucket.warnings);
        Ok(())
    }
}

fn is_placeable(shot: &Shot) -> bool {
    shot.time.is_some() && shot.photo.kind != MediaKind::Screenshot
}

/// The shots of all occasions, in order of time.
fn timeline<'a>(occasions: &'a [OccasionShots]) -> Vec<Timed<'a>> {
    let mut timeline = Vec::new();
    for OccasionShots { shots, is_declared } in occasions {
        let timed = |shot: &'a Shot| Some(Timed { shot, instant: shot.instant()?, is_declared: *is_declared });
        timeline.extend(shots.iter().filter(|shot| is_placeable(shot)).filter_map(timed));
    }
    timeline.sort_by_key(|timed| (timed.instant, timed.shot.photo.id));
    timeline
}

/// A digest of all that lending depends on.
fn digest(timeline: &[Timed]) -> Result<blake3::Hash> {
    let mut bytes = Vec::new();
    for Timed { shot, is_declared, .. } in timeline {
        let facts = (&*shot.device.0, shot.time, shot.located, shot.rough, is_declared);
        bytes = postcard::to_extend(&facts, bytes)?;
    }
    Ok(blake3::hash(&bytes))
}

/// Reads a file, and states where each of its tracks puts the shots that are with it.
fn statements(graph: &NamedNode, path: &Path, timeline: &[Timed], warnings: &mut Vec<String>) -> Result<Quads> {
    let around =
        |track: &Track| track.interval().map_or(&[][..], |whole| Timed::within(timeline, whole.padded(IN_USE)));
    let mut granted = Vec::new();
    let mut refused = Vec::new();
    for track in track::read(path, warnings)? {
        let shots = around(&track);
        let loans = on_true_time(track, path, shots, warnings).lend(shots);
        granted.extend(loans.granted);
        refused.extend(loans.refused);
    }
    let placed: rustc_hash::FxHashSet<_> = granted.iter().map(|(shot, _)| shot.photo.id).collect();
    let unplaced = refused.iter().filter(|shot| !placed.contains(&shot.photo.id));
    let devices = unplaced.map(|shot| &shot.device.0).unique().sorted().collect_vec();
    if !devices.is_empty() {
        warnings.push(format!(
            "{} gives no position to photos of {} that are not shown to be with it",
            path.display(),
            some_of(&devices)
        ));
    }
    let mut quads = Quads::default();
    for (shot, fix) in granted {
        let Some(instant) = shot.instant() else { continue };
        quads
            .within(graph.clone(), &minted("fix", format!("{instant} {fix:?}")))
            .add(lore::start, terms::zoned(instant.fixed_offset()))
            .add(AS_WKT, terms::geometry(&fix.position.point()))
            .values(lore::positionError, [fix.accuracy().0])
            .add(lore::lentTo, Record::device_iri(&shot.device));
    }
    Ok(quads)
}

/// The first few names, and a count of the rest.
fn some_of(names: &[impl std::fmt::Display]) -> String {
    const NAMED: usize = 3;
    let named = names.iter().take(NAMED).join(", ");
    if names.len() > NAMED { format!("{named} and {} more", names.len() - NAMED) } else { named }
}

/// The track, shifted if the geotagged shots show that its clock is wrong.
fn on_true_time(track: Track, path: &Path, shots: &[Timed], warnings: &mut Vec<String>) -> Track {
    let geotagged = shots.iter().filter_map(|timed| Some((&timed.shot.device, (timed.instant, timed.shot.fix()?))));
    let rolls = geotagged.into_group_map().into_iter().sorted_by_key(|(device, _)| *device);
    match track.check_clock(&rolls.map(|(_, roll)| roll).collect_vec()) {
        ClockCheck::Agrees | ClockCheck::CannotTell => track,
        ClockCheck::Shifted { by, support, residual } => {
            let side = if by > TimeDelta::zero() { "behind" } else { "ahead of" };
            let seconds = by.abs().num_seconds();
            warnings.push(format!(
                "the clock of {} is {}:{:02}:{:02} {side} the photos' clock; once shifted, it passes within {residual} of {support} geotagged moments",
                path.display(), seconds / 3600, seconds / 60 % 60, seconds % 60
            ));
            track.shifted(by)
        }
        ClockCheck::Disagrees => {
            warnings.push(format!(
                "a track in {} contradicts the geotagged photos at any shift of its clock, so it may be someone else's",
                path.display()
            ));
            track
        }
    }
}
