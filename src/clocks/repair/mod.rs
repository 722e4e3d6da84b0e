//! Estimates the offset of every device's clock within one occasion, jointly.
//!
//! Photos are divided into rolls, each on one steady clock. The user, a GPS receiver or a track settles some. The
//! others are joined into groups by the scenes and moments that they share, and each group follows its most credible clock.

mod compare;
#[cfg(test)]
mod generated;
mod grid;
mod group;
mod library;
mod posterior;
mod prior;
mod programme;
mod reference;
mod roll;
mod scenes;
mod set;
#[cfg(test)]
mod tests;
mod witness;

use crate::model::{DeviceId, Fix, Instant, Interval, Position, Shot};
use chrono::TimeDelta;
use group::Solution;
pub use library::{repair_library, with_library};
pub use set::with_set;

/// Each reset that only the pictures show costs another solution, so no more than this many are looked for.
const MOST_RESETS: usize = 4;

/// What is known besides the shots themselves.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    /// The unit embedding of each shot. Empty without the image model.
    pub looks: &'a [Option<&'a [f32]>],
    /// The sun's elevation in degrees.
    pub sun: &'a (dyn Fn(Position, Instant) -> f64 + Sync),
    /// Where a track puts its bearer, by the track's own clock.
    pub track: Option<&'a (dyn Fn(Instant) -> Option<Fix> + Sync)>,
    /// The timed calendar entries, on the photos' timeline.
    pub busy: &'a [Interval],
    /// The user's words, which outrank everything. Of two that set one clock, the later holds.
    pub anchors: &'a [Anchor],
}

/// Something that the user says about a clock. Shots are indices; one that has no time anchors nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// All of a device's times need this added.
    Offset {
        /// The device.
        device: DeviceId,
        /// What to add.
        by: TimeDelta,
    },
    /// Two shots were taken at once. The less trusted clock moves.
    Simultaneous {
        /// One shot.
        a: usize,
        /// The other.
        b: usize,
    },
}

/// What became of a clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// It is taken to be right, and others are measured against it.
    Reference,
    /// It matches the reference as closely as the evidence can tell.
    Agrees,
    /// It is shown to be wrong, and corrected.
    Repaired,
    /// The user corrected it.
    Set,
    /// The evidence is weak or ambiguous, so it stays.
    CannotTell,
    /// The device wrote no times, or its clock did not run.
    NoClock,
}

/// A kind of evidence behind a [`Status`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// Other devices took similar pictures.
    SharedMoments,
    /// The receiver's time in the photos.
    GpsTime,
    /// When a track passed the photos' positions.
    Track,
    /// When other devices passed the photos' positions.
    Positions,
    /// Other devices were busy and idle at the same times.
    Rhythm,
    /// The sun and the waking hours favour the reference.
    Daylight,
    /// The calendar favours the reference.
    Calendar,
    /// The same camera had this wrong date on the days before or after.
    OtherDays,
    /// An [`Anchor`].
    User,
}

/// One device's clock, for as long as it ran steadily.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    /// The device. One that was reset midway has several clocks.
    pub device: DeviceId,
    /// Its shots, as ascending indices.
    pub shots: Vec<usize>,
    /// What became of it.
    pub status: Status,
    /// What to add to it. Zero unless it is repaired or set.
    pub correction: TimeDelta,
    /// About one standard deviation of the measured offset.
    pub uncertainty: Option<TimeDelta>,
    /// The evidence used.
    pub basis: Vec<Basis>,
    /// The best few pairs of one of its shots and another clock's from the same moment.
    pub pairs: Vec<(usize, usize)>,
}

impl Clock {
    /// A clock that was compared with none.
    pub fn unmeasured(device: DeviceId, shots: Vec<usize>, status: Status, correction: TimeDelta) -> Self {
        let basis = Vec::from_iter((status == Status::Set).then_some(Basis::User));
        Self { device, shots, status, correction, uncertainty: None, basis, pairs: Vec::new() }
    }

    /// The clock with new numbers for its shots, less those that get none. The numbers must keep their order.
    pub fn renumbered(&self, number: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let shots: Vec<_> = self.shots.iter().filter_map(|&shot| number(shot)).collect();
        let pairs = self.pairs.iter().filter_map(|&(own, other)| number(own).zip(number(other))).collect();
        (!shots.is_empty()).then(|| Self {
            device: self.device.clone(),
            shots,
            basis: self.basis.clone(),
            pairs,
            ..*self
        })
    }
}

/// The clocks of one occasion, by device name and then in order of use. Every shot is in exactly one.
///
/// The shots' times must be settled with no correction, and `located` must hold only their own trusted fixes.
pub fn repair(shots: &[Shot], evidence: &Evidence) -> Vec<Clock> {
    let rolls = roll::rolls(shots, evidence).into_iter();
    let mut rolls: Vec<_> = rolls.flat_map(|roll| witness::examine(roll, shots, evidence)).collect();
    let mut solution = Solution::new(&rolls, evidence, 0.0);
    for _ in 0..MOST_RESETS {
        let Some((roll, at)) = solution.reset() else { break };
        let parts = rolls[roll].cut(&[at]);
        rolls.splice(roll..=roll, parts);
        solution = Solution::new(&rolls, evidence, 0.0);
    }
    solution.clocks()
}

/// Whole seconds: no evidence here is finer.
fn delta(seconds: f64) -> TimeDelta {
    TimeDelta::try_seconds(seconds.round() as i64).unwrap_or_default()
}

/// At most `most` items, evenly spread.
fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let kept = items.len().min(most);
    (0..kept).map(|at| items[(2 * at + 1) * items.len() / (2 * kept)]).collect()
}
