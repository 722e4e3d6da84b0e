//! The captures that are told together, and how their times and positions are settled.

use super::{captures::Captures, corrections::Replayed, grouping::Plan};
use crate::{
    clocks::{self, Clock, settle_zones},
    cluster::{Method, borrow_positions, find_parties, trust_positions},
    model::{CameraTime, Shot, Span, day_of},
    narrate::{Occasion, Pins, Pixels},
    ontology::{Domain, Ontology},
    sources::{Bucket, Tracks, gazetteer},
    vision::Look,
};
use chrono::Datelike;
use itertools::Itertools;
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
        Self::of(domain, plan.members.clone(), shots, corrections)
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

    /// Estimates the clocks' offsets, and settles the times again with them.
    pub fn repair_clocks(&mut self, corrections: &Replayed, tracks: &Tracks, bucket: &Bucket) {
        let looks = self.looks.iter().map(|look| Some(look.as_ref()?.embedding.as_ref()?.as_slice())).collect_vec();
        let busy = Span::of(self.shots.iter().filter_map(|shot| shot.time))
            .map(|span| bucket.schedule(span))
            .unwrap_or_default();
        let track = |instant| tracks.at(instant);
        let anchors = corrections.anchors(&self.members, &self.shots);
        let evidence = clocks::Evidence {
            looks: &looks,
            sun: &gazetteer::sun_elevation,
            track: (!tracks.is_empty()).then_some(&track),
            busy: &busy,
            anchors: &anchors,
        };
        self.clocks = clocks::repair(&self.shots, &evidence);
        for clock in &self.clocks {
            clock.shots.iter().for_each(|&shot| self.shots[shot].correction = clock.correction);
        }
        if self.clocks.iter().any(|clock| !clock.correction.is_zero()) {
            settle_own(&mut self.shots);
        }
    }
}

/// Settles what each device can tell by itself.
pub fn settle_own(shots: &mut [Shot]) {
    // Judging a fix takes times, and times take zones from fixes: the first round believes every fix.
    for _ in 0..2 {
        trust_positions(shots);
        settle_zones(shots, gazetteer::zone_at);
    }
}

/// Lends positions, and with them zones, between photos that were taken together.
pub fn settle_together(shots: &mut [Shot], is_declared: bool) {
    find_parties(shots, is_declared);
    borrow_positions(shots);
    settle_zones(shots, gazetteer::zone_at);
}
