//! The planner: asks every source whose inputs are known, cheapest first, until nothing new is learnt.

mod answers;
mod bearing;
mod leads;
mod remote;

use super::{
    ContextKind, Dataset, Outcome, Stop,
    ask::{Answer, Row},
    declaration::{Data, Source},
    functions,
    index::Index,
    online::Online,
};
use crate::{
    graph::{
        Graph, Record,
        terms::{self, parse_position},
    },
    model::{DeviceId, Fix, Interval, Metres, Place, Shot, Span, Term, lore},
    ontology::Ontology,
};
use anyhow::Result;
use geo::Intersects;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Sources that feed each other new values for ever are stopped after this many passes.
const MOST_PASSES: usize = 8;
const STORE_BATCH: usize = 500;

/// A source, with its data and all that it has answered.
struct Entry {
    source: Source,
    datasets: Vec<Dataset>,
    index: Arc<Index>,
    /// `None` where asking failed.
    answers: FxHashMap<Row, Option<Answer>>,
    /// For a source of places: each feature as one, once it has been asked about.
    places: FxHashMap<usize, Option<Arc<Place>>>,
}

/// The bucket of data sources.
pub struct Bucket<'a> {
    graph: &'a Graph,
    ontology: &'a Ontology,
    online: Option<&'a Online>,
    entries: Vec<Entry>,
    /// Why sources failed.
    pub warnings: Vec<String>,
}

impl<'a> Bucket<'a> {
    /// Fills the bucket with the declared sources that have data. Endpoints are asked only when `online` is given.
    pub fn new(
        graph: &'a Graph,
        ontology: &'a Ontology,
        datasets: &[Dataset],
        online: Option<&'a Online>,
    ) -> Result<Self> {
        let with_data = |source: Source| {
            let is_own = |dataset: &&Dataset| match source.data {
                Data::Contexts(kind) => dataset.kind == kind,
                Data::File(_) => dataset.graph == source.graph(),
                Data::None | Data::Endpoint(_) => false,
            };
            let own = datasets.iter().filter(is_own).cloned().collect_vec();
            (!own.is_empty() || matches!(source.data, Data::None | Data::Endpoint(_))).then_some((source, own))
        };
        let sources = Source::all(ontology)?.into_iter().filter_map(with_data).collect_vec();
        // Only the user's own sources see the facts, so that none can change what a map or a calendar says.
        let data = |source: &Source, datasets: &[Dataset]| {
            (datasets.iter().map(|dataset| dataset.graph.clone()).collect_vec(), source.is_own())
        };
        let wanted = sources.iter().map(|(source, datasets)| data(source, datasets)).unique().collect_vec();
        let load = |(graphs, is_own): (Vec<NamedNode>, bool)| {
            let index = Index::load(graph, &graphs, ontology, if is_own { &ontology.facts } else { &[] })?;
            Ok(((graphs, is_own), Arc::new(index)))
        };
        let indexes: FxHashMap<_, _> = wanted.into_par_iter().map(load).collect::<Result<_>>()?;
        let entry = |(source, datasets): (Source, Vec<Dataset>)| {
            let index = indexes[&data(&source, &datasets)].clone();
            Entry { source, datasets, index, answers: FxHashMap::default(), places: FxHashMap::default() }
        };
        let entries = sources.into_iter().map(entry).collect();
        Ok(Self { graph, ontology, online, entries, warnings: Vec::new() })
    }

    /// Whether the source is in the bucket.
    pub fn has(&self, source: &Term) -> bool {
        self.entries.iter().any(|entry| entry.source.term == *source)
    }

    /// The descriptor types that the user's own sources take, besides the position and the moment.
    pub fn own_inputs(&self) -> Vec<Term> {
        let own = self.entries.iter().filter(|entry| entry.source.is_own() && !entry.is_primary());
        own.flat_map(|entry| entry.source.inputs.iter().cloned()).unique().collect()
    }

