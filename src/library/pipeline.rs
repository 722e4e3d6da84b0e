//! From records to occasions that are ready to be told: times, positions, pictures and context.

use super::{
    Library,
    captures::Captures,
    corrections::Replayed,
    group::{Group, settle_own, settle_together},
    grouping::{self, Plan},
    regrouping,
    repairs::Repairer,
    sight::Sight,
};
use crate::{
    graph::{Graph, Record, Section, Sections},
    model::Term,
    ontology::{Domain, Ontology},
    sources::{
        Bucket, ContextKind, Importer, Need, OccasionShots, Tracks,
        online::{Addresses, Online},
    },
    vision::Look,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::GraphName;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// All that the steps need of the records.
pub struct Basis {
    pub captures: Captures,
    pub corrections: Replayed,
    declared: Vec<Plan>,
}

/// What the steps share.
struct Workshop<'a> {
    library: &'a Library,
    ontology: &'a Ontology,
    captures: &'a Captures,
    corrections: &'a Replayed,
    sight: Option<Sight>,
    online: Option<&'a Online>,
    importer: Importer<'a>,
}

impl Library {
    pub(super) fn basis(&self, records: &[Record]) -> Result<Basis> {
        let mut captures = Captures::of(records);
        let corrections = Replayed::new(&self.corrections()?, records, &mut captures);
        Ok(Basis { declared: self.declared_plans(records, &captures), captures, corrections })
    }

    /// Prepares every occasion and the bucket, and hands them to `work`.
    pub(super) fn with_groups<T>(
        &self,
        ontology: &Ontology,
        records: &[Record],
        is_online: bool,
        work: impl FnOnce(&Captures, &[Group], &mut Bucket) -> Result<T>,
    ) -> Result<T> {
        let basis = self.basis(records)?;
        self.with_basis(ontology, &basis, is_online, |groups, bucket| work(&basis.captures, groups, bucket))
    }

    /// The same for work that changes the records.
    pub(super) fn with_basis<T>(
        &self,
        ontology: &Ontology,
        Basis { captures, corrections, declared }: &Basis,
        is_online: bool,
        work: impl FnOnce(&[Group], &mut Bucket) -> Result<T>,
    ) -> Result<T> {
        self.store_ontology(ontology)?;
        let online = is_online.then(|| Online::new(&self.folder.join("cache/online"), Addresses::from_env()));
        let mut shop = Workshop {
            library: self,
            ontology,
            captures,
            corrections,
            sight: self.settings.vision.then(|| self.see(&captures.photos)).transpose()?,
            online: online.as_ref(),
            importer: Importer::new(&self.graph, ontology),
        };
        self.progress.begin("Finding occasions", None);
        shop.importer.declared()?;
        let (plans, mut early) = shop.plans(declared.clone())?;
        let domains = domains(ontology, &plans)?;
        self.progress.begin("Settling clocks and places", None);
        let kept = plans.iter().positions(|plan| !plan.members.is_empty()).collect_vec();
        let group = |&at: &usize| {
            let plan = &plans[at];
            let within = plan.within.and_then(|outer| kept.binary_search(&outer).ok());
            let mut group = Group { within, ..Group::new(captures, corrections, &domains[&plan.root], plan) };
            group.looks = shop.looks(&group.members);
            group
        };
        let mut groups: Vec<Group> = kept.iter().map(group).collect();
        groups.par_iter_mut().for_each(|group| settle_own(&mut group.shots));
        let (tracks, knowledge) = (Tracks::new(&self.settings.contexts), &self.knowledge(ontology, false)?);
        Repairer { corrections, tracks, bucket: &early, knowledge }
            .repair(&mut groups, &self.folder.join("cache/clocks"))?;
        self.warn_all(&std::mem::take(&mut early.warnings));
        drop(early);
        let declared = 1..=self.settings.occasions.len();
        let mut occasions = (groups.iter_mut().zip(&kept))
            .map(|(group, plan)| OccasionShots { shots: &mut group.shots, is_declared: declared.contains(plan) })
            .collect_vec();
        shop.importer.follow_tracks(&self.settings.contexts, shop.online, &mut occasions)?;
        occasions.into_par_iter().for_each(|occasion| settle_together(occasion.shots, occasion.is_declared));
        shop.import(&Need::of(groups.iter().flat_map(|group| &group.shots)))?;
        let mut bucket = shop.bucket()?;
        if groups.first().is_some_and(|group| group.domain.root.is_none()) {
            // The last month takes their place, so that no occasion's number changes.
            let months = groups[0].months(corrections);
            groups.extend(months);
            groups.swap_remove(0);
        }
        groups.iter_mut().try_for_each(|group| shop.score(group))?;
        let result = work(&groups, &mut bucket);
        self.warn_all(&bucket.warnings);
        result
    }

