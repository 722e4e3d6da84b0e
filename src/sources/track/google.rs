//! Google location history: Records, Semantic, Timeline Edits, and the Android and iOS exports. One item is in memory
//! at a time.

use super::devices::{Device, carried};
use super::{MOST_DEVICES, MOST_POINTS, Track, fix, instant, is_real};
use crate::model::{Fix, Instant, Interval, Metres, Position};
use anyhow::{Context, Result, ensure};
use chrono::{DateTime, TimeDelta};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::collections::BTreeMap;
use std::io::Read;

/// The keys under which the forms list their items.
pub(super) const LISTS: [&str; 5] = ["locations", "timelineObjects", "semanticSegments", "rawSignals", "timelineEdits"];
/// A visit gives the middle of a place, not where the person stood.
const VISIT_ERROR: Metres = Metres(50.0);
/// A visit becomes a point this often, so that it needs no special case afterwards.
const VISIT_STEP: TimeDelta = TimeDelta::minutes(10);
/// A longer visit is a fault in the export.
const LONGEST_VISIT: TimeDelta = TimeDelta::days(366);

/// A value that one export writes as a number and another as text.
#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Number(f64),
    Text(String),
}

impl Scalar {
    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// Milliseconds since 1970, or ISO 8601.
    fn instant(&self) -> Option<Instant> {
        let time = match (self.number(), self) {
            (None, Self::Text(text)) => instant(text),
            (milliseconds, _) => DateTime::from_timestamp_millis(milliseconds? as i64),
        };
        time.filter(is_real)
    }
}

/// A position given as `geo:1.5,2.5` or `1.5°, 2.5°`, or an object that holds one.
#[derive(Deserialize)]
#[serde(untagged)]
enum Spot {
    Text(String),
    Object(Box<Item>),
}

impl Spot {
    fn position(&self) -> Option<Position> {
        match self {
            Self::Text(text) => {
                let mut numbers = text.trim_start_matches("geo:").split(',');
                let mut next = || numbers.next()?.trim().trim_end_matches('°').parse().ok();
                Position::new(next()?, next()?)
            }
            Self::Object(item) => item.position(),
        }
    }
}

/// Any object in any of the forms. They nest the same few facts under different names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    #[serde(alias = "deviceId")]
    device_tag: Option<Scalar>,
    form_factor: Option<Scalar>,
    #[serde(alias = "latE7")]
    latitude_e7: Option<Scalar>,
    #[serde(alias = "lngE7")]
    longitude_e7: Option<Scalar>,
    #[serde(alias = "LatLng", alias = "latLng", alias = "placeLocation", alias = "location", alias = "topCandidate")]
    point: Option<Spot>,
    #[serde(alias = "accuracyMeters")]
    accuracy: Option<Scalar>,
    accuracy_mm: Option<Scalar>,
    #[serde(alias = "time")]
    timestamp: Option<Scalar>,
    timestamp_ms: Option<Scalar>,
    duration_minutes_offset_from_start_time: Option<Scalar>,
    #[serde(alias = "startTimestamp")]
    start_time: Option<Scalar>,
    start_timestamp_ms: Option<Scalar>,
    #[serde(alias = "endTimestamp")]
    end_time: Option<Scalar>,
    end_timestamp_ms: Option<Scalar>,
    duration: Option<Box<Item>>,
    #[serde(alias = "placeVisit")]
    visit: Option<Box<Item>>,
    #[serde(alias = "activitySegment")]
    activity: Option<Activity>,
    #[serde(alias = "startLocation")]
    start: Option<Spot>,
    #[serde(alias = "endLocation")]
    end: Option<Spot>,
    waypoint_path: Option<Box<Item>>,
    waypoints: Vec<Item>,
    #[serde(alias = "points")]
    timeline_path: Vec<Item>,
    #[serde(alias = "simplifiedRawPath")]
    position: Option<Box<Item>>,
    /// Timeline Edits wraps its facts in further objects.
    #[serde(alias = "rawSignal", alias = "signal", alias = "segment")]
    wrapped: Option<Box<Item>>,
    inferred_semantic_segment: Option<Box<Item>>,
    user_edited_semantic_segment: Option<Box<Item>>,
}

/// Records use this name for a list of guesses at the means of travel, which hold no position.
#[derive(Deserialize)]
#[serde(untagged)]
enum Activity {
    Guesses(#[expect(dead_code, reason = "only its shape matters")] Vec<IgnoredAny>),
    Journey(Box<Item>),
}

impl Item {
    fn position(&self) -> Option<Position> {
        // Some exports write negative coordinates as unsigned 32-bit numbers.
        let signed = |e7: f64| if e7 > f64::from(i32::MAX) { e7 - 2_f64.powi(32) } else { e7 };
        let degrees = |e7: &Option<Scalar>| Some(signed(e7.as_ref()?.number()?) / 1e7);
        match degrees(&self.latitude_e7).zip(degrees(&self.longitude_e7)) {
            Some((latitude, longitude)) => Position::new(latitude, longitude),
            None => self.point.as_ref()?.position(),
        }
    }

