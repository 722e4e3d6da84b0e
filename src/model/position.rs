//! Points on the Earth, and how well they are known.

use geo::{Closest, ClosestPoint, Distance, Haversine, Point};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A length along the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Metres(pub f64);

impl Metres {
    /// The longest of some lengths.
    pub fn longest(lengths: impl IntoIterator<Item = Self>) -> Option<Self> {
        lengths.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The length to two digits, and to no less than a kilometre.
    pub fn roughly(self) -> Self {
        let step = 10_f64.powf(self.0.log10().floor() - 1.0).max(1000.0);
        Self((self.0 / step).round() * step)
    }
}

impl fmt::Display for Metres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1000.0 { write!(f, "{:.0} m", self.0) } else { write!(f, "{:.1} km", self.0 / 1000.0) }
    }
}

/// A WGS 84 point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
}

impl Position {
    /// The length of a degree of latitude.
    pub const METRES_PER_DEGREE: f64 = 111_195.0;

    /// `None` when out of range, or at 0,0, which receivers write when they have no fix.
    pub fn new(latitude: f64, longitude: f64) -> Option<Self> {
        let real = latitude.abs() <= 90.0 && longitude.abs() <= 180.0 && (latitude, longitude) != (0.0, 0.0);
        real.then_some(Self { latitude, longitude })
    }

    /// The point with x as longitude, as `geo` expects.
    pub fn point(self) -> Point {
        Point::new(self.longitude, self.latitude)
    }

    /// The great-circle distance.
    pub fn distance(self, other: Self) -> Metres {
        Metres(Haversine.distance(self.point(), other.point()))
    }

    /// The distance to the nearest point of a shape, which is zero inside it.
    pub fn distance_to(self, shape: &impl ClosestPoint<f64>) -> Metres {
        match shape.closest_point(&self.point()) {
            Closest::Intersection(_) => Metres(0.0),
            Closest::SinglePoint(point) => Metres(Haversine.distance(self.point(), point)),
            Closest::Indeterminate => Metres(f64::INFINITY),
        }
    }

    /// Earth-centred coordinates in metres, in which means and R-trees need no care at the poles or the date line.
    pub fn cartesian(self) -> [f64; 3] {
        let (latitude, longitude) = (self.latitude.to_radians(), self.longitude.to_radians());
        [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
            .map(|x| x * Haversine.radius())
    }

    /// The point on the surface in the direction of Earth-centred coordinates.
    pub fn from_cartesian([x, y, z]: [f64; 3]) -> Self {
        Self { latitude: z.atan2(x.hypot(y)).to_degrees(), longitude: y.atan2(x).to_degrees() }
    }
}

/// A position with the error that its receiver reported.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// Where the receiver believed it was.
    pub position: Position,
    /// The reported horizontal error.
    pub error: Option<Metres>,
}

impl Fix {
    /// Assumed where no error is reported: a consumer receiver among buildings.
    const USUAL_ERROR: Metres = Metres(30.0);

    /// Fixes with a wider [`Fix::gap`] are in different places.
    pub const APART: Metres = Metres(1000.0);

    /// The reported error, or the usual one.
    pub fn accuracy(self) -> Metres {
        self.error.unwrap_or(Self::USUAL_ERROR)
    }

    /// The distance that neither fix's error explains.
    pub fn gap(self, other: Self) -> Metres {
        Metres((self.position.distance(other.position).0 - self.accuracy().0 - other.accuracy().0).max(0.0))
    }

    /// The most accurate of several fixes for one moment, unless another is in a different place.
    pub fn agreed(fixes: &[Self]) -> Option<Self> {
        let best = fixes.iter().min_by(|a, b| a.accuracy().0.total_cmp(&b.accuracy().0))?;
        fixes.iter().all(|fix| fix.gap(*best) <= Self::APART).then_some(*best)
    }

    /// The mean of the fixes, weighted by inverse variance. Errors at one spot are correlated, so the result
    /// claims no more than the best of them.
    pub fn pooled(fixes: &[Self]) -> Option<Self> {
        // Receivers claim a few metres far more often than they achieve it.
        const FLOOR: f64 = 10.0;
        let error = fixes.iter().map(|fix| fix.accuracy().0).reduce(f64::min)?;
        let sum = fixes.iter().fold([0.0; 3], |sum, fix| {
            let (point, weight) = (fix.position.cartesian(), fix.accuracy().0.hypot(FLOOR).powi(-2));
            std::array::from_fn(|axis| sum[axis] + point[axis] * weight)
        });
        Some(Self { position: Position::from_cartesian(sum), error: Some(Metres(error)) })
    }
}

/// Where a photo's best known position came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum PositionSource {
    /// The file or its sidecar.
    File,
    /// A track or location history.
    Track,
    /// Photos taken just before or after on the same device.
    Neighbours,
    /// Another device that is shown to have been there too.
    Companions,
}

impl PositionSource {
    /// Whether a receiver was there at the time. Any other position says nothing that its lenders do not.
    pub fn is_measured(self) -> bool {
        matches!(self, Self::File | Self::Track)
    }
}

/// A photo's best known position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Located {
    /// The position, with an error that includes the doubt of any inference.
    pub fix: Fix,
    /// Anything but [`PositionSource::File`] is inferred.
    pub source: PositionSource,
}

/// The box around some fixes. Two of them join in constant time, which keeps walks over the cluster tree linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    low: [f64; 3],
    high: [f64; 3],
}

impl Extent {
    /// The box around no fix.
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };

    /// The box around one fix, turned inside out by its error, so that a wide fix cannot stretch a union.
    pub fn of(fix: Option<Fix>) -> Self {
        fix.map_or(Self::EMPTY, |fix| {
            let (point, slack) = (fix.position.cartesian(), fix.accuracy().0 / 2.0);
            Self { low: point.map(|x| x + slack), high: point.map(|x| x - slack) }
        })
    }

    /// The box around both.
    pub fn union(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// The spread that the errors do not explain.
    pub fn diameter(self) -> Metres {
        Metres((0..3).map(|axis| (self.high[axis] - self.low[axis]).max(0.0).powi(2)).sum::<f64>().sqrt())
    }
}
