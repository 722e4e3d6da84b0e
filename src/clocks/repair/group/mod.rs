//! Joins rolls into groups that agree on the time.

mod verdict;

use super::{
    Anchor, Basis, Evidence,
    compare::{Comparison, PEAK, Reset},
    reference::Plausibility,
    roll::{DAY, HOUR, MINUTE, Mark, Roll},
    thinned,
};
use crate::model::Interval;
use rayon::prelude::*;

/// Log odds at which groups join: all at once, or else only the best, or with nothing but rhythm to go by.
const SURE: f64 = 6.0;
const LIKELY: f64 = 2.0;
const BY_RHYTHM: f64 = 18.0;
/// Only this many of the most trusted groups take others in, which keeps the work linear in the devices.
const HOSTS: usize = 4;
/// In a group no larger than this, a few photos decide, and the order of joining can mislead.
const FEW: usize = 8;
const HANDFUL: usize = 5;
const SWEEPS: usize = 3;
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
    /// What brings each roll to the time of its group's reference.
    shifts: Vec<f64>,
    /// For a roll that the user tied to a better one: that roll's leader, and the two shots.
    ties: Vec<Option<(usize, (usize, usize))>>,
    /// The most trusted first.
    groups: Vec<Group>,
}

impl<'s, 'a> Solution<'s, 'a> {
    pub fn new(rolls: &'s [Roll<'a>], evidence: &'s Evidence<'a>) -> Self {
        let shifts = rolls.iter().map(|roll| roll.known.map_or(0.0, |known| known.correction)).collect();
        let mut solution = Self { rolls, evidence, shifts, ties: vec![None; rolls.len()], groups: Vec::new() };
        let mut bodies = solution.tie();
        bodies.sort_by(|a, b| solution.rank(b[0]).total_cmp(&solution.rank(a[0])));
        let free = bodies.split_off(bodies.partition_point(|body| rolls[body[0]].known.is_some()));
        let has_marks = |body: &Body| body.iter().any(|&roll| !rolls[roll].marks.is_empty());
        for body in [bodies.concat()].into_iter().chain(free).filter(has_marks) {
            let group = solution.grouped(vec![body]);
            solution.groups.push(group);
        }
        solution.join();
        for group in std::mem::take(&mut solution.groups) {
            solution.refine(&group.bodies);
            let group = solution.grouped(group.bodies);
            solution.groups.push(group);
        }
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
        self.shifts[body[0]] - self.rolls[body[0]].known.map_or(0.0, |known| known.correction)
    }

    fn claims(&self, bodies: &[Body]) -> Vec<Claim> {
        let marks = self.marks(bodies);
        let claim = |body: &Body| {
            let leader = &self.rolls[body[0]];
            let agreeing =
                bodies.iter().filter(|other| *other != body && (self.moved(other) - self.moved(body)).abs() <= LINGER);
            let agreement: f64 = agreeing.map(|other| (AGREEMENT * self.rolls[other[0]].odds()).ln_1p()).sum();
            Claim {
                trust: if leader.known.is_some() { f64::INFINITY } else { leader.odds().ln() + agreement },
                world: Plausibility::of(&marks, -self.moved(body), &leader.marks, self.evidence),
            }
        };
        bodies.par_iter().map(claim).collect()
    }

    /// Makes a group of aligned bodies, and moves it to the time of the most credible one.
    fn grouped(&mut self, mut bodies: Vec<Body>) -> Group {
        let claims = self.claims(&bodies);
        let best =
            (0..bodies.len()).rev().max_by(|&a, &b| claims[a].total().total_cmp(&claims[b].total())).unwrap_or(0);
        // Among clocks that agree the best device leads, wherever in their midst it lies.
        let peers =
            (0..bodies.len()).rev().filter(|&at| (self.moved(&bodies[at]) - self.moved(&bodies[best])).abs() <= LINGER);
        let leader = peers.max_by(|&a, &b| self.rolls[bodies[a][0]].odds().total_cmp(&self.rolls[bodies[b][0]].odds()));
        let leader = leader.filter(|&at| {
            claims[best].trust.is_finite() && self.rolls[bodies[at][0]].odds() > self.rolls[bodies[best][0]].odds()
        });
        bodies[..=leader.unwrap_or(best)].rotate_right(1);
        let by = -self.moved(&bodies[0]);
        bodies.iter().for_each(|body| self.shift(body, by));
        Group { bodies, odds: (claims[best].trust + claims[best].world.daylight).exp().min(1e4) }
    }

    /// Lets the most trusted groups take in the others, surest first, until none can.
    fn join(&mut self) {
        self.groups.sort_by(|a, b| b.odds.total_cmp(&a.odds));
        let mut host = 0;
        while host < HOSTS && host + 1 < self.groups.len() {
            let pool = self.marks(&self.groups[host].bodies);
            let link = |at: usize| {
                let guest = &self.groups[at];
                let (by, odds) =
                    link(&self.marks(&guest.bodies), guest.odds, &pool, self.groups[host].odds, self.evidence.busy)?;
                (!self.collides(guest, by, &self.groups[host])).then_some((at, (by, odds)))
            };
            let mut links: Vec<_> = (host + 1..self.groups.len()).into_par_iter().filter_map(link).collect();
            let Some(best) = links.iter().map(|(_, (_, odds))| *odds).reduce(f64::max) else {
                host += 1;
                continue;
            };
            // A handful of photos cannot mislead the others, and a larger pool only gives them more lookalikes.
            let is_slight = |guest: usize| self.marks(&self.groups[guest].bodies).len() <= HANDFUL;
            links.retain(|&(guest, (_, odds))| odds >= best.min(SURE) || is_slight(guest));
            let mut bodies = std::mem::take(&mut self.groups[host].bodies);
            for (guest, (by, _)) in links.into_iter().rev() {
                let guest = self.groups.remove(guest).bodies;
                guest.iter().for_each(|body| self.shift(body, by));
                bodies.extend(guest);
            }
            self.groups[host] = self.grouped(bodies);
            // What an earlier host could not match in any one roll, it may in the group.
            host = 0;
        }
    }

    /// Whether moving the guest would have one device on two clocks at once.
    fn collides(&self, guest: &Group, by: f64, host: &Group) -> bool {
        let span = |roll: usize, by: f64| {
            let (Roll { device, marks, .. }, by) = (&self.rolls[roll], self.shifts[roll] + by);
            Some((device, marks.first()?.wall + by, marks.last()?.wall + by))
        };
        let spans =
            |group: &Group, by| group.bodies.iter().flatten().filter_map(|&roll| span(roll, by)).collect::<Vec<_>>();
        let hosts = spans(host, 0.0);
        spans(guest, by).iter().any(|a| hosts.iter().any(|b| a.0 == b.0 && a.2.min(b.2) - a.1.max(b.1) > PEAK))
    }

    /// Some bodies against the rest of their group.
    fn against_rest(&self, bodies: &[Body], some: &[Body]) -> Option<Comparison<'a>> {
        let rest =
            Some(self.marks(bodies.iter().filter(|body| !some.contains(body)))).filter(|rest| !rest.is_empty())?;
        Comparison::new(&self.marks(some), &rest, self.evidence.busy)
    }

    /// Moves each body in turn to its best fit with all the others.
    fn refine(&mut self, bodies: &[Body]) {
        for _ in 0..SWEEPS {
            let mut is_settled = true;
            if (4..=FEW).contains(&bodies.len()) {
                // Two that match well hold each other in place, and can only reach a better one together.
                for couple in self.couples(bodies) {
                    is_settled &= self.settle(bodies, &couple, Comparison::nearby);
                }
            }
            for body in bodies[1..].chunks(1) {
                is_settled &= self.settle(bodies, body, |_| 0.0);
            }
            if is_settled {
                break;
            }
        }
    }

    /// Moves some bodies to their fit with the rest around a guess, and says whether they were there already.
    fn settle(&mut self, bodies: &[Body], some: &[Body], guess: impl Fn(&Comparison<'a>) -> f64) -> bool {
        let Some(fit) = self.against_rest(bodies, some).map(|comparison| comparison.fit(guess(&comparison))) else {
            return true;
        };
        some.iter().for_each(|body| self.shift(body, fit.shift));
        fit.shift.abs() <= fit.uncertainty.max(10.0)
    }

    /// The pairs of bodies, other than the reference, that are each other's best match.
    fn couples(&self, bodies: &[Body]) -> Vec<[Body; 2]> {
        let partner = |body: &[Body]| {
            let (_, shot) = *self.against_rest(bodies, body)?.fit(0.0).pairs.first()?;
            bodies.iter().position(|other| other.iter().any(|&roll| self.rolls[roll].mark(shot).is_some()))
        };
        let partners: Vec<_> = bodies.par_chunks(1).map(partner).collect();
        let couple = |at: usize| {
            partners[at]
                .filter(|&other| at > 0 && other > at && partners[other] == Some(at))
                .map(|other| [at, other].map(|at| bodies[at].clone()))
        };
        (0..bodies.len()).filter_map(couple).collect()
    }

    /// The roll whose clock was most clearly set anew, and when. Only one, since it makes its companions seem so too.
    pub fn reset(&self) -> Option<(usize, f64)> {
        let reset = |index: usize| {
            let is_free = |roll: &&Roll| roll.known.is_none() && !roll.is_phone && self.ties[index].is_none();
            let roll = Some(&self.rolls[index]).filter(is_free)?;
            let own = self
                .groups
                .iter()
                .find(|group| group.bodies.len() > 1 && group.bodies.iter().any(|body| body[0] == index));
            let group = own.or(self.groups.first())?;
            let others = || group.bodies.iter().filter(|body| body[0] != index);
            // Of two clocks that part ways, it is the less trusted that was reset.
            others().find(|body| self.rank(body[0]) >= self.rank(index) || group.bodies.len() > 2)?;
            let pool = self.marks(others());
            let Reset { before, after, gain } =
                Comparison::new(&roll.marks, &pool, &[]).filter(|it| it.basis != [Basis::Rhythm])?.reset()?;
            let between = roll.marks.windows(2).filter(|pair| pair[0].wall >= before && pair[1].wall <= after);
            let at = between.max_by(|a, b| (a[1].wall - a[0].wall).total_cmp(&(b[1].wall - b[0].wall)))?[1].wall;
            // Each side must stand by itself: any stretch in which the device was away fits better somewhere else.
            let side = |part: &Roll<'a>| {
                link(&part.marks, roll.odds(), &pool, group.odds, &[]).filter(|(_, odds)| *odds >= SURE)
            };
            let sides: Vec<_> = roll.cut(&[at]).iter().map(side).collect::<Option<_>>()?;
            ((sides[0].0 - sides[1].0).abs() > 2.0 * PEAK).then_some((gain, (index, at)))
        };
        let resets: Vec<_> = (0..self.rolls.len()).into_par_iter().filter_map(reset).collect();
        resets.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, reset)| reset)
    }
}

