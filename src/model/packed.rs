//! The commonest times for serde as numbers, which are many times quicker than chrono's text. For binary formats only.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub fn serialize<S: Serializer>(wall: &NaiveDateTime, to: S) -> Result<S::Ok, S::Error> {
    zoned::serialize(&wall.and_utc().fixed_offset(), to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<NaiveDateTime, D::Error> {
    Ok(zoned::deserialize(from)?.naive_utc())
}

/// The same for a time with an offset.
pub mod zoned {
    use super::*;

    pub fn serialize<S: Serializer>(time: &DateTime<FixedOffset>, to: S) -> Result<S::Ok, S::Error> {
        (time.timestamp(), time.timestamp_subsec_nanos(), time.offset().local_minus_utc()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<DateTime<FixedOffset>, D::Error> {
        let (seconds, nanoseconds, offset) = Deserialize::deserialize(from)?;
        let parts = DateTime::from_timestamp(seconds, nanoseconds).zip(FixedOffset::east_opt(offset));
        parts.map(|(time, offset)| time.with_timezone(&offset)).ok_or_else(|| D::Error::custom("no such time"))
    }
}
