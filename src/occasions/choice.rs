//! Chooses an occasion's domain by the same ranking as an event's class, from the constraints on the root classes.

use super::{Candidate, Certainty, calendar};
use crate::{
    model::{Album, Fact, Ground, Span, Term, Value, day_of, lore},
    narrate::{
        Alternative, Evidence, Justification, Occasion, Reason, Scene, Score, Siblings, check, mean_concepts, pool,
    },
    ontology::EventClass,
    sources::{Bucket, Stop},
};
use chrono::TimeDelta;
use itertools::Itertools;
use std::path::Path;

/// The evidence that a doubtful candidate needs to be an occasion, and an unremarkable day or one of a trip.
const ENOUGH: f64 = 1.5;
const STRONG: f64 = 2.5;
/// A day with fewer photos is no occasion within a trip, nor one of no class.
const MANY_PHOTOS: usize = 15;
/// The other classes that an occasion keeps.
const ALTERNATIVES: usize = 3;

/// An occasion with its domain.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its class.
    pub root: Term,
    /// Its shots, without those of the occasions inside it.
    pub shots: Vec<usize>,
    /// The title of the calendar entry that it is.
    pub entry: Option<String>,
    /// The folder in which the owner keeps it.
    pub album: Option<Album>,
    /// Why it is an occasion, and of this class.
    pub justification: Justification,
    /// The occasions inside it, such as a wedding during a trip.
    pub nested: Vec<Choice>,
}

/// `None` if the candidate is an ordinary day after all. The domain of `library` is that of the root classes.
pub fn choose(library: Occasion, candidate: &Candidate, bucket: &mut Bucket) -> Option<Choice> {
    let (mut choice, evidence) = best(library, candidate, candidate.shots.clone(), bucket);
    let is_enough = match candidate.certainty {
        // A walk near home is an event of its day, and no trip.
        Certainty::Unlikely => evidence >= STRONG && !library.ontology.is_a(&choice.root, lore::Trip),
        Certainty::Doubtful => evidence >= ENOUGH,
        // With no home to be away from, a few photos of nothing in particular are an ordinary day.
        _ if candidate.grounds == [Ground::NoHome] => {
            choice.root != *lore::Occasion || choice.shots.len() >= MANY_PHOTOS
        }
        Certainty::Likely | Certainty::Away => true,
    };
    if !is_enough {
        return None;
    }
    choice.album.clone_from(&candidate.album);
    choice.justification.grounds.clone_from(&candidate.grounds);
    let days = candidate
        .shots
        .iter()
        .copied()
        .into_group_map_by(|&shot| library.shots[shot].time.map(|time| day_of(time.time.naive_local())));
    if days.keys().flatten().count() < 2 || !library.ontology.is_a(&choice.root, lore::Trip) {
        return Some(choice);
    }
    for (_, shots) in days.into_iter().filter(|(day, shots)| day.is_some() && shots.len() >= MANY_PHOTOS).sorted() {
        let (mut day, evidence) = best(library, candidate, shots, bucket);
        let nests = evidence >= STRONG && library.ontology.is_flagged(&day.root, lore::nests);
        if nests && day.shots.len() < choice.shots.len() {
            choice.shots.retain(|shot| day.shots.binary_search(shot).is_err());
            day.justification.grounds.push(Ground::Nested);
            choice.nested.push(day);
        }
    }
    Some(choice)
}

/// Makes one occasion of the consecutive days of one feast.
pub fn join_feast_days(library: Occasion, choices: Vec<Choice>) -> Vec<Choice> {
    let is_feast = |choice: &Choice| library.ontology.feasts.iter().any(|(feast, _)| *feast == choice.root);
    let days = |choice: &Choice| choice.shots.iter().filter_map(|&at| library.shots[at].day()).minmax().into_option();
    let (feasts, mut others): (Vec<_>, Vec<_>) = choices.into_iter().partition(is_feast);
    let mut joined: Vec<Choice> = Vec::new();
    for next in feasts.into_iter().sorted_by_cached_key(|it| (it.root.clone(), days(it))) {
        let goes_on = |first: &&mut Choice| {
            let follows = days(first).zip(days(&next)).is_some_and(|(a, b)| b.0 - a.1 <= TimeDelta::days(2));
            first.root == next.root && follows && !(first.album.is_some() && next.album.is_some())
        };
        match joined.last_mut().filter(goes_on) {
            Some(first) => {
                first.shots = first.shots.iter().copied().merge(next.shots).collect();
                (first.album, first.entry) = (first.album.take().or(next.album), first.entry.take().or(next.entry));
            }
            None => joined.push(next),
        }
    }
    others.extend(joined);
    others
}

/// Some shots under their best class, and its evidence. They are a plain occasion if nothing speaks for any class.
fn best(library: Occasion, candidate: &Candidate, shots: Vec<usize>, bucket: &mut Bucket) -> (Choice, f64) {
    let mut evidence = evidence(library, candidate, &shots, bucket);
    let entry = evidence.span.and_then(|span| calendar::entry_of(&evidence.facts, span.interval())).cloned();
    // A long entry says little about any one stop, and all about the whole that it matches.
    evidence.facts.extend(entry.as_ref().map(|entry| note(&entry.title, lore::Calendar)));
    let entry = entry.and_then(|entry| entry.public?.title);
    Siblings::new(library, &[], &[], evidence.span, false).view(&evidence, &[], |scene| {
        let mut ranked = ranked(library, scene);
        let winner = ranked.iter().position(|(_, score)| score.veto.is_none()).map(|at| ranked.remove(at));
        let root = winner.map_or(lore::Occasion, |(class, _)| &class.term).clone();
        let evidence = winner.map_or(0.0, |(_, score)| score.evidence);
        let justification = Justification {
            grounds: Vec::new(),
            checks: winner.iter().flat_map(|(class, _)| &class.criteria).map(|it| check(scene, it)).collect(),
            alternatives: alternatives(scene, &ranked, evidence),
        };
        (Choice { root, shots, entry, album: None, justification, nested: Vec::new() }, evidence)
    })
}

