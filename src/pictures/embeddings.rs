//! What the image model sees in a library's photos, from the cache where it can.

use super::LOOKS;
use crate::{
    error::LibraryError,
    model::{CameraTime, MediaKind, Photo, PhotoId, Term},
    narrate::{Pixels, Prompts, mean_concepts},
    ontology::Domain,
    vision::{self, Cache, Look, Model},
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicU64, Ordering},
};

/// So many photos take the model under a minute.
const FEW: usize = 400;

/// What the image model saw in some photos.
pub struct Embeddings {
    /// One for each photo, in the order given.
    pub looks: Vec<Option<Look>>,
    /// How many were left for a later run, under the workspace's limit.
    pub unseen: usize,
    model: Model,
    /// The prompts' embeddings. They say nothing of the user, so all libraries share them.
    cache: Cache,
    /// The prompts of each domain so far, by its classes.
    prompts: Mutex<FxHashMap<Vec<Term>, Arc<Prompts>>>,
}

impl Embeddings {
    /// Looks at the photos, downloading the model first if need be.
    pub fn of(workspace: &Workspace, photos: &[&Photo]) -> Result<Self> {
        let model = model(workspace)?;
        let shared = dirs::cache_dir().and_then(|cache| Cache::open(&cache.join("photolore/prompts")).ok());
        let cache = shared.map_or_else(|| looks_cache(workspace), Ok)?;
        let put_off = put_off(workspace, photos, &model)?;
        let now = photos.iter().copied().filter(|photo| !put_off.contains(&photo.id)).collect_vec();
        let mut seen = look_before(workspace, &now, Some(&model), put_off.len())?.into_iter();
        let looks = photos.iter().map(|photo| (!put_off.contains(&photo.id)).then(|| seen.next()?)?).collect();
        Ok(Self { looks, unseen: put_off.len(), model, cache, prompts: Mutex::default() })
    }

    /// What identifies the model's weights.
    pub fn model_id(&self) -> &str {
        self.model.id()
    }

    /// Some of the looks, scored against a domain's prompts.
    pub fn pixels(&self, looks: &[Option<Look>], domain: &Domain) -> Result<Pixels> {
        if looks.is_empty() {
            return Ok(Pixels::default());
        }
        Ok(self.prompts(domain)?.score(looks.iter().map(|look| look.as_ref()?.embedding.clone()).collect()))
    }

    /// The probability of each of some prompts, as a mean over some looks. `None` if they have no embedding.
    pub fn mean_chances(&self, looks: &[Option<Look>], prompts: &[String]) -> Result<Option<Vec<f32>>> {
        let embeddings = looks.iter().map(|look| look.as_ref()?.embedding.clone()).collect_vec();
        if embeddings.iter().all(Option::is_none) {
            return Ok(None);
        }
        let texts = prompts.iter().map(|prompt| caption(prompt)).collect_vec();
        let pixels = Prompts::equal(vision::prompts(&texts, &self.model, &self.cache)?).score(embeddings);
        Ok(mean_concepts(pixels.concepts().iter().flatten().map(|chances| (1, &chances[..]))))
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

/// The oldest of the photos that have no embedding yet, as far as they are past the workspace's limit. A few are not
/// worth a further run.
fn put_off(workspace: &Workspace, photos: &[&Photo], model: &Model) -> Result<FxHashSet<PhotoId>> {
    let Some(limit) = workspace.look_limit else { return Ok(FxHashSet::default()) };
    let cache = looks_cache(workspace)?;
    let mut unseen = photos.iter().filter(|photo| !cache.has_embedding(model, photo.id)).collect_vec();
    // These may never get one, and would be put off in every run.
    unseen.retain(|photo| photo.kind != MediaKind::Video && photo.path.exists());
    unseen.sort_by_key(|photo| Reverse(photo.camera_time.map(CameraTime::day)));
    let rest = unseen.get(limit..).filter(|rest| rest.len() > FEW).unwrap_or_default();
    Ok(rest.iter().map(|photo| photo.id).collect())
}

pub(super) fn model(workspace: &Workspace) -> Result<Model> {
    if let Some(folder) = &workspace.settings.model {
        return Model::open(folder);
    }
    let cache = dirs::cache_dir().ok_or(LibraryError::NoCacheFolder)?;
    let reported = AtomicU64::new(u64::MAX);
    let folder =
        Model::fetch(&cache.join("photolore"), &|done, total| match reported.swap(done >> 20, Ordering::Relaxed) {
            u64::MAX => {
                workspace.progress.begin("Downloading the image model (MB)", Some(total >> 20));
                workspace.progress.advance(done >> 20);
            }
            before => workspace.progress.advance((done >> 20).saturating_sub(before)),
        })?;
    Model::open(&folder)
}

/// The library's model, if it uses one and nothing has to be downloaded.
pub fn model_at_hand(workspace: &Workspace) -> Option<Model> {
    let downloaded = || Some(Model::folder_under(&dirs::cache_dir()?.join("photolore")));
    Model::open(&workspace.settings.model.clone().or_else(downloaded).filter(|_| workspace.settings.vision)?).ok()
}

pub(super) fn looks_cache(workspace: &Workspace) -> Result<Cache> {
    Cache::open(&workspace.cache(LOOKS))
}

/// Decodes some photos, unless the cache has them.
pub fn look(workspace: &Workspace, photos: &[&Photo], model: Option<&Model>) -> Result<Vec<Option<Look>>> {
    look_before(workspace, photos, model, 0)
}

/// The progress counts only the photos that take time, with those of `later` rounds, so that the time left is right.
fn look_before(
    workspace: &Workspace,
    photos: &[&Photo],
    model: Option<&Model>,
    later: usize,
) -> Result<Vec<Option<Look>>> {
    let cache = looks_cache(workspace)?;
    let is_new = |id: &PhotoId| !model.is_some_and(|model| cache.has_embedding(model, *id));
    let new: FxHashSet<_> = photos.iter().map(|photo| photo.id).filter(is_new).collect();
    workspace.progress.begin("Looking at photos", Some((new.len() + later) as u64));
    let looks = vision::look(photos, model, &cache, &|id| workspace.progress.advance(new.contains(&id).into()));
    // The rows of a metadata table have no pictures, so one warning stands for them all.
    let absent = photos.iter().zip(&looks.looks).filter(|(photo, look)| look.is_none() && !photo.path.exists()).count();
    if absent > 0 {
        workspace.progress.warn(&format!("the pictures of {absent} photos are not at hand"));
    }
    workspace.warn_all(&looks.warnings);
    Ok(looks.looks)
}

/// The model was trained on captions, and does better with one than with a bare phrase.
pub(super) fn caption(phrase: &str) -> String {
    format!("this is a photo of {}.", phrase.trim())
}
