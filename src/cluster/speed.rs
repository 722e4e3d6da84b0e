//! How fast people move, in metres a second.

/// Sightseers, with their halts.
pub const STROLL: f64 = 0.7;
/// A brisk walk.
pub const WALK: f64 = 2.0;
/// A fast car.
pub const CAR: f64 = 40.0;
/// A fast train.
pub const TRAIN: f64 = 80.0;
/// An airliner with a tail wind. Nobody is faster.
pub const AIRLINER: f64 = 330.0;
