//! Stretches of time: as a source gives them, and as the photos need them.

use crate::model::{Instant, Interval};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta};

/// No zone is further from UTC than this.
const WIDEST_OFFSET: TimeDelta = TimeDelta::hours(14);

/// A stretch of time, as exactly as its source gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Two instants, each with its local offset.
    Zoned {
        /// The first instant.
        start: DateTime<FixedOffset>,
        /// The last instant.
        end: DateTime<FixedOffset>,
    },
    /// Wall-clock times, wherever the person is.
    Floating {
        /// The first time.
        start: NaiveDateTime,
        /// The last time.
        end: NaiveDateTime,
    },
    /// Whole days, wherever the person is.
    AllDay {
        /// The first day.
        first: NaiveDate,
        /// The last day, which is included.
        last: NaiveDate,
    },
}

impl When {
    /// The wall clock at its start and at its end.
    pub fn walls(self) -> [NaiveDateTime; 2] {
        match self {
            Self::Zoned { start, end } => [start.naive_local(), end.naive_local()],
            Self::Floating { start, end } => [start, end],
            Self::AllDay { first, last } => [first.into(), NaiveDateTime::from(last) + TimeDelta::days(1)],
        }
    }

    /// The stretch of the timeline that it can cover, which is wider than itself where the zone is unknown.
    pub fn reach(self) -> Interval {
        if let Self::Zoned { start, end } = self {
            return Interval { start: start.to_utc(), end: end.to_utc() };
        }
        let [start, end] = self.walls().map(|wall| wall.and_utc());
        Interval { start, end }.padded(WIDEST_OFFSET)
    }
}

/// Sorted intervals that do not overlap.
#[derive(Default)]
pub struct Windows(Vec<Interval>);

impl Windows {
    pub fn new(sorted: &[Interval]) -> Self {
        let mut merged = sorted.to_vec();
        merged.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        Self(merged)
    }

    pub fn overlap(&self, interval: Interval) -> bool {
        let index = self.0.partition_point(|window| window.end < interval.start);
        self.0.get(index).is_some_and(|window| window.start <= interval.end)
    }

    pub fn end(&self) -> Option<Instant> {
        self.0.last().map(|window| window.end)
    }
}
