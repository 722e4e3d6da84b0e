//! OpenStreetMap's opening hours.

use crate::model::Position;
use chrono::{FixedOffset, NaiveDateTime};
use opening_hours::localization::{Coordinates, TzLocation};
use opening_hours::{Context, ContextHolidays, OpeningHours, RuleKind};
use std::sync::Arc;

/// OpenStreetMap allows 255 characters.
const MAX_BYTES: usize = 1024;

/// Whether a place is open at a local time. `None` when the hours cannot be read or do not settle it.
///
/// Neither the holidays nor the time zone of the place are known here. Hours that depend on a holiday or on the sun
/// are tried under each assumption, and give an answer only where all agree.
pub fn is_open(spec: &str, local: NaiveDateTime, position: Position) -> Option<bool> {
    let hours: OpeningHours = Some(spec.trim()).filter(|spec| (1..=MAX_BYTES).contains(&spec.len()))?.parse().ok()?;
    let place = Coordinates::new(position.latitude, position.longitude)?;
    let state = |hours_ahead: f64, holidays: ContextHolidays| {
        let zone = FixedOffset::east_opt(((position.longitude / 15.0 + hours_ahead) * 60.0) as i32 * 60)?;
        let context = Context::default().with_holidays(holidays).with_locale(TzLocation::new(zone).with_coords(place));
        match hours.clone().with_context(context).state(local.and_local_timezone(zone).single()?).0 {
            RuleKind::Open => Some(true),
            RuleKind::Closed => Some(false),
            RuleKind::Unknown => None,
        }
    };
    // Nearly all clocks are between one hour behind the sun and three ahead.
    let open = state(1.0, ContextHolidays::default())?;
    if [-1.0, 3.0].into_iter().any(|ahead| state(ahead, ContextHolidays::default()) != Some(open)) {
        return None;
    }
    let never = Arc::new(ContextHolidays::default().get_public().clone());
    let mut today = (*never).clone();
    today.insert(local.date());
    let today = Arc::new(today);
    let school = state(1.0, ContextHolidays::new(never.clone(), today.clone()));
    // Public holidays are too rare to cast doubt on "open", but are just when people visit what is usually closed.
    let public = if open { Some(true) } else { state(1.0, ContextHolidays::new(today, never)) };
    (school == Some(open) && public == Some(open)).then_some(open)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(spec: &str, local: &str) -> Option<bool> {
        is_open(spec, format!("{local}:00").parse().unwrap(), Position { latitude: 59.9, longitude: 10.7 })
    }

    #[test]
    fn follows_weekdays_and_runs_past_midnight() {
        let spec = "Mo-Th 09:00-17:00; Fr 20:00-02:00; PH off";
        assert_eq!(at(spec, "2024-06-03T09:00"), Some(true));
        assert_eq!(at(spec, "2024-06-03T17:00"), Some(false));
        assert_eq!(at(spec, "2024-06-08T01:30"), Some(true));
        assert_eq!(at(spec, "2024-06-09T01:30"), Some(false));
    }

    #[test]
    fn follows_the_sun_where_the_zone_does_not_matter() {
        assert_eq!(at("sunrise-sunset", "2024-06-21T19:30"), Some(true));
        assert_eq!(at("sunrise-sunset", "2024-12-21T18:30"), Some(false));
        assert_eq!(at("sunrise-sunset", "2024-12-21T15:30"), None);
    }

    #[test]
    fn is_unknown_when_a_holiday_would_open_it() {
        assert_eq!(at("Su,PH 10:00-16:00", "2024-06-03T12:00"), None);
        assert_eq!(at("Su,PH 10:00-16:00", "2024-06-03T18:00"), Some(false));
        assert_eq!(at("SH 10:00-16:00", "2024-06-03T12:00"), None);
    }

    #[test]
    fn is_unknown_for_free_text() {
        for spec in ["", " ", "ring the bell", "10:00-16:00 unknown", &"24/7;".repeat(1000)] {
            assert_eq!(at(spec, "2024-06-03T12:00"), None, "{spec}");
        }
    }
}
