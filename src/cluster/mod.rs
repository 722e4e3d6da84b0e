//! Groups of photos that are close in time, space and optics, and the positions that they rest on.

mod borrowing;
mod company;
mod distance;
mod paths;
mod positions;
pub(crate) mod speed;
mod stops;
mod tree;

pub use borrowing::borrow_positions;
pub(crate) use borrowing::take_offers;
pub(crate) use company::are_together;
pub use company::find_parties;
pub use distance::Scale;
pub(crate) use distance::{OpticalDistance, dot};
pub(crate) use paths::Paths;
pub use positions::trust_positions;
pub use stops::{Method, stops};
pub(crate) use tree::{Dendrogram, Visit};
