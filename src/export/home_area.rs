//! Where the owner may live, and so what a shared site must not name or draw.

use crate::{
    model::{Metres, Position},
    occasions::Homes,
};
use chrono::NaiveDate;
use itertools::Itertools;

/// A home that was found is known to about a kilometre, and everything this near to it counts as home.
const AROUND_HOME: Metres = Metres(2_000.0);
/// A trip whose first or last photo is this near to its middle had not left its destination.
const DESTINATION: Metres = Metres(5_000.0);

/// The places that may be home.
pub enum HomeArea {
    /// Around the homes of all years, since a former or a later one is as private.
    Known(Vec<Position>),
    /// Around those, and around the ends of a trip that may have set out from a home which is not known.
    Guessed(Vec<Position>),
    /// No home is known, and nothing says that the photos were taken away from it.
    Anywhere,
}

impl HomeArea {
    /// The area for photos of some days. `trip` has the positions, in order, of the trip that the user has said they
    /// are part of.
    pub fn new(homes: &Homes, days: &[NaiveDate], trip: Option<&[Position]>) -> Self {
        match trip {
            _ if days.iter().any(|&day| homes.is_known(day)) => Self::Known(homes.all().collect()),
            Some(route) => Self::Guessed(homes.all().chain(far_ends(route)).collect()),
            None => Self::Anywhere,
        }
    }

    /// Whether a position is clear of every home.
    pub fn is_away(&self, position: Position) -> bool {
        match self {
            Self::Known(homes) | Self::Guessed(homes) => homes.iter().all(|home| home.distance(position) > AROUND_HOME),
            Self::Anywhere => false,
        }
    }
}

/// The first and the last position, unless they lie amid the others.
fn far_ends(route: &[Position]) -> impl Iterator<Item = Position> {
    let median =
        |degrees: fn(&Position) -> f64| route.iter().map(degrees).sorted_by(f64::total_cmp).nth(route.len() / 2);
    let middle = median(|at| at.latitude).zip(median(|at| at.longitude));
    let middle = middle.map(|(latitude, longitude)| Position { latitude, longitude });
    let ends = route.first().into_iter().chain(route.last()).copied();
    ends.filter(move |end| middle.is_some_and(|middle| middle.distance(*end) > DESTINATION))
}
