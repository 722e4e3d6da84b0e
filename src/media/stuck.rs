//! Clocks that stood still.

use super::names;
use crate::model::{Photo, TimeSource};
use chrono::{Datelike, NaiveDateTime, Timelike};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{cell::LazyCell, path::Path};

/// Undates photos whose clock stood still: one camera's whole folder at one time, or more frames at one time than
/// any burst holds. They fall back on a date in their name. Times from sidecars are the owner's word, and stay.
pub fn distrust_constant_dates(photos: &mut [Photo]) {
    const WHOLE_CARD: usize = 5;
    const WHOLE_CARD_ON_THE_HOUR: usize = 3;
    const LONGEST_BURST: usize = 40;
    let reading = |photo: &Photo| photo.camera_time?.reading().filter(|_| photo.time_source == TimeSource::Metadata);
    let card = |index: usize| (photos[index].path.parent().map(Path::as_os_str), &photos[index].camera);
    let mut dated: Vec<_> =
        photos.iter().zip(0..).filter_map(|(photo, index)| Some((reading(photo)?, index))).collect();
    dated.sort_unstable();
    let mut repeats: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    let runs = dated.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() >= WHOLE_CARD_ON_THE_HOUR);
    runs.flatten().for_each(|&(time, index)| repeats.entry((card(index), time)).or_default().push(index));
    // Few times repeat, and only then does the size of a card matter.
    let sizes = LazyCell::new(|| {
        let mut sizes: FxHashMap<_, usize> = FxHashMap::default();
        dated.iter().for_each(|&(_, index)| *sizes.entry(card(index)).or_default() += 1);
        sizes
    });
    let is_stuck = |((card, time), members): &((_, NaiveDateTime), Vec<usize>)| {
        let frames = members.iter().map(|&index| names::base(&photos[index].path).0).unique().count();
        let on_the_hour = (time.minute(), time.second()) == (0, 0);
        frames > LONGEST_BURST
            // A clock that has lost its battery stands at the start of a year.
            || (frames >= WHOLE_CARD && on_the_hour && time.ordinal() == 1)
            || (frames >= if on_the_hour { WHOLE_CARD_ON_THE_HOUR } else { WHOLE_CARD } && sizes[card] == members.len())
    };
    let stuck: Vec<_> = repeats.into_iter().filter(is_stuck).flat_map(|(_, members)| members).collect();
    drop(sizes);
    for index in stuck {
        let photo = &mut photos[index];
        photo.camera_time = names::time(&photo.path);
        photo.time_source = photo.camera_time.map(|_| TimeSource::FileName).unwrap_or_default();
    }
}
