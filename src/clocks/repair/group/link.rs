//! Compares two sets of bodies, and says whether their best alignment can be relied on.

use super::{
    super::{
        Basis,
        compare::{Comparison, Part},
        posterior::{PEAK, Posterior},
        prior::Prior,
        roll::{DAY, HOUR, Roll},
    },
    Body, LINGER, Solution,
};
use itertools::Itertools;

/// The log odds that an alignment needs: usually, to be beyond doubt, for a shift of whole days, and with nothing but
/// rhythm to go by.
const LIKELY: f64 = 2.0;
pub const SURE: f64 = 6.0;
const WHOLE_DAYS: f64 = 10.0;
const BY_RHYTHM: f64 = 14.0;
/// The prior considers this many of a set's clocks, the most trusted ones.
const CANDIDATES: usize = 2;

/// What comes of shifting one set against another.
pub struct Link<'a> {
    pub comparison: Comparison<'a>,
    pub posterior: Posterior,
    /// The shift at which the two sets' most trusted clocks agree.
    unmoved: f64,
    /// Whether both sets have a clock as good as a phone's.
    is_between_phones: bool,
    /// Whether both sets have a clock whose files name their zone.
    is_between_tagged: bool,
    doubt: f64,
}

impl Link<'_> {
    /// The log odds for about this shift.
    pub fn odds(&self, shift: f64) -> f64 {
        self.posterior.odds(shift, shift - self.unmoved)
    }

    /// By how many log odds a shift exceeds what it needs.
    pub fn margin(&self, shift: f64) -> f64 {
        let size = (shift - self.unmoved).abs();
        let needed = match size {
            _ if self.comparison.basis() == [Basis::Rhythm] => BY_RHYTHM,
            // One hall looks the same every morning.
            _ if size > DAY / 2.0 && (size + PEAK) % DAY < 2.0 * PEAK => WHOLE_DAYS,
            _ => LIKELY,
        };
        self.odds(shift) - needed - if size > LINGER { self.doubt } else { 0.0 }
    }

    /// Whether a shift is likely enough, and no second visit to the same places would explain it.
    pub fn is_safe(&self, shift: f64) -> bool {
        let size = (shift - self.unmoved).abs();
        // Someone who walks the same route later leaves the same positions as a wrong clock does.
        if self.is_between_tagged
            && (LINGER..DAY / 2.0).contains(&size)
            && self.comparison.basis()[0] == Basis::Positions
        {
            return false;
        }
        // The longest that two separate visits to one place may keep in step. Between phones, that is far likelier
        // than a wrong clock.
        let visit = match (self.is_between_phones, size > DAY / 2.0) {
            (true, true) => DAY / 2.0,
            (true, false) | (false, true) => 2.0 * HOUR,
            (false, false) => HOUR / 2.0,
        };
        let keeps_step = || {
            let support = self.comparison.support(shift);
            support.is_tight || support.spread >= visit
        };
        self.margin(shift) >= 0.0 && (size <= LINGER || keeps_step())
    }
}

impl<'a> Solution<'_, 'a> {
    /// `None` if the two sets have no paired photos.
    pub(super) fn link(&self, some: &[Body], others: &[Body]) -> Option<Link<'a>> {
        self.link_parts(self.parts(some), some, others)
    }

    /// The link of some parts of `some`.
    pub(super) fn link_parts(&self, parts: Vec<Part>, some: &[Body], others: &[Body]) -> Option<Link<'a>> {
        let comparison = Comparison::new(&self.scenes, &parts, &self.parts(others))?;
        let pairs = self.candidates(some).into_iter().cartesian_product(self.candidates(others));
        let prior = Prior { agreements: pairs.map(|(own, other)| (other.0 - own.0, own.1 * other.1)).collect() };
        let both_have = |is_it: fn(&Roll) -> bool| {
            [some, others].iter().all(|bodies| bodies.iter().any(|body| is_it(&self.rolls[body[0]])))
        };
        Some(Link {
            posterior: comparison.posterior(&prior, self.evidence.busy),
            comparison,
            unmoved: prior.agreements[0].0,
            is_between_phones: both_have(|roll| roll.known.is_some() || roll.sets_itself()),
            is_between_tagged: both_have(|roll| roll.is_tagged),
            doubt: self.doubt,
        })
    }

    pub(super) fn parts(&self, bodies: &[Body]) -> Vec<Part> {
        let part =
            |&roll: &usize| Part { roll, photos: 0..self.scenes.samples[roll].marks.len(), shift: self.shifts[roll] };
        bodies.iter().flatten().map(part).collect()
    }

    /// The clocks of a set that may be the right one: how far each has moved, and its chance. The likeliest is first.
    fn candidates(&self, bodies: &[Body]) -> Vec<(f64, f64)> {
        /// No clock is beyond doubt.
        const HIGHEST_ODDS: f64 = 1e3;
        let odds = bodies
            .iter()
            .map(|body| (body, (self.trust(body, bodies) + self.daylight[body[0]]).exp().min(HIGHEST_ODDS)));
        let mut best: Vec<(&Body, f64)> = Vec::new();
        for (body, odds) in odds.sorted_by(|a, b| b.1.total_cmp(&a.1)) {
            if best.iter().all(|(other, _)| !self.agree(body, other)) {
                best.push((body, odds));
            }
        }
        let total = 1.0 + best.iter().map(|(_, odds)| odds).sum::<f64>();
        best.iter().take(CANDIDATES).map(|(body, odds)| (self.moved(body), odds / total)).collect()
    }

    /// Whether moving some bodies would have one device on two clocks at once.
    pub(super) fn collides(&self, some: &[Body], by: f64, others: &[Body]) -> bool {
        let span = |roll: usize, by: f64| {
            let (Roll { device, marks, .. }, by) = (&self.rolls[roll], self.shifts[roll] + by);
            Some((device, marks.first()?.wall + by, marks.last()?.wall + by))
        };
        let spans = |bodies: &[Body], by| bodies.iter().flatten().filter_map(|&roll| span(roll, by)).collect_vec();
        let others = spans(others, 0.0);
        spans(some, by).iter().any(|a| others.iter().any(|b| a.0 == b.0 && a.2.min(b.2) - a.1.max(b.1) > PEAK))
    }
}
