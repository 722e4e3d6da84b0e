//! The few photos that tell an event: the owner's favourites first, then the best of each day, event and person.
//!
//! Decoding is dear, so the choice is made twice: by what the files say, for a shortlist, and then with its pictures.

use crate::{
    contextualize::{SHARP, significance},
    model::{LocalTime, MediaKind, PhotoId, Stars},
    pictures::{look, model_at_hand},
    story::{Listed, Role, Story, Tree},
    vision::{Embedding, Look},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::NaiveDate;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// How many there are unless the user says otherwise.
pub const USUAL_COUNT: usize = 24;
/// The shortlist has this many photos for each that is wanted, and this many besides.
const SHORTLIST: usize = 3;
const SPARE: usize = 9;
/// What counts for a photo. Four stars outweigh all else.
const STAR: f64 = 3.0;
const LOVED: Stars = Stars(4);
const SIGNIFICANCE: f64 = 0.4;
const SHARPNESS: f64 = 1.0;
const COLOURFULNESS: f64 = 0.3;
const TYPICALITY: f64 = 6.0;
/// What counts for the first photo of a day, of an event that is of no weight, and of a person. Later ones get less.
const DAY: f64 = 2.5;
const EVENT: f64 = 1.5;
const PERSON: f64 = 1.5;
/// Pictures with this cosine are near duplicates, and from the other on they begin to repeat each other.
const DUPLICATE: f32 = 0.95;
const ALIKE: f32 = 0.75;
const REPETITION: f64 = 3.0;

/// A photo that may be chosen.
#[derive(Clone)]
struct Candidate<'a> {
    photo: &'a Listed,
    /// Its event, passing over any part, and that event's weight.
    event: (Option<usize>, f64),
    merit: f64,
    look: Option<Look>,
}

/// What has been told so far, with the number of its photos.
#[derive(Default)]
struct Told<'a> {
    days: FxHashMap<Option<NaiveDate>, f64>,
    events: FxHashMap<Option<usize>, f64>,
    people: FxHashMap<&'a String, f64>,
}

/// The highlights of the event with an IRI or, without one, of each occasion and ordinary day.
pub fn of_event(workspace: &Workspace, event: Option<&str>, count: usize) -> Result<Vec<PhotoId>> {
    let story = Story::of(&workspace.graph);
    let tree = Tree::new(match event {
        Some(event) => story.events_within(story.find_event(event)?)?,
        None => story.events(&Default::default())?,
    });
    let photos = story.listed(&tree)?;
    let roots = (0..tree.events.len()).filter(|&at| tree.parent(at).is_none());
    let chosen = roots.map(|at| choose(workspace, &tree, Listed::within(&photos, &tree, at), count));
    chosen.flatten_ok().map_ok(|photo| photo.id).collect()
}

/// At most `count` of some photos, the best first. Blurred and rejected ones are taken only if there is no other.
pub fn choose<'a>(workspace: &Workspace, tree: &Tree, photos: &'a [Listed], count: usize) -> Result<Vec<&'a Listed>> {
    let candidates = candidates(tree, photos);
    let mut wanted = count.saturating_mul(SHORTLIST).saturating_add(SPARE);
    loop {
        let shortlist = with_pictures(workspace, pick(candidates.clone(), wanted))?;
        let least = least_sharpness(&shortlist);
        let is_sharp = |it: &Candidate| it.photo.rating >= Some(LOVED) || it.sharpness().is_none_or(|it| it >= least);
        let chosen = pick(shortlist.iter().filter(|it| is_sharp(it)).cloned().collect(), count);
        if chosen.len() == count || wanted >= candidates.len() {
            let chosen = if chosen.is_empty() { pick(shortlist, count) } else { chosen };
            return Ok(chosen.into_iter().map(|candidate| candidate.photo).collect());
        }
        wanted = wanted.saturating_mul(SHORTLIST);
    }
}

/// In fog, or among small copies, every picture is soft, and only one that is much softer than the rest is blurred.
fn least_sharpness(shortlist: &[Candidate]) -> f32 {
    let all = shortlist.iter().filter_map(Candidate::sharpness).sorted_by(f32::total_cmp).collect_vec();
    all.get(all.len() / 2).map_or(SHARP, |median| SHARP.min(median / 2.0))
}

fn candidates<'a>(tree: &Tree, photos: &'a [Listed]) -> Vec<Candidate<'a>> {
    let is_wanted = |photo: &&Listed| {
        matches!(photo.kind, MediaKind::Still | MediaKind::Raw) && photo.rating != Some(Stars::REJECTED)
    };
    let mut wanted = photos.iter().filter(is_wanted).collect_vec();
    if wanted.is_empty() {
        wanted.extend(photos);
    }
    wanted.sort_by_key(|photo| photo.time.map(LocalTime::instant));
    let instants = wanted.iter().filter_map(|photo| photo.time.map(LocalTime::instant)).collect_vec();
    let significances = std::iter::repeat_n(1.0, wanted.len() - instants.len()).chain(significance(&instants));
    let event = |photo: &Listed| tree.outward(photo.event?).find(|&at| tree.events[at].role != Role::Part);
    // People keep photographing what matters, so an event weighs its stretches of five minutes, and a burst once.
    let stretch = |photo: &Listed| photo.time.map(|time| time.instant().timestamp() / 300).ok_or(photo.id);
    let stretches = wanted.iter().map(|photo| (event(photo), stretch(photo))).unique().counts_by(|(event, _)| event);
    let candidate = |(photo, significance): (&'a Listed, f64)| {
        let at = event(photo);
        let named = at.map(|at| &tree.events[at]).map(|it| [it.place.is_some(), !it.is_miscellaneous()]);
        let weight = (stretches[&at] as f64).ln() + named.into_iter().flatten().map(f64::from).sum::<f64>() / 2.0;
        let stars = photo.rating.map_or(0.0, |stars| stars.0.into());
        Candidate { photo, event: (at, weight), merit: STAR * stars + SIGNIFICANCE * significance.ln(), look: None }
    };
    wanted.iter().copied().zip(significances).map(candidate).collect()
}

