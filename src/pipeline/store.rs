//! Infers the events of each group and stores them, unless the store has them from the same inputs.

use super::{Galleries, Prepared, Run, ShotGroup, advice::MissingEvidence, clocks::cached, nesting::nestings};
use crate::{
    clocks::Clock,
    contextualize::matched,
    graph::{Record, Section, Sections, Settled, Writer, terms},
    model::PhotoId,
    narrate::{Event, Justification, Narrative, narrate},
    pictures::Embeddings,
    scan::RecordSet,
    sources::Need,
    story::{self, Nesting, Provenance, Story},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// What was inferred in a run.
#[derive(Default)]
pub struct Told {
    /// The photos whose events were inferred.
    pub photos: usize,
    /// Which missing source would help most.
    pub advice: Option<String>,
}

/// A group, and the section of the store that holds its events.
struct Task<'a> {
    group: &'a ShotGroup<'a>,
    nesting: Nesting,
    justification: Option<&'a Justification>,
    section: String,
    /// A fingerprint of all that its events depend on.
    inputs: String,
    /// Whether the stored records have the times, positions and devices of its shots.
    is_settled: bool,
}

/// `shared` is a fingerprint of what bears on every group alike.
pub fn infer_and_store(
    run: &Run,
    prepared: Prepared,
    shared: blake3::Hash,
    records: &mut RecordSet,
    writer: &mut Writer,
) -> Result<Told> {
    let Prepared { groups, mut bucket } = prepared;
    let workspace = run.workspace;
    let mut sections = Sections::new(&workspace.graph, "story", writer)?;
    let mut nestings = nestings(run, &groups);
    let occasions = groups.occasions.iter();
    let occasions = occasions
        .map(|(id, (outline, group))| (group, nestings.remove(id).unwrap_or_default(), Some(&outline.justification)));
    let all = occasions.chain(groups.ordinary.iter().map(|month| (month, Nesting::default(), None))).collect_vec();
    let needs: Vec<_> = all.par_iter().map(|(group, ..)| Need::of(&group.shots)).collect();
    let tasks =
        all.into_par_iter().zip(bucket.fingerprints(&needs)).map(|((group, nesting, justification), context)| {
            Task::new(run, group, nesting, justification, [shared, context], records)
        });
    let mut stale: Vec<Task> = tasks.collect::<Result<_>>()?;
    // Online sources may answer differently from last time.
    stale.retain(|task| run.online.is_some() || !task.is_settled || !sections.keep(&task.section, &task.inputs));
    let photos = stale.iter().map(|task| task.group.shots.len()).sum();
    workspace.progress.begin("Finding events", Some(photos as u64));

    let provenance = Provenance::of(run.ontology, run.embeddings.as_ref().map(Embeddings::model_id));
    let mut missing = MissingEvidence::default();
    let mut infer = |task: &Task| {
        let narrative = narrate(task.group.occasion(run.ontology), Some(&mut bucket));
        bucket.forget();
        missing.count(task.group, &narrative);
        narrative
    };
    let mut old_witnesses: FxHashMap<NamedNode, PhotoId> = FxHashMap::default();
    let mut store = |task: &Task, narrative: Narrative| {
        let own = task.group.captures.iter().map(|&capture| run.captures.records[capture]);
        for Record { photo, settled, .. } in own.clone().map(|at| &records.records()[at]) {
            if let Some(event) = settled.event.as_ref().filter(|event| !old_witnesses.contains_key(*event)) {
                old_witnesses.insert(event.clone(), photo.id);
            }
        }
        let (section, settled) = task.statements(run, &narrative, &provenance);
        sections.write(&task.section, &task.inputs, section, writer)?;
        workspace.progress.advance(task.group.shots.len() as u64);
        records.settle(own.zip(settled), writer)
    };
    // Each narrative is stored while the next is inferred.
    let mut inferred = stale.first().map(&mut infer);
    for (at, task) in stale.iter().enumerate() {
        let narrative = inferred.take();
        let stored;
        (inferred, stored) =
            rayon::join(|| stale.get(at + 1).map(&mut infer), || narrative.map(|narrative| store(task, narrative)));
        stored.transpose()?;
    }

    records.settle(run.captures.versions(), writer)?;
    sections.close(writer, |gone| Story::of(&workspace.graph).aliases(old_witnesses, gone))?;
    writer.note(&terms::screened(), "whole");
    workspace.warn_all(&bucket.warnings);
    // It takes the whole library to tell which source would help most.
    let advice = missing
        .advice(run.ontology, &bucket, workspace.settings.vision)
        .filter(|_| photos == run.captures.photos.len());
    Ok(Told { photos, advice })
}

