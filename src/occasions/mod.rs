//! Finds the occasions in a library: trips away from home, days out and gatherings.

mod bursts;
mod calendar;
mod choice;
mod company;
pub mod country;
mod folders;
pub mod haunts;
mod homes;
mod pauses;
mod rhythm;
pub mod series;
mod sessions;
mod stays;
#[cfg(test)]
mod tests;
mod trips;

pub use choice::{Choice, choose, join_feast_days};
pub use homes::{FoundHome, Home, Homes};

use crate::{
    model::{Album, Ground, Metres, Shot},
    ontology::Ontology,
    sources::Bucket,
};
use sessions::{Session, State};
use std::path::PathBuf;

/// Some photos that may be one occasion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidate {
    /// The shots, ascending.
    pub shots: Vec<usize>,
    /// How far from home they reach, where there is a home and they have a position.
    pub from_home: Option<Metres>,
    /// How sure it is that they are an occasion.
    pub certainty: Certainty,
    /// Why they are taken for one.
    pub grounds: Vec<Ground>,
    /// The folder in which the owner keeps most of them.
    pub album: Option<Album>,
}

/// How sure it is that some photos are an occasion, the least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// They are a day like any other, unless some class has strong evidence.
    Unlikely,
    /// They are one only if some class has real evidence.
    #[default]
    Doubtful,
    /// They are one, though the owner's folders may divide them otherwise.
    Likely,
    /// Positions show one stay away from home.
    Away,
}

/// Some sessions that may be one occasion.
struct Finding {
    sessions: Vec<usize>,
    certainty: Certainty,
    grounds: Vec<Ground>,
}

/// The candidates, which share no shot. The other shots are of ordinary days. `roots` are the paths that the user gave.
pub fn candidates(
    shots: &[Shot],
    stated: &[Home],
    roots: &[PathBuf],
    ontology: &Ontology,
    bucket: &mut Bucket,
) -> Vec<Candidate> {
    let homes = Homes::find(shots, stated);
    let mut sessions = sessions::sessions(shots, &homes);
    company::accompany(&mut sessions);
    let booked = calendar::booked(shots, &sessions, bucket);
    rhythm::judge(&mut sessions, &|day| booked.contains(&day));
    pauses::extend_stays(&mut sessions);
    let mut findings = trips::trips(&sessions);
    findings.extend(bursts::bursts(&sessions, &findings));
    let candidate = |Finding { sessions: members, certainty, grounds }| {
        let shots = members.iter().flat_map(|&at| sessions[at].shots.iter().copied()).collect();
        Candidate { shots, certainty, grounds, ..Candidate::default() }
    };
    let mut session_of: Vec<Option<&Session>> = vec![None; shots.len()];
    for session in &sessions {
        session.shots.iter().for_each(|&shot| session_of[shot] = Some(session));
    }
    let at_home: Vec<bool> = session_of.iter().map(|it| it.is_some_and(|it| it.state == State::Home)).collect();
    let mut candidates =
        folders::regroup(findings.into_iter().map(candidate).collect(), shots, &at_home, roots, ontology);
    candidates.extend(bursts::other_days(&sessions, &candidates, shots.len()));
    for candidate in &mut candidates {
        candidate.shots.sort_unstable();
        // It is rounded so that a home whose centre shifts a little changes no occasion's record.
        candidate.from_home =
            Metres::longest(candidate.shots.iter().filter_map(|&at| session_of[at]?.from_home)).map(Metres::roughly);
    }
    candidates
}
