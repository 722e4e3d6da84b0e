//! Real towns with invented venues.

use crate::{model::Position, sample::offset};
use chrono_tz::Tz;

/// A town's centre and zone.
#[derive(Clone, Copy, Debug)]
pub struct Town(pub &'static str, f64, f64, pub Tz);

/// The first three are the homes, one after another. Towns that follow each other make the legs of a trip.
pub const TOWNS: [Town; 42] = {
    use Tz::*;
    [
        Town("Lyon", 45.764, 4.836, Europe__Paris),
        Town("Toulouse", 43.604, 1.444, Europe__Paris),
        Town("Munich", 48.137, 11.575, Europe__Berlin),
        Town("Augsburg", 48.369, 10.898, Europe__Berlin),
        Town("Nuremberg", 49.452, 11.077, Europe__Berlin),
        Town("Salzburg", 47.803, 13.045, Europe__Vienna),
        Town("Innsbruck", 47.268, 11.393, Europe__Vienna),
        Town("Annecy", 45.903, 6.122, Europe__Paris),
        Town("Grenoble", 45.188, 5.724, Europe__Paris),
        Town("Mâcon", 46.307, 4.828, Europe__Paris),
        Town("Albi", 43.928, 2.146, Europe__Paris),
        Town("Carcassonne", 43.213, 2.352, Europe__Paris),
        Town("Bordeaux", 44.838, -0.579, Europe__Paris),
        Town("Paris", 48.857, 2.352, Europe__Paris),
        Town("Brussels", 50.847, 4.352, Europe__Brussels),
        Town("Utrecht", 52.091, 5.122, Europe__Amsterdam),
        Town("London", 51.507, -0.128, Europe__London),
        Town("York", 53.959, -1.082, Europe__London),
        Town("Edinburgh", 55.945, -3.191, Europe__London),
        Town("Madrid", 40.417, -3.704, Europe__Madrid),
        Town("Seville", 37.389, -5.985, Europe__Madrid),
        Town("Coimbra", 40.211, -8.429, Europe__Lisbon),
        Town("Milan", 45.464, 9.190, Europe__Rome),
        Town("Florence", 43.771, 11.254, Europe__Rome),
        Town("Rome", 41.893, 12.483, Europe__Rome),
        Town("Athens", 37.984, 23.728, Europe__Athens),
        Town("Vienna", 48.208, 16.373, Europe__Vienna),
        Town("Prague", 50.087, 14.421, Europe__Prague),
        Town("Berlin", 52.520, 13.405, Europe__Berlin),
        Town("Kraków", 50.062, 19.937, Europe__Warsaw),
        Town("Marrakesh", 31.629, -7.989, Africa__Casablanca),
        Town("Fez", 34.037, -4.999, Africa__Casablanca),
        Town("Montreal", 45.508, -73.588, America__Toronto),
        Town("Philadelphia", 39.953, -75.165, America__New_York),
        Town("Denver", 39.739, -104.990, America__Denver),
        Town("Portland", 45.515, -122.679, America__Los_Angeles),
        Town("Kyoto", 35.012, 135.768, Asia__Tokyo),
        Town("Tokyo", 35.690, 139.700, Asia__Tokyo),
        Town("Bangkok", 13.756, 100.502, Asia__Bangkok),
        Town("Chiang Mai", 18.788, 98.985, Asia__Bangkok),
        Town("Melbourne", -37.800, 144.970, Australia__Melbourne),
        Town("Canberra", -35.281, 149.129, Australia__Sydney),
    ]
};

/// The towns on other continents.
pub const FAR_TOWNS: std::ops::Range<usize> = 30..TOWNS.len();

/// The venues of each town that the family visits. A map may have more.
pub const VENUES: usize = 100;

/// A kind of venue: its name, its tag, and the exposure value of a photo there.
const KINDS: [(&str, (&str, &str), f64); 10] = [
    ("Restaurant", ("amenity", "restaurant"), 5.0),
    ("Trattoria", ("amenity", "restaurant"), 5.0),
    ("Café", ("amenity", "cafe"), 7.0),
    ("Museum", ("tourism", "museum"), 6.0),
    ("Castle", ("historic", "castle"), 14.0),
    ("Park", ("leisure", "park"), 13.5),
    ("Chapel", ("amenity", "place_of_worship"), 9.0),
    ("Market", ("amenity", "marketplace"), 11.0),
    ("Hotel", ("tourism", "hotel"), 6.0),
    ("Lookout", ("tourism", "viewpoint"), 14.5),
];

/// A place on the map.
pub struct Venue {
    pub name: String,
    pub tag: (&'static str, &'static str),
    pub position: Position,
    pub exposure: f64,
}

impl Town {
    pub fn centre(self) -> Position {
        Position { latitude: self.1, longitude: self.2 }
    }

    /// The position, name and exposure value of any one of its venues.
    pub fn sight(self, random: &mut fastrand::Rng) -> (Position, Option<String>, f64) {
        let venue = self.venue(random.usize(..VENUES));
        (venue.position, Some(venue.name), venue.exposure)
    }

    /// The same number is always the same venue.
    pub fn venue(self, number: usize) -> Venue {
        const SYLLABLES: [&str; 12] = ["ba", "del", "fi", "gor", "lu", "mar", "no", "pel", "ri", "sa", "ton", "ve"];
        let mut random =
            fastrand::Rng::with_seed(self.1.to_bits() ^ (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (kind, tag, exposure) = KINDS[number % KINDS.len()];
        let name: String = (0..3).map(|_| SYLLABLES[random.usize(..SYLLABLES.len())]).collect();
        let name = format!("{kind} {}", heck::AsTitleCase(name));
        Venue { name, tag, position: scattered(self.centre(), 0.0..2_500.0, &mut random), exposure }
    }
}

/// A position at a distance within a range of metres, in any direction.
pub fn scattered(from: Position, metres: std::ops::Range<f64>, random: &mut fastrand::Rng) -> Position {
    let distance = metres.start + (metres.end - metres.start) * random.f64();
    let (east, north) = (random.f64() * std::f64::consts::TAU).sin_cos();
    offset(from, distance * north, distance * east)
}
