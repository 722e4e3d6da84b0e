//! Repairs clocks: across the library for the draft, and then within each occasion. The latter is cached, since it is
//! the dearest step of a run.

use super::{
    Run, ShotGroup,
    capture_clocks::CaptureClocks,
    draft::Draft,
    group::Groups,
    partition::Partition,
    run::{shared_inputs, stamps},
};
use crate::{
    captures::settle_own,
    clocks::{self, Anchor, Clock},
    file,
    model::{DeviceId, Interval},
    sources::{Bucket, ContextKind, Tracks, gazetteer},
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use std::{collections::BTreeMap, fs};

/// A [`Clock`], field by field.
pub type CachedClock = (String, Vec<usize>, String, TimeDelta, Option<TimeDelta>, Vec<String>, Vec<(usize, usize)>);
/// The clocks for each fingerprint of an occasion's inputs.
type ClockCache = BTreeMap<[u8; 32], Vec<CachedClock>>;

/// The groups with their final clocks. Each device has only its own positions so far.
pub struct Timed<'a>(pub Groups<'a>);

/// Repairs the clocks of captures that are not yet divided into occasions.
pub fn repair_undivided(run: &Run, all: &mut ShotGroup) {
    let looks = embeddings(all);
    let evidence =
        clocks::Evidence { looks: &looks, sun: &gazetteer::sun_elevation, track: None, busy: &[], anchors: &[] };
    let moved = clocks::repair_library(&all.shots, &evidence, &|shot| run.stated.is_shifted(all.captures[shot]));
    all.set_clocks(moved);
}

/// The second pass over times.
pub fn repair<'a>(run: &'a Run, partition: Partition, draft: Draft, calendars: Bucket) -> Result<Timed<'a>> {
    let workspace = run.workspace;
    let library = CaptureClocks { clocks: draft.undeclared.clocks, captures: draft.undeclared.captures };
    let mut groups = Groups::of(run, partition)?;
    groups.iter_mut().collect_vec().into_par_iter().for_each(|group| settle_own(&mut group.shots));

    let path = workspace.cache("clocks");
    let old: ClockCache = fs::read(&path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
    let track_files = workspace.settings.contexts.iter().filter(|context| context.kind == ContextKind::Track);
    let shared = (shared_inputs(&workspace.settings, run.ontology)?, stamps(track_files));
    let tracks = Tracks::new(&workspace.settings.contexts);
    let repair = |group: &mut ShotGroup| {
        let busy = clocks::busy(&group.shots, |span| calendars.schedule(span));
        let anchors = run.stated.anchors(&group.captures, &group.shots);
        let key = *group.fingerprint(&(shared, &busy, &anchors))?.as_bytes();
        let known = old.get(&key).and_then(|clocks| clocks.iter().map(restored).collect());
        let own: Vec<Clock> = known.unwrap_or_else(|| search(group, &tracks, &busy, &anchors));
        let entry = (key, own.iter().map(cached).collect());
        let set = run.stated.set_clocks(&group.captures, &group.shots, false);
        group.set_clocks(clocks::with_set(clocks::with_library(own, library.within(group)), set));
        anyhow::Ok(entry)
    };
    let occasions = groups.occasions.values_mut().map(|(_, group)| group).collect_vec();
    let new: ClockCache = occasions.into_par_iter().with_max_len(1).map(repair).collect::<Result<_>>()?;
    for days in &mut groups.ordinary {
        let set = run.stated.set_clocks(&days.captures, &days.shots, true);
        days.set_clocks(clocks::with_set(library.within(days), set));
    }
    if new != old {
        // A cache that cannot be written only costs time.
        file::save(&path, &postcard::to_extend(&new, Vec::new())?).ok();
    }
    workspace.warn_all(&calendars.warnings);
    Ok(Timed(groups))
}

fn embeddings<'g>(group: &'g ShotGroup) -> Vec<Option<&'g [f32]>> {
    group.looks.iter().map(|look| Some(look.as_ref()?.embedding.as_ref()?.as_slice())).collect()
}

fn search(group: &ShotGroup, tracks: &Tracks, busy: &[Interval], anchors: &[Anchor]) -> Vec<Clock> {
    let looks = embeddings(group);
    let track = |instant| tracks.at(instant);
    let evidence = clocks::Evidence {
        looks: &looks,
        sun: &gazetteer::sun_elevation,
        track: (!tracks.is_empty()).then_some(&track),
        busy,
        anchors,
    };
    clocks::repair(&group.shots, &evidence)
}

pub fn cached(clock: &Clock) -> CachedClock {
    let Clock { device, shots, status, correction, uncertainty, basis, pairs } = clock.clone();
    let basis = basis.iter().map(ToString::to_string).collect();
    (device.0.to_string(), shots, status.to_string(), correction, uncertainty, basis, pairs)
}

fn restored(cached: &CachedClock) -> Option<Clock> {
    let (device, shots, status, correction, uncertainty, basis, pairs) = cached.clone();
    let basis = basis.iter().map(|basis| basis.parse().ok()).collect::<Option<_>>()?;
    Some(Clock {
        device: DeviceId(device.into()),
        shots,
        status: status.parse().ok()?,
        correction,
        uncertainty,
        basis,
        pairs,
    })
}
