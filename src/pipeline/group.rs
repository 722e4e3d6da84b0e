//! The shots that are told together: one occasion, or ordinary days.

use super::{
    Run,
    capture_clocks::{self, CaptureClocks},
    partition::{OccasionId, Outline, Partition},
};
use crate::{
    captures::{CaptureId, settle_own},
    clocks::Clock,
    cluster::Method,
    corrections::Stated,
    error::LibraryError,
    model::{Shot, Term, fingerprint},
    narrate::{Example, Occasion, Pins, Pixels, Whereabouts},
    ontology::{Domain, Ontology},
    vision::Look,
};
use anyhow::{Result, ensure};
use chrono::Datelike;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, hash::Hash, sync::Arc};
use typed_index_collections::TiVec;

/// The captures of one occasion, or of ordinary days. Its lists are parallel, and a shot's index is its place in them.
pub struct ShotGroup<'a> {
    pub domain: Arc<Domain>,
    /// Ascending.
    pub captures: Vec<CaptureId>,
    pub shots: Vec<Shot<'a>>,
    /// Empty without the image model.
    pub looks: Vec<Option<Look>>,
    pub pixels: Option<Pixels>,
    pub pins: Pins,
    pub clocks: Vec<Clock>,
}

/// Every capture of a library, in its group.
pub struct Groups<'a> {
    /// The occasions that have captures.
    pub occasions: BTreeMap<OccasionId, (Outline, ShotGroup<'a>)>,
    /// The other captures: as one group until they are placed, and then as one for each month.
    pub ordinary: Vec<ShotGroup<'a>>,
}

impl<'a> Groups<'a> {
    /// The groups of a partition, of whose shots nothing is settled yet.
    pub fn of(run: &'a Run, partition: Partition) -> Result<Self> {
        let members = partition.members();
        let mut domains: FxHashMap<Term, Arc<Domain>> = FxHashMap::default();
        let mut groups = Self { occasions: BTreeMap::new(), ordinary: Vec::new() };
        for ((id, outline), captures) in partition.occasions.into_iter_enumerated().zip(members.occasions) {
            if captures.is_empty() {
                continue;
            }
            let class = &outline.class;
            if !domains.contains_key(class) {
                ensure!(
                    run.ontology.ancestors(class).len() > 1,
                    LibraryError::UndefinedOccasion(class.iri().to_owned())
                );
                domains.insert(class.clone(), Arc::new(Domain::compile(run.ontology, Some(class))?));
            }
            let mut group = ShotGroup::new(run, domains[class].clone(), captures);
            group.pins.entry.clone_from(&outline.entry);
            group.pins.album.clone_from(&outline.album);
            group.pins.whereabouts = outline.place.clone().map(Whereabouts::Stated);
            groups.occasions.insert(id, (outline, group));
        }
        if !members.ordinary.is_empty() {
            let domain = Arc::new(Domain::compile(run.ontology, None)?);
            groups.ordinary.push(ShotGroup::outside_occasions(run, domain, members.ordinary));
        }
        Ok(groups)
    }

    /// The same shots in the groups of another partition, with all that is settled about them.
    pub fn regrouped(self, run: &'a Run, partition: Partition) -> Result<Self> {
        let mut settled: TiVec<CaptureId, Option<Shot>> = vec![None; run.captures.photos.len()].into();
        let mut all_clocks = Vec::new();
        for group in self.ordinary.into_iter().chain(self.occasions.into_values().map(|(_, group)| group)) {
            let ShotGroup { captures, shots, clocks, .. } = group;
            captures.iter().zip(shots).for_each(|(&capture, shot)| settled[capture] = Some(shot));
            all_clocks.push(CaptureClocks { clocks, captures });
        }
        let mut groups = Self::of(run, partition)?;
        for group in groups.iter_mut() {
            group.shots = group.captures.iter().filter_map(|&capture| settled[capture].take()).collect();
            group.shots.iter_mut().for_each(|shot| shot.is_at_haunt &= group.domain.root.is_none());
            group.clocks = capture_clocks::gathered(&all_clocks, group);
        }
        Ok(groups)
    }

