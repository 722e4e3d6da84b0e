//! Chooses an occasion's domain by the same ranking as an event's class, from the constraints on the root classes.

use super::{Candidate, calendar};
use crate::{
    model::{Fact, Span, Term, Value, day_of, lore},
    narrate::{Evidence, Occasion, Siblings, mean_concepts, pool},
    sources::{Bucket, Stop},
};
use chrono::TimeDelta;
use itertools::Itertools;
use std::path::Path;

/// The evidence that a doubtful candidate needs to be an occasion, and a day of a trip to be one of its own.
const ENOUGH: f64 = 1.5;
const ENOUGH_TO_NEST: f64 = 2.5;
const FEWEST_TO_NEST: usize = 15;

/// An occasion with its domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Its class.
    pub root: Term,
    /// Its shots, without those of the occasions inside it.
    pub shots: Vec<usize>,
    /// The title of the calendar entry that it is.
    pub entry: Option<String>,
    /// The occasions inside it, such as a wedding during a trip.
    pub nested: Vec<Choice>,
}

/// `None` if the candidate is an ordinary day after all. The domain of `library` is that of the root classes.
pub fn choose(library: Occasion, candidate: &Candidate, bucket: &mut Bucket) -> Option<Choice> {
    let (root, evidence, entry) = best(library, candidate, &candidate.shots, bucket)?;
    if !candidate.is_certain && evidence < ENOUGH {
        return None;
    }
    let mut choice = Choice { root, entry, shots: candidate.shots.clone(), nested: Vec::new() };
    let days = candidate
        .shots
        .iter()
        .copied()
        .into_group_map_by(|&shot| library.shots[shot].time.map(|time| day_of(time.time.naive_local())));
    if days.keys().flatten().count() < 2 || !library.ontology.is_a(&choice.root, lore::Trip) {
        return Some(choice);
    }
    for (_, shots) in days.into_iter().filter(|(day, shots)| day.is_some() && shots.len() >= FEWEST_TO_NEST).sorted() {
        let nests = |(root, evidence, _): &(Term, f64, Option<String>)| {
            *evidence >= ENOUGH_TO_NEST && library.ontology.is_flagged(root, lore::nests)
        };
        if let Some((root, _, entry)) =
            best(library, candidate, &shots, bucket).filter(nests).filter(|_| shots.len() < choice.shots.len())
        {
            choice.shots.retain(|shot| shots.binary_search(shot).is_err());
            choice.nested.push(Choice { root, entry, shots, nested: Vec::new() });
        }
    }
    Some(choice)
}

/// The best class, its evidence and its entry's title. Among equals the more general wins, since nothing speaks for the finer.
fn best(
    library: Occasion,
    candidate: &Candidate,
    shots: &[usize],
    bucket: &mut Bucket,
) -> Option<(Term, f64, Option<String>)> {
    let mut evidence = evidence(library, candidate, shots, bucket);
    let entry = evidence.span.and_then(|span| calendar::entry_of(&evidence.facts, span.interval())).cloned();
    // A long entry says little about any one stop, and all about the whole that it matches.
    evidence.facts.extend(entry.as_ref().map(|entry| note(&entry.title)));
    let title = entry.and_then(|entry| entry.public?.title);
    Siblings::new(library, &[], &[], evidence.span, false).view(&evidence, &[], |scene| {
        let classes = library
            .domain
            .classes
            .iter()
            .skip(1)
            .sorted_by_key(|class| std::cmp::Reverse(library.ontology.ancestors(&class.term).len()));
        let scores = classes
            .map(|class| (class, scene.score(class)))
            .filter(|(_, score)| score.veto.is_none() && score.evidence > 0.0);
        scores
            .max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence))
            .map(|(class, score)| (class.term.clone(), score.evidence, title))
    })
}

fn note(text: &str) -> Fact {
    Fact::new(lore::note, Value::Text(text.into()), 1.0, lore::Exif)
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
        (photos, caption.iter().chain(keywords).map(String::as_str).chain(names).map(note).collect_vec())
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
    let concepts = library.pixels.and_then(|pixels| {
        mean_concepts(members.iter().filter_map(|&shot| Some((1, pixels.concepts()[shot].as_deref()?))))
    });
    let fixes = members.iter().filter_map(|&shot| shots[shot].fix()).collect();
    Evidence {
        span: Span::of(members.iter().filter_map(|&shot| shots[shot].time)),
        fixes,
        photos: members.len(),
        facts,
        concepts,
    }
}
