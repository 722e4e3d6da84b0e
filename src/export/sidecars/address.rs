//! The addresses of many photos, most of which share their place with others.

use crate::{
    model::{Fix, Metres, Position},
    sources::gazetteer::{Address, address},
};
use rustc_hash::FxHashMap;

/// Positions and errors are rounded to about 100 m, so that the photos of one stop are looked up once.
const STEPS_PER_DEGREE: f64 = 1_000.0;
const ERROR_STEP: Metres = Metres(100.0);

/// Looks addresses up, and remembers them.
#[derive(Default)]
pub struct Addresses(FxHashMap<[i32; 3], Address>);

impl Addresses {
    /// The address of a fix.
    pub fn of(&mut self, fix: Fix) -> Address {
        let Position { latitude, longitude } = fix.position;
        let [north, east] = [latitude, longitude].map(|degrees| (degrees * STEPS_PER_DEGREE).round());
        let error = (fix.accuracy().0 / ERROR_STEP.0).ceil();
        let position = Position { latitude: north / STEPS_PER_DEGREE, longitude: east / STEPS_PER_DEGREE };
        let key = [north, east, error].map(|steps| steps as i32);
        self.0.entry(key).or_insert_with(|| address(position, Metres(error * ERROR_STEP.0))).clone()
    }
}
