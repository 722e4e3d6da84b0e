//! Sound clusters: the optical subtrees of each stop, cut where the photos' descriptors agree.

use super::{
    Occasion,
    consistency::{Discarded, Reconciler},
    filter::Filtering,
    observed::{Evidence, pool},
    pixels::{likeness, mean_concepts},
};
use crate::{
    cluster::{Dendrogram, Method, OpticalDistance, Paths},
    model::{Fact, Fix, Photo, Shot, Span, Term, Value, lore},
    sources::Stop,
    vision::Embedding,
};
use itertools::Itertools;
use rayon::prelude::*;

/// The share of the photos with a value that must agree on it.
const AGREEMENT: f64 = 0.8;
/// Fewer photos than this are not split by their optics: one flash shot is no new event.
const FEWEST_TO_SPLIT: usize = 4;
/// Consecutive pictures that are less alike than this may show different things.
const SAME_SCENE: f64 = 0.85;

/// Consecutive photos of one stop whose descriptors agree.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// Its stop.
    pub stop: usize,
    /// Its shots, in order.
    pub shots: Vec<usize>,
    /// From the first to the last.
    pub span: Option<Span>,
    /// Its stop's pooled position.
    pub fix: Option<Fix>,
    /// Its consistent descriptors.
    pub evidence: Evidence,
    /// For each type that single photos have, the share of them that have a value.
    pub coverage: Vec<(Term, f64)>,
    /// The descriptors that lost.
    pub discarded: Vec<Discarded>,
    /// The correction that fixes its event.
    pub pin: Option<usize>,
    /// What filtering did with it, if anything.
    pub filtering: Option<Filtering>,
    /// The mean of its pictures.
    pub look: Option<Embedding>,
}

impl Cluster {
    /// Its first shot, whose device and party are those of all.
    pub(super) fn first<'a>(&self, occasion: Occasion<'a>) -> &'a Shot<'a> {
        &occasion.shots[self.shots[0]]
    }

    /// Whether the two were taken by people who were in different places then.
    pub(super) fn is_apart_from(&self, other: &Self, occasion: Occasion, paths: &Paths) -> bool {
        let located = |cluster: &Self| {
            cluster.shots.iter().map(|&shot| &occasion.shots[shot]).find(|shot| shot.located.is_some())
        };
        self.fix.is_some()
            && other.fix.is_some()
            && located(self).zip(located(other)).is_some_and(|(a, b)| paths.are_apart(a, b))
    }
}

/// From the first photo of some clusters to the last.
pub fn span_of<'a>(clusters: &[Cluster], members: impl IntoIterator<Item = &'a usize>) -> Option<Span> {
    members.into_iter().filter_map(|&at| clusters[at].span).reduce(Span::union)
}

/// The sound clusters of all the stops, in their order.
pub fn sound_clusters(occasion: Occasion, stops: &[Stop], reserves: &[Vec<Fact>]) -> Vec<Cluster> {
    let (for_photos, for_clusters) = Reconciler::for_photos_and_clusters(occasion);
    let framings = occasion.ontology.descendants(lore::Framing);
    let framings = framings
        .into_iter()
        .filter_map(|framing| Some((occasion.ontology.inherited(&framing, lore::sceneCode)?, framing)))
        .collect_vec();
    let of_stop = |(at, stop): (usize, &Stop)| {
        let whole =
            Evidence { span: stop.span, fixes: thinned(&stop.fixes), photos: stop.shots.len(), ..Evidence::default() };
        let sun = stop.facts.iter().filter(|fact| fact.descriptor.kind == *lore::sun);
        let describe = |&shot: &usize| {
            let mut given = direct_facts(occasion.shots[shot].photo, &framings);
            given.extend(sun.clone().cloned());
            for_photos.reconcile(&whole, &given, &[]).0
        };
        let photos = stop.shots.iter().map(describe).collect_vec();
        let cluster = |range: std::ops::Range<usize>| {
            let (shots, photos) = (&stop.shots[range.clone()], &photos[range]);
            let mut given = pool(photos.iter().map(|facts| (1, &facts[..])));
            let covered = |kind: &Term| {
                photos.iter().filter(|facts| facts.iter().any(|fact| fact.descriptor.kind == *kind)).count()
            };
            let kinds = given.iter().map(|fact| &fact.descriptor.kind).unique();
            let coverage = kinds.map(|kind| (kind.clone(), covered(kind) as f64 / shots.len() as f64)).collect();
            given.extend(stop.facts.iter().filter(|fact| fact.descriptor.kind != *lore::sun).cloned());
            let pixels = occasion
                .pixels
                .iter()
                .flat_map(|pixels| shots.iter().map(move |&shot| (&pixels.embeddings[shot], &pixels.concepts[shot])));
            let mut evidence = Evidence {
                concepts: mean_concepts(pixels.clone().filter_map(|(_, scores)| Some((1, scores.as_deref()?)))),
                ..whole.clone()
            };
            let (facts, discarded) = for_clusters.reconcile(&evidence, &given, &reserves[at]);
            evidence.facts = facts;
            let span = Span::of(shots.iter().filter_map(|&shot| occasion.shots[shot].time));
            let look = Embedding::mean(pixels.filter_map(|(embedding, _)| embedding.as_ref()));
            Cluster {
                stop: at,
                shots: shots.to_vec(),
                span,
                fix: stop.fix,
                evidence,
                coverage,
                discarded,
                pin: occasion.pins.of(shots[0]),
                filtering: None,
                look,
            }
        };
        let cut_by_pins = |range: std::ops::Range<usize>| {
            let runs = stop.shots[range.clone()].chunk_by(|&a, &b| occasion.pins.are_alike(a, b));
            runs.scan(range.start, |end, run| Some(std::mem::replace(end, *end + run.len())..*end))
        };
        split(occasion, &stop.shots, &photos).into_iter().flat_map(cut_by_pins).map(cluster).collect_vec()
    };
    stops.par_iter().enumerate().flat_map_iter(of_stop).collect()
}

