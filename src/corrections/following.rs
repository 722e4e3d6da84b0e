//! Keeps corrections pointing at their photos while the files change.

use super::{Action, Correction, Stated};
use crate::{
    captures::{CaptureId, CaptureTime, Captures, Finder, PhotoRef},
    graph::Record,
};
use itertools::Itertools;
use std::collections::BTreeSet;

/// Notes the corrections' photos as they are now, so that the next edit is recognised from there.
pub fn follow_photos(all: &mut [Correction], records: &[Record], captures: &Captures, stated: &Stated) {
    let finder = Finder::new(records);
    for (correction, shifted) in all.iter_mut().zip(&stated.shifted) {
        for photo in correction.groups.iter_mut().flatten().chain(&mut correction.beside).chain(&mut correction.others)
        {
            if let Some(record) = finder.find(photo) {
                *photo = PhotoRef::of(&records[record]);
            }
        }
        let mut unlisted: BTreeSet<CaptureId> = shifted.iter().copied().collect();
        for photo in &mut correction.moved {
            let Some(record) = finder.find(photo) else { continue };
            // `time` stays as the correction found it, and a time that the file has been given since is the second.
            let now = PhotoRef::of(&records[record]);
            let time = photo.time.or(CaptureTime::of(captures.photos[captures.capture_of[record]].camera_time));
            let corrected_time = now.corrected_time.or(now.time.filter(|_| now.time != time));
            *photo = PhotoRef { time, corrected_time, ..now };
            unlisted.remove(&captures.capture_of[record]);
        }
        correction.moved.extend(unlisted.into_iter().map(|capture| PhotoRef {
            time: CaptureTime::of(captures.photos[capture].camera_time),
            ..PhotoRef::of(&records[captures.records[capture]])
        }));
    }
}

/// Completes corrections that hold only what the first format kept. Call it before a scan replaces any record.
pub fn complete(all: &mut [Correction], records: &[Record]) {
    let finder = Finder::new(records);
    let is_incomplete = |correction: &Correction| {
        let lacks_moved = correction.action.is_of_clock() && correction.moved.is_empty();
        correction.groups.iter().flatten().any(|photo| (lacks_moved || photo.is_bare()) && finder.find(photo).is_some())
    };
    if all.iter().any(is_incomplete) {
        let mut captures = Captures::of(records);
        let stated = Stated::replay(all, records, &mut captures);
        follow_photos(all, records, &captures, &stated);
    }
}

/// The numbers, from 1, of the corrections whose photos are not in the library, and which so apply to nothing.
pub fn idle(all: &[Correction], records: &[Record]) -> Vec<usize> {
    let finder = Finder::new(records);
    let is_found = |photo: &PhotoRef| finder.find(photo).is_some();
    let applies = |correction: &Correction| {
        let mut named = correction.groups.iter().flatten();
        match correction.action {
            Action::Home(_) | Action::Facts { .. } => true,
            Action::Simultaneous => named.all(is_found),
            Action::SetClock { .. } | Action::Offset { .. } => named.chain(&correction.moved).any(is_found),
            _ => named.any(is_found),
        }
    };
    all.iter().positions(|correction| !applies(correction)).map(|at| at + 1).collect()
}
