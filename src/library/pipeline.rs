//! From records to occasions that are ready to be told: times, positions, pictures and context.

use super::{Library, captures::Captures};
use crate::{
    clocks::settle_zones,
    cluster::{Method, borrow_positions, find_parties, trust_positions},
    graph::{Record, Sections},
    model::{Located, MediaKind, PositionSource, Shot, Term},
    narrate::{Occasion, Pixels},
    ontology::{Domain, Ontology},
    sources::{
        Bucket, ContextKind, Importer, Need, gazetteer,
        online::{Addresses, Online},
    },
    vision::Look,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::GraphName;
use std::collections::BTreeMap;

/// The captures of one occasion, or all those that are in none.
pub struct Group<'a> {
    pub domain: &'a Domain,
    /// Each shot's capture.
    pub members: Vec<usize>,
    pub shots: Vec<Shot<'a>>,
    /// Empty unless the pictures were decoded.
    pub looks: Vec<Option<Look>>,
    pub pixels: Option<Pixels>,
}

impl<'a> Group<'a> {
    pub fn occasion(&'a self, ontology: &'a Ontology) -> Occasion<'a> {
        Occasion {
            ontology,
            domain: self.domain,
            shots: &self.shots,
            pixels: self.pixels.as_ref(),
            method: Method::default(),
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
        let occasion_of = |&capture: &usize| {
            records[captures.records[capture]]
                .files
                .iter()
                .find_map(|file| self.settings.occasion_of(file.table.as_ref().unwrap_or(&file.path)))
        };
        let members: BTreeMap<_, _> = (0..captures.photos.len()).into_group_map_by(occasion_of).into_iter().collect();
        let class_of = |occasion: Option<usize>| occasion.map(|at| Term::new(&self.settings.occasions[at].class));
        let mut domains = BTreeMap::new();
        for root in members.keys().map(|&occasion| class_of(occasion)).unique() {
            ensure!(
                root.as_ref().is_none_or(|root| ontology.ancestors(root).len() > 1),
                "no ontology defines the occasion {}; name its file with --domain",
                root.iter().map(Term::iri).join("")
            );
            domains.insert(root.clone(), Domain::compile(ontology, root.as_ref())?);
        }
        self.progress.begin("Settling times and places", None);
        let group = |(occasion, members): (Option<usize>, Vec<usize>)| {
            let mut shots = captures.shots(members.iter().copied());
            settle_own(&mut shots);
            Group { domain: &domains[&class_of(occasion)], members, shots, looks: Vec::new(), pixels: None }
        };
        let mut groups = members.into_iter().map(group).collect_vec();
        if self.settings.vision {
            self.see(&mut groups)?;
        }
        let mut importer = Importer::new(&self.graph, ontology);
        self.progress.begin("Reading context", None);
        importer.declared()?;
        self.follow_tracks(&mut importer, ontology, &mut groups, online.as_ref())?;
        groups.iter_mut().for_each(|group| settle_together(&mut group.shots, group.domain.root.is_some()));
        let need = Need::of(groups.iter().flat_map(|group| &group.shots));
        self.settings.contexts.iter().try_for_each(|context| importer.context(context, &need))?;
        importer.online(online.as_ref(), &need)?;
        importer.drop_unused()?;
        self.warn_all(&importer.warnings);
        let mut bucket = Bucket::new(&self.graph, ontology, &importer.datasets, online.as_ref())?;
        let result = work(&captures, &groups, &mut bucket);
        self.warn_all(&bucket.warnings);
        result
    }

    /// Gives the shots that have no position the one that a track has for their time.
    fn follow_tracks(
        &self,
        importer: &mut Importer,
        ontology: &Ontology,
        groups: &mut [Group],
        online: Option<&Online>,
    ) -> Result<()> {
        let all = groups.iter().flat_map(|group| &group.shots).collect_vec();
        for context in self.settings.contexts.iter().filter(|context| context.kind == ContextKind::Track) {
            importer.track(context, &all)?;
        }
        let mut bucket = Bucket::new(&self.graph, ontology, &importer.datasets, online)?;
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
        self.warn_all(&bucket.warnings);
        Ok(())
    }

    /// Puts the ontologies in the default graph, where queries and sources see them.
    pub(super) fn store_ontology(&self, ontology: &Ontology) -> Result<()> {
        let triples = ontology.documents.iter().flat_map(|document| &document.triples);
        let mut sections = Sections::new(&self.graph, "ontology")?;
        sections.write("all", triples.map(|triple| triple.clone().in_graph(GraphName::DefaultGraph)).collect())?;
        sections.finish()
    }
}
