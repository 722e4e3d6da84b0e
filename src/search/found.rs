//! One search of a library that is not kept open, with its results as text.

use super::{LONGEST, Reading, Search, Searchable, Vocabulary, ranking::RankedPhoto};
use crate::{
    error::LibraryError,
    graph::Record,
    pictures::Comparer,
    story::{EventFilter, Story, Tree},
    workspace::Workspace,
};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::ops::Range;

/// A photo or an event that was found.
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
    /// The cosine between the description and the picture; for an event, the mean of its best. It is 1 where no picture
    /// was compared.
    pub score: f32,
    /// The path of the photo, or of the event's that matches best.
    pub path: Option<String>,
}

/// One page of a search's results.
#[derive(Clone, Debug)]
pub struct Searched {
    /// How the sentence was read, in words.
    pub reading: String,
    /// The events, and then the photos.
    pub found: Vec<Found>,
    /// How many events there are on all pages.
    pub events: usize,
    /// The same for photos.
    pub photos: usize,
}

/// The events and the photos that have some ranks, counted from 0.
pub fn search(workspace: &Workspace, search: &Search, ranks: Range<usize>) -> Result<Searched> {
    ensure!(search.text.len() <= LONGEST, "a search is at most {LONGEST} bytes long");
    let story = Story::of(&workspace.graph);
    let further = story.filters(&search.filter)?;
    let (tree, ontology) = rayon::join(|| story.events(&EventFilter::default()), || workspace.settings.wording());
    let tree = Tree::new(tree?);
    let photos = story.listed(&tree)?;
    let has_pictures = workspace.settings.vision;
    let reading = Reading::of(&search.text, &Vocabulary::new(&tree, &photos, &ontology?), has_pictures);
    ensure!(!(reading.parts.is_empty() && further.is_empty()), "the search is empty");
    let comparer = (has_pictures && reading.is_pictured())
        .then(|| Comparer::new(workspace, photos.iter().map(|photo| photo.id)))
        .transpose()?;
    let results = Searchable { tree: &tree, photos: &photos, comparer: comparer.as_ref() }.find(&reading, further)?;
    ensure!(has_pictures || reading.description().is_none() || !results.photos.is_empty(), LibraryError::NoVision);

    let path = |photo: &RankedPhoto| story.path_of(photos[photo.at].id);
    let score = |best: &[RankedPhoto]| match best.iter().filter_map(|photo| photo.cosine).collect::<Vec<_>>() {
        cosines if cosines.is_empty() => 1.0,
        cosines => cosines.iter().sum::<f32>() / cosines.len() as f32,
    };
    let mut found = Vec::new();
    for ranked in results.events.iter().take(ranks.end).skip(ranks.start) {
        let event = &tree.events[ranked.at];
        found.push(Found {
            kind: "event",
            id: event.id.as_str().to_owned(),
            name: event.label.clone(),
            time: event.span.map(|span| span.start.to_string()),
            score: score(&ranked.photos),
            path: ranked.photos.first().map(path).transpose()?,
        });
    }
    for ranked in results.photos.iter().take(ranks.end).skip(ranks.start) {
        let (photo, name) = (&photos[ranked.at], path(ranked)?);
        found.push(Found {
            kind: "photo",
            id: Record::iri(photo.id).into_string(),
            time: photo.time.map(|time| time.to_string()),
            score: score(&[*ranked]),
            path: Some(name.clone()),
            name,
        });
    }
    Ok(Searched { reading: reading.to_string(), found, events: results.events.len(), photos: results.photos.len() })
}
