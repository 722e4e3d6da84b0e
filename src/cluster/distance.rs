//! Distances between photos, on physical scales so that they do not depend on the length of the album.

use crate::model::{Metres, Optics, Shot};
use chrono::TimeDelta;

/// The time and the length that each count as distance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// τ.
    pub time: TimeDelta,
    /// σ.
    pub space: Metres,
}

impl Default for Scale {
    fn default() -> Self {
        Self { time: TimeDelta::minutes(30), space: Metres(250.0) }
    }
}

impl Scale {
    /// Δt / τ. Shots with no time are at no distance from each other, and infinitely far from the rest.
    pub fn temporal(self, a: &Shot, b: &Shot) -> f64 {
        match (a.instant(), b.instant()) {
            (Some(a), Some(b)) => (a - b).abs().as_seconds_f64() / self.time.as_seconds_f64(),
            (None, None) => 0.0,
            _ => f64::INFINITY,
        }
    }

    /// The distance that the errors do not explain, over σ. It is zero where a position is missing.
    pub fn spatial(self, a: &Shot, b: &Shot) -> f64 {
        a.whereabouts().zip(b.whereabouts()).map_or(0.0, |(a, b)| a.gap(b).0 / self.space.0)
    }

    /// The spatiotemporal (ST) distance.
    pub fn spatiotemporal(self, a: &Shot, b: &Shot) -> f64 {
        self.temporal(a, b).hypot(self.spatial(a, b))
    }
}

/// Gower's distance over the optical parameters (OCP) that vary on one device.
#[derive(Clone, Copy, Debug)]
pub struct OpticalDistance {
    varies: [bool; 5],
}

impl OpticalDistance {
    /// Each field in units of the change that suggests another setting: 4 stops of light, 3 of zoom.
    fn fields(optics: &Optics) -> [Option<f64>; 5] {
        [
            optics.ev100().map(|ev| ev / 4.0),
            optics.focal_length.map(|length| length.log2() / 3.0),
            optics.flash.map(f64::from),
            optics.scene_capture_type.map(f64::from),
            optics.metering_mode.map(f64::from),
        ]
    }

    /// Drops the fields that never change, which would only dilute the others.
    pub fn new<'a>(all: impl Iterator<Item = &'a Optics>) -> Self {
        let (mut first, mut varies) = ([None; 5], [false; 5]);
        for optics in all {
            for (field, value) in Self::fields(optics).into_iter().enumerate() {
                first[field] = first[field].or(value);
                varies[field] |= value.is_some() && value != first[field];
            }
        }
        Self { varies }
    }

    /// From 0 to 1, over the fields that both photos have.
    pub fn between(self, a: &Optics, b: &Optics) -> f64 {
        let (a, b) = (Self::fields(a), Self::fields(b));
        let differences =
            (0..5).filter(|&field| self.varies[field]).filter_map(|field| Some((a[field]? - b[field]?).abs()));
        let (sum, count) =
            differences.fold((0.0, 0.0), |(sum, count), difference| (sum + difference.min(1.0), count + 1.0));
        if count > 0.0 { sum / count } else { 0.0 }
    }
}

/// The dot product, summed in independent lanes so that it compiles to vector instructions.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flash_that_never_fires_does_not_dilute_the_exposure() {
        let at = |time| Optics {
            exposure_time: Some(time),
            f_number: Some(2.0),
            iso: Some(100.0),
            flash: Some(false),
            ..Optics::default()
        };
        let roll = [at(1.0 / 1000.0), at(1.0 / 250.0)];
        assert!((OpticalDistance::new(roll.iter()).between(&roll[0], &roll[1]) - 0.5).abs() < 1e-9);
    }

    #[test]
    fn the_dot_product_covers_lanes_and_remainder() {
        let values: Vec<f32> = (1..=35u8).map(f32::from).collect();
        assert_eq!(dot(&values, &values), 14_910.0);
    }
}
