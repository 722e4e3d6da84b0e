//! The evidence for one reading of a clock against another: the receiver, the companions and the time of day.

use crate::model::{CameraTime, Instant, Metres, OffsetSource, Photo, Position, Shot, is_phone, nearest};
use chrono::{DateTime, FixedOffset, NaiveDateTime, TimeDelta, Timelike};
use chrono_tz::Tz;
use rayon::prelude::*;

/// Photos this close in time from two devices are one moment.
const MOMENT: TimeDelta = TimeDelta::minutes(3);
/// Photos this close in time suggest company.
const AROUND: TimeDelta = TimeDelta::minutes(30);
const SAME_PLACE: Metres = Metres(2000.0);
/// Shifts in minutes at which moments are shared only by chance.
const DECOYS: [i64; 4] = [-140, -80, 80, 140];

/// A photo whose instant and zone are not in doubt.
#[derive(Clone, Copy)]
struct Witness {
    time: DateTime<FixedOffset>,
    position: Option<Position>,
}

/// The witnesses of all devices.
pub struct Witnesses {
    by_instant: Vec<Witness>,
    by_wall: Vec<Witness>,
}

impl Witnesses {
    /// Only what files say counts, so that a correction or a lent position does not change a verdict.
    pub fn of(shots: &[Shot], places: &[Option<Tz>]) -> Self {
        let witness = |(shot, place): (&Shot, &Option<Tz>)| {
            let photo = shot.photo;
            let time = match (photo.camera_time?, place.filter(|_| photo.fix.is_some())) {
                (CameraTime::Wall(wall), Some(place)) => super::in_zone(wall, place),
                (CameraTime::Utc(instant), Some(place)) => instant.with_timezone(&place).fixed_offset(),
                (CameraTime::Zoned(time), Some(place)) => {
                    Some(time).filter(|time| time.with_timezone(&place).naive_local() == time.naive_local())?
                }
                (CameraTime::Zoned(time), None) if knows_its_zone(photo) => time,
                _ => return None,
            };
            Some(Witness { time, position: photo.fix.map(|fix| fix.position) })
        };
        let mut by_instant: Vec<_> = shots.par_iter().zip(places).filter_map(witness).collect();
        by_instant.par_sort_by_key(|witness| (witness.time, witness.time.naive_local()));
        let mut by_wall = by_instant.clone();
        by_wall.par_sort_by_key(|witness| witness.time.naive_local());
        Self { by_instant, by_wall }
    }

    /// Those that have a position, which are the only ones to know better than a phone.
    pub fn placed(&self) -> Self {
        let placed = |all: &[Witness]| all.iter().filter(|witness| witness.position.is_some()).copied().collect();
        Self { by_instant: placed(&self.by_instant), by_wall: placed(&self.by_wall) }
    }

    /// The offset of the witness that is nearest to either reading of a clock.
    pub fn offset_near(&self, wall: NaiveDateTime, instant: Instant) -> Option<FixedOffset> {
        let by_wall = nearest(&self.by_wall, wall, |witness| witness.time.naive_local());
        let (witness, gap) = by_wall.into_iter().chain(self.nearest(instant)).min_by_key(|(_, gap)| *gap)?;
        (gap <= super::OTHER_DEVICE).then_some(*witness.time.offset())
    }

    fn nearest(&self, instant: Instant) -> Option<(&Witness, TimeDelta)> {
        nearest(&self.by_instant, instant, |witness| witness.time.to_utc())
    }

    /// What speaks for some photos of one device having been taken at these local times, which are in order.
    pub fn support(&self, photos: &[(&Photo, DateTime<FixedOffset>)]) -> Support {
        let mut support = Support::default();
        let mut last = None;
        for &(photo, time) in photos {
            let instant = time.to_utc();
            support.by_receiver += usize::from(photo.gps_time.is_some_and(|gps| (gps - instant).abs() <= super::DRIFT));
            // A burst counts once.
            if last.is_some_and(|last| instant - last <= MOMENT) {
                continue;
            }
            last = Some(instant);
            support.moments += 1;
            support.unlikely += usize::from(is_unlikely(photo, time));
            let is_shared =
                |minutes| self.nearest(instant + TimeDelta::minutes(minutes)).is_some_and(|(_, gap)| gap <= MOMENT);
            support.by_chance += DECOYS.into_iter().filter(|&minutes| is_shared(minutes)).count();
            let Some((witness, gap)) = self.nearest(instant).filter(|(_, gap)| *gap <= AROUND) else { continue };
            let apart = photo.fix.zip(witness.position).map(|(fix, position)| fix.position.distance(position));
            if apart.is_none_or(|apart| apart <= SAME_PLACE) {
                support.around += 1;
                support.shared += usize::from(gap <= MOMENT);
                support.met += usize::from(apart.is_some());
            }
        }
        support
    }
}

/// Whether the offset is one that a phone took from the network.
pub fn knows_its_zone(photo: &Photo) -> bool {
    photo.offset_source == OffsetSource::Camera && is_phone(&photo.camera)
}

/// Whether a photo with a position is taken in sunshine at night, or when people sleep without being of the night sky.
fn is_unlikely(photo: &Photo, local: DateTime<FixedOffset>) -> bool {
    const SUNSHINE: f64 = 12.0;
    const DARKNESS: f64 = 3.0;
    const WHITE_NIGHTS: f64 = 58.0;
    if photo.fix.is_none_or(|fix| fix.position.latitude.abs() >= WHITE_NIGHTS) {
        return false;
    }
    match photo.optics.ev100().filter(|_| photo.optics.flash != Some(true)) {
        Some(light) if light >= SUNSHINE => !(4..22).contains(&local.hour()),
        Some(light) if light < DARKNESS => false,
        _ => (1..5).contains(&local.hour()),
    }
}

/// The evidence for one reading. All but `by_receiver` count moments.
#[derive(Clone, Copy, Default)]
pub struct Support {
    moments: usize,
    /// Photos whose GPS time agrees.
    pub by_receiver: usize,
    /// Those that a witness has too.
    shared: usize,
    /// The same, summed over the decoys.
    by_chance: usize,
    /// Those with a witness around, who is not known to be elsewhere.
    around: usize,
    /// Those with a witness around at the same place.
    met: usize,
    /// Those at an hour that does not fit the picture.
    unlikely: usize,
}

impl Support {
    /// Whether the device was with the witnesses under this reading and not under the other, beyond chance.
    pub fn shows_company(self, other: Self) -> bool {
        let beats_chance = self.shared * DECOYS.len() >= 3 * self.by_chance;
        let is_clear = self.shared >= 3 && self.shared * 3 >= self.moments && beats_chance;
        (is_clear && self.shared > 2 * other.shared) || (self.met * 2 >= self.moments && self.met > 2 * other.met)
    }

    /// Whether this reading is enough to overrule what a camera says.
    pub fn outweighs(self, other: Self) -> bool {
        self.shows_company(other) || (other.unlikely >= 3 && self.fits_the_hours(other))
    }

    /// Whether this reading is the likelier, which is enough where the file leaves it open.
    pub fn is_likelier(self, other: Self) -> bool {
        let has_company = self.around * 3 >= self.moments && self.around > 2 * other.around;
        has_company || (self.around >= other.around && self.fits_the_hours(other))
    }

    fn fits_the_hours(self, other: Self) -> bool {
        other.unlikely * 4 >= other.moments && other.unlikely > 4 * self.unlikely
    }
}
