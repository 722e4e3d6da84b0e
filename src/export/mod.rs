//! The library in other formats, one file for each, and how they get safely onto a disk or a server.

mod backup;
mod catalog;
mod csv;
mod destination;
mod filing;
mod folders;
mod gather;
mod geojson;
mod graph_store;
mod home_area;
mod ics;
mod inferred;
mod markdown;
mod owl;
mod publish;
pub mod rdf;
mod results;
mod screening;
mod selection;
pub mod shareable;
pub mod sidecars;
mod tree;
mod turtle;
mod void;
mod xmp;

pub use self::csv::{csv, export_csv};
pub use self::geojson::export_geojson;
pub use backup::import;
pub use destination::{ensure_unscanned, save_as};
pub use filing::Titles;
pub use folders::{FolderOptions, export_folders};
pub use gather::{gather, numbered, resume, safe_name};
pub use graph_store::{GraphStore, Login};
pub use home_area::HomeArea;
pub use ics::export_ics;
pub use markdown::markdown;
pub use owl::{export_owl, save_owl};
pub use publish::{export_inferred, export_rdf, publish};
pub use results::{media_types, write_results, write_spreadsheet};
pub use screening::{ensure_screened, open_to_share};
pub use selection::{Selection, events_to_share};
pub use turtle::turtle;
pub use void::describe_dataset;
pub use xmp::{SidecarChange, XmpOptions, XmpReport, export_xmp, note_sidecars_under};

/// The SHACL shapes that an exported story has.
pub const SHAPES: &str = include_str!("../../shapes/story.ttl");
