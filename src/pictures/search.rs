//! Finds events and photos by a description of what they show.

use super::embeddings::{caption, looks_cache, model};
use crate::{error::LibraryError, graph::Record, story::Story, workspace::Workspace};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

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

/// The events and then the photos that look most like a description, at most `limit` of each.
pub fn search(workspace: &Workspace, description: &str, limit: usize) -> Result<Vec<Found>> {
    ensure!(workspace.settings.vision, LibraryError::NoVision);
    ensure!(!description.trim().is_empty(), "the description is empty");
    let model = model(workspace)?;
    let cache = looks_cache(workspace)?;
    let text = model.embed_text(&caption(description))?;
    let records = workspace.graph.records()?;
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
        let event = Story::of(&workspace.graph).event(id.as_str())?;
        found.push(Found {
            kind: "event",
            id: event.id.into_string(),
            name: event.label,
            time: event.span.map(|span| span.start.to_string()),
            score,
        });
    }
    found.extend(scored.iter().filter(|(_, score)| is_relevant(*score)).take(limit).map(|(record, score)| Found {
        kind: "photo",
        id: Record::iri(record.photo.id).into_string(),
        name: record.photo.path.to_string_lossy().into_owned(),
        time: record.settled.time.map(|time| time.to_string()),
        score: *score,
    }));
    Ok(found)
}
