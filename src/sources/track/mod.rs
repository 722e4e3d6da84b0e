//! Where someone was over time, from GPX, TCX, FIT or Google location history.

mod clock;
mod devices;
mod fit;
mod google;
mod lending;
#[cfg(test)]
mod tests;
mod xml;

pub use clock::ClockCheck;
pub use lending::{IN_USE, Timed};

use super::gzip;
use crate::cluster::speed;
use crate::media::{Text, sheet::Stamp};
use crate::model::{Fix, Instant, Interval, Metres, Position};
use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Datelike, TimeDelta};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// The longest gap that is bridged when the points on either side are apart.
const LONGEST_MOVING_GAP: TimeDelta = TimeDelta::minutes(30);
/// The longest gap that is bridged when they are together.
const LONGEST_STILL_GAP: TimeDelta = TimeDelta::hours(12);
/// Points count as together when their errors leave no more than this between them.
const STILL: Metres = Metres(200.0);
/// Metres strayed for the square root of each unrecorded second: 130 m in the middle of two hours.
const WANDER: f64 = 3.0;
/// The most points that a file may hold: one every ten seconds for fifteen years.
const MOST_POINTS: usize = 50_000_000;
/// The most devices that a file may hold.
const MOST_DEVICES: usize = 1_000;
/// A compressed file may unpack to this many bytes, or to this many times its size if that is more.
const ALWAYS_UNPACKED: u64 = 64 << 20;
const MOST_COMPRESSION: u64 = 200;

/// The timed positions of one device, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    points: Vec<(Instant, Fix)>,
}

/// Whether a file that starts with `head` is a track or a location history.
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let head = gzip::content_head(head);
    let text = Text::decode(path, &head).content;
    let has = |part: &str| text.contains(part);
    let is_history = google::LISTS.iter().any(|list| *list != "locations" && has(&format!("\"{list}\"")))
        || (has("\"locations\"") && has("\"latitudeE7\""))
        || (has("\"startTime\"") && has("\"geo:"));
    let is_named = |ending: &str| name.trim_end_matches(".gz").ends_with(ending);
    let is_json = is_named(".json") || text.trim_start().starts_with(['{', '[']);
    (is_json && is_history)
        || [".gpx", ".tcx", ".fit"].into_iter().any(is_named)
        || fit::recognises(&head)
        || has("<gpx")
        || has("<TrainingCenterDatabase")
}

/// Reads the track of each device in a file, which may be compressed with gzip, without holding its text in memory.
pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Track>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let size = file.metadata()?.len();
    unpack(BufReader::new(file), size, warnings).with_context(|| path.display().to_string())
}

fn unpack(mut input: impl BufRead, size: u64, warnings: &mut Vec<String>) -> Result<Vec<Track>> {
    if !gzip::is_packed(input.fill_buf()?) {
        return parse(input, warnings);
    }
    let largest = (size * MOST_COMPRESSION).max(ALWAYS_UNPACKED);
    let mut unpacked = MultiGzDecoder::new(input).take(largest + 1);
    let tracks = parse(BufReader::new(&mut unpacked), warnings);
    ensure!(unpacked.limit() > 0, "it unpacks to more than {} MB", largest >> 20);
    tracks
}

fn parse(mut bytes: impl BufRead, warnings: &mut Vec<String>) -> Result<Vec<Track>> {
    let mut tracks =
        if fit::recognises(bytes.fill_buf()?) { vec![fit::parse(bytes, warnings)?] } else { parse_text(bytes)? };
    tracks.retain(|track| !track.points.is_empty());
    ensure!(
        !tracks.is_empty(),
        "no point has both a position and a time; a planned route or an indoor activity cannot place photos"
    );
    Ok(tracks)
}

fn parse_text(bytes: impl Read) -> Result<Vec<Track>> {
    // No words are used, so a name in another encoding does no harm.
    let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
    let mut input = BufReader::with_capacity(1 << 16, text);
    let is_xml = input.fill_buf()?.trim_ascii_start().starts_with(b"<");
    if is_xml { xml::parse(input) } else { google::parse(input) }
}

/// Every format means UTC where they give no offset.
fn instant(text: &str) -> Option<Instant> {
    let loose = || Stamp::parse(text).map(Stamp::utc);
    DateTime::parse_from_rfc3339(text).map(|time| time.to_utc()).ok().or_else(loose)
}

/// Receivers with no time yet write an epoch: 1970, or 1980 for GPS itself.
fn is_real(instant: &Instant) -> bool {
    (1981..=9999).contains(&instant.year())
}

fn fix(position: Position, error: Option<f64>) -> Fix {
    Fix { position, error: error.filter(|error| error.is_finite() && *error > 0.0).map(Metres) }
}

impl Track {
    /// A track through points in any order. Of several at one instant, the most accurate is kept.
    pub fn from_points(mut points: Vec<(Instant, Fix)>) -> Self {
        let rank = |fix: &Fix| [fix.accuracy().0, fix.position.latitude, fix.position.longitude].map(f64::to_bits);
        points.sort_unstable_by_key(|(instant, fix)| (*instant, rank(fix)));
        points.dedup_by_key(|point| point.0);
        Self { points }
    }

    /// From the first point to the last; `None` only for a track built from no points.
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { start: self.points.first()?.0, end: self.points.last()?.0 })
    }

    /// The same track with `by` added to its times.
    pub fn shifted(mut self, by: TimeDelta) -> Self {
        self.points.iter_mut().for_each(|point| point.0 += by);
        self
    }

    /// The position at an instant, with an error that grows with the time and distance between the points on
    /// either side. `None` outside the track, and in a gap too long to bridge.
    pub fn at(&self, instant: Instant) -> Option<Fix> {
        let ((start, from), (end, to)) = match self.points[self.neighbours(instant)] {
            [(_, exact)] => return Some(exact),
            [before, after] => (before, after),
            _ => return None,
        };
        let gap = end - start;
        if gap > LONGEST_STILL_GAP || (gap > LONGEST_MOVING_GAP && from.gap(to) > STILL) {
            return None;
        }
        // Points that nobody could have passed in turn are of two devices, or one of them is wild.
        if from.gap(to).0 > speed::AIRLINER * gap.as_seconds_f64() {
            return None;
        }
        let part = (instant - start).as_seconds_f64() / gap.as_seconds_f64();
        let between = |a: f64, b: f64| a + (b - a) * part;
        let (a, b) = (from.position.cartesian(), to.position.cartesian());
        let detour = from.position.distance(to.position).0 * part.min(1.0 - part);
        let wander = WANDER * (gap.as_seconds_f64() * part * (1.0 - part)).sqrt();
        Some(Fix {
            position: Position::from_cartesian(std::array::from_fn(|axis| between(a[axis], b[axis]))),
            error: Some(Metres(between(from.accuracy().0, to.accuracy().0).hypot(detour).hypot(wander))),
        })
    }

    /// The point at the instant, the two on either side of it, or none.
    fn neighbours(&self, instant: Instant) -> std::ops::Range<usize> {
        let next = self.points.partition_point(|point| point.0 < instant);
        match self.points.get(next) {
            Some(point) if point.0 == instant => next..next + 1,
            Some(_) if next > 0 => next - 1..next + 1,
            _ => 0..0,
        }
    }
}
