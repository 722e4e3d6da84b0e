//! How well a method finds the trips, and two simple methods to compare with.

use super::{Life, diary::Sort, shooting::Frame};
use crate::model::{Metres, Position};
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::path::Path;

const PAUSE: TimeDelta = TimeDelta::hours(36);
const AWAY: Metres = Metres(50_000.0);

/// A found trip is right when it shares more than half of the photos that it and a true trip have between them. One
/// that matches a day out near home in the same way counts neither for nor against.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// The true trips.
    pub trips: usize,
    /// Those that were found.
    pub right: usize,
    /// The found trips that are none of them.
    pub wrong: usize,
}

impl Score {
    /// The harmonic mean of precision and recall.
    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (self.trips + self.right + self.wrong).max(1) as f64
    }
}

impl Life {
    /// Scores the trips that some photos, given by their paths, were put in.
    pub fn score<'a>(&self, found: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Score {
        let frames: FxHashMap<String, &Frame> = self.frames.iter().map(|frame| (frame.path(), frame)).collect();
        let frame = |path: &Path| {
            let tail = path.strip_prefix(path.ancestors().nth(4)?).ok()?;
            frames.get(tail.to_str()?).copied()
        };
        let trips = found.into_iter().filter_map(|(path, trip)| Some((trip, frame(path)?))).into_group_map();
        self.judge(trips.into_values())
    }

    /// Every run of photos with no gap of 36 hours is a trip.
    pub fn score_by_gaps(&self) -> Score {
        let frames = self.timeline();
        self.judge(frames.chunk_by(|a, b| wall_gap(a, b) <= PAUSE).map(<[_]>::to_vec))
    }

    /// Home is the busiest place. The photos 50 km from it are split at gaps of 36 hours and at steps of 50 km, and each
    /// trip takes the photos without a position that fall within it.
    pub fn score_by_distance(&self) -> Score {
        let frames = self.timeline();
        let located = (0..frames.len()).filter(|&at| frames[at].has_fix).collect_vec();
        let cell = |at: &usize| {
            [frames[*at].position.latitude, frames[*at].position.longitude].map(|x| (x * 10.0).round() as i32)
        };
        let busiest = located.iter().counts_by(cell).into_iter().max_by_key(|(cell, count)| (*count, *cell));
        let [latitude, longitude] = busiest.map(|(cell, _)| cell).unwrap_or_default().map(|x| f64::from(x) / 10.0);
        let is_away = |at: &usize| frames[*at].position.distance(Position { latitude, longitude }) > AWAY;
        let away = located.into_iter().filter(is_away).collect_vec();
        let follows = |&a: &usize, &b: &usize| {
            wall_gap(frames[a], frames[b]) <= PAUSE && frames[a].position.distance(frames[b].position) <= AWAY
        };
        let trip = |run: &[usize]| {
            (run[0]..=run[run.len() - 1])
                .filter(|at| !frames[*at].has_fix || is_away(at))
                .map(|at| frames[at])
                .collect()
        };
        self.judge(away.chunk_by(follows).map(trip))
    }

    fn timeline(&self) -> Vec<&Frame> {
        self.frames.iter().sorted_by_key(|frame| frame.time.naive_local()).collect()
    }

    fn judge<'a>(&self, found: impl Iterator<Item = Vec<&'a Frame>>) -> Score {
        let episode = |frame: &Frame| self.outings[frame.outing].episode;
        let sizes = self.frames.iter().filter_map(episode).counts();
        let trips = sizes.keys().filter(|&&at| self.episodes[at].sort == Sort::Trip).count();
        let mut score = Score { trips, right: 0, wrong: 0 };
        for trip in found {
            let shares = trip.iter().filter_map(|frame| episode(frame)).counts();
            let same = shares.into_iter().find(|(at, shared)| 2 * shared > sizes[at] + trip.len() - shared);
            match same.map(|(at, _)| self.episodes[at].sort) {
                Some(Sort::Trip) => score.right += 1,
                Some(Sort::DayOut) => {}
                _ => score.wrong += 1,
            }
        }
        score
    }
}

fn wall_gap(a: &Frame, b: &Frame) -> TimeDelta {
    b.time.naive_local() - a.time.naive_local()
}
