//! Other formats, and how they get safely onto a disk or a server.

mod calendar;
mod folders;
mod home_area;
mod publish;
pub mod rdf;
pub mod shareable;
pub mod sidecars;
mod table;
mod turtle;

use crate::file;
pub use crate::file::{replace, save};
pub use calendar::Calendar;
pub use folders::{gather, numbered, resume, safe_name};
pub use home_area::HomeArea;
pub use publish::{ExposedLogin, GraphStore, Login};
pub use table::csv;
pub use turtle::turtle;
