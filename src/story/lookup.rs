//! Finds the event or the photo that a user names.

use super::{StoredEvent, Story};
use crate::{
    error::LibraryError,
    graph::{
        Record,
        terms::{DATA, iri},
    },
    model::{PhotoId, lore},
    workspace::resolve_gone,
};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use oxigraph::model::{
    Literal, NamedNode,
    vocab::{rdf, rdfs},
};
use std::path::Path;

impl Story<'_> {
    /// The event with this IRI, identifier or label, or the innermost event of the photo with this path or file name.
    pub fn find_event(&self, wanted: &str) -> Result<StoredEvent> {
        for id in [wanted.to_owned(), format!("{DATA}event:{wanted}")] {
            if self.graph.node(&id)?.is_a(lore::Event) {
                return self.event(&id);
            }
            if let Some(event) = self.follow_alias(&id)? {
                return Ok(event);
            }
        }
        if let Some(photo) = self.photo_at(wanted)? {
            return self.event_of(photo.as_str(), wanted);
        }
        let lower = wanted.to_lowercase();
        let read = |ids: Vec<NamedNode>| {
            let events = ids.iter().filter(|id| id.as_str().starts_with(&format!("{DATA}event:")));
            events.map(|id| self.event(id.as_str())).collect::<Result<Vec<_>>>()
        };
        let mut found = read(self.graph.subjects(rdfs::LABEL, &Literal::from(wanted))?)?;
        if found.is_empty() && wanted.len() >= 4 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let (mut ids, prefix) =
                (self.graph.subjects(rdf::TYPE, &iri(lore::Event))?, format!("{DATA}event:{wanted}"));
            ids.retain(|id| id.as_str().starts_with(&prefix));
            found = read(ids)?;
        }
        if found.is_empty() {
            found = read(self.matching(rdfs::LABEL, |label| label.to_lowercase() == lower)?)?;
        }
        if found.is_empty() {
            if let Some(photo) = self.photo_named(wanted)? {
                return self.event_of(photo.as_str(), wanted);
            }
            found = read(self.matching(rdfs::LABEL, |label| label.to_lowercase().contains(&lower))?)?;
        }
        found.sort_by_key(|event| (event.start(), event.depth));
        match found.as_slice() {
            [] => bail!(LibraryError::UnknownName(wanted.to_owned())),
            [event] => Ok(event.clone()),
            several => {
                let lines = several.iter().take(10).map(|event| {
                    format!(
                        "  {}  {}  {}",
                        event.short_id(),
                        event.span.map(|span| span.start.to_string()).unwrap_or_default(),
                        event.label
                    )
                });
                bail!(
                    "`{wanted}` fits {} events; give one of their identifiers:\n{}",
                    several.len(),
                    lines.format("\n")
                )
            }
        }
    }

    /// The capture with this IRI, path or file name.
    pub fn find_photo(&self, wanted: &str) -> Result<NamedNode> {
        let found = self.photo_at(wanted)?.map_or_else(|| self.photo_named(wanted), |photo| Ok(Some(photo)))?;
        let photo = found.with_context(|| format!("the library has no photo `{wanted}`"))?;
        Ok(self.graph.node(photo.as_str())?.text(lore::versionOf).map_or(photo, NamedNode::new_unchecked))
    }

    /// The photo whose file has exactly this path.
    pub fn photo_with_path(&self, path: &str) -> Result<Option<PhotoId>> {
        Ok(self
            .graph
            .subjects(lore::path, &Literal::from(path))?
            .first()
            .and_then(|photo| Record::id_of(photo.as_str())))
    }

    /// The path of a photo's file.
    pub fn path_of(&self, photo: PhotoId) -> Result<String> {
        let path = self.value(Record::iri(photo).as_str(), lore::path)?;
        Ok(path.ok_or_else(|| LibraryError::NotFound(format!("photo {photo}")))?)
    }

    fn photo_at(&self, wanted: &str) -> Result<Option<NamedNode>> {
        if self.graph.node(wanted)?.text(lore::path).is_some() {
            return Ok(Some(NamedNode::new_unchecked(wanted)));
        }
        let Ok(path) = resolve_gone(Path::new(wanted)) else { return Ok(None) };
        Ok(self.graph.subjects(lore::path, &Literal::from(path.to_string_lossy()))?.pop())
    }

    fn photo_named(&self, wanted: &str) -> Result<Option<NamedNode>> {
        let files = self.graph.records()?.into_iter().filter_map(|record| {
            Some((record.photo.id, record.files.into_iter().find(|file| file.path.ends_with(wanted))?))
        });
        match files.collect_vec().as_slice() {
            [] => Ok(None),
            [(id, _)] => Ok(Some(Record::iri(*id))),
            several => bail!(
                "`{wanted}` fits {} photos, such as {} and {}",
                several.len(),
                several[0].1.path.display(),
                several[1].1.path.display()
            ),
        }
    }

    fn event_of(&self, photo: &str, name: &str) -> Result<StoredEvent> {
        let capture = self.graph.node(self.find_photo(photo)?.as_str())?;
        match capture.text(lore::witnesses) {
            Some(event) => self.event(event),
            None if capture.text(lore::time).is_some() => bail!(LibraryError::NotNarrated(name.to_owned())),
            None => bail!("{name} is in no event: it has no date"),
        }
    }
}
