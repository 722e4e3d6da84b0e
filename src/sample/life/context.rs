//! The family's map, calendar and track. Each can be made some times larger, with more of what is irrelevant.

use super::{
    Life,
    diary::Sort,
    shooting::Frame,
    world::{TOWNS, VENUES},
};
use crate::model::Instant;
use chrono::TimeDelta;
use itertools::Itertools;

/// The share of the occasions that are in the calendar.
const NOTED: f64 = 0.5;

impl Life {
    /// OpenStreetMap XML.
    pub fn map(times: usize) -> String {
        let venues = TOWNS.iter().flat_map(|town| (0..VENUES * times).map(|number| town.venue(number)));
        let nodes = (1..).zip(venues).map(|(id, venue): (u64, _)| {
            let (at, (key, value)) = (venue.position, venue.tag);
            let tags = format!(r#"<tag k="name" v="{}"/><tag k="{key}" v="{value}"/>"#, venue.name);
            format!("<node id=\"{id}\" lat=\"{:.7}\" lon=\"{:.7}\">{tags}</node>\n", at.latitude, at.longitude)
        });
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\">\n{}</osm>\n", nodes.format(""))
    }

    /// iCalendar: half of the occasions, some visits during trips, and errands on one day in five.
    pub fn calendar(&self, times: usize) -> String {
        let (mut random, mut entries) = (fastrand::Rng::with_seed(self.seed), Vec::new());
        let mut add = |title: &str, start: Instant, end: Instant| {
            let [start, end] = [start, end].map(|time| time.format("%Y%m%dT%H%M%SZ"));
            let id = entries.len();
            entries
                .push(format!("BEGIN:VEVENT\nUID:{id}\nDTSTART:{start}\nDTEND:{end}\nSUMMARY:{title}\nEND:VEVENT\n"));
        };
        let span = |frames: &[&Frame]| {
            let (start, end) = frames.iter().map(|frame| frame.instant()).minmax().into_option().unwrap_or_default();
            (start - TimeDelta::minutes(10), end + TimeDelta::minutes(10))
        };
        let episodes = self.frames.iter().filter_map(|frame| Some((self.outings[frame.outing].episode?, frame)));
        for (episode, frames) in episodes.into_group_map().into_iter().sorted_by_key(|(episode, _)| *episode) {
            if random.f64() < NOTED {
                let (start, end) = span(&frames);
                add(&self.episodes[episode].title, start, end);
            }
            for visit in frames.chunk_by(|a, b| (a.outing, a.halt) == (b.outing, b.halt)) {
                let venue = self.outings[visit[0].outing].halts[visit[0].halt].venue.as_ref();
                if let Some(venue) = venue.filter(|_| random.f64() < 0.05) {
                    let (start, end) = span(visit);
                    add(&format!("Booked {venue}"), start, end);
                }
            }
        }
        let (first, last) = span(&self.frames.iter().collect_vec());
        for _ in 0..(last - first).num_days() as usize * times / 5 {
            let start = first + TimeDelta::hours(random.i64(0..=(last - first).num_hours()));
            add(["Dentist", "Pay rent", "Call the bank"][random.usize(..3)], start, start + TimeDelta::minutes(30));
        }
        let text = format!(
            "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//photolore//sample//EN\n{}END:VCALENDAR\n",
            entries.concat()
        );
        text.replace('\n', "\r\n")
    }

    /// GPX of the days out, with a point every two minutes.
    pub fn track(&self, times: usize) -> String {
        let step = TimeDelta::milliseconds(120_000 / times as i64);
        let is_out = |frames: &&[Frame]| {
            self.outings[frames[0].outing].episode.is_some_and(|episode| self.episodes[episode].sort == Sort::DayOut)
        };
        let leg = |(a, b): (&Frame, &Frame)| {
            let (from, to, start, length) = (a.position, b.position, a.instant(), b.instant() - a.instant());
            let first = (start.timestamp_millis() as u64).next_multiple_of(step.num_milliseconds() as u64);
            let since =
                (0..).map(move |count| TimeDelta::milliseconds(first as i64 - start.timestamp_millis()) + step * count);
            since.take_while(move |since| *since < length).map(move |since| {
                let along = |a: f64, b: f64| a + (b - a) * since.as_seconds_f64() / length.as_seconds_f64();
                let (north, east) = (along(from.latitude, to.latitude), along(from.longitude, to.longitude));
                let time = (start + since).format("%Y-%m-%dT%H:%M:%SZ");
                format!("<trkpt lat=\"{north:.6}\" lon=\"{east:.6}\"><time>{time}</time></trkpt>\n")
            })
        };
        let segment =
            |frames: &[Frame]| format!("<trkseg>\n{}</trkseg>\n", frames.iter().tuple_windows().flat_map(leg).join(""));
        let segments = self.frames.chunk_by(|a, b| a.outing == b.outing).filter(is_out).map(segment).join("");
        format!("<?xml version=\"1.0\"?>\n<gpx version=\"1.1\" creator=\"photolore\"><trk>\n{segments}</trk></gpx>\n")
    }
}
