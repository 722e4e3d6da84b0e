//! The narrative paper's measures, with segment F1 and venues beside them.

use super::{Label, Truth};
use crate::{
    model::{LocalTime, Span, Term, lore},
    narrate::{Event, Narrative, Occasion},
    sources::Outcome,
};
use itertools::Itertools;
use serde::Serialize;
use std::{collections::HashMap, hash::Hash};

/// A source that answers for less than this share of the photos is insufficient.
const SUFFICIENT: f64 = 0.3;

/// How well some stories match the truth. A measure is `None` where the truth has nothing to judge it by.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Measures {
    /// Of the photos given a class, those whose class is accepted. Miscellaneous is no answer.
    pub precision: Option<f64>,
    /// Of all photos, those whose class is accepted.
    pub recall: Option<f64>,
    /// Their harmonic mean.
    pub f1: Option<f64>,
    /// The photos whose class is not accepted, or that have none.
    pub errors: usize,
    /// The mean recall over classes.
    pub class_recall: Option<f64>,
    /// Equation 8: the mean over tags of their scores for type, place and time.
    pub correctness: Option<f64>,
    /// Equation 9: one less the mean error of the sources, weighted by the photos that each was asked about.
    pub context: Option<f64>,
    /// B-cubed F1 of the events against the true sub-events.
    pub segment_f1: Option<f64>,
    /// The mean over tags of the intersection over union of their time and their true sub-event's.
    pub time_overlap: Option<f64>,
    /// Photos given the right venue.
    pub venues_right: usize,
    /// Photos given another venue.
    pub venues_wrong: usize,
    /// Photos with a true venue that were given none.
    pub venues_unnamed: usize,
    /// For each event with a class: its confidence, and whether the class is right for most of its photos.
    pub confidences: Vec<(f64, bool)>,
}

/// A labelled photo and the tag that it got.
struct Judged<'a> {
    label: &'a Label,
    /// The outermost tag that holds it, and a number for that.
    tag: Option<(usize, &'a Event)>,
    /// The name of the innermost venue that it has.
    venue: Option<&'a str>,
    /// The classes of that tag and its parts, with their superclasses, in lower case.
    types: Vec<String>,
    /// The level of the tag over that of an accepted class that is finer than it.
    nearness: f64,
    time: Option<LocalTime>,
}

impl Judged<'_> {
    fn is_right(&self) -> bool {
        self.label.accept.iter().any(|class| self.types.contains(class))
    }

    fn is_answered(&self) -> bool {
        self.tag.is_some_and(|(_, tag)| tag.class != *lore::Miscellaneous)
    }

    /// `None` if the photo has no true venue, and `Some(None)` if it was given none.
    fn venue(&self) -> Option<Option<bool>> {
        self.label.venue.as_ref().map(|pattern| self.venue.map(|name| pattern.is_match(name).unwrap_or(false)))
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn harmonic(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    b.map(|b| a.filter(|a| a + b > 0.0).map_or(0.0, |a| 2.0 * a * b / (a + b)))
}

/// B-cubed F1 of (predicted group, true group) pairs.
fn b_cubed<A: Hash + Eq, B: Hash + Eq>(pairs: &[(A, B)]) -> Option<f64> {
    let (both, predicted, real) =
        (pairs.iter().counts(), pairs.iter().counts_by(|pair| &pair.0), pairs.iter().counts_by(|pair| &pair.1));
    let share = |of: &dyn Fn(&(A, B)) -> usize| mean(pairs.iter().map(|pair| both[pair] as f64 / of(pair) as f64));
    harmonic(share(&|pair| predicted[&pair.0]), share(&|pair| real[&pair.1]))
}

/// The labelled photos, and the outermost tags.
fn judged<'a>(told: &'a [(Occasion, Narrative)], truth: &'a Truth) -> (Vec<Judged<'a>>, Vec<&'a Event>) {
    let mut photos = Vec::new();
    let mut tags = Vec::new();
    for (occasion, story) in told {
        let mut found = vec![(None, Vec::<&Term>::new()); occasion.shots.len()];
        let mut venues = vec![None; occasion.shots.len()];
        for event in story.roots.iter().flat_map(Event::walk).filter(|event| event.tag.is_some()) {
            if let Some(name) = event.tag.as_ref().and_then(|tag| tag.venue.as_ref()?.name.as_deref()) {
                event.all_shots().for_each(|shot| venues[shot] = Some(name));
            }
            if event.all_shots().all(|shot| found[shot].0.is_none()) {
                event.all_shots().for_each(|shot| found[shot].0 = Some((tags.len(), event)));
                tags.push(event);
            }
            event.all_shots().for_each(|shot| found[shot].1.extend(occasion.ontology.ancestors(&event.class)));
        }
        for ((shot, (tag, types)), venue) in occasion.shots.iter().zip(found).zip(venues) {
            let Some(label) = truth.of(&shot.photo.path) else { continue };
            let classes = &occasion.domain.classes;
            let level = |at: usize| classes[at].level as f64;
            let kind = occasion.domain.kinds.iter().find(|kind| types.contains(&&classes[kind.class].term));
            let is_accepted = |at: &&usize| label.accept.contains(&classes[**at].term.name().to_lowercase());
            let finer = kind.and_then(|kind| Some(level(kind.class) / level(*kind.members.iter().find(is_accepted)?)));
            photos.push(Judged {
                label,
                tag,
                venue,
                types: types.iter().map(|class| class.name().to_lowercase()).collect(),
                nearness: finer.unwrap_or(0.0),
                time: shot.time,
            });
        }
    }
    (photos, tags)
}