    /// The start and end that it gives, or else those of the item around it.
    fn times(&self, outer: [Option<Instant>; 2]) -> [Option<Instant>; 2] {
        let item = self.duration.as_deref().unwrap_or(self);
        [
            either(&item.start_time, &item.start_timestamp_ms).or(outer[0]),
            either(&item.end_time, &item.end_timestamp_ms).or(outer[1]),
        ]
    }
}

fn either(text: &Option<Scalar>, milliseconds: &Option<Scalar>) -> Option<Instant> {
    text.as_ref().or(milliseconds.as_ref())?.instant()
}

struct Visit {
    interval: Interval,
    position: Position,
    /// Whether the user has put it in place of Google's guess.
    is_edited: bool,
}

/// What one device has recorded.
#[derive(Default)]
struct Log {
    points: Vec<(Instant, Fix)>,
    visits: Vec<Visit>,
    /// How many points the visits will become.
    held: usize,
    /// Whether the file calls it something other than a phone.
    is_bulky: bool,
}

/// The log of each device, by its tag.
#[derive(Default)]
struct History {
    logs: BTreeMap<Option<String>, Log>,
    points: usize,
}

impl History {
    fn add(&mut self, item: &Item) -> Result<()> {
        let log = self.logs.entry(item.device_tag.as_ref().map(Scalar::text)).or_default();
        let earlier = log.points.len() + log.held;
        log.add(item, [None; 2], false);
        log.is_bulky |= matches!(&item.form_factor, Some(Scalar::Text(form)) if form == "TABLET" || form == "DESKTOP");
        self.points += log.points.len() + log.held - earlier;
        ensure!(self.points <= MOST_POINTS, "it has more than {MOST_POINTS} points");
        ensure!(self.logs.len() <= MOST_DEVICES, "it has more than {MOST_DEVICES} devices");
        Ok(())
    }
}

impl Log {
    fn add(&mut self, item: &Item, outer: [Option<Instant>; 2], is_edited: bool) {
        let times @ [start, end] = item.times(outer);
        let after_start = || {
            let minutes = item.duration_minutes_offset_from_start_time.as_ref()?.number()?;
            start?.checked_add_signed(TimeDelta::try_minutes(minutes as i64)?).filter(is_real)
        };
        let accuracy = item.accuracy.as_ref().and_then(Scalar::number);
        let accuracy = accuracy.or_else(|| Some(item.accuracy_mm.as_ref()?.number()? / 1000.0));
        let time = either(&item.timestamp, &item.timestamp_ms).or_else(after_start);
        self.points.extend(time.zip(item.position().map(|position| fix(position, accuracy))));
        // A route has no times of its own, so only its ends can stand in for a journey's.
        let route = item.waypoint_path.as_ref().map_or(&[][..], |path| &path.waypoints);
        for (time, spot, waypoint) in [(start, &item.start, route.first()), (end, &item.end, route.last())] {
            let position = spot.as_ref().and_then(Spot::position).or_else(|| waypoint?.position());
            self.points.extend(time.zip(position.map(|position| fix(position, None))));
        }
        if let Some(visit) = &item.visit
            && let ([Some(start), end], Some(position)) = (visit.times(times), visit.position())
        {
            let end = end.filter(|&end| start <= end && end - start <= LONGEST_VISIT).unwrap_or(start);
            self.held += ((end - start).num_minutes() / VISIT_STEP.num_minutes()) as usize;
            self.visits.push(Visit { interval: Interval { start, end }, position, is_edited });
        }
        if let Some(Activity::Journey(journey)) = &item.activity {
            self.add(journey, times, is_edited);
        }
        let single = [&item.position, &item.wrapped, &item.inferred_semantic_segment];
        for inner in item.timeline_path.iter().chain(single.into_iter().filter_map(Option::as_deref)) {
            self.add(inner, times, is_edited);
        }
        if let Some(edited) = &item.user_edited_semantic_segment {
            self.add(edited, times, true);
        }
    }

    /// A visit replaces whatever else falls within it. An edited visit overrides a guess, and a shorter a longer one.
    fn into_track(mut self) -> Track {
        if self.visits.is_empty() {
            return Track::from_points(self.points);
        }
        let mut points: BTreeMap<_, _> = Track::from_points(self.points).points.into_iter().collect();
        self.visits.sort_by_key(|visit| (visit.is_edited, -visit.interval.duration(), visit.interval.start));
        for Visit { interval: interval @ Interval { start, end }, position, .. } in self.visits {
            points.extract_if(start..=end, |_, _| true).for_each(drop);
            let steps = std::iter::successors(Some(start), |&time| Some(time + VISIT_STEP).filter(|&next| next < end));
            // The ends themselves may pass to the visits before and after.
            let edges = [start + TimeDelta::seconds(1), end - TimeDelta::seconds(1), end];
            let times = steps.chain(edges).filter(|&time| interval.contains(time));
            points.extend(times.map(|time| (time, Fix { position, error: Some(VISIT_ERROR) })));
        }
        Track { points: points.into_iter().collect() }
    }
}

impl<'de> DeserializeSeed<'de> for &mut History {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut History {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list of locations")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.add(&item).map_err(A::Error::custom)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if LISTS.contains(&key.as_str()) {
                map.next_value_seed(&mut *self)?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

pub(super) fn parse(input: impl Read) -> Result<Vec<Track>> {
    let mut history = History::default();
    let mut json = serde_json::Deserializer::from_reader(input);
    (&mut history)
        .deserialize(&mut json)
        .and_then(|()| json.end())
        .context("not GPX, TCX, FIT or a location history")?;
    let device = |log: Log| Device { is_phone: !log.is_bulky, track: log.into_track() };
    Ok(carried(history.logs.into_values().map(device).collect()))
}
