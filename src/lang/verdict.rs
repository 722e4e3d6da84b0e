//! Kleene's three truth values, graded by confidence.

use crate::model::Confidence;
use std::ops::Not;

/// A signed confidence from -1 to 1: true above 0, false below 0 and unknown at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Verdict(pub f64);

impl Verdict {
    /// Certainly true.
    pub const TRUE: Self = Self(1.0);
    /// Certainly false.
    pub const FALSE: Self = Self(-1.0);
    /// No evidence either way.
    pub const UNKNOWN: Self = Self(0.0);

    /// True, with this confidence.
    pub fn yes(confidence: Confidence) -> Self {
        Self(confidence.get())
    }

    /// False, with this confidence.
    pub fn no(confidence: Confidence) -> Self {
        !Self::yes(confidence)
    }

    /// The signed confidence.
    pub fn support(self) -> f64 {
        self.0
    }

    /// `None` when unknown.
    pub fn truth(self) -> Option<bool> {
        (self.0 != 0.0).then_some(self.0 > 0.0)
    }

    /// The conjunction, which is the lower of the two.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The disjunction, which is the higher of the two.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        // Plain negation would turn unknown into -0, which prints and sorts differently.
        Self(0.0 - self.0)
    }
}

impl From<bool> for Verdict {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}
