//! Allen's relations between spans, and windows on the wall clock.

use crate::model::{LocalTime, Span};

const DAY: f64 = 86_400.0;

/// Seconds on the shared timeline.
pub(super) fn seconds(time: LocalTime) -> f64 {
    time.time.timestamp_millis() as f64 / 1000.0
}

/// How one span lies against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Allen {
    /// It ends before the other starts.
    Before,
    /// It starts after the other ends.
    After,
    /// It ends as the other starts.
    Meets,
    /// It starts as the other ends.
    MetBy,
    /// It starts first, and ends within the other.
    Overlaps,
    /// It starts within the other, and ends last.
    OverlappedBy,
    /// They start together, and it ends first.
    Starts,
    /// They start together, and it ends last.
    StartedBy,
    /// It lies within the other.
    During,
    /// The other lies within it.
    Contains,
    /// They end together, and it starts last.
    Finishes,
    /// They end together, and it starts first.
    FinishedBy,
    /// They start and end together.
    Equals,
}

impl Allen {
    /// Each comparison of two endpoints may miss by the tolerance, in seconds.
    pub fn holds(self, left: Span, right: Span, tolerance: f64) -> bool {
        let [a_start, a_end, b_start, b_end] = [left.start, left.end, right.start, right.end].map(seconds);
        let less = |x: f64, y: f64| x - y < tolerance;
        let same = |x: f64, y: f64| (x - y).abs() <= tolerance;
        let inverse = |relation: Self| relation.holds(right, left, tolerance);
        match self {
            Self::Before => less(a_end, b_start),
            Self::Meets => same(a_end, b_start),
            Self::Overlaps => less(a_start, b_start) && less(b_start, a_end) && less(a_end, b_end),
            Self::Starts => same(a_start, b_start) && less(a_end, b_end),
            Self::During => less(b_start, a_start) && less(a_end, b_end),
            Self::Finishes => less(b_start, a_start) && same(a_end, b_end),
            Self::Equals => same(a_start, b_start) && same(a_end, b_end),
            Self::After => inverse(Self::Before),
            Self::MetBy => inverse(Self::Meets),
            Self::OverlappedBy => inverse(Self::Overlaps),
            Self::StartedBy => inverse(Self::Starts),
            Self::Contains => inverse(Self::During),
            Self::FinishedBy => inverse(Self::Finishes),
        }
    }
}

/// A stretch of every day, which may pass midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    opens: f64,
    length: f64,
}

impl Window {
    /// From two times in seconds after midnight; `None` when there is no time between them.
    pub fn new(opens: f64, closes: f64) -> Option<Self> {
        let length = if closes < opens { closes + DAY - opens } else { closes - opens };
        (length > 0.0).then_some(Self { opens, length })
    }

    /// Whether more than half of the span lies inside, on the clock in force at its start.
    pub fn holds_most_of(self, span: Span) -> bool {
        let shift = f64::from(span.start.time.offset().local_minus_utc()) - self.opens;
        let [start, end] = [span.start, span.end].map(|time| seconds(time) + shift);
        if start == end {
            return start.rem_euclid(DAY) <= self.length;
        }
        let open_until = |time: f64| time.div_euclid(DAY) * self.length + time.rem_euclid(DAY).min(self.length);
        2.0 * (open_until(end) - open_until(start)) > end - start
    }
}
