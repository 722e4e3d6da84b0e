//! OWL-Time's relations between the story's intervals. Nearly every pair has one, so only a query that names a
//! relation sees it.

use super::{
    Aligned,
    aligned::{Found, none},
    computed::value,
};
use crate::{
    graph::terms::{iri, text},
    lang::Allen,
    model::{LocalTime, Span, ZoneSource, lore},
};
use itertools::Itertools;
use oxigraph::{model::Term, store::StorageError};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A relation holds if one of some of Allen's does.
pub struct Relation {
    any: &'static [Allen],
    /// Whether it is only for intervals that have a length.
    is_proper: bool,
}

/// The relation that a property of OWL-Time stands for.
pub fn relation(iri: &str) -> Option<Relation> {
    use Allen::*;
    let name = iri.strip_prefix("http://www.w3.org/2006/time#")?;
    let any: &[Allen] = match name {
        "before" | "intervalBefore" => &[Before],
        "after" | "intervalAfter" => &[After],
        "intervalMeets" => &[Meets],
        "intervalMetBy" => &[MetBy],
        "intervalOverlaps" => &[Overlaps],
        "intervalOverlappedBy" => &[OverlappedBy],
        "intervalStarts" => &[Starts],
        "intervalStartedBy" => &[StartedBy],
        "intervalDuring" => &[During],
        "intervalContains" => &[Contains],
        "intervalFinishes" => &[Finishes],
        "intervalFinishedBy" => &[FinishedBy],
        "intervalEquals" => &[Equals],
        "intervalIn" => &[During, Starts, Finishes],
        "intervalDisjoint" => &[Before, After],
        _ => return None,
    };
    Some(Relation { any, is_proper: name.starts_with("interval") })
}

/// Every interval of the story.
pub struct Intervals {
    all: Vec<(Term, Span)>,
    index: FxHashMap<Term, usize>,
}

impl Intervals {
    pub fn read(view: &Aligned) -> Result<Self, StorageError> {
        let time = |term: Option<Term>| Some(LocalTime { time: text(&term?).parse().ok()?, zone: ZoneSource::Tag });
        let mut all = Vec::new();
        for interval in view.members(&iri(lore::Interval).into(), None) {
            let interval = interval?;
            let ends = time(value(view, &interval, lore::start)?).zip(time(value(view, &interval, lore::end)?));
            all.extend(ends.map(|(start, end)| (interval, Span { start, end })));
        }
        Ok(Self { index: all.iter().map(|(interval, _)| interval.clone()).zip(0..).collect(), all })
    }

    /// The pairs that have a relation. Either interval may be given.
    pub fn pairs(
        self: Rc<Self>,
        relation: Relation,
        subject: Option<&Term>,
        object: Option<&Term>,
    ) -> Found<[Term; 2]> {
        let range = |given: Option<&Term>| match given {
            Some(interval) => self.index.get(interval).map(|&at| at..at + 1),
            None => Some(0..self.all.len()),
        };
        let Some((subjects, objects)) = range(subject).zip(range(object)) else { return none() };
        Box::new(subjects.cartesian_product(objects).filter_map(move |(a, b)| {
            let (left, right) = (&self.all[a], &self.all[b]);
            let holds = relation.any.iter().any(|allen| allen.holds(left.1, right.1, 0.0))
                && (!relation.is_proper || [left.1, right.1].iter().all(|span| span.start.time < span.end.time));
            holds.then(|| Ok([left.0.clone(), right.0.clone()]))
        }))
    }
}
