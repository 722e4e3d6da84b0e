//! A story as RDF: tags as instances of the ontology's classes, with their evidence.

use super::{Cluster, Event, Occasion, Story, Tagging, occasions::legs, relations::relations};
use crate::{
    graph::{
        Quads, Record, Statements,
        terms::{self, AS_WKT, DERIVED_FROM, HAS_GEOMETRY, HYPOTHESES, iri, minted, part, score, thousandths},
    },
    model::{self, Descriptor, Fact, Place, Span, Value, lore},
};
use itertools::Itertools;
use oxigraph::model::{Literal, NamedNode, Term, vocab::rdf};
use std::collections::BTreeMap;

/// A weaker descriptor decided nothing, and is not stored.
const WORTH_KEEPING: f64 = 0.1;
const CONCEPTS_KEPT: usize = 3;

/// The statements of one root event.
#[derive(Debug)]
pub struct Recorded {
    /// The root's IRI.
    pub root: NamedNode,
    /// What belongs to this root alone.
    pub quads: Quads,
    /// Places and people, by IRI. Other roots may state them too.
    pub shared: BTreeMap<NamedNode, Quads>,
    /// Each shot with its innermost event.
    pub witnesses: Vec<(usize, NamedNode)>,
    /// Each shot with its cluster.
    pub members: Vec<(usize, NamedNode)>,
}

/// How an occasion stands to others.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// The occasion that it lies in.
    pub within: Option<NamedNode>,
    /// The photos of the occasions that lie in it.
    pub guests: usize,
    /// Their times.
    pub span: Option<Span>,
}

/// The IRI that an occasion's story will have. Ordinary days have none.
pub fn occasion_iri(occasion: Occasion) -> Option<NamedNode> {
    Some(mint(occasion, "event", occasion.domain.root.as_ref()?.iri(), 0..occasion.shots.len()))
}

/// Records one root of a story.
pub fn record(occasion: Occasion, story: &Story, root: &Event, setting: &Setting) -> Recorded {
    let id = mint(occasion, "event", root.class.iri(), root.all_shots());
    let out = Recorded {
        root: id,
        quads: Quads::default(),
        shared: BTreeMap::new(),
        witnesses: Vec::new(),
        members: Vec::new(),
    };
    let mut recorder = Recorder { occasion, story, out };
    let id = recorder.event(root, setting.within.as_slice(), setting);
    let months = root
        .span
        .into_iter()
        .chain(setting.span)
        .reduce(Span::union)
        .map(|span| terms::months(span.start.time.date_naive(), span.end.time.date_naive()));
    recorder.out.quads.about(&id).each("month", months.into_iter().flatten());
    recorder.legs(&id, root);
    recorder.out
}

/// An IRI from the photos, so that the same photos give the same graph wherever they lie.
fn mint(occasion: Occasion, kind: &str, salt: &str, shots: impl Iterator<Item = usize>) -> NamedNode {
    let ids = shots.map(|shot| occasion.shots[shot].photo.id).sorted().flat_map(|id| id.0.to_le_bytes());
    minted(kind, ids.chain(salt.bytes()).collect_vec())
}

struct Recorder<'a> {
    occasion: Occasion<'a>,
    story: &'a Story,
    out: Recorded,
}