    /// Drops the answers that depend on a stop's position or moment, which never come again.
    pub fn forget(&mut self) {
        let is_fleeting = |entry: &&mut Entry| {
            ["position", "latitude", "longitude", "moment"].iter().any(|name| entry.source.question.binds(name))
        };
        self.entries.iter_mut().filter(is_fleeting).for_each(|entry| entry.answers = FxHashMap::default());
    }

    /// For each shot, the positions that the cheapest source with any has for its time and its device.
    pub fn locate(&mut self, shots: &[&Shot]) -> Vec<Vec<Fix>> {
        let mut offers = vec![Vec::new(); shots.len()];
        for at in 0..self.entries.len() {
            if !self.entries[at].source.gives(lore::position) {
                continue;
            }
            let rows_of = |shot: &&Shot| shot.instant().map(|instant| self.entries[at].rows_at(instant));
            let rows = shots.iter().map(|shot| rows_of(shot).unwrap_or_default()).collect_vec();
            self.ask(at, rows.iter().flatten());
            for ((fixes, rows), shot) in offers.iter_mut().zip(&rows).zip(shots) {
                if fixes.is_empty() {
                    let answers = rows.iter().filter_map(|row| self.entries[at].answers[row].as_ref());
                    fixes.extend(answers.filter_map(|answer| position_for(answer, &shot.device)));
                }
            }
        }
        offers
    }

    /// The calendar entries around a span that are shorter than a day, on its timeline and sorted.
    pub fn schedule(&self, span: Span) -> Vec<Interval> {
        let calendars = self.entries.iter().filter(|entry| entry.source.gives(lore::entry));
        let features = calendars
            .flat_map(|entry| entry.index.about(span.interval()).into_iter().map(|at| &entry.index.features[at]));
        features
            .filter_map(|feature| feature.interval_for(span))
            .filter(|interval| interval.duration().num_hours() < 23)
            .sorted()
            .dedup()
            .collect()
    }

    /// Asks about the stops until no source has anything to add. No source is asked twice with the same inputs.
    pub fn run(&mut self, stops: &mut [Stop]) {
        // A source need not look again until something that it takes as input has been learnt.
        let mut is_due = vec![true; self.entries.len()];
        for _ in 0..MOST_PASSES * self.entries.len() {
            let Some(at) = is_due.iter().position(|due| *due) else { return };
            is_due[at] = false;
            if self.consult(at, stops) {
                for (due, other) in is_due.iter_mut().zip(&self.entries) {
                    *due |= other.source.inputs.iter().any(|input| self.entries[at].source.gives(input));
                }
            }
        }
    }

    /// Asks one source about every stop. True if a new fact was learnt.
    fn consult(&mut self, at: usize, stops: &mut [Stop]) -> bool {
        let entry = &self.entries[at];
        // Positions are needed before there are stops, so `locate` has asked for them.
        if entry.source.gives(lore::position) {
            for stop in stops.iter_mut().filter(|stop| stop.is_tracked || stop.fix.is_none()) {
                stop.note(&entry.source.term, if stop.is_tracked { Outcome::Answered } else { Outcome::NotCovered });
            }
            return false;
        }
        let is_done = |stop: &Stop| {
            entry.is_primary() && stop.inquiries.iter().any(|inquiry| inquiry.source == entry.source.term)
        };
        let leads: Vec<_> = stops.par_iter().map(|stop| if is_done(stop) { None } else { entry.leads(stop) }).collect();
        self.ask(at, leads.iter().flatten().flatten().map(|lead| &lead.row));
        let (entry, ontology) = (&mut self.entries[at], self.ontology);
        entry.build_places(ontology, leads.iter().flatten().flatten());
        let entry = &*entry;
        let learn = |(stop, leads): (&mut Stop, Option<Vec<leads::Lead>>)| {
            let Some(leads) = leads else { return false };
            let (mut outcome, mut is_new) = (entry.silence(stop), false);
            for lead in leads {
                match &entry.answers[&lead.row] {
                    Some(answer) => {
                        let learnt = entry.learn(ontology, stop, &lead, answer);
                        outcome = learnt.map_or(outcome, |_| Outcome::Answered);
                        is_new |= learnt == Some(true);
                    }
                    None => outcome = outcome.max(Outcome::Failed),
                }
            }
            stop.note(&entry.source.term, outcome);
            is_new
        };
        stops.par_iter_mut().zip(leads).map(learn).reduce(|| false, |a, b| a | b)
    }

