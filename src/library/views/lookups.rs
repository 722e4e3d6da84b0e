//! Single facts, read without the rest of their subjects' statements.

use super::{NotFound, index::photo_id};
use crate::{
    graph::{Predicate, Record, terms},
    library::Library,
    model::{PhotoId, Position},
};
use anyhow::Result;
use oxigraph::model::{GraphNameRef, Literal, NamedNodeRef};
use std::str::FromStr;

impl Library {
    /// One value from the default graph, at a fraction of the cost of the subject's whole node.
    pub(in crate::library) fn value<T: FromStr>(&self, subject: &str, predicate: impl Predicate) -> Result<Option<T>> {
        let (subject, predicate) = (NamedNodeRef::new_unchecked(subject), predicate.node());
        let graph = Some(GraphNameRef::DefaultGraph);
        let mut quads =
            self.graph.store().quads_for_pattern(Some(subject.into()), Some(predicate.as_ref()), None, graph);
        Ok(quads.next().transpose()?.and_then(|quad| terms::text(&quad.object).parse().ok()))
    }

    /// Where a photo or an event is.
    pub(in crate::library) fn position(&self, iri: &str) -> Result<Option<Position>> {
        let Some(latitude) = self.value(iri, "latitude")? else { return Ok(None) };
        Ok(self.value(iri, "longitude")?.and_then(|longitude| Position::new(latitude, longitude)))
    }

    /// The photo whose file has this path.
    pub(super) fn photo_with_path(&self, path: &str) -> Result<Option<PhotoId>> {
        Ok(self.graph.subjects("path", &Literal::from(path))?.first().and_then(|photo| photo_id(photo.as_str())))
    }

    /// The path of a photo's file.
    pub(super) fn path_of(&self, photo: PhotoId) -> Result<String> {
        Ok(self.value(Record::iri(photo).as_str(), "path")?.ok_or_else(|| NotFound(format!("photo {photo}")))?)
    }
}
