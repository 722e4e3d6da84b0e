//! The weights that combine the method's features. They are the same for every domain, and `eval --fit` fits them.

use anyhow::{Context, Result};
use itertools::Itertools;
use std::{fmt, ops::Index, sync::LazyLock};
use strum::{EnumCount, IntoEnumIterator};

/// What a weight multiplies. Unless a variant says otherwise, the product is in log odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumCount, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Weight {
    /// That two clusters of one kind are one event, when nothing lies between them.
    Join,
    /// The time between them, against the class's `lore:pauseMinutes`.
    JoinPause,
    /// The same against the occasion's usual pause.
    JoinUsualPause,
    /// That both have a position, so that a move would have been seen.
    JoinLocated,
    /// The distance between them, against the class's `lore:reachMetres`.
    JoinDistance,
    /// How alike their pictures are.
    JoinLikeness,
    /// That they have one venue or one calendar entry, or that the event runs past the end of its entry.
    JoinNamedAlike,
    /// That they are at different venues, for a class that passes from one to the next.
    JoinLeftVenue,
    /// The same, times the length of the stay at the first: an hour at one sight is a visit of its own.
    JoinLongStay,
    /// That the camera has photographed something else in between.
    JoinInterrupted,
    /// That they are from different devices.
    JoinOtherDevice,
    /// That a cluster with no time is one event with another.
    UndatedJoin,
    /// How alike their pictures are.
    UndatedJoinLikeness,
    /// That they follow each other on a roll.
    UndatedJoinRoll,
    /// The verdicts on the pictures.
    Pictures,
    /// The verdicts on the venue, the calendar and the captions.
    Names,
    /// The other verdicts, such as those on the hour and the light.
    Circumstances,
    /// The same where there are pictures, which tell much of it again.
    CircumstancesWithPictures,
    /// An exponent: the pictures of one moment count for their number to the power of one less this.
    Redundancy,
    /// That the kind is one of any trip, in a domain that has kinds of its own.
    Incidental,
    /// How far the kind would break the ontology's order.
    Disorder,
    /// How alike the pictures are to those of an event that the user gave this kind.
    ExampleLikeness,
    /// How near such an event was.
    ExampleNearness,
    /// That a kind carries on to a neighbouring cluster, when nothing lies between them.
    Carry,
    /// The time between them, against the class's `lore:pauseMinutes` at the photographer's pace.
    CarryPause,
    /// The distance between them, against the class's `lore:reachMetres`.
    CarryDistance,
    /// That a kind carries on to a cluster with no time.
    UndatedCarry,
    /// That the two follow each other on a roll.
    UndatedCarryRoll,
    /// That an event's class is right, when its kind is as likely as not.
    Confidence,
    /// The log odds of its kind.
    ConfidenceOdds,
    /// That it has no pictures.
    ConfidenceWithoutPictures,
}

/// The weights that are fitted together, because they decide one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Where events begin and end.
    Boundaries,
    /// The kind of each cluster.
    Kinds,
    /// How often an event's class is right.
    Confidence,
}

impl Weight {
    /// What it decides, and the value that fitting starts from. Fitting changes its size but never its sign.
    pub fn prior(self) -> (Decision, f64) {
        use Decision::{Boundaries, Confidence, Kinds};
        match self {
            Self::Join | Self::JoinLikeness | Self::UndatedJoinLikeness => (Boundaries, 4.0),
            Self::JoinPause => (Boundaries, -4.0),
            Self::JoinLocated | Self::JoinNamedAlike | Self::UndatedJoinRoll => (Boundaries, 2.0),
            Self::JoinUsualPause | Self::JoinDistance | Self::JoinLeftVenue => (Boundaries, -2.0),
            Self::JoinLongStay | Self::JoinOtherDevice => (Boundaries, -2.0),
            Self::JoinInterrupted | Self::UndatedJoin => (Boundaries, -1.0),
            Self::Pictures | Self::Names | Self::Circumstances | Self::CircumstancesWithPictures => (Kinds, 1.0),
            Self::Redundancy => (Kinds, 0.5),
            Self::Incidental | Self::UndatedCarry => (Kinds, -1.0),
            Self::Disorder | Self::CarryPause | Self::CarryDistance => (Kinds, -2.0),
            Self::Carry | Self::UndatedCarryRoll | Self::ExampleLikeness | Self::ExampleNearness => (Kinds, 2.0),
            Self::ConfidenceOdds => (Confidence, 1.0),
            Self::Confidence | Self::ConfidenceWithoutPictures => (Confidence, 0.5),
        }
    }
}

/// A value for each [`Weight`]. It is displayed as the table that the program ships.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights([f64; Weight::COUNT]);

impl Weights {
    /// Those that were fitted on public albums.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Weights> =
            LazyLock::new(|| Weights::parse(include_str!("weights.csv")).expect("the shipped weights are tested"));
        &SHIPPED
    }

    /// Those that fitting starts from.
    pub fn priors() -> Self {
        Weight::iter().fold(Self([0.0; Weight::COUNT]), |all, weight| all.with(weight, weight.prior().1))
    }

    /// The same with one of them changed.
    pub fn with(mut self, weight: Weight, value: f64) -> Self {
        self.0[weight as usize] = value;
        self
    }

    /// The log odds that some features add up to.
    pub fn log_odds(&self, features: &[(Weight, f64)]) -> f64 {
        features.iter().map(|&(weight, feature)| self[weight] * feature).sum()
    }

    /// The same as a probability.
    pub fn probability(&self, features: &[(Weight, f64)]) -> f64 {
        1.0 / (1.0 + (-self.log_odds(features)).exp())
    }

    fn parse(table: &str) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(table.as_bytes());
        let rows: Vec<(String, f64)> = reader.deserialize().try_collect()?;
        Weight::iter().try_fold(Self::priors(), |all, weight| {
            let row = rows.iter().find(|(name, _)| *name == weight.to_string());
            Ok(all.with(weight, row.with_context(|| format!("`{weight}` has no value"))?.1))
        })
    }
}

impl Index<Weight> for Weights {
    type Output = f64;

    fn index(&self, weight: Weight) -> &f64 {
        &self.0[weight as usize]
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "weight,value")?;
        Weight::iter().try_for_each(|weight| writeln!(out, "{weight},{:.2}", self[weight]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_table_is_as_fitting_writes_it() {
        let shipped = Weights::shipped();
        assert!(include_str!("weights.csv").ends_with(&shipped.to_string()));
        assert!(Weight::iter().all(|weight| shipped[weight] * weight.prior().1 > 0.0), "{shipped}");
    }
}