impl Recorder<'_> {
    fn event(&mut self, event: &Event, ancestors: &[NamedNode], setting: &Setting) -> NamedNode {
        let Occasion { ontology, shots, .. } = self.occasion;
        let id = mint(self.occasion, "event", event.class.iri(), event.all_shots());
        let devices = event.all_shots().map(|shot| &shots[shot].device).sorted().dedup().map(Record::device_iri);
        let mut about = self.out.quads.about(&id);
        about
            .each(rdf::TYPE, ontology.ancestors(&event.class).iter().map(iri))
            .add("class", iri(&event.class))
            .label(event.label.as_str())
            .each("parent", ancestors.last().cloned())
            .each("subeventOf", ancestors.iter().cloned())
            .values("size", [(event.all_shots().count() + setting.guests) as i64])
            .values("corrected", event.is_corrected.then_some(true))
            .each("contributor", devices)
            .values("townName", event.locality.town.as_deref())
            .values("regionName", event.locality.region.as_deref())
            .values("countryName", event.locality.country.as_deref());
        if let Some(span) = event.span.into_iter().chain(setting.span).reduce(Span::union) {
            let interval = part(&id, "time");
            timed(&mut about, span)
                .add("occursDuring", interval.clone())
                .values("zoneSource", (!span.is_zoned()).then_some("unknown"));
            self.out
                .quads
                .about(&interval)
                .a("Interval")
                .add("start", terms::zoned(span.start.time))
                .add("end", terms::zoned(span.end.time));
        }
        self.out.witnesses.extend(event.shots.iter().map(|&shot| (shot, id.clone())));
        if let Some(tag) = &event.tag {
            self.tagging(&id, tag, event);
        }
        let line = [ancestors, std::slice::from_ref(&id)].concat();
        let children = event.children.iter().map(|child| self.event(child, &line, &Setting::default())).collect_vec();
        for (order, child) in (1_i64..).zip(&children) {
            self.out.quads.about(child).values("order", [order]);
        }
        for (subject, name, object) in relations(&event.children) {
            self.out.quads.about(&children[subject]).add(name, children[object].clone());
        }
        id
    }

    /// A trip's legs stand beside its days, not above them, so that every occasion's tree has one shape.
    fn legs(&mut self, id: &NamedNode, root: &Event) {
        for (order, leg) in (1_i64..).zip(legs(self.occasion, root)) {
            let node = part(id, format!("leg{order:02}"));
            self.out.quads.about(id).add("leg", node.clone());
            timed(&mut self.out.quads.about(&node), leg.span)
                .a("Leg")
                .values("order", [order])
                .values("size", [leg.photos as i64])
                .values("townName", leg.locality.town.as_deref())
                .values("countryName", leg.locality.country.as_deref());
        }
    }

    fn tagging(&mut self, id: &NamedNode, tag: &Tagging, event: &Event) {
        let in_parts =
            event.children.iter().flat_map(|child| child.tag.iter().flat_map(|tag| &tag.clusters)).collect_vec();
        for at in &tag.clusters {
            let cluster = &self.story.clusters[*at];
            let node = mint(self.occasion, "cluster", "", cluster.shots.iter().copied());
            if !in_parts.contains(&at) {
                self.cluster(&node, cluster);
            }
            self.out.quads.about(id).add(DERIVED_FROM, node);
        }
        let mapped = tag.venue.as_ref().map(|place| self.place(place));
        let venue = mapped.or_else(|| tag.address.as_ref().map(|name| self.named("place", "Place", name)));
        let people = tag.participants.iter().map(|name| self.named("person", "Person", name)).collect_vec();
        let ambient = tag.ambient.iter().enumerate().map(|(at, descriptor)| {
            let node = part(id, format!("ambient{at}"));
            described(&mut self.out.quads.about(&node), descriptor);
            node
        });
        let ambient = ambient.collect_vec();
        let quads = &mut self.out.quads;
        quads
            .about(id)
            .each("occursAt", venue)
            .each("participant", people)
            .each("ambientConstraint", ambient)
            .each(DERIVED_FROM, tag.entry.as_ref().map(|entry| iri(&entry.id)))
            .values("latitude", tag.fix.map(|fix| rounded(fix.position.latitude)))
            .values("longitude", tag.fix.map(|fix| rounded(fix.position.longitude)))
            .add("plausibility", score(tag.plausibility))
            .add("confidence", score(tag.confidence));
        for (at, check) in tag.checks.iter().enumerate() {
            let node = part(id, format!("check{at:02}"));
            quads.about(id).add("check", node.clone());
            quads
                .about(&node)
                .values("constraint", [check.constraint.as_str()])
                .values("required", check.required.then_some(true))
                .add("support", score(check.verdict.support()))
                .values("evidence", Some(check.evidence.as_str()).filter(|text| !text.is_empty()))
                .each(DERIVED_FROM, check.sources.iter().map(iri));
        }
        // The same chain is asked about many events, so its links are shared.
        for (order, inquiry) in (1_i64..).zip(&tag.inquiries) {
            let node = minted("inquiry", format!("{order} {} {}", inquiry.source.iri(), inquiry.outcome));
            quads.about(id).add("inquiry", node.clone());
            self.out.shared.entry(node.clone()).or_insert_with(|| {
                let mut quads = Quads::default();
                quads
                    .about(&node)
                    .a("Inquiry")
                    .values("order", [order])
                    .add("source", iri(&inquiry.source))
                    .values("outcome", [inquiry.outcome.to_string()]);
                quads
            });
        }
        for (at, alternative) in tag.alternatives.iter().enumerate() {
            let node = part(id, format!("alternative{at:02}"));
            quads.within(HYPOTHESES, id).add("alternative", node.clone());
            quads
                .within(HYPOTHESES, &node)
                .add("class", iri(&alternative.class))
                .each("venue", alternative.venue.as_ref().map(|venue| iri(&venue.id)))
                .label(alternative.venue.as_ref().and_then(|venue| venue.name.as_deref()))
                .add("plausibility", score(alternative.plausibility))
                .add("confidence", score(alternative.confidence))
                .values("reason", alternative.reason.as_deref());
        }
    }

    fn cluster(&mut self, id: &NamedNode, cluster: &Cluster) {
        self.out.members.extend(cluster.shots.iter().map(|&shot| (shot, id.clone())));
        let scores = self
            .occasion
            .domain
            .prompts
            .iter()
            .zip(cluster.evidence.concepts.iter().flatten())
            .sorted_by(|a, b| b.1.total_cmp(a.1));
        let concepts = scores.take(CONCEPTS_KEPT).map(|(prompt, score)| {
            Fact::new(lore!("concept"), Value::Text(prompt.as_str().into()), (*score).into(), lore!("ImageModel"))
        });
        let concepts = concepts.collect_vec();
        // What merely repeats the map's data about a candidate venue stays in the map's graph.
        let is_kept = |fact: &&Fact| {
            fact.confidence() >= WORTH_KEEPING
                && ![lore!("placeName"), lore!("openingHours")].contains(&&fact.descriptor.kind)
        };
        let mut nodes = Vec::new();
        for fact in cluster.evidence.facts.iter().chain(&concepts).filter(is_kept) {
            let coverage =
                cluster.coverage.iter().find(|(kind, _)| *kind == fact.descriptor.kind).map(|(_, share)| *share);
            let subject = fact.about.id().filter(|_| fact.venue().is_none());
            fact.venue().map(|place| self.place(place));
            // Clusters in one town, or under one sky, share the descriptor that says so.
            let node = descriptor_iri(&fact.descriptor, coverage, subject);
            self.out.shared.entry(node.clone()).or_insert_with(|| {
                let mut quads = Quads::default();
                described(&mut quads.about(&node), &fact.descriptor)
                    .each("coverage", coverage.map(score))
                    .each("about", subject.map(iri));
                quads
            });
            nodes.push(node);
        }
        let mut about = self.out.quads.about(id);
        about.a("Cluster").values("size", [cluster.shots.len() as i64]).each("descriptor", nodes.into_iter().unique());
        about
            .each("start", cluster.span.map(|span| terms::zoned(span.start.time)))
            .each("end", cluster.span.map(|span| terms::zoned(span.end.time)));
        about
            .values("latitude", cluster.fix.map(|fix| rounded(fix.position.latitude)))
            .values("longitude", cluster.fix.map(|fix| rounded(fix.position.longitude)));
        for (at, (descriptor, reason)) in cluster.discarded.iter().enumerate() {
            let node = part(id, format!("discarded{at}"));
            self.out.quads.within(HYPOTHESES, id).add("discarded", node.clone());
            described(&mut self.out.quads.within(HYPOTHESES, &node), descriptor).values("reason", [reason.as_str()]);
        }
    }

    fn place(&mut self, place: &Place) -> NamedNode {
        let id = iri(&place.id);
        self.out.shared.entry(id.clone()).or_insert_with(|| {
            let (mut quads, shape) = (Quads::default(), minted("geometry", id.as_str()));
            quads
                .about(&id)
                .each(
                    rdf::TYPE,
                    place
                        .categories
                        .iter()
                        .flat_map(|category| self.occasion.ontology.ancestors(category))
                        .unique()
                        .map(iri),
                )
                .label(place.name.as_deref())
                .values("translation", place.translation.as_deref())
                .values("latitude", [place.position.latitude])
                .values("longitude", [place.position.longitude])
                .add(HAS_GEOMETRY, shape.clone());
            quads.about(&shape).add(AS_WKT, terms::geometry(&place.position.point()));
            quads
        });
        id
    }

    /// A person, or a place that only a calendar names.
    fn named(&mut self, kind: &str, class: &str, name: &str) -> NamedNode {
        let id = minted(kind, name);
        let mut quads = Quads::default();
        quads.about(&id).a(class).label(name);
        self.out.shared.insert(id.clone(), quads);
        id
    }
}

