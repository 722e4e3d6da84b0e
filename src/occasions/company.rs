//! Which devices spend a day together. That is enough to put them on one trip, though not to lend a photo a position.

use super::sessions::{Session, State};
use crate::model::{Instant, Metres, nearest};
use chrono::TimeDelta;
use itertools::Itertools;

/// Photos this close in time are of one moment.
const MOMENT: TimeDelta = TimeDelta::minutes(10);
/// What two devices share by chance shows when one of them is shifted by this.
const SHIFT: TimeDelta = TimeDelta::minutes(100);
/// Companions share at least this many photos, and this much more than chance would give.
const FEWEST: f64 = 4.0;
const BEYOND_CHANCE: f64 = 0.35;
/// Any two people now and then take a few photos within the same minutes, so what they share must last longer.
const ONE_SITTING: TimeDelta = TimeDelta::minutes(30);
const APART: Metres = Metres(30_000.0);

/// The share of some instants that have one of the sorted others beside them.
pub fn shared(own: &[Instant], others: &[Instant]) -> f64 {
    shared_after(TimeDelta::zero(), own, others)
}

fn shared_after(shift: TimeDelta, own: &[Instant], others: &[Instant]) -> f64 {
    own.iter().filter(|&&time| has_one_beside(time + shift, others)).count() as f64 / own.len().max(1) as f64
}

fn has_one_beside(time: Instant, others: &[Instant]) -> bool {
    nearest(others, time, |other| *other).is_some_and(|(_, gap)| gap <= MOMENT)
}

/// Whether two sorted series of photos coincide far more than by chance.
pub fn are_together(a: &[Instant], b: &[Instant]) -> bool {
    let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let (share, chance) = (shared(few, many), shared_after(SHIFT, few, many).midpoint(shared_after(-SHIFT, few, many)));
    let mut common = few.iter().filter(|&&time| has_one_beside(time, many));
    let lasts = common.next().zip(common.next_back()).is_some_and(|(first, last)| *last - *first > ONE_SITTING);
    lasts && share * few.len() as f64 >= FEWEST && share >= 0.6 && share - chance >= BEYOND_CHANCE
}

/// The instants of some sessions, sorted.
pub fn times<'a>(sessions: impl IntoIterator<Item = &'a Session<'a>>) -> Vec<Instant> {
    sessions.into_iter().flat_map(|session| &session.times).copied().sorted().collect()
}

/// Gives companions one party, and a device with no position that day the whereabouts of its companion.
pub fn accompany(sessions: &mut [Session]) {
    for day in (0..sessions.len()).into_group_map_by(|&at| sessions[at].day).into_values() {
        let position = |roll: &[usize]| roll.iter().find_map(|&at| sessions[at].position);
        let rolls = day.chunk_by(|&a, &b| sessions[a].device == sessions[b].device);
        let rolls = rolls.map(|roll| (roll, position(roll), times(roll.iter().map(|&at| &sessions[at]))));
        // Devices with positions found the parties, so that one without cannot tie two cities together.
        let rolls =
            rolls.sorted_by_key(|(_, position, times)| (position.is_none(), usize::MAX - times.len())).collect_vec();
        for (rank, (guest, position, own)) in rolls.iter().enumerate() {
            let hosts = rolls[..rank].iter().filter(|(_, other, times)| {
                position.zip(*other).is_none_or(|(a, b)| a.distance(b) <= APART) && are_together(own, times)
            });
            let Some((host, ..)) = hosts.rev().max_by(|a, b| shared(own, &a.2).total_cmp(&shared(own, &b.2))) else {
                continue;
            };
            for &at in *guest {
                sessions[at].party = sessions[host[0]].party;
                let located = host.iter().map(|&other| &sessions[other]).filter(|other| other.position.is_some());
                if let Some(other) = located.min_by_key(|other| other.interval.gap(sessions[at].interval))
                    && position.is_none()
                    && (sessions[at].state == State::Unknown || other.state.is_away())
                {
                    (sessions[at].state, sessions[at].position, sessions[at].from_home) =
                        (other.state, other.position, other.from_home);
                }
            }
        }
    }
}
