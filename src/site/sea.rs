//! The seas, for a map that has no tiles. They are the nautical time zones, which the binary holds in any case and
//! which begin twelve miles off the coast.

use crate::model::{Metres, Position};
use geo::{LineString, Simplify};
use std::sync::LazyLock;
use tzf_rs::EmbeddedFinder;

/// How closely an outline is followed near the event, and in the rest of the world.
const NEAR_DEGREES: f64 = 0.015;
const FAR_DEGREES: f64 = 0.4;
/// A map that reaches further is too small to show the difference.
const FURTHEST: Metres = Metres(2_500_000.0);

struct Corner {
    /// Latitude and longitude.
    degrees: [f64; 2],
    cartesian: [f64; 3],
    is_seen_from_afar: bool,
}

static RINGS: LazyLock<Vec<Vec<Corner>>> = LazyLock::new(|| {
    let finder = EmbeddedFinder::new();
    let seas = finder.timezonenames().into_iter().filter(|name| name.starts_with("Etc/GMT"));
    let features = seas.filter_map(|name| finder.get_tz_geojson(name)).flat_map(|zone| zone.features);
    let corners = |ring: Vec<[f64; 2]>| {
        let ring = LineString::from(ring).simplify(NEAR_DEGREES);
        let from_afar = ring.simplify_idx(FAR_DEGREES);
        let corner = |(at, point): (usize, &geo::Coord)| Corner {
            degrees: [point.y, point.x].map(|degrees| (degrees * 100.0).round() / 100.0),
            cartesian: Position { latitude: point.y, longitude: point.x }.cartesian(),
            is_seen_from_afar: from_afar.binary_search(&at).is_ok(),
        };
        ring.coords().enumerate().map(corner).collect()
    };
    features.flat_map(|feature| feature.geometry.coordinates).flatten().map(corners).collect()
});

/// Reads the outlines, so that the first map need not.
pub fn prepare() {
    LazyLock::force(&RINGS);
}

/// The rings of every sea and of its islands, in detail within reach of a point.
pub fn around(centre: Position, reach: Metres) -> Vec<Vec<[f64; 2]>> {
    let (centre, reach) = (centre.cartesian(), reach.0.min(FURTHEST.0));
    let is_near = |corner: &Corner| {
        corner.cartesian.iter().zip(centre).map(|(a, b)| (a - b).powi(2)).sum::<f64>() <= reach.powi(2)
    };
    let kept = |ring: &Vec<Corner>| -> Vec<_> {
        ring.iter().filter(|corner| corner.is_seen_from_afar || is_near(corner)).map(|corner| corner.degrees).collect()
    };
    RINGS.iter().map(kept).filter(|ring| ring.len() > 3).collect()
}