    /// Puts the ontologies in the default graph, where queries see them.
    pub(super) fn store_ontology(&self, ontology: &Ontology) -> Result<()> {
        let triples = ontology.documents.iter().flat_map(|document| &document.triples);
        let own = triples.map(|triple| triple.clone().in_graph(GraphName::DefaultGraph)).collect();
        let mut writer = self.graph.writer();
        let mut sections = Sections::new(&self.graph, "ontology", &mut writer)?;
        sections.write("all", "", Section { own, ..Section::default() }, &mut writer)?;
        sections.close(&mut writer, |_| Ok(Vec::new()))?;
        writer.finish()
    }
}

/// The domain of each class of occasion that has captures.
fn domains(ontology: &Ontology, plans: &[Plan]) -> Result<BTreeMap<Option<Term>, Domain>> {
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
    Ok(domains)
}

impl<'a> Workshop<'a> {
    /// Brings the context up to date with what the photos need.
    fn import(&mut self, need: &Need) -> Result<()> {
        let Self { library, importer, online, .. } = self;
        library.progress.begin("Reading context", None);
        library.settings.contexts.iter().try_for_each(|context| importer.context(context, need))?;
        importer.online(*online, need)?;
        importer.drop_unused()?;
        library.warn_all(importer.warnings.iter().unique());
        Ok(())
    }

    /// A bucket of what has been imported so far.
    fn bucket(&self) -> Result<Bucket<'a>> {
        Bucket::new(&self.library.graph, self.ontology, &self.importer.datasets, self.online)
    }

    fn looks(&self, members: &[usize]) -> Vec<Option<Look>> {
        self.sight.iter().flat_map(|sight| members.iter().map(|&capture| sight.looks[capture].clone())).collect()
    }

    /// Scores a group's pictures against its domain's prompts.
    fn score(&self, group: &mut Group) -> Result<()> {
        group.pixels = self.sight.as_ref().map(|sight| sight.pixels(&group.looks, group.domain)).transpose()?;
        Ok(())
    }

    /// Divides the captures into occasions. The bucket has the calendars, which also help to repair clocks.
    fn plans(&mut self, mut plans: Vec<Plan>) -> Result<(Vec<Plan>, Bucket<'a>)> {
        let Self { library, ontology, captures, corrections, .. } = *self;
        let roots = Domain::of_occasions(ontology)?;
        let mut rest =
            Group { looks: self.looks(&plans[0].members), ..Group::new(captures, corrections, &roots, &plans[0]) };
        settle_own(&mut rest.shots);
        self.score(&mut rest)?;
        let mut calendars =
            library.settings.contexts.iter().filter(|context| context.kind == ContextKind::Calendar).peekable();
        if calendars.peek().is_some() {
            let declared = captures.shots(plans[1..].iter().flat_map(|plan| plan.members.iter().copied()));
            let need = Need::of(rest.shots.iter().chain(&declared));
            calendars.try_for_each(|context| self.importer.context(context, &need))?;
        }
        if !rest.shots.is_empty() {
            // The clocks are not yet repaired, so these positions are not the ones to store. A track that cannot be
            // read is reported when they are.
            let scratch = Graph::in_memory()?;
            let mut importer = Importer::new(&scratch, ontology);
            importer.declared()?;
            let ordinary = OccasionShots { shots: &mut rest.shots, is_declared: false };
            importer.follow_tracks(&library.settings.contexts, None, &mut [ordinary]).ok();
            settle_together(&mut rest.shots, false);
        }
        let mut bucket = self.bucket()?;
        grouping::add_found(&mut plans, &rest, ontology, corrections, &mut bucket);
        regrouping::add_corrected(&mut plans, &rest, ontology, captures, corrections, &mut bucket);
        Ok((plans, bucket))
    }
}
