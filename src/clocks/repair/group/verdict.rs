//! Decides, once the rolls are aligned, which clocks are shown to be wrong.

use super::{
    super::{
        Basis, Clock, Status,
        compare::{Comparison, Fit},
        delta,
        roll::{HOUR, Roll},
    },
    Body, Claim, Group, LINGER, Solution,
};
use rayon::prelude::*;

/// In seconds. A smaller one is within the time that people take to raise a camera.
const SMALLEST_ERROR: f64 = 15.0;
/// A talk, a meal or a visit looks the same for this long, so a smaller error must gain this much log likelihood.
const SITTING: f64 = 2.5 * HOUR;
const WITHIN_SITTING: f64 = 18.0;
/// A clock is overruled only by one that is this much more credible, in log odds.
const OVERRULE: f64 = 1.6;

impl Solution<'_, '_> {
    /// The verdict on each roll.
    pub fn clocks(&self) -> Vec<Clock> {
        let mut clocks: Vec<_> = self.rolls.iter().map(alone).collect();
        self.groups.iter().for_each(|group| self.judge(group, &mut clocks));
        for (roll, tie) in self.ties.iter().enumerate() {
            let Some((leader, pair)) = *tie else { continue };
            let correction = clocks[leader].correction + delta(self.shifts[roll] - self.shifts[leader]);
            let (status, uncertainty) = (Status::Set, clocks[leader].uncertainty);
            clocks[roll] = Clock {
                status,
                correction,
                uncertainty,
                basis: vec![Basis::User],
                pairs: vec![pair],
                ..alone(&self.rolls[roll])
            };
        }
        clocks
    }

    /// Whether an error of less than one sitting is real. Neither the clocks that share it may be as well off without
    /// it, nor all that moved at all: they can match one another closely and the reference only loosely.
    fn is_proven(&self, bodies: &[Body], error: f64) -> bool {
        let holds = |is_moved: &dyn Fn(f64) -> bool| {
            let (moved, rest): (Vec<_>, Vec<_>) = bodies.iter().partition(|body| is_moved(self.moved(body)));
            Comparison::new(&self.marks(moved), &self.marks(rest), self.evidence.busy).is_some_and(|comparison| {
                comparison.fit(0.0).is_tight || error.abs() > LINGER && comparison.gain_over(-error) >= WITHIN_SITTING
            })
        };
        let near = error.abs() / 3.0;
        holds(&|moved| (moved - error).abs() < near) && holds(&|moved| moved.abs() >= near)
    }

    fn judge(&self, group: &Group, clocks: &mut [Clock]) {
        let (bodies, claims) = (&group.bodies, self.claims(&group.bodies));
        let fit = |body| {
            self.against_rest(bodies, std::slice::from_ref(body))
                .map(|comparison| (comparison.fit(0.0), comparison.basis))
        };
        let fits: Vec<(Fit, _)> = bodies.par_iter().map(|body| fit(body).unwrap_or_default()).collect();
        let best = claims.iter().map(Claim::total).fold(f64::MIN, f64::max);
        let mut is_contested = false;
        for ((body, claim), (fit, basis)) in bodies.iter().zip(&claims).zip(&fits).skip(1) {
            let (error, uncertainty) = (self.moved(body), fit.uncertainty.max(fits[0].0.uncertainty));
            let is_wrong = error.abs() > SMALLEST_ERROR.max(4.0 * uncertainty)
                && (error.abs() > SITTING || self.is_proven(bodies, error));
            let lead = if error.abs() <= LINGER {
                (self.rolls[bodies[0][0]].odds() / self.rolls[body[0]].odds()).ln()
            } else {
                best - claim.total()
            };
            let status = match (is_wrong, lead >= OVERRULE || best.is_infinite()) {
                (true, true) => Status::Repaired,
                _ if error.abs() <= LINGER => Status::Agrees,
                _ => Status::CannotTell,
            };
            is_contested |= is_wrong && status == Status::CannotTell;
            let gains = [
                (claims[0].world.daylight - claim.world.daylight, Basis::Daylight),
                (claims[0].world.calendar - claim.world.calendar, Basis::Calendar),
            ];
            let favours = gains.iter().filter(|gain| status == Status::Repaired && gain.0 >= 1.0).map(|gain| gain.1);
            clocks[body[0]] = Clock {
                status,
                correction: delta(if status == Status::Repaired { error } else { 0.0 }),
                uncertainty: Some(delta(uncertainty)),
                basis: basis.iter().copied().chain(favours).collect(),
                pairs: fit.pairs.iter().filter(|pair| self.rolls[body[0]].mark(pair.0).is_some()).copied().collect(),
                ..alone(&self.rolls[body[0]])
            };
        }
        let (reference, roll) = (&mut clocks[bodies[0][0]], &self.rolls[bodies[0][0]]);
        let is_foremost = std::ptr::eq(group, &self.groups[0]) && (roll.is_phone || self.groups.len() == 1);
        let is_credible = !is_contested && (bodies.len() > 1 || is_foremost) && group.odds >= 0.1;
        if reference.status == Status::Agrees || reference.status == Status::CannotTell && is_credible {
            reference.status = Status::Reference;
        }
    }
}

/// The verdict on a roll without regard to any other.
fn alone(roll: &Roll) -> Clock {
    let mut shots: Vec<_> = roll.marks.iter().chain(&roll.others).map(|mark| mark.shot).collect();
    shots.sort_unstable();
    let status = match roll.known {
        Some(known) if known.basis == Basis::User => Status::Set,
        Some(known) if known.correction == 0.0 => Status::Agrees,
        Some(_) => Status::Repaired,
        None if roll.marks.is_empty() => Status::NoClock,
        None => Status::CannotTell,
    };
    Clock {
        device: roll.device.clone(),
        shots,
        status,
        correction: delta(roll.known.map_or(0.0, |known| known.correction)),
        uncertainty: roll.known.and_then(|known| known.uncertainty).map(delta),
        basis: roll.known.iter().map(|known| known.basis).collect(),
        pairs: Vec::new(),
    }
}
