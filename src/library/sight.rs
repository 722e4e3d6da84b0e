//! The image model: looking at a library's photos, and searching them by description.

use super::Library;
use crate::{
    graph::Record,
    model::{Photo, Term},
    narrate::{Pixels, Prompts},
    ontology::Domain,
    vision::{self, Cache, Look, Model},
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicU64, Ordering},
};

/// The model's logit below which a picture has nothing to do with a text.
const IRRELEVANT: f32 = -9.0;

/// A photo or an event that matches a description.
#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// `event` or `photo`.
    pub kind: &'static str,
    /// Its IRI.
    pub id: String,
    /// An event's label, or a photo's path.
    pub name: String,
    /// Its local time.
    pub time: Option<String>,
    /// The cosine between the description and the picture; for an event, the mean of its three best.
    pub score: f32,
}

/// What the image model saw in each capture.
pub(super) struct Sight {
    pub looks: Vec<Option<Look>>,
    model: Model,
    /// The prompts' embeddings. They say nothing of the user, so all libraries share them.
    cache: Cache,
    /// The prompts of each domain so far, by its classes.
    prompts: Mutex<FxHashMap<Vec<Term>, Arc<Prompts>>>,
}

impl Sight {
    /// Some of the looks, scored against a domain's prompts.
    pub fn pixels(&self, looks: &[Option<Look>], domain: &Domain) -> Result<Pixels> {
        if looks.is_empty() {
            return Ok(Pixels::default());
        }
        Ok(self.prompts(domain)?.score(looks.iter().map(|look| look.as_ref()?.embedding.clone()).collect()))
    }

    fn prompts(&self, domain: &Domain) -> Result<Arc<Prompts>> {
        let classes = domain.classes.iter().map(|class| class.term.clone()).collect_vec();
        // The lock is not held while embedding, when this thread may take up another occasion.
        let known = || self.prompts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(prompts) = known().get(&classes) {
            return Ok(prompts.clone());
        }
        // With nothing to tell apart, the text half of the model need not even be loaded.
        let texts = domain.prompts.iter().filter(|_| classes.len() > 1).map(|prompt| caption(prompt)).collect_vec();
        let prompts = Arc::new(Prompts::new(domain, vision::prompts(&texts, &self.model, &self.cache)?));
        known().insert(classes, prompts.clone());
        Ok(prompts)
    }
}

impl Library {
    fn model(&self) -> Result<Model> {
        if let Some(folder) = &self.settings.model {
            return Model::open(folder);
        }
        let cache =
            dirs::cache_dir().context("this system has no cache folder; give the model's folder with --model")?;
        let reported = AtomicU64::new(u64::MAX);
        let folder = Model::fetch(&cache.join("photolore"), &|done, total| match reported
            .swap(done >> 20, Ordering::Relaxed)
        {
            u64::MAX => {
                self.progress.begin("Downloading the image model (MB)", Some(total >> 20));
                self.progress.advance(done >> 20);
            }
            before => self.progress.advance((done >> 20).saturating_sub(before)),
        })?;
        Model::open(&folder)
    }

    fn looks_cache(&self) -> Result<Cache> {
        Cache::open(&self.folder.join("cache/looks"))
    }

    /// Decodes some photos, unless the cache has them.
    pub(super) fn look(&self, photos: &[&Photo], model: Option<&Model>) -> Result<Vec<Option<Look>>> {
        self.progress.begin("Looking at photos", Some(photos.len() as u64));
        let looks = vision::look(photos, model, &self.looks_cache()?, &|| self.progress.advance(1));
        // The rows of a metadata table have no pictures, so one warning stands for them all.
        let absent =
            photos.iter().zip(&looks.looks).filter(|(photo, look)| look.is_none() && !photo.path.exists()).count();
        if absent > 0 {
            self.progress.warn(&format!("the pictures of {absent} photos are not at hand"));
        }
        self.warn_all(&looks.warnings);
        Ok(looks.looks)
    }

    /// Looks at every photo with the image model.
    pub(super) fn see(&self, photos: &[Photo]) -> Result<Sight> {
        let shared = dirs::cache_dir().and_then(|cache| Cache::open(&cache.join("photolore/prompts")).ok());
        let (model, cache) = (self.model()?, shared.map_or_else(|| self.looks_cache(), Ok)?);
        let looks = self.look(&photos.iter().collect_vec(), Some(&model))?;
        Ok(Sight { looks, model, cache, prompts: Mutex::default() })
    }

    /// The events and then the photos that look most like a description, at most `limit` of each.
    pub fn search(&self, description: &str, limit: usize) -> Result<Vec<Found>> {
        ensure!(
            self.settings.vision,
            "the library's photos have not been looked at; run `photolore narrate --vision` first"
        );
        ensure!(!description.trim().is_empty(), "the description is empty");
        let (model, cache) = (self.model()?, self.looks_cache()?);
        let text = model.embed_text(&caption(description))?;
        let records = self.graph.records()?;
        let scored =
            records.iter().filter_map(|record| Some((record, cache.embedding(&model, record.photo.id)?.cosine(&text))));
        let scored = scored.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let by_event =
            scored.iter().filter_map(|(record, score)| Some((record.settled.event.as_ref()?, *score))).into_group_map();
        let means = by_event
            .into_iter()
            .map(|(event, scores)| (event, scores.iter().take(3).sum::<f32>() / scores.len().min(3) as f32));
        let is_relevant = |score: f32| model.logit(score) > IRRELEVANT;
        let mut found = Vec::new();
        for (id, score) in means
            .filter(|(_, score)| is_relevant(*score))
            .sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)))
            .take(limit)
        {
            let event = self.event(id.as_str())?;
            found.push(Found { kind: "event", id: event.id, name: event.label, time: event.start, score });
        }
        found.extend(scored.iter().filter(|(_, score)| is_relevant(*score)).take(limit).map(|(record, score)| Found {
            kind: "photo",
            id: Record::iri(record.photo.id).into_string(),
            name: record.photo.path.to_string_lossy().into_owned(),
            time: record.settled.time.map(super::photos::written),
            score: *score,
        }));
        Ok(found)
    }
}

/// The model was trained on captions, and does better with one than with a bare phrase.
fn caption(phrase: &str) -> String {
    format!("a photo of {}.", phrase.trim())
}
