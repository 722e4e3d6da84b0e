//! What sources are asked about, and what is known so far.

use crate::model::{Fact, Fix, Place, PositionSource, Shot, Span, Term};
use chrono::{DateTime, FixedOffset};
use std::sync::Arc;

/// What came of asking a source. A later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// The stop lies outside what the source knows about.
    #[strum(serialize = "not covered")]
    NotCovered,
    /// The source knows the area and the time, and has nothing.
    Empty,
    /// The source could not be asked, so its silence means nothing.
    Failed,
    /// The source gave something.
    Answered,
}

/// One source having been asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inquiry {
    /// The source.
    pub source: Term,
    /// What came of it.
    pub outcome: Outcome,
}

impl Inquiry {
    /// Adds it to a list that keeps each source's best outcome.
    pub fn merge_into(&self, inquiries: &mut Vec<Self>) {
        match inquiries.iter_mut().find(|inquiry| inquiry.source == self.source) {
            Some(inquiry) => inquiry.outcome = inquiry.outcome.max(self.outcome),
            None => inquiries.push(self.clone()),
        }
    }
}

/// Photos of one device that are close in time and space. Context belongs to stops, not to photos.
#[derive(Clone, Debug)]
pub struct Stop {
    /// Its shots, in order.
    pub shots: Vec<usize>,
    /// From the first to the last.
    pub span: Option<Span>,
    /// Their positions.
    pub fixes: Vec<Fix>,
    /// Their pooled position: from measured fixes if there are any, else from borrowed ones, else from wide ones.
    pub fix: Option<Fix>,
    /// Whether that position is borrowed, and so says nothing that its lenders do not.
    pub is_borrowed: bool,
    /// Whether a track gave any of the positions.
    pub is_tracked: bool,
    /// The places within reach, before any is judged.
    pub nearby: Vec<Arc<Place>>,
    /// What is known.
    pub facts: Vec<Fact>,
    /// The sources that were asked, in order.
    pub inquiries: Vec<Inquiry>,
}

impl Stop {
    /// A stop of which only its photos are known.
    pub fn new(shots: &[Shot], members: Vec<usize>) -> Self {
        let all = || members.iter().map(|&index| &shots[index]);
        let fixes: Vec<_> = all().filter_map(Shot::fix).collect();
        let measured: Vec<_> = all()
            .filter_map(|shot| shot.located)
            .filter(|located| located.source.is_measured())
            .map(|located| located.fix)
            .collect();
        let rough: Vec<_> = all().filter_map(|shot| shot.rough).collect();
        Self {
            span: Span::of(all().filter_map(|shot| shot.time)),
            fix: Fix::pooled(&measured).or_else(|| Fix::pooled(&fixes)).or_else(|| Fix::pooled(&rough)),
            is_borrowed: measured.is_empty() && !fixes.is_empty(),
            is_tracked: all().filter_map(|shot| shot.located).any(|located| located.source == PositionSource::Track),
            fixes,
            shots: members,
            nearby: Vec::new(),
            facts: Vec::new(),
            inquiries: Vec::new(),
        }
    }

    /// The middle of its span.
    pub fn moment(&self) -> Option<DateTime<FixedOffset>> {
        self.span.map(|span| span.start.time + span.interval().duration() / 2)
    }

    /// Adds a fact, or raises the confidence of the same one. True if it is new.
    pub fn learn(&mut self, fact: Fact) -> bool {
        let is_same = |old: &&mut Fact| {
            old.descriptor.kind == fact.descriptor.kind
                && old.descriptor.value == fact.descriptor.value
                && old.about.id() == fact.about.id()
        };
        match self.facts.iter_mut().find(is_same) {
            Some(old) if old.confidence() < fact.confidence() => *old = fact,
            Some(_) => {}
            None => {
                self.facts.push(fact);
                return true;
            }
        }
        false
    }

    /// Notes what came of asking a source.
    pub fn note(&mut self, source: &Term, outcome: Outcome) {
        Inquiry { source: source.clone(), outcome }.merge_into(&mut self.inquiries);
    }
}
