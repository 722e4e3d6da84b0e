//! From records to occasions that are ready to be told: times, positions, pictures and context.

use super::{
    Library,
    captures::Captures,
    corrections::Replayed,
    grouping::{self, Plan},
    sight::Sight,
};
use crate::{
    clocks::{self, Clock, settle_zones},
    cluster::{Method, borrow_positions, find_parties, trust_positions},
    graph::{Record, Sections},
    model::{Located, MediaKind, PositionSource, Shot, Span, Term},
    narrate::{Occasion, Pins, Pixels},
    ontology::{Domain, Ontology},
    sources::{
        Bucket, ContextKind, Importer, Need, Tracks, gazetteer,
        online::{Addresses, Online},
    },
    vision::Look,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::GraphName;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The captures of one occasion, or all those that are in none.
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
    /// The group of the occasion that it lies in, which comes earlier.
    pub within: Option<usize>,
}

impl<'a> Group<'a> {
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
    fn repair_clocks(&mut self, corrections: &Replayed, tracks: &Tracks, bucket: &Bucket) {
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

/// What the steps share.
struct Workshop<'a> {
    library: &'a Library,
    ontology: &'a Ontology,
    captures: &'a Captures,
    corrections: Replayed,
    sight: Option<Sight>,
    online: Option<&'a Online>,
    importer: Importer<'a>,
}

impl Library {
    /// Prepares every occasion and the bucket, and hands them to `work`.
    pub(super) fn with_groups<T>(
        &self,
        ontology: &Ontology,
        records: &[Record],
        is_online: bool,
        work: impl FnOnce(&Captures, &[Group], &mut Bucket) -> Result<T>,
    ) -> Result<T> {
        self.store_ontology(ontology)?;
        let online = is_online.then(|| Online::new(&self.folder.join("cache/online"), Addresses::from_env()));
        let captures = Captures::of(records);
        let mut shop = Workshop {
            library: self,
            ontology,
            captures: &captures,
            corrections: Replayed::new(&self.corrections()?, records, &captures),
            sight: self.settings.vision.then(|| self.see(&captures.photos)).transpose()?,
            online: online.as_ref(),
            importer: Importer::new(&self.graph, ontology),
        };
        self.progress.begin("Finding occasions", None);
        shop.importer.declared()?;
        let (plans, mut early) = shop.plans(records)?;
        let mut domains = BTreeMap::new();
        for root in plans.iter().filter(|plan| !plan.members.is_empty()).map(|plan| &plan.root).unique() {
            let is_defined = root.as_ref().is_none_or(|root| ontology.ancestors(root).len() > 1);
            ensure!(
                is_defined,
                "no ontology defines the occasion {}; name its file with --domain",
                root.iter().map(Term::iri).join("")
            );
            domains.insert(root.clone(), Domain::compile(ontology, root.as_ref())?);
        }
        self.progress.begin("Settling clocks and places", None);
        let kept = plans.iter().positions(|plan| !plan.members.is_empty()).collect_vec();
        let group = |plan: &Plan| {
            anyhow::Ok(Group {
                within: plan.within.and_then(|outer| kept.binary_search(&outer).ok()),
                ..shop.group(&domains[&plan.root], plan)?
            })
        };
        let mut groups: Vec<Group> = kept.iter().map(|&at| group(&plans[at])).try_collect()?;
        let tracks = Tracks::new(&self.settings.contexts);
        groups
            .par_iter_mut()
            .filter(|group| group.domain.root.is_some())
            .for_each(|group| group.repair_clocks(&shop.corrections, &tracks, &early));
        self.warn_all(&std::mem::take(&mut early.warnings));
        shop.follow_tracks(&mut groups)?;
        let declared = 1..=self.settings.occasions.len();
        groups
            .par_iter_mut()
            .zip(&kept)
            .for_each(|(group, plan)| settle_together(&mut group.shots, declared.contains(plan)));
        self.progress.begin("Reading context", None);
        let need = Need::of(groups.iter().flat_map(|group| &group.shots));
        self.settings.contexts.iter().try_for_each(|context| shop.importer.context(context, &need))?;
        shop.importer.online(shop.online, &need)?;
        shop.importer.drop_unused()?;
        self.warn_all(shop.importer.warnings.iter().unique());
        let mut bucket = shop.bucket()?;
        let result = work(&captures, &groups, &mut bucket);
        self.warn_all(&bucket.warnings);
        result
    }

