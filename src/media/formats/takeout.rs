//! The JSON that Google Takeout puts beside each photo.

use crate::{
    media::tags::{Tag, Tags},
    model::{Position, Stars},
};
use anyhow::{Context, Result};
use chrono::DateTime;
use serde_json::Value;

/// The sidecar's tags, with the time of capture as `GpsDateTime` and that of upload as `ModifyDate`.
pub fn takeout(bytes: &[u8]) -> Result<Tags> {
    let json: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).context("not valid JSON")?;
    let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let mut tags = Tags::default();
    for (key, tag) in [("photoTakenTime", Tag::GpsDateTime), ("creationTime", Tag::ModifyDate)] {
        if let Some(time) = number(&json[key]["timestamp"]).and_then(|at| DateTime::from_timestamp(at as i64, 0)) {
            tags.push(tag, &time.naive_utc().to_string());
        }
    }
    // The first is the position as the owner left it, the second as the file had it.
    for place in [&json["geoData"], &json["geoDataExif"]] {
        let pair = number(&place["latitude"]).zip(number(&place["longitude"]));
        if let Some(Position { latitude, longitude }) = pair.and_then(|(north, east)| Position::new(north, east)) {
            tags.push(Tag::GpsPosition, &format!("{latitude} {longitude}"));
        }
    }
    tags.push(Tag::Description, json["description"].as_str().unwrap_or_default());
    if json["favorited"] == true {
        tags.push(Tag::Rating, &Stars::FAVOURITE.0.to_string());
    }
    for person in json["people"].as_array().into_iter().flatten() {
        tags.push(Tag::PersonInImage, person["name"].as_str().unwrap_or_default());
    }
    Ok(tags)
}
