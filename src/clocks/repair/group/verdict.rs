//! Decides, once the rolls are aligned, which clocks are shown to be wrong.

use super::{
    super::{
        Basis, Clock, Status,
        compare::Comparison,
        delta,
        roll::{HOUR, Roll},
    },
    Body, Claim, Group, LINGER, Solution, without,
};
use rayon::prelude::*;
use std::slice::from_ref;

/// In seconds. A smaller one is within the time that people take to raise a camera.
const SMALLEST_ERROR: f64 = 15.0;
/// A clock moves only if the chance that it is better off as it is, is less than this.
const RISK: f64 = 0.005;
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

    fn judge(&self, group: &Group, clocks: &mut [Clock]) {
        let (bodies, claims) = (&group.bodies, self.claims(&group.bodies));
        let best = claims.iter().map(Claim::total).fold(f64::MIN, f64::max);
        // Two wrong clocks agree by chance the more easily, the smaller their errors are.
        let lead_needed = |error: f64| OVERRULE + (HOUR / error.abs()).max(1.0).ln() / 2.0;
        let leads = bodies.iter().zip(&claims).map(|(body, claim)| (self.moved(body), best - claim.total()));
        let credible: Vec<_> =
            leads.filter(|&(error, lead)| lead < lead_needed(error)).map(|(error, _)| error).collect();
        let verdict = |(body, claim): (&Body, &Claim)| {
            let comparison = Comparison::new(
                &self.scenes,
                &self.parts(from_ref(body)),
                &self.parts(&without(bodies, from_ref(body))),
            )?;
            let (error, support) = (self.moved(body), comparison.support(0.0));
            // A clock is tied to the reference no more firmly than across any cut between them.
            let between = || group.cuts.iter().filter(|cut| cut.side.contains(body) != cut.side.contains(&bodies[0]));
            let risk = between()
                .map(|cut| cut.posterior.risk(if cut.side.contains(body) { error } else { -error }))
                .fold(0.0, f64::max);
            let uncertainty = between().map(|cut| cut.posterior.uncertainty).fold(0.0, f64::max);
            let is_safe = between().all(|cut| cut.is_safe);
            let is_clear =
                error.abs() > LINGER || support.is_tight && error.abs() > SMALLEST_ERROR.max(4.0 * uncertainty);
            let is_wrong = is_safe && is_clear && risk < RISK;
            let is_overruled = best.is_infinite()
                || match error.abs() <= LINGER {
                    true => (self.rolls[bodies[0][0]].odds() / self.rolls[body[0]].odds()).ln() >= OVERRULE,
                    // It must gain whichever of the credible clocks is the right one. Its own is among them unless overruled.
                    false => credible.iter().all(|&other| other.abs() < (error - other).abs()),
                };
            let status = match () {
                () if is_wrong && is_overruled => Status::Repaired,
                () if is_safe && error.abs() <= LINGER => Status::Agrees,
                () => Status::CannotTell,
            };
            let gains = [
                (claims[0].world.daylight - claim.world.daylight, Basis::Daylight),
                (claims[0].world.calendar - claim.world.calendar, Basis::Calendar),
            ];
            let favours = gains.iter().filter(|gain| status == Status::Repaired && gain.0 >= 1.0).map(|gain| gain.1);
            let own =
                between().filter(|cut| cut.side.len() == 1).map(|cut| cut.posterior.uncertainty).fold(0.0, f64::max);
            let clock = Clock {
                status,
                correction: delta(if status == Status::Repaired {
                    error + last_seconds(&comparison, own)
                } else {
                    0.0
                }),
                uncertainty: Some(delta(uncertainty)),
                basis: comparison.basis().into_iter().chain(favours).collect(),
                pairs: support.pairs.into_iter().filter(|pair| self.rolls[body[0]].mark(pair.0).is_some()).collect(),
                ..alone(&self.rolls[body[0]])
            };
            Some((body[0], clock, is_wrong))
        };
        let verdicts: Vec<_> = bodies.par_iter().zip(&claims).skip(1).filter_map(verdict).collect();
        let is_contested = verdicts.iter().any(|(_, clock, is_wrong)| *is_wrong && clock.status == Status::CannotTell);
        verdicts.into_iter().for_each(|(roll, clock, _)| clocks[roll] = clock);
        let (reference, roll) = (&mut clocks[bodies[0][0]], &self.rolls[bodies[0][0]]);
        let is_foremost = std::ptr::eq(group, &self.groups[0]) && (roll.is_phone || self.groups.len() == 1);
        let is_credible = !is_contested && (bodies.len() > 1 || is_foremost) && group.odds >= 0.1;
        if reference.status == Status::Agrees || reference.status == Status::CannotTell && is_credible {
            reference.status = Status::Reference;
        }
    }
}

/// What to add to a settled alignment. One person habitually shoots earlier at each stop than another, which biases
/// the scenes. So the shared moments alone decide where they are the more exact, and do not disagree.
fn last_seconds(comparison: &Comparison, uncertainty: f64) -> f64 {
    let moments = comparison.posterior_by_moments();
    let is_better = moments.uncertainty < 0.7 * uncertainty && moments.shift.abs() <= 2.0 * uncertainty;
    if is_better { moments.shift } else { 0.0 }
}

/// The verdict on a roll without regard to any other.
pub fn alone(roll: &Roll) -> Clock {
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
