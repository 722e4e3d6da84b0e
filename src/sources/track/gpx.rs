//! GPX, streamed. Only positions, times and accuracies are looked at, so a vendor's other liberties do no harm.

use super::{MOST_POINTS, Track, fix, instant, is_real};
use crate::model::{Instant, Position};
use anyhow::{Context, Result, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::io::BufRead;

/// The error of a consumer receiver for each unit of horizontal dilution of precision.
const METRES_PER_HDOP: f64 = 5.0;

/// A `trkpt` or `wpt` that is still open.
#[derive(Default)]
struct Point {
    position: Option<Position>,
    time: Option<Instant>,
    accuracy: Option<f64>,
    hdop: Option<f64>,
}

pub(super) fn parse(input: impl BufRead) -> Result<Track> {
    let mut reader = Reader::from_reader(input);
    let (mut buffer, mut text) = (Vec::new(), String::new());
    let (mut points, mut waypoints) = (Vec::new(), Vec::new());
    let (mut point, mut closed) = (Point::default(), false);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        match event.with_context(|| format!("not valid XML near byte {}", reader.buffer_position()))? {
            Event::Start(tag) => {
                text.clear();
                if matches!(tag.local_name().as_ref(), "trkpt" | "wpt") {
                    point = Point { position: position(&tag), ..Point::default() };
                }
            }
            Event::Text(content) => text.push_str(&content),
            Event::CData(content) => text.push_str(&content),
            Event::End(tag) => match tag.local_name().as_ref() {
                "time" => point.time = point.time.or_else(|| instant(text.trim()).filter(is_real)),
                "hdop" => point.hdop = text.trim().parse().ok(),
                "accuracy" | "hAcc" | "hacc" => point.accuracy = text.trim().parse().ok(),
                name @ ("trkpt" | "wpt") => {
                    let error = point.accuracy.or(point.hdop.map(|hdop| hdop * METRES_PER_HDOP));
                    let list = if name == "wpt" { &mut waypoints } else { &mut points };
                    list.extend(point.time.zip(point.position.map(|position| fix(position, error))));
                    ensure!(list.len() <= MOST_POINTS, "it has more than {MOST_POINTS} points");
                }
                name => closed |= name == "gpx",
            },
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(closed, "it has no closing </gpx>: it is cut short, or is not GPX");
    // A waypoint may mark somewhere seen from afar, so it counts only where nothing was recorded.
    let mut track = Track::from_points(points);
    waypoints.retain(|(instant, _)| track.at(*instant).is_none());
    track.points.extend(waypoints);
    Ok(Track::from_points(track.points))
}

fn position(tag: &BytesStart) -> Option<Position> {
    let number = |name: &str| tag.try_get_attribute(name).ok()??.value.trim().parse().ok();
    Position::new(number("lat")?, number("lon")?)
}
