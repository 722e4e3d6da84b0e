//! Files and metadata tables to [`Photo`](crate::model::Photo)s. Nothing here touches the store.
//!
//! Every format is first read into tags under ExifTool's names, and one interpreter turns tags into values,
//! so a file and its row in a table give the same photo.

mod captures;
mod clock;
mod devices;
mod formats;
mod icloud;
mod names;
mod pool;
mod read;
pub mod sheet;
mod sidecars;
mod stores;
mod stuck;
mod table;
mod tags;
#[cfg(test)]
mod tests;
mod text;
mod trash;
mod values;
mod walk;

pub use captures::captures;
pub use devices::devices;
pub use formats::{Additions, Embedded, has_additions, undone};
pub use icloud::Details;
pub use names::is_named_by_messenger;
pub use names::{extension, frame_number, is_original};
pub use pool::waiting;
pub use read::{Reading, read, sidecar_bytes};
pub use stores::store_around;
pub use stuck::distrust_constant_dates;
pub use table::{Table, is_table, read_table};
pub use text::Text;
pub use trash::is_trashed;
pub use walk::{Entry, Listing, Skip, beside, folders_with_xmp, walk};