/// The classes for which something speaks, the best first. What a class requires does not speak for it: not every short
/// day is a gathering. Among equals the more general comes first, since nothing speaks for the finer.
fn ranked<'a>(library: Occasion<'a>, scene: &Scene) -> Vec<(&'a EventClass, Score<'a>)> {
    let is_supported = |class: &&EventClass| {
        let mut expected = class.criteria.iter().filter(|it| !it.required && it.constraint.weight > 0.0);
        expected.any(|criterion| scene.verdict(criterion).support() > 0.0)
    };
    let classes = library.domain.classes.iter().skip(1).filter(is_supported).rev();
    let general_first = classes.sorted_by_key(|class| library.ontology.ancestors(&class.term).len());
    let scores = general_first.map(|class| (class, scene.score(class))).filter(|(_, score)| score.evidence > 0.0);
    scores.sorted_by(|a, b| b.1.evidence.total_cmp(&a.1.evidence)).collect()
}

/// The runners-up to a class with so much evidence, and then the better classes that a veto kept from winning.
fn alternatives(scene: &Scene, rivals: &[(&EventClass, Score)], winner: f64) -> Vec<Alternative> {
    let (open, vetoed): (Vec<_>, Vec<_>) = rivals.iter().copied().partition(|(_, score)| score.veto.is_none());
    // Evidence is in log odds.
    let total = winner.exp() + open.iter().map(|(_, score)| score.evidence.exp()).sum::<f64>();
    let alternative = |(class, score): (&EventClass, Score)| Alternative {
        class: class.term.clone(),
        venue: None,
        plausibility: score.plausibility,
        confidence: if score.veto.is_some() { 0.0 } else { score.evidence.exp() / total },
        reason: score.veto.map(|veto| Reason::Violated(check(scene, veto))),
    };
    let vetoed = vetoed.into_iter().filter(|(_, score)| score.evidence > winner);
    open.into_iter().take(ALTERNATIVES).chain(vetoed).map(alternative).collect()
}

fn note(text: &str, source: &Term) -> Fact {
    Fact::new(lore::note, Value::Text(text.into()), 1.0, source)
}

fn evidence(library: Occasion, candidate: &Candidate, members: &[usize], bucket: &mut Bucket) -> Evidence {
    let shots = library.shots;
    let ordered = members.iter().copied().sorted_by_key(|&shot| shots[shot].instant()).collect_vec();
    let hour =
        |shot: &usize| shots[*shot].instant().map(|instant| instant.timestamp() / TimeDelta::hours(1).num_seconds());
    let mut stops = ordered
        .chunk_by(|a, b| hour(a) == hour(b))
        .map(|members| Stop { fix: None, ..Stop::new(shots, members.to_vec()) })
        .collect_vec();
    bucket.run(&mut stops);
    // A folder's name is how many people say what an occasion was.
    let words = |shot: &usize| {
        let photo = shots[*shot].photo;
        (&photo.caption, &photo.keywords, photo.path.parent().map(Path::as_os_str))
    };
    let notes = members.iter().map(words).counts().into_iter().sorted().map(|((caption, keywords, folder), photos)| {
        let folders = folder.into_iter().flat_map(|folder| Path::new(folder).ancestors().take(2));
        let names = folders.filter_map(|folder| folder.file_name()?.to_str());
        (
            photos,
            caption
                .iter()
                .chain(keywords)
                .map(String::as_str)
                .chain(names)
                .map(|text| note(text, lore::Exif))
                .collect_vec(),
        )
    });
    let notes = notes.collect_vec();
    let mut facts = pool(stops.iter().map(|stop| (stop.shots.len(), &stop.facts[..])));
    facts.retain(|fact| !fact.is_of_call());
    facts.extend(pool(notes.iter().map(|(photos, facts)| (*photos, &facts[..]))));
    facts.extend(
        candidate
            .from_home
            .map(|distance| Fact::new(lore::distanceFromHome, Value::Number(distance.0), 1.0, lore::Exif)),
    );
    let photographers = members.iter().map(|&shot| &shots[shot].device).unique().count();
    let tagged = members.iter().flat_map(|&shot| &shots[shot].photo.people).unique().count();
    facts.push(Fact::new(lore::people, Value::Number(photographers.max(tagged) as f64), 1.0, lore::Exif));
    let concepts = library.pixels.and_then(|pixels| {
        mean_concepts(members.iter().filter_map(|&shot| Some((1, pixels.concepts()[shot].as_deref()?))))
    });
    let fixes = members.iter().filter_map(|&shot| shots[shot].fix()).collect();
    Evidence {
        span: Span::of(members.iter().filter_map(|&shot| shots[shot].approximate_time())),
        fixes,
        photos: members.len(),
        facts,
        concepts,
    }
}
