//! Turns a source's answers into places, calendar entries and descriptors.

use super::{Entry, leads::Lead};
use crate::{
    graph::terms,
    lang::Range,
    model::{About, Appointment, Fact, Metres, Place, Position, PublicDetails, Term, Value, lore},
    ontology::Ontology,
    sources::{Stop, ask::Answer, index::Feature, privacy},
};
use geo::{Geometry, InteriorPoint};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use std::sync::Arc;

/// Photos this far from where an entry takes place are not of it.
const ELSEWHERE: Metres = Metres(5_000.0);

impl Entry {
    /// Makes each newly found feature a place, once, if the source gives places.
    pub(super) fn build_places<'a>(&mut self, ontology: &Ontology, leads: impl Iterator<Item = &'a Lead>) {
        let Some((_, range)) = self.source.outputs.iter().find(|(kind, _)| kind == lore::place) else { return };
        for lead in leads {
            let Some(at) = lead.feature else { continue };
            let build =
                || place(ontology, range, &self.index.features[at], self.answers[&lead.row].as_ref()?).map(Arc::new);
            self.places.entry(at).or_insert_with(build);
        }
    }

    /// Says so if an answer holds a value that its descriptor type does not have.
    pub(super) fn misfit(&self, ontology: &Ontology, answer: &Answer) -> Option<String> {
        self.source.outputs.iter().find_map(|(kind, range)| {
            let mut texts = answer.values(kind.name()).into_iter().map(terms::text);
            let text = texts.find(|text| value(ontology, range, text).is_none())?;
            let wanted = match range {
                Range::Terms(terms) => {
                    let likeness = |term: &&Term| strsim::jaro(&term.name().to_lowercase(), &text.to_lowercase());
                    format!("class such as {}", terms.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?)
                }
                _ => "number".to_owned(),
            };
            Some(format!("gave `{text:.60}` for ?{kind}, which takes a {wanted}; such values are left out"))
        })
    }

    /// Adds an answer to a stop. `None` if it held nothing, otherwise whether any of it was new.
    pub(super) fn learn(&self, ontology: &Ontology, stop: &mut Stop, lead: &Lead, answer: &Answer) -> Option<bool> {
        let confidence = self.source.reliability * lead.confidence;
        let mut learnt = None;
        for (kind, range) in &self.source.outputs {
            if kind == lore::place {
                if let Some(place) = lead.feature.and_then(|at| self.places[&at].clone()) {
                    stop.nearby.push(place);
                    learnt = learnt.or(Some(false));
                }
                continue;
            }
            let mut about = lead.about.clone();
            if let (true, Some(at)) = (kind == lore::entry, lead.feature) {
                let Some(entry) = appointment(&self.index.features[at], stop, answer) else { continue };
                about = About::Entry(Arc::new(entry));
            }
            for value in
                answer.values(kind.name()).into_iter().filter_map(|term| value(ontology, range, terms::text(term)))
            {
                let is_new =
                    stop.learn(Fact { about: about.clone(), ..Fact::new(kind, value, confidence, &self.source.term) });
                learnt = Some(is_new || learnt == Some(true));
            }
        }
        learnt
    }
}

/// A value of the range. A class may be given by its IRI, or by its name or label as a table would have it.
fn value(ontology: &Ontology, range: &Range, text: &str) -> Option<Value> {
    match range {
        Range::Terms(terms) => {
            let is_named = |term: &&Term| {
                [term.name(), ontology.label(term)].iter().any(|name| name.eq_ignore_ascii_case(text.trim()))
            };
            terms
                .iter()
                .find(|term| term.iri() == text)
                .or_else(|| terms.iter().find(is_named))
                .cloned()
                .map(Value::Term)
        }
        Range::Number(_) => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number),
        Range::Text => Some(Value::Text(text.into())),
    }
}

fn position(feature: &Feature) -> Option<Position> {
    let point = feature.geometry.as_ref()?.interior_point()?;
    Position::new(point.y(), point.x())
}

fn place(ontology: &Ontology, range: &Range, feature: &Feature, answer: &Answer) -> Option<Place> {
    let named =
        answer.values("place").into_iter().filter_map(|term| match value(ontology, range, terms::text(term))? {
            Value::Term(category) => Some(category),
            _ => None,
        });
    let named = named.sorted().dedup().collect_vec();
    let is_finest = |category: &&Term| !named.iter().any(|other| other != *category && ontology.is_a(other, category));
    let categories = named.iter().filter(is_finest).cloned().collect_vec();
    Some(Place {
        id: Term::new(feature.iri.as_str()),
        name: answer.text("name").map(String::from),
        translation: answer.text("translation").map(String::from),
        wikidata: answer.text("wikidata").and_then(|iri| NamedNode::new(iri).ok()).map(|iri| Term::new(iri.as_str())),
        categories: Some(categories).filter(|categories| !categories.is_empty())?,
        position: position(feature)?,
        outline: match feature.geometry.clone()? {
            Geometry::Polygon(outline) => Some(outline.into()),
            Geometry::MultiPolygon(outline) => Some(outline),
            _ => None,
        },
        notability: answer
            .text("notability")
            .and_then(|text| text.parse::<f64>().ok())
            .filter(|number| number.is_finite())
            .map_or(0.0, |number| number.clamp(0.0, 1.0)),
    })
}

fn appointment(feature: &Feature, stop: &Stop, answer: &Answer) -> Option<Appointment> {
    let position = position(feature);
    if position
        .zip(stop.fix)
        .is_some_and(|(position, fix)| position.distance(fix.position).0 > ELSEWHERE.0 + fix.accuracy().0)
    {
        return None;
    }
    let title = answer.text("entry")?;
    let location = answer.text("location");
    let place = location.and_then(privacy::place);
    let has_way_to_join = || {
        answer.text("joinable") == Some("true")
            || privacy::mentions_call(title)
            || location.is_some_and(privacy::has_joining_link)
    };
    // Calendars attach a link to any entry with guests, so one that names a place is held there.
    let is_call = location.is_some_and(privacy::mentions_call) || (place.is_none() && has_way_to_join());
    let is_public =
        answer.values("access").into_iter().all(|access| terms::text(access).eq_ignore_ascii_case("public"));
    let people = answer.values("person").into_iter().filter_map(|person| privacy::name(terms::text(person)));
    Some(Appointment {
        id: Term::new(feature.iri.as_str()),
        title: title.to_owned(),
        interval: feature.interval_for(stop.span?)?,
        location: location.map(String::from),
        position,
        is_call: is_call && position.is_none(),
        public: is_public.then(|| PublicDetails {
            title: privacy::title(title),
            place,
            participants: people.collect(),
        }),
    })
}
