//! Puts the photos of all devices on one timeline.

mod zones;

pub use zones::settle_zones;
