//! Several people in one library: whose position is whose, and who is in which event.

mod events;
mod tracks;

use crate::support::{Scratch, at};
use chrono::{NaiveDateTime, TimeDelta};
use photolore::{model::Position, sample::Jpeg};
use serde_json::Value;

/// In the zone of Rome.
const VIENNA: Position = Position { latitude: 48.2082, longitude: 16.3738 };

/// The wall clock some minutes after noon on 1 June 2024.
fn minute(minutes: i64) -> NaiveDateTime {
    at("2024-06-01T12:00:00").wall.unwrap() + TimeDelta::minutes(minutes)
}

/// Writes `photos/MODEL/MINUTE.jpg` for each minute, where `position` says.
fn shoot(
    scratch: &Scratch,
    model: &'static str,
    minutes: impl IntoIterator<Item = i64>,
    position: impl Fn(i64) -> Option<Position>,
) {
    for time in minutes {
        let jpeg = Jpeg { wall: Some(minute(time)), model: Some(model), position: position(time), ..Jpeg::default() };
        scratch.photo(&format!("photos/{model}/{time}.jpg"), jpeg);
    }
}

/// The listings of one model's photos, in order of time.
fn photos_of(scratch: &Scratch, model: &str) -> Vec<Value> {
    let mut photos = scratch.json(&["photos"]).as_array().unwrap().clone();
    photos.retain(|photo| photo["path"].as_str().unwrap().contains(&format!("/{model}/")));
    assert!(!photos.is_empty());
    photos
}

fn position_of(photo: &Value) -> Option<Position> {
    Position::new(photo["latitude"].as_f64()?, photo["longitude"].as_f64()?)
}

/// Asserts that every photo of a model is within 100 m of a place, or that none has a position.
#[track_caller]
fn assert_placed(scratch: &Scratch, model: &str, place: Option<Position>) {
    for photo in photos_of(scratch, model) {
        let is_right = match (position_of(&photo), place) {
            (Some(found), Some(place)) => found.distance(place).0 < 100.0,
            (found, place) => found == place,
        };
        assert!(is_right, "{photo:#}");
    }
}
