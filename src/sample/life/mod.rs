//! A made-up family's library, with the truth about it.
//!
//! Two people move house twice, and travel together and apart. Each has a phone, which is replaced every few years and
//! has its receiver off for months at a time. They share a camera that has none.

mod context;
mod diary;
mod files;
mod score;
mod shooting;
mod timing;
mod uneven;
mod world;

pub use files::Form;
pub use score::Score;
pub use timing::Timing;

use diary::{Episode, Outing};
use shooting::Frame;

/// What to generate.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// How many photos.
    pub photos: usize,
    /// Over how many years, the last of which is 2024.
    pub years: u16,
    /// Decides everything else.
    pub seed: u64,
    /// The gaps between photos. Without them, they are log-normal.
    pub timing: Option<Timing>,
}

/// A generated library.
pub struct Life {
    seed: u64,
    episodes: Vec<Episode>,
    outings: Vec<Outing>,
    /// In order of their outings.
    frames: Vec<Frame>,
}

impl Life {
    /// The same recipe always gives the same library.
    pub fn generate(recipe: &Recipe) -> Self {
        let mut random = fastrand::Rng::with_seed(recipe.seed);
        let (episodes, outings) = diary::live(recipe, false, &mut random);
        let frames = shooting::shoot(recipe, &episodes, &outings, &mut random);
        Self { seed: recipe.seed, episodes, outings, frames }
    }

    /// The same family as real archives show one: with years of few photos at home, pauses within trips, a stay of
    /// months abroad, and early photos that have a date and no time.
    pub fn generate_uneven(recipe: &Recipe) -> Self {
        let mut random = fastrand::Rng::with_seed(recipe.seed);
        let (episodes, mut outings) = diary::live(recipe, true, &mut random);
        uneven::thin(&episodes, &mut outings, &mut random);
        let mut frames = shooting::shoot(recipe, &episodes, &outings, &mut random);
        uneven::drop_times(&mut frames);
        Self { seed: recipe.seed, episodes, outings, frames }
    }

    /// The share of the photos that have no position.
    pub fn share_without_gps(&self) -> f64 {
        self.frames.iter().filter(|frame| !frame.has_fix).count() as f64 / self.frames.len() as f64
    }
}

/// A draw from the log-normal distribution with a median of 1.
fn log_normal(random: &mut fastrand::Rng, sigma: f64) -> f64 {
    let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
    (sigma * normal).exp()
}
