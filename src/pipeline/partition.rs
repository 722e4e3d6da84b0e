//! Which captures make which occasion: as the user has declared, or as is found.

use super::{Run, draft::Draft};
use crate::{
    captures::CaptureId,
    model::{Album, Ground, Term, index_type},
    narrate::Justification,
    occasions::{Choice, candidates, choose, join_feast_days},
    sources::Bucket,
};
use typed_index_collections::TiVec;

index_type! {
    /// An occasion's place in a [`Partition`].
    OccasionId
}

/// What is known of an occasion before its events are inferred.
#[derive(Clone, Debug)]
pub struct Outline {
    pub class: Term,
    /// The occasion that it lies in, as a wedding may in a trip.
    pub within: Option<OccasionId>,
    /// The title of the calendar entry that it is.
    pub entry: Option<String>,
    /// The folder in which the owner keeps it.
    pub album: Option<Album>,
    /// Where the user has said that it was.
    pub place: Option<String>,
    pub justification: Justification,
    /// Whether the user has said that its folders are one occasion.
    pub is_declared: bool,
}

/// The occasions, and the one that each capture is in. An occasion may be left with no capture.
#[derive(Clone)]
pub struct Partition {
    pub occasions: TiVec<OccasionId, Outline>,
    /// `None` for a capture of an ordinary day.
    pub occasion_of: TiVec<CaptureId, Option<OccasionId>>,
}

/// The captures of each part of a [`Partition`], ascending.
pub struct Members {
    pub ordinary: Vec<CaptureId>,
    pub occasions: TiVec<OccasionId, Vec<CaptureId>>,
}

impl Partition {
    /// Only the occasions that the user has declared.
    pub fn declared(run: &Run) -> Self {
        let classes = run.workspace.settings.occasions.iter().map(|occasion| Term::new(&occasion.class));
        let outline = |class| {
            let justification = Justification { grounds: vec![Ground::Declared], ..Justification::default() };
            Outline { class, within: None, entry: None, album: None, place: None, justification, is_declared: true }
        };
        Self {
            occasions: classes.map(outline).collect(),
            occasion_of: run.declared.iter().map(|at| at.map(OccasionId)).collect(),
        }
    }

    /// Adds the occasions that are found among the other captures.
    pub fn with_found(mut self, run: &Run, draft: &Draft, bucket: &mut Bucket) -> Self {
        let undeclared = &draft.undeclared;
        let mut add = |choice: &Choice, within| {
            let outline = Outline {
                class: choice.root.clone(),
                within,
                entry: choice.entry.clone(),
                album: choice.album.clone(),
                place: None,
                justification: choice.justification.clone(),
                is_declared: false,
            };
            let id = self.occasions.push_and_get_key(outline);
            choice.shots.iter().for_each(|&shot| self.occasion_of[undeclared.captures[shot]] = Some(id));
            id
        };
        let candidates =
            candidates(&undeclared.shots, &run.stated.homes, &run.workspace.settings.paths, run.ontology, bucket);
        let library = undeclared.occasion(run.ontology);
        let choices = candidates.iter().filter_map(|candidate| choose(library, candidate, bucket)).collect();
        for choice in join_feast_days(library, choices) {
            let outer = add(&choice, None);
            for inner in &choice.nested {
                add(inner, Some(outer));
            }
        }
        self
    }

    pub fn members(&self) -> Members {
        let mut members = Members { ordinary: Vec::new(), occasions: vec![Vec::new(); self.occasions.len()].into() };
        for (capture, occasion) in self.occasion_of.iter_enumerated() {
            occasion.map_or(&mut members.ordinary, |occasion| &mut members.occasions[occasion]).push(capture);
        }
        members
    }
}
