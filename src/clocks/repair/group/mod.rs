//! Joins rolls into groups that agree on the time.

mod cut;
mod join;
mod link;
mod reset;
mod verdict;

pub use verdict::alone;

use super::{
    Anchor, Basis, Evidence,
    reference::Plausibility,
    roll::{MINUTE, Mark, Roll},
    scenes::Scenes,
    thinned,
};
use cut::Cut;
use rayon::prelude::*;

/// People photograph one subject this long after one another, so only simultaneous photos prove a smaller error.
const LINGER: f64 = 3.0 * MINUTE;
/// How much another clock's agreement multiplies the odds that a clock is right, for each unit of its own odds.
const AGREEMENT: f64 = 6.0;
/// No more marks than this are taken from one roll.
const LARGEST_ROLL: usize = 900;

/// Rolls that move as one, because the user tied them or witnesses settled them all. The first leads.
type Body = Vec<usize>;

/// Bodies aligned with one another. The first is the reference.
struct Group {
    bodies: Vec<Body>,
    /// The odds that the reference is right.
    odds: f64,
    /// How firmly its parts are tied to one another, once the alignment is finished.
    cuts: Vec<Cut>,
}

/// The case for a body's clock being the right one.
struct Claim {
    /// In log odds, from the kinds of device and their agreement.
    trust: f64,
    world: Plausibility,
}

impl Claim {
    fn total(&self) -> f64 {
        self.trust + self.world.daylight + self.world.calendar
    }
}

/// The alignment of all the rolls of an occasion.
pub struct Solution<'s, 'a> {
    rolls: &'s [Roll<'a>],
    evidence: &'s Evidence<'a>,
    scenes: Scenes<'a>,
    /// How well each roll's own times suit the sun and the waking hours, in log odds.
    daylight: Vec<f64>,
    /// Log odds against the rolls being from one occasion at all.
    doubt: f64,
    /// What brings each roll to the time of its group's reference.
    shifts: Vec<f64>,
    /// For a roll that the user tied to a better one: that roll's leader, and the two shots.
    ties: Vec<Option<(usize, (usize, usize))>>,
    /// The most trusted first.
    groups: Vec<Group>,
    /// The bodies of each group that was joined to another. They may match one another well and the rest only loosely.
    blocks: Vec<Vec<Body>>,
}

