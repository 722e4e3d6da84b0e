//! The photos whose times can be trusted, and the days among them on which a camera may have been present.

use super::super::{
    roll::{DAY, MINUTE, Mark, Roll},
    scenes::looks,
};
use super::is_whole_years;
use crate::cluster::dot;
use itertools::Itertools;
use rayon::prelude::*;
use std::{ops::Range, sync::OnceLock};

/// A camera is right enough to be left to its occasion if half its photos are this close to another device's.
const TOGETHER: f64 = 2.0 * MINUTE;
/// So many of a stretch's busiest days are looked for, and so many places in the library are then tried.
const DAYS_SOUGHT: usize = 3;
const TRIED: usize = 2;
/// In degrees: about two kilometres.
const CELL: f64 = 0.02;
/// What speaks for a day besides the cosine of its pictures: a shared place, the same date, and each e-fold of photos.
const SAME_PLACE: f32 = 0.5;
const SAME_DATE: f32 = 0.3;
const BUSY: f32 = 0.03;

/// All the timed photos of a library.
pub struct Hosts<'s, 'a> {
    stretches: &'s [Roll<'a>],
    /// The corrected wall time of every mark, with its stretch and its place there. In order of time.
    timeline: Vec<(f64, usize, usize)>,
    is_trusted: Vec<bool>,
    /// The library's mean picture, and its days. Most libraries never need them.
    days: OnceLock<(Vec<f32>, Vec<Day>)>,
}

/// What one day's photos have in common.
struct Day {
    start: f64,
    photos: usize,
    look: Option<Vec<f32>>,
    cells: Vec<(i32, i32)>,
    has_trusted: bool,
}

