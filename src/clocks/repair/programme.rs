//! How much likelier a photo is during a calendar entry, as learnt from photos whose time is taken as known.

use super::{
    grid::Grid,
    roll::{HOUR, Mark, nearest},
};
use crate::model::Interval;

/// The pool's owners are about for this long before its first photo and after its last.
const MARGIN: f64 = 6.0 * HOUR;
/// As many moments as this are assumed to ignore the calendar, so that a few photos prove nothing.
const DOUBT: f64 = 2.0;
/// The pool's own rhythm already says part of what the calendar does.
const WEIGHT: f64 = 0.5;

/// The stretches that entries fill, on the wall clock of a pool.
#[derive(Default)]
pub struct Programme {
    busy: Vec<(f64, f64)>,
    /// The log odds for a photo within an entry against one outside.
    gain: f32,
}

impl Programme {
    /// Of sorted entries, and a sorted pool with the share of a moment that each photo is. It is empty unless the pool
    /// keeps to the entries more than chance would, as it does at a conference and not on a holiday.
    pub fn new(entries: &[Interval], pool: &[Mark], shares: &[f32]) -> Self {
        let (first, last) = (pool[0].wall - MARGIN, pool[pool.len() - 1].wall + MARGIN);
        let mut busy: Vec<(f64, f64)> = Vec::new();
        for entry in entries {
            let zone = nearest(pool, entry.start.timestamp() as f64 + pool[0].offset).unwrap_or(&pool[0]);
            let [start, end] =
                [entry.start, entry.end].map(|at| (at.timestamp() as f64 + zone.offset).clamp(first, last));
            match busy.last_mut() {
                Some(open) if open.1 >= start => open.1 = open.1.max(end),
                _ => busy.push((start, end)),
            }
        }
        let by_chance = busy.iter().map(|(start, end)| end - start).sum::<f64>() / (last - first);
        let is_busy = |mark: &Mark| busy.iter().any(|&(start, end)| (start..end).contains(&mark.wall));
        let within: f32 = pool.iter().zip(shares).filter(|(mark, _)| is_busy(mark)).map(|(_, share)| share).sum();
        let seen = (f64::from(within) + DOUBT * by_chance) / (f64::from(shares.iter().sum::<f32>()) + DOUBT);
        let log_odds = |chance: f64| (chance / (1.0 - chance)).ln();
        let gain = (WEIGHT * (log_odds(seen) - log_odds(by_chance))) as f32;
        if gain > 0.0 && gain.is_finite() { Self { busy, gain } } else { Self::default() }
    }

    /// Adds a photo's vote to each shift that puts it within an entry.
    pub fn vote(&self, wall: f64, weight: f32, grid: &Grid, sums: &mut [f32]) {
        for &(start, end) in &self.busy {
            let [from, to] = [start, end].map(|at| grid.cell_of(at - wall));
            sums[from..to].iter_mut().for_each(|sum| *sum += weight * self.gain);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::roll::DAY, *};
    use chrono::{DateTime, TimeDelta};

    #[test]
    fn each_entry_is_put_on_the_wall_clock_of_its_own_day() {
        let mark = |(day, hours): (f64, f64)| Mark {
            shot: 0,
            wall: day * DAY + 10.5 * HOUR,
            offset: hours * HOUR,
            is_zoned: true,
            fix: None,
            look: None,
            light: None,
        };
        let pool = [(0.0, 2.0), (4.0, -4.0)].map(mark);
        let entry = |hour| DateTime::UNIX_EPOCH + TimeDelta::hours(hour);
        let entries = [8, 4 * 24 + 14].map(|hour| Interval { start: entry(hour), end: entry(hour + 1) });
        let expected = [0.0, 4.0].map(|day| (day * DAY + 10.0 * HOUR, day * DAY + 11.0 * HOUR));
        assert_eq!(Programme::new(&entries, &pool, &[1.0; 2]).busy, expected);
    }
}
