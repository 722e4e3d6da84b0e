//! Tells phones from cameras.

pub use crate::model::is_phone;
