//! The captures that are told together, and how their times and positions are settled.

use super::{captures::Captures, corrections::Replayed, grouping::Plan};
use crate::{
    clocks::{Clock, settle_zones},
    cluster::{Method, borrow_positions, find_parties, trust_positions},
    model::{CameraTime, Shot, day_of},
    narrate::{Occasion, Pins, Pixels},
    ontology::{Domain, Ontology},
    sources::gazetteer,
    vision::Look,
};
use anyhow::Result;
use chrono::Datelike;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The captures of one occasion, or of ordinary days.
pub struct Group<'a> {
    pub domain: &'a Domain,
    /// Each shot's capture, ascending.
    pub members: Vec<usize>,
    pub shots: Vec<Shot<'a>>,
    /// Empty unless the pictures were decoded.
    pub looks: Vec<Option<Look>>,
    pub pixels: Option<Pixels>,
    pub pins: Pins,
    pub clocks: Vec<Clock>,
    /// The group of the occasion that it lies in.
    pub within: Option<usize>,
}

impl<'a> Group<'a> {
    /// A plan's captures, of which nothing is settled yet. Outside occasions the user's offsets apply directly.
    pub fn new(captures: &'a Captures, corrections: &Replayed, domain: &'a Domain, plan: &Plan) -> Self {
        let mut shots = captures.shots(plan.members.iter().copied());
        for (shot, &capture) in shots.iter_mut().zip(&plan.members).filter(|_| plan.root.is_none()) {
            shot.correction = corrections.shift_of(capture);
        }
        let mut group = Self::of(domain, plan.members.clone(), shots, corrections);
        group.pins.entry.clone_from(&plan.entry);
        group
    }

    fn of(domain: &'a Domain, members: Vec<usize>, shots: Vec<Shot<'a>>, corrections: &Replayed) -> Self {
        let pins = corrections.pins(&members);
        Self { domain, members, shots, looks: Vec::new(), pixels: None, pins, clocks: Vec::new(), within: None }
    }

    /// The ordinary days month by month, so that a change to one leaves the others as they are. A corrected event
    /// stays whole, in the month in which it starts.
    pub fn months(&self, corrections: &Replayed) -> Vec<Self> {
        let month = |at: usize| {
            let shot = &self.shots[at];
            let day = match shot.photo.camera_time {
                Some(CameraTime::Day(day)) => Some(day),
                _ => shot.time.map(|time| day_of(time.time.naive_local())),
            };
            day.map(|day| (day.year(), day.month()))
        };
        let pin = |at: usize| self.pins.of_shot[at];
        let starts = (0..self.shots.len()).filter_map(|at| pin(at).zip(month(at))).into_grouping_map().min();
        let mut months: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for at in 0..self.shots.len() {
            months.entry(pin(at).map_or(month(at), |pin| starts.get(&pin).copied())).or_default().push(at);
        }
        let group = |own: Vec<usize>| {
            let (members, shots) = own.iter().map(|&at| (self.members[at], self.shots[at].clone())).unzip();
            let looks = own.iter().filter_map(|&at| self.looks.get(at).cloned()).collect();
            Self { looks, ..Self::of(self.domain, members, shots, corrections) }
        };
        months.into_values().map(group).collect()
    }

    pub fn occasion(&'a self, ontology: &'a Ontology) -> Occasion<'a> {
        Occasion {
            ontology,
            domain: self.domain,
            shots: &self.shots,
            pixels: self.pixels.as_ref(),
            pins: &self.pins,
            method: Method::default(),
        }
    }

    /// Settles the times again with the clocks' offsets.
    pub fn set_clocks(&mut self, clocks: Vec<Clock>) {
        for clock in &clocks {
            clock.shots.iter().for_each(|&shot| self.shots[shot].correction = clock.correction);
        }
        if clocks.iter().any(|clock| !clock.correction.is_zero()) {
            settle_own(&mut self.shots);
        }
        self.clocks = clocks;
    }

    /// A digest of some text and of the shots as they are now.
    pub fn digest(&self, text: &str) -> Result<blake3::Hash> {
        let (mut bytes, mut parties) = (text.as_bytes().to_vec(), FxHashMap::default());
        for (at, shot) in self.shots.iter().enumerate() {
            // Parties are numbered through the whole library, and only which shots share one matters.
            let party = *parties.entry(shot.party).or_insert(at);
            let is_seen = self.looks.get(at).and_then(Option::as_ref).map(|look| look.embedding.is_some());
            let settled = (&*shot.device.0, shot.correction, shot.time, shot.located, shot.rough, party, is_seen);
            bytes = postcard::to_extend(&(shot.photo, settled), bytes)?;
        }
        Ok(blake3::hash(&bytes))
    }
}

/// Settles what each device can tell by itself.
pub fn settle_own(shots: &mut [Shot]) {
    // Judging a fix takes times, and times take zones from fixes: the first round believes every fix.
    let trusted = |shots: &mut [Shot]| {
        trust_positions(shots);
        shots.iter().map(|shot| shot.located.is_some()).collect_vec()
    };
    let first = trusted(shots);
    settle_zones(shots, gazetteer::zone_at);
    if trusted(shots) != first {
        settle_zones(shots, gazetteer::zone_at);
    }
}

/// Lends positions, and with them zones, between photos that were taken together.
pub fn settle_together(shots: &mut [Shot], is_declared: bool) {
    find_parties(shots, is_declared);
    borrow_positions(shots);
    settle_zones(shots, gazetteer::zone_at);
}