    /// Gives each group what the corrections of the others teach it.
    pub fn share_examples(&mut self, ontology: &Ontology) {
        let all = self.iter().map(|group| Example::all_of(group.occasion(ontology))).collect_vec();
        for (at, group) in self.iter_mut().enumerate() {
            let others = all[..at].iter().chain(&all[at + 1..]).flatten();
            group.pins.examples = others.filter(|example| example.reaches(group.occasion(ontology))).cloned().collect();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ShotGroup<'a>> {
        self.ordinary.iter().chain(self.occasions.values().map(|(_, group)| group))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut ShotGroup<'a>> {
        self.ordinary.iter_mut().chain(self.occasions.values_mut().map(|(_, group)| group))
    }
}

impl<'a> ShotGroup<'a> {
    fn new(run: &'a Run, domain: Arc<Domain>, captures: Vec<CaptureId>) -> Self {
        let shots = run.captures.shots(captures.iter().copied());
        Self { looks: run.looks(&captures), ..Self::of(domain, captures, shots, &run.stated) }
    }

    /// No repair of clocks will weigh the user's offsets for these captures, so they apply directly.
    pub fn outside_occasions(run: &'a Run, domain: Arc<Domain>, captures: Vec<CaptureId>) -> Self {
        let mut group = Self::new(run, domain, captures);
        for (shot, &capture) in group.shots.iter_mut().zip(&group.captures) {
            shot.correction = run.stated.shift_of(capture);
        }
        group
    }

    fn of(domain: Arc<Domain>, captures: Vec<CaptureId>, shots: Vec<Shot<'a>>, stated: &Stated) -> Self {
        let pins = stated.pins(&captures);
        Self { domain, captures, shots, looks: Vec::new(), pixels: None, pins, clocks: Vec::new() }
    }

    /// The ordinary days month by month, so that a change to one leaves the others as they are. A corrected event
    /// stays whole, in the month in which it starts.
    pub fn months(&self, stated: &Stated) -> Vec<Self> {
        let month = |at: usize| self.shots[at].day().map(|day| (day.year(), day.month()));
        let pin = |at: usize| self.pins.of_shot[at];
        let own = (0..self.shots.len()).filter(|at| !self.pins.added.contains_key(at));
        let starts = own.filter_map(|at| pin(at).zip(month(at))).into_grouping_map().min();
        let mut months: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for at in 0..self.shots.len() {
            months.entry(pin(at).map_or(month(at), |pin| starts.get(&pin).copied())).or_default().push(at);
        }
        let group = |own: Vec<usize>| {
            let (captures, shots) = own.iter().map(|&at| (self.captures[at], self.shots[at].clone())).unzip();
            let looks = own.iter().filter_map(|&at| self.looks.get(at).cloned()).collect();
            let clocks = self.clocks.iter().filter_map(|clock| clock.renumbered(|shot| own.binary_search(&shot).ok()));
            Self { looks, clocks: clocks.collect(), ..Self::of(self.domain.clone(), captures, shots, stated) }
        };
        months.into_values().map(group).collect()
    }

    /// Scores the pictures against the domain's prompts.
    pub fn score(&mut self, run: &Run) -> Result<()> {
        self.pixels =
            run.embeddings.as_ref().map(|embeddings| embeddings.pixels(&self.looks, &self.domain)).transpose()?;
        Ok(())
    }

    /// The group as the narrative method takes it.
    pub fn occasion(&'a self, ontology: &'a Ontology) -> Occasion<'a> {
        Occasion {
            ontology,
            domain: &self.domain,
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

    /// A fingerprint of the shots as they are now, and of whatever else a step depends on.
    pub fn fingerprint(&self, other_inputs: &impl Hash) -> Result<blake3::Hash> {
        let mut bytes = fingerprint(other_inputs).as_bytes().to_vec();
        let mut parties = FxHashMap::default();
        for (at, shot) in self.shots.iter().enumerate() {
            // Parties are numbered through the whole library, and only which shots share one matters.
            let party = *parties.entry(shot.party).or_insert(at);
            let is_seen = self.looks.get(at).and_then(Option::as_ref).map(|look| look.embedding.is_some());
            let settled = (
                &*shot.device.0,
                shot.correction,
                shot.time,
                shot.located,
                shot.rough,
                party,
                shot.is_at_haunt,
                is_seen,
            );
            bytes = postcard::to_extend(&(shot.photo, settled), bytes)?;
        }
        Ok(blake3::hash(&bytes))
    }
}
