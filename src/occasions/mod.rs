//! Finds the occasions in a library: trips away from home, days out and gatherings.

mod bursts;
mod calendar;
mod choice;
mod company;
mod folders;
mod homes;
mod rhythm;
mod sessions;
#[cfg(test)]
mod tests;
mod trips;

pub use choice::{Choice, choose};
pub use homes::{Home, Homes};

use crate::{
    model::{Metres, Shot},
    sources::Bucket,
};

/// Some photos that may be one occasion.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The shots, ascending.
    pub shots: Vec<usize>,
    /// How far from home they reach, where there is a home and they have a position.
    pub from_home: Option<Metres>,
    /// False if they are an occasion only when some domain has real evidence.
    pub is_certain: bool,
}

/// The candidates, which share no shot. The other shots are of ordinary days.
pub fn candidates(shots: &[Shot], stated: &[Home], bucket: &mut Bucket) -> Vec<Candidate> {
    let homes = Homes::find(shots, stated);
    let mut sessions = sessions::sessions(shots, &homes);
    company::accompany(&mut sessions);
    let booked = calendar::booked(shots, &sessions, bucket);
    rhythm::judge(&mut sessions, &|day| booked.contains(&day));
    let mut groups = trips::trips(&sessions);
    groups.extend(bursts::bursts(&sessions, &groups));
    let candidate = |(members, is_certain): (Vec<usize>, bool)| Candidate {
        shots: members.iter().flat_map(|&at| sessions[at].shots.iter().copied()).collect(),
        from_home: members.iter().filter_map(|&at| sessions[at].from_home).reduce(|a, b| if a > b { a } else { b }),
        is_certain,
    };
    let mut candidates: Vec<Candidate> = groups.into_iter().map(candidate).collect();
    folders::add_undated(shots, &mut candidates);
    candidates.iter_mut().for_each(|candidate| candidate.shots.sort_unstable());
    candidates
}