impl<'a> Task<'a> {
    fn new(
        run: &Run,
        group: &'a ShotGroup<'a>,
        nesting: Nesting,
        justification: Option<&'a Justification>,
        surroundings: [blake3::Hash; 2],
        records: &RecordSet,
    ) -> Result<Self> {
        let ids = group.shots.iter().flat_map(|shot| shot.photo.id.0.to_le_bytes()).collect_vec();
        let clocks = group.clocks.iter().map(cached).collect_vec();
        let inner_span = nesting.span.map(|span| [span.start, span.end].map(|time| (time.to_string(), time.instant())));
        let others = (
            surroundings,
            &group.domain.root,
            &group.pins,
            clocks,
            &nesting.within,
            &nesting.series,
            nesting.inner_photos,
            inner_span,
        );
        let inputs = group.fingerprint(&(others, justification))?.to_string();
        let is_settled = group.shots.iter().zip(&group.captures).all(|(shot, &capture)| {
            records.stored(run.captures.records[capture]).is_some_and(|Record { settled, .. }| {
                (settled.time, settled.located) == (shot.time, shot.located)
                    && settled.device.as_ref() == run.captures.device_iris.get(&shot.device)
                    && (settled.event.is_some() || shot.time.is_none())
            })
        });
        Ok(Self {
            group,
            nesting,
            justification,
            section: blake3::hash(&ids).to_hex()[..32].to_owned(),
            inputs,
            is_settled,
        })
    }

    /// A narrative as statements, and what it settles about each shot.
    fn statements(&self, run: &Run, narrative: &Narrative, provenance: &Provenance) -> (Section, Vec<Settled>) {
        let group = self.group;
        let occasion = group.occasion(run.ontology);
        let mut settled = group.shots.iter().map(|shot| run.captures.settled(shot)).collect_vec();
        let shared = if narrative.roots.is_empty() { Default::default() } else { provenance.shared() };
        let mut section = Section { shared, ..Section::default() };
        let roots = narrative.roots.par_iter().map(|root| {
            story::write_events(occasion, narrative, root, &self.nesting, self.justification, &provenance.run)
        });
        for (written, root) in roots.collect::<Vec<_>>().into_iter().zip(&narrative.roots) {
            written.witnesses.into_iter().for_each(|(shot, event)| settled[shot].event = Some(event));
            written.members.into_iter().for_each(|(shot, cluster)| settled[shot].cluster = Some(cluster));
            section.shared.extend(written.shared);
            section.own.extend(written.quads.0);
            if group.domain.root.is_none() {
                section
                    .own
                    .extend(story::write_clocks(&clocks_during(root, &group.clocks), &group.shots, &written.root).0);
                continue;
            }
            section.own.extend(story::write_clocks(&group.clocks, &group.shots, &written.root).0);
            if !group.shots.iter().map(|shot| &shot.device).all_equal() {
                let galleries = Galleries::narrated(group, narrative);
                let (sub_events, matches) =
                    matched(&galleries.collection(&group.shots, &group.looks, group.pixels.as_ref()), None);
                section.own.extend(story::write_matches(&sub_events, &matches, &group.shots, &written.root).0);
            }
        }
        (section, settled)
    }
}

/// The parts of a month's clocks that timed one of its days.
fn clocks_during(day: &Event, clocks: &[Clock]) -> Vec<Clock> {
    if clocks.is_empty() {
        return Vec::new();
    }
    let shots: FxHashSet<usize> = day.all_shots().collect();
    clocks.iter().filter_map(|clock| clock.renumbered(|shot| shots.get(&shot).copied())).collect()
}
