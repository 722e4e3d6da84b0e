//! The fields of Immich's replies that are used.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// The identifier of an asset, an album, a tag or a person.
pub type Id = String;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub id: Id,
    pub owner_id: Id,
    pub original_file_name: String,
    /// The instant of capture.
    pub file_created_at: DateTime<Utc>,
    /// The wall clock, written as if it were UTC.
    pub local_date_time: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    pub is_favorite: bool,
    pub is_trashed: bool,
    pub visibility: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub exif_info: Exif,
    #[serde(default)]
    pub people: Vec<Reference>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exif {
    pub time_zone: Option<String>,
    pub make: Option<String>,
    pub model: Option<String>,
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub exposure_time: Option<String>,
    pub f_number: Option<f64>,
    pub iso: Option<f64>,
    pub focal_length: Option<f64>,
    pub description: Option<String>,
    pub rating: Option<f64>,
    pub file_size_in_byte: Option<u64>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Reference {
    pub id: Id,
}

#[derive(Deserialize)]
pub struct Found<T> {
    pub assets: Page<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_page: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Album {
    pub id: Id,
    pub album_name: String,
    pub description: Option<String>,
    pub album_thumbnail_asset_id: Option<Id>,
    pub asset_count: usize,
    pub updated_at: String,
    #[serde(default)]
    pub shared: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct People {
    pub people: Vec<Person>,
    #[serde(default)]
    pub has_next_page: bool,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Person {
    pub id: Id,
    pub name: String,
    pub updated_at: Option<String>,
}

#[derive(Deserialize)]
pub struct Tag {
    pub id: Id,
    pub value: String,
}

/// What became of one asset of a request for many.
#[derive(Deserialize)]
pub struct Outcome {
    pub id: Id,
    pub success: bool,
    pub error: Option<String>,
}

#[derive(Deserialize)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}
