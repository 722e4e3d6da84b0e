//! Plain values with units. Nothing here reads a file or the store.

pub(crate) mod any_path;
mod context;
mod days;
mod descriptor;
mod feast;
mod fingerprint;
mod index;
mod language;
pub(crate) mod lore;
pub(crate) mod markov;
mod occasion;
mod packed;
mod phones;
mod photo;
mod picture_digest;
mod position;
mod shot;
mod time;
mod wording;

pub use context::{About, Appointment, Fact, Place, PublicDetails};
pub use days::Days;
pub use descriptor::{CORE, Confidence, Descriptor, Term, Value};
pub use feast::Recurrence;
pub(crate) use fingerprint::fingerprint;
pub(crate) use index::index_type;
pub use language::Language;
pub use occasion::{Album, Dating, Ground};
pub use phones::is_phone;
pub use photo::{Camera, DeviceId, FIRST_DIGITAL_YEAR, MediaKind, Optics, Photo, PhotoId, Stars};
pub use picture_digest::PictureDigest;
pub use position::{Extent, Fix, Located, Metres, Position, PositionSource};
pub use shot::{Shot, by_device, some_by_device};
pub use time::{
    CameraTime, Instant, Interval, LocalTime, OffsetSource, Period, Span, TimeSource, ZoneSource, day_of, nearest,
    with_offset,
};
pub(crate) use wording::{capitalised, counted, folded, lasting, searchable, unaccented};
