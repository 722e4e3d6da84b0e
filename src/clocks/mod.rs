//! Puts the photos of all devices on one timeline.

mod busy;
mod repair;
mod stopped;
mod zones;

pub(crate) use crate::model::is_phone;
pub use busy::busy;
pub use repair::{Anchor, Basis, Clock, Evidence, Status, repair, repair_library, with_library, with_set};
pub use zones::{disputed_zones, settle_zones};
