//! What is known of an occasion as a whole: why it is taken for one, and what its owner calls it.

use super::{Metres, Period, Term, lore};
use chrono::{Months, NaiveDate};

/// One ground for taking some photos as an occasion. The ontology puts each in words.
#[derive(Clone, Debug, PartialEq)]
pub enum Ground {
    /// The user named its paths with a domain.
    Declared,
    /// The user has corrected it.
    Corrected,
    /// Positions lie up to this far from home.
    AwayFromHome(Metres),
    /// The library shows no home, so days with positions are taken to be away.
    NoHome,
    /// The clocks are in a zone that is rare around that time.
    RareZone,
    /// Days without positions have the rhythm of days away.
    Rhythm,
    /// Its days stand alone, in a year with few photos.
    StandsAlone,
    /// It holds a pause of so many days, in which nothing shows a return home.
    Pause(i64),
    /// Its days have several times the usual number of photos.
    Busy,
    /// It is a day like others, with strong evidence for a class.
    Evidence,
    /// The owner keeps it in a folder of this name.
    Folder(String),
    /// It is one day of a trip, with strong evidence for a class of its own.
    Nested,
}

impl Ground {
    /// Its type in the ontology.
    pub fn kind(&self) -> &'static Term {
        match self {
            Self::Declared => lore::byDeclaration,
            Self::Corrected => lore::byCorrection,
            Self::AwayFromHome(_) => lore::byDistance,
            Self::NoHome => lore::byLackOfHome,
            Self::RareZone => lore::byZone,
            Self::Rhythm => lore::byRhythm,
            Self::StandsAlone => lore::byIsolation,
            Self::Pause(_) => lore::acrossPause,
            Self::Busy => lore::byActivity,
            Self::Evidence => lore::byEvidence,
            Self::Folder(_) => lore::byFolder,
            Self::Nested => lore::byNesting,
        }
    }

    /// What takes the place of `{value}` in its type's words.
    pub fn value(&self) -> Option<String> {
        match self {
            Self::AwayFromHome(distance) => Some(format!("{:.0}", distance.0 / 1000.0)),
            Self::Pause(days) => Some(days.to_string()),
            Self::Folder(name) => Some(name.clone()),
            _ => None,
        }
    }
}

/// The folder in which the owner keeps an occasion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Album {
    /// What its name calls the occasion, without any date. A name such as `Scans` or `1987` has no such words.
    pub words: Option<String>,
    /// The date in its name, or in that of a folder around it.
    pub date: Option<Dating>,
}

/// A date as a person gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dating {
    /// To the day.
    Day(NaiveDate),
    /// To the month or the year.
    Period(Period),
}

impl Dating {
    /// Its first and last day.
    pub fn days(self) -> Option<(NaiveDate, NaiveDate)> {
        match self {
            Self::Day(day) => Some((day, day)),
            Self::Period(Period { year, month }) => {
                let first = NaiveDate::from_ymd_opt(year.into(), month.unwrap_or(1).into(), 1)?;
                Some((first, (first + Months::new(if month.is_some() { 1 } else { 12 })).pred_opt()?))
            }
        }
    }
}
