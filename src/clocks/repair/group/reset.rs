//! Finds a clock that was set anew within a roll, from the two different shifts that its photos call for.

use super::{
    super::{compare::Part, posterior::PEAK},
    Solution,
    link::{Link, SURE},
};
use itertools::Itertools;
use rayon::prelude::*;

/// A smaller change is not looked for. Putting a clock forward by this much leaves a pause at least as long.
const SMALLEST_RESET: f64 = 2.0 * PEAK;
/// Resets are rare, so each side's log odds for the other side's shift must be this low.
const REFUTED: f64 = -14.0;
/// The fewest photos on each side.
const FEWEST: usize = 5;

/// A break in a roll.
struct Reset {
    roll: usize,
    /// The first wall time after it.
    at: f64,
    /// The log odds of the less certain side.
    odds: f64,
}

impl Solution<'_, '_> {
    /// The roll whose clock was most clearly set anew, and when. Only one, since it makes its companions seem so too.
    pub fn reset(&self) -> Option<(usize, f64)> {
        let resets: Vec<_> = (0..self.rolls.len()).into_par_iter().filter_map(|roll| self.reset_of(roll)).collect();
        resets.into_iter().max_by(|a, b| a.odds.total_cmp(&b.odds)).map(|reset| (reset.roll, reset.at))
    }

    fn reset_of(&self, roll: usize) -> Option<Reset> {
        let (all, marks) = (&self.rolls[roll], &self.scenes.samples[roll].marks);
        let pause = |cut: usize| marks[cut].wall - marks[cut - 1].wall;
        let cuts =
            (FEWEST..=marks.len().saturating_sub(FEWEST)).filter(|&cut| pause(cut) >= SMALLEST_RESET).collect_vec();
        let is_described = marks.iter().any(|mark| mark.look.is_some() || mark.fix.is_some());
        if cuts.is_empty() || !is_described || all.known.is_some() || all.is_phone || self.ties[roll].is_some() {
            return None;
        }
        let has_roll = |bodies: &[Vec<usize>]| bodies.len() > 1 && bodies.iter().any(|body| body[0] == roll);
        let is_other = |bodies: &[Vec<usize>]| bodies[0][0] != roll;
        let groups = || self.groups.iter().map(|group| &group.bodies);
        let group = groups().find(|bodies| has_roll(bodies)).or_else(|| groups().find(|bodies| is_other(bodies)))?;
        let others = group.iter().filter(|body| body[0] != roll).cloned().collect_vec();
        // Of two clocks that part ways, it is the less trusted that was reset.
        others.iter().find(|body| self.rank(body[0]) >= self.rank(roll) || others.len() > 1)?;

        let link =
            |photos| self.link_parts(vec![Part { roll, photos, shift: self.shifts[roll] }], &[vec![roll]], &others);
        let whole = link(0..marks.len())?;
        let votes = |shift: f64| whole.comparison.support(shift).votes;
        // The probes may be fewer than the sample.
        let probes_before = |cut: usize| {
            whole.comparison.probes().partition_point(|probe| probe.wall < marks[cut].wall + self.shifts[roll])
        };
        let best_cut =
            |score: &dyn Fn(usize) -> f32| cuts.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)));
        // The best shift for the whole suits one side only, so the support for it changes at the reset.
        let unbroken = votes(whole.posterior.shift);
        let cut = best_cut(&|cut| contrast(unbroken.split_at(probes_before(cut))))?;
        let (early, late) = (link(0..cut)?, link(cut..marks.len())?);
        let shifts = [early.posterior.shift, late.posterior.shift];
        // Each side must stand by itself: any stretch in which the device was away fits better somewhere else.
        let odds = early.odds(shifts[0]).min(late.odds(shifts[1]));
        let stands = |side: &Link, own: f64, other: f64| {
            side.is_safe(own) && side.odds(own) >= SURE && side.odds(other) <= REFUTED
        };
        if (shifts[0] - shifts[1]).abs() < SMALLEST_RESET
            || !stands(&early, shifts[0], shifts[1])
            || !stands(&late, shifts[1], shifts[0])
        {
            return None;
        }

        let [early, late] = shifts.map(votes);
        let fit = |probes: usize| early[..probes].iter().chain(&late[probes..]).sum::<f32>();
        // The longer a pause, the likelier it is to hold the reset.
        let cut = best_cut(&|cut| fit(probes_before(cut)) + pause(cut).ln() as f32)?;
        let between = all
            .marks
            .iter()
            .tuple_windows()
            .filter(|(a, b)| a.wall >= marks[cut - 1].wall && b.wall <= marks[cut].wall);
        let (_, after) = between.max_by(|(a, b), (c, d)| (b.wall - a.wall).total_cmp(&(d.wall - c.wall)))?;
        Some(Reset { roll, at: after.wall, odds })
    }
}

/// How clearly two sets of values differ in their means.
fn contrast((a, b): (&[f32], &[f32])) -> f32 {
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len().max(1) as f32;
    (mean(a) - mean(b)).abs() * ((a.len() * b.len()) as f32).sqrt()
}
