//! What to ask a source about one stop.

use super::Entry;
use crate::{
    graph::terms,
    model::{About, Fact, Instant, LocalTime, Metres, Position, Span, Value, ZoneSource, lore},
    sources::{
        ContextKind, Need, Stop,
        ask::{FEATURE, Row},
        declaration::Data,
        index::Feature,
    },
};
use chrono::{DateTime, DurationRound, FixedOffset, TimeDelta};
use geo::Geometry;
use itertools::Itertools;
use oxigraph::model::{Literal, Variable};
use spargebra::term::GroundTerm;

/// People arrive early and linger, so an entry still counts a little for this long.
const LINGER: TimeDelta = TimeDelta::minutes(20);
/// An entry longer than this says little about any one hour of it.
const LONG_ENTRY: TimeDelta = TimeDelta::hours(8);
/// A fix's error widens the search by at most this.
const WIDEST_SEARCH: f64 = 500.0;
/// Several inputs with many values each multiply; only so many combinations are asked.
const MOST_COMBINATIONS: usize = 64;
/// A stop is compared with at most so many of the small places around it.
const MOST_POINTS: usize = 2_000;

/// One asking.
pub struct Lead {
    pub row: Row,
    /// The feature that the indexes found.
    pub feature: Option<usize>,
    /// How far the inputs can be believed.
    pub confidence: f64,
    /// What the inputs are about, and so the outputs too.
    pub about: About,
}

impl Entry {
    /// `None` if the stop lacks one of the source's inputs.
    pub(super) fn leads(&self, stop: &Stop) -> Option<Vec<Lead>> {
        let source = &self.source;
        if (source.needs(lore::position) && stop.fix.is_none()) || (source.needs(lore::moment) && stop.span.is_none()) {
            return None;
        }
        let described = source.inputs.iter().filter(|input| ![lore::position, lore::moment].contains(input));
        let known = described
            .map(|input| stop.facts.iter().filter(|fact| fact.descriptor.kind == *input).collect_vec())
            .collect_vec();
        if known.iter().any(Vec::is_empty) {
            return None;
        }
        if !self.covers(stop) {
            return Some(Vec::new());
        }
        let features = if source.question.binds(FEATURE) { self.features(stop) } else { vec![(None, 1.0)] };
        let is_coherent = |facts: &Vec<&Fact>| facts.iter().filter_map(|fact| fact.about.id()).all_equal();
        let mut leads = Vec::new();
        for facts in known.into_iter().multi_cartesian_product().filter(is_coherent).take(MOST_COMBINATIONS) {
            let about = facts
                .iter()
                .map(|fact| &fact.about)
                .find(|about| about.id().is_some())
                .cloned()
                .unwrap_or(About::Photos);
            // What follows from a venue is conditional on it, so the venue's own confidence is left out.
            let weakest =
                facts.iter().filter(|fact| fact.venue().is_none()).map(|fact| fact.confidence()).fold(1.0, f64::min);
            for &(feature, fit) in &features {
                let row: Option<Row> = source
                    .question
                    .bound
                    .iter()
                    .map(|variable| self.value(variable.as_str(), stop, feature, &facts))
                    .collect();
                leads.extend(row.map(|row| Lead { row, feature, confidence: weakest * fit, about: about.clone() }));
            }
        }
        Some(leads)
    }

    /// The rows that ask for the position at an instant: one for each feature that holds it, if the query takes one.
    pub(super) fn rows_at(&self, instant: Instant) -> Vec<Row> {
        let time = LocalTime { time: instant.fixed_offset(), zone: ZoneSource::Tag };
        let span = Span { start: time, end: time };
        let row = |feature: Option<&Feature>| {
            let value = |variable: &Variable| match variable.as_str() {
                FEATURE => Some(feature?.iri.clone().into()),
                "moment" => self.moment(time.time),
                _ => None,
            };
            self.source.question.bound.iter().map(value).collect::<Option<Row>>()
        };
        if !self.source.question.binds(FEATURE) {
            return row(None).into_iter().collect();
        }
        let features = self.index.at(instant).into_iter().map(|at| &self.index.features[at]);
        let holds = |feature: &&Feature| feature.interval_for(span).is_some_and(|interval| interval.contains(instant));
        features.filter(holds).filter_map(|feature| row(Some(feature))).collect()
    }

    /// Exact fixes and times never leave the machine.
    fn is_remote(&self) -> bool {
        matches!(self.source.data, Data::Endpoint(_))
    }

    fn moment(&self, time: DateTime<FixedOffset>) -> Option<GroundTerm> {
        Some(terms::zoned(if self.is_remote() { time.duration_trunc(TimeDelta::days(1)).ok()? } else { time }).into())
    }