impl<'s, 'a> Solution<'s, 'a> {
    /// Each roll by itself, on its own clock.
    fn unaligned(rolls: &'s [Roll<'a>], evidence: &'s Evidence<'a>, doubt: f64) -> Self {
        let shifts = rolls.iter().map(Roll::correction).collect();
        Self {
            rolls,
            evidence,
            scenes: Scenes::new(rolls),
            daylight: rolls
                .iter()
                .map(|roll| Plausibility::of(&roll.marks, 0.0, &roll.marks, evidence).daylight)
                .collect(),
            doubt,
            shifts,
            ties: vec![None; rolls.len()],
            groups: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn new(rolls: &'s [Roll<'a>], evidence: &'s Evidence<'a>, doubt: f64) -> Self {
        let mut solution = Self::unaligned(rolls, evidence, doubt);
        let mut bodies = solution.tie();
        bodies.sort_by(|a, b| solution.rank(b[0]).total_cmp(&solution.rank(a[0])));
        let free = bodies.split_off(bodies.partition_point(|body| rolls[body[0]].known.is_some()));
        let has_marks = |body: &Body| body.iter().any(|&roll| !rolls[roll].marks.is_empty());
        for body in [bodies.concat()].into_iter().chain(free).filter(has_marks) {
            let group = solution.grouped(vec![body]);
            solution.groups.push(group);
        }
        solution.align();
        solution
    }

    /// Higher for a clock that is more trusted, and among equals for the longer roll.
    fn rank(&self, roll: usize) -> f64 {
        let roll = &self.rolls[roll];
        let by_witness = roll.known.map_or(0.0, |known| if known.basis == Basis::User { 2e3 } else { 1e3 });
        by_witness + roll.odds() - 1e-3 / (1.0 + roll.marks.len() as f64)
    }

    /// One body for each roll, but for those that the user tied together.
    fn tie(&mut self) -> Vec<Body> {
        let mut bodies: Vec<Body> = (0..self.rolls.len()).map(|roll| vec![roll]).collect();
        for anchor in self.evidence.anchors {
            let &Anchor::Simultaneous { a, b } = anchor else { continue };
            let find = |shot: usize| {
                let (roll, mark) = self.rolls.iter().enumerate().find_map(|(at, roll)| Some((at, roll.mark(shot)?)))?;
                Some((self.ties[roll].map_or(roll, |tie| tie.0), mark.wall + self.shifts[roll], shot))
            };
            let Some((a, b)) = find(a).zip(find(b)) else { continue };
            let (stays, moves) = if self.rank(a.0) >= self.rank(b.0) { (a, b) } else { (b, a) };
            if stays.0 == moves.0 || self.rolls[moves.0].known.is_some_and(|known| known.basis == Basis::User) {
                continue;
            }
            for roll in std::mem::take(&mut bodies[moves.0]) {
                self.shifts[roll] += stays.1 - moves.1;
                self.ties[roll] = Some((stays.0, self.ties[roll].map_or((moves.2, stays.2), |tie| tie.1)));
                bodies[stays.0].push(roll);
            }
        }
        bodies.retain(|body| !body.is_empty());
        bodies
    }

    /// The shifted marks of some bodies, in order of time.
    fn marks<'b>(&self, bodies: impl IntoIterator<Item = &'b Body>) -> Vec<Mark<'a>> {
        let moved = |&roll: &usize| {
            thinned(&self.rolls[roll].marks, LARGEST_ROLL).into_iter().map(move |mark| mark.moved(self.shifts[roll]))
        };
        let mut marks: Vec<_> = bodies.into_iter().flatten().flat_map(moved).collect();
        marks.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        marks
    }

    fn shift(&mut self, body: &Body, by: f64) {
        body.iter().for_each(|&roll| self.shifts[roll] += by);
    }

    /// How far a body has moved from what its own clock or its witnesses say.
    fn moved(&self, body: &Body) -> f64 {
        self.shifts[body[0]] - self.rolls[body[0]].correction()
    }

    /// The log odds that a body's clock is right, from its kind of device and those of some bodies that agree with it.
    fn trust(&self, body: &Body, bodies: &[Body]) -> f64 {
        let leader = &self.rolls[body[0]];
        let agreeing = bodies.iter().filter(|other| *other != body && self.agree(body, other));
        let agreement: f64 = agreeing.map(|other| (AGREEMENT * self.rolls[other[0]].odds()).ln_1p()).sum();
        if leader.known.is_some() { f64::INFINITY } else { leader.odds().ln() + agreement }
    }

    fn agree(&self, a: &Body, b: &Body) -> bool {
        (self.moved(a) - self.moved(b)).abs() <= LINGER
    }

    fn claims(&self, bodies: &[Body]) -> Vec<Claim> {
        let marks = self.marks(bodies);
        let claim = |body: &Body| Claim {
            trust: self.trust(body, bodies),
            world: Plausibility::of(&marks, -self.moved(body), &self.rolls[body[0]].marks, self.evidence),
        };
        bodies.par_iter().map(claim).collect()
    }

    /// Makes a group of aligned bodies, and moves it to the time of the most credible one.
    fn grouped(&mut self, mut bodies: Vec<Body>) -> Group {
        let claims = self.claims(&bodies);
        let best =
            (0..bodies.len()).rev().max_by(|&a, &b| claims[a].total().total_cmp(&claims[b].total())).unwrap_or(0);
        // Among clocks that agree the best device leads, wherever in their midst it lies.
        let peers = (0..bodies.len()).rev().filter(|&at| self.agree(&bodies[at], &bodies[best]));
        let leader = peers.max_by(|&a, &b| self.rolls[bodies[a][0]].odds().total_cmp(&self.rolls[bodies[b][0]].odds()));
        let leader = leader.filter(|&at| {
            claims[best].trust.is_finite() && self.rolls[bodies[at][0]].odds() > self.rolls[bodies[best][0]].odds()
        });
        bodies[..=leader.unwrap_or(best)].rotate_right(1);
        let by = -self.moved(&bodies[0]);
        bodies.iter().for_each(|body| self.shift(body, by));
        Group { bodies, cuts: Vec::new(), odds: (claims[best].trust + claims[best].world.daylight).exp().min(1e4) }
    }
}

/// The likeliest shift of the first roll against the second, however doubtful.
pub fn best_shift<'a>(rolls: &[Roll<'a>; 2], evidence: &Evidence<'a>) -> Option<f64> {
    Some(Solution::unaligned(rolls, evidence, 0.0).link(&[vec![0]], &[vec![1]])?.posterior.shift)
}

/// The bodies that are not among some others.
fn without(bodies: &[Body], others: &[Body]) -> Vec<Body> {
    bodies.iter().filter(|body| !others.contains(body)).cloned().collect()
}