    /// Puts the ontologies in the default graph, where queries see them.
    pub(super) fn store_ontology(&self, ontology: &Ontology) -> Result<()> {
        let triples = ontology.documents.iter().flat_map(|document| &document.triples);
        let mut sections = Sections::new(&self.graph, "ontology")?;
        sections.write("all", triples.map(|triple| triple.clone().in_graph(GraphName::DefaultGraph)).collect())?;
        sections.finish()
    }
}

impl<'a> Workshop<'a> {
    /// A bucket of what has been imported so far.
    fn bucket(&self) -> Result<Bucket<'a>> {
        Bucket::new(&self.library.graph, self.ontology, &self.importer.datasets, self.online)
    }

    /// A plan's captures, with what each device can tell by itself. Outside occasions the user's offsets apply directly.
    fn group<'d>(&self, domain: &'d Domain, plan: &Plan) -> Result<Group<'d>>
    where
        'a: 'd,
    {
        let members = plan.members.clone();
        let mut shots = self.captures.shots(members.iter().copied());
        for (shot, &capture) in shots.iter_mut().zip(&members).filter(|_| plan.root.is_none()) {
            shot.correction = self.corrections.shift_of(capture);
        }
        settle_own(&mut shots);
        let looks = self
            .sight
            .iter()
            .flat_map(|sight| members.iter().map(|&capture| sight.looks[capture].clone()))
            .collect_vec();
        let pixels = self.sight.as_ref().map(|sight| sight.pixels(&looks, domain)).transpose()?;
        Ok(Group {
            domain,
            pins: self.corrections.pins(&members),
            members,
            shots,
            looks,
            pixels,
            clocks: Vec::new(),
            within: None,
        })
    }

    /// Divides the captures into occasions. The bucket has the calendars, which also help to repair clocks.
    fn plans(&mut self, records: &[Record]) -> Result<(Vec<Plan>, Bucket<'a>)> {
        let mut plans = self.library.declared_plans(records, self.captures);
        let roots = Domain::of_occasions(self.ontology)?;
        let mut rest = [self.group(&roots, &plans[0])?];
        let mut calendars =
            self.library.settings.contexts.iter().filter(|context| context.kind == ContextKind::Calendar).peekable();
        if calendars.peek().is_some() {
            let declared = self.captures.shots(plans[1..].iter().flat_map(|plan| plan.members.iter().copied()));
            let need = Need::of(rest[0].shots.iter().chain(&declared));
            calendars.try_for_each(|context| self.importer.context(context, &need))?;
        }
        if !rest[0].shots.is_empty() {
            self.follow_tracks(&mut rest)?;
            settle_together(&mut rest[0].shots, false);
        }
        let mut bucket = self.bucket()?;
        grouping::add_found(&mut plans, &rest[0], self.ontology, &self.corrections, &mut bucket);
        grouping::add_corrected(&mut plans, &rest[0], self.ontology, self.captures, &self.corrections, &mut bucket);
        Ok((plans, bucket))
    }

    /// Gives the shots that have no position the one that a track has for their time.
    fn follow_tracks(&mut self, groups: &mut [Group]) -> Result<()> {
        let all = groups.iter().flat_map(|group| &group.shots).sorted_by_key(|shot| shot.photo.id).collect_vec();
        for context in self.library.settings.contexts.iter().filter(|context| context.kind == ContextKind::Track) {
            self.importer.track(context, &all)?;
        }
        if self.importer.datasets.iter().all(|dataset| dataset.kind == ContextKind::Calendar) {
            return Ok(());
        }
        let mut bucket = self.bucket()?;
        for group in groups {
            let is_wanting = |shot: &&mut Shot| {
                shot.located.is_none() && shot.time.is_some() && shot.photo.kind != MediaKind::Screenshot
            };
            let wanting = group.shots.iter_mut().filter(is_wanting).collect_vec();
            let fixes = bucket.locate(&wanting.iter().filter_map(|shot| shot.instant()).collect_vec());
            let is_changed = fixes.iter().any(Option::is_some);
            for (shot, fix) in wanting.into_iter().zip(fixes) {
                shot.located = fix.map(|fix| Located { fix, source: PositionSource::Track });
            }
            if is_changed {
                settle_zones(&mut group.shots, gazetteer::zone_at);
            }
        }
        self.library.warn_all(&bucket.warnings);
        Ok(())
    }
}
