//! Puts the photos of all devices on one timeline.

mod busy;
mod repair;
mod stopped;
mod zones;

pub use busy::busy;
pub(crate) use repair::is_phone;
pub use repair::{Anchor, Basis, Clock, Evidence, Status, repair};
pub use zones::{disputed_zones, settle_zones};
