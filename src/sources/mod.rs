//! The bucket of data sources: its importers, its declarations and the planner that chains them.

mod ask;
mod calendar;
mod context;
mod credits;
mod dataset;
mod declaration;
mod features;
mod functions;
pub mod gazetteer;
mod gzip;
mod hours;
mod import;
mod index;
mod mapping;
mod namesakes;
mod need;
pub mod online;
mod osm;
mod planner;
pub mod privacy;
mod raw_tracks;
mod stop;
mod track;
mod triples;
mod weather;
mod when;

pub use context::{Context, ContextKind};
pub use credits::Credits;
pub use dataset::Dataset;
pub use declaration::{has_own_sources, query_of};
pub use import::{Importer, OccasionShots, stamp};
pub use need::Need;
pub use planner::Bucket;
pub use raw_tracks::{Tracks, read_tracks};
pub use stop::{Inquiry, Outcome, Stop};
pub use track::Track;
