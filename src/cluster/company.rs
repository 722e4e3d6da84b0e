//! Finds the devices that are shown to be together.

use crate::model::{Fix, Shot, ZoneSource, day_of, nearest};
use chrono::TimeDelta;
use std::collections::BTreeMap;

/// Photos this close in time from two devices are one moment.
const MOMENT: TimeDelta = TimeDelta::minutes(3);
/// Photos this close in time can be compared by position, and suggest company at a declared occasion.
const AROUND: TimeDelta = TimeDelta::minutes(30);

/// Sets each shot's party. At a declared occasion the user has said that the photos belong together, so less is needed
/// and a party lasts throughout. Otherwise company must be shown anew each day.
pub fn find_parties(shots: &mut [Shot], declared: bool) {
    let mut rolls: BTreeMap<_, BTreeMap<_, Vec<usize>>> = BTreeMap::new();
    for (index, shot) in shots.iter().enumerate() {
        let day = shot.time.filter(|_| !declared).map(|time| day_of(time.time.naive_local()));
        rolls.entry(day).or_default().entry(shot.device.clone()).or_default().push(index);
    }
    let mut count = 0;
    for devices in rolls.into_values() {
        let all: Vec<Vec<usize>> = devices.into_values().collect();
        let timed: Vec<Vec<&Shot>> = all
            .iter()
            .map(|roll| {
                let mut roll: Vec<_> =
                    roll.iter().map(|&index| &shots[index]).filter(|shot| shot.time.is_some()).collect();
                roll.sort_by_key(|shot| shot.instant());
                roll
            })
            .collect();
        // Devices with fixes found the parties, so that one without cannot tie two cities together.
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_cached_key(|&at| {
            std::cmp::Reverse((timed[at].iter().filter(|shot| shot.located.is_some()).count(), timed[at].len()))
        });
        let mut party = vec![0; all.len()];
        for (rank, &at) in order.iter().enumerate() {
            let host = order[..rank].iter().find(|&&host| together(&timed[at], &timed[host], declared));
            party[at] = host.map_or(count + at, |&host| party[host]);
        }
        count += all.len();
        for (roll, party) in all.iter().zip(party) {
            roll.iter().for_each(|&index| shots[index].party = party);
        }
    }
}

/// Whether the photos alone show that two devices are together. Each one's shots are in order of time.
pub fn are_together(guest: &[&Shot], host: &[&Shot]) -> bool {
    together(guest, host, false)
}

fn together(guest: &[&Shot], host: &[&Shot], declared: bool) -> bool {
    let (mut agree, mut disagree, mut moments, mut shared, mut around) = (0, 0, 0, 0, 0);
    // A burst counts once.
    for burst in guest.chunk_by(|a, b| b.instant().zip(a.instant()).is_some_and(|(b, a)| b - a <= MOMENT)) {
        moments += 1;
        let closest = burst.iter().filter_map(|shot| {
            Some((shot, nearest(host, shot.instant()?, |other| other.instant().unwrap_or_default())?))
        });
        let Some((shot, (other, gap))) =
            closest.min_by_key(|(_, (_, gap))| *gap).filter(|(_, (_, gap))| *gap <= AROUND)
        else {
            continue;
        };
        match shot.whereabouts().zip(other.whereabouts()) {
            Some((a, b)) if a.gap(b) <= Fix::APART => agree += 1,
            Some(_) => disagree += usize::from(gap <= MOMENT * 3),
            None => {
                let tagged =
                    |shot: &Shot| shot.time.filter(|time| time.zone == ZoneSource::Tag).map(|time| *time.time.offset());
                // Another zone suggests another country, unless the same moments are photographed again and again.
                around += usize::from(tagged(shot).zip(tagged(other)).is_none_or(|(a, b)| a == b));
                shared += usize::from(gap <= MOMENT);
            }
        }
    }
    if agree + disagree > 0 {
        return agree > disagree;
    }
    // Someone who shoots all day coincides with anyone, so shared moments must far exceed chance.
    let instants: Vec<_> = host.iter().filter_map(|shot| shot.instant()).collect();
    let steps = instants.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step < TimeDelta::hours(6));
    let (covered, awake) = steps.fold((0.0, 1.0), |(covered, awake), step| {
        (covered + step.min(MOMENT * 2).as_seconds_f64(), awake + step.as_seconds_f64())
    });
    let chance = covered / awake;
    let beats_chance = shared >= 3 && shared * 2 >= moments && shared as f64 >= 3.0 * chance * moments as f64;
    let is_only_moment_shared = (moments, around, shared) == (1, 1, 1);
    beats_chance || (declared && (is_only_moment_shared || (around >= 2 && around * 3 >= moments)))
}
