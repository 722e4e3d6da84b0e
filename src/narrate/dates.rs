//! The month, the weekday and the feast, which follow from the days of some photos.

use crate::{
    lang::Verdict,
    model::{Span, Term, day_of, lore},
    ontology::Ontology,
};
use chrono::{Datelike, NaiveDate};

/// Longer than this, an event is on no particular days.
const MOST_DAYS: usize = 366;

/// Whether at least half of a span's days have a value. `None` if the type is no property of days.
pub fn verdict(ontology: &Ontology, span: Option<Span>, kind: &Term, value: &Term) -> Option<Verdict> {
    let has_number = |number: u32| ontology.inherited(value, lore::ordinal) == Some(number);
    let holds: &dyn Fn(NaiveDate) -> bool = if kind == lore::month {
        &|day| has_number(day.month())
    } else if kind == lore::weekday {
        &|day| has_number(day.weekday().number_from_monday())
    } else if kind == lore::feast {
        &|day| ontology.feasts.iter().any(|(feast, dates)| ontology.is_a(feast, value) && dates.holds(day))
    } else {
        return None;
    };
    let Some(span) = span else { return Some(Verdict::UNKNOWN) };
    // A span of bare dates begins at midnight, which is otherwise the night before.
    let [start, end] = [span.start, span.end].map(|time| time.time.naive_local());
    let first = if start.time() == chrono::NaiveTime::MIN { start.date() } else { day_of(start) };
    let days: Vec<_> = first.iter_days().take_while(|day| *day <= day_of(end).max(first)).take(MOST_DAYS).collect();
    Some((2 * days.iter().filter(|day| holds(**day)).count() >= days.len()).into())
}