/// Adds what the pictures show. One that is unlike the rest, such as a close-up of a sign, tells little of the whole.
fn with_pictures<'a>(workspace: &Workspace, mut shortlist: Vec<Candidate<'a>>) -> Result<Vec<Candidate<'a>>> {
    let records: Vec<_> = shortlist.iter().map(|it| workspace.graph.record(it.photo.id)).try_collect()?;
    let photos = records.iter().map(|record| &record.photo).collect_vec();
    let looks = look(workspace, &photos, model_at_hand(workspace).as_ref())?;
    let mean = Embedding::mean(looks.iter().filter_map(|look| look.as_ref()?.embedding.as_ref()));
    for (candidate, look) in shortlist.iter_mut().zip(looks) {
        if let Some(Look { appearance, embedding }) = &look {
            let typicality = embedding.as_ref().zip(mean.as_ref()).map_or(0.0, |(own, mean)| own.cosine(mean));
            candidate.merit += SHARPNESS * f64::from(appearance.sharpness.min(0.8))
                + COLOURFULNESS * f64::from(appearance.histogram.entropy())
                + TYPICALITY * f64::from(typicality);
        }
        candidate.look = look;
    }
    Ok(shortlist)
}

/// Takes in turn the photo that adds most to those before it.
fn pick(mut left: Vec<Candidate>, count: usize) -> Vec<Candidate> {
    let (mut chosen, mut told) = (Vec::new(), Told::default());
    // For each photo that is left, its greatest cosine to a chosen one.
    let mut likenesses = vec![0.0_f32; left.len()];
    while chosen.len() < count {
        let repetition = |likeness: f32| REPETITION * f64::from(((likeness - ALIKE) / (DUPLICATE - ALIKE)).max(0.0));
        let open = left.iter().zip(&likenesses).enumerate().filter(|(_, (_, likeness))| **likeness < DUPLICATE);
        let gains = open.map(|(at, (candidate, &likeness))| (at, told.gain(candidate) - repetition(likeness)));
        let Some((best, _)) = gains.rev().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        likenesses.remove(best);
        let best = left.remove(best);
        for (other, likeness) in left.iter().zip(&mut likenesses) {
            *likeness = likeness.max(best.likeness(other));
            // Without pictures, a burst is known by its times.
            if best.look.is_none() && best.is_moments_from(other) {
                *likeness = likeness.max(DUPLICATE.midpoint(ALIKE));
            }
        }
        told.add(&best);
        chosen.push(best);
    }
    chosen
}

impl Candidate<'_> {
    fn likeness(&self, other: &Self) -> f32 {
        match self.look.as_ref().zip(other.look.as_ref()) {
            Some((a, b)) if a.appearance.has_layout_of(&b.appearance) => 1.0,
            Some((a, b)) => a.embedding.as_ref().zip(b.embedding.as_ref()).map_or(0.0, |(a, b)| a.cosine(b)),
            None => 0.0,
        }
    }

    fn sharpness(&self) -> Option<f32> {
        self.look.as_ref().map(|look| look.appearance.sharpness)
    }

    fn is_moments_from(&self, other: &Self) -> bool {
        self.photo.time.zip(other.photo.time).is_some_and(|(a, b)| (a.instant() - b.instant()).num_seconds().abs() < 10)
    }

    fn day(&self) -> Option<NaiveDate> {
        self.photo.days.map(|days| days.first)
    }
}

impl<'a> Told<'a> {
    fn gain(&self, candidate: &Candidate) -> f64 {
        let novelty = |photos: Option<&f64>| 1.0 / (1.0 + photos.unwrap_or(&0.0)).powi(2);
        let (event, weight) = candidate.event;
        let people = candidate.photo.people.iter().map(|person| novelty(self.people.get(person)));
        candidate.merit
            + DAY * novelty(self.days.get(&candidate.day()))
            + (EVENT + weight) * novelty(self.events.get(&event))
            + PERSON * people.fold(0.0, f64::max)
    }

    fn add(&mut self, candidate: &Candidate<'a>) {
        *self.days.entry(candidate.day()).or_default() += 1.0;
        *self.events.entry(candidate.event.0).or_default() += 1.0;
        candidate.photo.people.iter().for_each(|person| *self.people.entry(person).or_default() += 1.0);
    }
}
