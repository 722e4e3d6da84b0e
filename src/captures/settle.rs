//! Gives shots their zones and positions, first each device by itself and then together.

use crate::{
    clocks::settle_zones,
    cluster::{borrow_positions, find_parties, trust_positions},
    model::Shot,
    sources::gazetteer,
};
use itertools::Itertools;

/// Settles what each device can tell by itself.
pub fn settle_own(shots: &mut [Shot]) {
    // Judging a fix takes times, and times take zones from fixes: the first round believes every fix.
    let trusted = |shots: &mut [Shot]| {
        trust_positions(shots);
        shots.iter().map(|shot| shot.located.is_some()).collect_vec()
    };
    let first = trusted(shots);
    settle_zones(shots, gazetteer::zone_at);
    if trusted(shots) != first {
        settle_zones(shots, gazetteer::zone_at);
    }
}

/// Lends positions, and with them zones, between photos that were taken together.
pub fn settle_together(shots: &mut [Shot], is_declared: bool) {
    find_parties(shots, is_declared);
    borrow_positions(shots);
    settle_zones(shots, gazetteer::zone_at);
}
