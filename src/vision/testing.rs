//! Pictures and the model, for tests.

use super::Model;
use image::{Rgb, RgbImage};

/// A 320 by 240 patchwork whose colours depend on the seed.
pub fn scene(seed: u64) -> RgbImage {
    let mut rng = fastrand::Rng::with_seed(seed);
    let patches: [[u8; 3]; 48] = std::array::from_fn(|_| [rng.u8(..), rng.u8(..), rng.u8(..)]);
    RgbImage::from_fn(320, 240, |x, y| Rgb(patches[(y / 40 * 8 + x / 40) as usize]))
}

/// The real model, from the user's cache.
pub fn model() -> Model {
    Model::open(&Model::fetch(&dirs::cache_dir().unwrap().join("photolore"), &|_, _| ()).unwrap()).unwrap()
}
