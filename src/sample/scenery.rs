//! The pictures of the sample trip: hills in the light of the hour.

use image::{Rgb, RgbImage};

const WIDTH: u32 = 168;
const HEIGHT: u32 = 112;
const RIDGES: usize = 4;

type Colour = [f32; 3];

/// The last hour of each light, with the colours of the zenith, the horizon and the nearest hill.
const LIGHTS: [(u32, [Colour; 3]); 5] = [
    (9, [[150.0, 190.0, 225.0], [255.0, 226.0, 190.0], [60.0, 96.0, 88.0]]),
    (12, [[70.0, 145.0, 220.0], [215.0, 236.0, 244.0], [38.0, 98.0, 62.0]]),
    (15, [[60.0, 150.0, 195.0], [246.0, 232.0, 196.0], [140.0, 84.0, 44.0]]),
    (18, [[110.0, 120.0, 190.0], [255.0, 186.0, 130.0], [78.0, 44.0, 72.0]]),
    (23, [[16.0, 22.0, 60.0], [124.0, 92.0, 150.0], [14.0, 16.0, 36.0]]),
];

/// The seed decides where the hills and the sun lie.
pub fn scenery(hour: u32, seed: u32) -> RgbImage {
    let dice = blake3::hash(&seed.to_le_bytes()).as_bytes().map(|byte| f32::from(byte) / 255.0);
    let [zenith, horizon, hill] = LIGHTS[LIGHTS.partition_point(|light| light.0 < hour % 24)].1;
    let sun = [(0.15 + 0.7 * dice[20]) * WIDTH as f32, (0.15 + 0.2 * dice[21]) * HEIGHT as f32];
    let mut picture = RgbImage::new(WIDTH, HEIGHT);
    for x in 0..WIDTH {
        let ridges: [f32; RIDGES] = std::array::from_fn(|rank| {
            let wave = |die: usize, length: f32| (x as f32 / (length * (1.0 + dice[die])) + 9.0 * dice[die + 4]).sin();
            (0.46 + 0.13 * rank as f32 + 0.08 * wave(rank, 17.0) + 0.025 * wave(rank + 8, 6.0)) * HEIGHT as f32
        });
        for y in 0..HEIGHT {
            let sky = mix(zenith, horizon, y as f32 / (0.55 * HEIGHT as f32));
            let mut colour = mix(sky, [255.0, 248.0, 225.0], 8.0 - (x as f32 - sun[0]).hypot(y as f32 - sun[1]));
            for (rank, ridge) in (1_u8..).zip(ridges) {
                // Haze makes the further hills paler.
                colour = mix(colour, mix(horizon, hill, f32::from(rank) / RIDGES as f32), y as f32 - ridge);
            }
            picture.put_pixel(x, y, Rgb(colour.map(|level| level as u8)));
        }
    }
    picture
}

fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    let share = share.clamp(0.0, 1.0);
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share, from[2] + (to[2] - from[2]) * share]
}
