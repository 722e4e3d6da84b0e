//! Groups of photos that are close in time, space and optics, and the positions that they rest on.

mod company;
mod distance;
mod positions;
mod stops;
mod tree;

pub use company::find_parties;
pub use distance::Scale;
pub(crate) use distance::{OpticalDistance, dot};
pub use positions::{borrow_positions, trust_positions};
pub use stops::{Method, stops};
pub(crate) use tree::{Dendrogram, Visit};
