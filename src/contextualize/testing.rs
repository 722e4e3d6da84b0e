//! Generated occasions, for tests.

use super::Collection;
use crate::model::{DeviceId, Fix, Instant, LocalTime, Located, Photo, PhotoId, Position, PositionSource, Shot};
use crate::vision::{Appearance, Embedding, Histogram, Look};
use chrono::TimeDelta;
use fastrand::Rng;
use std::ops::Range;

/// Photos of numbered scenes, each with its own colours, concepts and embedding.
#[derive(Clone, Default)]
pub struct Album {
    pub photos: Vec<Photo>,
    pub galleries: Vec<usize>,
    pub scenes: Vec<Option<usize>>,
    pub minutes: Vec<Option<i64>>,
    pub looks: Vec<Option<Look>>,
    pub concepts: Vec<Option<Vec<f32>>>,
    pub events: Vec<Option<usize>>,
}

impl Album {
    /// Adds photos a minute apart, and returns their indices.
    pub fn take(&mut self, gallery: usize, scene: usize, minute: i64, count: usize) -> Range<usize> {
        let start = self.photos.len();
        for (index, minute) in (start..start + count).zip(minute..) {
            let (mut own, mut common) = (Rng::with_seed(index as u64 + 1000), Rng::with_seed(scene as u64));
            let mut blend = || common.f32().powi(8) + own.f32().powi(8) * 0.3;
            let histogram = Histogram(std::array::from_fn(|_| (blend() * 1000.0) as u16));
            let odds: Vec<f32> = (0..64).map(|_| blend()).collect();
            let embedding = Embedding::new(&[(); 128].map(|()| blend()));
            let appearance = Appearance { histogram, sharpness: 1.0, is_blank: false, hash: own.u64(..) };
            let path = format!("{gallery}/{index}.jpg").into();
            self.photos.push(Photo { id: PhotoId(index as u128), path, ..Photo::default() });
            self.galleries.push(gallery);
            self.scenes.push(Some(scene));
            self.minutes.push(Some(minute));
            self.looks.push(Some(Look { appearance, embedding }));
            self.concepts.push(Some(odds.iter().map(|one| one / odds.iter().sum::<f32>()).collect()));
        }
        start..start + count
    }

    /// Puts photos some metres north of one spot.
    pub fn place(&mut self, shots: Range<usize>, north: f64) {
        let position = Position { latitude: 10.0 + north / 111_195.0, longitude: 20.0 };
        self.photos[shots].iter_mut().for_each(|photo| photo.fix = Some(Fix { position, error: None }));
    }

    /// Runs something on the album as a collection.
    pub fn with<'a, T>(&'a self, run: impl FnOnce(&Collection) -> T) -> T {
        let shot = |(photo, minute): (&'a Photo, &Option<i64>)| Shot {
            time: minute
                .map(|minute| LocalTime::floating((Instant::UNIX_EPOCH + TimeDelta::minutes(minute)).naive_utc())),
            located: photo.fix.map(|fix| Located { fix, source: PositionSource::File }),
            ..Shot::new(photo, DeviceId("camera".into()), None)
        };
        let shots: Vec<_> = self.photos.iter().zip(&self.minutes).map(shot).collect();
        let Self { galleries, looks, concepts, events, .. } = self;
        run(&Collection { shots: &shots, galleries, looks, concepts, events })
    }
}
