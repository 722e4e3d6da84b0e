//! The main job: brings the whole story up to date.

use super::{
    Library, Request, ScanSummary, Settings,
    scan::UNREADABLE,
    stock::Stock,
    telling::{Teller, Told},
};
use crate::{
    graph::terms,
    ontology::Ontology,
    sources::{Importer, gazetteer, online, stamp},
};
use anyhow::Result;
use itertools::Itertools;
use std::path::Path;

/// Stands for the digest of the files when the next run must read them whatever it finds.
const UNSURVEYED: &str = "-";

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Narration {
    /// The scan.
    pub scan: ScanSummary,
    /// The photos whose events were inferred. The others kept theirs, since nothing that bears on them had changed.
    pub retold: usize,
    /// Credits for the data that was used, and which missing source would help most.
    pub notes: Vec<String>,
}

impl Library {
    /// Scans, imports context, repairs clocks and infers events. A request that fails is not remembered.
    pub fn narrate(&mut self, request: &Request) -> Result<Narration> {
        let before = self.settings.clone();
        let narration = self.accept(request).and_then(|ontology| self.update(&ontology, request.online));
        if narration.is_err() && self.settings != before {
            self.settings = before;
            self.settings.save(&self.folder)?;
        }
        narration
    }

    fn update(&mut self, ontology: &Ontology, is_online: bool) -> Result<Narration> {
        let survey = self.survey(&self.settings.paths)?;
        let (files, knowledge) = (survey.digest(), self.knowledge(ontology, is_online)?);
        self.settings.save(&self.folder)?;
        if let Some((last, missing, inputs)) = self.last_run()?
            && !is_online
            && (last, inputs) == (files.clone(), self.inputs(&knowledge)?)
        {
            return Ok(Narration { scan: ScanSummary { missing, ..survey.unchanged() }, ..Narration::default() });
        }
        let mut stock = Stock::load(&self.graph)?;
        let scan = self.read(survey, &mut stock)?;
        self.settings.save(&self.folder)?;
        // A file that could not be read may be different next time.
        let files = if scan.skipped.contains_key(UNREADABLE) { UNSURVEYED } else { &files };
        let told = self.tell(ontology, stock, (files, scan.missing), &knowledge, is_online)?;
        let credits = [online::OPENSTREETMAP, online::OPEN_METEO, online::WIKIDATA]
            .map(|credit| format!("{} ({}, {})", credit.text, credit.link, credit.licence));
        let notes = credits.into_iter().filter(|_| is_online).chain(told.notes).collect();
        Ok(Narration { scan, retold: told.photos, notes })
    }

    /// Brings the story up to date with the corrections, without looking for new files.
    pub(super) fn retell(&self) -> Result<()> {
        let ontology = self.settings.ontology()?;
        let (files, missing, _) = self.last_run()?.unwrap_or((UNSURVEYED.to_owned(), 0, String::new()));
        let knowledge = self.knowledge(&ontology, false)?;
        self.tell(&ontology, Stock::load(&self.graph)?, (&files, missing), &knowledge, false).map(drop)
    }

    /// What the stored story was made from: the digest of the files, how many were missing, and that of all the rest.
    fn last_run(&self) -> Result<Option<(String, usize, String)>> {
        let parse = |note: String| {
            let (files, missing, inputs) = note.split(' ').collect_tuple()?;
            Some((files.to_owned(), missing.parse().ok()?, inputs.to_owned()))
        };
        Ok(self.graph.made_from(terms::story().as_ref())?.and_then(parse))
    }

    fn tell(
        &self,
        ontology: &Ontology,
        mut stock: Stock,
        (files, missing): (&str, usize),
        knowledge: &str,
        is_online: bool,
    ) -> Result<Told> {
        let basis = self.basis(stock.records())?;
        // From here until the first story, a core is mostly idle.
        gazetteer::preload();
        let teller = Teller { library: self, ontology, captures: &basis.captures, knowledge, is_online };
        let mut writer = Stock::writer(&self.graph)?;
        // There are thousands of small parallel steps. On a thread of the pool, none waits for another thread to wake.
        let told = rayon::scope(|_| {
            self.with_basis(ontology, &basis, is_online, |groups, bucket| {
                teller.tell(groups, &mut stock, bucket, &mut writer)
            })
        })?;
        self.follow_photos(stock.records(), &basis.captures, &basis.corrections)?;
        self.warn_of_idle(stock.records())?;
        self.progress.begin("Storing the story", None);
        writer.note(&terms::story(), &format!("{files} {missing} {}", self.inputs(knowledge)?));
        stock.finish(&self.graph, basis.captures, writer)?;
        Ok(told)
    }

    /// A digest of everything but the files that the story is made from.
    fn inputs(&self, knowledge: &str) -> Result<String> {
        Ok(blake3::hash(format!("{knowledge} {:?} {:?}", self.settings, self.corrections()?).as_bytes()).to_string())
    }

    /// A digest of what bears on every occasion alike.
    pub(super) fn knowledge(&self, ontology: &Ontology, is_online: bool) -> Result<String> {
        let Settings { contexts, vision, model, .. } = &self.settings;
        let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
        let contexts = contexts.iter().map(|context| (context, stamp(&context.path))).collect_vec();
        let documents = ontology.documents.iter().map(|it| (&it.name, stamp(Path::new(&it.name)))).collect_vec();
        let all = (program, contexts, documents, Importer::files_of(ontology)?, vision, model, is_online);
        Ok(blake3::hash(format!("{all:?}").as_bytes()).to_string())
    }
}
