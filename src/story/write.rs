//! A narrative as RDF: tags as instances of the ontology's classes, with their evidence.

use super::cluster_tree::write_cluster_trees;
use crate::{
    graph::{
        Quads, Record, Statements,
        terms::{
            self, AS_WKT, DERIVED_FROM, GENERATED_BY, HAS_GEOMETRY, HYPOTHESES, SAME_AS, iri, minted, part, score,
            thousandths,
        },
    },
    model::{self, Descriptor, Fact, Place, Span, Value, lore},
    narrate::{
        Alternative, Check, Cluster, Event, Justification, Narrative, Occasion, Reason, Tagging, Whereabouts, concept,
        legs, relations,
    },
    reason::named,
    sources::{gazetteer::Destination, privacy},
};
use itertools::Itertools;
use oxigraph::model::{Literal, NamedNode, Term, vocab::rdf};
use std::collections::BTreeMap;

/// A weaker descriptor decided nothing, and is not stored.
const WORTH_KEEPING: f64 = 0.1;
const CONCEPTS_KEPT: usize = 3;

/// The statements of one root event.
#[derive(Debug)]
pub struct WrittenEvents {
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
pub struct Nesting {
    /// The occasion that it lies in.
    pub within: Option<NamedNode>,
    /// The photos of the occasions that lie in it.
    pub inner_photos: usize,
    /// Their times.
    pub span: Option<Span>,
    /// The IRI and the name of its series.
    pub series: Option<(NamedNode, String)>,
}

/// The IRI that an occasion's story will have. Ordinary days have none.
pub fn occasion_iri(occasion: Occasion) -> Option<NamedNode> {
    Some(mint(occasion, "event", occasion.domain.root.as_ref()?.iri(), 0..occasion.shots.len()))
}

/// Turns one root of a narrative into statements. An ordinary day has no justification.
pub fn write_events(
    occasion: Occasion,
    narrative: &Narrative,
    root: &Event,
    nesting: &Nesting,
    justification: Option<&Justification>,
    run: &NamedNode,
) -> WrittenEvents {
    let id = mint(occasion, "event", root.class.iri(), root.all_shots());
    let out = WrittenEvents {
        root: id,
        quads: Quads::default(),
        shared: BTreeMap::new(),
        witnesses: Vec::new(),
        members: Vec::new(),
    };
    let mut writer = EventWriter { occasion, narrative, run, clusters: BTreeMap::new(), out };
    let id = writer.event(root, nesting.within.as_slice(), nesting);
    let months = root
        .span
        .into_iter()
        .chain(nesting.span)
        .reduce(Span::union)
        .map(|span| terms::months(span.start.time.date_naive(), span.end.time.date_naive()));
    writer.out.quads.about(&id).each(lore::month, months.into_iter().flatten());
    writer.legs(&id, root);
    let clusters = writer.clusters.iter().map(|(&at, node)| (&narrative.clusters[at], node.clone())).collect_vec();
    write_cluster_trees(occasion, &id, &clusters, &mut writer.out.quads);
    // Everyone with a face tag is a person, also where the event is too vague to have participants.
    let tags = root.all_shots().flat_map(|shot| &occasion.shots[shot].photo.people).unique();
    tags.filter_map(|tag| privacy::name(tag)).for_each(|name| drop(writer.named("person", lore::Person, &name)));
    if let Some((series, name)) = &nesting.series {
        writer.out.quads.about(&id).add(lore::series, series.clone());
        writer.out.shared.entry(series.clone()).or_default().about(series).a(lore::Series).label(name.as_str());
    }
    if let Some(Whereabouts::Inferred(country)) = occasion.pins.whereabouts {
        let name = country.in_language(occasion.ontology.language.code());
        writer.out.quads.about(&id).values(lore::inferredCountry, [name]);
    }
    if let Some(justification) = justification {
        writer.justification(&id, justification);
    }
    writer.out
}

fn areas(occasion: Occasion, tag: &Tagging, event: &Event) -> Vec<&'static str> {
    let destination = occasion.domain.root.as_ref().and_then(|_| Destination::at(tag.fix?.position));
    let names = destination.into_iter().flat_map(|it| [Some(it.resort), it.region]).flatten();
    let stated = [event.locality.town.as_deref(), event.locality.region.as_deref()];
    let names = names.map(|names| names.in_language(occasion.ontology.language.code()));
    names.filter(|name| !stated.contains(&Some(name))).dedup().collect()
}

