//! The methods that list, explain, search and measure.

use super::{
    Amendment, ClockView, Correction, Enriched, Evaluation, EventFilter, EventView, Explanation, Found, HomeView,
    Library, MatchingEvaluation, PhotoView, Preview, Search, Searched,
};
use crate::{contextualize::Matcher, corrections, enrichment::Seeded, evaluate, highlights, search};
use anyhow::Result;
use std::{ops::Range, path::Path};

impl Library {
    /// The events that pass a filter, in the order of the story: each before its sub-events.
    pub fn events(&self, filter: &EventFilter) -> Result<Vec<EventView>> {
        Ok(self.stored_story().events(filter)?.into_iter().map(EventView::from).collect())
    }

    /// Whether the library has more events than this. It counts no further.
    pub fn has_more_events_than(&self, count: usize) -> bool {
        self.stored_story().has_more_events_than(count)
    }

    /// The event with an IRI.
    pub fn event(&self, id: &str) -> Result<EventView> {
        self.stored_story().event(id).map(EventView::from)
    }

    /// The event with this IRI, identifier or label, or the innermost event of the photo with this path or file name.
    pub fn find_event(&self, wanted: &str) -> Result<EventView> {
        self.stored_story().find_event(wanted).map(EventView::from)
    }

    /// Explains an event, or the event of a photo. See [`Library::find_event`].
    pub fn explain(&self, wanted: &str) -> Result<Explanation> {
        let story = self.stored_story();
        story.explain(story.find_event(wanted)?, self.settings())
    }

    /// Every media file, in order of time. Those with none come last.
    pub fn photos(&self) -> Result<Vec<PhotoView>> {
        self.stored_story().photos()
    }

    /// The homes from which trips are told, by their first day.
    pub fn homes(&self) -> Result<Vec<HomeView>> {
        self.stored_story().homes(&corrections::stated_homes(&self.corrections()?), self.settings())
    }

    /// Each device's clock in each occasion.
    pub fn clocks(&self) -> Result<Vec<ClockView>> {
        self.stored_story().clocks()
    }

    /// The clocks that were found to be wrong, and corrected.
    pub fn repaired_clocks(&self) -> Result<Vec<ClockView>> {
        self.stored_story().repaired_clocks()
    }

    /// Every correction, oldest first.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        Correction::load(&self.workspace.folder)
    }

    /// The numbers, from 1, of the corrections whose photos are not in the library, and which so apply to nothing.
    pub fn idle_corrections(&self) -> Result<Vec<usize>> {
        Ok(corrections::idle(&self.corrections()?, &self.workspace.graph.records()?))
    }

    /// The files of the photos that pass a filter, in order of time.
    pub fn filtered_photos(&self, filter: &EventFilter) -> Result<Vec<PhotoView>> {
        self.stored_story().filtered_photos(filter)
    }

    /// The events and then the photos that a sentence asks for, at most `limit` of each.
    pub fn search(&self, sentence: &str, limit: usize) -> Result<Vec<Found>> {
        Ok(self.search_with(&Search { text: sentence.to_owned(), ..Search::default() }, 0..limit)?.found)
    }

    /// The same with further filters, and for any stretch of the ranks, which count from 0.
    pub fn search_with(&self, search: &Search, ranks: Range<usize>) -> Result<Searched> {
        search::search(&self.workspace, search, ranks)
    }

    /// At most `count` photos that tell an event, in order of time. It is named as for [`Library::find_event`].
    pub fn highlights(&self, event: &str, count: usize) -> Result<Vec<PhotoView>> {
        self.stored_story().some_photos(&highlights::of_event(&self.workspace, Some(event), count)?)
    }

    /// The correction that [`Library::correct`] would make, and what it would change.
    pub fn preview(&self, amendment: &Amendment) -> Result<Preview> {
        amendment.interpret(&self.workspace)
    }

    /// Adds `a` times as many photos as the seed folder has, from the other galleries of its occasion: the share `b` from
    /// sub-events that the seed has, and the rest from those that it missed.
    pub fn enrich(&self, seed: &Path, a: f64, b: f64) -> Result<Enriched> {
        self.enrich_by(seed, a, b, None)
    }

    /// As [`Library::enrich`], with a chosen method of matching.
    pub fn enrich_by(&self, seed: &Path, a: f64, b: f64, matcher: Option<Matcher>) -> Result<Enriched> {
        self.enrich_in(None, seed, a, b, matcher)
    }

    /// As [`Library::enrich_by`], within an occasion that is named as for [`Library::find_event`].
    pub fn enrich_in(
        &self,
        occasion: Option<&str>,
        seed: &Path,
        a: f64,
        b: f64,
        matcher: Option<Matcher>,
    ) -> Result<Enriched> {
        Seeded::of_folder(&self.workspace, seed, occasion, matcher)?.enrich(a, b)
    }

    /// Tells the story afresh, without storing it, and measures it. The ablations add the paper's baselines, the method
    /// without each kind of evidence, and without each weight, and what ten corrections teach it.
    pub fn evaluate(&self, truth: &Path, ablations: bool) -> Result<Vec<Evaluation>> {
        evaluate::evaluate(&self.workspace, truth, ablations)
    }

    /// Measures matching and enrichment on the occasion that the truth table labels most. `matchers` replace
    /// the usual thresholds of their methods, and the first of them is used to enrich.
    pub fn evaluate_matching(&self, truth: &Path, matchers: &[Matcher]) -> Result<MatchingEvaluation> {
        evaluate::evaluate_matching(&self.workspace, truth, matchers)
    }
}
