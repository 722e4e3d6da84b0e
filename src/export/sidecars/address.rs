//! The addresses of many photos, most of which share their place with others.

use crate::{
    model::{Fix, Language, Metres, Position},
    sources::gazetteer::{Address, address, translated},
};
use rustc_hash::FxHashMap;

/// Positions and errors are rounded to about 100 m, so that the photos of one stop are looked up once.
const STEPS_PER_DEGREE: f64 = 1_000.0;
const ERROR_STEP: Metres = Metres(100.0);

/// Looks addresses up, and remembers them.
pub struct Addresses {
    language: Language,
    known: FxHashMap<[i32; 3], Address>,
}

impl Addresses {
    /// The names will be in this language.
    pub fn new(language: Language) -> Self {
        Self { language, known: FxHashMap::default() }
    }

    /// The address of a fix.
    pub fn of(&mut self, fix: Fix) -> Address {
        let Position { latitude, longitude } = fix.position;
        let [north, east] = [latitude, longitude].map(|degrees| (degrees * STEPS_PER_DEGREE).round());
        let error = (fix.accuracy().0 / ERROR_STEP.0).ceil();
        let position = Position { latitude: north / STEPS_PER_DEGREE, longitude: east / STEPS_PER_DEGREE };
        let key = [north, east, error].map(|steps| steps as i32);
        let look_up = || translated(address(position, Metres(error * ERROR_STEP.0)), &self.language);
        self.known.entry(key).or_insert_with(look_up).clone()
    }
}
