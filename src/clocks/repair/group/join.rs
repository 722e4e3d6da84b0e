//! Finds the offsets of all the rolls together.
//!
//! Two small galleries seldom prove anything about each other, while ten do. So groups are joined on any fair guess,
//! each member is moved to its best place among all the others, and only then are the doubtful ones taken out again.

use super::{Group, Solution, cut::Cut, link::SURE, without};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A fair guess falls short of the log odds that it would need by no more than this.
const FAIR: f64 = -3.5;

/// The best shift of one group against another, and its log odds.
#[derive(Clone, Copy)]
struct Guess {
    shift: f64,
    odds: f64,
}

impl Solution<'_, '_> {
    /// Turns groups of one body each into groups that are worth a verdict.
    pub(super) fn align(&mut self) {
        self.join();
        let mut open: Vec<_> = std::mem::take(&mut self.groups).into_iter().map(|group| group.bodies).collect();
        while let Some(bodies) = open.pop() {
            let cuts = self.refine(&bodies);
            // Among several clocks a doubtful one still helps to place the others, and the verdict leaves it as it is.
            let is_broken = |cut: &&Cut| if bodies.len() > 2 { cut.odds < 0.0 } else { !cut.is_safe };
            match cuts.iter().filter(is_broken).min_by(|a, b| a.odds.total_cmp(&b.odds)) {
                Some(cut) => open.extend([without(&bodies, &cut.side), cut.side.clone()]),
                None => {
                    let group = Group { cuts, ..self.grouped(bodies) };
                    self.groups.push(group);
                }
            }
        }
        self.groups.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    }

    /// Joins the two groups with the best guess, with all that are sure of the same host, until no guess is fair.
    fn join(&mut self) {
        // A group only grows, so its reference and its size name it.
        let mut guesses: BTreeMap<[(usize, usize); 2], Option<Guess>> = BTreeMap::new();
        loop {
            self.groups.sort_by(|a, b| b.bodies.len().cmp(&a.bodies.len()).then(b.odds.total_cmp(&a.odds)));
            let name = |group: usize| (self.groups[group].bodies[0][0], self.groups[group].bodies.len());
            let pairs = (0..self.groups.len()).array_combinations().collect_vec();
            let new = pairs.par_iter().filter(|pair| !guesses.contains_key(&pair.map(name)));
            let new: Vec<_> = new.map(|&[host, guest]| ([host, guest].map(name), self.guess(host, guest))).collect();
            guesses.extend(new);
            let mut fair = pairs.iter().filter_map(|&pair| Some((pair, guesses[&pair.map(name)]?))).collect_vec();
            let Some(&([host, _], best)) = fair.iter().max_by(|a, b| a.1.odds.total_cmp(&b.1.odds)) else { return };
            fair.retain(|(pair, guess)| pair[0] == host && guess.odds >= best.odds.min(SURE));

            let mut bodies = std::mem::take(&mut self.groups[host].bodies);
            self.blocks.push(bodies.clone());
            for ([_, guest], guess) in fair.into_iter().rev() {
                let guest = self.groups.remove(guest).bodies;
                guest.iter().for_each(|body| self.shift(body, guess.shift));
                self.blocks.push(guest.clone());
                bodies.extend(guest);
            }
            self.groups[host] = self.grouped(bodies);
        }
    }

    fn guess(&self, host: usize, guest: usize) -> Option<Guess> {
        let [host, guest] = [host, guest].map(|group| &self.groups[group].bodies);
        let link = self.link(guest, host)?;
        let shift = link.posterior.shift;
        let is_fair = link.margin(shift) >= FAIR && !self.collides(guest, shift, host);
        is_fair.then(|| Guess { shift, odds: link.odds(shift) })
    }
}