/// Measures some told occasions.
pub fn measure(told: &[(Occasion, Narrative)], truth: &Truth) -> Measures {
    let (photos, tags) = judged(told, truth);
    let classed = photos.iter().filter(|photo| !photo.label.accept.is_empty()).collect_vec();
    let share_right =
        |photos: &mut dyn Iterator<Item = &&Judged>| mean(photos.map(|photo| f64::from(photo.is_right())));
    let (precision, recall) =
        (share_right(&mut classed.iter().filter(|photo| photo.is_answered())), share_right(&mut classed.iter()));
    let by_class =
        classed.iter().into_group_map_by(|photo| &photo.label.accept[0]).into_iter().sorted_by_key(|(class, _)| *class);
    let segments = photos.iter().enumerate().filter_map(|(at, photo)| {
        Some((photo.tag.map_or(tags.len() + at, |(tag, _)| tag), photo.label.segment.as_ref()?))
    });
    let by_tag = classed
        .iter()
        .copied()
        .filter(|photo| photo.is_answered())
        .into_group_map_by(|photo| photo.tag.map(|(tag, _)| tag));
    let by_tag = by_tag.into_iter().sorted_by_key(|(tag, _)| *tag).map(|(_, members)| members).collect_vec();
    let times = photos.iter().filter_map(|photo| Some((photo.label.segment.as_ref()?, Span::of(photo.time)?)));
    let spans = times.into_grouping_map().reduce(|a, _, b| a.union(b));
    let cues = by_tag.iter().map(|members| cues(members, &spans)).collect_vec();
    let claim = |members: &Vec<&Judged>| {
        Some((members[0].tag?.1.tag.as_ref()?.confidence, share_right(&mut members.iter())? >= 0.5))
    };
    let venues = photos.iter().filter_map(Judged::venue).counts();
    let count = |outcome| venues.get(&outcome).copied().unwrap_or_default();
    Measures {
        precision,
        recall,
        f1: harmonic(precision, recall),
        errors: classed.iter().filter(|photo| !photo.is_right()).count(),
        class_recall: mean(by_class.filter_map(|(_, members)| share_right(&mut members.into_iter()))),
        correctness: mean(cues.iter().map(|(correctness, _)| *correctness)),
        context: context(&tags),
        segment_f1: b_cubed(&segments.collect_vec()),
        time_overlap: mean(cues.iter().filter_map(|(_, overlap)| *overlap)),
        venues_right: count(Some(true)),
        venues_wrong: count(Some(false)),
        venues_unnamed: count(None),
        confidences: by_tag.iter().filter_map(claim).collect(),
    }
}

/// One tag's correctness, and how far its time overlaps that of its commonest true sub-event.
fn cues(members: &[&Judged], true_spans: &HashMap<&String, Span>) -> (f64, Option<f64>) {
    let kind = mean(members.iter().map(|photo| if photo.is_right() { 1.0 } else { photo.nearness }));
    // A wrong or missing name still earns the share that the paper gives to the right category.
    let place =
        mean(members.iter().filter_map(|photo| {
            Some(if photo.venue()? == Some(true) { 1.0 } else { f64::from(photo.is_right()) / 3.0 })
        }));
    let segment = members
        .iter()
        .filter_map(|photo| photo.label.segment.as_ref())
        .counts()
        .into_iter()
        .max_by_key(|(segment, count)| (*count, *segment));
    let real = segment.and_then(|(segment, _)| true_spans.get(segment).copied());
    let spans = members[0].tag.and_then(|(_, tag)| tag.span).zip(real);
    let time = spans.map(|(a, b)| f64::from(a.interval().gap(b.interval()).is_zero()));
    let overlap = spans.map(|(a, b)| {
        let (union, sum) = (a.union(b).interval().duration(), a.interval().duration() + b.interval().duration());
        if union.is_zero() { 1.0 } else { ((sum - union).as_seconds_f64() / union.as_seconds_f64()).max(0.0) }
    });
    (mean([kind, place, time].into_iter().flatten()).unwrap_or(0.0), overlap)
}

/// Equation 9.
fn context(tags: &[&Event]) -> Option<f64> {
    let asked = tags.iter().flat_map(|event| {
        event
            .tag
            .iter()
            .flat_map(|tag| &tag.inquiries)
            .map(|inquiry| (&inquiry.source, (inquiry.outcome, event.all_shots().count() as f64)))
    });
    let (mut error, mut total) = (0.0, 0.0);
    for outcomes in asked.into_group_map().into_values() {
        let photos: f64 = outcomes.iter().map(|(_, photos)| photos).sum();
        let answered =
            outcomes.iter().filter(|(outcome, _)| *outcome == Outcome::Answered).map(|(_, photos)| photos).sum::<f64>()
                / photos;
        error += match answered {
            0.0 => photos,
            ..SUFFICIENT => photos / 2.0,
            _ => 0.0,
        };
        total += photos;
    }
    (total > 0.0).then(|| 1.0 - error / total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lumping_two_equal_groups_together_halves_the_precision() {
        let f1 = b_cubed(&[(0, 'a'), (0, 'a'), (0, 'b'), (0, 'b')]).unwrap();
        assert!((f1 - 2.0 / 3.0).abs() < 1e-9);
    }
}