/// An IRI from all that is stated of a descriptor, with its numbers as they are rounded.
fn descriptor_iri(descriptor: &Descriptor, coverage: Option<f64>, subject: Option<&model::Term>) -> NamedNode {
    let Descriptor { kind, value, confidence, source } = descriptor;
    let (sort, text, number) = match value {
        Value::Term(term) => ("term", term.iri(), None),
        Value::Text(text) => ("text", &**text, None),
        Value::Number(number) => ("number", "", Some(tenths(*number))),
    };
    let mut key = [kind.iri(), source.iri(), subject.map_or("", model::Term::iri), sort, text].join(" ").into_bytes();
    for number in [number, Some(confidence.get()), coverage] {
        key.extend(number.map_or(f64::INFINITY, thousandths).to_le_bytes());
    }
    minted("descriptor", key)
}

fn tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

/// Degrees to about a tenth of a metre.
fn rounded(degrees: f64) -> f64 {
    (degrees * 1e6).round() / 1e6
}

fn timed<'s, 'q>(about: &'s mut Statements<'q>, span: Span) -> &'s mut Statements<'q> {
    about
        .add("start", terms::zoned(span.start.time))
        .add("end", terms::zoned(span.end.time))
        .add("localStart", terms::wall(span.start.time.naive_local()))
        .add("localEnd", terms::wall(span.end.time.naive_local()))
}

fn value(value: &Value) -> Term {
    match value {
        Value::Term(term) => iri(term).into(),
        Value::Number(number) => score(tenths(*number)).into(),
        Value::Text(text) => Literal::from(&**text).into(),
    }
}

fn described<'s, 'q>(about: &'s mut Statements<'q>, descriptor: &Descriptor) -> &'s mut Statements<'q> {
    about
        .a("Descriptor")
        .add("descriptorType", iri(&descriptor.kind))
        .add("value", value(&descriptor.value))
        .add("confidence", score(descriptor.confidence.get()))
        .add(DERIVED_FROM, iri(&descriptor.source))
}
