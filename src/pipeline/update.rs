//! Brings the whole story up to date: the scan, the steps of [`prepare`], inference and the store.

use super::{
    Run, prepare,
    run::{shared_inputs, stamps},
    store,
};
use crate::{
    clocks::disputed_zones,
    corrections::{self, Correction},
    facts,
    graph::{Draft, Graph, terms},
    model::fingerprint,
    ontology::Ontology,
    scan::{self, RecordSet, ScanSummary, Survey},
    sources::{gazetteer, online},
    workspace::{Request, Workspace},
};
use anyhow::{Result, ensure};
use itertools::Itertools;

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Narration {
    /// The scan.
    pub scan: ScanSummary,
    /// The photos whose events were inferred. The others kept theirs, since nothing that bears on them had changed.
    pub retold: usize,
    /// The photos that are in no event for want of a date. It is 0 if nothing had changed.
    pub undated: usize,
    /// The photos that the image model has yet to look at. It is 0 when a run has ended.
    pub(crate) unseen: usize,
    /// Credits for the data that was used, disputed zones, and which missing source would help most.
    pub notes: Vec<String>,
}

/// What the scan before a run found, as the ledger keeps it.
#[derive(Clone, Default, PartialEq)]
struct Scanned {
    /// The digest of the survey, unless the next run must read the files whatever it finds.
    files: Option<String>,
    missing: usize,
}

/// Adds a request to the settings and updates the story. A request that fails is not remembered.
pub fn narrate(workspace: &mut Workspace, request: &Request) -> Result<Narration> {
    let before = workspace.settings.clone();
    let ontology = workspace.settings.accept(request).and_then(|ontology| facts::with_facts(workspace, ontology));
    let narration = ontology.and_then(|ontology| update(workspace, &ontology, request.online));
    if narration.is_err() && workspace.settings != before {
        workspace.settings = before;
        workspace.save_settings()?;
    }
    narration
}

/// Brings the story up to date with the corrections, without looking for new files.
pub fn retell(workspace: &mut Workspace) -> Result<()> {
    let scanned = last_run(&workspace.graph)?.map(|(scanned, _)| scanned).unwrap_or_default();
    // A correction must not wait for the pictures that a run beside it has yet to look at.
    workspace.look_limit = Draft::is_taken(&workspace.folder).then_some(0);
    let ontology = facts::with_facts(workspace, workspace.ontology()?)?;
    let shared = shared_inputs(&workspace.settings, &ontology)?;
    tell(workspace, &ontology, RecordSet::load(&workspace.graph)?, &scanned, shared, false).map(drop)
}

fn update(workspace: &mut Workspace, ontology: &Ontology, is_online: bool) -> Result<Narration> {
    let has_photos = !workspace.settings.paths.is_empty() || !workspace.graph.store().is_empty()?;
    ensure!(has_photos, "the library has no photos yet; name a folder of them");
    workspace.warn_all(&ontology.warnings);
    let survey = Survey::of(&workspace.settings, &*workspace.progress, &workspace.settings.paths)?;
    let files = Some(survey.digest());
    let shared = shared_inputs(&workspace.settings, ontology)?;
    workspace.save_settings()?;
    if let Some((last, inputs)) = last_run(&workspace.graph)?
        && !is_online
        && last.files == files
        && facts::is_entailed(&workspace.graph)?
        && inputs == other_inputs(workspace, shared, stamps(&workspace.settings.contexts))?
    {
        return Ok(Narration {
            scan: ScanSummary { missing: last.missing, ..survey.unchanged() },
            ..Narration::default()
        });
    }
    let mut records = RecordSet::load(&workspace.graph)?;
    let scan = scan::read(workspace, &survey, &mut records)?;
    drop(survey);
    workspace.save_settings()?;
    let scanned = Scanned { files: files.filter(|_| !scan.has_unreadable()), missing: scan.missing };
    Ok(Narration { scan, ..tell(workspace, ontology, records, &scanned, shared, is_online)? })
}

fn tell(
    workspace: &Workspace,
    ontology: &Ontology,
    mut records: RecordSet,
    scanned: &Scanned,
    shared: blake3::Hash,
    is_online: bool,
) -> Result<Narration> {
    // Taken first, so that a file which changes during the run is read by the next.
    let contexts = stamps(&workspace.settings.contexts);
    // It loads on a core that is mostly idle until the first events are inferred.
    gazetteer::preload();
    let mut writer = RecordSet::writer(&workspace.graph)?;
    facts::withdraw(&mut writer)?;
    // There are thousands of small parallel steps. On a thread of the pool, none waits for another thread to wake.
    let (run, told) = rayon::scope(|_| {
        let run = Run::new(workspace, ontology, records.records(), is_online)?;
        let told = store::infer_and_store(&run, prepare(&run)?, shared, &mut records, &mut writer)?;
        anyhow::Ok((run, told))
    })?;
    update_corrections(&run, &records)?;
    let undated = run.captures.records.iter().filter(|&&at| records.records()[at].settled.event.is_none()).count();
    let times = run.captures.records.iter().map(|&at| records.records()[at].settled.time);
    let disputed = disputed_zones(run.captures.devices.iter().zip(times));

    workspace.progress.begin("Storing the story", None);
    let unseen = run.embeddings.as_ref().map_or(0, |embeddings| embeddings.unseen);
    let files = scanned.files.as_deref().filter(|_| unseen == 0).unwrap_or("-");
    writer
        .note(&terms::story(), &format!("{files} {} {}", scanned.missing, other_inputs(workspace, shared, contexts)?));
    records.finish(&workspace.graph, run.captures, writer)?;
    facts::entail(workspace, ontology)?;
    let credits = [online::OPENSTREETMAP, online::OPEN_METEO, online::WIKIDATA].into_iter().filter(|_| is_online);
    let credits = credits.map(|credit| format!("{} ({}, {})", credit.text, credit.link, credit.licence));
    Ok(Narration {
        retold: told.photos,
        undated,
        unseen,
        notes: credits.chain(disputed).chain(told.advice).collect(),
        ..Narration::default()
    })
}

/// Notes the corrections' photos as this run has settled them, and says which corrections apply to nothing.
fn update_corrections(run: &Run, records: &RecordSet) -> Result<()> {
    let Workspace { folder, progress, .. } = run.workspace;
    let mut all = Correction::load(folder)?;
    if all.is_empty() {
        return Ok(());
    }
    corrections::follow_photos(&mut all, records.records(), &run.captures, &run.stated);
    for number in corrections::idle(&all, records.records()) {
        let summary = &all[number - 1].summary;
        progress
            .warn(&format!("correction {number} applies to nothing, as its photos are not in the library: {summary}"));
    }
    corrections::save(folder, &all)
}

/// What the stored story was made from: the scan, and [`other_inputs`].
fn last_run(graph: &Graph) -> Result<Option<(Scanned, String)>> {
    let parse = |note: String| {
        let (files, missing, inputs) = note.split(' ').collect_tuple()?;
        let files = Some(files.to_owned()).filter(|files| files != "-");
        Some((Scanned { files, missing: missing.parse().ok()? }, inputs.to_owned()))
    };
    Ok(graph.made_from(terms::story().as_ref())?.and_then(parse))
}

/// A fingerprint of everything but the files that the story is made from.
fn other_inputs(workspace: &Workspace, shared: blake3::Hash, contexts: blake3::Hash) -> Result<String> {
    let corrections = serde_json::to_vec(&Correction::load(&workspace.folder)?)?;
    Ok(fingerprint(&(shared, contexts, &workspace.settings, corrections)).to_string())
}