    /// Gets the answers that are not yet known, in batches.
    fn ask<'r>(&mut self, at: usize, rows: impl Iterator<Item = &'r Row>) {
        let entry = &self.entries[at];
        let rows = rows.filter(|row| !entry.answers.contains_key(*row)).unique().cloned().collect_vec();
        let replies: Vec<(Vec<Row>, Result<Vec<Answer>>)> = match &entry.source.data {
            Data::Endpoint(address) => remote::ask(self.graph, self.online, &entry.source, address, rows),
            _ => {
                let ask =
                    |batch: &[Row]| entry.source.question.ask_data(batch, &entry.index.data, functions::evaluator());
                rows.par_chunks(STORE_BATCH).map(|batch| (batch.to_vec(), ask(batch))).collect()
            }
        };
        let (entry, ontology) = (&mut self.entries[at], self.ontology);
        let name = ontology.label(&entry.source.term);
        for (batch, reply) in replies {
            let fault = match &reply {
                Err(error) => Some(format!("failed: {error:#}")),
                Ok(answers) => answers.iter().find_map(|answer| entry.misfit(ontology, answer)),
            };
            let opening = format!("the source \"{name}\" ");
            // One fault of a source usually explains its others.
            if !self.warnings.iter().any(|warning| warning.starts_with(&opening)) {
                self.warnings.extend(fault.map(|fault| opening + &fault));
            }
            let mut answers = reply.unwrap_or_default().into_iter();
            entry.answers.extend(batch.into_iter().map(|row| (row, answers.next())));
        }
    }
}

/// The position in an answer, unless that names the devices that it is for, and this is none of them.
fn position_for(answer: &Answer, device: &DeviceId) -> Option<Fix> {
    let devices = answer.values("lentTo");
    let own = Record::device_iri(device);
    if !devices.is_empty() && !devices.iter().any(|named| terms::text(named) == own.as_str()) {
        return None;
    }
    let error = answer.text("error").and_then(|error| error.parse().ok()).map(Metres);
    Some(Fix { position: parse_position(answer.text("position")?)?, error })
}

impl Entry {
    /// Whether it takes only a stop's position and moment, which never change.
    fn is_primary(&self) -> bool {
        self.source.inputs.iter().all(|input| input == lore::position || input == lore::moment)
    }

    fn covers(&self, stop: &Stop) -> bool {
        let point = stop.fix.map(|fix| fix.position.point());
        self.source.area.as_ref().zip(point).is_none_or(|(area, point)| area.intersects(&point))
            && stop.moment().is_none_or(|moment| self.source.days.contains(&moment.date_naive()))
    }

    /// What it means if the source has nothing for a stop.
    fn silence(&self, stop: &Stop) -> Outcome {
        let (point, day) =
            (stop.fix.map(|fix| fix.position.point()), stop.moment().map(|moment| moment.to_utc().date_naive()));
        // There is always some weather, so records that have none do not reach that far.
        let knows = |dataset: &Dataset| {
            dataset.kind != ContextKind::Weather && dataset.bounds.as_ref().is_none_or(|areas| areas.hold(point, day))
        };
        let has_area = self.datasets.is_empty() || self.datasets.iter().any(knows);
        if self.datasets.iter().any(|dataset| dataset.failed.hold(point, day)) {
            Outcome::Failed
        } else if self.covers(stop) && has_area {
            Outcome::Empty
        } else {
            Outcome::NotCovered
        }
    }
}
