//! Single facts, read without the rest of their subjects' statements.

use super::NotFound;
use crate::{
    graph::{Predicate, Record},
    library::Library,
    model::{PhotoId, Position},
};
use anyhow::Result;
use oxigraph::model::{Literal, NamedNode};
use std::str::FromStr;

impl Library {
    /// One of a subject's values in the default graph, parsed.
    pub(in crate::library) fn value<T: FromStr>(&self, subject: &str, predicate: impl Predicate) -> Result<Option<T>> {
        Ok(self.graph.value(&NamedNode::new_unchecked(subject), predicate)?.and_then(|text| text.parse().ok()))
    }

    /// Where a photo or an event is.
    pub(in crate::library) fn position(&self, iri: &str) -> Result<Option<Position>> {
        let Some(latitude) = self.value(iri, "latitude")? else { return Ok(None) };
        Ok(self.value(iri, "longitude")?.and_then(|longitude| Position::new(latitude, longitude)))
    }

    /// The photo whose file has this path.
    pub(super) fn photo_with_path(&self, path: &str) -> Result<Option<PhotoId>> {
        Ok(self.graph.subjects("path", &Literal::from(path))?.first().and_then(|photo| Record::id_of(photo.as_str())))
    }

    /// The path of a photo's file.
    pub(super) fn path_of(&self, photo: PhotoId) -> Result<String> {
        Ok(self.value(Record::iri(photo).as_str(), "path")?.ok_or_else(|| NotFound(format!("photo {photo}")))?)
    }
}
