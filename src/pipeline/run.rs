//! What all the steps of one run read, and none changes.

use crate::{
    captures::{CaptureId, Captures},
    corrections::{Correction, Stated},
    graph::{Graph, Record, Section, Sections},
    model::fingerprint,
    ontology::Ontology,
    pictures::Embeddings,
    sources::{
        Context, Importer,
        online::{Addresses, Online},
        stamp,
    },
    vision::Look,
    workspace::{Settings, Workspace},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::GraphName;
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, path::Path};
use typed_index_collections::TiVec;

/// The inputs of one run.
pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub ontology: &'a Ontology,
    pub captures: Captures,
    /// The index in the settings of the occasion that each capture is declared to be in.
    pub declared: TiVec<CaptureId, Option<usize>>,
    pub stated: Stated,
    /// One for each capture, if the library uses the image model.
    pub embeddings: Option<Embeddings>,
    /// Present if online sources may be asked.
    pub online: Option<Online>,
}

impl<'a> Run<'a> {
    /// Turns records into captures, replays the corrections, and looks at the pictures.
    pub fn new(workspace: &'a Workspace, ontology: &'a Ontology, records: &[Record], is_online: bool) -> Result<Self> {
        let Workspace { settings, folder, graph, .. } = workspace;
        store_ontology(graph, ontology)?;
        let mut captures = Captures::of(records);
        let stated = Stated::replay(&Correction::load(folder)?, records, &mut captures);
        let declared = captures.records.iter().map(|&record| settings.occasion_of(&records[record])).collect();
        let embeddings =
            settings.vision.then(|| Embeddings::of(workspace, &captures.photos.iter().collect_vec())).transpose()?;
        let online = is_online.then(|| Online::new(&workspace.cache("online"), Addresses::from_env()));
        Ok(Self { workspace, ontology, captures, declared, stated, embeddings, online })
    }

    /// The looks of some captures, or none at all without the image model.
    pub fn looks(&self, captures: &[CaptureId]) -> Vec<Option<Look>> {
        let of = |embeddings: &Embeddings| {
            captures.iter().map(|&capture| embeddings.looks[usize::from(capture)].clone()).collect()
        };
        self.embeddings.as_ref().map(of).unwrap_or_default()
    }
}

/// A fingerprint of what bears on every occasion alike: the program, the ontologies, which files give context, the
/// model and the language.
pub fn shared_inputs(settings: &Settings, ontology: &Ontology) -> Result<blake3::Hash> {
    let Settings { contexts, vision, model, language, .. } = settings;
    let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
    let documents = ontology.documents.iter().map(|document| (&document.name, stamp(Path::new(&document.name))));
    Ok(fingerprint(&(
        program,
        contexts,
        documents.collect_vec(),
        Importer::files_of(ontology)?,
        // In any order.
        ontology.facts.iter().fold(0, |sum, fact| FxBuildHasher.hash_one(fact).wrapping_add(sum)),
        vision,
        model,
        language,
    )))
}

/// What changes when one of some context files does.
pub fn stamps<'c>(contexts: impl IntoIterator<Item = &'c Context>) -> blake3::Hash {
    fingerprint(&contexts.into_iter().map(|context| stamp(&context.path)).collect_vec())
}

/// Puts the ontologies in the default graph, where queries see them.
pub fn store_ontology(graph: &Graph, ontology: &Ontology) -> Result<()> {
    let triples = ontology.documents.iter().flat_map(|document| &document.triples);
    let own = triples.map(|triple| triple.clone().in_graph(GraphName::DefaultGraph)).collect();
    let mut writer = graph.writer();
    let mut sections = Sections::new(graph, "ontology", &mut writer)?;
    sections.write("all", "", Section { own, ..Section::default() }, &mut writer)?;
    sections.close(&mut writer, |_| Ok(Vec::new()))?;
    writer.finish()
}
