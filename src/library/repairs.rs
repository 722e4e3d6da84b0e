//! Repairs each occasion's clocks, and remembers the outcome, since the search is the dearest step of a run.

use super::{corrections::Replayed, group::Group};
use crate::{
    clocks::{self, Anchor, Clock},
    model::{DeviceId, Interval},
    sources::{Bucket, Tracks, gazetteer},
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use std::{collections::BTreeMap, fs, path::Path};

/// A [`Clock`], field by field.
type Kept = (String, Vec<usize>, String, TimeDelta, Option<TimeDelta>, Vec<String>, Vec<(usize, usize)>);
/// The clocks for each digest of an occasion's inputs.
type Cache = BTreeMap<[u8; 32], Vec<Kept>>;

/// What is known besides the photos.
pub struct Repairer<'a> {
    pub corrections: &'a Replayed,
    pub tracks: Tracks<'a>,
    pub bucket: &'a Bucket<'a>,
    /// A digest of the program and the context.
    pub knowledge: &'a str,
}

impl Repairer<'_> {
    /// Gives each occasion its clocks. The cache may be deleted, and one that cannot be written only costs time.
    pub fn repair(&self, groups: &mut [Group], cache: &Path) -> Result<()> {
        let old: Cache = fs::read(cache).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        let repair = |group: &mut Group| {
            let busy = clocks::busy(&group.shots, |span| self.bucket.schedule(span));
            let anchors = self.corrections.anchors(&group.members, &group.shots);
            let digest = *group.digest(&format!("{} {busy:?} {anchors:?}", self.knowledge))?.as_bytes();
            let known = old.get(&digest).and_then(|kept| kept.iter().map(restored).collect());
            let clocks = known.unwrap_or_else(|| self.search(group, &busy, &anchors));
            group.set_clocks(clocks);
            anyhow::Ok((digest, group.clocks.iter().map(kept).collect()))
        };
        let occasions = groups.par_iter_mut().with_max_len(1).filter(|group| group.domain.root.is_some());
        let new: Cache = occasions.map(repair).collect::<Result<_>>()?;
        if new != old {
            save(&new, cache).ok();
        }
        Ok(())
    }

    fn search(&self, group: &Group, busy: &[Interval], anchors: &[Anchor]) -> Vec<Clock> {
        let looks = group.looks.iter().map(|look| Some(look.as_ref()?.embedding.as_ref()?.as_slice())).collect_vec();
        let track = |instant| self.tracks.at(instant);
        let evidence = clocks::Evidence {
            looks: &looks,
            sun: &gazetteer::sun_elevation,
            track: (!self.tracks.is_empty()).then_some(&track),
            busy,
            anchors,
        };
        clocks::repair(&group.shots, &evidence)
    }
}

fn kept(clock: &Clock) -> Kept {
    let Clock { device, shots, status, correction, uncertainty, basis, pairs } = clock.clone();
    let basis = basis.iter().map(ToString::to_string).collect();
    (device.0.to_string(), shots, status.to_string(), correction, uncertainty, basis, pairs)
}

fn restored(kept: &Kept) -> Option<Clock> {
    let (device, shots, status, correction, uncertainty, basis, pairs) = kept.clone();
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

/// A file that is cut short does not decode, so it needs no more care than this.
fn save(cache: &Cache, path: &Path) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, postcard::to_extend(cache, Vec::new())?)?)
}