    fn value(&self, variable: &str, stop: &Stop, feature: Option<usize>, facts: &[&Fact]) -> Option<GroundTerm> {
        let coarse = |degrees: f64| if self.is_remote() { (degrees * 100.0).round() / 100.0 } else { degrees };
        let position = || {
            stop.fix.map(|fix| Position {
                latitude: coarse(fix.position.latitude),
                longitude: coarse(fix.position.longitude),
            })
        };
        Some(match variable {
            FEATURE => self.index.features[feature?].iri.clone().into(),
            "position" => terms::geometry(&position()?.point()).into(),
            "latitude" => Literal::from(position()?.latitude).into(),
            "longitude" => Literal::from(position()?.longitude).into(),
            "moment" => self.moment(stop.moment()?)?,
            _ => match &facts.iter().find(|fact| fact.descriptor.kind.name() == variable)?.descriptor.value {
                Value::Term(term) => terms::iri(term).into(),
                Value::Number(number) => Literal::from(*number).into(),
                Value::Text(text) => Literal::from(&**text).into(),
            },
        })
    }

    /// The features at the stop's place and time, each with how well it fits.
    fn features(&self, stop: &Stop) -> Vec<(Option<usize>, f64)> {
        let found = match (stop.fix.filter(|_| self.source.needs(lore::position)), stop.span) {
            (Some(fix), _) => {
                let reach = Metres(self.source.reach.0 + fix.accuracy().0.min(WIDEST_SEARCH));
                self.thinned(self.index.near(fix.position, reach), fix.position)
            }
            (None, Some(span)) => self.index.about(span.interval()),
            (None, None) => Vec::new(),
        };
        let fit = |feature| self.fit_in_space(stop, feature) * self.fit_in_time(stop, feature);
        found.into_iter().map(|at| (Some(at), fit(&self.index.features[at]))).filter(|(_, fit)| *fit > 0.0).collect()
    }

    /// Drops the furthest of the plain points, where a source of places has more than a stop could be at.
    fn thinned(&self, mut found: Vec<usize>, position: Position) -> Vec<usize> {
        if found.len() <= MOST_POINTS || !self.source.gives(lore::place) {
            return found;
        }
        let east = position.latitude.to_radians().cos();
        let squared = |at: usize| match &self.index.features[at] {
            Feature { geometry: Some(Geometry::Point(point)), reach: None, is_notable: false, .. } => {
                (point.y() - position.latitude).powi(2) + (east * (point.x() - position.longitude)).powi(2)
            }
            _ => 0.0,
        };
        let plain = found.iter().map(|&at| squared(at)).filter(|&squared| squared > 0.0);
        let furthest = plain.k_smallest_relaxed_by(MOST_POINTS, f64::total_cmp).next_back().unwrap_or(0.0);
        found.retain(|&at| squared(at) <= furthest);
        found
    }

    fn fit_in_space(&self, stop: &Stop, feature: &Feature) -> f64 {
        let Some((fix, shape)) = stop.fix.zip(feature.geometry.as_ref()) else { return 1.0 };
        // Places and entries are judged later, against their rivals and the venue.
        if self.source.gives(lore::place) || self.source.gives(lore::entry) {
            // Further features of a map are there only if another photo is near them, which must not matter here.
            let is_kept = || fix.position.distance_to(shape) <= feature.reach.unwrap_or(Need::NEAR);
            return f64::from(self.source.data != Data::Contexts(ContextKind::Map) || is_kept());
        }
        let beyond = fix.position.distance_to(shape).0 / (self.source.reach.0 + fix.accuracy().0);
        if beyond <= 1.0 { 1.0 - beyond * beyond / 2.0 } else { 0.0 }
    }

    fn fit_in_time(&self, stop: &Stop, feature: &Feature) -> f64 {
        let Some((span, moment)) = stop.span.zip(stop.moment()).filter(|_| feature.has_time()) else { return 1.0 };
        let Some(interval) = feature.interval_for(span) else { return 0.0 };
        let is_inside = interval.contains(moment.to_utc()) && (moment < interval.end || interval.start == interval.end);
        if !self.source.gives(lore::entry) {
            return f64::from(is_inside);
        }
        let is_long = interval.duration() > LONG_ENTRY;
        match (is_inside, is_long) {
            (true, false) => 1.0,
            (true, true) => 0.25,
            (false, false) => {
                0.6 * (1.0 - span.interval().gap(interval).as_seconds_f64() / LINGER.as_seconds_f64()).max(0.0)
            }
            (false, true) => 0.0,
        }
    }
}