/// An IRI from the photos, so that the same photos give the same graph wherever they lie.
fn mint(occasion: Occasion, kind: &str, salt: &str, shots: impl Iterator<Item = usize>) -> NamedNode {
    let ids = shots.map(|shot| occasion.shots[shot].photo.id).sorted().flat_map(|id| id.0.to_le_bytes());
    minted(kind, ids.chain(salt.bytes()).collect_vec())
}

struct EventWriter<'a> {
    occasion: Occasion<'a>,
    narrative: &'a Narrative,
    run: &'a NamedNode,
    /// The IRIs of the clusters so far, by their index.
    clusters: BTreeMap<usize, NamedNode>,
    out: WrittenEvents,
}

impl EventWriter<'_> {
    fn event(&mut self, event: &Event, ancestors: &[NamedNode], nesting: &Nesting) -> NamedNode {
        let Occasion { ontology, shots, .. } = self.occasion;
        let id = mint(self.occasion, "event", event.class.iri(), event.all_shots());
        let devices = event.all_shots().map(|shot| &shots[shot].device).sorted().dedup().map(Record::device_iri);
        let mut about = self.out.quads.about(&id);
        about
            .each(rdf::TYPE, ontology.ancestors(&event.class).iter().map(iri))
            .add(lore::class, iri(&event.class))
            .label(event.label.as_str())
            .add(GENERATED_BY, self.run.clone())
            .each(lore::parent, ancestors.last().cloned())
            .each(lore::subeventOf, ancestors.iter().cloned())
            .values(lore::size, [(event.all_shots().count() + nesting.inner_photos) as i64])
            .values(lore::corrected, event.is_corrected.then_some(true))
            .each(lore::contributor, devices)
            .values(lore::townName, event.locality.town.as_deref())
            .values(lore::regionName, event.locality.region.as_deref())
            .values(lore::countryName, event.locality.country.as_deref());
        if let Some(span) = event.span.into_iter().chain(nesting.span).reduce(Span::union) {
            let interval = part(&id, "time");
            timed(&mut about, span)
                .add(lore::occursDuring, interval.clone())
                .values(lore::zoneSource, (!span.is_zoned()).then_some("unknown"));
            self.out
                .quads
                .about(&interval)
                .a(lore::Interval)
                .add(lore::start, terms::zoned(span.start.time))
                .add(lore::end, terms::zoned(span.end.time));
        }
        self.out.witnesses.extend(event.shots.iter().map(|&shot| (shot, id.clone())));
        if let Some(tag) = &event.tag {
            self.tagging(&id, tag, event);
        }
        let line = [ancestors, std::slice::from_ref(&id)].concat();
        let children = event.children.iter().map(|child| self.event(child, &line, &Nesting::default())).collect_vec();
        for (order, child) in (1_i64..).zip(&children) {
            self.out.quads.about(child).values(lore::order, [order]);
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
            self.out.quads.about(id).add(lore::leg, node.clone());
            timed(&mut self.out.quads.about(&node), leg.span)
                .a(lore::Leg)
                .values(lore::order, [order])
                .values(lore::size, [leg.photos as i64])
                .values(lore::townName, leg.locality.town.as_deref())
                .values(lore::countryName, leg.locality.country.as_deref());
        }
    }

    fn tagging(&mut self, id: &NamedNode, tag: &Tagging, event: &Event) {
        let in_parts =
            event.children.iter().flat_map(|child| child.tag.iter().flat_map(|tag| &tag.clusters)).collect_vec();
        for at in &tag.clusters {
            let cluster = &self.narrative.clusters[*at];
            let node = mint(self.occasion, "cluster", "", cluster.shots.iter().copied());
            if !in_parts.contains(&at) {
                self.cluster(&node, cluster);
                self.clusters.insert(*at, node.clone());
            }
            self.out.quads.about(id).add(DERIVED_FROM, node);
        }
        let mapped = tag.venue.as_ref().map(|place| self.place(place));
        let venue = mapped.or_else(|| tag.address.as_ref().map(|name| self.named("place", lore::Place, name)));
        let people = tag.participants.iter().map(|name| self.named("person", lore::Person, name)).collect_vec();
        let ambient = tag.ambient.iter().enumerate().map(|(at, descriptor)| {
            let node = part(id, format!("ambient{at}"));
            described(&mut self.out.quads.about(&node), descriptor);
            node
        });
        let ambient = ambient.collect_vec();
        self.out
            .quads
            .about(id)
            .values(lore::areaName, areas(self.occasion, tag, event))
            .each(lore::occursAt, venue)
            .each(lore::participant, people)
            .each(lore::ambientConstraint, ambient)
            .each(DERIVED_FROM, tag.entry.as_ref().map(|entry| iri(&entry.id)))
            .values(lore::latitude, tag.fix.map(|fix| rounded(fix.position.latitude)))
            .values(lore::longitude, tag.fix.map(|fix| rounded(fix.position.longitude)))
            .each(lore::coarserGranularity, tag.granularity.map(|[coarse, _]| score(coarse)))
            .each(lore::granularity, tag.granularity.map(|[_, fine]| score(fine)))
            .add(lore::plausibility, score(tag.plausibility))
            .add(lore::confidence, score(tag.confidence));
        // The same chain is asked about many events, so its links are shared.
        for (order, inquiry) in (1_i64..).zip(&tag.inquiries) {
            let node = minted("inquiry", format!("{order} {} {}", inquiry.source.iri(), inquiry.outcome));
            self.out.quads.about(id).add(lore::inquiry, node.clone());
            self.out.shared.entry(node.clone()).or_insert_with(|| {
                let mut quads = Quads::default();
                quads
                    .about(&node)
                    .a(lore::Inquiry)
                    .values(lore::order, [order])
                    .add(lore::source, iri(&inquiry.source))
                    .values(lore::outcome, [inquiry.outcome.to_string()]);
                quads
            });
        }
        // An event of one cluster has that cluster's descriptors, and so its checks need no further ones.
        let coverage = match tag.clusters[..] {
            [only] => &self.narrative.clusters[only].coverage[..],
            _ => &[],
        };
        self.ranking(id, &tag.checks, &tag.alternatives, coverage);
    }

    fn justification(&mut self, id: &NamedNode, justification: &Justification) {
        for (at, ground) in justification.grounds.iter().enumerate() {
            let node = part(id, format!("ground{at}"));
            self.out.quads.about(id).add(lore::ground, node.clone());
            self.out
                .quads
                .about(&node)
                .add(lore::groundType, iri(ground.kind()))
                .values(lore::groundValue, ground.value());
        }
        self.ranking(id, &justification.checks, &justification.alternatives, &[]);
    }

    fn ranking(
        &mut self,
        id: &NamedNode,
        checks: &[Check],
        alternatives: &[Alternative],
        coverage: &[(model::Term, f64)],
    ) {
        for (at, check) in checks.iter().enumerate() {
            let node = part(id, format!("check{at:02}"));
            let observations = self.descriptors(&check.observations, coverage);
            self.out.quads.about(id).add(lore::check, node.clone());
            self.out
                .quads
                .about(&node)
                .values(lore::constraint, [check.constraint.as_str()])
                .values(lore::required, check.required.then_some(true))
                .add(lore::support, score(check.verdict.support()))
                .each(lore::observation, observations)
                .each(DERIVED_FROM, check.sources.iter().map(iri));
        }
        for (at, alternative) in alternatives.iter().enumerate() {
            let node = part(id, format!("alternative{at:02}"));
            let observations = self.descriptors(alternative.reason.iter().flat_map(Reason::observations), coverage);
            self.out.quads.within(HYPOTHESES, id).add(lore::alternative, node.clone());
            self.out
                .quads
                .within(HYPOTHESES, &node)
                .add(lore::class, iri(&alternative.class))
                .each(lore::venue, alternative.venue.as_ref().map(|venue| iri(&venue.id)))
                .label(alternative.venue.as_ref().and_then(|venue| venue.name.as_deref()))
                .add(lore::plausibility, score(alternative.plausibility))
                .add(lore::confidence, score(alternative.confidence))
                .values(lore::reason, alternative.reason.as_ref().map(Reason::to_string))
                .each(lore::observation, observations);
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
        let concepts = scores.take(CONCEPTS_KEPT).map(|(prompt, score)| concept(prompt, *score)).collect_vec();
        // What merely repeats the map's data about a candidate venue stays in the map's graph.
        let is_kept = |fact: &&Fact| {
            fact.confidence() >= WORTH_KEEPING
                && ![lore::placeName, lore::openingHours].contains(&&fact.descriptor.kind)
        };
        let nodes = self.descriptors(cluster.evidence.facts.iter().chain(&concepts).filter(is_kept), &cluster.coverage);
        let mut about = self.out.quads.about(id);
        about.a(lore::Cluster).values(lore::size, [cluster.shots.len() as i64]).each(lore::descriptor, nodes);
        about.values(lore::filtering, cluster.filtering.map(|filtering| filtering.to_string()));
        about
            .each(lore::start, cluster.span.map(|span| terms::zoned(span.start.time)))
            .each(lore::end, cluster.span.map(|span| terms::zoned(span.end.time)));
        about
            .values(lore::latitude, cluster.fix.map(|fix| rounded(fix.position.latitude)))
            .values(lore::longitude, cluster.fix.map(|fix| rounded(fix.position.longitude)));
        for (at, (descriptor, reason)) in cluster.discarded.iter().enumerate() {
            let node = part(id, format!("discarded{at}"));
            self.out.quads.within(HYPOTHESES, id).add(lore::discarded, node.clone());
            described(&mut self.out.quads.within(HYPOTHESES, &node), descriptor)
                .values(lore::reason, [reason.as_str()]);
        }
    }

    /// The nodes of some descriptors. Clusters and events in one town, or under one sky, share the node that says so.
    fn descriptors<'f>(
        &mut self,
        facts: impl IntoIterator<Item = &'f Fact>,
        coverage: &[(model::Term, f64)],
    ) -> Vec<NamedNode> {
        let descriptor = |fact: &Fact| {
            let coverage = coverage.iter().find(|(kind, _)| *kind == fact.descriptor.kind).map(|(_, share)| *share);
            let subject = fact.about.id().filter(|_| fact.venue().is_none());
            fact.venue().map(|place| self.place(place));
            let node = descriptor_iri(&fact.descriptor, coverage, subject);
            self.out.shared.entry(node.clone()).or_insert_with(|| {
                let mut quads = Quads::default();
                described(&mut quads.about(&node), &fact.descriptor)
                    .each(lore::coverage, coverage.map(score))
                    .each(lore::about, subject.map(iri));
                quads
            });
            node
        };
        facts.into_iter().map(descriptor).unique().collect()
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
                .values(lore::translation, place.translation.as_deref())
                .values(lore::latitude, [place.position.latitude])
                .values(lore::longitude, [place.position.longitude])
                .each(SAME_AS, place.wikidata.as_ref().map(iri))
                .add(HAS_GEOMETRY, shape.clone());
            quads
                .about(&shape)
                .add(rdf::TYPE, named("geo:Geometry"))
                .add(AS_WKT, terms::geometry(&place.position.point()));
            quads
        });
        id
    }

    /// A person, or a place that only a calendar names.
    fn named(&mut self, kind: &str, class: &model::Term, name: &str) -> NamedNode {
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
        .add(lore::start, terms::zoned(span.start.time))
        .add(lore::end, terms::zoned(span.end.time))
        .add(lore::localStart, terms::wall(span.start.time.naive_local()))
        .add(lore::localEnd, terms::wall(span.end.time.naive_local()))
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
        .a(lore::Descriptor)
        .add(lore::descriptorType, iri(&descriptor.kind))
        .add(lore::value, value(&descriptor.value))
        .add(lore::confidence, score(descriptor.confidence.get()))
        .add(DERIVED_FROM, iri(&descriptor.source))
}
