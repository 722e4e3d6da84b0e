//! Cuts a group in two in several ways, and moves one side of each cut to its best place against the other.

use super::{super::posterior::Posterior, Body, Solution, without};
use itertools::Itertools;
use rayon::prelude::*;

const SWEEPS: usize = 4;
/// In a group no larger than this, one partner can outweigh all the others.
const FEW: usize = 12;
/// A side that moves less than this many seconds, or than half its uncertainty, was in place.
const IN_PLACE: f64 = 10.0;

/// How firmly one side of a group is tied to the rest.
pub struct Cut {
    pub side: Vec<Body>,
    /// Of the shifts of that side.
    pub posterior: Posterior,
    /// The log odds for its present place, and whether that can be relied on.
    pub odds: f64,
    pub is_safe: bool,
    /// The other side's shot in the best pair.
    best_match: Option<usize>,
}

impl Cut {
    fn is_in_place(&self) -> bool {
        self.posterior.shift.abs() <= (self.posterior.uncertainty / 2.0).max(IN_PLACE)
    }
}

impl Solution<'_, '_> {
    /// Moves the sides of a group until they are in place, and returns the cuts as they then are.
    pub(super) fn refine(&mut self, bodies: &[Body]) -> Vec<Cut> {
        let mut cuts = self.cuts(bodies);
        for _ in 0..SWEEPS {
            if cuts.iter().all(Cut::is_in_place) {
                break;
            }
            for Cut { side, .. } in cuts.iter().filter(|cut| !cut.is_in_place()) {
                // One side's move can put another in place.
                let Some(Cut { posterior, .. }) = self.cut(side, bodies) else { continue };
                if !self.collides(side, posterior.shift, &without(bodies, side)) {
                    side.iter().for_each(|body| self.shift(body, posterior.shift));
                }
            }
            cuts = self.cuts(bodies);
        }
        cuts
    }

    /// Each body alone, and the sets that may hold one another in a wrong place: those that joined as one, those whose
    /// clocks agree, and each body with the one that matches it best.
    fn cuts(&self, bodies: &[Body]) -> Vec<Cut> {
        // Two bodies have only one cut.
        let alone = bodies.par_chunks(1).skip(usize::from(bodies.len() <= 2));
        let mut cuts: Vec<_> = alone.filter_map(|body| self.cut(body, bodies)).collect();
        let couple = |cut: &Cut| {
            let partner = bodies.iter().find(|body| cut.best_match.is_some_and(|shot| self.has_shot(body, shot)))?;
            Some(vec![cut.side[0].clone(), partner.clone()])
        };
        let couples = cuts.iter().filter(|_| bodies.len() <= FEW).filter_map(couple);
        let agreeing =
            bodies.iter().map(|body| bodies.iter().filter(|other| self.agree(body, other)).cloned().collect());
        let smaller_side = |set: Vec<Body>| {
            let (inside, outside): (Vec<_>, Vec<_>) = bodies.iter().cloned().partition(|body| set.contains(body));
            std::cmp::min_by_key(inside, outside, |side| (side.len(), side.contains(&bodies[0])))
        };
        let sets = self.blocks.iter().cloned().chain(agreeing).chain(couples);
        let sides = sets.map(smaller_side).filter(|side| side.len() > 1).unique().collect_vec();
        cuts.par_extend(sides.par_iter().filter_map(|side| self.cut(side, bodies)));
        cuts
    }

    fn has_shot(&self, body: &Body, shot: usize) -> bool {
        body.iter().flat_map(|&roll| &self.scenes.samples[roll].marks).any(|mark| mark.shot == shot)
    }

    fn cut(&self, side: &[Body], bodies: &[Body]) -> Option<Cut> {
        let link = self.link(side, &without(bodies, side))?;
        let best_match = link.comparison.support(0.0).pairs.first().map(|pair| pair.1);
        Some(Cut {
            side: side.to_vec(),
            odds: link.odds(0.0),
            is_safe: link.is_safe(0.0),
            best_match,
            posterior: link.posterior,
        })
    }
}