/// The shift that aligns a guest with its host and the log odds for it, if it is safe.
fn link(guest: &[Mark], guest_odds: f64, pool: &[Mark], host_odds: f64, busy: &[Interval]) -> Option<(f64, f64)> {
    let comparison = Comparison::new(guest, pool, busy)?;
    let (guess, odds) = comparison.search(guest_odds / (1.0 + guest_odds) * host_odds / (1.0 + host_odds));
    let needed = match guess.abs() {
        _ if comparison.basis == [Basis::Rhythm] => BY_RHYTHM,
        // One hall looks the same every morning.
        size if size > DAY / 2.0 && (size + PEAK) % DAY < 2.0 * PEAK => SURE,
        _ => LIKELY,
    };
    let fit = (odds >= needed).then(|| comparison.fit(guess))?;
    // The longest that two separate visits to one place may keep in step. Between phones, that is far likelier
    // than a wrong clock.
    let visit = match (guest_odds.min(host_odds) > 10.0, fit.shift.abs() > DAY / 2.0) {
        (true, true) => DAY / 2.0,
        (true, false) | (false, true) => 2.0 * HOUR,
        (false, false) => HOUR / 2.0,
    };
    let is_safe = fit.shift.abs() <= LINGER || fit.is_tight || fit.spread >= visit;
    (is_safe && !fit.pairs.is_empty()).then_some((fit.shift, odds))
}
