//! Generated occasions with known clocks, for tests and benchmarks.

use crate::model::{Camera, CameraTime, DeviceId, LocalTime, Photo, PhotoId, Shot};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use fastrand::Rng;

/// The photos of an occasion, each with its device, its true time and its embedding.
pub struct Occasion {
    /// In order of device and then of time.
    pub photos: Vec<Photo>,
    /// The number of each photo's device. Device 0 is a phone and the others are cameras.
    pub devices: Vec<usize>,
    /// When each photo was really taken.
    pub truth: Vec<NaiveDateTime>,
    /// Unit embeddings.
    pub looks: Vec<Vec<f32>>,
}

impl Occasion {
    /// Days of ten hours in a few recurring settings, with highlights that everyone photographs within seconds.
    /// Each device is present for about two hours in three, and half of its photos are of subjects of its own.
    pub fn new(seed: u64, days: usize, devices: usize, photos_each: usize, dimensions: usize) -> Self {
        const HIGHLIGHTS_AN_HOUR: usize = 6;
        let mut rng = Rng::with_seed(seed);
        let direction = |rng: &mut Rng| (0..dimensions).map(|_| rng.f32() - 0.5).collect::<Vec<_>>();
        let (common, settings) = (direction(&mut rng), [(); 4].map(|()| direction(&mut rng)));
        let hours: Vec<_> =
            (0..days * 10).map(|hour| ((hour / 10 * 24 + hour % 10) as i64 * 3600, rng.usize(..4))).collect();
        let highlights: Vec<_> =
            (0..hours.len() * HIGHLIGHTS_AN_HOUR).map(|_| (rng.i64(0..3600), direction(&mut rng))).collect();
        let start =
            NaiveDate::from_ymd_opt(2024, 6, 15).and_then(|day| day.and_hms_opt(11, 0, 0)).expect("a real time");
        let mut occasion = Self { photos: Vec::new(), devices: Vec::new(), truth: Vec::new(), looks: Vec::new() };
        for device in 0..devices {
            let present: Vec<_> = (0..hours.len()).filter(|hour| hour % 10 == 4 || rng.usize(..3) > 0).collect();
            let style = direction(&mut rng);
            let mut roll: Vec<_> = (0..photos_each)
                .map(|_| {
                    let hour = present[rng.usize(..present.len())];
                    let (at, subject) = &highlights[hour * HIGHLIGHTS_AN_HOUR + rng.usize(..HIGHLIGHTS_AN_HOUR)];
                    let (at, subject) = if rng.bool() {
                        (at + rng.i64(-10..=10), subject.clone())
                    } else {
                        (rng.i64(0..3600), direction(&mut rng))
                    };
                    let setting = &settings[hours[hour].1];
                    let mix = |axis: usize| {
                        2.0 * common[axis] + setting[axis] + 0.8 * subject[axis] + 0.4 * style[axis] + rng.f32() - 0.5
                    };
                    (start + TimeDelta::seconds(hours[hour].0 + at), (0..dimensions).map(mix).collect::<Vec<_>>())
                })
                .collect();
            roll.sort_by_key(|(time, _)| *time);
            for (time, look) in roll {
                let length = look.iter().map(|value| value * value).sum::<f32>().sqrt();
                occasion.photos.push(Photo {
                    id: PhotoId(occasion.photos.len() as u128),
                    camera_time: Some(CameraTime::Wall(time)),
                    camera: Camera {
                        make: Some(if device == 0 { "Apple" } else { "Canon" }.into()),
                        ..Camera::default()
                    },
                    ..Photo::default()
                });
                occasion.devices.push(device);
                occasion.truth.push(time);
                occasion.looks.push(look.iter().map(|value| value / length).collect());
            }
        }
        occasion
    }

    /// Puts a device's clock ahead by some seconds.
    pub fn set_ahead(&mut self, device: usize, seconds: i64) {
        for index in (0..self.photos.len()).filter(|&index| self.devices[index] == device) {
            self.photos[index].camera_time = Some(CameraTime::Wall(self.truth[index] + TimeDelta::seconds(seconds)));
        }
    }

    /// The shots, with no zone.
    pub fn shots(&self) -> Vec<Shot<'_>> {
        let shot = |index: usize| {
            let (photo, device) = (&self.photos[index], DeviceId(format!("device {:02}", self.devices[index]).into()));
            let time = photo.camera_time.and_then(CameraTime::reading).map(LocalTime::floating);
            Shot { time, ..Shot::new(photo, device, Some(index as u64)) }
        };
        (0..self.photos.len()).map(shot).collect()
    }

    /// The embeddings, parallel to the shots.
    pub fn looks(&self) -> Vec<Option<&[f32]>> {
        self.looks.iter().map(|look| Some(look.as_slice())).collect()
    }
}
