//! Measures of a picture that need no model.

use super::Picture;
use crate::cluster::dot;
use image::{GrayImage, Rgb, imageops};

/// Every measure is taken on a square of this side, so that the size of the original does not matter.
const SIDE: u32 = 224;
/// Sharpness is that of the best tile, so a blurred background does not count against a portrait.
const TILE: usize = 56;
/// A frame whose grey levels (0-255) have a smaller standard deviation shows nothing.
const BLANK_CONTRAST: f32 = 3.0;

const HUES: usize = 8;
const LEVELS: usize = 4;
pub(super) const BINS: usize = HUES * LEVELS * LEVELS;

/// Pixel counts in 8 hues by 4 saturations by 4 values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Histogram(pub [u16; BINS]);

impl Histogram {
    /// Changes whenever any measure in [`Appearance`] does. Values of different versions are not comparable.
    pub const VERSION: u32 = 1;

    /// How varied the colours are, in bits.
    pub fn entropy(&self) -> f32 {
        let total: f32 = self.0.iter().copied().map(f32::from).sum();
        let shares = self.0.iter().filter(|&&count| count > 0).map(|&count| f32::from(count) / total);
        shares.map(|share| -share * share.log2()).sum()
    }

    /// The cosine distance, from 0 for the same colours to 1 for none in common. An empty histogram is at 1 from all.
    pub fn distance(&self, other: &Self) -> f32 {
        let (a, b) = (self.0.map(f32::from), other.0.map(f32::from));
        let lengths = (dot(&a, &a) * dot(&b, &b)).sqrt();
        if lengths == 0.0 { 1.0 } else { (1.0 - dot(&a, &b) / lengths).clamp(0.0, 1.0) }
    }
}

/// The colours, quality and fingerprint of a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    /// The distribution of colours.
    pub histogram: Histogram,
    /// Fine detail in the sharpest part, relative to the picture's contrast. Most photos lie between 0.45 and 1.6,
    /// and one under 0.2 is plainly blurred.
    pub sharpness: f32,
    /// Whether the frame is one flat tone, as under a lens cap.
    pub is_blank: bool,
    /// A difference hash: copies of one picture differ in a few bits, and unrelated pictures in about 32.
    pub hash: u64,
}

impl Appearance {
    /// Measures a picture.
    pub fn of(picture: &Picture) -> Self {
        let square = picture.resized(SIDE, SIDE);
        let mut counts = [0; BINS];
        square.pixels().for_each(|&pixel| counts[bin(pixel)] += 1);
        let grey = imageops::grayscale(&square);
        let contrast = deviation(&grey);
        Self {
            histogram: Histogram(counts),
            sharpness: detail(&grey) / contrast.max(BLANK_CONTRAST),
            is_blank: contrast < BLANK_CONTRAST,
            hash: difference_hash(&grey),
        }
    }

    /// Whether two pictures are nearly the same in layout and colour, as copies and the frames of a burst are.
    pub fn is_near_duplicate(&self, other: &Self) -> bool {
        self.has_layout_of(other) && self.histogram.distance(&other.histogram) <= 0.02
    }

    /// Whether two pictures are more alike in layout and colour than most. It takes other evidence that they show the same.
    pub fn is_similar(&self, other: &Self) -> bool {
        self.differing_bits(other).is_some_and(|bits| bits <= 24) && self.histogram.distance(&other.histogram) <= 0.2
    }

    /// Whether light and dark lie alike in two pictures, as they still do after a change of exposure or colour.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        self.differing_bits(other).is_some_and(|bits| bits <= 6)
    }

    fn differing_bits(&self, other: &Self) -> Option<u32> {
        (!(self.is_blank || other.is_blank)).then(|| (self.hash ^ other.hash).count_ones())
    }
}

fn bin(Rgb(pixel): Rgb<u8>) -> usize {
    let [r, g, b] = pixel.map(usize::from);
    let value = r.max(g).max(b);
    let chroma = value - r.min(g).min(b);
    // The hue in units of 60° / chroma.
    let angle = match value {
        _ if value == r => 6 * chroma + g - b,
        _ if value == g => 2 * chroma + b - r,
        _ => 4 * chroma + r - g,
    };
    let hue = (HUES * angle).checked_div(6 * chroma).unwrap_or(0) % HUES;
    let saturation = LEVELS * chroma / (value + 1);
    (hue * LEVELS + saturation) * LEVELS + LEVELS * value / 256
}

fn deviation(levels: &[u8]) -> f32 {
    let mean =
        |power| levels.iter().map(|&level| u64::from(level).pow(power)).sum::<u64>() as f64 / levels.len() as f64;
    (mean(2) - mean(1).powi(2)).max(0.0).sqrt() as f32
}

/// The largest root mean square of the Laplacian in any tile.
fn detail(levels: &[u8]) -> f32 {
    const N: usize = SIDE as usize;
    let mut energy = [[0u64; N / TILE]; N / TILE];
    for y in 1..N - 1 {
        for x in 1..N - 1 {
            let at = |x, y| u64::from(levels[y * N + x]);
            let around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
            energy[y / TILE][x / TILE] += around.abs_diff(4 * at(x, y)).pow(2);
        }
    }
    (energy.into_iter().flatten().fold(0, u64::max) as f32).sqrt() / TILE as f32
}

fn difference_hash(grey: &GrayImage) -> u64 {
    let cells = imageops::thumbnail(grey, 9, 8);
    cells.chunks(9).flat_map(|row| row.windows(2)).fold(0, |hash, pair| hash << 1 | u64::from(pair[0] < pair[1]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::testing::scene;
    use image::RgbImage;

    fn of(image: RgbImage) -> Appearance {
        Appearance::of(&Picture(image))
    }

    #[test]
    fn colours_fall_in_their_bins() {
        let colours = [[0, 0, 0], [255; 3], [255, 0, 0], [255, 0, 1], [0, 255, 0], [0, 0, 100], [200, 200, 120]];
        assert_eq!(colours.map(|colour| bin(Rgb(colour))), [0, 3, 15, 127, 47, 93, 23]);
    }

    #[test]
    fn distance_is_cosine_and_guards_empty_histograms() {
        let histogram = |a, b| Histogram(std::array::from_fn(|bin| [a, b].get(bin).copied().unwrap_or(0)));
        assert_eq!(histogram(3, 4).distance(&histogram(6, 8)), 0.0);
        assert!((histogram(3, 4).distance(&histogram(1, 0)) - 0.4).abs() < 1e-6);
        assert_eq!(histogram(0, 0).distance(&histogram(0, 0)), 1.0);
    }

    #[test]
    fn blur_lowers_sharpness() {
        let (sharp, blurred) = (of(scene(1)).sharpness, of(imageops::fast_blur(&scene(1), 8.0)).sharpness);
        assert!(sharp > 0.2 && blurred < 0.1, "{sharp} {blurred}");
    }

    #[test]
    fn dark_noise_is_blank_and_duplicates_nothing() {
        let mut rng = fastrand::Rng::with_seed(1);
        let capped = of(RgbImage::from_fn(300, 200, |_, _| Rgb([rng.u8(..8); 3])));
        assert!(capped.is_blank && !capped.is_near_duplicate(&capped));
        assert!(!of(scene(1)).is_blank);
    }

    #[test]
    fn a_smaller_copy_is_a_duplicate_and_a_mirror_image_is_not() {
        let original = of(scene(1));
        assert!(original.is_near_duplicate(&of(Picture(scene(1)).resized(240, 180))));
        assert!(!original.is_near_duplicate(&of(imageops::flip_horizontal(&scene(1)))));
    }
}