/// A stop is narrow, so a few of its fixes describe it.
fn thinned(fixes: &[Fix]) -> Vec<Fix> {
    fixes.iter().step_by(fixes.len().div_ceil(8).max(1)).copied().collect()
}

fn direct_facts(photo: &Photo, framings: &[(u16, Term)]) -> Vec<Fact> {
    let optics = &photo.optics;
    let text = |text: &String| Value::Text(text.as_str().into());
    // A flash lights the subject, and then the exposure says nothing about the scene.
    let exposure = optics.ev100().filter(|ev| optics.flash != Some(true) || *ev >= 12.0);
    let lighting = optics.flash.map(|fired| if fired { lore::Flash } else { lore::AvailableLight });
    let framing = framings.iter().find(|(code, _)| Some(*code) == optics.scene_capture_type);
    let values = (exposure.map(|ev| (lore::exposure, Value::Number(ev))).into_iter())
        .chain(lighting.map(|term| (lore::lighting, Value::Term(term.clone()))))
        .chain(optics.subject_distance.map(|distance| (lore::focus, Value::Number(distance.0))))
        .chain(framing.map(|(_, term)| (lore::framing, Value::Term(term.clone()))))
        .chain(photo.caption.iter().chain(&photo.keywords).map(|note| (lore::note, text(note))))
        .chain(photo.people.iter().map(|name| (lore::person, text(name))));
    values.map(|(kind, value)| Fact::new(kind, value, 1.0, lore::Exif)).collect()
}

/// The highest nodes of a stop's optical subtree that are sound. The paper's baselines have no subtree, but they too are
/// cut where the pictures change.
fn split(occasion: Occasion, shots: &[usize], photos: &[Vec<Fact>]) -> Vec<std::ops::Range<usize>> {
    if shots.len() == 1 {
        return std::iter::once(0..shots.len()).collect();
    }
    let optics = |shot: usize| &occasion.shots[shot].photo.optics;
    let optical = OpticalDistance::new(shots.iter().map(|&shot| optics(shot)));
    let gap = |pair: &[usize]| {
        let alike = occasion
            .pixels
            .and_then(|pixels| likeness(pixels.embeddings[pair[0]].as_ref(), pixels.embeddings[pair[1]].as_ref()));
        // Optical distances end at 1, so a change of picture always lies above them.
        if alike.is_some_and(|alike| alike < SAME_SCENE) {
            2.0
        } else {
            optical.between(optics(pair[0]), optics(pair[1]))
        }
    };
    let is_exclusive = |fact: &&Fact| {
        fact.descriptor.kind != *lore::lighting && occasion.ontology.is_flagged(&fact.descriptor.kind, lore::functional)
    };
    let values = |facts: &'_ Vec<Fact>| {
        facts
            .iter()
            .filter(is_exclusive)
            .map(|fact| (fact.descriptor.kind.clone(), fact.descriptor.value.clone()))
            .collect_vec()
    };
    let photos = photos.iter().map(values).collect_vec();
    let mut distinct: Vec<&(Term, Value)> = Vec::new();
    for value in photos.iter().flatten() {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    let counts =
        photos.iter().map(|values| distinct.iter().map(|value| usize::from(values.contains(value))).collect_vec());
    let tree = Dendrogram::new(counts, &shots.windows(2).map(gap).collect_vec(), |a, b| {
        a.iter().zip(b).map(|(a, b)| a + b).collect()
    });
    tree.highest(|node| {
        let agrees = |(kind, _): &&(Term, Value)| {
            let rivals =
                distinct.iter().zip(&node.summary).filter(|(other, _)| other.0 == *kind).map(|(_, count)| *count);
            rivals.clone().max().unwrap_or(0) as f64 >= AGREEMENT * rivals.sum::<usize>() as f64
        };
        let may_split = occasion.method == Method::StOcp && node.range.len() >= FEWEST_TO_SPLIT;
        node.height <= 1.0 && (!may_split || distinct.iter().all(agrees))
    })
}
