//! GPX and TCX, streamed. Only positions, times and accuracies are looked at, so a vendor's other liberties do no harm.

use super::{MOST_POINTS, Track, devices, fix, instant, is_real};
use crate::model::{Fix, Instant, Position};
use anyhow::{Context, Result, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::io::BufRead;

/// The error of a consumer receiver for each unit of horizontal dilution of precision.
const METRES_PER_HDOP: f64 = 5.0;

/// A `trkpt`, `wpt` or `Trackpoint` that is still open.
#[derive(Default)]
struct Point {
    latitude: Option<f64>,
    longitude: Option<f64>,
    time: Option<Instant>,
    accuracy: Option<f64>,
    hdop: Option<f64>,
}

impl Point {
    /// GPX has the position in attributes, and TCX in the elements that follow.
    fn opened_by(tag: &BytesStart) -> Self {
        let number = |name: &str| tag.try_get_attribute(name).ok()??.value.trim().parse().ok();
        Self { latitude: number("lat"), longitude: number("lon"), ..Self::default() }
    }

    fn timed_fix(&self) -> Option<(Instant, Fix)> {
        let error = self.accuracy.or(self.hdop.map(|hdop| hdop * METRES_PER_HDOP));
        Some((self.time?, fix(Position::new(self.latitude?, self.longitude?)?, error)))
    }
}

pub(super) fn parse(input: impl BufRead) -> Result<Vec<Track>> {
    let mut reader = Reader::from_reader(input);
    let mut buffer = Vec::new();
    let mut text = String::new();
    let mut point = Point::default();
    let mut segment = Vec::new();
    let mut segments = Vec::new();
    let mut waypoints = Vec::new();
    let mut count = 0;
    let mut is_closed = false;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        match event.with_context(|| format!("not valid XML near byte {}", reader.buffer_position()))? {
            Event::Start(tag) => {
                text.clear();
                if matches!(tag.local_name().as_ref(), "trkpt" | "wpt" | "Trackpoint") {
                    point = Point::opened_by(&tag);
                    count += 1;
                    ensure!(count <= MOST_POINTS, "it has more than {MOST_POINTS} points");
                }
            }
            Event::Text(content) => text.push_str(&content),
            Event::CData(content) => text.push_str(&content),
            Event::End(tag) => match tag.local_name().as_ref() {
                "time" | "Time" => point.time = point.time.or_else(|| instant(text.trim()).filter(is_real)),
                "LatitudeDegrees" => point.latitude = text.trim().parse().ok(),
                "LongitudeDegrees" => point.longitude = text.trim().parse().ok(),
                "hdop" => point.hdop = text.trim().parse().ok(),
                "accuracy" | "hAcc" | "hacc" => point.accuracy = text.trim().parse().ok(),
                "trkpt" | "Trackpoint" => segment.extend(point.timed_fix()),
                "wpt" => waypoints.extend(point.timed_fix()),
                "trkseg" | "Track" => segments.push(Track::from_points(std::mem::take(&mut segment))),
                "gpx" | "TrainingCenterDatabase" => is_closed = true,
                _ => {}
            },
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(is_closed, "it has no closing tag: it is cut short, or is neither GPX nor TCX");
    segments.push(Track::from_points(segment));
    let mut tracks = devices::joined(segments)?;
    // A waypoint may mark somewhere seen from afar, so it counts only where nothing was recorded.
    waypoints.retain(|(instant, _)| tracks.iter().all(|track| track.at(*instant).is_none()));
    match tracks.first_mut() {
        Some(first) => *first = Track::from_points([std::mem::take(&mut first.points), waypoints].concat()),
        None => tracks.push(Track::from_points(waypoints)),
    }
    Ok(tracks)
}