impl<'s, 'a> Hosts<'s, 'a> {
    pub fn new(stretches: &'s [Roll<'a>]) -> Self {
        let entries = |(stretch, roll): (usize, &'s Roll)| {
            roll.marks.iter().enumerate().map(move |(at, mark)| (mark.wall + roll.correction(), stretch, at))
        };
        let mut timeline: Vec<_> = stretches.iter().enumerate().flat_map(entries).collect();
        timeline.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut accompanied = vec![0; stretches.len()];
        // A run is one device's photos with nobody else's between them, so its ends are the nearest of another's.
        let runs: Vec<_> = timeline.chunk_by(|a, b| a.1 == b.1).collect();
        for (at, run) in runs.iter().enumerate() {
            let before = at.checked_sub(1).and_then(|earlier| runs[earlier].last());
            let after = runs.get(at + 1).map(|later| &later[0]);
            let has_company =
                |wall: f64| before.into_iter().chain(after).any(|other| (other.0 - wall).abs() <= TOGETHER);
            accompanied[run[0].1] += run.iter().filter(|entry| has_company(entry.0)).count();
        }
        let is_trusted = |(stretch, accompanied): (&Roll, usize)| {
            stretch.known.is_some()
                || stretch.sets_itself()
                || stretch.was_set() && accompanied * 2 >= stretch.marks.len()
        };
        let is_trusted = stretches.iter().zip(accompanied).map(is_trusted).collect();
        Self { stretches, timeline, is_trusted, days: OnceLock::new() }
    }

    /// Whether a stretch is a phone's, has a witness, or keeps time with another device as it is.
    pub fn is_trusted(&self, stretch: usize) -> bool {
        self.is_trusted[stretch]
    }

    /// The marks that could overrule a guest on its own days.
    pub fn nearby(&self, guest: &Roll) -> Vec<Mark<'a>> {
        let own = guest.span();
        self.overruling(guest, own.start - DAY..own.end + DAY)
    }

    /// The marks that could overrule a guest around each of the other days that are most like its own, best first.
    pub fn elsewhere(&self, guest: &Roll) -> Vec<Vec<Mark<'a>>> {
        let (centre, days) = self.days.get_or_init(|| self.days());
        let own = guest.span();
        let own_days = guest.marks.chunk_by(|a, b| day_start(a.wall) == day_start(b.wall));
        let sought = own_days.k_largest_by_key(DAYS_SOUGHT, |marks| marks.len());
        let sought: Vec<_> = sought.map(|marks| Day::of(marks, centre, false)).collect();
        let is_candidate = |day: &&Day| {
            (day.has_trusted || !guest.was_set()) && !(day_start(own.start)..=own.end).contains(&day.start)
        };
        let scored = |(day, own): (&Day, &Day)| (own.likeness(day), day.start - own.start);
        let mut shifts: Vec<_> = days.iter().filter(is_candidate).cartesian_product(&sought).map(scored).collect();
        // The guest may have been there on any of its days, so a window reaches its whole length to either side.
        let reach = own.end - own.start + DAY;
        let mut windows = Vec::new();
        while windows.len() < TRIED
            && let Some(&(_, best)) = shifts.iter().max_by(|a, b| a.0.total_cmp(&b.0))
        {
            windows.push(self.overruling(guest, own.start + best - reach..own.end + best + reach));
            shifts.retain(|(_, shift)| (shift - best).abs() > reach);
        }
        windows
    }

    /// The corrected marks of other devices that are trusted or, against a clock that was never set, at least set.
    fn overruling(&self, guest: &Roll, walls: Range<f64>) -> Vec<Mark<'a>> {
        let [from, to] = [walls.start, walls.end].map(|wall| self.timeline.partition_point(|entry| entry.0 < wall));
        let overrules = |stretch: usize| {
            let host = &self.stretches[stretch];
            host.device != guest.device && (self.is_trusted[stretch] || host.was_set() && !guest.was_set())
        };
        self.timeline[from..to].iter().filter(|entry| overrules(entry.1)).map(|entry| self.mark(entry)).collect()
    }

    fn mark(&self, &(wall, stretch, at): &(f64, usize, usize)) -> Mark<'a> {
        Mark { wall, ..self.stretches[stretch].marks[at] }
    }

    fn days(&self) -> (Vec<f32>, Vec<Day>) {
        let centre = looks::mean(self.stretches.iter().flat_map(|stretch| &stretch.marks).filter_map(|mark| mark.look));
        let day = |entries: &[(f64, usize, usize)]| {
            let marks: Vec<_> = entries.iter().map(|entry| self.mark(entry)).collect();
            Day::of(&marks, &centre, entries.iter().any(|entry| self.is_trusted[entry.1]))
        };
        let days = self.timeline.chunk_by(|a, b| day_start(a.0) == day_start(b.0)).map(day).collect();
        (centre, days)
    }
}

fn day_start(wall: f64) -> f64 {
    (wall / DAY).floor() * DAY
}

impl Day {
    fn of(marks: &[Mark], centre: &[f32], has_trusted: bool) -> Self {
        let positions = marks.iter().filter_map(|mark| Some(mark.fix?.position));
        let cells = positions.map(|at| ((at.latitude / CELL).floor() as i32, (at.longitude / CELL).floor() as i32));
        Self {
            start: day_start(marks[0].wall),
            photos: marks.len(),
            look: looks::centred(&looks::mean(marks.iter().filter_map(|mark| mark.look)), centre),
            cells: cells.dedup().sorted_unstable().dedup().collect(),
            has_trusted,
        }
    }

    /// Higher for a day that is likelier to be this one under its true date.
    fn likeness(&self, other: &Self) -> f32 {
        let by_look = self.look.as_ref().zip(other.look.as_ref()).map_or(0.0, |(own, other)| dot(own, other));
        let shares_place = self.cells.iter().any(|cell| other.cells.binary_search(cell).is_ok());
        by_look
            + SAME_PLACE * f32::from(shares_place)
            + SAME_DATE * f32::from(is_whole_years(other.start - self.start))
            + BUSY * (other.photos as f32).ln()
    }
}
